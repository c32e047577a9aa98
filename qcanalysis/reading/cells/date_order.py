"""Years, months and days as a count of days, and which of day and month a file writes first."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from qcanalysis.reading.errors import InputError, Question

YEARS = range(1971, 2100)  # outside these, a date is a placeholder or a slip
MONTH_STARTS = np.arange(f"{YEARS[0]}-01", f"{YEARS[-1] + 1}-02", dtype="M8[M]").astype("M8[D]").astype(np.int32)
# The flags of a date's style:
EITHER = 1  # the day and month could be either way round
DOTTED = 2  # and have dots between them
SHORT_YEAR = 4  # the day and year could be either way round
_SLIPS = 20  # an order is evident if it fits this many dates for each that fits only the other
_FEWEST_TELLING = 1 / 50  # of the dates; one mistyped date must not settle the order of all the others
_SHORTEST_MONTH = 28  # days
_RECENT = np.datetime64("2010-01-01").astype(int)  # few of the exports that are read today end before this day
_CAPTIONS = 2  # rows: a title and a footer
_TIGHTER = 5  # times. Read the wrong way round, consecutive days lie a month apart


@dataclass(frozen=True, eq=False)
class Dates:
    """As written, taking the day to come first. One that was not understood has the year 0."""

    year: NDArray[np.int16]
    month: NDArray[np.int16]
    day: NDArray[np.int16]
    style: NDArray[np.int8]  # 0 for a date that can be read in one way only
    rows: NDArray[np.intp]  # the neighbouring rows that share each date

    def take(self, part: slice) -> "Dates":
        return Dates(self.year[part], self.month[part], self.day[part], self.style[part], self.rows[part])

    def count(self, chosen: NDArray[np.bool_]) -> int:
        return int(self.rows[chosen].sum())

    @property
    def either(self) -> NDArray[np.bool_]:
        return self.style & EITHER != 0


@dataclass(frozen=True, eq=False)
class _File:
    """One file's dates as days since 1970, read each way."""

    start: int
    dates: Dates
    by_day: NDArray
    by_month: NDArray

    @property
    def style(self) -> int:
        return int(self.dates.style.max())

    def fitting_one_order(self) -> tuple[int, int]:
        """The rows that make sense only with the day first, and only with the month first."""
        day, month = self.dates.either & (self.by_day >= 0), self.dates.either & (self.by_month >= 0)
        return self.dates.count(day & ~month), self.dates.count(month & ~day)

    def differing(self) -> NDArray[np.bool_]:
        """The dates for which the order matters."""
        return self.dates.either & (self.by_day != self.by_month)


def count_days(dates: Dates, starts: Sequence[int], day_first: bool | None, text: Callable[[int], str]) -> NDArray:
    """Days since 1970, or -1. Files begin at `starts`. The user's word settles only what the dates leave open."""
    by_day = _days(dates.year, dates.month, dates.day)
    if not dates.style.any():
        return by_day
    by_month = _days(dates.year, dates.day, dates.month)
    if day_first is None and (by_year := _year_first(dates, by_day, by_month)) is not None:
        return by_year
    parts = [slice(start, end) for start, end in itertools.pairwise([*starts, len(by_day)]) if start < end]
    files = [_File(part.start, dates.take(part), by_day[part], by_month[part]) for part in parts]
    evident = {file: _evident_order(file) for file in files}
    known = {(file.style, order) for file, order in evident.items() if order is not None}

    def settle(file: _File) -> NDArray:
        if (order := evident[file]) is None:
            if _only_captions_differ(file, text):
                return np.where(file.differing(), -1, file.by_day)
            order = _assumed_order(file, known, day_first, text)
        return _swapped_back(file, file.by_day if order else np.where(file.dates.either, file.by_month, file.by_day))

    return np.concatenate([*map(settle, files)])


def _days(year: NDArray, month: NDArray, day: NDArray) -> NDArray[np.int32]:
    valid = (year >= YEARS[0]) & (year <= YEARS[-1]) & (month >= 1) & (month <= 12) & (day >= 1)
    months = np.where(valid, (year - YEARS[0]) * 12 + month - 1, 0)
    valid &= day <= np.diff(MONTH_STARTS).astype(np.int8)[months]
    return np.where(valid, MONTH_STARTS[months] + day - 1, -1)


def _year_first(dates: Dates, by_day: NDArray, by_month: NDArray) -> NDArray | None:
    """The days, if dates such as 26/03/01 begin with the year."""
    short = dates.style & SHORT_YEAR != 0
    if (dates.either & ~short).any():
        return None
    by_year = _days(dates.day + 2000, dates.month, dates.year % 100)
    fits_year, fits_day, fits_month = short & (by_year >= 0), short & (by_day >= 0), dates.either & (by_month >= 0)
    other, fits_other = max((by_day, fits_day), (by_month, fits_month), key=lambda pair: dates.count(pair[1]))
    fits_more = dates.count(fits_year) > 2 * dates.count(fits_day | fits_month)  # a mistyped 31/04/26 is too little
    fits_as_many = dates.count(fits_year) >= dates.count(fits_other) > 0
    if fits_more or (fits_as_many and _is_likelier(np.unique(by_year[fits_year]), np.unique(other[fits_other]))):
        return np.where(short, by_year, by_day)
    return None


def _is_likelier(by_year: NDArray, other: NDArray) -> bool:
    """Of two readings, each as its days in order. The wrong one spreads days over years, or puts months in 2001."""
    if len(by_year) < 2:
        return False
    step, other_step = (np.quantile(np.diff(days, append=days[-1]), 0.9, method="higher") for days in (by_year, other))
    lies_closer = np.ptp(other) > max(360, 2 * np.ptp(by_year)) and other_step > 2 * step
    is_more_recent = other_step >= _SHORTEST_MONTH and other[-1] < _RECENT <= by_year[0] and step <= 2 * _SHORTEST_MONTH
    return bool(lies_closer or is_more_recent)


def _evident_order(file: _File) -> bool | None:
    """Whether the day comes first, if the file's own dates show it."""
    day_only, month_only = file.fitting_one_order()
    fewer, more = sorted((day_only, month_only))
    evident = more > _SLIPS * fewer and more > _FEWEST_TELLING * file.dates.count(file.differing())
    return day_only > month_only if evident else None


def _only_captions_differ(file: _File, text: Callable[[int], str]) -> bool:
    """A footer such as "Printed 03/04/2026", under dates that leave no doubt, is not worth a question."""
    differing = file.differing()
    if not 0 < file.dates.count(differing) <= _CAPTIONS < file.dates.count(~file.dates.either & (file.by_day >= 0)):
        return False
    return all(text(file.start + int(place)).lstrip()[:1].isalpha() for place in np.flatnonzero(differing))


def _assumed_order(file: _File, known: set[tuple[int, bool]], answer: bool | None, text: Callable[[int], str]) -> bool:
    """That of the other files whose dates are written alike, or else the user's."""
    differing = np.flatnonzero(file.differing())
    if not len(differing):
        return True
    alike = [order for style, order in known if style == file.style]
    if len(alike) == 1 and _is_plausible(file, day_first=alike[0]):
        return alike[0]
    if answer is not None:
        return answer
    day_only, month_only = file.fitting_one_order()
    if not month_only and (file.dates.style[file.dates.either] & DOTTED).all():
        return True
    raise _ask_order(text(file.start + int(differing[0])), mixed=bool(day_only and month_only))


def _is_plausible(file: _File, day_first: bool) -> bool:
    """No date rules the order out, and the other one does not bring the dates far closer together."""
    day_only, month_only = file.fitting_one_order()
    chosen, other = (file.by_day, file.by_month) if day_first else (file.by_month, file.by_day)
    ruling_out, differing = month_only if day_first else day_only, file.differing()
    return not ruling_out and bool(_TIGHTER * np.ptp(other[differing]) >= np.ptp(chosen[differing]))


def _swapped_back(file: _File, days: NDArray) -> NDArray:
    """A spreadsheet set to the other order takes 03/02 for a date, the wrong one, and leaves 13/02 as text.

    Its dates are turned back if that brings neighbouring rows closer together.
    """
    dates = file.dates
    converted = ~dates.either & (days >= 0)
    if not (dates.either.any() and converted.any()):
        return days
    if dates.day[converted].max() > 12 or np.maximum(dates.day, dates.month)[dates.either].min() <= 12:
        return days
    swapped = np.where(converted, file.by_month, days)
    steps_before, steps_after = (np.abs(np.diff(each[days >= 0])).sum() for each in (days, swapped))
    return swapped if steps_after < steps_before else days


def _ask_order(example: str, mixed: bool) -> InputError:
    problem = (
        "Some dates have the day first and some the month" if mixed else "The dates fit both day first and month first"
    )
    choices = (("Day first (31/12)", True), ("Month first (12/31)", False))
    question = Question("day_first", f"In {example}, does the day or the month come first?", choices)
    return InputError(f"{problem}, as in {example}. Say which comes first.", question)
