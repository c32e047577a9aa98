"""First failures at each tester, fixture or socket through time, and whether units pass once moved to another."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from qcanalysis.changes.counts import Counts, lay_out
from qcanalysis.problems.problem import Problem
from qcanalysis.problems.slices import rows_of
from qcanalysis.reading.records import DAY, AttemptLog, Labels
from qcanalysis.retest.models.failed import cross_count
from qcanalysis.retest.models.histories import Histories
from qcanalysis.retest.models.problems import Search, mode_of

FALSE_ALARM = 0.01  # for all the comparisons made together
DAYS_FOR_WEEKS = 21  # a shorter log is laid out by its own period


@dataclass(frozen=True)
class Moved:
    """First retests of untouched units, at the station of the first failure or at another."""

    stayed: int
    stayed_passed: int
    moved: int
    moved_passed: int

    def helps(self, comparisons: int = 1) -> bool:
        from scipy.stats import fisher_exact

        away, here = self.moved_passed, self.stayed_passed
        table = [[away, self.moved - away], [here, self.stayed - here]]
        return bool(fisher_exact(table, alternative="greater").pvalue < FALSE_ALARM / comparisons)


@dataclass(frozen=True, eq=False)
class StationGrid:
    """First tests, as [station, period]."""

    names: tuple[str, ...]
    periods: Counts
    units: NDArray[np.int64]
    failures: NDArray[np.int64]
    usual: NDArray[np.float64]  # by station, the rate over all stations at the operations that it runs


def equipment_of(log: AttemptLog) -> tuple[str, ...]:
    """The headings of the columns that name testers, fixtures or sockets."""
    return tuple(dict.fromkeys(filter(None, [log.station, *log.equipment])))


def count_by_station(histories: Histories, stations: Labels, mode_code: int | None) -> StationGrid:
    """Over the periods that have data. `mode_code` is None for all modes."""
    log, rows, failed = histories.log, histories.first_rows, histories.failed
    by_week = log.time.kind == "dates" and histories.span[1] - histories.span[0] >= DAYS_FOR_WEEKS * DAY
    calendar = lay_out(log.time.take(rows), "week" if by_week else None, single_units=True)
    failed_rows = failed.first_row if mode_code is None else failed.first_row[failed.mode == mode_code]
    shape, places = (len(stations.names), len(calendar.axis)), rows.searchsorted(failed_rows.astype(rows.dtype))
    units = cross_count(stations.codes[rows], calendar.row_period, *shape)
    failures = cross_count(stations.codes[failed_rows], calendar.row_period[places], *shape)
    ran, usual = units.any(0), _usual_rates(log, stations, rows, failed_rows)
    periods = replace(calendar.axis, inspected=units.sum(0), defective=failures.sum(0)).take(ran)
    return StationGrid(stations.names, periods, units[:, ran], failures[:, ran], usual)


def _usual_rates(log: AttemptLog, stations: Labels, rows: NDArray, failed_rows: NDArray) -> NDArray[np.float64]:
    if log.operation is None:
        return np.full(len(stations.names), len(failed_rows) / len(rows))
    operation = log.attributes[log.operation]
    units = cross_count(stations.codes[rows], operation.codes[rows], len(stations.names), len(operation.names))
    rates = np.bincount(operation.codes[failed_rows], minlength=len(operation.names)) / units.sum(0).clip(1)
    return units @ rates / units.sum(1).clip(1)


def count_moved(histories: Histories, stations: Labels, chosen: NDArray[np.bool_]) -> Moved:
    """`chosen` picks among the failed units."""
    units = histories.failed.take(np.flatnonzero(chosen & (histories.failed.untouched_tests > 1)))
    moved = stations.codes[units.first_row + 1] != stations.codes[units.first_row]
    passed = units.passed & (units.tests == 2)
    return Moved(*(int(mask.sum()) for mask in (~moved, ~moved & passed, moved, moved & passed)))


def failed_within(histories: Histories, search: Search, problem: Problem) -> NDArray[np.bool_]:
    """Which of the failed units belong to a problem: its place, its time and its mode."""
    inspections, failed = search.inspections, histories.failed
    places = inspections.rows.searchsorted(failed.first_row.astype(inspections.rows.dtype))
    periods = inspections.periods_of(search.counts)[places]
    within = rows_of(inspections, problem.where)[places] & (periods >= problem.start) & (periods < problem.stop)
    mode = mode_of(problem)
    return within & (failed.mode == histories.log.mode.names.index(mode)) if mode else within
