"""Rows added up into periods."""

from calendar import monthrange
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from functools import cached_property
from math import ceil
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from qcanalysis.changes.sampling import SAMPLING, Sampling
from qcanalysis.estimates import Counted
from qcanalysis.present import words
from qcanalysis.reading.blocks import blocks
from qcanalysis.reading.records import DAY, HOUR, Timeline

Period = Literal["hour", "day", "week", "month"]
PERIODS: tuple[Period, ...] = ("hour", "day", "week", "month")
AnyPeriod = Period | Literal["sample", "batch"]  # a file without times has rows, or batches of them
Event = tuple[date, str]  # a day, and the user's note on it

FEWEST_PERIODS = 8
MOST_PERIODS = 20_000  # beyond this, the next longer period is used
BATCHES = 100  # for single units with no times
_BREAK = 4  # times the usual step from one period to the next; a long weekend is none
_MONDAY = 3  # days from a Monday to 1 January 1970


@dataclass(frozen=True, eq=False)
class Counts:
    """The periods that have data, in order. A period without any is a gap in `slots`, never a zero."""

    inspected: NDArray[np.int64]
    defective: NDArray[np.int64]
    slots: NDArray[np.int64]  # each period's number on an unbroken axis
    period: AnyPeriod = "sample"
    dated: bool = False
    names: tuple[str, ...] = ()  # by slot, where the file names its periods
    counted: Counted = "units"

    def __len__(self) -> int:
        return len(self.slots)

    @cached_property
    def rates(self) -> NDArray[np.float64]:
        return self.defective / self.inspected

    @cached_property
    def pooled(self) -> float:
        return float(self.defective.sum() / self.inspected.sum())

    @property
    def sampling(self) -> Sampling:
        return SAMPLING[self.counted]

    @cached_property
    def information(self) -> NDArray[np.float64]:
        """The variance of each period's count from sampling alone. At low rates, about its expected defects."""
        return self.inspected * self.sampling.variance(self.pooled)

    @cached_property
    def is_coarse(self) -> bool:
        """Whether even a short run of periods is a lasting change. Periods named like "W12" count as weeks."""
        return self.period in ("week", "month") or not all(map(str.isdigit, self.names))

    @cached_property
    def starts(self) -> NDArray[np.datetime64]:
        return self.start_of(self.slots)

    def start_of(self, slots: NDArray[np.int64]) -> NDArray[np.datetime64]:
        if self.period == "month":
            return slots.astype("datetime64[M]").astype("datetime64[ms]")
        slots = slots.astype(np.int64, copy=False)
        if self.period == "week":
            return ((slots * 7 - _MONDAY) * DAY).view("datetime64[ms]")
        return (slots * (HOUR if self.period == "hour" else DAY)).view("datetime64[ms]")

    def when(self, index: int) -> datetime:
        return self.starts[index].item()

    @cached_property
    def last_day(self) -> date:
        return self.last_day_of(-1)

    def last_day_of(self, index: int) -> date:
        start = self.when(index).date()
        if self.period == "month":
            return start.replace(day=monthrange(start.year, start.month)[1])
        return start + timedelta(6) if self.period == "week" else start

    @cached_property
    def breaks(self) -> list[int]:
        """The first period after each shutdown, or other gap far longer than is usual here."""
        steps = self.slots[1:] - self.slots[:-1]
        if not self.dated or steps.max(initial=0) <= _BREAK:
            return []
        return (np.flatnonzero(steps > _BREAK * np.median(steps)) + 1).tolist()

    def days_run(self, first: int, last: int = -1) -> int:
        """The days from one period to another, less the longest gap: a level has not held through a shutdown."""
        gaps = np.diff(self.starts[first : last % len(self) + 1]).astype(np.int64)
        return int((gaps.sum() - gaps.max() + gaps.min()) // DAY) if len(gaps) else 0

    def index_from(self, day: date) -> int:
        """The first period that starts on or after this day."""
        return int(self.starts.searchsorted(np.datetime64(day, "ms")))

    def holding(self, other: "Counts") -> NDArray[np.intp]:
        """For each period of the same data by another period, the one here that holds it, or the first within it."""
        if other.period == self.period:
            return np.searchsorted(self.slots, other.slots)
        return np.searchsorted(self.start_of(self.slots + 1), other.starts, side="right").clip(max=len(self) - 1)

    def take(self, periods: NDArray | slice) -> "Counts":
        columns = self.inspected[periods], self.defective[periods], self.slots[periods]
        return Counts(*columns, self.period, self.dated, self.names, self.counted)

    def name(self, index: int) -> str:
        """A period as a sentence would name it. The year is left out where the data lie within one."""
        slot = int(self.slots[index])
        if not self.dated:
            return self._undated_name(slot)
        when = self.when(index)
        if self.period == "month":
            return f"{when:%b %Y}"
        day = words.day(when, year=self.when(0).year != self.when(-1).year)
        return f"{day} {when:%H:%M}" if self.period == "hour" else day

    def _undated_name(self, slot: int) -> str:
        if self.period == "hour":
            return f"{slot % 24:02}:00" + (f" on day {slot // 24 + 1}" if self.slots[-1] >= 24 else "")
        name = self.names[slot] if self.names else str(slot + 1)
        if name.isdigit():
            return f"{self.period} {name}"
        return name if self.names.count(name) == 1 else f"{name} ({self.period} {slot + 1})"

    @property
    def plural(self) -> str:
        return "batches" if self.period == "batch" else f"{self.period}s"

    @property
    def interval(self) -> str:
        """The time that one period's figures stand for: "week", or "2 weeks" in a file that has every second one."""
        step = np.diff(self.slots).min() if self.period in ("week", "month") and len(self) > 2 else 1
        return self.period if step == 1 else self.length(step)

    def length(self, periods: float) -> str:
        return words.how_many(periods, self.period, self.plural)


@dataclass(frozen=True, eq=False)
class Calendar:
    """The period of every row, so that any subset of the rows adds up on the same axis."""

    row_period: NDArray[np.int64]
    axis: Counts  # every period from the first to the last, with nothing counted

    def total(self, values: NDArray | None, rows: NDArray | slice = slice(None)) -> NDArray[np.int64]:
        """A sum for each period of the axis; with no values, the number of rows."""
        return add_up(self.row_period[rows], None if values is None else values[rows], len(self.axis))

    def count(self, defective: NDArray, inspected: NDArray | None, rows: NDArray | slice = slice(None)) -> Counts:
        units = self.total(inspected, rows)
        return replace(self.axis, inspected=units, defective=self.total(defective, rows)).take(units > 0)


def add_up(cells: NDArray, values: NDArray | None, size: int) -> NDArray[np.int64]:
    if values is not None and values.dtype == bool:  # far quicker than taking them as weights
        cells, values = cells.compress(values), None
    return np.bincount(cells, values, size).astype(np.int64)


def lay_out(time: Timeline, period: Period | None, single_units: bool, counted: Counted = "units") -> Calendar:
    """By `period` where the rows have dates, and else by the only period that they allow."""
    chosen: AnyPeriod
    if time.kind == "order":
        slots, chosen = _undated_slots(time.ticks, single_units)
    elif time.kind == "clock":
        slots, chosen = time.ticks // HOUR, "hour"
    else:
        slots, chosen = _dated_slots(time.ticks, period)
    first, last, nothing = int(slots.min()), int(slots.max()), np.zeros(0, np.int64)
    slots -= first
    axis = Counts(
        inspected=nothing,
        defective=nothing,
        slots=np.arange(first, last + 1),
        period=chosen,
        dated=time.kind not in ("order", "clock"),
        names=time.names if chosen == "sample" else (),
        counted=counted,
    )
    return Calendar(slots, axis)


def _undated_slots(ticks: NDArray[np.int64], single_units: bool) -> tuple[NDArray[np.int64], AnyPeriod]:
    """Each sample is a period, unless the samples are single units or too many: those are taken in batches."""
    samples = int(ticks.max()) + 1
    one_unit_each = single_units and len(ticks) < 2 * samples
    size = ceil(samples / (BATCHES if one_unit_each else MOST_PERIODS))
    return ticks // size, "sample" if size == 1 else "batch"


def _dated_slots(ticks: NDArray[np.int64], period: Period | None) -> tuple[NDArray[np.int64], Period]:
    days = occupied(ticks, DAY)
    period = period or _own_period(ticks, days)
    if period == "hour" and _has_hours(ticks) and len(occupied(ticks, HOUR)) <= MOST_PERIODS:
        return ticks // HOUR, "hour"
    if period in ("hour", "day") and len(days) <= MOST_PERIODS:
        return ticks // DAY, "day"
    if period == "month":
        return _months(np.arange(days[0], days[-1] + 1))[ticks // DAY - days[0]], "month"
    return (ticks + _MONDAY * DAY) // (7 * DAY), "week"


def occupied(ticks: NDArray[np.int64], length: int) -> NDArray[np.int64]:
    """The days or hours in which these times fall, in order and counted from 1970."""
    first = ticks.min() // length
    seen = np.zeros(ticks.max() // length - first + 1, bool)
    for block in blocks(len(ticks)):
        seen[ticks[block] // length - first] = True
    return first + np.flatnonzero(seen)


def _has_hours(ticks: NDArray[np.int64]) -> bool:
    return any((ticks[block] % DAY >= HOUR).any() for block in blocks(len(ticks)))


def _months(days: NDArray[np.int64]) -> NDArray[np.int64]:
    return days.astype("datetime64[D]").astype("datetime64[M]").astype(np.int64)


def shortest_period(ticks: NDArray[np.int64]) -> Period:
    """The shortest period that these times can tell apart."""
    return "hour" if _has_hours(ticks) else _spacing(occupied(ticks, DAY))


def _own_period(ticks: NDArray[np.int64], days: NDArray[np.int64]) -> Period:
    """Days, unless the file has one date a week or a month, or too few days but enough hours."""
    if len(days) < FEWEST_PERIODS and len(occupied(ticks, HOUR)) >= FEWEST_PERIODS:
        return "hour"
    return _spacing(days)


def _spacing(days: NDArray[np.int64]) -> Period:
    """Months or weeks where there is one date in each, though it may slip by a day or two."""
    if len(days) < 3:
        return "day"
    steps = np.diff(days)
    usual_step = np.median(steps)
    if usual_step >= 28 and np.diff(_months(days)).all():
        return "month"
    is_weekly = (steps % 7 == 0).all() or (6 <= usual_step <= 8 and np.diff((days + _MONDAY) // 7).all())
    return "week" if is_weekly else "day"
