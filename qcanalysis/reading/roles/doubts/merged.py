"""Signs that a reading of a log takes different units, or different tests, for one."""

from collections import Counter
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from qcanalysis.reading.cells.labels import frequencies
from qcanalysis.reading.columns import Column
from qcanalysis.reading.records import PASSED, AttemptLog, Labels, RowCount
from qcanalysis.reading.roles.doubts.doubt import FEWEST, Doubt
from qcanalysis.reading.roles.draft import Draft
from qcanalysis.reading.roles.logs.measurements import as_measurements, changing_columns, differ_at_one_time
from qcanalysis.reading.roles.logs.tests import propose_tests
from qcanalysis.reading.roles.plan import Plan
from qcanalysis.reading.rows import REPEATED
from qcanalysis.reading.shapes.references import PLACEHOLDER, REFERENCE

_ON_THE_ROUTE = 0.25  # of the tests at one end of a route, at least. Fewer are strays between busy testers
_MOVES = 10_000  # are enough to show a route
_STEPS_A_TEST = 1.5  # on average
_MANY_PLACEHOLDERS = 0.25  # of the rows: too many to leave out without asking
_CONFIRMED = 0.5  # of the units: up to so many may be tested again to confirm a pass
_STRAYS = 0.05  # the same, where something else hints that the tests are of different units
_NEARLY_ALWAYS = 0.9  # of the cases; the rest may be slips
_UNITS_A_VALUE = 4  # at least, for a column to name places and not units


def steps_that_stand_alone(plan: Plan, draft: Draft, log: AttemptLog, rows: RowCount) -> Doubt | None:
    """A column may name the one step at which a test ended."""
    tests = len(log.mode.codes)
    if plan.row != "measurement" or draft.chose("step") or rows.used >= _STEPS_A_TEST * tests:
        return None
    if rows.used == tests and "mode" not in plan.parts and "low" in plan.parts:
        return None  # one measurement a test
    rivals = propose_tests(replace(draft, chosen={**draft.chosen, "step": ()}))
    return Doubt(f'The column "{plan.roles["step"]}" does not divide tests into steps.', rivals, rules_out=True)


def mostly_placeholders(plan: Plan, draft: Draft, rows: RowCount) -> Doubt | None:
    left_out = sum(rows.set_aside.get(reason, 0) for reason in (PLACEHOLDER, REFERENCE))
    if left_out < _MANY_PLACEHOLDERS * rows.read or draft.chose("unit"):
        return None
    reason = f'In {left_out:,} of {rows.read:,} rows, "{plan.roles["unit"]}" names no single unit.'
    return Doubt(reason, [replace(plan.changed(unit=(), attempt=()), guessed=True)])


def tests_after_passes(plan: Plan, draft: Draft, log: AttemptLog, rows: RowCount) -> Doubt | None:
    """Few units are tested again once they have passed. If many are, the rows are not all retests, or copies."""
    if log.serials is None or "operation" in draft.chosen or (plan.row == "test" and "step" in draft.chosen):
        return None
    after_pass, units = rows_after_passes(log), len(log.starts) - 1
    copies = rows.set_aside.get(REPEATED, 0)
    cases = len(after_pass) + (copies if copies and differ_at_one_time(draft) else 0)
    onward = _columns_of_a_route(draft, log, after_pass)
    if cases < max(2 * FEWEST, _STRAYS * units) and not onward:
        return None
    telling = [*_renumbering_columns(draft, log, after_pass), *onward]
    if cases < _CONFIRMED * units and not telling and _could_be_confirmations(draft, log, after_pass):
        return None
    moving = list(dict.fromkeys([*telling, *_moving_columns(plan, draft, log, after_pass)]))[:2]
    rivals = [rival for heading in moving for rival in _explained_by(heading, plan, draft)]
    if plan.row == "test" and not draft.chose("unit"):
        rivals.append(plan.changed(unit=(), attempt=()))
    other = f', with another value of "{moving[0]}"' if moving else ""
    reason = f'Units in "{plan.roles["unit"]}" are tested again after passing{other}. These may not be retests.'
    return Doubt(reason, [replace(rival, guessed=True) for rival in rivals]) if rivals else None


def rows_after_passes(log: AttemptLog) -> NDArray[np.intp]:
    follows_pass = np.r_[False, log.mode.codes[:-1] == PASSED]
    follows_pass[log.starts[:-1]] = False
    return np.flatnonzero(follows_pass)


def _could_be_confirmations(draft: Draft, log: AttemptLog, after_pass: NDArray) -> bool:
    """If the column surely holds serial numbers, or most retests follow a failure, as they should."""
    surely_serials = draft["unit"].mentions("unit") and not draft["unit"].mentions("vague", "group")
    retests = len(log.mode.codes) - (len(log.starts) - 1)
    return draft.chose("unit") or surely_serials or len(after_pass) < retests / 2


def _changes_at(rows: NDArray, log: AttemptLog, heading: str) -> bool:
    codes = log.attributes[heading].codes
    return bool(np.count_nonzero(codes[rows] != codes[rows - 1]) > _NEARLY_ALWAYS * len(rows))


def _columns_of_a_route(draft: Draft, log: AttemptLog, after_pass: NDArray) -> list[str]:
    def names_places(column: Column) -> bool:
        unknown = column.is_text and (not column.meanings or column.has_word("places"))
        return column.heading != log.operation and (unknown or column.mentions("station", "operation"))

    places = [heading for heading in log.attributes if names_places(draft.columns[heading])]
    return [heading for heading in places if move_one_way(log.attributes[heading], after_pass)]


def move_one_way(places: Labels, after_pass: NDArray) -> bool:
    """As to a burn-in that only some units get. Between testers that do the same job, units move both ways."""
    stride = len(after_pass) // _MOVES + 1
    after_pass = after_pass[::stride]
    pairs = zip(places.codes[after_pass - 1].tolist(), places.codes[after_pass].tolist(), strict=True)
    moves = Counter((origin, goal) for origin, goal in pairs if origin != goal)
    both_ways = sum(min(count, moves[goal, origin]) for (origin, goal), count in moves.items())
    enough = moves.total() >= max(2 * FEWEST, len(after_pass) / 2, FEWEST * len(moves))
    if not enough or both_ways > (1 - _NEARLY_ALWAYS) * moves.total():
        return False
    tests = frequencies(places)
    at_either_end = [tests[list({*ends})].sum() for ends in zip(*moves, strict=True)]
    return bool(stride * moves.total() >= _ON_THE_ROUTE * min(at_either_end))


def _renumbering_columns(draft: Draft, log: AttemptLog, after_pass: NDArray) -> list[str]:
    """Each product or order may number its units from the start, and a unit does not move to another."""
    named = [heading for heading in log.attributes if draft.columns[heading].has_word("own_numbering")]
    return [heading for heading in named if _changes_at(after_pass, log, heading) and not draft.chose("unit")]


def _moving_columns(plan: Plan, draft: Draft, log: AttemptLog, after_pass: NDArray) -> list[str]:
    """Those with few values that nearly always change between a pass and the unit's next row."""
    most = max((len(log.starts) - 1) / _UNITS_A_VALUE, FEWEST)
    few_valued = [heading for heading, labels in log.attributes.items() if len(labels.names) < most]
    in_the_sample = [column.heading for column in changing_columns(draft)] if plan.row == "test" else []
    return [*in_the_sample, *(heading for heading in few_valued if _changes_at(after_pass, log, heading))]


def _explained_by(heading: str, plan: Plan, draft: Draft) -> list[Plan]:
    """The column may name the steps of a test or the operations, or be part of the unit's name."""
    column = draft.columns[heading]
    as_operation, as_name = plan.changed(operation=[heading]), plan.changed(unit=[*plan.parts["unit"], heading])
    if column.has_word("own_numbering") and not column.mentions("station", "operation", "step"):
        return [as_name]
    if plan.row == "measurement":
        return [as_operation]
    as_step = as_measurements(draft.holding(plan.changed(step=[heading])))
    if column.mentions("station", "operation"):
        return [as_operation, as_step]
    return [as_name, as_step] if column.mentions("group", "equipment") else [as_step, as_operation]
