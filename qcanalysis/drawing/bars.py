"""Horizontal bars that carry their own figures."""

from collections.abc import Sequence

import plotly.graph_objects as go
from numpy.typing import ArrayLike

from qcanalysis.drawing.axis import Part
from qcanalysis.present import theme


def labelled_bars(rows: ArrayLike, lengths: ArrayLike, colours: Sequence[str], texts: Sequence[str]) -> Part:
    bars = {"type": "bar", "orientation": "h", "y": rows, "x": lengths, "marker": {"color": list(colours)}}
    ends = {"text": list(texts), "textposition": "outside", "cliponaxis": False, "constraintext": "none"}
    return bars | ends | {"textfont": {"size": 13}, "hoverinfo": "skip"}


def bar_figure(traces: list[Part], names: Sequence[str], longest: float) -> go.Figure:
    """A row for each name, from the top down."""
    ticks = {"tickvals": list(range(len(names))), "ticktext": [theme.plain(name, 30) + " " for name in names]}
    yaxis = ticks | {"autorange": "reversed", "showgrid": False}
    return theme.figure(traces, xaxis={"range": [0, longest * 1.25 or 1], "visible": False}, yaxis=yaxis, bargap=0.25)
