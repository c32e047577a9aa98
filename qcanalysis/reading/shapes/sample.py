"""A row that is one sample: the units inspected, and how many of them were defective."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from qcanalysis.reading.cells.timeline import read_times
from qcanalysis.reading.errors import InputError, Question
from qcanalysis.reading.ledger import Ledger
from qcanalysis.reading.rows import Rows, all_rows
from qcanalysis.reading.shapes.counts import read_count_roles, sample_size
from qcanalysis.reading.shapes.daily import GOOD_ONLY, TYPE, enter_counts, excess_defects, read_notes
from qcanalysis.reading.shapes.rates import defective_from_rate
from qcanalysis.reading.shapes.shared_output import count_shared_output_once
from qcanalysis.reading.shapes.unfilled import without_unfilled
from qcanalysis.reading.source import ReadOptions
from qcanalysis.reading.table import Fault, Table
from qcanalysis.reading.vocabulary import names_samples

_CLIMB = 10  # rows. Fewer may all rise by chance
_RISING = 0.7  # of a counter's steps; the rest are idle periods, or where it is set back
_CORRECTIONS = 0.01  # of a counter's steps may go down
_FIRST_STEPS = 3  # a counter that was set back starts within so many usual steps of 0


def read_sample_rows(table: Table, options: ReadOptions, ledger: Ledger) -> Rows:
    times = read_times(table, options.day_first)
    counts, tallies, faults = read_count_roles(table, options, ledger.remarks)
    inspected = _inspected(table, counts, options)
    defective = _defective(table, counts, inspected, options, faults, ledger)
    numbers = {"inspected": inspected, "defective": defective} | {TYPE + name: each for name, each in tallies.items()}
    if table.plan.row == "output" and "inspected" not in counts:
        numbers[GOOD_ONLY] = inspected
    whole = replace(all_rows(table, ledger), numbers=numbers, labels=read_notes(table))
    faults.append(excess_defects(table, inspected, defective, options))
    rows = enter_counts(table, whole, times, faults, np.isnan(inspected) | np.isnan(defective), options, ledger)
    rows = without_unfilled(table, rows, options, ledger)
    _refuse_running_totals(table, rows, options)
    return count_shared_output_once(table, rows, options, ledger)


def _inspected(table: Table, counts: Mapping[str, NDArray], options: ReadOptions) -> NDArray:
    if "inspected" in counts:
        return counts["inspected"]
    if "good" in counts and "defective" in counts:
        return counts["good"] + counts["defective"]
    if table.plan.row == "output":
        return counts["good"]  # the defective are added once they are known
    return np.full(len(table), float(sample_size(options, "for each row")))


def _defective(
    table: Table,
    counts: Mapping[str, NDArray],
    inspected: NDArray,
    options: ReadOptions,
    faults: list[Fault],
    ledger: Ledger,
) -> NDArray:
    if table.plan.row == "output":
        return np.zeros(len(table))
    if "defective" in counts:
        return counts["defective"]
    if "good" in counts:
        return inspected - counts["good"]
    defective, fault = defective_from_rate(table, inspected, options.rate_in_percent, ledger.remarks)
    faults.append(fault)
    return defective


def _refuse_running_totals(table: Table, rows: Rows, options: ReadOptions) -> None:
    """Counters climb together, perhaps line by line, until they are set back."""
    role = "inspected" if "inspected" in table.roles else "good"
    if role not in table.roles or role in dict(options.columns) or len(rows) < _CLIMB:
        return
    lines = [labels.codes for name, labels in rows.attributes.items() if names_samples(name)]
    for keys in [[], lines] if lines else [[]]:
        order = np.lexsort([rows.time.ticks, *keys])
        if _climb(rows.numbers["inspected"][order], rows.numbers["defective"][order]):
            choices = (("No, each row has its own counts", ((role, table.roles[role]),)),)
            raise InputError(
                f'The counts keep rising, so "{table.roles[role]}" looks like a running total. '
                "Give each period's own counts.",
                Question("columns", "Are the counts running totals?", choices),
            )


def _climb(inspected: NDArray, defective: NDArray) -> bool:
    units, defects = np.diff(inspected), np.diff(defective)
    rising = units > 0
    mostly_rise = rising.sum() >= max(_CLIMB - 1, _RISING * len(units))
    if not mostly_rise or (defects[rising] < 0).mean() > _CORRECTIONS or not defects.any():
        return False
    starts = inspected[np.r_[True, units < 0]]
    from_zero = np.median(starts) <= _FIRST_STEPS * np.median(units[rising])
    return bool(from_zero or np.count_nonzero(defects > 0) >= _CLIMB)  # a machine's lifetime counters start high
