"""Charts of a trend: the main one and its small version."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from qcanalysis.changes.counts import Counts, Event
from qcanalysis.changes.sampling import SAMPLING, Floats
from qcanalysis.changes.stages import Level
from qcanalysis.changes.trend import Trend
from qcanalysis.defects.situation import Situation
from qcanalysis.drawing.axis import BACKING, Part, edges, label, line, place, positions
from qcanalysis.drawing.rate_plot import RatePlot, plot_for, stage_colours
from qcanalysis.present import theme, words
from qcanalysis.problems.naming import name_problem
from qcanalysis.problems.problem import Problem

_MOST_BARS = 240  # beneath the rate
_LEAST_TICK = 10  # per cent: the least height of the bars' axis, so that slight chances look slight
_MAIN_WIDTH = 0.77  # of the figure, where the likely rates stand beside it
_LOWER_PANEL = {"yaxis": "y2", "hoverinfo": "skip"}


def main_figure(
    situation: Situation, drawn: Counts, events: Sequence[Event] = (), target: float | None = None
) -> go.Figure:
    """The rate with its stages, the chance of a change beneath it, and the rates before and after beside it."""
    trend, plot = situation.trend, _rate_and_stages(situation, drawn, events, target)
    if not shows_chances(situation):
        return plot.figure(margin={"t": 24})
    lower = _add_posterior(plot, trend)
    news_is_the_change = trend.changes and not (trend.is_long_held or situation.is_local)
    beside = _add_distributions(plot, situation) if news_is_the_change else {}
    xaxis = {"domain": [0, _MAIN_WIDTH if beside else 1], "anchor": "y2"}
    yaxis = {"domain": [0.27, 1], "nticks": 6}
    return plot.figure(xaxis=xaxis, yaxis=yaxis, yaxis2=lower, barmode="stack", margin={"t": 24}, **beside)


def shows_chances(situation: Situation) -> bool:
    """The chances of a change are those of the total, so they are left out where the news is a slice or the mix."""
    return situation.trend.posterior is not None and not (situation.is_about_a_slice or situation.mix)


def plain_figure(situation: Situation, drawn: Counts, events: Sequence[Event], target: float | None) -> go.Figure:
    """The main figure without its probabilities, for a manager."""
    return _rate_and_stages(situation, drawn, events, target).figure(margin={"t": 24})


def _rate_and_stages(situation: Situation, drawn: Counts, events: Sequence[Event], target: float | None) -> RatePlot:
    trend, problem = situation.trend, situation.problem if situation.is_local else None
    like_for_like = situation.mix.like_for_like if situation.mix and situation.kind != "back_to_normal" else None
    levels = (target, problem.rate if problem else None, *(like_for_like or ()))
    plot = plot_for(trend, *(level for level in levels if level is not None), drawn=drawn)
    plot.add_points()
    last = "Total " if situation.is_about_a_slice or situation.mix else "Usual " if problem else ""
    plot.add_stages(trend, last, judged=not situation.mix)
    if drawn.period == trend.counts.period:
        plot.add_flags(trend.one_off, trend.curve(), named=problem is None)
    else:
        _name_latest(plot, trend, beneath=problem is not None)
    plot.add_events(events)
    plot.add_target(target)
    plot.add_changes(trend, judged=not situation.mix)
    if like_for_like and situation.change:
        _add_like_for_like(plot, situation.change.onset, *like_for_like)
    if problem:
        _add_problem(plot, problem)
    return plot


def small_figure(trend: Trend, *levels: float) -> go.Figure:
    """`levels` are kept on the axis, so that several small charts can share a scale."""
    plot = plot_for(trend, *levels)
    plot.add_points(small=True)
    plot.add_stages(trend)
    return plot.figure(3, yaxis={"nticks": 5})


def _name_latest(plot: RatePlot, trend: Trend, beneath: bool) -> None:
    """A level spans many of the periods drawn, so the latest one gets a label of its own, on the far side of it."""
    drawn, rate = plot.drawn, float(plot.drawn.rates[-1])
    unfinished = " so far" if trend.counts.last_day < drawn.last_day else ""
    text = f"Latest {drawn.period}{unfinished}: <b>{words.rate(rate, plot.top, drawn.counted)}</b>"
    clear_of_level = rate > trend.now.estimate.high + (plot.top - plot.bottom) * 0.15
    height = min(rate if clear_of_level else min(rate, trend.now.estimate.low), plot.top) * plot.scale
    side = {"xshift": -8} if clear_of_level and not beneath else {"yanchor": "top", "yshift": -10}
    x = float(positions(drawn)[-1])
    plot.labels.append(label(text, x, height, theme.INK, xanchor="right", **side, **BACKING))
    marker = {"color": theme.INK, "size": 9}
    point = {"x": [x], "y": [min(rate, plot.top) * plot.scale], "marker": marker, "hoverinfo": "skip"}
    plot.traces.append({"type": "scatter", "mode": "markers", **point})


def _add_like_for_like(plot: RatePlot, index: int, before: float, after: float) -> None:
    starts, end = positions(plot.counts, -0.5), float(positions(plot.counts, 0.5)[-1])
    colour, heights = theme.WORSE if after > before else theme.BETTER, np.repeat([before, after], 2) * plot.scale
    plot.traces.append(line([starts[0], starts[index], starts[index], end], heights, colour, 2.5, "dash"))
    text = f"Like for like <b>{words.rate(after, plot.top, plot.counts.counted)}</b>"
    plot.labels.append(label(text, end, heights[-1], colour, 15, xanchor="right", yanchor="bottom", **BACKING))


def _add_problem(plot: RatePlot, problem: Problem) -> None:
    """Its own rate over the time that it has run, beside the total's."""
    counts, height = plot.counts, problem.rate * plot.scale
    start, end = edges(counts, range(problem.start, len(counts)))
    fill, ink = (theme.UNSURE, theme.UNSURE_INK) if problem.early else (theme.WORSE, theme.WORSE)
    plot.add_shading(range(problem.start, len(counts)), fill)
    plot.traces.append(line([start, end], [height, height], ink, 3))
    name = theme.plain(name_problem(problem) or "Early alarm", 50, 1)
    text = f"{name}: <b>{words.rate(problem.rate, counted=counts.counted)}</b>"
    beside = {"xanchor": "right", "xshift": -8} if place(plot.drawn, start) > 0.5 else {"xanchor": "left", "yshift": 12}
    plot.labels.append(label(text, start, height, ink, 15, **beside, **BACKING))


def _add_posterior(plot: RatePlot, trend: Trend) -> Part:
    """A long series is added up into wider bars, since one day of ten years is thinner than a pixel."""
    assert trend.posterior
    counts = trend.counts
    size = -(-len(counts) // _MOST_BARS)
    firsts = np.arange(0, len(counts), size)
    left, right = positions(counts, -0.5)[firsts], positions(counts, 0.5)[np.append(firsts[1:], len(counts)) - 1]
    heights = [np.add.reduceat(chance, firsts) * 100 for chance in (trend.posterior.rise, trend.posterior.fall)]
    tallest = float(np.max(heights[0] + heights[1]))
    for height, colour in zip(heights, (theme.WORSE, theme.BETTER), strict=True):
        # Plotly would give even the least of the bars a full pixel.
        shown = np.where(height > max(tallest, _LEAST_TICK) / 50, height, np.nan)
        marker = {"color": colour if trend.changes else theme.MUTED, "line": {"width": 0}}
        bars = {"type": "bar", "x": (left + right) / 2, "y": shown, "width": (right - left) * 0.88, "marker": marker}
        plot.traces.append(bars | _LOWER_PANEL)
    tick = next((mark for mark in (_LEAST_TICK, 20, 30, 40, 50, 75) if tallest <= mark), 100)
    when = f"each {counts.period}" if size == 1 else f"each {counts.length(size)}"
    text = f"Chance that a change began in {when}".replace("in each day", "on each day")
    if any(change.gradual for change in trend.changes):
        text += " (a drift shows as several small steps)"
    above = {"xref": "x domain", "yref": "y2 domain", "xanchor": "left", "yanchor": "bottom", "yshift": -2}
    plot.labels.append(label(text, 0, 1, theme.SOFT_INK, 12, **above))
    return {"domain": [0, 0.17], "range": [0, max(tick, tallest)], "tickvals": [0, tick], "ticksuffix": "%"}


def _add_distributions(plot: RatePlot, situation: Situation) -> dict[str, Part]:
    """The likely rates on each side of the change that the verdict is about."""
    trend = situation.trend
    assert trend.main is not None
    pair = situation.stage_before if trend.main == len(trend.changes) - 1 else trend.main, trend.main + 1
    levels, counted = [trend.stages[at].level for at in pair], trend.counts.counted
    scale, axis = theme.rate_axis(max(_likely_rates(level)[-1] for level in levels), counted)
    names = "Before" if pair[0] == trend.main else "Usual", "After"
    for row, rate in enumerate(words.rates(*(level.value for level in levels), counted=counted)):
        colour, is_lower = stage_colours(trend)[pair[row]], levels[row].value < levels[1 - row].value
        plot.traces.append(_bell(levels[row], scale, 1 - row, colour))
        placing = {"xref": "x3 domain", "yref": "y3", "xanchor": "left" if is_lower else "right", "yanchor": "bottom"}
        plot.labels.append(label(f"{names[row]}: <b>{rate}</b>", int(not is_lower), 1.63 - row, colour, **placing))
    title = {"xref": "x3 domain", "yref": "y3 domain", "yanchor": "bottom"}
    plot.labels.append(label("Likely true rate", 0.5, 1, theme.SOFT_INK, **title))
    axis = axis | {"ticksuffix": axis["ticksuffix"] * (counted == "units"), "nticks": 5, "tickangle": 0}
    return {
        "xaxis3": axis | {"domain": [_MAIN_WIDTH + 0.055, 1], "anchor": "y3"},
        "yaxis3": {"anchor": "x3", "visible": False, "range": [0, 1.9]},
    }


def _likely_rates(level: Level) -> Floats:
    reach = 4 * level.variance**0.5
    return np.linspace(max(level.value - reach, 0), min(level.value + reach, SAMPLING[level.counted].ceiling), 60)


def _bell(level: Level, scale: float, floor: int, colour: str) -> Part:
    rates = _likely_rates(level)
    outline, heights = np.pad(rates, 1, mode="edge") * scale, floor + np.pad(level.density(rates) * 0.6, 1)
    fill = {"fill": "toself", "fillcolor": theme.faded(colour, 0.25)}
    return line(outline, heights, colour, 1.5, xaxis="x3", yaxis="y3", **fill)
