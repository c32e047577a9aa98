"""A saved line, as it stood when it was looked up."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from qcanalysis.reading.source import Overlap, ReadOptions, Source
from qcanalysis.settings.answers import read_options


@dataclass(frozen=True)
class SavedFile:
    id: int
    name: str
    path: Path  # of the line's own copy
    sha256: str
    size: int
    added: datetime
    delivery: int  # the same for files that were added together
    overlap: Overlap | None
    effect: str  # what its delivery changed, in a sentence or two

    def source(self) -> Source:
        return Source(self.name, self.path, self.delivery, self.overlap)


@dataclass(frozen=True, eq=False)
class Line:
    id: str  # outlives a change of name
    name: str
    files: tuple[SavedFile, ...] = ()  # in the order in which they were added
    settings: Mapping[str, list[str]] = field(default_factory=dict)  # keys and texts as in a bookmark
    folder: Path | None = None  # the one that it follows

    def sources(self) -> list[Source]:
        return [file.source() for file in self.files]

    def answers(self) -> ReadOptions:
        return read_options(self.settings)

    @property
    def revision(self) -> str:
        """Changes whenever the line's records could: with its files and answers, but not with a note."""
        files = [(file.name, file.sha256, file.delivery, file.overlap) for file in self.files]
        return hashlib.sha256(ascii((files, self.answers())).encode()).hexdigest()
