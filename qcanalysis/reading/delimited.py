"""CSV and other text files."""

import codecs
import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import charset_normalizer
import numpy as np
import pyarrow as pa
import pyarrow.csv

from qcanalysis.reading import limits
from qcanalysis.reading.errors import InputError, Question
from qcanalysis.reading.sheet import HEAD_ROWS, TITLE_ROWS, Cells, Grid, Sheet, fit, lay_out, sheet_of_rows

ENCODINGS = {
    "utf_8": "Unicode (UTF-8)",
    "utf_16": "Unicode (UTF-16)",
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1254": "Turkish",
    "gb18030": "Simplified Chinese",
    "cp950": "Traditional Chinese",
    "cp932": "Japanese",
    "cp949": "Korean",
    "cp874": "Thai",
    "cp1258": "Vietnamese",
}
# A file of figures holds too little text to tell more than these apart.
_GUESSED = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252", "gb18030", "cp932"]
_HEAD_BYTES = 1 << 20
_SEPARATORS = ("\t", ";", "|", ",")  # of two that fit equally, the comma is the likelier to be part of a number
_SPACED_CELLS = (
    re.compile(r"\S+(?: \S+)*"),  # aligned columns
    re.compile(r'"[^"]*"|\d[\d./-]{5,9} \d\d?:[\d:.]+(?: [AP]M)?|\S+'),
)


def open_text(name: str, content: bytes, encoding: str | None) -> Sheet:
    encoding = encoding or _guess_encoding(content)
    content = _as_utf8(content, encoding)
    lines = list(itertools.islice(_lines(content[:_HEAD_BYTES]), TITLE_ROWS + HEAD_ROWS))
    separator = _find_separator(lines)
    if isinstance(separator, str) and not re.search(rf'{re.escape(separator)} +"', "".join(lines)):
        return replace(_open_delimited(name, content, lines, separator), encoding=encoding)
    limits.check(content.count(b"\n"), limits.ROWS // 10, "rows of space-separated text", "Save the file as CSV.")
    return replace(sheet_of_rows(name, list(_split(_lines(content), separator))), encoding=encoding)


def _guess_encoding(content: bytes) -> str:
    sample = content[:4096] if content.isascii() else content
    guess = charset_normalizer.from_bytes(sample, cp_isolation=_GUESSED, threshold=1).best()
    if guess is None:
        raise _ask_encoding("This does not look like a text file, or its encoding is an unusual one.")
    return guess.encoding


def _ask_encoding(problem: str) -> InputError:
    choices = tuple((label, encoding) for encoding, label in ENCODINGS.items())
    question = Question("encoding", "Which alphabet is the file written in?", choices)
    return InputError(f"{problem} Choose its encoding, or save it as CSV UTF-8.", question)


def _as_utf8(content: bytes, encoding: str) -> bytes:
    try:
        if codecs.lookup(encoding).name != "utf-8" or not content.isascii():
            content = content.decode(encoding).encode().removeprefix(codecs.BOM_UTF8)
    except (LookupError, ValueError) as error:
        raise _ask_encoding(f'The file cannot be read in the encoding "{encoding}".') from error
    content = content.rstrip(b"\0\x1a")  # left by loggers and by DOS
    if content.count(b"\0", 0, 4096) > 8:
        raise _ask_encoding("This does not look like a text file.")
    return content.replace(b"\r\r\n", b"\n") if b"\r\r\n" in content[:4096] else content


def _lines(content: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(content), encoding="utf-8", errors="ignore", newline="")


def _split(lines: Iterable[str], separator: str | re.Pattern[str]) -> Iterator[list[str]]:
    if not isinstance(separator, str):
        yield from ([cell.strip('"') for cell in separator.findall(line)] for line in lines)
        return
    try:
        yield from csv.reader(lines, delimiter=separator, skipinitialspace=True)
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
    headings, start, head = lay_out(rows)
    offset = len("".join(lines[: len(lines) - lines_left[start]]).encode())
    body = _Body(content, offset, separator, headings, start + 1)
    size = len(content) * len(rows) // len("".join(lines).encode())
    return Sheet(name, headings, head, start + 1, size, body.load)


@dataclass(frozen=True)
class _Body:
    content: bytes
    offset: int
    separator: str
    headings: tuple[str, ...]
    first_row: int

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
        rows = [next(_split([row.text], self.separator), []) for row in ragged]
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
