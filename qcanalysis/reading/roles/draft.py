"""A plan in the making."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from qcanalysis.reading.columns import Column
from qcanalysis.reading.records import Kind
from qcanalysis.reading.roles.plan import KINDS, ROLES, Parts, Plan, Row
from qcanalysis.reading.vocabulary import PART

ANY_HEADING = 0  # as the least match that will do
Suits = Callable[[Column], object]


@dataclass(frozen=True, eq=False)
class Draft:
    """Each step gives a new draft, so that one can branch into several readings. The user's choices always stand."""

    columns: Mapping[str, Column]
    chosen: Parts  # by the user. A role that they ruled out has no headings
    wants_defects: bool  # and not defective units, where the table has both
    parts: Parts = field(default_factory=dict)  # the roles given so far
    tallies: tuple[str, ...] = ()  # as in Plan
    counts: Sequence[Column] = ()  # in a reading as daily counts, the columns that could count something

    def start(self, kind: Kind) -> "Draft":
        """With only the roles that the user chose for this kind of table."""
        return replace(self, parts={role: each for role, each in self.chosen.items() if each and role in ROLES[kind]})

    def holding(self, plan: Plan) -> "Draft":
        """With the roles of a finished plan."""
        return replace(self, parts=plan.parts, tallies=plan.tallies)

    def chose(self, *roles: str) -> bool:
        """Whether the user chose a column for any of these."""
        return any(self.chosen.get(role) for role in roles)

    def has(self, *roles: str) -> bool:
        """Any of these."""
        return any(role in self.parts for role in roles)

    def has_all(self, *roles: str) -> bool:
        return all(role in self.parts for role in roles)

    def is_open(self, role: str) -> bool:
        """Neither given yet, nor ruled out by the user."""
        return role not in self.parts and role not in self.chosen

    def __getitem__(self, role: str) -> Column:
        """The first column, if several share the role."""
        return self.columns[self.parts[role][0]]

    def all_of(self, role: str) -> list[Column]:
        return [self.columns[heading] for heading in self.parts.get(role, ())]

    def free(self) -> list[Column]:
        """The columns that have no role yet."""
        taken = {*self.tallies, *(heading for headings in self.parts.values() for heading in headings)}
        return [column for heading, column in self.columns.items() if heading not in taken]

    def named(self, word: str, suits: Suits, least: float = PART) -> list[Column]:
        """The free columns that suit and whose headings match this list in the vocabulary, the best match first."""
        named = [column for column in self.free() if column.meanings.get(word, 0) >= least and suits(column)]
        return sorted(named, key=lambda column: -column.meanings.get(word, 0))

    def named_counts(self, word: str) -> list[Column]:
        return self.named(word, self.counts.__contains__)

    def giving(self, role: str, columns: Iterable[Column]) -> "Draft":
        """Unchanged if there are no columns or the role is not open."""
        headings = tuple(column.heading for column in columns)
        return replace(self, parts={**self.parts, role: headings}) if headings and self.is_open(role) else self

    def best(self, role: str, suits: Suits, word: str = "", least: float = PART) -> "Draft":
        """Gives the role to the first of `named`. `word` is the list in the vocabulary, if not the role's own."""
        return self.giving(role, self.named(word or role, suits, least)[:1]) if self.is_open(role) else self

    def each(self, role: str, candidates: Sequence[Column]) -> list["Draft"]:
        """A draft for each column that could have the role; or this one, if none could."""
        return [self.giving(role, [column]) for column in candidates if self.is_open(role)] or [self]

    def without(self, *roles: str) -> "Draft":
        return replace(self, parts={role: each for role, each in self.parts.items() if role not in roles})

    def tallying(self, columns: Iterable[Column]) -> "Draft":
        return replace(self, tallies=tuple(column.heading for column in columns))

    def plan(self, row: Row, guessed: bool = False, why_ask: str = "") -> Plan:
        parts = {role: headings for role, headings in self.parts.items() if role in ROLES[KINDS[row]]}
        return Plan(row, parts, self.tallies, guessed=guessed, why_ask=why_ask)
