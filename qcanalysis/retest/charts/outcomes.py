"""Which modes fail most, and what becomes of their units."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

from qcanalysis.present import theme, words
from qcanalysis.retest import wording
from qcanalysis.retest.charts import parts
from qcanalysis.retest.models.modes import Mode

Bar = tuple[str, float, str, str]  # a label ready for Plotly, a length, the text beside it, and a colour

ROOM_FOR_A_FIGURE = 0.05  # of the longest bar
_FILLS = {
    "Never passed": theme.WORSE,
    "Passed after repair": theme.UNSURE,
    "Passed untouched": theme.faded(theme.BETTER, 0.35),
    "Open": theme.NEUTRAL,
    "Unclear": theme.MUTED,
}


def pareto(modes: Sequence[Mode], most: int) -> tuple[go.Figure, int, list[Mode]]:
    """The commonest modes and the one that loses most. The rest share a row, or are returned if it would dwarf all."""
    ranked = sorted((mode for mode in modes if mode.units), key=lambda mode: -mode.units)
    room = most if len(ranked) <= most else most - 1
    chosen = list(dict.fromkeys([modes[0], *ranked]))[:room]
    shown, rest = [mode for mode in ranked if mode in chosen], [mode for mode in ranked if mode not in chosen]
    rows = [(label, mode.outcomes, wording.label(mode)) for mode, label in parts.mode_labels(shown).items()]
    left_out = rest if sum(mode.units for mode in rest) > 1.5 * ranked[0].units else []
    if rest and not left_out:
        rows.append((f"{len(rest):,} other modes", np.sum([mode.outcomes for mode in rest], axis=0), ""))
    labels, outcomes = [row[0] for row in rows], np.array([row[1] for row in rows])
    texts = [f"<b>{count.sum():,}</b>  {verdict}" for _, count, verdict in rows]
    return _stacked(labels, outcomes, texts), parts.rows_height(labels, rest=40), left_out


def _stacked(labels: list[str], outcomes: NDArray[np.int64], texts: list[str]) -> go.Figure:
    endings = {name: counts for name in _FILLS if (counts := outcomes[:, wording.ENDINGS[name]].sum(1)).any()}
    right, anchor = parts.beside(parts.row_axis(texts))
    return theme.figure(
        [*(_stack(name, counts, longest=outcomes.sum(1).max()) for name, counts in endings.items()), anchor],
        barmode="stack",
        bargap=max(0.25, 1 - len(labels) / 5),
        xaxis={"visible": False},
        yaxis=parts.row_axis(labels),
        yaxis2=right,
        **parts.key_above({name: parts.mark("■", _FILLS[name]) for name in endings}),
    )


def _stack(name: str, counts: NDArray[np.int64], longest: int) -> parts.Part:
    dark = _FILLS[name] in (theme.WORSE, theme.NEUTRAL)
    return {
        "type": "bar",
        "orientation": "h",
        "name": name,
        "x": counts.tolist(),
        "y": list(range(len(counts))),
        "marker": {"color": _FILLS[name]},
        "text": [words.count(count) if count >= ROOM_FOR_A_FIGURE * longest else "" for count in counts],
        "textposition": "inside",
        "insidetextanchor": "middle",
        "textangle": 0,
        "textfont": {"size": parts.LABEL_SIZE, "color": "white" if dark else theme.INK},
        "hoverinfo": "x+name",
    }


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
