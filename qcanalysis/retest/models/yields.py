"""How all the units fared, each counted once."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from qcanalysis.retest.models.histories import Histories
from qcanalysis.retest.models.outcomes import Outcomes, add_outcomes
from qcanalysis.retest.models.summaries import SummaryCounts, thinning, vanishing
from qcanalysis.retest.models.tally import Tally


@dataclass(frozen=True, eq=False)
class Yields:
    passed_first_time: int
    outcomes: Outcomes  # of the other units
    retests: int
    passes_by_failures: NDArray[np.int64]  # the units that passed untouched: after one failure, two and so on
    failed_after_passing: int = 0  # also counted among those that passed

    @property
    def units(self) -> int:
        return self.passed_first_time + self.outcomes.total

    @property
    def ever_passed(self) -> int:
        return self.passed_first_time + self.outcomes.passed_untouched + self.outcomes.repaired

    @property
    def good(self) -> int:
        """By the latest result."""
        return self.ever_passed - self.failed_after_passing

    @property
    def first_pass(self) -> float:
        return self.passed_first_time / self.units

    @property
    def final(self) -> float:
        return self.good / self.units


def yields_of_log(histories: Histories, tally: Tally) -> Yields:
    failed = histories.failed
    return Yields(
        passed_first_time=histories.units - len(failed.tests),
        outcomes=add_outcomes(tally.outcomes),
        retests=int(failed.tests.sum()) - len(failed.tests),
        passes_by_failures=np.bincount(failed.tests * failed.passed_untouched, minlength=histories.limit + 1)[2:],
        failed_after_passing=len(histories.failed_after_passing),
    )


def yields_of_summary(counts: SummaryCounts, tally: Tally, last_routine: int) -> Yields | None:
    """None where the file does not say how many units passed at once. Passes carry no code, so this goes by totals."""
    failures, limit = counts.codes.sum(0), tally.codes.shape[1]
    if counts.first_passes is None or not counts.first_passes + failures[0]:
        return None
    routine, unclear = counts.codes[:, :last_routine], vanishing(counts.up_to(last_routine))
    passes = _drops(routine[unclear == 0]) if counts.retest_passes is None else counts.retest_passes
    possible = _possible_passes(passes, failures)
    after_repair = _drops(routine[np.array([outcomes.repaired > 0 for outcomes in tally.outcomes], bool)])
    untouched = np.maximum(possible - np.pad(after_repair, (0, len(possible) - len(after_repair))), 0)
    lost = int(failures[0] - possible.sum() - unclear.sum())
    scrapped = min(lost, int(failures[last_routine - 1]))
    outcomes = Outcomes(
        cleared=int(untouched[: limit - 1].sum()),
        passed_beyond_limit=int(untouched[limit - 1 :].sum()),
        repaired=int(possible.sum() - untouched.sum()),
        scrapped=scrapped,
        left=lost - scrapped,
        unclear=int(unclear.sum()),
    )
    return Yields(counts.first_passes, outcomes, int(failures[1:].sum() + passes.sum()), untouched)


def _drops(codes: NDArray[np.int64]) -> NDArray[np.int64]:
    """At each retest, the units of these codes that fail no more, and so are taken to have passed."""
    return -np.diff(thinning(codes.sum(0)))


def _possible_passes(passes: NDArray[np.int64], failures: NDArray[np.int64]) -> NDArray[np.int64]:
    """The passes at each retest, cut down to the number of first failures that are no longer failing.

    A summary can count more, as it includes retests of units that first failed before its period began.
    """
    no_longer_failing = failures[0] - thinning(failures)[1 : len(passes) + 1]
    return np.diff(np.minimum(passes.cumsum(), no_longer_failing), prepend=0)
