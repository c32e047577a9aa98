"""Whether units that fail at one tester, fixture or socket pass once moved to another."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from qcanalysis.problems.problem import Problem
from qcanalysis.problems.slices import rows_of
from qcanalysis.reading.records import AttemptLog, Labels
from qcanalysis.retest.models.histories import Histories
from qcanalysis.retest.models.problems import Search, mode_of

FALSE_ALARM = 0.01  # for all the comparisons made together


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


def equipment_of(log: AttemptLog) -> tuple[str, ...]:
    """The headings of the columns that name testers, fixtures or sockets."""
    return tuple(dict.fromkeys(filter(None, [log.station, *log.equipment])))


def count_moved(histories: Histories, stations: Labels, chosen: NDArray[np.bool_]) -> Moved:
    """`chosen` picks among the failed units."""
    units = histories.failed.take(np.flatnonzero(chosen & (histories.failed.untouched_tests > 1)))
    moved = stations.codes[units.first_row + 1] != stations.codes[units.first_row]
    passed = units.passed & (units.tests == 2)
    return Moved(
        stayed=int((~moved).sum()),
        stayed_passed=int((~moved & passed).sum()),
        moved=int(moved.sum()),
        moved_passed=int((moved & passed).sum()),
    )


def failed_within(histories: Histories, search: Search, problem: Problem) -> NDArray[np.bool_]:
    """Which of the failed units belong to a problem: its place, its time and its mode."""
    inspections, failed = search.inspections, histories.failed
    places = inspections.rows.searchsorted(failed.first_row.astype(inspections.rows.dtype))
    periods = inspections.periods_of(search.counts)[places]
    within = rows_of(inspections, problem.where)[places] & (periods >= problem.start) & (periods < problem.stop)
    mode = mode_of(problem)
    return within & (failed.mode == histories.log.mode.names.index(mode)) if mode else within
