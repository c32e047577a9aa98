"""What became of each unit that failed its first test."""

from dataclasses import dataclass, fields, replace
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from qcanalysis.reading.records import PASSED, AttemptLog
from qcanalysis.retest.models.limit import HORIZON, limit_of_log

FINISHED_SHARE = 0.99


class Outcome(IntEnum):
    RECOVERED = 0  # passed within the limit
    PASSED_LATE = 1  # passed, but only beyond the limit
    SCRAPPED = 2  # failed every attempt allowed
    LEFT = 3  # testing stopped short of the limit, with no pass
    OPEN = 4  # too recent to say
    UNKNOWN = 5  # a summary's counts do not tell


@dataclass(frozen=True, eq=False)
class FailedUnits:
    """One entry per history that begins with a failure, followed as far as its first pass."""

    history: NDArray[np.int64]
    first_row: NDArray[np.int64]
    mode: NDArray[np.int64]  # of the first failure
    tests: NDArray[np.int64]
    passed: NDArray[np.bool_]

    def take(self, chosen: NDArray) -> "FailedUnits":
        return FailedUnits(*(getattr(self, field.name)[chosen] for field in fields(self)))

    def reaching(self, modes: int, attempts: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Units tested, and units failed, by first mode and attempt."""

        def at_least(runs: NDArray[np.int64]) -> NDArray[np.int64]:
            ended = cross_count(self.mode, np.minimum(runs, attempts) - 1, modes, attempts)
            return ended[:, ::-1].cumsum(1)[:, ::-1]

        return at_least(self.tests), at_least(self.tests - self.passed)


@dataclass(frozen=True, eq=False)
class Histories:
    """A log under a filter. The limit and the wait come from the whole log, so a filter cannot move them."""

    log: AttemptLog
    keep: NDArray[np.bool_] | None
    failed: FailedUnits
    limit: int
    inferred_limit: int
    wait: int  # ticks within which nearly every failed unit finishes
    start: int
    end: int

    @property
    def units(self) -> int:
        return len(self.log.starts) - 1 if self.keep is None else int(np.count_nonzero(self.keep))

    @property
    def first_rows(self) -> NDArray[np.signedinteger]:
        return self.log.starts[:-1] if self.keep is None else self.log.starts[:-1][self.keep]

    @property
    def operation_codes(self) -> NDArray[np.signedinteger]:
        """Of each of `first_rows`."""
        if self.log.operation is None:
            return np.zeros(self.units, np.int8)
        return self.log.attributes[self.log.operation].codes[self.first_rows]

    @property
    def operations(self) -> int:
        return int(np.count_nonzero(np.bincount(self.operation_codes)))

    @property
    def failed_places(self) -> NDArray[np.int64]:
        """Where the failed units stand in `first_rows`."""
        return self.failed.history if self.keep is None else np.flatnonzero(self.keep).searchsorted(self.failed.history)

    def judged(self) -> NDArray[np.bool_]:
        """Chosen by age alone: taking every finished unit would favour the quick ones."""
        return self.log.time.ticks[self.failed.first_row] <= self.end - self.wait

    def unsettled(self) -> NDArray[np.bool_]:
        """Judged units that may yet pass. A log under twice the wait has cut the slow units off, and the wait too."""
        return (self.outcomes() == Outcome.LEFT) & (self.end - self.start < 2 * self.wait)

    def outcomes(self) -> NDArray[np.int64]:
        passed, tests = self.failed.passed, self.failed.tests
        return np.select(
            [passed & (tests <= self.limit), passed, tests >= self.limit, self.judged()],
            [Outcome.RECOVERED, Outcome.PASSED_LATE, Outcome.SCRAPPED, Outcome.LEFT],
            Outcome.OPEN,
        )

    def ending_badly(self) -> NDArray[np.int64]:
        """Histories whose latest result is a failure."""
        return np.append(self.failed.history[~self.failed.passed], self.failed_after_passing())

    def failed_after_passing(self) -> NDArray[np.int64]:
        """Histories with a pass in them whose latest result is a failure."""
        starts = self.log.starts
        ends_badly = (self.log.mode.codes != PASSED)[starts[1:] - 1]
        ends_badly[self.failed.history[~self.failed.passed]] = False
        return np.flatnonzero(ends_badly if self.keep is None else ends_badly & self.keep)


def follow_units(log: AttemptLog, keep: NDArray[np.bool_] | None, max_attempts: int | None) -> Histories:
    failed = _failed_units(log)
    inferred = limit_of_log(*failed.reaching(len(log.mode.names), HORIZON))
    limit = max_attempts or inferred
    start, end = int(log.time.ticks.min()), int(log.time.ticks.max())
    whole = Histories(log, None, failed, limit, inferred, _wait(log, failed, limit), start, end)
    return whole if keep is None else replace(whole, keep=keep, failed=failed.take(keep[failed.history]))


def cross_count(row: NDArray, column: NDArray, rows: int, columns: int) -> NDArray[np.int64]:
    cells = row.astype(np.int64, copy=False) * columns + column
    return np.bincount(cells, minlength=rows * columns).reshape(rows, columns)


def _failed_units(log: AttemptLog) -> FailedUnits:
    failing = log.mode.codes != PASSED
    history = np.flatnonzero(failing[log.starts[:-1]])
    first_row, stop = log.starts[history].astype(np.int64), log.starts[history + 1]
    # The first pass after a failure lies just past the end of its run of failing rows.
    run_ends = np.append(np.flatnonzero(failing[:-1] & ~failing[1:]) + 1, len(failing))
    next_pass = run_ends[run_ends.searchsorted(first_row, "right")]
    tests = np.minimum(next_pass + 1, stop) - first_row
    return FailedUnits(history, first_row, log.mode.codes[first_row].astype(np.int64), tests, next_pass < stop)


def _wait(log: AttemptLog, failed: FailedUnits, limit: int) -> int:
    finished = failed.passed | (failed.tests >= limit)
    if not finished.any():
        return 0
    first = failed.first_row[finished]
    last = first + np.minimum(failed.tests[finished], limit) - 1
    return max(0, int(np.quantile(log.time.ticks[last] - log.time.ticks[first], FINISHED_SHARE, method="higher")))
