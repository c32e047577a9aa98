"""The defect rate's lines on the overview."""

import math
from dataclasses import replace
from typing import Final

import numpy as np

from qcanalysis.changes.trend import Trend, find_trend
from qcanalysis.defects import headline
from qcanalysis.defects.charts.trend import recent_figure, small_figure
from qcanalysis.defects.models.control import stage_limits
from qcanalysis.defects.models.cost import extra_defects
from qcanalysis.defects.models.hidden import HiddenRise
from qcanalysis.defects.results import DefectResults
from qcanalysis.defects.sections.cost import cost_section
from qcanalysis.defects.sections.fix import fix_section
from qcanalysis.defects.sections.groups import group_chart
from qcanalysis.defects.sections.trend import current_rate, judge
from qcanalysis.defects.sections.types import type_figure, type_rates, type_story
from qcanalysis.defects.settings import DailySettings
from qcanalysis.drawing.axis import scoped
from qcanalysis.present import theme, words
from qcanalysis.present.section import Chart, Finding, KeyFigure, Section, Stamp, Verdict

PAGE: Final = "daily_defects"
SMALL = 150
RECENT = 20  # periods
SMALL_TYPES = 4
WAITS = (5, 10, 20)  # periods


def defect_findings(results: DefectResults, stamp: Stamp, settings: DailySettings) -> tuple[Finding, ...]:
    """The trend always leads. The rest weigh what is still at stake, so a problem that is over ranks low."""
    results, finest = results.clearest, results.finest
    trend, origin, whole = results.trend, results.origin, scoped(stamp, results.trend.counts)
    extra = extra_defects(trend, trend.counts.inspected)
    stake = extra.units.value if extra and trend.verdict == "worse" else 0.0
    chart = Chart("overview-rate", results.finding, small_figure(trend), whole, height=SMALL)
    findings = [Finding(judge(results), current_rate(trend), chart, PAGE, math.inf)]
    if (fixed := settings.fixed(trend.counts)) and (fix := fix_section(finest, stamp, fixed)).charts:
        findings.append(_from_section(fix, fix.figures[-2], math.inf))
    if results.hidden:
        findings.append(_hidden(results.hidden, stamp))
    elif origin and origin.kind == "group":
        findings.append(_origin(results, stamp, stake))
    if leader := _leading_type(results, whole, stake * 0.75):
        findings.append(leader)
    # A saving is no news beside a relapse, or where it only comes from the mix.
    if finest.trend.changes and not (trend.relapse or (origin and origin.kind == "mix")):
        cost = cost_section(finest, stamp, settings.volume(finest.trend.counts), settings.price)
        findings.append(_from_section(cost, cost.figures[-1 if settings.price else 0], stake / 2))
    if trend.posterior and not (results.hidden and results.hidden.change is None):
        findings.append(_latest(trend, stamp))
    if trend.verdict == "no_change" and trend.smallest_visible_rise(WAITS[0]) < 1:
        findings.append(_sensitivity(trend, whole))
    return tuple(findings)


def _origin(results: DefectResults, stamp: Stamp, weight: float) -> Finding:
    origin = results.origin
    assert origin
    trend = find_trend(results.inspections.count_group(origin.heading, origin.name))
    (before, after), rest = words.rates(*origin.own), words.rates(*origin.rest)
    worse, group = origin.rises, headline.group_name(origin.heading, origin.name)
    text = (
        f"In the {'rise' if worse else 'fall'}, {group} went from {before} to {after}; the rest, {' to '.join(rest)}."
    )
    verdict = Verdict(text, "worse" if weight else "neutral", f"Compare {group} with the others.")
    chart = replace(group_chart(origin.heading, origin.name, trend, stamp, "overview-origin"), half=False)
    figure = KeyFigure(origin.name, after, f"in the {'rise' if worse else 'fall'}, from {before}")
    return Finding(verdict, figure, chart, PAGE, weight)


def _hidden(hidden: HiddenRise, stamp: Stamp) -> Finding:
    trend, group = hidden.trend, headline.group_name(hidden.heading, hidden.name)
    if hidden.change and (extra := extra_defects(trend, trend.counts.inspected)):
        units, now, usual = extra.units.value, trend.stages[-1].level.value, extra.baseline
    else:
        run, usual = trend.counts.take(slice(trend.jump, None)), trend.stages[-1].level.value
        units, now = (run.pooled - usual) * run.inspected.sum(), run.pooled
    text = f"The rise at {group} has given about {words.about(units)} extra defects among those inspected."
    chart = replace(group_chart(hidden.heading, hidden.name, trend, stamp, "overview-hidden"), half=False)
    figure = KeyFigure(hidden.name, words.rate(now), f"up from {words.rate(usual)}")
    return Finding(Verdict(text, "worse", f"Compare {group} with the others."), figure, chart, PAGE, math.inf)


def _leading_type(results: DefectResults, stamp: Stamp, weight: float) -> Finding | None:
    rates = type_rates(results)
    if len(rates) < 2:
        return None
    leader, story = type_story(results, rates)
    shown = rates.loc[list(dict.fromkeys([leader, *rates.index]))[: SMALL_TYPES // len(rates.columns)]]
    chart = Chart("overview-types", story, type_figure(results.trend, shown), stamp, height=SMALL)
    figure = KeyFigure(leader, words.rate(rates.loc[leader].iloc[-1]), "of units")
    verdict = Verdict(f"{story}.", "worse" if weight else "neutral", f"Start with the causes of “{leader}”.")
    return Finding(verdict, figure, chart, PAGE, weight)


def _latest(trend: Trend, stamp: Stamp) -> Finding:
    counts, limits, last = trend.counts, stage_limits(trend), len(trend.counts) - 1
    rate, low, high = words.rates(counts.rates[last], limits.lower[last], limits.upper[last])
    above = counts.rates[last] > limits.centre[last]
    unusual = last in limits.beyond or last in trend.one_off
    state = f"unusually {'high' if above else 'low'}" if unusual else "ordinary"
    title = f"The latest {counts.period} was {state} for the current level"
    text = f"{title}: {rate} {headline.on(counts, last)}, where {low} to {high} is within chance."
    verdict = Verdict(text, "neutral", f"No need to react to this {counts.period} alone.")
    if unusual:
        verdict = Verdict(text, "worse" if above else "better", f"Find out what happened {headline.on(counts, last)}.")
    figure = KeyFigure(f"Latest {counts.period}", rate, f"{counts.defective[last]:,} of {counts.inspected[last]:,}")
    recent = slice(-RECENT, None)
    shown = recent_figure(counts.take(recent), limits.lower[recent], limits.upper[recent])
    chart = Chart("latest-periods", title, shown, scoped(stamp, counts.take(recent)), height=SMALL)
    return Finding(verdict, figure, chart, PAGE, math.inf if unusual and above else 0.0)


def _sensitivity(trend: Trend, stamp: Stamp) -> Finding:
    counts, visible = trend.counts, [trend.smallest_visible_rise(wait) for wait in WAITS]
    names, (scale, _) = words.rates(*visible), theme.rate_axis(visible[0])
    bars = {"type": "bar", "x": [counts.length(wait) for wait in WAITS], "y": np.array(visible) * scale}
    bars |= {"text": names, "textposition": "outside", "cliponaxis": False, "hoverinfo": "skip"}
    figure = theme.figure([bars], yaxis={"visible": False, "range": [0, visible[0] * scale * 1.3]}, bargap=0.5)
    wait, size = counts.length(WAITS[1]), words.about(counts.inspected.mean())
    title = f"A rise to about {names[1]} would be noticed within {wait}"
    chart = Chart("visible-rise", title, figure, stamp, height=SMALL)
    text = f"At about {size} inspected per {counts.period}, a rise must reach about {names[1]} to show within {wait}."
    verdict = Verdict(text, "neutral", "Inspect more units if a smaller rise would matter.")
    return Finding(verdict, KeyFigure("Would be noticed", names[1], f"within {wait}"), chart, PAGE, 0.0)


def _from_section(section: Section, figure: KeyFigure, weight: float) -> Finding:
    assert section.verdict
    chart = section.charts[0]
    return Finding(
        section.verdict, figure, replace(chart, key=f"overview-{chart.key}", reading="", height=SMALL), PAGE, weight
    )
