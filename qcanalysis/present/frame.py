"""A chart made to stand alone: its finding above it and its source below, wrapped to the size at which it is shown."""

import functools
import math
import re
import unicodedata
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from qcanalysis.present import theme
from qcanalysis.present.section import SAMPLE_MARK, Chart, Stamp

PICTURE_HEIGHT = 540  # at which 14-pixel text becomes 14 points on a slide
EDGE = 6
LEAST_PLOT_HEIGHT = 30
LINE_SPACING = 1.3  # Plotly's own
ENTRY_WIDTH = 50  # of the footer's invisible legend entry
TICK_EMS = {"upright": 2.2, "date": 5.5, "number": 2.6}  # the least room for a tick along its axis, in font sizes

Figure = dict[str, Any]


class TextSizes(NamedTuple):
    title: int
    labels: int
    footer: int


PAGE = TextSizes(17, 14, 12)
SMALL = TextSizes(13, 12, 9)
PICTURE = TextSizes(22, 15, 12)
UNTITLED = TextSizes(0, 14, 11)  # for a slide, which has a title of its own


def framed(chart: Chart, width: int, height: int | None = None, text: TextSizes = PAGE, corner: int = 0) -> Figure:
    """The whole figure, as high as its text needs unless given. `corner` pixels stay free at the bottom right."""
    layout = dict(chart.plain_figure["layout"])
    lines = _title_lines(chart, width - 2 * EDGE, text.title) if text.title else []
    title_height = round(len(lines) * text.title * LINE_SPACING) + EDGE
    footer, footer_height = _footer(chart.stamp, width - max(corner, ENTRY_WIDTH), text.footer)
    watermarks = [_WATERMARK] if chart.stamp.sample and text != SMALL else []
    height = height or chart.height + title_height + footer_height
    margin = {"l": EDGE, "r": 16, "t": text.labels - 6, "b": 0 if text == SMALL else EDGE} | layout.get("margin", {})
    layout |= _thinned_ticks(layout, width, height - title_height - footer_height, text.labels) | {
        "title": _title(lines, text.title, height),
        "font": {"size": text.labels} | layout.get("font", {}),
        "height": height,
        "margin": margin | {"t": margin["t"] + title_height},
        "minreducedheight": LEAST_PLOT_HEIGHT + footer_height,  # Plotly takes the footer off after this check
        "showlegend": True,
        "legend": {"visible": bool(layout.get("showlegend"))} | layout.get("legend", {}),
        "legend9": footer,
        "shapes": [*layout.get("shapes", ()), _FOOTER_ENTRY],
        "annotations": [*layout.get("annotations", ()), *watermarks],
    }
    return {**chart.plain_figure, "layout": layout}


def _thinned_ticks(layout: Figure, width: int, height: int, size: int) -> Figure:
    """Plotly draws as many ticks as an axis asks for, even where their labels then touch."""
    thinned = {}
    for name, axis in layout.items():
        if name[1:].startswith("axis") and "nticks" in axis:
            start, end = axis.get("domain", (0, 1))
            if name.startswith("y"):
                length, tick_ems = height, TICK_EMS["upright"]
            else:
                length, tick_ems = width, TICK_EMS["date" if axis.get("type") == "date" else "number"]
            room = (end - start) * length / size / tick_ems
            thinned[name] = axis | {"nticks": max(3, min(axis["nticks"], int(room)))}
    return thinned


def picture(chart: Chart, shape: float = 16 / 9, titled: bool = True, least_height: int = PICTURE_HEIGHT) -> Figure:
    """The figure at a fixed shape. A tall chart gets a larger canvas, so that its labels keep their room."""
    height = 9 * math.ceil(max(least_height, chart.height + (130 if titled else 40)) / 9)
    width, border = round(height * shape), 22 if titled else 0
    figure = framed(chart, width - 2 * border, height - 2 * border, PICTURE if titled else UNTITLED)
    figure["layout"] |= {"width": width - 2 * border, "meta": {"border": border}}
    # A picture cannot carry the page's font, and text measured in one font and drawn in another gets clipped.
    figure["layout"]["font"]["family"] = theme.SYSTEM_FONT
    return figure


def inset(chart: Chart, width: int, height: int) -> Figure:
    """A small picture with its title and source, to stand among other things on a slide."""
    figure = framed(chart, width, height, SMALL)
    figure["layout"] |= {"width": width, "meta": {"border": 0}}
    figure["layout"]["font"]["family"] = theme.SYSTEM_FONT
    return figure


def rows_of(charts: Iterable[Chart], can_share: Callable[[Chart], bool]) -> list[list[Chart]]:
    """The charts in order, one to a row, or two where neighbours can share."""
    rows: list[list[Chart]] = []
    for chart in charts:
        if rows and len(rows[-1]) == 1 and can_share(rows[-1][0]) and can_share(chart):
            rows[-1].append(chart)
        else:
            rows.append([chart])
    return rows


def room_on_page(chart: Chart, width: int) -> int:
    """The width to frame for on a page, whose font is narrower than `ems` assumes in all but East Asian scripts."""
    letters = set(chart.finding + chart.reading + chart.stamp.describe())
    return width if any(map(_is_wide, letters)) else round(width * 1.09)


def picture_name(chart: Chart) -> str:
    return chart.stamp.file_name(chart.key, "png")


def wrap(text: str, width: float, size: float, most: int = 4, breaks: str = " ") -> list[str]:
    """Lines no wider than `width` pixels, ending after `breaks` wherever that is possible."""
    lines, room = [""], width / size
    for piece in _pieces(" ".join(text.split()), room, (breaks, " ", "")):
        if lines[-1] and ems(lines[-1] + piece.rstrip()) > room:
            lines.append("")
        lines[-1] += piece
    if len(lines) > most:
        lines[most - 1 :] = [lines[most - 1][:-2] + "…"]
    return [line.strip() for line in lines if line.strip()]


def _pieces(text: str, room: float, breaks: tuple[str, ...]) -> list[str]:
    """Phrases, or the words of one that is too long for a line, or the letters of such a word."""
    if not breaks or ems(text) <= room:
        return [text]
    return [piece for part in re.split(f"(?<={breaks[0]})", text) for piece in _pieces(part, room, breaks[1:])]


def ems(text: str) -> float:
    """The width of text in font sizes, for the widest of the fonts that a viewer is likely to have."""
    return sum(map(_letter_ems, text))


def _is_wide(letter: str) -> bool:
    return unicodedata.east_asian_width(letter) in "WF"


@functools.cache
def _letter_ems(letter: str) -> float:
    if _is_wide(letter) or letter in "MW@%…—ЖШЩЮМжшщю":
        return 1.0
    if letter in " iljtfrI.,:;'|!()-·/":
        return 0.3
    return 0.85 if letter in "mw" else 0.72 if letter.isupper() else 0.56 if letter.isascii() else 0.62


def _title_lines(chart: Chart, width: int, size: int) -> list[str]:
    reading_size = max(11, round(size * 0.75))
    reading_style = f"font-size:{reading_size}px;color:{theme.SOFT_INK}"
    return [f"<b>{theme.plain(line)}</b>" for line in wrap(chart.finding, width, size * 1.04)] + [
        f'<span style="{reading_style}">{theme.plain(line)}</span>' for line in wrap(chart.reading, width, reading_size)
    ]


def _title(lines: list[str], size: int, height: int) -> dict[str, Any]:
    """Placed by its first baseline: Plotly's top anchor and automatic margin misplace a title of several lines."""
    place = {"x": 0, "xanchor": "left", "y": 1 - (EDGE + size * 0.9) / height, "yanchor": "bottom"}
    return {"text": "<br>".join(lines), "font": {"size": size}, "pad": {"l": 2}, **place}


def _footer(stamp: Stamp, width: int, size: int) -> tuple[dict[str, Any], int]:
    """A legend's title is the only text, besides the chart's title, that Plotly pins to the edge and makes room for."""
    lines = wrap(stamp.describe(), width, size, breaks=" · ")
    text = "<br>".join(map(theme.plain, lines))
    if stamp.sample:
        text = text.replace(SAMPLE_MARK, f'<b><span style="color:{theme.UNSURE_INK}">{SAMPLE_MARK}</span></b>', 1)
    legend = {
        "title": {"text": text, "side": "left", "font": {"size": size, "color": theme.SOFT_INK}},
        "font": {"size": 1},
        "orientation": "h",
        "bgcolor": "rgba(0,0,0,0)",
        "itemclick": False,
        "itemdoubleclick": False,
    }
    place = {"xref": "container", "x": 0, "xanchor": "left", "yref": "container", "y": 0, "yanchor": "bottom"}
    return legend | place, round(len(lines) * size * LINE_SPACING) + 2 * EDGE


# An invisible line, since a legend with no entry is not drawn.
_FOOTER_ENTRY = {
    "type": "line",
    "xref": "paper",
    "yref": "paper",
    "x0": 0,
    "x1": 0,
    "y0": 0,
    "y1": 0,
    "line": {"width": 0},
    "name": " ",
    "showlegend": True,
    "legend": "legend9",
}


_WATERMARK = {
    "text": "SAMPLE",
    "xref": "paper",
    "yref": "paper",
    "x": 0.5,
    "y": 0.5,
    "showarrow": False,
    "font": {"size": 48, "color": theme.faded(theme.INK, 0.05), "weight": 700},
}
