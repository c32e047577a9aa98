"""First failures week by week, for each station or for each mode."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from qcanalysis.changes.counts import Calendar, Counts, Period, lay_out
from qcanalysis.reading.records import DAY, Labels
from qcanalysis.retest.models.arrays import cross_count
from qcanalysis.retest.models.histories import Histories

DAYS_FOR_WEEKS = 21  # a shorter log is laid out by day, unless it lasts under a day


@dataclass(frozen=True, eq=False)
class Grid:
    """First tests, as [name, period], over the periods that have any."""

    names: tuple[str, ...]
    periods: Counts
    units: NDArray[np.int64]
    failures: NDArray[np.int64]
    usual: NDArray[np.float64]  # the rate to expect in each row


def count_by_station(histories: Histories, stations: Labels, mode_code: int | None) -> Grid:
    """`mode_code` is None for all modes. A station's usual rate is that of all stations at its operations."""
    rows, failed = histories.first_rows, histories.failed
    failed_rows = failed.first_row if mode_code is None else failed.first_row[failed.mode == mode_code]
    calendar, operation = _calendar(histories), _operations(histories)
    shape = len(stations.names), len(calendar.axis)
    units = cross_count(stations.codes[rows], calendar.row_period, *shape)
    failures = cross_count(stations.codes[failed_rows], calendar.row_period[_places(rows, failed_rows)], *shape)
    work = cross_count(stations.codes[rows], operation.codes[rows], len(stations.names), len(operation.names))
    operation_rates = np.bincount(operation.codes[failed_rows], minlength=len(operation.names)) / work.sum(0).clip(1)
    return _grid(stations.names, calendar, units, failures, usual=work @ operation_rates / work.sum(1).clip(1))


def count_by_mode(histories: Histories) -> Grid:
    """Out of the units at the operations that can fail that way, so that the others' volume does not matter."""
    rows, failed, names = histories.first_rows, histories.failed, histories.log.mode.names
    calendar, operation = _calendar(histories), _operations(histories)
    periods, operations = len(calendar.axis), len(operation.names)
    occurs = cross_count(failed.mode, operation.codes[failed.first_row], len(names), operations) > 0
    units = occurs @ cross_count(operation.codes[rows], calendar.row_period, operations, periods)
    failures = cross_count(failed.mode, calendar.row_period[_places(rows, failed.first_row)], len(names), periods)
    return _grid(names, calendar, units, failures, failures.sum(1) / units.sum(1).clip(1))


def _calendar(histories: Histories) -> Calendar:
    time, (start, end) = histories.log.time, histories.span
    period: Period | None = None
    if time.kind == "dates" and end - start >= DAY:
        period = "week" if end - start >= DAYS_FOR_WEEKS * DAY else "day"
    return lay_out(time.take(histories.first_rows), period, single_units=True)


def _operations(histories: Histories) -> Labels:
    log = histories.log
    return log.attributes[log.operation] if log.operation else Labels(np.zeros(len(log.mode.codes), np.int8), ("",))


def _places(rows: NDArray, among_them: NDArray) -> NDArray[np.intp]:
    """Where some of the sorted `rows` stand among all of them."""
    return rows.searchsorted(among_them.astype(rows.dtype))


def _grid(names: tuple[str, ...], calendar: Calendar, units: NDArray, failures: NDArray, usual: NDArray) -> Grid:
    ran = np.flatnonzero(units.any(0))
    periods = replace(calendar.axis, inspected=units.sum(0), defective=failures.sum(0)).take(ran)
    return Grid(names, periods, units[:, ran], failures[:, ran], usual)
