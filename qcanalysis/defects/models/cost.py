"""Defects beyond what an earlier or usual rate would have given. Every period counts as it was."""

from dataclasses import dataclass

import numpy as np

from qcanalysis.changes.counts import Counts
from qcanalysis.changes.sampling import Floats
from qcanalysis.changes.stages import Z_95, Level, measure_level
from qcanalysis.changes.trend import Trend
from qcanalysis.estimates import Estimate


@dataclass(frozen=True, eq=False)
class Extra:
    """Negative for a saving."""

    record: Counts  # all the periods
    periods: range
    baseline: float
    units: Estimate
    running: Floats  # the total so far, at each of the periods
    per_period: float | None  # from here on; None once it is over

    @property
    def counts(self) -> Counts:
        return self.record.take(slice(self.periods.start, self.periods.stop))


def count_extra(trend: Trend, periods: range, baseline: Level, volume: float | None, ongoing: bool) -> Extra:
    """(rate − baseline) × units: those inspected or, given the `volume` per period, those made."""
    counts = trend.counts.take(slice(periods.start, periods.stop))
    scale = volume * len(counts) / counts.inspected.sum() if volume else 1.0
    running = np.cumsum(counts.defective - baseline.value * counts.inspected) * scale
    made, level = counts.inspected.sum() * scale, measure_level(counts, trend.scatter)
    total, margin = float(running[-1]), Z_95 * float(made * np.sqrt(level.variance + baseline.variance))
    # The pace is that of the level now, unless these periods are only the end of it, as an early alarm's are.
    now = trend.now.value if trend.stages[-1].start >= periods.start else counts.pooled
    pace = float((now - baseline.value) * made / len(counts)) if ongoing else None
    return Extra(
        record=trend.counts,
        periods=periods,
        baseline=baseline.value,
        units=Estimate(total, total - margin, total + margin),
        running=running,
        per_period=pace,
    )


def extra_defects(trend: Trend, volume: float | None = None, ended: int | None = None) -> Extra | None:
    """Of the rise or fall that the verdict is about. A rise may have `ended` too lately for the trend to show it."""
    if not trend.changes:
        return None
    standing, change, end = trend.standings[-1], trend.changes[-1], len(trend.counts)
    baseline = _baseline(trend, -1)
    if standing.outcome == "better":  # a slope down from a rise saves nothing until it crosses the baseline
        start = change.onset + int((trend.curve()[change.onset :] <= baseline.value).argmax())
        return count_extra(trend, range(start, end), baseline, volume, ongoing=True)
    stop = ended if standing.outcome == "worse" else change.settled
    periods = range(trend.changes[standing.baseline].onset, stop or end)
    return count_extra(trend, periods, baseline, volume, ongoing=stop is None)


def earlier_losses(trend: Trend, volume: float | None, main: Extra) -> list[Extra]:
    """The rises before `main`, the latest first, each against the level before it."""
    losses, stop = [], main.periods.start
    for at in reversed(range(len(trend.changes))):
        standing = trend.standings[at]
        if standing.outcome == "worse" and trend.changes[at].onset < stop:
            periods = range(trend.changes[standing.baseline].onset, min(stop, _end_of_stage(trend, at + 1)))
            losses.append(count_extra(trend, periods, _baseline(trend, at), volume, ongoing=False))
            stop = periods.start
    return [loss for loss in losses if loss.units.value > 0]


def _baseline(trend: Trend, change: int) -> Level:
    return trend.stages[trend.usual_stage(trend.standings[change].baseline)].level


def _end_of_stage(trend: Trend, stage: int) -> int:
    return trend.changes[stage].settled if stage < len(trend.changes) else len(trend.counts)
