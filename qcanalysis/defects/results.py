"""The analysis of a defect rate, as every page and export sees it."""

from dataclasses import dataclass, replace

from qcanalysis.changes.counts import Counts
from qcanalysis.changes.inspections import Inspections
from qcanalysis.changes.like_for_like import trend_of_total
from qcanalysis.changes.mix import find_mix, partial_mix_between
from qcanalysis.changes.trend import Trend
from qcanalysis.defects.situation import Situation, classify
from qcanalysis.present.section import Stamp
from qcanalysis.problems.problem import Problem, Where
from qcanalysis.problems.search import find_problems


@dataclass(frozen=True, eq=False)
class DefectResults:
    """Everything is by the file's own period, except `drawn`."""

    inspections: Inspections
    situation: Situation
    problems: tuple[Problem, ...]  # the most urgent first
    drawn: Counts  # by the period that the user chose
    where: Where = ()  # the filters in force, other than dates
    lead_up: "LeadUp | None" = None

    @property
    def trend(self) -> Trend:
        return self.situation.trend

    @property
    def telling_column(self) -> str | None:
        """The heading to break the results down by, unless the user chooses another."""
        mix, problem = self.situation.mix, self.situation.problem
        if mix:
            return mix.heading
        headings = [heading for heading, _ in problem.where] if problem else []
        return next((heading for heading in headings if heading in self.inspections.data.attributes), None)


@dataclass(frozen=True, eq=False)
class LeadUp:
    """All the time up to the end of a few chosen dates, such as yesterday or last month, which it puts in context."""

    results: DefectResults
    chosen: range  # the periods of those dates
    filters: tuple[str, ...]  # as its stamp names them

    def restamp(self, stamp: Stamp) -> Stamp:
        return replace(stamp, filters=self.filters)


def measure_defects(inspections: Inspections, where: Where = ()) -> DefectResults:
    trend = trend_of_total(inspections)
    problems = find_problems(inspections, trend)
    situation = classify(trend, problems, find_mix(inspections, trend))
    if situation.kind in ("worse", "partly_back", "better"):
        earlier = trend.standings[-1].main if situation.kind == "partly_back" else situation.stage_before
        sides = trend.at_level(earlier), trend.at_level(-1)
        situation = replace(situation, partial_mix=partial_mix_between(inspections, *sides))
    return DefectResults(inspections, situation, problems, trend.counts, where)
