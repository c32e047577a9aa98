"""A summary's counts of codes, read as units that thin out from one attempt to the next."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from qcanalysis.reading.records import PASSED, AttemptSummary
from qcanalysis.retest.models.limit import FEW
from qcanalysis.retest.models.outcomes import Outcomes
from qcanalysis.retest.models.tally import HARDLY_ANY, Evidence, Overrun, Tally

STRAY_SHARE = 0.05  # a code's count may rise by this much, as a few units change code
IMPLAUSIBLE = 1e-4  # a smaller chance that all of a code's units passed at once means that they were not retested


@dataclass(frozen=True, eq=False)
class SummaryCounts:
    """A column per attempt."""

    codes: NDArray[np.int64]  # failures, a row per code
    first_passes: int | None  # None where the file has no row for them
    retest_passes: NDArray[np.int64] | None  # from attempt 2; None where the file has no row for any

    def up_to(self, attempts: int) -> "SummaryCounts":
        passes = None if self.retest_passes is None else self.retest_passes[: attempts - 1]
        return SummaryCounts(self.codes[:, :attempts], self.first_passes, passes)


def count_summary(summary: AttemptSummary, keep: NDArray[np.bool_] | None, attempts: int) -> SummaryCounts:
    chosen = summary.attempt <= attempts if keep is None else keep & (summary.attempt <= attempts)
    table = np.zeros((len(summary.mode.names) + 1, attempts), np.int64)  # PASSED, being -1, indexes the extra last row
    np.add.at(table, (summary.mode.codes[chosen], summary.attempt[chosen] - 1), summary.count[chosen])
    attempts_with_passes = summary.attempt[summary.mode.codes == PASSED]
    return SummaryCounts(
        codes=table[:PASSED],
        first_passes=int(table[PASSED, 0]) if (attempts_with_passes == 1).any() else None,
        retest_passes=table[PASSED, 1:] if (attempts_with_passes > 1).any() else None,
    )


def tally_summary(
    names: tuple[str, ...], whole: SummaryCounts, limit: int, last_routine: int, repaired_codes: list[int]
) -> Tally:
    """`last_routine` is the last attempt that failing units get as a rule, and is never below the `limit`."""
    counts = whole.up_to(last_routine)
    failing, retested = thinning(counts.codes), _was_retested(counts)
    repaired = np.isin(np.arange(len(names)), repaired_codes)
    outcomes = [_outcomes(failing[code], limit, retested[code], repaired[code]) for code in range(len(names))]
    # After the last routine attempt most units were not tested, so a count that drops is no sign of a pass.
    stragglers = thinning(np.column_stack([failing[:, -1], whole.codes[:, last_routine:]]))[:, 1:]
    tested = np.column_stack([failing[:, 0], failing[:, :-1], stragglers])
    failed = np.column_stack([failing, stragglers])
    tested[~retested | repaired, 1:] = failed[~retested | repaired, 1:] = 0  # only retests of untouched units count
    untraced, rises = _untraced(counts).tolist(), _rises(counts.codes)
    evidence = [_evidence(*own) for own in zip(outcomes, retested, untraced, strict=True)]
    return Tally(
        names=names,
        codes=counts.codes[:, :limit],
        tested=tested[:, :limit],
        failed=failed[:, :limit],
        outcomes=outcomes,
        overruns=[_overrun(*beyond) for beyond in zip(tested[:, limit:], failed[:, limit:], strict=True)],
        evidence=[None if rising else own for own, rising in zip(evidence, rises, strict=True)],
    )


def thinning(counts: NDArray[np.int64]) -> NDArray[np.int64]:
    """Counts by attempt as one set of units would give them: none below a later count, and none above the first."""
    highest_from_here = np.maximum.accumulate(counts[..., ::-1], axis=-1)[..., ::-1]
    return np.minimum(highest_from_here, counts[..., :1])


def _rises(codes: NDArray[np.int64]) -> NDArray[np.bool_]:
    """By code, whether its count rises by more than a few strays, so that it cannot be one set of units."""
    largest_rise = (codes - np.minimum.accumulate(codes, axis=1)).max(1)
    return largest_rise > np.maximum(FEW, STRAY_SHARE * codes[:, 0])


def _evidence(outcomes: Outcomes, retested: bool, untraced: int) -> Evidence:
    return Evidence(
        cleared=outcomes.cleared,
        not_cleared=outcomes.total - outcomes.cleared,
        retested=outcomes.total if retested else 0,
        untraced=min(untraced, outcomes.cleared),
    )


def _outcomes(failing: NDArray[np.int64], limit: int, retested: bool, repaired: bool) -> Outcomes:
    """Of one code, from its units still failing at each attempt."""
    units, at_limit, at_last = failing[[0, limit - 1, -1]].tolist()
    if not retested:
        return Outcomes(scrapped=at_last, left=units - at_last)
    if repaired:
        return Outcomes(repaired=units - at_last, scrapped=at_last)
    return Outcomes(cleared=units - at_limit, passed_beyond_limit=at_limit - at_last, scrapped=at_last)


def _overrun(tested: NDArray[np.int64], failed: NDArray[np.int64]) -> Overrun:
    return Overrun(units=int(tested[:1].sum()), tests=int(tested.sum()), passed_at=tested - failed)


def _was_retested(counts: SummaryCounts) -> NDArray[np.bool_]:
    """By code. False where the second attempt has too few tests to hold more than a handful of its units."""
    codes = counts.codes
    if codes.shape[1] == 1:
        return np.zeros(len(codes), bool)
    if counts.retest_passes is None:
        return np.ones(len(codes), bool)
    changed_code = np.maximum(codes[:, 1] - codes[:, 0], 0).sum()
    return codes[:, 1] + counts.retest_passes[0] + changed_code >= HARDLY_ANY * codes[:, 0]


def _untraced(counts: SummaryCounts) -> NDArray[np.int64]:
    """By code, how many of the units that drop out of its count may have done so without passing.

    Some may have gone to a code whose count rises. Others may have had no further test, which shows as fewer tests at
    one attempt than failures at the one before. The counts do not say whose they were, so any code may own them all.
    """
    codes, failing = counts.codes, thinning(counts.codes)
    drops = -np.diff(failing)
    changed_code = np.maximum(np.diff(codes[_rises(codes)]), 0).sum(0)
    if counts.retest_passes is None:
        not_tested = np.maximum(_cut_off(failing), vanishing(counts))
        return not_tested + np.minimum(drops, changed_code).sum(1)
    without_pass = changed_code - np.diff(codes.sum(0)) - counts.retest_passes
    return np.minimum(drops, np.maximum(without_pass, 0)).sum(1)


def vanishing(counts: SummaryCounts) -> NDArray[np.int64]:
    """By code, the units that may all have passed their retest, or may have had none.

    A file with passes at attempt 1 alone either left the later passes uncounted or had none. It is the former if some
    code that fails on retest also thins out. If none does, nothing tells what became of a code that just disappears.
    """
    failing = thinning(counts.codes)
    fails_on_retest = failing[:, 1:].any(1)
    only_first_passes = counts.first_passes is not None and counts.retest_passes is None
    thins_out = fails_on_retest & (failing[:, -1] < failing[:, 0])
    in_doubt = only_first_passes and fails_on_retest.any() and not thins_out.any()
    return np.where(in_doubt & ~fails_on_retest, failing[:, 0], 0)


def _cut_off(failing: NDArray[np.int64]) -> NDArray[np.int64]:
    """Counts that drop to nothing too abruptly for all to have passed, as those of a mode with a lower limit do."""
    before, here, after = failing[:, :-2], failing[:, 1:-1], failing[:, 2:]
    chance_that_all_pass = (1 - here / before.clip(1)) ** here
    is_cut_off = (after == 0) & (here > FEW) & (chance_that_all_pass < IMPLAUSIBLE)
    return (here * is_cut_off).sum(1)
