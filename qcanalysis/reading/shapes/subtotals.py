"""Rows of daily counts that only add up other rows, found by their arithmetic whatever they are called."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from qcanalysis.reading.cells.labels import frequencies
from qcanalysis.reading.records import Labels

_ROWS = 100_000  # a longer table is no report laid out for reading
_FEWEST = 4
_MOST = 0.8


def find_subtotals(
    inspected: NDArray, defective: NDArray, undated: NDArray[np.bool_], attributes: Iterable[Labels]
) -> NDArray[np.bool_]:
    """A row may equal a sum by chance. It is a total if it has no date of its own, or if such rows run all through."""
    inspected, defective = np.nan_to_num(inspected), np.nan_to_num(defective)
    sizes = inspected[inspected > 0]
    if not 2 < len(sizes) <= _ROWS or sizes.max() < 2 * sizes.min():
        return np.zeros(len(inspected), bool)
    below = _sums_of_rows_above(inspected, defective)
    above = _sums_of_rows_above(inspected[::-1], defective[::-1])[::-1]
    for sums in (below, above):
        if np.count_nonzero(defective[sums]) >= _FEWEST and defective[sums].sum() > _MOST * defective[~sums].sum():
            return _with_those_alike(sums, attributes)
    return below & undated


def _sums_of_rows_above(inspected: NDArray, defective: NDArray) -> NDArray[np.bool_]:
    """The rows that equal the sum of the two or more rows before them, other such rows aside."""
    sums = np.zeros(len(inspected), bool)
    units = defects = 0.0
    rows_at = {(units, defects): 0}  # how many rows had been added when the running sums stood there
    for row, (size, count) in enumerate(zip(inspected.tolist(), defective.tolist(), strict=True)):
        if rows_at.get((units - size, defects - count), len(rows_at)) < len(rows_at) - 2:
            sums[row] = True
        else:
            units, defects = units + size, defects + count
            rows_at.setdefault((units, defects), len(rows_at))
    return sums


def _with_those_alike(sums: NDArray[np.bool_], attributes: Iterable[Labels]) -> NDArray[np.bool_]:
    """The total of a day with one shift adds up nothing, but is labelled like the other totals."""
    alike = [(frequencies(labels.take(sums)) > _MOST * frequencies(labels))[labels.codes] for labels in attributes]
    return np.logical_or.reduce([sums, *alike])


def find_overall(period: NDArray, labels: Labels, inspected: NDArray, defective: NDArray) -> NDArray[np.bool_]:
    """The rows of a "line" or "shift" that, period after period, has the sum of the others' counts."""
    if not 2 < len(labels.names) <= len(period) / _FEWEST or len(period) > _ROWS:
        return np.zeros(len(period), bool)
    period = np.unique(period, return_inverse=True)[1]
    units, defects = np.bincount(period, inspected)[period], np.bincount(period, defective)[period]
    half = (2 * inspected == units) & (2 * defective == defects)
    telling = frequencies(labels.take(defects > 0))
    sums = frequencies(labels.take(half & (defects > 0)))
    overall = (sums > _FEWEST) & (sums > 0.9 * telling)
    return overall[labels.codes] & half & (np.count_nonzero(overall) == 1)
