"""The frame around every page: the sidebar, the line that names the data, and any reason why it cannot run."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import streamlit as st
from streamlit.navigation.page import Page

from qcanalysis.reading.errors import InputError
from qcanalysis.reading.source import ReadOptions
from qcanalysis.ui import sidebar
from qcanalysis.ui.lines import deliveries, held_up, watching
from qcanalysis.ui.state import session, visits, warmup
from qcanalysis.ui.state.visits import ALL_LINES, UPLOADS, Visit
from qcanalysis.ui.widgets import browser, notices, questions, uploads, welcome
from qcanalysis.ui.widgets.text import escape

if TYPE_CHECKING:
    from qcanalysis.ui.state.workspace import Workspace

ICON = browser.ASSETS / "icon.svg"


def run(page: Page, pages: Mapping[str, Page]) -> None:
    browser.attach(pages)
    st.logo(browser.ASSETS / "logo.svg", icon_image=ICON)
    visit = visits.current()
    visit.refresh()
    _take_in_uploads(visit)
    uploads.announce_joined(visit)
    visit.write_address()
    with st.sidebar:
        sidebar.show_files(visit)
    uploads.attach(visit)  # it may ask for lost files again, so the new uploader must be there first
    name = next(name for name in pages if pages[name] is page)
    try:
        if visit.focus == UPLOADS and not visit.tray.in_use():
            _run_without_data(visit, name)
        else:
            _run_with_data(visit, page, name)
    finally:
        warmup.start()


def apologise(error: Exception) -> bool:
    """Stands in for a traceback, which goes to the server's log."""
    st.error(
        "Something went wrong in the dashboard itself. Your files are still loaded, and the other pages may work. "
        "The details are in the window from which the dashboard was started."
    )
    return True


def _take_in_uploads(visit: Visit) -> None:
    if files := uploads.dropped():
        if visit.line:
            deliveries.begin(visit, visit.line, files)
        elif visit.focus == ALL_LINES:
            deliveries.route_to_lines(visit, files)
        else:
            uploads.put_on_show(visit, files)
        uploads.empty_uploader()


def _run_without_data(visit: Visit, name: str) -> None:
    session.let_go_of_results()
    with st.sidebar:
        sidebar.show_tools(visit, None)
        watching.watch(visit)
    notices.show_latest(visit, name)
    welcome.show(name)


def _run_with_data(visit: Visit, page: Page, name: str) -> None:
    # One container, so that the page keeps its place, and its open popovers, as notices come and go.
    head = st.container(gap="xsmall", key="head")
    with head, st.spinner("Reading your data…", show_time=True):
        error, workspace = _read(visit)
    with st.sidebar:
        sidebar.show_tools(visit, workspace)
        watching.watch(visit)
    with head:
        _show_head(visit, name, error, workspace)
    _show_page(visit, page, name, has_data=workspace is not None)


def _read(visit: Visit) -> "tuple[InputError | None, Workspace | None]":
    warmup.wait()
    deliveries.complete(visit)
    if not visit.has_looked:
        watching.look_into_folders(visit)
    visit.write_address()
    return session.read_error(), session.workspace()


def _show_head(visit: Visit, name: str, error: InputError | None, workspace: "Workspace | None") -> None:
    from qcanalysis.ui import status

    if visit.focus != ALL_LINES:
        status.show(visit, session.files_on_show(), workspace, is_data_check=name == "data_check")
    notices.show_latest(visit, name)
    if visit.line:
        held_up.show(visit, visit.line)
        watching.ask_folder_question(visit)
    if error:
        _show_error(visit, error, name)


def _show_page(visit: Visit, page: Page, name: str, has_data: bool) -> None:
    from qcanalysis.ui.lines import line_page, start_page
    from qcanalysis.ui.widgets import filters

    if visit.focus == ALL_LINES:
        start_page.show(visit)
    elif visit.line and not visit.line.files:
        line_page.show(visit, visit.line)
    elif has_data or name in ("data_check", "saved_line"):
        try:
            page.run()
        except InputError as refusal:
            st.warning(escape(str(refusal)))
            filters.offer_to_widen()


def _show_error(visit: Visit, error: InputError, name: str) -> None:
    def answer(option: str, value: Any) -> None:
        session.set_read_options(questions.answered(session.read_options(), option, value))

    title = "One question before the results" if error.question else "No results yet: a file cannot be used"
    questions.show("reading", title, error, answer)
    in_use = visit.tray.in_use() if visit.focus == UPLOADS else ()
    with st.container(horizontal=True, vertical_alignment="center"):
        if len(in_use) > 1 and error.source is not None:
            file = in_use[error.source].handle
            st.button(f"Go on without {escape(file.name)}", on_click=uploads.go_on_without, args=(visit, file))
        if session.read_options() != ReadOptions():
            st.button("Forget my earlier answers", on_click=session.set_read_options, args=(ReadOptions(),))
        if name != "data_check":
            browser.link("data_check", "See how the file was read")
