"""Any source as sheets of text."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.compute as pc

from qcanalysis.reading import limits
from qcanalysis.reading.cells.labels import as_text
from qcanalysis.reading.errors import InputError
from qcanalysis.reading.files.delimited import open_text
from qcanalysis.reading.files.headings import HEAD_ROWS, unique_headings
from qcanalysis.reading.files.sheet import RUNS, Cells, Sheet, as_grid, sheet_of_cells
from qcanalysis.reading.files.sheet_choice import SheetChoice
from qcanalysis.reading.files.text import open_bytes, read_text
from qcanalysis.reading.files.workbook import SIGNATURES, open_workbook
from qcanalysis.reading.source import ReadOptions, Source

if TYPE_CHECKING:
    import pandas as pd

_NOT_TABLES = {
    "a PDF document": (b"%PDF",),
    "a picture": (b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a", b"II*\0", b"MM\0*", b"RIFF"),
    "a compressed archive": (b"\x1f\x8b", b"7z\xbc\xaf", b"Rar!"),
    "a database file": (b"SQLite format", b"PAR1"),
    "a web page or XML file": (b"<!DOCTYPE", b"<!doctype", b"<html", b"<HTML", b"<?xml", b"<table"),
    "a JSON or rich text file": (b'{"', b"[{", b"{\n", b"[\n", b"{\r", b"[\r", b"{\\rtf"),
}


def open_source(source: Source, options: ReadOptions) -> list[Sheet]:
    if not isinstance(source.content, bytes | Path):
        return [_open_frame(source.name, source.content)]
    try:
        return _open_file(source.name, source.content, options)
    except OSError as error:
        raise InputError(f"The file {source.name} cannot be opened: {error.strerror}.") from error


def _open_file(name: str, content: bytes | Path, options: ReadOptions) -> list[Sheet]:
    size = len(content) if isinstance(content, bytes) else content.stat().st_size
    limits.check(size, limits.FILE_BYTES, "bytes in the file", "Export a shorter period or fewer columns.")
    if isinstance(content, Path) and not content.is_file():  # a pipe can be read only once
        return _open_file(name, content.read_bytes(), options)
    with open_bytes(content) as file:
        start = file.read(64)
        file.seek(0)
        if start.startswith(SIGNATURES):
            return open_workbook(name, file.read(), SheetChoice.parse(options.sheet))
    for what, signatures in _NOT_TABLES.items():
        if start.lstrip(b"\xef\xbb\xbf \r\n").startswith(signatures):
            raise InputError(f"This is {what}, not a table. Export the data as CSV or as an Excel workbook.")
    return [open_text(name, read_text(content, size, options.encoding))]


def _open_frame(name: str, frame: "pd.DataFrame") -> Sheet:
    limits.check_columns(frame.shape[1])
    limits.check(len(frame), limits.ROWS, "rows", "Take a shorter period.")
    if any(frame.index.names) or frame.index.dtype.kind not in "iu":
        frame = frame.reset_index(allow_duplicates=True)
    unnamed = list(frame.columns) == list(range(frame.shape[1]))
    headings = unique_headings(["" if unnamed else str(column) for column in frame.columns])
    table = pa.table({heading: _column(values) for heading, (_, values) in zip(headings, frame.items(), strict=True)})
    sheet = sheet_of_cells(name, Cells(table), as_grid(table[:HEAD_ROWS]), 2)

    def load(wanted: Sequence[str]) -> Cells:
        return Cells(pa.table({heading: _unless_times(table[heading]) for heading in wanted}))

    return replace(sheet, head=sheet.head or sheet.sample(RUNS), load=load)


def _unless_times(column: pa.ChunkedArray) -> pa.ChunkedArray:
    return column if pa.types.is_timestamp(column.type) else as_text(column)


def _column(values: "pd.Series") -> pa.Array:
    try:
        column = pa.array(values, from_pandas=True)
        column[:1].cast(pa.string())
    except (pa.ArrowException, OverflowError, TypeError):  # mixed or exotic objects
        column = pa.array(values.map(str, na_action="ignore").astype(object), pa.string(), from_pandas=True)
    if pa.types.is_timestamp(column.type):
        return (pc.local_timestamp(column) if column.type.tz else column).cast(pa.timestamp("ms"), safe=False)
    if pa.types.is_floating(column.type) and pc.all(pc.less(pc.abs(column), 2.0**53)).as_py():
        whole = pc.all(pc.equal(pc.floor(column), column)).as_py()
        return column.cast(pa.int64()) if whole else column  # long serials would be written as 3e+13
    return column
