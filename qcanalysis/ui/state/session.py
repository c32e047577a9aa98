"""What a page asks for: this user's data, read as they said and filtered as they chose."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import streamlit as st

from qcanalysis.lines.database import StoreError
from qcanalysis.lines.line import Line
from qcanalysis.reading.errors import InputError
from qcanalysis.reading.source import ReadOptions, Source
from qcanalysis.reading.stopping import stoppable
from qcanalysis.settings import answers
from qcanalysis.settings.setting import Stored
from qcanalysis.ui.state import settings, visits
from qcanalysis.ui.state.cache import SHELVES, Shelf
from qcanalysis.ui.state.samples import sample_file
from qcanalysis.ui.state.visits import Visit

if TYPE_CHECKING:
    from qcanalysis.reading.records import Records
    from qcanalysis.ui.state.workspace import Workspace


@dataclass(frozen=True)
class FileSet:
    """A set of files and how to read them."""

    key: Hashable  # changes whenever their records could
    sources: Callable[[], Sequence[Source]]
    read: "Callable[[], Records]"
    line: str = ""  # the name of the line that holds them
    is_sample: bool = False


def files_of_line(line: Line) -> FileSet:
    return FileSet((line.id, line.revision), line.sources, partial(_read_line, line), line.name)


def files_on_show() -> FileSet | None:
    return _files(visits.current(), read_options())


def _files(visit: Visit, options: ReadOptions) -> FileSet | None:
    if visit.line:
        return files_of_line(visit.line) if visit.line.files else None
    uploads = (sample_file(visit.sample),) if visit.sample else visit.tray.in_use()
    if not uploads or visit.focus == visits.ALL_LINES:
        return None
    sources = [upload.source for upload in uploads]
    key = *((upload.name, upload.digest) for upload in uploads), options
    return FileSet(key, lambda: sources, partial(_read_uploads, sources, options), is_sample=bool(visit.sample))


def _read_line(line: Line) -> "Records":
    from qcanalysis.lines.derived import read_line

    return read_line(line)


def _read_uploads(sources: Sequence[Source], options: ReadOptions) -> "Records":
    from qcanalysis.reading.read import read_sources

    return read_sources(sources, options)


def read_options() -> ReadOptions:
    return answers.read_options(settings.stored())


def set_read_options(options: ReadOptions) -> None:
    before = read_options()
    for option, setting in answers.ANSWERS.items():
        if getattr(options, option) != getattr(before, option):
            settings.put(setting, getattr(options, option))


def read_error() -> InputError | None:
    outcome = _outcome()
    return outcome if isinstance(outcome, InputError) else None


def workspace() -> "Workspace | None":
    """This run's data, or None if there is none or it could not be read."""
    outcome = _outcome()
    return None if isinstance(outcome, InputError) else outcome


def let_go_of_results() -> None:
    st.session_state.pop("shelf", None)


def _outcome() -> "Workspace | InputError | None":
    """The session keeps a reference to its shelf, which therefore survives being dropped from the shared cache."""
    visit, options = visits.current(), read_options()
    if not (files := _files(visit, options)):
        return None
    key, shelf = st.session_state.get("shelf", (None, None))
    if key != files.key:
        key, shelf = st.session_state["shelf"] = files.key, SHELVES.shelf(files.key)

    def stop_if_unwanted() -> None:
        """Ends a read once its files are removed. Other clicks leave it running, as the next run needs its result."""
        if (wanted := _files(visit, options)) is None or wanted.key != key:
            st.stop()

    with stoppable(stop_if_unwanted):
        return open_files(files, settings.stored(), shelf)


def open_files(files: FileSet, stored: Stored, shelf: Shelf) -> "Workspace | InputError":
    from qcanalysis.settings.view import choices_in, view
    from qcanalysis.ui.state.workspace import Workspace

    try:
        records, has_template = shelf.data(lambda: (_try_reading(files), any(map(_is_template, files.sources()))))
    except StoreError as error:
        return error
    if isinstance(records, InputError):
        return records
    chosen = view(stored, shelf.result(choices_in, records), files.is_sample or has_template)
    return Workspace(records, replace(chosen, line=files.line), shelf)


def _try_reading(files: FileSet) -> "Records | InputError":
    try:
        return files.read()
    except StoreError:
        raise  # a locked or missing store may work next time, so this failure is not cached
    except InputError as error:
        return InputError(str(error), error.question, error.source)  # without the traceback, which holds the table


def _is_template(source: Source) -> bool:
    from qcanalysis.samples.templates import is_template

    return isinstance(source.content, bytes) and is_template(source.content)
