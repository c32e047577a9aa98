"""Which of the units without a pass are still waiting for a retest, going by what became of units like them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from qcanalysis.retest.models.arrays import unroll
from qcanalysis.retest.models.failed import FailedUnits

LIKELY_ENOUGH = 0.25  # the chance of another test from which a unit counts as waiting
PATIENCE = 2  # a log cannot show waits longer than itself, so a unit is taken to have waited only half as long
IMAGINED_UNITS = 4  # added to the real ones, so that one or two very late retests are not taken for a habit
FEWEST_OF_A_MODE = 20  # failures, for a mode to have habits of its own
FEWEST_AT_AN_ATTEMPT = 5  # failures; with fewer, a unit is compared with those at every attempt


@dataclass(frozen=True, eq=False)
class _Failures:
    """One entry per failed test."""

    time: NDArray[np.int64]
    wait: NDArray[np.int64]  # until the unit's next test, or else the end of the log
    retested: NDArray[np.bool_]

    def take(self, chosen: NDArray[np.intp]) -> "_Failures":
        return _Failures(self.time[chosen], self.wait[chosen], self.retested[chosen])


def find_waiting(failed: FailedUnits, ticks: NDArray[np.int64]) -> NDArray[np.bool_]:
    """For each failed unit, whether its latest failure is likely to be followed by another test."""
    waiting = np.zeros(len(failed.tests), bool)
    unit, attempt = unroll(failed.tests - failed.passed)
    rows, retested = failed.first_row[unit] + attempt, attempt + 1 < failed.tests[unit]
    if retested.all() or not retested.any():
        return waiting
    time, mode = ticks[rows], failed.mode[unit]
    failures = _Failures(time, np.where(retested, ticks[rows + retested], ticks.max()) - time, retested)
    recent = np.flatnonzero(~retested & (failures.wait < PATIENCE * failures.wait[retested].max()))
    for number, in_question in pd.Series(recent).groupby(attempt[recent]):
        same_attempt = np.flatnonzero(attempt == number)
        for peers, asked in _with_peers(in_question.to_numpy(), same_attempt, mode):
            waiting[unit[asked]] = _chance_of_retest(failures.take(peers), failures.take(asked)) >= LIKELY_ENOUGH
    return waiting


def _with_peers(
    asked: NDArray[np.intp], same_attempt: NDArray[np.intp], mode: NDArray[np.int64]
) -> Iterator[tuple[NDArray[np.intp], NDArray[np.intp]]]:
    """Pairs of peers and the `asked` failures to compare with them. Peers are as alike as their number allows."""
    modes = mode[same_attempt]
    is_common = (np.bincount(modes) >= FEWEST_OF_A_MODE)[mode[asked]]
    for code in np.unique(mode[asked[is_common]]):
        yield same_attempt[modes == code], asked[mode[asked] == code]
    if not is_common.all():
        yield same_attempt if len(same_attempt) >= FEWEST_AT_AN_ATTEMPT else np.arange(len(mode)), asked[~is_common]


def _chance_of_retest(peers: _Failures, asked: _Failures) -> NDArray[np.float64]:
    return np.minimum(_chance_by_wait(peers, asked.wait / PATIENCE), _chance_by_backlog(peers, asked.time))


def _chance_by_wait(peers: _Failures, waited: NDArray[np.float64]) -> NDArray[np.float64]:
    """The Kaplan-Meier share of the peers that came back after waiting longer than this."""
    order = np.lexsort([~peers.retested, peers.wait])
    # The imagined units never come back. There are fewer of them where there are few retests for them to outweigh.
    imagined = min(IMAGINED_UNITS, np.count_nonzero(peers.retested) / (IMAGINED_UNITS + 1))
    still_away = np.arange(len(order), 0, -1) + imagined
    stays_away_now = 1 - peers.retested[order] / still_away
    stays_away_for_good = np.append(np.cumprod(stays_away_now[::-1])[::-1], 1)
    return 1 - stays_away_for_good[peers.wait[order].searchsorted(waited, "right")]


def _chance_by_backlog(peers: _Failures, time: NDArray[np.int64]) -> NDArray[np.float64]:
    """The part of the failures without a retest since `time` that is a backlog.

    A backlog builds up towards the end of a log. The share that went without a retest before then was let go.
    """
    all_before = np.sort(peers.time).searchsorted(time)
    not_retested = np.sort(peers.time[~peers.retested])
    not_retested_before = not_retested.searchsorted(time)
    share_before = not_retested_before / (all_before + IMAGINED_UNITS)
    share_since = (len(not_retested) - not_retested_before) / (len(peers.time) - all_before)
    return 1 - share_before / share_since
