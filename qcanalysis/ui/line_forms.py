"""Making a saved line: from the files on show, or from a folder."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path, PurePath

import streamlit as st

from qcanalysis.lines import store
from qcanalysis.lines.line import Line
from qcanalysis.reading.errors import InputError
from qcanalysis.settings import lasting
from qcanalysis.ui import deliveries, warmup
from qcanalysis.ui.text import escape, write
from qcanalysis.ui.trays import Upload
from qcanalysis.ui.visits import UPLOADS, Notice, Subject, Visit

FOLDER_EXAMPLE = r"S:\Quality\Exports"


def submit(label: str, action: Callable[[], object], primary: bool = True) -> None:
    """A form's button. A refusal is shown under it, and leaves what was typed."""
    if st.form_submit_button(label, type="primary" if primary else "secondary"):
        try:
            warmup.wait()
            action()
        except InputError as error:
            write("refusal", str(error))
        else:
            st.rerun()


def typed_folder(text: str) -> Path:
    """Windows' "Copy as path" puts quotes around it."""
    from qcanalysis.lines.following import check_folder

    if not (path := text.strip().strip('"')):
        raise InputError("Give the full path of the folder that the exports are written to.")
    return check_folder(Path(path))


def offer_to_keep(visit: Visit) -> None:
    files = visit.tray.in_use()
    with st.popover("Save as a line", icon=":material/bookmark_add:", width="stretch"):
        with st.form("keep", border=False, width=330):
            name = st.text_input("Name of the line", _suggest_name(files), store.LONGEST_NAME, autocomplete="off")
            write("note", "Keeps the files with your answers, target and notes. Tomorrow, drop in only the new export.")
            submit("Save", lambda: _keep(visit, name, files))
        if visit.lines:
            write("side-title", "Or add to a line that you have")
            for line in visit.lines.values():
                st.button(
                    escape(line.name), key=f"add-to:{line.id}", on_click=deliveries.move_into, args=(visit, line, files)
                )


def _suggest_name(files: Sequence[Upload]) -> str:
    """ "Press 3_2026-03-02.csv" suggests "Press 3"."""
    undated = re.sub(r"\d{1,4}([-_.]\d{1,4}){2,}|\d{6,}", "", PurePath(files[0].name).stem)
    return " ".join(undated.replace("_", " ").split()).strip("-. ")[: store.LONGEST_NAME] or "My line"


def _keep(visit: Visit, name: str, files: Sequence[Upload]) -> None:
    from qcanalysis.lines import adding

    kept, view = lasting.split(visit.address_settings())
    with st.spinner("Saving…"):
        line = adding.create(name, [file.source for file in files], kept).line
        _move_to(visit, line)
        visit.address_settings().update(view)
        visit.notice = Notice(f"Saved as “{line.name}”. From now on, drop each new export on this page.")


def _move_to(visit: Visit, line: Line) -> None:
    """The settings go with the files, so that they do not colour the next upload."""
    visit.tray.discard(*visit.tray.files)
    visit.settings[UPLOADS] = {}
    visit.take_line(line)
    visit.switch_to(Subject("line", line.id))


def offer_to_follow(visit: Visit) -> None:
    popover = st.popover("Follow a folder", icon=":material/drive_folder_upload:", width="stretch")
    with popover, st.form("follow", border=False, width=330):
        name = st.text_input("Name of the line", max_chars=store.LONGEST_NAME, autocomplete="off")
        folder = st.text_input("Folder", placeholder=FOLDER_EXAMPLE)
        write("note", "Makes a saved line that takes a copy of every export in the folder, now and as they come.")
        submit("Follow", lambda: _follow(visit, name, typed_folder(folder)))


def _follow(visit: Visit, name: str, folder: Path) -> None:
    from qcanalysis.lines import following

    line = following.follow(store.create_empty(name.strip() or folder.name), folder)
    visit.take_line(line)
    visit.switch_to(Subject("line", line.id))
