"""The evidence that a slice had more than its share of the defects over a stretch of time.

Each period has some trials, of which the slice is expected to get a share. Against the rest of the line, the trials
are all the period's defects. Against its own past alone, they are the units inspected.
"""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from qcanalysis.changes.sampling import Floats
from qcanalysis.problems.noise import Indices, Noise, Residuals, measure_noise

# How far a fault moves the log of a rate, as normals: (weight, mean, standard deviation).
FAULT_SIZES = ((0.7, 0.55, 0.22), (0.3, 1.2, 0.8))
_LARGEST_FAULT = 2.5  # any larger is as plausible as this
_LONE_SPIKE = 2.5  # standard deviations by which a past period may count as further out than both its neighbours


@dataclass(frozen=True, eq=False)
class Comparison:
    """Running totals as [slice, period + 1], scaled down to as many plain coin tosses as would tell as much."""

    hits: Floats
    trials: Floats
    share: Floats  # [slice]
    typical: Floats  # [slice]: one over the sampling variance of a period's log odds
    noise: Noise
    anchor: Floats  # [slice]: further tosses at exactly its share, for what is known of its level beforehand

    @property
    def periods(self) -> int:
        return self.hits.shape[1] - 1

    def since(self, first: int) -> "Comparison":
        """Without the periods before `first`."""
        hits, trials = (table[:, first:] - table[:, first, None] for table in (self.hits, self.trials))
        return replace(self, hits=hits, trials=trials)

    def apart_from(self, *edges: int) -> "Comparison":
        """For weighing steps at these periods, which then are not taken for noise."""
        return replace(self, noise=self.noise.apart_from(*edges))

    def screen(self) -> tuple[Floats, Indices, Indices]:
        """Roughly the best stretches as [open or over, slice]: the signed log-likelihood ratio, start and stop."""
        starts, stops = _stretches(self.periods)
        hits, trials = (np.ascontiguousarray(table.T, np.float32) for table in (self.hits, self.trials))
        inside, tried = np.maximum(hits[stops] - hits[starts], 0), trials[stops] - trials[starts]
        outside, others = np.maximum(hits[-1] - inside, 0), np.maximum(trials[-1] - tried, 0)
        gap = np.sqrt(inside * others) - np.sqrt(outside * tried)
        ended = int(np.count_nonzero(stops == self.periods))
        size = np.abs(gap)
        best = np.array([size[:ended].argmax(axis=0), ended + size[ended:].argmax(axis=0)])
        gap = np.take_along_axis(gap, best, axis=0).astype(float)
        return 2 * gap * np.abs(gap) / (self.trials[:, -1] * (1 - self.share) + 1e-9), starts[best], stops[best]

    def stretch(self, at: int | Indices, start: int | Indices, stop: int | Indices) -> tuple[Floats, Floats]:
        """A stretch against the slice's other periods: the log Bayes factor, and the log of the odds ratio."""
        hits, trials = (table[at, stop] - table[at, start] for table in (self.hits, self.trials))
        all_hits, all_trials = (
            self.hits[at, -1] + self.anchor[at] * self.share[at],
            self.trials[at, -1] + self.anchor[at],
        )
        others = all_trials - trials
        hits, other_hits = _within(hits, trials), _within(all_hits - hits, others)
        gain = _fit(hits, trials) + _fit(other_hits, others) - _fit(hits + other_hits, all_trials)
        size = _log_odds(hits, trials, self.share[at]) - _log_odds(other_hits, others, self.share[at])
        return self._weigh(at, gain, size, np.asarray(stop) - start), size

    def level(self) -> tuple[Floats, Floats]:
        """The same for all of each slice's periods against its share."""
        hits, trials, share = _within(self.hits[:, -1], self.trials[:, -1]), self.trials[:, -1], self.share
        gain = _fit(hits, trials) - hits * np.log(share) - (trials - hits) * np.log1p(-share)
        size = _log_odds(hits, trials, share) - np.log(share / (1 - share))
        ran = np.count_nonzero(np.diff(self.trials, axis=1), axis=1)
        return self._weigh(np.arange(len(share)), gain, size, ran), size

    @property
    def information(self) -> Floats:
        """One over the variance of each slice's log odds."""
        return self.trials[:, -1] * self.share * (1 - self.share)

    def _weigh(self, at: int | Indices, gain: Floats, size: Floats, length: Indices) -> Floats:
        noise, typical, length = self.noise, self.typical[at], np.maximum(length, 1)
        carry_over, near = noise.carry_over[at], noise.near[at] * typical
        memory = 2 * carry_over / (1 - carry_over) * (1 - (1 - carry_over**length) / (length * (1 - carry_over)))
        gain = np.maximum(gain, 1e-9) * (1 + near) / (1 + (near + noise.slow[at] * typical) * (1 + memory))
        error = (size**2 + 1e-9) / (2 * gain)
        # As in a t-test, noise that was measured on few periods may be larger than it looked.
        freedom = (noise.pairs[at] + 1) / np.maximum(near / (1 + near), 0.3)
        gain = freedom / 2 * np.log1p(2 * gain / freedom)
        size = np.minimum(np.abs(size), _LARGEST_FAULT)
        plausible = sum(
            weight * np.sqrt(error / (error + doubt**2)) * np.exp(-((size - mean) ** 2) / (2 * (error + doubt**2)))
            for weight, mean, doubt in FAULT_SIZES
        )
        return gain + np.log(plausible)


def compare(hits: Floats, trials: Floats, share: Floats, family: Indices, known: Floats | float = 0.0) -> Comparison:
    """All are [slice, period], or broadcast to that. Slices of one `family` are taken to be about equally noisy.

    `known` is one over the variance of a slice's usual level about its share, where that is known beforehand.
    """
    slices, periods = hits.shape
    trials, share = np.broadcast_to(trials, hits.shape), np.broadcast_to(share, hits.shape)
    ran = (trials > 0) & (share > 1e-9) & (share < 1 - 1e-9)
    (owner, period), hits, trials, share = np.nonzero(ran), hits[ran], trials[ran], share[ran]
    spread = share * (1 - share)
    sampled = trials * spread
    angles = (np.arcsin(np.sqrt((count + 0.375) / (trials + 0.75))) for count in (hits, trials * share))
    noise = measure_noise(Residuals(owner, period, 2 * np.subtract(*angles) / np.sqrt(spread), 1 / sampled), family)
    weight = 1 / (1 + noise.near[owner] * sampled)
    information = sampled * weight
    excess = _without_lone_spikes(owner, weight * (hits - trials * share), information)
    total = np.bincount(owner, information, slices) + 1e-12
    usual, typical = (np.bincount(owner, information * values, slices) / total for values in (share, sampled))
    usual = np.clip(usual, 1e-9, 1 - 1e-9)
    tosses = information / (usual * (1 - usual))[owner]
    totals = np.zeros((2, slices, periods + 1))
    totals[0, :, 1:][ran], totals[1, :, 1:][ran] = tosses * usual[owner] + excess, tosses
    totals.cumsum(axis=2, out=totals)
    return Comparison(totals[0], totals[1], usual, typical, noise, known / (usual * (1 - usual)))


def _without_lone_spikes(owner: Indices, excess: Floats, variance: Floats) -> Floats:
    """One bad period is news while it is the latest, and a one-off once the next is ordinary."""
    ratio, goes_on = excess / variance, owner[1:] == owner[:-1]
    neighbours = np.zeros(len(owner))
    neighbours[:-1] = np.where(goes_on, np.maximum(ratio[1:], 0), np.inf)
    neighbours[1:] = np.maximum(neighbours[1:], ratio[:-1] * goes_on)
    neighbours[-1:] = np.inf
    return np.minimum(excess, neighbours * variance + _LONE_SPIKE * np.sqrt(variance * (1 + neighbours)) + 1)


def _within(hits: Floats, trials: Floats) -> Floats:
    """Where a slice's share varies, its scaled hits can stray a little beyond what is possible."""
    return np.minimum(np.maximum(hits, 0), trials)


def _fit(hits: Floats, trials: Floats) -> Floats:
    """The binomial log-likelihood at its best rate."""
    rate = np.minimum(np.maximum(hits / np.maximum(trials, 1e-9), 1e-12), 1 - 1e-12)
    return trials * (rate * np.log(rate) + (1 - rate) * np.log1p(-rate))


def _log_odds(hits: Floats, trials: Floats, share: Floats) -> Floats:
    """Drawn a little towards the share, so that it is finite."""
    prior = 0.25 / (share * (1 - share))
    return np.log((hits + prior * share) / (np.maximum(trials - hits, 0) + prior * (1 - share)))


@lru_cache(maxsize=64)
def _stretches(periods: int) -> tuple[Indices, Indices]:
    """Enough starts and stops that any stretch of three periods or more, or up to the end, is close to one."""
    lengths = np.unique(np.geomspace(1, max(periods - 1, 1), 28).round().astype(int))
    starts, stops = [periods - lengths, np.zeros(1, int)], [np.full(len(lengths), periods), np.zeros(1, int)]
    length = 4
    while length < periods:
        starts.append(np.arange(0, periods - length, length // 2))
        stops.append(starts[-1] + length)
        length *= 2
    return np.concatenate(starts), np.concatenate(stops)
