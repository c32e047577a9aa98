"""A row that is a line of a summary: a count by mode and attempt, or a pivot table's row of them."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from qcanalysis.reading.cells.labels import distinct, having, last_written, tidy
from qcanalysis.reading.cells.timeline import Times
from qcanalysis.reading.joining.counts import without_overlap
from qcanalysis.reading.ledger import TOTAL, Ledger
from qcanalysis.reading.records import PASSED, AttemptSummary, Labels
from qcanalysis.reading.rows import REPEATED, Rows, all_rows, groups, occurrence, usable_rows
from qcanalysis.reading.shapes.counts import read_counts
from qcanalysis.reading.shapes.histories import STATUS
from qcanalysis.reading.shapes.modes import NO_VERDICT, finish_modes, read_modes, unnamed
from qcanalysis.reading.shapes.subtotals import labelled_totals, unlabelled_total
from qcanalysis.reading.shapes.test import GROUPED, no_mode, read_attempts
from qcanalysis.reading.source import ReadOptions
from qcanalysis.reading.table import Table
from qcanalysis.reading.vocabulary import PADDED, VALUES, attempt_number, fold, is_final, meanings, plain, retests_among


def read_summary_rows(table: Table, options: ReadOptions, ledger: Ledger) -> Rows:
    counts, faults = read_counts(table, table.plan.tallies or [table.roles["count"]])
    whole, nameless = all_rows(table, ledger), np.zeros(len(table), bool)
    skips: list[tuple[str, NDArray]] = []
    if {"mode", "result"} & {*table.roles}:
        modes = _filled_down(read_modes(table, options.pass_values, ledger), pivot=bool(table.plan.tallies))
        whole = replace(whole, labels={"mode": modes})
        faults.append(no_mode(table, modes))
        skips, nameless = [(STATUS, modes.codes == NO_VERDICT)], unnamed(modes)
    if "attempt" in table.roles:
        attempt, no_attempt = read_attempts(table, ledger)
        whole = replace(whole, numbers={"attempt": attempt})
        faults.append(no_attempt)
    if not table.plan.tallies:
        faults.append(table.fault("count", np.isnan(counts[table.roles["count"]]), "No count", "a count"))
    keep = ledger.enter(table, faults, [(TOTAL, _totals(table, whole) | unlabelled_total(counts, nameless)), *skips])
    kept = {heading: np.nan_to_num(values[keep]).astype(np.int64) for heading, values in counts.items()}
    return _without_sums(_unpivot(usable_rows(table, keep, Times(None), ledger, whole), kept, table, options), ledger)


def _without_sums(rows: Rows, ledger: Ledger) -> Rows:
    """ "Tested" or "Failed" may stand among the modes. The counts show whether it adds them up."""
    modes, attempt = rows.labels["mode"], rows.numbers["attempt"]
    named = [{role for role, score in meanings(name).items() if score >= PADDED} for name in modes.names]
    suspects = [code for code, roles in enumerate(named) if roles & {"inspected", "defective", "count"}]

    def by_attempt(chosen: NDArray[np.bool_]) -> NDArray:
        return np.bincount(attempt, rows.numbers["count"] * chosen)

    others = (modes.codes >= 0) & ~np.isin(modes.codes, suspects)
    failed, passed, sums = by_attempt(others), by_attempt(modes.codes == PASSED), np.zeros(len(rows), bool)
    for code in suspects if others.any() else ():
        own = by_attempt(modes.codes == code)
        sample = not named[code] & {"produced", "defective", "vague"} and (own >= failed + passed).all()
        if sample or (own == failed + passed).all() or (own == failed).all():
            sums |= modes.codes == code
    ledger.set_aside(np.setdiff1d(rows.ids[sums], rows.ids[~sums]), TOTAL)
    return rows.take(~sums)


def _totals(table: Table, rows: Rows) -> NDArray[np.bool_]:
    named = [distinct(table.column(role)) for role in ("mode", "result", "attempt") if role in table.roles]
    totals = labelled_totals([*named, *rows.attributes.values()], len(table))
    if table.plan.tallies:  # a row of yields
        totals |= np.logical_and.reduce(
            [having(distinct(table.cells[h]), lambda t: "%" in t) for h in table.plan.tallies]
        )
    return totals | having(named[0], lambda name: plain(name) in VALUES["all"]) if table.plan.tallies else totals


def _filled_down(modes: Labels, pivot: bool) -> Labels:
    """A grouped report names each mode on its first row only."""
    blank = unnamed(modes)
    if pivot or blank.mean() < GROUPED:
        return modes
    return modes.take(last_written(blank))


def _unpivot(rows: Rows, counts: dict[str, NDArray], table: Table, options: ReadOptions) -> Rows:
    long = rows.take(np.repeat(np.arange(len(rows)), len(counts)))
    column = np.tile(np.arange(len(counts)), len(rows))
    numbers = {**long.numbers, "count": np.column_stack(list(counts.values())).ravel()}
    if "attempt" not in numbers:
        numbers["attempt"] = _attempts_of(table.plan.tallies)[column]
    if "mode" in long.labels:
        return replace(long, numbers=numbers)
    wanted = {*map(fold, options.pass_values)}
    passes = np.array([fold(name) in wanted or plain(name) in VALUES["pass"] for name in table.plan.tallies])
    return replace(
        long, numbers=numbers, labels={"mode": Labels(np.where(passes[column], PASSED, column), table.plan.tallies)}
    )


def _attempts_of(headings: tuple[str, ...]) -> NDArray[np.int64]:
    if len(headings) > 1 and is_final(headings[-1]):
        earlier = _attempts_of(headings[:-1])
        return np.append(earlier, earlier.max() + 1)
    numbers = np.array([1 if number is None else number for number in map(attempt_number, headings)])
    if numbers.min() == 0:
        return numbers + 1
    return numbers + np.array(retests_among(headings))  # "Retest 1" is the second attempt


def build_summary(rows: Rows, ledger: Ledger) -> AttemptSummary:
    rows = replace(rows, labels={"mode": tidy(rows.labels["mode"])})
    rows = without_overlap(rows, ledger)
    key = groups(rows.files, *_keys(rows))
    pasted_twice = np.bincount(key).min() > 1 and groups(key, rows.numbers["count"]).max() == key.max() > 0
    if pasted_twice:
        rows = rows.without(occurrence(key) > 0, REPEATED, ledger)
    attempt, count = rows.numbers["attempt"].astype(np.int64), rows.numbers["count"]
    return AttemptSummary(finish_modes(rows.labels["mode"], ledger), attempt, count, rows.attributes)


def _keys(rows: Rows) -> list[NDArray]:
    return [rows.labels["mode"].codes, rows.numbers["attempt"], *(labels.codes for labels in rows.shared_attributes())]
