"""The evidence that a slice had more than its share of the defects over a stretch of time.

Each period has some trials, of which the slice is expected to get a share. Against the rest of the line, the trials
are all the period's defects. Against its own past alone, they are the units inspected.

Evidence is the log of a Bayes factor. A size is the log of an odds ratio, which for low rates is a ratio of rates.
"""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from qcanalysis.changes.sampling import Floats
from qcanalysis.problems.noise import Indices, Windows, measure_scatter, pair_windows, wander_in_mean

# The sizes that faults have, as normals: (weight, mean, standard deviation). Most raise a rate 1.4 to 2.2 times.
_FAULT_SIZES = ((0.7, 0.55, 0.22), (0.3, 1.2, 0.8))
_LARGEST_FAULT = 2.5  # any larger size is as plausible as this
_LONE_SPIKE = 2.5  # standard deviations by which a past period may count as further out than both its neighbours
_CERTAIN = 1e4  # a share that is known exactly counts as if it came from this many times a slice's own trials
RARE = 1e-3  # a chance so small that binomial trials behave as a Poisson count


class Weighed(NamedTuple):
    evidence: Floats
    size: Floats


class Screened(NamedTuple):
    """Roughly the best stretch of each slice, as [open or over, slice]."""

    gain: Floats  # in log likelihood; negative for a fall
    start: Indices
    stop: Indices


@dataclass(frozen=True, eq=False)
class SliceComparison:
    """Running totals as [slice, period + 1], scaled down to as many trials without scatter as would tell as much."""

    hits: Floats
    trials: Floats
    # For each slice:
    family: Indices
    share: Floats
    anchor: Floats  # further trials at exactly its share, for what is known of its level beforehand
    density: Floats  # the part of the periods in which it ran
    precision: Floats  # one over the variance of a typical period's log odds, from sampling and scatter
    freedom: Floats  # the degrees of freedom of that variance
    wander: Floats
    windows: Windows

    @property
    def periods(self) -> int:
        return self.hits.shape[1] - 1

    @property
    def information(self) -> Floats:
        """One over the variance of each slice's log odds over all its periods."""
        return self.trials[:, -1] * self.share * (1 - self.share)

    def since(self, first: int) -> "SliceComparison":
        """Without the periods before `first`."""
        hits, trials = (table[:, first:] - table[:, first, None] for table in (self.hits, self.trials))
        return replace(self, hits=hits, trials=trials)

    def apart_from(self, *steps: int) -> "SliceComparison":
        """For weighing steps at these periods, which then are not taken for wander."""
        return replace(self, wander=self.windows.wander(len(self.family), steps)[self.family])

    def screen(self) -> Screened:
        """A quick score, on the square roots of the rates inside and outside each stretch. It ignores wander."""
        starts, stops = _rough_stretches(self.periods)
        hits, trials = (np.ascontiguousarray(table.T, np.float32) for table in (self.hits, self.trials))
        hits_in, trials_in = np.maximum(hits[stops] - hits[starts], 0), trials[stops] - trials[starts]
        hits_out, trials_out = np.maximum(hits[-1] - hits_in, 0), np.maximum(trials[-1] - trials_in, 0)
        gaps = np.sqrt(hits_in * trials_out) - np.sqrt(hits_out * trials_in)
        still_open, distance = int(np.count_nonzero(stops == self.periods)), np.abs(gaps)
        best = np.array([distance[:still_open].argmax(axis=0), still_open + distance[still_open:].argmax(axis=0)])
        gap = np.take_along_axis(gaps, best, axis=0).astype(float)
        gain = 2 * gap * np.abs(gap) / (self.trials[:, -1] * (1 - self.share) + 1e-9)
        return Screened(gain, starts[best], stops[best])

    def stretch(self, at: int | Indices, start: int | Indices, stop: int | Indices) -> Weighed:
        """A stretch of slice `at` against its other periods."""
        hits, trials = (table[at, stop] - table[at, start] for table in (self.hits, self.trials))
        other_hits = self.hits[at, -1] + self.anchor[at] * self.share[at] - hits
        other_trials = self.trials[at, -1] + self.anchor[at] - trials
        return self._weigh(at, (hits, trials), (other_hits, other_trials), np.asarray(stop) - start)

    def level(self, rest_size: Floats | float = _CERTAIN, rest_ratio: Floats | float = 1) -> Weighed:
        """All of each slice's periods against its share.

        Or against a rest that is `rest_size` times as large as the slice, and had `rest_ratio` times its own share.
        """
        hits, trials = self.hits[:, -1], self.trials[:, -1]
        rest = trials * rest_size * self.share * rest_ratio, trials * rest_size
        return self._weigh(np.arange(len(hits)), (hits, trials), rest, self.periods)

    def inflation(self, at: int | Indices, length: int | Indices) -> Floats:
        """The factor by which wander raises the variance of a stretch."""
        return 1 + self.wander[at] * self.precision[at] * wander_in_mean(length * self.density[at])

    def _weigh(
        self, at: int | Indices, inside: tuple[Floats, Floats], outside: tuple[Floats, Floats], length: int | Indices
    ) -> Weighed:
        """`inside` and `outside` are each (hits, trials)."""
        inside, outside = _possible(*inside), _possible(*outside)
        size = _log_odds(*inside, self.share[at]) - _log_odds(*outside, self.share[at])
        together = _best_fit(inside[0] + outside[0], inside[1] + outside[1])
        gain = np.maximum(_best_fit(*inside) + _best_fit(*outside) - together, 1e-9) / self.inflation(at, length)
        plausible = _plausibility(size, variance=(size**2 + 1e-9) / (2 * gain))
        # As in a t-test, scatter that was measured on few periods may be larger than it looked.
        freedom = self.freedom[at]
        return Weighed(freedom / 2 * np.log1p(2 * gain / freedom) + plausible, size)


def compare(
    hits: Floats, trials: Floats, share: Floats | float, family: Indices | None = None, known: Floats | float = 0.0
) -> SliceComparison:
    """All are [slice, period], or broadcast to that. Slices of one `family`, by default all, are about equally noisy.

    `known` is one over the variance of a slice's usual level about its share, where that is known beforehand.
    """
    (slices, periods), family = hits.shape, np.zeros(len(hits), np.intp) if family is None else family
    trials, share = np.broadcast_to(trials, hits.shape), np.broadcast_to(share, hits.shape)
    ran = (trials > 0) & (share > 1e-9) & (share < 1 - 1e-9)
    # From here on there is an entry for each period in which a slice ran, slice after slice.
    (owner, period), hits, trials, share = np.nonzero(ran), hits[ran], trials[ran], share[ran]
    sampled = trials * share * (1 - share)  # one over the variance that sampling gives the log odds
    scatter, differences = measure_scatter(owner, _residuals(hits, trials, share), 1 / sampled, family)
    weight = 1 / (1 + scatter[owner] * sampled)
    information = sampled * weight
    excess = _without_lone_spikes(owner, weight * (hits - trials * share), information)

    total = np.bincount(owner, information, slices) + 1e-12
    usual_share = np.clip(np.bincount(owner, information * share, slices) / total, 1e-9, 1 - 1e-9)
    precision = np.bincount(owner, information * information, slices) / total
    scaled_trials = information / (usual_share * (1 - usual_share))[owner]
    windows = pair_windows(owner, period, excess, information, family, usual_share)
    return SliceComparison(
        hits=_running_totals(ran, scaled_trials * usual_share[owner] + excess),
        trials=_running_totals(ran, scaled_trials),
        family=family,
        share=usual_share,
        anchor=known / (usual_share * (1 - usual_share)),
        density=np.count_nonzero(ran, axis=1) / periods,
        precision=precision,
        freedom=(differences + 1) / np.maximum(scatter * precision, 0.3),  # only the scatter's part is in doubt
        wander=windows.wander(slices)[family],
        windows=windows,
    )


def _residuals(hits: Floats, trials: Floats, share: Floats) -> Floats:
    """On the logit scale, by way of Anscombe's angles, whose variance stays even where counts are small."""
    found, expected = (np.arcsin(np.sqrt((count + 0.375) / (trials + 0.75))) for count in (hits, trials * share))
    return 2 * (found - expected) / np.sqrt(share * (1 - share))


def _running_totals(ran: np.ndarray, entries: Floats) -> Floats:
    totals = np.zeros((len(ran), ran.shape[1] + 1))
    totals[:, 1:][ran] = entries
    return totals.cumsum(axis=1, out=totals)


def _without_lone_spikes(owner: Indices, excess: Floats, variance: Floats) -> Floats:
    """One bad period is news while it is the latest, and a one-off once the next is ordinary."""
    rise, has_next = excess / variance, owner[1:] == owner[:-1]
    neighbours = np.full(len(owner), np.inf)  # the larger rise of the two; no limit for a slice's latest period
    neighbours[:-1] = np.where(has_next, np.maximum(rise[1:], 0), np.inf)
    neighbours[1:] = np.maximum(neighbours[1:], rise[:-1] * has_next)
    return np.minimum(excess, neighbours * variance + _LONE_SPIKE * np.sqrt(variance * (1 + neighbours)) + 1)


def _possible(hits: Floats, trials: Floats) -> tuple[Floats, Floats]:
    """Where a slice's share varies, its scaled hits can stray a little beyond what is possible."""
    return np.minimum(np.maximum(hits, 0), trials), trials


def _best_fit(hits: Floats, trials: Floats) -> Floats:
    """The binomial log-likelihood at its best rate."""
    rate = np.minimum(np.maximum(hits / np.maximum(trials, 1e-9), 1e-12), 1 - 1e-12)
    return trials * (rate * np.log(rate) + (1 - rate) * np.log1p(-rate))


def _log_odds(hits: Floats, trials: Floats, share: Floats) -> Floats:
    """Drawn a little towards the share, so that it is finite."""
    prior = 0.25 / (share * (1 - share))
    return np.log((hits + prior * share) / (np.maximum(trials - hits, 0) + prior * (1 - share)))


def _plausibility(size: Floats, variance: Floats) -> Floats:
    """The log of what the best fit loses by being averaged over the sizes that faults have."""
    size, total = np.minimum(np.abs(size), _LARGEST_FAULT), np.zeros(np.shape(size))
    for weight, mean, deviation in _FAULT_SIZES:
        both = variance + deviation**2
        total += weight * np.sqrt(variance / both) * np.exp(-((size - mean) ** 2) / (2 * both))
    return np.log(total)


@lru_cache(maxsize=64)
def _rough_stretches(periods: int) -> tuple[Indices, Indices]:
    """Enough starts and stops that any stretch of three periods or more, or up to the end, is close to one.

    The open ones come first. An empty one follows, so that there is always one that is over.
    """
    lengths = np.unique(np.geomspace(1, max(periods - 1, 1), 28).round().astype(int))
    starts, stops = [periods - lengths, np.zeros(1, int)], [np.full(len(lengths), periods), np.zeros(1, int)]
    length = 4
    while length < periods:
        starts.append(np.arange(0, periods - length, length // 2))
        stops.append(starts[-1] + length)
        length *= 2
    return np.concatenate(starts), np.concatenate(stops)
