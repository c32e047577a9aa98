"""The chosen rows of daily counts, or the first attempts of a log, as one kind of thing."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from qcanalysis.changes.counts import Calendar, Counts, Period, lay_out
from qcanalysis.reading.records import PASSED, AttemptLog, DailyCounts, Labels

MOST_GROUPS = 1000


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
        calendar = lay_out(time, None, single_units=False, counted=data.counted)
        return Inspections(data, rows, calendar, data.defective[rows], data.inspected[rows])
    return Inspections(data, rows, lay_out(time, None, single_units=True), data.mode.codes[rows] != PASSED, None)
