"""The section on which types of defect there are, and which of them moved."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from qcanalysis.changes.naming import around
from qcanalysis.changes.trend import Trend
from qcanalysis.defects.results import DefectResults
from qcanalysis.drawing.axis import Part, scoped
from qcanalysis.present import theme, words
from qcanalysis.present.section import Chart, Format, Section, Stamp, Table, Verdict

MOST_TYPES = 10


def pareto_section(results: DefectResults, stamp: Stamp) -> Section | None:
    """Defects by type per unit inspected: before against after the main change, or overall where there was none."""
    rates, trend = type_rates(results), results.trend
    if len(rates) < 2:
        return None
    finding, reading = type_story(results, rates)[1], "Defects of each type per unit inspected."
    if trend.main is not None:
        when = around(trend.counts, trend.changes[trend.main])
        reading = f"Defects per unit inspected, before and after the change {when}."
    shown = rates if len(rates) <= MOST_TYPES + 1 else _with_others(rates)
    height = max(50 + len(shown) * (14 + 14 * len(shown.columns)), 200)
    chart = Chart("defect-types", finding, type_figure(trend, shown), scoped(stamp, trend.counts), reading, height)
    formats: dict[str, Format] = dict.fromkeys(rates.columns, "rate")
    table = Table(
        "defect-types", "Defects by type, per unit inspected", rates.reset_index(names="Type"), formats, listing=True
    )
    return Section("types", "By type of defect", Verdict(f"{finding}."), charts=(chart,), tables=(table,))


def type_story(results: DefectResults, rates: pd.DataFrame) -> tuple[str, str]:
    """The type that moved most with the main change, or else the commonest, and a sentence on it."""
    trend, whole = results.trend, "units" if results.inspections.tests_per_unit == 1 else "all first tests"
    if trend.main is None:
        leader, part = rates.index[0], rates["Rate"].iloc[0] / rates["Rate"].sum()
        return leader, f"“{leader}” is the commonest defect: {words.rate(part)} of all"
    rises = trend.changes[trend.main].rises
    leader = ((rates["After"] - rates["Before"]) * (1 if rises else -1)).idxmax()
    before, after = words.rates(*rates.loc[leader])
    return leader, f"“{leader}” {'rose' if rises else 'fell'} most: from {before} to {after} of {whole}"


def type_rates(results: DefectResults) -> pd.DataFrame:
    """A row for each type, the commonest first."""
    inspections, trend = results.inspections, results.trend
    side = np.zeros(len(trend.counts), np.int8)
    if trend.main is not None:
        edges = [trend.stages[trend.main].start, trend.stages[trend.main].stop, trend.stages[trend.main + 1].stop]
        side = np.where(trend.usual, np.searchsorted(edges, np.arange(len(side)), side="right") - 1, -1)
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


def type_figure(trend: Trend, rates: pd.DataFrame) -> go.Figure:
    colour = theme.NEUTRAL if trend.main is None else theme.WORSE if trend.changes[trend.main].rises else theme.BETTER
    largest = float(rates.max(axis=None))
    traces: list[Part] = []
    for name, values in rates.items():
        texts = [words.rate(value, beside=largest) for value in values]
        if len(rates.columns) > 1:
            texts[0] += f" {str(name).lower()}"
        bars = {"type": "bar", "orientation": "h", "y": list(range(len(rates))), "x": values.to_numpy()}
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
    return theme.figure(traces, xaxis={"range": [0, largest * 1.25], "visible": False}, yaxis=yaxis, bargap=0.25)
