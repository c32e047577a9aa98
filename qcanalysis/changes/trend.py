"""What the defect rate did over time: its stages, its changes and its one-off periods."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby, pairwise
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from qcanalysis.changes.chances import usual_periods
from qcanalysis.changes.counts import FEWEST_PERIODS, Counts
from qcanalysis.changes.dating import SHORTEST_LAST_STAGE, Step, find_steps, stage_slices
from qcanalysis.changes.drift import bent, find_drift
from qcanalysis.changes.posterior import Posterior, build_model, find_posterior
from qcanalysis.changes.sampling import Floats
from qcanalysis.changes.scatter import Scatter
from qcanalysis.changes.stages import Level, Stage, measure_level
from qcanalysis.estimates import Estimate

Outcome = Literal["worse", "better", "back_to_normal", "no_change", "too_little_data"]

LONG_DAYS, LONG_PERIODS = 120, 12  # a level that has held for both is no longer news

_STILL_APART = 2.5  # standard errors between the current level and an earlier one
_AS_GOOD_AS_BACK = 0.1  # of the earlier level, and of the rise from it: huge samples tell any two levels apart
_OFF_SLOPE = 4  # standard errors from a slope, within which a period is not unusual
_DETECTABLE = 4.4  # standard errors at which a change is found about four times in five


@dataclass(frozen=True)
class Change:
    """Indices of periods, from 0. For a gradual change, `earliest` to `latest` is the stretch that it took."""

    index: int
    earliest: int
    latest: int
    probability: float
    before: Estimate
    after: Estimate
    gradual: bool = False
    bend: float = 1.0  # how a gradual change curves, as in `drift.BENDS`

    @property
    def rises(self) -> bool:
        return self.after.value > self.before.value

    @property
    def onset(self) -> int:
        """The first period that has left the old level."""
        return self.earliest if self.gradual else self.index

    @property
    def settled(self) -> int:
        """The first period at the new level."""
        return self.latest if self.gradual else self.index

    @property
    def quarter(self) -> int:
        """Of a slope, in periods, and enough of them to measure a rate on."""
        return max((self.latest - self.earliest) // 4, SHORTEST_LAST_STAGE)


class Standing(NamedTuple):
    """Where things stood after a change."""

    outcome: Outcome
    main: int  # the change that explains the outcome
    baseline: int  # the stage that a loss or a saving is counted from


@dataclass(frozen=True, eq=False)
class Trend:
    """Change `n` leads from stage `n` to stage `n + 1`."""

    counts: Counts
    stages: tuple[Stage, ...]
    changes: tuple[Change, ...] = ()
    one_off: tuple[int, ...] = ()  # unusual periods, which the levels leave out
    hint: Step | None = None  # a recent change that is likelier than not, but too early to assert
    scatter: Scatter = Scatter()  # noqa: RUF009 (frozen)
    posterior: Posterior | None = None
    weighted_by: str = ""  # the column whose mix was allowed for in finding the changes

    @property
    def verdict(self) -> Outcome:
        """About now: a rise stands until it is undone, whatever the level was long before."""
        if len(self.counts) < FEWEST_PERIODS:
            return "too_little_data"
        return self.standings[-1].outcome if self.changes else "no_change"

    @property
    def main(self) -> int | None:
        """The change that the verdict is about."""
        return self.standings[-1].main if self.changes else None

    @property
    def now(self) -> Level:
        return self.stages[-1].level

    @cached_property
    def standings(self) -> tuple[Standing, ...]:
        """One for each change."""
        found = []
        rises: list[int] = []  # those that have not been undone, the oldest first
        for at, change in enumerate(self.changes):
            undone = None  # the oldest rise that this change undoes
            if change.rises:
                rises.append(at)
            else:
                while rises and not self._is_above(at + 1, rises[-1]):
                    undone = rises.pop()
            last = self.stages[at + 1].stop - 1
            recent = [rise for rise in rises if rise == at or not self.is_long_ago(self.changes[rise].settled, last)]
            if recent:
                found.append(Standing("worse", recent[-1], recent[0]))
            elif undone is not None and self._is_back(at + 1, undone):
                found.append(Standing("back_to_normal", undone, undone))
            else:
                found.append(Standing("better", at, at if undone is None else undone))
        return tuple(found)

    def usual_stage(self, stage: int) -> int:
        """A short return between two bad spells says less of the usual level than the longer stage it came back to."""
        standing = self.standings[stage - 1] if stage else None
        if not standing or standing.outcome != "back_to_normal":
            return stage
        return max(stage, self.usual_stage(standing.baseline), key=lambda at: len(self.stages[at].periods))

    def _is_back(self, stage: int, earlier: int) -> bool:
        peak = max(each.level.value for each in self.stages[earlier:stage])
        return is_back(self.stages[stage].level, self.stages[earlier].level, peak)

    def _is_above(self, stage: int, earlier: int) -> bool:
        return self.stages[stage].level.value > self.stages[earlier].level.value and not self._is_back(stage, earlier)

    @cached_property
    def is_long_held(self) -> bool:
        """Whether the latest change is too old to be news."""
        return bool(self.changes) and self.is_long_ago(self.changes[-1].settled)

    def is_long_ago(self, index: int, seen_from: int = -1) -> bool:
        periods = seen_from % len(self.counts) - index + 1
        return self.counts.dated and periods >= LONG_PERIODS and self.counts.days_run(index, seen_from) >= LONG_DAYS

    @cached_property
    def usual(self) -> NDArray[np.bool_]:
        usual = np.ones(len(self.counts), bool)
        usual[list(self.one_off)] = False
        return usual

    def left_out(self, periods: range) -> list[int]:
        return [index for index in self.one_off if index in periods]

    def usual_in(self, periods: range) -> Counts:
        """The counts that a level over these periods is made of: all, if none of them is usual."""
        chosen = np.arange(periods.start, periods.stop)
        return self.counts.take(chosen[self.usual[chosen]] if self.usual[chosen].any() else chosen)

    def level_periods(self, stage: int) -> range:
        """The periods at a stage's level. Where a slope leaves too few, its nearest quarter stands in."""
        stage %= len(self.stages)
        into = self.changes[stage - 1] if stage > 0 else None
        out = self.changes[stage] if stage < len(self.changes) else None
        start, stop = into.settled if into else 0, out.onset if out else len(self.counts)
        if into and into.gradual:
            start = max(min(start, stop - into.quarter), into.earliest)
        if out and out.gradual:
            stop = min(max(stop, start + out.quarter), out.latest)
        return range(start, max(stop, start + 1))

    def at_level(self, stage: int) -> Counts:
        return self.usual_in(self.level_periods(stage))

    def curve(self, part: Literal["value", "low", "high"] = "value") -> Floats:
        """The level at every period, or an edge of its band."""
        heights = [getattr(stage.level.estimate, part) for stage in self.stages]
        curve = self.by_period(heights)
        for change, (before, after) in zip(self.changes, pairwise(heights), strict=True):
            if change.gradual:
                shape = bent(np.linspace(0, 1, change.latest + 1 - change.earliest), change.bend)
                curve[change.earliest : change.latest + 1] = before + (after - before) * shape
        return curve

    def by_period(self, by_stage: Sequence[float]) -> Floats:
        return np.array(by_stage).repeat([len(stage.periods) for stage in self.stages])

    def with_stages(self, stages: Sequence[Stage], changes: Sequence[Change]) -> "Trend":
        """The changes take their rates from the stages."""
        levels = [stage.level.estimate for stage in stages]
        changes = [replace(change, before=levels[at], after=levels[at + 1]) for at, change in enumerate(changes)]
        return replace(self, stages=tuple(stages), changes=tuple(changes))

    def smallest_visible_rise(self, wait: int | None = None) -> float:
        """The rate that a rise must reach to be found reliably: halfway through, or from now within `wait` periods."""
        level = self.stages[-1].level
        variance = 1 + len(self.counts) / wait if wait else 4  # of the difference, over that of the whole stage's level
        return self.counts.sampling.raised(level.value, _DETECTABLE * np.sqrt(variance / level.units))


# The matrices are small, and on a busy machine threads wait for each other far longer than they work.
@ThreadpoolController().wrap(limits=1, user_api="blas")
def find_trend(counts: Counts, looks: float = 1) -> Trend:
    """`looks` is the number of series examined together, among which one could seem to change by chance."""
    if len(counts) < FEWEST_PERIODS:
        return Trend(counts, (Stage(0, len(counts), measure_level(counts, Scatter())),))
    model = build_model(counts, looks)
    posterior = find_posterior(model)
    likeliest = int(posterior.scatters.argmax())
    scatter, chances = model.scatters[likeliest], model.chances.under(likeliest)
    steps, hint = find_steps(model, chances, posterior)
    usual = np.concatenate([usual_periods(chances, part) for part in stage_slices(steps, len(counts))])
    return replace(measure_trend(counts, steps, usual, scatter), hint=hint, posterior=posterior)


def measure_trend(counts: Counts, steps: list[Step], usual: NDArray[np.bool_], scatter: Scatter) -> Trend:
    """The levels between these steps. Steps that are really a slope become one gradual change."""
    stages = [
        Stage(part.start, part.stop, measure_level(counts.take(part.start + usual[part].nonzero()[0]), scatter))
        for part in stage_slices(steps, len(counts))
    ]
    changes = [
        Change(step.index, step.earliest, step.latest, step.probability, old.level.estimate, new.level.estimate)
        for step, (old, new) in zip(steps, pairwise(stages), strict=True)
    ]
    one_off = tuple(np.flatnonzero(~usual).tolist())
    trend = Trend(counts, tuple(stages), tuple(changes), one_off, scatter=scatter)
    return _merge_drifts(trend) if changes else trend


def _merge_drifts(trend: Trend) -> Trend:
    """Tries a slope for each run of changes in one direction, from the latest back."""
    counts, curve = trend.counts, trend.curve()
    unit_variance = trend.by_period([stage.level.variance * stage.level.units for stage in trend.stages])
    weights = trend.usual * counts.inspected / (unit_variance * trend.scatter.inflation(counts, curve, lasting=True))
    runs = [list(run) for _, run in groupby(range(len(trend.changes)), key=lambda at: trend.changes[at].rises)]
    for run in reversed(runs):
        trend = _try_slope(trend, run[0], run[-1] + 1, weights)
    return _clear_of_slopes(trend) if any(change.gradual for change in trend.changes) else trend


def _try_slope(trend: Trend, first: int, last: int, weights: Floats) -> Trend:
    """The changes between stages `first` and `last` become one gradual change, if a slope fits far better."""
    stages, changes = list(trend.stages), list(trend.changes)
    start, stop = stages[first].start, stages[last].stop
    if last < len(changes) and changes[last].gradual:
        stop = changes[last].earliest + 1
    steps = [change.index - start for change in changes[first:last] if change.index < stop]
    drift = find_drift(trend.counts.take(slice(start, stop)), weights[start:stop], steps) if steps else None
    if drift is None:
        return trend
    if not drift.is_clear:  # the steps stand, but their ranges allow for the slope
        for at, end in ((first, drift.before), (last, drift.after)):
            stages[at] = replace(stages[at], level=stages[at].level.allowing_for(end))
        return trend.with_stages(stages, changes)
    middle = start + int(np.clip(np.mean(steps), drift.start + 1, drift.stop))
    surest = max(changes[first:last], key=lambda change: change.probability)
    earliest, latest = start + drift.start, start + drift.stop
    slope = replace(surest, index=middle, earliest=earliest, latest=latest, gradual=True, bend=drift.bend)
    changes[first:last] = [slope]
    stages[first : last + 1] = [Stage(start, middle, drift.before), Stage(middle, stages[last].stop, drift.after)]
    return trend.with_stages(stages, changes)


def _clear_of_slopes(trend: Trend) -> Trend:
    """A period that was a one-off beside a flat stage may lie right on the slope that replaced it."""
    counts, curve, sloping = trend.counts, trend.curve(), np.zeros(len(trend.counts), bool)
    for at, change in enumerate(trend.changes):
        sloping[trend.stages[at].start : trend.stages[at + 1].stop] |= change.gradual
    variance = counts.sampling.variance(curve) / counts.inspected * trend.scatter.inflation(counts, curve)
    on_slope = sloping & ((counts.rates - curve) ** 2 < _OFF_SLOPE**2 * variance)
    return replace(trend, one_off=tuple(index for index in trend.one_off if not on_slope[index]))


def is_back(current: Level, earlier: Level, peak: float) -> bool:
    """Whether a rate that has been as high as `peak` is now at an earlier level again."""
    close = abs(current.value - earlier.value) < _AS_GOOD_AS_BACK * min(peak - earlier.value, earlier.value)
    return close or abs(current.errors_above(earlier)) < _STILL_APART
