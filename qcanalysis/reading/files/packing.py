"""The columns of a large file, kept in a fraction of the memory that their text takes."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import pyarrow as pa

from qcanalysis.reading.cells.labels import as_text
from qcanalysis.reading.parallel import side_by_side

CODES = pa.dictionary(pa.int16(), pa.string())
_WORTH_RELEASING = 500_000  # rows
_ISO_TIME = re.compile(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d(\.\d{1,3})?")


def choose_type(sample: Sequence[str]) -> pa.DataType:
    """Timestamps, codes for texts that repeat, or else plain text."""
    if sample and all(map(_ISO_TIME.fullmatch, sample)):
        return pa.timestamp("ms")
    return CODES if len({*sample}) <= len(sample) / 4 else pa.string()


def pack(texts: pa.Array, wanted: pa.DataType) -> pa.Array:
    """As they are, if they do not fit the type."""
    with suppress(pa.ArrowInvalid):
        if wanted != pa.string():
            return (texts.dictionary_encode() if wanted == CODES else texts).cast(wanted)
    return texts


def join_columns(parts: dict[str, list[pa.Array]], rows: int) -> pa.Table:
    """Empties `parts`, so that each column's are freed once they are joined."""
    headings = list(parts)

    def join(heading: str) -> pa.Array:
        return _join_packed(parts.pop(heading))

    return pa.table(side_by_side(rows, *(partial(join, heading) for heading in headings)), headings)


def _join_packed(parts: Sequence[pa.Array]) -> pa.Array:
    """In one block, which NumPy can use without a copy. Packed as the longest part is, if all can be."""
    if len(parts) == 1:
        return parts[0]
    wanted = max(parts, key=len).type if parts else pa.string()
    alike = [part if part.type == wanted else pack(as_text(part), wanted) for part in parts]
    with suppress(pa.ArrowInvalid):  # too many different texts for the codes
        if len({part.type for part in alike}) == 1:
            return pa.concat_arrays(alike)
    return pa.concat_arrays([*map(as_text, parts)] or [pa.array([], pa.string())])


def release_memory(rows: int) -> None:
    """Arrow keeps the memory that it has freed for itself, but the next steps need it for NumPy."""
    if rows > _WORTH_RELEASING:
        pa.default_memory_pool().release_unused()
