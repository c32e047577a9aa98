"""A plan in the making, and the tests of a column that all kinds of table share."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from qcanalysis.reading.cells.numbers import parse_attempt
from qcanalysis.reading.columns import Column
from qcanalysis.reading.records import Kind
from qcanalysis.reading.roles.plan import KINDS, ROLES, Parts, Plan, Row
from qcanalysis.reading.vocabulary import COUNT_ROLES, PADDED, PART, VALUES, plain

ANY_HEADING = 0
Test = Callable[[Column], object]


@dataclass(frozen=True, eq=False)
class Draft:
    """Each step gives a new draft, so that one can branch into several readings. The user's choices always stand."""

    columns: Mapping[str, Column]
    chosen: Parts
    wants_defects: bool  # and not defective units, where the table has both
    parts: Parts = field(default_factory=dict)
    tallies: tuple[str, ...] = ()

    def start(self, kind: Kind) -> "Draft":
        return replace(self, parts={role: each for role, each in self.chosen.items() if each and role in ROLES[kind]})

    def holding(self, plan: Plan) -> "Draft":
        return replace(self, parts=plan.parts, tallies=plan.tallies)

    def chose(self, *roles: str) -> bool:
        return any(self.chosen.get(role) for role in roles)

    def has(self, *roles: str) -> bool:
        return any(role in self.parts for role in roles)

    def __getitem__(self, role: str) -> Column:
        return self.columns[self.parts[role][0]]

    def free(self) -> list[Column]:
        taken = {*self.tallies, *(heading for headings in self.parts.values() for heading in headings)}
        return [column for heading, column in self.columns.items() if heading not in taken]

    def is_open(self, role: str) -> bool:
        return role not in self.parts and role not in self.chosen

    def named(self, word: str, suits: Test, least: float = PART) -> list[Column]:
        """The free columns that suit, the best match for this list in the vocabulary first."""
        named = [column for column in self.free() if column.meanings.get(word, 0) >= least and suits(column)]
        return sorted(named, key=lambda column: -column.meanings.get(word, 0))

    def giving(self, role: str, columns: Iterable[Column]) -> "Draft":
        headings = tuple(column.heading for column in columns)
        return replace(self, parts={**self.parts, role: headings}) if headings and self.is_open(role) else self

    def best(self, role: str, suits: Test, word: str = "", least: float = PART) -> "Draft":
        """`word` is the list in the vocabulary, where it is not the role's own; `least`, how well it must match."""
        return self.giving(role, self.named(word or role, suits, least)[:1]) if self.is_open(role) else self

    def each(self, role: str, candidates: Sequence[Column]) -> list["Draft"]:
        """A draft for each column that could have the role."""
        return [self.giving(role, [column]) for column in candidates if self.is_open(role)] or [self]

    def without(self, *roles: str) -> "Draft":
        return replace(self, parts={role: each for role, each in self.parts.items() if role not in roles})

    def tallying(self, columns: Iterable[Column]) -> "Draft":
        return replace(self, tallies=tuple(column.heading for column in columns))

    def plan(self, row: Row, guessed: bool = False, why_ask: str = "") -> Plan:
        parts = {role: headings for role, headings in self.parts.items() if role in ROLES[KINDS[row]]}
        return Plan(row, parts, self.tallies, guessed, why_ask)


def is_relevant(column: Column) -> bool:
    return not column.score("unrelated", "running")


def is_count(column: Column) -> bool:
    rival = column.score("group", "station", "equipment", "mode", "attempt", "note", "unit")
    own = column.score(*COUNT_ROLES, "flaw")
    if int(rival) > int(own) or (column.score("mode") and own < PADDED) or column.is_id:
        return False
    if column.is_bulk and not column.score("inspected"):  # defects may be counted in so many metres
        return False
    if column.score("rate", "yield") > own or (column.says("flags") and column.is_flag):
        return False
    return is_relevant(column) and (column.is_whole or (own >= PADDED and (column.is_numeric or not column.sample)))


def is_attempts(column: Column) -> bool:
    numbers = [parse_attempt(text) for text in column.different if plain(text) not in VALUES["total"]]
    known = [number for number in numbers if number is not None]
    counter = len(numbers) > 20 and column.variety > 0.5
    return is_relevant(column) and not counter and len(known) >= len(numbers) / 2 and min(known, default=9) <= 2
