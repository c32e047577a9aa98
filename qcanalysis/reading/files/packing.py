"""The columns of a large file, kept in a fraction of the memory that their text takes."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import numpy as np
import pyarrow as pa

from qcanalysis.reading import limits
from qcanalysis.reading.cells.labels import as_text, text_bytes
from qcanalysis.reading.parallel import side_by_side

CODES = pa.dictionary(pa.int16(), pa.string())
TIMES = pa.timestamp("ms")
_REPEATS = 4  # times that a text comes in the sample, on average, for codes to be worth making
_WORTH_RELEASING = 500_000  # rows
_ISO_TIME = re.compile(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d(\.\d{1,3})?")


def choose_type(sample: Sequence[str]) -> pa.DataType:
    """Timestamps, codes for texts that repeat, or else plain text."""
    if sample and all(map(_ISO_TIME.fullmatch, sample)):
        return TIMES
    return CODES if len({*sample}) <= len(sample) / _REPEATS else pa.string()


def pack(texts: pa.Array, wanted: pa.DataType) -> pa.Array:
    """The texts as they are, if any of them does not fit the type."""
    with suppress(pa.ArrowInvalid):
        if wanted == CODES:
            return texts.dictionary_encode().cast(CODES)
        if wanted == TIMES:
            return _blank_as_null(texts).cast(TIMES)
    return texts


def _blank_as_null(texts: pa.Array) -> pa.Array:
    """So that one blank line does not keep a whole column of times as text."""
    bounds, data = text_bytes(texts)
    is_filled = bounds[1:] > bounds[:-1]
    if is_filled.all():
        return texts
    buffers = map(pa.py_buffer, (bounds, data, np.packbits(is_filled, bitorder="little")))
    return pa.StringArray.from_buffers(len(texts), *buffers)


def join_columns(parts: dict[str, list[pa.Array]], rows: int) -> pa.Table:
    """Empties `parts`, so that each column's are freed once they are joined."""
    headings = list(parts)

    def join(heading: str) -> pa.Array:
        return _join_packed(parts.pop(heading), rows)

    return pa.table(side_by_side(rows, *(partial(join, heading) for heading in headings)), headings)


def _join_packed(parts: Sequence[pa.Array], rows: int) -> pa.Array:
    """In one block, which NumPy can use without a copy. Packed as the longest part is, if all can be."""
    if len(parts) <= 1:
        return parts[0] if parts else pa.array([], pa.string())
    wanted = max(parts, key=len).type
    alike = [part if part.type == wanted else pack(as_text(part), wanted) for part in parts]
    with suppress(pa.ArrowInvalid):  # too many different texts for the codes, or too much text for one block
        if all(part.type == wanted for part in alike):
            return pa.concat_arrays(alike)
    texts = side_by_side(rows, *(partial(as_text, part) for part in alike))
    limits.check(sum(part.nbytes for part in texts), limits.FILE_BYTES, "bytes in one column", "Take a shorter period.")
    return pa.concat_arrays(texts)


def release_memory(rows: int) -> None:
    """Arrow keeps the memory that it has freed for itself, but the next steps need it for NumPy."""
    if rows > _WORTH_RELEASING:
        pa.default_memory_pool().release_unused()
