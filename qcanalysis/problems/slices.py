"""The counts of any slice of the data, and of the rest."""

import numpy as np
from numpy.typing import NDArray

from qcanalysis.changes.counts import Counts
from qcanalysis.changes.inspections import Inspections
from qcanalysis.problems.problem import WEEKDAY, WEEKDAYS, Where
from qcanalysis.reading.records import DAY, AttemptLog, DailyCounts, Labels

_THURSDAY = 3  # 1 January 1970


def count_slice(inspections: Inspections, where: Where, mode: str | None = None) -> Counts:
    """Only the periods in which the slice ran, so match them to the whole line's by `slots`."""
    rows = rows_of(inspections, where) if where else slice(None)
    return inspections.calendar.count(defects_of(inspections, mode), inspections.inspected, rows)


def count_rest(inspections: Inspections, where: Where, mode: str | None = None) -> Counts:
    """The same mode outside the slice. It has no periods where the slice is the whole line."""
    return inspections.calendar.count(defects_of(inspections, mode), inspections.inspected, rest_of(inspections, where))


def rest_of(inspections: Inspections, where: Where) -> NDArray[np.bool_]:
    """The rows outside a slice, at the same operations."""
    inside, data = rows_of(inspections, where), inspections.data
    if not (isinstance(data, AttemptLog) and data.operation) or data.operation in dict(where):
        return ~inside
    operations = column_of(inspections, data.operation)
    return ~inside & (np.bincount(operations.codes[inside], minlength=len(operations.names)) > 0)[operations.codes]


def rows_during(inspections: Inspections, periods: range) -> NDArray[np.bool_]:
    """`periods` are indices of the whole line's."""
    first, last = inspections.counts.slots[[periods[0], periods[-1]]] - inspections.calendar.axis.slots[0]
    return (inspections.calendar.row_period >= first) & (inspections.calendar.row_period <= last)


def rows_of(inspections: Inspections, where: Where) -> NDArray[np.bool_]:
    inside = np.ones(len(inspections.rows), bool)
    for heading, values in where:
        column = column_of(inspections, heading)
        inside &= np.isin(column.names, values)[column.codes]
    return inside


def column_of(inspections: Inspections, heading: str) -> Labels:
    """A column of the file, or the weekday."""
    if heading == WEEKDAY and heading not in inspections.data.attributes:
        return Labels(weekday_of(inspections.data.time.ticks[inspections.rows] // DAY), WEEKDAYS)
    return inspections.labels(inspections.data.attributes[heading])


def weekday_of(days: NDArray[np.int64]) -> NDArray[np.int64]:
    """Monday is 0. `days` count from 1970."""
    return (days + _THURSDAY) % 7


def defects_of(inspections: Inspections, mode: str | None) -> NDArray:
    """For each row, its defects of one mode or type, or of all."""
    data = inspections.data
    if mode is None:
        return inspections.defective
    if isinstance(data, DailyCounts):
        return data.defect_types[mode][inspections.rows]
    return data.mode.codes[inspections.rows] == data.mode.names.index(mode)
