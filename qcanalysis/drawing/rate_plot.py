"""The layers that charts of the rate over time are made from."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import plotly.graph_objects as go

from qcanalysis.changes.counts import Counts, Event
from qcanalysis.changes.sampling import Floats
from qcanalysis.changes.stages import Level
from qcanalysis.changes.trend import Trend
from qcanalysis.drawing.axis import BACKING, Part, edges, label, line, place, positions, time_axis
from qcanalysis.present import theme, words
from qcanalysis.reading.records import DAY

HEADROOM = 1.08  # the axis's height over that of what it holds
MOST_POINTS = 4000  # a longer series is thinned to about this many
NAMED_EVENTS = 3  # beyond this, notes are numbered, and a table explains them
_NUMBERED_EVENTS = 24  # beyond this, even numbers would run together
_CROWDED, _VERY_CROWDED = 200, 1000  # periods beyond which the points become a faint cloud, and a finer one
_MOST_LABELS = 5  # of flagged periods
_LABEL_ROOM, _LABEL_HEIGHT = 0.09, 0.12  # of the time axis, and of the rate axis
_FULL_HEIGHT = {"yref": "y domain", "y0": 0, "y1": 1}
_HOVER_TIME = {
    "hour": "%{x|%-d %b, %H}:00: ",
    "day": "%{x|%-d %b %Y}: ",
    "week": "Week %{x|%V, %Y}: ",
    "month": "%{x|%b %Y}: ",
}
_HOVER_COUNT = {
    "units": "%{customdata[0]:,} of %{customdata[1]:,} defective",
    "defects": "%{customdata[0]:,} defects in %{customdata[1]:,} units",
}


@dataclass(frozen=True, eq=False)
class RatePlot:
    """Collects layers on one time axis and one rate axis."""

    counts: Counts
    bottom: float
    top: float
    drawn: Counts  # the periods of the dots and the axis; levels and flags go by `counts`
    traces: list[Part] = field(default_factory=list)
    shapes: list[Part] = field(default_factory=list)
    labels: list[Part] = field(default_factory=list)

    @property
    def scale(self) -> float:
        return theme.rate_axis(self.top, self.counts.counted)[0]

    def figure(self, ticks: int = 7, /, **layout: Any) -> go.Figure:
        gap = (self.top - self.bottom) * 0.02
        extent = [(self.bottom - gap) * self.scale, (self.top + gap) * self.scale]
        _, rate_axis = theme.rate_axis(self.top, self.counts.counted)
        layout["yaxis"] = rate_axis | {"range": extent} | layout.get("yaxis", {})
        layout["xaxis"] = time_axis(self.drawn, ticks) | layout.get("xaxis", {})
        return theme.figure(self.traces, shapes=self.shapes, annotations=self.labels, **layout)

    def add_points(self, small: bool = False) -> None:
        """Joined only across unbroken periods, so that a gap shows as one."""
        counts = self.drawn.take(slice(None, None, -(-len(self.drawn) // MOST_POINTS)))
        crowded = len(counts) > _CROWDED
        x, y = positions(counts), np.clip(counts.rates, self.bottom, self.top) * self.scale
        if not crowded:
            gaps = np.flatnonzero(np.diff(counts.slots) > 1) + 1
            self.traces.append(line(np.insert(x, gaps, x[gaps]), np.insert(y, gaps, np.nan), theme.MUTED, 1))
        size = 2.5 if small or len(counts) > _VERY_CROWDED else 4 if crowded else 5
        marker = {"color": theme.MUTED if crowded or small else theme.NEUTRAL, "size": size}
        when = _HOVER_TIME[counts.period] if counts.dated else ""
        hover = {
            "customdata": np.column_stack([counts.defective, counts.inspected]).astype(float),
            "hovertemplate": f"{when}{_HOVER_COUNT[counts.counted]}<extra></extra>",
        }
        self.traces.append({"type": "scatter", "mode": "markers", "x": x, "y": y, "marker": marker, **hover})

    def add_level(self, periods: slice, heights: Floats, colour: str) -> None:
        """`heights` holds the line and its band's low and high edge, for each of the periods."""
        starts, ends = positions(self.counts, -0.5)[periods], positions(self.counts, 0.5)[periods]
        x, heights = np.append(starts, ends[-1]), np.column_stack([heights, heights[:, -1]])
        bends = np.concatenate([[True], np.abs(np.diff(heights[0], 2)) > 1e-12, [True]])  # a line needs only these
        x, (middle, low, high) = x[bends], heights[:, bends] * self.scale
        outline = np.concatenate([x, x[::-1]]), np.concatenate([high, low[::-1]])
        self.traces.append(line(*outline, colour, 0, fill="toself", fillcolor=theme.faded(colour, 0.16)))
        self.traces.append(line(x, middle, colour, 3))

    def add_stages(self, trend: Trend, last: str = "", judged: bool = True) -> None:
        """`last` goes before the rate of the last stage. Unless `judged`, none is coloured as good or bad news."""
        curves = np.array([trend.curve(), trend.curve("low"), trend.curve("high")])
        levels = [stage.level.value for stage in trend.stages]
        # Each needs only the digits that tell it from the level before it, or the first from the second.
        neighbours = [levels[1] if trend.changes else levels[0], *levels[:-1]]
        names = [
            words.rates(*pair, beside=max(levels), counted=self.counts.counted)[0]
            for pair in zip(levels, neighbours, strict=True)
        ]
        x = positions(self.counts)
        colours = stage_colours(trend) if judged else [theme.NEUTRAL] * len(levels)
        for at, (stage, colour) in enumerate(zip(trend.stages, colours, strict=True)):
            periods = slice(stage.start, stage.stop)
            self.add_level(periods, curves[:, periods], colour)
            wide = place(self.drawn, x[stage.stop - 1]) - place(self.drawn, x[stage.start]) > _LABEL_ROOM / 2
            text = f"<b>{names[at]}</b>"
            if stage is trend.stages[-1]:
                self.name_level(last + text, stage.level, colour, -1, "right")
            elif wide and at == 0:
                self.name_level(text, stage.level, colour, 0, "left")
            elif wide:
                self.name_level(text, stage.level, colour, (stage.start + stage.stop) // 2, "center")

    def name_level(self, text: str, level: Level, colour: str, index: int, anchor: str) -> None:
        height = min(level.estimate.high, self.top) * self.scale
        placing = {"xanchor": anchor, "yanchor": "bottom", "yshift": 2, **BACKING}
        self.labels.append(label(text, float(positions(self.counts)[index]), height, colour, 15, **placing))

    def add_flags(self, indices: Sequence[int], centre: Floats, what: str = "", named: bool = True) -> None:
        """Marks the periods, and names the most extreme. One beyond the axis is drawn at its edge."""
        counts, flagged = self.counts, np.array(indices, int)
        x, rates = positions(counts), counts.rates
        y = np.clip(rates, self.bottom, self.top) * self.scale
        colours = [theme.WORSE if rates[index] > centre[index] else theme.BETTER for index in flagged]
        marker = {"symbol": "diamond", "size": 10 if len(flagged) < 30 else 6, "color": colours}
        self.traces.append(
            {"type": "scatter", "mode": "markers", "x": x[flagged], "y": y[flagged], "marker": marker}
            | {"hoverinfo": "skip", "cliponaxis": False}
        )
        labelled: list[float] = []
        for index in flagged[np.argsort(-np.abs(rates - centre)[flagged])].tolist():
            along = place(self.drawn, x[index])
            if named and len(labelled) < _MOST_LABELS and all(abs(along - at) > 3 * _LABEL_ROOM for at in labelled):
                labelled.append(along)
                text = theme.plain(f"{what}{counts.name(index)}: {words.rate(rates[index], counted=counts.counted)}")
                side = {"xanchor": "right", "xshift": -8} if along > 0.7 else {"xanchor": "left", "xshift": 8}
                self.labels.append(label(text, float(x[index]), float(y[index]), theme.INK, 12, **side, **BACKING))

    def add_shading(self, periods: range, colour: str) -> None:
        left, right = edges(self.counts, periods)
        band = {"type": "rect", "x0": left, "x1": right, "layer": "below", "line": {"width": 0}}
        self.shapes.append(band | _FULL_HEIGHT | {"fillcolor": theme.faded(colour, 0.1)})

    def add_marker(self, position: float, text: str, colour: str, row: int = 0, dash: str = "dash") -> None:
        """A line down the plot, named above it or, in later rows, along its foot."""
        style = {"color": colour, "width": 1.5, "dash": dash}
        self.shapes.append({"type": "line", "x0": position, "x1": position, "line": style} | _FULL_HEIGHT)
        if not text:
            return
        along, placing = place(self.drawn, position), {"yref": "y domain", "yanchor": "bottom"}
        if row:
            foot = {"xanchor": "right" if along > 0.6 else "left", "yshift": 17 * (row - 1), **BACKING}
            self.labels.append(label(text, position, 0, colour, 12, **placing, **foot))
        else:
            anchor = "right" if along > 0.93 else "left" if along < 0.07 else "center"
            self.labels.append(label(text, position, 1, colour, xanchor=anchor, **placing))

    def add_events(self, events: Sequence[Event]) -> None:
        """Notes along the foot. Where they would crowd each other, each has a number that a table explains."""
        first, last = positions(self.counts)[[0, -1]] if self.counts.period == "hour" else (-np.inf, np.inf)
        for number, (day, text) in enumerate(events, 1):
            if len(events) <= NAMED_EVENTS:
                name = theme.plain(text, 32, 1)
            else:
                name = str(number) if len(events) <= _NUMBERED_EVENTS else ""
            position = float(np.clip(np.datetime64(day, "ms").astype(float) + DAY / 2, first, last))
            self.add_marker(position, name, theme.SOFT_INK, row=1 + (number - 1) % 3, dash="dot")

    def add_target(self, target: float | None) -> None:
        if target is None:
            return
        ends = [positions(self.drawn, -0.7)[0], positions(self.drawn, 0.7)[-1]]
        self.traces.append(line(ends, [target * self.scale] * 2, theme.UNSURE_INK, 1.5, "dashdot"))
        text = f"<b>Target {words.rate(target, self.top, self.counts.counted)}</b>"
        along, anchor = self._clearest_spot(target)
        placing = {"xref": "x domain", "yanchor": anchor, **BACKING, "bgcolor": "white"}
        self.labels.append(label(text, along, target * self.scale, theme.UNSURE_INK, **placing))

    def _clearest_spot(self, rate: float) -> tuple[float, str]:
        """For a label on the line at this rate: how far along, and its anchor, where it covers fewest dots."""
        x, room = positions(self.drawn), (self.top - self.bottom) * _LABEL_HEIGHT
        dots_along, dots_above = (x - x[0]) / max(x[-1] - x[0], 1), self.drawn.rates - rate
        beside = {"bottom": (dots_above > 0) & (dots_above < room), "top": (dots_above < 0) & (dots_above > -room)}
        anchors = ["bottom", "top"] if rate - room > self.bottom else ["bottom"]
        spots = [(along, anchor) for along in (0.35, 0.25, 0.45, 0.55, 0.65) for anchor in anchors]
        return min(spots, key=lambda spot: np.sum(beside[spot[1]] & (np.abs(dots_along - spot[0]) < _LABEL_ROOM)))

    def add_changes(self, trend: Trend, judged: bool = True) -> None:
        """Named above the plot from the latest back, as far as there is room."""
        counts, x, last_named = trend.counts, positions(trend.counts, -0.5), np.inf
        for change in reversed(trend.changes):
            colour = (theme.WORSE if change.rises else theme.BETTER) if judged else theme.NEUTRAL
            name = "drift" if change.gradual else theme.plain(counts.name(change.index), 24, 1)
            text, along = f"{'▲' if change.rises else '▼'} {name}", place(self.drawn, x[change.index])
            has_room = last_named - along > 0.02 + len(text) * 0.012
            last_named = along if has_room else last_named
            if not change.gradual:
                self.add_marker(float(x[change.index]), text if has_room else "", colour)
            elif has_room:
                self.labels.append(label(text, x[change.index], 1, colour, yref="y domain", yanchor="bottom"))


def rate_plot(counts: Counts, *levels: float, drawn: Counts | None = None) -> RatePlot:
    """An axis that holds the levels and nearly all periods, so that one wild period cannot flatten the rest."""
    drawn = drawn or counts
    rates = drawn.rates
    ceiling = 2 * max(*levels, float(np.quantile(rates, 0.95))) or 1.0
    top = max(*levels, min(float(rates.max()), ceiling)) or 0.01
    lowest = min(*levels, float(rates.min()))
    # From zero, unless everything happens in a narrow band far above it.
    bottom = max(0.0, lowest - (top - lowest or 0.01) * 0.3) if lowest > 0.8 * top else 0.0
    return RatePlot(counts, bottom, min(counts.sampling.ceiling, bottom + (top - bottom) * HEADROOM), drawn)


def plot_for(trend: Trend, *levels: float, drawn: Counts | None = None) -> RatePlot:
    bands = [edge for stage in trend.stages for edge in (stage.level.estimate.low, stage.level.estimate.high)]
    return rate_plot(trend.counts, *bands, *levels, drawn=drawn)


def stage_colours(trend: Trend) -> list[str]:
    """By where things stood in each stage. A level that has held for months is no longer news."""
    colours = {"worse": theme.WORSE, "better": theme.BETTER}
    found = [theme.NEUTRAL, *(colours.get(standing.outcome, theme.NEUTRAL) for standing in trend.standings)]
    return [*found[:-1], theme.NEUTRAL] if trend.is_long_held else found
