"""The problems that a stand-up goes through: those still open, and those that have just cleared."""

from dataclasses import dataclass

from qcanalysis.changes.counts import Counts
from qcanalysis.defects import wording
from qcanalysis.defects.results import DefectResults
from qcanalysis.defects.situation import is_slice
from qcanalysis.present.section import Finding, Verdict
from qcanalysis.problems.naming import WHOLE_LINE, describe_problem, name_problem
from qcanalysis.problems.problem import Problem

NEW_DAYS = 7  # a problem is new for a week, so that each weekly meeting hears of it once
CLEARED_DAYS = 14  # it takes about a week of good days to know that one has cleared
_PERIOD_DAYS = {"week": 7, "month": 7}  # a month is as much news as a week; any undated period counts as a day


@dataclass(frozen=True)
class OpenProblem:
    name: str
    start: int  # its first period
    is_new: bool
    verdict: Verdict
    problem: Problem | None  # None for a rise of the whole line

    @property
    def finding(self) -> Finding:
        return Finding("New" if self.is_new else "Ongoing", self.verdict)


def open_problems(results: DefectResults) -> list[OpenProblem]:
    """The one that the verdict names comes first. A rise of the whole line is one unless slices account for it."""
    situation, counts, told = results.situation, results.trend.counts, wording.verdict(results.situation)

    def listed(problem: Problem | None, start: int, verdict: Verdict) -> OpenProblem:
        name = name_problem(problem) if problem and is_slice(problem) else WHOLE_LINE
        return OpenProblem(name, start, _days_since(counts, start) < NEW_DAYS, verdict, problem)

    current = sorted((each for each in results.problems if each.is_current), key=lambda p: p is not situation.problem)
    found = [
        listed(each, each.start, _describe(each, counts, told.next_step if each is situation.problem else ""))
        for each in current
        if each.early or is_slice(each)
    ]
    if not (situation.is_worse and situation.change) or situation.is_local:
        return found
    if situation.problem not in current or situation.problem.early:
        return [listed(None, situation.change.onset, told), *found]
    unexplained = [each for each in current if not (each.early or is_slice(each))]
    return found + [listed(None, each.start, _describe(each, counts)) for each in unexplained]


def _describe(problem: Problem, counts: Counts, next_step: str = "") -> Verdict:
    return Verdict(describe_problem(problem, counts), "unsure" if problem.early else "worse", next_step)


def just_cleared(results: DefectResults) -> list[Finding]:
    counts = results.trend.counts
    return [
        Finding("Cleared", Verdict(describe_problem(problem, counts), "better"))
        for problem in results.problems
        if not (problem.open or problem.standing) and _days_since(counts, problem.stop) < CLEARED_DAYS
    ]


def _days_since(counts: Counts, index: int) -> float:
    periods = int(counts.slots[-1] - counts.slots[min(index, len(counts) - 1)])
    return periods / 24 if counts.period == "hour" else periods * _PERIOD_DAYS.get(counts.period, 1)
