"""The textbook model: no scatter, and exactly one change on a day that is equally likely to be any."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from qcanalysis.changes.counts import Counts
from qcanalysis.changes.sampling import Floats
from qcanalysis.changes.trend import Trend
from qcanalysis.estimates import TAIL, Estimate

CAP = 0.3
_NEAR_CAP = 0.25
_GROUPS = 100  # dates are pooled into at most twice this many for the rates' marginals
_PLAIN_ENOUGH = 0.15  # the least posterior weight on no scatter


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
    if trend.posterior.scatters[0] < _PLAIN_ENOUGH if trend.posterior else trend.scatter.spread:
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
    edges = _rate_edges(counts, trend, cap)
    rates, widths = (edges[1:] + edges[:-1]) / 2, np.diff(edges)
    log_mass = counts.sampling.log_likelihood(bad[:, dates, None], units[:, dates, None], rates)
    mass = np.exp(np.maximum(log_mass - log_mass.max(axis=2, keepdims=True), -60)) * widths
    before, after = mass / mass.sum(axis=2, keepdims=True)
    p_worse = weights @ (after * (before.cumsum(axis=1) - before / 2)).sum(axis=1)
    before, after = weights @ before, weights @ after
    summaries = _summarise(before, edges), _summarise(after, edges)
    return SingleChange(probability, rates, before / widths, after / widths, *summaries, min(float(p_worse), 1.0))


def _before_and_after(values: NDArray[np.int64]) -> Floats:
    before = np.cumsum(values) - values
    return np.array([before, values.sum() - before], float)


def _representatives(probability: Floats) -> tuple[NDArray[np.intp], Floats]:
    """Neighbouring dates that hold little probability give nearly the same rates, so one stands for them."""
    periods = len(probability)
    group = (np.cumsum(probability) * _GROUPS).astype(int) + np.arange(periods) * _GROUPS // periods
    starts = np.flatnonzero(np.diff(group, prepend=-1))
    weights = np.add.reduceat(probability, starts)
    centres = np.add.reduceat(probability * np.arange(periods), starts)
    matter = weights > 1e-10
    return np.rint(centres[matter] / weights[matter]).astype(np.intp), weights[matter]


def _rate_edges(counts: Counts, trend: Trend, cap: float) -> Floats:
    """Cells that are finest around each stage's rate and still reach both ends."""
    reach = np.arcsinh(np.sqrt(counts.inspected.sum()) * 10)
    steps = np.concatenate([np.linspace(-4, 4, 161), np.sinh(np.linspace(-reach, reach, 100))])
    around = [stage.level.value + np.sqrt(stage.level.variance) * steps for stage in trend.stages]
    return np.unique(np.clip(np.concatenate([np.linspace(0, cap, 31), *around]), 0, cap).round(12))


def _summarise(mass: Floats, edges: Floats) -> Estimate:
    peak = int((mass / np.diff(edges)).argmax())
    mode = edges[0] if peak == 0 else edges[-1] if peak == len(mass) - 1 else edges[peak : peak + 2].mean()
    low, high = np.interp([TAIL, 1 - TAIL], np.concatenate([[0], np.cumsum(mass)]), edges)
    return Estimate(float(mode), float(min(low, mode)), float(max(high, mode)))
