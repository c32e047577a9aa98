"""The defect rate's part of the report and of the overview."""

import math
from dataclasses import dataclass, replace
from datetime import date
from typing import Final

from qcanalysis.defects import headline
from qcanalysis.defects.action_sections import cost_section, fix_section
from qcanalysis.defects.axis import scoped
from qcanalysis.defects.cost import extra_defects
from qcanalysis.defects.counts import Counts
from qcanalysis.defects.group_sections import group_chart, groups_section, pareto_section
from qcanalysis.defects.groups import Group
from qcanalysis.defects.model_sections import textbook_section, workings_section
from qcanalysis.defects.rate_plot import Event
from qcanalysis.defects.results import DefectResults
from qcanalysis.defects.trend import find_trend
from qcanalysis.defects.trend_charts import small_figure
from qcanalysis.defects.trend_sections import control_section, judge, verdict_section
from qcanalysis.present import words
from qcanalysis.present.section import Chapter, Chart, Finding, KeyFigure, Section, Stamp, Verdict

PAGE: Final = "daily_defects"
SMALL = 150


@dataclass(frozen=True)
class DailySettings:
    """What only the user knows."""

    events: tuple[Event, ...] = ()
    target: float | None = None
    fix_day: date | None = None
    fix_position: int | None = None  # in place of the day, for a file without dates
    volumes: tuple[tuple[str, int], ...] = ()  # (period, units made in one)
    price: float | None = None

    def fixed(self, counts: Counts) -> date | int | None:
        return self.fix_day if counts.dated else self.fix_position

    def volume(self, counts: Counts) -> int | None:
        return dict(self.volumes).get(counts.period)


def defect_chapter(
    results: DefectResults, stamp: Stamp, settings: DailySettings, by: str | None, groups: tuple[Group, ...]
) -> Chapter:
    trend, fixed = results.trend, settings.fixed(results.trend.counts)
    sections = (
        verdict_section(results, stamp, settings.events, settings.target),
        groups_section(results, by, groups, stamp) if by else None,
        pareto_section(results, stamp),
        fix_section(trend, stamp, fixed) if fixed else None,
        cost_section(trend, stamp, settings.volume(trend.counts), settings.price) if trend.changes else None,
        control_section(results, stamp, settings.events, settings.target),
        textbook_section(trend, stamp),
        workings_section(trend),
    )
    return Chapter("Daily defects", tuple(filter(None, sections)))


def defect_findings(results: DefectResults, stamp: Stamp, settings: DailySettings) -> tuple[Finding, ...]:
    """The trend always leads. The rest weigh what is still at stake, so a problem that is over ranks low."""
    trend = results.trend
    extra = extra_defects(trend, trend.counts.inspected)
    stake = extra.units.value if extra and trend.verdict == "worse" else 0.0
    chart = Chart(
        "overview-rate", headline.finding(trend), small_figure(trend), scoped(stamp, trend.counts), height=SMALL
    )
    now = trend.stages[-1].level.estimate
    figure = KeyFigure("Defect rate now", words.rate(now.value), f"likely {words.rate_range(now)}")
    findings = [Finding(judge(results), figure, chart, PAGE, math.inf)]
    if results.origin and results.origin.kind == "group" and trend.verdict != "back_to_normal":
        findings.append(_origin_finding(results, stamp, stake))
    if (fixed := settings.fixed(trend.counts)) and (fix := fix_section(trend, stamp, fixed)).charts:
        findings.append(_from_section(fix, fix.figures[-2], math.inf))
    if trend.changes:
        cost = cost_section(trend, stamp, settings.volume(trend.counts), settings.price)
        findings.append(_from_section(cost, cost.figures[-1 if settings.price else 0], stake / 2))
    return tuple(findings)


def _origin_finding(results: DefectResults, stamp: Stamp, weight: float) -> Finding:
    origin = results.origin
    assert origin
    labels = results.inspections.labels(results.inspections.data.attributes[origin.heading])
    trend = find_trend(results.inspections.count(labels.codes == labels.names.index(origin.name)))
    (before, after), rest = words.rates(*origin.own), words.rates(*origin.rest)
    worse, group = origin.own[1] > origin.own[0], headline.group_name(origin.heading, origin.name)
    text = (
        f"In the {'rise' if worse else 'fall'}, {group} went from {before} to {after}; the rest, {' to '.join(rest)}."
    )
    verdict = Verdict(text, "worse" if weight else "neutral", f"Compare {group} with the others.")
    chart = replace(group_chart(origin.heading, origin.name, trend, stamp, "overview-origin"), half=False)
    return Finding(verdict, KeyFigure(origin.name, after, f"from {before}"), chart, PAGE, weight)


def _from_section(section: Section, figure: KeyFigure, weight: float) -> Finding:
    assert section.verdict
    chart = section.charts[0]
    return Finding(
        section.verdict, figure, replace(chart, key=f"overview-{chart.key}", reading="", height=SMALL), PAGE, weight
    )
