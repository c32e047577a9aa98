"""Years, months and days as a count of days, and which of day and month a file writes first."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from qcanalysis.reading.errors import InputError, Question

YEARS = range(1971, 2100)  # outside these, a date is a placeholder or a slip
MONTH_STARTS = np.arange(f"{YEARS[0]}-01", f"{YEARS[-1] + 1}-02", dtype="M8[M]").astype("M8[D]").astype(np.int32)
EITHER, DOTTED, SHORT_YEAR = 1, 2, 4  # how a date is written; EITHER: the day and month could be either way round
_SLIPS = 20  # an order is evident if it fits this many dates for each that fits only the other
_FEWEST_TELLING = 1 / 50  # of the dates; one mistyped date must not settle the order of all the others
_TIGHTER = 5  # read the wrong way round, consecutive days lie a month apart


@dataclass(frozen=True, eq=False)
class Dates:
    """As written, taking the day to come first. A row that was not understood has the year 0."""

    year: NDArray[np.int16]
    month: NDArray[np.int16]
    day: NDArray[np.int16]
    style: NDArray[np.int8]


@dataclass(frozen=True, eq=False)
class _File:
    """One file's dates as days since 1970, read each way."""

    start: int
    dates: Dates
    by_day: NDArray
    by_month: NDArray

    @property
    def either(self) -> NDArray[np.bool_]:
        return self.dates.style != 0

    def fitting_one_order(self) -> tuple[int, int]:
        day, month = self.either & (self.by_day >= 0), self.either & (self.by_month >= 0)
        return int(np.count_nonzero(day & ~month)), int(np.count_nonzero(month & ~day))

    def differing(self) -> NDArray[np.bool_]:
        return self.either & (self.by_day != self.by_month)


def count_days(dates: Dates, starts: Sequence[int], day_first: bool | None, text: Callable[[int], str]) -> NDArray:
    """Days since 1970, or -1. Files begin at `starts`. The user's word settles only what the dates leave open."""
    by_day = _days(dates.year, dates.month, dates.day)
    if not dates.style.any():
        return by_day
    by_month = _days(dates.year, dates.day, dates.month)
    if day_first is None and (by_year := _year_first(dates, by_day, by_month)) is not None:
        return by_year
    files = [
        _File(a, Dates(dates.year[a:b], dates.month[a:b], dates.day[a:b], dates.style[a:b]), by_day[a:b], by_month[a:b])
        for a, b in itertools.pairwise([*starts, len(by_day)])
        if a < b
    ]
    evident = [_evident_order(file) for file in files]
    known = {(int(f.dates.style.max()), order) for f, order in zip(files, evident, strict=True) if order is not None}
    days = [
        _in_order(file, _assumed_order(file, known, day_first, text) if order is None else order)
        for file, order in zip(files, evident, strict=True)
    ]
    return np.concatenate(days)


def _days(year: NDArray, month: NDArray, day: NDArray) -> NDArray[np.int32]:
    valid = (year >= YEARS[0]) & (year <= YEARS[-1]) & (month >= 1) & (month <= 12) & (day >= 1)
    months = np.where(valid, (year - YEARS[0]) * 12 + month - 1, 0)
    valid &= day <= np.diff(MONTH_STARTS).astype(np.int8)[months]
    return np.where(valid, MONTH_STARTS[months] + day - 1, -1)


def _year_first(dates: Dates, by_day: NDArray, by_month: NDArray) -> NDArray | None:
    """Read day first, 26/03/01, 26/03/02 and so on would lie a year apart."""
    either = dates.style != 0
    if not (dates.style[either] & SHORT_YEAR).all():
        return None
    by_year = _days(dates.day + 2000, dates.month, dates.year % 100)
    valid, *others = (days[either & (days >= 0)] for days in (by_year, by_day, by_month))
    other = max(others, key=len)
    either_way = np.count_nonzero(either & ((by_day >= 0) | (by_month >= 0)))
    closer = len(valid) == len(other) > 0 and np.ptp(other) > max(360, 2 * np.ptp(valid))
    return np.where(either, by_year, by_day) if len(valid) > either_way or closer else None


def _evident_order(file: _File) -> bool | None:
    """Whether the day comes first, if the file's own dates show it."""
    day_only, month_only = file.fitting_one_order()
    fewer, more = sorted((day_only, month_only))
    evident = more > _SLIPS * fewer and more > _FEWEST_TELLING * np.count_nonzero(file.differing())
    return day_only > month_only if evident else None


def _assumed_order(file: _File, known: set[tuple[int, bool]], answer: bool | None, text: Callable[[int], str]) -> bool:
    """That of the other files whose dates are written alike, or else the user's."""
    differing = np.flatnonzero(file.differing())
    if not len(differing):
        return True
    day_only, month_only = file.fitting_one_order()
    alike = [order for style, order in known if style == file.dates.style.max()]
    if len(alike) == 1 and not (month_only if alike[0] else day_only):
        borrowed, other = (file.by_day, file.by_month) if alike[0] else (file.by_month, file.by_day)
        if _TIGHTER * np.ptp(other[differing]) >= np.ptp(borrowed[differing]):
            return alike[0]
    if answer is not None:
        return answer
    if not month_only and (file.dates.style[file.either] & DOTTED).all():
        return True
    raise _ask_order(text(file.start + int(differing[0])), mixed=bool(day_only and month_only))


def _in_order(file: _File, day_first: bool) -> NDArray:
    """A spreadsheet set to the other order takes 03/02 for a date, the wrong one, and leaves 13/02 as text."""
    either, dates = file.either, file.dates
    days = file.by_day if day_first else np.where(either, file.by_month, file.by_day)
    converted = ~either & (days >= 0)
    if not (either.any() and converted.any()) or dates.day[converted].max() > 12:
        return days
    if np.maximum(dates.day, dates.month)[either].min() <= 12:
        return days
    swapped = np.where(converted, file.by_month, days)
    before, after = (np.abs(np.diff(each[days >= 0])).sum() for each in (days, swapped))
    return swapped if after < before else days


def _ask_order(example: str, mixed: bool) -> InputError:
    problem = (
        "Some dates have the day first and some the month" if mixed else "The dates fit both day first and month first"
    )
    choices = (("Day first (31/12)", True), ("Month first (12/31)", False))
    question = Question("day_first", f"In {example}, does the day or the month come first?", choices)
    return InputError(f"{problem}, as in {example}. Say which comes first.", question)
