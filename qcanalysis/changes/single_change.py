"""The textbook model: no scatter, and exactly one change on a day that is equally likely to be any."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from qcanalysis.changes.sampling import Floats, Sampling
from qcanalysis.changes.trend import Trend
from qcanalysis.estimates import TAIL, Estimate

CAP = 0.3  # both rates are uniform from zero to this
_NEAR_CAP = 0.25  # a level from which the cap is lifted
_GROUPS = 50  # dates are pooled into at most twice this many for the rates' marginals
_PLAIN_ENOUGH = 0.15  # the least probability of no scatter at which the model is shown
_NEAR, _FAR = np.linspace(-4, 4, 161), np.linspace(-1, 1, 100)  # the grid of rates about each stage's level


@dataclass(frozen=True, eq=False)
class SingleChange:
    probability: Floats  # that each period is the first at the second rate
    rates: Floats
    before_density: Floats
    after_density: Floats
    before: Estimate  # the value is the posterior mode
    after: Estimate
    p_worse: float


def objection(trend: Trend) -> str | None:
    """Why the textbook model would mislead on these data, if it would."""
    if trend.verdict == "too_little_data":
        return "there is too little data"
    if len(trend.changes) > 1:
        return "the rate changed more than once"
    if any(change.gradual for change in trend.changes):
        return "the rate drifted and did not step"
    is_scattered = trend.posterior.scatters[0] < _PLAIN_ENOUGH if trend.posterior else trend.scatter.spread > 0
    if is_scattered:
        return f"the rate varies from {trend.counts.period} to {trend.counts.period} by more than sampling explains"
    if trend.one_off:
        return f"it would take a one-off {trend.counts.period} for a lasting change"
    return None


def fit_single_change(trend: Trend) -> SingleChange:
    counts = trend.counts
    highest = max(stage.level.estimate.high for stage in trend.stages)
    cap = CAP if highest < _NEAR_CAP else min(max(1.0, 3 * highest), counts.sampling.ceiling)
    bad, units = _before_and_after(counts.defective), _before_and_after(counts.inspected)
    logs = counts.sampling.log_evidence(bad, units, cap).sum(axis=0)
    probability = np.exp(logs - logs.max())
    probability /= probability.sum()
    dates, weights = _representatives(probability)
    edges = _rate_edges(trend, cap)
    rates, widths = (edges[1:] + edges[:-1]) / 2, np.diff(edges)
    before_by_date, after_by_date = _cell_chances(counts.sampling, bad[:, dates], units[:, dates], rates, widths)
    before_is_lower = before_by_date.cumsum(axis=1) - before_by_date / 2
    before, after = weights @ before_by_date, weights @ after_by_date
    return SingleChange(
        probability=probability,
        rates=rates,
        before_density=before / widths,
        after_density=after / widths,
        before=_summarise(before, edges),
        after=_summarise(after, edges),
        p_worse=min(float(weights @ np.vecdot(after_by_date, before_is_lower)), 1.0),
    )


def _cell_chances(sampling: Sampling, bad: Floats, units: Floats, rates: Floats, widths: Floats) -> Floats:
    """[before or after, date, cell of the rates]: the posterior of each rate, given the date."""
    per_defect, per_unit = sampling.log_likelihood(1, 0, rates), sampling.log_likelihood(0, 1, rates)
    logs = np.stack([bad, units], axis=2) @ np.array([per_defect, per_unit])
    logs -= logs.max(axis=2, keepdims=True)
    chances = np.exp(logs.clip(min=-60, out=logs), out=logs)  # underflow is slow
    chances *= widths
    chances /= chances.sum(axis=2, keepdims=True)
    return chances


def _before_and_after(values: NDArray[np.int64]) -> Floats:
    before = np.cumsum(values) - values
    return np.array([before, values.sum() - before], float)


def _representatives(probability: Floats) -> tuple[NDArray[np.intp], Floats]:
    """Neighbouring dates that hold little probability give nearly the same rates, so one stands for them."""
    periods = len(probability)
    group = (np.cumsum(probability) * _GROUPS).astype(int) + np.arange(periods) * _GROUPS // periods
    weights, centres = np.bincount(group, probability), np.bincount(group, probability * np.arange(periods))
    matter = weights > 1e-10
    return np.rint(centres[matter] / weights[matter]).astype(np.intp), weights[matter].astype(float)


def _rate_edges(trend: Trend, cap: float) -> Floats:
    """Cells that are finest around each stage's rate and still reach both ends."""
    reach = np.arcsinh(np.sqrt(trend.counts.inspected.sum()) * 10)
    errors = np.concatenate([_NEAR, np.sinh(reach * _FAR)])
    around = [stage.level.value + np.sqrt(stage.level.variance) * errors for stage in trend.stages]
    return np.unique(np.clip(np.concatenate([np.arange(31) / 30 * cap, *around]), 0, cap).round(12))


def _summarise(mass: Floats, edges: Floats) -> Estimate:
    peak = int((mass / np.diff(edges)).argmax())
    mode = edges[0] if peak == 0 else edges[-1] if peak == len(mass) - 1 else edges[peak : peak + 2].mean()
    low, high = np.interp([TAIL, 1 - TAIL], np.concatenate([[0], np.cumsum(mass)]), edges)
    return Estimate(float(mode), float(min(low, mode)), float(max(high, mode)))
