"""What a delivery of files did to a line's figures."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from qcanalysis.present import words
from qcanalysis.reading.records import DAY, PASSED, AttemptLog, AttemptSummary, DailyCounts, Records, Timeline

# For each kind of data, a row for each day: its number from 1970, inspected, defective.
Days: TypeAlias = Mapping[str, NDArray[np.int64]]
_KINDS = {"daily": "daily counts", "log": "test log", "summary": "retest summary"}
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
class Changes:
    """To one kind of data."""

    new_days: tuple[date, ...]
    changed: tuple[ChangedDay, ...]

    def describe(self) -> str:
        sentences = []
        days, others = self.new_days, self.changed[_SPELLED_OUT:]
        if days:
            sentences.append(f"{words.how_many(len(days), 'new day')}: {words.day_range(days[0], days[-1])}.")
        for change in self.changed[:_SPELLED_OUT]:
            subject = words.day(change.day) if change.day else "The total"
            sentences.append(f"{subject} changed from {change.before} to {change.after}.")
        if others:
            sentences.append(f"{words.how_many(len(others), 'more day')} changed too.")
        return " ".join(sentences)


@dataclass(frozen=True)
class Effect:
    by_kind: Mapping[str, Changes] = field(default_factory=dict)  # only those that changed
    names_kinds: bool = False  # as the line has several

    @property
    def changed(self) -> tuple[ChangedDay, ...]:
        return tuple(day for changes in self.by_kind.values() for day in changes.changed)

    def describe(self) -> str:
        sentences = [
            f"In the {_KINDS[kind]}: {changes.describe()}" if self.names_kinds else changes.describe()
            for kind, changes in self.by_kind.items()
        ]
        return " ".join(sentences) or "No day's totals changed."


def compare(before: Days, after: Days) -> Effect:
    kinds = [kind for kind in _KINDS if kind in before or kind in after]
    found = {kind: _changes(_by_day(before.get(kind)), _by_day(after.get(kind))) for kind in kinds}
    return Effect({kind: each for kind, each in found.items() if each.new_days or each.changed}, len(kinds) > 1)


def _changes(before: dict[date | None, DayTotal], after: dict[date | None, DayTotal]) -> Changes:
    nothing = DayTotal(0, 0)
    if None in after:  # without dates, all that is new is a change of the total
        before = {None: nothing} | before
    days = (ChangedDay(day, total, after.get(day, nothing)) for day, total in before.items())
    new_days = tuple(day for day in after if day and day not in before)
    return Changes(new_days, tuple(day for day in days if day.before != day.after))


def _by_day(days: NDArray[np.int64] | None) -> dict[date | None, DayTotal]:
    return {
        None if day == _UNDATED else date(1970, 1, 1) + timedelta(day): DayTotal(inspected, defective)
        for day, inspected, defective in ([] if days is None else days.tolist())
    }


def sum_days(records: Records) -> Days:
    days = {}
    if records.daily:
        days["daily"] = _sum_counts(records.daily)
    if records.log:
        days["log"] = _sum_first_tests(records.log)
    if records.summary:
        days["summary"] = _sum_first_attempts(records.summary)
    return days


def _sum_counts(daily: DailyCounts) -> NDArray[np.int64]:
    days = _days(daily.time)
    return _days_with_units(np.bincount(days, daily.inspected), np.bincount(days, daily.defective))


def _sum_first_tests(log: AttemptLog) -> NDArray[np.int64]:
    first_tests = log.starts[:-1]
    days, failed = _days(log.time.take(first_tests)), log.mode.codes[first_tests] != PASSED
    inspected = np.bincount(days)
    return _days_with_units(inspected, np.bincount(days[failed], minlength=len(inspected)))


def _sum_first_attempts(summary: AttemptSummary) -> NDArray[np.int64]:
    first = summary.count * (summary.attempt == 1)
    return np.array([[_UNDATED, first.sum(), first[summary.mode.codes != PASSED].sum()]])


def _days_with_units(inspected: NDArray, defective: NDArray) -> NDArray[np.int64]:
    return np.column_stack([np.arange(len(inspected)), inspected, defective]).astype(np.int64)[inspected > 0]


def _days(time: Timeline) -> NDArray[np.int64]:
    return time.ticks // DAY if time.kind == "dates" else np.full(len(time.ticks), _UNDATED)
