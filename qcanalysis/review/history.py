"""The weeks or months that lead up to a review, counted by day for the whole line and for every part of it."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from qcanalysis.changes.counts import add_up, occupied
from qcanalysis.changes.inspections import Inspections
from qcanalysis.problems.slices import weekday_of
from qcanalysis.reading.records import DAY, DailyCounts

Length = Literal["week", "month"]

SPANS_KEPT = 14  # the one reviewed and a quarter's weeks, or a year's months, to show its usual scatter


@dataclass(frozen=True)
class Part:
    """A value of a column, a failure mode (with no heading), or the whole line (with neither)."""

    heading: str = ""
    name: str = ""


@dataclass(frozen=True, eq=False)
class History:
    """`inspected` and `defective` are [day, part], for the days with data. The first part is the whole line."""

    days: NDArray[np.int64]
    span: NDArray[np.intp]  # for each day, its week or month as an index of `starts`
    starts: tuple[date, ...]
    parts: tuple[Part, ...]
    inspected: NDArray[np.int64]
    defective: NDArray[np.int64]

    def by_span(self, counts: NDArray) -> NDArray:
        """From [day, part] to [span, part]."""
        return np.add.reduceat(counts, np.flatnonzero(np.diff(self.span, prepend=-1)))

    def on_shared_weekdays(self) -> "History":
        """Only the weekdays that the last two spans both have; the very same history if that is all or none."""
        weekdays, last = weekday_of(self.days), self.span[-1]
        kept = np.isin(weekdays, weekdays[self.span == last]) & np.isin(weekdays, weekdays[self.span == last - 1])
        if kept.all() or not kept.any():
            return self
        spans, span = np.unique(self.span[kept], return_inverse=True)
        starts = tuple(self.starts[index] for index in spans)
        return History(self.days[kept], span, starts, self.parts, self.inspected[kept], self.defective[kept])


def days_with_data(inspections: Inspections) -> NDArray[np.int64]:
    """Counted from 1970."""
    counts = inspections.counts
    return counts.slots if counts.period == "day" else occupied(inspections.data.time.ticks[inspections.rows], DAY)


def span_starts(days: NDArray[np.int64], length: Length) -> NDArray[np.datetime64]:
    """The first day of each day's week or month."""
    if length == "week":
        return (days - weekday_of(days)).astype("datetime64[D]")
    return days.astype("datetime64[D]").astype("datetime64[M]").astype("datetime64[D]")


def gather_history(inspections: Inspections, length: Length, start: date) -> History:
    """Up to the week or month that begins on `start`, which must have data."""
    days = days_with_data(inspections)
    starts = span_starts(days, length)
    kept = np.unique(starts[starts <= np.datetime64(start)])[-SPANS_KEPT:]
    span, days = np.searchsorted(kept, starts[np.isin(starts, kept)]), days[np.isin(starts, kept)]
    ticks = inspections.data.time.ticks
    rows = np.flatnonzero(((ticks >= days[0] * DAY) & (ticks < (days[-1] + 1) * DAY))[inspections.rows])
    place = np.searchsorted(days, np.arange(days[0], days[-1] + 1))[ticks[inspections.rows[rows]] // DAY - days[0]]
    parts, inspected, defective = zip(*_count_parts(inspections, rows, place, len(days)), strict=True)
    named = tuple(part for some in parts for part in some)
    return History(days, span, tuple(kept.tolist()), named, np.hstack(inspected), np.hstack(defective))


def _count_parts(
    inspections: Inspections, rows: NDArray[np.intp], place: NDArray[np.intp], days: int
) -> Iterator[tuple[list[Part], NDArray[np.int64], NDArray[np.int64]]]:
    """`place` is the day of each of the `rows`."""
    data, in_data, defective = inspections.data, inspections.rows[rows], inspections.defective[rows]
    inspected = None if inspections.inspected is None else inspections.inspected[rows]

    def table(values: NDArray | None, codes: NDArray | int = 0, size: int = 1) -> NDArray[np.int64]:
        return add_up(place * size + codes, values, days * size).reshape(days, size)

    units = table(inspected)
    yield [Part()], units, table(defective)
    for heading, column in inspections.groupings.items():
        codes, size = column.codes[in_data], len(column.names)
        yield (
            [Part(heading, name) for name in column.names],
            table(inspected, codes, size),
            table(defective, codes, size),
        )
    if isinstance(data, DailyCounts):
        yield from (([Part(name=name)], units, table(found[in_data])) for name, found in data.defect_types.items())
    elif modes := data.mode.names:
        failures = table(defective, data.mode.codes[in_data], len(modes))
        yield [Part(name=name) for name in modes], np.repeat(units, len(modes), axis=1), failures
