"""What the situation is now. It is classified here, once; every sentence, colour and export looks it up."""

from dataclasses import dataclass
from typing import Literal

from qcanalysis.changes.mix import Mix
from qcanalysis.changes.stages import Level, measure_level
from qcanalysis.changes.trend import Change, Outcome, Trend
from qcanalysis.problems.problem import Problem

Kind = Literal[
    "worse",  # the total's latest change is a rise
    "partly_back",  # it has fallen since a rise, but is still above the level before that
    "worse_like_for_like",  # a kinder mix hides a rise
    "local_problem",  # a slice has got worse, though the total has not
    "early_alarm",  # the latest periods are high, and it is too early to say whether that lasts
    "seems_over",  # the slice that caused the rise has cleared, too lately for the total to confirm it
    "only_mix",
    "better",
    "back_to_normal",
    "long_held",  # the latest change is months old
    "steady",
    "too_little_data",
]

_WORSE: tuple[Kind, ...] = ("worse", "partly_back", "worse_like_for_like", "local_problem")


@dataclass(frozen=True, eq=False)
class Situation:
    kind: Kind
    trend: Trend  # of the total, by the file's own period
    problem: Problem | None = None  # the one that the headline names
    mix: Mix | None = None  # where it explains `change`
    alarm: Problem | None = None  # an early one that is more pressing than the confirmed rise beside it
    partial_mix: Mix | None = None  # where it makes a real change look much larger than it is, or may do
    cleared: Problem | None = None  # the cause of a rise that seems to be over, though the trend still shows it

    @property
    def is_worse(self) -> bool:
        return self.kind in _WORSE

    @property
    def is_local(self) -> bool:
        """Whether the news is `problem`, and not what the total did."""
        return self.kind in ("local_problem", "early_alarm")

    @property
    def is_about_a_slice(self) -> bool:
        return self.is_local and self.problem is not None and is_slice(self.problem)

    @property
    def change(self) -> Change | None:
        """The change in the total that the verdict is about."""
        if not self.trend.changes:
            return None
        standing = self.trend.standings[-1]
        return self.trend.changes[standing.baseline if self.kind == "worse_like_for_like" else standing.main]

    @property
    def now(self) -> Level:
        """The total's level or, where a rise seems to be over, its rate since."""
        if self.cleared:
            return measure_level(self.trend.counts.take(slice(self.cleared.stop, None)), self.trend.scatter)
        return self.trend.now

    @property
    def stage_before(self) -> int:
        """The stage that the total's latest change is told against: after a relapse, the usual one."""
        last, change = len(self.trend.changes) - 1, self.trend.changes[-1]
        return self.trend.usual_stage(last) if change.rises and not change.gradual else last

    @property
    def verdict(self) -> Outcome:
        """Worse whenever the headline says so, and else what the total last did."""
        return "worse" if self.is_worse else self.trend.verdict


def classify(trend: Trend, problems: tuple[Problem, ...] = (), mix: Mix | None = None) -> Situation:
    """The most pressing kind that fits. `problems` are those of the same data, the most urgent first."""
    slices = [each for each in problems if is_slice(each)]
    if trend.verdict == "too_little_data":
        return Situation("too_little_data", trend, next(iter(slices), None))
    current = [each for each in problems if each.is_current]
    suspect = next((each for each in current if is_slice(each) and not each.early), None)
    if trend.is_long_held or (mix and mix.worse and _total_shows_rise(trend)):
        mix = None  # it explains nothing that the headline tells
    if mix and mix.worse:
        return Situation("worse_like_for_like", trend, suspect, mix)
    if trend.verdict == "worse" and not (mix or trend.is_long_held):
        return _classify_rise(trend, slices, current, suspect)
    if suspect:
        return Situation("local_problem", trend, suspect, mix, _pressing_alarm(current, suspect))
    if alarm := next((each for each in current if each.early), None):
        return Situation("early_alarm", trend, alarm, mix)
    if mix and trend.verdict != "back_to_normal":
        return Situation("only_mix", trend, mix=mix)
    return _classify_calm(trend, slices, mix)


def _classify_rise(trend: Trend, slices: list[Problem], current: list[Problem], suspect: Problem | None) -> Situation:
    """The total stands above an earlier level."""
    over, latest = _over_since(trend, slices), trend.changes[-1]
    if over and all(each.early for each in current):  # the slice that has cleared was the whole of the rise
        alarm = next(iter(current), None)
        is_down = _is_down(trend, slice(over.stop, alarm.start if alarm else None))
        if is_down and alarm:
            return Situation("early_alarm", trend, alarm, cleared=over)
        if is_down and latest.rises:
            return Situation("seems_over", trend, over, cleared=over)
    named = suspect or over or next(filter(is_slice, current), None)
    return Situation("worse" if latest.rises else "partly_back", trend, named, alarm=_pressing_alarm(current, named))


def _is_down(trend: Trend, periods: slice) -> bool:
    """Whether the total in these periods is nearer to the level before the standing rise than to the one after."""
    standing, counts = trend.standings[-1], trend.counts.take(periods)
    halfway = (trend.stages[standing.baseline].level.value + trend.stages[standing.main + 1].level.value) / 2
    return len(counts) > 0 and counts.pooled < halfway


def _total_shows_rise(trend: Trend) -> bool:
    earlier = trend.stages[trend.standings[-1].baseline].level
    return trend.verdict == "worse" and trend.now.estimate.low > earlier.estimate.high


def _pressing_alarm(current: list[Problem], named: Problem | None) -> Problem | None:
    """An early alarm that adds more defects in a period than any confirmed problem does."""
    fastest = max(current, key=lambda each: each.extra / (each.stop - each.start), default=None)
    return fastest if fastest and fastest.early and fastest is not named else None


def _classify_calm(trend: Trend, slices: list[Problem], mix: Mix | None) -> Situation:
    """Nothing is getting worse. The headline may still name a recent spell that is over, or a lasting difference."""
    named = next((each for each in slices if each.open or not trend.is_long_ago(each.stop - 1)), None)
    if trend.main is None or trend.is_long_held:
        return Situation("steady" if trend.main is None else "long_held", trend, named)
    if trend.verdict == "better":
        return Situation("better", trend, named)
    return Situation("back_to_normal", trend, _over_since(trend, slices) or named, mix)


def _over_since(trend: Trend, slices: list[Problem]) -> Problem | None:
    """A slice that was bad during the rise that the verdict is about, and no longer is."""
    assert trend.main is not None
    rise = trend.stages[trend.main + 1]
    over = (each for each in slices if not (each.open or each.standing))
    return next((each for each in over if each.start < rise.stop and each.stop > rise.start), None)


def is_slice(problem: Problem) -> bool:
    return bool(problem.where) or problem.mode is not None
