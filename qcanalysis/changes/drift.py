"""How well one gradual slope explains what was found as steps in one direction, and where that slope ends."""

from dataclasses import dataclass
from functools import cached_property
from math import log

import numpy as np
from numpy.typing import NDArray

from qcanalysis.changes.counts import Counts
from qcanalysis.changes.sampling import Floats
from qcanalysis.changes.stages import Level

SHORTEST_DRIFT, SHORTEST_COARSE_DRIFT = 10, 6  # periods, and at least a fifth of those that it is fitted to
# How a slope may curve, with prior weights. Above 1 it gathers pace, as wear does, and below 1 it settles.
BENDS = {1 / 3: 0.1, 0.55: 0.15, 1.0: 0.5, 1.8: 0.15, 3.0: 0.1}

_DRIFT_ODDS = log(7)  # against the steps, from which a drift is clear
_RUNS_ON = 12  # the prior odds that a slope runs on to an end of the data, against stopping at any one other place
_STEP_COST = 2.8  # the log evidence that a further step's own date and level use up
_KNOTS = 17  # places at which a slope may begin or end
_KNOT_PAIRS = np.array(np.triu_indices(_KNOTS, 1))
_MOST_POINTS = 64  # a long series is averaged into this many, as a slope hardly changes within one


@dataclass(frozen=True)
class Drift:
    """Level until `start`, a slope until `stop`, then level again."""

    start: int
    stop: int
    bend: float
    before: Level
    after: Level
    is_clear: bool  # so much likelier than the steps that it is to be told in their place


def find_drift(counts: Counts, weights: Floats, steps: list[int]) -> Drift | None:
    """The slope, if one is likelier than steps at these indices. `weights` are the periods' inverse variances."""
    if len(counts) < 2 * _shortest(counts):
        return None
    slopes = _Slopes(counts, weights)
    log_odds = slopes.log_odds(steps)
    return slopes.drift(is_clear=log_odds > _DRIFT_ODDS) if log_odds > 0 else None


def bent(progress: Floats, bend: float | Floats) -> Floats:
    """The share of a slope's height that is reached at these shares of its length."""
    return progress / (progress + bend * (1 - progress))


class _Slopes:
    """Every slope that these counts could follow, each fitted by weighted least squares. Arrays are [bend, span]."""

    def __init__(self, counts: Counts, weights: Floats) -> None:
        self._counts = counts
        self._weights = np.maximum(weights, weights.max() * 1e-7)  # keeps the sums clear of rounding error
        self._total = self._weights.sum()
        self._mean = self._weights @ counts.rates / self._total
        self._excess = self._weights * (counts.rates - self._mean)
        self._starts, self._stops = _spans(counts)

        firsts = np.arange(0, len(counts), -(-len(counts) // _MOST_POINTS))
        by_period = [self._weights, self._excess, self._weights * np.arange(len(counts))]
        weight, excess, weighted_place = np.add.reduceat(by_period, firsts, axis=1)
        progress = (weighted_place / weight - self._starts[:, None]) / (self._stops - self._starts)[:, None]
        shapes = bent(progress.clip(0, 1), np.array(list(BENDS))[:, None, None])
        self._centres = shapes @ weight / self._total
        self._precisions = np.maximum(shapes**2 @ weight - self._centres**2 * self._total, self._total * 1e-12)
        self._heights = shapes @ excess / self._precisions

    @cached_property
    def _log_evidence(self) -> Floats:
        odds = np.where(self._starts == 0, _RUNS_ON, 1) * np.where(self._stops == len(self._counts) - 1, _RUNS_ON, 1)
        prior = np.outer(list(BENDS.values()), odds / odds.sum())
        return self._heights**2 * self._precisions / 2 + np.log(prior)

    def log_odds(self, steps: list[int]) -> float:
        """Of some slope against steps at these indices. One step's date is averaged over, as a slope's ends are."""
        sums, totals = np.add.reduceat([self._excess, self._weights], [0, *steps], axis=1)
        left = self._weights.cumsum()[:-1]
        gain_by_date = self._excess.cumsum()[:-1] ** 2 / (left * (1 - left / self._total)) / 2
        dating_cost = gain_by_date.max() - _log_sum(gain_by_date) + np.log(len(gain_by_date))
        for_steps = (sums**2 / totals).sum() / 2 - dating_cost - _STEP_COST * (len(steps) - 1)
        return float(_log_sum(self._log_evidence) - for_steps)

    def drift(self, is_clear: bool) -> Drift:
        """Its ends are averaged over all the slopes, so that their ranges allow for doubt about its shape."""
        chances = np.exp(self._log_evidence - _log_sum(self._log_evidence))
        start, stop = (_median(ends, chances.sum(axis=0)) for ends in (self._starts, self._stops))
        span = np.argmin(np.abs(self._starts - start) + np.abs(self._stops - stop))
        bend = list(BENDS)[self._log_evidence[:, span].argmax()]
        return Drift(start, stop, bend, before=self._end(0, chances), after=self._end(1, chances), is_clear=is_clear)

    def _end(self, share_of_height: int, chances: Floats) -> Level:
        sampling, lever = self._counts.sampling, share_of_height - self._centres
        values, variances = self._mean + self._heights * lever, 1 / self._total + lever**2 / self._precisions
        mean = (chances * values).sum()
        variance = (chances * (variances + (values - mean) ** 2)).sum()
        margin = np.sqrt(variance) / 2  # a rate of none or all would have no variance of its own
        units = sampling.variance(np.clip(mean, margin, sampling.ceiling - margin)) / variance
        return Level(float(np.clip(mean, 0, sampling.ceiling)), float(max(units, 1)), self._counts.counted)


def _shortest(counts: Counts) -> int:
    return SHORTEST_COARSE_DRIFT if counts.is_coarse else SHORTEST_DRIFT


def _spans(counts: Counts) -> NDArray[np.int64]:
    """[start or stop, span]"""
    knots = min(_KNOTS, len(counts))
    pairs = _KNOT_PAIRS[:, _KNOT_PAIRS[1] < knots] * (len(counts) - 1) // (knots - 1)
    return pairs[:, pairs[1] - pairs[0] >= max(_shortest(counts), len(counts) / 5)]


def _median(values: NDArray[np.int64], chances: Floats) -> int:
    return int(np.bincount(values, chances).cumsum().searchsorted(0.5))


def _log_sum(logs: Floats) -> float:
    """As scipy's logsumexp, which takes longer than the rest of this module."""
    return float(logs.max() + np.log(np.exp(logs - logs.max()).sum()))
