"""What a delivery of files did to a line's figures."""

from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

from qcanalysis.present import words
from qcanalysis.reading.records import DAY, PASSED, Records

_SPELLED_OUT = 3  # changed days whose figures the sentence gives


@dataclass(frozen=True)
class Figures:
    inspected: int
    defective: int

    def __str__(self) -> str:
        return f"{self.defective:,} in {self.inspected:,}"


@dataclass(frozen=True)
class ChangedDay:
    day: date | None  # None for all of a line that has no dates
    before: Figures
    after: Figures


@dataclass(frozen=True)
class Effect:
    new_days: tuple[date, ...] = ()
    changed: tuple[ChangedDay, ...] = ()

    def describe(self) -> str:
        sentences = []
        if days := self.new_days:
            sentences.append(f"{words.counted(len(days), 'new day')}: {words.day_range(days[0], days[-1])}.")
        for change in self.changed[:_SPELLED_OUT]:
            subject = words.day(change.day) if change.day else "The total"
            sentences.append(f"{subject} changed from {change.before} to {change.after}.")
        if others := self.changed[_SPELLED_OUT:]:
            sentences.append(f"{words.counted(len(others), 'more day')} changed too.")
        return " ".join(sentences) or "No day's totals changed."


def compare(before: dict[date | None, Figures], after: dict[date | None, Figures]) -> Effect:
    nothing = Figures(0, 0)
    new_days = tuple(day for day in after if day and day not in before)
    earlier = before if None not in after else {None: nothing} | before
    changes = (ChangedDay(day, figures, after.get(day, nothing)) for day, figures in earlier.items())
    return Effect(new_days, tuple(change for change in changes if change.before != change.after))


def figures_by_day(records: Records) -> dict[date | None, Figures]:
    """From daily counts, or else a log's first tests, or else a summary's first attempts."""
    if daily := records.daily:
        time, inspected, defective = daily.time, daily.inspected, daily.defective
    elif log := records.log:
        time, defective = log.time.take(log.starts[:-1]), log.mode.codes[log.starts[:-1]] != PASSED
        inspected = np.broadcast_to(1, len(defective))
    else:
        assert records.summary
        time, inspected = None, records.summary.count * (records.summary.attempt == 1)
        defective = inspected * (records.summary.mode.codes != PASSED)
    if time is None or time.kind != "dates":
        return {None: Figures(int(inspected.sum()), int(defective.sum()))}
    days = time.ticks // DAY
    units, defects = np.bincount(days, inspected), np.bincount(days, defective)
    return {
        date(1970, 1, 1) + timedelta(day): Figures(int(units[day]), int(defects[day]))
        for day in np.flatnonzero(units).tolist()
    }
