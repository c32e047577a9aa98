"""One click for the lot: the report, the slides and the workbook, under the current filters and settings."""

import base64
import uuid
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import streamlit as st
from plotly.io.json import to_json_plotly

from qcanalysis.analysis import stamp_all
from qcanalysis.datasets import has_rows
from qcanalysis.export import document, workbook
from qcanalysis.present.section import Briefing, Report
from qcanalysis.report import build_report
from qcanalysis.settings.setting import Setting, flag
from qcanalysis.ui.panels.daily_controls import daily_settings
from qcanalysis.ui.panels.retest_controls import retest_settings
from qcanalysis.ui.state import settings
from qcanalysis.ui.state.workspace import Workspace
from qcanalysis.ui.widgets import browser, controls
from qcanalysis.ui.widgets.text import write

if TYPE_CHECKING:
    from qcanalysis.export.deck import Slides

APPENDIX = Setting("appendix", flag)


def show(workspace: Workspace) -> None:
    if not workspace.cached(has_rows, workspace.records, workspace.view.selection):
        write("note", "Nothing to export: no rows are left under these filters.")
        return
    # A download is built on another thread, which cannot see the session, so the settings are read here.
    daily, retest, appendix = daily_settings(), retest_settings(), bool(settings.get(APPENDIX))

    def report() -> Report:
        return workspace.cached(build_report, workspace.analysis(), daily, retest)

    def slides() -> "Slides":
        from qcanalysis.export import deck

        return deck.plan(report(), appendix)

    name = stamp_all(workspace.records, workspace.view).file_name
    with st.container(gap="xsmall", key="exports"):
        _download("Report (HTML)", "description", lambda: document.of_report(report()), name("report", "html"))
        _download("Tables (Excel)", "table", lambda: workbook.of_report(report()), name("tables", "xlsx"))
        _slides("Slides (PowerPoint)", slides, name("slides", "pptx"), width="stretch")
        keep = controls.bind(APPENDIX.key, appendix, lambda ticked: settings.put(APPENDIX, ticked or None))
        st.checkbox("Slides with an appendix", appendix, help="Adds every other chart and model.", **keep)


def slide_button(briefing: Briefing, subject: str) -> None:
    with st.container(key="save-slide", width="content"):
        _slides("Save the slide", lambda: [briefing], briefing.stamp.file_name(subject, "pptx"), type="primary")


def _download(label: str, icon: str, build: Callable[[], bytes], name: str) -> None:
    st.download_button(label, build, name, key=label, on_click="ignore", icon=f":material/{icon}:", width="stretch")


@st.fragment
def _slides(label: str, plan: Callable[[], "Slides"], name: str, **appearance: Any) -> None:
    """The browser draws the pictures and sends them back; then it is handed the deck to save."""
    waiting, drawing = f"deck:{label}", f"slides:{label}"
    if st.button(label, icon=":material/slideshow:", **appearance):
        st.session_state[waiting] = plan(), name, uuid.uuid4().hex
    if waiting not in st.session_state:
        return
    from qcanalysis.export import deck

    slides, name, job = st.session_state[waiting]
    pictures = st.session_state.get(drawing, {}).get("pictures")
    if pictures and pictures["job"] == job:
        content = deck.build(slides, [base64.b64decode(picture) for picture in pictures["images"]])
        del st.session_state[waiting]
        task = {"job": job, "name": name, "deck": base64.b64encode(content).decode()}
    else:
        task = {"job": job, "figures": to_json_plotly(deck.figures(slides))}
    st.components.v2.component("qc_slides", js=browser.script("slides.js"), isolate_styles=False)(
        key=drawing, data=task, on_pictures_change=lambda: None
    )
