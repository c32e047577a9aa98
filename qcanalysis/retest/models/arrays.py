"""Counting and indexing over many units at once."""

import numpy as np
from numpy.typing import NDArray


def next_after(marked: NDArray[np.intp], rows: NDArray[np.int64], end: int) -> NDArray[np.int64]:
    """For each of the `rows`, the first of the sorted `marked` rows that comes after it, or `end` if none does."""
    return np.append(marked, end)[marked.searchsorted(rows, "right")]


def unroll(lengths: NDArray[np.integer]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """An entry for each step of each item: the item, and the step from 0. [2, 1] gives [0, 0, 1] and [0, 1, 0]."""
    item = np.repeat(np.arange(len(lengths)), lengths)
    item_starts = lengths.cumsum() - lengths
    return item, np.arange(len(item)) - item_starts[item]


def cross_count(row: NDArray, column: NDArray, rows: int, columns: int) -> NDArray[np.int64]:
    """A table of how often each pair of row and column occurs."""
    cells = row.astype(np.int64, copy=False) * columns + column
    return np.bincount(cells, minlength=rows * columns).reshape(rows, columns)


def count_reaching(mode: NDArray[np.int64], last: NDArray[np.int64], modes: int, attempts: int) -> NDArray[np.int64]:
    """Units by mode and attempt. Each is counted at every attempt from 1 up to its `last`."""
    ended_at = cross_count(mode, np.minimum(last, attempts), modes, attempts + 1)[:, 1:]
    return np.cumsum(ended_at[:, ::-1], axis=1)[:, ::-1]
