"""The weeks or months that lead up to a review, counted by day for the whole line and for every part of it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import date

import numpy as np
from numpy.typing import NDArray

from qcanalysis.changes.counts import add_up
from qcanalysis.changes.inspections import Inspections
from qcanalysis.problems.slices import weekday_of
from qcanalysis.reading.records import DAY, DailyCounts, Labels
from qcanalysis.review.spans import Length, days_with_data, span_starts

SPANS_KEPT = 14  # the one reviewed and a quarter's weeks, or a year's months, to show its usual scatter


@dataclass(frozen=True)
class Part:
    """A value of a column, a failure mode or type of defect (with no heading), or the whole line (with neither)."""

    heading: str = ""
    name: str = ""


WHOLE_LINE = Part()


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
        """Only the weekdays that the last two spans both have. It is this same history if that is all or none."""
        weekdays, last = weekday_of(self.days), self.span[-1]
        kept = np.isin(weekdays, weekdays[self.span == last]) & np.isin(weekdays, weekdays[self.span == last - 1])
        if kept.all() or not kept.any():
            return self
        spans, span = np.unique(self.span[kept], return_inverse=True)
        starts = tuple(self.starts[index] for index in spans)
        return History(self.days[kept], span, starts, self.parts, self.inspected[kept], self.defective[kept])


Block = tuple[list[Part], NDArray[np.int64], NDArray[np.int64]]  # some parts, with their inspected and defective


@dataclass(frozen=True, eq=False)
class ReviewRows:
    """The samples or first tests of those spans, which can be counted again with a part left out."""

    length: Length
    days: NDArray[np.int64]
    day: NDArray[np.intp]  # for each row, an index of `days`
    inspected: NDArray[np.int64] | None  # None where each row is one unit
    defective: NDArray
    columns: Mapping[str, Labels]
    types: Mapping[str, NDArray[np.int64]]  # in daily counts, each row's defects of each type
    modes: Labels | None = None  # in a log
    operation: str | None = None  # the one of `columns` that holds a log's operations

    def without(self, part: Part) -> "ReviewRows":
        """Without the units of a column's value, or without the defects of one mode or type."""
        if part.heading:
            column = self.columns[part.heading]
            kept = column.codes != column.names.index(part.name)
            inspected = kept.astype(np.int64) if self.inspected is None else self.inspected * kept
            types = {name: found * kept for name, found in self.types.items()}
            return replace(self, inspected=inspected, defective=self.defective * kept, types=types)
        if self.modes:
            return replace(self, defective=self.defective & (self.modes.codes != self.modes.names.index(part.name)))
        others = np.maximum(self.defective - self.types[part.name], 0)
        return replace(self, defective=others, types={**self.types, part.name: np.zeros_like(others)})

    def history(self) -> History:
        starts, span = np.unique(span_starts(self.days, self.length), return_inverse=True)
        parts, inspected, defective = zip(*self._blocks(), strict=True)
        named = tuple(part for some in parts for part in some)
        return History(self.days, span, tuple(starts.tolist()), named, np.hstack(inspected), np.hstack(defective))

    def _blocks(self) -> Iterator[Block]:
        units = self._by_day(self.inspected)
        yield [WHOLE_LINE], units, self._by_day(self.defective)
        for heading, column in self.columns.items():
            parts = [Part(heading, name) for name in column.names]
            yield parts, self._by_day(self.inspected, column), self._by_day(self.defective, column)
        for name, found in self.types.items():
            yield [Part(name=name)], units, self._by_day(found)
        if self.modes:
            parts = [Part(name=name) for name in self.modes.names]
            yield parts, self._units_at_risk(self.modes, units), self._by_day(self.defective, self.modes)

    def _units_at_risk(self, modes: Labels, units: NDArray[np.int64]) -> NDArray[np.int64]:
        """For each mode, those at the operations where it occurs, so that the others' volume does not move its rate."""
        if self.operation is None or self.operation not in self.columns:
            return np.repeat(units, len(modes.names), axis=1)
        operation, failed = self.columns[self.operation], np.flatnonzero(modes.codes >= 0)
        occurs = np.zeros((len(operation.names), len(modes.names)), np.int64)
        occurs[operation.codes[failed], modes.codes[failed]] = 1
        return self._by_day(self.inspected, operation) @ occurs

    def _by_day(self, values: NDArray | None, column: Labels | None = None) -> NDArray[np.int64]:
        """Sums as [day, value of the column]. Without `values`, the rows are counted."""
        size = len(column.names) if column else 1
        cells = self.day * size + column.codes if column else self.day
        return add_up(cells, values, len(self.days) * size).reshape(-1, size)


def gather_rows(inspections: Inspections, length: Length, start: date) -> ReviewRows:
    """Up to the week or month that begins on `start`, which must have data."""
    data, days = inspections.data, days_with_data(inspections)
    starts = span_starts(days, length)
    days = days[np.isin(starts, np.unique(starts[starts <= np.datetime64(start)])[-SPANS_KEPT:])]
    within = (data.time.ticks >= days[0] * DAY) & (data.time.ticks < (days[-1] + 1) * DAY)
    chosen = np.flatnonzero(within[inspections.rows])
    rows = inspections.rows[chosen]
    index_of_day = np.searchsorted(days, np.arange(days[0], days[-1] + 1))
    gathered = ReviewRows(
        length=length,
        days=days,
        day=index_of_day[data.time.ticks[rows] // DAY - days[0]],
        inspected=None if inspections.inspected is None else inspections.inspected[chosen],
        defective=inspections.defective[chosen],
        columns={heading: column.take(rows) for heading, column in inspections.groupings.items()},
        types={},
    )
    if isinstance(data, DailyCounts):
        return replace(gathered, types={name: found[rows] for name, found in data.defect_types.items()})
    return replace(gathered, modes=data.mode.take(rows) if data.mode.names else None, operation=data.operation)
