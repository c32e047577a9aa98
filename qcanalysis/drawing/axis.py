"""The time axis that every chart of a trend shares."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qcanalysis.changes.counts import Counts
from qcanalysis.changes.naming import unusual
from qcanalysis.present import theme, words
from qcanalysis.present.section import Stamp
from qcanalysis.reading.records import DAY

Part = dict[str, Any]
_TICKS = 7
_DATE_FORMATS = [  # by the time between ticks, in milliseconds or months: hours, days and weeks, months, years
    {"dtickrange": [None, DAY - 1], "value": "%H:%M\n%-d %b"},
    {"dtickrange": [DAY, 23 * DAY], "value": "%-d %b"},
    {"dtickrange": [23 * DAY + 1, "M11"], "value": "%b %Y"},
    {"dtickrange": ["M12", None], "value": "%Y"},
]
BACKING = {"bgcolor": "rgba(255,255,255,0.82)", "borderpad": 0}  # legible over points, which still show through


def positions(counts: Counts, shift: float = 0.0) -> NDArray[np.float64]:
    """The middle of each period, moved by `shift` periods. Dates are true times, which Plotly takes as milliseconds."""
    if not counts.dated:
        return counts.slots.astype(float) + shift
    starts, ends = counts.starts.astype(float), counts.start_of(counts.slots + 1).astype(float)
    return starts + (ends - starts) * (0.5 + shift)


def edges(counts: Counts, periods: range) -> tuple[float, float]:
    return float(positions(counts, -0.5)[periods[0]]), float(positions(counts, 0.5)[periods[-1]])


def time_axis(counts: Counts, ticks: int = _TICKS) -> Part:
    span = [float(positions(counts, -0.7)[0]), float(positions(counts, 0.7)[-1])]
    if counts.dated and len(counts) > (ticks if counts.period == "week" else 2 * ticks):
        return {"type": "date", "range": span, "tickformatstops": _DATE_FORMATS, "nticks": ticks + 3, "tickangle": 0}
    marked = np.arange(0, len(counts), -(-len(counts) // ticks))
    names = [theme.plain(counts.name(int(index)), 14) for index in marked]
    named_by_start = counts.dated and counts.period in ("hour", "week")
    return {
        "range": span,
        "tickvals": positions(counts, -0.5 * named_by_start)[marked].tolist(),
        "ticktext": names,
        "tickangle": 0,
    }


def place(counts: Counts, position: float) -> float:
    """How far along the axis a position lies, from 0 to 1."""
    first, last = positions(counts, -0.7)[0], positions(counts, 0.7)[-1]
    return float((position - first) / (last - first))


def label(text: str, x: float, y: float, colour: str = theme.INK, size: int = 13, /, **placing: Any) -> Part:
    font = {"color": colour, "size": size}
    return {"text": text, "x": x, "y": y, "showarrow": False, "font": font, **placing}


def line(x: Any, y: Any, colour: str, width: float = 2, dash: str = "solid", /, **extra: Any) -> Part:
    style = {"color": colour, "width": width, "dash": dash} | extra.pop("style", {})
    return {"type": "scatter", "mode": "lines", "x": x, "y": y, "line": style, "hoverinfo": "skip", **extra}


def scoped(stamp: Stamp, counts: Counts, left_out: Sequence[int] = ()) -> Stamp:
    """With the dates and totals, and the unusual periods that the levels on the chart leave out."""
    span = [words.day_range(counts.when(0), counts.when(-1))] if counts.dated else []
    if span and counts.period in ("week", "month"):  # the data need not fill the first and last
        span = [f"weeks of {span[0]}" if counts.period == "week" else f"{counts.name(0)} – {counts.name(-1)}"]
    parts = [*span, counts.length(len(counts)), _tally(counts)]
    if left_out:
        their_tally = _tally(counts.take(np.array(left_out)))
        parts.append(f"levels leave out {unusual(counts, left_out, named=False)}: {their_tally}")
    return replace(stamp, scope=" · ".join(parts))


def _tally(counts: Counts) -> str:
    return words.tally(counts.defective.sum(), counts.inspected.sum(), counts.counted)
