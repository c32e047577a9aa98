"""What happens while nobody clicks: a followed folder is looked into, and changes from elsewhere come into view."""

import threading
from datetime import date
from typing import Any

import streamlit as st

from qcanalysis.lines.line import Line
from qcanalysis.present import words
from qcanalysis.reading.errors import InputError
from qcanalysis.reading.source import ReadOptions
from qcanalysis.ui.lines import deliveries
from qcanalysis.ui.state import trays, visits
from qcanalysis.ui.state.visits import ALL_LINES, Visit
from qcanalysis.ui.widgets import questions

LINE_SECONDS = 5
# Streamlit redraws a page that it has reconnected, as after a restart, only if some part of it is on a timer.
IDLE_SECONDS = 600


def look_into_folders(visit: Visit) -> None:
    """Called when a line is opened and then on a timer, never at a click: a network folder may be slow to list."""
    for line in _on_show(visit):
        _look(visit, line, ReadOptions())
    visit.has_looked = True


def _look(visit: Visit, line: Line, answers: ReadOptions) -> None:
    from qcanalysis.lines import following

    look = visit.looks[line.id] = following.look(line, answers)
    if look.added:
        deliveries.announce_added(visit, look.added)
        visit.take_line(look.line)


def ask_folder_question(visit: Visit) -> None:
    line, look = visit.line, visit.look
    if not (line and look and look.question):
        return

    def answer(option: str, value: Any) -> None:
        _look(visit, line, ReadOptions(**{option: value}))

    why = next(iter(look.unread.values()), "")
    title = f"One question before adding {words.listed(list(look.unread))} from the folder"
    questions.show("folder", title, InputError(why, look.question), answer)


def watch(visit: Visit) -> None:
    seconds = LINE_SECONDS if _on_show(visit) else IDLE_SECONDS
    st.fragment(_poll, run_every=seconds)(_state(visit), threading.Event())


def _poll(shown: object, drawn: threading.Event) -> None:
    if not drawn.is_set():  # the first call is part of the page's own run
        drawn.set()
        return
    visit = visits.current()
    trays.keep(visit.browser, visit.tray)
    visit.load_lines()
    look_into_folders(visit)
    if _state(visit) != shown:
        st.rerun()


def _on_show(visit: Visit) -> list[Line]:
    return [*visit.lines.values()] if visit.focus == ALL_LINES else [visit.line] if visit.line else []


def _state(visit: Visit) -> object:
    """All that a page shows of the lines, and the date, by which it says how fresh they are."""
    lines = [(line.name, line.revision, line.settings, line.folder) for line in _on_show(visit)]
    return date.today(), lines, [(look.waiting, look.unread, look.trouble) for look in visit.looks.values()]
