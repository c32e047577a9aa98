"""One way to read a table: what a row is, and each column's role."""

import re
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from qcanalysis.reading.records import Kind
from qcanalysis.reading.vocabulary import fold

Row = Literal["sample", "output", "defect", "test", "measurement", "summary"]
KINDS: Mapping[Row, Kind] = {
    "sample": "daily",
    "output": "daily",  # units made, whose defects another table lists
    "defect": "daily",
    "test": "log",
    "measurement": "log",
    "summary": "summary",
}
_WHEN = ("time", "clock", "am_pm", "year", "month")
MEASURED = ("value", "low", "high")
ROLES: Mapping[Kind, tuple[str, ...]] = {
    "daily": (*_WHEN, "inspected", "defective", "good", "rate", "defect_type", "result", "unit", "note"),
    "log": (
        *_WHEN,
        *("unit", "result", "mode", "attempt", "operation", "station", "repair", "step", "step_result"),
        *MEASURED,
    ),
    "summary": ("mode", "result", "attempt", "count"),
}
ALL_ROLES = tuple(dict.fromkeys(role for roles in ROLES.values() for role in roles))
OUTCOMES = ("defective", "good", "rate")  # a sample needs one of these
UNUSED = ""  # in place of a heading: no column has this role
_UNUSED_IN = re.compile(r"\(none in layout [0-9a-f]{8}\)")
PLUS = " + "  # between the headings of columns that share a role

Parts = Mapping[str, tuple[str, ...]]  # the headings that have each role


@dataclass(frozen=True)
class Plan:
    row: Row
    parts: Parts
    tallies: tuple[str, ...] = ()  # a column of counts for each type of defect, or for each attempt or mode of a pivot
    guessed: bool = field(default=False, compare=False)  # the headings do not support it, so the user must confirm it
    why_ask: str = field(default="", compare=False)  # what to tell the user if it comes to a question
    output_headings: frozenset[str] | None = None  # folded, of the tables that give a list of defects its units

    @property
    def kind(self) -> Kind:
        return KINDS[self.row]

    @cached_property
    def roles(self) -> Mapping[str, str]:
        return {role: PLUS.join(headings) for role, headings in self.parts.items()}

    @property
    def headings(self) -> set[str]:
        return {*self.tallies, *(heading for headings in self.parts.values() for heading in headings)}

    @property
    def lacks_size(self) -> bool:
        """Whether it counts defects without saying in how many units."""
        return self.kind == "daily" and not {"inspected", "good", "result"} & {*self.parts}

    @property
    def has_only_good(self) -> bool:
        """Whether it counts the good units, and neither the defective nor all."""
        return {"inspected", *OUTCOMES} & {*self.parts} == {"good"}

    def changed(self, **roles: Sequence[str]) -> "Plan":
        """A column that takes a new role leaves its old one. No headings means that no column has the role."""
        moved = {heading for headings in roles.values() for heading in headings}
        parts = {role: headings for role, headings in self.parts.items() if not moved & {*headings}}
        parts |= {role: tuple(headings) for role, headings in roles.items()}
        return replace(self, parts={role: each for role, each in parts.items() if each})


def unused_in(headings: Sequence[str]) -> str:
    """As UNUSED, but only for tables with these headings. An answer is remembered, and a later file may have more."""
    layout = "\n".join(sorted(map(fold, headings)))
    return f"(none in layout {zlib.crc32(layout.encode(errors='replace')):08x})"


def names_no_column(wanted: str | int) -> bool:
    return wanted == UNUSED or bool(_UNUSED_IN.fullmatch(str(wanted)))


def resolve_choices(headings: Sequence[str], chosen: Sequence[tuple[str, str | int]]) -> Parts:
    """The user's choices that apply to a table with these headings. A role that they ruled out has no headings."""
    unused = (UNUSED, unused_in(headings))
    found = ((role, wanted, () if wanted in unused else find_headings(headings, wanted)) for role, wanted in chosen)
    return {role: tuple(parts) for role, wanted, parts in found if parts or wanted in unused}


def find_headings(headings: Sequence[str], wanted: str | int) -> list[str]:
    """One heading, or several joined by PLUS; none unless all are there."""
    if heading := _find_heading(headings, wanted):
        return [heading]
    parts = [_find_heading(headings, part) for part in str(wanted).split(PLUS)]
    return [part for part in parts if part] if all(parts) else []


def _find_heading(headings: Sequence[str], wanted: str | int) -> str | None:
    named = [heading for heading in headings if isinstance(wanted, str) and fold(heading) == fold(wanted)]
    if named:
        return named[0]
    number = int(wanted) if re.fullmatch(r"[0-9]{1,9}", str(wanted)) else 0
    return headings[number - 1] if 1 <= number <= len(headings) else None
