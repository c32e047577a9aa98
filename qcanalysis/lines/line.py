"""A saved line, as it stood when it was looked up."""

import hashlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import Path
from types import MappingProxyType

from qcanalysis.reading.errors import InputError
from qcanalysis.reading.source import Overlap, ReadOptions, Source
from qcanalysis.settings.answers import read_options


@dataclass(frozen=True)
class SavedFile:
    id: int
    name: str
    path: Path  # of the line's own copy. Earlier editions of a file that has only grown share it, as its first bytes
    sha256: str
    size: int
    added: datetime
    delivery: int  # the same for files that were added together
    overlap: Overlap | None  # the answer that was given with it
    effect: str  # what its delivery changed, in a sentence or two

    def size_of_copy(self) -> int | None:
        """None if it is gone or cannot be reached."""
        try:
            return self.path.stat().st_size
        except OSError:
            return None

    def is_cut_short(self) -> bool:
        size = self.size_of_copy()
        return size is not None and size < self.size

    def is_intact(self) -> bool:
        return self.size_of_copy() is not None and not self.is_cut_short()


@dataclass(frozen=True)
class Editions:
    """A file and those that continue it, each beginning with all the bytes of the one before."""

    files: tuple[SavedFile, ...]

    @property
    def latest(self) -> SavedFile:
        return self.files[-1]

    @property
    def deciding(self) -> SavedFile:
        """The edition that gives them their rank among the line's files: the first, or the last with an answer.

        So a log that has only grown neither undoes later corrections, nor replaces a line that it was added beside.
        """
        return next((file for file in reversed(self.files) if file.overlap), self.files[0])

    def as_source(self, content: bytes | None = None) -> Source:
        content_or_path = _content(self.latest) if content is None else content
        return Source(self.latest.name, content_or_path, self.deciding.delivery, self.deciding.overlap)


@dataclass(frozen=True, eq=False)
class Line:
    id: str  # outlives a change of name
    name: str
    files: tuple[SavedFile, ...] = ()  # in the order in which they were added
    settings: Mapping[str, list[str]] = field(default_factory=dict)  # keys and texts as in a bookmark
    folder: Path | None = None  # the one that it follows

    @cached_property
    def editions(self) -> list[Editions]:
        """What is read: each file once, however often it has grown."""
        by_copy: dict[Path, list[SavedFile]] = {}
        for file in self.files:
            by_copy.setdefault(file.path, []).append(file)
        return [Editions(tuple(files)) for files in by_copy.values()]

    def sources(self, unsaved: Mapping[Path, bytes] = MappingProxyType({})) -> list[Source]:
        """One for each of `editions`. `unsaved` holds the copies that are not on disk yet."""
        return [each.as_source(unsaved.get(each.latest.path)) for each in self.editions]

    def answers(self) -> ReadOptions:
        return read_options(self.settings)

    @cached_property
    def revision(self) -> str:
        """Changes whenever the line's records could: with its files and answers, but not with a note."""
        files = [(e.latest.name, e.latest.sha256, e.deciding.delivery, e.deciding.overlap) for e in self.editions]
        return hashlib.sha256(ascii((files, self.answers())).encode()).hexdigest()


def _content(file: SavedFile) -> bytes | Path:
    if file.is_cut_short():
        raise InputError(f"The line's copy of {file.name} has lost its end. Add that file again, or take it out.")
    if (file.size_of_copy() or 0) > file.size:  # a longer edition was taken out, and the copy is not cut back yet
        with suppress(OSError):  # reading will say what is wrong
            return file.path.read_bytes()[: file.size]
    return file.path
