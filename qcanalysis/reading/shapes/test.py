"""A row that is one test."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from qcanalysis.reading.cells.labels import having, last_written
from qcanalysis.reading.cells.numbers import parse_attempt, read_numbers
from qcanalysis.reading.cells.serials import read_serials
from qcanalysis.reading.cells.timeline import read_times
from qcanalysis.reading.ledger import Ledger
from qcanalysis.reading.records import PASSED, Labels
from qcanalysis.reading.roles.plan import MEASURED
from qcanalysis.reading.rows import Rows, all_rows, usable_rows
from qcanalysis.reading.shapes.marked import find_marked_tests
from qcanalysis.reading.shapes.modes import read_modes, unnamed
from qcanalysis.reading.shapes.repairs import beside_failures, read_repairs, repairs_at_a_bench, repairs_in_results
from qcanalysis.reading.source import ReadOptions
from qcanalysis.reading.table import Fault, Table
from qcanalysis.reading.vocabulary import is_missing, retests_among

REPAIR = "A repair, not a test"
GROUPED = 0.3  # of the rows, at least, are blank in a report that names each group only once
_STRAY_ZEROS = 0.1  # for each attempt 1. More show that the attempts count from 0


def read_test_rows(table: Table, options: ReadOptions, ledger: Ledger) -> Rows:
    measured = read_measured(table)
    if {"result", "mode"} & {*table.roles}:
        modes = read_modes(table, options.pass_values, ledger)
    else:
        modes = Labels(
            np.select([is_outside(measured), np.isnan(measured["value"])], [0, 1], PASSED), ("Out of limits", "")
        )
    return enter_tests(table, {"mode": modes}, measured, options, ledger)


def enter_tests(
    table: Table, labels: dict[str, Labels], numbers: dict[str, NDArray], options: ReadOptions, ledger: Ledger
) -> Rows:
    """The usable rows, with their serials, times and attempts. `labels` has their modes."""
    serials, no_serial = read_serials(table) if "unit" in table.roles else (None, None)
    times = read_times(table, options.day_first)
    faults = [*times.faults, *filter(None, [no_serial]), no_mode(table, labels["mode"])]
    if "attempt" in table.roles and serials is not None:
        numbers["attempt"], no_attempt = read_attempts(table, ledger)
        faults.append(no_attempt)
    if (zone := times.zone(slice(None))) is not None:
        numbers["zone"] = zone
    repairs, own_rows = _repairs(table, labels["mode"], serials)
    whole = replace(all_rows(table, ledger), numbers=numbers, labels=labels | repairs, serials=serials)
    skips = []
    if own_rows is not None:
        faults = [replace(fault, rows=fault.rows & ~own_rows) for fault in faults]
        skips.append((REPAIR, own_rows))
    skips += find_marked_tests(table, labels["mode"].codes >= 0, options)
    return usable_rows(table, ledger.enter(table, faults, skips), times, ledger, whole)


def _repairs(table: Table, modes: Labels, serials: pa.Array | None) -> tuple[dict[str, Labels], NDArray | None]:
    """Their labels, and any rows that record a repair and no test."""
    if "repair" in table.roles:
        written, own_rows = read_repairs(table), unnamed(modes) & ~having(table.labels("repair"), is_missing)
    elif serials is not None and (at_bench := repairs_at_a_bench(table, serials)):
        written, own_rows = at_bench
    else:
        found = repairs_in_results(table.labels("result")) if "result" in table.roles else None
        return ({"repair": found} if found else {}), None
    if serials is None or not own_rows.any():
        return {"repair": written}, None
    failed = (modes.codes >= 0) & ~unnamed(modes) & ~own_rows
    return {"repair": beside_failures(written, own_rows, failed, serials)}, own_rows


def no_mode(table: Table, modes: Labels) -> Fault:
    role = next(role for role in ("result", "mode", "value") if role in table.roles)
    return table.fault(role, unnamed(modes), "No result", "a result")


def read_measured(table: Table) -> dict[str, NDArray]:
    """The value and its limits, with NaN where there is none. Empty if the table has no values."""
    if "value" not in table.roles:
        return {}
    return {
        role: _decimals(table.column(role)) if role in table.roles else np.full(len(table), np.nan) for role in MEASURED
    }


def is_outside(measured: dict[str, NDArray]) -> NDArray[np.bool_]:
    """A tester may order negative limits by their size."""
    value, low, high = (measured[role] for role in MEASURED)
    swapped = low > high
    low, high = np.where(swapped, high, low), np.where(swapped, low, high)
    return ((value < low) | (value > high)) & ~_only_logged(value, low, high)


def _only_logged(value: NDArray, low: NDArray, high: NDArray) -> NDArray[np.bool_]:
    """Limits of 0 and 0 are meant only if most values meet them, as a count of errors does."""
    zeros = (low == 0) & (high == 0)
    return zeros & (np.count_nonzero(value[zeros]) > np.count_nonzero(zeros) / 2)


def _decimals(column: pa.ChunkedArray) -> NDArray[np.float64]:
    """Nearly all measurements differ, so Arrow reads those that it can."""
    texts = column.cast(pa.string())
    is_plain = pc.match_substring_regex(texts, r"^-?\d+(\.\d+)?([eE][-+]?\d+)?$")
    values = np.array(pc.if_else(is_plain, texts, None).cast(pa.float64()).to_numpy())
    if len(others := np.flatnonzero(~is_plain.to_numpy())):
        values[others] = read_numbers(texts.take(others), whole=False)
    return np.where(np.isfinite(values), values, np.nan)


def read_attempts(table: Table, ledger: Ledger) -> tuple[NDArray[np.int32], Fault]:
    """Attempts from 1, whether the file counts from 0 or 1."""
    values = table.labels("attempt")
    known = [-1 if number is None else number for number in map(parse_attempt, values.names)]
    numbered = [code for code, number in enumerate(known) if number >= 0]
    for code, retest in zip(numbered, retests_among([values.names[code] for code in numbered]), strict=True):
        if retest and 0 not in known:  # "Retest 1" is the second attempt
            known[code] += 1
    attempt = np.array(known, np.int32)[values.codes]
    blank = having(values, lambda name: not name)
    if table.kind == "summary" and blank.mean() > GROUPED:  # a grouped report names each attempt on its first row only
        attempt = attempt[last_written(blank)]
    if table.kind == "log" and blank.mean() > 0.5:  # only retests are numbered
        attempt[blank] = 0 if (attempt == 1).any() else 1
    zeros = np.count_nonzero(attempt == 0)
    if zeros and (table.kind == "summary" or zeros > _STRAY_ZEROS * np.count_nonzero(attempt == 1)):
        ledger.remarks.append(f'The column "{table.roles["attempt"]}" counts from 0, so 0 is the first test.')
        attempt = np.where(attempt < 0, attempt, attempt + 1)
    return attempt, table.fault("attempt", attempt < 1, "No attempt number", "an attempt number")
