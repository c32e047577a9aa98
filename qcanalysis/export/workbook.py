"""Tables as an Excel workbook, with real numbers and dates. Text is always written as text, never as a formula."""

import functools
import io
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import xlsxwriter
from numpy.typing import NDArray
from xlsxwriter.format import Format

from qcanalysis.export.sheet_columns import SheetColumn, table_columns, text_column
from qcanalysis.export.sheet_xml import RowRange, StyledColumn, as_xml
from qcanalysis.present import frame, theme, words
from qcanalysis.present.section import Report, Section, Stamp, Table

MIME = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
SHEET_ROWS = 1_000_000  # Excel's limit, less room for the headings
HEADING_ROW = 4  # as Excel counts
WIDEST = 44  # of a column, in digits, so that four fit on a laptop's screen; longer texts wrap
MARGINS = 2.5  # of a cell with its indent, in digits
NUMBER_DIGITS, NUMBER_MARGINS = 12, 4  # the least room for a number, and its wider indent
DIGIT_EMS = 0.5  # the width of a digit in Excel's font, as `frame.ems` measures text
LINE_HEIGHT, MOST_LINES = 15, 27  # in points; Excel allows a row 409

Style = Callable[..., Format]  # takes XlsxWriter's format properties
_SHEET_PART = "xl/worksheets/sheet{}.xml"
_SHEET_DATA = re.compile(rb"<sheetData/>|<sheetData>.*</sheetData>", re.DOTALL)


def of_report(report: Report) -> bytes:
    """Each sheet names its own source, since files of different kinds need not share a filter."""
    tables = [(table, each.stamp) for each in report.briefings for table in each.lead.tables]
    tables += [(table, topic.stamp) for topic in (*report.highlights, *report.detail) for table in topic.section.tables]
    findings = pd.DataFrame(_findings(report), columns=["Subject", "Finding", "Figures", "Next step"])
    return _workbook([(Table("findings", "Findings", findings), report.stamp), *tables])


def _findings(report: Report) -> Iterator[tuple[str, str, str, str]]:
    for briefing in report.briefings:
        yield from _said_in(briefing.lead)
        for listed in briefing.lists:
            yield from ((listed.title, each.verdict.text, each.tag, each.verdict.next_step) for each in listed.findings)
    for section in report.sections:
        yield from _said_in(section)


def _said_in(section: Section) -> Iterator[tuple[str, str, str, str]]:
    if section.verdict:
        figures = "\n".join(f"{figure.label}: {figure.value}" for figure in section.figures)
        yield section.title, section.verdict.text, figures, section.verdict.next_step


def of_tables(tables: Iterable[Table], stamp: Stamp) -> bytes:
    return _workbook((table, stamp) for table in tables)


def _workbook(tables: Iterable[tuple[Table, Stamp]]) -> bytes:
    """XlsxWriter makes the workbook without its rows, which are then filled in."""
    shell, sheet_rows = io.BytesIO(), []
    with xlsxwriter.Workbook(shell, {"in_memory": True}) as book:
        style = functools.cache(lambda **properties: book.add_format(properties))
        for table, stamp in tables:
            for start in range(0, max(len(table.rows), 1), SHEET_ROWS):
                sheet = book.add_worksheet(_sheet_name(table, book.sheetnames))
                part = replace(table, rows=table.rows.iloc[start : start + SHEET_ROWS])
                sheet_rows.append([_title_rows(table.title, stamp, style), *_lay_out(sheet, part, style)])
        # One empty cell in each style shows the numbers that XlsxWriter gives them.
        styles = [*{each: None for rows in chain(*sheet_rows) for column in rows.columns for each in column.styles}]
        for row, each in enumerate(styles):
            book.worksheets()[0].write_blank(row, 0, None, each)
    return _with_rows(shell, sheet_rows, styles)


def _with_rows(shell: io.BytesIO, sheet_rows: Sequence[Sequence[RowRange]], styles: Sequence[Format]) -> bytes:
    output, rows_of_part = io.BytesIO(), {_SHEET_PART.format(n): rows for n, rows in enumerate(sheet_rows, 1)}
    with zipfile.ZipFile(shell) as empty, zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as full:
        numbers = re.findall(rb'<c [^>]*\bs="(\d+)"', empty.read(_SHEET_PART.format(1)))
        style_numbers = dict(zip(styles, map(int, numbers), strict=True))
        for name in empty.namelist():
            blocks: Iterable[bytes | memoryview] = [empty.read(name)]
            if name in rows_of_part:
                before, after = _SHEET_DATA.split(re.sub(rb"<dimension [^>]*>", b"", empty.read(name)))
                rows = chain.from_iterable(as_xml(each, style_numbers) for each in rows_of_part[name])
                blocks = chain([before, b"<sheetData>"], rows, [b"</sheetData>", after])
            with full.open(name, "w") as part, ThreadPoolExecutor(1) as packer:
                list(packer.map(part.write, blocks))  # one block is packed while the next is made
    return output.getvalue()


def _sheet_name(table: Table, taken: Iterable[str]) -> str:
    """Excel allows 31 characters, counts those beyond U+FFFF twice, and forbids a few."""
    stem = " ".join(re.sub(r"[\[\]:*?/\\'\x00-\x1f\U00010000-\U0010ffff]", " ", words.printable(table.title)).split())
    if not 0 < len(stem) <= 27:
        stem = re.sub(r"[\W_]+", " ", table.key).capitalize()[:27]
    used = {name.casefold() for name in taken} | {"history"}  # which Excel reserves
    names = [stem, *(f"{stem} {number}" for number in range(2, len(used) + 2))]
    return next(name for name in names if name.casefold() not in used)


def _title_rows(title: str, stamp: Stamp, style: Style) -> RowRange:
    column = text_column(title, stamp.describe())
    styles = [style(bold=True, font_size=14), style(font_color=theme.SOFT_INK)]
    return RowRange([StyledColumn(column.texts, column.numbers, styles)], np.array([21, LINE_HEIGHT]), 1)


def _lay_out(sheet: Any, table: Table, style: Style) -> list[RowRange]:
    """Sets the sheet's widths, filter and printing, and returns the rows of its headings and data."""
    columns = table_columns(table)
    headings = [replace(text_column(str(h)), is_text=c.is_text) for h, c in zip(table.rows, columns, strict=True)]
    widths = [_width(heading, column) for heading, column in zip(table.rows, columns, strict=True)]
    for place, width in enumerate(widths):
        sheet.set_column(place, place, width)
    sheet.freeze_panes(HEADING_ROW, 0)
    sheet.autofilter(HEADING_ROW - 1, 0, HEADING_ROW - 1 + len(table.rows), max(len(columns) - 1, 0))
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    sheet.repeat_rows(0, HEADING_ROW - 1)
    heading_style = functools.partial(style, bold=True, font_color="white", bg_color=theme.NEUTRAL)
    if not columns:
        return []
    return [_rows(headings, widths, heading_style, HEADING_ROW), _rows(columns, widths, style, HEADING_ROW + 1)]


def _width(heading: object, column: SheetColumn) -> float:
    """With room for the filter's button beside the heading."""
    longest = column.texts.take(pc.select_k_unstable(pc.utf8_length(column.texts), 20, [("", "descending")]))
    texts = [f"{heading}____", *filter(None, longest.to_pylist())]
    width = max(frame.ems(text[: 4 * WIDEST]) for text in texts) / DIGIT_EMS + MARGINS
    if not column.is_text:  # a number is about as wide as its format, and one that does not fit would show as ###
        plain_formats = [form for form in set(column.formats) if "[" not in form]
        width = max(width, max([NUMBER_DIGITS, *map(len, plain_formats)]) + NUMBER_MARGINS)
    return min(width, WIDEST)


def _rows(columns: Sequence[SheetColumn], widths: Sequence[float], style: Style, first: int) -> RowRange:
    cells = []
    for column in columns:
        # The indent keeps a heading clear of its filter button, and its numbers beneath it.
        align = {"align": "left", "indent": 1} if column.is_text else {"align": "right", "indent": 2}
        styles = [style(num_format=form, valign="top", text_wrap=True, **align) for form in column.formats]
        cells.append(StyledColumn(column.texts, column.numbers, styles))
    lines = np.max([_lines(column.texts, width) for column, width in zip(columns, widths, strict=True)], axis=0)
    return RowRange(cells, lines * LINE_HEIGHT, first)


def _lines(texts: pa.Array, width: float) -> NDArray[np.int64]:
    """How many lines each text wraps to. Excel works that out only for a cell that is edited."""
    lines = np.ones(len(texts), np.int64)
    may_wrap = pc.or_(
        pc.greater(pc.utf8_length(texts), (WIDEST - MARGINS) * DIGIT_EMS), pc.match_substring(texts, "\n")
    )
    places = np.flatnonzero(np.asarray(may_wrap.fill_null(False)))

    @functools.cache
    def count(text: str) -> int:
        return sum(
            len(frame.wrap(line, (width - MARGINS + 0.5) * DIGIT_EMS, 1, MOST_LINES)) or 1 for line in text.split("\n")
        )

    lines[places] = [min(count(text), MOST_LINES) for text in texts.take(places).to_pylist()]
    return lines
