"""Rows of different lengths made equal, as Arrow parses only those."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from qcanalysis.reading.files.quotes import LINE_FEED, QUOTE, RETURN, find_quotes

_HIDDEN = "\x1f"  # stands for a separator within a row's surplus


def even_out(text: bytes, separator: str, width: int) -> pa.Buffer:
    """Every row with `width` cells and one more, which holds all that the row has beyond them."""
    data = np.frombuffer(text, np.uint8)
    marks = _cell_ends(text, separator)
    last_cells = np.flatnonzero(data[marks] != ord(separator))
    cells, row_ends = np.diff(last_cells, prepend=-1), marks[last_cells]
    if len(long := np.flatnonzero(cells > width)):
        data = _as_one_cell(data, marks[last_cells[long] - cells[long] + width] + 1, row_ends[long], separator)
    # Each of these starts with the line end of the row before, so what is joined to it comes before its own.
    offsets = np.r_[0, row_ends, len(data)].astype(np.int32)
    rows = pa.Array.from_buffers(pa.binary(), len(offsets) - 1, [None, pa.py_buffer(offsets), pa.py_buffer(data)])
    missing = np.r_[np.maximum(width + 1 - cells, 0), 0]
    paddings = pa.array([separator.encode() * count for count in range(missing.max() + 1)], pa.binary())
    return pc.binary_join_element_wise(rows, paddings.take(missing), b"").buffers()[2][: len(data) + missing.sum()]


def read_surplus(surplus: pa.Array, separator: str) -> tuple[NDArray[np.bool_], pa.Array]:
    """The rows whose surplus holds anything, and for those its text, from its first separator on."""
    trimmed = pc.ascii_rtrim(surplus, f" \t{_HIDDEN}")
    filled = pc.not_equal(trimmed, "")
    texts = pc.binary_join_element_wise("", pc.replace_substring(trimmed.filter(filled), _HIDDEN, separator), separator)
    return filled.to_numpy(zero_copy_only=False), texts


def _cell_ends(text: bytes, separator: str) -> NDArray[np.intp]:
    data = np.frombuffer(text, np.uint8)
    ends = data == LINE_FEED
    if RETURN in text:
        returns = data == RETURN
        ends[1:] &= ~returns[:-1]
        ends |= returns
    ends |= data == ord(separator)
    return find_quotes(text, separator).outside(np.flatnonzero(ends))


def _as_one_cell(data: NDArray[np.uint8], starts: NDArray, ends: NDArray, separator: str) -> NDArray[np.uint8]:
    harmless = np.arange(256, dtype=np.uint8)
    harmless[[QUOTE, LINE_FEED, RETURN]], harmless[ord(separator)] = ord(" "), ord(_HIDDEN)
    lengths = np.diff(np.column_stack([starts, ends]).ravel(), prepend=0, append=len(data))
    within = np.repeat(np.arange(len(lengths)) % 2 == 1, lengths)
    data = data.copy()
    data[within] = harmless[data[within]]
    return data
