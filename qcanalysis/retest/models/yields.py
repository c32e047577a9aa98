"""How all the units fared, each counted once."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from qcanalysis.estimates import Estimate, share
from qcanalysis.retest.models.histories import NEVER_PASSED, OPEN, PASSED_UNTOUCHED, Histories, Outcome
from qcanalysis.retest.models.summaries import SummaryCounts, thinning, vanishing
from qcanalysis.retest.models.tally import Tally


@dataclass(frozen=True, eq=False)
class Yields:
    """units = passed first time + passed untouched + repaired + lost + open + unclear."""

    retests: int
    passes: NDArray[np.int64]  # first passes of untouched units, at each attempt up to the limit
    outcomes: NDArray[np.int64]  # of the units that failed their first test, by Outcome
    failed_after_passing: int = 0  # also counted among the passes

    @property
    def units(self) -> int:
        return int(self.passes[0] + self.outcomes.sum())

    @property
    def passed_untouched(self) -> int:
        return int(self.outcomes[PASSED_UNTOUCHED].sum())

    @property
    def repaired(self) -> int:
        return int(self.outcomes[Outcome.REPAIRED])

    @property
    def lost(self) -> int:
        return int(self.outcomes[NEVER_PASSED].sum())

    @property
    def open(self) -> int:
        return int(self.outcomes[OPEN].sum())

    @property
    def unclear(self) -> int:
        return int(self.outcomes[Outcome.UNKNOWN])

    @property
    def good(self) -> int:
        """By the latest result."""
        return int(self.passes[0]) + self.passed_untouched + self.repaired - self.failed_after_passing

    @property
    def first_pass(self) -> Estimate:
        return share(self.passes[0], self.units)

    @property
    def final(self) -> Estimate:
        return share(self.good, self.units)


def yields_of_log(histories: Histories, tally: Tally) -> Yields:
    failed = histories.failed
    return Yields(
        retests=int(failed.tests.sum()) - len(failed.tests),
        passes=np.append(histories.units - len(failed.tests), (tally.tested - tally.failed).sum(0)[1:]),
        outcomes=tally.outcomes.sum(0),
        failed_after_passing=len(histories.failed_after_passing),
    )


def yields_of_summary(counts: SummaryCounts, tally: Tally, last_routine: int) -> Yields | None:
    """None where the file does not say how many units passed at once."""
    failures, limit = counts.codes.sum(0), tally.codes.shape[1]
    if counts.first_passes is None or not counts.first_passes + failures[0]:
        return None
    unknown = vanishing(counts.up_to(last_routine))
    routine, passes = counts.codes[:, :last_routine], counts.retest_passes
    if passes is None:  # only first passes are counted, so a retested unit that fails no more has passed
        passes = -np.diff(thinning(routine[unknown == 0].sum(0)))
    after_repair = -np.diff(thinning(routine[tally.outcomes[:, Outcome.REPAIRED] > 0].sum(0)))
    untouched = np.maximum(passes - np.pad(after_repair, (0, len(passes) - len(after_repair))), 0)
    # Retests of units from before the summary's period can outnumber its failures.
    passed = min(passes.sum(), failures[0])
    untouched = np.diff(np.minimum(untouched.cumsum(), passed), prepend=0)
    outcomes = np.zeros(len(Outcome), np.int64)
    outcomes[PASSED_UNTOUCHED] = untouched[: limit - 1].sum(), untouched[limit - 1 :].sum()
    outcomes[Outcome.REPAIRED] = passed - untouched.sum()
    outcomes[Outcome.UNKNOWN] = unknown.sum()
    outcomes[Outcome.SCRAPPED] = min(failures[last_routine - 1], failures[0] - outcomes.sum())
    outcomes[Outcome.LEFT] = failures[0] - outcomes.sum()
    retests = int(failures[1:].sum() + passes.sum())
    return Yields(retests, np.append(counts.first_passes, untouched[: limit - 1]), outcomes)
