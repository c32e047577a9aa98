"""Sections on the models: the textbook view, the simulator, and how the verdict was worked out."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from qcanalysis.changes.dating import SURE, SURE_IF_SPARSE
from qcanalysis.changes.single_change import SingleChange, fit_single_change, objection
from qcanalysis.changes.trend import Trend
from qcanalysis.defects import headline
from qcanalysis.defects.charts.trend import main_figure
from qcanalysis.defects.models.power import RUNS, Power
from qcanalysis.drawing.axis import label, line, positions, scoped, time_axis
from qcanalysis.estimates import TAIL
from qcanalysis.present import theme, words
from qcanalysis.present.section import Chart, KeyFigure, Section, Stamp, Table, Tone, Verdict

ENOUGH = 0.8
METHOD = (
    "Defect rate. Every way of cutting the series into stages, no cut included, is weighed by how well it explains the "
    "counts. The sum is exact, so the same file always gives the same answer. It allows for uneven samples, gaps, "
    "one-off periods, and scatter beyond sampling, also where that carries over from one period to the next. "
    f"A change is reported from a probability of {SURE:.0%}, or {SURE_IF_SPARSE:.0%} where defects are few. "
    "Date ranges are 90% ranges; all others are 95%.",
)


def workings_section(trend: Trend, notes: tuple[str, ...] = METHOD) -> Section:
    if trend.posterior is None:
        return Section("workings", "The verdict's model", notes=notes, technical=True)
    posterior, scatter = trend.posterior, trend.scatter
    rows = {
        "Probability of no change at all": words.chance(posterior.no_change),
        "Expected number of changes": f"{posterior.rise.sum() + posterior.fall.sum():.2f}",
        "Probability of binomial scatter only": words.chance(posterior.scatters[0]),
        "Likeliest extra scatter (standard deviation, logit scale)": f"{scatter.spread:.3g}",
        "Likeliest correlation of that scatter between neighbours": f"{scatter.carry_over:g}",
    }
    table = Table("posterior", "The posterior in figures", pd.DataFrame(rows.items(), columns=["Quantity", "Value"]))
    return Section("workings", "The verdict's model", tables=(table,), notes=notes, technical=True)


def textbook_section(trend: Trend, stamp: Stamp) -> Section:
    title = "The textbook view: exactly one change"
    if reason := objection(trend):
        text = f"The textbook single-change model is not shown, because {reason}."
        return Section("textbook", title, notes=(text,), technical=True)
    model, counts, stamp = fit_single_change(trend), trend.counts, scoped(stamp, trend.counts)
    best = int(model.probability.argmax())
    before, after = words.rates(model.before.value, model.after.value)
    figures = (
        KeyFigure("Likeliest date, t", counts.name(best), f"probability {words.chance(model.probability[best])}"),
        KeyFigure("Rate before, p1", before, words.rate_range(model.before)),
        KeyFigure("Rate after, p2", after, words.rate_range(model.after)),
        KeyFigure("Chance that p2 > p1", words.chance(model.p_worse), "if there was a change"),
    )
    bars = {
        "type": "bar",
        "x": positions(counts),
        "y": model.probability * 100,
        "marker": {"line": {"width": 0.5, "color": theme.NEUTRAL}},
    }
    dates = theme.figure([bars], xaxis=time_axis(counts, 4), yaxis={"ticksuffix": "%"})
    charts = (
        Chart(
            "textbook-date",
            f"If there was one change, it most likely came {headline.on(counts, best)}",
            dates,
            stamp,
            "Posterior of t.",
            210,
            True,
        ),
        Chart(
            "textbook-rates",
            f"If there was one change, it went from {before} to {after}",
            _marginals(model),
            stamp,
            "Posteriors of p1 and p2.",
            210,
            True,
        ),
    )
    caveat = "This model takes a change for granted, so it names a date even where nothing changed."
    return Section("textbook", title, figures=figures, charts=charts, notes=(caveat,), technical=True)


def _marginals(model: SingleChange) -> go.Figure:
    low, high = min(model.before.low, model.after.low), max(model.before.high, model.after.high)
    scale, axis = theme.rate_axis(high)
    later = theme.WORSE if model.p_worse > 1 - TAIL else theme.BETTER if model.p_worse < TAIL else theme.UNSURE_INK
    curves = {"Before": (model.before_density, theme.NEUTRAL, "dot"), "After": (model.after_density, later, "solid")}
    traces, labels = [], []
    for (name, (density, colour, dash)), lower in zip(
        curves.items(), (model.p_worse > 0.5, model.p_worse <= 0.5), strict=True
    ):
        traces.append(
            line(model.rates * scale, density, colour, 2, dash, fill="tozeroy", fillcolor=theme.faded(colour, 0.15))
        )
        peak = float(model.rates[density.argmax()]) * scale
        labels.append(
            label(name, peak, float(density.max()), colour, yanchor="bottom", xanchor="right" if lower else "left")
        )
    margin = (high - low) * 0.3
    xaxis = axis | {"range": [max(low - margin, 0) * scale, min(high + margin, 1) * scale]}
    return theme.figure(traces, xaxis=xaxis, yaxis={"visible": False}, annotations=labels, margin={"t": 20})


def power_section(power: Power) -> Section:
    scenario = power.scenario
    before, after = words.rates(scenario.before, scenario.after)
    stamp = Stamp(
        ("Simulated data",),
        scope=f"{before} to {after} on day {scenario.day} · {words.count(scenario.sample_size)} inspected a day",
    )
    finding, verdict = _power_words(power, f"{before} to {after}")
    curve = Chart(
        "detection",
        finding,
        _power_figure(power),
        stamp,
        f"The share of {RUNS} simulated lines in which it had been reported.",
        220,
    )
    example = Chart(
        "simulated-line",
        f"One simulated line. {headline.finding(power.example)}",
        main_figure(power.example),
        stamp,
        height=335,
    )
    return Section("simulator", "Are we sampling enough?", verdict, charts=(curve, example))


def _power_words(power: Power, move: str) -> tuple[str, Verdict]:
    scenario, found, days = power.scenario, f"{power.found[-1]:.0%}", words.counted(power.waits[-1], "day")
    if scenario.before == scenario.after:
        finding = f"With no change at all, a rise was reported at some point in {found} of runs"
        return finding, Verdict(f"{finding}.")
    usually, half = power.wait_for(ENOUGH), power.wait_for(0.5)
    tone: Tone = "better" if usually else "worse"
    if usually:
        finding = f"A change from {move} is usually found within {words.counted(usually, 'day')}"
        text = f"{finding}, and half the time within {half}. After {days} it was found in {found} of runs."
        return finding, Verdict(text, tone)
    finding = f"A change from {move} is found in only {found} of runs after {days}"
    return finding, Verdict(
        f"{finding}: the sample is too small for it.", tone, "Try a larger sample, or allow more days."
    )


def _power_figure(power: Power) -> go.Figure:
    shares = np.array(power.found) * 100
    texts = [f"{share:.0f}%" for share in shares]
    bars = {
        "type": "bar",
        "x": [str(wait) for wait in power.waits],
        "y": shares,
        "text": texts,
        "textposition": "outside",
    }
    xaxis = {"type": "category", "title": {"text": "Days since the change"}}
    return theme.figure(
        [bars | {"cliponaxis": False, "hoverinfo": "skip"}], xaxis=xaxis, yaxis={"range": [0, 112], "ticksuffix": "%"}
    )
