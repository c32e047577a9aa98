"""With several saved lines: a row for each, with its state, its trend and its top problem."""

import base64
from collections.abc import Sequence
from datetime import date
from html import escape as as_html

import streamlit as st

from qcanalysis.analysis import Analysis
from qcanalysis.lines.line import Line
from qcanalysis.overview.glance import Glance, glance
from qcanalysis.present import theme, words
from qcanalysis.reading.errors import InputError
from qcanalysis.settings.daily import daily_settings
from qcanalysis.ui.state import session
from qcanalysis.ui.state.cache import SHELVES
from qcanalysis.ui.state.visits import Focus, Visit
from qcanalysis.ui.widgets.text import escape, write

SPARK_WIDTH, SPARK_HEIGHT, SPARK_MARGIN = 150, 44, 4
_URGENCY = ("worse", "unsure", "neutral", "better")


def show(visit: Visit) -> None:
    rows = [(line, _glance_at(line)) for line in visit.lines.values()]
    write("page-title", "Your lines")
    for line, seen in sorted(rows, key=lambda row: _URGENCY.index(row[1].tone)):
        with st.container(key=f"line-{seen.tone}-{line.id}", horizontal=True, wrap=False):
            with st.container(width=250, gap=None):
                focus = Focus("line", line.id)
                st.button(
                    escape(line.name), f"open:{line.id}", on_click=visit.switch_to, args=(focus,), type="tertiary"
                )
                write("note", *filter(None, [seen.freshness, _folder_trouble(visit, line)]))
            st.html(_row(seen))


def _glance_at(line: Line) -> Glance:
    if not line.files:
        return Glance("No files yet", "neutral", "", None, (), "")
    files = session.files_of_line(line)
    try:
        workspace = session.open_files(files, line.settings, SHELVES.shelf(files.key))
        if isinstance(workspace, InputError):
            return _unreadable(workspace)
        defects = workspace.defects()
        analysis = workspace.cached(
            Analysis, workspace.records, workspace.view, defects, None if defects else workspace.retests()
        )
        return workspace.cached(glance, analysis, daily_settings(line.settings), date.today())
    except InputError as error:
        return _unreadable(error)


def _unreadable(error: InputError) -> Glance:
    return Glance("No results", "unsure", "", None, (), str(error))


def _folder_trouble(visit: Visit, line: Line) -> str:
    look = visit.looks.get(line.id)
    if look and look.trouble:
        return "Its folder cannot be read"
    return f"{words.how_many(len(look.unread), 'file')} in its folder not added" if look and look.unread else ""


def _row(seen: Glance) -> str:
    state = f"<div><b>{as_html(seen.state)}</b><p>{as_html(seen.top_problem)}</p></div>"
    parts = (seen.figure.label, seen.figure.value, seen.figure.detail) if seen.figure else ("", "", "")
    figure = "<span>{}</span><b>{}</b><span>{}</span>".format(*map(as_html, parts))
    return f'<div class="qc-glance">{state}<div class="qc-latest">{figure}</div>{_sparkline(seen.trend)}</div>'


def _sparkline(values: Sequence[float]) -> str:
    """As a picture, because Streamlit strips drawings from HTML."""
    if len(values) < 2:
        return "<div></div>"
    # Never zoomed in beyond the size of the loss itself, or a calm line's noise would look like trouble.
    loss = 1 - min(values) if 0.5 < min(values) <= max(values) <= 1 else max(values)
    spread = max(max(values) - min(values), loss) or 1
    low = (min(values) + max(values) - spread) / 2
    width, height = SPARK_WIDTH - 2 * SPARK_MARGIN, SPARK_HEIGHT - 2 * SPARK_MARGIN
    points = [
        (SPARK_MARGIN + width * place / (len(values) - 1), SPARK_MARGIN + height * (1 - (value - low) / spread))
        for place, value in enumerate(values)
    ]
    drawing = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{SPARK_WIDTH}" height="{SPARK_HEIGHT}">'
        f'<polyline points="{" ".join(f"{x:.1f},{y:.1f}" for x, y in points)}" fill="none" stroke="{theme.NEUTRAL}"/>'
        f'<circle cx="{points[-1][0]:.1f}" cy="{points[-1][1]:.1f}" r="3" fill="{theme.NEUTRAL}"/></svg>'
    )
    source = "data:image/svg+xml;base64," + base64.b64encode(drawing.encode()).decode()
    return f'<img src="{source}" alt="The trend of the last {len(values)} periods">'
