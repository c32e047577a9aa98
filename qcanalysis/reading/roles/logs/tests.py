"""Reading a table as a row for each test: its unit, its reason for failing, and where it was made."""

import re
from collections.abc import Sequence
from dataclasses import replace

from qcanalysis.reading.column_kinds import is_attempts, is_id, is_measured, is_relevant, keeps_rising, names_groups
from qcanalysis.reading.columns import Column
from qcanalysis.reading.roles.draft import ANY_HEADING, Draft
from qcanalysis.reading.roles.logs.measurements import plan_tests, with_limits
from qcanalysis.reading.roles.logs.results import are_attempts, guess_results, possible_results, verdict_columns
from qcanalysis.reading.roles.plan import Plan
from qcanalysis.reading.roles.time import is_time_of_test, with_time
from qcanalysis.reading.vocabulary import ABOUT_A_REPAIR, EXACT, VALUES, plain

_PRODUCTS = 8  # a "Board" or "Device" with no more values than this, each on many rows, names the product
_ROWS_A_UNIT = 25  # more are "many rows"
_CREW = 20  # so few inspectors or lots may each have only a few rows of a short log, as a unit would
_OWN_REASONS = 0.2  # of the failures, at least, have a value that no pass has, in a column of reasons
_EXPLAINED = 0.8  # of the failures; the rest may have been left without a reason
_USES_A_REASON = 3  # on average. Comments that come up less often are free text
_LOOKED_AT = 9  # values, which are enough to tell units of measurement from serial numbers
_SERIAL_DIGITS = 5  # shorter numbers are as likely to be counts or settings
_SERIAL_VARIETY = 0.2  # different values a row: up to five tests a unit


def propose_tests(draft: Draft) -> list[Plan]:
    draft = _start(draft)
    verdicts = verdict_columns(draft)
    by_attempt = are_attempts(verdicts, draft)
    results = [[column] for column in verdicts] if by_attempt else possible_results(draft, verdicts)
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


def guess_tests(draft: Draft) -> list[Plan]:
    draft = _start(draft)
    return [_with_details(draft.giving("result", each)).plan("test", guessed=True) for each in guess_results(draft)]


def _start(draft: Draft) -> Draft:
    draft = with_time(draft.start("log").best("time", is_time_of_test, least=ANY_HEADING))
    draft = draft.best("unit", lambda column: not column.mentions("vague", "group") and _is_serials(column))
    return draft.best("unit", _is_serials)


def _by_reason_alone(draft: Draft) -> list[Draft]:
    """A "Status" with no word for a pass may be the machine's, if the reasons for failures do not go with it."""
    if not draft.has_all("result", "mode") or draft.chose("result") or draft["mode"].is_mostly_filled:
        return []
    result = draft["result"]
    reason_beside_pass = any(
        given and not fails for given, fails in zip(draft["mode"].present, result.failing, strict=True)
    )
    return [draft.without("result")] if reason_beside_pass and not (result.has_passes or result.is_verdicts) else []


def _without_serials(draft: Draft, plans: Sequence[Plan]) -> list[Plan]:
    """A column that is mostly empty cannot name the units, whatever its heading."""
    if not draft.has("unit") or draft.chose("unit") or draft["unit"].is_mostly_filled:
        return []
    why_ask = f'The column "{draft["unit"].heading}" is empty in most rows, so retests cannot be followed.'
    tests = [plan for plan in plans[:1] if plan.row == "test"]
    return [replace(plan.changed(unit=(), attempt=()), guessed=True, why_ask=why_ask) for plan in tests]


def _completed(draft: Draft) -> Draft:
    draft = draft.best("repair", lambda c: is_relevant(c) and not c.mentions(*ABOUT_A_REPAIR))
    draft = draft.best("repair", lambda c: is_relevant(c) and c.filled and not c.is_mostly_filled)
    return _with_details(_with_mode(with_limits(draft)))


def _with_mode(draft: Draft) -> Draft:
    """A column headed as the reason, if it varies; else any that explains the failures; else the headed one."""

    def is_modes(column: Column) -> bool:
        is_number = (is_id(column) and keeps_rising(column)) or (column.is_numeric and column.has_word("amounts"))
        return "top" not in column.words and not is_number and not _is_setting(column, draft)

    draft = draft.best("mode", lambda column: is_modes(column) and len(set(column.cells)) > 1)
    if draft.has("result"):
        draft = draft.best("mode", lambda column: _explains(column, draft["result"].failing), least=ANY_HEADING)
    return draft.best("mode", is_modes).best("mode", _says_none_mostly, "defective")


def _says_none_mostly(column: Column) -> bool:
    """As a "Defect ID" of NONE does on the units that passed."""
    return column.is_text and column.commonest_share > 0.5 and plain(column.commonest) in VALUES["zero"]


def _is_setting(column: Column, draft: Draft) -> bool:
    """A "Mode" or "Code" that has the same values beside failures as beside passes gives no reasons."""
    if not (column.mentions("vague") and column.is_full and draft.has("result")):
        return False
    return column.share_unique_to(draft["result"].failing) < _OWN_REASONS


def _explains(column: Column, failing: Sequence[bool]) -> bool:
    """Whatever its heading, text that stands beside the failures and nowhere else gives their reasons."""
    if column.mentions("group", "station", "result", "unit", "defect_detail") or not column.is_text:
        return False
    beside = [fails for fails, present in zip(failing, column.present, strict=True) if present]
    only_beside_failures = all(beside) and len(beside) > _EXPLAINED * sum(failing) and not all(failing)
    is_free_text = column.mentions("note") and len(column.distinct) > len(beside) / _USES_A_REASON
    return only_beside_failures and not is_free_text


def _is_serials(column: Column) -> bool:
    """For a column whose heading speaks of a unit."""
    if column.mentions("station") or column.score("unit") <= column.score("group") - 1:
        return False
    if {*map(plain, column.distinct[:_LOOKED_AT])} <= VALUES["measures"] - {"a", "c", "g"} | VALUES["filler"]:
        return False  # "Unit" is also the unit of measurement
    if column.mentions("vague") or not column.is_headed("unit"):
        return len(column.distinct) > min(_PRODUCTS, len(column.filled) / _ROWS_A_UNIT) and not _are_measures(column)
    return any(column.present)


def _are_measures(column: Column) -> bool:
    return column.words[-1:] == ["unit"] and sum(plain(text) in VALUES["measures"] for text in column.distinct) > 2


def _with_details(draft: Draft) -> Draft:
    draft = draft.best("attempt", is_attempts).best("station", _is_stations).best("operation", _is_operations)
    if draft.has("result"):  # a step that is named only on some rows is the one that failed
        for word in ("operation", "step"):
            draft = draft.best("mode", lambda column: not column.is_full and column.is_text, word)
    likely = sorted(filter(_looks_like_serials, draft.free()), key=lambda c: (c.variety == 1, -c.variety))
    return draft.giving("unit", likely[:1])  # one that shows retests, if there is one


def _is_stations(column: Column) -> bool:
    of_failures = column.mentions("defective") and not column.is_full  # as in "Failed station"
    named = bool(column.filled) and not of_failures and not column.is_dates
    return named and is_relevant(column) and column.score("operation") < EXACT and not is_measured(column)


def _is_operations(column: Column) -> bool:
    measured = column.is_dates or column.is_clock or (column.is_numeric and column.has_word("measured"))
    return column.is_full and is_relevant(column) and not (measured or column.is_verdicts)


def _looks_like_serials(column: Column) -> bool:
    """For a column whose heading does not say so."""
    if column.is_headed(*column.meanings.keys() - {"unit", "vague"}) or not column.is_full:
        return False
    long_numbers = all(len(text) >= _SERIAL_DIGITS and text.isdigit() for text in column.examples)
    codes = column.is_text and all(re.search(r"\d", text) for text in column.examples)
    varied = column.variety > _SERIAL_VARIETY and len(column.distinct) > (_CREW if names_groups(column) else 1)
    return varied and (long_numbers or codes) and is_relevant(column)
