"""A saved line's own page: its files, the folder that it follows, and its name."""

import itertools

import pandas as pd
import streamlit as st

from qcanalysis.export import markup
from qcanalysis.lines import following, store
from qcanalysis.lines.line import Line, SavedFile
from qcanalysis.present import words
from qcanalysis.present.section import Table
from qcanalysis.present.tables import print_table
from qcanalysis.ui.lines.line_forms import FOLDER_EXAMPLE, offer_to_rename, submit, typed_folder
from qcanalysis.ui.state import server
from qcanalysis.ui.state.visits import Notice, Visit
from qcanalysis.ui.widgets import browser
from qcanalysis.ui.widgets.text import write

FILES_SHOWN = 400


def show(visit: Visit, line: Line) -> None:
    write("page-title", "Files, folder and name")
    _show_folder(visit, line)
    if line.files:
        _show_files(line)
    else:
        write("body", "This line has no files yet. Drop an export on this page.")
    with st.container(horizontal=True, key=f"actions-{line.id}"):
        if line.files:
            _offer_to_take_out(visit, line)
        if not server.is_shared():
            _offer_folder(visit, line)
        offer_to_rename(visit, line)
        _offer_to_delete(visit, line)


def _show_folder(visit: Visit, line: Line) -> None:
    if not line.folder:
        return
    write("body", f"New and changed exports in {line.folder} are added by themselves.")
    if (look := visit.look) and look.unread and not look.question:
        write("table-title", "Not added. They are tried again when they change.")
        write("refusal", *(why if name in why else f"{name}: {why}" for name, why in look.unread.items()))


def _show_files(line: Line) -> None:
    rows = []
    for _, delivery in itertools.groupby(reversed(line.files), lambda file: file.delivery):
        first, *others = delivery
        together = f"With the {words.how_many(len(others), 'file')} below: " if others else ""
        rows += [(first.name, _when(first), together + first.effect), *((file.name, "", "") for file in others)]
    table = Table("files", "", pd.DataFrame(rows, columns=["File", "Added", "What it changed"]), listing=True)
    write("table-title", f"{words.how_many(len(line.files), 'file')}, the latest first")
    st.html(markup.PARTS.table(print_table(table, FILES_SHOWN)))


def _when(file: SavedFile) -> str:
    return f"{words.day(file.added)} {file.added:%H:%M}"


def _offer_to_take_out(visit: Visit, line: Line) -> None:
    files = {f"{number}. {file.name}, {_when(file)}": file for number, file in enumerate(line.files, 1)}
    with st.popover(
        "Take files out", icon=":material/remove_circle_outline:", key=f"out:{line.files[-1].id}:{len(line.files)}"
    ):
        chosen = st.multiselect("Files to take out", reversed(files), select_all=False, width=420)
        write("note", "The line's copies are deleted, and any figures that they had replaced come back.")
        chosen_files = [files[label] for label in chosen]
        st.button("Take out", on_click=visit.take_out, args=(chosen_files,), type="primary", disabled=not chosen)


def _offer_folder(visit: Visit, line: Line) -> None:
    def follow(text: str | None) -> None:
        visit.take_line(following.follow(line, None if text is None else typed_folder(text)))
        visit.has_looked = False

    label = "Change the folder" if line.folder else "Follow a folder"
    popover = st.popover(label, icon=":material/drive_folder_upload:", key=f"folder:{line.folder}")
    with popover, st.form(f"follow:{line.id}", border=False, width=420):
        text = st.text_input("Folder", str(line.folder or ""), placeholder=FOLDER_EXAMPLE)
        write("note", "The line takes a copy of every export in it, now and as they come, and changes nothing there.")
        with st.container(horizontal=True):
            submit("Follow", lambda: follow(text))
            if line.folder:
                submit("Stop following", lambda: follow(None), primary=False)


def _offer_to_delete(visit: Visit, line: Line) -> None:
    def delete() -> None:
        store.delete(line)
        visit.load_lines()
        visit.tray.deliveries.pop(line.id, None)
        visit.switch_to(visit.home())
        visit.notice = Notice(f"Deleted “{line.name}”.")
        browser.go_to("overview")

    popover = st.popover("Delete the line", icon=":material/delete:", key=f"delete:{line.id}")
    with popover, st.form(f"confirm:{line.id}", border=False, width=330):
        copies = words.how_many(len(line.files), "file")
        write("body", f"This deletes “{line.name}” with its notes, its settings and its copy of {copies}.")
        write("note", "It cannot be undone. Your own exports stay where they are.")
        submit("Delete for good", delete)
