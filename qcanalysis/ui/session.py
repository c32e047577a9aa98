"""What a page asks for: this user's data, read as they said and filtered as they chose."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any, Literal

import streamlit as st

from qcanalysis.reading.errors import InputError
from qcanalysis.reading.files.choice import SheetChoice
from qcanalysis.reading.source import ReadOptions, Source
from qcanalysis.settings import answers
from qcanalysis.ui import settings, uploads, welcome
from qcanalysis.ui.cache import CACHE, Shelf

if TYPE_CHECKING:
    from qcanalysis.reading.records import Records
    from qcanalysis.ui.workspace import Workspace


def sources() -> tuple[Source, ...]:
    return tuple(upload.source for upload in uploads.active())


def read_options() -> ReadOptions:
    return answers.read_options(settings.stored())


def change_read_options(**changes: Any) -> None:
    for option, value in changes.items():
        settings.put(answers.ANSWERS[option], value)


def forget_read_options() -> None:
    change_read_options(**asdict(ReadOptions()))


def describe_answers() -> list[str]:
    """Answers outlive the file that they were given for, so every page repeats them."""
    options = read_options()
    described = [
        (options.columns, "columns as you chose"),
        (options.pass_values, f"{', '.join(options.pass_values)} read as a pass"),
        (options.sample_size, f"sample size {options.sample_size or 0:,} where the file gives none"),
        (options.day_first is not None, f"dates read {'day' if options.day_first else 'month'} first"),
        (options.rate_in_percent is not None, f"rates read as {'%' if options.rate_in_percent else 'fractions'}"),
        (options.sheet, f"sheet {SheetChoice.parse(options.sheet).describe()}"),
        (options.encoding, f"encoding {options.encoding}"),
    ]
    return [text for given, text in described if given]


def read_error() -> InputError | None:
    outcome = _current()[1] if uploads.active() else None
    return outcome if isinstance(outcome, InputError) else None


def workspace() -> "Workspace | None":
    """This run's data, or None if there is none or it could not be read."""
    if not uploads.active():
        return None
    from qcanalysis.settings.view import choices_in, view
    from qcanalysis.ui.workspace import Workspace

    shelf, records = _current()
    if isinstance(records, InputError):
        return None
    return Workspace(
        records, view(settings.stored(), shelf.result(choices_in, records), uploads.showing_sample()), shelf
    )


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
