"""The units that failed their first test, each followed as far as its first pass."""

from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import NDArray

from qcanalysis.reading.records import NOT_REPAIRED, PASSED, AttemptLog


@dataclass(frozen=True, eq=False)
class FailedUnits:
    """One entry per history that begins with a failure."""

    history: NDArray[np.int64]
    first_row: NDArray[np.int64]
    mode: NDArray[np.int64]  # of the first failure
    tests: NDArray[np.int64]
    untouched_tests: NDArray[np.int64]  # those before any repair
    passed: NDArray[np.bool_]

    @property
    def repaired(self) -> NDArray[np.bool_]:
        return self.untouched_tests < self.tests

    @property
    def passed_untouched(self) -> NDArray[np.bool_]:
        return self.passed & ~self.repaired

    @property
    def untouched_failures(self) -> NDArray[np.int64]:
        return self.untouched_tests - self.passed_untouched

    @property
    def last_row(self) -> NDArray[np.int64]:
        return self.first_row + self.tests - 1

    def take(self, chosen: NDArray) -> "FailedUnits":
        return FailedUnits(*(getattr(self, field.name)[chosen] for field in fields(self)))


def find_failed_units(log: AttemptLog, repaired_codes: list[int]) -> FailedUnits:
    """Units of the modes in `repaired_codes` are taken to be repaired before their first retest."""
    failing = log.mode.codes != PASSED
    history = np.flatnonzero(failing[log.starts[:-1]])
    first_row, stop = log.starts[history].astype(np.int64), log.starts[history + 1]
    # The first pass after a failure lies just past the end of its run of failing rows.
    next_pass = next_after(np.flatnonzero(failing[:-1] & ~failing[1:]) + 1, first_row, len(failing))
    mode, tests = log.mode.codes[first_row].astype(np.int64), np.minimum(next_pass + 1, stop) - first_row
    untouched = np.where(np.isin(mode, repaired_codes), 1, tests) if repaired_codes else tests
    if log.repair:
        next_repair = next_after(np.flatnonzero(log.repair.codes != NOT_REPAIRED), first_row, len(failing))
        untouched = np.minimum(untouched, next_repair - first_row)
    return FailedUnits(history, first_row, mode, tests, untouched, next_pass < stop)


def next_after(marked: NDArray[np.intp], rows: NDArray[np.int64], end: int) -> NDArray[np.int64]:
    """For each row, the first marked one after it, or `end`."""
    return np.append(marked, end)[marked.searchsorted(rows, "right")]


def runs(lengths: NDArray[np.integer]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Runs of these lengths laid end to end: the run of each place, and its step from 0 within that run."""
    run = np.repeat(np.arange(len(lengths)), lengths)
    return run, np.arange(len(run)) - (lengths.cumsum() - lengths)[run]


def cross_count(row: NDArray, column: NDArray, rows: int, columns: int) -> NDArray[np.int64]:
    cells = row.astype(np.int64, copy=False) * columns + column
    return np.bincount(cells, minlength=rows * columns).reshape(rows, columns)


def reaching(mode: NDArray[np.int64], last: NDArray[np.int64], modes: int, attempts: int) -> NDArray[np.int64]:
    """Units by mode and attempt, each counted at every attempt up to its `last`."""
    ended = cross_count(mode, np.minimum(last, attempts), modes, attempts + 1)
    return ended[:, :0:-1].cumsum(1)[:, ::-1]
