"""Whether a mode concentrates on one station, and whether its units pass once moved to another."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import betainc, gammaln, softmax

from qcanalysis.retest.models.histories import Histories, cross_count
from qcanalysis.retest.models.modes import Mode
from qcanalysis.retest.models.rivals import Rival, find_rivals
from qcanalysis.retest.models.tally import days_of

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
        """By Fisher's exact test, written out because scipy.stats takes a second to import."""
        passes = self.stayed_passed + self.moved_passed
        away = np.arange(max(0, passes - self.stayed), min(passes, self.moved) + 1)
        cells = np.array([away, self.moved - away, passes - away, self.stayed - passes + away])
        return bool(softmax(-gammaln(cells + 1).sum(0))[away >= self.moved_passed].sum() < FALSE_ALARM / looks)


@dataclass(frozen=True, eq=False)
class Hotspot:
    mode: Mode
    station: int
    failures: int  # on days when other stations ran the same operation
    expected: float  # at their rate
    units: int
    moved: Moved
    rival: Rival | None = None

    @property
    def excess(self) -> float:
        return self.failures - self.expected


@dataclass(frozen=True, eq=False)
class Stations:
    names: tuple[str, ...]
    units: NDArray[np.int64]  # first tests at each station
    failures: NDArray[np.int64]  # by mode code and station
    runs: NDArray[np.bool_]  # by station and operation
    comparable: bool  # some stations ran the same operation on the same day
    hotspots: tuple[Hotspot, ...]  # most extra failures first
    explained: tuple[Hotspot, ...]  # gaps that another column accounts for
    moved: tuple[tuple[Mode, Moved], ...]

    def peers(self, station: int) -> list[int]:
        """The stations that share an operation with this one, itself included."""
        return np.flatnonzero(self.runs[:, self.runs[station]].any(1)).tolist()


@dataclass(frozen=True, eq=False)
class _Cells:
    """One entry per station, day and operation. A station is only ever compared with the others in its round."""

    station: NDArray[np.int64]
    round: NDArray[np.int64]
    units: NDArray[np.int64]
    others: NDArray[np.float64]  # units at the round's other stations
    of_failed: NDArray[np.int64]  # each failed unit's entry
    runs: NDArray[np.bool_]


def compare_stations(histories: Histories, modes: tuple[Mode, ...]) -> Stations | None:
    log, failed = histories.log, histories.failed
    if log.station is None:
        return None
    stations = log.attributes[log.station]
    cells, count = _cells(histories, stations.codes, len(stations.names)), len(stations.names)
    common = [mode for mode in modes if mode.units >= FEWEST_FAILURES]
    units = np.bincount(cells.station, cells.units, count).astype(np.int64)
    spots = _hotspots(histories, stations.codes, cells, common, looks=len(common) * int(np.count_nonzero(units)))
    return Stations(
        stations.names,
        units,
        failures=cross_count(failed.mode, stations.codes[failed.first_row], len(log.mode.names), count),
        runs=cells.runs,
        comparable=bool(cells.others.any()),
        hotspots=tuple(spot for spot in spots if not (spot.rival and spot.rival.explains)),
        explained=tuple(spot for spot in spots if spot.rival and spot.rival.explains),
        moved=tuple((mode, _moved(histories, stations.codes, failed.mode == mode.code)) for mode in common),
    )


def _hotspots(
    histories: Histories, station_of_row: NDArray, cells: _Cells, modes: list[Mode], looks: int
) -> list[Hotspot]:
    failed, spots = histories.failed, []
    for mode in modes:
        own = failed.mode == mode.code
        for station, seen, expected, units in _standing_out(cells, own, looks):
            moved = _moved(histories, station_of_row, own & (station_of_row[failed.first_row] == station))
            spots.append(Hotspot(mode, station, seen, expected, units, moved))
    # Units that pass once moved settle it: the fault lies with the station, whatever else goes with it.
    doubtful = [spot for spot in spots if not spot.moved.helps()]
    rivals = find_rivals(histories, [(spot.mode.code, spot.station) for spot in doubtful])
    found = dict(zip(doubtful, rivals, strict=True))
    return sorted((replace(spot, rival=found.get(spot)) for spot in spots), key=lambda spot: -spot.excess)


def _cells(histories: Histories, station_of_row: NDArray, stations: int) -> _Cells:
    rows, operation = histories.first_rows, histories.operation_codes
    operations = int(operation.max()) + 1
    rounds = days_of(histories, rows) * operations + operation
    cell, keys = pd.factorize(rounds * stations + station_of_row[rows])
    round_, units = pd.factorize(keys // stations)[0], np.bincount(cell)
    others = np.bincount(round_, units)[round_] - units
    runs = cross_count(keys % stations, keys // stations % operations, stations, operations) > 0
    return _Cells(keys % stations, round_, units, others, cell[histories.failed_places], runs)


def _standing_out(cells: _Cells, failed: NDArray[np.bool_], looks: int) -> list[tuple[int, int, float, int]]:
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


def _moved(histories: Histories, station_of_row: NDArray, chosen: NDArray[np.bool_]) -> Moved:
    units = histories.failed.take(np.flatnonzero(chosen & (histories.failed.tests > 1)))
    moved = station_of_row[units.first_row + 1] != station_of_row[units.first_row]
    passed = units.passed & (units.tests == 2)
    return Moved(*(int(mask.sum()) for mask in (~moved, ~moved & passed, moved, moved & passed)))
