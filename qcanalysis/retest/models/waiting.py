"""Which of the units without a pass are still waiting for a retest, going by what became of units like them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from qcanalysis.retest.models.failed import FailedUnits, runs

LIKELY_ENOUGH = 0.25  # the chance of another test from which a unit counts as waiting
PATIENCE = 2  # a log cannot show waits longer than itself, so a unit is taken to have waited only half as long
DOUBT = 4  # imagined units that never came back, so that one or two very late retests make no habit
FEWEST_OF_A_MODE = 20  # failures, for a mode to have habits of its own
FEWEST_AT_AN_ATTEMPT = 5  # failures; with fewer, a unit is compared with those at every attempt


@dataclass(frozen=True, eq=False)
class _Failures:
    """One entry per failed test."""

    time: NDArray[np.int64]
    wait: NDArray[np.int64]  # until the unit's next test, or else the end of the log
    retested: NDArray[np.bool_]

    def take(self, chosen: NDArray | slice) -> "_Failures":
        return _Failures(self.time[chosen], self.wait[chosen], self.retested[chosen])


def find_waiting(failed: FailedUnits, ticks: NDArray[np.int64]) -> NDArray[np.bool_]:
    """For each failed unit. It is compared with the failures of its mode at the same attempt, if there are enough."""
    waiting = np.zeros(len(failed.tests), bool)
    unit, attempt = runs(failed.tests - failed.passed)
    rows, retested = failed.first_row[unit] + attempt, attempt + 1 < failed.tests[unit]
    if retested.all() or not retested.any():
        return waiting
    time = ticks[rows]
    failures = _Failures(time, np.where(retested, ticks[rows + retested], ticks.max()) - time, retested)
    recent = np.flatnonzero(~retested & (failures.wait < PATIENCE * failures.wait[retested].max()))
    mode = failed.mode[unit]
    for at, own in pd.Series(recent).groupby(attempt[recent]):
        same_attempt = np.flatnonzero(attempt == at)
        peers, modes = failures.take(same_attempt), mode[same_attempt]
        common = np.bincount(modes) >= FEWEST_OF_A_MODE
        fallback = peers if len(same_attempt) >= FEWEST_AT_AN_ATTEMPT else failures
        for code, group in own.groupby(np.where(common[mode[own]], mode[own], -1)):
            like, asked = peers.take(modes == code) if code >= 0 else fallback, failures.take(group.to_numpy())
            chance = np.minimum(_chance_by_wait(like, asked.wait / PATIENCE), _chance_by_backlog(like, asked.time))
            waiting[unit[group]] = chance >= LIKELY_ENOUGH
    return waiting


def _chance_by_wait(peers: _Failures, waited: NDArray[np.float64]) -> NDArray[np.float64]:
    """The Kaplan-Meier share of the peers that came back after waiting longer than this."""
    order = np.lexsort([~peers.retested, peers.wait])
    still_away = np.arange(len(order), 0, -1) + min(DOUBT, np.count_nonzero(peers.retested) / (DOUBT + 1))
    stays_away = np.append(np.cumprod((1 - peers.retested[order] / still_away)[::-1])[::-1], 1)
    return 1 - stays_away[peers.wait[order].searchsorted(waited, "right")]


def _chance_by_backlog(peers: _Failures, time: NDArray[np.int64]) -> NDArray[np.float64]:
    """A backlog builds up towards the end of a log. A share that was as high before is of units that were let go."""
    all_before = np.sort(peers.time).searchsorted(time)
    away = np.sort(peers.time[~peers.retested])
    away_before = away.searchsorted(time)
    before, since = away_before / (all_before + DOUBT), (len(away) - away_before) / (len(peers.time) - all_before)
    return 1 - before / since
