"""Reading a table as a row for each test: which column is the result, and which names the unit."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import replace

from qcanalysis.reading.columns import Column
from qcanalysis.reading.roles.draft import ANY_HEADING, Draft, is_attempts, is_relevant
from qcanalysis.reading.roles.measurements import plan_tests, with_limits
from qcanalysis.reading.roles.plan import Plan
from qcanalysis.reading.roles.time import is_time_of_test, with_time
from qcanalysis.reading.vocabulary import ABOUT_A_REPAIR, PADDED, VALUES, WHOLE, attempt_number, meanings, plain

_PRODUCTS = 8  # a "Board" or "Device" with no more values than this, each on many rows, names the product
_ROWS_A_UNIT = 25
_CREW = 20  # so few inspectors or lots may each have only a few rows of a short log, as a unit would
_USUAL = 0.5  # a column of results has one value, the pass, on more of its rows than this
_TICKS = 5  # different values. A unit may have one type of defect two or three times


def start_tests(draft: Draft) -> Draft:
    draft = with_time(draft.start("log").best("time", is_time_of_test, least=ANY_HEADING))
    draft = draft.best("unit", lambda column: not column.score("vague", "group") and _is_serials(column))
    return draft.best("unit", _is_serials)


def propose_tests(draft: Draft) -> list[Plan]:
    draft = start_tests(draft)
    verdicts = draft.named("result", _is_verdicts, ANY_HEADING) if draft.is_open("result") else []
    by_attempt = _are_attempts(verdicts, draft)
    results = [[column] for column in verdicts] if by_attempt else _results(draft, verdicts)
    drafts = [_completed(draft.giving("result", columns)) for columns in results or [[]]]
    drafts += _by_reason_alone(drafts[0])
    judged = [each for each in drafts if each.has("result", "mode") or (each.has("value") and each.has("low", "high"))]
    plans = [plan for each in judged for plan in plan_tests(each)]
    plans = [*_without_serials(draft, plans), *plans]
    if len(results) < 2 or not verdicts:
        return plans
    names = " and ".join(f'"{column.heading}"' for column in verdicts[:2])
    why_ask = f"Several columns hold results, such as {names}, but a log has one result a row."
    return [replace(plan, why_ask=why_ask, guessed=plan.guessed or by_attempt) for plan in plans]


def _by_reason_alone(draft: Draft) -> list[Draft]:
    """A "Status" with no word for a pass may be the machine's, if the reasons for failures do not go with it."""
    if not (draft.has("result") and draft.has("mode")) or draft.chose("result") or draft["mode"].is_mostly_filled:
        return []
    result = draft["result"]
    unexplained = any(given > fails for given, fails in zip(draft["mode"].present, result.failing, strict=True))
    unknown = not (result.has_passes or result.is_verdicts)
    return [draft.without("result")] if unknown and unexplained else []


def _without_serials(draft: Draft, plans: Sequence[Plan]) -> list[Plan]:
    """A column that is mostly empty cannot name the units, whatever its heading."""
    if not draft.has("unit") or draft.chose("unit") or draft["unit"].is_mostly_filled:
        return []
    why_ask = f'The column "{draft["unit"].heading}" is empty in most rows, so retests cannot be followed.'
    tests = [plan for plan in plans[:1] if plan.row == "test"]
    return [replace(plan.changed(unit=(), attempt=()), guessed=True, why_ask=why_ask) for plan in tests]


def guess_tests(draft: Draft) -> list[Plan]:
    draft = start_tests(draft)
    unknown = [c for c in draft.free() if draft.has("unit") or not c.meanings or c.score("defective", "flaw", "result")]
    flags = [c for c in unknown if 1 < len(c.different) <= (2 if c.is_numeric else 20) and not c.score("group")]
    flags = [column for column in flags if column.commonest_share > _USUAL and (column.is_text or column.is_whole)]
    flags.sort(key=lambda column: (not column.score("defective", "good"), not column.is_flag, -column.commonest_share))
    results = [*_tick_boxes(draft), *([column] for column in flags)][:4] if draft.is_open("result") else []
    return [_with_details(draft.giving("result", columns)).plan("test", guessed=True) for columns in results]


def _tick_boxes(draft: Draft) -> list[list[Column]]:
    """Neighbouring columns that are nearly always 0, one for each type of defect that a unit may have."""
    blocks = [list(block) for ticked, block in itertools.groupby(draft.free(), _is_tick_box) if ticked]
    return [block for block in blocks if len(block) > 2 and any(c.score("flaw", "defective") for c in block)]


def _is_tick_box(column: Column) -> bool:
    return column.is_mostly_zero and len(column.different) <= _TICKS


def _is_verdicts(column: Column) -> bool:
    return column.is_verdicts and (column.score("result") > 0 or not column.score("mode"))


def _are_attempts(verdicts: Sequence[Column], draft: Draft) -> bool:
    """With a row for each unit and a column for each attempt, no one column tells its history."""
    later = [c for c in verdicts if c.score("retest") or (attempt_number(c.heading) == 2 and not c.is_full)]
    by_attempt = later or any(column.score("first_test") for column in verdicts)
    return bool(by_attempt) and len(verdicts) > 1 and draft.has("unit") and draft["unit"].variety == 1


def _results(draft: Draft, verdicts: list[Column]) -> list[list[Column]]:
    """Each column, or set of columns, that could be the verdict on a test."""
    if verdicts:
        return _verdicts_on_the_unit([column for column in verdicts if not column.score("first_test")] or verdicts)
    named = draft.named("result", lambda column: column.is_text or (column.is_whole and len(column.different) < 30))
    named = [column for column in named if column.is_text or _ends_in_result(column)]
    named = [column for column in named if int(column.score("result")) == int(named[0].score("result"))]
    return [[column] for column in named[:4] if draft.is_open("result")]


def _ends_in_result(column: Column) -> bool:
    """Numbers under "Safety door status changes" are about a status, unlike those under "Status code"."""
    words = [word for word in column.words if not word.isdigit()]
    return len(words) <= 3 or column.score("result") >= PADDED or "result" in meanings(words[-1])


def _verdicts_on_the_unit(verdicts: list[Column]) -> list[list[Column]]:
    """Beside the verdicts of single checks, the unit's own is the one that fails whenever any of them does."""
    failures = {column: {row for row, fails in enumerate(column.failing) if fails} for column in verdicts}
    every = set().union(*failures.values())
    covering = [column for column in verdicts if failures[column] == every and (column.is_full or len(verdicts) == 1)]
    overall = [column for column in verdicts if column.score("overall") and failures[column]]
    named = [column for column in verdicts if column.score("result") >= PADDED and failures[column]]
    if covering and (covering[0].score("result", "overall") or not named):
        first = next((column for column in overall if column in covering), covering[0])
        return [[first], *([column] for column in overall if column not in covering)]
    singly = [[column] for column in dict.fromkeys([*overall, *named, *covering, *verdicts]) if failures[column]]
    all_checks = all(map(_has_only_verdicts, verdicts))
    return [*singly[:6], verdicts] if overall or named or not all_checks else [verdicts, *singly[:6]]


def _has_only_verdicts(column: Column) -> bool:
    """Unlike a "Machine status" of Good, Warning or Critical."""
    failures = {*itertools.compress(column.cells, column.failing)}
    return not failures or any(plain(text) in VALUES["fail"] for text in failures)


def _completed(draft: Draft) -> Draft:
    draft = draft.best("repair", lambda c: is_relevant(c) and not c.score(*ABOUT_A_REPAIR))
    draft = draft.best("repair", lambda c: is_relevant(c) and c.filled and not c.is_mostly_filled)
    return _with_details(_with_mode(with_limits(draft)))


def _with_mode(draft: Draft) -> Draft:
    def is_modes(column: Column) -> bool:
        numbers = column.is_id_number or (column.is_numeric and column.says("amounts"))
        return "top" not in column.words and not numbers and not _is_setting(column, draft)

    draft = draft.best("mode", lambda column: is_modes(column) and len(set(column.cells)) > 1)
    if draft.has("result"):
        draft = draft.best("mode", lambda column: _explains(column, draft["result"].failing), least=ANY_HEADING)
    return draft.best("mode", is_modes)


def _is_setting(column: Column, draft: Draft) -> bool:
    """A "Mode" or "Code" that has the same values beside failures as beside passes gives no reasons."""
    if not (column.score("vague") and column.is_full and draft.has("result")):
        return False
    return column.share_apart(draft["result"].failing) < 0.2


def _explains(column: Column, failing: Sequence[bool]) -> bool:
    """Whatever its heading, text that stands beside the failures and nowhere else gives their reasons."""
    if column.score("group", "station", "result", "unit", "defect_detail") or not column.is_text:
        return False
    given = [fails for fails, present in zip(failing, column.present, strict=True) if present]
    only_there = all(given) and len(given) > 0.8 * sum(failing) and not all(failing)
    return only_there and not (column.score("note") and len(column.different) > len(given) / 3)


def _is_serials(column: Column) -> bool:
    if column.score("station") or column.score("unit") <= column.score("group") - 1:
        return False
    if {*map(plain, column.different[:9])} <= VALUES["measures"] - {"a", "c", "g"} | VALUES["filler"]:
        return False  # "Unit" is also the unit of measurement
    if column.score("vague") or column.score("unit") < PADDED:
        return len(column.different) > min(_PRODUCTS, len(column.filled) / _ROWS_A_UNIT) and not _are_measures(column)
    return any(column.present)


def _are_measures(column: Column) -> bool:
    return column.words[-1:] == ["unit"] and sum(plain(text) in VALUES["measures"] for text in column.different) > 2


def _with_details(draft: Draft) -> Draft:
    draft = draft.best("attempt", is_attempts).best("station", _is_stations).best("operation", _is_operations)
    for word in ("operation", "step") if draft.has("result") else ():  # the step that failed
        draft = draft.best("mode", lambda column: not column.is_full and column.is_text, word)
    likely = sorted(filter(_looks_like_serials, draft.free()), key=lambda c: (c.variety == 1, -c.variety))
    return draft.giving("unit", likely[:1])


def _is_stations(column: Column) -> bool:
    of_failures = column.score("defective") and not column.is_full  # as in "Failed station"
    named = bool(column.filled) and not of_failures and not column.is_dates
    return named and is_relevant(column) and column.score("operation") < WHOLE and not column.is_measured


def _is_operations(column: Column) -> bool:
    measured = column.is_dates or column.is_clock or (column.is_numeric and column.says("measured"))
    return column.is_full and is_relevant(column) and not (measured or column.is_verdicts)


def _looks_like_serials(column: Column) -> bool:
    if column.score(*column.meanings.keys() - {"unit", "vague"}) >= PADDED or not column.is_full:
        return False
    long_numbers = all(len(text) >= 5 and text.isdigit() for text in column.sample)
    codes = column.is_text and all(re.search(r"\d", text) for text in column.sample)
    varied = column.variety > 0.2 and len(column.different) > (_CREW if column.names_groups else 1)
    return varied and (long_numbers or codes) and is_relevant(column)
