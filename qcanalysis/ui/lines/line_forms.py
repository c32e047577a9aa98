"""Making and naming a saved line: from the files on show, or from a folder."""

import itertools
import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path, PurePath

import streamlit as st

from qcanalysis.lines import store
from qcanalysis.lines.line import Line
from qcanalysis.reading.errors import InputError
from qcanalysis.settings import lasting
from qcanalysis.ui.lines import deliveries
from qcanalysis.ui.state import warmup
from qcanalysis.ui.state.trays import Upload
from qcanalysis.ui.state.visits import UPLOADS, Focus, Notice, Visit
from qcanalysis.ui.widgets.text import escape, write

LONGEST_SUGGESTION = 60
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
    about = "Keeps the files with your answers, target and notes. Tomorrow, drop in only the new export."
    st.button(
        "Save as a line", on_click=_keep, args=(visit,), icon=":material/bookmark_add:", help=about, width="stretch"
    )
    if visit.lines:
        with st.popover("Add to a line", icon=":material/playlist_add:", width="stretch"):
            for line in visit.lines.values():
                st.button(escape(line.name), key=f"add-to:{line.id}", on_click=deliveries.move_into, args=(visit, line))


def _suggest_name(files: Sequence[Upload]) -> str:
    """ "Press 3_2026-03-02.csv" suggests "Press 3", or "Press 3 (2)" if there is such a line."""
    undated = re.sub(r"\d{1,4}([-_.]\d{1,4}){2,}|\d{6,}", "", PurePath(files[0].name).stem)
    name = " ".join(undated.replace("_", " ").split()).strip("-. ")[:LONGEST_SUGGESTION] or "My line"
    numbered = (f"{name} ({number})" for number in itertools.count(2))
    return next(each for each in itertools.chain([name], numbered) if not store.find(each))


def _keep(visit: Visit) -> None:
    from qcanalysis.lines import adding

    if visit.focus != UPLOADS or not (files := visit.tray.in_use()):  # a double click: the first has saved them
        return
    kept, view = lasting.split(visit.address_settings())
    try:
        line = adding.create(_suggest_name(files), [file.source for file in files], kept).line
    except InputError as error:
        visit.notice = Notice(str(error), "worse")
        return
    _move_to(visit, line)
    visit.address_settings().update(view)
    _announce_saved(visit, line)


def _announce_saved(visit: Visit, line: Line) -> None:
    text = f"Saved as “{line.name}”. From now on, drop each new export on this page."
    visit.notice = Notice(text, tools=partial(offer_to_rename, visit, line))


def offer_to_rename(visit: Visit, line: Line) -> None:
    def rename(name: str) -> None:
        visit.take_line(renamed := store.rename(line, name))
        if visit.notice and visit.notice.tools:
            _announce_saved(visit, renamed)

    popover = st.popover("Rename", icon=":material/edit:", key=f"rename:{line.name}")
    with popover, st.form(f"name:{line.id}", border=False, width=330):
        name = st.text_input("New name", line.name, store.LONGEST_NAME, autocomplete="off")
        submit("Save the name", lambda: rename(name))


def _move_to(visit: Visit, line: Line) -> None:
    """Opens the new line, and clears the uploads and their settings so that the next upload starts afresh."""
    visit.tray.empty()
    visit.settings[UPLOADS] = {}
    visit.take_line(line)
    visit.switch_to(Focus("line", line.id))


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
    visit.switch_to(Focus("line", line.id))
