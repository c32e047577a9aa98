"""The chosen rows of daily counts, or the first attempts of a log, as one kind of thing."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from qcanalysis.changes.counts import Calendar, Counts, Period, add_up, lay_out, shortest_period
from qcanalysis.changes.sampling import Floats
from qcanalysis.reading.blocks import BLOCK, blocks
from qcanalysis.reading.records import PASSED, AttemptLog, DailyCounts, Labels

MOST_GROUPS = 1000  # values of a column; one with more names single things, and is searched only when asked
_PAUSE = 5  # periods; a lot may miss a few while it is used up
_LASTING = 0.7  # of the periods, from a group's first to its last


@dataclass(frozen=True, eq=False)
class Breakdown:
    """The counts by one column, as [period, group]."""

    heading: str
    names: tuple[str, ...]
    inspected: Floats
    defective: Floats

    @cached_property
    def recurring(self) -> NDArray[np.bool_]:
        """The groups that run throughout or come back after a pause, as a product does and a lot does not."""
        return lasts(self.inspected.T) | (self._pauses >= _PAUSE)

    @cached_property
    def _pauses(self) -> NDArray[np.int64]:
        return longest_pauses(self.inspected.T > 0)

    def came_late(self, group: int) -> bool:
        """Whether it was absent at the start for longer than any group has paused, and so must be new."""
        return bool((self.inspected[:, group] > 0).argmax() > self._pauses.max())

    @cached_property
    def mostly_recurs(self) -> bool:
        """Whether this is a column of products, or the like, even if a few of them have run only once."""
        units = self.inspected.sum(axis=0)
        return bool(units @ self.recurring >= units.sum() / 2)


def lasts(units: Floats) -> NDArray[np.bool_]:
    """Which rows of [group, period] run through most of the record.

    One that has paused may also have been pausing when the record began or ended.
    """
    ran, periods = units > 0, units.shape[1]
    first_to_last = periods - ran.argmax(axis=1) - ran[:, ::-1].argmax(axis=1)
    return ran.any(axis=1) & (first_to_last + longest_pauses(ran) >= _LASTING * periods)


def longest_pauses(ran: NDArray[np.bool_]) -> NDArray[np.int64]:
    """For each row of [group, period], the most periods that it missed between two that it ran in."""
    if ran.all():
        return np.zeros(len(ran), np.int64)
    periods = np.arange(ran.shape[1])
    latest = np.maximum.accumulate(ran * (periods + 1), axis=1)  # the period last run in, from 1
    runs_again = ran[:, 1:] & (latest[:, :-1] > 0)
    return ((periods[1:] - latest[:, :-1]) * runs_again).max(axis=1, initial=0)


@dataclass(frozen=True, eq=False)
class Inspections:
    data: DailyCounts | AttemptLog
    rows: NDArray[np.signedinteger]  # of `data`
    calendar: Calendar
    defective: NDArray
    inspected: NDArray[np.int64] | None  # None where each row is one unit

    @property
    def has_breakdown(self) -> bool:
        return bool(isinstance(self.data, AttemptLog) or self.data.attributes or self.data.defect_types)

    @property
    def groupings(self) -> dict[str, Labels]:
        """The columns that are searched unasked."""
        return {name: column for name, column in self.data.attributes.items() if 1 < len(column.names) <= MOST_GROUPS}

    @cached_property
    def tests_per_unit(self) -> float:
        """Above 1 where a unit has a first test at each of several operations."""
        log = self.data
        if isinstance(log, DailyCounts) or log.operation is None or log.unit is None:
            return 1.0
        return len(self.rows) / np.count_nonzero(np.bincount(log.unit[log.starts.searchsorted(self.rows)]))

    def by_period(self, period: Period) -> "Inspections":
        time = self.data.time.take(self.rows)
        return replace(self, calendar=lay_out(time, period, self.inspected is None, self.calendar.axis.counted))

    @cached_property
    def counts(self) -> Counts:
        return self.count()

    def count(self, rows: NDArray | slice = slice(None)) -> Counts:
        return self.calendar.count(self.defective, self.inspected, rows)

    @cached_property
    def breakdowns(self) -> tuple[Breakdown, ...]:
        """One for each of the `groupings`."""
        return tuple(Breakdown(name, column.names, *self._tabulate(column)) for name, column in self.groupings.items())

    def _tabulate(self, column: Labels) -> Floats:
        """Sums as [inspected or defective, period of `counts`, group]."""
        groups, size = len(column.names), len(self.counts) * len(column.names)
        first_cell = np.searchsorted(self.counts.slots, self.calendar.axis.slots) * groups
        table = np.zeros((2, size))
        for block in blocks(len(self.rows), max(BLOCK, size)):
            cells = first_cell.take(self.calendar.row_period[block]) + column.codes.take(self.rows[block])
            table[0] += add_up(cells, None if self.inspected is None else self.inspected[block], size)
            table[1] += add_up(cells, self.defective[block], size)
        return table.reshape(2, -1, groups)

    def labels(self, column: Labels) -> Labels:
        return column.take(self.rows)

    def periods_of(self, counts: Counts) -> NDArray[np.intp]:
        """Each row's index among the periods of `counts`, which must cover all the rows."""
        return np.searchsorted(counts.slots, self.calendar.axis.slots)[self.calendar.row_period]

    def defects_by_type(self, rows: NDArray[np.bool_] | slice = slice(None)) -> Mapping[str, int]:
        chosen = self.rows[rows]
        if isinstance(self.data, DailyCounts):
            return {name: int(counts[chosen].sum()) for name, counts in self.data.defect_types.items()}
        modes = self.data.mode
        totals = np.bincount(modes.codes[chosen[self.defective[rows]]], minlength=len(modes.names))
        return dict(zip(modes.names, totals.tolist(), strict=True))


def gather_inspections(data: DailyCounts | AttemptLog, keep: NDArray[np.bool_] | None) -> Inspections:
    """`keep` is a mask of the samples, or of a log's histories."""
    rows = np.arange(len(data.inspected)) if isinstance(data, DailyCounts) else data.starts[:-1]
    if keep is not None:
        rows = rows[keep]
    time = data.time.take(rows)
    if isinstance(data, DailyCounts):
        finest = shortest_period(data.time.ticks)  # one or two rows of a weekly file are still weeks
        period = finest if keep is not None and finest in ("week", "month") else None
        calendar = lay_out(time, period, single_units=False, counted=data.counted)
        return Inspections(data, rows, calendar, data.defective[rows], data.inspected[rows])
    return Inspections(data, rows, lay_out(time, None, single_units=True), data.mode.codes[rows] != PASSED, None)
