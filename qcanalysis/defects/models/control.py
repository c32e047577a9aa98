"""Control limits: a p chart for defective units and a u chart for defects, or Laney's wider versions."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from qcanalysis.changes.counts import Counts
from qcanalysis.changes.sampling import Floats
from qcanalysis.changes.trend import Trend

RARE = 5  # expected defects under which three sigma gives way to the exact tail
_THREE_SIGMA_TAIL = 0.00135
_RANGE_OF_TWO = 1.128  # the mean distance between two standard normal values
_WORTH_WIDENING = 1.1  # Laney's factor is an estimate, and below this it could narrow the limits by chance


@dataclass(frozen=True, eq=False)
class Limits:
    centre: Floats
    lower: Floats
    upper: Floats
    beyond: tuple[int, ...]
    width: float  # Laney's multiple of the plain chart's width


def measure_sigma_z(counts: Counts, centre: Floats) -> float:
    sigma = _sigma(counts, centre)
    if len(counts) < 2 or not sigma.any():
        return 1.0
    scores = np.divide(counts.rates - centre, sigma, out=np.zeros(len(counts)), where=sigma > 0)
    return float(np.abs(np.diff(scores)).mean() / _RANGE_OF_TWO)


def set_limits(counts: Counts, centre: Floats, width: float = 1.0) -> Limits:
    reach, ceiling = 3 * width * _sigma(counts, centre), counts.sampling.ceiling
    above = _exact_where_rare(counts, centre, reach, width)
    below = _exact_where_rare(counts, ceiling - centre, reach, width)  # good units can be the rare ones
    lower, upper = np.clip(centre - below, 0, ceiling), np.clip(centre + above, 0, ceiling)
    beyond = (counts.rates > upper + 1e-12) | (counts.rates < lower - 1e-12)
    return Limits(centre, lower, upper, tuple(np.flatnonzero(beyond).tolist()), width)


def stage_limits(trend: Trend, drawn: Counts | None = None) -> Limits:
    """Limits about each stage's own level, widened where the periods scatter more than sampling explains."""
    counts = drawn or trend.counts
    centre, usual = _levels_by_period(trend, counts)
    sigma_z = measure_sigma_z(counts.take(usual), centre[usual])
    widen = sigma_z > _WORTH_WIDENING and trend.scatter.spread > 0
    return set_limits(counts, centre, sigma_z if widen else 1.0)


def _levels_by_period(trend: Trend, counts: Counts) -> tuple[Floats, NDArray[np.bool_]]:
    """The level in each period of `counts`, and whether it is free of unusual ones."""
    own, curve = trend.counts, trend.curve()
    within = own.holding(counts)
    if len(counts) >= len(own):
        return curve[within], trend.usual[within]
    into = counts.holding(own)
    units, unusual = (np.bincount(into, values, len(counts)) for values in (own.inspected, ~trend.usual))
    expected = np.bincount(into, curve * own.inspected, len(counts))
    # A month's only row may be of a week that began in the month before.
    return np.divide(expected, units, out=curve[within], where=units > 0), unusual == 0


def _sigma(counts: Counts, centre: Floats) -> Floats:
    return np.sqrt(counts.sampling.variance(centre) / counts.inspected)


def _exact_where_rare(counts: Counts, rate: Floats, reach: Floats, width: float) -> Floats:
    """The distance from `rate` up to its limit: `reach`, unless few are expected."""
    rare = (counts.inspected * rate < RARE) & (rate > 0) & (rate < counts.sampling.ceiling)
    if not rare.any():
        return reach
    inspected, reach = counts.inspected[rare], reach.copy()
    up_to_each = counts.sampling.chances_of_few(3 * RARE, inspected, rate[rare]).cumsum(axis=0)
    limit = np.count_nonzero(up_to_each < 1 - _THREE_SIGMA_TAIL, axis=0)
    reach[rare] = np.maximum(limit / inspected - rate[rare], 0) * max(width, 1.0)
    return reach
