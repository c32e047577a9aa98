"""Parts that moved only through their own mix, such as a product that ran on the bad press this week and not last."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from qcanalysis.changes.counts import add_up
from qcanalysis.review.comparison import MOSTLY, Move, SpanComparison
from qcanalysis.review.history import ReviewRows

# A mix that accounts for less than half of a move can still be all that took it beyond chance.
NOTABLE_SHARE = 0.25  # of the move
STILL_CLEAR = 3  # standard errors, of the move that is left


def mark_mixes(rows: ReviewRows, comparison: SpanComparison) -> SpanComparison:
    """The same comparison, with the judgement "mix" for those parts."""
    moves, history = dict(comparison.moves), comparison.history
    clear = [move for move in moves.values() if move.part.heading and move.is_beyond_chance]
    side = history.span[rows.day] - (len(history.starts) - 2)  # 0 for the span before and 1 for the latest
    for heading in dict.fromkeys(move.part.heading for move in clear):
        names = rows.columns[heading].names
        by_column = [_move_by_mix(*_cross(rows, side, heading, other)) for other in rows.columns if other != heading]
        for move in (each for each in clear if each.part.heading == heading):
            if any(_is_mix(move, by_mix[names.index(move.part.name)]) for by_mix in by_column):
                moves[move.part] = replace(move, judgement="mix")
    return replace(comparison, moves=moves)


def _is_mix(move: Move, by_mix: float) -> bool:
    share = by_mix / (move.now.rate - move.before.rate)
    return share > MOSTLY or (share > NOTABLE_SHARE and abs(move.errors) * (1 - share) < STILL_CLEAR)


def _cross(rows: ReviewRows, side: NDArray[np.intp], heading: str, other: str) -> tuple[NDArray, NDArray]:
    """The inspected and the defective, as [side, value of the one column, value of the other]."""
    chosen = np.flatnonzero(side >= 0)
    own, across = rows.columns[heading].take(chosen), rows.columns[other].take(chosen)
    shape = 2, len(own.names), len(across.names)
    cells, size = np.ravel_multi_index((side[chosen], own.codes, across.codes), shape), int(np.prod(shape))
    inspected = add_up(cells, None if rows.inspected is None else rows.inspected[chosen], size)
    return inspected.reshape(shape), add_up(cells, rows.defective[chosen], size).reshape(shape)


def _move_by_mix(inspected: NDArray, defective: NDArray) -> NDArray[np.float64]:
    """For each part, how far its rate would have moved had it done as the other parts did on each press, say.

    A press that the others did not use counts as ordinary. So does one that ran in only one span, as a lot does.
    """
    others_units = inspected.sum((0, 1)) - inspected.sum(0)
    others_defects = defective.sum((0, 1)) - defective.sum(0)
    ordinary = others_defects.sum(1, keepdims=True) / others_units.sum(1, keepdims=True).clip(1)
    is_known = (others_units > 0) & inspected.any(1).all(0)
    rates = np.where(is_known, others_defects / others_units.clip(1), ordinary)
    before, now = (inspected * rates).sum(2) / inspected.sum(2).clip(1)
    return now - before
