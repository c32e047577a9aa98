"""A line of news above the page, with any buttons that go with it."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from qcanalysis.present.section import Tone
from qcanalysis.ui.state.visits import Visit
from qcanalysis.ui.widgets.text import escape, write


@contextmanager
def box(name: str, tone: Tone, text: str) -> Iterator[None]:
    with st.container(key=f"notice-{tone}-{name}", horizontal=True, vertical_alignment="center"):
        write("body", text)
        yield


def show(name: str, tone: Tone, text: str) -> None:
    with box(name, tone, text):
        pass


def show_latest(visit: Visit, page: str) -> None:
    if not (notice := visit.notice):
        return
    if notice.page not in (None, page):
        visit.notice = None
        return
    notice.page = page
    with box("news", notice.tone, notice.text):
        for place, (label, action) in enumerate(notice.actions):
            st.button(escape(label), key=f"action:{place}", on_click=action, size="small")
        if notice.tools:
            notice.tools()
        st.button("Close", key="icon-close", on_click=visit.close_notice, type="tertiary", icon=":material/close:")
