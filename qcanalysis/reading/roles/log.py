"""The roles in a table with a row for each test."""

import itertools
import re
from collections.abc import Sequence

from qcanalysis.reading.columns import Column
from qcanalysis.reading.errors import InputError, Question
from qcanalysis.reading.roles.casting import ANY_HEADING, Casting, is_attempts, is_count, is_relevant
from qcanalysis.reading.roles.plan import OUTCOMES, Plan
from qcanalysis.reading.roles.time import cast_time
from qcanalysis.reading.vocabulary import COUNT_ROLES, PADDED, VALUES, WHOLE, plain

_WHICH_RESULT = "Which column holds the test result?"
_SHORT = 150
_ROWS_A_UNIT = 25  # a value that fills more rows than this, on average, names a product or a lot


def as_log(casting: Casting) -> Plan | None:
    if casting.chosen & {"inspected", *OUTCOMES, "defect_type", "count"}:
        return None
    cast_time(casting)
    casting.cast("unit", lambda column: not column.score("vague", "group") and _is_serials(column))
    casting.cast("unit", _is_serials)
    tallies = [column for column in casting.free() if _is_tally(column)]
    casting.cast("result", lambda column: column.is_verdicts)
    unnamed = [] if casting.has("result") else [c for c in casting.free() if not c.score("mode") and c.is_verdicts]
    casting.cast("result", lambda column: column in unnamed, least=ANY_HEADING)
    if tallies and not _is_log_despite(tallies, casting):
        return None
    casting.cast("result", lambda column: column.filled and (column.is_text or len(column.different) < 30))
    _cast_mode(casting)
    if not casting.has("result", "mode", "unit"):
        return None
    _cast_details(casting)
    if not casting.has("result", "mode"):
        return casting.plan("log", casting.ask(_WHICH_RESULT, _as_results(casting.free())))
    return casting.plan("log", _ask_which_result(unnamed) or _ask_if_counts(casting))


def _as_results(columns: Sequence[Column]) -> tuple[tuple[str, object], ...]:
    return tuple((column.heading, (("result", column.heading),)) for column in columns if column.filled)


def _ask_which_result(unnamed: Sequence[Column]) -> InputError | None:
    if len(unnamed) < 2:
        return None
    return InputError(
        f'Several columns hold results, such as "{unnamed[0].heading}" and "{unnamed[1].heading}", but a log has one '
        "result a row. Say which column to use.",
        Question("columns", _WHICH_RESULT, _as_results(unnamed[:16])),
    )


def _ask_if_counts(casting: Casting) -> InputError | None:
    """A short table with no times or serials may be a summary whose headings are not known."""
    role = "result" if casting.has("result") else "mode"
    whole = [column for column in casting.columns.values() if column.is_whole and column is not casting[role]]
    if casting.chosen or casting.has("time", "unit") or len(whole) < 2 or len(casting[role].cells) > _SHORT:
        return None
    names = casting.roles[role]
    choices: list[tuple[str, object]] = [
        (
            f"{b.heading} counts the units at the attempt in {a.heading}",
            (("mode", names), ("attempt", a.heading), ("count", b.heading)),
        )
        for a, b in itertools.permutations(whole[:4], 2)
        if is_attempts(a)
    ]
    choices.append(("Each row is one unit", ((role, names),)))
    return InputError(
        "The table has no times or serial numbers, so its rows could be single tests or counts. Say which.",
        Question("columns", "What is each row?", tuple(choices)),
    )


def _cast_mode(casting: Casting) -> None:
    def is_modes(column: Column) -> bool:
        return "top" not in plain(column.heading).split()

    casting.cast("mode", lambda column: is_modes(column) and len(set(column.cells)) > 1)
    if casting.has("result"):
        failed = [plain(cell) in VALUES["fail"] for cell in casting["result"].cells]
        casting.cast("mode", lambda column: _explains(column, failed), least=ANY_HEADING)
    casting.cast("mode", is_modes)


def _explains(column: Column, failed: Sequence[bool]) -> bool:
    """Whatever its heading, text that stands beside the failures and nowhere else gives their reasons."""
    beside = sum(bool(cell) for cell, fails in zip(column.cells, failed, strict=True) if fails)
    only_there = beside == len(column.filled) > 0.8 * sum(failed) and not all(failed)
    return only_there and column.is_text and not column.score("note", "group", "station", "result", "unit")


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
    """A log may count each unit's checks and errors, and a table of lots may have an id and a verdict."""
    if casting.chosen & {"unit", "result"}:
        return True
    if not (casting.has("unit") and casting.has("result")):
        return False
    return not casting["unit"].score("vague", "group") or not any(c.score("inspected", "good") for c in tallies)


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
