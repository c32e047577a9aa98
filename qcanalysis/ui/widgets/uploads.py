"""The uploader, which is emptied into the tab's tray, and the list of what the tray holds."""

import uuid
from collections.abc import Callable, Sequence

import streamlit as st

from qcanalysis.present import words
from qcanalysis.ui.state.trays import Tray, Upload
from qcanalysis.ui.state.visits import UPLOADS, Notice, Visit
from qcanalysis.ui.widgets import browser, internals
from qcanalysis.ui.widgets.text import escape, write

LISTED = 4  # more files than this are listed in a popover
_KEY = "uploader_key"


def show_uploader(label: str) -> None:
    internals.protect_transfers()
    # Any file is let in: one refused by its extension would never reach the page, and the old charts would stay up.
    with st.container(key="uploader"):
        st.file_uploader(label, accept_multiple_files=True, key=st.session_state.setdefault(_KEY, _new_key()))


def dropped() -> list[Upload]:
    """What the uploader holds. Call `empty_uploader` once these are safe."""
    return [Upload.of(file.name, file.getvalue()) for file in _held()]


def empty_uploader() -> None:
    files = _held()
    st.session_state[_KEY] = _new_key()
    for file in files:
        internals.free_upload(file)


def _held() -> list:
    return st.session_state.get(st.session_state.setdefault(_KEY, _new_key())) or []


def _new_key() -> str:
    """Random, because after a restart an open tab would refill an uploader of the same key with files that are gone."""
    return f"uploader@{uuid.uuid4().hex}"


def put_on_show(visit: Visit, files: Sequence[Upload]) -> list[Upload]:
    """Adds the files to the tray and shows it. Returns them under the names that they have there."""
    visit.switch_to(UPLOADS)
    digests = {file.digest for file in visit.tray.files}
    listed = [visit.tray.add(file) for file in files]
    for file, twin in zip(files, listed, strict=True):
        if file.digest in digests and file.name != twin.name:
            visit.notice = Notice(f"{file.name} is the same file as {twin.name}, so it counts once.")
        digests.add(file.digest)
    return listed


def announce_joined(visit: Visit) -> None:
    """New files join those on show, which may be yesterday's from a bookmark. That must not go unnoticed."""
    known, visit.known_files = visit.known_files, frozenset(visit.tray.files)
    in_use = visit.tray.in_use()
    earlier, new = [file.handle for file in in_use if file in known], [file for file in in_use if file not in known]
    if not (earlier and new and visit.focus == UPLOADS):
        return

    def leave_out() -> None:
        for file in earlier:
            visit.tray.use(file, False)
        visit.close_notice()

    old_names, new_names = (words.listed([file.name for file in files]) for files in (earlier, new))
    text = f"{new_names} joined {old_names}, from before. The results cover them all."
    notice = visit.notice or Notice("")
    show_new = f"Show only the new {'file' if len(new) == 1 else 'files'}", leave_out
    visit.notice = Notice(f"{notice.text} {text}".strip(), "unsure", [*notice.actions, show_new])


def go_on_without(visit: Visit, file: Upload) -> None:
    def undo() -> None:
        visit.tray.use(file, True)
        visit.close_notice()

    visit.tray.use(file, False)
    visit.notice = Notice(f"These results are without {file.name}.", actions=[("Undo", undo)])


def show_list(tray: Tray) -> None:
    if len(tray.files) <= LISTED:
        _show_files(tray)
        return
    label, icon = f"{len(tray.files):,} files", ":material/folder_open:"
    popover = st.popover(label, icon=icon, width="stretch", key="many-files", on_change="rerun")
    if popover.open:  # a year of daily files would slow every click
        with popover, st.container(width=320):
            _show_files(tray)


def _show_files(tray: Tray) -> None:
    files = dict(tray.files)
    with st.container(gap=None):
        for file, used in files.items():
            _show_file(tray, file.handle, used)
        if len(files) > 1:
            st.button("Remove all", on_click=tray.empty, type="tertiary", size="small")


def _show_file(tray: Tray, file: Upload, used: bool) -> None:
    def button(action: str, icon: str, on_click: Callable[[], None]) -> None:
        label, key = f"{action} {escape(file.name)}", f"icon-{action}-{file.digest[:16]}"
        st.button(label, key, on_click=on_click, icon=f":material/{icon}:", type="tertiary")

    with st.container(horizontal=True, vertical_alignment="center", gap="xxsmall", wrap=False):
        write("file" if used else "file-left-out", file.name)
        if used:
            button("Remove", "close", lambda: tray.use(file, False))
        else:
            button("Put back", "undo", lambda: tray.use(file, True))
            button("Forget", "delete", lambda: tray.discard(file))


def attach(visit: Visit) -> None:
    """The tab itself remembers the names of its files, so that it can say which are gone after a restart."""
    mount = st.components.v2.component("qc_files", js=browser.script("files.js"), isolate_styles=False)
    mount(key="files", data={"names": [file.name for file in visit.tray.everything()], "lost": visit.has_lost_files})
