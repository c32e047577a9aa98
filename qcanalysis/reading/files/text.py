"""A text file as UTF-8 with line feeds. One that needs no converting is left on disk."""

import codecs
import io
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import BinaryIO

import numpy as np

from qcanalysis.reading import limits
from qcanalysis.reading.blocks import blocks
from qcanalysis.reading.files.encodings import as_utf8, detect_encoding
from qcanalysis.reading.parallel import side_by_side

_CHUNK = 1 << 18  # bytes that are read at a time
_SHARE = 1 << 24  # bytes that one thread surveys
_PADDING = b"\0\x1a"  # left at the end by loggers and by DOS
_COPIES = 4  # of the file are in memory while it is decoded


@dataclass(frozen=True)
class Text:
    content: bytes | Path
    start: int  # past any byte order mark
    end: int  # a file that is still being written may have grown since
    line_feeds: int
    encoding: str  # of the file as it came

    def open(self) -> BinaryIO:
        file = open_bytes(self.content)
        file.seek(self.start)
        return file

    def lines(self) -> Iterator[str]:
        with io.TextIOWrapper(self.open(), encoding="utf-8", errors="ignore", newline="") as file:
            yield from file


def read_text(content: bytes | Path, size: int, encoding: str | None) -> Text:
    if not encoding and (plain := _as_plain_text(content, size)):
        return plain
    limits.check_memory(_COPIES * size, "this file")
    stored = content.read_bytes() if isinstance(content, Path) else content
    encoding = encoding or detect_encoding(stored.rstrip(_PADDING) or stored)
    text = _with_line_feeds(as_utf8(stored, encoding).rstrip(_PADDING))
    return Text(
        content if text is stored else text,
        start=_past_mark(text),
        end=len(text),
        line_feeds=count_line_feeds(text),
        encoding=encoding,
    )


def open_bytes(content: bytes | Path) -> BinaryIO:
    return content.open("rb") if isinstance(content, Path) else io.BytesIO(content)


def count_line_feeds(content: bytes) -> int:
    """Several times quicker than bytes.count."""
    data = np.frombuffer(content, np.uint8)
    return sum(int(np.count_nonzero(data[chunk] == ord("\n"))) for chunk in blocks(len(data), _CHUNK))


def _past_mark(text: bytes) -> int:
    return len(codecs.BOM_UTF8) if text.startswith(codecs.BOM_UTF8) else 0


def _as_plain_text(content: bytes | Path, size: int) -> Text | None:
    """Plain ASCII is parsed where it lies, as copying a large file takes as long as parsing it."""
    with open_bytes(content) as file:
        top = file.read(_CHUNK)
        file.seek(max(size - 1, 0))
        last_byte = file.read(1)
    is_padded = last_byte != last_byte.rstrip(_PADDING)
    if is_padded or b"\0" in top or _with_line_feeds(top) != top:  # UTF-16 is half zeros
        return None
    start = _past_mark(top)
    shares = [slice(first, min(first + _SHARE, size)) for first in range(start, size, _SHARE)]
    counts = side_by_side(size if len(shares) > 1 else 0, *(partial(_count_ascii_lines, content, s) for s in shares))
    return None if None in counts else Text(content, start, end=size, line_feeds=sum(counts), encoding="utf-8")


def _count_ascii_lines(content: bytes | Path, share: slice) -> int | None:
    """None if this share of the file is not ASCII."""
    line_feeds = 0
    with open_bytes(content) as file:
        file.seek(share.start)
        for chunk in blocks(share.stop - share.start, _CHUNK):
            text = file.read(chunk.stop - chunk.start)
            if not text.isascii():
                return None
            line_feeds += count_line_feeds(text)
    return line_feeds


def _with_line_feeds(content: bytes) -> bytes:
    """Old Macs end a line with a return alone. Some programs on Windows write two returns before the line feed."""
    if content.find(b"\r\r\n", 0, 4096) >= 0:
        return content.replace(b"\r\r\n", b"\n")
    return content if content.find(b"\n", 0, _CHUNK) >= 0 else content.replace(b"\r", b"\n")
