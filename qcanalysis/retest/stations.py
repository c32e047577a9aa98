"""Whether a mode concentrates on one station, and whether its units pass once moved to another."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import betainc

from qcanalysis.retest.histories import Histories, cross_count
from qcanalysis.retest.modes import Mode
from qcanalysis.retest.tally import days_of

FALSE_ALARM = 0.01  # for all modes and stations together
WORTH_SAYING = 1.5  # times the other stations' rate
FEWEST_FAILURES = 10


@dataclass(frozen=True)
class Moved:
    """First retests, at the station of the first failure or at another."""

    stayed: int
    stayed_passed: int
    moved: int
    moved_passed: int

    def helps(self, looks: int = 1) -> bool:
        from scipy.stats import hypergeom

        if not (self.stayed and self.moved):
            return False
        passes = self.stayed_passed + self.moved_passed
        return hypergeom.sf(self.moved_passed - 1, self.stayed + self.moved, passes, self.moved) < FALSE_ALARM / looks


@dataclass(frozen=True, eq=False)
class Hotspot:
    mode: Mode
    station: int
    failures: int  # on days when other stations ran the same operation
    expected: float  # at their rate
    units: int
    moved: Moved

    @property
    def excess(self) -> float:
        return self.failures - self.expected


@dataclass(frozen=True, eq=False)
class Stations:
    names: tuple[str, ...]
    units: NDArray[np.int64]  # first tests at each station
    failures: NDArray[np.int64]  # by mode code and station
    comparable: bool  # some stations ran the same operation on the same day
    hotspots: tuple[Hotspot, ...]  # most extra failures first
    moved: tuple[tuple[Mode, Moved], ...]


@dataclass(frozen=True, eq=False)
class _Cells:
    """One entry per station, day and operation. A station is only ever compared with the others in its round."""

    station: NDArray[np.int64]
    round: NDArray[np.int64]
    units: NDArray[np.int64]
    others: NDArray[np.float64]  # units at the round's other stations
    of_failed: NDArray[np.int64]  # each failed unit's entry


def compare_stations(histories: Histories, modes: tuple[Mode, ...]) -> Stations | None:
    log, failed = histories.log, histories.failed
    if log.station is None:
        return None
    stations = log.attributes[log.station]
    cells, count = _cells(histories, stations.codes, len(stations.names)), len(stations.names)
    first, common = stations.codes[failed.first_row], [mode for mode in modes if mode.units >= FEWEST_FAILURES]
    units = np.bincount(cells.station, cells.units, count).astype(np.int64)
    hotspots, moved, looks = [], [], len(common) * int(np.count_nonzero(units))
    for mode in common:
        own = np.flatnonzero(failed.mode == mode.code)
        moved.append((mode, _moved(histories, stations.codes, own)))
        for station, seen, expected, tested in _standing_out(cells, own, looks):
            hotspots.append(
                Hotspot(
                    mode, station, seen, expected, tested, _moved(histories, stations.codes, own[first[own] == station])
                )
            )
    hotspots.sort(key=lambda spot: -spot.excess)
    failures = cross_count(failed.mode, first, len(log.mode.names), count)
    return Stations(stations.names, units, failures, bool(cells.others.any()), tuple(hotspots), tuple(moved))


def _cells(histories: Histories, station_of_row: NDArray, stations: int) -> _Cells:
    log, rows = histories.log, histories.first_rows
    rounds = days_of(histories, rows)
    if log.operation is not None:
        operation = log.attributes[log.operation]
        rounds = rounds * len(operation.names) + operation.codes[rows]
    cell, keys = pd.factorize(rounds * stations + station_of_row[rows])
    round_, units = pd.factorize(keys // stations)[0], np.bincount(cell)
    others = np.bincount(round_, units)[round_] - units
    return _Cells(keys % stations, round_, units, others, cell[histories.failed_places])


def _standing_out(cells: _Cells, failed: NDArray[np.int64], looks: int) -> list[tuple[int, int, float, int]]:
    """Station, failures, failures expected and units, by a binomial test in which a burst counts as one event."""
    shared = cells.others > 0
    here = np.bincount(cells.of_failed[failed], minlength=len(cells.units)) * shared
    both, part = np.bincount(cells.round, here)[cells.round], cells.units / (cells.units + cells.others)

    def total(values: NDArray) -> NDArray:
        return np.bincount(cells.station, values * shared)

    seen, trials = total(here), np.maximum(total(both), 1)
    fair, expected = total(both * part) / trials, total((both - here) * cells.units / np.maximum(cells.others, 1))
    excess = here - both * part
    steady = (seen / trials - fair)[cells.station] * (trials / np.maximum(total(cells.units), 1))[cells.station]
    scatter = total((excess - steady * cells.units) ** 2) / np.maximum(seen * (1 - fair), 1)
    burst = np.maximum(scatter, 1)
    chance = betainc(np.maximum(seen, 1) / burst, (trials - np.minimum(seen, trials)) / burst + 1, fair)
    out = (chance < FALSE_ALARM / looks) & (seen >= FEWEST_FAILURES / 2) & (seen >= WORTH_SAYING * expected)
    units = total(cells.units)
    return [(int(at), int(seen[at]), float(expected[at]), int(units[at])) for at in np.flatnonzero(out)]


def _moved(histories: Histories, station_of_row: NDArray, chosen: NDArray[np.int64]) -> Moved:
    units = histories.failed.take(chosen[histories.failed.tests[chosen] > 1])
    moved = station_of_row[units.first_row + 1] != station_of_row[units.first_row]
    passed = units.passed & (units.tests == 2)
    return Moved(*(int(mask.sum()) for mask in (~moved, ~moved & passed, moved, moved & passed)))
