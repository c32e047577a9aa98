"""Charts of a trend: the main one, its small version, and the control chart."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from qcanalysis.changes.counts import Counts
from qcanalysis.changes.sampling import Floats
from qcanalysis.changes.trend import Trend
from qcanalysis.defects.models.control import Limits
from qcanalysis.defects.settings import Event
from qcanalysis.drawing.axis import BACKING, Part, label, line, place, positions
from qcanalysis.drawing.rate_plot import RatePlot, plot_for, rate_plot, stage_colours
from qcanalysis.present import theme, words

_MOST_BARS = 240
_MAIN_WIDTH = 0.77
_LOWER_PANEL = {"yaxis": "y2", "hoverinfo": "skip"}


def main_figure(trend: Trend, events: Sequence[Event] = (), target: float | None = None) -> go.Figure:
    """The rate with its stages, the chance of a change beneath it, and the rates before and after beside it."""
    plot = plot_for(trend, *([] if target is None else [target]))
    plot.add_points()
    plot.add_stages(trend)
    plot.add_flags(trend.one_off, trend.curve(), "one-off, ")
    plot.add_events(events)
    _add_target(plot, target)
    if trend.posterior is None:
        return plot.figure()
    _add_changes(plot, trend)
    lower = _add_posterior(plot, trend)
    beside = _add_distributions(plot, trend) if trend.changes else {}
    return plot.figure(
        xaxis={"domain": [0, _MAIN_WIDTH if beside else 1], "anchor": "y2"},
        yaxis={"domain": [0.27, 1], "nticks": 6},
        yaxis2=lower,
        barmode="stack",
        margin={"t": 24},
        **beside,
    )


def small_figure(trend: Trend, *levels: float) -> go.Figure:
    """`levels` are kept on the axis, so that several small charts can share a scale."""
    plot = plot_for(trend, *levels)
    plot.add_points(small=True)
    plot.add_stages(trend)
    return plot.figure(3, yaxis={"nticks": 5})


def recent_figure(counts: Counts, lower: Floats, upper: Floats) -> go.Figure:
    """The last few periods within their control limits, the latest one named."""
    plot = rate_plot(counts, lower.min(), upper.max(), counts.rates[-1])
    x = positions(counts)
    outline = np.append(x, x[::-1]), np.append(upper, lower[::-1]) * plot.scale
    plot.traces.append(line(*outline, theme.MUTED, 0, fill="toself", fillcolor=theme.faded(theme.MUTED, 0.2)))
    plot.add_points()
    _name_line(plot, f"<b>{words.rate(counts.rates[-1])}</b> latest", counts.rates[-1])
    _name_line(plot, "Upper limit", upper[-1], apart_from=counts.rates[-1], room=0.3)
    return plot.figure(4, yaxis={"nticks": 5}, margin={"r": 90})


def control_figure(trend: Trend, limits: Limits, events: Sequence[Event], target: float | None) -> go.Figure:
    counts = trend.counts
    typical = np.quantile(limits.upper, 0.9), np.quantile(limits.lower, 0.1)
    plot = plot_for(trend, *typical, *([] if target is None else [target]))
    x, steps = positions(counts), {"style": {"shape": "hvh"}}
    thin = slice(None, None, -(-len(counts) // 4000))
    for name, heights, dash in (("Upper limit", limits.upper, "dash"), ("Lower limit", limits.lower, "dash")):
        plot.traces.append(line(x[thin], heights[thin] * plot.scale, theme.NEUTRAL, 1.2, dash, **steps))
        _name_line(plot, name, float(heights[-1]), apart_from=float(limits.centre[-1]))
    plot.add_points()
    plot.traces.append(line(x[thin], limits.centre[thin] * plot.scale, theme.INK, 2, **steps))
    _name_line(plot, f"Centre {words.rate(limits.centre[-1])}", float(limits.centre[-1]))
    plot.add_flags(limits.beyond, limits.centre)
    plot.add_events(events)
    _add_target(plot, target)
    _add_changes(plot, trend)
    return plot.figure(margin={"t": 24, "r": 116})


def _name_line(plot: RatePlot, name: str, height: float, apart_from: float | None = None, room: float = 0.07) -> None:
    if apart_from is None or abs(height - apart_from) > (plot.top - plot.bottom) * room:
        placing = {"xref": "x domain", "xanchor": "left", "xshift": 4}
        plot.labels.append(label(name, 1, min(height, plot.top) * plot.scale, theme.INK, 12, **placing))


def _add_target(plot: RatePlot, target: float | None) -> None:
    if target is not None:
        ends = [positions(plot.counts, -0.7)[0], positions(plot.counts, 0.7)[-1]]
        plot.traces.append(line(ends, [target * plot.scale] * 2, theme.UNSURE_INK, 1.5, "dashdot"))
        placing = {"xref": "x domain", "yanchor": "top", **BACKING}
        plot.labels.append(
            label(f"Target {words.rate(target)}", 0.25, target * plot.scale, theme.UNSURE_INK, **placing)
        )


def _add_changes(plot: RatePlot, trend: Trend) -> None:
    counts, x, last_named = trend.counts, positions(trend.counts, -0.5), -1.0
    for change in trend.changes:
        colour = theme.WORSE if change.rises else theme.BETTER
        name = "drift" if change.gradual else theme.plain(counts.name(change.index), 24, 1)
        text = f"{'▲' if change.rises else '▼'} {name}"
        along = place(counts, x[change.index])
        has_room = along - last_named > 0.02 + len(text) * 0.012
        last_named = along if has_room else last_named
        if change.gradual:
            plot.labels.append(label(text * has_room, x[change.index], 1, colour, yref="y domain", yanchor="bottom"))
        else:
            plot.add_marker(float(x[change.index]), text * has_room, colour)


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
        shown = np.where(height > tallest / 50, height, np.nan)  # Plotly gives the least of bars a full pixel
        marker = {"color": colour if trend.changes else theme.MUTED, "line": {"width": 0}}
        bars = {"type": "bar", "x": (left + right) / 2, "y": shown, "width": (right - left) * 0.88, "marker": marker}
        plot.traces.append(bars | _LOWER_PANEL)
    tick = next((mark for mark in (10, 20, 30, 40, 50, 75) if tallest <= mark), 100)
    when = f"each {counts.period}" if size == 1 else f"each {counts.length(size)}"
    text = f"Chance that a change began in {when}".replace("in each day", "on each day")
    if any(change.gradual for change in trend.changes):
        text += " (a drift shows as several small steps)"
    above = {"xref": "x domain", "yref": "y2 domain", "xanchor": "left", "yanchor": "bottom", "yshift": -2}
    plot.labels.append(label(text, 0, 1, theme.SOFT_INK, 12, **above))
    return {"domain": [0, 0.17], "range": [0, max(tick, tallest)], "tickvals": [0, tick], "ticksuffix": "%"}


def _add_distributions(plot: RatePlot, trend: Trend) -> dict[str, Part]:
    assert trend.main is not None
    pair = slice(trend.main, trend.main + 2)
    levels = [stage.level for stage in trend.stages[pair]]
    reaches = [(level.value - 4 * level.variance**0.5, level.value + 4 * level.variance**0.5) for level in levels]
    scale, axis = theme.rate_axis(max(high for _, high in reaches))
    names = words.rates(*(level.value for level in levels))
    refs = {"xref": "x3", "yref": "y3", "yanchor": "bottom"}
    for row, (word, colour) in enumerate(zip(("Before", "After"), stage_colours(trend)[pair], strict=True)):
        rates = np.linspace(max(reaches[row][0], 0), min(reaches[row][1], 1), 60)
        density, floor = levels[row].density(rates), 1 - row
        outline = np.concatenate([rates[:1], rates, rates[-1:]]) * scale
        heights = floor + np.pad(density / density.max() * 0.6, 1)
        fill = {"fill": "toself", "fillcolor": theme.faded(colour, 0.25), "xaxis": "x3", "yaxis": "y3"}
        plot.traces.append(line(outline, heights, colour, 1.5, **fill))
        anchor = {"xref": "x3 domain", "xanchor": "left" if levels[row].value < levels[1 - row].value else "right"}
        at = 0 if anchor["xanchor"] == "left" else 1
        plot.labels.append(label(f"{word}: <b>{names[row]}</b>", at, floor + 0.63, colour, **refs | anchor))
    title = {"xref": "x3 domain", "yref": "y3 domain", "yanchor": "bottom"}
    plot.labels.append(label("Likely true rate", 0.5, 1, theme.SOFT_INK, **title))
    return {
        "xaxis3": axis | {"domain": [_MAIN_WIDTH + 0.055, 1], "anchor": "y3", "nticks": 5, "tickangle": 0},
        "yaxis3": {"anchor": "x3", "visible": False, "range": [0, 1.9]},
    }
