"""The problems that a stand-up goes through: those still open, and those that have just cleared."""

from dataclasses import dataclass, replace

from qcanalysis.changes.counts import Counts
from qcanalysis.defects import wording
from qcanalysis.defects.results import DefectResults
from qcanalysis.defects.situation import is_slice
from qcanalysis.overview.basis import Basis
from qcanalysis.overview.whole_line import line_verdict
from qcanalysis.present.section import Finding, Verdict
from qcanalysis.problems.naming import WHOLE_LINE, describe_problem, name_problem, name_slice
from qcanalysis.problems.problem import Problem

NEW_DAYS = 7  # a problem is new for a week, so that each weekly meeting hears of it once
CLEARED_DAYS = 14  # it takes about a week of good days to know that one has cleared
# The days that a period counts for, if not 1. A month counts as a week, or nothing in a monthly file would be news.
_PERIOD_DAYS = {"hour": 1 / 24, "week": 7, "month": 7}


@dataclass(frozen=True)
class OpenProblem:
    name: str
    start: int  # its first period
    is_new: bool
    verdict: Verdict
    problem: Problem | None  # None for a rise that the trend found

    @property
    def is_whole_line(self) -> bool:
        """Whether it is a confirmed rise of the whole line."""
        return self.problem is None or not (self.problem.early or is_slice(self.problem))

    @property
    def finding(self) -> Finding:
        return Finding("New" if self.is_new else "Ongoing", self.verdict)


def name_line(results: DefectResults) -> str:
    """Under a filter, the total is only that part of the line."""
    return name_slice(results.where) or WHOLE_LINE


def describe(results: DefectResults, problem: Problem, basis: Basis) -> str:
    named = problem if is_slice(problem) else replace(problem, where=results.where)
    return describe_problem(named, results.trend.counts, basis.as_yield)


def open_problems(results: DefectResults, basis: Basis) -> list[OpenProblem]:
    """The one that the verdict names comes first. A rise of the whole line is one unless slices account for it."""
    situation, counts = results.situation, results.trend.counts

    def listed(problem: Problem | None, start: int, verdict: Verdict) -> OpenProblem:
        name = name_problem(problem) if problem and is_slice(problem) else name_line(results)
        return OpenProblem(name, start, _days_since(counts, start) < NEW_DAYS, verdict, problem)

    def described(problem: Problem) -> OpenProblem:
        text = describe(results, problem, basis)
        own = situation if problem is situation.alarm else replace(situation, alarm=None)  # an alarm has its own step
        step = wording.verdict(own).next_step if problem in (situation.problem, situation.alarm) else ""
        return listed(problem, problem.start, Verdict(text, "unsure" if problem.early else "worse", step))

    current = [problem for problem in results.problems if problem.is_current]
    current.sort(key=lambda problem: problem is not situation.problem)
    slices_and_alarms = [described(problem) for problem in current if problem.early or is_slice(problem)]
    if not (situation.is_worse and situation.change) or situation.is_local:
        return slices_and_alarms
    has_open_suspect = situation.problem in current and not situation.problem.early
    if not has_open_suspect:
        return [listed(None, situation.change.onset, line_verdict(situation, basis)), *slices_and_alarms]
    rest_of_rise = [described(problem) for problem in current if not (problem.early or is_slice(problem))]
    return slices_and_alarms + rest_of_rise


def just_cleared(results: DefectResults, basis: Basis) -> list[Finding]:
    """A machine or a product that has only stopped running may be as bad when it runs again."""
    counts, findings = results.trend.counts, []
    for problem in results.problems:
        if not (problem.open or problem.standing) and _days_since(counts, problem.stop) < CLEARED_DAYS:
            verdict = Verdict(describe(results, problem, basis), "neutral" if problem.stopped else "better")
            findings.append(Finding("Stopped" if problem.stopped else "Cleared", verdict))
    return findings


def _days_since(counts: Counts, index: int) -> float:
    periods = int(counts.slots[-1] - counts.slots[min(index, len(counts) - 1)])
    return periods * _PERIOD_DAYS.get(counts.period, 1)
