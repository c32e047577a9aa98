"""What became of each unit that failed its first test."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from qcanalysis.reading.records import PASSED, AttemptLog
from qcanalysis.retest.models.failed import FailedUnits, find_failed_units
from qcanalysis.retest.models.outcomes import Outcome
from qcanalysis.retest.models.rules import Rule, find_rules
from qcanalysis.retest.models.waiting import find_waiting


@dataclass(frozen=True, eq=False)
class Histories:
    """A log under a filter. Each unit's limit and outcome come from the whole log, so a filter cannot move them."""

    log: AttemptLog
    keep: NDArray[np.bool_] | None  # for each history, whether the filter picks it
    failed: FailedUnits
    waiting: NDArray[np.bool_]  # for each of `failed`, whether it is likely to be tested again
    rules: list[Rule]
    rule_of_unit: NDArray[np.int32]  # for each of `failed`, an index of `rules`
    given_limit: int | None  # the user's, which overrides the rules
    has_repair_loop: bool

    @cached_property
    def rules_in_force(self) -> list[Rule]:
        """Those of the chosen units."""
        return [self.rules[index] for index in np.flatnonzero(np.bincount(self.rule_of_unit))] or self.rules[:1]

    @property
    def inferred_limit(self) -> int:
        return max(rule.limit for rule in self.rules_in_force)

    @property
    def limit(self) -> int:
        """The highest of the chosen units' limits."""
        return self.given_limit or self.inferred_limit

    @property
    def unit_limits(self) -> NDArray[np.int64]:
        return np.array([self.given_limit or rule.limit for rule in self.rules]).take(self.rule_of_unit)

    @cached_property
    def outcomes(self) -> NDArray[np.int8]:
        """For each of `failed`. The first case that fits a unit decides."""
        failed, limit = self.failed, self.unit_limits
        out_of_retests = failed.repaired | (failed.tests >= limit)
        cases = {
            Outcome.REPAIRED: failed.passed & failed.repaired,
            Outcome.CLEARED: failed.passed & (failed.tests <= limit),
            Outcome.PASSED_BEYOND_LIMIT: failed.passed,
            Outcome.AWAITING_REPAIR: out_of_retests & self.waiting & self.has_repair_loop,
            Outcome.SCRAPPED: out_of_retests,
            Outcome.AWAITING_RETEST: self.waiting,
        }
        return np.select(list(cases.values()), [np.int8(outcome) for outcome in cases], np.int8(Outcome.LEFT))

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
        """How many operations the chosen units were tested at."""
        if self.log.operation is None:
            return 1
        return int(np.count_nonzero(np.bincount(self.log.attributes[self.log.operation].codes[self.first_rows])))

    @cached_property
    def relapses(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The failed tests that come right after a pass of the same unit: their histories, and their rows."""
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

    def filtered(self, keep: NDArray[np.bool_] | None) -> "Histories":
        return self if keep is None else replace(self.with_failed(keep[self.failed.history]), keep=keep)

    def with_failed(self, chosen: NDArray[np.bool_]) -> "Histories":
        """With only some of the failed units, to tally their modes. The units that passed first time stay."""
        units = np.flatnonzero(chosen)
        return replace(
            self, failed=self.failed.take(units), waiting=self.waiting[units], rule_of_unit=self.rule_of_unit[units]
        )


def follow_units(log: AttemptLog, max_attempts: int | None, repaired_codes: list[int]) -> Histories:
    failed = find_failed_units(log, repaired_codes)
    waiting = find_waiting(failed, log.time.ticks)
    rules, rule_of_unit = find_rules(log, failed, waiting)
    return Histories(
        log=log,
        keep=None,
        failed=failed,
        waiting=waiting,
        rules=rules,
        rule_of_unit=rule_of_unit,
        given_limit=max_attempts,
        has_repair_loop=bool(failed.repaired.any()),
    )
