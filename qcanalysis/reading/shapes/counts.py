"""Columns of counts."""

import operator
import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from qcanalysis.reading import limits
from qcanalysis.reading.cells.labels import having
from qcanalysis.reading.cells.numbers import read_numbers
from qcanalysis.reading.errors import InputError, Question, blame
from qcanalysis.reading.records import Labels
from qcanalysis.reading.source import ReadOptions
from qcanalysis.reading.table import Fault, Table
from qcanalysis.reading.totals import describe_counts
from qcanalysis.reading.vocabulary import VALUES, plain

Counts = dict[str, NDArray[np.float64]]  # NaN for a cell that is blank or unusable
_WHOLE = "a whole number of 0 or more"
_SLIPS = 2  # so few blanks may have been forgotten, unless the counts fall as low as 1
_NEAR_ZERO = 2  # where counts fall this low, a 0 is to be expected
_MANY = 0.2  # of the rows: too many to have gone uncounted
_LOOKED_AT = 20  # rows, which show how the numbers are written


def read_counts(table: Table, headings: Sequence[str]) -> tuple[Counts, list[Fault]]:
    """By heading."""
    tops = (table.cells[heading][:_LOOKED_AT].cast(pa.string()).to_pylist() for heading in headings)
    first = [text for top in tops for text in top if text]
    three_decimals = len(headings) > 1 and all(re.search(r"[.,]000$", text) for text in first)  # an ERP's 200.000
    counts, faults = {}, []
    for heading in headings:
        values = read_numbers(table.cells[heading], whole=not three_decimals)
        faults.append(_too_large(table, heading, (values > limits.COUNT) & np.isfinite(values)))
        unusable = (values < 0) | (values > limits.COUNT)
        values[unusable] = np.nan
        unusable |= np.abs(values - np.round(values)) > 1e-6
        counts[heading] = np.where(unusable, np.nan, np.round(values))
        faults.append(table.fault_under(heading, unusable, f"Count is not {_WHOLE}", _WHOLE))
    return counts, faults


def find_reversed(table: Table, heading: str, labels: Sequence[Labels]) -> Fault:
    """A booking is cancelled by a later one of minus as much, with the same labels. Left in, it would count alone."""
    amounts = read_numbers(table.cells[heading])
    if (amounts < 0).any() and not (amounts > 0).any():
        raise InputError(f'Every quantity in the column "{heading}" is negative. Remove the minus signs.')
    cancelled = np.zeros(len(table), bool)
    standing: dict[tuple[float, ...], list[int]] = {}  # the rows not yet cancelled, by amount and labels
    for row in np.flatnonzero(np.isin(np.abs(amounts), -amounts[amounts < 0])).tolist():
        alike = standing.setdefault((abs(amounts[row]), *(each.codes[row] for each in labels)), [])
        if amounts[row] > 0:
            alike.append(row)
        elif alike:
            cancelled[alike.pop()] = True
        else:
            raise _partly_reversed(table, heading, row, amounts[row])
    return Fault(cancelled, "Cancelled by a later row", lambda row: "is cancelled by a later row. Remove them both.")


def _partly_reversed(table: Table, heading: str, row: int, amount: float) -> InputError:
    sheets, numbers = table.locate(np.array([row]))
    message = (
        f'Row {numbers[0]} takes back {-amount:,.0f} in the column "{heading}", but no earlier row books as many. '
        "Take them off the booking that it corrects, and remove this row."
    )
    return blame(InputError(message), table.sheets[sheets[0]].origin)


def _too_large(table: Table, heading: str, rows: NDArray[np.bool_]) -> Fault:
    expected = f"a count within the limit of {limits.COUNT:,}"
    return table.fault_under(heading, rows, "Count is past the limit", expected)


def read_count_roles(table: Table, options: ReadOptions, remarks: list[str]) -> tuple[Counts, Counts, list[Fault]]:
    """The counts by role, and those of each type of defect by heading."""
    parts = {role: table.plan.parts[role] for role in ("inspected", "defective", "good") if role in table.roles}
    headings = dict.fromkeys([*(heading for each in parts.values() for heading in each), *table.plan.tallies])
    columns, faults = read_counts(table, list(headings))
    counts = {role: _added_up([columns[heading] for heading in each]) for role, each in parts.items()}
    if "defective" in counts and len(counts) > 1:
        counts["defective"][_unwritten_zeros(table, counts, columns, options, remarks)] = 0
    if len(parts.get("defective", ())) > 1 and table.plan.tallies:
        remarks.append(f"The defects are the sum of {', '.join(parts['defective'])}. A unit with two counts twice.")
    return counts, {heading: columns[heading] for heading in table.plan.tallies}, faults


def sample_size(options: ReadOptions, per: str) -> int:
    if options.sample_size is None or not 1 <= options.sample_size <= limits.COUNT or options.sample_size % 1:
        question = Question("sample_size", f"How many units were inspected {per}?")
        raise InputError(
            "The file does not say how many units were inspected. Give the sample size, as a whole number.", question
        )
    return options.sample_size


def _added_up(parts: Sequence[NDArray]) -> NDArray[np.float64]:
    return np.where(np.isnan(parts).all(axis=0), np.nan, np.nansum(parts, axis=0))


def _unwritten_zeros(
    table: Table, counts: Counts, columns: Counts, options: ReadOptions, remarks: list[str]
) -> NDArray:
    """A blank count of defects is a gap, unless the table shows that it is 0."""
    sized = counts["inspected" if "inspected" in counts else "good"] > 0
    unwritten = np.isnan(counts["defective"]) & sized
    if not unwritten.any():
        return unwritten
    written = np.array([columns[heading] for heading in table.plan.parts["defective"]])
    blank, dashes = (unwritten & having(table.labels("defective"), test) for test in (operator.not_, _means_none))
    zeros = unwritten & (counts.get("inspected", np.nan) == counts.get("good", np.nan))
    if "defect_type" in table.roles:
        zeros |= unwritten & having(table.labels("defect_type"), _means_none)
    if options.blank_is_zero is not None or (written == 0).any() or not (unwritten & ~zeros).any():
        return zeros | blank | dashes if options.blank_is_zero else zeros
    if len(written) > 1 and np.isnan(written[:, ~unwritten & sized]).any():  # a tally sheet never writes 0
        remarks.append("A row with units inspected and no defects entered was read as 0 defects.")
        return unwritten
    if dashes.any():
        remarks.append(f'A dash or a word for none in the column "{table.roles["defective"]}" was read as 0.')
    elif table.plan.row == "sample":
        _ask_about_blanks(table.roles["defective"], counts, blank & ~zeros)
    return zeros | dashes


def _means_none(text: str) -> bool:
    """A spreadsheet's accounting format writes 0 as a dash, and people write "nil"."""
    return plain(text) in VALUES["zero"]


def _ask_about_blanks(heading: str, counts: Counts, blank: NDArray[np.bool_]) -> None:
    """For a column that never writes 0. Blanks at its end are days still to be filled in."""
    size = counts["inspected" if "inspected" in counts else "good"]
    counted = np.isfinite(counts["defective"]) & (size > 0)
    if not counted.any():
        return
    defects = counts["defective"][counted]
    filled = np.flatnonzero(counted)
    blanks = np.count_nonzero(blank[filled[0] : filled[-1]])
    forgotten = blanks <= (_SLIPS if defects.min() > 1 else 0)
    uncounted = defects.min() > _NEAR_ZERO and blanks < _MANY * len(blank)
    if forgotten or uncounted:
        return
    units = size[counted].sum() + (0 if "inspected" in counts else defects.sum())
    as_zero, as_gap = (describe_counts(whole, defects.sum()) for whole in (units + size[blank].sum(), units))
    choices = ((f"No defects: {as_zero}", True), (f"Not counted, so leave those rows out: {as_gap}", False))
    raise InputError(
        f'The column "{heading}" is blank in {np.count_nonzero(blank):,} rows, and never 0. Say what a blank means.',
        Question("blank_is_zero", f'What does a blank in "{heading}" mean?', choices),
    )
