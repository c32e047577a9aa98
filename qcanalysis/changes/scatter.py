"""How a period's count scatters about the level of its stage."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import ceil, inf, log, log1p, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

from qcanalysis.changes.counts import Counts
from qcanalysis.changes.sampling import Floats

NO_SCATTER = 0.4  # the prior chance that counts vary by sampling alone
CARRY_OVER = {0.0: 0.7, 0.5: 0.18, 0.8: 0.12}  # correlations between neighbours, and their prior weights
TYPICAL_SPREAD, SPREAD_DOUBT = 0.2, 1.2  # the median and log standard deviation of the spread's prior
_FEWEST_TO_CARRY = 1.5  # expected defects under which a period says too little about the next

# Scatter carries over for days, as a batch or the weather does. What lasts for months is a change.
_MOST_CARRY_OVER = {"week": 0.5, "month": 0}
_CLEAN_RUN = 4  # periods with no defects, after which nothing carries over: more of them are a level of their own
_FAINTEST = 0.15  # extra variance, as a share of that of sampling, under which scatter counts as none
_APART = 0.4  # the step in log variance from one spread to the next, where few enough will do
_SLACK, _SLACK_BELOW = 1.4, 1.25  # factors by which the true spread may differ from what the differences suggest
_FAR = 8  # periods apart, at which carry-over hides little: ruling it out there halves the work on a long series
_LIKELY, _POSSIBLE = 4, 10  # how far a spread's log likelihood may lie below the best
_TRIED = np.linspace(0, 1, 48, dtype=np.float32)  # the spreads tried, as shares of the way up their log range


@dataclass(frozen=True)
class Scatter:
    spread: float = 0.0  # standard deviation of a period's true rate, on the logit or log scale
    carry_over: float = 0.0  # its correlation with the next period's
    prior: float = 1.0

    def inflation(self, counts: Counts, rate: float | Floats, lasting: bool = False) -> Floats:
        """Variance over that of sampling alone: of each period or, if `lasting`, as it counts in an average of many."""
        memory = (1 + self.carry_over) / (1 - self.carry_over) if lasting else 1.0
        return counts.sampling.inflation(counts.inspected, rate, self.spread**2 * memory)


def correlations(counts: Counts, scatters: Sequence[Scatter]) -> Floats:
    """[period from the second, scatter]: of a count with the one before it. Sampling error does not carry over."""
    spreads, carry_overs = np.array([(scatter.spread, scatter.carry_over) for scatter in scatters]).T
    inflation = counts.sampling.inflation(counts.inspected[:, None], counts.pooled, spreads**2)
    from_scatter = np.sqrt(1 - 1 / inflation) * (counts.information >= _FEWEST_TO_CARRY)[:, None]
    linked = carry_overs ** np.diff(counts.slots)[:, None] * from_scatter[1:] * from_scatter[:-1]
    return linked * ~_ends_clean_run(counts)[:-1, None]


def _ends_clean_run(counts: Counts) -> NDArray[np.bool_]:
    """Which periods end a run with no defects at all, or no good units, that is too long to be a wave of scatter."""
    is_clean = counts.sampling.variance(counts.rates) == 0
    return np.convolve(is_clean, np.ones(_CLEAN_RUN))[: len(counts)] == _CLEAN_RUN


class Spreads(NamedTuple):
    faintest: float  # any less counts as none
    low: float  # the range that is likely
    best: float
    high: float
    most: float  # any more is ruled out

    @property
    def is_clear(self) -> bool:
        """Whether there is surely some scatter."""
        return self.low > self.faintest


def plausible_scatters(counts: Counts) -> list[Scatter]:
    """A few kinds of scatter that span what the differences between periods allow, each with its prior weight.

    No scatter comes first, then the others by rising carry-over and spread.
    """
    seen, information = size_up(counts), float(counts.information.mean())
    faintest = seen.faintest
    most_far_apart = size_up(counts, _FAR).most if len(counts) > 10 * _FAR else inf
    scatters = [Scatter(prior=NO_SCATTER + (1 - NO_SCATTER) * _prior_below(faintest))]
    for carry_over in _possible_carry_overs(counts):
        hidden = 1 / sqrt(1 - carry_over)  # carry-over makes neighbours differ by less than the spread
        low = seen.low * hidden if seen.is_clear else faintest
        high = max(seen.high, _SLACK * faintest) * hidden
        most = min(seen.most * hidden, most_far_apart / sqrt(1 - carry_over**_FAR)) if carry_over else seen.most
        for lower, upper in _divide(low, high, information, most_parts=3 if carry_over else 4):
            if lower <= most:
                prior = (1 - NO_SCATTER) * CARRY_OVER[carry_over] * (_prior_below(upper) - _prior_below(lower))
                scatters.append(Scatter(sqrt(lower * upper), carry_over, prior))
    return scatters


def _possible_carry_overs(counts: Counts) -> list[float]:
    is_sparse = np.count_nonzero(counts.information < _FEWEST_TO_CARRY) > len(counts) / 2
    most = 0 if is_sparse else _MOST_CARRY_OVER.get(counts.period, 1)
    return [carry_over for carry_over in CARRY_OVER if carry_over <= most]


def _divide(low: float, high: float, information: float, most_parts: int) -> Iterator[tuple[float, float]]:
    """A range of spreads in parts, within each of which a count's variance is about the same."""
    widening = log1p(high**2 * information) - log1p(low**2 * information)
    parts = min(max(ceil(widening / _APART), 1), most_parts)
    return pairwise(low * (high / low) ** (part / parts) for part in range(parts + 1))


def _prior_below(spread: float) -> float:
    return float(ndtr(log(spread / TYPICAL_SPREAD) / SPREAD_DOUBT))


def size_up(counts: Counts, lag: int = 1) -> Spreads:
    """The spreads that fit the differences between periods `lag` apart, which few changes of level disturb."""
    units, defective, rates = counts.inspected, counts.defective, counts.rates
    pair_rate = (defective[lag:] + defective[:-lag]) / (units[lag:] + units[:-lag])
    variance = counts.sampling.variance(pair_rate)
    telling = variance > 0
    variance = variance[telling]
    # Both are on the model's scale. Single precision is ample here, and twice as quick.
    squared = (((rates[lag:] - rates[:-lag])[telling] / variance) ** 2).astype(np.float32)
    from_sampling = ((1 / units[lag:] + 1 / units[:-lag])[telling] / variance).astype(np.float32)
    faintest = sqrt(_FAINTEST / max(float(counts.information.mean()), _FAINTEST))
    least, largest = faintest / 3, max(2.0, 2 * faintest)
    spreads = least * (largest / least) ** _TRIED
    total = from_sampling + 2 * spreads[:, None] ** 2
    # A normal likelihood with a floor, so that a few steps and one-offs do not pass for scatter.
    score = np.log(0.97 * np.exp(-0.5 * squared / total) / np.sqrt(total) + 0.01).sum(axis=1)
    shortfall = score.max() - score
    likely, first_ruled_out = spreads[shortfall < _LIKELY], np.flatnonzero(shortfall < _POSSIBLE)[-1] + 1
    most = float(spreads[first_ruled_out]) if first_ruled_out < len(spreads) else inf
    low, high = float(likely[0]) / _SLACK_BELOW, float(likely[-1]) * _SLACK
    return Spreads(faintest, low, float(spreads[score.argmax()]), high, most)
