"""What a line would be with some more files: which of them are new to it, and which continue a file that it has."""

import hashlib
import re
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path

from qcanalysis.lines.database import originals_of
from qcanalysis.lines.folder import LINE_ENDS
from qcanalysis.lines.line import Line, SavedFile
from qcanalysis.reading import limits
from qcanalysis.reading.errors import InputError
from qcanalysis.reading.joining.names import NUMBER, names_apart
from qcanalysis.reading.source import Overlap, Source

UNSAVED = 0  # the id of a file that is not in the database yet
_NAME_KEPT = 50  # characters of a file's name that its copy keeps, well within Windows' longest path


@dataclass(frozen=True, eq=False)
class Arrival:
    """A file held in memory, so that the bytes that are checked are the bytes that are kept."""

    name: str
    content: bytes

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(self.content).hexdigest()

    def begins_with(self, file: SavedFile) -> bool:
        return hashlib.sha256(memoryview(self.content)[: file.size]).hexdigest() == file.sha256


@dataclass(frozen=True, eq=False)
class Delivery:
    before: Line
    after: Line
    arrivals: Mapping[Path, Arrival]  # the files that are to be kept, by the path of their copy

    @property
    def copies(self) -> dict[Path, bytes]:
        """To be written. A file that a later one of the same delivery continues needs none."""
        listed = {file.path for file in self.after.files}
        return {path: arrival.content for path, arrival in self.arrivals.items() if path in listed}


def receive(file: Source) -> Arrival:
    name = file.name.encode(errors="replace").decode()  # a name from the system may not be valid Unicode
    if isinstance(file.content, bytes):
        return Arrival(name, file.content)
    try:
        limits.check(file.content.stat().st_size, limits.FILE_BYTES, f"bytes in {name}", "Export a shorter period.")
        return Arrival(name, file.content.read_bytes())
    except OSError as error:
        raise InputError(f"The file {file.content} cannot be opened: {error.strerror}.") from error


def plan_delivery(
    line: Line,
    files: Sequence[Arrival],
    settings: Mapping[str, list[str]],
    overlap: Overlap | None,
    from_folder: bool = False,
) -> Delivery:
    """Files that the line has are passed over, unless nothing else comes and they bring another answer."""
    unique = {(file.name, file.sha256): file for file in files}.values()
    known = {file: _already_kept(line, file, from_folder) for file in unique}
    new = [file for file, kept in known.items() if not (kept and kept.is_intact())]
    if overlap and not new:
        new = [file for file, kept in known.items() if kept and kept.overlap != overlap]
    after, arrivals = replace(line, settings=settings), {}
    number = max((old.delivery for old in line.files), default=0) + 1
    for file in new:
        saved = _describe(line, file, number, overlap)
        after = _with_file(after, saved, in_place_of=_continued(after, file, known[file]))
        arrivals[saved.path] = file
    return Delivery(line, after, arrivals)


def _already_kept(line: Line, file: Arrival, from_folder: bool) -> SavedFile | None:
    """A person may drop last week's export again. A file in a folder that reads as it once did was changed back."""
    namesakes = [old for old in line.files if old.name == file.name]
    candidates = namesakes[-1:] if from_folder else reversed(namesakes)
    return next((old for old in candidates if old.sha256 == file.sha256), None)


def _continued(line: Line, file: Arrival, kept: SavedFile | None) -> SavedFile | None:
    """The file whose copy the new one can replace, as it begins with all of it."""
    last = kept or _last_edition(line, file.name)
    if last is None or not file.begins_with(last):
        return None
    if any(other.path == last.path and other.size > last.size for other in line.files):
        return None
    has_more_rows = len(file.content) > last.size and file.content[: last.size].endswith(LINE_ENDS)
    return last if last.name == file.name or has_more_rows else None


def _last_edition(line: Line, name: str) -> SavedFile | None:
    """The last file of this name, or else the last whose name differs only by a date or a running number."""
    same = (old for old in reversed(line.files) if old.name == name)
    alike = (old for old in reversed(line.files) if names_apart(old.name, name) <= {NUMBER})
    return next(same, None) or next(alike, None)


def _with_file(line: Line, new: SavedFile, in_place_of: SavedFile | None) -> Line:
    given_up = in_place_of.path if in_place_of else None
    files = (replace(old, path=new.path) if old.path == given_up else old for old in line.files)
    return replace(line, files=(*files, new))


def _describe(line: Line, file: Arrival, delivery: int, overlap: Overlap | None) -> SavedFile:
    safe_name = re.sub(r"[^A-Za-z0-9.-]+", "_", file.name)[-_NAME_KEPT:].rstrip(".")
    return SavedFile(
        id=UNSAVED,
        name=file.name,
        path=originals_of(line.id) / f"{uuid.uuid4().hex[:12]}-{safe_name}",
        sha256=file.sha256,
        size=len(file.content),
        added=datetime.now().replace(microsecond=0),
        delivery=delivery,
        overlap=overlap,
        effect="",
    )
