"""Whether a station's extra failures go with what it is given to test: a product, a lot, a line."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from qcanalysis.reading.records import Labels
from qcanalysis.retest.models.histories import Histories

ALL_FAIL = 0.9  # a value whose units fail this often records the result, as a bin number does


@dataclass(frozen=True)
class Rival:
    heading: str
    name: str  # the value that has most of the station's failures
    explains: bool  # like for like, most of the gap goes; otherwise no other station tested that value


@dataclass(frozen=True, eq=False)
class _Split:
    """Counts for each value of a column, at each operation."""

    units: NDArray[np.int64]
    failures: NDArray[np.int64]
    other_units: NDArray[np.int64]
    other_failures: NDArray[np.int64]

    @property
    def shared(self) -> NDArray[np.bool_]:
        return self.other_units > 0

    @property
    def extra(self) -> float:
        """The share of the station's failures that is beyond the others' rate, where they can be compared."""
        expected = self.units @ (self.other_failures / self.other_units.clip(1))
        return float(1 - expected / max(self.failures[self.shared].sum(), 1))


class _Column:
    def __init__(self, histories: Histories, labels: Labels) -> None:
        self._log, self._labels, self._failed = histories.log, labels, histories.failed
        self._units = np.bincount(self._values(histories.first_rows))
        self._all_fail = self._count(self._failed.first_row) > ALL_FAIL * self._units

    def split(self, mode: int, at_station: NDArray[np.bool_], station_rows: NDArray) -> _Split:
        """`at_station` picks among the failed units, and `station_rows` are all of the station's first tests."""
        rows, own = self._failed.first_row, self._failed.mode == mode
        units, failures = self._count(station_rows), self._count(rows[own & at_station])
        return _Split(units, failures, self._units - units, self._count(rows[own & ~at_station]))

    def rival(self, heading: str, split: _Split, extra: float) -> Rival | None:
        """`extra` is the gap with this column ignored."""
        failures, top = split.failures.sum(), int(split.failures.argmax())
        name = self._labels.names[top % len(self._labels.names)]
        if split.failures[self._all_fail].sum() > failures / 4:
            return None
        if split.failures[split.shared].sum() > failures / 2:
            return Rival(heading, name, explains=True) if split.extra < extra / 2 and extra > 0 else None
        return Rival(heading, name, explains=False) if split.failures[top] > failures / 2 else None

    def _count(self, rows: NDArray) -> NDArray[np.int64]:
        return np.bincount(self._values(rows), minlength=len(self._units))

    def _values(self, rows: NDArray) -> NDArray[np.integer]:
        codes, log = self._labels.codes[rows], self._log
        if log.operation is None:
            return codes
        return log.attributes[log.operation].codes[rows].astype(np.int64) * len(self._labels.names) + codes


def find_rivals(histories: Histories, suspects: Sequence[tuple[int, int]]) -> list[Rival | None]:
    """For each mode code and station, a column that accounts for the gap or else one that cannot be told from it."""
    log, rows = histories.log, histories.first_rows
    headings = [heading for heading in log.attributes if heading not in (log.station, log.operation)]
    if not (suspects and headings and log.station):
        return [None] * len(suspects)
    columns = {heading: _Column(histories, log.attributes[heading]) for heading in headings}
    whole = _Column(histories, Labels(np.zeros(len(log.mode.codes), np.int8), ("",)))
    stations = log.attributes[log.station].codes
    first_station = stations[rows]

    def rival_of(mode: int, station: int) -> Rival | None:
        chosen = mode, stations[histories.failed.first_row] == station, rows[first_station == station]
        extra = whole.split(*chosen).extra
        found = (column.rival(heading, column.split(*chosen), extra) for heading, column in columns.items())
        return max(filter(None, found), key=lambda rival: rival.explains, default=None)

    return [rival_of(*suspect) for suspect in suspects]
