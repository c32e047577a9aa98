"""Charts of the textbook model's posteriors, and of the simulator's runs."""

import numpy as np
import plotly.graph_objects as go

from qcanalysis.changes.counts import Counts
from qcanalysis.changes.single_change import SingleChange
from qcanalysis.defects.models.power import Power
from qcanalysis.drawing.axis import label, line, positions, time_axis
from qcanalysis.estimates import TAIL
from qcanalysis.present import theme


def date_figure(model: SingleChange, counts: Counts) -> go.Figure:
    marker = {"line": {"width": 0.5, "color": theme.NEUTRAL}}
    bars = {"type": "bar", "x": positions(counts), "y": model.probability * 100, "marker": marker}
    return theme.figure([bars], xaxis=time_axis(counts, 4), yaxis={"ticksuffix": "%"})


def rates_figure(model: SingleChange, counts: Counts) -> go.Figure:
    low, high = min(model.before.low, model.after.low), max(model.before.high, model.after.high)
    scale, axis = theme.rate_axis(high, counts.counted)
    later = theme.WORSE if model.p_worse > 1 - TAIL else theme.BETTER if model.p_worse < TAIL else theme.UNSURE_INK
    sides = ("right", "left") if model.p_worse > 0.5 else ("left", "right")
    curves = [("Before", model.before_density, theme.NEUTRAL, "dot"), ("After", model.after_density, later, "solid")]
    traces, labels = [], []
    for (name, density, colour, dash), side in zip(curves, sides, strict=True):
        fill = {"fill": "tozeroy", "fillcolor": theme.faded(colour, 0.15)}
        traces.append(line(model.rates * scale, density, colour, 2, dash, **fill))
        peak = float(model.rates[density.argmax()]) * scale
        labels.append(label(name, peak, float(density.max()), colour, yanchor="bottom", xanchor=side))
    margin = (high - low) * 0.3
    xaxis = axis | {"range": [max(low - margin, 0) * scale, min(high + margin, counts.sampling.ceiling) * scale]}
    return theme.figure(traces, xaxis=xaxis, yaxis={"visible": False}, annotations=labels, margin={"t": 20})


def power_figure(power: Power) -> go.Figure:
    shares = np.array(power.found) * 100
    bars = {"type": "bar", "x": [str(wait) for wait in power.waits], "y": shares, "hoverinfo": "skip"}
    bars |= {"text": [f"{share:.0f}%" for share in shares], "textposition": "outside", "cliponaxis": False}
    xaxis = {"type": "category", "title": {"text": f"{power.example.counts.plural.capitalize()} since the change"}}
    return theme.figure([bars], xaxis=xaxis, yaxis={"range": [0, 112], "ticksuffix": "%"})
