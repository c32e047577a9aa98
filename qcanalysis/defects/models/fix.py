"""Did a fix work? The periods that follow it are set against both the bad stretch and the level before that.

Each side of the fix gets a trend of its own, so nothing that happened later can be credited to it.
"""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from qcanalysis.changes.counts import Counts
from qcanalysis.changes.stages import Level, measure_level
from qcanalysis.changes.trend import Trend, find_trend, is_back

FixOutcome = Literal[
    "back", "not_back", "better", "no_better", "worse", "already_down", "too_early", "cut_short", "no_defects"
]

FEWEST_PERIODS = 3  # on each side of the fix
_CLEAR = 2.5  # standard errors
_BOUND = 1.645  # one-sided 95%
_LAG, _COARSE_LAG = 5, 1  # periods that a fix may take to show, as work in progress passes through
_WORTHWHILE = 0.4  # with no earlier level to return to, the fall that a fix is expected to bring
_LONGEST_WAIT = 400  # periods


@dataclass(frozen=True)
class Stretch:
    periods: range
    level: Level  # defective over inspected in those periods, without `left_out`
    left_out: tuple[int, ...]


@dataclass(frozen=True)
class Turn:
    """The next change after the stretch that the fix is judged on."""

    index: int
    rises: bool
    gradual: bool = False


@dataclass(frozen=True, eq=False)
class FixCheck:
    outcome: FixOutcome  # "better" where the data hold no earlier, lower level to return to
    counts: Counts
    index: int  # the first period with the fix in place
    baseline: Stretch | None
    bad: Stretch
    after: Stretch | None
    turn: Turn | None
    was_falling: bool  # the rate was drifting down already
    more_periods: int | None = None  # still needed, where more would settle it

    @property
    def clearly_lower(self) -> bool:
        return self.after is not None and self.bad.level.errors_above(self.after.level) > _CLEAR

    @property
    def left_out(self) -> list[int]:
        return [index for part in (self.baseline, self.bad, self.after) if part for index in part.left_out]


def check_fix(whole: Trend, index: int, rise: int | None = None) -> FixCheck:
    """`index` is the first period with the fix in place, and at least FEWEST_PERIODS.

    `rise` is the first period of a problem that the fix was meant for, which these counts alone may not show.
    """
    before = _trend_before(whole.counts, index)
    baseline, bad = _stretches_before(whole, before, rise or _standing_rise(whole, index))
    after, turn = _stretch_after(whole, index) if index < len(whole.counts) else (None, None)
    check = FixCheck("too_early", whole.counts, index, baseline, bad, after, turn, _was_falling(whole, index))
    outcome = _outcome(whole, before, check)
    if not bad.level.value and outcome != "worse":
        outcome = "no_defects"
    if outcome:
        return replace(check, outcome=outcome)
    return replace(check, more_periods=_periods_needed(baseline.level if baseline else None, bad, after))


def _outcome(whole: Trend, before: Trend, check: FixCheck) -> FixOutcome | None:
    """None where it is too early to say."""
    if check.after is None or len(check.after.periods) < FEWEST_PERIODS:
        return None
    old, bad, after = check.baseline.level if check.baseline else None, check.bad.level, check.after.level
    had_fallen = before.verdict in ("better", "back_to_normal") and not (old or before.is_long_held)
    outcome = _decide(old, bad, after) or _close_case(bad, after, check.turn, had_fallen)
    if outcome == "worse" and after.errors_above(before.now) <= _CLEAR:
        outcome = "no_better"  # a drift had already reached this level, though its last quarter averages less
    if outcome == "no_better" and had_fallen:
        return "already_down"
    if outcome is None and _only_trend_sees_fall(whole, check.index, bad, after):
        return "better"
    return outcome


def _was_falling(whole: Trend, index: int) -> bool:
    """Whether the fix came well into a downward drift."""
    slopes = (change for change in whole.changes if change.gradual and not change.rises)
    return any(slope.earliest + slope.quarter < index < slope.latest for slope in slopes)


def _standing_rise(whole: Trend, index: int) -> int | None:
    """A rise shortly before the fix shows only with the periods that follow it."""
    earlier = [change for change in whole.changes if change.latest < index]
    return earlier[-1].onset if earlier and earlier[-1].rises else None


def _trend_before(counts: Counts, index: int) -> Trend:
    """A fall that is dated just before the fix is the fix itself, entered a little late."""
    trend = find_trend(counts.take(slice(index)))
    last = trend.changes[-1] if trend.changes else None
    if last and not (last.rises or last.gradual) and last.latest >= index - FEWEST_PERIODS:
        return find_trend(counts.take(slice(last.index)))
    return trend


def _stretches_before(whole: Trend, before: Trend, rise: int | None) -> tuple[Stretch | None, Stretch]:
    """The level from before the rise, if there was one, and the level that the fix was meant to end."""
    latest, spike = _measure(whole, before, before.level_periods(-1)), _closing_spike(before)
    first, end = latest.periods.start, latest.periods.stop
    if len(spike) > 1 and spike.start > first:
        rise = spike.start
    elif before.verdict == "worse":
        return _measure(whole, before, before.level_periods(before.standings[-1].baseline)), latest
    if rise is None or not first < rise < end:
        return None, latest
    return _measure(whole, before, range(first, rise)), _measure(whole, before, range(rise, end))


def _stretch_after(whole: Trend, index: int) -> tuple[Stretch, Turn | None]:
    """The first level since the fix, or the one that a fall beginning with the fix led to."""
    since = find_trend(whole.counts.take(slice(index, None)))
    first = since.changes[0] if since.changes else None
    if first and not first.rises and first.earliest <= _lag(whole.counts):
        stage, periods = 1, since.level_periods(1)
    else:
        stage, periods = 0, _once_in_effect(whole, since, since.level_periods(0))
    stretch, spike = _measure(whole, since, periods, offset=index), _closing_spike(since)
    if stage < len(since.changes):
        change = since.changes[stage]
        return stretch, Turn(index + change.onset, change.rises, change.gradual)
    return stretch, Turn(index + spike.start, rises=True) if spike else None


def _lag(counts: Counts) -> int:
    return _COARSE_LAG if counts.is_coarse else _LAG


def _once_in_effect(whole: Trend, since: Trend, periods: range) -> range:
    """Without the first few periods, where those are clearly worse: too few to be a stage, they are the fix's lag."""

    def drop(start: int) -> float:
        first, rest = since.usual_in(periods[:start]), since.usual_in(periods[start:])
        return measure_level(first, whole.scatter).errors_above(measure_level(rest, whole.scatter))

    start = max(range(1, min(_lag(whole.counts), len(periods) - FEWEST_PERIODS) + 1), key=drop, default=0)
    needed = _BOUND if whole.counts.is_coarse else _CLEAR  # a fix mostly falls within its week or month
    return periods[start:] if start and drop(start) > needed else periods


def _closing_spike(trend: Trend) -> range:
    """The unusually bad periods that the data end in."""
    high = ~trend.usual & (trend.counts.rates > trend.now.value)
    return range(len(high) - int(high[::-1].argmin()), len(high))


def _measure(whole: Trend, part: Trend, periods: range, offset: int = 0) -> Stretch:
    """`periods` are those of `part`, which begins at `offset` of the whole."""
    counted = part.usual_in(periods)
    left_out = part.left_out(periods) if len(counted) < len(periods) else []
    shifted = range(periods.start + offset, periods.stop + offset)
    return Stretch(shifted, measure_level(counted, whole.scatter), tuple(index + offset for index in left_out))


def _decide(baseline: Level | None, bad: Level, after: Level) -> FixOutcome | None:
    """None where the evidence does not settle it."""
    if after.errors_above(bad) > _CLEAR:
        return "worse"
    hoped_for = bad.value - baseline.value if baseline else bad.value * _WORTHWHILE * 2
    # A fix is a cure where it surely brought over half of what was hoped for, and a failure where it surely did not.
    if bad.errors_above(after) <= _CLEAR:
        most_gained = bad.value - after.value + _BOUND * np.sqrt(bad.variance + after.variance)
        return "no_better" if most_gained < hoped_for / 2 else None
    if baseline is None:
        return "better"
    if after.value > baseline.value and not is_back(after, baseline, bad.value):
        return "not_back"
    most_left = after.value - baseline.value + _BOUND * np.sqrt(baseline.variance + after.variance)
    return "back" if most_left < hoped_for / 2 else None


def _close_case(bad: Level, after: Level, turn: Turn | None, had_fallen: bool) -> FixOutcome | None:
    """The answer where waiting cannot help, as a change has ended the stretch on one side of the fix."""
    if not (turn or had_fallen):
        return None
    if bad.errors_above(after) > _CLEAR:
        return "better"
    return "cut_short" if turn and turn.rises and not had_fallen else "no_better"


def _only_trend_sees_fall(whole: Trend, index: int, bad: Level, after: Level) -> bool:
    """The trend allows for the mix of products, so it can be sure of a fall at the fix that two plain rates are not."""
    falls = (change for change in whole.changes if not (change.rises or change.gradual))
    at_fix = any(change.earliest <= index <= change.latest and abs(change.index - index) <= _LAG for change in falls)
    return at_fix and 0 < bad.errors_above(after) <= _CLEAR


def _periods_needed(baseline: Level | None, bad: Stretch, after: Stretch | None) -> int | None:
    """The further periods that would settle both a full cure and no effect at all, as far as any can."""
    latest, elapsed = after or bad, len(after.periods) if after else 0
    units_each = latest.level.units / len(latest.periods)

    def periods_to_settle(rate: float) -> int:
        """In all, or 0 if no number would do."""
        totals = range(max(elapsed + 1, FEWEST_PERIODS), elapsed + _LONGEST_WAIT)
        levels = ((total, Level(rate, units_each * total, bad.level.counted)) for total in totals)
        return next((total for total, level in levels if _decide(baseline, bad.level, level)), 0)

    cured = baseline.value if baseline else bad.level.value * (1 - _WORTHWHILE)
    needed = max(periods_to_settle(cured), periods_to_settle(bad.level.value))
    # A rate between the two takes longer, so a long wait so far is never followed by "one more day".
    return max(needed - elapsed, min(elapsed // 2, 7)) if needed else None
