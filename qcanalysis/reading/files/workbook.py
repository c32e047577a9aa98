"""Excel and OpenDocument workbooks."""

import io
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime, timedelta
from xml.etree import ElementTree

import numpy as np
from numpy.typing import NDArray
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    MergedCellsNotSupported,
    SheetMetadata,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from qcanalysis.reading.blocks import blocks
from qcanalysis.reading.cells.numbers import is_number
from qcanalysis.reading.errors import InputError
from qcanalysis.reading.files.grid import sheet_of_rows
from qcanalysis.reading.files.heading_row import TITLE_ROWS
from qcanalysis.reading.files.headings import read_top
from qcanalysis.reading.files.markup import (
    GAP,
    SAVE_AS_CSV,
    Layout,
    check_archive,
    check_cells,
    prepare,
    shorten_blank_runs,
    without_gaps,
)
from qcanalysis.reading.files.sheet import Sheet, count_filled
from qcanalysis.reading.files.sheet_choice import SheetChoice
from qcanalysis.reading.stopping import checkpoint
from qcanalysis.reading.vocabulary import COUNT_ROLES, meanings

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")  # calamine tells of passwords only for a file on disk
_DAMAGE = (CalamineError, zipfile.BadZipFile, zlib.error, ElementTree.ParseError, EOFError, RuntimeError, OSError)
_BETWEEN_CHECKPOINTS = 5000  # rows
_NEARLY_A_SECOND = 990_000  # microseconds. In a series of times that was filled in, midnight drifts to 23:59:59.99
_LABEL_ROLES = {"time", "week", "month", "year", "group", "station", "operation", "unit", "attempt", "mode", "result"}


def open_workbook(name: str, content: bytes, choice: SheetChoice) -> list[Sheet]:
    """The sheets that could be meant, without the empty ones."""
    zipped = content.startswith(SIGNATURES[0])
    if not zipped and _ENCRYPTED in content:
        raise InputError("The workbook is protected by a password. Save a copy without one.")
    with _naming_damage():
        if zipped:
            check_archive(content)
            content = shorten_blank_runs(content)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        found = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        titles = _wanted(found, choice)
        prepared, layouts = prepare(content, titles) if zipped else (content, {})
        book = book if prepared is content else CalamineWorkbook.from_filelike(io.BytesIO(prepared))
    sheets = [sheet for title in titles if (sheet := _open_sheet(name, book, title, layouts.get(title, Layout())))]
    unopened = tuple(sheet.name for sheet in found if sheet.name not in titles)
    if not sheets:
        others = f" The others, which are hidden or were not chosen, are {', '.join(unopened)}." if unopened else ""
        raise InputError(f"The worksheet is empty.{others}")
    kept = {*unopened, *(sheet.worksheet for sheet in sheets)}
    return [replace(sheet, worksheets=tuple(each.name for each in found if each.name in kept)) for sheet in sheets]


def _wanted(found: Sequence[SheetMetadata], choice: SheetChoice) -> list[str]:
    """Those that were chosen and any added since. If it has no chosen one, all that are visible."""
    visible = [sheet.name for sheet in found if sheet.visible == SheetVisibleEnum.Visible]
    chosen = [sheet.name for sheet in found if choice.takes(sheet.name)]
    return [*chosen, *filter(choice.is_new, visible)] if chosen else visible


@contextmanager
def _naming_damage() -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        is_panic = type(error).__name__ == "PanicException"  # from calamine's Rust; it cannot be imported
        if not (is_panic or isinstance(error, (*_DAMAGE, UnicodeError, LookupError))):
            raise
        raise InputError(
            f"This is a ZIP archive, a document, or a workbook that is damaged or locked. {SAVE_AS_CSV}"
        ) from error


def _open_sheet(name: str, book: CalamineWorkbook, title: str, layout: Layout) -> Sheet | None:
    checkpoint()
    with _naming_damage():
        worksheet, merges = _load(book, title)
        rows, numbers = _rows(worksheet, layout)
    if not rows:
        return None
    _fill_merged(rows, numbers, merges, layout)
    sheet = sheet_of_rows(name, rows, numbers + 1)
    hidden = sum(number in layout.hidden_rows and any(row) for number, row in zip(numbers.tolist(), rows, strict=True))
    remark = f'Rows that are hidden or filtered out in the sheet "{title}" of {name} count like the others: {hidden:,}.'
    return replace(sheet, worksheet=title, remarks=(remark,) if hidden else ())


def _load(book: CalamineWorkbook, title: str) -> tuple[CalamineSheet, Sequence]:
    try:
        worksheet = book.get_sheet_by_name(title, load_merged_cells=True)
    except MergedCellsNotSupported:
        return book.get_sheet_by_name(title, load_merged_cells=False), ()
    return worksheet, worksheet.merged_cell_ranges


def _rows(worksheet: CalamineSheet, layout: Layout) -> tuple[list[list[str]], NDArray[np.intp]]:
    """As text, without long runs of blank ones, and the number of each from 0."""
    last_row, last_column = worksheet.end or (0, 0)
    check_cells(last_row + 1, last_column + 1)
    checkpoint()
    rows: list[list] = worksheet.to_python(skip_empty_area=False, preserve_errors=True)
    places = without_gaps(_filled_rows(rows))
    texts: list[list[str]] = []
    for block in blocks(len(places), _BETWEEN_CHECKPOINTS):
        checkpoint()
        texts += ([cell if type(cell) is str else _text(cell) for cell in rows[row]] for row in places[block].tolist())
    if not any(cell.strip() for row in texts[:TITLE_ROWS] for cell in row):
        return [], places[:0]
    return texts, places if layout.rows is None else layout.rows[np.minimum(places, len(layout.rows) - 1)]


def _filled_rows(rows: Sequence[list]) -> list[int]:
    """Without the lone cells that lie far below a table of several columns."""
    filled = [place for place, row in enumerate(rows) if count_filled(row)]
    while len(filled) > 1 and filled[-1] - filled[-2] > GAP and count_filled(rows[filled[-1]]) == 1 < len(rows[0]):
        filled.pop()
    return filled


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.15g}"  # all the digits that a spreadsheet keeps
    if isinstance(cell, datetime) and cell.microsecond >= _NEARLY_A_SECOND:
        return str(cell.replace(microsecond=0) + timedelta(seconds=1))
    if isinstance(cell, timedelta):
        return str(cell % timedelta(days=1))
    if isinstance(cell, CellError):
        return cell.value
    return str(cell).upper() if isinstance(cell, bool) else str(cell)


def _fill_merged(rows: list[list[str]], numbers: NDArray[np.intp], merges: Sequence, layout: Layout) -> None:
    """A label merged down several rows belongs to each. A count does not: it is their sum."""
    tall = [(top, bottom, left) for (top, left), (bottom, _) in merges if bottom > top]
    if not tall:
        return
    headings, start, *_ = read_top(rows)
    for top, bottom, left in tall:
        first, end = np.searchsorted(numbers, [top, bottom + 1]).tolist()
        column = left if layout.columns is None else int(np.searchsorted(layout.columns, left))
        if start <= first < end and column < len(headings) and _is_label(rows[first][column], headings[column]):
            for row in filter(any, rows[first + 1 : end]):
                row[column] = rows[first][column]


def _is_label(text: str, heading: str) -> bool:
    """A number is one only under a heading such as "Line" or "Week"."""
    named = meanings(heading)
    return not is_number(text) or (bool(_LABEL_ROLES & {*named}) and not {*COUNT_ROLES} & {*named})
