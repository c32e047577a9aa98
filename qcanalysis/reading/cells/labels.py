"""Text columns as codes."""

import re
import zlib
from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from qcanalysis.reading.blocks import blocks
from qcanalysis.reading.records import Labels
from qcanalysis.reading.vocabulary import fold

BLANK = "(blank)"
# What nobody sees in a cell: a terminal's colours, the control characters of scanners and fixed-width fields,
# zero-width spaces, the marks of writing direction that Windows puts in dates, and byte order marks.
LITTER = r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1b\x7f" + "\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]"
_LONGEST = 160  # characters in a label. A reason may be a whole error trace, and labels stand in sentences
_FEW_CODES = 1000  # up to here, codes stay two bytes wide, with room to add those of two columns together

Texts = TypeVar("Texts", pa.Array, pa.ChunkedArray)


def as_text(column: Texts) -> Texts:
    """Of a column that may also hold timestamps, coded text or nulls. Whole seconds are written without decimals."""
    texts = column.cast(pa.string()).fill_null("")
    if pa.types.is_timestamp(column.type) and pc.all(pc.ends_with(texts.filter(column.is_valid()), ".000")).as_py():
        return pc.utf8_slice_codeunits(texts, 0, -len(".000"))
    return texts


def in_one_block(column: pa.ChunkedArray) -> pa.Array:
    """Unlike combine_chunks, without copying one that already is."""
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def text_bytes(texts: pa.Array) -> tuple[NDArray[np.int32], NDArray[np.uint8]]:
    """Without a copy: text t is data[bounds[t]:bounds[t + 1]]."""
    _, offsets, data = texts.buffers()
    bounds = np.frombuffer(offsets, np.int32)[texts.offset : texts.offset + len(texts) + 1]
    first, end = bounds[0], bounds[-1]
    return bounds - first if first else bounds, np.frombuffer(data, np.uint8)[first:end]


def distinct(column: pa.ChunkedArray) -> Labels:
    """Each different text once, trimmed, so that the rest of the work is per value and not per row."""
    if not pa.types.is_dictionary(column.type):
        column = as_text(column).dictionary_encode()
    elif sum(len(chunk.dictionary) for chunk in column.chunks) > _FEW_CODES:
        column = column.cast(pa.dictionary(pa.int32(), pa.string()))
    encoded = in_one_block(column)
    return Labels(encoded.indices.to_numpy(), tuple(map(trim, encoded.dictionary.to_pylist())))


def trim(text: str) -> str:
    return (text if text.isprintable() else re.sub(LITTER, "", text)).strip()


def having(labels: Labels, test: Callable[[str], object]) -> NDArray[np.bool_]:
    """The rows whose text passes the test."""
    passes = np.array([bool(test(name)) for name in labels.names], bool)
    return look_up(passes, labels.codes) if passes.any() else np.zeros(len(labels.codes), bool)


def last_written(blank: NDArray[np.bool_]) -> NDArray[np.intp]:
    """For each row, itself or the nearest row above it that is not blank."""
    return np.maximum.accumulate(np.where(blank, 0, np.arange(len(blank))))


def frequencies(labels: Labels) -> NDArray[np.intp]:
    """The rows that have each name. They are counted in blocks, as bincount would make a wide copy of all the codes."""
    counts = np.zeros(2 + len(labels.names), np.intp)  # after the two negative codes
    for rows in blocks(len(labels.codes)):
        block = labels.codes[rows]
        unusual = block != block[0]
        if np.count_nonzero(unusual) < len(block) / 4:  # bincount is slow on one code again and again, such as a pass
            counts[int(block[0]) + 2] += len(block) - np.count_nonzero(unusual)
            block = block.compress(unusual)
        counts += np.bincount(np.add(block, 2, dtype=np.intp), minlength=len(counts))
    return counts[2:]


def tidy(labels: Labels) -> Labels:
    """One code for all spellings of a name, under the commonest; unused names go. Negative codes stay as they are."""
    counts = frequencies(labels).tolist()
    spellings: dict[str, dict[str, int]] = {}
    for name, count in zip(labels.names, counts, strict=True):
        if count:
            seen, spelling = spellings.setdefault(_same_label(name), {}), " ".join(name.split())
            seen[spelling] = seen.get(spelling, 0) + count
    places = {key: place for place, key in enumerate(spellings)}
    recode = [places.get(_same_label(name), 0) for name in labels.names]
    names = tuple(_shortened(max(seen, key=seen.__getitem__)) or BLANK for seen in spellings.values())
    narrow = np.int16 if len(names) < 2**15 else np.int32
    if recode == [*range(len(names))]:
        return Labels(labels.codes.astype(narrow, copy=False), names)
    return Labels(look_up(np.array([*recode, -2, -1], narrow), labels.codes), names)


def _shortened(name: str) -> str:
    """It ends in a checksum, so that two long names that begin alike stay two."""
    if len(name) <= _LONGEST:
        return name
    ending = f"… ({zlib.crc32(_same_label(name).encode()):08x})"
    return name[: _LONGEST - len(ending)].rstrip() + ending


def _same_label(name: str) -> str:
    """What all spellings of a name have in common. A full stop at its end makes no difference."""
    return fold(name).removesuffix(".") or fold(name)


def look_up(values: NDArray, places: NDArray) -> NDArray:
    """values[places], twice as fast where the places are narrower than NumPy's own."""
    found = np.empty(len(places), values.dtype)
    for block in blocks(len(places)):
        found[block] = values.take(places[block])
    return found


def join_labels(parts: Sequence[Labels]) -> Labels:
    starts = np.cumsum([0, *(len(part.names) for part in parts)])
    codes = [
        np.where(part.codes < 0, part.codes, part.codes + start) for part, start in zip(parts, starts, strict=False)
    ]
    return tidy(Labels(np.concatenate(codes), tuple(name for part in parts for name in part.names)))
