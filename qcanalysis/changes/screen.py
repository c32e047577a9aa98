"""A quick look at one of many series. Most are plainly steady, or plainly stepped once, and need no more."""

from dataclasses import dataclass

import numpy as np

from qcanalysis.changes.counts import Counts
from qcanalysis.changes.dating import date_range
from qcanalysis.changes.posterior import SHORTEST_STAGE
from qcanalysis.changes.sampling import Floats
from qcanalysis.changes.scatter import Scatter
from qcanalysis.changes.stages import Stage, measure_level
from qcanalysis.changes.trend import Change, Trend

_SIZE_DENSITY = 0.3  # about the prior density of a change's size, on the model's scale
_BEYOND_DOUBT = 1000  # odds of a change
_LEANING = 1.0  # log odds: the most by which these rough ones tend to be out
_ODD_STRETCH = 4.1  # standard errors at which the full model may find a one-off or a spell
_CARRY_OVER = 3.0  # standard errors of the correlation between neighbours
_SCATTER = 2.0  # standard errors of the dispersion
_STRETCHES = np.array([1, 3, 6, 12, 24, 48, 96])


@dataclass(frozen=True, eq=False)
class Glance:
    counts: Counts
    gains: Floats  # in log likelihood, from a step after each period, were there no scatter
    dispersion: float  # the variance about the best step, over that of sampling alone
    log_odds: float  # roughly, of a step against no change


def glance_at(counts: Counts) -> Glance:
    gains = _gains(counts)
    fitted = _fit(counts, [0, int(gains.argmax()) + 1])
    variance = np.maximum(counts.inspected * counts.sampling.variance(fitted), 1e-9)
    dispersion = float(((counts.defective - counts.inspected * fitted) ** 2 / variance).sum() / (len(counts) - 2))
    return Glance(counts, gains, max(dispersion, 1.0), _log_odds(counts, gains, max(dispersion, 1.0)))


def plain_trend(glance: Glance, looks: float) -> Trend | None:
    """What the full model would find, or None if only it can tell. The trend has no posterior."""
    counts, log_odds = glance.counts, glance.log_odds - np.log(looks)
    if log_odds < -_LEANING:
        return _measure(glance, [0]) if _is_noise(glance, [0]) else None
    chance = np.exp((glance.gains - glance.gains.max()) / glance.dispersion)
    index, earliest, latest = date_range(chance / chance.sum(), first=1)
    well_inside = earliest >= 2 * SHORTEST_STAGE and latest <= len(counts) - 2 * SHORTEST_STAGE
    if not (log_odds > np.log(_BEYOND_DOUBT) and well_inside and _is_one_step(glance, index)):
        return None
    before, after = (trend := _measure(glance, [0, index])).stages
    change = Change(index, earliest, latest, 1 - 1 / _BEYOND_DOUBT, before.level.estimate, after.level.estimate)
    return Trend(counts, trend.stages, (change,), scatter=trend.scatter)


def _gains(counts: Counts) -> Floats:
    bad, units = (np.cumsum(values, dtype=float) for values in (counts.defective, counts.inspected))
    bad, units = (np.array([sums[:-1], sums[-1] - sums[:-1]]) for sums in (bad, units))
    log_likelihood = counts.sampling.log_likelihood
    whole = log_likelihood(bad[:, 0].sum(), units[:, 0].sum(), np.array(counts.pooled))
    return log_likelihood(bad, units, bad / units).sum(axis=0) - whole


def _log_odds(counts: Counts, gains: Floats, dispersion: float) -> float:
    """Laplace's approximation for the size of the step, averaged over its date."""
    before = np.cumsum(np.maximum(counts.information, 1e-9))
    errors = np.sqrt(dispersion / (before[:-1] * (1 - before[:-1] / before[-1]) + 1e-9))
    weights, best = np.minimum(_SIZE_DENSITY * np.sqrt(2 * np.pi) * errors, 1), gains.max() / dispersion
    return float(best + np.log(np.mean(weights * np.exp(gains / dispersion - best))))


def _fit(counts: Counts, starts: list[int]) -> Floats:
    levels = np.add.reduceat(counts.defective, starts) / np.add.reduceat(counts.inspected, starts)
    return np.repeat(levels, np.diff([*starts, len(counts)]))


def _is_one_step(glance: Glance, index: int) -> bool:
    """Neither side holds a further step, a slope fits worse, and only noise is left."""
    counts = glance.counts
    sides = counts.take(slice(index)), counts.take(slice(index, None))
    if any(_log_odds(side, _gains(side), glance.dispersion) > 0 for side in sides):
        return False
    time = np.arange(len(counts)) - np.arange(len(counts)) @ counts.inspected / counts.inspected.sum()
    slope_gain = (time @ counts.defective) ** 2 / (time**2 @ counts.information) / 2
    return slope_gain < glance.gains.max() and _is_noise(glance, [0, index])


def _is_noise(glance: Glance, starts: list[int]) -> bool:
    """No period or stretch stands out from these stages, and nothing carries over between neighbours."""
    counts, fitted = glance.counts, _fit(glance.counts, starts)
    expected, variance = counts.inspected * fitted, counts.inspected * counts.sampling.variance(fitted)
    sums = np.pad([counts.defective, expected, variance * glance.dispersion + 1e-9], ((0, 0), (1, 0))).cumsum(axis=1)
    firsts = np.arange(len(counts))
    found, due, doubt = sums[:, np.minimum(firsts + _STRETCHES[:, None], len(counts))] - sums[:, None, :-1]
    # Square roots take the skew out of small counts.
    scores = 2 * (np.sqrt(found + 0.375) - np.sqrt(due + 0.375)) * np.sqrt(due / np.maximum(doubt, 1e-9))
    singles = scores[0] - scores[0].mean()
    carried = singles[1:] @ singles[:-1] / (singles @ singles + 1e-9) * np.sqrt(len(counts))
    return bool(np.abs(scores).max() < _ODD_STRETCH and carried < _CARRY_OVER)


def _measure(glance: Glance, starts: list[int]) -> Trend:
    counts, extra = glance.counts, glance.dispersion - 1
    scattered = extra > _SCATTER * np.sqrt(2 / len(counts))
    scatter = Scatter(float(np.sqrt(extra / counts.information.mean()))) if scattered else Scatter()
    bounds = zip(starts, [*starts[1:], len(counts)], strict=True)
    stages = [Stage(start, stop, measure_level(counts.take(slice(start, stop)), scatter)) for start, stop in bounds]
    return Trend(counts, tuple(stages), scatter=scatter)
