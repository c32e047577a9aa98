"""How much slices wobble from period to period, beyond what sampling explains."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from qcanalysis.changes.sampling import Floats

Indices = NDArray[np.intp]

FAR = 4  # periods apart, at which most of what carries over has faded
_WILD = 8.0  # a squared difference beyond this many variances is a step or a one-off, and counts as no more
_FIRST_GUESS = 0.1  # of the variance, from which two refinements are enough
_NOISIER = 1.5  # standard errors by which a slice's own variance must pass its family's
_CARRIES = 0.5  # and the variance between distant periods that between neighbours
_CLUMPED = 4.0  # standard errors
_MOST_CARRY_OVER = 0.8


@dataclass(frozen=True, eq=False)
class Residuals:
    """The periods in which each slice ran, slice after slice."""

    owner: Indices  # the slice
    period: Indices
    value: Floats  # on the logit scale
    sampling: Floats  # the variance that sampling alone gives it


@dataclass(frozen=True, eq=False)
class _Differences:
    """Between two periods of one slice."""

    owner: Indices
    earlier: Indices
    later: Indices
    excess: Floats  # half the squared difference, less what sampling gives it
    weight: Floats

    def variance(self, group: Indices) -> tuple[Floats, Floats]:
        """For each slice, the variance of its group and the standard error of that."""
        members = group[self.owner]
        weight = np.bincount(members, self.weight, len(group)) + 1e-12
        excess = np.bincount(members, self.weight * self.excess, len(group))
        return np.maximum(excess / weight, 0)[group], np.sqrt(3 / weight)[group]


@dataclass(frozen=True, eq=False)
class Noise:
    """Variances of a period's true rate, on the logit scale, for each slice.

    The slices of a family, such as all the machines, share one estimate. One that is clearly noisier keeps its own.
    """

    family: Indices
    near: Floats  # as neighbouring periods show it
    error: Floats  # of `near`
    pairs: Indices  # the differences that it rests on
    distant: _Differences
    slow: Floats  # what carries over for some periods, which only distant ones show

    @property
    def carry_over(self) -> Floats:
        return np.minimum(self.slow / (self.near + self.slow + 1e-12), _MOST_CARRY_OVER)

    def apart_from(self, *edges: int) -> "Noise":
        """With the slow part measured anew, and not across these periods: a step would pass for slow noise."""
        distant, weight = self.distant, self.distant.weight
        for edge in edges:
            weight = weight * ((distant.earlier >= edge) | (distant.later < edge))
        variance, error = replace(distant, weight=weight).variance(self.family)
        return replace(self, slow=np.maximum(variance - _CARRIES * np.hypot(error, self.error) - self.near, 0))


def clumping(defects: Floats, expected: Floats) -> float:
    """How many defects tell as much as one would, where they come in clumps, as when a whole order is rejected.

    Clumps show as more samples without any defect than chance allows. A fault adds defects, so it hardly shows there.
    """
    clean, chance = np.count_nonzero(defects == 0), np.exp(-expected)
    if clean - chance.sum() < _CLUMPED * np.sqrt(chance @ (1 - chance) + 1):
        return 1.0
    sizes = np.geomspace(1, 1000, 40)
    size = np.interp(clean, [np.exp(-expected / size).sum() for size in sizes], sizes)
    return float(2 * size - 1)  # the variance over the mean, if the clumps' sizes are geometric


def measure_noise(residuals: Residuals, family: Indices) -> Noise:
    """From differences between periods, which a step hardly touches."""
    variance = np.full(len(family), _FIRST_GUESS)
    neighbours, distant = (_Pairs.of(residuals, lag) for lag in (1, FAR))
    for _ in range(3):
        near = neighbours.weighed(variance)
        (shared, error), (own, own_error) = near.variance(family), near.variance(np.arange(len(family)))
        variance = np.maximum(shared, own - _NOISIER * own_error)
    pairs = np.bincount(family[near.owner], minlength=len(family))[family]
    return Noise(family, variance, error, pairs, distant.weighed(2 * variance), variance).apart_from()


@dataclass(frozen=True, eq=False)
class _Pairs:
    owner: Indices
    earlier: Indices
    later: Indices
    square: Floats
    sampling: Floats

    @classmethod
    def of(cls, residuals: Residuals, lag: int) -> "_Pairs":
        first = np.flatnonzero(residuals.owner[lag:] == residuals.owner[:-lag])
        second, period, value, sampling = first + lag, residuals.period, residuals.value, residuals.sampling
        square, mean_sampling = (value[second] - value[first]) ** 2 / 2, (sampling[first] + sampling[second]) / 2
        return cls(residuals.owner[first], period[first], period[second], square, mean_sampling)

    def weighed(self, variance: Floats) -> _Differences:
        """`variance` is a guess for each slice."""
        total = self.sampling + variance[self.owner]
        excess = np.minimum(self.square, _WILD * total) - self.sampling
        return _Differences(self.owner, self.earlier, self.later, excess, 1 / (total * total))
