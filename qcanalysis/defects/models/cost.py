"""Defective units beyond what the earlier rate would have given."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from qcanalysis.changes.stages import Z_95, Level
from qcanalysis.changes.trend import Trend, is_back
from qcanalysis.estimates import Estimate


@dataclass(frozen=True, eq=False)
class Extra:
    """Negative where the change was a fall."""

    start: int
    stop: int
    baseline: float
    units: Estimate
    running: NDArray[np.float64]  # the total so far, at each period from start to stop
    per_period: float | None  # from here on; None once the rate is back


def extra_defects(trend: Trend, volume: NDArray | float) -> Extra | None:
    """From the first change of the run that leads to the main one, until the rate came back or the data end."""
    if trend.main is None:
        return None
    first, changes, stages = trend.main, trend.changes, trend.stages
    rises = changes[first].rises
    while first and changes[first - 1].rises == rises and trend.is_beyond_normal(first, rises):
        first -= 1
    # The end of a spike is no saving, nor the end of a lucky spell a loss: those count from the first level.
    baseline = stages[0 if trend.is_beyond_normal(first, not rises) else first].level
    return _episode(trend, volume, first, trend.main + 1, baseline)


def other_losses(trend: Trend, volume: NDArray | float, main: Extra) -> list[Extra]:
    """The rises that `main` does not count, each against the level just before it."""
    losses = [main] if main.units.value > 0 else []
    others: list[Extra] = []
    for at, change in enumerate(trend.changes):
        if change.rises and not any(loss.start <= change.index < loss.stop for loss in [*losses, *others]):
            loss = _episode(trend, volume, at, at + 1, trend.stages[at].level)
            if loss.units.value > 0 and not any(loss.start <= counted.start < loss.stop for counted in losses):
                others.append(loss)
    return others


def _episode(trend: Trend, volume: NDArray | float, first: int, peak: int, baseline: Level) -> Extra:
    """From change `first`, through stage `peak`, until the rate is back at the baseline."""
    changes, stages, last = trend.changes, trend.stages, peak
    away = stages[peak].level.value - baseline.value
    while last + 1 < len(stages):
        following = stages[last + 1].level
        if (following.value - baseline.value) * away < 0 or is_back(following, baseline, away):
            break
        last += 1
    start = changes[first].onset
    stop = changes[last].latest + 1 if last < len(changes) and changes[last].gradual else stages[last].stop
    made = np.broadcast_to(volume, len(trend.counts)).astype(float)
    gap = trend.curve() - baseline.value
    beyond = start + np.flatnonzero(gap[start:stop] * away > 0)  # a slope may cross the baseline
    start, stop = (int(beyond[0]), int(beyond[-1]) + 1) if len(beyond) else (start, stop)
    extra = (np.where(trend.usual, gap, trend.counts.rates - baseline.value) * made)[start:stop]
    per_period = float(gap[-1] * made[stages[-1].start :].mean()) if last == len(changes) else None
    later = [(made[stage.start : stage.stop].sum(), stage.level.variance) for stage in stages[first + 1 : last + 1]]
    variance = sum(units**2 * doubt for units, doubt in later) + sum(u for u, _ in later) ** 2 * baseline.variance
    total, margin = float(extra.sum()), Z_95 * float(np.sqrt(variance))
    units = Estimate(total, total - margin, total + margin)
    return Extra(start, stop, baseline.value, units, extra.cumsum(), per_period)
