"""Defective units beyond what the earlier rate would have given."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from qcanalysis.defects.stages import Z_95
from qcanalysis.defects.trend import Trend, is_back
from qcanalysis.estimates import Estimate


@dataclass(frozen=True, eq=False)
class Extra:
    """Negative where the change was a fall."""

    start: int
    stop: int
    baseline: float
    units: Estimate
    running: NDArray[np.float64]  # the total so far, at each period from start to stop
    per_period: float  # at the last of those periods


def extra_defects(trend: Trend, volume: NDArray | float) -> Extra | None:
    """From the first change of the run that leads to the main one, until the rate came back or the data end."""
    if trend.main is None:
        return None
    first, changes, stages = trend.main, trend.changes, trend.stages
    rises, peak = changes[first].rises, stages[trend.main + 1].level
    while first and changes[first - 1].rises == rises and trend.is_beyond_normal(first, rises):
        first -= 1
    # The end of a spike is no saving, nor the end of a lucky spell a loss: those count from the first level.
    baseline = stages[0 if trend.is_beyond_normal(first, not rises) else first].level
    away = peak.value - baseline.value
    last = trend.main + 1
    while last + 1 < len(stages):
        following = stages[last + 1].level
        if (following.value - baseline.value) * away < 0 or is_back(following, baseline, away):
            break
        last += 1
    start = changes[first].earliest if changes[first].gradual else changes[first].index
    stop = changes[last].latest + 1 if last < len(changes) and changes[last].gradual else stages[last].stop
    made = np.broadcast_to(volume, len(trend.counts)).astype(float)
    extra = ((trend.curve() - baseline.value) * made)[start:stop]
    later = [(made[stage.start : stage.stop].sum(), stage.level.variance) for stage in stages[first + 1 : last + 1]]
    variance = sum(units**2 * doubt for units, doubt in later) + sum(u for u, _ in later) ** 2 * baseline.variance
    total, margin = float(extra.sum()), Z_95 * float(np.sqrt(variance))
    units = Estimate(total, total - margin, total + margin)
    return Extra(start, stop, baseline.value, units, extra.cumsum(), float(extra[-1]))
