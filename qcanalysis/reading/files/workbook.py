"""Excel and OpenDocument workbooks."""

import io
import re
import zipfile
import zlib
from dataclasses import replace
from datetime import timedelta

from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from qcanalysis.reading import limits
from qcanalysis.reading.errors import InputError
from qcanalysis.reading.files.sheet import Sheet, sheet_of_rows

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_REMEDY = "Save the sheet that holds the data as CSV."
_FAR_CELL = re.compile(rb"<(?:\w+:)?c [^>]*?r=\"([A-Z]{2,3})\d+\"[^>]*(?<!/)>")
_ROW = re.compile(rb"<(?:\w+:)?row [^>]*?r=\"(\d{1,9})\"")


def open_workbook(name: str, content: bytes, chosen: str | None) -> list[Sheet]:
    """The sheet of that name if there is one; otherwise every visible sheet that holds anything."""
    try:
        if content.startswith(SIGNATURES[0]):
            _check_size(content)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        found = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        names = [sheet.name for sheet in found if sheet.name.casefold() == (chosen or "").casefold()]
        names = names or [sheet.name for sheet in found if sheet.visible == SheetVisibleEnum.Visible]
        grids = {title: _rows(book, title) for title in names}
    except PasswordError as error:
        raise InputError("The workbook is protected by a password. Save a copy without one.") from error
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError, UnicodeError) as error:
        raise InputError(f"This is a ZIP archive, a document or a damaged workbook, not a table. {_REMEDY}") from error
    titles = tuple(sheet.name for sheet in found)
    filled = {title: rows for title, rows in grids.items() if any(cell.strip() for row in rows[:100] for cell in row)}
    if not filled:
        raise InputError("The worksheet is empty.")
    return [replace(sheet_of_rows(name, rows), worksheet=title, worksheets=titles) for title, rows in filled.items()]


def _check_size(content: bytes) -> None:
    """The reader lays out every cell up to the furthest one, so two far apart could take all the memory."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        unpacked = sum(part.file_size for part in archive.infolist())
        limits.check(unpacked, limits.WORKBOOK_BYTES, "bytes in the unpacked workbook", _REMEDY)
        for part in archive.namelist():
            if "worksheets/" in part and part.endswith(".xml"):
                markup = archive.read(part)
                width = max(map(_column_number, {*_FAR_CELL.findall(markup)}), default=26)
                height = max(map(int, _ROW.findall(markup)), default=0)
                limits.check(width * height, limits.WORKBOOK_CELLS, "cells in a sheet's used range", _REMEDY)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def _rows(book: CalamineWorkbook, title: str) -> list[list[str]]:
    sheet = book.get_sheet_by_name(title, load_merged_cells=False)
    last_row, last_column = sheet.end or (0, 0)
    limits.check(last_row * last_column, limits.WORKBOOK_CELLS, "cells in a sheet's used range", _REMEDY)
    rows = sheet.to_python(skip_empty_area=False)
    return [[cell if type(cell) is str else _text(cell) for cell in row] for row in rows]


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.15g}"  # all the digits that a spreadsheet keeps
    if isinstance(cell, timedelta):
        return str(cell % timedelta(days=1))
    return str(cell).upper() if isinstance(cell, bool) else str(cell)
