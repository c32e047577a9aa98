"""A summary's counts of codes, read as units that thin out from one attempt to the next."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from qcanalysis.reading.records import PASSED, AttemptSummary
from qcanalysis.retest.models.histories import Outcome
from qcanalysis.retest.models.limit import FEW, STRAGGLERS
from qcanalysis.retest.models.tally import Evidence, Overrun, Tally

STRAY_SHARE = 0.05  # a code's count may rise by this much, as a few units change code
IMPLAUSIBLE = 1e-4  # a smaller chance that all of a code's units passed at once means that they were not retested


@dataclass(frozen=True, eq=False)
class SummaryCounts:
    """A column per attempt."""

    codes: NDArray[np.int64]  # failures, a row per code
    first_passes: int | None  # None where the file has no row for them
    retest_passes: NDArray[np.int64] | None  # from attempt 2

    def up_to(self, attempts: int) -> "SummaryCounts":
        passes = None if self.retest_passes is None else self.retest_passes[: attempts - 1]
        return SummaryCounts(self.codes[:, :attempts], self.first_passes, passes)


def count_summary(summary: AttemptSummary, keep: NDArray[np.bool_] | None, attempts: int) -> SummaryCounts:
    chosen = summary.attempt <= attempts if keep is None else keep & (summary.attempt <= attempts)
    table = np.zeros((len(summary.mode.names) + 1, attempts), np.int64)  # PASSED indexes the spare last row
    np.add.at(table, (summary.mode.codes[chosen], summary.attempt[chosen] - 1), summary.count[chosen])
    with_passes = summary.attempt[summary.mode.codes == PASSED]
    first_passes = int(table[PASSED, 0]) if (with_passes == 1).any() else None
    return SummaryCounts(table[:PASSED], first_passes, table[PASSED, 1:] if (with_passes > 1).any() else None)


def tally_summary(
    names: tuple[str, ...], whole: SummaryCounts, limit: int, last_routine: int, repaired_codes: list[int]
) -> Tally:
    """Beyond the last routine attempt, a count that drops is no sign of a pass: most units were not tested."""
    counts, repaired = whole.up_to(last_routine), np.isin(np.arange(len(names)), repaired_codes)
    failed = thinning(counts.codes)
    untraced, retested = _untraced(counts, failed)
    outcomes, untouched = _outcomes(failed, limit, retested, repaired), (retested & ~repaired)[:, None]
    stragglers = thinning(np.column_stack([failed[:, -1], whole.codes[:, last_routine:]]))[:, 1:]
    tested = np.column_stack([failed[:, 0], failed[:, :-1] * untouched, stragglers * untouched])
    failed = np.column_stack([failed[:, 0], failed[:, 1:] * untouched, stragglers * untouched])
    overruns = [_overrun(*beyond) for beyond in zip(tested[:, limit:], failed[:, limit:], strict=True)]
    evidence = list(map(_evidence, counts.codes, outcomes[:, Outcome.CLEARED].tolist(), retested, untraced.tolist()))
    return Tally(names, counts.codes[:, :limit], tested[:, :limit], failed[:, :limit], outcomes, overruns, evidence)


def thinning(counts: NDArray[np.int64]) -> NDArray[np.int64]:
    """Counts by attempt with their small rises levelled out, as one set of units would give them."""
    return np.minimum(np.maximum.accumulate(counts[..., ::-1], axis=-1)[..., ::-1], counts[..., :1])


def _evidence(counts: NDArray[np.int64], cleared: int, retested: bool, untraced: int) -> Evidence | None:
    units, rise = int(counts[0]), (counts - np.minimum.accumulate(counts)).max()
    if rise > max(FEW, STRAY_SHARE * units):
        return None
    return Evidence(cleared, units - cleared, retested=units if retested else 0, untraced=min(untraced, cleared))


def _outcomes(
    failed: NDArray[np.int64], limit: int, retested: NDArray[np.bool_], repaired: NDArray[np.bool_]
) -> NDArray[np.int64]:
    units, at_limit, at_last = failed[:, 0], failed[:, limit - 1], failed[:, -1]
    outcomes = np.zeros((len(failed), len(Outcome)), np.int64)
    outcomes[:, Outcome.SCRAPPED] = at_last
    outcomes[:, Outcome.CLEARED] = (units - at_limit) * (retested & ~repaired)
    outcomes[:, Outcome.PASSED_BEYOND_LIMIT] = (at_limit - at_last) * (retested & ~repaired)
    outcomes[:, Outcome.REPAIRED] = (units - at_last) * (retested & repaired)
    outcomes[:, Outcome.LEFT] = units - outcomes.sum(1)
    return outcomes


def _overrun(tested: NDArray[np.int64], failed: NDArray[np.int64]) -> Overrun:
    return Overrun(int(tested[:1].sum()), int(tested.sum()), tested - failed)


def _untraced(counts: SummaryCounts, failed: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
    """By code, the units that may have left unseen, and whether its units were retested at all.

    Every failure should be followed by a test. Any code whose count drops may own those that are not.
    """
    codes, passes = counts.codes, counts.retest_passes
    if codes.shape[1] == 1:
        return np.zeros(len(codes), np.int64), codes[:, 0] == 0
    if passes is None:
        return np.maximum(_cut_off(failed), vanishing(counts)), np.ones(len(codes), bool)
    failures = codes.sum(0)
    shortfall = np.maximum(failures[:-1] - failures[1:] - passes, 0)
    arrivals = np.maximum(codes[:, 1] - codes[:, 0], 0).sum()
    retested_at_most = codes[:, 1] + passes[0] + arrivals
    return np.minimum(-np.diff(failed), shortfall).sum(1), retested_at_most >= STRAGGLERS * codes[:, 0]


def vanishing(counts: SummaryCounts) -> NDArray[np.int64]:
    """By code, the units that may all have passed their retest, or have had none.

    Passes at attempt 1 alone mean that the later ones were not counted, if any retested code thins out. If none does,
    they may as well mean that no retest passed.
    """
    failed = thinning(counts.codes)
    retested = failed[:, 1:].any(1)
    only_first = counts.first_passes is not None and counts.retest_passes is None and retested.any()
    return failed[:, 0] * ~retested * (only_first and (failed[retested, 0] == failed[retested, -1]).all())


def _cut_off(failed: NDArray[np.int64]) -> NDArray[np.int64]:
    """Counts that drop to nothing too abruptly for all to have passed, as those of a mode with a lower limit do."""
    before, here, after = failed[:, :-2], failed[:, 1:-1], failed[:, 2:]
    all_pass = (1 - here / before.clip(1)) ** here
    return (here * ((after == 0) & (here > FEW) & (all_pass < IMPLAUSIBLE))).sum(1)
