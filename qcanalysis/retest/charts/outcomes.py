"""Which modes fail most, and what becomes of their units."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

from qcanalysis.present import theme, words
from qcanalysis.retest import wording
from qcanalysis.retest.charts import parts
from qcanalysis.retest.models.histories import Outcome
from qcanalysis.retest.models.modes import Mode

Bar = tuple[str, float, str, str]  # a label ready for Plotly, a length, the text beside it, and a colour

_FILLS = {
    Outcome.SCRAPPED: (theme.WORSE, ""),
    Outcome.LEFT: (theme.WORSE, "/"),
    Outcome.PASSED_LATE: (theme.UNSURE, "."),
    Outcome.RECOVERED: (theme.faded(theme.BETTER, 0.45), ""),
    Outcome.OPEN: (theme.NEUTRAL, "x"),
    Outcome.UNKNOWN: (theme.MUTED, "\\"),
}


def pareto(modes: Sequence[Mode], most: int) -> tuple[go.Figure, int, list[Mode]]:
    """The commonest modes and the one that loses most. The rest share a row, or are returned if it would dwarf all."""
    ranked = sorted((mode for mode in modes if mode.units), key=lambda mode: -mode.units)
    room = most if len(ranked) <= most else most - 1
    chosen = list(dict.fromkeys([modes[0], *ranked]))[:room]
    shown, rest = [mode for mode in ranked if mode in chosen], [mode for mode in ranked if mode not in chosen]
    rows = [(parts.label(mode.name), mode.outcomes, wording.label(mode)) for mode in shown]
    left_out = rest if sum(mode.units for mode in rest) > 1.5 * ranked[0].units else []
    if rest and not left_out:
        rows.append((f"{len(rest):,} other modes", np.sum([mode.outcomes for mode in rest], axis=0), ""))
    labels, outcomes = [row[0] for row in rows], np.array([row[1] for row in rows])
    texts = [f"<b>{count.sum():,}</b>  {verdict}" for _, count, verdict in rows]
    return _stacked(labels, outcomes, texts), parts.rows_height(labels, rest=40), left_out


def _stacked(labels: list[str], outcomes: NDArray[np.int64], texts: list[str]) -> go.Figure:
    right, anchor = parts.beside(parts.row_axis(texts))
    return theme.figure(
        [*_stacks(outcomes), anchor],
        barmode="stack",
        bargap=max(0.25, 1 - len(labels) / 5),
        xaxis={"visible": False},
        yaxis=parts.row_axis(labels),
        yaxis2=right,
        **parts.KEY_ABOVE,
    )


def _stacks(outcomes: NDArray[np.int64]) -> list[parts.Part]:
    roomy = 0.05 * outcomes.sum(1).max()
    return [
        {
            "type": "bar",
            "orientation": "h",
            "name": wording.OUTCOMES[outcome],
            "x": outcomes[:, outcome].tolist(),
            "y": list(range(len(outcomes))),
            "marker": {"color": fill, "pattern": {"shape": pattern, "size": 5, "solidity": 0.5}},
            "text": [words.count(n) if n >= roomy and not pattern else "" for n in outcomes[:, outcome]],
            "textposition": "inside",
            "insidetextanchor": "middle",
            "textangle": 0,
            "textfont": {"size": 13, "color": "white" if fill == theme.WORSE else theme.INK},
            "hoverinfo": "x+name",
        }
        for outcome, (fill, pattern) in _FILLS.items()
        if outcomes[:, outcome].any()
    ]


def bars(rows: Sequence[Bar], full: float = 0) -> tuple[go.Figure, int]:
    """Each bar lies on a pale track that leads to its text, and is `full` long, or as long as the longest bar."""
    labels, lengths, texts, colours = (list(column) for column in zip(*rows, strict=True))
    full = full or max(lengths) or 1
    bar = {"type": "bar", "orientation": "h", "y": list(range(len(rows))), "hoverinfo": "skip"}
    track = bar | {"x": [full] * len(rows), "marker": {"color": theme.faded(theme.GRID, 0.5)}}
    right, anchor = parts.beside(parts.row_axis(texts))
    figure = theme.figure(
        [track, bar | {"x": lengths, "marker": {"color": colours}}, anchor],
        barmode="overlay",
        bargap=max(0.3, 1 - len(rows) / 6),
        xaxis={"visible": False, "range": [0, full]},
        yaxis=parts.row_axis(labels),
        yaxis2=right,
    )
    return figure, parts.rows_height(labels, rest=40)
