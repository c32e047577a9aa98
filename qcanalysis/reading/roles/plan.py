"""The roles that columns can have, and how a user names a column."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from qcanalysis.reading.errors import InputError
from qcanalysis.reading.records import Kind
from qcanalysis.reading.vocabulary import fold

_WHEN = ("time", "clock", "am_pm", "year", "month")
ROLES: Mapping[Kind, tuple[str, ...]] = {
    "daily": (*_WHEN, "inspected", "defective", "good", "rate", "defect_type", "note"),
    "log": (*_WHEN, "unit", "result", "mode", "attempt", "operation", "station", "repair", "value", "low", "high"),
    "summary": ("mode", "result", "attempt", "count"),
}
ALL_ROLES = tuple(dict.fromkeys(role for roles in ROLES.values() for role in roles))
OUTCOMES = ("defective", "good", "rate")  # daily counts need one of these
UNUSED = ""  # in place of a heading: no column has this role
PLUS = " + "  # between headings whose counts are added up


@dataclass(frozen=True)
class Plan:
    kind: Kind
    roles: Mapping[str, str]  # the heading that has each role
    tallies: tuple[str, ...] = ()  # a column of counts for each type of defect, or for each attempt or mode of a pivot
    sizes: tuple[str, ...] = ()  # columns of units inspected that are added up, where there are several
    remarks: tuple[str, ...] = ()
    doubt: InputError | None = field(default=None, compare=False)  # what must be settled before the rows can be read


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
