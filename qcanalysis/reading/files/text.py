"""A text file as UTF-8 with line feeds, in memory or, if it is large and needs no converting, left on disk."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa

from qcanalysis.reading.files.encodings import as_utf8, guess_encoding

BLOCK = 1 << 20


@dataclass(frozen=True)
class Text:
    content: bytes | Path
    size: int
    encoding: str  # of the file as it came
    quoted: bool  # whether it has any quote mark

    def open(self, start: int = 0) -> BinaryIO:
        file = self.content.open("rb") if isinstance(self.content, Path) else io.BytesIO(self.content)
        file.seek(start)
        return file

    def open_for_arrow(self, start: int) -> pa.NativeFile:
        file = pa.OSFile(str(self.content)) if isinstance(self.content, Path) else pa.BufferReader(self.content)
        file.seek(start)
        return file

    def lines(self, start: int = 0) -> Iterator[str]:
        with io.TextIOWrapper(self.open(start), encoding="utf-8", errors="ignore", newline="") as file:
            yield from file

    def count_lines(self, start: int = 0) -> int:
        count, block = 0, b""
        with self.open(start) as file:
            for block in _blocks(file):
                count += block.count(b"\n")
        return count + (not block.endswith(b"\n"))


def read_text(content: bytes | Path, encoding: str | None) -> Text:
    if isinstance(content, Path):
        if not encoding and (text := _left_on_disk(content)):
            return text
        content = content.read_bytes()
    encoding = encoding or guess_encoding(content)
    content = _with_line_feeds(as_utf8(content, encoding))
    return Text(content, len(content), encoding, b'"' in content)


def _left_on_disk(path: Path) -> Text | None:
    """Copying a large file into memory takes about as long as parsing it."""
    size, quoted = path.stat().st_size, False
    if size < 4 * BLOCK:
        return None
    with path.open("rb") as file:
        for number, block in enumerate(_blocks(file)):
            if not block.isascii() or block[-1] in b"\0\x1a":
                return None
            if number == 0 and (0 in block or _with_line_feeds(block) != block):
                return None
            quoted = quoted or b'"' in block
    return Text(path, size, "utf-8", quoted)


def _blocks(file: BinaryIO) -> Iterator[bytes]:
    return iter(lambda: file.read(BLOCK), b"")


def _with_line_feeds(content: bytes) -> bytes:
    if content.find(b"\r\r\n", 0, 4096) >= 0:
        return content.replace(b"\r\r\n", b"\n")
    return content if content.find(b"\n", 0, BLOCK) >= 0 else content.replace(b"\r", b"\n")
