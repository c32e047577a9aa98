"""Weekdays that are worse than the others, so that they are a pattern and never an alarm."""

from dataclasses import replace

import numpy as np

from qcanalysis.changes.counts import Counts
from qcanalysis.changes.inspections import Breakdown
from qcanalysis.changes.sampling import Floats
from qcanalysis.changes.screen import glance_at
from qcanalysis.changes.trend import Trend, find_trend
from qcanalysis.problems.cells import Indices, Mask
from qcanalysis.problems.own_past import own_rises
from qcanalysis.problems.problem import LEAST_RATIO, WEEKDAY, WEEKDAYS, Problem
from qcanalysis.problems.slices import weekday_of

_FEWEST_WEEKS = 3
_CLEAR = 4.0  # standard errors
_WORTH_A_LOOK = 1.5  # the same, for a weekday that went bad lately: its step passes for scatter


def weekday_pattern(trend: Trend) -> tuple[Floats, list[Problem]]:
    """How each period's rate is expected to differ for its weekday, and the weekdays that are clearly worse."""
    counts = trend.counts
    if not (counts.dated and counts.period == "day" and len(counts) >= 5 * _FEWEST_WEEKS):
        return np.ones(len(counts)), []
    weekday = weekday_of(counts.slots)
    ratio, errors = _weekday_ratios(weekday, counts.defective, np.maximum(trend.curve() * counts.inspected, 1e-9))
    odd, ordinary = errors > _CLEAR, np.median(ratio[weekday])
    stepped = [day for day in np.flatnonzero(errors > _WORTH_A_LOOK).tolist() if _steps_apart(trend, weekday == day)]
    rises = [rise for day in stepped for rise in _rises(counts, weekday, day)]
    relative = np.where(odd, ratio, ordinary)[weekday] if odd.any() else np.ones(len(counts))
    for rise in rises:
        odd[day := weekday[rise.start]] = False
        own = np.flatnonzero(weekday == day)
        relative[own] = np.where(
            np.isin(own, rise.periods), rise.rate / max(counts.take(weekday != day).pooled, 1e-12), 1
        )
    worse = odd & (ratio > LEAST_RATIO * ordinary)
    return relative, rises + (_measure(counts, worse, worse[weekday]) if worse.any() else [])


def _steps_apart(trend: Trend, periods: Mask) -> bool:
    """Whether these periods seem to have a step that the whole line does not, and so are worth the full model."""
    own = trend.counts.take(periods)
    at_one_level = np.ceil(own.inspected * trend.curve()[periods] / max(trend.counts.pooled, 1e-12)).astype(np.int64)
    return glance_at(replace(own, inspected=np.maximum(at_one_level, own.defective + 1))).log_odds > 0


def _rises(counts: Counts, weekday: Indices, day: int) -> list[Problem]:
    """Of a weekday that was like the others until then."""
    tables = (np.eye(7)[weekday] * values[:, None] for values in (counts.inspected, counts.defective))
    rises = list(own_rises(counts, Breakdown(WEEKDAY, WEEKDAYS, *tables), day, ((WEEKDAY, (WEEKDAYS[day],)),)))
    return rises if rises and rises[0].usual < LEAST_RATIO * counts.take(weekday != day).pooled else []


def _measure(counts: Counts, weekdays: Mask, periods: Mask) -> list[Problem]:
    """As standing, or as over where those days have come down to the others."""
    where = ((WEEKDAY, tuple(name for name, worse in zip(WEEKDAYS, weekdays, strict=True) if worse)),)
    trend, stop = find_trend(counts.take(periods)), len(counts)
    if trend.verdict == "better":
        fall = int(np.flatnonzero(periods)[trend.changes[-1].settled - 1]) + 1
        others = counts.take(~periods & (np.arange(stop) >= fall))
        stop = fall if others and trend.now.value < LEAST_RATIO * others.pooled else stop
    own, rest = (counts.take(np.flatnonzero(side[:stop])) for side in (periods, ~periods))
    goes_on = stop == len(counts)
    problem = Problem(
        where=where,
        mode=None,
        start=0,
        stop=stop,
        inspected=int(own.inspected.sum()),
        defective=int(own.defective.sum()),
        usual=rest.pooled,
        open=goes_on,
        standing=goes_on,
    )
    return [problem] * (problem.extra > 0)


def _weekday_ratios(weekday: Indices, defects: Indices, expected: Floats) -> tuple[Floats, Floats]:
    """Each weekday's defects over those expected, and its standard errors from the middle weekday.

    The scatter is measured within weekdays, so that one wild Monday makes no pattern.
    """
    days, exposure = np.bincount(weekday, minlength=7), np.bincount(weekday, expected, 7) + 1e-12
    ratio = (np.bincount(weekday, defects, 7) + 0.5) / (exposure + 0.5)
    fitted, freedom = expected * ratio[weekday], max(len(weekday) - 7, 1)
    excess = np.bincount(weekday, (defects - fitted) ** 2 * len(weekday) / freedom - fitted, 7)
    sizes = np.bincount(weekday, fitted**2, 7) + 1e-12
    wobble = np.maximum(excess / sizes, max(excess.sum() / sizes.sum(), 0))  # the variance of a day's log rate
    middle = np.median(ratio[days > 0])
    variance = 2 / ((ratio + middle) * exposure) + wobble * np.bincount(weekday, expected**2, 7) / exposure**2
    errors = np.sqrt(freedom * np.log1p(np.log(ratio / middle) ** 2 / variance / freedom))  # as in a t-test
    return ratio, errors * (days >= _FEWEST_WEEKS)
