"""What happens from one attempt to the next."""

from collections.abc import Mapping, Sequence

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

from qcanalysis.present import theme, words
from qcanalysis.retest.charts import parts
from qcanalysis.retest.models.modes import Mode
from qcanalysis.retest.models.poisson import CountFit
from qcanalysis.retest.wording import percent

COLUMNS = 3
PANEL_HEIGHT = 190


def curves(shares: Mapping[Mode, NDArray[np.float64]], first: int, stepped: bool = False) -> go.Figure:
    """A share at each attempt from `first` on, with each mode's last value and name beside its line."""
    last = first + max(map(len, shares.values())) - 1
    edge = last + max(0.3, (last - first) / 8)
    places = parts.spread([values[-1] for values in shares.values()], gap=0.1)
    traces: list[parts.Part] = []
    for (mode, values), place, symbol in zip(shares.items(), places, parts.SYMBOLS, strict=False):
        x, line = list(range(first, first + len(values))), {"color": parts.colour(mode)}
        curve = {"line": line | {"shape": "hv" if stepped else "linear"}, "marker": {"symbol": symbol, "size": 8}}
        leader = {"x": [x[-1], edge], "y": [values[-1], place], "line": {"color": theme.MUTED, "width": 0.7}}
        traces.append({"type": "scatter", "mode": "lines", "hoverinfo": "skip", **leader})
        traces.append({"type": "scatter", "mode": "lines+markers", "x": x, "y": values, "hoverinfo": "y", **curve})
    labels = parts.mode_labels(shares, 150, lines=1)
    names = parts.row_axis([f"<b>{percent(values[-1])}</b> {labels[mode]}" for mode, values in shares.items()])
    right, anchor = parts.beside(names | {"tickvals": places, "range": parts.PERCENT["range"], "ticklabelstandoff": 8})
    axis = parts.attempt_axis(first, last) | {"range": [first - 0.15, edge], "title": {"text": "Attempt"}}
    return theme.figure([*traces, anchor], xaxis=axis, yaxis=parts.PERCENT, yaxis2=right)


def count_fits(modes: Sequence[Mode], fits: Mapping[str, CountFit]) -> tuple[go.Figure, int]:
    """A panel per mode: its counts as bars, under the Poisson fit and its band."""
    columns = min(COLUMNS, len(modes))
    rows, traces, layout, headings = -(-len(modes) // columns), [], {}, []
    for index, (mode, label) in enumerate(parts.mode_labels(modes, 190, lines=1).items()):
        axis, fit = str(index + 1) if index else "", fits[mode.name]
        traces += [trace | {"xaxis": f"x{axis}", "yaxis": f"y{axis}", "hoverinfo": "skip"} for trace in _fit(fit)]
        title = {"title": {"text": "Attempt" if index + columns >= len(modes) else ""}, "automargin": True}
        top = 1.2 * max(fit.counts.max(), fit.band[1].max())
        layout[f"xaxis{axis}"] = parts.attempt_axis(1, len(fit.counts)) | title
        layout[f"yaxis{axis}"] = {"range": [0, top], "nticks": 4, "tickformat": ",~r"}
        headings.append(parts.heading(f"<b>{label}</b>", axis))
    grid = {"rows": rows, "columns": columns, "pattern": "independent", "xgap": 0.18, "ygap": 0.32}
    return theme.figure(traces, grid=grid, annotations=headings, margin={"t": 28}, **layout), 60 + rows * PANEL_HEIGHT


def _fit(fit: CountFit) -> list[parts.Part]:
    x, (low, high) = list(range(1, len(fit.counts) + 1)), fit.band
    band = {"fill": "toself", "fillcolor": theme.faded(theme.NEUTRAL, 0.22), "line": {"width": 0}}
    counts = [words.count(count) if len(x) <= 8 else "" for count in fit.counts]
    above = np.maximum(fit.counts, high)
    steep = -np.diff(above, prepend=above[0]) > above.max() / 3
    sides = np.where(steep, "top right", "top center").tolist()
    return [
        {"type": "bar", "x": x, "y": fit.counts, "marker": {"color": theme.faded(theme.MUTED, 0.6)}},
        {"type": "scatter", "mode": "lines", "x": x + x[::-1], "y": [*high, *low[::-1]], **band},
        {"type": "scatter", "mode": "lines+markers", "x": x, "y": fit.fitted, "line": {"color": theme.INK}},
        {"type": "scatter", "mode": "text", "x": x, "y": above, "text": counts, "textposition": sides},
    ]


def residuals(fits: Mapping[str, CountFit]) -> tuple[go.Figure, int]:
    labels, values = parts.labels(list(fits)), np.array([fit.residuals for fit in fits.values()])
    shades = [[0, "white"], [0.4, theme.GRID], [1, theme.UNSURE]]
    cells = {
        "type": "heatmap",
        "x": list(range(1, values.shape[1] + 1)),
        "z": np.abs(values).tolist(),
        "text": [[f"{value:+.1f}" if abs(value) >= 0.05 else "0" for value in row] for row in values],
        "texttemplate": "%{text}",
        "textfont": {"size": 13, "color": theme.INK},
        "hoverinfo": "skip",
    }
    scale = {"colorscale": shades, "zmin": 0, "zmax": 4, "showscale": False, "xgap": 2, "ygap": 2}
    axis = parts.attempt_axis(1, values.shape[1]) | {"title": {"text": "Attempt"}}
    return theme.figure([cells | scale], xaxis=axis, yaxis=parts.row_axis(labels)), parts.rows_height(labels)
