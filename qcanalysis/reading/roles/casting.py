"""Handing out roles to columns, and the tests that all kinds of table share."""

from collections.abc import Callable, Sequence

from qcanalysis.reading.cells.numbers import parse_attempt
from qcanalysis.reading.columns import Column
from qcanalysis.reading.errors import InputError, Question
from qcanalysis.reading.records import Kind
from qcanalysis.reading.roles.plan import ROLES, UNUSED, Plan, find_headings
from qcanalysis.reading.source import ReadOptions
from qcanalysis.reading.vocabulary import COUNT_ROLES, PADDED, PART, VALUES, plain

ANY_HEADING = 0


class Casting:
    """Hands each role to the free column that suits it best. The user's choices come first."""

    def __init__(self, columns: Sequence[Column], options: ReadOptions) -> None:
        self.columns = {column.heading: column for column in columns}
        found: dict[str, list[str]] = {}
        for role, wanted in options.columns:
            headings = [] if wanted == UNUSED else find_headings(list(self.columns), wanted)
            if headings or wanted == UNUSED:
                found[role] = headings
        self.tallies = tuple(found.pop("defective")) if len(found.get("defective", ())) > 1 else ()
        self.sizes = tuple(found["inspected"]) if len(found.get("inspected", ())) > 1 else ()
        self.roles = {role: headings[0] for role, headings in found.items() if headings}
        self.chosen = {*self.roles} | ({"defective"} if self.tallies else set())
        self.barred = {role for role, headings in found.items() if not headings}

    def free(self) -> list[Column]:
        taken = {*self.roles.values(), *self.tallies, *self.sizes}
        return [column for heading, column in self.columns.items() if heading not in taken]

    def cast(self, role: str, suits: Callable[[Column], object], word: str = "", least: float = PART) -> None:
        """`word` is the list in the vocabulary, where it is not the role's own; `least`, how well it must match."""
        if role in self.roles or role in self.barred:
            return
        named = [column for column in self.free() if column.score(word or role) >= least]
        named.sort(key=lambda column: -column.score(word or role))
        if best := next(filter(suits, named), None):
            self.roles[role] = best.heading

    def has(self, *roles: str) -> bool:
        return any(role in self.roles for role in roles)

    def __getitem__(self, role: str) -> Column:
        return self.columns[self.roles[role]]

    def plan(self, kind: Kind, doubt: InputError | None = None, remarks: tuple[str, ...] = ()) -> Plan:
        roles = {role: heading for role, heading in self.roles.items() if role in ROLES[kind]}
        return Plan(kind, roles, self.tallies, self.sizes, remarks, doubt)

    def ask(self, prompt: str, choices: Sequence[tuple[str, object]]) -> InputError:
        found = ", ".join(f'"{heading[:40]}"' for heading in list(self.columns)[:12])
        message = f"No column was recognised as defective units or as a test result. The columns are {found}."
        if choices:
            return InputError(f"{message} Say which is which.", Question("columns", prompt, tuple(choices[:16])))
        return InputError(f"{message} The file needs counts of defective units, or a result for each test.")


def is_relevant(column: Column) -> bool:
    return not column.score("unrelated", "running")


def is_count(column: Column) -> bool:
    rival = column.score("group", "station", "mode", "attempt", "note", "unit")
    own = column.score(*COUNT_ROLES, "flaw")
    if int(rival) > int(own) or (column.score("mode") and own < PADDED):
        return False
    return is_relevant(column) and (column.is_whole or (own >= PADDED and (column.is_numeric or not column.sample)))


def is_attempts(column: Column) -> bool:
    numbers = [parse_attempt(text) for text in column.different if plain(text) not in VALUES["total"]]
    known = [number for number in numbers if number is not None]
    counter = len(numbers) > 20 and column.variety > 0.5
    return is_relevant(column) and not counter and len(known) >= len(numbers) / 2 and min(known, default=9) <= 2
