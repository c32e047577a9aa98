"""The defect rate's part of the report."""

from qcanalysis.defects.models.groups import Group
from qcanalysis.defects.results import DefectResults
from qcanalysis.defects.sections.control import control_section
from qcanalysis.defects.sections.cost import cost_section
from qcanalysis.defects.sections.fix import fix_section
from qcanalysis.defects.sections.groups import groups_section
from qcanalysis.defects.sections.suspects import reported_suspects
from qcanalysis.defects.sections.types import pareto_section
from qcanalysis.defects.sections.verdict import verdict_section, with_plain_chart
from qcanalysis.defects.sections.workings import textbook_section, workings_section
from qcanalysis.defects.settings import DailySettings
from qcanalysis.present.section import Chapter, Stamp

MOST_FIXES = 3  # the latest


def defect_chapter(
    results: DefectResults, stamp: Stamp, settings: DailySettings, by: str | None, groups: tuple[Group, ...]
) -> Chapter:
    trend, cost = results.trend, cost_section(results, stamp, settings)
    fixes = settings.fixes_for(trend.counts)[:MOST_FIXES]
    judged = [fix_section(results, stamp, fix, f"fix-{number}") for number, fix in enumerate(fixes, 1)]
    verdict = verdict_section(results, stamp, settings.events, settings.target)
    sections = (
        with_plain_chart(verdict, results, settings.events, settings.target),
        reported_suspects(results, stamp),
        groups_section(results, by, groups, stamp) if by else None,
        pareto_section(results, stamp),
        *(section for section in judged if section.charts),
        cost if cost.charts and results.situation.kind != "long_held" else None,
        control_section(results, stamp, settings.events, settings.target) if trend.posterior else None,
        textbook_section(trend, stamp),
        workings_section(trend, notes=()),  # the report prints the method itself
    )
    return Chapter("Daily defects", tuple(filter(None, sections)))
