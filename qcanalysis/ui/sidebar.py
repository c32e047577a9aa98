"""The sidebar: the one uploader, the filters and exports, and the samples and templates."""

from typing import TYPE_CHECKING

import streamlit as st

from qcanalysis.ui import uploads, welcome
from qcanalysis.ui.text import write

if TYPE_CHECKING:
    from qcanalysis.ui.workspace import Workspace


def show_uploader() -> None:
    # Any file is let in: one refused by its extension would never reach the page, and the old charts would stay up.
    st.file_uploader(
        "Upload CSV or Excel files",
        accept_multiple_files=True,
        key=uploads.UPLOADER,
        on_change=uploads.receive,
    )


def show_tools(space: "Workspace") -> None:
    from qcanalysis.ui import exports, filters

    filters.show(space)
    write("side-title", "Export everything")
    exports.show(space)


def show_starters() -> None:
    write("side-title", "Sample data")
    with st.container(gap="xxsmall", key="side-samples"):
        for name, sample in uploads.SAMPLES.items():
            welcome.sample_button(name, sample.title, place="side", kind="tertiary")
    with st.expander("Templates", type="compact"), st.container(gap="xxsmall"):
        for kind in welcome.FILE_KINDS:
            welcome.template_button(kind, kind.title, place="side")
