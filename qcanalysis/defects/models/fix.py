"""Did a fix work? The time since is set against both the bad stretch and the level before it."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from qcanalysis.changes.stages import Level, measure_level
from qcanalysis.changes.trend import Trend, is_back

FixOutcome = Literal["back", "not_back", "better", "no_better", "too_early"]

FEWEST_AFTER = 3
FEWEST_BEFORE = 3
_CLEAR = 2.0  # standard errors
_ALARMING = 3.0
_RECENT = 5  # periods that stand for the level at one point of a slope
_BOUND = 1.645  # one-sided 95%
_WORTHWHILE = 0.4  # with no earlier level to return to, the fall that a fix is expected to bring
_HORIZON = 400


@dataclass(frozen=True)
class FixCheck:
    outcome: FixOutcome  # "better" where the data hold no earlier, lower level to return to
    index: int  # the first period after the fix
    before: range  # the periods behind `bad`
    since: range  # those behind `after`: from where the rate settled to the end of the data, or the next rise
    baseline: Level | None
    bad: Level
    after: Level | None
    more_periods: int | None = None  # still needed, where more would settle it

    def left_out(self, trend: Trend) -> list[int]:
        """The one-off periods that `bad` and `after` do not count."""
        stretches = (np.array(periods, int) for periods in (self.before, self.since))
        return [int(at) for periods in stretches for at in periods[~_counted(trend.usual[periods])]]

    @property
    def clearly_lower(self) -> bool:
        return self.after is not None and self.bad.errors_above(self.after) > _CLEAR

    @property
    def clearly_higher(self) -> bool:
        return self.after is not None and self.after.errors_above(self.bad) > _ALARMING


def check_fix(trend: Trend, index: int) -> FixCheck:
    """`index` is the first period with the fix in place, and at least FEWEST_BEFORE."""
    before, baseline = _spike_before(trend, index) or _stretch_before(trend, index)
    since = _stretch_after(trend, index)
    bad, after = _level(trend, before), _level(trend, since) if since else None
    outcome = _decide(baseline, bad, after) if after and len(since) >= FEWEST_AFTER else None
    if after and not (outcome or baseline) and before.start and len(before) < 2 * _RECENT:
        outcome = "no_better"  # it had only just fallen, and no wait can make the stretch before longer
    if outcome:
        return FixCheck(outcome, index, before, since, baseline, bad, after)
    per_period = after.units / len(since) if after else bad.units / len(before)
    hoped = baseline.value if baseline else bad.value * (1 - _WORTHWHILE)
    waits = (_wait(baseline, bad, rate, per_period, len(since)) for rate in (hoped, bad.value))
    return FixCheck("too_early", index, before, since, baseline, bad, after, max(filter(None, waits), default=None))


def _spike_before(trend: Trend, index: int) -> tuple[range, Level] | None:
    """A run of bad periods too short to be a stage, which ends with the fix, and the level around it."""
    level = next(stage.level for stage in trend.stages if index <= stage.stop)
    run = trend.bad_run(index, level.value)
    return (run, level) if len(run) > 1 else None


def _stretch_before(trend: Trend, index: int) -> tuple[range, Level | None]:
    """The periods at the level that the fix was meant to end, and the lower level from before that, if any."""
    begun = [change for change in trend.changes if change.onset < index]
    stop = index
    # A fall dated a little before the fix is the fix itself.
    if begun and not begun[-1].rises and begun[-1].latest >= index - FEWEST_AFTER:
        stop = max(begun.pop().onset, FEWEST_BEFORE)
    if not begun:
        return range(stop), None
    last = begun[-1]
    start = last.index
    if last.gradual:  # where a slope ends is only roughly known, so it may still be going
        level_since = last.latest if stop - last.latest > (last.latest - last.earliest) / 2 else stop
        start = max(min(level_since, stop - _RECENT), last.earliest)
    return range(min(start, stop - 1), stop), _old_level(trend, len(begun))


def _old_level(trend: Trend, stage: int) -> Level | None:
    """That from before the latest run of rises, unless the rate has come back to it by this stage."""
    rises = [at for at in range(stage) if trend.changes[at].rises]
    if not rises:
        return None
    first = rises[-1]
    while first - 1 in rises:
        first -= 1
    old, peak, now = (trend.stages[at].level for at in (first, rises[-1] + 1, stage))
    recovered = now is not peak and (now.value < old.value or is_back(now, old, peak.value - old.value))
    return None if recovered else old


def _stretch_after(trend: Trend, index: int) -> range:
    falls = [change for change in trend.changes if not change.rises and change.latest >= index]
    relapses = [change.onset for change in trend.changes if change.rises and change.earliest > index + FEWEST_AFTER]
    stop = relapses[0] if relapses and falls else len(trend.counts)
    settling = [
        min(fall.latest, stop - _RECENT) if fall.gradual else fall.index
        for fall in falls
        if fall.onset < stop and (fall.gradual or fall.earliest > index)
    ]
    return range(max([index, *settling]), stop)


def _level(trend: Trend, periods: range) -> Level:
    chosen = np.array(periods)
    return measure_level(trend.counts.take(chosen[_counted(trend.usual[chosen])]), trend.scatter)


def _counted(usual: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Unusual periods that keep coming, or that make up half of a stretch, are part of its level."""
    unusual = np.count_nonzero(~usual)
    return usual | (unusual >= min(len(usual) / 2, max(2, len(usual) / 10)))


def _decide(baseline: Level | None, bad: Level, after: Level) -> FixOutcome | None:
    hoped_for = bad.value - baseline.value if baseline else bad.value * _WORTHWHILE * 2
    if bad.errors_above(after) <= _CLEAR:
        most_gained = bad.value - after.value + _BOUND * np.sqrt(bad.variance + after.variance)
        return "no_better" if most_gained < hoped_for / 2 else None
    if baseline is None:
        return "better"
    if after.value > baseline.value and not is_back(after, baseline, hoped_for):
        return "not_back"
    most_left = after.value - baseline.value + _BOUND * np.sqrt(baseline.variance + after.variance)
    return "back" if most_left < hoped_for / 2 else None


def _wait(baseline: Level | None, bad: Level, rate: float, per_period: float, elapsed: int) -> int | None:
    """The further periods after which a fix that brought this rate would be settled."""
    for periods in range(max(elapsed + 1, FEWEST_AFTER), elapsed + _HORIZON):
        if _decide(baseline, bad, Level(rate, per_period * periods)):
            return max(periods - elapsed, min(elapsed // 2, 7))
    return None
