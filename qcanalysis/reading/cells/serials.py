"""Serial numbers as codes.

A hash table over millions of different texts spends its time waiting for memory. Sorting their hashes is several
times quicker, and comparing the texts that share one keeps the result exact.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from qcanalysis.reading.blocks import blocks
from qcanalysis.reading.cells.errors import is_error
from qcanalysis.reading.cells.labels import LITTER, as_text, in_one_block, text_bytes
from qcanalysis.reading.errors import InputError
from qcanalysis.reading.parallel import in_blocks, side_by_side
from qcanalysis.reading.table import Fault, Table
from qcanalysis.reading.vocabulary import SPELLINGS

_BLOCK = 1 << 15  # rows hashed at a time, so that the work stays in the processor's cache
_HASHED_BYTES = 64  # longer serials that begin alike are told apart when their texts are compared
_TYPED_UNITS = 100_000  # a log with more units than this had its serials scanned, not typed
_ABSENT = {
    spell(word)
    for word in [*SPELLINGS["no_serial"], *SPELLINGS["total"]]
    for spell in (str.lower, str.upper, str.title)
}
_FIRST_BYTES = np.array([(1 << 8 * size) - 1 for size in range(9)], np.uint64)  # masks that keep 0 to 8 of them
_MIXER = np.uint64(0x9E3779B97F4A7C15)  # the usual multiplier for hashes: 2**64 over the golden ratio


def read_serials(table: Table) -> tuple[pa.Array, Fault]:
    """Each row's serial, and the rows that have none."""
    serials = in_one_block(as_text(table.column("unit")))
    absent = {*_ABSENT, table.roles["unit"]}
    lowest = text_bytes(serials)[1].view(np.int8).min(initial=127)  # what is not ASCII comes out below 0
    if lowest < ord(" "):
        serials = pc.replace_substring_regex(serials, LITTER, "")
    if lowest <= ord("+"):  # most logs have no space, # or + in any serial, and are spared these passes
        serials = pc.utf8_trim_whitespace(serials)
        _refuse_rounded(table, serials)
        absent |= {*filter(is_error, serials.filter(pc.starts_with(serials, "#")).unique().to_pylist())}
    return serials, table.fault("unit", _is_among(serials, absent), "No serial number", "a serial number")


def _is_among(texts: pa.Array, words: set[str]) -> NDArray[np.bool_]:
    """Only texts that end as one of the words does are looked up. Most serials end in a digit, and no word does."""
    bounds, data = text_bytes(texts)
    found = bounds[1:] == bounds[:-1]  # the blank ones
    endings = np.isin(np.arange(256), [word.encode()[-1] for word in words])
    for block in blocks(len(texts) if len(data) else 0):
        if endings.take(data.take(bounds[1:][block] - 1)).any():
            found[block] |= pc.is_in(texts[block], pa.array(words, pa.string())).to_numpy(zero_copy_only=False)
    return found


def _refuse_rounded(table: Table, serials: pa.Array) -> None:
    if not (text_bytes(serials)[1] == ord("+")).any():
        return
    first = pc.index(pc.match_substring_regex(serials, r"^\d([.,]\d+)?[eE]\+\d+$"), True).as_py()
    if first >= 0:
        raise InputError(
            f"Row {table.locate(np.array([first]))[1][0]:,} has the serial number {serials[first]}: a spreadsheet has "
            f'rounded the column "{table.roles["unit"]}", so different units would look like retests of one. '
            "Use the original export, or import that column as text."
        )


def restore_zeros(serials: pa.Array, files: NDArray) -> pa.Array:
    """A spreadsheet drops the leading zeros from a file that it saves, which must still match the other files."""
    if files[0] == files[-1]:
        return serials
    bounds, data = text_bytes(serials)
    if data.max() > ord("9"):  # a spreadsheet leaves serials with letters as they are
        return serials
    files_with_zeros = np.unique(files[data[bounds[:-1]] == ord("0")])
    sizes = np.diff(bounds)[np.isin(files, files_with_zeros)]
    return pc.utf8_lpad(serials, int(sizes[0]), "0") if len(sizes) and not np.ptp(sizes) else serials


def number_units(serials: pa.Array) -> tuple[NDArray[np.int32], pa.Array]:
    """Each row's unit, numbered in order of first appearance, and each unit's serial."""
    later, first = _repeats(serials)
    is_first = np.ones(len(serials), bool)
    is_first[later] = False

    def number() -> NDArray[np.int32]:
        unit = is_first.astype(np.int32)
        unit[:1] = 0
        np.cumsum(unit, out=unit)
        unit[later] = unit[first]
        return unit

    unit, names = side_by_side(len(serials), number, lambda: serials.filter(is_first) if len(later) else serials)
    return unit, names


def merge_spellings(
    unit: NDArray[np.int32], serials: pa.Array, failed: NDArray[np.bool_]
) -> tuple[NDArray[np.int32], pa.Array]:
    """One unit for serials that differ only in case or spacing, if most such twins include a failure.

    Otherwise they are not retests, and the plant's numbering tells units apart by case.
    """
    if len(serials) > _TYPED_UNITS:
        return unit, serials
    data = text_bytes(serials)[1]
    if np.all((data > ord(" ")) & (data < ord("a"))):  # no spaces and no lower case
        return unit, serials
    merged, _ = number_units(pc.utf8_upper(pc.replace_substring_regex(serials, r"[\s\pZ\p{Cf}]", "")))
    has_twins, has_failed = np.bincount(merged) > 1, np.bincount(merged[unit], failed) > 0
    if np.count_nonzero(has_failed[has_twins]) <= np.count_nonzero(has_twins) / 2:
        return unit, serials
    return merged[unit], serials.take(np.unique(merged, return_index=True)[1])


def sort_with_rows(keys: NDArray[np.uint64]) -> tuple[NDArray[np.uint64], NDArray[np.int32]]:
    """The keys in order, and the row that each came from. Like a stable argsort, but quicker, and it overwrites `keys`.

    Each key is sorted with its row in its low bits, so it must leave as many of its 64 bits free as the rows need.
    """
    bits, rows = len(keys).bit_length(), np.empty(len(keys), np.int32)

    def add_rows(block: slice) -> None:
        keys[block] <<= np.uint64(bits)
        keys[block] |= np.arange(block.start, block.stop, dtype=np.uint64)

    def take_rows_out(block: slice) -> None:
        rows[block] = keys[block] & np.uint64((1 << bits) - 1)
        keys[block] >>= np.uint64(bits)

    in_blocks(len(keys), add_rows)
    if half := len(keys) // 2:
        keys.partition(half)
        side_by_side(len(keys), keys[:half].sort, keys[half:].sort)
    in_blocks(len(keys), take_rows_out)
    return keys, rows


def _repeated_hashes(serials: pa.Array) -> tuple[NDArray, NDArray]:
    """The rows whose hash was seen before, and where each was first seen."""
    hashes, rows = sort_with_rows(_hash_all(serials))
    places = np.flatnonzero(hashes[1:] == hashes[:-1]) + 1
    run_starts = np.maximum.accumulate(np.where(np.diff(places, prepend=-1) > 1, places - 1, 0))
    pairs = np.sort(rows[places].astype(np.int64) << 32 | rows[run_starts])  # in row order, texts are fetched quickly
    return pairs >> 32, pairs & 0xFFFFFFFF


def _repeats(serials: pa.Array) -> tuple[NDArray, NDArray]:
    """The rows whose serial was seen before, and where each was first seen."""
    later, first = _repeated_hashes(serials)
    texts = side_by_side(len(later), lambda: serials.take(later), lambda: serials.take(first))
    clashes = np.flatnonzero(pc.not_equal(*texts).to_numpy(zero_copy_only=False))
    if not len(clashes):
        return later, first
    # These share only a hash with their first row. Their true first rows are among themselves.
    codes = serials.take(later[clashes]).dictionary_encode().indices.to_numpy()
    first[clashes] = later[clashes][np.unique(codes, return_index=True)[1]][codes]
    return later[later != first], first[later != first]


def _hash_all(texts: pa.Array) -> NDArray[np.uint64]:
    """Short enough for sort_with_rows."""
    hashes, bits = np.empty(len(texts), np.uint64), np.uint64(len(texts).bit_length())

    def fill(block: slice) -> None:
        hashes[block] = _hash(texts[block]) >> bits

    in_blocks(len(texts), fill, _BLOCK)
    return hashes


def _hash(texts: pa.Array) -> NDArray[np.uint64]:
    """Takes eight bytes of every text at a time."""
    bounds, data = text_bytes(texts)
    starts: NDArray | slice = bounds[:-1].astype(np.intp)
    sizes = np.diff(bounds)
    if 0 < sizes.min() == sizes.max():  # as most serials are, and a stride is quicker than a look-up
        starts, sizes = slice(0, len(data), int(sizes[0])), sizes[:1]
    padded = np.concatenate([data, np.zeros(_HASHED_BYTES + 8, np.uint8)])
    words = np.ndarray(len(padded) - 7, "<u8", padded, strides=(1,))  # the eight bytes from every position
    hashes = np.zeros(len(texts), np.uint64)
    for place in range(0, min(int(sizes.max()), _HASHED_BYTES), 8):
        word = words[place:][starts] & _FIRST_BYTES[np.clip(sizes - place, 0, 8)]
        word *= _MIXER + np.uint64(2 * place)
        word ^= word >> np.uint64(29)
        word *= _MIXER
        hashes += word  # 0 past a text's end, whatever else is in the block
    return hashes
