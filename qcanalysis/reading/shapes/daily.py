"""A table of counts by day or by sample."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from qcanalysis.reading import limits
from qcanalysis.reading.cells.labels import BLANK, distinct, having, tidy
from qcanalysis.reading.cells.timeline import Times, read_times
from qcanalysis.reading.errors import InputError, Question
from qcanalysis.reading.joining.counts import without_overlap
from qcanalysis.reading.ledger import TOTAL, Ledger
from qcanalysis.reading.records import DailyCounts
from qcanalysis.reading.rows import REPEATED, Rows, all_rows, groups, occurrence, usable_rows
from qcanalysis.reading.shapes.counts import fill_unwritten_zeros, labelled_totals, read_counts, unlabelled_total
from qcanalysis.reading.shapes.defect_types import TYPE, one_row_per_sample
from qcanalysis.reading.shapes.rates import defective_from_rate
from qcanalysis.reading.shapes.subtotals import find_overall, find_subtotals
from qcanalysis.reading.source import ReadOptions
from qcanalysis.reading.table import Fault, Table
from qcanalysis.reading.vocabulary import VALUES, names_samples, plain

GAP = "No count (a gap)"
IDLE = "Nothing inspected"
_OUTNUMBER = (
    "If one unit can have several defects, these are not defective units: "
    "count each unit once, or add a column that does."
)


def read_daily_rows(table: Table, options: ReadOptions, ledger: Ledger) -> Rows:
    times = read_times(table, options.day_first)
    counts, faults = _read_all_counts(table, ledger)
    labels = {role: tidy(distinct(table.column(role))) for role in ("defect_type", "note") if role in table.roles}
    whole = replace(all_rows(table, ledger), labels=labels)
    inspected, defective = _inspected_and_defective(table, whole, times, counts, options, faults, ledger)
    totals = _totals(table, whole, times, counts or {"": defective})
    totals |= _subtotals(table, whole, times, np.where(totals, 0, inspected), np.where(totals, 0, defective))
    gaps = np.isnan(defective) | (np.isnan(inspected) & ("defect_type" not in labels))
    faults = [*times.faults, *faults, _outnumbering(table, inspected, defective, options)]
    keep = ledger.enter(table, faults, [(TOTAL, totals), (IDLE, inspected == 0), (GAP, gaps)])
    types = {} if table.sizes else {TYPE + name: counts[name] for name in table.tallies}
    numbers = {"inspected": inspected, "defective": defective} | types
    whole = replace(whole, numbers={name: np.nan_to_num(values).astype(np.int64) for name, values in numbers.items()})
    rows = _without_overall(usable_rows(table, keep, times, ledger, whole), ledger)
    _refuse_running_totals(table, rows, options)
    return rows


def _read_all_counts(table: Table, ledger: Ledger) -> tuple[dict[str, NDArray[np.float64]], list[Fault]]:
    headings = [table.roles[role] for role in ("inspected", "defective", "good") if role in table.roles]
    counts, faults = read_counts(table, [*headings, *table.sizes[1:], *table.tallies])
    if table.sizes:
        counts[table.roles["inspected"]] = _added_up(counts, table.sizes)
    fill_unwritten_zeros(table, counts, ledger.remarks)
    return counts, faults


def _added_up(counts: Mapping[str, NDArray], headings: Sequence[str]) -> NDArray[np.float64]:
    parts = np.array([counts[heading] for heading in headings])
    return np.where(np.isnan(parts).all(axis=0), np.nan, np.nansum(parts, axis=0))


def _totals(table: Table, rows: Rows, times: Times, counts: Mapping[str, NDArray]) -> NDArray[np.bool_]:
    names = [*rows.attributes.values(), *(labels for role, labels in rows.labels.items() if role == "defect_type")]
    if times.faults:  # a mostly blank column is a side table or a margin note, and says nothing of a dated row
        names = [labels for labels in names if having(labels, BLANK.__eq__).mean() < 0.7]
        unnamed = times.faults[0].rows
    else:
        names.append(distinct(table.cells.column(0)))
        unnamed = np.arange(len(table)) == len(table) - 1
    totals = labelled_totals(names, len(table)) | unlabelled_total(counts, unnamed)
    if "defect_type" in rows.labels:
        totals |= having(rows.labels["defect_type"], lambda name: plain(name) in VALUES["all"])
    return totals


def _subtotals(table: Table, rows: Rows, times: Times, inspected: NDArray, defective: NDArray) -> NDArray[np.bool_]:
    undated = np.zeros(len(table), bool)
    if times.faults:
        undated = times.faults[0].rows
        if not undated.any() and len(table.column("time").unique()) == len(table):  # one row a period
            return undated
        if rows.attributes and pa.types.is_string(table.column("time").type):  # a blank date may have been filled down
            blanks = [having(labels, BLANK.__eq__) for labels in rows.attributes.values()]
            undated = undated | np.logical_and.reduce([pc.equal(table.column("time"), "").to_numpy(), *blanks])
    return find_subtotals(inspected, defective, undated, rows.attributes.values())


def _inspected_and_defective(
    table: Table,
    rows: Rows,
    times: Times,
    counts: Mapping[str, NDArray],
    options: ReadOptions,
    faults: list[Fault],
    ledger: Ledger,
) -> tuple[NDArray, NDArray]:
    inspected, defective, good = (counts.get(table.roles.get(role, "")) for role in ("inspected", "defective", "good"))
    if defective is None and table.tallies and (inspected is None or good is None) and "rate" not in table.roles:
        defective = _added_up(counts, table.tallies)
        twice = "" if table.sizes else " A unit with two defects counts twice."
        ledger.remarks.append(f"Defective units are the sum of {', '.join(table.tallies)}.{twice}")
    if defective is not None and "defect_type" in rows.labels:
        passed = having(rows.labels["defect_type"], _is_pass)
        units, defective = defective, np.where(passed, 0 * defective, defective)
        if inspected is None and (good is not None or passed.any()):
            units = units if good is None else np.nan_to_num(defective) + _once(good, rows, times)
            return np.where(units > 0, -units, np.nan), defective
    if inspected is None and defective is not None and good is not None:
        return good + defective, defective
    if inspected is None:
        inspected = np.full(len(table), float(_sample_size(options)))
    if defective is None and good is not None:
        defective = inspected - good
    if defective is None:
        defective, fault = defective_from_rate(table, inspected, options.rate_in_percent, ledger.remarks)
        faults.append(fault)
    return inspected, defective


def _once(good: NDArray, rows: Rows, times: Times) -> NDArray:
    """A sample's good units may be repeated beside each type of defect."""
    good = np.nan_to_num(good)
    lines = [labels.codes for heading, labels in rows.attributes.items() if names_samples(heading)]
    period = times.timeline(slice(None), rows.attributes, rows.files).ticks
    sample = groups(rows.files, period, good, *lines)
    return np.where(occurrence(sample, occurrence(sample, rows.labels["defect_type"].codes)) > 0, 0, good)


def _is_pass(name: str) -> bool:
    return plain(name) in VALUES["pass"]


def _sample_size(options: ReadOptions) -> int:
    if options.sample_size is None or not 1 <= options.sample_size <= limits.COUNT or options.sample_size % 1:
        question = Question("sample_size", "How many units were inspected for each row?")
        raise InputError(
            "The file does not say how many units were inspected. Give the sample size, as a whole number.", question
        )
    return options.sample_size


def _outnumbering(table: Table, inspected: NDArray, defective: NDArray, options: ReadOptions) -> Fault:
    def explain(row: int) -> str:
        size = f"only {inspected[row]:,.0f} units inspected"
        if defective[row] < 0:
            return f"has {inspected[row] - defective[row]:,.0f} good units but {size}. Check the roles of the columns."
        swap = "Check the sample size."
        if {"defective", "inspected"} <= {*table.roles}:
            swap = (
                f'Check whether the "{table.roles["defective"]}" and "{table.roles["inspected"]}" columns are swapped.'
            )
        return f"has {defective[row]:,.0f} defects but {size}. {swap} {_OUTNUMBER}"

    excess = (defective > np.abs(inspected)) & (options.counts != "defects")
    return Fault(excess | (defective < 0), "More defective or good units than inspected", explain)


def _without_overall(rows: Rows, ledger: Ledger) -> Rows:
    """A row for "All" lines beside each line's own is a total."""
    for heading in rows.attributes:
        overall = having(rows.attributes[heading], lambda name: plain(name) in VALUES["all"])
        if overall.any():
            rows = rows.without(overall & np.isin(rows.time.ticks, rows.time.ticks[~overall]), TOTAL, ledger)
        counts = rows.numbers["inspected"], rows.numbers["defective"]
        rows = rows.without(find_overall(rows.time.ticks, rows.attributes[heading], *counts), TOTAL, ledger)
    return rows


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


def build_daily(rows: Rows, options: ReadOptions, ledger: Ledger) -> DailyCounts:
    rows = without_overlap(rows, ledger)
    rows = _without_repeats(rows, ledger)
    notes = _notes(rows)
    if "defect_type" in rows.labels:
        rows = one_row_per_sample(rows, ledger, _OUTNUMBER, options.counts == "defects")
    types = {name.removeprefix(TYPE): values for name, values in rows.numbers.items() if name.startswith(TYPE)}
    attributes = {heading: tidy(labels) for heading, labels in rows.attributes.items()}
    counts = rows.numbers["inspected"], rows.numbers["defective"]
    return DailyCounts(rows.time, *counts, attributes, types, notes, options.counts or "units")


def _keys(rows: Rows) -> Sequence[NDArray]:
    """What a row's counts are of."""
    period = occurrence(rows.files) if rows.untimed else rows.time.ticks
    types = [rows.labels["defect_type"]] if "defect_type" in rows.labels else []
    return [period, *(labels.codes for labels in [*rows.shared_attributes(), *types])]


def _without_repeats(rows: Rows, ledger: Ledger) -> Rows:
    """Identical rows are copies only in a file that otherwise never has two samples of the same thing."""
    if rows.untimed:
        return rows
    key = groups(rows.files, *_keys(rows))
    if key.max() + 1 == len(rows) or groups(key, *rows.numbers.values()).max() > key.max():
        return rows
    again = occurrence(key) > 0
    side_by_side = again.mean() >= 0.5 and not np.diff(key)[again[1:]].any()
    return rows if side_by_side else rows.without(again, REPEATED, ledger)


def _notes(rows: Rows) -> dict[int, str]:
    if "note" not in rows.labels:
        return {}
    labels, notes = rows.labels["note"], dict[int, dict[str, None]]()
    for row in np.flatnonzero(having(labels, lambda name: name != BLANK and any(map(str.isalnum, name)))):
        notes.setdefault(int(rows.time.ticks[row]), {})[labels.names[labels.codes[row]]] = None
    return {tick: "; ".join(texts) for tick, texts in notes.items()}
