"""The roles in a table with a row for each test."""

import itertools
import re
from collections.abc import Sequence

from qcanalysis.reading.columns import Column
from qcanalysis.reading.errors import InputError, Question
from qcanalysis.reading.roles.casting import ANY_HEADING, Casting, is_attempts, is_count, is_relevant
from qcanalysis.reading.roles.plan import OUTCOMES, Plan
from qcanalysis.reading.roles.time import cast_time, is_time_of_test
from qcanalysis.reading.vocabulary import COUNT_ROLES, PADDED, VALUES, WHOLE, is_missing, plain

_WHICH_RESULT = "Which column holds the test result?"
_SHORT = 150
_ROWS_A_UNIT = 25  # a value that fills more rows than this, on average, names a product or a lot


def as_log(casting: Casting) -> Plan | None:
    if casting.chosen & {"inspected", *OUTCOMES, "defect_type", "count"}:
        return None
    casting.cast("time", is_time_of_test, least=ANY_HEADING)
    cast_time(casting)
    casting.cast("unit", lambda column: not column.score("vague", "group") and _is_serials(column))
    casting.cast("unit", _is_serials)
    tallies = [column for column in casting.free() if _is_tally(column)]
    rivals = _cast_verdict(casting)
    if (tallies and not _is_log_despite(tallies, casting)) or _counts_single_units(casting):
        return None
    casting.cast("result", lambda column: column.filled and (column.is_text or len(column.different) < 30))
    casting.cast("repair", lambda column: is_relevant(column) and not column.score("time", "group", "station", "note"))
    _cast_mode(casting)
    if not casting.has("result", "mode", "unit"):
        return None
    _cast_details(casting)
    if not casting.has("result", "mode"):
        return casting.plan("log", casting.ask(_WHICH_RESULT, _as_results(casting.free())))
    return casting.plan("log", _ask_which_result(rivals) or _ask_if_counts(casting))


def _cast_verdict(casting: Casting) -> list[Column]:
    """Returns the columns between which only the user can choose, if there are any."""
    if casting.has("result"):
        return []
    verdicts = [c for c in casting.free() if c.is_verdicts and (c.score("result") or not c.score("mode"))]
    verdicts.sort(key=lambda column: -column.score("result"))
    by_attempt = any(column.score("first_test", "retest") for column in verdicts)
    once_each = casting.has("unit") and casting["unit"].variety == 1
    current = [column for column in verdicts if not column.score("first_test")] or verdicts
    rivals = verdicts if by_attempt and once_each else _likeliest(current, casting)
    casting.cast("result", lambda column: column in rivals, least=ANY_HEADING)
    return rivals


def _likeliest(verdicts: list[Column], casting: Casting) -> list[Column]:
    """Beside the verdicts of single checks, the unit's own is the one that fails whenever any of them does."""
    if len(verdicts) < 2:
        return verdicts
    failures = {c: {row for row, cell in enumerate(c.cells) if plain(cell) in VALUES["fail"]} for c in verdicts}
    best, every = verdicts[0], set().union(*failures.values())
    by_step = any(column.score("operation") and _is_operations(column) for column in casting.free())
    named = best.score("result") >= PADDED or (by_step and best.score("result"))
    only_passes = all(plain(text) in VALUES["pass"] for text in best.different)
    if named and not (every and only_passes and "status" in plain(best.heading)):
        return [best]
    covering = [column for column in verdicts if every and failures[column] == every and column.is_full]
    overall = [column for column in verdicts if column.score("overall")]
    likely = [c for c in overall if c in covering or not every] or covering
    return likely[:1] or [column for column in verdicts if column.score("result")] or verdicts


def _counts_single_units(casting: Casting) -> bool:
    """Beside "inspected" of 1, "defective" of 0 or 1 is a count and not a verdict."""
    if casting.has("unit") or casting.chosen & {"result", "mode"}:
        return False
    sized = any(column.score("inspected") >= PADDED and column.different == ["1"] for column in casting.free())
    return sized and any(column.score("defective", "good") and column.is_whole for column in casting.free())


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
        return "top" not in plain(column.heading).split() and not _is_setting(column, casting)

    casting.cast("mode", lambda column: is_modes(column) and len(set(column.cells)) > 1)
    if casting.has("result"):
        failed = [plain(cell) in VALUES["fail"] for cell in casting["result"].cells]
        casting.cast("mode", lambda column: _explains(column, failed), least=ANY_HEADING)
    casting.cast("mode", is_modes)


def _is_setting(column: Column, casting: Casting) -> bool:
    """A "Mode" or "Code" that has the same values beside failures as beside passes gives no reasons."""
    if not (column.score("vague") and column.is_full and casting.has("result")):
        return False
    rows = [
        (cell, plain(result) in VALUES["pass"])
        for cell, result in zip(column.cells, casting["result"].cells, strict=True)
    ]
    of_passes = {cell for cell, passed in rows if passed}
    shared = [cell in of_passes for cell, passed in rows if not passed]
    return sum(shared) > 0.8 * len(shared)


def _explains(column: Column, failed: Sequence[bool]) -> bool:
    """Whatever its heading, text that stands beside the failures and nowhere else gives their reasons."""
    if column.score("group", "station", "result", "unit") or not column.is_text:
        return False
    missing = {text for text in column.different if is_missing(text)} | {""}
    given = [fails for cell, fails in zip(column.cells, failed, strict=True) if cell not in missing]
    only_there = all(given) and len(given) > 0.8 * sum(failed) and not all(failed)
    return only_there and not (column.score("note") and len(column.different) > len(given) / 3)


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
    unit = casting["unit"]
    sizes = [column for column in tallies if column.score("inspected") >= PADDED]
    ranged = any(column.score("unit") == unit.score("unit") for column in casting.free())  # "Serial from", "Serial to"
    if unit.variety == 1 and any(unit.different[0] == "1" or ranged or len(column.different) > 20 for column in sizes):
        return False  # "S/N" numbers the rows, or each row is a lot
    retested = 0.5 < unit.variety < 1 and not unit.score("group") and not sizes
    return retested or not unit.score("vague", "group") or not any(c.score("inspected", "good") for c in tallies)


def _cast_details(casting: Casting) -> None:
    casting.cast("attempt", is_attempts)
    casting.cast("station", _is_stations)
    for role in ("low", "high", "value"):
        casting.cast(role, lambda column: column.is_numeric)
    casting.cast("operation", _is_operations)
    casting.cast("mode", lambda column: len(column.filled) < len(column.cells), "operation")  # the step that failed
    if not casting.has("unit"):
        likely = sorted(filter(_looks_like_serials, casting.free()), key=lambda c: (c.variety == 1, -c.variety))
        casting.cast("unit", lambda column: column in likely[:1], least=ANY_HEADING)


def _is_stations(column: Column) -> bool:
    of_failures = column.score("defective") and not column.is_full  # as in "Failed station"
    named = bool(column.filled) and not of_failures
    return named and is_relevant(column) and column.score("operation") < WHOLE and not column.is_dates


def _is_operations(column: Column) -> bool:
    return column.is_full and is_relevant(column) and not (column.is_dates or column.is_clock or column.is_verdicts)


def _looks_like_serials(column: Column) -> bool:
    if column.score(*column.meanings.keys() - {"unit", "vague"}) >= PADDED:
        return False
    long_numbers = all(len(text) >= 5 and text.isdigit() for text in column.sample)
    codes = column.is_text and all(re.search(r"\d", text) for text in column.sample)
    return column.is_full and column.variety > 0.2 and len(column.different) > 1 and (long_numbers or codes)
