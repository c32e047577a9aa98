"""The dashboard's own code in the browser: its style, the copy and save buttons, and the page's measured width."""

import functools
from collections.abc import Mapping
from pathlib import Path

import streamlit as st
from streamlit.navigation.page import Page

from qcanalysis.export.markup import ASSETS as SHARED_ASSETS

ASSETS = Path(__file__).parent / "assets"
LAPTOP_WIDTH = 1050

_STYLE = "".join(path.read_text("utf-8") for path in (SHARED_ASSETS / "parts.css", ASSETS / "dashboard.css"))


@functools.cache
def script(name: str) -> str:
    return "".join((ASSETS / part).read_text("utf-8") for part in ("pictures.js", name))


def attach(pages: Mapping[str, Page]) -> None:
    st.session_state["pages"] = pages
    st.html(f"<style>{_STYLE}</style>")
    mount = st.components.v2.component("qc_page", js=script("dashboard.js"))
    mount(key="page", data={"width": page_width()}, on_width_change=_keep)


def page_width() -> int:
    """Plotly does not wrap text, so charts are framed for the width that the browser last reported."""
    return st.session_state.get("page_width", LAPTOP_WIDTH)


def link(page_name: str, label: str) -> None:
    """A link to a page, whose title fills any {} in the label."""
    page = st.session_state["pages"][page_name]
    st.page_link(page, label=label.format(page.title), icon=":material/arrow_forward:", icon_position="right")


def _keep() -> None:
    st.session_state["page_width"] = min(max(int(st.session_state["page"]["width"]), 280), 2000)
