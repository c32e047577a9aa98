"""Counts by mode and attempt, in one shape whether they come from a log or from a summary."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri, stdtrit

from qcanalysis.estimates import TAIL
from qcanalysis.reading.records import DAY, PASSED, AttemptSummary
from qcanalysis.retest.models.histories import Histories, Outcome, cross_count
from qcanalysis.retest.models.limit import FEW, STRAGGLERS

STRAY_SHARE = 0.05  # a code's count may rise by this much, as a few units change code
IMPLAUSIBLE = 1e-4


@dataclass(frozen=True, eq=False)
class Tally:
    """A row per mode; tables have a column per attempt, up to the limit."""

    names: tuple[str, ...]
    codes: NDArray[np.int64]  # failures that carry the mode's code, whatever the unit failed with first
    tested: NDArray[np.int64]  # the mode's own units
    failed: NDArray[np.int64]
    outcomes: NDArray[np.int64]  # a column per Outcome
    judged: NDArray[np.int64]
    never_passed: NDArray[np.int64]  # of those judged
    design_effect: NDArray[np.float64]
    untraced: NDArray[np.int64]  # units that may have left without a pass, unseen
    unsettled: NDArray[np.int64]  # of those that never passed, the ones that still may
    retested: NDArray[np.bool_]
    rising: NDArray[np.bool_]  # other modes turn into this one, so its counts do not follow its units


def tally_log(histories: Histories) -> Tally:
    failed, names = histories.failed, histories.log.mode.names
    modes, judged, outcomes = len(names), histories.judged(), histories.outcomes()
    tested, refailed = failed.reaching(modes, histories.limit)
    lost = judged & (outcomes != Outcome.RECOVERED)
    units = np.bincount(failed.mode[judged], minlength=modes)
    retested = tested[:, 1:2].sum(1)
    return Tally(
        names,
        _codes_by_attempt(histories, judged),
        tested,
        refailed,
        outcomes=cross_count(failed.mode, outcomes, modes, len(Outcome)),
        judged=units,
        never_passed=np.bincount(failed.mode[lost], minlength=modes),
        design_effect=_day_effect(histories, judged, lost),
        untraced=np.zeros(modes, np.int64),
        unsettled=np.bincount(failed.mode[histories.unsettled()], minlength=modes),
        retested=retested >= STRAGGLERS * units,
        rising=np.zeros(modes, bool),
    )


def _codes_by_attempt(histories: Histories, judged: NDArray[np.bool_]) -> NDArray[np.int64]:
    """Of judged units only: one still waiting for its retest would look like a pass."""
    failed, mode = histories.failed, histories.log.mode
    rows, failures = failed.first_row[judged], (failed.tests - failed.passed)[judged]
    codes = np.zeros((len(mode.names), histories.limit), np.int64)
    for attempt in range(histories.limit):
        rows, failures = rows[failures > attempt], failures[failures > attempt]
        codes[:, attempt] = np.bincount(mode.codes[rows + attempt], minlength=len(codes))
    return codes


def days_of(histories: Histories, rows: NDArray[np.signedinteger]) -> NDArray[np.int64]:
    """Each row's day, numbered over the days that occur. A log without a clock is one day."""
    time = histories.log.time
    if time.kind == "order" or not len(rows):
        return np.zeros(len(rows), np.int64)
    days = time.ticks[rows] // DAY
    days -= days.min()
    return (np.cumsum(np.bincount(days) > 0) - 1)[days]


def _day_effect(histories: Histories, judged: NDArray[np.bool_], lost: NDArray[np.bool_]) -> NDArray[np.float64]:
    """How much more the share lost varies between days than independent units would."""
    mode, day = histories.failed.mode, days_of(histories, histories.failed.first_row)
    shape = len(histories.log.mode.names), int(day.max(initial=0)) + 1
    units, losses = (cross_count(mode[chosen], day[chosen], *shape) for chosen in (judged, lost))
    total, freedom = np.maximum(units.sum(1), 1), np.maximum(np.count_nonzero(units, axis=1) - 1, 1)
    rate = losses.sum(1) / total
    between = ((losses - rate[:, None] * units) ** 2).sum(1) * (freedom + 1) / freedom
    excess = np.maximum(between / np.maximum(total * rate * (1 - rate), 1e-9) - 1, 0)
    few_days = (stdtrit(np.maximum(freedom, 4), TAIL) / ndtri(TAIL)) ** 2
    at_most = np.maximum((units**2).sum(1) / total, 1)  # if all of a day's units shared one fate
    return np.minimum(1 + excess * few_days, at_most)


def count_summary(
    summary: AttemptSummary, keep: NDArray[np.bool_] | None, attempts: int
) -> tuple[NDArray[np.int64], NDArray[np.int64] | None]:
    """Failures by code and attempt, and passes by attempt if the file has any row for them."""
    chosen = summary.attempt <= attempts if keep is None else keep & (summary.attempt <= attempts)
    table = np.zeros((len(summary.mode.names) + 1, attempts), np.int64)  # PASSED indexes the spare last row
    np.add.at(table, (summary.mode.codes[chosen], summary.attempt[chosen] - 1), summary.count[chosen])
    return table[:PASSED], table[PASSED] if (summary.mode.codes == PASSED).any() else None


def tally_summary(names: tuple[str, ...], codes: NDArray[np.int64], passes: NDArray[np.int64] | None) -> Tally:
    """Takes each code's counts for one set of units thinning out, and notes where they cannot be."""
    units = codes[:, 0]
    failed = np.minimum(np.maximum.accumulate(codes[:, ::-1], axis=1)[:, ::-1], units[:, None])
    rise = (codes - np.minimum.accumulate(codes, axis=1)).max(1)
    untraced, retested = _untraced(codes, failed, passes)
    outcomes = np.zeros((len(names), len(Outcome)), np.int64)
    outcomes[:, Outcome.SCRAPPED] = failed[:, -1]
    outcomes[:, Outcome.RECOVERED] = np.where(retested, units - failed[:, -1], 0)
    outcomes[:, Outcome.LEFT] = units - outcomes.sum(1)
    return Tally(
        names,
        codes,
        np.column_stack([units, failed[:, :-1] * retested[:, None]]),
        failed,
        outcomes,
        judged=units,
        never_passed=np.where(retested, failed[:, -1], units),
        design_effect=np.ones(len(names)),
        untraced=untraced,
        unsettled=np.zeros(len(names), np.int64),
        retested=retested,
        rising=rise > np.maximum(FEW, STRAY_SHARE * units),
    )


def _cut_off(failed: NDArray[np.int64]) -> NDArray[np.int64]:
    """Counts that drop to nothing too abruptly for all to have passed, as those of a mode with a lower limit do."""
    before, here, after = failed[:, :-2], failed[:, 1:-1], failed[:, 2:]
    all_pass = (1 - here / before.clip(1)) ** here
    return (here * ((after == 0) & (here > FEW) & (all_pass < IMPLAUSIBLE))).sum(1)


def _untraced(
    codes: NDArray[np.int64], failed: NDArray[np.int64], passes: NDArray[np.int64] | None
) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
    """Every failure should be followed by a test. Any mode whose count drops may own those that are not."""
    if codes.shape[1] == 1:
        return np.zeros(len(codes), np.int64), codes[:, 0] == 0
    if passes is None:
        return _cut_off(failed), np.ones(len(codes), bool)
    failures = codes.sum(0)
    shortfall = np.maximum(failures[:-1] - failures[1:] - passes[1:], 0)
    arrivals = np.maximum(codes[:, 1] - codes[:, 0], 0).sum()
    retested_at_most = codes[:, 1] + passes[1] + arrivals
    return np.minimum(-np.diff(failed), shortfall).sum(1), retested_at_most >= STRAGGLERS * codes[:, 0]
