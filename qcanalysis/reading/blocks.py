"""Work on millions of rows goes quickest in blocks: they stay in the processor's cache, and need no new memory."""

from collections.abc import Iterator

BLOCK = 1 << 16  # rows


def blocks(rows: int, size: int = BLOCK) -> Iterator[slice]:
    return (slice(start, min(start + size, rows)) for start in range(0, rows, size))
