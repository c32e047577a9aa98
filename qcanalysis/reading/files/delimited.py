"""CSV and other text files as sheets. Only the top and a sample are read here; the rows are loaded when needed."""

import itertools
import operator
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa

from qcanalysis.reading import limits
from qcanalysis.reading.files import pieces
from qcanalysis.reading.files.grid import separator_within_cells, sheet_of_rows
from qcanalysis.reading.files.headings import TOP_ROWS, read_top
from qcanalysis.reading.files.packing import choose_type
from qcanalysis.reading.files.pieces import Body, parse_body
from qcanalysis.reading.files.quotes import may_span_lines
from qcanalysis.reading.files.separators import Separator, find_separator, split_lines
from qcanalysis.reading.files.sheet import RUN_ROWS, RUNS, Cells, Grid, Sheet, sheet_of_cells, squared
from qcanalysis.reading.files.sideways import lies_sideways
from qcanalysis.reading.files.tester_reports import refuse_blocks
from qcanalysis.reading.files.text import Text

_SMALL = 4_000_000  # bytes; up to here, one quoted cell of many lines could swamp a sample of lines
_WORTH_PACKING = 50_000  # bytes; so few, as a year of daily logs is as large as one large log
_LIST_BYTES = 15  # of memory for each byte of text that is split into Python's lists


def open_text(name: str, text: Text) -> Sheet:
    lines = _top_lines(text)
    refuse_blocks(lines)
    separator = find_separator(lines)
    if isinstance(separator, str) and not _has_spaces_before_quotes(lines, separator):
        sheet = _open_delimited(name, text, lines, separator)
    else:
        sheet = _open_as_lists(name, text, separator)
    return replace(sheet, encoding=text.encoding)


def _top_lines(text: Text) -> list[str]:
    with text.open() as file:
        lines = itertools.islice(iter(partial(file.readline, limits.ROW_BYTES), b""), TOP_ROWS)
        return [line.decode(errors="ignore") for line in b"".join(lines).splitlines(keepends=True)]


def _has_spaces_before_quotes(lines: Sequence[str], separator: str) -> bool:
    """As in `1, "a, b"`, where Arrow would take the quote marks for plain text."""
    return bool(re.search(rf'{re.escape(separator)} +"', "".join(lines)))


def _open_as_lists(name: str, text: Text, separator: Separator) -> Sheet:
    """The slow way, for what Arrow cannot parse."""
    limits.check(text.line_feeds, limits.SPACED_ROWS, "rows of space-separated text", "Save the file as CSV.")
    limits.check_memory(_LIST_BYTES * text.end, "this space-separated text")
    return sheet_of_rows(name, list(split_lines(text.lines(), separator)))


def _open_delimited(name: str, text: Text, lines: Sequence[str], separator: str) -> Sheet:
    rows, lines_before = _split_top(lines, separator)
    if lies_sideways(rows) or separator_within_cells(rows):
        return _open_as_lists(name, text, separator)
    headings, start, head, problem = read_top(rows)
    if problem:
        raise problem
    offset = text.start + len("".join(lines[: lines_before[start]]).encode())
    body = Body(text, offset, separator, headings, first_row=start + 1)
    if text.end <= _SMALL and _has_cells_of_several_lines(text):
        return sheet_of_cells(name, parse_body(body, dict.fromkeys(headings, pa.string())), head, body.first_row)
    limits.check(text.line_feeds - start, limits.ROWS, "rows", "Export a shorter period.")
    sample = partial(_sample_lines, body)
    return Sheet(
        name=name,
        headings=headings,
        head=head,
        first_row=body.first_row,
        size=text.line_feeds,
        load=partial(_load, body, head, sample),
        sample=sample,
    )


def _split_top(lines: Sequence[str], separator: str) -> tuple[list[list[str]], list[int]]:
    """The rows, and how many lines come before each. A quoted cell may hold line breaks."""
    unread = iter(lines)
    rows, lines_before = [], [0]
    for row in split_lines(unread, separator):
        rows.append(row)
        lines_before.append(len(lines) - operator.length_hint(unread))
    return rows, lines_before


def _has_cells_of_several_lines(text: Text) -> bool:
    with text.open() as file:
        return may_span_lines(file.read(text.end))


def _load(body: Body, head: Grid, sample: Callable[[int], Grid], wanted: Sequence[str]) -> Cells:
    if body.text.end <= _WORTH_PACKING:
        return parse_body(body, dict.fromkeys(wanted, pa.string()))
    rows = sample(RUNS) if body.text.end > pieces.PIECE else head
    places = {heading: body.headings.index(heading) for heading in wanted}
    return parse_body(body, {heading: choose_type([row[place] for row in rows]) for heading, place in places.items()})


def _sample_lines(body: Body, runs: int) -> Grid:
    """Runs of rows, evenly spaced from the first row to the last."""
    run_bytes = RUN_ROWS * body.text.end / max(body.text.line_feeds, 1)
    rows: list[list[str]] = []
    with body.text.open() as file:
        file.seek(body.offset)
        for start in np.linspace(body.offset, body.text.end - run_bytes, runs).astype(int).tolist():
            if start > file.tell():
                file.seek(start - 1)
                file.readline()  # the rest of a row
            run = b"".join(itertools.islice(file, RUN_ROWS)).splitlines()
            rows += split_lines((line.decode(errors="ignore") for line in run), body.separator)
    return squared(rows, len(body.headings))
