"""What became of each unit that failed its first test."""

from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from qcanalysis.reading.records import PASSED, AttemptLog
from qcanalysis.retest.models.failed import FailedUnits, find_failed_units, reaching
from qcanalysis.retest.models.limit import HORIZON, limit_of_log
from qcanalysis.retest.models.waiting import find_waiting


class Outcome(IntEnum):
    """Every count of units on a page is a sum of these."""

    CLEARED = 0  # passed untouched, within the limit
    PASSED_BEYOND_LIMIT = 1  # untouched too
    REPAIRED = 2  # passed after a repair
    SCRAPPED = 3  # failed every attempt allowed, or failed after a repair
    LEFT = 4  # testing stopped short of that, with no pass
    AWAITING_RETEST = 5
    AWAITING_REPAIR = 6  # open too, but retests alone have not cleared it
    UNKNOWN = 7  # a summary's counts do not tell


PASSED_UNTOUCHED = [Outcome.CLEARED, Outcome.PASSED_BEYOND_LIMIT]
NEVER_PASSED = [Outcome.SCRAPPED, Outcome.LEFT]
OPEN = [Outcome.AWAITING_RETEST, Outcome.AWAITING_REPAIR]


@dataclass(frozen=True, eq=False)
class Histories:
    """A log under a filter. The limit and the outcomes come from the whole log, so a filter cannot move them."""

    log: AttemptLog
    keep: NDArray[np.bool_] | None
    failed: FailedUnits
    outcomes: NDArray[np.int8]  # of `failed`
    limit: int
    inferred_limit: int

    @property
    def units(self) -> int:
        return len(self.log.starts) - 1 if self.keep is None else int(np.count_nonzero(self.keep))

    @property
    def first_rows(self) -> NDArray[np.signedinteger]:
        return self.log.starts[:-1] if self.keep is None else self.log.starts[:-1][self.keep]

    @cached_property
    def span(self) -> tuple[int, int]:
        """The times of the earliest and the latest first test."""
        return self.log.time.span(self.first_rows)

    @cached_property
    def operations(self) -> int:
        if self.log.operation is None:
            return 1
        return int(np.count_nonzero(np.bincount(self.log.attributes[self.log.operation].codes[self.first_rows])))

    @cached_property
    def relapses(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The failed tests that follow a pass of the same unit: their histories, and their rows."""
        failing, starts = self.log.mode.codes != PASSED, self.log.starts
        relapse = np.append(False, failing[1:] > failing[:-1])
        relapse[starts[:-1]] = False
        rows = np.flatnonzero(relapse)
        history = starts.searchsorted(rows.astype(starts.dtype), "right") - 1
        kept = slice(None) if self.keep is None else self.keep[history]
        return history[kept], rows[kept]

    @cached_property
    def failed_after_passing(self) -> NDArray[np.int64]:
        """Histories with a pass in them whose latest result is a failure."""
        history = np.unique(self.relapses[0])
        return history[self.log.mode.codes[self.log.starts[history + 1] - 1] != PASSED]

    def with_failed(self, chosen: NDArray[np.bool_]) -> "Histories":
        return replace(self, failed=self.failed.take(chosen), outcomes=self.outcomes[chosen])


def follow_units(
    log: AttemptLog, keep: NDArray[np.bool_] | None, max_attempts: int | None, repaired_codes: list[int]
) -> Histories:
    failed = find_failed_units(log, repaired_codes)
    waiting = find_waiting(failed, log.time.ticks)
    inferred = _infer_limit(failed, waiting, len(log.mode.names))
    limit = max_attempts or inferred
    whole = Histories(log, keep, failed, _outcomes(failed, waiting, limit), limit, inferred)
    return whole if keep is None else whole.with_failed(keep[failed.history])


def _infer_limit(failed: FailedUnits, waiting: NDArray[np.bool_], modes: int) -> int:
    """The latest failure of a unit that is waiting does not show where retesting stops."""
    failures = failed.untouched_failures - (waiting & ~failed.repaired)
    return limit_of_log(*(reaching(failed.mode, last, modes, HORIZON) for last in (failed.untouched_tests, failures)))


def _outcomes(failed: FailedUnits, waiting: NDArray[np.bool_], limit: int) -> NDArray[np.int8]:
    repaired, has_repair_loop = failed.repaired, failed.repaired.any()
    out_of_retests = repaired | (failed.tests >= limit)
    cases = {
        Outcome.REPAIRED: failed.passed & repaired,
        Outcome.CLEARED: failed.passed & (failed.tests <= limit),
        Outcome.PASSED_BEYOND_LIMIT: failed.passed,
        Outcome.AWAITING_REPAIR: out_of_retests & waiting & has_repair_loop,
        Outcome.SCRAPPED: out_of_retests,
        Outcome.AWAITING_RETEST: waiting,
    }
    return np.select(list(cases.values()), [np.int8(outcome) for outcome in cases], np.int8(Outcome.LEFT))
