"""CSV and other text files."""

import csv
import itertools
import operator
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa

from qcanalysis.reading import limits
from qcanalysis.reading.errors import InputError
from qcanalysis.reading.files import pieces
from qcanalysis.reading.files.grid import sheet_of_rows
from qcanalysis.reading.files.headings import HEAD_ROWS, TITLE_ROWS, lay_out, lies_sideways
from qcanalysis.reading.files.packing import choose_type
from qcanalysis.reading.files.pieces import Body, parse_body
from qcanalysis.reading.files.sheet import RUN_ROWS, RUNS, Cells, Grid, Sheet, sheet_of_cells, squared
from qcanalysis.reading.files.tester_reports import refuse_blocks
from qcanalysis.reading.files.text import Text

csv.field_size_limit(max(csv.field_size_limit(), limits.ROW_BYTES))

_SEPARATORS = ("\t", ";", "|", ",")  # of two that fit equally, the comma is the likelier to be part of a number
_SPACED_CELLS = (
    re.compile(r"\S+(?: \S+)*"),  # aligned columns
    re.compile(r'"[^"]*"|\d[\d./-]{5,9} \d\d?:[\d:.]+(?: [AP]M)?|\S+'),
)
_PARSED_WHOLE = 4_000_000  # bytes; up to here, one quoted cell of many lines could swamp a sample of lines
_WORTH_PACKING = 50_000  # bytes; a year of daily logs is as large as one large log
_LIST_BYTES = 15  # of memory for each byte of text that is split into Python's lists


def open_text(name: str, text: Text) -> Sheet:
    lines = _top_lines(text)
    refuse_blocks(lines)
    separator = _find_separator(lines)
    if isinstance(separator, str) and not re.search(rf'{re.escape(separator)} +"', "".join(lines)):
        return replace(_open_delimited(name, text, lines, separator), encoding=text.encoding)
    limits.check(text.count_lines(), limits.ROWS // 10, "rows of space-separated text", "Save the file as CSV.")
    limits.check_memory(_LIST_BYTES * text.size, "this space-separated text")
    return replace(sheet_of_rows(name, list(_split(text.lines(), separator))), encoding=text.encoding)


def _top_lines(text: Text) -> list[str]:
    with text.open() as file:
        lines = itertools.islice(iter(partial(file.readline, limits.ROW_BYTES), b""), TITLE_ROWS + HEAD_ROWS)
        return [part.decode(errors="ignore") for line in lines for part in line.splitlines(keepends=True)]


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
        rows = list(_split(lines, separator))
        widths = Counter(width for width in map(len, rows) if width > 1)
        return (widths.total() + max(widths.values(), default=0)) / (2 * len(rows) or 1)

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
        return sheet_of_rows(name, list(_split(text.lines(), separator)))
    headings, start, head = lay_out(rows)
    body = Body(text, len("".join(lines[: lines_read[start]]).encode()), separator, headings, start + 1)
    if text.size <= _PARSED_WHOLE and text.has_quotes():
        return sheet_of_cells(name, parse_body(body, dict.fromkeys(headings, pa.string())), head, start + 1)
    size = text.estimate_lines()
    if size > limits.ROWS / 2:
        limits.check(text.count_lines() - start, limits.ROWS, "rows", "Export a shorter period.")
    sample = partial(_sample_lines, body, text.size / max(size, 1))
    return Sheet(name, headings, head, start + 1, size, partial(_load, body, head, sample), sample)


def _load(body: Body, head: Grid, sample: Callable[[int], Grid], wanted: Sequence[str]) -> Cells:
    types = dict.fromkeys(wanted, pa.string())
    if body.text.size > _WORTH_PACKING:
        rows = sample(RUNS) if body.text.size > pieces.PIECE else head
        types = {heading: choose_type([row[body.headings.index(heading)] for row in rows]) for heading in wanted}
    return parse_body(body, types)


def _sample_lines(body: Body, row_bytes: float, runs: int) -> Grid:
    rows: list[list[str]] = []
    starts = np.linspace(body.offset, body.text.size - RUN_ROWS * row_bytes, runs).astype(int).tolist()
    with body.text.open(body.offset) as file:
        for start in starts:
            if start > file.tell():
                file.seek(start - 1)
                file.readline()  # the rest of a row
            run = b"".join(itertools.islice(file, RUN_ROWS)).splitlines()
            rows += _split((line.decode(errors="ignore") for line in run), body.separator)
    return squared(rows, len(body.headings))
