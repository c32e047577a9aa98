"""Sections, charts and tables on a page."""

import functools
from collections.abc import Callable, Iterable, Mapping, Sequence

import streamlit as st
from plotly.io.json import to_json_plotly

from qcanalysis.export import markup, workbook
from qcanalysis.present import frame
from qcanalysis.present.section import Chart, Section, Stamp, Table
from qcanalysis.present.tables import print_table
from qcanalysis.settings.setting import Setting
from qcanalysis.ui.widgets import browser, controls
from qcanalysis.ui.widgets.text import escape, write

WORKINGS = "How this was worked out"
TABLE_ROWS = 200
BUTTONS_WIDTH = 130  # Copy and Save PNG, in a chart's bottom right corner
NARROWEST_HALF = 400
GAP = 16
ICONS_WIDTH = 60  # the same buttons on a small chart


def show(section: Section) -> None:
    if section.technical:
        folded(section.key, lambda: show_open(section), f"{WORKINGS}: {section.title[:1].lower()}{section.title[1:]}")
    else:
        show_open(section)


def show_all(sections: Iterable[Section]) -> None:
    """The sections in order, with the technical ones last, under one fold."""
    sections = tuple(sections)
    for section in sections:
        if not section.technical:
            show_open(section)
    if technical := [section for section in sections if section.technical]:
        show_technical(technical[0].key, lambda: technical)


def show_technical(key: str, build: Callable[[], Iterable[Section]]) -> None:
    """Sections under "How this was worked out", not even built until it is opened."""

    def draw() -> None:
        for section in build():
            show_open(section)

    folded(key, draw)


def folded(key: str, draw: Callable[[], object], label: str = WORKINGS) -> None:
    """A fold whose content runs only while it is open."""
    fold = st.expander(escape(label), key=f"fold:{key}", on_change="rerun")
    if fold.open:
        with fold:
            draw()


def tabs(key: str, views: Mapping[str, Callable[[], object]]) -> None:
    """Tabs of which only the open one runs. It is kept in the address under `key`."""
    panels = controls.tabs(Setting(key), list(views))
    for panel, draw in zip(panels, views.values(), strict=True):
        if panel.open:
            with panel:
                draw()


def _show_row(charts: Sequence[Chart]) -> None:
    """Side by side, and equally high."""
    width = browser.page_size().width // len(charts) - 2 * GAP

    def framed(chart: Chart, height: int | None = None) -> frame.Figure:
        return frame.framed(chart, frame.room_on_page(chart, width), height, corner=BUTTONS_WIDTH)

    if len(charts) == 1:
        _plot(charts[0], framed(charts[0]))
        return
    height = max(framed(chart)["layout"]["height"] for chart in charts)
    for chart, column in zip(charts, st.columns(len(charts)), strict=True):
        with column:
            _plot(chart, framed(chart, height))


def _plot(chart: Chart, figure: frame.Figure) -> None:
    with st.container(key=f"chart-{chart.key}", gap=None):
        st.html(markup.PARTS.live_chart(to_json_plotly(figure), figure["layout"]["height"], chart.finding))
        st.html(markup.PARTS.picture_buttons(frame.picture_name(chart), to_json_plotly(frame.picture(chart)["layout"])))


def set_table_source(stamp: Stamp) -> None:
    """Names the data behind this page's tables, for their downloads. A page calls it before it shows one."""
    st.session_state["table_source"] = stamp


def show_table(table: Table) -> None:
    stamp = st.session_state["table_source"]
    with st.container(key=f"table-{table.key}", gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center"):
            write("table-title", table.title)
            if len(table.rows):
                st.download_button(
                    "Download",
                    functools.partial(workbook.of_tables, [table], stamp),
                    file_name=stamp.file_name(table.key, "xlsx"),
                    mime=workbook.MIME,
                    key=f"download:{table.key}",
                    on_click="ignore",
                    type="tertiary",
                    icon=":material/download:",
                    size="small",
                )
        st.html(markup.PARTS.table(print_table(table, TABLE_ROWS)))


def show_small(chart: Chart, width: int) -> None:
    _plot(chart, frame.framed(chart, frame.room_on_page(chart, width - 2 * GAP), text=frame.SMALL, corner=ICONS_WIDTH))


def show_open(section: Section) -> None:
    """A section with no fold of its own, even if it is technical."""
    if section.title or section.verdict or section.figures:
        st.html(markup.PARTS.lead(section, on_page=True))
    side_by_side = browser.page_size().width >= 2 * NARROWEST_HALF
    for row in frame.rows_of(section.charts, lambda chart: chart.half and side_by_side):
        _show_row(row)
    for table in section.tables:
        show_table(table)
    if section.notes:
        write("note", *section.notes)
