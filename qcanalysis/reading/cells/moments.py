"""A column of dates and times as milliseconds, read by shape and without a loop over the rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from qcanalysis.reading.blocks import blocks
from qcanalysis.reading.cells.date_order import DOTTED, EITHER, MONTH_STARTS, SHORT_YEAR, YEARS, Dates, count_days
from qcanalysis.reading.cells.dates import ZEROS, Pattern, Span, understand
from qcanalysis.reading.cells.labels import as_text
from qcanalysis.reading.records import DAY

UNREAD = np.iinfo(np.int64).min
_SPREADSHEET_EPOCH = 25_569  # its serial for 1 January 1970
_SCALES = {"hour": (3_600_000, 24), "minute": (60_000, 59), "second": (1000, 60)}


@dataclass(frozen=True, eq=False)
class Moments:
    """Milliseconds on the wall clock, or UNREAD."""

    ticks: NDArray[np.int64]
    clock_only: bool = False
    zone: NDArray[np.int16] | None = None  # minutes ahead of UTC


def read_moments(column: pa.ChunkedArray, day_first: bool | None, starts: Sequence[int] = (0,)) -> Moments:
    """`starts` are the rows at which the files begin, as each may have its own order of day and month."""
    if (ticks := _iso_ticks(column)) is not None:
        return Moments(ticks)
    fields = _Fields.of(column)
    dates = Dates(fields.year, fields.month, fields.day, fields.style)
    days = count_days(dates, starts, day_first, lambda row: str(column[row].as_py()))
    ticks = days.astype(np.int64)
    ticks *= DAY
    ticks += fields.clock
    ticks[(days < 0) | (fields.clock < 0)] = UNREAD
    return Moments(ticks, zone=fields.zone if fields.zone.any() else None)


def read_clock(column: pa.ChunkedArray) -> Moments:
    """The time of day alone."""
    fields = _Fields.of(column)
    return Moments(np.where(fields.timed & (fields.clock >= 0), fields.clock.astype(np.int64), UNREAD), True)


def _iso_ticks(column: pa.ChunkedArray) -> NDArray[np.int64] | None:
    """Arrow's own parser is the quickest, but knows one spelling."""
    if not pa.types.is_timestamp(column.type):
        try:
            as_text(column[:1]).cast(pa.timestamp("ms"))  # failing on every row would be slow
            column = as_text(column).cast(pa.timestamp("ms"))
        except pa.ArrowInvalid:
            return None
    counts = column.cast(pa.int64())
    ticks = (counts.fill_null(UNREAD) if counts.null_count else counts).to_numpy()
    first, last = MONTH_STARTS[[0, -1]].astype(np.int64) * DAY
    if first <= ticks.min() and ticks.max() < last:
        return ticks
    return np.where((ticks < first) | (ticks >= last), UNREAD, ticks)


class _Fields:
    """The parts of each row's date. A row that was not understood has the year 0."""

    def __init__(self, rows: int) -> None:
        self.year, self.month, self.day, self.zone = np.zeros((4, rows), np.int16)
        self.style, self.timed = np.zeros(rows, np.int8), np.zeros(rows, bool)
        self.clock = np.zeros(rows, np.int32)

    @classmethod
    def of(cls, column: pa.ChunkedArray) -> "_Fields":
        fields = cls(len(column))
        for rows in blocks(len(column)):
            block = pa.concat_arrays(as_text(column[rows]).chunks)
            if not pc.all(pc.string_is_ascii(block)).as_py():
                block = pc.utf8_normalize(block, "NFKC")
            fields._read_block(block, rows.start)
        return fields

    def _read_block(self, block: pa.Array, start: int) -> None:
        _, offsets, data = block.buffers()
        text = data.to_pybytes()
        shapes = pa.StringArray.from_buffers(
            len(block), offsets, pa.py_buffer(text.translate(ZEROS))
        ).dictionary_encode()
        codes = shapes.indices.to_numpy()
        by_shape = np.split(np.argsort(codes, kind="stable"), np.bincount(codes).cumsum()[:-1])
        digits, starts = np.frombuffer(text, np.uint8) & 15, np.frombuffer(offsets, np.int32)
        for spelling, rows in zip(shapes.dictionary.to_pylist(), by_shape, strict=True):
            if shape := understand(spelling[:61]):
                first = starts[rows].astype(np.intp)
                values = {name: _number(digits, first, span) for name, span in shape.spans.items()}
                self._store(shape, values, slice(start, start + len(block)) if len(by_shape) == 1 else start + rows)

    def _store(self, shape: Pattern, values: dict[str, NDArray], rows: NDArray | slice) -> None:
        if "whole" in values:
            values = _from_count(shape, values)
            self.clock[rows] = values["clock"]
        elif "hour" in values:
            self.clock[rows], self.timed[rows] = _clock(shape, values), True
        if "zone" in values:
            self.zone[rows] = (values["zone"] * 60 + values.get("zone_minute", 0)) * (-1 if shape.west else 1)
        if shape.kind != "clock":
            short = "year" in shape.spans and _digits(shape, "year") <= 2
            self.year[rows] = values["year"] + (shape.era or short * np.where(values["year"] < 70, 2000, 1900))
            self.month[rows], self.day[rows] = values.get("month", shape.month), values.get("day", 1)
        if shape.kind == "either":
            self.style[rows] = EITHER | DOTTED * shape.dotted | SHORT_YEAR * short


def _digits(shape: Pattern, name: str) -> int:
    start, end = shape.spans.get(name, (0, 0))
    return end - start


def _number(digits: NDArray, starts: NDArray[np.intp], span: Span) -> NDArray[np.int64]:
    value = digits[span[0] :].take(starts).astype(np.int64)
    for place in range(span[0] + 1, span[1]):
        value *= 10
        value += digits[place:].take(starts)
    return value


def _clock(shape: Pattern, values: Mapping[str, NDArray]) -> NDArray[np.int64]:
    """Milliseconds since midnight, or -1."""
    parts = {name: values[name] for name in _SCALES if name in values}
    if shape.afternoon is not None:
        parts["hour"] = np.where(parts["hour"] > 12, parts["hour"], parts["hour"] % 12 + 12 * shape.afternoon)
    valid = np.logical_and.reduce([part <= _SCALES[name][1] for name, part in parts.items()])
    total = sum(part * _SCALES[name][0] for name, part in parts.items())
    return np.where(valid, total + values.get("milli", 0) * 10 ** (3 - _digits(shape, "milli")), -1)


def _from_count(shape: Pattern, values: Mapping[str, NDArray]) -> dict[str, NDArray]:
    """A spreadsheet's days since 1900, or seconds or milliseconds since 1970."""
    count = values["whole"] + values.get("part", 0) / 10 ** _digits(shape, "part")
    if shape.kind == "serial":
        ticks = np.round((count - _SPREADSHEET_EPOCH) * 86_400).astype(np.int64) * 1000
    else:
        ticks = np.round(count * (1000 if _digits(shape, "whole") == 10 else 1)).astype(np.int64)
    months = np.searchsorted(MONTH_STARTS, ticks // DAY, "right") - 1
    day = np.clip(ticks // DAY - MONTH_STARTS[months] + 1, 0, 99)
    return {"year": YEARS[0] + months // 12, "month": months % 12 + 1, "day": day, "clock": ticks % DAY}
