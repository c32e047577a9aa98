"""The rough odds of one step in a stretch of periods, from running sums. It takes a fiftieth of the model's time."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from qcanalysis.changes.counts import Counts
from qcanalysis.changes.dating import date_range
from qcanalysis.changes.sampling import Floats, Sampling
from qcanalysis.changes.scatter import Scatter, size_up

_SIZE_DENSITY = 0.3  # about the prior density of a change's size, on the logit or log scale


@dataclass(frozen=True, eq=False)
class StepScan:
    """A step within the periods from `start` up to `stop`."""

    start: int
    stop: int
    log_odds: float  # of one step against none
    chances: Floats  # that each period after the first begins the new level
    rises: bool

    @cached_property
    def dates(self) -> tuple[int, int, int]:
        """The likeliest, the earliest and the latest."""
        return date_range(self.chances, self.start + 1)

    @property
    def best(self) -> int:
        return self.dates[0]


@dataclass(frozen=True, eq=False)
class RunningSums:
    """Running totals from zero. Each period is shrunk to the sample that would vary as much with no scatter."""

    defective: Floats
    inspected: Floats
    sampling: Sampling

    def scan(self, start: int = 0, stop: int | None = None) -> StepScan:
        """Laplace's approximation for the size of the step, averaged over its date."""
        stop = stop or len(self.inspected) - 1
        bad, all_bad = _on_both_sides(self.defective[start : stop + 1])
        units, all_units = _on_both_sides(self.inspected[start : stop + 1])
        rates, pooled = bad / units, all_bad / all_units
        fits = self.sampling.log_likelihood(bad, units, rates)
        gains = fits[0] + fits[1] - self.sampling.log_likelihood(all_bad, all_units, pooled)
        information = units[0] * units[1] * (self.sampling.variance(pooled) / all_units) + 1e-9
        best = int(gains.argmax())
        chances = np.exp(np.maximum(gains - gains[best], -50))
        likely_sizes = np.minimum(_SIZE_DENSITY * np.sqrt(2 * np.pi / information), 1)  # their prior chance
        log_odds = gains[best] + np.log(likely_sizes @ chances / len(chances))
        return StepScan(start, stop, float(log_odds), chances / chances.sum(), bool(rates[1, best] > rates[0, best]))

    def scores(self, edges: NDArray[np.int64], lengths: NDArray[np.int64]) -> Floats:
        """[length, first period]: the standard errors by which each stretch lies above its stages' levels.

        `edges` are where the stages begin and end. Scores are signed root deviances, which small counts do not skew.
        """
        levels = np.diff(self.defective[edges]) / np.diff(self.inspected[edges])
        expected = np.concatenate([[0], (levels.repeat(np.diff(edges)) * np.diff(self.inspected)).cumsum()])
        ends = np.minimum(np.arange(edges[-1]) + lengths[:, None], edges[-1])
        found, due, units = (sums[ends] - sums[:-1] for sums in (self.defective, expected, self.inspected))
        log_likelihood = self.sampling.log_likelihood
        gains = log_likelihood(found, units, found / units) - log_likelihood(found, units, due / units)
        return np.copysign(np.sqrt(np.abs(2 * gains)), found - due)


def sum_up(counts: Counts, scatter: Scatter, usual: NDArray[np.bool_] | bool = True) -> RunningSums:
    """Periods that are not `usual` count for next to nothing."""
    weights = np.maximum(usual, 1e-4) / scatter.inflation(counts, counts.pooled, lasting=True)
    sums = np.zeros((2, len(counts) + 1))
    np.cumsum([counts.defective * weights, counts.inspected * weights], axis=1, out=sums[:, 1:])
    return RunningSums(sums[0], sums[1], counts.sampling)


def step_log_odds(counts: Counts) -> float:
    """Roughly, of one step against no change. A series well below zero is not worth the full model."""
    return sum_up(counts, Scatter(size_up(counts).best)).scan().log_odds


def _on_both_sides(sums: Floats) -> tuple[Floats, float]:
    """The totals as [before or after, date], and the whole."""
    return np.array([sums[1:-1] - sums[0], sums[-1] - sums[1:-1]]), float(sums[-1] - sums[0])
