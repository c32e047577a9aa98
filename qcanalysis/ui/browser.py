"""The dashboard's own code in the browser: its style, the copy and save buttons, and the page's measured width."""

import functools
import time
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import streamlit as st
from streamlit.navigation.page import Page

from qcanalysis.export.markup import ASSETS as SHARED_ASSETS

ASSETS = Path(__file__).parent / "assets"

_STYLE = "".join(path.read_text("utf-8") for path in (SHARED_ASSETS / "parts.css", ASSETS / "dashboard.css"))


class Size(NamedTuple):
    """The room for a page, in pixels; a small laptop's until the browser has said."""

    width: int = 1050
    height: int = 768


@functools.cache
def script(name: str) -> str:
    return "".join((ASSETS / part).read_text("utf-8") for part in ("pictures.js", name))


def attach(pages: Mapping[str, Page]) -> None:
    st.session_state["pages"] = pages
    st.html(f"<style>{_STYLE}</style>")
    mount = st.components.v2.component("qc_page", js=script("dashboard.js"))
    mount(key="page", data=page_size()._asdict(), on_size_change=_keep)


def load_plotly() -> None:
    """The browser fetches Plotly only for a page that has a chart, so this draws one out of sight."""
    import plotly.graph_objects as go

    st.container(key="plotly-loader").plotly_chart(go.Figure(_validate=False), height=50, theme=None)


def fetch_plotly_early() -> None:
    """While the user looks for a file. The chart need only be there long enough to start the fetch."""
    if not st.session_state.get("has_plotly"):
        with (place := st.empty()):
            load_plotly()
        time.sleep(0.3)
        place.empty()
        st.session_state["has_plotly"] = True


def page_size() -> Size:
    """Plotly does not wrap text, so charts are framed for the size that the browser last reported."""
    return st.session_state.get("page_size", Size())


def link(page_name: str, label: str) -> None:
    """A link to a page, whose title fills any {} in the label."""
    page = st.session_state["pages"][page_name]
    st.page_link(page, label=label.format(page.title), icon=":material/arrow_forward:", icon_position="right")


def _keep() -> None:
    size = st.session_state["page"]["size"]
    st.session_state["page_size"] = Size(max(int(size["width"]), 250), int(size["height"]))
