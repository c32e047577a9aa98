"""Modes set against each other by their persistence."""

from collections.abc import Mapping, Sequence

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

from qcanalysis.estimates import Estimate
from qcanalysis.present import frame, theme
from qcanalysis.retest import wording
from qcanalysis.retest.charts import parts
from qcanalysis.retest.models.modes import Mode

_AXIS = parts.PERCENT | {"showgrid": True, "title": {"text": wording.PERSISTENCE}}
_MAP_SIZE = 400, 220  # pixels: the least room that the labels of a half-width map must fit in
_MAP_TOP = 1.22
_MAP_LABELS = 8
_SIDES = ((1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1), (1, -1.7), (1, 2.1))


def ranking(estimates: Mapping[Mode, Estimate]) -> tuple[go.Figure, int]:
    labels = parts.labels([mode.name for mode in estimates], 130)
    traces = [
        _points([estimate], [row], parts.colour(mode), "circle-open" if mode.label == "too_few" else "circle")
        for row, (mode, estimate) in enumerate(estimates.items())
    ]
    texts = [f"<b>{wording.percent(q.value)}</b>  {wording.label(mode)}" for mode, q in estimates.items()]
    right, anchor = parts.beside(parts.row_axis(texts))
    rows = parts.row_axis(labels) | {"showgrid": True}
    return theme.figure([*traces, anchor], xaxis=_AXIS, yaxis=rows, yaxis2=right), parts.rows_height(labels, row=24)


def side_by_side(names: Sequence[str], models: Mapping[str, Sequence[Estimate | None]]) -> tuple[go.Figure, int]:
    """Each model has an estimate, or None, for each mode."""
    traces, labels = [], parts.labels(names)
    shades = (theme.MUTED, theme.NEUTRAL, theme.INK)
    for index, (model, estimates) in enumerate(models.items()):
        known = {row + 0.26 * (index - 1): estimate for row, estimate in enumerate(estimates) if estimate}
        points = _points(list(known.values()), list(known), shades[index], parts.SYMBOLS[2 - index])
        traces.append(points | {"name": model})
    stripe = {"type": "rect", "xref": "paper", "x0": 0, "x1": 1, "layer": "below", "line": {"width": 0}}
    stripe["fillcolor"] = theme.faded(theme.GRID, 0.5)
    stripes = [stripe | {"y0": row - 0.5, "y1": row + 0.5} for row in range(0, len(names), 2)]
    key = parts.key_above({model: parts.mark(*look) for model, *look in zip(models, "◆■●", shades, strict=True)})
    figure = theme.figure(traces, xaxis=_AXIS, yaxis=parts.row_axis(labels), shapes=stripes, **key)
    return figure, parts.rows_height(labels, row=42, rest=90)


def _points(estimates: Sequence[Estimate], rows: Sequence[float], colour: str, symbol: str) -> parts.Part:
    bars = {"array": [q.high - q.value for q in estimates], "arrayminus": [q.value - q.low for q in estimates]}
    return {
        "type": "scatter",
        "mode": "markers",
        "x": [estimate.value for estimate in estimates],
        "y": list(rows),
        "error_x": bars | {"type": "data", "symmetric": False, "color": colour, "thickness": 2, "width": 0},
        "marker": {"color": colour, "symbol": symbol, "size": 9},
        "hoverinfo": "x",
    }


def priority_map(estimates: Mapping[Mode, Estimate]) -> go.Figure:
    """Volume against persistence. The modes come in order of units lost."""
    modes, q = list(estimates), [estimate.value for estimate in estimates.values()]
    right = 1.15 * max(mode.units for mode in modes)
    sizes = [8 + 22 * (mode.outcomes.lost / max(modes[0].outcomes.lost, 1)) ** 0.5 for mode in modes]
    marker = {"size": sizes, "color": [parts.colour(mode) for mode in modes], "opacity": 0.85}
    bubbles = {"type": "scatter", "mode": "markers", "x": [mode.units for mode in modes], "y": q, "marker": marker}
    hover = {"hovertext": [theme.plain(mode.name) for mode in modes], "hoverinfo": "text", "cliponaxis": False}
    corner = {"xref": "x domain", "x": 1, "showarrow": False, "font": {"size": 13, "color": theme.SOFT_INK}}
    corners = [
        corner | {"text": "<i>Fix the product first ↗</i>", "y": _MAP_TOP, "yanchor": "top"},
        corner | {"text": "<i>Check the test first ↘</i>", "y": -0.02, "yanchor": "top"},
    ]
    return theme.figure(
        [bubbles | hover],
        xaxis={"range": [-0.03 * right, right], "title": {"text": "First failures"}, "tickformat": ",~r", "nticks": 6},
        yaxis=parts.PERCENT | {"range": [-0.14, _MAP_TOP], "title": {"text": "Retests that fail"}},
        annotations=[*corners, *_map_labels(modes, q, sizes, right)],
    )


def _map_labels(modes: list[Mode], q: list[float], sizes: list[float], right: float) -> list[parts.Part]:
    """For the three that lose most, those that keep failing, then the commonest: on the first free side, if any."""
    width, height = _MAP_SIZE
    centres = np.array([[mode.units / right * width, y / _MAP_TOP * height] for mode, y in zip(modes, q, strict=True)])
    taken = [(centre, np.full(2, size / 2)) for centre, size in zip(centres, sizes, strict=True)]
    labels, names = [], parts.mode_labels(modes, 150, lines=1)

    def precedence(at: int) -> tuple[int, bool, int]:
        return min(at, 3), modes[at].label != "persistent", -modes[at].units

    for index in sorted(range(len(modes)), key=precedence)[:_MAP_LABELS]:
        text = names[modes[index]]
        half, radius = np.array([frame.ems(text) * 6, 8]), sizes[index] / 2
        for across, up in _SIDES:
            shift = np.array([across * (radius + 2), up * (radius + 14)])
            centre = centres[index] + shift + (across * half[0], 0)
            free = all((np.abs(centre - other) >= half + extent).any() for other, extent in taken)
            if free and half[0] <= centre[0] <= width - half[0] and 0 < centre[1] < height:
                taken.append((centre, half))
                labels.append({"text": text, "x": modes[index].units, "y": q[index], **_placed(shift, radius)})
                break
    return labels


def _placed(shift: NDArray[np.float64], radius: float) -> parts.Part:
    """A label that is not level with its bubble gets a line to it."""
    across, up = shift.tolist()
    anchor = {"xanchor": "left" if across > 0 else "right" if across else "center", "font": {"size": 13}}
    if up:
        return anchor | {"ax": across, "ay": -up, "standoff": radius, "arrowwidth": 1, "arrowhead": 0}
    return anchor | {"showarrow": False, "xshift": across, "yshift": up}


def posteriors(draws: Mapping[str, NDArray[np.floating]]) -> go.Figure:
    """Two distributions at one height, the second dashed and named above the first."""
    traces, names = [], []
    middle = (min(map(np.min, draws.values())) + max(map(np.max, draws.values()))) / 2
    for index, (label, values) in enumerate(zip(parts.labels(list(draws), lines=1), draws.values(), strict=True)):
        hill, top = _hill(values, (theme.INK, theme.NEUTRAL)[index], dashed=index > 0), float(np.median(values))
        text = f"<b>{label}</b>"
        arrow = {"ax": 0, "ay": -10 - 20 * index, "arrowhead": 0, "arrowwidth": 1, "arrowcolor": theme.MUTED}
        traces.append(hill)
        names.append({"text": text, "x": top, "y": 1, "xanchor": "left" if top < middle else "right", **arrow})
    axis = {"tickformat": ".1~%", "title": {"text": wording.PERSISTENCE}}
    return theme.figure(traces, xaxis=axis, yaxis={"visible": False, "range": [0, 1.35]}, annotations=names)


def difference(values: NDArray[np.floating]) -> go.Figure:
    points = 100 * values
    low, high = min(points.min(), 0), max(points.max(), 0)
    zero = {"type": "line", "x0": 0, "x1": 0, "y0": 0, "y1": 1.15, "line": {"color": theme.INK, "dash": "dot"}}
    same = {"text": "No difference", "x": 0, "y": 1.15, "yanchor": "bottom", "showarrow": False}
    reach = [low - 0.15 * (high - low), high + 0.15 * (high - low)]
    axis = {"range": reach, "title": {"text": "Difference, in percentage points"}}
    height = {"visible": False, "range": [0, 1.35]}
    return theme.figure([_hill(points, theme.NEUTRAL)], xaxis=axis, yaxis=height, shapes=[zero], annotations=[same])


def _hill(values: NDArray[np.floating], colour: str, dashed: bool = False) -> parts.Part:
    x = np.linspace(values.min(), values.max(), 120)
    density = np.exp(-(((x[:, None] - values) / (0.2 * values.std())) ** 2) / 2).sum(1)
    line = {"color": colour, "width": 2, "dash": "dash" if dashed else "solid"}
    fill = {"fill": "tozeroy", "fillcolor": theme.faded(colour, 0.1 if dashed else 0.25), "hoverinfo": "skip"}
    return {"type": "scatter", "mode": "lines", "x": x, "y": density / density.max(), "line": line, **fill}
