"""A row that is one measurement. The rows of a run make one test, whose mode is its first failed step."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from qcanalysis.reading.cells.labels import having, tidy
from qcanalysis.reading.cells.serials import number_units
from qcanalysis.reading.joining.runs import with_whole_runs
from qcanalysis.reading.ledger import Ledger
from qcanalysis.reading.records import PASSED, Labels
from qcanalysis.reading.roles.plan import MEASURED
from qcanalysis.reading.rows import Rows, groups, occurrence
from qcanalysis.reading.shapes.modes import NO_REASON, NO_VERDICT, names_no_mode, read_modes, read_verdicts
from qcanalysis.reading.shapes.test import enter_tests, is_outside, read_measured
from qcanalysis.reading.source import ReadOptions
from qcanalysis.reading.table import Table
from qcanalysis.reading.vocabulary import EXACT, gives_no_verdict, meanings, plain

_REUSED = 1.5  # a name that a unit has this many times as often as the others is used twice in a run
_MINUTE = 60_000
_CHANGES_A_RUN = 0.1  # on average, at most, in a column about the run, such as the shift
_SORTED_BY_STEP = 0.9  # of the steps that come up again do so on the very next row


def read_measurement_rows(table: Table, options: ReadOptions, ledger: Ledger) -> Rows:
    """One row for each run."""
    steps = _enter(table, options, ledger)
    unit = number_units(steps.serials)[0] if steps.serials is not None else np.zeros(len(steps), np.int32)
    steps, unit = with_whole_runs(steps, unit, ledger)
    operations = [steps.attributes[table.roles["operation"]].codes] if "operation" in table.roles else []
    history = groups(steps.files, unit, *operations)
    order = _in_order(steps, history)
    steps, history = steps.take(order), history[order]
    starts = _find_runs(steps, history)
    run = np.repeat(np.arange(len(starts)), np.diff(starts, append=len(steps)))
    ledger.merge(steps.ids, steps.ids[starts][run])
    culprit = _culprits(steps, starts, run)
    numbers = {name: values[starts] for name, values in steps.numbers.items() if name in ("attempt", "zone")}
    numbers |= _measured_at_first_failure(steps, run, history[starts], culprit)
    labels = {"mode": _modes(steps, starts, culprit)} | _repairs(steps, starts)
    runs = replace(_without_step_labels(steps, run, table).take(starts), numbers=numbers, labels=labels)
    return runs.take(np.lexsort((order[starts], runs.files)))  # by file, and then as they were written


def _without_step_labels(steps: Rows, run: NDArray, table: Table) -> Rows:
    """What changes from step to step, such as the unit of measurement, says nothing of the run."""
    within = np.diff(run) == 0
    kept = {
        heading: labels
        for heading, labels in steps.attributes.items()
        if heading in table.roles.values()
        or np.count_nonzero(np.diff(labels.codes)[within]) <= run[-1] * _CHANGES_A_RUN
    }
    return replace(steps, attributes=kept)


def _enter(table: Table, options: ReadOptions, ledger: Ledger) -> Rows:
    """A step without a verdict is no fault. `judged` marks those with one, and `blamed` those that failed."""
    numbers = read_measured(table)
    outside = is_outside(numbers) if numbers else np.zeros(len(table), bool)
    if "result" in table.roles:
        modes, silent = read_modes(table, options.pass_values, ledger), having(table.labels("result"), gives_no_verdict)
    elif "mode" in table.roles:
        modes, silent = read_modes(table, options.pass_values, ledger), np.zeros(len(table), bool)
    else:
        modes, silent = Labels(np.where(outside, 0, PASSED), (NO_REASON,)), np.isnan(numbers["value"])
    if "step_result" in table.roles:
        own = read_verdicts(table, "result", table.roles["step_result"], options.pass_values, ledger)
        outside = (own.codes >= 0) & ~having(table.labels("step_result"), gives_no_verdict)
    labels = {"mode": Labels(np.where(silent, PASSED, modes.codes), modes.names), "step": tidy(table.labels("step"))}
    return enter_tests(table, labels, numbers | {"judged": ~silent, "blamed": outside}, options, ledger)


def _in_order(steps: Rows, history: NDArray) -> NDArray[np.intp]:
    """By history, then attempt and time. A table sorted by step has a unit's runs of each step side by side."""
    ticks = steps.time.ticks if steps.serials is not None and not steps.untimed else np.zeros(len(steps), np.int8)
    keys = [ticks, *([steps.numbers["attempt"]] if "attempt" in steps.numbers else []), history]
    order = np.lexsort(keys)
    step = steps.labels["step"].codes[order]
    before = _previous(history[order], step)
    again = np.flatnonzero(before >= 0)
    if len(again) and np.mean(before[again] == again - 1) > _SORTED_BY_STEP:
        return order[np.lexsort([occurrence(history[order], step), history[order]])]
    return order


def _previous(history: NDArray, step: NDArray) -> NDArray[np.intp]:
    """For each row, the last one before it with the same history and step, or -1."""
    key = history.astype(np.int64) * (int(step.max()) + 1) + step
    order = np.argsort(key, kind="stable")
    same = np.flatnonzero(np.diff(key[order]) == 0)
    before = np.full(len(key), -1)
    before[order[same + 1]] = order[same]
    return before


def _find_runs(steps: Rows, history: NDArray) -> NDArray[np.intp]:
    """A run ends where one of its steps comes up again."""
    step, ticks = steps.labels["step"].codes, steps.time.ticks
    begins = np.diff(history, prepend=-1) != 0
    if "attempt" in steps.numbers:
        begins |= np.diff(steps.numbers["attempt"], prepend=-1) != 0
    before = _previous(history, step)
    uses = np.bincount(step) / np.maximum(np.bincount(step[before < 0], minlength=step.max() + 1), 1)
    again = (before >= 0) & (uses <= _REUSED * np.median(uses[uses > 0]))[step]
    if steps.time.kind != "order" and steps.serials is not None and (ticks % _MINUTE).any():
        again &= ticks != ticks[before]  # no two runs share a second
    return _with_new_rounds(begins, np.flatnonzero(again), before)


def _with_new_rounds(begins: NDArray[np.bool_], again: NDArray, before: NDArray) -> NDArray[np.intp]:
    """The first row of each run. Beside those known, it is any of `again` whose step came earlier in its own run."""
    known_start = np.maximum.accumulate(np.where(begins, np.arange(len(begins)), 0))
    start = 0
    for row, earlier, known in zip(again.tolist(), before[again].tolist(), known_start[again].tolist(), strict=True):
        if earlier >= max(start, known):
            start = row
            begins[row] = True
    return np.flatnonzero(begins)


def _first_in_run(chosen: NDArray[np.bool_], starts: NDArray) -> NDArray[np.intp]:
    """For each run, its first chosen row, or -1."""
    first = np.minimum.reduceat(np.where(chosen, np.arange(len(chosen)), len(chosen)), starts)
    return np.where(first < len(chosen), first, -1)


def _culprits(steps: Rows, starts: NDArray, run: NDArray) -> NDArray[np.intp]:
    """For each run, the row of the step that failed it, or -1. A result that all steps share blames none of them."""
    failed, judged = steps.labels["mode"].codes >= 0, steps.numbers["judged"]
    failures, verdicts = np.bincount(run, failed), np.bincount(run, judged)
    blamed = _first_in_run(failed & steps.numbers["blamed"], starts)
    steps_have_own_results = np.any((failures > 0) & (failures < verdicts)) or verdicts.max() == 1
    if not steps_have_own_results:
        return blamed
    of_one_step = _first_in_run(failed & ~having(steps.labels["step"], _names_the_whole_run), starts)
    return np.where(of_one_step >= 0, of_one_step, _first_in_run(failed, starts))


def _names_the_whole_run(step: str) -> bool:
    """A row such as "Overall result" may stand above the steps."""
    return meanings(plain(step).removesuffix(" result")).get("overall", 0) >= EXACT


def _modes(steps: Rows, starts: NDArray, culprit: NDArray) -> Labels:
    verdicts, step = steps.labels["mode"], steps.labels["step"]
    failure = _first_in_run(verdicts.codes >= 0, starts)
    unfinished = _first_in_run(verdicts.codes == NO_VERDICT, starts) >= 0
    unfinished |= _first_in_run(steps.numbers["judged"], starts) < 0
    codes = np.select(
        [culprit >= 0, failure >= 0, unfinished],
        [step.codes[culprit], verdicts.codes[failure] + len(step.names), NO_VERDICT],
        PASSED,
    )
    return Labels(codes, (*step.names, *(NO_REASON if names_no_mode(plain(name)) else name for name in verdicts.names)))


def _measured_at_first_failure(steps: Rows, run: NDArray, history: NDArray, culprit: NDArray) -> dict[str, NDArray]:
    """In each of a unit's runs, the step at which it first failed."""
    if "value" not in steps.numbers:
        return {}
    step, failed = steps.labels["step"].codes, np.flatnonzero(culprit >= 0)[::-1]
    watched = np.full(history.max() + 1, -1)
    watched[history[failed]] = step[culprit[failed]]
    rows = np.flatnonzero(step == watched[history][run])[::-1]
    measured = {role: np.full(len(culprit), np.nan) for role in MEASURED}
    for role, values in measured.items():
        values[run[rows]] = steps.numbers[role][rows]
    return measured


def _repairs(steps: Rows, starts: NDArray) -> dict[str, Labels]:
    """Written beside any step of the run."""
    if "repair" not in steps.labels:
        return {}
    written = _first_in_run(having(steps.labels["repair"], bool), starts)
    return {"repair": steps.labels["repair"].take(np.where(written >= 0, written, starts))}
