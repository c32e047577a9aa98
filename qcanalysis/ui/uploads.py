"""The files on show: the user's uploads, or a sample."""

import functools
import hashlib
from collections.abc import Callable
from dataclasses import dataclass

import streamlit as st
from streamlit.typing import UploadedFile

from qcanalysis.reading.source import Source
from qcanalysis.ui import settings

UPLOADER = "uploader"

# Streamlit deep-copies a widget's value on every run, which takes a second per gigabyte. We never write to a file.
UploadedFile.__deepcopy__ = lambda file, memo: file  # type: ignore[attr-defined]


@dataclass(frozen=True)
class Upload:
    source: Source
    digest: str


@dataclass(frozen=True)
class Sample:
    title: str
    about: str
    file_name: str
    make: Callable[[], bytes]


def _golf_balls() -> bytes:
    from qcanalysis.samples.daily import golf_balls_csv

    return golf_balls_csv()


def _board_line() -> bytes:
    from qcanalysis.samples.board_line import board_line_csv

    return board_line_csv()


SAMPLES = {
    "golf_balls": Sample(
        "Golf balls", "counts from Gemello Engineering AB, with made-up dates", "sample_golf_balls.csv", _golf_balls
    ),
    "board_line": Sample("Board test line", "a simulated test log", "simulated_board_line.csv", _board_line),
}


def active() -> tuple[Upload, ...]:
    return (_sample(settings.sample()),) if showing_sample() else own()


def showing_sample() -> bool:
    return settings.sample() in SAMPLES


def own() -> tuple[Upload, ...]:
    return tuple(upload for upload in _received().values() if upload not in left_out())


def left_out() -> tuple[Upload, ...]:
    """Files still listed in the uploader, which only the user can empty, that they chose to go on without."""
    return tuple(upload for name, upload in _received().items() if name in st.session_state.get("left_out", ()))


def leave_out(upload: Upload) -> None:
    names = {name for name, received in _received().items() if received == upload}
    st.session_state["left_out"] = names | st.session_state.get("left_out", set())


def receive() -> None:
    """Take in the uploader's files, with a digest of every byte, worked out once for each."""
    known, files = _received(), st.session_state[UPLOADER] or []
    if any(file.file_id not in known for file in files):
        settings.switch_to("")
    st.session_state["received"] = {
        file.file_id: known.get(file.file_id) or _upload(file.name, file.getvalue()) for file in files
    }


def _received() -> dict[str, Upload]:
    return st.session_state.get("received", {})


def _upload(name: str, content: bytes) -> Upload:
    return Upload(Source(name, content), hashlib.sha256(content).hexdigest())


@functools.cache
def _sample(name: str) -> Upload:
    return _upload(SAMPLES[name].file_name, SAMPLES[name].make())
