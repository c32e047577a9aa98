"""The units that failed their first test, each followed as far as its first pass."""

from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import NDArray

from qcanalysis.reading.records import DAY, NOT_REPAIRED, PASSED, AttemptLog, Timeline
from qcanalysis.retest.models.arrays import next_after


@dataclass(frozen=True, eq=False)
class FailedUnits:
    """One entry per history that begins with a failure."""

    history: NDArray[np.int64]
    first_row: NDArray[np.int64]
    mode: NDArray[np.int64]  # of the first failure
    tests: NDArray[np.int64]  # up to and including the first pass
    untouched_tests: NDArray[np.int64]  # those of them before any repair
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

    def first_days(self, time: Timeline) -> NDArray[np.int64]:
        """The day of each unit's first test. A log without a clock counts as one day."""
        if time.kind == "order":
            return np.zeros(len(self.first_row), np.int64)
        return time.ticks[self.first_row] // DAY

    def take(self, chosen: NDArray) -> "FailedUnits":
        return FailedUnits(*(getattr(self, field.name)[chosen] for field in fields(self)))


def find_failed_units(log: AttemptLog, repaired_codes: list[int]) -> FailedUnits:
    """Units of the modes in `repaired_codes` are taken to be repaired before their first retest."""
    failing = log.mode.codes != PASSED
    history = np.flatnonzero(failing[log.starts[:-1]])
    first_row = log.starts[history].astype(np.int64)
    next_history = log.starts[history + 1]
    next_pass = next_after(passes_after_a_failure(failing), first_row, len(failing))
    mode = log.mode.codes[first_row].astype(np.int64)
    tests = np.minimum(next_pass + 1, next_history) - first_row
    untouched = np.where(np.isin(mode, repaired_codes), 1, tests) if repaired_codes else tests
    if log.repair:
        next_repair = next_after(np.flatnonzero(log.repair.codes != NOT_REPAIRED), first_row, len(failing))
        untouched = np.minimum(untouched, next_repair - first_row)
    return FailedUnits(history, first_row, mode, tests, untouched_tests=untouched, passed=next_pass < next_history)


def passes_after_a_failure(failing: NDArray[np.bool_]) -> NDArray[np.intp]:
    """The passing rows that come right after a failing row, which may belong to another unit."""
    return np.flatnonzero(failing[:-1] > failing[1:]) + 1
