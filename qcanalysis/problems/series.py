"""Problems in one series of counts: the rises that its trend shows, a rise too young for that, and bad weekdays."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from qcanalysis.changes.counts import FEWEST_PERIODS, Counts
from qcanalysis.changes.scatter import Floats
from qcanalysis.changes.trend import Trend
from qcanalysis.problems.comparison import compare
from qcanalysis.problems.explain import LEAST_RATIO
from qcanalysis.problems.problem import WEEKDAY, WEEKDAYS, Problem
from qcanalysis.problems.slices import weekday_of

_YOUNG = 30  # periods, after which a rise that the change model has not confirmed is no alarm
_FEWEST_BEFORE = 5  # periods at the usual level
_LEAST_RISE = 1.15
_LAPSE = 2.5  # the evidence that a rise has ended, at which its alarm lapses
_FEWEST_WEEKS = 3
_CLEAR_WEEKDAY = 4.0  # standard errors
_RARE = 1e-3  # defects per unit are compared as if each unit had this many chances for each defect that it usually has


def confirmed_rises(trend: Trend, mode: str | None) -> Iterator[Problem]:
    """Each rise that was later undone, and the one that the verdict is about."""
    for at, change in enumerate(trend.changes):
        if not change.rises:
            continue
        is_open = trend.verdict == "worse" and at == trend.main
        falls = [later for later in trend.changes[at + 1 :] if not later.rises]
        undone = [fall for fall in falls if fall.after.value < (change.before.value + change.after.value) / 2]
        if is_open or undone or (falls and trend.verdict != "worse"):
            stop = len(trend.counts) if is_open else (undone or falls[-1:])[0].index
            before, during = (
                range(trend.stages[at].start, max(change.onset, trend.stages[at].start + 1)),
                range(change.onset, stop),
            )
            yield replace(_measure(trend.counts, mode, during, before), open=is_open)


def _measure(counts: Counts, mode: str | None, during: range, before: range) -> Problem:
    part, usual = counts.take(slice(during.start, during.stop)), counts.take(slice(before.start, before.stop)).pooled
    inspected, defective = int(part.inspected.sum()), int(part.defective.sum())
    extra = defective - usual * inspected
    return Problem(
        (), mode, during.start, during.stop, None, None, inspected, defective, usual, extra, True, usual_periods=before
    )


def early_alarm(trend: Trend, mode: str | None, relative: Floats, least: float) -> Problem | None:
    """A rise within the latest stage. `relative` is how each period is expected to differ, by weekday or mix."""
    counts, first = trend.counts, trend.stages[-1].start
    if trend.changes and trend.changes[-1].gradual:
        first = trend.changes[-1].latest
    starts = np.arange(max(first + _FEWEST_BEFORE, len(counts) - _YOUNG), len(counts))
    if len(counts) < FEWEST_PERIODS or not len(starts) or not counts.defective[starts].any():
        return None
    expected = np.maximum(trend.curve(), 0.5 / counts.inspected.sum()) * relative
    trials, share = as_trials(counts, expected)
    comparison = compare(counts.defective[None].astype(float), trials, share, np.zeros(1, np.intp)).since(first)
    evidence, sizes = comparison.stretch(0, starts - first, len(counts) - first)
    evidence[sizes < np.log(_LEAST_RISE)] = -np.inf
    if np.logaddexp.reduce(evidence) < least:
        return None
    start = int(starts[evidence.argmax()])
    ended = comparison.stretch(0, start - first, np.arange(start, len(counts)) + 1 - first)[0]
    problem = _measure(counts, mode, range(start, len(counts)), range(first, start))
    return replace(problem, early=True) if ended.max() - ended[-1] < _LAPSE and problem.extra > 0 else None


def as_trials(counts: Counts, rate: Floats) -> tuple[Floats, Floats]:
    """The trials in each period, and the chance that each is a defect."""
    if counts.counted == "units":
        return counts.inspected.astype(float), np.minimum(rate, 1 - 1e-6)
    chances = max(counts.pooled, 1.0) / _RARE
    return counts.inspected * chances, rate / chances


def weekday_pattern(trend: Trend) -> tuple[Floats, Problem | None]:
    """How each period is expected to differ for its weekday, and the weekdays that are clearly worse."""
    counts = trend.counts
    if not (counts.dated and counts.period == "day" and len(counts) >= 5 * _FEWEST_WEEKS):
        return np.ones(len(counts)), None
    weekday, expected = weekday_of(counts.slots), np.maximum(trend.curve() * counts.inspected, 1e-9)
    ratio, errors = _weekday_ratios(weekday, counts.defective, expected)
    odd = np.abs(errors) > _CLEAR_WEEKDAY
    if not odd.any():
        return np.ones(len(counts)), None
    relative = np.where(odd, ratio, ratio[~odd & (errors != 0)].mean() if (~odd & (errors != 0)).any() else 1)[weekday]
    worse = odd & (errors > 0) & (ratio > LEAST_RATIO * np.median(ratio[weekday]))
    if not worse.any():
        return relative, None
    own, usual = counts.take(worse[weekday]), counts.take(~worse[weekday]).pooled
    inspected, defective = int(own.inspected.sum()), int(own.defective.sum())
    where = ((WEEKDAY, tuple(name for name, bad in zip(WEEKDAYS, worse, strict=True) if bad)),)
    extra = defective - usual * inspected
    problem = Problem(where, None, 0, len(counts), None, None, inspected, defective, usual, extra, True, standing=True)
    return relative, problem if extra > 0 else None


def _weekday_ratios(weekday: np.ndarray, defects: np.ndarray, expected: Floats) -> tuple[Floats, Floats]:
    """Each weekday's defects over those expected, and its standard errors from the middle weekday.

    The scatter is measured within weekdays, so that one wild Monday makes no pattern.
    """
    days, exposure = np.bincount(weekday, minlength=7), np.bincount(weekday, expected, 7)
    ratio = (np.bincount(weekday, defects, 7) + 0.5) / (exposure + 0.5)
    fitted = expected * ratio[weekday]
    squares = np.bincount(weekday, (defects - fitted) ** 2 / np.maximum(fitted, 0.5), 7)
    shared = max(squares.sum() / max(len(weekday) - 7, 1), 1)
    scatter = np.maximum((squares + 4 * shared) / (days + 3), shared)
    errors = 2 * (np.sqrt(ratio) - np.sqrt(np.median(ratio[days > 0]))) * np.sqrt(exposure / scatter)
    return ratio, errors * (days >= _FEWEST_WEEKS)
