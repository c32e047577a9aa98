"""The dashboard's own code in the browser: its style, charts and buttons, and the page's measured width."""

import functools
import json
from collections.abc import Mapping
from importlib import metadata, resources
from pathlib import Path
from typing import NamedTuple

import streamlit as st
from starlette.responses import FileResponse
from starlette.routing import Route
from streamlit.navigation.page import Page

from qcanalysis.export.markup import ASSETS as SHARED_ASSETS

ASSETS = Path(__file__).parents[1] / "assets"
NARROWEST_PAGE = 250  # pixels

_SHEETS = (SHARED_ASSETS / "parts.css", ASSETS / "dashboard.css", ASSETS / "frame.css")
_STYLE = "".join(path.read_text("utf-8") for path in _SHEETS)


class Size(NamedTuple):
    """The room for a page, in pixels; a small laptop's until the browser has said."""

    width: int = 1050
    height: int = 768


@functools.cache
def script(*names: str) -> str:
    parts = ((ASSETS / name).read_text("utf-8") for name in ("pictures.js", *names))
    return f"const PLOTLY_ADDRESS = {json.dumps(_plotly_address())};\n" + "".join(parts)


def routes() -> list[Route]:
    """Plotly is served from its Python package. Streamlit's own chart element draws everything at once, and twice."""
    file, kept = str(resources.files("plotly") / "package_data/plotly.min.js"), {"Cache-Control": "max-age=31536000"}
    return [Route(_plotly_address(), lambda request: FileResponse(file, headers=kept, media_type="text/javascript"))]


def _plotly_address() -> str:
    base = st.get_option("server.baseUrlPath").strip("/")
    return "/".join(["", *filter(None, [base]), f"plotly-{metadata.version('plotly')}.js"])


def attach(pages: Mapping[str, Page]) -> None:
    st.session_state["pages"] = pages
    st.html(f"<style>{_STYLE}</style>")
    mount = st.components.v2.component("qc_page", js=script("charts.js", "dashboard.js"))
    _note_reported_size()
    mount(key="page", data=page_size()._asdict(), on_size_change=lambda: None)


def page_size() -> Size:
    """Plotly does not wrap text, so charts are framed for the size that the browser last reported."""
    return st.session_state.get("page_size", Size())


def link(page_name: str, label: str) -> None:
    """A link to a page, whose title fills any {} in the label."""
    page = st.session_state["pages"][page_name]
    st.page_link(page, label=label.format(page.title), icon=":material/arrow_forward:", icon_position="right")


def go_to(page_name: str) -> None:
    st.switch_page(st.session_state["pages"][page_name])


def _note_reported_size() -> None:
    """At every run, not in a callback: Streamlit does not repeat a callback that the next run cut short."""
    if size := st.session_state.get("page", {}).get("size"):
        st.session_state["page_size"] = Size(max(int(size["width"]), NARROWEST_PAGE), int(size["height"]))
