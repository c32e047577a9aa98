"""Whether a reading accounts for the whole table, and which other readings would if it does not."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from qcanalysis.reading.cells.serials import number_units
from qcanalysis.reading.columns import Column
from qcanalysis.reading.records import PASSED, AttemptLog, DailyCounts, Records
from qcanalysis.reading.roles.defects import possible_types
from qcanalysis.reading.roles.draft import Draft
from qcanalysis.reading.roles.measurements import as_measurements, changing_columns, differ_at_one_time, units_in_blocks
from qcanalysis.reading.roles.plan import PLUS, Plan
from qcanalysis.reading.roles.tests import propose_tests
from qcanalysis.reading.rows import REPEATED, groups
from qcanalysis.reading.shapes.modes import failing_rows
from qcanalysis.reading.shapes.references import PLACEHOLDER, REFERENCE
from qcanalysis.reading.table import Table
from qcanalysis.reading.vocabulary import PADDED, plain

_FEWEST = 3  # retests that show anything
_CANDIDATES = 8
_MANY = 0.25  # of the rows, to leave out without asking
_NEARLY_ALL = 0.95
_SEVERAL = 1.5  # rows for each test or lot, on average


@dataclass(frozen=True)
class Doubt:
    reason: str
    rivals: Sequence[Plan] = ()
    rules_out: bool = False  # otherwise the reading remains one of those to choose from


def examine(table: Table, draft: Draft, records: Records) -> Doubt | None:
    """`records` are what the table gave under its plan. What the user chose is not doubted."""
    draft = draft.holding(table.plan)
    if records.daily:
        return (
            _every_unit_defective(draft, records.daily)
            or _lots_counted_again(draft, records.daily)
            or _sample_counted_again(table.plan, draft)
        )
    if not (log := records.log):
        return None
    return (
        _every_unit_failed(table.plan, log)
        or _steps_alone(table.plan, draft, log, records.rows.used)
        or _false_operations(table.plan, draft, log)
        or _ignored_serial(table, draft, log)
        or _ignored_blocks(table.plan, draft, log)
        or _mostly_placeholders(table.plan, draft, records)
        or _tests_after_passes(table.plan, draft, log, records.rows.set_aside.get(REPEATED, 0))
        or _nameless_failures(table.plan, draft, log)
    )


def _every_unit_defective(draft: Draft, daily: DailyCounts) -> Doubt | None:
    plain_headings = all(draft.has(role) and draft[role].score(role) >= PADDED for role in ("inspected", "defective"))
    if daily.counted == "defects" or plain_headings or draft.chose("defective", "good", "rate"):
        return None
    nearly_all = daily.defective.sum() >= _NEARLY_ALL * daily.inspected.sum()
    return Doubt("Read by its headings, the table makes nearly every unit defective.", (), True) if nearly_all else None


def _every_unit_failed(plan: Plan, log: AttemptLog) -> Doubt | None:
    nearly_all = plan.guessed and len(log.starts) > 2 * _FEWEST and np.mean(log.mode.codes != PASSED) >= _NEARLY_ALL
    return Doubt("", (), True) if nearly_all else None


def _lots_counted_again(draft: Draft, daily: DailyCounts) -> Doubt | None:
    """A lot's size may stand on each of the days on which defects were found in it."""
    if not (draft.has("inspected") and draft["inspected"].says("lots")) or draft.chose("inspected"):
        return None
    for heading, lots in daily.attributes.items():
        one_size = groups(lots.codes, daily.inspected).max() + 1 == len(lots.names) < len(lots.codes) / _SEVERAL
        if one_size and draft.columns[heading].says("lots") and len(np.unique(daily.inspected)) > _FEWEST:
            reason = f'Each "{heading}" has its whole size on several rows, so its units would count more than once.'
            return Doubt(f"{reason} Give each row its own units, or go on with these.", (), True)
    return None


def _sample_counted_again(plan: Plan, draft: Draft) -> Doubt | None:
    if plan.row != "sample" or not (types := possible_types(draft)):
        return None
    rival = replace(plan.changed(defect_type=[types[0].heading]), row="defect", guessed=True)
    return Doubt(f'Each period has the same number of units for every "{types[0].heading}".', [rival])


def _steps_alone(plan: Plan, draft: Draft, log: AttemptLog, rows: int) -> Doubt | None:
    """A column may name the one step at which a test ended."""
    if plan.row != "measurement" or draft.chose("step") or rows >= _SEVERAL * len(log.mode.codes):
        return None
    if rows == len(log.mode.codes) and "mode" not in plan.parts and "low" in plan.parts:
        return None  # one measurement a test
    rivals = propose_tests(replace(draft, chosen={**draft.chosen, "step": ()}))
    return Doubt(f'The column "{plan.roles["step"]}" does not divide tests into steps.', rivals, True)


def _false_operations(plan: Plan, draft: Draft, log: AttemptLog) -> Doubt | None:
    """Units move to the next operation by passing. A column that changes only after failures names the retests."""
    if not log.operation or log.unit is None or log.serials is None or draft.chose("operation"):
        return None
    moves = len(log.unit) - len(log.serials)
    of_steps = draft["operation"].score("step") > 0
    if not (1 if of_steps else _FEWEST) <= moves <= 1.2 * np.count_nonzero(log.mode.codes != PASSED):
        return None
    passes = np.bincount(log.unit, log.mode.codes[log.starts[1:] - 1] == PASSED)
    if np.mean(passes[np.bincount(log.unit) > 1] > 1) >= 0.1 or np.mean(passes == 1) <= 0.5:
        return None
    reason = f'The column "{log.operation}" is not the operation: it changes only after a failure.'
    gives_modes = of_steps and draft.is_open("mode")  # the step at which the test ended
    return Doubt(reason, [plan.changed(**{"mode": [log.operation]} if gives_modes else {"operation": ()})], True)


def _ignored_serial(table: Table, draft: Draft, log: AttemptLog) -> Doubt | None:
    """In a log that shows no retests, whatever comes back after failures far more than after passes names units."""
    plan = table.plan
    if len(log.mode.codes) >= len(log.starts) or "unit" in draft.chosen or plan.row != "test":
        return None
    candidates = [[column.heading] for column in sorted(_possible_serials(draft), key=lambda c: -c.score("unit"))]
    candidates = [*_positions(draft), *candidates[:_CANDIDATES]]
    if not candidates or np.count_nonzero(log.mode.codes != PASSED) < _FEWEST:
        return None
    failed = failing_rows(table)
    for headings in candidates:
        after_failure, after_pass = _returns(table.joined(headings), failed)
        if after_failure > 0.1 + 1.5 * after_pass:
            reason = f'The values of "{PLUS.join(headings)}" come back after failures, as serial numbers do.'
            return Doubt(reason, [plan.changed(unit=headings)], after_failure > 0.1 + 4 * after_pass)
    return None


def _possible_serials(draft: Draft) -> list[Column]:
    return [column for column in draft.free() if column.could_name_units]


def _positions(draft: Draft) -> list[list[str]]:
    """A die is named by its wafer and its place on it."""
    x, y = (draft.named(word, lambda column: column.is_whole)[:1] for word in ("x", "y"))
    carriers = [column for column in draft.free() if {"lot", "wafer", "panel", "strip"} & {*column.words}]
    return [[column.heading for column in (*carriers[:3], *x, *y)]] if x and y else []


def _returns(values: pa.ChunkedArray, failed: NDArray[np.bool_]) -> tuple[float, float]:
    """How often a row's value comes again, after a failure and after a pass. The file may run either way."""
    unit = number_units(pc.ascii_trim_whitespace(values.combine_chunks()))[0]
    rows, shares = np.arange(len(unit)), [(0.0, 0.0)]
    if len(np.unique(unit[failed])) < max(_FEWEST, np.count_nonzero(failed) / 8) or failed.all():
        return shares[0]
    for order in (rows, rows[::-1]):
        last = np.empty(unit.max() + 1, int)
        last[unit[order]] = order
        again = last[unit] != rows
        ending_well = np.count_nonzero(~failed[last[unit[again & failed]]])
        if min(np.count_nonzero(again & failed), _FEWEST * ending_well) >= _FEWEST and _beyond_chance(again, failed):
            shares.append((float(again[failed].mean()), float(again[~failed].mean())))
    return max(shares, key=lambda pair: pair[0] - pair[1])


def _beyond_chance(again: NDArray[np.bool_], failed: NDArray[np.bool_]) -> bool:
    share, failures = again.mean(), np.count_nonzero(failed)
    error = np.sqrt(share * (1 - share) * (1 / failures + 1 / (len(failed) - failures)))
    return bool(again[failed].mean() - again[~failed].mean() > 3.5 * error)


def _ignored_blocks(plan: Plan, draft: Draft, log: AttemptLog) -> Doubt | None:
    """Rows that share a value while they go through a round of names are the steps of one unit's test."""
    follows_units = log.serials is not None and (plan.row == "measurement" or len(log.serials) < len(log.mode.codes))
    if follows_units or "unit" in draft.chosen or draft.chosen.get("step") == ():
        return None
    rivals = [replace(rival, guessed=plan.row == "test") for rival in units_in_blocks(draft)]
    if not rivals:
        return None
    return Doubt(f'Neighbouring rows share a value of "{rivals[0].roles["unit"]}", as the rows of one unit do.', rivals)


def _mostly_placeholders(plan: Plan, draft: Draft, records: Records) -> Doubt | None:
    left_out = sum(records.rows.set_aside.get(reason, 0) for reason in (PLACEHOLDER, REFERENCE))
    if left_out < _MANY * records.rows.read or draft.chose("unit"):
        return None
    reason = f'In {left_out:,} of {records.rows.read:,} rows, "{plan.roles["unit"]}" names no single unit.'
    return Doubt(reason, [replace(plan.changed(unit=(), attempt=()), guessed=True)])


def _tests_after_passes(plan: Plan, draft: Draft, log: AttemptLog, copies: int) -> Doubt | None:
    """Few units are tested again once they have passed. If many are, the rows are not all retests, or copies."""
    units = len(log.starts) - 1
    if log.serials is None or "operation" in draft.chosen or (plan.row == "test" and "step" in draft.chosen):
        return None
    follows_pass = np.r_[False, log.mode.codes[:-1] == PASSED]
    follows_pass[log.starts[:-1]] = False
    rows = np.flatnonzero(follows_pass)
    certain = draft.chose("unit") or (draft["unit"].score("unit") and not draft["unit"].score("vague", "group"))
    share = 0.5 if certain or len(rows) < (len(log.mode.codes) - units) / 2 else 0.05
    if len(rows) + (copies if copies and differ_at_one_time(draft) else 0) < max(2 * _FEWEST, share * units):
        return None
    moving = _moving_columns(plan, draft, log, rows)
    rivals = [rival for heading in moving for rival in _explained_by(heading, plan, draft)]
    rivals += [] if draft.chose("unit") or plan.row != "test" else [plan.changed(unit=(), attempt=())]
    other = f', with another value of "{moving[0]}"' if moving else ""
    reason = f'Many units in "{plan.roles["unit"]}" are tested again after passing{other}. These may not be retests.'
    return Doubt(reason, [replace(rival, guessed=True) for rival in rivals]) if rivals else None


def _moving_columns(plan: Plan, draft: Draft, log: AttemptLog, rows: NDArray) -> list[str]:
    """Those that nearly always change between a pass and the unit's next row, which is among `rows`."""
    most = max((len(log.starts) - 1) / 4, _FEWEST)
    moving = [
        heading
        for heading, labels in log.attributes.items()
        if len(labels.names) < most and np.count_nonzero(labels.codes[rows] != labels.codes[rows - 1]) > 0.9 * len(rows)
    ]
    in_the_sample = [column.heading for column in changing_columns(draft)] if plan.row == "test" else []
    return list(dict.fromkeys([*in_the_sample, *moving]))[:2]


def _explained_by(heading: str, plan: Plan, draft: Draft) -> list[Plan]:
    """The column may name the steps of a test, the operations, or the places on a panel."""
    column = draft.columns[heading]
    as_operation, as_name = plan.changed(operation=[heading]), plan.changed(unit=[*plan.parts["unit"], heading])
    if plan.row == "measurement":
        return [as_operation]
    as_step = as_measurements(draft.holding(plan.changed(step=[heading])))
    if column.score("station", "operation"):
        return [as_operation, as_step]
    return [as_name, as_step] if column.score("group", "equipment") else [as_step, as_operation]


def _nameless_failures(plan: Plan, draft: Draft, log: AttemptLog) -> Doubt | None:
    """Where all failures are alike, as with a result of 0, another column may give their reasons."""
    if len(log.mode.names) != 1 or not plain(log.mode.names[0]).isdigit() or not draft.is_open("mode"):
        return None
    failing = draft["result"].failing if draft.has("result") else []
    free = [c for c in draft.free() if (c.is_text or c.is_whole) and c.variety < 0.5 and not c.score("time", "group")]
    reasons = [column for column in free if sum(failing) >= _FEWEST and column.share_apart(failing) > 0.7]
    rivals = [replace(plan.changed(mode=[column.heading]), guessed=True) for column in reasons[:4]]
    return Doubt("No column was recognised as the reason for a failure.", rivals) if rivals else None
