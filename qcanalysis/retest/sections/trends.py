"""Modes whose rate changed over time."""

import pandas as pd

from qcanalysis.changes.naming import around
from qcanalysis.defects.charts.trend import small_figure
from qcanalysis.present import words
from qcanalysis.present.section import Chart, Format, Section, Stamp, Table, Verdict
from qcanalysis.retest import wording
from qcanalysis.retest.models.trends import ModeTrend, follow_modes
from qcanalysis.retest.results import RetestResults
from qcanalysis.retest.wording import quoted

MOST_CHARTS = 6
TITLE = "Modes over time"


def trend_sections(results: RetestResults, stamp: Stamp) -> tuple[Section, ...]:
    if not results.histories:
        return ()
    trends = [
        each for each in follow_modes(results.histories, results.modes) if each.trend.verdict != "too_little_data"
    ]
    if not trends:
        return (
            Section("mode-trends", TITLE, Verdict("There are too few periods or failures to follow a mode over time.")),
        )
    trends.sort(key=lambda each: (not each.trend.changes, each.trend.verdict != "worse"))
    changed, stamp = [each for each in trends if each.trend.changes], wording.scoped(results, stamp)
    shown = trends[: min(max(2, len(changed) + len(changed) % 2), MOST_CHARTS)]  # in pairs
    charts = tuple(_chart(each, number, stamp) for number, each in enumerate(shown, 1))
    note = f"Examined, allowing for their number: {wording.named((each.mode for each in trends), most=8)}."
    tables = (_changes_table(changed),) if changed else ()
    return (Section("mode-trends", TITLE, _verdict(changed), charts=charts, tables=tables, notes=(note,)),)


def _verdict(changed: list[ModeTrend]) -> Verdict:
    if not changed:
        return Verdict("No mode's rate of first failures shows a clear change.")
    text = " ".join(f"{_story(each)}." for each in changed[:2])
    if changed[2:]:
        text += f" {wording.named(each.mode for each in changed[2:])} changed too."
    if changed[0].trend.verdict == "worse":
        return Verdict(text, "worse", f"Ask what changed then that could cause {quoted(changed[0].mode.name)}.")
    return Verdict(text, "better")


def _story(each: ModeTrend) -> str:
    trend, name = each.trend, quoted(each.mode.name)
    if trend.main is None:
        return f"{name}: no clear change"
    change = trend.changes[trend.main]
    before, after = words.rates(change.before.value, change.after.value)
    story = f"{name} {'rose' if change.rises else 'fell'} from {before} to {after} {around(trend.counts, change)}"
    if trend.verdict == "back_to_normal":
        return f"{story}, and returned to normal {around(trend.counts, trend.changes[-1])}"
    return story if change is trend.changes[-1] else f"{story}, and is now {words.rate(trend.changes[-1].after.value)}"


def _chart(each: ModeTrend, number: int, stamp: Stamp) -> Chart:
    reading = f"Share of units that fail their first test with this mode, each {each.trend.counts.period}"
    return Chart(f"mode-trend-{number}", _story(each), small_figure(each.trend), stamp, reading, 210, half=True)


def _changes_table(changed: list[ModeTrend]) -> Table:
    rows = [
        {
            "Mode": each.mode.name,
            "When": around(each.trend.counts, change),
            "Earliest": each.trend.counts.name(change.earliest),
            "Latest": each.trend.counts.name(change.latest),
            "Before": change.before.value,
            "After": change.after.value,
        }
        for each in changed
        for change in each.trend.changes
    ]
    formats: dict[str, Format] = {"Before": "rate", "After": "rate"}
    return Table("mode-changes", "Lasting changes", pd.DataFrame(rows), formats)
