"""Whether steps in one direction are better told as one gradual slope."""

from dataclasses import dataclass

import numpy as np
from scipy.special import logsumexp

from qcanalysis.changes.counts import Counts
from qcanalysis.changes.sampling import Floats
from qcanalysis.changes.stages import Level

SHORTEST_DRIFT = 10  # periods
_KNOTS = 17  # places at which a slope may begin or end
_DRIFT_ODDS = np.log(7)  # how much better a slope must explain the data than the steps do
_STEP_COST = 2.8  # the log evidence that a further step's own date and level use up
_ENDS_COST = 2.0  # the log likelihood that a slope must gain by starting late or levelling off


@dataclass(frozen=True)
class Drift:
    """Level until `start`, a straight slope until `stop`, then level again."""

    start: int
    stop: int
    before: Level
    after: Level


def find_drift(counts: Counts, weights: Floats, steps: list[int]) -> Drift | None:
    """`weights` are the periods' inverse variances, and `steps` the indices at which the level was found to move."""
    periods, rates = len(counts), counts.rates
    if periods < 2 * SHORTEST_DRIFT:
        return None
    weights = np.maximum(weights, weights.max() * 1e-7)  # keeps the sums below clear of rounding error
    centred = rates - np.average(rates, weights=weights)
    knots = np.unique(np.linspace(0, periods - 1, _KNOTS).astype(int))
    starts, stops = (knots[side] for side in np.triu_indices(len(knots), 1))
    slow = stops - starts >= max(SHORTEST_DRIFT, periods / 5)
    starts, stops = starts[slow], stops[slow]
    shapes = np.clip((np.arange(periods) - starts[:, None]) / (stops - starts)[:, None], 0, 1)
    spreads = shapes**2 @ weights - (shapes @ weights) ** 2 / weights.sum()
    gains = (shapes @ (weights * centred)) ** 2 / spreads / 2
    # A drift often runs through the whole file, so that case has half the prior.
    whole = stops - starts == periods - 1
    evidence = gains + np.log(np.where(whole, 0.5, 0.5 / len(gains)))
    if logsumexp(evidence) < _step_evidence(centred, weights, steps) + _DRIFT_ODDS:
        return None
    best = int((gains + _ENDS_COST * whole).argmax())
    return Drift(int(starts[best]), int(stops[best]), *_end_levels(shapes[best], counts, weights))


def _step_evidence(centred: Floats, weights: Floats, steps: list[int]) -> float:
    """The log evidence for the steps. The date of one is averaged over, as the ends of a slope are."""
    sums, totals = np.add.reduceat(weights * centred, [0, *steps]), np.add.reduceat(weights, [0, *steps])
    left = np.cumsum(weights)[:-1]
    single = np.cumsum(weights * centred)[:-1] ** 2 / (left * (1 - left / weights.sum())) / 2
    dating_cost = single.max() - logsumexp(single) + np.log(len(single))
    return float((sums**2 / totals).sum() / 2 - dating_cost - _STEP_COST * (len(steps) - 1))


def _end_levels(shape: Floats, counts: Counts, weights: Floats) -> list[Level]:
    design = np.column_stack([1 - shape, shape])
    covariance = np.linalg.inv(design.T * weights @ design)
    ceiling, margin = counts.sampling.ceiling, np.sqrt(np.diag(covariance)) / 2
    values = np.clip(covariance @ design.T @ (weights * counts.rates), 0, ceiling)
    units = np.maximum(counts.sampling.variance(np.clip(values, margin, ceiling - margin)) / np.diag(covariance), 1)
    return [Level(float(value), float(size), counts.counted) for value, size in zip(values, units, strict=True)]
