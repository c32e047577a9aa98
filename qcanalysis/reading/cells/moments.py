"""A column of dates and times as milliseconds, read by pattern and without a loop over the rows."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from qcanalysis.reading.cells.date_order import DOTTED, EITHER, MONTH_STARTS, SHORT_YEAR, YEARS, Dates, count_days
from qcanalysis.reading.cells.dates import LAST_SHORT_YEAR, LONGEST, Pattern, Span, understand
from qcanalysis.reading.cells.labels import LITTER, as_text, in_one_block, text_bytes
from qcanalysis.reading.parallel import in_blocks
from qcanalysis.reading.records import DAY

UNREAD = np.iinfo(np.int64).min
_SPREADSHEET_EPOCH = 25_569  # its serial for 1 January 1970
_MILLISECONDS = {"hour": 3_600_000, "minute": 60_000, "second": 1000}
_LARGEST = {"hour": 24, "minute": 59, "second": 60}  # 24:00 ends a day, and :60 is a leap second

Places = NDArray[np.intp] | slice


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
    fields = _Fields(column)
    days = fields.count_days(starts, day_first)
    ticks = np.empty(len(column), np.int64)

    def add_clock(rows: slice) -> None:
        day, clock = days[rows].astype(np.int64), fields.clock[rows]
        ticks[rows] = np.where((day < 0) | (clock < 0), UNREAD, day * DAY + clock)

    in_blocks(len(column), add_clock)
    return Moments(ticks, zone=fields.zone if fields.zone.any() else None)


def read_clock(column: pa.ChunkedArray) -> Moments:
    """The time of day alone."""
    fields = _Fields(column)
    is_read = fields.has_clock & (fields.clock >= 0)
    return Moments(np.where(is_read, fields.clock.astype(np.int64), UNREAD), clock_only=True)


def _iso_ticks(column: pa.ChunkedArray) -> NDArray[np.int64] | None:
    """Arrow's own parser is the quickest, but knows only the spelling 2026-03-04 15:05:00."""
    if not pa.types.is_timestamp(column.type):
        try:
            for ends in (column[:1], column[-1:]):  # a title or footer shows here, before the rest is parsed in vain
                as_text(ends).cast(pa.timestamp("ms"))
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
    """The parts of each row's date and time. A row that was not understood has the year 0."""

    def __init__(self, column: pa.ChunkedArray) -> None:
        self._column = column
        self.year, self.month, self.day, self.zone = np.zeros((4, len(column)), np.int16)
        self.style = np.zeros(len(column), np.int8)  # as in Dates
        self.has_clock = np.zeros(len(column), bool)
        self.clock = np.zeros(len(column), np.int32)  # milliseconds since midnight, or -1 for an impossible time
        in_blocks(len(column), self._read_block)

    def count_days(self, starts: Sequence[int], day_first: bool | None) -> NDArray:
        """Each row's days since 1970, or -1. Neighbouring rows mostly share a date, which is worked out once."""
        is_new = np.zeros(len(self.year), bool)
        is_new[[start for start in starts if start < len(is_new)]] = True
        for part in (self.year, self.month, self.day, self.style):
            is_new[1:] |= part[1:] != part[:-1]
        firsts = np.flatnonzero(is_new)
        rows = np.diff(firsts, append=len(is_new))
        dates = Dates(self.year[firsts], self.month[firsts], self.day[firsts], self.style[firsts], rows)
        file_starts = np.searchsorted(firsts, starts).tolist()
        days = count_days(dates, file_starts, day_first, lambda run: str(self._column[firsts[run]].as_py()))
        return np.repeat(days, rows)

    def _read_block(self, block: slice) -> None:
        texts = in_one_block(as_text(self._column[block]))
        if text_bytes(texts)[1].max(initial=0) > 127:
            texts = pc.utf8_normalize(pc.replace_substring_regex(texts, LITTER, ""), "NFKC")  # for full-width digits
        bounds, data = text_bytes(texts)
        digits = data - ord("0")
        zeroed = data - digits * (digits < 10)
        for written, rows, starts in _group_equal_texts(zeroed, bounds):
            if pattern := understand(written[: LONGEST + 1]):
                values = {name: _number(digits, starts, span) for name, span in pattern.spans.items()}
                self._store(pattern, values, block if isinstance(rows, slice) else block.start + rows)

    def _store(self, pattern: Pattern, values: dict[str, NDArray], rows: Places) -> None:
        if "whole" in values:
            values = _from_count(pattern, values)
            self.clock[rows] = values["clock"]
        elif "hour" in values:
            self.clock[rows], self.has_clock[rows] = _clock(pattern, values), True
        if "zone" in values:
            minutes = values["zone"] * 60 + values.get("zone_minute", 0)
            self.zone[rows] = -minutes if pattern.behind_utc else minutes
        if pattern.kind != "clock":
            self.year[rows] = _full_year(pattern, values["year"])
            self.month[rows], self.day[rows] = values.get("month", pattern.month), values.get("day", 1)
        if style := _style(pattern):
            self.style[rows] = style


def _style(pattern: Pattern) -> int:
    either = EITHER | (DOTTED if pattern.dotted else 0) if pattern.kind == "either" else 0
    return either | (SHORT_YEAR if pattern.year_could_be_day else 0)


def _group_equal_texts(data: NDArray[np.uint8], bounds: NDArray[np.int32]) -> Iterator[tuple[str, Places, Places]]:
    """Each different text, the rows that hold it, and the bytes at which those begin."""
    size = int(bounds[1])
    if size and (np.diff(bounds) == size).all() and (data[size:] == data[:-size]).all():  # slices are far quicker
        yield data[:size].tobytes().decode(), slice(None), slice(None, None, size)
        return
    coded = pa.StringArray.from_buffers(len(bounds) - 1, pa.py_buffer(bounds), pa.py_buffer(data)).dictionary_encode()
    codes = coded.indices.to_numpy().astype(np.min_scalar_type(len(coded.dictionary)))  # narrow ones sort quickly
    groups = np.split(np.argsort(codes, kind="stable"), np.bincount(codes).cumsum()[:-1])
    for text, rows in zip(coded.dictionary.to_pylist(), groups, strict=True):
        yield text, rows, bounds[rows].astype(np.intp)


def _number(digits: NDArray[np.uint8], starts: Places, span: Span) -> NDArray[np.signedinteger]:
    """In each of the texts that begin at `starts`, the value of the digits at `span`."""
    first, end = span
    value: NDArray = digits[first:][starts].astype(np.int32 if end - first < 10 else np.int64)
    for place in range(first + 1, end):
        value *= 10
        value += digits[place:][starts]
    return value


def _full_year(pattern: Pattern, year: NDArray) -> NDArray:
    if pattern.era:
        return year + pattern.era
    return year + np.where(year <= LAST_SHORT_YEAR, 2000, 1900) if pattern.short_year else year


def _clock(pattern: Pattern, values: Mapping[str, NDArray]) -> NDArray[np.signedinteger]:
    """Milliseconds since midnight, or -1."""
    parts = {name: values[name] for name in _MILLISECONDS if name in values}
    if pattern.afternoon is not None:
        hour = parts["hour"]
        parts["hour"] = np.where(hour > 12, hour, hour % 12 + (12 if pattern.afternoon else 0))
    is_possible = np.logical_and.reduce([part <= _LARGEST[name] for name, part in parts.items()])
    total = sum(part * _MILLISECONDS[name] for name, part in parts.items())
    if "milli" in values:
        total += values["milli"] * 10 ** (3 - pattern.digits("milli"))
    return np.where(is_possible, total, -1)


def _from_count(pattern: Pattern, values: Mapping[str, NDArray]) -> dict[str, NDArray]:
    """A spreadsheet's days since 1900, or seconds or milliseconds since 1970."""
    count = values["whole"] + values.get("part", 0) / 10 ** pattern.digits("part")
    if pattern.kind == "serial":
        ticks = np.round((count - _SPREADSHEET_EPOCH) * 86_400).astype(np.int64) * 1000
    else:
        ticks = np.round(count * (1000 if pattern.digits("whole") == 10 else 1)).astype(np.int64)
    months = np.searchsorted(MONTH_STARTS, ticks // DAY, "right") - 1
    day = np.clip(ticks // DAY - MONTH_STARTS[months] + 1, 0, 99)  # a day past its month's end is then unread
    return {"year": YEARS[0] + months // 12, "month": months % 12 + 1, "day": day, "clock": ticks % DAY}
