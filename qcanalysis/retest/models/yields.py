"""How all the units fared, each counted once."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from qcanalysis.estimates import Estimate, share
from qcanalysis.reading.records import PASSED, AttemptSummary
from qcanalysis.retest.models.histories import Histories, Outcome
from qcanalysis.retest.models.tally import Tally


@dataclass(frozen=True, eq=False)
class Yields:
    """units = passes within the limit + passed late + scrapped + left + open."""

    units: int
    retests: int
    passes: NDArray[np.int64]  # first passes at each attempt up to the limit
    passed_late: int
    scrapped: int
    left: int
    open: int = 0
    failed_after_passing: int = 0  # also counted among the passes

    @property
    def good(self) -> int:
        """By the latest result."""
        return int(self.passes.sum()) + self.passed_late - self.failed_after_passing

    @property
    def lost(self) -> int:
        return self.scrapped + self.left

    @property
    def first_pass(self) -> Estimate:
        return share(self.passes[0], self.units)

    @property
    def final(self) -> Estimate:
        return share(self.good, self.units)


def yields_of_log(histories: Histories, tally: Tally) -> Yields:
    units, failed, outcomes = histories.units, histories.failed, tally.outcomes.sum(0)
    return Yields(
        units,
        retests=int(failed.tests.sum()) - len(failed.tests),
        passes=np.append(units - len(failed.tests), (tally.tested - tally.failed).sum(0)[1:]),
        passed_late=int(outcomes[Outcome.PASSED_LATE]),
        scrapped=int(outcomes[Outcome.SCRAPPED]),
        left=int(outcomes[Outcome.LEFT]),
        open=int(outcomes[Outcome.OPEN]),
        failed_after_passing=len(histories.failed_after_passing()),
    )


def yields_of_summary(
    summary: AttemptSummary, keep: NDArray[np.bool_] | None, failures: NDArray[np.int64], passes: NDArray[np.int64]
) -> Yields | None:
    """None where the file does not say how many units passed at once."""
    count = summary.count if keep is None else summary.count * keep
    passing, units = summary.mode.codes == PASSED, int(passes[0] + failures[0])
    if not (units and (summary.attempt[passing] == 1).any()):
        return None
    # Retests of units from before the summary's period can outnumber its failures.
    passed = np.minimum(passes.cumsum(), units)
    unpassed = units - int(passed[-1])
    late = min(int(count[passing & (summary.attempt > len(passes))].sum()), unpassed)
    scrapped = int(np.clip(failures[-1] - late, 0, unpassed - late))
    retests = int(count[summary.attempt > 1].sum())
    return Yields(units, retests, np.diff(passed, prepend=0), late, scrapped, unpassed - late - scrapped)
