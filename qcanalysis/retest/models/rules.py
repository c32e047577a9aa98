"""The attempt limits that a log shows. Each operation may have its own, and may have changed it once."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from qcanalysis.reading.records import AttemptLog
from qcanalysis.retest.models.arrays import count_reaching
from qcanalysis.retest.models.failed import FailedUnits
from qcanalysis.retest.models.limit import HORIZON, limit_of_log

FEWEST_STOPPED = 10  # units that stopped at a limit, for a part of the log to have that limit as its own
CLEAR_CHANGE = 6  # standard errors; every day and attempt is tried, and a day's units tend to be treated alike


@dataclass(frozen=True)
class Rule:
    """An attempt limit, and the units that it holds for: those first tested at this operation between these days."""

    limit: int
    operation: str | None = None
    since: date | None = None
    before: date | None = None


@dataclass(frozen=True, eq=False)
class _Runs:
    """How far each failed unit got before any repair."""

    mode: NDArray[np.int64]
    day: NDArray[np.int64]
    tests: NDArray[np.int64]
    failures: NDArray[np.int64]  # without the latest one of a unit that may yet be retested

    def take(self, chosen: NDArray) -> "_Runs":
        return _Runs(self.mode[chosen], self.day[chosen], self.tests[chosen], self.failures[chosen])

    def infer_limit(self) -> tuple[int, int]:
        """The limit, and how many units stopped there."""
        modes = int(self.mode.max(initial=0)) + 1
        return limit_of_log(*(count_reaching(self.mode, last, modes, HORIZON) for last in (self.tests, self.failures)))


def find_rules(
    log: AttemptLog, failed: FailedUnits, waiting: NDArray[np.bool_]
) -> tuple[list[Rule], NDArray[np.int32]]:
    """The rules, and for each failed unit the index of its own. The first holds wherever no other is evident."""
    failures = failed.untouched_failures - (waiting & ~failed.repaired)
    runs = _Runs(failed.mode, failed.first_days(log.time), failed.untouched_tests, failures)
    rules, rule_of_unit = [Rule(runs.infer_limit()[0])], np.zeros(len(failures), np.int32)
    for operation, units in _by_operation(log, failed).items():
        for rule, chosen in _own_rules(runs.take(units), operation, dated=log.time.kind == "dates"):
            rule_of_unit[units[chosen]] = len(rules)
            rules.append(rule)
    return rules, rule_of_unit


def _by_operation(log: AttemptLog, failed: FailedUnits) -> dict[str | None, NDArray[np.intp]]:
    if log.operation is None:
        return {None: np.arange(len(failed.mode))}
    operation = log.attributes[log.operation].take(failed.first_row)
    groups = pd.Series(operation.codes).groupby(operation.codes).indices
    return {operation.names[code]: units for code, units in groups.items() if len(units) >= FEWEST_STOPPED}


def _own_rules(runs: _Runs, operation: str | None, dated: bool) -> list[tuple[Rule, NDArray[np.bool_] | slice]]:
    """Two rules if the limit changed, else one, or none if the log's own will do. Each comes with its units."""
    day = _day_of_change(runs) if dated else None
    if day is not None:
        earlier, when = runs.day < day, np.datetime64(day, "D").item()
        old, stopped_before = runs.take(earlier).infer_limit()
        new, stopped_since = runs.take(~earlier).infer_limit()
        if old != new and min(stopped_before, stopped_since) >= FEWEST_STOPPED:
            return [(Rule(old, operation, before=when), earlier), (Rule(new, operation, since=when), ~earlier)]
    if operation is None:
        return []
    limit, stopped = runs.infer_limit()
    return [(Rule(limit, operation), slice(None))] if stopped >= FEWEST_STOPPED else []


def _day_of_change(runs: _Runs) -> int | None:
    """The first day from which the units that fail some retest clearly go on more often, or less often, than before."""
    clearest, day = float(CLEAR_CHANGE), None
    for attempt in range(2, HORIZON):
        runs = runs.take(np.flatnonzero(runs.failures >= attempt))
        if len(runs.mode) < 2 * FEWEST_STOPPED:
            break
        errors = _steps_in_going_on(runs, attempt)
        if errors.max() > clearest:
            clearest, day = errors.max(), int(runs.day.min() + errors.argmax() + 1)
    return day


def _steps_in_going_on(runs: _Runs, attempt: int) -> NDArray[np.float64]:
    """For each day, by how many standard errors the units up to it differ from the later ones in getting another test.

    Each unit is set against its own mode, so that a burst of a mode with a lower limit is not taken for a new rule.
    """
    goes_on, day = runs.tests > attempt, runs.day - runs.day.min()
    usual = (np.bincount(runs.mode, goes_on) / np.bincount(runs.mode).clip(1))[runs.mode]
    surplus = np.bincount(day, goes_on - usual).cumsum()
    variance = np.bincount(day, usual * (1 - usual)).cumsum()
    split_variance = variance * (variance[-1] - variance) / max(variance[-1], 1)
    return np.abs(surplus) / np.sqrt(np.maximum(split_variance, 1))
