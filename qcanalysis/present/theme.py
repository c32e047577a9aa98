"""The one look of every chart. A colour has one meaning, and the set also reads in grey and with colour blindness."""

import html
import textwrap
from typing import Any

import plotly.graph_objects as go

from qcanalysis.estimates import Counted
from qcanalysis.present.section import Tone
from qcanalysis.present.words import printable, rate_unit

WORSE = "#B3400C"
BETTER = "#1B7FB8"
UNSURE = "#D9A02B"
NEUTRAL = "#46566B"
MUTED = "#A3AEBC"
GRID = "#E7EBF0"
INK = "#1B2533"
SOFT_INK = "#5B6878"
UNSURE_INK = "#8A5A00"  # UNSURE is too pale for text
ACCENT = "#24466E"  # headings and buttons; never data
SYSTEM_FONT = "Segoe UI, Helvetica, Arial, sans-serif"
FONT = f"Source Sans, {SYSTEM_FONT}"  # Streamlit's own comes first

TONE_COLOURS: dict[Tone, str] = {"worse": WORSE, "better": BETTER, "neutral": NEUTRAL, "unsure": UNSURE}

_AXIS = {
    "automargin": True,
    "zeroline": False,
    "gridcolor": GRID,
    "linecolor": MUTED,
    "title": {"standoff": 8, "font": {"size": 14, "color": SOFT_INK}},
}
TEMPLATE = {
    "layout": {
        "font": {"family": FONT, "size": 14, "color": INK},
        "paper_bgcolor": "white",
        "plot_bgcolor": "white",
        "colorway": [NEUTRAL],
        "showlegend": False,
        "xaxis": {**_AXIS, "showgrid": False, "showline": True, "ticks": "outside", "tickcolor": MUTED},
        "yaxis": _AXIS,
    }
}


def figure(traces: list[dict[str, Any]], **layout: Any) -> go.Figure:
    """A figure from plain, fully nested dicts. Plotly's validation takes longer than the analysis, so tests do that."""
    return go.Figure({"data": traces, "layout": {"template": TEMPLATE, **layout}}, _validate=False)


def faded(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def plain(text: str, width: int = 0, lines: int = 2) -> str:
    """A user's text made inert for Plotly, and wrapped to `width` characters if given."""
    parts = textwrap.wrap(text, width, break_on_hyphens=False) if width else [text]
    if len(parts) > lines:  # textwrap's own max_lines would drop the whole of a long part number
        parts[lines - 1 :] = [parts[lines - 1][: width - 1] + "…"]
    return "<br>".join(html.escape(printable(part), quote=False) for part in parts)


def rate_axis(largest: float, counted: Counted = "units") -> tuple[float, dict[str, Any]]:
    """The factor to plot rates by, and the axis settings that print them in their unit."""
    scale, unit = rate_unit(largest, counted)
    shown = "all" if counted == "units" else "last"  # "per unit" is too long for every tick
    return scale, {"ticksuffix": unit.removesuffix(" units"), "showticksuffix": shown, "tickformat": ",~f"}
