"""What a page asks for: this user's data, read as they said and filtered as they chose."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any, Literal

import streamlit as st

from qcanalysis.reading.errors import InputError
from qcanalysis.reading.source import ReadOptions, Source
from qcanalysis.ui import settings, uploads, welcome
from qcanalysis.ui.cache import CACHE, Shelf
from qcanalysis.ui.settings import Setting

if TYPE_CHECKING:
    from qcanalysis.reading.records import Records
    from qcanalysis.ui.workspace import Workspace


def _column(text: str) -> tuple[str, str | int]:
    """ "unit:Board Name" names a heading, and "unit#2" a column by its number."""
    role, named, heading = text.partition(":")
    if named:
        return role, heading
    role, position = text.split("#")
    return role, int(position)


_ANSWERS = {
    "columns": Setting("column", _column, default=()),
    "pass_values": Setting("pass", default=()),
    "sample_size": Setting("sample_size", settings.whole(1)),
    "day_first": Setting("day_first", settings.flag),
    "rate_in_percent": Setting("rate_in_percent", settings.flag),
    "counts": Setting("counts", settings.one_of("units", "defects")),
    "sheet": Setting("sheet"),
    "encoding": Setting("encoding"),
}


def sources() -> tuple[Source, ...]:
    return tuple(upload.source for upload in uploads.active())


def read_options() -> ReadOptions:
    return ReadOptions(**{option: setting.get() for option, setting in _ANSWERS.items()})


def change_read_options(**changes: Any) -> None:
    for option, value in changes.items():
        if option == "columns":
            value = tuple(f"{role}{'#' if isinstance(column, int) else ':'}{column}" for role, column in value)
        _ANSWERS[option].set(value)


def forget_read_options() -> None:
    change_read_options(**asdict(ReadOptions()))


def describe_answers() -> list[str]:
    """Answers outlive the file that they were given for, so every page repeats them."""
    options = read_options()
    answers = [
        (options.columns, "columns as you chose"),
        (options.pass_values, f"{', '.join(options.pass_values)} read as a pass"),
        (options.sample_size, f"sample size {options.sample_size or 0:,} where the file gives none"),
        (options.day_first is not None, f"dates read {'day' if options.day_first else 'month'} first"),
        (options.rate_in_percent is not None, f"rates read as {'%' if options.rate_in_percent else 'fractions'}"),
        (options.sheet, f"sheet {options.sheet}"),
        (options.encoding, f"encoding {options.encoding}"),
    ]
    return [text for given, text in answers if given]


def read_error() -> InputError | None:
    outcome = _current()[1] if uploads.active() else None
    return outcome if isinstance(outcome, InputError) else None


def workspace() -> "Workspace | None":
    """This run's data, or None if there is none or it could not be read."""
    if not uploads.active():
        return None
    from qcanalysis.ui import filters
    from qcanalysis.ui.workspace import Workspace

    shelf, records = _current()
    return None if isinstance(records, InputError) else Workspace(records, filters.view(records, shelf), shelf)


def require(kind: Literal["defects", "retests"]) -> "Workspace":
    """The workspace, if it holds what the page needs. Otherwise says what to upload and stops the page."""
    space = workspace()
    if space is None or (space.defects() if kind == "defects" else space.retests()) is None:
        welcome.ask_for(kind)
        st.stop()
    return space


def release() -> None:
    st.session_state.pop("shelf", None)


def _key(files: Sequence[uploads.Upload]) -> tuple[object, ...]:
    return *((file.source.name, file.digest) for file in files), read_options()


def _current() -> "tuple[Shelf, Records | InputError]":
    """The session holds on to its shelf, so that other users' uploads never make it read its files again."""
    files = uploads.active()
    key, shelf = st.session_state.get("shelf", (None, None))
    if key != _key(files):
        key, shelf = st.session_state["shelf"] = _key(files), CACHE.shelf(_key(files))
    return shelf, _read(shelf, files)


def _read(shelf: Shelf, files: Sequence[uploads.Upload]) -> "Records | InputError":
    from qcanalysis.reading.read import read_sources

    options = read_options()

    def read() -> "Records | InputError":
        try:
            return read_sources([file.source for file in files], options)
        except InputError as error:
            return InputError(str(error), error.question, error.source)  # without the traceback, which holds the table

    return shelf.data(read)
