"""How a period's count scatters about the level of its stage."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from qcanalysis.changes.counts import Counts
from qcanalysis.changes.sampling import Floats

ONE_OFF = 0.01  # the chance that a period is unusual
ONE_OFF_AGAIN, COARSE_AGAIN = 0.3, 0.05  # the same, right after an unusual period, and after a week or month
ONE_OFF_SPREAD = 1.0
ANY_COUNT = 0.1  # the share of unusual periods in which any count is as likely as any other

NO_SCATTER = 0.4  # prior weights
CARRY_OVER = {0.0: 0.7, 0.5: 0.18, 0.8: 0.12}
TYPICAL_SPREAD, SPREAD_DOUBT = 0.2, 1.2  # the log-normal prior of the spread

# Scatter carries over for days, as a batch or the weather does. What lasts for months is a change.
_MOST_CARRY_OVER = {"week": 0.5, "month": 0}
_FAINTEST = 0.15  # extra variance, as a share of that of sampling, under which scatter counts as none
_APART = 0.4  # the step in log variance from one kind of scatter to the next, where few enough will do
_SLACK = 1.4  # on the likely spread, which is sized by an approximation
_FEWEST_TO_CARRY = 1.5  # expected defects under which a period says too little about the next
_FAR = 8  # periods apart, at which carry-over hides little: ruling it out there halves the work on a long series


@dataclass(frozen=True)
class Scatter:
    spread: float = 0.0  # standard deviation of a period's true rate, on the logit or log scale
    carry_over: float = 0.0  # its correlation with the next period's
    prior: float = 1.0

    def inflation(self, counts: Counts, rate: float | Floats, lasting: bool = False) -> Floats:
        """Variance over that of sampling alone: of each period or, if `lasting`, as it counts in an average of many."""
        memory = (1 + self.carry_over) / (1 - self.carry_over) if lasting else 1.0
        return counts.sampling.inflation(counts.inspected, rate, self.spread**2 * memory)


def plausible_scatters(counts: Counts) -> list[Scatter]:
    """A few kinds of scatter that span what the period-to-period differences allow, each with its prior weight."""
    information = counts.information.mean()
    faintest = np.sqrt(_FAINTEST / max(information, _FAINTEST))
    scatters = [Scatter(prior=NO_SCATTER + (1 - NO_SCATTER) * float(_below(faintest)))]
    seen = _size_up(counts, faintest, lag=1)
    seen_far_apart = _size_up(counts, faintest, _FAR).most if len(counts) > 10 * _FAR else np.inf
    sparse = np.median(counts.information) < _FEWEST_TO_CARRY
    most_carry_over = 0 if sparse else _MOST_CARRY_OVER.get(counts.period, 1)
    for carry_over, weight in CARRY_OVER.items():
        hidden = 1 / np.sqrt(1 - carry_over)  # carry-over makes neighbours differ by less than the spread
        low = seen.low * hidden if seen.low > faintest else faintest
        most = min(seen.most * hidden, seen_far_apart / np.sqrt(1 - carry_over**_FAR)) if carry_over else seen.most
        if carry_over > most_carry_over or most < low:
            continue
        ends = np.array([low, max(seen.high, _SLACK * faintest) * hidden])
        widening = np.diff(np.log1p(ends**2 * information))[0]
        edges = np.geomspace(ends[0], ends[1], 1 + int(np.clip(np.ceil(widening / _APART), 1, 3 if carry_over else 4)))
        spreads, priors = np.sqrt(edges[1:] * edges[:-1]), (1 - NO_SCATTER) * weight * np.diff(_below(edges))
        kinds = zip(edges, spreads, priors, strict=False)
        scatters += [Scatter(float(s), carry_over, float(p)) for least, s, p in kinds if least <= most]
    return scatters


def _below(spread: Floats) -> Floats:
    return ndtr(np.log(spread / TYPICAL_SPREAD) / SPREAD_DOUBT)


class _Spreads(NamedTuple):
    low: float  # the range that is likely
    high: float
    most: float  # any more is ruled out


def _size_up(counts: Counts, faintest: float, lag: int) -> _Spreads:
    """Differences between periods `lag` apart size the scatter beforehand. A change of level can only add to them."""
    n, y, rates = counts.inspected.astype(float), counts.defective, counts.rates
    pair = (y[lag:] + y[:-lag]) / (n[lag:] + n[:-lag])
    telling = (pair > 0) & (pair < counts.sampling.ceiling)
    variance, difference = counts.sampling.variance(pair[telling]), (rates[lag:] - rates[:-lag])[telling]
    spreads = np.geomspace(faintest / 3, max(2.0, 2 * faintest), 48)
    total = variance * (1 / n[lag:] + 1 / n[:-lag])[telling] + 2 * (variance * spreads[:, None]) ** 2
    # A normal log likelihood with a floor, so that a few steps and one-offs do not pass for scatter.
    score = np.log(0.97 * np.exp(-(difference**2) / total / 2) / np.sqrt(total) + 0.01 / variance).sum(axis=1)
    likely, possible = (np.flatnonzero(score > score.max() - drop) for drop in (4, 10))
    return _Spreads(spreads[likely[0]] / 1.25, spreads[likely[-1]] * _SLACK, np.r_[spreads, np.inf][possible[-1] + 1])


@dataclass(frozen=True, eq=False)
class Chances:
    """[period, level]: the chance of a period's count."""

    opening: Floats  # as the first of a stage
    following: Floats  # given the period before, in the same stage
    unusual: Floats  # the probability that it is a one-off


class Likelihood:
    """The chance of each period's count at each level."""

    def __init__(self, counts: Counts, levels: Floats) -> None:
        n, y, sampling = counts.inspected, counts.defective, counts.sampling
        self._counts, self._levels = counts, levels
        self._ways = sampling.log_ways(y, n)[:, None]
        wide = np.exp(self._ways + sampling.log_chance(y, n, levels, ONE_OFF_SPREAD))
        self._unusual = (1 - ANY_COUNT) * wide + ANY_COUNT * sampling.any_count(y, n)[:, None]
        self._one_off = ONE_OFF * self._unusual

    def under(self, scatter: Scatter) -> Chances:
        counts, unusual, one_off = self._counts, self._unusual, self._one_off
        log_usual = counts.sampling.log_chance(counts.defective, counts.inspected, self._levels, scatter.spread)
        log_usual += self._ways
        usual = _exp(log_usual)
        opening = (1 - ONE_OFF) * usual + one_off
        is_unusual = one_off / opening
        if scatter.carry_over:
            linked = _exp(log_usual[1:] + self._log_link(log_usual, scatter))
            after_usual = (1 - ONE_OFF) * linked + one_off[1:]
        else:
            after_usual = opening[1:]
        again = COARSE_AGAIN if counts.is_coarse else ONE_OFF_AGAIN
        following = usual + again * (unusual - usual)  # after an unusual period
        following[1:] -= after_usual
        following[1:] *= is_unusual[:-1]
        following[1:] += after_usual
        following[0] = opening[0]
        return Chances(opening, following, is_unusual)

    def _log_link(self, log_usual: Floats, scatter: Scatter) -> Floats:
        """A Gaussian copula between neighbouring periods, on their signed root deviances."""
        counts = self._counts
        best = log_usual.argmax(axis=1)[:, None]
        score = np.sqrt(np.take_along_axis(log_usual, best, 1) - log_usual)  # over the square root of 2
        np.negative(score, out=score, where=np.arange(len(self._levels)) > best)
        real = np.sqrt(1 - 1 / scatter.inflation(counts, counts.pooled))  # sampling error does not carry over
        real *= counts.information >= _FEWEST_TO_CARRY
        link = (scatter.carry_over ** np.diff(counts.slots) * real[1:] * real[:-1])[:, None]
        return score[1:] ** 2 - (score[1:] - link * score[:-1]) ** 2 / (1 - link**2) - np.log1p(-(link**2)) / 2


def _exp(logs: Floats) -> Floats:
    """Far below the chance of an unusual period nothing matters, and underflow is slow."""
    chances = np.maximum(logs, -80)
    return np.exp(chances, out=chances)
