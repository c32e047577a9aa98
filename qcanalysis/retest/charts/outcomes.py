"""Which modes fail most, and what becomes of their units."""

from collections.abc import Sequence

import plotly.graph_objects as go

from qcanalysis.present import theme, words
from qcanalysis.retest import wording
from qcanalysis.retest.charts import parts
from qcanalysis.retest.models.modes import Mode
from qcanalysis.retest.models.outcomes import Outcomes, add_outcomes

Bar = tuple[str, float, str, str]  # a label ready for Plotly, a length, the text beside it, and a colour

ROOM_FOR_A_FIGURE = 0.05  # of the longest bar
LONGEST_REST = 1.5  # times the longest mode: a longer bar for all the other modes would squash the rest
_FILLS = {
    "Never passed": theme.WORSE,
    "Passed after repair": theme.UNSURE,
    "Passed untouched": theme.faded(theme.BETTER, 0.35),
    "Open": theme.NEUTRAL,
    "Unclear": theme.MUTED,
}


def pareto(modes: Sequence[Mode], most: int) -> tuple[go.Figure, int, list[Mode]]:
    """The figure, its height, and the modes that it leaves out.

    It has the commonest modes and the one that loses most. The rest share a row, unless that would dwarf the others.
    """
    ranked = sorted((mode for mode in modes if mode.units), key=lambda mode: -mode.units)
    room = most if len(ranked) <= most else most - 1
    chosen = list(dict.fromkeys([modes[0], *ranked]))[:room]
    shown, rest = [mode for mode in ranked if mode in chosen], [mode for mode in ranked if mode not in chosen]
    labels, outcomes = list(parts.mode_labels(shown).values()), [mode.outcomes for mode in shown]
    texts = [f"<b>{mode.units:,}</b>  {wording.label(mode)}" for mode in shown]
    others = add_outcomes(mode.outcomes for mode in rest)
    if 0 < others.total <= LONGEST_REST * ranked[0].units:
        labels.append(f"{len(rest):,} other modes")
        outcomes.append(others)
        texts.append(f"<b>{others.total:,}</b>")
        rest = []
    return _stacked(labels, outcomes, texts), parts.rows_height(labels, rest=40), rest


def _stacked(labels: list[str], outcomes: list[Outcomes], texts: list[str]) -> go.Figure:
    rows, longest = [wording.endings(each) for each in outcomes], max(each.total for each in outcomes)
    endings = {name: [row[name] for row in rows] for name in _FILLS if any(row[name] for row in rows)}
    right, anchor = parts.beside(parts.row_axis(texts))
    return theme.figure(
        [*(_stack(name, counts, longest) for name, counts in endings.items()), anchor],
        barmode="stack",
        bargap=max(0.25, 1 - len(labels) / 5),
        xaxis={"visible": False},
        yaxis=parts.row_axis(labels),
        yaxis2=right,
        **parts.key_above({name: parts.mark("■", _FILLS[name]) for name in endings}),
    )


def _stack(name: str, counts: list[int], longest: int) -> parts.Part:
    dark = _FILLS[name] in (theme.WORSE, theme.NEUTRAL)
    return {
        "type": "bar",
        "orientation": "h",
        "name": name,
        "x": counts,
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
