"""The recent periods against the usual and the target, on a briefing's basis."""

import math
from typing import NamedTuple

import numpy as np
import plotly.graph_objects as go

from qcanalysis.changes.counts import Counts
from qcanalysis.defects.situation import Situation
from qcanalysis.defects.usual import usual_stage
from qcanalysis.drawing.axis import label, line, positions
from qcanalysis.drawing.rate_plot import RatePlot, rate_plot, stage_colours
from qcanalysis.overview.basis import Basis
from qcanalysis.present import frame, theme, words

RECENT_PERIODS = 42
_LEAD_IN = 10  # periods shown before a rise that still stands
_TICKS = 4  # dates that fit under a half-width chart in a window of 1,024 pixels
_LABEL_GAP = 0.13  # of the axis


class Mark(NamedTuple):
    """A level that is named in the right margin."""

    text: str
    rate: float  # a defect rate, whatever the basis
    colour: str


def recent_periods(situation: Situation) -> slice:
    start = len(situation.trend.counts) - RECENT_PERIODS
    if situation.is_worse and situation.change and not situation.is_local:
        start = min(start, situation.change.onset - _LEAD_IN)
    return slice(max(start, 0), None)


def recent_figure(situation: Situation, basis: Basis) -> go.Figure:
    trend, shown = situation.trend, recent_periods(situation)
    counts, usual = trend.counts.take(shown), usual_stage(situation)
    plot = rate_plot(counts, usual.level.value, float(counts.rates[-1]), *kept_on_axis(basis))
    plot.add_points()
    marks = []
    if trend.verdict != "too_little_data":
        curve, colours = trend.curve()[shown], stage_colours(trend)
        for stage, colour in zip(trend.stages, colours, strict=True):
            if stage.stop > shown.start:
                periods = slice(max(stage.start - shown.start, 0), stage.stop - shown.start)
                is_usual = stage.level is usual.level
                plot.add_level(periods, np.tile(curve[periods], (3, 1)), theme.NEUTRAL if is_usual else colour)
        marks.append(Mark(f"Usual {basis.show(usual.level.value)}", usual.level.value, theme.NEUTRAL))
        if situation.kind in ("worse", "partly_back"):
            marks.append(Mark(f"Now {basis.show(trend.now.value)}", trend.now.value, theme.WORSE))
    return finish(plot, basis, marks)


def kept_on_axis(basis: Basis) -> list[float]:
    """Zero too, since an axis fitted to a narrow band makes ordinary scatter look like news."""
    return [0] if basis.target is None else [0, basis.target]


def finish(plot: RatePlot, basis: Basis, marks: list[Mark]) -> go.Figure:
    """Adds the target, names the levels in the right margin, and turns the axis over for a yield."""
    if basis.target is not None:
        ends = [positions(plot.counts, -0.7)[0], positions(plot.counts, 0.7)[-1]]
        plot.traces.append(line(ends, [basis.target * plot.scale] * 2, theme.UNSURE_INK, 1.5, "dashdot"))
        marks = [*marks, Mark(f"Target {basis.goal}", basis.target, theme.UNSURE_INK)]
    texts = [mark.text.partition(" per ")[0] for mark in marks]  # the axis gives the unit
    placing = {"xref": "x domain", "xanchor": "left", "xshift": 2}
    for text, mark, height in zip(texts, marks, _spread(plot, [mark.rate for mark in marks]), strict=True):
        plot.labels.append(label(f"<b>{text}</b>", 1, height * plot.scale, mark.colour, 12, **placing))
    margin = {"r": 14 + round(13 * max(map(frame.ems, texts), default=0))}
    yaxis = _yield_axis(plot) if basis.as_yield else {"nticks": 5}
    return plot.figure(_TICKS, xaxis=_date_ticks(plot.counts), yaxis=yaxis, margin=margin)


def _date_ticks(counts: Counts) -> dict[str, object]:
    """Counted back from the latest, which is the one that people look for."""
    if not counts.dated or counts.period == "hour":
        return {}
    marked = list(range(len(counts) - 1, -1, -math.ceil(len(counts) / _TICKS)))
    names = [
        f"{when:%b}" if counts.period == "month" else words.day(when, year=False) for when in map(counts.when, marked)
    ]
    return {"tickvals": positions(counts)[marked].tolist(), "ticktext": names, "ticklabelmode": "instant"}


def _spread(plot: RatePlot, heights: list[float]) -> list[float]:
    """The same heights, moved apart until their labels do not touch."""
    if not heights:
        return []
    order, room = np.argsort(heights), np.arange(len(heights)) * _LABEL_GAP * (plot.top - plot.bottom)
    packed = np.array(heights)[order] - room
    pushed_up, pushed_down = np.maximum.accumulate(packed), np.minimum.accumulate(packed[::-1])[::-1]
    spread = (pushed_up + pushed_down) / 2 + room
    return (spread - max(spread[-1] - plot.top, 0))[np.argsort(order)].tolist()


def _yield_axis(plot: RatePlot) -> dict[str, object]:
    """The axis of defect rates upside down, with each round tick named by its yield."""
    rough = (plot.top - plot.bottom) / 4
    round_steps = np.array([1, 2, 5, 10]) * 10 ** np.floor(np.log10(rough))
    step = round_steps[round_steps >= rough][0]
    ticks, gap = np.arange(np.ceil(plot.bottom / step), plot.top / step) * step, 0.1 * rough
    return {
        "range": [(plot.top + gap) * plot.scale, (plot.bottom - gap) * plot.scale],
        "tickvals": (ticks * plot.scale).tolist(),
        "ticktext": [f"{round((1 - tick) * 100, 9):.10g}%" for tick in ticks],
    }
