"""Problems in one series of counts: the rises that its trend shows, and a rise too young for that."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

import numpy as np

from qcanalysis.changes.counts import FEWEST_PERIODS, Counts
from qcanalysis.changes.sampling import Floats
from qcanalysis.changes.trend import Trend
from qcanalysis.problems.comparison import RARE, SliceComparison, compare
from qcanalysis.problems.noise import Indices, clumping
from qcanalysis.problems.problem import Problem

LONGEST_ALARM = 30  # periods, after which a rise that the change model has not confirmed is no alarm
_FEWEST_BEFORE = 5  # periods at the usual level
_LEAST_RISE = 1.15  # a huge sample can be sure of a trifle
_LAPSE = 2.5  # the evidence that a rise has ended, at which its alarm lapses


def confirmed_rises(trend: Trend, mode: str | None) -> Iterator[Problem]:
    """One for each time that the verdict was "worse", so that the two cannot disagree."""
    runs = groupby(range(len(trend.changes)), key=lambda at: trend.standings[at].outcome == "worse")
    for changes in (list(run) for worse, run in runs if worse):
        is_open = changes[-1] == len(trend.changes) - 1
        # While it lasts, the news is the latest rise. Once it is over, it is told from its first.
        rise = trend.standings[changes[-1]].main if is_open else changes[0]
        first = trend.stages[rise].start
        start = max(trend.changes[rise].onset, first + 1)
        during, before = range(start, trend.stages[changes[-1] + 1].stop), range(first, start)
        problem = _measure(trend, mode, trend.usual_in(during), during, before)
        settled = trend.changes[rise].settled if trend.changes[rise].gradual else None
        if problem.extra > 0:
            yield replace(problem, open=is_open, standing=is_open and trend.is_long_held, settled=settled)


def _measure(trend: Trend, mode: str | None, part: Counts, during: range, before: range) -> Problem:
    """`part` holds the periods of `during` that count."""
    usual = trend.usual_in(before)
    left_out = len(during) - len(part) + len(before) - len(usual)
    return Problem(
        where=(),
        mode=mode,
        start=during.start,
        stop=during.stop,
        inspected=int(part.inspected.sum()),
        defective=int(part.defective.sum()),
        usual=usual.pooled,
        usual_periods=before,
        left_out=left_out,
        open=True,
    )


def early_alarm(trend: Trend, mode: str | None, relative: Floats, least: float) -> Problem | None:
    """A rise within the latest stage. `relative` is how each period is expected to differ, by weekday or mix."""
    counts, end = trend.counts, len(trend.counts)
    first = trend.changes[-1].settled if trend.changes else 0
    starts = np.arange(max(first + _FEWEST_BEFORE, end - LONGEST_ALARM), end)
    if end < FEWEST_PERIODS or not counts.defective[starts].any():
        return None
    comparison = _against_trend(trend, relative).since(first)
    evidence = _rising(comparison, starts - first)
    if evidence.max() < 0:
        return None
    start = int(starts[evidence.argmax()])
    comparison = comparison.apart_from(start)
    if np.logaddexp.reduce(_rising(comparison, starts - first)) < least:
        return None
    by_stop = comparison.stretch(0, start - first, np.arange(start, end) + 1 - first).evidence
    has_lapsed = by_stop.max() - by_stop[-1] >= _LAPSE
    problem = _measure(trend, mode, counts.take(slice(start, None)), range(start, end), range(first, start))
    return None if has_lapsed or problem.rate <= _LEAST_RISE * problem.usual else replace(problem, early=True)


def _against_trend(trend: Trend, relative: Floats) -> SliceComparison:
    counts = trend.counts
    trials, share = as_trials(counts, np.maximum(trend.curve(), 0.5 / counts.inspected.sum()) * relative)
    clump = clumping(counts.defective.astype(float), trend.curve() * counts.inspected)
    return compare(counts.defective[None] / clump, trials / clump, share)


def _rising(comparison: SliceComparison, starts: Indices) -> Floats:
    """The evidence for a rise from each of these periods to the end."""
    evidence, sizes = comparison.stretch(0, starts, comparison.periods)
    return np.where(sizes > np.log(_LEAST_RISE), evidence, -np.inf)


def as_trials(counts: Counts, rate: Floats) -> tuple[Floats, Floats]:
    """The trials in each period, and the chance that each is a defect. A unit that can have several has many."""
    if counts.counted == "units":
        return counts.inspected.astype(float), np.minimum(rate, 1 - 1e-6)
    chances = max(counts.pooled, 1.0) / RARE
    return counts.inspected.astype(float) * chances, rate / chances
