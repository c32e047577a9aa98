"""One click for the lot: the report, the slides and the workbook, under the current filters and settings."""

import base64
import uuid
from collections.abc import Callable

import streamlit as st
from plotly.io.json import to_json_plotly

from qcanalysis.analysis import stamp_all
from qcanalysis.export import document, workbook
from qcanalysis.findings import build_report
from qcanalysis.present.section import Report
from qcanalysis.ui import browser
from qcanalysis.ui.daily_controls import daily_settings
from qcanalysis.ui.retest_controls import retest_settings
from qcanalysis.ui.workspace import Workspace


def show(space: Workspace) -> None:
    # A download is built on another thread, which cannot see the session, so the settings are read here.
    daily, retest = daily_settings(), retest_settings()

    def report() -> Report:
        return space.cached(build_report, space.analysis(), daily, retest)

    stamp = stamp_all(space.records, space.view)
    with st.container(gap="xsmall", key="exports"):
        _download(
            "Report (HTML)",
            "description",
            lambda: document.of_report(report()),
            stamp.file_name("report", "html"),
        )
        _slides(report, stamp.file_name("slides", "pptx"))
        _download("Tables (Excel)", "table", lambda: workbook.of_report(report()), stamp.file_name("tables", "xlsx"))


def _download(label: str, icon: str, build: Callable[[], bytes], name: str) -> None:
    st.download_button(label, build, name, key=label, on_click="ignore", icon=f":material/{icon}:", width="stretch")


@st.fragment
def _slides(report: Callable[[], Report], name: str) -> None:
    """The browser draws the pictures and sends them back; then it is handed the deck to save."""
    clicked = st.button("Slides (PowerPoint)", icon=":material/slideshow:", width="stretch")
    if not (clicked or "deck_report" in st.session_state):
        return
    from qcanalysis.export import deck

    if clicked:
        st.session_state["deck_report"] = report(), uuid.uuid4().hex
    chosen, job = st.session_state["deck_report"]
    pictures = st.session_state.get("slides", {}).get("pictures")
    if pictures and pictures["job"] == job:
        content = deck.of_report(chosen, [base64.b64decode(picture) for picture in pictures["images"]])
        del st.session_state["deck_report"]
        task = {"job": job, "name": name, "deck": base64.b64encode(content).decode()}
    else:
        task = {"job": job, "figures": to_json_plotly(deck.figures(chosen))}
    st.components.v2.component("qc_slides", js=browser.script("slides.js"), isolate_styles=False)(
        key="slides", data=task, on_pictures_change=lambda: None
    )
