"""Sections on the trend as a whole: the verdict, the table of changes, and the control chart."""

from collections.abc import Sequence
from datetime import date

import numpy as np
import pandas as pd

from qcanalysis.changes.counts import FEWEST_PERIODS, Counts
from qcanalysis.changes.trend import Change, Outcome, Trend
from qcanalysis.defects import headline
from qcanalysis.defects.charts.trend import control_figure, main_figure
from qcanalysis.defects.models.control import RARE, Limits, stage_limits
from qcanalysis.defects.models.hidden import HiddenRise
from qcanalysis.defects.models.origin import Origin
from qcanalysis.defects.results import DefectResults
from qcanalysis.defects.settings import Event
from qcanalysis.drawing.axis import scoped
from qcanalysis.present import words
from qcanalysis.present.section import Chart, Format, KeyFigure, Section, Stamp, Table, Tone, Verdict
from qcanalysis.reading.records import DAY, AttemptLog

TONES: dict[Outcome, Tone] = {
    "worse": "worse",
    "better": "better",
    "back_to_normal": "neutral",
    "no_change": "neutral",
    "too_little_data": "unsure",
}


def verdict_section(results: DefectResults, stamp: Stamp, typed: tuple[Event, ...], target: float | None) -> Section:
    trend, events = results.trend, gather_events(results, typed)
    what = "failed their first test" if isinstance(results.inspections.data, AttemptLog) else "were defective"
    reading = (
        f"Dots: the share of each {trend.counts.period}'s units that {what}. Lines: the level, with its 95% range."
    )
    figure = main_figure(trend, events, target)
    chart = Chart("defect-rate", results.finding, figure, scoped(stamp, trend.counts), reading, height=335)
    changed = results.clearest.trend
    tables = [_change_table(changed)] * bool(changed.changes) + [_event_table(events)] * (len(events) > 3)
    return Section(
        "verdict",
        "Has the defect rate changed?",
        judge(results),
        _key_figures(results.clearest.trend),
        (chart,),
        tuple(tables),
        _notes(trend),
    )


def judge(results: DefectResults) -> Verdict:
    return Verdict(results.headline, _tone(results.clearest), _next_step(results.clearest))


def _tone(results: DefectResults) -> Tone:
    trend, origin = results.trend, results.origin
    if results.hidden:
        return "worse"
    if trend.verdict != "worse" and (trend.jump is not None or trend.relapse or (origin and origin.kind == "mix")):
        return "unsure"
    return TONES[trend.verdict]


def gather_events(results: DefectResults, typed: Sequence[Event]) -> list[Event]:
    """Typed notes and those of a notes column, within the dates on show."""
    counts, data = results.trend.counts, results.inspections.data
    if not counts.dated:
        return []
    noted = {} if isinstance(data, AttemptLog) else data.notes
    events = {*typed, *((np.datetime64(tick // DAY, "D").item(), text) for tick, text in noted.items())}
    return sorted(event for event in events if counts.when(0).date() <= event[0] <= counts.last_day)


def current_rate(trend: Trend) -> KeyFigure:
    now = trend.stages[-1].level.estimate
    label = "Usual defect rate" if trend.jump is not None else "Defect rate now" if trend.posterior else "Rate so far"
    return KeyFigure(label, words.rate(now.value), f"likely {words.rate_range(now)}")


def _key_figures(trend: Trend) -> tuple[KeyFigure, ...]:
    counts, current = trend.counts, current_rate(trend)
    inspected = KeyFigure("Inspected", words.count(counts.inspected.sum()), f"over {counts.length(len(counts))}")
    defective = KeyFigure("Defective", words.count(counts.defective.sum()), f"{words.rate(counts.pooled)} of all")
    if trend.posterior is None or not counts.defective.any():
        return current, inspected, defective
    if trend.main is None:
        return (
            current,
            inspected,
            defective,
            KeyFigure("Chance it got worse", words.chance(trend.chance_of_rise), "and stayed worse"),
        )
    main = trend.relapse or trend.changes[trend.main]
    before, after = words.rates(main.before.value, main.after.value)
    first = KeyFigure("Before", before, f"likely {words.rate_range(main.before)}")
    second = KeyFigure("Now" if main is trend.changes[-1] else "After", after, f"likely {words.rate_range(main.after)}")
    if main is not trend.changes[-1]:
        third = current
    elif main.gradual:
        third = KeyFigure("Drift from about", counts.name(main.earliest), f"to {counts.name(main.latest)}")
    else:
        span = f"{counts.name(main.earliest)} to {counts.name(main.latest)}" if main.earliest < main.latest else ""
        third = KeyFigure("Since", counts.name(main.index), span and f"likely {span}")
    sure = KeyFigure(
        f"Chance it got {'worse' if main.rises else 'better'}",
        words.chance(main.probability),
        headline.around(counts, main),
    )
    return first, second, third, sure


def _next_step(results: DefectResults) -> str:
    trend, origin, counts = results.trend, results.origin, results.trend.counts
    if trend.verdict == "too_little_data":
        return f"Collect at least {counts.length(FEWEST_PERIODS - len(counts))} more."
    if trend.jump is not None:
        return f"Find out now what happened {headline.on(counts, trend.jump)}."
    if hidden := results.hidden:
        if hidden.change:
            return _look_into(hidden.trend.counts, hidden.change, hidden, ongoing=True)
        when = headline.on(hidden.trend.counts, hidden.trend.jump or -1)
        return f"Find out now what happened at {headline.group_name(hidden.heading, hidden.name)} {when}."
    if trend.relapse:
        return _look_into(counts, trend.relapse, None, ongoing=True)
    if origin and origin.kind == "mix":
        return f"Judge each {origin.heading} on its own."
    if trend.main is None:
        return f"Find out what happened {headline.on(counts, trend.one_off[-1])}." if trend.one_off else ""
    return _look_into(counts, trend.changes[trend.main], origin, ongoing=trend.verdict == "worse")


def _look_into(counts: Counts, change: Change, group: Origin | HiddenRise | None, ongoing: bool) -> str:
    place = f" at {headline.group_name(group.heading, group.name)}" if group else ""
    if change.gradual and change.rises:
        return f"Look for something{place} that wears or builds up."
    what = f"what changed{place} {headline.around(counts, change)}"
    if ongoing:
        return f"Check {what}: material, settings, tooling or crew."
    return f"Find out {what}, so that it {'does not return' if change.rises else 'can be kept'}."


def _change_table(trend: Trend) -> Table:
    name = trend.counts.name
    rows = [
        {
            "Change": ("Drift up", "Drift down")[not change.rises]
            if change.gradual
            else ("Rise", "Fall")[not change.rises],
            "Likeliest": None if change.gradual else _when(trend, change.index),
            "90% range": " to ".join(dict.fromkeys([name(change.earliest), name(change.latest)])),
            "Chance it is real": change.probability,
            "Rate before": change.before.value,
            "Rate after": change.after.value,
        }
        for change in trend.changes
    ]
    formats: dict[str, Format] = {"Chance it is real": "chance", "Rate before": "rate", "Rate after": "rate"}
    return Table("changes", "Changes", pd.DataFrame(rows), formats | _time_format(trend, "Likeliest"))


def _event_table(events: list[Event]) -> Table:
    rows = pd.DataFrame([(number, *event) for number, event in enumerate(events, 1)], columns=["No.", "Date", "Note"])
    return Table("notes", "Notes on the chart", rows, {"Date": "date"})


def _when(trend: Trend, index: int) -> date | str:
    counts = trend.counts
    return counts.when(index) if counts.dated and counts.period != "month" else counts.name(index)


def _time_format(trend: Trend, heading: str) -> dict[str, Format]:
    return {heading: "datetime" if trend.counts.period == "hour" else "date"} if trend.counts.dated else {}


def _notes(trend: Trend) -> tuple[str, ...]:
    counts, notes = trend.counts, []
    if trend.one_off:
        notes.append(f"The levels leave out {headline.one_offs(counts, trend.one_off)}.")
    if counts.period == "batch":
        notes.append(f"The rows are taken in order, in batches of about {words.about(counts.inspected.mean())} units.")
    elif missing := int(counts.slots[-1] - counts.slots[0]) + 1 - len(counts):
        notes.append(f"There is no data for {counts.length(missing)}. A gap is not counted as zero defects.")
    return tuple(notes)


def control_section(results: DefectResults, stamp: Stamp, typed: tuple[Event, ...], target: float | None) -> Section:
    trend, limits = results.trend, stage_limits(results.trend)
    counts = trend.counts
    kind = "p chart" if limits.width == 1 else "Laney p′ chart"
    beyond = f"{len(limits.beyond):,} of {counts.length(len(counts))} {'is' if len(limits.beyond) == 1 else 'are'}"
    finding = (
        f"{beyond} beyond the control limits"
        if limits.beyond
        else f"Every {counts.period} is within the control limits"
    )
    reading = f"{kind}: a dot outside the dashed lines is further from the centre than chance explains."
    figure = control_figure(trend, limits, gather_events(results, typed), target)
    chart = Chart("control-chart", finding, figure, scoped(stamp, counts), reading)
    text = " ".join(filter(None, [f"{finding}.", _reconcile(trend, limits), _against_target(trend, target)]))
    tables = (_period_table(trend, limits),)
    return Section("control", "Control chart", Verdict(text), (), (chart,), tables, _control_notes(trend, limits))


def _reconcile(trend: Trend, limits: Limits) -> str:
    """Why the control chart and the verdict may seem to disagree."""
    period = trend.counts.period
    if trend.verdict == "too_little_data":
        return f"With so few {trend.counts.length(2).split()[1]}, the limits are only a rough guide."
    if trend.changes:
        return "The limits move with the level, so they pick out unusual results and not the change itself."
    if len(limits.beyond) > len(trend.one_off) and trend.scatter.carry_over:
        return f"A high or low {period} tends to carry over to the next here, so such runs are no lasting change."
    if limits.beyond:
        return f"A single {period} outside the limits is worth a look, but is no lasting change."
    return f"The verdict's one-off {period} is only just inside them." if trend.one_off else ""


def _against_target(trend: Trend, target: float | None) -> str:
    if target is None:
        return ""
    now = trend.stages[-1].level.estimate
    side = "above" if now.low > target else "below" if now.high < target else "too close to tell apart from"
    current, goal = words.rates(now.value, target)
    return f"The current level of {current} is {side} the target of {goal}."


def _control_notes(trend: Trend, limits: Limits) -> tuple[str, ...]:
    notes = []
    if limits.width != 1:
        notes.append(
            f"The rate varies from {trend.counts.period} to {trend.counts.period} {limits.width:.1f} times as much as "
            "sampling alone would explain, so the limits are that much wider (Laney's method)."
        )
    if (trend.counts.inspected * limits.centre < RARE).any():
        notes.append(
            "Where few defects are expected, the limits come from exact chances, as the usual rule would cry wolf."
        )
    return tuple(notes)


def _period_table(trend: Trend, limits: Limits) -> Table:
    counts, heading = trend.counts, trend.counts.period.capitalize()
    rates = {"Rate": counts.rates, "Level": limits.centre, "Lower limit": limits.lower, "Upper limit": limits.upper}
    when = counts.starts if counts.dated else [counts.name(index) for index in range(len(counts))]
    flags = np.where(np.isin(np.arange(len(counts)), limits.beyond), "Yes", "")
    rows = pd.DataFrame(
        {heading: when, "Inspected": counts.inspected, "Defective": counts.defective, **rates, "Beyond": flags}
    )
    formats: dict[str, Format] = dict.fromkeys(rates, "rate")
    title = f"Defects per {counts.period}, latest first"
    return Table("periods", title, rows.iloc[::-1], formats | _time_format(trend, heading), listing=True)
