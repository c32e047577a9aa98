"""The sidebar: the choice of line, the one uploader, the filters and exports, and the samples and templates."""

from typing import TYPE_CHECKING

import streamlit as st

from qcanalysis.ui.lines import line_forms
from qcanalysis.ui.state import server
from qcanalysis.ui.state.samples import SAMPLES
from qcanalysis.ui.state.visits import ALL_LINES, UPLOADS, Focus, Visit
from qcanalysis.ui.widgets import browser, controls, uploads, welcome
from qcanalysis.ui.widgets.text import write

if TYPE_CHECKING:
    from qcanalysis.ui.state.workspace import Workspace


def show_files(visit: Visit) -> None:
    """Drawn before any file is read, so that a slow one can be removed."""
    with st.container(gap="xsmall"):
        if visit.lines:
            _choose_focus(visit)
        elif visit.lines_trouble:
            write("refusal", visit.lines_trouble)
    uploads.show_uploader("Add an export to this line" if visit.line else "Upload CSV or Excel files")
    with st.container(gap="xsmall"):
        if visit.line:
            browser.link("saved_line", "Files, folder and name")
        elif visit.focus == UPLOADS and visit.tray.files:
            uploads.show_list(visit.tray)


def _choose_focus(visit: Visit) -> None:
    labels = {ALL_LINES: "All lines"} if len(visit.lines) > 1 or visit.focus == ALL_LINES else {}
    labels |= {Focus("line", line.id): line.name for line in visit.lines.values()}
    labels[UPLOADS] = "Other files, not saved"
    focuses, shown = {label: focus for focus, label in labels.items()}, labels.get(visit.focus)
    binding = controls.bind("focus", shown, lambda label: visit.switch_to(focuses[label]))
    place = list(focuses).index(shown) if shown else None
    st.selectbox("Line", focuses, place, placeholder="Choose a line", label_visibility="collapsed", **binding)


def show_tools(visit: Visit, workspace: "Workspace | None") -> None:
    with st.container(gap="xsmall", key="keeping"):
        if server.allows_lines() and not visit.lines_trouble and visit.focus in (UPLOADS, ALL_LINES):
            if workspace and not workspace.view.sample:
                line_forms.offer_to_keep(visit)
            elif not (server.is_shared() or (visit.focus == UPLOADS and visit.tray.in_use())):
                line_forms.offer_to_follow(visit)
    with st.container(gap="xsmall"):
        if workspace:
            _show_filters_and_exports(workspace)
    with st.expander("Samples and templates", type="compact"), st.container(gap="xxsmall", key="side-samples"):
        for name, sample in SAMPLES.items():
            welcome.sample_button(name, sample.title, place="side", kind="tertiary")
        for kind in welcome.FILE_KINDS:
            welcome.template_button(kind, kind.title, place="side")


def _show_filters_and_exports(workspace: "Workspace") -> None:
    from qcanalysis.ui import exports
    from qcanalysis.ui.widgets import filters

    filters.show(workspace)
    write("side-title", "Export everything")
    exports.show(workspace)
