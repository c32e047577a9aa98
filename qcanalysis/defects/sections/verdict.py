"""The section that leads the page: the verdict, its figures and chart, and the table of changes."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd

from qcanalysis.changes.counts import Counts, Event
from qcanalysis.changes.naming import possible_dates, stretch, unusual
from qcanalysis.changes.trend import Change, Trend
from qcanalysis.defects import wording
from qcanalysis.defects.charts.trend import main_figure, plain_figure, shows_chances
from qcanalysis.defects.key_figures import key_figures
from qcanalysis.defects.results import DefectResults, LeadUp
from qcanalysis.defects.usual import against_time_before, compare_in_words, hides_rise
from qcanalysis.drawing.axis import scoped
from qcanalysis.drawing.rate_plot import NAMED_EVENTS
from qcanalysis.present import words
from qcanalysis.present.section import Chart, Format, KeyFigure, Section, Stamp, Table, Verdict
from qcanalysis.present.tables import rate_format
from qcanalysis.reading.records import DAY, AttemptLog


def verdict_section(results: DefectResults, stamp: Stamp, typed: tuple[Event, ...], target: float | None) -> Section:
    if not (lead_up := results.lead_up):
        return _of_trend(results, stamp, typed, target)
    if _shown(results) is results:
        return _in_context(results, lead_up, _of_trend(results, stamp, typed, target))
    whole = _of_trend(lead_up.results, lead_up.restamp(stamp), typed, target)
    return _of_chosen_days(results.trend.counts, lead_up, whole)


def _shown(results: DefectResults) -> DefectResults:
    """Chosen dates that are too few for a trend are shown with all the time up to their end."""
    return results.lead_up.results if results.lead_up and results.trend.verdict == "too_little_data" else results


def _of_trend(results: DefectResults, stamp: Stamp, typed: tuple[Event, ...], target: float | None) -> Section:
    situation, trend, events = results.situation, results.trend, gather_events(results, typed)
    figure = main_figure(situation, results.drawn, events, target)
    stamp = scoped(stamp, trend.counts, trend.one_off)
    chart = Chart("defect-rate", wording.title(situation), figure, stamp, _reading(results), height=335)
    tables = [_change_table(trend)] if trend.changes else []
    if len(events) > NAMED_EVENTS:
        tables.append(_event_table(events))
    return Section(
        key="verdict",
        title="Has the defect rate changed?",
        verdict=wording.verdict(situation),
        figures=key_figures(situation),
        charts=(chart,),
        tables=tuple(tables),
        notes=_notes(trend),
    )


def _compare(counts: Counts, lead_up: LeadUp) -> tuple[Verdict, tuple[KeyFigure, ...]]:
    """The chosen dates against the usual."""
    situation, dates = lead_up.results.situation, words.day_range(counts.when(0), counts.last_day)
    way, stage = against_time_before(lead_up)
    rate, usual = words.rates(counts.pooled, stage.level.value, counted=counts.counted)
    return Verdict(f"{dates}: the defect rate was {rate}, {compare_in_words(way, usual)}.", way), (
        KeyFigure(dates, rate, words.tally(counts.defective.sum(), counts.inspected.sum(), counts.counted)),
        KeyFigure("Usual", usual, stretch(situation.trend.counts, stage.periods)),
    )


def _in_context(chosen: DefectResults, lead_up: LeadUp, own: Section) -> Section:
    """Milder news within the chosen dates must not hide a rise that came before them."""
    if not (own.verdict and own.verdict.tone != "worse" and hides_rise(chosen)):
        return own
    compared, _ = _compare(chosen.trend.counts, lead_up)
    text = f"{compared.text} Within these dates, {own.verdict.text[0].lower()}{own.verdict.text[1:]}"
    return replace(own, verdict=Verdict(text, "worse", prompt="Clear the date filter to see when that began."))


def _of_chosen_days(counts: Counts, lead_up: LeadUp, whole: Section) -> Section:
    (verdict, figures), situation = _compare(counts, lead_up), lead_up.results.situation
    if whole.verdict and (situation.is_worse or situation.is_local):
        verdict = replace(whole.verdict, text=f"{verdict.text} {whole.verdict.text}")
    return replace(whole, verdict=verdict, figures=figures)


def with_plain_chart(
    section: Section, results: DefectResults, typed: tuple[Event, ...], target: float | None
) -> Section:
    """The verdict for an export, which leads with a chart that needs no explaining."""
    results = _shown(results)
    if not shows_chances(results.situation):
        return section
    figure = plain_figure(results.situation, results.drawn, gather_events(results, typed), target)
    return replace(section, charts=(replace(section.charts[0], key="plain-rate", figure=figure), *section.charts))


def gather_events(results: DefectResults, typed: Sequence[Event]) -> list[Event]:
    """Typed notes and those of a notes column, within the dates on show."""
    counts, data = results.trend.counts, results.inspections.data
    if not counts.dated:
        return []
    noted = {} if isinstance(data, AttemptLog) else data.notes
    events = {*typed, *((np.datetime64(tick // DAY, "D").item(), text) for tick, text in noted.items())}
    return sorted(event for event in events if counts.when(0).date() <= event[0] <= counts.last_day)


def time_format(counts: Counts, heading: str) -> dict[str, Format]:
    return {heading: "datetime" if counts.period == "hour" else "date"} if counts.dated else {}


def _reading(results: DefectResults) -> str:
    own, drawn = results.trend.counts, results.drawn
    what = "failed their first test" if isinstance(results.inspections.data, AttemptLog) else "were defective"
    dots = f"the share of each {drawn.period}'s units that {what}"
    if own.counted == "defects":
        dots = f"each {drawn.period}'s defects per unit"
    if results.situation.is_about_a_slice or results.situation.mix:
        dots += ", in total"
    judged = "" if drawn.period == own.period else f", judged by {own.period}"
    return f"Dots: {dots}. Lines: the level{judged}, with its 95% range."


def _change_table(trend: Trend) -> Table:
    counts, rate = trend.counts, rate_format(trend.counts.counted)
    rows = [
        {
            "Change": _name_change(change),
            "Likeliest": None if change.gradual else _when(counts, change.index),
            "90% range": stretch(counts, possible_dates(counts, change)),
            "Chance it is real": change.probability,
            "Rate before": change.before.value,
            "Rate after": change.after.value,
        }
        for change in trend.changes
    ]
    formats: dict[str, Format] = {"Chance it is real": "chance", "Rate before": rate, "Rate after": rate}
    title = f"Changes, not counting {unusual(counts, trend.one_off, named=False)}" if trend.one_off else "Changes"
    return Table("changes", title, pd.DataFrame(rows), formats | time_format(counts, "Likeliest"))


def _name_change(change: Change) -> str:
    if change.gradual:
        return "Drift up" if change.rises else "Drift down"
    return "Rise" if change.rises else "Fall"


def _event_table(events: list[Event]) -> Table:
    rows = pd.DataFrame([(number, *event) for number, event in enumerate(events, 1)], columns=["No.", "Date", "Note"])
    return Table("notes", "Notes on the chart", rows, {"Date": "date"})


def _when(counts: Counts, index: int) -> date | str:
    return counts.when(index) if counts.dated and counts.period != "month" else counts.name(index)


def _notes(trend: Trend) -> tuple[str, ...]:
    counts, notes = trend.counts, []
    if trend.one_off:
        left_out = unusual(counts, trend.one_off)
        notes.append(f"Levels leave out {left_out}. Totals and costs count every {counts.period}.")
    if any(change.gradual for change in trend.changes):
        notes.append("The rates at the ends of a drift are read from a smooth line fitted to it.")
    if trend.weighted_by:
        notes.append(f"The rate also moves with the mix by {trend.weighted_by}. The verdict allows for that.")
    if counts.period == "batch":
        size = words.how_many(words.two_figures(counts.inspected.mean()), "unit")
        notes.append(f"The rows are taken in order, in batches of about {size}.")
    elif missing := int(counts.slots[-1] - counts.slots[0]) + 1 - len(counts):
        notes.append(f"There is no data for {counts.length(missing)}. A gap is not counted as zero defects.")
    return tuple(notes)
