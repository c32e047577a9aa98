"""How a file was read: a preview with each column's role, and the controls that change it."""

import html
from collections.abc import Sequence

import streamlit as st

from qcanalysis.present import words
from qcanalysis.reading.read import describe_sources
from qcanalysis.reading.records import KIND_NAMES, FileReport
from qcanalysis.reading.roles.plan import find_headings
from qcanalysis.ui.panels import data_controls
from qcanalysis.ui.panels.data_controls import name_role
from qcanalysis.ui.state import session
from qcanalysis.ui.widgets.text import write

PREVIEW_COLUMNS = 60
CELL_LETTERS = 60


def describe_unread() -> tuple[FileReport, ...]:
    """What can be told of files that failed to read, worked out once for each choice of options."""
    files = session.files_on_show()
    if files is None:
        return ()
    if st.session_state.get("described", (None,))[0] != files.key:
        st.session_state["described"] = files.key, describe_sources(files.sources(), session.read_options())
    return st.session_state["described"][1]


def show(files: Sequence[FileReport]) -> None:
    file = _choose(files) if files else None
    if file:
        alike = sum(other.headings == file.headings for other in files) - 1
        others = f", like {words.how_many(alike, 'other file')} with the same headings" if alike else ""
        write("table-title", f"{file.name} is read as {KIND_NAMES[file.kind]}{others}")
        st.html(_preview(file))
        data_controls.show_roles(file)
    data_controls.show_options(file, has_several=len(files) > 1)


def _choose(files: Sequence[FileReport]) -> FileReport:
    if len(files) == 1:
        return files[0]
    return files[st.selectbox("File", range(len(files)), format_func=lambda place: files[place].name, width=400)]


def _preview(file: FileReport) -> str:
    roles = dict.fromkeys(file.filters, "Filter") | dict.fromkeys(file.tallies, "Counts")
    for role, chosen in file.roles.items():
        roles |= dict.fromkeys(find_headings(file.headings, chosen), name_role(role))
    places = range(len(file.headings))
    shown = sorted(sorted(places, key=lambda place: file.headings[place] not in roles)[:PREVIEW_COLUMNS])
    head = "".join(_heading(file.headings[place], roles.get(file.headings[place])) for place in shown)
    body = "".join(f"<tr>{''.join(f'<td>{_text(row[place])}</td>' for place in shown)}</tr>" for row in file.preview)
    note = f'<p class="qc-note">{len(shown)} of {len(places):,} columns.</p>' if len(shown) < len(places) else ""
    table = f'<table style="white-space: nowrap"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>'
    return f'<div class="qc-table" tabindex="0">{table}</div>{note}'


def _heading(heading: str, role: str | None) -> str:
    style = "color: #1b7fb8" if role else "color: var(--qc-soft); font-weight: 400"
    above = f'<div style="{style}">{role or "Not used"}</div>'
    return f'<th style="color: var(--qc-ink)">{above}{_text(heading)}</th>'


def _text(cell: str) -> str:
    return html.escape(cell[:CELL_LETTERS] + "…" * (len(cell) > CELL_LETTERS))
