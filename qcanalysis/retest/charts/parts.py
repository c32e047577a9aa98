"""Pieces that several retest charts share."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from qcanalysis.present import frame, theme
from qcanalysis.retest.models.modes import Mode
from qcanalysis.retest.wording import TONES, kind

Part = dict[str, Any]

LABEL_WIDTH = 190  # pixels
MOST_ROWS = 40
PERCENT = {"tickformat": ".0%", "range": [-0.03, 1.03], "dtick": 0.25}
KEY_ABOVE = {
    "showlegend": True,
    "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "traceorder": "normal", "itemclick": False},
    "margin": {"t": 32},
}
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "x", "star")


def colour(mode: Mode) -> str:
    return theme.TONE_COLOURS[TONES[kind(mode)]]


def label(text: str, width: int = LABEL_WIDTH, lines: int = 2) -> str:
    """Cut in the middle if too long, as names often differ only at the end."""
    kept = min(len(text), 200)
    short = text
    while len(wrapped := frame.wrap(short, width, 13, most=lines + 1)) > lines:
        kept -= 2
        short = f"{text[: kept - kept // 3]}…{text[len(text) - kept // 3 :]}"
    return "<br>".join(map(theme.plain, wrapped))


def row_axis(labels: Sequence[str]) -> Part:
    """A row per label, the first on top. Rows are numbered, so that a label such as 007 stays text."""
    return {
        "tickvals": list(range(len(labels))),
        "ticktext": list(labels),
        "range": [len(labels) - 0.5, -0.5],
        "tickfont": {"size": 13},
        "ticklabelstandoff": 8,
        "showgrid": False,
    }


def beside(axis: Part) -> tuple[Part, Part]:
    """An axis of text on the right, for which Plotly makes room, and the empty trace that has it drawn."""
    anchor = {"type": "scatter", "x": [None], "y": [None], "yaxis": "y2", "showlegend": False}
    return axis | {"overlaying": "y", "side": "right", "automargin": True, "zeroline": False}, anchor


def rows_height(labels: Sequence[str], row: int = 28, rest: int = 60) -> int:
    return max(200, rest + len(labels) * max(row, 36 if any("<br>" in text for text in labels) else 0))


def spread(heights: Sequence[float], gap: float) -> list[float]:
    """Places between 0 and 1 near these heights, at least `gap` apart and in the same order."""
    order, steps = np.argsort(heights, kind="stable"), gap * np.arange(len(heights))
    lifted = np.maximum.accumulate(np.asarray(heights)[order] - steps)
    return (np.minimum(lifted, 1 - steps[-1]) + steps)[np.argsort(order)].tolist()


def attempt_axis(first: int, last: int) -> Part:
    return {"tickvals": list(range(first, last + 1, 1 + last // 11)), "tickangle": 0}


def heading(text: str, axis: str) -> Part:
    """A panel's title. `axis` is the suffix of its axes."""
    place = {"xref": f"x{axis} domain", "yref": f"y{axis} domain", "x": 0, "y": 1, "xanchor": "left"}
    return {"text": text, "yanchor": "bottom", "showarrow": False, "align": "left", "font": {"size": 13}, **place}
