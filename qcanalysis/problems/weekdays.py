"""Weekdays that are worse than the others, so that they are a pattern and never an alarm."""

from dataclasses import replace

import numpy as np

from qcanalysis.changes.counts import Counts
from qcanalysis.changes.sampling import Floats
from qcanalysis.changes.step_scan import step_log_odds
from qcanalysis.changes.trend import Trend
from qcanalysis.problems.cells import Indices, Mask, weekday_cells
from qcanalysis.problems.local import search_slices
from qcanalysis.problems.problem import LEAST_RATIO, WEEKDAY, WEEKDAYS, Problem
from qcanalysis.problems.slices import weekday_of

_FEWEST_WEEKS = 3
_CLEAR = 4.0  # standard errors from the middle weekday
_WORTH_A_LOOK = 1.5  # the same, for a weekday that went bad lately: its step passes for scatter
_STEP_ODDS = 2.0  # the log odds of a step, by a quick look, below which the full search would confirm none


def weekday_pattern(trend: Trend) -> tuple[Floats, list[Problem]]:
    """How each period's rate is expected to differ for its weekday, and the weekdays that are clearly worse."""
    counts = trend.counts
    if not (counts.dated and counts.period == "day" and len(counts) >= 5 * _FEWEST_WEEKS):
        return np.ones(len(counts)), []
    weekday, expected = weekday_of(counts.slots), np.maximum(trend.curve() * counts.inspected, 1e-9)
    ratio, errors = _weekday_ratios(weekday, counts.defective, expected)
    differs, middle = errors > _CLEAR, np.median(ratio[weekday])
    relative = np.where(differs, ratio / middle, 1)[weekday]
    changed = any(_seems_to_step(trend, weekday == day) for day in np.flatnonzero(errors > _WORTH_A_LOOK))
    spells = _spells(trend) if changed else []
    for spell in spells:
        days, during = np.isin(WEEKDAYS, spell.where[0][1]), np.isin(np.arange(len(counts)), spell.periods)
        differs &= ~days
        for side in filter(np.any, (days[weekday] & during, days[weekday] & ~during)):
            relative[side] = (counts.defective[side].sum() + 0.5) / (expected[side].sum() + 0.5) / middle
    return relative, spells + _standing(counts, differs & (ratio > LEAST_RATIO * middle), weekday)


def _seems_to_step(trend: Trend, periods: Mask) -> bool:
    """A quick look at whether these periods have a step that the whole line does not."""
    own = trend.counts.take(periods)
    at_one_level = np.ceil(own.inspected * trend.curve()[periods] / max(trend.counts.pooled, 1e-12)).astype(np.int64)
    return step_log_odds(replace(own, inspected=np.maximum(at_one_level, own.defective + 1))) > _STEP_ODDS


def _spells(trend: Trend) -> list[Problem]:
    """Weekdays that went bad or were mended within the data. They take turns, and are searched as products that do."""
    problems = search_slices(weekday_cells(trend.counts), trend).problems
    return [problem for problem in problems if not (problem.standing or problem.early)]


def _standing(counts: Counts, worse: Mask, weekday: Indices) -> list[Problem]:
    if not worse.any():
        return []
    own = counts.take(worse[weekday])
    problem = Problem(
        where=((WEEKDAY, tuple(WEEKDAYS[day] for day in np.flatnonzero(worse))),),
        mode=None,
        start=0,
        stop=len(counts),
        inspected=int(own.inspected.sum()),
        defective=int(own.defective.sum()),
        usual=counts.take(~worse[weekday]).pooled,
        open=True,
        standing=True,
    )
    return [problem] if problem.extra > 0 else []


def _weekday_ratios(weekday: Indices, defects: Indices, expected: Floats) -> tuple[Floats, Floats]:
    """Each weekday's defects over those expected, and its standard errors from the middle weekday."""
    days, exposure = np.bincount(weekday, minlength=7), np.bincount(weekday, expected, 7) + 1e-12
    ratio = (np.bincount(weekday, defects, 7) + 0.5) / (exposure + 0.5)
    middle, freedom = np.median(ratio[days > 0]), max(len(weekday) - 7, 1)
    scatter = _scatter_within(weekday, defects, expected * ratio[weekday], freedom)
    variance = 2 / ((ratio + middle) * exposure) + scatter * np.bincount(weekday, expected**2, 7) / exposure**2
    errors = np.sqrt(freedom * np.log1p(np.log(ratio / middle) ** 2 / variance / freedom))  # as in a t-test
    return ratio, errors * (days >= _FEWEST_WEEKS)


def _scatter_within(weekday: Indices, defects: Indices, fitted: Floats, freedom: int) -> Floats:
    """The variance of a day's log rate. A weekday keeps its own if that is larger, so one wild Monday is no pattern."""
    excess = np.bincount(weekday, (defects - fitted) ** 2 * len(weekday) / freedom - fitted, 7)
    sizes = np.bincount(weekday, fitted**2, 7) + 1e-12
    return np.maximum(excess / sizes, max(excess.sum() / sizes.sum(), 0))
