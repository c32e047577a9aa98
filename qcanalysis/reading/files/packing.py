"""The columns of a large file, kept in a fraction of the memory that their text takes."""

import re
from collections.abc import Sequence

import pyarrow as pa

CODES = pa.dictionary(pa.int16(), pa.string())
_ISO_TIME = re.compile(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d(\.\d{1,3})?")


def choose_type(sample: Sequence[str]) -> pa.DataType:
    """Timestamps, codes for texts that repeat, or else plain text."""
    times = [_ISO_TIME.fullmatch(text) for text in sample]
    if times and all(times):
        return pa.timestamp("ms" if any(time and time[1] for time in times) else "s")
    return CODES if len({*sample}) <= len(sample) / 4 else pa.string()


def pack(texts: pa.Array, wanted: pa.DataType) -> pa.Array:
    """As they are, if they do not fit the type."""
    if wanted == pa.string():
        return texts
    try:
        return (texts.dictionary_encode() if wanted == CODES else texts).cast(wanted)
    except pa.ArrowInvalid:
        return texts


def join_packed(parts: Sequence[pa.Array]) -> pa.ChunkedArray:
    """One column, as text if its parts were packed in different ways."""
    if len({part.type for part in parts}) == 1:
        return pa.chunked_array(parts)
    return pa.chunked_array([part.cast(pa.string()).fill_null("") for part in parts], pa.string())
