"""The roles in a table of counts by mode and attempt."""

import math
from collections.abc import Sequence

from qcanalysis.reading.columns import Column
from qcanalysis.reading.roles.casting import ANY_HEADING, Casting, is_attempts, is_count
from qcanalysis.reading.roles.plan import ROLES, Plan
from qcanalysis.reading.vocabulary import PADDED, VALUES, WHOLE, attempt_number, is_final, is_retest, is_total, plain


def as_summary(casting: Casting) -> Plan | None:
    if casting.chosen - {*ROLES["summary"], "time", "operation", "station"}:
        return None
    casting.cast("attempt", is_attempts)
    casting.cast("unit", lambda column: not casting.has("count") and _is_serials(column))
    if casting.has("unit") or (not casting.chosen and _has_daily_counts(casting)):
        return None
    casting.cast("result", lambda column: column.is_verdicts)
    casting.cast("mode", lambda column: column.filled and (column.is_text or not column.score("defective")))
    if not casting.has("attempt") and (pivot := _with_attempts_across(casting)):
        return pivot
    if casting.has("mode") and not any(
        column.score("time", "inspected") or column.is_dates for column in casting.free()
    ):
        casting.cast("attempt", lambda column: True, least=WHOLE)  # unreadable, which its rows will then report
    if not casting.has("attempt"):
        return None
    return _with_modes_across(casting) or _as_long(casting)


def _is_serials(column: Column) -> bool:
    return column.is_text or (bool(column.filled) and not column.score("vague", "count"))


def _has_daily_counts(casting: Casting) -> bool:
    free = casting.free()
    sizes = [column for column in free if column.score("inspected") and not column.score("count")]
    return bool(sizes) and any(c.score("defective", "good") for c in free) and any(c.is_dates for c in free)


def _could_be_modes(column: Column) -> bool:
    return column.is_text and not column.score("group")


def _as_long(casting: Casting) -> Plan | None:
    for word in ("count", "defective", "inspected"):
        casting.cast("count", is_count, word)
    if not casting.has("count"):
        return None
    if not casting.has("result"):
        casting.cast("mode", _could_be_modes, least=ANY_HEADING)
    return casting.plan("summary") if casting.has("mode", "result") else None


def _with_modes_across(casting: Casting) -> Plan | None:
    if casting.has("mode", "result", "count") or casting["attempt"].variety < 1:
        return None
    modes = [column for column in casting.free() if not _is_row_total(column)]
    if not modes or not all(column.is_whole for column in modes):
        return None
    casting.tallies = tuple(column.heading for column in modes)
    return casting.plan("summary")


def _is_row_total(column: Column) -> bool:
    return is_total(column.heading) or column.score("inspected", "rate", "yield") >= PADDED


def _attempt_columns(columns: Sequence[Column]) -> list[Column]:
    """The first test and the first retest may go without a number, as in "Fails, Retest, Retest 2"."""
    found = [column for column in columns if attempt_number(column.heading) is not None]
    if found and _is_last_attempt(last := columns[min(columns.index(found[-1]) + 1, len(columns) - 1)], found[-1]):
        found.append(last)
    if len(found) == 1 or any(is_retest(column.heading) for column in found):
        found = [c for c in columns if c in found or (c.score("retest") >= WHOLE and not c.heading.endswith("s"))]
    if found and all(is_retest(column.heading) for column in found) and attempt_number(found[0].heading) != 0:
        return [*filter(_could_be_first_tests, columns[: columns.index(found[0])][-1:]), *found]
    return found


def _is_last_attempt(column: Column, before: Column) -> bool:
    """A "Final" column that repeats the one before is no further attempt."""
    fewer = sum(filter(math.isfinite, column.numbers)) <= sum(filter(math.isfinite, before.numbers))
    return is_final(column.heading) and column.cells != before.cells and fewer


def _could_be_first_tests(column: Column) -> bool:
    named = column.score("first_test", "defective") or plain(column.heading) in VALUES["tests"]
    unknown = not column.meanings and not column.is_row_numbers
    return column.is_whole and bool(named or unknown) and not is_total(column.heading)


def _with_attempts_across(casting: Casting) -> Plan | None:
    free = casting.free()
    numbered = _attempt_columns([column for column in free if not column.is_text])
    if len(numbered) < 2 or (any(c.score("inspected") for c in free) and any(c.is_dates for c in free)):
        return None
    casting.tallies = tuple(column.heading for column in numbered)
    if not casting.has("result"):
        casting.cast("mode", _could_be_modes, least=ANY_HEADING)
    return casting.plan("summary") if casting.has("mode", "result") else None
