"""The verdict on each failure mode, which rests on the share of its units that never pass."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from qcanalysis.estimates import Estimate, share
from qcanalysis.retest.models.geometric import Retests
from qcanalysis.retest.models.histories import Outcome
from qcanalysis.retest.models.limit import FEW
from qcanalysis.retest.models.poisson import solve_persistence
from qcanalysis.retest.models.tally import Tally

Label = Literal["persistent", "mixed", "recovers", "too_few", "not_retested", "unclear"]

RECOVERS_UP_TO = 0.2
PERSISTENT_FROM = 0.6
LEEWAY = 0.1  # how far the interval may reach into the next label's range


@dataclass(frozen=True, eq=False)
class Mode:
    name: str
    code: int  # its place among the file's mode names
    label: Label
    counts: NDArray[np.int64]  # failures with this code at each attempt
    retests: Retests
    outcomes: NDArray[np.int64]  # by Outcome
    judged: int
    never: int
    never_passed: Estimate | None
    day_effect: float

    @property
    def units(self) -> int:
        return int(self.outcomes.sum())

    @property
    def lost(self) -> int:
        return int(self.outcomes[Outcome.SCRAPPED] + self.outcomes[Outcome.LEFT])

    @property
    def lost_untried(self) -> bool:
        """Whether most of its losses got no retest, so that they say little about what a retest would do."""
        untried = self.units - self.outcomes[Outcome.OPEN] - self.retests.tested[:1].sum()
        return bool(self.lost and untried > self.lost / 2)

    @property
    def measurable(self) -> bool:
        """Whether a persistence means anything here."""
        return self.retests.total > 0 and self.label not in ("unclear", "not_retested")

    @property
    def wasted(self) -> int:
        """Retests spent on units that turned out good."""
        return int(self.retests.passed @ np.arange(1, len(self.counts))) if self.measurable else 0

    @property
    def geometric(self) -> Estimate | None:
        return self.retests.persistence(self.day_effect) if self.measurable else None

    @property
    def countable(self) -> bool:
        """Whether the code's counts can be fitted. That describes the code, even if its units cannot be followed."""
        return bool(self.retests.total and self.counts[0]) and self.label != "not_retested"

    @property
    def ratio(self) -> float | None:
        if not self.countable:
            return None
        return min(1.0, float(self.counts[-1] / self.counts[0]) ** (1 / (len(self.counts) - 1)))

    @cached_property
    def poisson(self) -> Estimate | None:
        return solve_persistence(self.counts) if self.countable else None

    @property
    def own_limit(self) -> int:
        """Lower than the file's limit if the mode's failing units all stop sooner."""
        last = int(np.count_nonzero(self.retests.tested))
        return last + 1 if last and self.retests.failed[last - 1] > FEW else len(self.counts)


def judge_modes(tally: Tally) -> tuple[Mode, ...]:
    """Most units lost first."""
    present = np.flatnonzero(tally.outcomes.any(1) | tally.codes.any(1))
    modes = (_judge(tally, int(code)) for code in present)
    return tuple(sorted(modes, key=lambda mode: (-mode.lost, -mode.units, mode.name)))


def label_of(never_passed: Estimate) -> Label:
    value, low, high = never_passed.value, never_passed.low, never_passed.high
    if value <= RECOVERS_UP_TO:
        return "recovers" if high < RECOVERS_UP_TO + LEEWAY else "too_few"
    if value >= PERSISTENT_FROM:
        return "persistent" if low > PERSISTENT_FROM - LEEWAY else "too_few"
    return "mixed" if low >= RECOVERS_UP_TO - LEEWAY and high <= PERSISTENT_FROM + LEEWAY else "too_few"


def _judge(tally: Tally, code: int) -> Mode:
    label, never_passed = _verdict(tally, code)
    outcomes = tally.outcomes[code]
    if label == "unclear":
        outcomes = np.where(np.arange(len(Outcome)) == Outcome.UNKNOWN, outcomes.sum(), 0)
    return Mode(
        tally.names[code],
        code,
        label,
        tally.codes[code],
        Retests(tally.tested[code, 1:], tally.failed[code, 1:]),
        outcomes,
        int(tally.judged[code]),
        int(tally.never_passed[code]),
        never_passed,
        float(tally.design_effect[code]),
    )


def _verdict(tally: Tally, code: int) -> tuple[Label, Estimate | None]:
    judged, never = tally.judged[code], tally.never_passed[code]
    if tally.rising[code]:
        return "unclear", None
    if not judged:
        return "too_few", None
    seen = share(never, judged, tally.design_effect[code])
    if not tally.retested[code]:
        return "not_retested", seen
    at_worst = share(never + tally.untraced[code], judged, tally.design_effect[code])
    if label_of(seen) not in ("too_few", label_of(at_worst)):
        return "unclear", None
    at_best = share(never - tally.unsettled[code], judged, tally.design_effect[code])
    label = label_of(seen) if label_of(seen) == label_of(at_best) else "too_few"
    return label, Estimate(seen.value, at_best.low, at_worst.high)
