"""What a page shows until it has its kind of data: what it answers, what to upload, and the samples."""

import functools
from dataclasses import dataclass
from types import SimpleNamespace
from typing import TYPE_CHECKING, Literal

import streamlit as st

from qcanalysis.export.markup import PARTS
from qcanalysis.ui.state import session, visits
from qcanalysis.ui.state.samples import SAMPLES
from qcanalysis.ui.state.visits import Focus
from qcanalysis.ui.widgets.text import write

if TYPE_CHECKING:
    from qcanalysis.ui.state.workspace import Workspace

Need = Literal["defects", "retests"]


@dataclass(frozen=True)
class FileKind:
    template: str
    title: str
    about: str
    example: tuple[str, ...]  # a heading line and a few rows
    feeds: tuple[Need, ...]


FILE_KINDS = (
    FileKind(
        "daily",
        "Daily counts",
        "How many units were inspected and how many were defective. Shows whether the rate changed.",
        ("date,inspected,defective", "2026-03-02,200,9", "2026-03-03,200,14"),
        ("defects",),
    ),
    FileKind(
        "log",
        "Test log",
        "One row for every test of every unit, as a tester writes it. Fills every page.",
        ("time,serial,result", "08:01,A1041,Leak", "08:06,A1041,PASS"),
        ("defects", "retests"),
    ),
    FileKind(
        "summary",
        "Retest summary",
        "How many units failed in each way at each attempt. Shows which failures survive a retest.",
        ("mode,attempt,count", "Leak,1,120", "Leak,2,31"),
        ("retests",),
    ),
)
QUESTIONS = (
    ("Did defects really go up?", "Whether a change is more than chance, when it began, where, and what it cost."),
    ("Real defect or false failure?", "Which failures come back on a retest, and which are the tester's doing."),
    ("Is the retest worth it?", "Which failure to fix first, and how many attempts to allow."),
)
NEEDS = {
    "defects": ("This page needs daily counts or a test log", "golf_balls"),
    "retests": ("This page needs a retest summary, or a test log with serial numbers", "board_line"),
}


def show(page_name: str = "") -> None:
    """The page as it is before any upload."""
    if page_name == "daily_defects":
        _ask_for("defects")
    elif page_name in ("retest_summary", "mode_comparison"):
        _ask_for("retests")
    else:
        _introduce()


def require(need: Need) -> "Workspace":
    """The workspace, if it holds what the page needs. Otherwise says what to upload and stops the page."""
    workspace = session.workspace()
    if workspace is None or (workspace.defects() if need == "defects" else workspace.retests()) is None:
        _ask_for(need)
        st.stop()
    return workspace


def _ask_for(need: Need) -> None:
    title, sample = NEEDS[need]
    st.header(title, anchor=False)
    write("intro", "Drop one on this page. Files that are already loaded stay loaded.")
    sample_button(sample, f"Try the sample: {SAMPLES[sample].title}", place="page", kind="primary")
    _show_kinds([kind for kind in FILE_KINDS if need in kind.feeds])


def sample_button(name: str, label: str, place: str, kind: Literal["primary", "secondary", "tertiary"]) -> None:
    visit, sample = visits.current(), Focus("sample", name)
    icon = ":material/check:" if visit.focus == sample else ":material/play_arrow:"
    st.button(label, key=f"sample:{place}:{name}", on_click=visit.switch_to, args=(sample,), type=kind, icon=icon)


def template_button(kind: FileKind, label: str, place: str) -> None:
    st.download_button(
        label,
        functools.partial(_template, kind.template),
        file_name=f"{kind.title.lower().replace(' ', '_')}_template.csv",
        mime="text/csv",
        key=f"template:{place}:{kind.template}",
        on_click="ignore",
        type="tertiary",
        icon=":material/download:",
    )


def _template(name: str) -> bytes:
    from qcanalysis.samples.templates import TEMPLATES

    return TEMPLATES[name]


def _introduce() -> None:
    st.title("Plain answers from your line's test data", anchor=False)
    write("intro", "Drop a CSV or Excel file on this page, just as it was exported, or start with a sample.")
    with st.container(horizontal=True):
        sample_button("board_line", "Try a simulated board test line", place="page", kind="primary")
        sample_button("golf_balls", "Try the golf-ball sample", place="page", kind="secondary")
    st.subheader("What it answers", anchor=False)
    for column, (question, answer) in zip(st.columns(3), QUESTIONS, strict=True):
        column.html(f'<div class="qc-question"><b>{question}</b><p class="qc-note">{answer}</p></div>')
    _show_kinds(list(FILE_KINDS))


def _show_kinds(kinds: list[FileKind]) -> None:
    st.subheader("What to upload", anchor=False)
    for column, kind in zip(st.columns(len(kinds), border=True), kinds, strict=True):
        headings, *rows = (line.split(",") for line in kind.example)
        with column.container(gap="xsmall"):
            write("table-title", kind.title)
            write("note", kind.about)
            st.html(PARTS.table(SimpleNamespace(headings=headings, rows=rows, numeric=[False] * 3, note="")))
            template_button(kind, "Download a template", place="page")
    write("note", "Your own headings and extra columns are fine. The kind of file is worked out for you.")
