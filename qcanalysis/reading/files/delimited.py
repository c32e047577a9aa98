"""CSV and other text files."""

import csv
import io
import itertools
import operator
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.csv
from numpy.typing import NDArray
from pyarrow.csv import InvalidRow

from qcanalysis.reading import limits
from qcanalysis.reading.errors import InputError
from qcanalysis.reading.files.sheet import (
    HEAD_ROWS,
    RUN_ROWS,
    TITLE_ROWS,
    Cells,
    Grid,
    Sheet,
    lay_out,
    lies_sideways,
    sheet_of_rows,
    squared,
)
from qcanalysis.reading.files.text import BLOCK, Text

_SEPARATORS = ("\t", ";", "|", ",")  # of two that fit equally, the comma is the likelier to be part of a number
_SPACED_CELLS = (
    re.compile(r"\S+(?: \S+)*"),  # aligned columns
    re.compile(r'"[^"]*"|\d[\d./-]{5,9} \d\d?:[\d:.]+(?: [AP]M)?|\S+'),
)


def open_text(name: str, text: Text) -> Sheet:
    with text.open() as file:
        lines = list(itertools.islice(_lines(file.read(BLOCK)), TITLE_ROWS + HEAD_ROWS))
    separator = _find_separator(lines)
    if isinstance(separator, str) and not re.search(rf'{re.escape(separator)} +"', "".join(lines)):
        return replace(_open_delimited(name, text, lines, separator), encoding=text.encoding)
    limits.check(text.count_lines(), limits.ROWS // 10, "rows of space-separated text", "Save the file as CSV.")
    return replace(sheet_of_rows(name, list(_split(text.lines(), separator))), encoding=text.encoding)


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


def _open_delimited(name: str, text: Text, lines: Sequence[str], separator: str) -> Sheet:
    unread = iter(lines)
    rows, lines_read = [], [0]  # a quoted cell may hold line breaks
    for row in _split(unread, separator):
        rows.append(row)
        lines_read.append(len(lines) - operator.length_hint(unread))
    if lies_sideways(rows):
        return sheet_of_rows(name, rows)
    headings, start, head = lay_out(rows)
    offset = len("".join(lines[: lines_read[start]]).encode())
    row_bytes = len("".join(lines).encode()) / len(rows)
    body = _Body(text, offset, separator, headings, start + 1, row_bytes)
    return Sheet(name, headings, head, start + 1, int(text.size / row_bytes), body.load, body.sample)


@dataclass(frozen=True)
class _Body:
    text: Text
    offset: int
    separator: str
    headings: tuple[str, ...]
    first_row: int
    row_bytes: float  # on average, near the top

    def sample(self, runs: int) -> Grid:
        rows: list[list[str]] = []
        with self.text.open(self.offset) as file:
            for start in (
                np.linspace(self.offset, self.text.size - RUN_ROWS * self.row_bytes, runs).astype(int).tolist()
            ):
                if start > file.tell():
                    file.seek(start - 1)
                    file.readline()  # the rest of a row
                run = [line.decode(errors="ignore") for line in b"".join(itertools.islice(file, RUN_ROWS)).splitlines()]
                rows += _split(run, self.separator)
        return squared(rows, len(self.headings))

    def load(self, wanted: Sequence[str]) -> Cells:
        if self.text.size > limits.ROWS and self._estimate_lines() > limits.ROWS / 2:
            limits.check(self.text.count_lines(self.offset), limits.ROWS, "rows", "Export a shorter period.")
        try:
            cells = Cells(self._parse(wanted))
        except pa.ArrowInvalid:
            cells = self._parse_ragged(wanted)
        if self.text.quoted and cells.columns.num_rows < self.text.count_lines(self.offset):
            self._check_quotes()
        return cells

    def _estimate_lines(self) -> float:
        places, window = range(0, self.text.size, self.text.size // 100 + 1), 4096
        with self.text.open() as file:
            found = 0
            for place in places:
                file.seek(place)
                found += file.read(window).count(b"\n")
        return found * places.step / window

    def _parse(self, wanted: Sequence[str], on_ragged: Callable[[InvalidRow], str] | None = None) -> pa.Table:
        threads = on_ragged is None and self.text.size > BLOCK  # with threads, Arrow cannot number the rows
        with self.text.open_for_arrow(self.offset) as file:
            return pyarrow.csv.read_csv(
                file,
                pyarrow.csv.ReadOptions(column_names=self.headings, use_threads=threads),
                pyarrow.csv.ParseOptions(
                    delimiter=self.separator,
                    quote_char=self.text.quoted and '"',
                    newlines_in_values=self.text.quoted,
                    ignore_empty_lines=False,
                    invalid_row_handler=on_ragged,
                ),
                pyarrow.csv.ConvertOptions(
                    column_types=dict.fromkeys(wanted, pa.string()), include_columns=wanted, check_utf8=False
                ),
            )

    def _parse_ragged(self, wanted: Sequence[str]) -> Cells:
        """Arrow skips rows with too few or too many cells. They are put back in their places."""
        ragged: list[InvalidRow] = []

        def keep_for_later(row: InvalidRow) -> str:
            ragged.append(row)
            return "skip" if len(ragged) <= limits.ROWS // 10 else "error"

        try:
            even = self._parse(wanted, keep_for_later)
        except pa.ArrowInvalid as error:
            if self.text.quoted:
                self._check_quotes()
            raise InputError(
                "This does not look like a table: a row runs on for pages, or millions do not match the headings."
            ) from error
        rows = list(_split((row.text for row in ragged), self.separator, trim=False))
        places = np.array([row.number - 1 for row in ragged], int)
        overfull = [at for at, row in zip(places, rows, strict=True) if "".join(row[len(self.headings) :]).strip()]
        return Cells(_put_back(even, self._fitted(rows, wanted), places), overfull)

    def _fitted(self, rows: Grid, wanted: Sequence[str]) -> pa.Table:
        last = len(self.headings) - 1

        def cells(place: int) -> list[str]:
            if place == last:  # a last column of prose may hold the separator
                return [self.separator.join(filter(None, row[last:])) for row in rows]
            return [row[place] if place < len(row) else "" for row in rows]

        return pa.table({heading: pa.array(cells(self.headings.index(heading)), pa.string()) for heading in wanted})

    def _check_quotes(self) -> None:
        """A quote mark that is never closed would swallow the rows after it."""
        row = self.first_row
        try:
            for _ in csv.reader(self.text.lines(self.offset), delimiter=self.separator, strict=True):
                row += 1
        except csv.Error as error:
            raise InputError(f'Row {row:,} has a quote mark (") that is not closed. Remove it or close it.') from error


def _put_back(even: pa.Table, ragged: pa.Table, places: NDArray) -> pa.Table:
    joined = pa.concat_tables([even, ragged])
    if not len(places) or places[0] == even.num_rows:  # only a footer
        return joined
    is_ragged = np.zeros(joined.num_rows, bool)
    is_ragged[places] = True
    return joined.take(np.where(is_ragged, even.num_rows + is_ragged.cumsum(), (~is_ragged).cumsum()) - 1)
