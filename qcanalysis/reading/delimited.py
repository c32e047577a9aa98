"""CSV and other text files."""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.csv

from qcanalysis.reading import limits
from qcanalysis.reading.encodings import as_utf8, guess_encoding
from qcanalysis.reading.errors import InputError
from qcanalysis.reading.sheet import (
    HEAD_ROWS,
    RUN_ROWS,
    TITLE_ROWS,
    Cells,
    Grid,
    Sheet,
    fit,
    lay_out,
    lies_sideways,
    sheet_of_rows,
    squared,
)

_HEAD_BYTES = 1 << 20
_SEPARATORS = ("\t", ";", "|", ",")  # of two that fit equally, the comma is the likelier to be part of a number
_SPACED_CELLS = (
    re.compile(r"\S+(?: \S+)*"),  # aligned columns
    re.compile(r'"[^"]*"|\d[\d./-]{5,9} \d\d?:[\d:.]+(?: [AP]M)?|\S+'),
)


def open_text(name: str, content: bytes, encoding: str | None) -> Sheet:
    encoding = encoding or guess_encoding(content)
    content = _with_line_feeds(as_utf8(content, encoding))
    lines = list(itertools.islice(_lines(content[:_HEAD_BYTES]), TITLE_ROWS + HEAD_ROWS))
    separator = _find_separator(lines)
    if isinstance(separator, str) and not re.search(rf'{re.escape(separator)} +"', "".join(lines)):
        return replace(_open_delimited(name, content, lines, separator), encoding=encoding)
    limits.check(content.count(b"\n"), limits.ROWS // 10, "rows of space-separated text", "Save the file as CSV.")
    return replace(sheet_of_rows(name, list(_split(_lines(content), separator))), encoding=encoding)


def _with_line_feeds(content: bytes) -> bytes:
    start = content[:_HEAD_BYTES]
    if b"\r\r\n" in start[:4096]:
        return content.replace(b"\r\r\n", b"\n")
    return content if b"\n" in start else content.replace(b"\r", b"\n")


def _lines(content: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(content), encoding="utf-8", errors="ignore", newline="")


def _split(lines: Iterable[str], separator: str | re.Pattern[str], trim: bool = True) -> Iterator[list[str]]:
    if not isinstance(separator, str):
        yield from ([cell.strip('"') for cell in separator.findall(line)] for line in lines)
        return
    try:
        yield from csv.reader(lines, delimiter=separator, skipinitialspace=trim)
    except csv.Error as error:
        raise InputError(
            "This does not look like a table: one cell runs on for pages. Check its quote marks."
        ) from error


def _find_separator(lines: Sequence[str]) -> str | re.Pattern[str]:
    """The one that cuts most lines into several cells, and most evenly."""
    lines = [line for line in lines if line.strip() and not line.startswith("# ")]
    lines = lines[:10] + lines[10:][-30:]

    def fitness(separator: str | re.Pattern[str]) -> float:
        widths = Counter(width for width in map(len, _split(lines, separator)) if width > 1)
        return (widths.total() + max(widths.values(), default=0)) / (2 * len(lines) or 1)

    text = "".join(lines)
    marked = max(
        (mark for mark in _SEPARATORS if mark in text),
        key=lambda mark: fitness(mark) - 0.1 * (mark == ","),
        default=",",
    )
    if fitness(marked) > 0.5:
        return marked
    spaced = max(_SPACED_CELLS, key=fitness)
    return spaced if fitness(spaced) > max(0.8, fitness(marked)) else marked


def _open_delimited(name: str, content: bytes, lines: Sequence[str], separator: str) -> Sheet:
    unread = iter(lines)
    rows, lines_left = [], [len(lines)]
    for row in _split(unread, separator):
        rows.append(row)
        lines_left.append(unread.__length_hint__())  # type: ignore[attr-defined]
    if lies_sideways(rows):
        return sheet_of_rows(name, rows)
    headings, start, head = lay_out(rows)
    offset = len("".join(lines[: len(lines) - lines_left[start]]).encode())
    row_bytes = len("".join(lines).encode()) / len(rows)
    body = _Body(content, offset, separator, headings, start + 1, row_bytes)
    return Sheet(name, headings, head, start + 1, int(len(content) / row_bytes), body.load, body.sample)


@dataclass(frozen=True)
class _Body:
    content: bytes
    offset: int
    separator: str
    headings: tuple[str, ...]
    first_row: int
    row_bytes: float  # on average

    def sample(self, runs: int) -> Grid:
        file, rows = io.BytesIO(self.content), list[list[str]]()
        file.seek(self.offset)
        for start in np.linspace(self.offset, len(self.content) - RUN_ROWS * self.row_bytes, runs).astype(int).tolist():
            if start > file.tell():
                file.seek(start - 1)
                file.readline()  # the rest of a row
            rows += _split(_lines(b"".join(itertools.islice(file, RUN_ROWS))), self.separator)
        return squared(rows, len(self.headings))

    def load(self, wanted: Sequence[str]) -> Cells:
        if len(self.content) > limits.ROWS:
            limits.check(self._line_count(), limits.ROWS, "rows", "Export a shorter period.")
        try:
            cells = Cells(self._parse(wanted))
        except pa.ArrowInvalid:
            cells = self._parse_ragged(wanted)
        if b'"' in self.content and cells.columns.num_rows < self._line_count():
            self._check_quotes()
        return cells

    def _line_count(self) -> int:
        data = np.frombuffer(self.content, np.uint8)
        blocks = (data[start : start + _HEAD_BYTES] for start in range(self.offset, len(data), _HEAD_BYTES))
        return sum(int(np.count_nonzero(block == 10)) for block in blocks) + (not self.content.endswith(b"\n"))

    def _parse(self, wanted: Sequence[str], ragged: list[pyarrow.csv.InvalidRow] | None = None) -> pa.Table:
        def keep_for_later(row: pyarrow.csv.InvalidRow) -> str:
            assert ragged is not None
            ragged.append(row)
            return "skip" if len(ragged) <= limits.ROWS // 10 else "error"

        threads = ragged is None and len(self.content) > _HEAD_BYTES  # with threads, Arrow cannot number the rows
        return pyarrow.csv.read_csv(
            pa.BufferReader(pa.py_buffer(self.content)[self.offset :]),
            pyarrow.csv.ReadOptions(column_names=self.headings, use_threads=threads),
            pyarrow.csv.ParseOptions(
                delimiter=self.separator,
                newlines_in_values=b'"' in self.content,
                ignore_empty_lines=False,
                invalid_row_handler=None if ragged is None else keep_for_later,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(wanted, pa.string()), include_columns=wanted, check_utf8=False
            ),
        )

    def _parse_ragged(self, wanted: Sequence[str]) -> Cells:
        """Arrow skips rows with too few or too many cells. They are put back in their places."""
        ragged: list[pyarrow.csv.InvalidRow] = []
        try:
            even = self._parse(wanted, ragged)
        except pa.ArrowInvalid as error:
            self._check_quotes()
            raise InputError("This does not look like a table: its rows do not line up with its headings.") from error
        rows = [next(_split([row.text], self.separator, trim=False), []) for row in ragged]
        places = np.array([row.number - 1 for row in ragged], int)
        is_ragged = np.zeros(even.num_rows + len(rows), bool)
        is_ragged[places] = True
        order = np.where(is_ragged, even.num_rows + is_ragged.cumsum(), (~is_ragged).cumsum()) - 1
        overfull = [
            place for place, row in zip(places, rows, strict=True) if "".join(row[len(self.headings) :]).strip()
        ]
        return Cells(pa.concat_tables([even, self._fitted(rows, wanted)]).take(order), overfull)

    def _fitted(self, rows: Grid, wanted: Sequence[str]) -> pa.Table:
        last = len(self.headings) - 1
        rows = [[*fit(row, last), self.separator.join(filter(None, row[last:]))] for row in rows]
        places = {heading: self.headings.index(heading) for heading in wanted}
        return pa.table({name: pa.array([row[place] for row in rows], pa.string()) for name, place in places.items()})

    def _check_quotes(self) -> None:
        """A quote mark that is never closed would swallow the rows after it."""
        row = self.first_row
        try:
            for _ in csv.reader(_lines(self.content[self.offset :]), delimiter=self.separator, strict=True):
                row += 1
        except csv.Error as error:
            raise InputError(f'Row {row:,} has a quote mark (") that is not closed. Remove it or close it.') from error
