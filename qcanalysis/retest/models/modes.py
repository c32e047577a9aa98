"""The verdict on each failure mode, which rests on the share of its units that retests alone do not clear."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from qcanalysis.estimates import Estimate, share
from qcanalysis.retest.models.geometric import Retests
from qcanalysis.retest.models.limit import FEW
from qcanalysis.retest.models.outcomes import Outcomes
from qcanalysis.retest.models.tally import HARDLY_ANY, Evidence, Overrun, Tally

Label = Literal["persistent", "mixed", "recovers", "too_few", "not_retested", "unclear"]

RECOVERS_UP_TO = 0.2
PERSISTENT_FROM = 0.6
LEEWAY = 0.1  # how far the interval may reach into the next label's range


@dataclass(frozen=True, eq=False)
class Mode:
    """The units that first failed with one code, and what their retests show."""

    name: str
    code: int  # its place among the file's mode names
    label: Label
    not_cleared: Estimate | None  # the share that the label goes by
    evidence: Evidence
    outcomes: Outcomes
    counts: NDArray[np.int64]  # failures with this code at each attempt
    retests: Retests  # of untouched units, within the limit
    overrun: Overrun
    maybe_repaired: bool  # its passes look like repairs, and neither the file nor the user has said

    @property
    def units(self) -> int:
        return self.outcomes.total

    @property
    def mostly_not_retested(self) -> bool:
        """Whether most of the units not cleared got no retest, so that they say little about what one would do."""
        not_retested = self.evidence.decided - self.evidence.retested
        return self.outcomes.lost > 0 and not_retested > self.evidence.not_cleared / 2

    @property
    def clears_late(self) -> bool:
        """Whether most of the units not cleared did pass untouched, only beyond the limit."""
        return self.outcomes.passed_beyond_limit > self.evidence.not_cleared / 2

    @property
    def measurable(self) -> bool:
        """Whether a persistence means anything here."""
        return self.retests.total > 0 and self.label not in ("unclear", "not_retested")

    @property
    def passes_by_failures(self) -> NDArray[np.int64]:
        """The units that passed untouched, after one failure, two and so on."""
        passes = np.append(self.retests.passed, self.overrun.passed_at)
        return np.zeros_like(passes) if self.label == "unclear" else passes

    @property
    def wasted(self) -> int:
        """Retests spent on units that then passed untouched."""
        return int(self.passes_by_failures @ np.arange(1, len(self.passes_by_failures) + 1))

    @property
    def geometric(self) -> Estimate | None:
        return self.retests.persistence(self.evidence.day_effect) if self.measurable else None

    @property
    def countable(self) -> bool:
        """Whether the code's counts can be fitted. That describes the code, even if its units cannot be followed."""
        return bool(self.retests.total and self.counts[0]) and self.label != "not_retested"

    @property
    def ratio(self) -> float | None:
        """The constant factor that leads from the code's first count to its last."""
        if not self.countable:
            return None
        return min(1.0, float(self.counts[-1] / self.counts[0]) ** (1 / (len(self.counts) - 1)))

    @property
    def own_limit(self) -> int:
        """Lower than the file's limit if the mode's failing units all stop sooner."""
        retests = int(np.count_nonzero(self.retests.tested))
        stops_sooner = retests > 0 and self.retests.failed[retests - 1] > FEW
        return retests + 1 if stops_sooner else len(self.counts)


def label_modes(tally: Tally, maybe_repaired: Collection[int] = ()) -> tuple[Mode, ...]:
    """Most units lost first, then most repaired. `maybe_repaired` holds codes."""
    present = [code for code, outcomes in enumerate(tally.outcomes) if outcomes.total or tally.codes[code].any()]
    modes = (_mode(tally, code, code in maybe_repaired) for code in present)
    return tuple(sorted(modes, key=lambda mode: (-mode.outcomes.lost, -mode.outcomes.repaired, -mode.units, mode.name)))


def _mode(tally: Tally, code: int, maybe_repaired: bool) -> Mode:
    evidence, outcomes = tally.evidence[code], tally.outcomes[code]
    label, not_cleared = _verdict(evidence) if evidence else ("unclear", None)
    return Mode(
        name=tally.names[code],
        code=code,
        label=label,
        not_cleared=not_cleared,
        evidence=evidence or Evidence(cleared=0, not_cleared=outcomes.total),
        outcomes=Outcomes(unclear=outcomes.total) if label == "unclear" else outcomes,
        counts=tally.codes[code],
        retests=Retests(tally.tested[code, 1:], tally.failed[code, 1:]),
        overrun=tally.overruns[code],
        maybe_repaired=maybe_repaired and label in ("recovers", "mixed"),
    )


def _verdict(evidence: Evidence) -> tuple[Label, Estimate | None]:
    """The range covers both ways that the undecided and the untraced units could have ended."""
    if not evidence.decided:
        return "too_few", None
    in_doubt = evidence.undecided + evidence.untraced
    at_best = share(evidence.not_cleared, evidence.counted, evidence.day_effect)
    at_worst = share(evidence.not_cleared + in_doubt, evidence.counted, evidence.day_effect)
    estimate = Estimate(evidence.not_cleared / evidence.decided, at_best.low, at_worst.high)
    if evidence.retested < HARDLY_ANY * evidence.decided:
        return "not_retested", estimate
    if not evidence.untraced:
        return _label(estimate), estimate
    if _label(at_best) not in ("too_few", _label(at_worst)):  # the untraced units could change the label
        return "unclear", None
    return _label(at_best), estimate


def _label(not_cleared: Estimate) -> Label:
    value, low, high = not_cleared.value, not_cleared.low, not_cleared.high
    if value <= RECOVERS_UP_TO:
        return "recovers" if high < RECOVERS_UP_TO + LEEWAY else "too_few"
    if value >= PERSISTENT_FROM:
        return "persistent" if low > PERSISTENT_FROM - LEEWAY else "too_few"
    return "mixed" if low >= RECOVERS_UP_TO - LEEWAY and high <= PERSISTENT_FROM + LEEWAY else "too_few"
