"""The section with the control chart."""

import numpy as np
import pandas as pd

from qcanalysis.changes.counts import Counts, Event
from qcanalysis.defects.charts.control import control_figure
from qcanalysis.defects.models.control import RARE, Limits, stage_limits
from qcanalysis.defects.results import DefectResults
from qcanalysis.defects.sections.verdict import gather_events, time_format
from qcanalysis.defects.situation import Situation
from qcanalysis.drawing.axis import scoped
from qcanalysis.present import words
from qcanalysis.present.section import Chart, Section, Stamp, Table, Verdict
from qcanalysis.present.tables import rate_format
from qcanalysis.problems.naming import name_problem


def control_section(results: DefectResults, stamp: Stamp, typed: tuple[Event, ...], target: float | None) -> Section:
    trend, counts = results.trend, results.drawn
    limits = stage_limits(trend, counts)
    finding = f"Every {counts.period} is within the control limits"
    if beyond := len(limits.beyond):
        verb = "is" if beyond == 1 else "are"
        finding = f"{beyond:,} of {counts.length(len(counts))} {verb} beyond the control limits"
    letter = "p" if counts.counted == "units" else "u"
    kind = f"{letter} chart" if limits.width == 1 else f"Laney {letter}′ chart"
    reading = f"{kind}: a dot outside the dashed lines is further from the centre than chance explains."
    figure = control_figure(trend, counts, limits, gather_events(results, typed), target)
    chart = Chart("control-chart", finding, figure, scoped(stamp, trend.counts, trend.one_off), reading)
    verdict = Verdict(f"{finding}. {_reconcile(results.situation, counts, limits)}".strip())
    notes = tuple(filter(None, [_against_target(results.situation, target), *_notes(counts, limits)]))
    return Section("control", "Control chart", verdict, (), (chart,), (_period_table(counts, limits),), notes)


def _reconcile(situation: Situation, counts: Counts, limits: Limits) -> str:
    """Why the control chart and the verdict may seem to disagree."""
    trend, period = situation.trend, counts.period
    if situation.kind == "too_little_data":
        return f"With so few {counts.plural}, the limits are only a rough guide."
    if situation.is_local and not situation.is_about_a_slice and len(counts) - 1 in limits.beyond:
        return f"The latest {period} is one of them, which bears out the early alarm."
    if situation.is_local and situation.problem:
        name = name_problem(situation.problem)
        missed = f"the rise for {name}" if name else "an early alarm"
        return f"It looks at the total, one {period} at a time, so it can miss {missed}."
    if trend.changes:
        return "The limits move with the level, so they pick out unusual results and not the change itself."
    if len(limits.beyond) > len(trend.one_off) and trend.scatter.carry_over:
        return f"A high or low {period} tends to carry over to the next here, so such runs are no lasting change."
    if limits.beyond:
        return f"Each {period} outside the limits is worth a look, but the level has not clearly changed."
    return f"The verdict's unusual {trend.counts.period} stays inside them." if trend.one_off else ""


def _against_target(situation: Situation, target: float | None) -> str:
    if target is None:
        return ""
    now = situation.now.estimate
    side = "above" if now.low > target else "below" if now.high < target else "too close to tell apart from"
    current, goal = words.rates(now.value, target, counted=situation.now.counted)
    return f"The current level of {current} is {side} the target of {goal}."


def _notes(counts: Counts, limits: Limits) -> list[str]:
    notes = []
    if limits.width != 1:
        notes.append(
            f"The rate varies from {counts.period} to {counts.period} {limits.width:.1f} times as much as "
            "sampling alone would explain, so the limits are that much wider (Laney's method)."
        )
    if (counts.inspected * limits.centre < RARE).any():
        notes.append(
            "Where few defects are expected, the limits come from exact chances, as the usual rule would cry wolf."
        )
    return notes


def _period_table(counts: Counts, limits: Limits) -> Table:
    heading, found = counts.period.capitalize(), "Defective" if counts.counted == "units" else "Defects"
    rates = {"Rate": counts.rates, "Level": limits.centre, "Lower limit": limits.lower, "Upper limit": limits.upper}
    when = counts.starts if counts.dated else [counts.name(index) for index in range(len(counts))]
    flags = np.where(np.isin(np.arange(len(counts)), limits.beyond), "Yes", "")
    sums = {"Inspected": counts.inspected, found: counts.defective}
    rows = pd.DataFrame({heading: when, **sums, **rates, "Beyond": flags})
    formats = dict.fromkeys(rates, rate_format(counts.counted)) | time_format(counts, heading)
    return Table("periods", f"Defects per {counts.period}, latest first", rows.iloc[::-1], formats, listing=True)
