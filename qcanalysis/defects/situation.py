"""What the situation is now. It is classified here, once; every sentence, colour and export looks it up."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from qcanalysis.changes.mix import Mix
from qcanalysis.changes.trend import Change, Outcome, Trend
from qcanalysis.problems.problem import Problem

Kind = Literal[
    "worse",  # the total's latest change is a rise
    "partly_back",  # it has fallen since a rise, but is still above the level before that
    "worse_like_for_like",  # it fell through a kinder mix, which hides a rise
    "local_problem",  # a slice has got worse, though the total has not
    "early_alarm",  # the latest periods are high, and it is too early to say whether that lasts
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
    def verdict(self) -> Outcome:
        """What the total did, like for like."""
        return "worse" if self.kind == "worse_like_for_like" else self.trend.verdict


def classify(trend: Trend, problems: tuple[Problem, ...] = (), mix: Mix | None = None) -> Situation:
    """The most pressing kind that fits. `problems` are those of the same data, the most urgent first."""
    if trend.verdict == "too_little_data":
        return Situation("too_little_data", trend)
    current = [each for each in problems if is_current(trend, each)]
    suspect = next((each for each in current if is_slice(each) and not each.early), None)
    alarm = next((each for each in current if each.early), None)
    mix = None if trend.is_long_held or (mix and mix.worse and trend.verdict == "worse") else mix
    if mix and mix.worse:
        return Situation("worse_like_for_like", trend, suspect, mix)
    if trend.verdict == "worse" and not (mix or trend.is_long_held):
        named = suspect or _over_since(trend, problems) or next(filter(is_slice, current), None)
        return Situation("worse" if trend.changes[-1].rises else "partly_back", trend, named)
    if suspect or alarm:
        return Situation("local_problem" if suspect else "early_alarm", trend, suspect or alarm, mix)
    if mix and trend.verdict != "back_to_normal":
        return Situation("only_mix", trend, mix=mix)
    return _classify_calm(trend, [each for each in problems if is_slice(each)], mix)


def _classify_calm(trend: Trend, slices: list[Problem], mix: Mix | None) -> Situation:
    """Nothing is getting worse. The headline may still name a rise that is over, or a lasting difference."""
    lasting = next((each for each in slices if each.open), None)
    if trend.main is None or trend.is_long_held:
        return Situation("steady" if trend.main is None else "long_held", trend, lasting)
    if trend.verdict == "better":
        return Situation("better", trend, lasting)
    return Situation("back_to_normal", trend, _over_since(trend, slices) or lasting, mix)


def _over_since(trend: Trend, problems: Sequence[Problem]) -> Problem | None:
    """A slice that was bad during the rise that the verdict is about, and no longer is."""
    assert trend.main is not None
    rise = trend.stages[trend.main + 1]
    over = (each for each in problems if is_slice(each) and not each.open)
    return next((each for each in over if each.start < rise.stop and each.stop > rise.start), None)


def is_current(trend: Trend, problem: Problem) -> bool:
    """Open, and still news. One that has gone on for months is a standing loss."""
    return problem.open and not (problem.standing or trend.is_long_ago(problem.start))


def is_slice(problem: Problem) -> bool:
    return bool(problem.where) or problem.mode is not None
