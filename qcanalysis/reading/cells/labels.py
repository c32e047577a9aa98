"""Text columns as codes."""

from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from qcanalysis.reading.records import Labels
from qcanalysis.reading.vocabulary import fold

BLANK = "(blank)"
_BLOCK = 1 << 17


def distinct(column: pa.ChunkedArray) -> Labels:
    """Each different text once, trimmed, so that the rest of the work is per value and not per row."""
    encoded = column.cast(pa.string()).dictionary_encode().combine_chunks()
    return Labels(
        encoded.indices.to_numpy(), tuple(text.replace("\0", "").strip() for text in encoded.dictionary.to_pylist())
    )


def having(labels: Labels, test: Callable[[str], object]) -> NDArray[np.bool_]:
    """The rows whose text passes the test."""
    passes = np.array([bool(test(name)) for name in labels.names], bool)
    return passes[labels.codes] if passes.any() else np.zeros(len(labels.codes), bool)


def last_written(blank: NDArray[np.bool_]) -> NDArray[np.intp]:
    """For each row, itself or the nearest row above it that is not blank."""
    return np.maximum.accumulate(np.where(blank, 0, np.arange(len(blank))))


def frequencies(labels: Labels) -> NDArray[np.intp]:
    """Counted in blocks, as bincount would make a wide copy of all the codes."""
    counts = np.zeros(len(labels.names), np.intp)
    for start in range(0, len(labels.codes), _BLOCK):
        block = labels.codes[start : start + _BLOCK]
        counts += np.bincount(block[block >= 0], minlength=len(counts))
    return counts


def tidy(labels: Labels) -> Labels:
    """One code for all spellings of a name, under the commonest; unused names go. Negative codes stay as they are."""
    counts = frequencies(labels).tolist()
    spellings: dict[str, dict[str, int]] = {}
    for name, count in zip(labels.names, counts, strict=True):
        if count:
            seen, spelling = spellings.setdefault(fold(name), {}), " ".join(name.split())
            seen[spelling] = seen.get(spelling, 0) + count
    places = {key: place for place, key in enumerate(spellings)}
    recode = [places.get(fold(name), 0) for name in labels.names]
    names = tuple(max(seen, key=seen.__getitem__) or BLANK for seen in spellings.values())
    return Labels(np.array([*recode, -2, -1], np.int16 if len(names) < 2**15 else np.int32)[labels.codes], names)


def join_labels(parts: Sequence[Labels]) -> Labels:
    starts = np.cumsum([0, *(len(part.names) for part in parts)])
    codes = [
        np.where(part.codes < 0, part.codes, part.codes + start) for part, start in zip(parts, starts, strict=False)
    ]
    return tidy(Labels(np.concatenate(codes), tuple(name for part in parts for name in part.names)))
