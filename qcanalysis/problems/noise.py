"""How much slices vary from period to period, beyond what sampling explains.

Scatter is new in each period. Wander carries over for several, so it does not average out nearly as fast.
Both are variances of a period's true rate on the logit scale. They are measured from differences between nearby
periods, which a step hardly touches. A family of slices, such as all the machines, shares one estimate.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from qcanalysis.changes.sampling import Floats

Indices = NDArray[np.intp]

_CARRY_OVER = 0.75  # the part of its wander that a slice keeps from one period to the next; few files could measure it
_MUCH_WANDER = 0.04  # a rate that swings by a fifth; a short or sparse file cannot show that there is more
_WINDOW = 6  # periods, over which wander builds up enough to be told from scatter
_STRIDE = 3  # periods between windows; closer ones would add work but hardly any knowledge
_WILD = 8.0  # a squared difference beyond this many variances is a step or a one-off, not noise
_FIRST_GUESS = 0.1  # of the scatter: on the high side, so that real scatter is not cut off as wild
_NOISIER = 1.5  # standard errors by which a slice's own scatter must pass its family's, for it to keep its own
_CLUMPED = 4.0  # standard errors by which there must be too many clean samples, for defects to count as clumped


def measure_scatter(owner: Indices, residual: Floats, sampling: Floats, family: Indices) -> tuple[Floats, Floats]:
    """For each slice, its scatter and the number of differences that this rests on.

    The first three have an entry for each period in which a slice ran, slice after slice: the slice, its departure
    from what was expected, and the variance that sampling alone gives that.
    """
    slices, same_slice = len(family), owner[1:] == owner[:-1]
    owner = owner[1:][same_slice]
    squares = np.diff(residual)[same_slice] ** 2 / 2
    sampling = (sampling[1:] + sampling[:-1])[same_slice] / 2
    scatter = np.full(slices, _FIRST_GUESS)
    for _ in range(3):
        variance = sampling + scatter[owner]
        weight = 1 / (variance * variance)
        excess = np.bincount(owner, weight * (np.minimum(squares, _WILD * variance) - sampling), slices)
        weight = np.bincount(owner, weight, slices) + 1e-12
        shared = _family_sum(excess, family) / _family_sum(weight, family)
        own = excess / weight - _NOISIER * np.sqrt(3 / weight)
        scatter = np.maximum(np.maximum(shared, own), 0)
    return scatter, _family_sum(np.bincount(owner, minlength=slices), family)


def _family_sum(values: NDArray, family: Indices) -> Floats:
    return np.bincount(family, values).astype(float)[family]


def wander_in_mean(periods: Floats | float) -> Floats:
    """What a wander of 1 adds to the variance of a mean over these periods, times their number.

    The part that shows between neighbouring periods is left out, as the scatter already holds it.
    """
    fading, periods = 1 - _CARRY_OVER, np.maximum(periods, 1)
    carried = 2 * _CARRY_OVER / fading * (1 - (1 - _CARRY_OVER**periods) / (periods * fading))
    return _CARRY_OVER + carried


# What it adds to the variance of the difference between two adjacent windows, in which it partly cancels.
_WANDER_IN_GAP = 4 * float(wander_in_mean(_WINDOW) - wander_in_mean(2 * _WINDOW) / 2) / _WINDOW


@dataclass(frozen=True, eq=False)
class Windows:
    """Pairs of adjacent windows of a slice's periods. They differ by more than their scatter allows if it wanders."""

    family: Indices  # [pair]
    first: Indices  # the first period of the earlier window
    last: Indices  # the last period of the later one
    square: Floats  # of their difference, in variances: 1 on average without wander
    gain: Floats  # what a wander of 1 would add to that

    def wander(self, families: int, apart_from: tuple[int, ...] = ()) -> Floats:
        """For each family. Pairs that span one of the steps `apart_from` are left out: a step would pass for wander."""
        gain, wander = self.gain, np.zeros(families)
        for step in apart_from:
            gain = gain * ((self.first >= step) | (self.last < step))
        for _ in range(3):  # so are wild pairs, which span other steps; each round tells the next what is wild
            tame = gain * (self.square < _WILD * (1 + gain * wander[self.family]))
            information = np.bincount(self.family, tame * tame, families) + 1e-12
            wander = np.maximum(np.bincount(self.family, tame * (self.square - 1), families) / information, 0)
        # An estimate is mostly chance if its error is as large as itself, or as any wander that is common.
        error_squared = 4 * _WINDOW / (3 * _STRIDE) / information  # overlapping pairs count as fewer
        credible = np.minimum(wander, _MUCH_WANDER) ** 2
        return wander * credible / (credible + error_squared)


def pair_windows(
    owner: Indices, period: Indices, excess: Floats, information: Floats, family: Indices, share: Floats
) -> Windows:
    """The first four have entries as for the scatter. `excess` is the defects beyond those expected, and
    `information` the variance of that. `share` is each slice's expected share.
    """
    span = 2 * _WINDOW
    first = np.arange(0, len(owner) - span + 1, _STRIDE)
    first = first[owner[first] == owner[first + span - 1]]
    edges = first + np.array([[0], [_WINDOW], [span]])
    excess, information = (np.diff(np.append(0, values.cumsum())[edges], axis=0) for values in (excess, information))
    information = np.maximum(information, 1e-9)
    earlier, later = excess / information
    # Sampling varies more, or less, where both windows lie far from the expected share.
    shift, share = excess.sum(axis=0) / information.sum(axis=0), share[owner[first]]
    level = np.maximum((1 + shift * (1 - share)) * (1 - shift * share), 0.1)
    variance = (1 / information).sum(axis=0)
    return Windows(
        family=family[owner[first]],
        first=period[first],
        last=period[first + span - 1],
        square=(later - earlier) ** 2 / (variance * level),
        gain=_WANDER_IN_GAP / variance,
    )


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
