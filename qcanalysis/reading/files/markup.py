"""What a workbook's XML tells that calamine does not, and what is changed in it before calamine reads it.

Calamine lays out every cell up to the furthest one, so one stray cell in Z1048576 would cost a gigabyte. It also reads
a formula that was saved without its result as a blank or as 0.
"""

import io
import re
import struct
import zipfile
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from xml.etree import ElementTree

import numpy as np
from numpy.typing import NDArray

from qcanalysis.reading import limits
from qcanalysis.reading.cells.errors import UNCALCULATED
from qcanalysis.reading.stopping import checkpoint

GAP = 20  # blank rows or columns are kept up to this many in a run
SAVE_AS_CSV = "Save the sheet that holds the data as CSV."
_CELL_BYTES = 160  # of memory, between calamine's cells and Python's lists
_BETWEEN_CHECKPOINTS = 1 << 18  # bytes
_UNPACKED_COPIES = 6  # of the XML are in memory, as text and as cells
_BINARY_EXTENT = re.compile(rb"\x94\x01\x10(.{16})", re.DOTALL)  # the record of an .xlsb sheet's first and last cell
# In an OpenDocument sheet, a thousand blank rows or more.
_BLANK_RUN = re.compile(
    rb'(?<=number-rows-repeated=")\d{4,}(?="[^<>]*>\s*(?:<table:table-cell(?![^<>]*value)[^<>]*/>\s*)*</table:table-row>)'
)
_FILLED = re.compile(rb""" r=["']([A-Z]{1,3})(\d{1,9})["'][^<>]*+(?<!/)>""")
_FILLED_ROW = re.compile(rb"""<(?:\w+:)?row [^<>]*?\br=["'](\d{1,9})["'][^<>]*+(?<!/)>""")
_REFERENCE = re.compile(rb"""(<(?:\w+:)?(?:c|row) [^<>]*?\br=["'])([A-Z]{0,3})(\d{1,9})""")
_HIDDEN_ROW = re.compile(rb"""<(?:\w+:)?row (?=[^<>]*\bhidden=["'](?:1|true))[^<>]*?\br=["'](\d{1,9})""")
_FORMULA = re.compile(
    rb"<(?P<prefix>(?:\w+:)?)c(?P<attributes> [^<>]*+)?(?<!/)>\s*<(?P=prefix)f\b(?:[^<>]*/>|[^<>]*>[^<]*</[^<>]*>)\s*"
    rb"(?:<(?P=prefix)v ?/>|<(?P=prefix)v>(?P<value>[^<]*)</[^<>]*>)?\s*</(?P=prefix)c>"
)


@dataclass(frozen=True, eq=False)
class Layout:
    """Rows and columns count from 0. If gaps were closed, `rows` and `columns` hold where each stood before."""

    hidden_rows: Collection[int] = ()
    rows: NDArray[np.intp] | None = None
    columns: NDArray[np.intp] | None = None


def check_archive(content: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        unpacked = sum(part.file_size for part in archive.infolist())
        limits.check(unpacked, limits.WORKBOOK_BYTES, "bytes in the unpacked workbook", SAVE_AS_CSV)
        limits.check_memory(_UNPACKED_COPIES * unpacked, "this workbook")
        for name in archive.namelist():
            if re.fullmatch(r"xl/worksheets/\w+\.bin", name):  # .xlsb, whose gaps cannot be closed
                with archive.open(name) as part:
                    found = _BINARY_EXTENT.search(part.read(1024))
                _, last_row, _, last_column = struct.unpack("<4I", found[1] if found else bytes(16))
                check_cells(last_row + 1, last_column + 1)


def check_cells(rows: int, columns: int) -> None:
    limits.check(rows * columns, limits.WORKBOOK_CELLS, "cells in a sheet's rows and columns", SAVE_AS_CSV)
    limits.check_memory(_CELL_BYTES * rows * columns, "this workbook")


def shorten_blank_runs(content: bytes) -> bytes:
    """Of an OpenDocument workbook, which calamine lays out as it opens it. Any other is left as it is."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if "content.xml" not in archive.namelist():
            return content
        markup, runs = _BLANK_RUN.subn(b"1000", archive.read("content.xml"))
        return _with_parts(archive, {"content.xml": markup}) if runs else content


def prepare(content: bytes, titles: Collection[str]) -> tuple[bytes, dict[str, Layout]]:
    """An .xlsx workbook with these sheets made safe to read, and the layout of each. Any other is left as it is."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        names = {name.replace("\\", "/").lower(): name for name in archive.namelist()}
        if "xl/workbook.xml" not in names:
            return content, {}
        index = archive.read(names["xl/workbook.xml"])
        parts = _find_parts(index, archive.read(names["xl/_rels/workbook.xml.rels"]))
        layouts, changed = {}, {}
        for title in titles:
            checkpoint()
            markup = archive.read(names[parts[title]])
            mended, layout = _close_gaps(_mark_uncalculated(markup, awaits_excel=b"fullCalcOnLoad" in index))
            layouts[title] = replace(layout, hidden_rows=_hidden_rows(markup))
            if mended != markup:
                changed[names[parts[title]]] = mended
        return _with_parts(archive, changed) if changed else content, layouts


def without_gaps(filled: Iterable[int]) -> NDArray[np.intp]:
    """These rows or columns, and the few blank ones before each."""
    ends = np.unique(np.fromiter(filled, np.intp)) + 1
    lengths = np.minimum(np.diff(ends, prepend=0), GAP + 1)
    return np.arange(lengths.sum()) + np.repeat(ends - lengths.cumsum(), lengths)


def _find_parts(index: bytes, links: bytes) -> dict[str, str]:
    """The name in the archive of each sheet."""
    targets = {link.get("Id"): link.get("Target", "").lower() for link in ElementTree.fromstring(links)}
    return {
        sheet.get("name", ""): "xl/" + targets[value].removeprefix("/").removeprefix("xl/")
        for sheet in ElementTree.fromstring(index).iterfind(".//{*}sheet")
        for key, value in sheet.items()
        if key.endswith("}id") and value in targets
    }


def _with_parts(archive: zipfile.ZipFile, changed: dict[str, bytes]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as copy:
        for name in dict.fromkeys(archive.namelist()):
            copy.writestr(name, changed.get(name) or archive.read(name))
    return content.getvalue()


def _hidden_rows(markup: bytes) -> set[int]:
    return {int(number) - 1 for number in _HIDDEN_ROW.findall(markup)} if b"hidden=" in markup else set()


def _mark_uncalculated(markup: bytes, awaits_excel: bool) -> bytes:
    """Some programs write no result. Others write 0 for every formula, and ask Excel to calculate on opening."""
    if b"</f>" not in markup and b":f>" not in markup:
        return markup
    all_zero = awaits_excel and all(found["value"] in (None, b"", b"0") for found in _FORMULA.finditer(markup))

    def mark(found: re.Match[bytes]) -> bytes:
        attributes = found["attributes"] or b""
        is_text = found["value"] is not None and b'"str"' in attributes  # which may be empty
        if is_text or (found["value"] and not all_zero):
            return found[0]
        cell = b'<%(p)sc%(a)s t="str"><%(p)sv>%(v)s</%(p)sv></%(p)sc>'
        return cell % {b"p": found["prefix"], b"a": re.sub(rb' t="\w+"', b"", attributes), b"v": UNCALCULATED.encode()}

    return _FORMULA.sub(mark, markup)


def _close_gaps(markup: bytes) -> tuple[bytes, Layout]:
    """The sheet with its cells moved together over long runs of blank rows and columns."""
    letters, numbers = _filled_columns_and_rows(markup)
    columns = without_gaps(map(_column_number, letters or [b"A"]))
    rows = without_gaps(max(int(number) - 1, 0) for number in numbers or _FILLED_ROW.findall(markup) or [b"1"])
    limits.check_columns(len(columns))
    check_cells(len(rows), len(columns))
    if (rows[-1] + 1) * (columns[-1] + 1) <= 2 * len(rows) * len(columns):  # too little to gain
        return markup, Layout()
    return _REFERENCE.sub(_renumbering(rows, columns), markup), Layout(rows=rows, columns=columns)


def _filled_columns_and_rows(markup: bytes) -> tuple[set[bytes], set[bytes]]:
    """As they are written: letters, and numbers from 1."""
    letters, numbers, start = set[bytes](), set[bytes](), 0
    while start < len(markup):
        checkpoint()
        end = markup.find(b">", start + _BETWEEN_CHECKPOINTS) + 1 or len(markup)
        references = _FILLED.findall(markup, start, end)
        letters.update(column for column, _ in references)
        numbers.update(row for _, row in references)
        start = end
    return letters, numbers


def _renumbering(rows: NDArray[np.intp], columns: NDArray[np.intp]) -> Callable[[re.Match[bytes]], bytes]:
    """Empty cells in the gaps go to A1, and calamine ignores them."""
    numbers = {b"%d" % (old + 1): b"%d" % (new + 1) for new, old in enumerate(rows.tolist())}
    letters = {_column_letters(old): _column_letters(new) for new, old in enumerate(columns.tolist())} | {b"": b""}
    return lambda found: found[1] + letters.get(found[2], b"A") + numbers.get(found[3], b"1")


def _column_number(letters: bytes) -> int:
    """From 0 for A."""
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters))) - 1


def _column_letters(number: int) -> bytes:
    return (_column_letters(number // 26 - 1) if number >= 26 else b"") + bytes([ord("A") + number % 26])
