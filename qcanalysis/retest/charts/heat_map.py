"""The rate of first failures for each station or mode, period by period."""

from collections.abc import Mapping

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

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
    shown, periods = range(len(grid.periods))[-MOST_PERIODS:], grid.periods
    units, failures = (counts[rows][:, shown] for counts in (grid.units, grid.failures))
    scale, unit = words.rate_unit((failures / units.clip(1)).max())
    labels = parts.labels([grid.names[row] for row in rows], 150)
    right, anchor = parts.beside(parts.row_axis([remarks.get(row, "") for row in rows]))
    figure = theme.figure(
        [_cells(units, failures, grid.usual[rows, None], scale), anchor],
        xaxis=_period_axis(grid, shown),
        yaxis=parts.row_axis(labels) | {"ticks": ""},
        yaxis2=right,
    )
    when = f"the last {periods.length(len(shown))}" if len(shown) < len(periods) else f"by {periods.period}"
    return figure, parts.rows_height(labels, rest=45), f"in {unit.strip()}, {when}; darker is further above the usual"


def _cells(units: NDArray, failures: NDArray, usual: NDArray, scale: float) -> parts.Part:
    ratios = (failures + STEADYING) / (units * usual + STEADYING)
    return _SHADES | {
        "type": "heatmap",
        "z": np.where(units > 0, ratios, np.array(None)).tolist(),
        "text": np.where(units > 0, _figures(scale * failures / units.clip(1)), "").tolist(),
        "texttemplate": "%{text}",
        "textfont": {"size": 12, "color": theme.INK},
        "hovertext": np.char.add(np.char.mod("%d of ", failures), units.astype(str)).tolist(),
        "hoverinfo": "text",
        "xgap": 2,
        "ygap": 2,
    }


def _figures(values: NDArray[np.float64]) -> NDArray[np.str_]:
    """Only a true zero is written as one."""
    digits = 0 if values.max() >= 100 else 1 if values.max() >= 1 else 2
    least = 10.0**-digits
    return np.select([values == 0, values < least / 2], ["0", f"&lt;{least:g}"], np.char.mod(f"%.{digits}f", values))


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
