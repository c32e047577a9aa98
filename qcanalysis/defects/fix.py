"""Did a fix work? The time since is set against both the bad stretch and the level before it."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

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
    more_periods: int | None = None  # still needed, where more would settle it

    @property
    def clearly_lower(self) -> bool:
        return self.after is not None and self.bad.errors_above(self.after) > _CLEAR


def check_fix(trend: Trend, index: int) -> FixCheck:
    """`index` is the first period with the fix in place, and at least FEWEST_BEFORE."""
    baseline, start = _stretch_before(trend, index)
    relapses = [change.index for change in trend.changes if change.rises and change.earliest > index + FEWEST_AFTER]
    fell = any(not change.rises and change.latest >= index for change in trend.changes)
    stop = relapses[0] if relapses and fell else len(trend.counts)
    bad = _level(trend, start, index)
    after = _level(trend, index, stop) if stop > index else None
    elapsed = stop - index
    if after and elapsed >= FEWEST_AFTER and (outcome := _decide(baseline, bad, after)):
        return FixCheck(outcome, start, index, stop, baseline, bad, after)
    per_period = after.units / elapsed if after else bad.units / (index - start)
    hoped = baseline.value if baseline else bad.value * (1 - _WORTHWHILE)
    waits = (_wait(baseline, bad, rate, per_period, elapsed) for rate in (hoped, bad.value))
    more = max(filter(None, waits), default=None)
    return FixCheck("too_early", start, index, stop, baseline, bad, after, more)


def _stretch_before(trend: Trend, index: int) -> tuple[Level | None, int]:
    """The level before things got worse, if they did, and where the stage that the fix was meant to end began."""
    # A fall dated a little before the fix is the fix itself.
    earlier = [c for c in trend.changes if c.index < index and (c.rises or c.latest < index - FEWEST_AFTER)]
    if not earlier:
        return None, 0
    last = first = trend.changes.index(earlier[-1])
    while first and trend.changes[first - 1].rises:
        first -= 1
    return trend.stages[first].level if earlier[-1].rises else None, trend.changes[last].index


def _level(trend: Trend, start: int, stop: int) -> Level:
    counts, usual = trend.counts.take(slice(start, stop)), trend.usual[start:stop]
    # Where most of a short stretch is unusual, that is the stretch's level.
    return measure_level(counts.take(usual) if usual.mean() > 0.5 else counts, trend.scatter)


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
