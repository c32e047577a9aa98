"""The chosen rows of daily counts, or the first attempts of a log, as one kind of thing."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from qcanalysis.defects.counts import Calendar, Counts, Period, lay_out
from qcanalysis.reading.records import PASSED, AttemptLog, DailyCounts, Labels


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

    def count(self, rows: NDArray | slice = slice(None)) -> Counts:
        return self.calendar.count(self.defective, self.inspected, rows)

    def labels(self, column: Labels) -> Labels:
        return column.take(self.rows)

    def periods_of(self, counts: Counts) -> NDArray[np.intp]:
        """Each row's index among the periods of `counts`, which must cover all the rows."""
        return np.searchsorted(counts.slots, self.calendar.axis.slots)[self.calendar.row_period]

    def defects_by_type(self, rows: NDArray[np.bool_]) -> Mapping[str, int]:
        if isinstance(self.data, DailyCounts):
            return {name: int(counts[self.rows[rows]].sum()) for name, counts in self.data.defect_types.items()}
        modes = self.data.mode
        totals = np.bincount(modes.codes[self.rows[rows & self.defective]], minlength=len(modes.names))
        return dict(zip(modes.names, totals.tolist(), strict=True))


def gather_inspections(
    data: DailyCounts | AttemptLog, keep: NDArray[np.bool_] | None, period: Period | None
) -> Inspections:
    """`keep` is a mask of the samples, or of a log's histories."""
    rows = np.arange(len(data.inspected)) if isinstance(data, DailyCounts) else data.starts[:-1]
    if keep is not None:
        rows = rows[keep]
    calendar = lay_out(data.time.take(rows), period, single_units=isinstance(data, AttemptLog))
    if isinstance(data, DailyCounts):
        return Inspections(data, rows, calendar, data.defective[rows], data.inspected[rows])
    return Inspections(data, rows, calendar, data.mode.codes[rows] != PASSED, None)
