"""Where one day ends and the next begins, in a log whose dates do not say."""

import numpy as np
from numpy.typing import NDArray

from qcanalysis.reading.records import DAY, HOUR

_SHUFFLED = 1 / 4  # of the steps from row to row go back in time, at least, in a log that is in no order
_NEW_DAYS = 1 / 6  # of the steps, at most, begin a new day in a log that is in strict order


def count_rises_and_falls(values: NDArray) -> tuple[int, int]:
    steps = np.diff(values)
    return int(np.count_nonzero(steps > 0)), int(np.count_nonzero(steps < 0))


def on_calendar_days(ticks: NDArray[np.int64]) -> NDArray[np.int64]:
    """A night shift's tests may keep the date on which it began. That shows if moving them puts the log in order."""
    rises, falls = count_rises_and_falls(ticks)
    if falls > rises:  # newest first
        return on_calendar_days(ticks[::-1])[::-1]
    steps = np.diff(ticks)
    if not falls or np.any((steps < 0) & (steps > -DAY / 2)):
        return ticks
    days, clock = np.divmod(ticks, DAY)
    day_begins = clock[np.diff(days, prepend=-1) != 0].min()
    moved = ticks + DAY * (clock < day_begins)
    return moved if (np.diff(moved) >= 0).all() else ticks


def count_on_from_first_day(clock: NDArray[np.int64]) -> NDArray[np.int64]:
    """Times of day without dates, as milliseconds since the first day's midnight."""
    steps, (rises, falls) = np.diff(clock), count_rises_and_falls(clock)
    if min(rises, falls) > max(1, _SHUFFLED * len(steps)):  # the day then begins after the longest pause
        ordered = np.sort(clock)
        day_begins = ordered[np.diff(ordered, prepend=ordered[-1] - DAY).argmax()]
        return clock + DAY * (clock < day_begins)
    if falls > rises:  # newest first
        return count_on_from_first_day(clock[::-1])[::-1]
    is_strict = not np.any((steps < 0) & (steps > -HOUR)) and falls <= _NEW_DAYS * len(steps)
    if is_strict:
        return clock + DAY * np.r_[0, np.cumsum(steps < 0)]
    # Testers that write to one log are a little out of step, so that rows go back and forth across midnight.
    days = np.r_[0, np.cumsum((steps < -DAY / 2).astype(int) - (steps > DAY / 2))]
    return clock + DAY * (days - days.min())
