"""Columns of counts, and the rows of totals among them."""

import re
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from qcanalysis.reading import limits
from qcanalysis.reading.cells.labels import distinct, having
from qcanalysis.reading.cells.numbers import read_numbers
from qcanalysis.reading.records import Labels
from qcanalysis.reading.table import Fault, Table
from qcanalysis.reading.vocabulary import VALUES, is_total, plain


def read_counts(table: Table, headings: Sequence[str]) -> tuple[dict[str, NDArray[np.float64]], list[Fault]]:
    """By heading, with NaN for a cell that is blank or unusable."""
    first = [text for heading in headings for text in table.cells[heading][:20].to_pylist() if text]
    three_decimals = len(headings) > 1 and all(re.search(r"[.,]000$", text) for text in first)
    counts, faults = {}, []
    for heading in headings:
        values = read_numbers(table.cells[heading], whole=not three_decimals)
        unusable = (values < 0) | (values > limits.COUNT)
        values[unusable] = np.nan
        unusable |= np.abs(values - np.round(values)) > 1e-6
        counts[heading] = np.where(unusable, np.nan, np.round(values))
        faults.append(
            table.fault(heading, unusable, "Count is not a whole number of 0 or more", "a whole number of 0 or more")
        )
    return counts, faults


def fill_unwritten_zeros(table: Table, counts: Mapping[str, NDArray], remarks: list[str]) -> None:
    """A blank count of defects stays a gap, though it may hide a good day, unless the table shows that it is 0."""
    inspected, good = (counts.get(table.roles.get(role, "")) for role in ("inspected", "good"))
    size = good if inspected is None else inspected
    headings = [table.roles["defective"]] if "defective" in table.roles else table.tallies
    if size is None or not headings:
        return
    defects = np.array([counts[heading] for heading in headings])
    unwritten = np.isnan(defects).all(axis=0) & (size > 0)
    if inspected is not None and good is not None:
        counts[headings[0]][unwritten & (inspected == good)] = 0
        unwritten &= inspected != good
    if "defect_type" in table.roles:
        none = unwritten & having(distinct(table.column("defect_type")), lambda text: plain(text) in VALUES["zero"])
        counts[headings[0]][none] = 0
        unwritten &= ~none
    if not unwritten.any() or (defects == 0).any():
        return
    if len(headings) > 1 and np.isnan(defects[:, ~unwritten & (size > 0)]).any():  # a tally sheet never writes 0
        counts[headings[0]][unwritten] = 0
        remarks.append("A row with units inspected and no defects entered was read as 0 defects.")
    else:
        _fill_dashes(table, headings[0], counts[headings[0]], unwritten, remarks)


def _fill_dashes(table: Table, heading: str, defects: NDArray, unwritten: NDArray, remarks: list[str]) -> None:
    """A spreadsheet's accounting format writes 0 as a dash, and people write "nil"."""
    dashes = unwritten & having(distinct(table.cells[heading]), lambda text: plain(text) in VALUES["zero"])
    defects[dashes] = 0
    if dashes.any():
        remarks.append(f'A dash or a word for none in the column "{heading}" was read as 0.')
    elif np.count_nonzero(unwritten) > 2:
        remarks.append(
            f'Rows with no count in "{heading}" are gaps. If they mean 0, write that in, or the rate is too high.'
        )


def labelled_totals(columns: Iterable[Labels], rows: int) -> NDArray[np.bool_]:
    """Rows labelled "Total", or "Line 2 Total" where there is a Line 2."""
    totals = np.zeros(rows, bool)
    for labels in columns:
        names = {plain(name) for name in labels.names}
        subtotals = (
            {text for word in VALUES["total"] for name in names for text in (f"{name} {word}", f"{word} {name}")}
            if any(" " in name and {*name.split()} & VALUES["total"] for name in names)
            else set()
        )
        if len(names) > 1 and (found := {name for name in names if name in subtotals or is_total(name)}):
            totals |= having(labels, lambda name: plain(name) in found)
    return totals


def unlabelled_total(counts: Mapping[str, NDArray], unnamed: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """A row with no date or name whose every count is the sum of the other rows'."""
    sums = [(2 * values == np.nansum(values)) | np.isnan(values) for values in counts.values()]
    some = np.logical_or.reduce([values > 0 for values in counts.values()])
    return unnamed & np.logical_and.reduce(sums) & some & (len(unnamed) > 3)
