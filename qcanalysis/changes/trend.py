"""What the defect rate did over time: its stages, its changes and its one-off periods."""

from dataclasses import dataclass, replace
from itertools import groupby
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from qcanalysis.changes.counts import FEWEST_PERIODS, Counts
from qcanalysis.changes.dating import Step, find_steps, stage_slices
from qcanalysis.changes.drift import find_drift
from qcanalysis.changes.posterior import Posterior, build_model, find_posterior
from qcanalysis.changes.scatter import Chances, Floats, Likelihood, Scatter
from qcanalysis.changes.stages import Level, Stage, measure_level
from qcanalysis.estimates import Estimate

Outcome = Literal["worse", "better", "back_to_normal", "no_change", "too_little_data"]

_STILL_APART = 2.5  # standard errors between the current level and the first
_AS_GOOD_AS_BACK = 0.1  # of the first level, and of the furthest that the rate went from it
_MOST_ONE_OFFS = 0.3  # of a stage: beyond this they are how the stage behaves, and count towards its level
_OFF_SLOPE = 4  # standard errors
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

    @property
    def rises(self) -> bool:
        return self.after.value > self.before.value

    @property
    def onset(self) -> int:
        """The first period that has left the old level."""
        return self.earliest if self.gradual else self.index


@dataclass(frozen=True, eq=False)
class Trend:
    counts: Counts
    verdict: Outcome
    stages: tuple[Stage, ...]
    changes: tuple[Change, ...] = ()
    one_off: tuple[int, ...] = ()
    hint: Step | None = None  # a recent change that is likelier than not, but too early to assert
    scatter: Scatter = Scatter()  # noqa: RUF009 (frozen)
    posterior: Posterior | None = None

    @property
    def usual(self) -> NDArray[np.bool_]:
        return ~np.isin(np.arange(len(self.counts)), self.one_off)

    @property
    def main(self) -> int | None:
        """The change that the verdict is about. Stage `main` is the one before it."""
        if not self.changes:
            return None
        went_up = self.verdict == "worse" or (self.verdict == "back_to_normal" and self.furthest > 0)
        levels = np.array([stage.level.value for stage in self.stages]) * (1 if went_up else -1)
        if self.verdict == "back_to_normal":
            return int(np.diff(levels).argmax())
        # What has been undone does not explain why the rate is worse or better today.
        since = [at for at in range(len(self.changes)) if not self.is_beyond_normal(at, went_up)][-1]
        standing = np.minimum.accumulate(levels[::-1])[::-1][1:] - levels[:-1]
        return since + int(standing[since:].argmax())

    @property
    def jump(self) -> int | None:
        """Where a run of unusually bad periods began that the data end in: too young to be a stage."""
        level = self.stages[-1].level.value
        if not (run := self.bad_run(len(self.counts), level)):
            return None
        start = run.start
        halfway = (level + self.counts.take(slice(start, None)).pooled) / 2
        while start - 1 > self.stages[-1].start and self.counts.rates[start - 1] > halfway:
            start -= 1
        return start

    @property
    def relapse(self) -> Change | None:
        """The latest change, where it is a rise that leaves the rate no worse than at first."""
        return self.changes[-1] if self.changes and self.changes[-1].rises and self.verdict != "worse" else None

    @property
    def furthest(self) -> float:
        """The greatest distance of any stage from the first, with its sign."""
        return max((stage.level.value - self.stages[0].level.value for stage in self.stages), key=abs)

    @property
    def chance_of_rise(self) -> float:
        """The chance of any change at all, times the part of it that points up."""
        assert self.posterior
        rise, fall = self.posterior.rise.sum(), self.posterior.fall.sum()
        return float((1 - self.posterior.no_change) * rise / max(rise + fall, 1e-300))

    def bad_run(self, stop: int, level: float) -> range:
        """The one-off periods above `level` that lead up to `stop` without a break."""
        start = stop
        while start - 1 in self.one_off and self.counts.rates[start - 1] > level:
            start -= 1
        return range(start, stop)

    def is_normal(self, stage: int) -> bool:
        """Whether a stage is the first, or has come back to its level."""
        turned = len({change.rises for change in self.changes[:stage]}) > 1
        return not stage or (turned and is_back(self.stages[stage].level, self.stages[0].level, self.furthest))

    def is_beyond_normal(self, stage: int, upwards: bool) -> bool:
        above = self.stages[stage].level.value > self.stages[0].level.value
        return above == upwards and not self.is_normal(stage)

    def curve(self, part: Literal["value", "low", "high"] = "value") -> Floats:
        """The level at every period, or an edge of its band."""
        heights = [getattr(stage.level.estimate, part) for stage in self.stages]
        curve = np.repeat(heights, [stage.stop - stage.start for stage in self.stages])
        for at, change in enumerate(self.changes):
            if change.gradual:
                slope = slice(change.earliest, change.latest + 1)
                curve[slope] = np.linspace(heights[at], heights[at + 1], slope.stop - slope.start)
        return curve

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
        return Trend(counts, "too_little_data", (Stage(0, len(counts), measure_level(counts, Scatter())),))
    model = build_model(counts, looks)
    likelihood = Likelihood(counts, model.levels.logits)
    posterior = find_posterior(model, likelihood)
    scatter = model.scatters[int(posterior.scatters.argmax())]
    chances = likelihood.under(scatter)
    steps, hint = find_steps(model, chances, posterior)
    usual = _usual_periods(chances, steps)
    stages = [
        Stage(part.start, part.stop, measure_level(counts.take(part).take(usual[part]), scatter))
        for part in stage_slices(steps, len(counts))
    ]
    changes = [
        Change(step.index, step.earliest, step.latest, step.probability, old.level.estimate, new.level.estimate)
        for step, old, new in zip(steps, stages, stages[1:], strict=False)
    ]
    one_off = tuple(np.flatnonzero(~usual).tolist())
    trend = _merge_drifts(Trend(counts, "no_change", tuple(stages), tuple(changes), one_off, hint, scatter, posterior))
    return replace(trend, verdict=_judge(trend)) if steps else trend


def _usual_periods(chances: Chances, steps: list[Step]) -> NDArray[np.bool_]:
    periods = len(chances.unusual)
    # A long series offers more chances of an odd period, so it takes stronger evidence.
    odds = max(1.0, periods / 100)
    usual = np.ones(periods, bool)
    for part in stage_slices(steps, periods):
        unusual = chances.unusual[part, np.log(chances.following[part]).sum(axis=0).argmax()]
        usual[part] = unusual <= max(odds / (1 + odds), unusual.min())
        if np.count_nonzero(~usual[part]) > max(2, _MOST_ONE_OFFS * (part.stop - part.start)):
            usual[part] = True
    return usual


def _merge_drifts(trend: Trend) -> Trend:
    """Replaces each run of changes in one direction by a single gradual one, where a slope fits it better."""
    runs = [list(run) for _, run in groupby(range(len(trend.changes)), key=lambda at: trend.changes[at].rises)]
    if not runs:
        return trend
    counts, stages, changes = trend.counts, list(trend.stages), list(trend.changes)
    variance = np.concatenate([np.full(s.stop - s.start, s.level.variance * s.level.units) for s in stages])
    inflation = trend.scatter.inflation(counts, trend.curve(), lasting=True)
    weights = trend.usual * counts.inspected / (variance * inflation)
    for run in reversed(runs):
        first, last = run[0], run[-1] + 1
        start, stop = stages[first].start, stages[last].stop
        if last < len(changes) and changes[last].gradual:
            stop = changes[last].earliest + 1
        steps = [change.index - start for change in changes[first:last] if change.index < stop]
        if drift := steps and find_drift(counts.take(slice(start, stop)), weights[start:stop], steps):
            middle = start + int(np.clip(np.mean(steps), drift.start + 1, drift.stop))
            probability = max(change.probability for change in changes[first:last])
            ends = drift.before.estimate, drift.after.estimate
            changes[first:last] = [Change(middle, start + drift.start, start + drift.stop, probability, *ends, True)]
            stages[first : last + 1] = [
                Stage(start, middle, drift.before),
                Stage(middle, stages[last].stop, drift.after),
            ]
    levels = [stage.level.estimate for stage in stages]
    changes = [replace(change, before=levels[at], after=levels[at + 1]) for at, change in enumerate(changes)]
    return _clear_of_slopes(replace(trend, stages=tuple(stages), changes=tuple(changes)))


def _clear_of_slopes(trend: Trend) -> Trend:
    """A period that was a one-off beside a flat stage may lie right on the slope that replaced it."""
    counts, curve, sloping = trend.counts, trend.curve(), np.zeros(len(trend.counts), bool)
    for at, change in enumerate(trend.changes):
        sloping[trend.stages[at].start : trend.stages[at + 1].stop] |= change.gradual
    variance = counts.sampling.variance(curve) / counts.inspected * trend.scatter.inflation(counts, curve)
    on_slope = sloping & ((counts.rates - curve) ** 2 < _OFF_SLOPE**2 * variance)
    return replace(trend, one_off=tuple(index for index in trend.one_off if not on_slope[index]))


def _judge(trend: Trend) -> Outcome:
    if trend.is_normal(len(trend.changes)):
        return "back_to_normal"
    return "worse" if trend.stages[-1].level.value > trend.stages[0].level.value else "better"


def is_back(current: Level, first: Level, furthest: float) -> bool:
    close = abs(current.value - first.value) < _AS_GOOD_AS_BACK * min(abs(furthest), first.value)
    return close or abs(current.errors_above(first)) < _STILL_APART
