"""The defect rate's lines on the overview."""

import math
from dataclasses import replace
from typing import Final

from qcanalysis.defects import wording
from qcanalysis.defects.charts.trend import small_figure
from qcanalysis.defects.key_figures import current_rate
from qcanalysis.defects.results import DefectResults
from qcanalysis.defects.sections.cost import cost_section
from qcanalysis.defects.sections.fix import fix_section
from qcanalysis.defects.settings import DailySettings
from qcanalysis.drawing.axis import scoped
from qcanalysis.present.section import Chart, Finding, KeyFigure, Section, Stamp

PAGE: Final = "daily_defects"
SMALL = 150


def defect_findings(results: DefectResults, stamp: Stamp, settings: DailySettings) -> tuple[Finding, ...]:
    situation, trend = results.situation, results.trend
    whole = scoped(stamp, trend.counts, trend.one_off)
    chart = Chart("overview-rate", wording.title(situation), small_figure(trend), whole, height=SMALL)
    findings = [Finding(wording.verdict(situation), current_rate(trend), chart, PAGE, math.inf)]
    if (fixes := settings.fixes_for(trend.counts)) and (fix := fix_section(results, stamp, fixes[0])).charts:
        findings.append(_from_section(fix, fix.figures[-1], math.inf))
    if situation.is_worse and (cost := cost_section(results, stamp, settings)).charts:
        findings.append(_from_section(cost, cost.figures[-1 if settings.price else 0], 0.0))
    return tuple(findings)


def _from_section(section: Section, figure: KeyFigure, weight: float) -> Finding:
    assert section.verdict
    chart = section.charts[0]
    return Finding(
        section.verdict, figure, replace(chart, key=f"overview-{chart.key}", reading="", height=SMALL), PAGE, weight
    )
