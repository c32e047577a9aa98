"""One week or month against the one before it, for the whole line and each of its parts."""

from dataclasses import dataclass

import numpy as np

from qcanalysis.changes.mix import restates_result
from qcanalysis.changes.sampling import Sampling
from qcanalysis.review.chance import Judgement, judge_parts, last_steps
from qcanalysis.review.history import History, Part

MOSTLY = 0.5  # of a move: what accounts for more than this is called its cause


@dataclass(frozen=True)
class Totals:
    inspected: int
    defective: int

    @property
    def rate(self) -> float:
        return self.defective / self.inspected if self.inspected else np.nan


@dataclass(frozen=True)
class Move:
    part: Part
    now: Totals
    before: Totals
    judgement: Judgement
    errors: float  # its size in standard errors of sampling alone; NaN where the part ran in only one span

    @property
    def ran_in_both(self) -> bool:
        return bool(self.now.inspected and self.before.inspected)

    @property
    def extra(self) -> float:
        """Defects beyond those that the rate before would have given; NaN where the part ran in only one span."""
        return self.now.inspected * (self.now.rate - self.before.rate)

    @property
    def is_beyond_chance(self) -> bool:
        return self.judgement in ("worse", "better")


@dataclass(frozen=True, eq=False)
class SpanComparison:
    history: History
    sampling: Sampling
    moves: dict[Part, Move]  # the whole line's first

    @property
    def total(self) -> Move:
        return next(iter(self.moves.values()))

    def of_column(self, heading: str) -> list[Move]:
        """Its values that ran in the latest span: those beyond chance first, then by defects."""
        ran = [move for part, move in self.moves.items() if part.heading == heading and move.now.inspected]
        return sorted(ran, key=lambda move: (not move.is_beyond_chance, -move.now.defective))

    def mix_heading(self) -> str | None:
        """The column, if any, whose values changed little in themselves while their mix moved the total."""
        if not self.total.is_beyond_chance:
            return None
        headings = dict.fromkeys(part.heading for part in self.moves if part.heading)
        own_shares = {heading: self._own_share(heading) for heading in headings}
        return min((each for each in headings if own_shares[each] < MOSTLY), key=own_shares.__getitem__, default=None)

    def _own_share(self, heading: str) -> float:
        """The share of the total's move that the column's values make, each against itself; NaN if unknown."""
        moves = self.of_column(heading)
        inspected = np.array([move.now.inspected + move.before.inspected for move in moves])
        defective = np.array([move.now.defective + move.before.defective for move in moves])
        if restates_result(inspected, defective, self.sampling):
            return np.nan
        return sum(move.extra for move in moves) / self.total.extra


def compare(history: History, sampling: Sampling) -> SpanComparison:
    """The last span of the history with the one before it."""
    judgements, steps = judge_parts(history, sampling), last_steps(history, sampling).tolist()
    moves = map(Move, history.parts, _totals(history, -1), _totals(history, -2), judgements, steps)
    return SpanComparison(history, sampling, {move.part: move for move in moves})


def _totals(history: History, from_end: int) -> list[Totals]:
    """Of each part in one span. They are all zero for a span before the first."""
    days = history.span == len(history.starts) + from_end
    return list(map(Totals, history.inspected[days].sum(0).tolist(), history.defective[days].sum(0).tolist()))
