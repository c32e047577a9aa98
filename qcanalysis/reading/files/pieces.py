"""The rows of a delimited file, parsed a piece at a time.

Pieces are parsed side by side and packed at once, so the whole text is never in memory. An uneven row costs time only
in its own piece, and a long read can be stopped between two.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.csv
from numpy.typing import NDArray

from qcanalysis.reading import limits
from qcanalysis.reading.cells.labels import in_one_block
from qcanalysis.reading.errors import InputError
from qcanalysis.reading.files.packing import join_columns, pack
from qcanalysis.reading.files.quotes import QUOTE, end_of_rows, find_unclosed
from qcanalysis.reading.files.sheet import Cells
from qcanalysis.reading.files.text import Text, count_line_feeds
from qcanalysis.reading.files.uneven import even_out, restore_last_cells
from qcanalysis.reading.parallel import THREADS
from qcanalysis.reading.stopping import checkpoint

PIECE = 1 << 21  # bytes; smaller pieces cost more calls, and larger ones more memory for each thread
_USUAL_ROW = 4096  # bytes at most


@dataclass(frozen=True)
class Body:
    """The part of a file below its headings."""

    text: Text
    offset: int
    separator: str
    headings: tuple[str, ...]
    first_row: int  # its number in a spreadsheet


@dataclass(frozen=True, eq=False)
class _Parsed:
    columns: Mapping[str, pa.Array]
    rows: int
    overfull: NDArray[np.intp]


class _RowError(Exception):
    def __init__(self, row: int, problem: str) -> None:
        self.row, self.problem = row, problem  # the row within its piece, and what completes "Row 3 ..."


def parse_body(body: Body, types: Mapping[str, pa.DataType]) -> Cells:
    """The columns of these headings."""
    parts: dict[str, list[pa.Array]] = {heading: [] for heading in types}
    overfull, rows = [], 0
    with body.text.open() as file:
        for part in _parse_pieces(file, body, types):
            for heading, column in part.columns.items():
                parts[heading].append(column)
            overfull.append(part.overfull + rows)
            rows += part.rows
    return Cells(join_columns(parts, rows), np.concatenate(overfull) if overfull else ())


def _parse_pieces(file: BinaryIO, body: Body, types: Mapping[str, pa.DataType]) -> Iterator[_Parsed]:
    run = map if body.text.end <= PIECE else _map_on_threads
    rows = 0
    try:
        for part in run(lambda piece: _parse(piece, body, types), _pieces(file, body)):
            checkpoint()
            rows += part.rows
            limits.check(rows, limits.ROWS, "rows or more", "Export a shorter period.")
            yield part
    except _RowError as error:
        raise InputError(f"Row {body.first_row + rows + error.row:,} {error.problem}") from None


def _map_on_threads(parse: Callable[[bytes], _Parsed], pieces: Iterable[bytes]) -> Iterator[_Parsed]:
    """Unlike the pool's own map, this reads only a few pieces ahead."""
    with ThreadPoolExecutor(THREADS) as pool:
        pending: deque[Future[_Parsed]] = deque()
        for piece in pieces:
            pending.append(pool.submit(parse, piece))
            if len(pending) > 2 * THREADS:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)


def _pieces(file: BinaryIO, body: Body) -> Iterator[bytes]:
    """Whole rows, ending in a line feed. A row past the limit ends the pieces, with as much as was read of it."""
    start = body.offset
    size = _to_end_of_line(file, start)
    while start < body.text.end:
        file.seek(start)
        piece = file.read(min(size, body.text.end - start))
        if len(piece) < size or start + size == body.text.end:
            yield _finished(piece, body.separator)
            return
        if end := end_of_rows(piece, body.separator):
            yield piece[:end]
            start += end
            size = _to_end_of_line(file, start)
        elif size <= limits.ROW_BYTES:
            size = min(2 * size, limits.ROW_BYTES + 1)
        else:
            yield piece + b"\n"
            return


def _to_end_of_line(file: BinaryIO, start: int) -> int:
    """The size of a piece that most likely ends with a row, and so need not be copied to cut it short."""
    file.seek(start + PIECE)
    return PIECE + len(file.readline(_USUAL_ROW))


def _finished(piece: bytes, separator: str) -> bytes:
    """The last row may lack its line feed, or its closing quote."""
    piece = piece if piece.endswith(b"\n") else piece + b"\n"
    is_last_line_in_quotes = piece.count(b"\n", end_of_rows(piece, separator)) == 1
    return piece.rstrip(b"\r\n") + b'"\n' if is_last_line_in_quotes else piece


def _parse(piece: bytes, body: Body, types: Mapping[str, pa.DataType]) -> _Parsed:
    if len(piece) > limits.ROW_BYTES + 1:
        if piece.count(b"\n") > 1:
            _check_quotes(piece, body)
        raise _RowError(0, f"is too long: the limit is {limits.ROW_BYTES:,} bytes. Check that this is a table.")
    has_quotes, overfull = QUOTE in piece, np.zeros(0, np.intp)
    try:
        columns = _read_csv(pa.py_buffer(piece), body, [*types], has_quotes)
    except pa.ArrowInvalid:  # some row has more or fewer cells than there are headings
        columns, overfull = _parse_uneven(piece, body, [*types])
    rows = len(next(iter(columns.values())))
    if has_quotes and rows < count_line_feeds(piece):
        _check_quotes(piece, body)
    return _Parsed({heading: pack(columns[heading], wanted) for heading, wanted in types.items()}, rows, overfull)


def _check_quotes(piece: bytes, body: Body) -> None:
    if QUOTE in piece and (row := find_unclosed(piece, body.separator, len(body.headings))) is not None:
        raise _RowError(row, 'has a quote mark (") that is not closed. Remove it or close it.')


def _parse_uneven(piece: bytes, body: Body, wanted: list[str]) -> tuple[dict[str, pa.Array], NDArray[np.intp]]:
    if end_of_rows(piece, body.separator) < len(piece):  # rows cannot be evened out if the last has no end
        _check_quotes(piece, body)
    evened = even_out(piece, body.separator, len(body.headings))
    columns = _read_csv(evened.text, body, wanted, QUOTE in piece)
    if (last := body.headings[-1]) in columns:
        columns[last] = restore_last_cells(columns[last], evened, body.separator)
    return columns, np.flatnonzero(evened.overfull)


def _read_csv(text: pa.Buffer, body: Body, wanted: list[str], has_quotes: bool) -> dict[str, pa.Array]:
    table = pyarrow.csv.read_csv(
        pa.BufferReader(text),
        pyarrow.csv.ReadOptions(column_names=body.headings, use_threads=False, block_size=text.size + 1),
        pyarrow.csv.ParseOptions(delimiter=body.separator, newlines_in_values=has_quotes, ignore_empty_lines=False),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(wanted, pa.string()), include_columns=wanted, check_utf8=False
        ),
    )
    return dict(zip(wanted, map(in_one_block, table.columns), strict=True))
