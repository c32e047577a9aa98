"""When each row happened: from dates, clock times, labels such as sample numbers, or the order of the rows."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from qcanalysis.reading.cells.abbreviated import spell_out
from qcanalysis.reading.cells.dates import date_pattern
from qcanalysis.reading.cells.labels import BLANK, as_text, distinct, having, tidy
from qcanalysis.reading.cells.moments import UNREAD, Moments, read_clock, read_moments
from qcanalysis.reading.columns import holds_dates
from qcanalysis.reading.errors import InputError
from qcanalysis.reading.records import DAY, HOUR, Labels, Timeline
from qcanalysis.reading.table import Fault, Table
from qcanalysis.reading.vocabulary import MONTHS, TOTAL_WORDS, VALUES, fold, plain

_SAMPLED = 100  # rows
_GOLDEN_RATIO = (1 + 5**0.5) / 2  # its multiples spread evenly and never fall into step
_FAR = 5 * 365 * DAY


@dataclass(frozen=True, eq=False)
class Times:
    """A time column as read, before unusable rows have been taken out."""

    values: Moments | Labels | None
    faults: tuple[Fault, ...] = ()

    def timeline(self, rows: NDArray | slice, attributes: Mapping[str, Labels], files: NDArray) -> Timeline:
        """For the chosen rows, to which `attributes` and `files` belong."""
        if self.values is None:
            return Timeline("order", np.arange(len(files)))
        if isinstance(self.values, Labels):
            return _steps(tidy(self.values.take(rows)), attributes, files)
        if self.values.clock_only:
            return Timeline("clock", _across_midnight(self.values.ticks[rows]))
        return Timeline("dates", self.values.ticks[rows])

    def zone(self, rows: NDArray | slice) -> NDArray[np.int16] | None:
        return self.values.zone[rows] if isinstance(self.values, Moments) and self.values.zone is not None else None


def read_times(table: Table, day_first: bool | None) -> Times:
    if "time" not in table.roles:
        return Times(None)
    column = _time_text(table)
    column = spell_out(column, _sample(column), table.roles["time"])
    sample = _sample(column)
    _refuse_mangled(sample, table.roles["time"])
    clocks = [shape for shape in map(date_pattern, sample) if shape and shape.kind == "clock"]
    if len(clocks) > len(sample) / 2:
        moments = read_clock(column)
    elif holds_dates([*{*sample}], named=True, share=0.3) and not _are_weeks(sample, table):
        moments = _with_clock(table, read_moments(column, day_first, table.starts[:-1].tolist()))
        moments = _without_sums(column, moments) if table.kind == "daily" else moments
    else:
        labels = distinct(column)
        return Times(labels, (table.fault("time", _unlike_the_rest(labels, table.roles["time"]), "No period"),))
    unread = table.fault("time", moments.ticks == UNREAD, "No readable date or time", "a date or time")
    far = table.fault("time", _far_off(moments.ticks), "Date years away from the rest", "a date near the others")
    return Times(_in_one_zone(moments), (unread, far))


def _sample(column: pa.ChunkedArray) -> list[str]:
    """Texts with digits, from rows at uneven steps. An even step could meet only a double-spaced file's blank lines."""
    scattered = np.arange(_SAMPLED) * _GOLDEN_RATIO % 1 * len(column)
    rows = np.unique(scattered.astype(int)) if len(column) > _SAMPLED else np.arange(len(column))
    return [text.strip() for text in as_text(column.take(rows)).to_pylist() if re.search(r"\d", text)]


def _are_weeks(sample: list[str], table: Table) -> bool:
    """2026-05 may be a week as well as a month."""
    found = [re.fullmatch(r"\d{4}[-/](\d\d?)|(\d\d?)[-/.]\d{4}", text) for text in sample]
    numbers = [int(each[1] or each[2]) for each in found if each]
    return len(numbers) > len(sample) / 2 and ("week" in table.meanings("time") or sum(n > 12 for n in numbers) > 1)


def _without_sums(column: pa.ChunkedArray, moments: Moments) -> Moments:
    """ "2026-03-02 Total", or "Feb 2026" among days, is not the date of a sample."""
    if not pa.types.is_string(column.type):
        return moments
    lengths = pc.min_max(pc.binary_length(column))
    if lengths["min"] == lengths["max"]:  # all written alike
        return moments
    totals = pc.match_substring_regex(column, TOTAL_WORDS).to_numpy()
    stamps = moments.ticks.view("M8[ms]")
    firsts = np.flatnonzero(stamps == stamps.astype("M8[M]"))
    if len(firsts) < len(column) / 4:
        shapes = map(date_pattern, column.take(firsts).to_pylist())
        totals[firsts] |= np.array([bool(s and "year" in s.spans and "day" not in s.spans) for s in shapes], bool)
    return replace(moments, ticks=np.where(totals, UNREAD, moments.ticks))


def _time_text(table: Table) -> pa.ChunkedArray:
    column = table.column("time") if "clock" in table.roles else _with_am_pm(table, "time")
    if pa.types.is_timestamp(column.type):
        return column
    column = as_text(column)
    if table.kind != "log":
        column = _filled_down(column)
    parts = [as_text(table.column(role)) for role in ("year", "month") if role in table.roles]
    if not parts:
        return column
    separator = "-" if "month" in table.roles or "month" in table.meanings("time") else " / "
    return pc.binary_join_element_wise(*map(_filled_down, parts), column, separator)


def _with_am_pm(table: Table, role: str) -> pa.ChunkedArray:
    if "am_pm" not in table.roles:
        return table.column(role)
    return pc.binary_join_element_wise(as_text(table.column(role)), as_text(table.column("am_pm")), " ")


def _filled_down(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Merged cells name a day on its first row only. A rare blank is a slip, and stays blank."""
    blank = pc.equal(column, "")
    if pc.sum(blank).as_py() < 0.3 * len(column):
        return column
    return pc.fill_null_forward(pc.if_else(blank, None, column)).fill_null("")


def _refuse_mangled(sample: list[str], heading: str) -> None:
    mangled = [text for text in sample if re.fullmatch(r"\d\d:\d\d[.,]\d|\d[.,]\d+E\+\d+", text)]
    if len(mangled) > len(sample) / 2:
        raise InputError(
            f'The column "{heading}" holds values such as {mangled[0]}: a spreadsheet has cut the dates short. '
            "Use the original export, or format the column as a full date and time before saving."
        )


def _with_clock(table: Table, dates: Moments) -> Moments:
    if "clock" not in table.roles:
        return dates
    column = _with_am_pm(table, "clock")
    clock = read_clock(column).ticks
    if table.kind == "daily":  # the day alone places a count
        clock = np.maximum(clock, 0)
    unread, ticks = (dates.ticks == UNREAD) | (clock == UNREAD), dates.ticks // DAY * DAY + clock
    if table.kind == "log":
        ticks[~unread] = _after_midnight(ticks[~unread])
    return Moments(np.where(unread, UNREAD, ticks))


def _after_midnight(ticks: NDArray[np.int64]) -> NDArray[np.int64]:
    """A night shift's tests may keep the date on which it began. That shows if moving them puts the log in order."""
    steps = np.diff(ticks)
    rises, falls = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
    if falls > rises:
        return _after_midnight(ticks[::-1])[::-1]
    if not falls or np.any((steps < 0) & (steps > -DAY / 2)):
        return ticks
    days, clock = np.divmod(ticks, DAY)
    start = clock[np.diff(days, prepend=-1) != 0].min()
    moved = ticks + DAY * (clock < start)
    return moved if (np.diff(moved) >= 0).all() else ticks


def _far_off(ticks: NDArray[np.int64]) -> NDArray[np.bool_]:
    read = ticks[ticks != UNREAD] if ticks.min() == UNREAD else ticks
    if len(read) < 20 or np.ptp(read) < _FAR:
        return np.zeros(len(ticks), bool)
    first, last = np.quantile(read, [0.04, 0.96])
    reach = max(_FAR, last - first)
    return (ticks != UNREAD) & ((ticks < first - reach) | (ticks > last + reach))


def _in_one_zone(moments: Moments) -> Moments:
    """Times stay as written through a change to summer time. Different zones are moved to the middle one."""
    if moments.zone is None:
        return moments
    zones = moments.zone[moments.ticks != UNREAD]
    if not len(zones) or np.ptp(zones) <= 60:
        return moments
    shift = (int(np.quantile(zones, 0.5, method="lower")) - moments.zone.astype(np.int64)) * 60_000
    return Moments(np.where(moments.ticks == UNREAD, UNREAD, moments.ticks + shift))


def _across_midnight(clock: NDArray[np.int64]) -> NDArray[np.int64]:
    steps = np.diff(clock)
    rises, falls = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
    if falls > rises and min(rises, falls) <= max(1, len(steps) / 4):
        return _across_midnight(clock[::-1])[::-1]
    if falls > max(1, len(steps) / 4):  # in no order: the day starts after the longest pause
        ordered = np.sort(clock)
        start = ordered[np.diff(ordered, prepend=ordered[-1] - DAY).argmax()]
        return clock + DAY * (clock < start)
    if not np.any((steps < 0) & (steps > -HOUR)) and falls <= len(steps) / 6:  # in strict order: any fall is a new day
        return clock + DAY * np.r_[0, np.cumsum(steps < 0)]
    days = np.r_[0, np.cumsum((steps < -DAY / 2).astype(int) - (steps > DAY / 2))] if falls else np.zeros(1, int)
    return clock + DAY * (days - days.min())


def _unlike_the_rest(labels: Labels, heading: str) -> NDArray[np.bool_]:
    """Blanks, totals and repeated headings among the names of periods."""

    def is_stray(name: str) -> bool:
        return (
            not name or name[0] == "#" or fold(name) == fold(heading) or bool({*plain(name).split()} & VALUES["total"])
        )

    return having(labels, is_stray)


def _sort_key(name: str) -> tuple[int, ...]:
    words = re.findall(r"\d{1,18}|[^\W\d_]+", plain(name))
    numbers = [int(word) for word in words if word.isdecimal()]
    years = [number for number in numbers if 1970 < number < 2100 and len(numbers) > 1]
    return (*years, *(MONTHS[word] for word in words if word in MONTHS), *(n for n in numbers if n not in years))


def _ranks(names: tuple[str, ...]) -> NDArray[np.intp] | None:
    """Each name's place in the natural order of numbers and months, if they have one."""
    keys = [_sort_key(name) for name in names]
    if not all(keys) or len({*keys}) < len(keys) or len({re.sub(r"\w+", "", name) for name in names}) > 2:
        return None
    if all(len(key) == 2 for key in keys):  # 5/1 or Jan-26: the part that changes less often counts for more
        major, minor = (np.count_nonzero(np.diff(part)) for part in zip(*keys, strict=True))
        keys = [key[::-1] for key in keys] if major > minor and max(keys)[0] < 1970 else keys
    return np.argsort(sorted(range(len(keys)), key=keys.__getitem__))


def _steps(labels: Labels, attributes: Mapping[str, Labels], files: NDArray) -> Timeline:
    """Names that come round again, as months and week numbers do, are new periods."""
    ranks = _ranks(labels.names)
    rank = labels.codes.astype(np.intp) if ranks is None else ranks[labels.codes]
    moves = np.diff(rank)
    rises, falls = np.count_nonzero(moves > 0), np.count_nonzero(moves < 0)
    order = slice(None, None, -1 if ranks is not None and falls > rises else 1)
    rounds = np.zeros(len(rank), np.intp)
    if min(rises, falls) <= (rises + falls) / 4:
        restarts = _restarts(rank[order], [labels.codes[order] for labels in attributes.values()])
        if not any(plain(name) in MONTHS for name in labels.names[:1]):
            restarts |= np.diff(files[order], prepend=-1) != 0
        turns = np.cumsum(np.diff(rank[order], prepend=0) < -(len(labels.names) - 1) / 2)
        rounds = (turns - np.maximum.accumulate(np.where(restarts, turns, 0)))[order]
    _, first, ticks = np.unique(rounds * len(labels.names) + rank, return_index=True, return_inverse=True)
    return Timeline("order", ticks, tuple(labels.names[code] or BLANK for code in labels.codes[first]))


def _restarts(rank: NDArray, attributes: list[NDArray]) -> NDArray[np.bool_]:
    """The rows at which a file sorted by line, say, goes back to the first period for the next line."""
    restarts = np.zeros(len(rank), bool)
    for codes in attributes:
        changes = np.diff(codes, prepend=-1) != 0
        if np.mean(rank[changes] == rank[0]) > 0.5 and not changes.all():
            restarts |= changes
    return restarts
