"""The rate of first failures at each station, period by period."""

from collections.abc import Mapping

import numpy as np
import plotly.graph_objects as go

from qcanalysis.present import theme, words
from qcanalysis.retest.charts import parts
from qcanalysis.retest.models.stations import StationGrid

MOST_PERIODS = 13  # the latest; a quarter of a year in weeks, with room for a figure in each at 1,024 pixels
STEADYING = 3  # failures added to both sides of a cell's ratio, so that a handful of units cannot darken it
PALEST, DARKEST = 1.0, 3.0  # times the usual rate


def heat_map(grid: StationGrid, stations: list[int], states: Mapping[int, str]) -> tuple[go.Figure, int]:
    """A row for each of `stations`. `states` is text for Plotly, to stand beside some of them."""
    shown = range(len(grid.periods))[-MOST_PERIODS:]
    units, failures = (counts[stations][:, shown] for counts in (grid.units, grid.failures))
    rates = failures / units.clip(1)
    ratios = (failures + STEADYING) / (units * grid.usual[stations, None] + STEADYING)
    scale, unit = words.rate_unit(rates.max())
    digits = 0 if unit != "%" else 1 if rates.max() >= 0.01 else 2
    cells = {
        "type": "heatmap",
        "z": np.where(units > 0, ratios, None).tolist(),  # type: ignore[call-overload]
        "text": np.where(units > 0, np.char.mod(f"%.{digits}f", rates * scale), "").tolist(),
        "texttemplate": "%{text}",
        "textfont": {"size": 12},
        "hovertext": [
            [f"{bad:,} of {n:,}" for bad, n in zip(*row, strict=True)] for row in zip(failures, units, strict=True)
        ],
        "hoverinfo": "text",
    }
    shades = {"colorscale": [[0, "#F4F6F9"], [0.15, "#F7EDE6"], [1, theme.WORSE]], "zmin": PALEST, "zmax": DARKEST}
    labels = parts.labels([grid.names[station] for station in stations], 130)
    right, anchor = parts.beside(parts.row_axis([states.get(station, "") for station in stations]))
    ticks = range(len(shown))[:: -2 if len(shown) > 7 else -1]
    axis = {"tickvals": list(ticks), "ticktext": [theme.plain(grid.periods.name(shown[tick])) for tick in ticks]}
    figure = theme.figure(
        [cells | shades | {"showscale": False, "xgap": 2, "ygap": 2}, anchor],
        xaxis=axis | {"range": [-0.5, len(shown) - 0.5], "showline": False, "tickfont": {"size": parts.LABEL_SIZE}},
        yaxis=parts.row_axis(labels),
        yaxis2=right,
    )
    return figure, parts.rows_height(labels, rest=45)


def unit_of(grid: StationGrid, stations: list[int]) -> str:
    rates = grid.failures[stations, -MOST_PERIODS:] / grid.units[stations, -MOST_PERIODS:].clip(1)
    return words.rate_unit(rates.max())[1].strip()
