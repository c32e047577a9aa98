"""The defect rate's part of the report."""

from qcanalysis.defects.models.groups import Group
from qcanalysis.defects.results import DefectResults
from qcanalysis.defects.sections.cost import cost_section
from qcanalysis.defects.sections.fix import fix_section
from qcanalysis.defects.sections.groups import groups_section
from qcanalysis.defects.sections.trend import control_section, verdict_section
from qcanalysis.defects.sections.types import pareto_section
from qcanalysis.defects.sections.workings import textbook_section, workings_section
from qcanalysis.defects.settings import DailySettings
from qcanalysis.present.section import Chapter, Stamp


def defect_chapter(
    results: DefectResults, stamp: Stamp, settings: DailySettings, by: str | None, groups: tuple[Group, ...]
) -> Chapter:
    trend, finest, fixed = results.trend, results.finest, settings.fixed(results.trend.counts)
    volume = settings.volume(finest.trend.counts)
    sections = (
        verdict_section(results, stamp, settings.events, settings.target),
        groups_section(results.clearest, by, groups, stamp) if by else None,
        pareto_section(results.clearest, stamp),
        fix_section(finest, stamp, fixed) if fixed else None,
        cost_section(finest, stamp, volume, settings.price) if finest.trend.changes else None,
        control_section(results, stamp, settings.events, settings.target) if trend.posterior else None,
        textbook_section(trend, stamp),
        workings_section(trend, notes=()),  # the report prints the method itself
    )
    return Chapter("Daily defects", tuple(filter(None, sections)))
