"""The units that were retested until they passed. Any faulty unit that passed that way is among them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from qcanalysis.reading.records import NOT_REPAIRED, PASSED, Measurements
from qcanalysis.retest.models.arrays import next_after
from qcanalysis.retest.models.failed import passes_after_a_failure
from qcanalysis.retest.models.histories import Histories


@dataclass(frozen=True, eq=False)
class UntouchedPasses:
    """One entry per history."""

    history: NDArray[np.int64]
    pass_row: NDArray[np.int64]
    failures: NDArray[np.int64]  # just before that pass


def after_first_failure(histories: Histories) -> UntouchedPasses:
    units = histories.failed.take(histories.failed.passed_untouched)
    return UntouchedPasses(units.history, units.last_row, units.tests - 1)


def after_later_failure(histories: Histories) -> UntouchedPasses:
    """Of the other units, those that passed, failed, and then passed again with no repair."""
    log, failed = histories.log, histories.failed
    history, failure_row = histories.relapses
    pass_row = next_after(passes_after_a_failure(log.mode.codes != PASSED), failure_row, len(log.mode.codes))
    counted_already = np.isin(history, failed.history[failed.passed_untouched], kind="table")
    chosen = (pass_row < log.starts[history + 1]) & ~counted_already
    if log.repair:
        repair_row = next_after(np.flatnonzero(log.repair.codes != NOT_REPAIRED), failure_row, len(log.mode.codes))
        chosen &= pass_row < repair_row
    history, earliest = np.unique(history[chosen], return_index=True)
    return UntouchedPasses(history, pass_row[chosen][earliest], (pass_row - failure_row)[chosen][earliest])


def margins(measured: Measurements, rows: NDArray) -> NDArray[np.float64]:
    """How far inside its nearer limit each reading lies, as a share of the tolerance, or of a lone limit's size."""
    value, low, high = measured.value[rows], measured.low[rows], measured.high[rows]
    scale = np.where(np.isnan(high - low), np.abs(np.fmin(low, high)), high - low)
    return np.fmin(value - low, high - value) / np.where(scale > 0, scale, np.nan)


def pass_margins(measured: Measurements, pass_row: NDArray[np.int64]) -> NDArray[np.float64]:
    """The margin of each pass, or NaN unless the test before it failed on this same reading."""
    at_pass = margins(measured, pass_row)
    same_reading = (margins(measured, pass_row - 1) <= 0) & same_limits(measured, pass_row, pass_row - 1)
    return np.where(same_reading & (at_pass >= 0), at_pass, np.nan)


def same_limits(measured: Measurements, rows: NDArray, others: NDArray) -> NDArray[np.bool_]:
    low, high = (
        np.isclose(limit[rows], limit[others], atol=0, equal_nan=True) for limit in (measured.low, measured.high)
    )
    return low & high
