"""The running total of extra defects."""

import numpy as np
import plotly.graph_objects as go

from qcanalysis.defects.models.cost import Extra
from qcanalysis.drawing.axis import label, line, positions, time_axis
from qcanalysis.present import theme, words


def cost_figure(extra: Extra) -> go.Figure:
    counts, units = extra.counts, extra.units
    colour, sign = (theme.WORSE, 1) if units.value >= 0 else (theme.BETTER, -1)
    x = np.append(positions(counts, -0.5)[0], positions(counts, 0.5))
    total = np.append(0, extra.running) * sign
    margin = (units.high - units.value) * np.append(0, np.cumsum(counts.inspected)) / counts.inspected.sum()
    outline = np.append(x, x[::-1]), np.append(total + margin, (total - margin)[::-1])
    band = line(*outline, colour, 0, fill="toself", fillcolor=theme.faded(colour, 0.14))
    end = label(f"<b>{words.about(total[-1])}</b>", 1, float(total[-1]), colour, 15, xref="x domain", xanchor="left")
    yaxis = {"tickformat": ",~f", "rangemode": "tozero", "nticks": 5}
    traces = [band, line(x, total, colour, 3)]
    return theme.figure(traces, xaxis=time_axis(counts), yaxis=yaxis, annotations=[end], margin={"r": 80})
