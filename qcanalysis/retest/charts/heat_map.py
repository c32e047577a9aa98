"""The rate of first failures for each station or mode, period by period."""

from collections.abc import Mapping

import numpy as np
import plotly.graph_objects as go

from qcanalysis.present import theme, words
from qcanalysis.retest.charts import parts
from qcanalysis.retest.models.grids import Grid

MOST_PERIODS = 13  # the latest; a quarter of a year in weeks
STEADYING = 3  # failures added to both sides of a cell's ratio, so that a handful of units cannot darken it
DARKEST = 3.0  # times the row's usual rate

_SHADES = {
    "colorscale": [[0, "#F4F6F9"], [0.15, "#F7EDE6"], [1, "#DE8B5F"]],  # pale enough throughout for dark figures
    "zmin": 1,
    "zmax": DARKEST,
    "showscale": False,
}


def heat_map(grid: Grid, rows: list[int], remarks: Mapping[int, str]) -> tuple[go.Figure, int, str]:
    """The figure, its height, and how to read it. `remarks` are text for Plotly, to stand beside some of the rows."""
    shown = range(len(grid.periods))[-MOST_PERIODS:]
    units, failures = (counts[rows][:, shown] for counts in (grid.units, grid.failures))
    rates, ratios = failures / units.clip(1), (failures + STEADYING) / (units * grid.usual[rows, None] + STEADYING)
    scale, unit = words.rate_unit(rates.max())
    digits = 0 if unit != "%" else 1 if rates.max() >= 0.01 else 2
    cells = {
        "type": "heatmap",
        "z": np.where(units > 0, ratios, np.array(None)).tolist(),
        "text": np.where(units > 0, np.char.mod(f"%.{digits}f", rates * scale), "").tolist(),
        "texttemplate": "%{text}",
        "textfont": {"size": 12, "color": theme.INK},
        "hovertext": np.char.add(np.char.mod("%d of ", failures), units.astype(str)).tolist(),
        "hoverinfo": "text",
    }
    labels = parts.labels([grid.names[row] for row in rows], 150)
    right, anchor = parts.beside(parts.row_axis([remarks.get(row, "") for row in rows]))
    figure = theme.figure(
        [cells | _SHADES | {"xgap": 2, "ygap": 2}, anchor],
        xaxis=_period_axis(grid, shown),
        yaxis=parts.row_axis(labels) | {"ticks": ""},
        yaxis2=right,
    )
    reading = f"in {unit.strip()}, each {grid.periods.period}; darker is further above the usual"
    return figure, parts.rows_height(labels, rest=45), reading


def _period_axis(grid: Grid, shown: range) -> parts.Part:
    """Named from the latest back, as sparsely as the names need."""
    names = [theme.plain(grid.periods.name(period)) for period in shown]
    ticks = range(len(shown))[:: -(1 + len(shown) * max(map(len, names)) // 45)]
    return {
        "tickvals": list(ticks),
        "ticktext": [names[tick] for tick in ticks],
        "range": [-0.5, len(shown) - 0.5],
        "showline": False,
        "tickangle": 0,
        "tickfont": {"size": parts.LABEL_SIZE},
    }
