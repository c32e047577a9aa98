"""Counts by mode and attempt, in one shape whether they come from a log or from a summary."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri, stdtrit

from qcanalysis.estimates import TAIL
from qcanalysis.reading.records import DAY
from qcanalysis.retest.models.failed import cross_count, reaching
from qcanalysis.retest.models.histories import Histories, Outcome

FEW_OPEN = 0.05  # up to this share of a mode's units may be awaiting a retest, and all of them still be counted


@dataclass(frozen=True, eq=False)
class Overrun:
    """Tests of untouched units beyond the attempt limit."""

    units: int
    tests: int
    passed_at: NDArray[np.int64]  # units, by attempt from the first beyond the limit

    @property
    def passed(self) -> int:
        return int(self.passed_at.sum())


@dataclass(frozen=True)
class Evidence:
    """The units that a mode's verdict rests on."""

    cleared: int
    not_cleared: int  # repaired, never passed, or passed only beyond the limit
    undecided: int = 0  # awaiting a retest
    retested: int = 0  # of the first two kinds
    day_effect: float = 1.0
    untraced: int = 0  # among the cleared, units of a summary that may have left without a pass

    @property
    def decided(self) -> int:
        return self.cleared + self.not_cleared


@dataclass(frozen=True, eq=False)
class Tally:
    """An entry per mode. Tables have a column per attempt up to the limit, and count no test that follows a repair."""

    names: tuple[str, ...]
    codes: NDArray[np.int64]  # failures that carry the mode's code, whatever the unit failed with first
    tested: NDArray[np.int64]  # the mode's own units
    failed: NDArray[np.int64]
    outcomes: NDArray[np.int64]  # a column per Outcome
    overruns: list[Overrun]
    evidence: list[Evidence | None]  # None where a summary's counts cannot be one set of units


def tally_log(histories: Histories) -> Tally:
    failed, names, limit = histories.failed, histories.log.mode.names, histories.limit
    modes, counted = len(names), _counted(histories)
    decided = counted & (histories.outcomes != Outcome.AWAITING_RETEST)
    not_cleared = decided & (histories.outcomes != Outcome.CLEARED)
    kinds = decided & ~not_cleared, not_cleared, counted & ~decided, decided & (failed.tests > 1)
    counts = [np.bincount(failed.mode[chosen], minlength=modes).tolist() for chosen in kinds]
    day_effects = _day_effects(histories, decided, not_cleared).tolist()
    return Tally(
        names,
        codes=_codes_by_attempt(histories, decided),
        tested=reaching(failed.mode, failed.untouched_tests, modes, limit),
        failed=reaching(failed.mode, failed.untouched_failures, modes, limit),
        outcomes=cross_count(failed.mode, histories.outcomes, modes, len(Outcome)),
        overruns=_overruns(histories),
        evidence=[Evidence(*row) for row in zip(*counts, day_effects, strict=True)],
    )


def _counted(histories: Histories) -> NDArray[np.bool_]:
    """All of a mode's units, or where many are awaiting a retest, the older ones: as many as give the narrowest range.

    They are chosen by age, because taking whichever have finished would favour the quick passes.
    """
    failed, undecided = histories.failed, histories.outcomes == Outcome.AWAITING_RETEST
    counted, units = np.ones(len(undecided), bool), np.bincount(failed.mode)
    for code in np.flatnonzero(np.bincount(failed.mode[undecided], minlength=len(units)) > FEW_OPEN * units):
        own = np.flatnonzero(failed.mode == code)
        oldest_first = own[np.argsort(histories.log.time.ticks[failed.first_row[own]], kind="stable")]
        size = np.arange(1, len(own) + 1)
        width = undecided[oldest_first].cumsum() / size + 2 / np.sqrt(size)  # from the open units, and from chance
        counted[oldest_first[width.argmin() + 1 :]] = False
    return counted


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
    failed, mode = histories.failed, histories.log.mode
    rows, failures = failed.first_row[decided], failed.untouched_failures[decided]
    codes = np.zeros((len(mode.names), histories.limit), np.int64)
    for attempt in range(histories.limit):
        rows, failures = rows[failures > attempt], failures[failures > attempt]
        codes[:, attempt] = np.bincount(mode.codes[rows + attempt], minlength=len(codes))
    return codes


def _days(histories: Histories) -> NDArray[np.int64]:
    """Each failed unit's first day, numbered over the days that occur. A log without a clock is one day."""
    time, rows = histories.log.time, histories.failed.first_row
    if time.kind == "order" or not len(rows):
        return np.zeros(len(rows), np.int64)
    days = time.ticks[rows] // DAY
    days -= days.min()
    return (np.cumsum(np.bincount(days) > 0) - 1)[days]


def _day_effects(histories: Histories, decided: NDArray[np.bool_], not_cleared: NDArray[np.bool_]) -> NDArray:
    """By mode, how much more the share not cleared varies between days than it would for independent units."""
    mode, day = histories.failed.mode, _days(histories)
    shape = len(histories.log.mode.names), int(day.max(initial=0)) + 1
    units, losses = (cross_count(mode[chosen], day[chosen], *shape) for chosen in (decided, not_cleared))
    total, freedom = np.maximum(units.sum(1), 1), np.maximum(np.count_nonzero(units, axis=1) - 1, 1)
    rate = losses.sum(1) / total
    between = ((losses - rate[:, None] * units) ** 2).sum(1) * (freedom + 1) / freedom
    excess = np.maximum(between / np.maximum(total * rate * (1 - rate), 1e-9) - 1, 0)
    few_days = (stdtrit(np.maximum(freedom, 4), TAIL) / ndtri(TAIL)) ** 2
    at_most = np.maximum((units**2).sum(1) / total, 1)  # if all of a day's units shared one fate
    return np.minimum(1 + excess * few_days, at_most)
