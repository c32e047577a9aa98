"""Pieces that several retest charts share."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from qcanalysis.present import frame, theme
from qcanalysis.retest.models.modes import Mode
from qcanalysis.retest.wording import KINDS, kind

Part = dict[str, Any]

LABEL_WIDTH = 190  # pixels
LABEL_SIZE = 13
MOST_ROWS = 12  # as many as stay readable on a slide; tables have the rest
PERCENT = {"tickformat": ".0%", "range": [-0.03, 1.03], "dtick": 0.25}
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "x", "star")

_WORD = re.compile(r"[^\W_]{1,14}[\W_]*|[\W_]+")  # with what follows it; a longer one is taken in pieces


def colour(mode: Mode) -> str:
    return theme.TONE_COLOURS[KINDS[kind(mode)][1]]


def mode_labels(modes: Iterable[Mode], width: int = LABEL_WIDTH, lines: int = 2) -> dict[Mode, str]:
    modes = list(modes)
    return dict(zip(modes, labels([mode.name for mode in modes], width, lines), strict=True))


def labels(names: Sequence[str], width: int = LABEL_WIDTH, lines: int = 2) -> list[str]:
    """Ready for Plotly. A name that is too long keeps the words that tell it from the others."""
    split = {name: _WORD.findall(name) for name in names}
    shown = {name: _shortened(name, own, split.values(), width, lines) for name, own in split.items()}
    for label, count in Counter(shown.values()).items():
        alike = [name for name in shown if shown[name] == label] if count > 1 else []
        shown |= {name: f"{label} ({number})" for number, name in enumerate(alike, 1)}
    return [shown[name] for name in names]


def _shortened(name: str, own: list[str], others: Iterable[list[str]], width: int, lines: int) -> str:
    """The first words to be kept are those at which another name departs from this one, then the opening words."""

    def wrapped(kept: set[int], most: int) -> list[str]:
        text = "".join(word if at in kept else "…" for at, word in enumerate(own))
        return frame.wrap(re.sub(r" ?…+", "…", text), width, LABEL_SIZE, most)

    if len(best := frame.wrap(name, width, LABEL_SIZE, lines + 1)) > lines:
        telling = {at for other in others for at in _first_difference(own, other)}
        rest = sorted({*range(len(own))} - telling, key=lambda at: (at > 0, at + 1 not in telling, at))
        order = [*sorted(telling, reverse=True), *rest]
        kept = set(order[:1])
        for at in order[1:]:
            if len(wrapped(kept | {at}, lines + 1)) <= lines:
                kept.add(at)
            elif at and not telling & {at, at + 1}:
                break
        best = wrapped(kept, lines)
    return "<br>".join(map(theme.plain, best))


def _first_difference(words: list[str], other: list[str]) -> list[int]:
    return [at for at, (one, two) in enumerate(zip(words, [*other, ""], strict=False)) if one != two][:1]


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
