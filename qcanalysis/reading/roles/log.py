"""The roles in a table with a row for each test."""

import re

from qcanalysis.reading.columns import Column
from qcanalysis.reading.roles.casting import ANY_HEADING, Casting, is_attempts, is_count, is_relevant
from qcanalysis.reading.roles.plan import OUTCOMES, Plan
from qcanalysis.reading.roles.time import cast_time
from qcanalysis.reading.vocabulary import COUNT_ROLES, PADDED, VALUES, WHOLE, plain

_ROWS_A_UNIT = 25  # a value that fills more rows than this, on average, names a product or a lot


def as_log(casting: Casting) -> Plan | None:
    if casting.chosen & {"inspected", *OUTCOMES, "defect_type", "count"}:
        return None
    cast_time(casting)
    casting.cast("unit", lambda column: not column.score("vague", "group") and _is_serials(column))
    casting.cast("unit", _is_serials)
    tallies = [column for column in casting.free() if _is_tally(column)]
    casting.cast("result", lambda column: column.is_verdicts)
    casting.cast("result", lambda column: not column.score("mode") and column.is_verdicts, least=ANY_HEADING)
    if tallies and not _is_log_despite(tallies, casting):
        return None
    casting.cast("result", lambda column: column.filled and (column.is_text or len(column.different) < 30))
    casting.cast("mode", lambda column: "top" not in plain(column.heading).split())
    if not casting.has("result", "mode", "unit"):
        return None
    _cast_details(casting)
    if casting.has("result", "mode"):
        return casting.plan("log")
    choices = [(column.heading, (("result", column.heading),)) for column in casting.free() if column.filled]
    return casting.plan("log", casting.ask("Which column holds the test result?", choices))


def _is_serials(column: Column) -> bool:
    if column.score("station") or column.score("unit") <= column.score("group") - 1:
        return False
    if {*map(plain, column.different[:9])} <= VALUES["measures"] - {"a", "c", "g"} | VALUES["filler"]:
        return False  # "Unit" is also the unit of measurement
    if column.score("vague"):
        return len(column.different) > len(column.filled) / _ROWS_A_UNIT
    return len(column.different) > 1 or len(column.filled) < _ROWS_A_UNIT


def _is_tally(column: Column) -> bool:
    """A count that goes beyond the 0 and 1 of a single unit's flag."""
    named = column.score(*COUNT_ROLES)
    if not named or (named < PADDED and column.score("attempt")) or column.different == ["1"]:
        return False
    flag = column.score("result") and len(column.different) <= 2 and not any(abs(n) > 1 for n in column.numbers)
    return not flag and is_count(column) and column.is_whole


def _is_log_despite(tallies: list[Column], casting: Casting) -> bool:
    """A log may count each unit's errors, but only a table of lots says how many were inspected."""
    if casting.chosen & {"unit", "result"}:
        return True
    return casting.has("unit") and casting.has("result") and not any(column.score("inspected") for column in tallies)


def _cast_details(casting: Casting) -> None:
    casting.cast("attempt", is_attempts)
    casting.cast("station", _is_stations)
    casting.cast("operation", _is_operations)
    casting.cast("mode", lambda column: len(column.filled) < len(column.cells), "operation")  # the step that failed
    if not casting.has("unit"):
        likely = sorted(filter(_looks_like_serials, casting.free()), key=lambda c: (c.variety == 1, -c.variety))
        casting.cast("unit", lambda column: column in likely[:1], least=ANY_HEADING)


def _is_stations(column: Column) -> bool:
    return bool(column.filled) and is_relevant(column) and column.score("operation") < WHOLE and not column.is_dates


def _is_operations(column: Column) -> bool:
    return column.is_full and is_relevant(column) and not (column.is_dates or column.is_clock or column.is_verdicts)


def _looks_like_serials(column: Column) -> bool:
    if column.score(*column.meanings.keys() - {"unit", "vague"}) >= PADDED:
        return False
    long_numbers = all(len(text) >= 5 and text.isdigit() for text in column.sample)
    codes = column.is_text and all(re.search(r"\d", text) for text in column.sample)
    return column.is_full and column.variety > 0.2 and len(column.different) > 1 and (long_numbers or codes)
