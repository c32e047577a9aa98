"""A table's cells as text, the same on a page, in the report and on a slide."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from typing import Any

import pandas as pd

from qcanalysis.estimates import Counted
from qcanalysis.present import words
from qcanalysis.present.section import Format, Table

MISSING = "–"

_COUNTED: dict[Format, Counted] = {"rate": "units", "per_unit": "defects"}
_WRITERS: dict[Format, Callable[[Any], str]] = {
    "count": words.count,
    "chance": words.chance,
    "decimal": lambda number: f"{number:,.2f}",
    "reading": lambda number: f"{number:.10g}",
    "date": words.day,
    "datetime": lambda moment: f"{words.day(moment)} {moment:%H:%M}",
}


@dataclass(frozen=True)
class PrintedTable:
    title: str
    headings: tuple[str, ...]
    numeric: tuple[bool, ...]  # per column: set flush right
    rows: tuple[tuple[str, ...], ...]
    note: str  # says so when rows were left off


def rate_format(counted: Counted) -> Format:
    return "rate" if counted == "units" else "per_unit"


def column_format(table: Table, heading: str) -> Format | None:
    """The format that the table names, or the one that the column's type implies. None for text."""
    implied: dict[str, Format] = {"i": "count", "u": "count", "f": "decimal", "M": "date"}
    return table.formats.get(heading) or implied.get(table.rows[heading].dtype.kind)


def print_table(table: Table, most: int) -> PrintedTable:
    shown = table.rows.head(most)
    formats = [column_format(table, heading) for heading in shown.columns]
    cells = [(shown[heading], form) for heading, form in zip(shown.columns, formats, strict=True)]
    rates = [abs(value) for values, form in cells if form in _COUNTED for value in values if _is_number(value)]
    largest = max(rates, default=0)
    columns = [[_cell(value, form, largest) for value in values] for values, form in cells]
    return PrintedTable(
        title=table.title,
        headings=tuple(map(str, shown.columns)),
        numeric=tuple(form not in (None, "date", "datetime") for form in formats),
        rows=tuple(zip(*columns, strict=True)),
        note=f"The first {len(shown):,} of {len(table.rows):,} rows." if len(table.rows) > most else "",
    )


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and math.isfinite(value)


def _cell(value: Any, form: Format | None, largest_rate: float) -> str:
    """All the rates of a table share one unit."""
    if pd.isna(value) or value in (float("inf"), float("-inf")):
        return MISSING
    if form is None or isinstance(value, str):
        return str(value)
    if form in _COUNTED:
        return "−" * bool(value < 0) + words.rate(abs(value), largest_rate, _COUNTED[form])
    return _WRITERS[form](value)
