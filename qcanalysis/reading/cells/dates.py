"""Dates and times in any usual spelling, read without a loop over the rows.

With every digit replaced by 0, a column of millions of timestamps has only a few shapes, such as "00.00.0000 0:00".
Each shape is understood once, and tells where each field's digits lie in all the rows that have it.
"""

import functools
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from qcanalysis.reading.errors import InputError, Question
from qcanalysis.reading.records import DAY
from qcanalysis.reading.vocabulary import MONTHS, plain

UNREAD = np.iinfo(np.int64).min
_SPREADSHEET_EPOCH = 25_569  # its serial for 1 January 1970
_YEARS = range(1971, 2100)  # outside these, a date is a placeholder or a slip
_MONTH_STARTS = np.arange(f"{_YEARS[0]}-01", f"{_YEARS[-1] + 1}-02", dtype="datetime64[M]").astype("M8[D]").astype(int)
_BLOCK = 1 << 18
_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
_CLOCK = re.compile(
    r"(?<![0.,])(?P<hour>00?)"
    r"(?:[:h時时시] ?(?P<minute>00?)(?:[:分분] ?(?P<second>00?)(?:[.,:](?P<milli>0{1,3})0*)?)?(?!0)|(?= ?[ap]m\b))"
    r"(?: ?[ap]\.? ?m\.?)? ?(?:z|utc|gmt)? ?"
    r"(?:(?P<sign>[-+])(?P<zone>00?)(?::?(?P<zone_minute>00))?(?![-/.0]))?"
)
_CLOCK_AFTER_DATE = re.compile(
    r"(?<=0[ t_-])(?P<hour>00)(?P<minute>00)(?P<second>00)z?$"
    r"|(?<=0000 )(?P<hour2>00?)\.(?P<minute2>00)(?:\.(?P<second2>00))?$"
    r"|(?<=.{6}00[ t_-])(?P<hour3>00?)[-._](?P<minute3>00)[-._](?P<second3>00)(?:[.,]0+)?(?: ?[ap]m)?z?$"
)
_AFTERNOON = re.compile(r"(?<![a-z])(?:(p\.? ?m\b|下午|午後|오후)|a\.? ?m\b|上午|午前|오전)")
_THREE_NUMBERS = re.compile(r"0 ?[-./_年년 ] ?0+ ?[-./_月월 ] ?0")
_PACKED = {"year": (0, 4), "month": (4, 6), "day": (6, 8), "hour": (8, 10), "minute": (10, 12), "second": (12, 14)}
_ERAS = {r"(r|令和) ?00?[./年]00?[./月]00?(?!0)": 2018, r"(民國)?000[/年]00?[/月]00?(?!0)": 1911}  # Japan and Taiwan
_SCALES = {"hour": (3_600_000, 24), "minute": (60_000, 59), "second": (1000, 60)}

Span = tuple[int, int]


@dataclass(frozen=True)
class Shape:
    kind: Literal["date", "either", "clock", "serial", "epoch"]  # either: the day and month could be either way round
    spans: Mapping[str, Span] = field(default_factory=dict)  # in bytes
    month: int = 1  # where it is named, or absent
    afternoon: bool | None = None
    west: bool = False
    dotted: bool = False
    era: int = 0  # the year before its first, where years are not counted as in the West


@functools.lru_cache(maxsize=4096)
def understand(shape: str) -> Shape | None:
    """What a text with its digits zeroed says, or None if it is no date or time."""
    text = shape.lower()
    if len(text) > 60 or len(text) != len(shape):
        return None
    if number := re.fullmatch(r" *(0{5}|0{10}|0{13})(?:[.,](0{1,9})0*)? *", text):
        spans = {"whole": number.span(1)} | ({"part": number.span(2)} if number[2] else {})
        return Shape("serial" if len(number[1]) == 5 else "epoch", spans)
    clock = _CLOCK.search(text) or _CLOCK_AFTER_DATE.search(text)
    spans = (
        {name.rstrip("23"): clock.span(name) for name, digits in clock.groupdict().items() if digits} if clock else {}
    )
    rest = text[: clock.start()] + " " * len(clock[0]) + text[clock.end() :] if clock else text
    date = _understand_date(rest) if "0" in rest or not clock else Shape("clock")
    if date is None:
        return None
    half = _AFTERNOON.search(text[max(clock.start() - 3, 0) :]) if clock else None
    west = "sign" in spans and text[spans.pop("sign")[0]] == "-"
    in_bytes = {
        name: (len(shape[:a].encode()), len(shape[:b].encode())) for name, (a, b) in (spans | {**date.spans}).items()
    }
    return Shape(date.kind, in_bytes, date.month, bool(half[1]) if half else None, west, date.dotted, date.era)


def _understand_date(text: str) -> Shape | None:
    spans = [digits.span() for digits in re.finditer("0+", text)]
    sizes = "".join("s" if end - start <= 2 else "Y" if end - start == 4 else "?" for start, end in spans)
    words = [plain(word) for word in re.findall(r"[^\W\d_]+", text)]
    months = [MONTHS[word] for word in words if word in MONTHS]
    if len(spans) == 1 and (size := spans[0][1] - spans[0][0]) in (8, 12, 14, 17) and not words:
        return Shape(
            "date", {name: (spans[0][0] + a, spans[0][0] + b) for name, (a, b) in _PACKED.items() if b <= size}
        )
    if months and sizes in ("sY", "ss", "Ys", "Y"):
        names = {"Ys": ("year", "day"), "Y": ("year",)}.get(sizes, ("day", "year"))
        return Shape("date", dict(zip(names, spans, strict=True)), months[-1])
    if len(spans) == 3 and not _THREE_NUMBERS.search(text):
        return None
    if era := next((year for pattern, year in _ERAS.items() if re.match(pattern, text)), 0):
        return Shape("date", dict(zip(("year", "month", "day"), spans, strict=False)), era=era)
    if sizes == "Yss" or (sizes == "sss" and {"年", plain("년")} & {*words}):
        return Shape("date", dict(zip(("year", "month", "day"), spans, strict=True)))
    if sizes in ("ssY", "sss"):
        return Shape("either", dict(zip(("day", "month", "year"), spans, strict=True)), dotted=text[spans[0][1]] == ".")
    if re.fullmatch(r" *(0000[-/年m]00?月?|00?[-/]0000|00\.0000) *", text):
        return Shape("date", dict(zip(("year", "month") if sizes == "Ys" else ("month", "year"), spans, strict=True)))
    return None


def shape_of(text: str) -> Shape | None:
    return understand(text[:61].encode(errors="replace").translate(_ZEROS).decode())


@dataclass(frozen=True, eq=False)
class Moments:
    """Milliseconds on the wall clock, or UNREAD."""

    ticks: NDArray[np.int64]
    clock_only: bool = False
    zone: NDArray[np.int16] | None = None  # minutes ahead of UTC


def read_moments(column: pa.ChunkedArray, day_first: bool | None, clock_only: bool = False) -> Moments:
    if not clock_only and (ticks := _iso_ticks(column)) is not None:
        return Moments(ticks)
    fields = _Fields.of(column.cast(pa.string()).fill_null(""))
    if clock_only:
        return Moments(np.where(fields.timed & (fields.clock >= 0), fields.clock, UNREAD), True)
    days = _days(fields.year, fields.month, fields.day)
    if fields.either.any():
        days = _unswapped(fields, np.where(fields.either, _settle_order(fields, days, day_first, column), days))
    ticks = np.where((days >= 0) & (fields.clock >= 0), days * DAY + fields.clock, UNREAD)
    return Moments(ticks, zone=fields.zone if fields.zone.any() else None)


def _iso_ticks(column: pa.ChunkedArray) -> NDArray[np.int64] | None:
    try:
        column[:1].cast(pa.timestamp("ms"))  # failing on every row would be slow
        ticks = column.cast(pa.timestamp("ms")).cast(pa.int64()).fill_null(UNREAD).to_numpy()
    except pa.ArrowInvalid:
        return None
    first, last = _MONTH_STARTS[[0, -1]] * DAY
    return (
        ticks
        if first <= ticks.min() and ticks.max() < last
        else np.where((ticks < first) | (ticks >= last), UNREAD, ticks)
    )


class _Fields:
    """The parts of each row's date. A row that was not understood has the year 0."""

    def __init__(self, rows: int) -> None:
        self.year, self.month, self.day, self.zone = np.zeros((4, rows), np.int16)
        self.either, self.timed = np.zeros((2, rows), bool)
        self.clock = np.zeros(rows, np.int64)
        self.all_dotted = self.all_short = True

    @classmethod
    def of(cls, column: pa.ChunkedArray) -> "_Fields":
        fields = cls(len(column))
        for start in range(0, len(column), _BLOCK):
            block = pa.concat_arrays(column[start : start + _BLOCK].chunks)
            if not pc.all(pc.string_is_ascii(block)).as_py():
                block = pc.utf8_normalize(block, "NFKC")
            fields._read_block(block, start)
        return fields

    def _read_block(self, block: pa.Array, start: int) -> None:
        _, offsets, data = block.buffers()
        text = data.to_pybytes()
        shapes = pa.StringArray.from_buffers(
            len(block), offsets, pa.py_buffer(text.translate(_ZEROS))
        ).dictionary_encode()
        codes = shapes.indices.to_numpy()
        by_shape = np.split(np.argsort(codes, kind="stable"), np.bincount(codes).cumsum()[:-1])
        digits, starts = np.frombuffer(text, np.uint8) & 15, np.frombuffer(offsets, np.int32)
        for spelling, rows in zip(shapes.dictionary.to_pylist(), by_shape, strict=True):
            if shape := understand(spelling[:61]):
                first = starts[rows].astype(np.intp)
                values = {name: _number(digits, first, span) for name, span in shape.spans.items()}
                self._store(shape, values, slice(start, start + len(block)) if len(by_shape) == 1 else start + rows)

    def _store(self, shape: Shape, values: dict[str, NDArray], rows: NDArray | slice) -> None:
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
            self.either[rows] = True
            self.all_dotted, self.all_short = self.all_dotted and shape.dotted, self.all_short and short


def _digits(shape: Shape, name: str) -> int:
    start, end = shape.spans.get(name, (0, 0))
    return end - start


def _number(digits: NDArray, starts: NDArray[np.intp], span: Span) -> NDArray[np.int64]:
    value = digits[span[0] :].take(starts).astype(np.int64)
    for place in range(span[0] + 1, span[1]):
        value *= 10
        value += digits[place:].take(starts)
    return value


def _clock(shape: Shape, values: Mapping[str, NDArray]) -> NDArray[np.int64]:
    """Milliseconds since midnight, or -1."""
    parts = {name: values[name] for name in _SCALES if name in values}
    if shape.afternoon is not None:
        parts["hour"] = np.where(parts["hour"] > 12, parts["hour"], parts["hour"] % 12 + 12 * shape.afternoon)
    valid = np.logical_and.reduce([part <= _SCALES[name][1] for name, part in parts.items()])
    total = sum(part * _SCALES[name][0] for name, part in parts.items())
    return np.where(valid, total + values.get("milli", 0) * 10 ** (3 - _digits(shape, "milli")), -1)


def _from_count(shape: Shape, values: Mapping[str, NDArray]) -> dict[str, NDArray]:
    """A spreadsheet's days since 1900, or seconds or milliseconds since 1970."""
    count = values["whole"] + values.get("part", 0) / 10 ** _digits(shape, "part")
    if shape.kind == "serial":
        ticks = np.round((count - _SPREADSHEET_EPOCH) * 86_400).astype(np.int64) * 1000
    else:
        ticks = np.round(count * (1000 if _digits(shape, "whole") == 10 else 1)).astype(np.int64)
    months = np.searchsorted(_MONTH_STARTS, ticks // DAY, "right") - 1
    day = np.clip(ticks // DAY - _MONTH_STARTS[months] + 1, 0, 99)
    return {"year": _YEARS[0] + months // 12, "month": months % 12 + 1, "day": day, "clock": ticks % DAY}


def _days(year: NDArray, month: NDArray, day: NDArray) -> NDArray[np.int64]:
    """Days since 1970, or -1 for a date that the calendar lacks."""
    valid = (year >= _YEARS[0]) & (year <= _YEARS[-1]) & (month >= 1) & (month <= 12) & (day >= 1)
    months = np.where(valid, (year - _YEARS[0]) * 12 + month - 1, 0)
    valid &= day <= np.diff(_MONTH_STARTS).astype(np.int8)[months]
    return np.where(valid, _MONTH_STARTS[months] + day - 1, -1)


def _settle_order(fields: _Fields, by_day: NDArray, day_first: bool | None, column: pa.ChunkedArray) -> NDArray:
    """The one order of day and month that fits the whole column. The user's word settles only what it leaves open."""
    by_month = _days(fields.year, fields.day, fields.month)
    day_only = np.count_nonzero(fields.either & (by_day >= 0) & (by_month < 0))
    month_only = np.count_nonzero(fields.either & (by_month >= 0) & (by_day < 0))
    if fields.all_short and day_first is None:
        by_year = _days(fields.day + 2000, fields.month, fields.year % 100)
        if _is_closer(by_year[fields.either], (by_day if day_only >= month_only else by_month)[fields.either]):
            return by_year
    differing = np.flatnonzero(fields.either & (by_day != by_month))
    if max(day_only, month_only) > 20 * min(day_only, month_only) and max(day_only, month_only) > len(differing) / 50:
        return by_day if day_only > month_only else by_month
    if day_first is None and len(differing) and (month_only or not fields.all_dotted):
        raise _ask_order(str(column[int(differing[0])]), mixed=bool(day_only and month_only))
    return by_month if day_first is False else by_day


def _unswapped(fields: _Fields, days: NDArray) -> NDArray:
    """A spreadsheet set to the other order takes 03/02 for a date, the wrong one, and leaves 13/02 as text."""
    converted = ~fields.either & (days >= 0)
    if not converted.any() or fields.day[converted].max() > 12:
        return days
    if np.maximum(fields.day, fields.month)[fields.either].min() <= 12:
        return days
    swapped = np.where(converted, _days(fields.year, fields.day, fields.month), days)
    before, after = (np.abs(np.diff(each[days >= 0])).sum() for each in (days, swapped))
    return swapped if after < before else days


def _is_closer(days: NDArray, rival: NDArray) -> bool:
    """Read day first, 26/03/01, 26/03/02 and so on would lie a year apart."""
    days, rival = days[days >= 0], rival[rival >= 0]
    return len(days) > len(rival) or (len(days) == len(rival) > 0 and np.ptp(rival) > max(360, 2 * np.ptp(days)))


def _ask_order(example: str, mixed: bool) -> InputError:
    problem = (
        "Some dates have the day first and some the month" if mixed else "The dates fit both day first and month first"
    )
    choices = (("Day first (31/12)", True), ("Month first (12/31)", False))
    question = Question("day_first", f"In {example}, does the day or the month come first?", choices)
    return InputError(f"{problem}, as in {example}. Say which comes first.", question)
