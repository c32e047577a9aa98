"""Tables as an Excel workbook, with real numbers and dates. Text is always written as text, never as a formula."""

import io
import math
import re
from collections.abc import Iterable
from datetime import date
from numbers import Real
from typing import Any

import pandas as pd
import xlsxwriter

from qcanalysis.present import theme, words
from qcanalysis.present.section import Format, Report, Stamp, Table
from qcanalysis.present.tables import column_format

MIME = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
SHEET_ROWS = 1_000_000  # Excel's limit, less room for the headings
HEADING_ROW = 3

_NUMBER_FORMATS: dict[Format | None, str] = {
    "count": "#,##0",
    "rate": f"[=0]0%;[<{words.PPM_BELOW}]0.0000%;0.0%",
    "per_unit": f"[=0]0;[<{words.PPM_BELOW}]0.000000;#,##0.000",
    "chance": "0.0%",
    "decimal": "#,##0.00",
    "date": "d mmm yyyy",
    "datetime": "d mmm yyyy hh:mm:ss",
    None: "General",
}


def of_report(report: Report) -> bytes:
    sections = [(chapter, section) for chapter in report.chapters for section in chapter.sections]
    verdicts = [(c.title, s.title, s.verdict.text, s.verdict.next_step) for c, s in sections if s.verdict]
    summary = pd.DataFrame(verdicts, columns=["Chapter", "Subject", "Finding", "Next step"])
    tables = [table for _, section in sections for table in section.tables]
    return of_tables([Table("findings", "Findings", summary), *tables], report.stamp)


def of_tables(tables: Iterable[Table], stamp: Stamp | None = None) -> bytes:
    source = stamp.describe() if stamp else ""
    output = io.BytesIO()
    with xlsxwriter.Workbook(output, {"in_memory": True, "remove_timezone": True}) as book:
        for table in tables:
            for start in range(0, max(len(table.rows), 1), SHEET_ROWS):
                sheet = book.add_worksheet(_sheet_name(table, book.sheetnames))
                sheet.write_string(0, 0, table.title, book.add_format({"bold": True, "font_size": 14}))
                sheet.write_string(1, 0, source, book.add_format({"font_color": theme.SOFT_INK}))
                _fill(book, sheet, table, table.rows.iloc[start : start + SHEET_ROWS])
    return output.getvalue()


def _sheet_name(table: Table, taken: Iterable[str]) -> str:
    """Excel allows 31 characters, counts those beyond U+FFFF twice, and forbids a few."""
    stem = " ".join(re.sub(r"[\[\]:*?/\\'\x00-\x1f\U00010000-\U0010ffff]", " ", table.title).split())
    if not 0 < len(stem) <= 27:
        stem = re.sub(r"[\W_]+", " ", table.key).capitalize()[:27]
    used = {name.casefold() for name in taken} | {"history"}  # which Excel reserves
    names = [stem, *(f"{stem} {number}" for number in range(2, len(used) + 2))]
    return next(name for name in names if name.casefold() not in used)


def _fill(book: Any, sheet: Any, table: Table, rows: pd.DataFrame) -> None:
    heading_style = book.add_format({"bold": True, "font_color": "white", "bg_color": theme.NEUTRAL})
    for column, heading in enumerate(rows.columns):
        form = column_format(table, heading)
        style = book.add_format({"num_format": _NUMBER_FORMATS[form], "valign": "top", "text_wrap": form is None})
        longest = 20 if form == "datetime" else 11 if form else max(map(len, map(str, rows[heading][:500])), default=0)
        sheet.set_column(column, column, min(max(longest, len(str(heading)) + 2) + 2, 70))
        sheet.write_string(HEADING_ROW, column, str(heading), heading_style)
        for row, value in enumerate(rows[heading].tolist(), HEADING_ROW + 1):
            _write(sheet, row, column, value, style)
    sheet.freeze_panes(HEADING_ROW + 1, 0)
    sheet.autofilter(HEADING_ROW, 0, HEADING_ROW + len(rows), max(len(rows.columns) - 1, 0))


def _write(sheet: Any, row: int, column: int, value: Any, style: Any) -> None:
    if pd.isna(value):
        return
    if isinstance(value, date):
        sheet.write_datetime(row, column, value, style)
    elif isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value):
        sheet.write_number(row, column, value, style)
    elif str(value).startswith("<r>"):
        # XlsxWriter would pass such a string through as rich-text markup.
        sheet.write_rich_string(row, column, value[:1], value[1:2], value[2:], style)
    else:
        sheet.write_string(row, column, str(value), style)
