"""Navigation, and the frame that every page shares."""

from pathlib import Path

import streamlit as st

from qcanalysis.ui import shell
from qcanalysis.ui.state import server
from qcanalysis.ui.widgets import browser

PAGES = Path(__file__).resolve().parent / "pages"


def main() -> None:
    st.set_page_config(layout="wide", page_icon=shell.ICON, initial_sidebar_state=250)
    pages = {
        "overview": st.Page(PAGES / "overview.py", title="Overview", default=True),
        "weekly_review": st.Page(PAGES / "weekly_review.py", title="Weekly review"),
        "daily_defects": st.Page(PAGES / "daily_defects.py", title="Daily defects"),
        "retest_summary": st.Page(PAGES / "retest_summary.py", title="Retest summary"),
        "mode_comparison": st.Page(PAGES / "mode_comparison.py", title="Mode comparison"),
        "data_check": st.Page(PAGES / "data_check.py", title="Your data"),
        "saved_line": st.Page(PAGES / "saved_line.py", title="This line", visibility="hidden"),
    }
    shell.run(st.navigation(list(pages.values()), position="top"), pages)


# With a plain script, a first visit by deep link would go straight to the file in pages/ and skip this one.
app = st.App(main, routes=browser.routes(), middleware=server.middleware(), on_script_error=shell.apologise)
