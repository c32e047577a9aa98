"""The frame around every page: the sidebar, the line that names the data, and any reason why it cannot run."""

import html
from collections.abc import Mapping
from typing import TYPE_CHECKING

import streamlit as st
from streamlit.navigation.page import Page

from qcanalysis.reading.errors import InputError
from qcanalysis.ui import browser, problems, session, settings, sidebar, uploads, warmup, welcome
from qcanalysis.ui.cache import CACHE
from qcanalysis.ui.text import escape

if TYPE_CHECKING:
    from qcanalysis.ui.workspace import Workspace

ICON = browser.ASSETS / "icon.svg"


def run(page: Page, pages: Mapping[str, Page]) -> None:
    browser.attach(pages)
    st.logo(browser.ASSETS / "logo.svg", icon_image=ICON)
    settings.write_address()
    with st.sidebar:
        sidebar.show_uploader()
    try:
        if uploads.showing_sample() or uploads.own():
            _run_with_data(page, is_data_check=page is pages["data_check"])
        else:
            _run_without_data(page)
    finally:
        warmup.start()
        CACHE.trim()


def apologise(error: Exception) -> bool:
    """Stands in for a traceback, which goes to the server's log."""
    st.error(
        "Something went wrong in the dashboard itself. Your files are still loaded, and the other pages may work. "
        "The details are in the window from which the dashboard was started."
    )
    return True


def _run_without_data(page: Page) -> None:
    session.release()
    with st.sidebar:
        sidebar.show_starters()
    welcome.show(page.url_path)


def _run_with_data(page: Page, is_data_check: bool) -> None:
    status = st.empty()
    with status, st.spinner("Reading your data…", show_time=True):
        warmup.wait()
        error, space = session.read_error(), session.workspace()
    with status.container(key="status", horizontal=True, vertical_alignment="center"):
        _show_status(space)
    with st.sidebar:
        if space:
            sidebar.show_tools(space)
        sidebar.show_starters()
    if error:
        problems.show(error, offer_data_check=not is_data_check)
    if is_data_check or not error:
        try:
            page.run()
        except InputError as refusal:
            st.warning(escape(str(refusal)))


def _show_status(space: "Workspace | None") -> None:
    from qcanalysis.present import words

    names = words.listed([source.name for source in session.sources()])
    facts = [f"{words.counted(space.records.rows.used, 'row')}", *space.view.selection.describe()] if space else []
    if uploads.showing_sample():
        facts.insert(0, uploads.SAMPLES[settings.sample()].about)
    facts += session.describe_answers()
    if left_out := uploads.left_out():
        facts.append(f"{words.listed([upload.source.name for upload in left_out])} left out")
    badge = '<span class="qc-badge">Sample data, not your own</span>' * uploads.showing_sample()
    st.html(f'<p class="qc-status">{badge}<b>{html.escape(names)}</b>{html.escape(" · ".join(["", *facts]))}</p>')
    if space and (set_aside := space.records.rows.read - space.records.rows.used):
        browser.link("data_check", f"{words.counted(set_aside, 'row')} set aside")
    if uploads.showing_sample():
        label = "Back to your files" if uploads.own() else "Close the sample"
        st.button(label, on_click=settings.switch_to, args=("",), type="tertiary", size="small")
