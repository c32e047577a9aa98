"""A text file as UTF-8 with line feeds, in memory or, if it is large and needs no converting, left on disk."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np

from qcanalysis.reading import limits
from qcanalysis.reading.files.encodings import as_utf8, detect_encoding

BLOCK = 1 << 20
_PADDING = b"\0\x1a"  # left at the end by loggers and by DOS
_COPIES = 4  # of the file are in memory while it is decoded


@dataclass(frozen=True)
class Text:
    content: bytes | Path
    size: int
    encoding: str  # of the file as it came

    def open(self, start: int = 0) -> BinaryIO:
        file = open_bytes(self.content)
        file.seek(start)
        return file

    def lines(self) -> Iterator[str]:
        with io.TextIOWrapper(self.open(), encoding="utf-8", errors="ignore", newline="") as file:
            yield from file

    def has_quotes(self) -> bool:
        with self.open() as file:
            return any(b'"' in block for block in _blocks(file))

    def count_lines(self) -> int:
        with self.open() as file:
            return sum(map(count_line_feeds, _blocks(file)))

    def estimate_lines(self) -> int:
        """From a hundred places, as rows may grow or shrink along a file."""
        if self.size <= BLOCK:
            return self.count_lines()
        places, window, found = range(0, self.size, self.size // 100 + 1), 4096, 0
        with self.open() as file:
            for place in places:
                file.seek(place)
                found += count_line_feeds(file.read(window))
        return found * places.step // window


def read_text(content: bytes | Path, size: int, encoding: str | None) -> Text:
    if not encoding and _is_ready(content):
        return Text(content.read_bytes() if isinstance(content, Path) and size <= BLOCK else content, size, "utf-8")
    limits.check_memory(_COPIES * size, "this file")
    stored = content.read_bytes() if isinstance(content, Path) else content
    encoding = encoding or detect_encoding(stored.rstrip(_PADDING) or stored)
    text = _with_line_feeds(as_utf8(stored, encoding).rstrip(_PADDING))
    return Text(content if text is stored and size > BLOCK else text, len(text), encoding)


def open_bytes(content: bytes | Path) -> BinaryIO:
    return content.open("rb") if isinstance(content, Path) else io.BytesIO(content)


def count_line_feeds(content: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(content, np.uint8) == ord("\n")))  # several times quicker than count()


def _is_ready(content: bytes | Path) -> bool:
    """Plain ASCII is parsed where it lies. Copying a large file takes about as long as parsing it."""
    with open_bytes(content) as file:
        first = file.read(BLOCK)
        file.seek(0)
        return (
            0 not in first
            and _with_line_feeds(first) == first
            and all(block.isascii() and block[-1] not in _PADDING for block in _blocks(file))
        )


def _blocks(file: BinaryIO) -> Iterator[bytes]:
    return iter(lambda: file.read(BLOCK), b"")


def _with_line_feeds(content: bytes) -> bytes:
    if content.find(b"\r\r\n", 0, 4096) >= 0:
        return content.replace(b"\r\r\n", b"\n")
    return content if content.find(b"\n", 0, BLOCK) >= 0 else content.replace(b"\r", b"\n")
