"""The control chart."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from qcanalysis.changes.counts import Counts, Event
from qcanalysis.changes.trend import Trend
from qcanalysis.defects.models.control import Limits
from qcanalysis.drawing.axis import label, line, positions
from qcanalysis.drawing.rate_plot import MOST_POINTS, RatePlot, rate_plot
from qcanalysis.present import theme, words

_LABEL_HEIGHT = 0.07  # of the axis


def control_figure(
    trend: Trend, counts: Counts, limits: Limits, events: Sequence[Event], target: float | None
) -> go.Figure:
    """`counts` and `limits` are by the period drawn."""
    typical = np.quantile(limits.upper, 0.9), np.quantile(limits.lower, 0.1)
    plot = rate_plot(counts, *typical, limits.centre.max(), *([] if target is None else [target]))
    thin, centre = slice(None, None, -(-len(counts) // MOST_POINTS)), float(limits.centre[-1])
    x, steps = positions(counts)[thin], {"style": {"shape": "hvh"}}
    for name, heights in (("Upper limit", limits.upper), ("Lower limit", limits.lower)):
        plot.traces.append(line(x, heights[thin] * plot.scale, theme.NEUTRAL, 1.2, "dash", **steps))
        if abs(heights[-1] - centre) > (plot.top - plot.bottom) * _LABEL_HEIGHT:
            _name_line(plot, name, float(heights[-1]))
    plot.add_points()
    plot.traces.append(line(x, limits.centre[thin] * plot.scale, theme.INK, 2, **steps))
    _name_line(plot, f"Centre {words.rate(centre, plot.top, counts.counted).partition(' per ')[0]}", centre)
    plot.add_flags(limits.beyond, limits.centre)
    plot.add_events(events)
    plot.add_target(target)
    plot.add_changes(trend)
    return plot.figure(margin={"t": 24, "r": 116})


def _name_line(plot: RatePlot, name: str, height: float) -> None:
    placing = {"xref": "x domain", "xanchor": "left", "xshift": 4}
    plot.labels.append(label(name, 1, min(height, plot.top) * plot.scale, theme.INK, 12, **placing))
