"""What costs the line most, day in and day out."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from qcanalysis.defects.results import DefectResults
from qcanalysis.defects.situation import is_slice
from qcanalysis.present import words
from qcanalysis.present.section import Finding, Verdict
from qcanalysis.problems.naming import describe_problem
from qcanalysis.problems.problem import Problem
from qcanalysis.retest.models.modes import Mode
from qcanalysis.retest.models.problems import mode_of
from qcanalysis.retest.results import RetestResults
from qcanalysis.retest.sections import summary
from qcanalysis.retest.wording import quoted

MOST_LOSSES = 3
# What a repair and a retest count for beside a unit that is lost. They only set the order.
_REPAIR_WEIGHT, _RETEST_WEIGHT = 0.5, 0.25


@dataclass(frozen=True)
class _Loss:
    finding: Finding
    weight: float
    mode: str | None = None


def standing_losses(defects: DefectResults | None, retests: RetestResults | None, as_yield: bool) -> list[Finding]:
    """The largest first. A failure mode is told once, and by the place that it comes from where there is one."""
    losses = list(_of_slices(defects, as_yield)) if defects else []
    for loss in _of_retests(retests) if retests else ():
        if loss.mode is None or loss.mode not in [other.mode for other in losses]:
            losses.append(loss)
    if defects and not (losses or retests):
        return _commonest_type(defects)
    return [loss.finding for loss in sorted(losses, key=lambda loss: -loss.weight)[:MOST_LOSSES]]


def standing_problems(results: DefectResults) -> list[Problem]:
    lasting = [each for each in results.problems if each.open and is_slice(each) and not each.is_current]
    return sorted(lasting, key=lambda each: -each.extra)


def _of_slices(results: DefectResults, as_yield: bool) -> Iterator[_Loss]:
    for problem in standing_problems(results):
        verdict = Verdict(describe_problem(problem, results.trend.counts, as_yield))
        yield _Loss(Finding(f"{words.about(problem.extra)} extra", verdict), problem.extra, mode_of(problem))


def _commonest_type(results: DefectResults) -> list[Finding]:
    found = {name: number for name, number in results.inspections.defects_by_type().items() if number}
    if len(found) < 2:
        return []
    name = max(found, key=found.__getitem__)
    text = f"{quoted(name)} is the commonest defect: {found[name] / sum(found.values()):.0%} of all."
    return [Finding(words.how_many(found[name], "defect"), Verdict(text))]


def _of_retests(results: RetestResults) -> Iterator[_Loss]:
    def of_mode(mode: Mode, tag: str, verdict: Verdict) -> _Loss:
        weight = mode.outcomes.lost + _REPAIR_WEIGHT * mode.outcomes.repaired + _RETEST_WEIGHT * mode.wasted
        return _Loss(Finding(tag, replace(verdict, tone="neutral")), weight, mode.name)  # colour is for today's news

    if results.outcomes.lost:
        worst = results.modes[0]
        yield of_mode(worst, f"{worst.outcomes.lost:,} lost", summary.losing_most(results))
    if mended := results.most_repaired:
        yield of_mode(mended, f"{mended.outcomes.repaired:,} repaired", summary.repairing_most(mended))
    if wasteful := results.most_wasteful:
        yield of_mode(wasteful, words.how_many(wasteful.wasted, "retest"), summary.wasting_most(wasteful))
    if results.yields and results.yields.failed_after_passing:
        units = results.yields.failed_after_passing
        verdict = summary.failing_after_passing(
            f"{words.how_many(units, 'unit')} failed after passing, and did not pass again."
        )
        # They come first whatever their number, as a pass on record may let them be shipped.
        yield _Loss(Finding(f"{units:,} in doubt", replace(verdict, tone="unsure")), np.inf)
