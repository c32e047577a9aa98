"""A table's column as a spreadsheet holds it: real numbers and dates, formatted to read as they do on the page."""

import math
import re
from dataclasses import dataclass, replace
from datetime import date
from numbers import Real

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from qcanalysis.present.section import Table
from qcanalysis.present.tables import column_format, print_table

TEXT = "General"
_EXCEL_EPOCH = np.datetime64("1899-12-30")
_SAME_THROUGHOUT: dict[str | None, str] = {
    "count": "#,##0",
    "chance": '[>0.99]"over 99%";[<0.01]"under 1%";0%',
    "decimal": "#,##0.00",
    "reading": "General",
    "date": "d mmm yyyy",
    "datetime": "d mmm yyyy hh:mm:ss",
    None: TEXT,
}


@dataclass(frozen=True, eq=False)
class SheetColumn:
    """Each row has a text, a number or neither."""

    texts: pa.Array
    numbers: NDArray[np.float64]
    formats: tuple[str, ...]  # Excel's number formats: one for each row, or one for all
    is_text: bool


def text_column(*texts: str) -> SheetColumn:
    return SheetColumn(pa.array(texts, pa.string()), np.full(len(texts), np.nan), (TEXT,), is_text=True)


def table_columns(table: Table) -> list[SheetColumn]:
    printed = _printed_rates(table)
    return [_column(table, heading, printed.get(heading, [])) for heading in table.rows]


def _column(table: Table, heading: str, printed: list[str]) -> SheetColumn:
    form, (texts, numbers) = column_format(table, heading), _split(table.rows[heading])
    if form in _SAME_THROUGHOUT:
        return SheetColumn(texts, numbers, (_SAME_THROUGHOUT[form],), is_text=form is None)
    scales, formats = zip(*map(_like_printed, numbers, printed), strict=True) if printed else ((), (TEXT,))
    return SheetColumn(texts, numbers * np.array(scales), formats, is_text=False)


def _split(values: pd.Series) -> tuple[pa.Array, NDArray[np.float64]]:
    """The texts and the numbers, with dates as Excel counts them."""
    no_texts = pa.nulls(len(values), pa.string())
    if values.dtype.kind == "M":
        return no_texts, (values.to_numpy() - _EXCEL_EPOCH) / np.timedelta64(1, "D")
    if values.dtype.kind in "iuf":
        return no_texts, values.to_numpy(float, na_value=np.nan)
    if isinstance(values.dtype, pd.StringDtype):
        return pa.chunked_array([pa.array(values)]).combine_chunks(), np.full(len(values), np.nan)
    numbers = np.array([_number(value) for value in values], float)
    texts = [None if pd.isna(value) else str(value) for value in values]
    return pa.array(texts, pa.string(), mask=~np.isnan(numbers)), numbers


def _number(value: object) -> float:
    if isinstance(value, date):
        return float((np.datetime64(value) - _EXCEL_EPOCH) / np.timedelta64(1, "D"))
    return float(value) if isinstance(value, Real) and not isinstance(value, bool) else math.nan


def _printed_rates(table: Table) -> dict[str, list[str]]:
    """All the table's rates are printed together, since they share a unit."""
    headings = [heading for heading in table.rows if column_format(table, heading) not in _SAME_THROUGHOUT]
    if not headings:
        return {}
    rows = print_table(replace(table, rows=table.rows[headings]), len(table.rows)).rows
    return {heading: [row[place] for row in rows] for place, heading in enumerate(headings)}


def _like_printed(number: float, printed: str) -> tuple[float, str]:
    """The factor and the format that give the digits and the unit of "0.25%" or "955 ppm"."""
    parts = re.fullmatch(r"−?(?P<size>[\d,]+(?P<decimals>\.\d+)?)(?P<unit>.*)", printed)
    if not (parts and math.isfinite(number)):
        return 1, TEXT
    digits = "#,##0" + re.sub(r"\d", "0", parts["decimals"] or "")
    if parts["unit"] in ("%", ""):
        return 1, digits + parts["unit"]
    size = float(parts["size"].replace(",", ""))
    return 10 ** round(math.log10(size / abs(number))) if size else 1, f'{digits}"{parts["unit"]}"'
