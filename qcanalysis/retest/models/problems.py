"""The problems among a log's first tests, from the one search that the defect pages use too."""

from dataclasses import dataclass

from qcanalysis.changes.counts import Counts
from qcanalysis.changes.inspections import Inspections, gather_inspections
from qcanalysis.changes.trend import find_trend
from qcanalysis.problems.problem import Problem
from qcanalysis.problems.search import find_problems
from qcanalysis.retest.models.histories import Histories


@dataclass(frozen=True, eq=False)
class Search:
    inspections: Inspections
    counts: Counts  # of all the first tests
    problems: tuple[Problem, ...]  # the most urgent first
    # A few chosen days cannot be their own yardstick, so all the time up to them is searched, under these filters.
    wider_filters: tuple[str, ...] | None = None


def search_log(histories: Histories) -> Search:
    inspections = gather_inspections(histories.log, histories.keep)
    trend = find_trend(inspections.counts)
    return Search(inspections, trend.counts, find_problems(inspections, trend))


def stations_of(problem: Problem, heading: str) -> tuple[str, ...]:
    """The values of this column that the problem names, or that a slice which fits as well names."""
    slices = map(dict, (problem.where, *problem.alike))
    return next((where[heading] for where in slices if heading in where), ())


def mode_of(problem: Problem) -> str | None:
    """The one mode that it is about, or that holds most of it."""
    return problem.mode or problem.mostly
