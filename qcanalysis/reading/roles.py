"""Which kind of table a sheet is, and what each column does in it."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from qcanalysis.reading.columns import Column
from qcanalysis.reading.errors import InputError, Question
from qcanalysis.reading.records import Kind
from qcanalysis.reading.source import ReadOptions
from qcanalysis.reading.vocabulary import COUNT_ROLES, PADDED, VALUES, WHOLE, attempt_number, fold, plain

ROLES: Mapping[Kind, tuple[str, ...]] = {
    "daily": ("time", "clock", "year", "month", "inspected", "defective", "good", "rate", "defect_type", "note"),
    "log": ("time", "clock", "year", "month", "unit", "result", "mode", "attempt", "operation", "station"),
    "summary": ("mode", "result", "attempt", "count"),
}
ALL_ROLES = tuple(dict.fromkeys(role for roles in ROLES.values() for role in roles))
UNUSED = ""  # in place of a heading: no column has this role
PLUS = " + "  # between headings whose counts are added up
_OUTCOMES = ("defective", "good", "rate")


@dataclass(frozen=True)
class Plan:
    kind: Kind
    roles: Mapping[str, str]  # the heading that has each role
    tallies: tuple[str, ...] = ()  # a column of counts for each type of defect, or for each attempt or mode of a pivot
    doubt: InputError | None = field(default=None, compare=False)  # what must be settled before the rows can be read


def find_heading(headings: Sequence[str], wanted: str | int) -> str | None:
    named = [heading for heading in headings if isinstance(wanted, str) and fold(heading) == fold(wanted)]
    if named:
        return named[0]
    number = int(wanted) if re.fullmatch(r"[0-9]{1,9}", str(wanted)) else 0
    return headings[number - 1] if 1 <= number <= len(headings) else None


def find_headings(headings: Sequence[str], wanted: str | int) -> list[str]:
    """One heading, or several joined by PLUS; none unless all are there."""
    if heading := find_heading(headings, wanted):
        return [heading]
    parts = [find_heading(headings, part) for part in str(wanted).split(PLUS)]
    return [part for part in parts if part] if all(parts) else []


class _Casting:
    """Hands each role to the free column that suits it best. The user's choices come first."""

    def __init__(self, columns: Sequence[Column], options: ReadOptions) -> None:
        self.columns = {column.heading: column for column in columns}
        wishes = dict(options.columns)
        found = {role: find_headings(list(self.columns), wanted) for role, wanted in wishes.items() if wanted != UNUSED}
        self.tallies = tuple(found.pop("defective")) if len(found.get("defective", ())) > 1 else ()
        self.roles = {role: headings[0] for role, headings in found.items() if headings}
        self.chosen = {*self.roles} | ({"defective"} if self.tallies else set())
        self.barred = {role for role, wanted in wishes.items() if wanted == UNUSED}

    def free(self) -> list[Column]:
        taken = {*self.roles.values(), *self.tallies}
        return [column for heading, column in self.columns.items() if heading not in taken]

    def cast(self, role: str, suits: Callable[[Column], object], word: str = "", least: float = 1) -> None:
        """`word` is the list in the vocabulary, where it is not the role's own. With `least` 0, any heading will do."""
        named = [column for column in self.free() if column.meanings.get(word or role, 0) >= least]
        named.sort(key=lambda column: -column.meanings.get(word or role, 0))
        if role not in self.roles and role not in self.barred and (best := next(filter(suits, named), None)):
            self.roles[role] = best.heading

    def has(self, *roles: str) -> bool:
        return any(role in self.roles for role in roles)

    def __getitem__(self, role: str) -> Column:
        return self.columns[self.roles[role]]

    def plan(self, kind: Kind, doubt: InputError | None = None, also: tuple[str, ...] = ()) -> Plan:
        roles = {role: heading for role, heading in self.roles.items() if role in ROLES[kind] + also}
        return Plan(kind, roles, self.tallies, doubt)


def make_plan(columns: Sequence[Column], options: ReadOptions) -> Plan:
    for attempt in (_as_summary, _as_log):
        if plan := attempt(_Casting(columns, options)):
            return plan
    return _as_daily(_Casting(columns, options), options)


def _is_plain(column: Column) -> bool:
    return "unrelated" not in column.meanings and "running" not in column.meanings


def _is_count(column: Column) -> bool:
    rival = max(column.meanings.get(role, 0) for role in ("group", "station", "mode", "attempt", "note", "unit"))
    own = max(column.meanings.get(role, 0) for role in (*COUNT_ROLES, "flaw"))
    if int(rival) > int(own) or (rival >= 1 and "mode" in column.meanings and own < PADDED):
        return False
    return _is_plain(column) and (column.is_whole or (own >= PADDED and (column.is_numeric or not column.sample)))


def _is_attempts(column: Column) -> bool:
    numbers = [attempt_number(text) for text in column.different if plain(text) not in VALUES["total"]]
    known = [number for number in numbers if number is not None]
    return _is_plain(column) and len(known) >= len(numbers) / 2 and min(known, default=9) <= 2


def _as_summary(casting: _Casting) -> Plan | None:
    if casting.chosen - {*ROLES["summary"], "time", "operation", "station"}:
        return None
    casting.cast("attempt", _is_attempts)
    casting.cast("unit", lambda column: column.is_text and not casting.has("count"))
    if casting.has("unit"):
        return None
    casting.cast("result", lambda column: column.is_verdicts)
    casting.cast("mode", lambda column: column.filled and (column.is_text or "defective" not in column.meanings))
    if not casting.has("attempt"):
        return _as_pivot(casting)
    for word in ("count", "defective", "inspected"):
        casting.cast("count", _is_count, word)
    if not casting.has("mode", "result") and casting.has("count"):
        casting.cast("mode", lambda column: column.is_text and "group" not in column.meanings, least=0)
    if casting.has("mode", "result"):
        return casting.plan("summary") if casting.has("count") else None
    counts = [column for column in casting.free() if column.is_whole and plain(column.heading) not in VALUES["total"]]
    if (
        casting["attempt"].variety == 1
        and counts
        and len(counts) >= len(casting.free()) - 1
        and not casting.has("count")
    ):
        casting.tallies = tuple(column.heading for column in counts)
        return casting.plan("summary")
    return None


def _as_pivot(casting: _Casting) -> Plan | None:
    numbered = [
        column for column in casting.free() if attempt_number(column.heading) is not None and not column.is_text
    ]
    if len(numbered) < 2 or any(
        column.is_dates and "inspected" in other.meanings for column in casting.free() for other in casting.free()
    ):
        return None
    casting.tallies = tuple(column.heading for column in numbered)
    if not casting.has("mode", "result"):
        casting.cast("mode", lambda column: column.is_text and "group" not in column.meanings, least=0)
    return casting.plan("summary") if casting.has("mode", "result") else None


def _cast_time(casting: _Casting) -> None:
    def is_stamp(column: Column) -> bool:
        return column.is_dates and _is_plain(column) and len(column.filled) > len(column.cells) / 20

    varying = [column for column in casting.free() if "time" in column.meanings and len(column.different) > 1]
    casting.cast("time", lambda column: column in varying and is_stamp(column))
    casting.cast("time", is_stamp)
    casting.cast("time", lambda column: is_stamp(column) and not {"unit", "group"} & {*column.meanings}, least=0)
    if not casting.has("time"):
        casting.cast("time", lambda column: column.is_clock and _is_plain(column), least=0)
        casting.cast("time", _is_periods, least=PADDED)
    if not casting.has("time"):
        return
    if not casting["time"].is_dates:
        casting.cast("year", lambda column: column.is_whole)
        casting.cast("month", lambda column: casting.has("year") and casting["time"].is_whole)
    elif not any(re.search(r"[1-9]\d?:\d\d|:[1-9]|:0[1-9]", text) for text in casting["time"].sample):
        casting.cast("clock", lambda column: column.is_clock and _is_plain(column), "time")
        casting.cast("clock", lambda column: column.is_clock and not column.meanings, least=0)


def _is_periods(column: Column) -> bool:
    """ "Sample" may number the samples or give their size, and "Test time" may be a duration."""
    if "inspected" in column.meanings:
        return column.is_text or column.is_row_numbers or column.different[:2] == ["1", "2"]
    duration = column.is_numeric and (not column.is_whole or "time" in plain(column.heading))
    return bool(column.filled) and _is_plain(column) and not duration


def _as_log(casting: _Casting) -> Plan | None:
    if casting.chosen & {"inspected", *_OUTCOMES, "defect_type", "count"}:
        return None
    _cast_time(casting)
    casting.cast(
        "unit",
        lambda column: (
            len(column.different) > 1
            and column.meanings["unit"] > column.meanings.get("group", 0) - 1
            and "station" not in column.meanings
        ),
    )
    casting.cast("unit", lambda column: column.meanings["unit"] > WHOLE and re.search(r"\d", "".join(column.different)))
    counted = {
        role for column in casting.free() for role in COUNT_ROLES if role in column.meanings and _is_tally(column)
    }
    casting.cast("result", lambda column: column.is_verdicts)
    casting.cast("result", lambda column: column.is_verdicts and "mode" not in column.meanings, least=0)
    certain = casting.chosen & {"unit", "result"} or (
        casting.has("unit")
        and casting.has("result")
        and casting["unit"].meanings.get("unit", 0)
        and "inspected" not in counted
    )
    if counted and not certain:
        return None
    casting.cast("result", lambda column: column.filled and (column.is_text or len(column.different) < 30))
    casting.cast("mode", lambda column: "top" not in plain(column.heading).split())
    if not casting.has("result", "mode", "unit"):
        return None
    _cast_log_details(casting)
    if casting.has("result", "mode"):
        return casting.plan("log")
    choices = [(column.heading, (("result", column.heading),)) for column in casting.free() if column.filled]
    return casting.plan("log", _ask("Which column holds the test result?", choices, casting))


def _is_tally(column: Column) -> bool:
    """A count that goes beyond the 0 and 1 of a single unit's flag."""
    named = max(column.meanings.get(role, 0) for role in COUNT_ROLES)
    flag = (
        "result" in column.meanings
        and len(column.different) <= 2
        and all(abs(n) <= 1 for n in column.numbers if n == n)
    )
    return (
        _is_count(column)
        and column.is_whole
        and not flag
        and (named >= PADDED or "attempt" not in column.meanings)
        and column.different != ["1"]
    )


def _cast_log_details(casting: _Casting) -> None:
    casting.cast("attempt", _is_attempts)
    casting.cast(
        "station",
        lambda column: (
            column.filled and _is_plain(column) and column.meanings.get("operation", 0) < WHOLE and not column.is_dates
        ),
    )
    casting.cast(
        "operation",
        lambda column: (
            column.filled
            and _is_plain(column)
            and len(column.filled) > 0.9 * len(column.cells)
            and not (column.is_dates or column.is_clock or column.is_verdicts)
        ),
    )
    casting.cast("mode", lambda column: len(column.filled) < len(column.cells), "operation")  # the step that failed

    def could_be_serials(column: Column) -> bool:
        long_numbers = column.is_whole and all(len(text) >= 5 and text.isdigit() for text in column.sample)
        named_otherwise = column.meanings.keys() - {"unit"} and max(column.meanings.values()) >= PADDED
        return (
            column.variety > 0.2
            and len(column.different) > 1
            and len(column.filled) > 0.9 * len(column.cells)
            and (long_numbers or (column.is_text and all(re.search(r"\d", text) for text in column.sample)))
            and not named_otherwise
        )

    likely = sorted(filter(could_be_serials, casting.free()), key=lambda column: (column.variety == 1, -column.variety))
    casting.cast("unit", lambda column: column in likely[:1], least=0)


def _as_daily(casting: _Casting, options: ReadOptions) -> Plan:
    _cast_time(casting)
    counts = [column for column in casting.free() if _is_count(column)]
    named = [column for column in counts if {*column.meanings} & {*COUNT_ROLES}][:12]
    running = [
        column for column in named if any(column.is_running_total_of(other) for other in named if other is not column)
    ]
    counts = [column for column in counts if column not in running]
    _cast_counts(casting, counts)
    casting.cast("defect_type", lambda column: column.filled and _is_plain(column) and not _is_count(column), "mode")
    casting.cast("defect_type", lambda column: column.is_verdicts and not casting.has("inspected", "good"), "result")
    casting.cast("note", lambda column: not column.is_numeric)
    if not casting.tallies and not casting.has("defect_type"):
        casting.tallies = _type_columns(casting, [column for column in counts if column in casting.free()])
    if casting.tallies or casting.has(*_OUTCOMES):
        return casting.plan("daily")
    return casting.plan("daily", _ask_counts(casting, options))


def _cast_counts(casting: _Casting, counts: Sequence[Column]) -> None:
    def best_as(role: str) -> Callable[[Column], bool]:
        rivals = ("defective", "good") if role == "inspected" else ("defective",) if role == "good" else ()
        return lambda column: (
            column in counts
            and all(int(column.meanings.get(rival, 0)) < int(column.meanings[role]) for rival in rivals)
        )

    open_outcome = not casting.chosen & {*_OUTCOMES}
    casting.cast("inspected", best_as("inspected"))
    if open_outcome or (not casting.has("inspected") and not casting.tallies):
        parts = [column for column in counts if 0 < column.meanings.get("defective", 0) < PADDED]
        casting.cast(
            "defective",
            lambda column: (
                column in counts and (column not in parts or len(parts) == 1) and "flaw" not in column.meanings
            ),
        )
        if not (casting.has("inspected") and casting.has("defective")):
            casting.cast("good", best_as("good"))
    if open_outcome and not casting.has("defective", "good"):
        for word in ("rate", "yield"):
            casting.cast("rate", lambda column: column.is_numeric and _is_plain(column), word)
    if casting.has(*_OUTCOMES) or casting.tallies:
        casting.cast(
            "inspected",
            lambda column: column in counts and not (casting.has("good") and casting.has("defective")),
            "count",
        )
    elif casting.has("inspected") or any("mode" in c.meanings or c.is_verdicts for c in casting.free()):
        casting.cast("defective", lambda column: column in counts, "count")


def _type_columns(casting: _Casting, counts: Sequence[Column]) -> tuple[str, ...]:
    """Columns that add up to the defective units, or else whose headings name kinds of defect."""
    others = [c for c in counts if not c.is_row_numbers and not {"inspected", "good", "time"} & {*c.meanings}]
    flaws = [column for column in others if {"flaw", "defective"} & {*column.meanings}]
    if casting.has("defective"):
        for group in (others, flaws):
            sums = [sum(n for n in row if n == n) for row in zip(*(column.numbers for column in group), strict=True)]
            if len(group) > 1 and sum(
                a == b for a, b in zip(sums, casting["defective"].numbers, strict=True)
            ) > 0.8 * len(sums):
                return tuple(column.heading for column in group)
        flaws = [column for column in flaws if "flaw" in column.meanings]
        return tuple(column.heading for column in flaws) if len(flaws) > 1 else ()
    # An unknown heading among known kinds is one more kind if, like them, it is sometimes 0.
    plausible = all(column in flaws or 0 in column.numbers for column in others)
    return tuple(column.heading for column in others) if len(others) > 1 and flaws and plausible else ()


def _ask_counts(casting: _Casting, options: ReadOptions) -> InputError:
    free = casting.free()
    if running := [c.heading for c in free if "running" in c.meanings and {*c.meanings} & {*_OUTCOMES}]:
        return InputError(f'The column "{running[0]}" is a running total. Add a column with each period\'s own count.')
    numeric = [column for column in free if column.is_numeric and not column.is_dates]
    counts = [column for column in numeric if column.is_whole and not column.is_row_numbers][:8]
    choices: list[tuple[str, tuple[tuple[str, str], ...]]] = []
    if not casting.has("inspected") and options.sample_size is None:
        pairs = [(a.heading, b.heading) for a in counts[:4] for b in counts[:4] if a is not b and _mostly_above(a, b)]
        choices = [
            (f"{part} counts the {role} units out of {whole}", (("inspected", whole), (role, part)))
            for whole, part in pairs
            for role in ("defective", "good")
        ]
    choices = choices or [(column.heading, (("defective", column.heading),)) for column in counts]
    if len(counts) > 1 and casting.has("inspected"):
        choices.append(("All of these added up", (("defective", PLUS.join(column.heading for column in counts)),)))
    choices += [(f"{c.heading} is the defect rate", (("rate", c.heading),)) for c in numeric[:8] if not c.is_whole]
    flags = [
        column
        for column in free
        if 1 < len(column.different) <= (2 if column.is_numeric else 20) and not column.meanings
    ]
    choices += [(f"{c.heading} is each unit's test result", (("result", c.heading),)) for c in flags[:4]]
    return _ask("Which column counts the defective units?", choices, casting)


def _mostly_above(whole: Column, part: Column) -> bool:
    return sum(a < b for a, b in zip(whole.numbers, part.numbers, strict=True)) < 0.1 * len(whole.numbers)


def _ask(prompt: str, choices: Sequence[tuple[str, object]], casting: _Casting) -> InputError:
    found = ", ".join(f'"{heading[:40]}"' for heading in list(casting.columns)[:12])
    message = f"No column was recognised as defective units or as a test result. The columns are {found}. "
    if not choices:
        return InputError(message + "The file needs counts of defective units, or a row for each test with its result.")
    return InputError(message + "Say which is which.", Question("columns", prompt, tuple(choices[:16])))
