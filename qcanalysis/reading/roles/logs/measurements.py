"""Reading a table as a row for each measurement, of which one test has many."""

import itertools
import re
from collections import Counter

from qcanalysis.reading.column_kinds import is_measured
from qcanalysis.reading.columns import Column
from qcanalysis.reading.roles.draft import ANY_HEADING, Draft
from qcanalysis.reading.roles.plan import Plan

_STEPS_OR_OPERATIONS = "Each unit has several rows, which could be the steps of one test or different operations."
_LONG_TEST = 8  # rows a unit. The sample may then hold too few units to see a step's name again
_STEP_VARIETY = 0.7  # the names of steps come up again for the next unit
_TOGETHER = 0.25  # of the rows follow one of the same unit. Retests alone seldom give so many
_NEW_BLOCKS = 0.3  # of the blocks have a new value; the rest may be retests
_FIRST_ROUND = 0.7  # of a carrier's rows, if it holds one unit; the rest may be retests
_CHANGING = 0.8  # of a unit's neighbouring rows differ in their step; some steps take two readings
_SAME_MINUTE = 0.6  # of a unit's neighbouring rows; the rest straddle a minute or are retests
_IN_TURN = 0.75  # of the steps follow the usual one; a failure may end a run early


def with_limits(draft: Draft) -> Draft:
    """A measured value is of use only beside a limit. Some testers head it "Result"."""
    for role in ("low", "high"):
        draft = draft.best(role, lambda column: column.is_numeric)
    if not draft.has("low", "high"):
        return draft
    return draft.best("value", lambda column: column.is_numeric).best("value", lambda c: c.is_numeric, "result")


def plan_tests(draft: Draft) -> list[Plan]:
    """As a row for each measurement, as a row for each test, or as both if the table does not tell."""
    by_limits = not draft.has("result", "mode")
    as_tests = draft.plan("test", guessed=by_limits and not draft.chose("value"))
    stepped = _with_step(draft)
    if not stepped.has("step"):
        return [as_tests]
    as_steps = as_measurements(stepped)
    measured = draft.has("low", "high") or bool(draft.named("value", lambda column: column.is_numeric))
    if draft.chose("step") or (draft.has("unit") and (_follow_at_once(draft) or draft.has("low", "high"))):
        return [as_steps]
    if not draft.has("unit"):
        if not _come_round(stepped["step"]):
            return [as_tests]
        return [as_steps] if measured else [as_steps, as_tests]
    could_be_operations = draft.parts.get("operation") == stepped.parts["step"]
    if not could_be_operations or (measured and _are_together(draft)):
        return [as_steps]
    if not measured and not _are_together(draft):
        return [as_tests]
    return [as_measurements(stepped, _STEPS_OR_OPERATIONS), as_tests]


def as_measurements(draft: Draft, why_ask: str = "") -> Plan:
    """For a draft that has its step."""
    if draft.has("attempt") and not draft.chose("attempt") and _changes_within_units(draft, draft["attempt"]):
        draft = draft.without("attempt")  # "Test no" numbers the steps
    if draft.has("result"):
        failing = draft["result"].failing
        draft = draft.best("step_result", lambda c: c.is_verdicts and c.failing != failing, "result", ANY_HEADING)
    return draft.plan("measurement", why_ask=why_ask)


def changing_columns(draft: Draft) -> list[Column]:
    """Those that tell a unit's neighbouring rows apart, and have the same values for other units."""
    free = [*draft.free(), *(draft[role] for role in ("attempt", "operation", "station") if draft.has(role))]
    names = [c for c in free if c.is_full and (c.is_text or c.is_whole) and not (c.is_verdicts or c.is_dates)]
    names = [column for column in names if not column.mentions("value", "low", "high", "unrelated")]
    names = [column for column in names if _changes_within_units(draft, column)]
    one_unit = len(draft["unit"].distinct) < len(draft["unit"].cells) / _LONG_TEST
    names = [column for column in names if one_unit or column.variety < _STEP_VARIETY]
    return sorted(names, key=lambda column: (-column.score("step"), column.variety == 1, not column.is_text))


def differ_at_one_time(draft: Draft) -> bool:
    """Whether a unit often has rows with the same time that are no copies of each other."""
    times = draft["time"].cells if draft.has("time") else None
    rows = [row for row in _neighbours(draft) if not times or times[row] == times[row - 1]]
    differing = [row for row in rows if any(column.cells[row] != column.cells[row - 1] for column in draft.free())]
    return len(differing) > len(draft["unit"].consecutive) * _TOGETHER


def units_in_blocks(draft: Draft) -> list[Plan]:
    """Readings as measurements in which a column that holds still for some rows, and then moves on, names the unit."""
    draft, plans = draft.without("unit"), []
    for column in filter(_could_name_blocks, draft.free()):
        blocks = draft.giving("unit", [column])
        steps = [c for c in changing_columns(blocks) if c.is_text and (c.mentions("step") or _come_round(c))]
        steps = [c for c in steps if not c.mentions("station", "equipment", "group") and len(c.distinct) > 2]
        if steps and blocks.parts.get("operation") == (steps[0].heading,):
            blocks = blocks.without("operation")
        blocks = blocks.giving("step", steps[:1])
        if blocks.has("step") and (not column.mentions("group") or _has_one_round(column, blocks["step"])):
            plans.append(as_measurements(blocks))
    return plans[:2]


def _could_name_blocks(column: Column) -> bool:
    if column.mentions("time", "station", "equipment", "unrelated", "mode") and not column.mentions("group"):
        return False
    plausible = (column.is_text or column.is_whole) and not (column.is_dates or column.is_verdicts)
    return column.is_full and plausible and _holds_blocks(column)


def _holds_blocks(column: Column) -> bool:
    """Whether each value fills some neighbouring rows, and seldom comes back."""
    blocks = sum(1 for _ in itertools.groupby(column.consecutive))
    return 2 < blocks <= len(column.consecutive) / 2 and len(column.distinct) > _NEW_BLOCKS * blocks


def _has_one_round(column: Column, steps: Column) -> bool:
    """A carrier that holds one unit goes through the steps about once, and a lot many times."""
    return len({*zip(column.consecutive, steps.consecutive, strict=True)}) > _FIRST_ROUND * len(steps.consecutive)


def _with_step(draft: Draft) -> Draft:
    if not draft.is_open("step"):
        return draft
    if draft.has("operation") and draft["operation"].mentions("step") and not draft.chose("operation"):
        finer = draft.best("step", _is_steps)  # the "Test" that was taken for the operation may have steps of its own
        if finer.has("step") and not _operation_changes_with_step(finer):
            return finer
        return draft.without("operation").best("step", _is_steps)
    draft = draft.best("step", lambda column: column.is_text and _is_steps(column)).best("step", _is_steps)
    if draft.has("low", "high"):
        named = changing_columns(draft) if draft.has("unit") else [c for c in draft.free() if _is_unnamed_round(c)]
        named = [column for column in named if column in draft.free() and column.is_text]
        draft = draft.giving("step", named[:1])
    return draft


def _is_unnamed_round(column: Column) -> bool:
    names_repeat = 2 < len(column.distinct) < len(column.consecutive) / 2
    return column.is_text and not column.meanings and names_repeat and _come_round(column)


def _operation_changes_with_step(draft: Draft) -> bool:
    """As a step's name and its number do."""
    return draft.has("unit") and _changes_within_units(draft, draft["operation"], share=0.5)


def _is_steps(column: Column) -> bool:
    named = not (is_measured(column) or column.is_dates or column.is_clock or column.is_verdicts)
    return column.is_full and named and len(column.distinct) > 1 and not column.mentions("unrelated", "mode")


def _neighbours(draft: Draft) -> list[int]:
    """The rows that are about the same unit as the row above."""
    serials = list(zip(*(column.consecutive for column in draft.all_of("unit")), strict=True))
    return [row for row in range(1, len(serials)) if serials[row] == serials[row - 1]]


def _are_together(draft: Draft) -> bool:
    """Whether a unit's rows often stand next to each other."""
    return len(_neighbours(draft)) > len(draft["unit"].consecutive) * _TOGETHER


def _changes_within_units(draft: Draft, column: Column, share: float = _CHANGING) -> bool:
    rows = _neighbours(draft) if draft.has("unit") else []
    return sum(column.cells[row] != column.cells[row - 1] for row in rows) > share * len(rows) > 0


def _follow_at_once(draft: Draft) -> bool:
    """Whether a unit's rows mostly fall in the same minute, which leaves no time to carry it anywhere."""
    if not (draft.has("time") and _are_together(draft)):
        return False
    times = draft["clock" if draft.has("clock") else "time"].cells
    minutes = [found and found[0] for found in (re.match(r".*?\d:\d\d|\d{8}", text) for text in times)]
    rows = _neighbours(draft)
    timed = ":" in times[rows[0]] or len(times[rows[0]]) > len("2026-03-02")
    at_once = sum(bool(minutes[row]) and minutes[row] == minutes[row - 1] for row in rows)
    return timed and at_once > _SAME_MINUTE * len(rows)


def _come_round(steps: Column) -> bool:
    """Whether each name is nearly always followed by the same other one, as in a test program."""
    pairs = Counter(itertools.pairwise(steps.consecutive))
    with_usual_successor = {step: count for (step, after), count in reversed(pairs.most_common()) if after != step}
    return sum(with_usual_successor.values()) > _IN_TURN * pairs.total()
