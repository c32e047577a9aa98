"""How much slices wobble from period to period, beyond what sampling explains."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from qcanalysis.changes.sampling import Floats

_FAR = 4  # periods apart, at which most of what carries over has faded
_WILD = 8.0  # a squared difference beyond this many variances is a step or a one-off, and counts as no more
_FIRST_GUESS = 0.1  # of the variance, from which two refinements are enough
_MOST_CARRY_OVER = 0.8


@dataclass(frozen=True, eq=False)
class Noise:
    """A value for each slice."""

    variance: Floats  # of a period's true rate, on the logit scale
    carry_over: Floats  # its correlation with the next period's
    pairs: Floats  # how many differences the variance rests on


@dataclass(frozen=True, eq=False)
class Residuals:
    """The periods in which each slice ran, slice after slice."""

    owner: NDArray[np.intp]  # the slice
    value: Floats  # on the logit scale
    sampling: Floats  # the variance that sampling alone gives it


def measure_noise(residuals: Residuals, family: NDArray[np.intp]) -> Noise:
    """From differences between periods, which a step hardly touches.

    The slices of a family, such as all the machines, share one estimate. One that is clearly noisier keeps its own.
    """
    near, far = (_Differences.at(residuals, lag, family) for lag in (1, _FAR))
    shared, error = near.estimate(family)
    own, own_error = near.estimate(np.arange(len(family)))
    distant, distant_error = far.estimate(family)
    lasting = np.maximum(distant - 0.5 * np.hypot(error, distant_error), shared)
    carry_over = np.minimum(1 - shared / np.maximum(lasting, 1e-12), _MOST_CARRY_OVER) * (lasting > 0)
    pairs = np.bincount(family[near.owner], minlength=len(family))[family]
    return Noise(np.maximum(lasting, own - 1.5 * own_error), carry_over, pairs.astype(float))


@dataclass(frozen=True, eq=False)
class _Differences:
    owner: NDArray[np.intp]
    square: Floats  # half the squared difference
    sampling: Floats
    weight: Floats

    @classmethod
    def at(cls, residuals: Residuals, lag: int, family: NDArray[np.intp]) -> "_Differences":
        same = residuals.owner[lag:] == residuals.owner[:-lag]
        owner = residuals.owner[lag:][same]
        square = (residuals.value[lag:] - residuals.value[:-lag])[same] ** 2 / 2
        sampling = (residuals.sampling[lag:] + residuals.sampling[:-lag])[same] / 2
        found, variance = cls(owner, square, sampling, sampling), np.full(len(family), _FIRST_GUESS)
        for last in (False, False, True):
            total = sampling + variance[owner]
            found = cls(owner, np.minimum(square, _WILD * total), sampling, total**-2)
            if not last:
                variance = found.estimate(family)[0]
        return found

    def estimate(self, group: NDArray[np.intp]) -> tuple[Floats, Floats]:
        """For each slice, the variance of its group and the standard error of that."""
        members = group[self.owner]
        weight = np.bincount(members, self.weight, len(group)) + 1e-12
        excess = np.bincount(members, self.weight * (self.square - self.sampling), len(group))
        return np.maximum(excess / weight, 0)[group], np.sqrt(3 / weight)[group]
