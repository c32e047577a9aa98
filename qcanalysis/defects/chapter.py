"""The defect rate's part of the report."""

from qcanalysis.defects.cost_sections import cost_section
from qcanalysis.defects.fix_sections import fix_section
from qcanalysis.defects.group_sections import groups_section
from qcanalysis.defects.groups import Group
from qcanalysis.defects.model_sections import textbook_section, workings_section
from qcanalysis.defects.results import DefectResults
from qcanalysis.defects.settings import DailySettings
from qcanalysis.defects.trend_sections import control_section, verdict_section
from qcanalysis.defects.type_sections import pareto_section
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
