"""A line's records, kept beside its files so that it opens at once. They can always be read from the files again."""

import functools
import hashlib
import uuid
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib import metadata
from pathlib import Path

from qcanalysis import reading
from qcanalysis.lines.database import StoreError, derived_of
from qcanalysis.lines.effect import Days, sum_days
from qcanalysis.lines.line import Line
from qcanalysis.lines.opened import OpenedFiles
from qcanalysis.lines.packing import pack, unpack, unpack_days
from qcanalysis.reading.errors import InputError
from qcanalysis.reading.read import read_sources
from qcanalysis.reading.records import Records

_READING_LIBRARIES = ("numpy", "pyarrow", "chardet", "python-calamine")
_CHANGED_MEANWHILE = "The line's files changed while they were being read. Try again."
_MISSING_OR_DAMAGED = (OSError, ValueError, KeyError, EOFError, RuntimeError, zipfile.BadZipFile)


@dataclass(frozen=True, eq=False)
class Derived:
    records: Records
    days: Days
    opened: OpenedFiles


def read_line(line: Line) -> Records:
    """The same as reading all of its files afresh. An InputError's `source` is a place in `line.files`."""
    with suppress(*_MISSING_OR_DAMAGED):
        return unpack(_path(line))
    derived = derive(line, {})
    keep(line, derived)
    return derived.records


def read_days(line: Line) -> Days:
    with suppress(*_MISSING_OR_DAMAGED):
        return unpack_days(_path(line))
    return sum_days(read_line(line))


def derive(line: Line, unsaved: Mapping[Path, bytes]) -> Derived:
    """`unsaved` holds the files that have no copy on disk yet."""
    if not line.files:
        raise InputError(f'The line "{line.name}" has no files. Add an export to it.')
    files = [editions.latest for editions in line.editions]
    opened = OpenedFiles(derived_of(line.id) / "opened", _program())
    sources = [
        replace(source, opener=functools.partial(opened.open, file.sha256))
        for file, source in zip(files, line.sources(unsaved), strict=True)
    ]
    try:
        records = read_sources(sources, line.answers())
    except InputError as error:
        place = None if error.source is None else line.files.index(files[error.source])
        raise InputError(str(error), error.question, place) from None
    except OSError as error:  # a copy was opened, and then replaced by another process
        raise StoreError(_CHANGED_MEANWHILE) from error
    if any(file.is_cut_short() for file in files):  # what was read of it must not be kept
        raise StoreError(_CHANGED_MEANWHILE)
    return Derived(records, sum_days(records), opened)


def keep(line: Line, derived: Derived) -> None:
    """On a full disk nothing is kept, and the line only opens more slowly."""
    path = _path(line)
    draft = path.with_name(f"draft-{uuid.uuid4().hex}.npz")
    with suppress(OSError):
        path.parent.mkdir(exist_ok=True)
        with draft.open("wb") as file:
            pack(derived.records, derived.days, file)
        draft.replace(path)
        derived.opened.save()
    for other in {*path.parent.glob("*.npz")} - {path}:
        with suppress(OSError):
            other.unlink()


def _path(line: Line) -> Path:
    return derived_of(line.id) / f"{line.revision[:20]}-{_program()[:20]}.npz"


@functools.cache
def _program() -> str:
    """Changes with whatever could change how a file is read, the plant's own words in vocabulary.toml included."""
    digest = hashlib.sha256(repr([metadata.version(name) for name in _READING_LIBRARIES]).encode())
    for folder in (Path(reading.__file__).parent, Path(__file__).parent):
        for path in sorted([*folder.rglob("*.py"), *folder.rglob("*.toml")]):
            digest.update(path.read_bytes())
    return digest.hexdigest()
