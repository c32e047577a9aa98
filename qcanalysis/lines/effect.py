"""What a delivery of files did to a line's figures."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from qcanalysis.present import words
from qcanalysis.reading.records import DAY, PASSED, Records, Timeline

Days: TypeAlias = NDArray[np.int64]  # a row for each day: its number from 1970, inspected, defective
_UNDATED = 0  # in place of the day; no date before 1971 is read
_SPELLED_OUT = 3  # changed days whose figures the sentence gives


@dataclass(frozen=True)
class DayTotal:
    inspected: int
    defective: int

    def __str__(self) -> str:
        return f"{self.defective:,} in {self.inspected:,}"


@dataclass(frozen=True)
class ChangedDay:
    day: date | None  # None for all of a line that has no dates
    before: DayTotal
    after: DayTotal


@dataclass(frozen=True)
class Effect:
    new_days: tuple[date, ...] = ()
    changed: tuple[ChangedDay, ...] = ()

    def describe(self) -> str:
        sentences = []
        days, others = self.new_days, self.changed[_SPELLED_OUT:]
        if days:
            sentences.append(f"{words.counted(len(days), 'new day')}: {words.day_range(days[0], days[-1])}.")
        for change in self.changed[:_SPELLED_OUT]:
            subject = words.day(change.day) if change.day else "The total"
            sentences.append(f"{subject} changed from {change.before} to {change.after}.")
        if others:
            sentences.append(f"{words.counted(len(others), 'more day')} changed too.")
        return " ".join(sentences) or "No day's totals changed."


def compare(before: Days | None, after: Days) -> Effect:
    nothing, now = DayTotal(0, 0), _by_day(after)
    earlier = {} if before is None else _by_day(before)
    if None in now:
        earlier.setdefault(None, nothing)
    changes = (ChangedDay(day, figures, now.get(day, nothing)) for day, figures in earlier.items())
    new_days = tuple(day for day in now if day and day not in earlier)
    return Effect(new_days, tuple(change for change in changes if change.before != change.after))


def _by_day(days: Days) -> dict[date | None, DayTotal]:
    return {
        None if day == _UNDATED else date(1970, 1, 1) + timedelta(day): DayTotal(inspected, defective)
        for day, inspected, defective in days.tolist()
    }


def sum_days(records: Records) -> Days:
    """From daily counts, or else a log's first tests, or else a summary's first attempts."""
    if daily := records.daily:
        days = _days(daily.time)
        inspected, defective = np.bincount(days, daily.inspected), np.bincount(days, daily.defective)
    elif log := records.log:
        days, failed = _days(log.time.take(log.starts[:-1])), (log.mode.codes != PASSED)[log.starts[:-1]]
        inspected = np.bincount(days)
        defective = np.bincount(days[failed], minlength=len(inspected))
    else:
        summary = records.summary
        assert summary
        first = summary.count * (summary.attempt == 1)
        return np.array([[_UNDATED, first.sum(), first[summary.mode.codes != PASSED].sum()]])
    return np.column_stack([np.arange(len(inspected)), inspected, defective]).astype(np.int64)[inspected > 0]


def _days(time: Timeline) -> NDArray[np.int64]:
    return time.ticks // DAY if time.kind == "dates" else np.full(len(time.ticks), _UNDATED)
