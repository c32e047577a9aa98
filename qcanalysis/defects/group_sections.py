"""Sections on where the defects are: by group, and by type."""

from dataclasses import replace

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from qcanalysis.defects import headline
from qcanalysis.defects.axis import Part, scoped
from qcanalysis.defects.groups import Group
from qcanalysis.defects.origin import sides_of_change
from qcanalysis.defects.rate_plot import HEADROOM, plot_for
from qcanalysis.defects.results import DefectResults
from qcanalysis.defects.trend import Outcome, Trend
from qcanalysis.defects.trend_charts import small_figure
from qcanalysis.present import theme, words
from qcanalysis.present.section import Chart, Format, Section, Stamp, Table, Tone, Verdict

MOST_CHARTS = 8
MOST_TYPES = 10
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
    if len(groups) > len(shown):
        notes.append(f"The charts show {len(shown)} of them, changed ones first; the table has all.")
    verdict = _judge_groups(results, heading, groups)
    return Section(
        "groups", f"By {heading}", verdict, (), tuple(charts), (_group_table(heading, groups),), tuple(notes)
    )


def group_chart(heading: str, name: str, trend: Trend, stamp: Stamp, key: str, *levels: float) -> Chart:
    finding = headline.finding(trend)
    stamp = scoped(replace(stamp, filters=(*stamp.filters, f"{heading}: {name}")), trend.counts)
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
    found = [f"{words.listed(named[label])} {phrase}" for label, phrase in phrases.items() if named[label]]
    if found:
        steady = f"; no clear change in {words.listed(named['no_change'])}"
        sentences.append(f"{'; '.join(found)}{steady * bool(named['no_change'])}.")
    elif named["no_change"]:
        sentences.append(f"No {heading} shows a clear change of its own.")
    else:
        sentences.append(f"There is too little data to judge any {heading} on its own.")
    if results.origin and results.origin.heading == heading and (results.origin.kind == "mix" or not found):
        sentences.append(headline.describe_origin(results.origin))
    elif results.trend.changes and not found:
        sentences.append("The overall change shows only when they are added up.")
    tone: Tone = "worse" if named["worse"] else "neutral"
    return Verdict(" ".join(sentences), tone)


def _group_table(heading: str, groups: tuple[Group, ...]) -> Table:
    rows = []
    for group in groups:
        trend = group.trend
        main = None if trend.main is None else trend.changes[trend.main]
        change = (
            (headline.around(trend.counts, main), main.before.value, main.after.value, round(group.extra))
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


def pareto_section(results: DefectResults, stamp: Stamp) -> Section | None:
    """Defects by type per unit inspected: before against after the main change, or overall where there was none."""
    rates = _type_rates(results)
    if len(rates) < 2:
        return None
    trend, last = results.trend, rates.columns[-1]
    if trend.main is None:
        leader = rates.index[0]
        finding = f"“{leader}” is the commonest defect: {words.rate(rates[last].iloc[0] / rates[last].sum())} of all"
        reading = "Defects of each type per unit inspected."
    else:
        main = trend.changes[trend.main]
        moves = (rates["After"] - rates["Before"]) * (1 if main.rises else -1)
        leader = moves.idxmax()
        before, after = words.rates(*rates.loc[leader])
        finding = f"“{leader}” {'rose' if main.rises else 'fell'} most: from {before} to {after} of units"
        reading = f"Defects per unit inspected, before and after the change {headline.around(trend.counts, main)}."
    shown = rates if len(rates) <= MOST_TYPES + 1 else _with_others(rates)
    colour = theme.NEUTRAL if trend.main is None else theme.WORSE if trend.changes[trend.main].rises else theme.BETTER
    height = 50 + len(shown) * (14 + 14 * len(shown.columns))
    chart = Chart(
        "defect-types", finding, _pareto_figure(shown, colour), scoped(stamp, trend.counts), reading, max(height, 200)
    )
    formats: dict[str, Format] = dict.fromkeys(rates.columns, "rate")
    table = Table(
        "defect-types", "Defects by type, per unit inspected", rates.reset_index(names="Type"), formats, listing=True
    )
    return Section("types", "By type of defect", Verdict(f"{finding}."), charts=(chart,), tables=(table,))


def _type_rates(results: DefectResults) -> pd.DataFrame:
    inspections, trend = results.inspections, results.trend
    side = np.zeros(len(trend.counts), np.int8) if trend.main is None else sides_of_change(trend)
    row_side = side[inspections.periods_of(trend.counts)]
    rates = pd.DataFrame(
        {
            name: pd.Series(inspections.defects_by_type(row_side == at), dtype=float)
            / trend.counts.inspected[side == at].sum()
            for at, name in enumerate(["Rate"] if trend.main is None else ["Before", "After"])
        }
    )
    largest = rates.max(axis=1)
    return rates.loc[largest[largest > 0].sort_values(ascending=False, kind="stable").index]


def _with_others(rates: pd.DataFrame) -> pd.DataFrame:
    others = rates.iloc[MOST_TYPES:].sum().to_frame(f"{len(rates) - MOST_TYPES:,} other types").T
    return pd.concat([rates.iloc[:MOST_TYPES], others])


def _pareto_figure(rates: pd.DataFrame, colour: str) -> go.Figure:
    largest = float(rates.max(axis=None))
    scale, axis = theme.rate_axis(largest)
    traces: list[Part] = []
    for name, values in rates.items():
        texts = [words.rate(value, beside=largest) for value in values]
        if len(rates.columns) > 1:
            texts[0] += f" {str(name).lower()}"
        bars = {"type": "bar", "orientation": "h", "y": list(range(len(rates))), "x": values.to_numpy() * scale}
        marker = {"color": theme.MUTED if name == "Before" else colour}
        traces.append(
            bars
            | {
                "marker": marker,
                "text": texts,
                "textposition": "outside",
                "cliponaxis": False,
                "constraintext": "none",
                "textfont": {"size": 12},
                "hoverinfo": "skip",
            }
        )
    names = [theme.plain(name, 30) + " " for name in rates.index]
    yaxis = {"tickvals": list(range(len(rates))), "ticktext": names, "autorange": "reversed", "showgrid": False}
    return theme.figure(
        traces, xaxis=axis | {"range": [0, largest * scale * 1.2], "showgrid": True}, yaxis=yaxis, bargap=0.25
    )
