"""Weekdays that are always worse, or better, so that they are a pattern and never an alarm."""

import numpy as np

from qcanalysis.changes.counts import Counts
from qcanalysis.changes.sampling import Floats
from qcanalysis.changes.trend import Trend
from qcanalysis.problems.cells import Indices, Mask
from qcanalysis.problems.problem import LEAST_RATIO, WEEKDAY, WEEKDAYS, Problem
from qcanalysis.problems.slices import weekday_of

_FEWEST_WEEKS = 3
_CLEAR = 4.0  # standard errors
_SHARED_DAYS = 4  # how many days' worth of the scatter of all weekdays goes into the estimate for one


def weekday_pattern(trend: Trend) -> tuple[Floats, list[Problem]]:
    """How each period's rate is expected to differ for its weekday, and the weekdays that are clearly worse."""
    counts = trend.counts
    if not (counts.dated and counts.period == "day" and len(counts) >= 5 * _FEWEST_WEEKS):
        return np.ones(len(counts)), []
    weekday = weekday_of(counts.slots)
    ratio, errors = _weekday_ratios(weekday, counts.defective, np.maximum(trend.curve() * counts.inspected, 1e-9))
    odd = np.abs(errors) > _CLEAR
    if not odd.any():
        return np.ones(len(counts)), []
    ordinary = np.median(ratio[weekday])
    worse = odd & (ratio > LEAST_RATIO * ordinary)
    return np.where(odd, ratio, ordinary)[weekday], _measure(counts, worse, worse[weekday]) if worse.any() else []


def _measure(counts: Counts, weekdays: Mask, periods: Mask) -> list[Problem]:
    own, usual = counts.take(periods), counts.take(~periods).pooled
    where = ((WEEKDAY, tuple(name for name, worse in zip(WEEKDAYS, weekdays, strict=True) if worse)),)
    sums = int(own.inspected.sum()), int(own.defective.sum())
    problem = Problem(where, None, 0, len(counts), *sums, usual, open=True, standing=True)
    return [problem] * (problem.extra > 0)


def _weekday_ratios(weekday: Indices, defects: Indices, expected: Floats) -> tuple[Floats, Floats]:
    """Each weekday's defects over those expected, and its standard errors from the middle weekday.

    The scatter is measured within weekdays, so that one wild Monday makes no pattern.
    """
    days, exposure = np.bincount(weekday, minlength=7), np.bincount(weekday, expected, 7)
    ratio = (np.bincount(weekday, defects, 7) + 0.5) / (exposure + 0.5)
    fitted = expected * ratio[weekday]
    squares = np.bincount(weekday, (defects - fitted) ** 2 / np.maximum(fitted, 0.5), 7)
    shared = max(squares.sum() / max(len(weekday) - 7, 1), 1)
    scatter = np.maximum((squares + _SHARED_DAYS * shared) / (days - 1 + _SHARED_DAYS), shared)
    errors = 2 * (np.sqrt(ratio) - np.sqrt(np.median(ratio[days > 0]))) * np.sqrt(exposure / scatter)
    return ratio, errors * (days >= _FEWEST_WEEKS)
