"""A slice and a stretch of time that explain some of what the model so far does not."""

from dataclasses import dataclass
from functools import cached_property

from qcanalysis.changes.sampling import Floats
from qcanalysis.problems.cells import sum_by
from qcanalysis.problems.comparison import Comparison, compare
from qcanalysis.problems.problem import Where
from qcanalysis.problems.shapes import Slices

# Evidence is the log of a Bayes factor times the slice's prior, added up over the periods on which it could have begun.
ALARM = 5.3  # for an early alarm: a few false ones in ten years
SURE = 7.5  # for a confirmed problem: about one file in a hundred has a false one
FINALISTS = 8  # slices that get more than a quick score
OWN_STEP = 0.25  # of a step against the rest, that must show in the slice's own rate
NEAR = 20  # blocks on each side of a step, which show whether it was the slice or the rest that moved
_PAIRS_DIFFER = 0.12  # how far a pair's usual rate lies from what its two values suggest, on the log scale
_WRONG_SIDE = 4.0  # the handicap of a slice that only stands out because the rest moved


@dataclass(frozen=True)
class Lead:
    where: Where
    start: int
    stop: int
    evidence: float
    cost: float  # minus the log of its prior, which `evidence` allows for
    size: float  # the log of its ratio to what was expected
    has_past: bool  # whether it is compared with its own other periods, as well as with the rest
    passing: bool = False  # whether the slice comes or goes within the data
    moved: bool = True  # False where it only stands out because the rest moved
    ordinary: bool = False  # no further out than such slices often are

    @property
    def is_event(self) -> bool:
        """Whether it began or ended within the data."""
        return self.has_past or self.passing

    @property
    def handicap(self) -> float:
        return _WRONG_SIDE * (not self.moved)

    @property
    def rank(self) -> float:
        return self.evidence - self.handicap


@dataclass(frozen=True, eq=False)
class Tables:
    """Defects and expected weights as [slice, block], and those of the whole line as [block]."""

    slices: Slices
    defects: Floats
    weights: Floats
    all_defects: Floats
    all_weights: Floats

    @cached_property
    def comparison(self) -> Comparison:
        shares, known = self.weights / self.all_weights, self.slices.is_pair / _PAIRS_DIFFER**2
        return compare(self.defects, self.all_defects, shares, self.slices.family, known)


def tabulate(slices: Slices, defects: Floats, weights: Floats) -> Tables:
    totals = (sum_by(slices.block, values) for values in (defects, weights))
    return Tables(slices, slices.table(defects), slices.table(weights), *totals)
