"""When each row happened: from dates, clock times, labels such as sample numbers, or the order of the rows."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from qcanalysis.reading import limits
from qcanalysis.reading.cells.abbreviated import spell_out
from qcanalysis.reading.cells.dates import date_pattern
from qcanalysis.reading.cells.labels import as_text, distinct, tidy, trim
from qcanalysis.reading.cells.midnight import count_on_from_first_day, on_calendar_days
from qcanalysis.reading.cells.moments import UNREAD, Moments, read_clock, read_moments
from qcanalysis.reading.cells.periods import name_no_period, order_periods
from qcanalysis.reading.columns import holds_dates
from qcanalysis.reading.errors import InputError
from qcanalysis.reading.records import DAY, Labels, Timeline
from qcanalysis.reading.table import Fault, Table
from qcanalysis.reading.vocabulary import TOTAL_WORDS

_SAMPLED = 100  # rows
_GOLDEN_RATIO = (1 + 5**0.5) / 2  # its multiples spread evenly and never fall into step
_MERGED = 0.3  # of the rows have no date, at least, where cells were merged
_DATED = 0.3  # of a column's different values are dates, at least, for the others to be faults and not names
_FAR = 5 * 365 * DAY  # from all the other dates, as a tester's clock is after a reset
_FAR_SHARE = 0.04  # of the rows, at most, at either end; fewer than may be set aside as unusable
_WEEK = 7  # days
_SUMMER_TIME = 60  # minutes
_CUT_SHORT = re.compile(r"\d\d:\d\d[.,]\d|\d[.,]\d+E\+\d+")  # 24:00.0 and 2.02603E+13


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
            return order_periods(tidy(self.values.take(rows)), attributes.values(), files)
        if self.values.clock_only:
            return Timeline("clock", count_on_from_first_day(self.values.ticks[rows]))
        return Timeline("dates", self.values.ticks[rows])

    def zone(self, rows: NDArray | slice) -> NDArray[np.int16] | None:
        return self.values.zone[rows] if isinstance(self.values, Moments) and self.values.zone is not None else None


def read_times(table: Table, day_first: bool | None) -> Times:
    if "time" not in table.roles:
        return Times(None)
    heading, column = table.roles["time"], _time_text(table)
    column = spell_out(column, _sample(column), heading)
    sample = _sample(column)
    _refuse_cut_short(sample, heading)
    clocks = [pattern for pattern in map(date_pattern, sample) if pattern and pattern.kind == "clock"]
    if len(clocks) > len(sample) / 2:
        moments = read_clock(column)
    elif holds_dates([*{*sample}], named=True, share=_DATED) and not _are_weeks(sample, table):
        moments = _with_clock(table, read_moments(column, day_first, table.starts[:-1].tolist()))
        moments = _without_totals(column, moments) if table.kind == "daily" else moments
    else:
        labels = distinct(column)
        return Times(labels, (table.fault("time", name_no_period(labels, heading), "No period"),))
    unread = table.fault("time", moments.ticks == UNREAD, "No readable date or time", "a date or time")
    far = table.fault("time", _far_off(moments.ticks), "Date years away from the rest", "a date near the others")
    early = table.fault("time", _yet_to_come(moments), "Date in the future", "a date that has passed")
    return Times(_in_one_zone(moments), (unread, far, early))


def _sample(column: pa.ChunkedArray) -> list[str]:
    """Texts with digits, from rows at uneven steps. An even step could meet only a double-spaced file's blank lines."""
    scattered = np.arange(_SAMPLED) * _GOLDEN_RATIO % 1 * len(column)
    rows = np.unique(scattered.astype(int)) if len(column) > _SAMPLED else np.arange(len(column))
    return [trim(text) for text in as_text(column.take(rows)).to_pylist() if re.search(r"\d", text)]


def _are_weeks(sample: list[str], table: Table) -> bool:
    """2026-05 may be a week as well as a month."""
    found = [re.fullmatch(r"\d{4}[-/](\d\d?)|(\d\d?)[-/.]\d{4}", text) for text in sample]
    numbers = [int(each[1] or each[2]) for each in found if each]
    return len(numbers) > len(sample) / 2 and ("week" in table.meanings("time") or sum(n > 12 for n in numbers) > 1)


def _without_totals(column: pa.ChunkedArray, moments: Moments) -> Moments:
    """Neither "2026-03-02 Total" nor a "Feb 2026" among days is the date of a sample."""
    if not pa.types.is_string(column.type):
        return moments
    lengths = pc.min_max(pc.binary_length(column))
    if lengths["min"] == lengths["max"]:  # all written alike
        return moments
    totals = pc.match_substring_regex(column, TOTAL_WORDS).to_numpy()
    times = moments.ticks.view("M8[ms]")
    month_starts = np.flatnonzero(times == times.astype("M8[M]"))
    if len(month_starts) < len(column) / 4:  # otherwise the samples themselves are months
        totals[month_starts] |= np.array([*map(_is_whole_month, column.take(month_starts).to_pylist())], bool)
    return replace(moments, ticks=np.where(totals, UNREAD, moments.ticks))


def _is_whole_month(text: str) -> bool:
    pattern = date_pattern(text)
    return pattern is not None and "year" in pattern.spans and "day" not in pattern.spans


def _time_text(table: Table) -> pa.ChunkedArray:
    """The time column, joined with any columns for its year and month."""
    column = table.column("time") if "clock" in table.roles else _with_am_pm(table, "time")
    if pa.types.is_timestamp(column.type):
        return column
    column = as_text(column)
    if table.kind != "log":
        column = _filled_down(column, table)
    parts = [as_text(table.column(role)) for role in ("year", "month") if role in table.roles]
    if not parts:
        return column
    separator = "-" if "month" in table.roles or "month" in table.meanings("time") else " / "
    return pc.binary_join_element_wise(*(_filled_down(part, table) for part in parts), column, separator)


def _with_am_pm(table: Table, role: str) -> pa.ChunkedArray:
    if "am_pm" not in table.roles:
        return table.column(role)
    return pc.binary_join_element_wise(as_text(table.column(role)), as_text(table.column("am_pm")), " ")


def _filled_down(column: pa.ChunkedArray, table: Table) -> pa.ChunkedArray:
    """Merged cells name a day on its first row only. A rare blank is a slip or a total, and stays blank."""
    blank = pc.equal(column, "")
    blanks = np.flatnonzero(blank.to_numpy())
    empty_rows = np.count_nonzero(table.are_empty(blanks))
    if len(blanks) - empty_rows < _MERGED * (len(column) - empty_rows):
        return column
    return pc.fill_null_forward(pc.if_else(blank, None, column)).fill_null("")


def _refuse_cut_short(sample: list[str], heading: str) -> None:
    cut = list(filter(_CUT_SHORT.fullmatch, sample))
    if len(cut) > len(sample) / 2:
        raise InputError(
            f'The column "{heading}" holds values such as {cut[0]}: a spreadsheet has cut the dates short. '
            "Use the original export, or format the column as a full date and time before saving."
        )


def _with_clock(table: Table, dates: Moments) -> Moments:
    """Where the time of day has a column of its own."""
    if "clock" not in table.roles:
        return dates
    clock = read_clock(_with_am_pm(table, "clock")).ticks
    if table.kind == "daily":  # the day alone places a count
        clock = np.maximum(clock, 0)
    unread, ticks = (dates.ticks == UNREAD) | (clock == UNREAD), dates.ticks // DAY * DAY + clock
    if table.kind == "log":
        ticks[~unread] = on_calendar_days(ticks[~unread])
    return Moments(np.where(unread, UNREAD, ticks))


def _far_off(ticks: NDArray[np.int64]) -> NDArray[np.bool_]:
    read = ticks[ticks != UNREAD] if ticks.min() == UNREAD else ticks
    if len(read) < 1 / limits.UNUSABLE_SHARE or np.ptp(read) < _FAR:
        return np.zeros(len(ticks), bool)
    first, last = np.quantile(read, [_FAR_SHARE, 1 - _FAR_SHARE])
    reach = max(_FAR, last - first)
    return (ticks != UNREAD) & ((ticks < first - reach) | (ticks > last + reach))


def _yet_to_come(moments: Moments) -> NDArray[np.bool_]:
    """A few dates after tomorrow, far beyond the others, are mistyped. They would pass for the latest results."""
    ticks, none = moments.ticks, np.broadcast_to(False, len(moments.ticks))
    after_tomorrow = np.datetime64(date.today(), "ms").astype(np.int64) + 2 * DAY
    if ticks.max() < after_tomorrow:
        return none
    future = ticks >= after_tomorrow
    if future.mean() > _FAR_SHARE:
        return none
    days = np.unique(ticks[~future & (ticks != UNREAD)] // DAY)
    usual_wait = np.diff(days).max(initial=_WEEK)
    return future if len(days) and ticks[future].min() // DAY - days[-1] > 2 * usual_wait else none


def _in_one_zone(moments: Moments) -> Moments:
    """Times stay as written through a change to summer time. Different zones are moved to the middle one."""
    if moments.zone is None:
        return moments
    zones = moments.zone[moments.ticks != UNREAD]
    if not len(zones) or np.ptp(zones) <= _SUMMER_TIME:
        return moments
    shift = (int(np.quantile(zones, 0.5, method="lower")) - moments.zone.astype(np.int64)) * 60_000
    return Moments(np.where(moments.ticks == UNREAD, UNREAD, moments.ticks + shift))
