"""Counts by mode and attempt, in one shape whether they come from a log or from a summary."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri, stdtrit

from qcanalysis.estimates import TAIL
from qcanalysis.retest.models.arrays import count_reaching, cross_count
from qcanalysis.retest.models.histories import Histories
from qcanalysis.retest.models.outcomes import Outcome, Outcomes

FEW_OPEN = 0.05  # up to this share of a mode's units may be awaiting a retest, and all of them still be counted
HARDLY_ANY = 0.1  # a mode with a smaller share of its units retested counts as not retested
FEWEST_FREEDOMS = 4  # with fewer, Student's t would widen a short log's range until it said nothing


@dataclass(frozen=True, eq=False)
class Overrun:
    """Tests of untouched units beyond the last attempt of the tally."""

    units: int
    tests: int
    passed_at: NDArray[np.int64]  # units, by attempt from the first beyond

    @property
    def passed(self) -> int:
        return int(self.passed_at.sum())


@dataclass(frozen=True)
class Evidence:
    """The units that a mode's verdict rests on."""

    cleared: int
    not_cleared: int  # repaired, never passed, or passed only beyond the limit
    undecided: int = 0  # awaiting a retest
    retested: int = 0  # those of the cleared and the not cleared that had a second test
    day_effect: float = 1.0  # by how much the variance grows because a day's units tend to share a fate
    untraced: int = 0  # among the cleared, units of a summary that may have left or changed code without a pass

    @property
    def decided(self) -> int:
        return self.cleared + self.not_cleared

    @property
    def counted(self) -> int:
        return self.decided + self.undecided


@dataclass(frozen=True, eq=False)
class Tally:
    """An entry per mode. Tables have a column per attempt up to the limit, and count no test that follows a repair."""

    names: tuple[str, ...]
    codes: NDArray[np.int64]  # failures that carry the mode's code, whatever the unit failed with first
    tested: NDArray[np.int64]  # units that first failed with the mode
    failed: NDArray[np.int64]  # those of them that failed, with any code
    outcomes: list[Outcomes]
    overruns: list[Overrun]
    evidence: list[Evidence | None]  # None where a summary's counts cannot be one set of units


def tally_log(histories: Histories) -> Tally:
    failed, names, limit = histories.failed, histories.log.mode.names, histories.limit
    counted = _counted_units(histories)
    decided = counted & (histories.outcomes != Outcome.AWAITING_RETEST)
    outcomes = cross_count(failed.mode, histories.outcomes, len(names), len(Outcome))
    return Tally(
        names=names,
        codes=_codes_by_attempt(histories, decided),
        tested=count_reaching(failed.mode, failed.untouched_tests, len(names), limit),
        failed=count_reaching(failed.mode, failed.untouched_failures, len(names), limit),
        outcomes=[Outcomes(*row) for row in outcomes.tolist()],
        overruns=_overruns(histories),
        evidence=list(_evidence(histories, decided, undecided=counted & ~decided)),
    )


def _counted_units(histories: Histories) -> NDArray[np.bool_]:
    """All of a mode's units or, where many are awaiting a retest, the older ones: as many as give the narrowest range.

    They are chosen by age, because taking whichever have finished would favour the quick passes.
    """
    failed, undecided = histories.failed, histories.outcomes == Outcome.AWAITING_RETEST
    counted, units = np.ones(len(undecided), bool), np.bincount(failed.mode)
    many_open = np.bincount(failed.mode[undecided], minlength=len(units)) > FEW_OPEN * units
    for code in np.flatnonzero(many_open):
        own = np.flatnonzero(failed.mode == code)
        oldest_first = own[np.argsort(histories.log.time.ticks[failed.first_row[own]], kind="stable")]
        size = np.arange(1, len(own) + 1)
        open_share, sampling_width = undecided[oldest_first].cumsum() / size, 2 / np.sqrt(size)
        counted[oldest_first[(open_share + sampling_width).argmin() + 1 :]] = False
    return counted


def _evidence(histories: Histories, decided: NDArray[np.bool_], undecided: NDArray[np.bool_]) -> list[Evidence]:
    failed, modes = histories.failed, len(histories.log.mode.names)
    day, days = _numbered_days(histories)
    cleared = decided & (histories.outcomes == Outcome.CLEARED)
    # Counting each mode, day and fate in one pass is quicker than picking out the units of each fate.
    fate = cleared + 2 * (decided & ~cleared)
    by_day = cross_count(failed.mode * days + day, fate, modes * days, 3).reshape(modes, days, 3)
    cleared_by_day, not_cleared_by_day = by_day[..., 1], by_day[..., 2]
    day_effects = _day_effects(cleared_by_day + not_cleared_by_day, not_cleared_by_day)
    waiting = np.bincount(failed.mode[undecided], minlength=modes)
    retested = np.bincount(failed.mode, decided & (failed.tests > 1), minlength=modes)
    return [
        Evidence(
            cleared=int(cleared_by_day[code].sum()),
            not_cleared=int(not_cleared_by_day[code].sum()),
            undecided=int(waiting[code]),
            retested=int(retested[code]),
            day_effect=float(day_effects[code]),
        )
        for code in range(modes)
    ]


def _overruns(histories: Histories) -> list[Overrun]:
    units = histories.failed.take(np.flatnonzero(histories.failed.untouched_tests > histories.limit))
    tests, passed = units.untouched_tests - histories.limit, units.passed_untouched
    overruns = [Overrun(0, 0, np.zeros(0, np.int64))] * len(histories.log.mode.names)
    for code in np.unique(units.mode):
        own = units.mode == code
        overruns[code] = Overrun(int(own.sum()), int(tests[own].sum()), np.bincount(tests[own & passed] - 1))
    return overruns


def _codes_by_attempt(histories: Histories, decided: NDArray[np.bool_]) -> NDArray[np.int64]:
    """Of decided units only: one that is awaiting its retest would look like a pass."""
    mode = histories.log.mode
    first_row, failures = histories.failed.first_row, histories.failed.untouched_failures * decided
    codes = np.zeros((len(mode.names), histories.limit), np.int64)
    for attempt in range(histories.limit):
        failing = np.flatnonzero(failures > attempt)
        first_row, failures = first_row[failing], failures[failing]
        codes[:, attempt] = np.bincount(mode.codes[first_row + attempt], minlength=len(codes))
    return codes


def _numbered_days(histories: Histories) -> tuple[NDArray[np.int64], int]:
    """Each failed unit's first day, numbered from 0 over the days that occur, and how many days that is."""
    days = histories.failed.first_days(histories.log.time)
    if not len(days):
        return days, 1
    days = days - days.min()
    numbers = np.cumsum(np.bincount(days) > 0) - 1
    return numbers[days], int(numbers[-1]) + 1


def _day_effects(units: NDArray[np.int64], not_cleared: NDArray[np.int64]) -> NDArray[np.float64]:
    """By mode, how many times more the share not cleared varies between days than it would for independent units.

    Both tables are [mode, day].
    """
    total, freedom = np.maximum(units.sum(1), 1), np.maximum(np.count_nonzero(units, axis=1) - 1, 1)
    rate = not_cleared.sum(1) / total
    between_days = ((not_cleared - rate[:, None] * units) ** 2).sum(1) * (freedom + 1) / freedom
    independent = np.maximum(total * rate * (1 - rate), 1e-9)
    excess = np.maximum(between_days / independent - 1, 0)
    # An excess measured on few days is itself unsure, so it is widened as Student's t widens a normal range.
    widening = (stdtrit(np.maximum(freedom, FEWEST_FREEDOMS), TAIL) / ndtri(TAIL)) ** 2
    if_days_shared_one_fate = np.maximum((units**2).sum(1) / total, 1)
    return np.minimum(1 + excess * widening, if_days_shared_one_fate)
