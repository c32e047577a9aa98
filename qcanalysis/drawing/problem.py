"""A problem over time, against the rest of the line."""

import math
from dataclasses import replace

import numpy as np
import plotly.graph_objects as go

from qcanalysis.changes.counts import Counts
from qcanalysis.changes.inspections import Inspections
from qcanalysis.drawing.axis import BACKING, edges, label, line, place, positions, scoped
from qcanalysis.drawing.rate_plot import RatePlot, rate_plot
from qcanalysis.present import frame, theme, words
from qcanalysis.present.section import Chart, Stamp
from qcanalysis.problems.naming import name_compared, name_usual, state_problem, title_problem
from qcanalysis.problems.problem import Problem
from qcanalysis.problems.slices import count_rest, count_slice

_MOST_DOTS = 190  # beyond which each stands for several periods
_WIDEST_NAME = 10  # ems that the legend of a half-width chart has room for; the title gives the name in full


def problem_chart(
    inspections: Inspections, counts: Counts, problem: Problem, stamp: Stamp, key: str, height: int = 260
) -> Chart:
    """`counts` are the whole line's. The footer gives the sums behind the rate, and the dates of the usual one."""
    size = math.ceil(len(counts) / _MOST_DOTS)
    own, rest = (count(inspections, problem.where, problem.mode) for count in (count_slice, count_rest))
    figure = _figure(counts, problem, _Dots(counts, own, size), _Dots(counts, rest, size))
    tally = words.tally(problem.defective, problem.inspected, counts.counted)
    scope = scoped(stamp, counts).scope.split(" · ")[0]
    when = "" if problem.standing else " in the shaded time"
    before = f" · before: {name_usual(problem, counts)}" if problem.usual_periods else ""
    stamp = replace(stamp, scope=f"{scope} · {title_problem(problem)}{when}: {tally}{before}")
    reading = f"Each dot is {counts.length(size)}." if size > 1 else ""
    return Chart(key, state_problem(problem, counts), figure, stamp, reading, height)


def problem_colour(problem: Problem) -> str:
    if not problem.is_current:
        return theme.NEUTRAL
    return theme.UNSURE_INK if problem.early else theme.WORSE


class _Dots:
    """A series on the whole line's axis, added up over runs of `size` periods. Where it did not run there is a gap."""

    def __init__(self, whole: Counts, part: Counts, size: int) -> None:
        missing = -len(whole) % size  # from the first run, so that the latest is whole
        runs = (np.arange(len(whole)) + missing) // size
        own_runs, length = runs[np.searchsorted(whole.slots, part.slots)], runs[-1] + 1
        self.x = np.bincount(runs, positions(whole)) / np.bincount(runs)
        self.inspected = np.bincount(own_runs, part.inspected, length)
        self.defective = np.bincount(own_runs, part.defective, length)
        self.rates = self.defective / np.where(self.inspected > 0, self.inspected, np.nan)

    def highest(self) -> float:
        """Of all but a few wild dots."""
        shown = self.rates[self.inspected > 0]
        return float(min(shown.max(), 2 * np.quantile(shown, 0.95))) if len(shown) else 0.0


def _figure(counts: Counts, problem: Problem, own: _Dots, rest: _Dots) -> go.Figure:
    top = max(own.highest(), rest.highest(), problem.rate * 1.2)
    plot = rate_plot(replace(counts, defective=np.zeros(len(counts), np.int64)), 0, top)
    colour, name = problem_colour(problem), title_problem(problem)
    if not problem.standing:
        plot.add_shading(problem.periods, colour)
    legend = [_add_dots(plot, rest, "The rest", theme.MUTED)] if rest.inspected.any() else []
    legend.insert(0, _add_dots(plot, own, name if frame.ems(name) <= _WIDEST_NAME else "This part", theme.INK))
    rate, usual = words.rates(problem.rate, problem.usual, counted=counts.counted)
    _add_level(plot, problem.usual_periods or problem.periods, problem.usual, theme.SOFT_INK, 2, "dash")
    _add_level(plot, problem.periods, problem.rate, colour, 3, "solid")
    legend.append(f"- - {usual} {name_compared(problem)}")
    above = {"xref": "x domain", "yref": "y domain", "xanchor": "left", "yanchor": "bottom"}
    plot.labels.append(label("    ".join(legend), 0, 1, theme.INK, 13, **above))
    x, anchor = _beside(counts, problem.periods)
    placing = {"xanchor": anchor, "yanchor": "bottom", **BACKING}
    plot.labels.append(label(f"<b>{rate}</b>", x, problem.rate * plot.scale, colour, 15, **placing))
    return plot.figure(5, yaxis={"nticks": 6}, margin={"t": 22})


def _beside(counts: Counts, periods: range) -> tuple[float, str]:
    """Where to anchor the label of a level: before it or else after it if there is room, clear of its dots."""
    left, right = edges(counts, periods)
    if place(counts, left) > 0.2:
        return left, "right"
    return right, "left" if place(counts, right) < 0.8 else "right"


def _add_dots(plot: RatePlot, dots: _Dots, name: str, colour: str) -> str:
    """Returns its entry for the legend."""
    hover = {
        "customdata": np.column_stack([dots.defective, dots.inspected]),
        "hovertemplate": "%{customdata[0]:,} in %{customdata[1]:,}<extra></extra>",
        "hoverinfo": "all",
    }
    marker = {"color": colour, "size": 4 if len(dots.x) > 60 else 6}
    heights = np.minimum(dots.rates, plot.top) * plot.scale
    plot.traces.append(line(dots.x, heights, theme.faded(colour, 0.55), 1, mode="lines+markers", marker=marker) | hover)
    return f'<span style="color:{colour}">●</span> {theme.plain(name, 30, 1)}'


def _add_level(plot: RatePlot, periods: range, rate: float, colour: str, width: float, dash: str) -> None:
    plot.traces.append(line(edges(plot.counts, periods), [rate * plot.scale] * 2, colour, width, dash))
