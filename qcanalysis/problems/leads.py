"""A lead is a slice and a stretch of time that explain some of what the model so far does not."""

from dataclasses import dataclass

from qcanalysis.problems.cells import Cells, Mask
from qcanalysis.problems.problem import Where

# A lead's evidence is the log of its Bayes factor times its prior, added up over the periods on which it could begin.
ALARM = 5.3  # for an early alarm: a few false ones in ten years
SURE = 7.5  # for a confirmed problem: about one file in a hundred has a false one
OWN_STEP = 0.25  # the least part of a step against the rest that must show in the slice's own rate
NEARBY = 20  # periods on each side of a step, which show whether it was the slice or the rest that moved
_NOT_MOVED = 4.0  # evidence that is held against a slice which only stands out because the rest moved


@dataclass(frozen=True, kw_only=True)
class Lead:
    where: Where  # empty for a step of the whole line
    start: int
    stop: int
    evidence: float
    cost: float  # minus the log of its prior, which `evidence` already allows for
    size: float  # the log of its ratio to what was expected; negative for a fall
    has_past: bool = False  # it is compared with its own other periods, as well as with the rest
    passing: bool = False  # the slice comes or goes within the data
    moved: bool = True  # False where it only stands out because the rest moved
    ordinary: bool = False  # no further out than such slices often are
    settled: int | None = None  # for a drift, the period at which it reached its latest level

    @property
    def headings(self) -> tuple[str, ...]:
        return tuple(heading for heading, _ in self.where)

    @property
    def is_set(self) -> bool:
        """Whether it holds several values of one column."""
        return any(len(values) > 1 for _, values in self.where)

    @property
    def is_event(self) -> bool:
        """Whether it began or ended within the data."""
        return self.has_past or self.passing

    @property
    def is_real(self) -> bool:
        """Whether the slice itself did something out of the ordinary."""
        return self.moved and not self.ordinary

    @property
    def handicap(self) -> float:
        return 0 if self.moved else _NOT_MOVED

    @property
    def rank(self) -> float:
        return self.evidence - self.handicap

    def covers(self, cells: Cells) -> Mask:
        return cells.inside(self.where) & cells.during(self.start, self.stop)
