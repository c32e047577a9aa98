"""What one tab has open, and the address that opens it again.

This is a plain object, not loose keys in session state: Streamlit may stop a run wherever it touches those, and
would leave a change half made.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

import streamlit as st

from qcanalysis.lines import store
from qcanalysis.lines.database import StoreError
from qcanalysis.lines.line import Line, SavedFile
from qcanalysis.present import words
from qcanalysis.present.section import Tone
from qcanalysis.settings import lasting
from qcanalysis.ui.state import server, trays
from qcanalysis.ui.state.samples import SAMPLES
from qcanalysis.ui.state.trays import Tray, Upload

if TYPE_CHECKING:
    from qcanalysis.lines.following import Look

TRAY_KEY = "files"


@dataclass(frozen=True)
class Focus:
    """What the pages are about. The kinds "sample" and "line" are also their keys in the address."""

    kind: Literal["uploads", "sample", "line", "all lines"]
    name: str = ""  # a sample's name, or a line's id


UPLOADS, ALL_LINES = Focus("uploads"), Focus("all lines")


@dataclass
class Notice:
    """What has just happened. It stays until the user moves on."""

    text: str
    tone: Tone = "neutral"
    actions: Sequence[tuple[str, Callable[[], None]]] = ()  # (a button's label, what it does)
    tools: Callable[[], None] | None = None  # draws any other controls
    page: str | None = None  # where it was first shown


@dataclass(eq=False)
class Visit:
    browser: str | None
    tray: Tray
    has_lost_files: bool = False  # the address named a tray that is not here
    focus: Focus = UPLOADS
    before_sample: Focus = UPLOADS
    # By focus, so that a filter tried on a sample never applies to the user's files. A line stores its lasting ones.
    settings: dict[Focus, dict[str, list[str]]] = field(default_factory=dict)
    lines: dict[str, Line] = field(default_factory=dict)  # by id, as of this run
    lines_trouble: str = ""
    looks: dict[str, "Look"] = field(default_factory=dict)  # by line id: what the latest look into its folder found
    has_looked: bool = False
    known_files: frozenset[Upload] = frozenset()  # the tray at the last run; another tab at this address can add to it
    notice: Notice | None = None

    @property
    def line(self) -> Line | None:
        return self.lines.get(self.focus.name) if self.focus.kind == "line" else None

    @property
    def look(self) -> "Look | None":
        return self.looks.get(self.line.id) if self.line else None

    @property
    def sample(self) -> str:
        return self.focus.name if self.focus.kind == "sample" else ""

    def address_settings(self) -> dict[str, list[str]]:
        return self.settings.setdefault(self.focus, {})

    def home(self) -> Focus:
        if len(self.lines) == 1:
            return Focus("line", next(iter(self.lines)))
        return ALL_LINES if self.lines else UPLOADS

    def switch_to(self, focus: Focus) -> None:
        if not self.sample:
            self.before_sample = self.focus
        self.focus, self.notice, self.has_looked, self.has_lost_files = focus, None, False, False

    def close_notice(self) -> None:
        self.notice = None

    def take_line(self, line: Line) -> None:
        self.lines[line.id] = line

    def take_out(self, files: Sequence[SavedFile]) -> None:
        if self.line:
            try:
                self.take_line(store.take_out(self.line, *files))
                self.notice = Notice(f"Took out {words.listed([file.name for file in files])}.")
            except StoreError as error:
                self.notice = Notice(str(error), "worse")

    def load_lines(self) -> None:
        try:
            self.lines = {line.id: line for line in store.all_lines()} if server.allows_lines() else {}
            self.lines_trouble = ""
        except StoreError as error:
            self.lines, self.lines_trouble = {}, str(error)

    def refresh(self) -> None:
        """At the start of each run, as another tab or the command may have changed the lines."""
        self.load_lines()
        if self.focus.kind == "line" and not self.line:
            self.switch_to(ALL_LINES if self.lines else UPLOADS)
            why = (
                "It may have been deleted" if server.allows_lines() else "Saved lines are turned off on this dashboard"
            )
            self.notice = Notice(f"The line that this address names is not here. {why}.", "unsure")
        elif self.focus == ALL_LINES and not self.lines:
            self.switch_to(UPLOADS)

    def write_address(self) -> None:
        """Also keeps the tray, which the address names."""
        self.tray.settings = self.settings.setdefault(UPLOADS, {})
        trays.keep(self.browser, self.tray)
        wanted: dict[str, list[str]] = {self.focus.kind: [self.focus.name]} if self.focus.name else {}
        wanted |= self.address_settings()
        if self.tray.everything():
            wanted[TRAY_KEY] = [self.tray.token]
        if wanted != _address():
            st.query_params.from_dict(wanted)


def current() -> Visit:
    if "visit" not in st.session_state:
        st.session_state["visit"] = _arrive(_address())
    return st.session_state["visit"]


def _address() -> dict[str, list[str]]:
    return {key: st.query_params.get_all(key) for key in st.query_params}


def _arrive(address: dict[str, list[str]]) -> Visit:
    """A bare address opens on the saved lines. One with settings but no line is a bookmark for files yet to come."""
    sample, line, token = (address.pop(key, [""])[0] for key in ("sample", "line", TRAY_KEY))
    tray = trays.find(server.browser_id(), token)
    visit = Visit(server.browser_id(), tray or Tray(), has_lost_files=bool(token and not tray))
    visit.known_files = frozenset(visit.tray.files)
    visit.load_lines()
    visit.settings[UPLOADS] = dict(visit.tray.settings)
    if sample in SAMPLES:
        visit.focus, visit.before_sample = Focus("sample", sample), UPLOADS if tray else visit.home()
    elif line:
        visit.focus, address = Focus("line", line), lasting.split(address)[1]
    elif not (address or token):
        visit.focus = visit.home()
    visit.settings[visit.focus] = address
    return visit
