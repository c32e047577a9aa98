"""Pieces that several retest charts share."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from qcanalysis.present import theme
from qcanalysis.present.labels import fit_names
from qcanalysis.retest.models.modes import Mode
from qcanalysis.retest.wording import KINDS, kind

Part = dict[str, Any]

LABEL_WIDTH = 190  # pixels
LABEL_SIZE = 13
MOST_ROWS = 12  # as many as stay readable on a slide; tables have the rest
PERCENT = {"tickformat": ".0%", "range": [-0.03, 1.03], "dtick": 0.25}
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "x", "star")


def colour(mode: Mode) -> str:
    return theme.TONE_COLOURS[KINDS[kind(mode)][1]]


def mode_labels(modes: Iterable[Mode], width: int = LABEL_WIDTH, lines: int = 2) -> dict[Mode, str]:
    modes = list(modes)
    return dict(zip(modes, labels([mode.name for mode in modes], width, lines), strict=True))


def labels(names: Sequence[str], width: int = LABEL_WIDTH, lines: int = 2) -> list[str]:
    """Ready for Plotly."""
    return ["<br>".join(map(theme.plain, name)) for name in fit_names(names, width, LABEL_SIZE, lines)]


def key_above(entries: Mapping[str, str]) -> Part:
    """A key on one line, from the mark of each name. A legend would wrap in a narrow window, and run into the title."""
    text = "    ".join(f"{mark} {name}" for name, mark in entries.items())
    place = {"xref": "paper", "yref": "paper", "x": 0.5, "y": 1, "xanchor": "center", "yanchor": "bottom"}
    return {
        "annotations": [{"text": text, "showarrow": False, "font": {"size": LABEL_SIZE}, **place}],
        "margin": {"t": 28},
    }


def mark(symbol: str, colour: str) -> str:
    return f'<span style="color:{colour}">{symbol}</span>'


def row_axis(labels: Sequence[str]) -> Part:
    """A row per label, the first on top. Rows are numbered, so that a label such as 007 stays text."""
    return {
        "tickvals": list(range(len(labels))),
        "ticktext": list(labels),
        "range": [len(labels) - 0.5, -0.5],
        "tickfont": {"size": LABEL_SIZE},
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
    return {
        "text": text,
        "yanchor": "bottom",
        "showarrow": False,
        "align": "left",
        "font": {"size": LABEL_SIZE},
        **place,
    }
