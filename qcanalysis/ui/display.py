"""Sections, charts and tables on a page."""

import functools
import itertools
from collections.abc import Callable, Iterable, Mapping

import plotly.graph_objects as go
import streamlit as st
from plotly.io.json import to_json_plotly

from qcanalysis.export import markup, workbook
from qcanalysis.present import frame
from qcanalysis.present.section import Chart, Finding, Section, Table
from qcanalysis.present.tables import print_table
from qcanalysis.ui import browser
from qcanalysis.ui.settings import Setting
from qcanalysis.ui.text import escape, write

__all__ = ["escape", "folded", "show", "show_all", "show_chart", "show_finding", "show_table", "show_technical", "tabs"]

WORKINGS = "How this was worked out"
TABLE_ROWS = 200
BUTTONS_WIDTH = 130  # Copy and Save PNG, in a chart's bottom right corner
NARROWEST_HALF = 400
GAP = 16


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
    labels = list(views)
    panels = st.tabs(labels, **Setting(key, default=labels[0]).bind(among=labels))
    for panel, draw in zip(panels, views.values(), strict=True):
        if panel.open:
            with panel:
                draw()


def show_chart(chart: Chart, share: float = 1.0) -> None:
    """`share` is the part of the page's width that the chart has, if it is in a column."""
    figure = frame.framed(chart, int(browser.page_width() * share) - 2 * GAP, corner=BUTTONS_WIDTH)
    with st.container(key=f"chart-{chart.key}", gap=None):
        st.plotly_chart(
            go.Figure(figure | {"layout": figure["layout"] | {"dragmode": False}}, _validate=False),
            theme=None,
            key=f"plot:{chart.key}",
            config={"displayModeBar": False, "showSendToCloud": False},
            alt=chart.finding,
        )
        st.html(markup.PARTS.picture_buttons(frame.picture_name(chart), to_json_plotly(frame.picture(chart)["layout"])))


def show_table(table: Table) -> None:
    with st.container(key=f"table-{table.key}", gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center"):
            write("table-title", table.title)
            if len(table.rows):
                st.download_button(
                    "Download",
                    functools.partial(workbook.of_tables, [table]),
                    file_name=f"{table.key}.xlsx",
                    mime=workbook.MIME,
                    key=f"download:{table.key}",
                    on_click="ignore",
                    type="tertiary",
                    icon=":material/download:",
                    size="small",
                )
        st.html(markup.PARTS.table(print_table(table, TABLE_ROWS)))


def show_finding(finding: Finding) -> None:
    with st.container(key=f"finding-{finding.verdict.tone}-{finding.chart.key}"):
        text, chart = st.columns(2, vertical_alignment="center")
        with text:
            st.html(markup.PARTS.finding(finding, copy=True))
            browser.link(finding.page, "See {}")
        with chart:
            show_chart(finding.chart, share=0.5)


def show_open(section: Section) -> None:
    """A section with no fold of its own, even if it is technical."""
    st.html(markup.PARTS.lead(section, copy=True))
    side_by_side = browser.page_width() >= 2 * NARROWEST_HALF
    for half, run in itertools.groupby(section.charts, lambda chart: chart.half and side_by_side):
        charts = list(run)
        while half and len(charts) > 1:
            for column in st.columns(2):
                with column:
                    show_chart(charts.pop(0), share=0.5)
        for chart in charts:
            show_chart(chart)
    for table in section.tables:
        show_table(table)
    for note in section.notes:
        write("note", note)
