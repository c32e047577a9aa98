"""A saved line, as it stood when it was looked up."""

import hashlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from types import MappingProxyType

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
    overlap: Overlap | None
    effect: str  # what its delivery changed, in a sentence or two


@dataclass(frozen=True, eq=False)
class Line:
    id: str  # outlives a change of name
    name: str
    files: tuple[SavedFile, ...] = ()  # in the order in which they were added
    settings: Mapping[str, list[str]] = field(default_factory=dict)  # keys and texts as in a bookmark
    folder: Path | None = None  # the one that it follows

    def latest_editions(self) -> list[SavedFile]:
        """The files to read: all but those that a later one continues."""
        latest = {file.path: file for file in self.files}
        return [file for file in self.files if latest[file.path] is file]

    def sources(self, unsaved: Mapping[Path, bytes] = MappingProxyType({})) -> list[Source]:
        return [
            Source(
                file.name, unsaved[file.path] if file.path in unsaved else _content(file), file.delivery, file.overlap
            )
            for file in self.latest_editions()
        ]

    def answers(self) -> ReadOptions:
        return read_options(self.settings)

    @property
    def revision(self) -> str:
        """Changes whenever the line's records could: with its files and answers, but not with a note."""
        files = [(file.name, file.sha256, file.delivery, file.overlap) for file in self.latest_editions()]
        return hashlib.sha256(ascii((files, self.answers())).encode()).hexdigest()


def _content(file: SavedFile) -> bytes | Path:
    with suppress(OSError):  # reading will say what is wrong
        if file.path.stat().st_size > file.size:  # a longer edition was taken out
            return file.path.read_bytes()[: file.size]
    return file.path
