"""Did a fix work? The time since is set against both the bad stretch and the level before it."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from qcanalysis.defects.stages import Level, measure_level
from qcanalysis.defects.trend import Trend, is_back

FixOutcome = Literal["back", "not_back", "better", "no_better", "too_early"]

FEWEST_AFTER = 3
FEWEST_BEFORE = 3
_CLEAR = 2.0  # standard errors
_BOUND = 1.645  # one-sided 95%
_WORTHWHILE = 0.4  # with no earlier level to return to, the fall that a fix is expected to bring
_HORIZON = 400


@dataclass(frozen=True)
class FixCheck:
    outcome: FixOutcome  # "better" where the data hold no earlier, lower level to return to
    start: int  # of the bad stretch
    index: int  # the first period after the fix
    stop: int  # the end of the data, or the next rise
    baseline: Level | None
    bad: Level
    after: Level | None
    settled: int  # where `after` is measured from: later than `index` if the rate fell only then
    more_periods: int | None = None  # still needed, where more would settle it

    def left_out(self, trend: Trend) -> list[int]:
        """The one-off periods that `bad` and `after` do not count."""
        stretches = (np.arange(self.start, self.index), np.arange(self.settled, self.stop))
        return [int(at) for periods in stretches for at in periods[~_counted(trend.usual[periods])]]

    @property
    def clearly_lower(self) -> bool:
        return self.after is not None and self.bad.errors_above(self.after) > _CLEAR

    @property
    def clearly_higher(self) -> bool:
        return self.after is not None and self.after.errors_above(self.bad) > _CLEAR


def check_fix(trend: Trend, index: int) -> FixCheck:
    """`index` is the first period with the fix in place, and at least FEWEST_BEFORE."""
    baseline, start = _stretch_before(trend, index)
    relapses = [change.index for change in trend.changes if change.rises and change.earliest > index + FEWEST_AFTER]
    fell = any(not change.rises and change.latest >= index for change in trend.changes)
    stop = relapses[0] if relapses and fell else len(trend.counts)
    bad = _level(trend, start, index)
    late = [change.index for change in trend.changes if not change.rises and change.earliest > index]
    settled = max((at for at in late if at < stop), default=index)
    after = _level(trend, settled, stop) if stop > settled else None
    elapsed = stop - settled
    if after and elapsed >= FEWEST_AFTER and (outcome := _decide(baseline, bad, after)):
        return FixCheck(outcome, start, index, stop, baseline, bad, after, settled)
    per_period = after.units / elapsed if after else bad.units / (index - start)
    hoped = baseline.value if baseline else bad.value * (1 - _WORTHWHILE)
    waits = (_wait(baseline, bad, rate, per_period, elapsed) for rate in (hoped, bad.value))
    more = max(filter(None, waits), default=None)
    return FixCheck("too_early", start, index, stop, baseline, bad, after, settled, more)


def _stretch_before(trend: Trend, index: int) -> tuple[Level | None, int]:
    """The level before things got worse, if they did, and where the stage that the fix was meant to end began."""
    # A fall dated a little before the fix is the fix itself.
    earlier = [c for c in trend.changes if c.index < index and (c.rises or c.latest < index - FEWEST_AFTER)]
    if not earlier:
        return None, 0
    first = trend.changes.index(earlier[-1])
    if not earlier[-1].rises:  # there is a level to return to only if that fall stopped short of it
        return trend.stages[0].level if trend.is_beyond_normal(first + 1, upwards=True) else None, earlier[-1].index
    while first and trend.changes[first - 1].rises:
        first -= 1
    return trend.stages[first].level, earlier[-1].index


def _level(trend: Trend, start: int, stop: int) -> Level:
    return measure_level(trend.counts.take(slice(start, stop)).take(_counted(trend.usual[start:stop])), trend.scatter)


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
