"""The suspects ranked by their extra defects, and the grid of a pair of columns."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from qcanalysis.changes.counts import Counts
from qcanalysis.drawing.axis import Part, label
from qcanalysis.drawing.bars import labelled_bars
from qcanalysis.drawing.problem import problem_colour
from qcanalysis.estimates import Counted
from qcanalysis.present import theme, words
from qcanalysis.problems.naming import name_rates, name_state, name_time, title_problem
from qcanalysis.problems.problem import Problem

ROW_HEIGHT = 46
_LINE = 88  # characters that fit across a narrow page, or a slide beside its text


def ranking_figure(problems: Sequence[Problem], counts: Counts) -> go.Figure:
    """A bar for each, under its sentence."""
    extras, rows = [problem.extra for problem in problems], np.arange(len(problems))
    ends = [f"<b>{words.about(problem.extra)} extra</b> · {name_state(problem).lower()}" for problem in problems]
    colours = [theme.MUTED if name_state(problem) == "Standing" else problem_colour(problem) for problem in problems]
    bars = labelled_bars(rows + 0.2, extras, colours, ends) | {"width": 0.34}
    placing = {"xanchor": "left", "yanchor": "bottom", "borderpad": 0}
    sentences = [
        label(_sentence(problem, counts), 0, row, theme.INK, 14, **placing) for row, problem in enumerate(problems)
    ]
    yaxis = {"range": [len(problems) - 0.5, -0.5], "visible": False}
    xaxis = {"range": [0, max(extras) * 1.4], "visible": False}
    return theme.figure([bars], xaxis=xaxis, yaxis=yaxis, annotations=sentences)


def _sentence(problem: Problem, counts: Counts) -> str:
    name = title_problem(problem)
    name_width = min(len(name), _LINE // 2)
    details = f"{name_time(problem, counts)}: {name_rates(problem, counts)}"
    return f"<b>{theme.plain(name, name_width, 1)}</b>, {theme.plain(details, _LINE - name_width, 1)}"


def grid_figure(rates: pd.DataFrame, marked: tuple[str, str], counted: Counted) -> go.Figure:
    """Darker for a higher rate, with the `marked` row and column framed. A combination that never ran is blank."""
    table = rates.to_numpy()
    lowest, highest = float(np.nanmin(table)), float(np.nanmax(table))
    shades = [[0, "#F6F8FA"], [1, theme.faded(theme.WORSE, 0.55)]]
    cells = {"type": "heatmap", "z": table, "colorscale": shades, "zmin": lowest, "zmax": highest, "showscale": False}
    texts = [
        label(words.rate(rate, highest, counted).partition(" per ")[0], column, row, theme.INK, 13)
        for (row, column), rate in np.ndenumerate(table)
        if not np.isnan(rate)
    ]
    row, column = rates.index.get_loc(marked[0]), rates.columns.get_loc(marked[1])
    corners = {"x0": column - 0.5, "x1": column + 0.5, "y0": row - 0.5, "y1": row + 0.5}
    return theme.figure(
        [cells | {"xgap": 2, "ygap": 2, "hoverinfo": "skip"}],
        annotations=texts,
        shapes=[{"type": "rect", "line": {"color": theme.WORSE, "width": 3}} | corners],
        xaxis=_grid_axis(rates.columns, 10) | {"showline": False, "ticks": "", "tickangle": 0},
        yaxis=_grid_axis(rates.index, 16) | {"range": [len(rates) - 0.45, -0.55], "showgrid": False},
    )


def _grid_axis(names: pd.Index, width: int) -> Part:
    ticks = {"tickvals": list(range(len(names))), "ticktext": [theme.plain(name, width) + " " for name in names]}
    return ticks | {"title": {"text": theme.plain(str(names.name), 30, 1)}}
