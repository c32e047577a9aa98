"""A briefing on a page: its lead across the top, then its lists beside its charts and table."""

import html
from collections.abc import Callable
from dataclasses import replace

import streamlit as st

from qcanalysis.export import markup
from qcanalysis.present.section import Briefing, FindingList, Section
from qcanalysis.ui.widgets import browser, display
from qcanalysis.ui.widgets.text import write

LISTS_SHARE = 0.54  # of the page's width
NARROWEST, NARROWEST_WITH_TABLE = 700, 950  # in pixels: for two columns, and for a table in one of them
WIDE_CHART_HEIGHT = 280


def show(briefing: Briefing, tools: Callable[[], object] | None = None) -> None:
    """`tools` draws controls, which stand beside the verdict."""
    lead = briefing.lead
    with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
        display.show_open(Section(lead.key, lead.title, lead.verdict))
        if tools:
            tools()
    display.show_open(Section(lead.key, "", figures=lead.figures))
    with st.container(key="briefing", gap="xsmall"):
        if briefing.lists:
            _show_columns(briefing, browser.page_size().width)
        else:
            charts = tuple(replace(chart, height=WIDE_CHART_HEIGHT) for chart in lead.charts)
            display.show_open(Section(lead.key, "", charts=charts, tables=lead.tables, notes=lead.notes))


def _show_columns(briefing: Briefing, width: int) -> None:
    lead, lists, beside = briefing.lead, briefing.lists, width >= NARROWEST
    left, right = st.columns([LISTS_SHARE, 1 - LISTS_SHARE]) if beside else (st.container(), st.container())
    with left.container(gap="xsmall"):
        for place, listed in enumerate(lists):
            _show_list(listed, linked=not place or listed.page != lists[place - 1].page)
        if lead.notes:
            write("note", *lead.notes)
    with right.container(gap="xsmall"):
        for chart in lead.charts:
            display.show_small(chart, round(width * (1 - LISTS_SHARE)) if beside else width)
    with right if width >= NARROWEST_WITH_TABLE else st.container():
        for table in lead.tables:
            display.show_table(table)


def _show_list(listed: FindingList, linked: bool) -> None:
    with st.container(gap="xxsmall"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.html(f'<h3 class="qc-list-title">{html.escape(listed.title)}</h3>')
            if listed.page and linked:
                browser.link(listed.page, "{}")
        st.html(markup.PARTS.findings(listed.findings, on_page=True))
