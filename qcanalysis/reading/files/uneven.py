"""Rows of different lengths made equal, as Arrow parses only those.

A short row gets separators added. What a long row has beyond its last heading, its surplus, joins its last cell.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from qcanalysis.reading.files.quotes import LINE_FEED, QUOTE, RETURN, find_quotes

_HIDDEN = "\x1f"  # stands for a separator within a surplus


@dataclass(frozen=True, eq=False)
class Evened:
    text: pa.Buffer
    long: NDArray[np.bool_]  # the rows that had a surplus
    overfull: NDArray[np.bool_]  # those whose surplus was more than blank cells


def even_out(text: bytes, separator: str, width: int) -> Evened:
    """`text` is whole rows."""
    data, cell_ends = np.frombuffer(text, np.uint8), _cell_ends(text, separator)
    last_cells = np.flatnonzero(data.take(cell_ends) != ord(separator))
    cells, row_ends = np.diff(last_cells, prepend=-1), cell_ends[last_cells]
    short, long, overfull = cells < width, cells > width, np.zeros(len(cells), bool)
    if long.any():
        surplus_starts = cell_ends[(last_cells - cells + width)[long]]
        data, overfull[long] = _hide_surplus(data, surplus_starts, row_ends[long], separator)
    return Evened(_add_separators(data, row_ends[short], width - cells[short], separator), long, overfull)


def restore_last_cells(column: pa.Array, evened: Evened, separator: str) -> pa.Array:
    """With their own separators again, as a last column of prose may hold them, but without blank cells after them."""
    if not evened.long.any():
        return column
    column = pc.ascii_rtrim(column, _HIDDEN)
    if not evened.overfull.any():
        return column
    texts = pc.ascii_rtrim(column.filter(evened.overfull), f" \t{_HIDDEN}")
    return pc.replace_with_mask(column, evened.overfull, pc.replace_substring(texts, _HIDDEN, separator))


def _cell_ends(text: bytes, separator: str) -> NDArray[np.intp]:
    """The place of the separator or line end after each cell."""
    data = np.frombuffer(text, np.uint8)
    ends = data == LINE_FEED
    if RETURN in text:
        returns = data == RETURN
        ends[1:] &= ~returns[:-1]
        ends |= returns
    ends |= data == ord(separator)
    return find_quotes(text, separator).outside(np.flatnonzero(ends))


def _hide_surplus(
    data: NDArray[np.uint8], starts: NDArray, ends: NDArray, separator: str
) -> tuple[NDArray[np.uint8], NDArray[np.bool_]]:
    """The text with nothing in these spans that would end a cell, and whether each holds more than blank cells."""
    harmless = np.arange(256, dtype=np.uint8)
    harmless[[QUOTE, LINE_FEED, RETURN]] = ord(" ")
    harmless[ord(separator)] = ord(_HIDDEN)
    lengths = ends - starts
    offsets = lengths.cumsum() - lengths
    places = np.arange(lengths.sum()) + np.repeat(starts - offsets, lengths)
    surplus = harmless.take(data.take(places))
    is_filled = np.logical_or.reduceat(surplus > ord(" "), offsets)
    data = data.copy()
    data[places] = np.where(np.repeat(is_filled, lengths), surplus, ord(_HIDDEN))
    return data, is_filled


def _add_separators(data: NDArray[np.uint8], places: NDArray, counts: NDArray, separator: str) -> pa.Buffer:
    """So many at each place. Arrow's join does this several times quicker than np.insert."""
    if not len(places):
        return pa.py_buffer(data)
    bounds = np.r_[0, places, len(data)].astype(np.int32)
    stretches = pa.Array.from_buffers(pa.binary(), len(bounds) - 1, [None, pa.py_buffer(bounds), pa.py_buffer(data)])
    runs = pa.array([separator.encode() * count for count in range(counts.max() + 1)], pa.binary())
    joined = pc.binary_join_element_wise(stretches, runs.take(np.r_[counts, 0]), b"")
    return joined.buffers()[2][: len(data) + counts.sum()]
