"""The section on where the defects are: by line, shift, product or station."""

from dataclasses import replace

import pandas as pd

from qcanalysis.changes.naming import around
from qcanalysis.changes.trend import Outcome, Trend
from qcanalysis.defects import wording
from qcanalysis.defects.charts.trend import small_figure
from qcanalysis.defects.models.groups import Group
from qcanalysis.defects.results import DefectResults
from qcanalysis.defects.situation import classify
from qcanalysis.drawing.axis import scoped
from qcanalysis.drawing.rate_plot import HEADROOM, plot_for
from qcanalysis.present import words
from qcanalysis.present.section import Chart, Format, Section, Stamp, Table, Tone, Verdict

MOST_CHARTS = 8
MOST_NAMED = 3
LABELS: dict[Outcome, str] = {
    "worse": "Worse",
    "better": "Better",
    "back_to_normal": "Back to normal",
    "no_change": "No clear change",
    "too_little_data": "Too little data",
}


def groups_section(results: DefectResults, heading: str, groups: tuple[Group, ...], stamp: Stamp) -> Section:
    shown = sorted(groups, key=lambda group: not group.trend.changes)[:MOST_CHARTS]
    top = max(plot_for(group.trend).top for group in shown) / HEADROOM
    charts = [
        group_chart(heading, group.name, group.trend, stamp, f"group-{rank}", 0, top)
        for rank, group in enumerate(shown, 1)
    ]
    notes = [f"The verdicts allow for looking at {len(groups):,} at once, so that none is blamed by chance."]
    if results.trend.changes:
        notes.append("Each is dated and counted on its own, so their extra defects need not add up to the total.")
    if len(groups) > len(shown):
        notes.append(f"The charts show {len(shown)} of them, changed ones first.")
    verdict = _judge_groups(results, heading, groups)
    return Section(
        "groups", f"By {heading}", verdict, (), tuple(charts), (_group_table(heading, groups),), tuple(notes)
    )


def group_chart(heading: str, name: str, trend: Trend, stamp: Stamp, key: str, *levels: float) -> Chart:
    finding = wording.title(classify(trend)).replace(": ", "; ")
    stamp = scoped(replace(stamp, filters=(*stamp.filters, f"{heading}: {name}")), trend.counts, trend.one_off)
    title = f"{name}: {finding[0].lower()}{finding[1:]}"
    return Chart(key, title, small_figure(trend, *levels), stamp, height=150, half=True)


def _judge_groups(results: DefectResults, heading: str, groups: tuple[Group, ...]) -> Verdict:
    sentences = []
    named = {label: [f"“{group.name}”" for group in groups if group.trend.verdict == label] for label in LABELS}
    phrases: dict[Outcome, str] = {
        "worse": "got worse",
        "back_to_normal": "changed and came back",
        "better": "got better",
    }
    found = [_tell(named[label], phrase) for label, phrase in phrases.items() if named[label]]
    if found:
        steady = named["no_change"]
        rest = words.listed(steady) if len(steady) <= MOST_NAMED else f"{len(steady):,} others"
        sentences.append("; ".join(found + [f"no clear change in {rest}"] * bool(steady)) + ".")
    elif named["no_change"]:
        sentences.append(f"No {heading} shows a clear change of its own.")
    else:
        sentences.append(f"There is too little data to judge any {heading} on its own.")
    if (mix := results.situation.mix) and mix.heading == heading:
        sentences.append(f"The total moved with the mix: {wording.describe_mix(mix, results.trend.counts)}.")
    elif results.trend.changes and not found:
        sentences.append("The overall change shows only when they are added up.")
    tone: Tone = "worse" if named["worse"] else "neutral"
    return Verdict(" ".join(sentences), tone)


def _tell(names: list[str], phrase: str) -> str:
    if len(names) <= MOST_NAMED:
        return f"{words.listed(names)} {phrase}"
    return f"{len(names):,} {phrase}" + f", led by {words.listed(names[:MOST_NAMED])}" * (phrase == "got worse")


def _group_table(heading: str, groups: tuple[Group, ...]) -> Table:
    rows = []
    for group in groups:
        trend = group.trend
        main = None if trend.main is None else trend.changes[trend.main]
        change = (
            (around(trend.counts, main), main.before.value, main.after.value, round(group.extra))
            if main
            else [None] * 4
        )
        rows.append(
            (
                group.name,
                LABELS[trend.verdict],
                *change,
                trend.stages[-1].level.value,
                int(trend.counts.inspected.sum()),
            )
        )
    columns = ["Group", "Verdict", "Main change", "Before", "After", "Extra defects", "Now", "Inspected"]
    formats: dict[str, Format] = {"Before": "rate", "After": "rate", "Now": "rate", "Extra defects": "count"}
    title = f"Each {heading}, by extra defects among the units inspected"
    return Table("groups", title, pd.DataFrame(rows, columns=columns), formats)
