"""A row that is one sample: the units inspected, and how many of them were defective."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from qcanalysis.reading.cells.timeline import read_times
from qcanalysis.reading.errors import InputError
from qcanalysis.reading.ledger import Ledger
from qcanalysis.reading.rows import Rows, all_rows
from qcanalysis.reading.shapes.counts import read_count_roles, sample_size
from qcanalysis.reading.shapes.daily import TYPE, enter_counts, excess_defects, read_notes
from qcanalysis.reading.shapes.rates import defective_from_rate
from qcanalysis.reading.source import ReadOptions
from qcanalysis.reading.table import Fault, Table


def read_sample_rows(table: Table, options: ReadOptions, ledger: Ledger) -> Rows:
    times = read_times(table, options.day_first)
    counts, tallies, faults = read_count_roles(table, options, ledger.remarks)
    inspected = _inspected(table, counts, options)
    defective = _defective(table, counts, inspected, options, faults, ledger)
    numbers = {"inspected": inspected, "defective": defective} | {TYPE + name: each for name, each in tallies.items()}
    whole = replace(all_rows(table, ledger), numbers=numbers, labels=read_notes(table))
    faults.append(excess_defects(table, inspected, defective, options))
    rows = enter_counts(table, whole, times, faults, np.isnan(inspected) | np.isnan(defective), ledger)
    _refuse_running_totals(table, rows, options)
    return rows


def _inspected(table: Table, counts: Mapping[str, NDArray], options: ReadOptions) -> NDArray:
    if "inspected" in counts:
        return counts["inspected"]
    if "good" in counts and "defective" in counts:
        return counts["good"] + counts["defective"]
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
    order = np.argsort(rows.time.ticks, kind="stable")
    inspected, defective = rows.numbers["inspected"][order], rows.numbers["defective"][order]
    rising = (
        len(rows) >= 10 and (np.diff(inspected) > 0).all() and (np.diff(defective) >= 0).all() and defective[-1] > 0
    )
    if rising and inspected[-1] > len(rows) / 2 * inspected[0] > 0 and "inspected" not in dict(options.columns):
        heading = table.roles.get("inspected", "good")
        raise InputError(
            f'The counts only ever rise, so "{heading}" looks like a running total. Give each period\'s own counts.'
        )
