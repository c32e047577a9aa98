"""The biggest movers of a review, each for a reason of its own.

One bad machine also shows as a worse shift, a worse product and a worse type of defect. So the clearest mover is taken
out of the data before the next is looked for, and a part that has only moved with the whole line is no mover.
"""

import math
from dataclasses import dataclass

from qcanalysis.review.comparison import MOSTLY, Move, SpanComparison, Totals, compare
from qcanalysis.review.history import WHOLE_LINE, Part, ReviewRows

MOVERS = 3
CLEARLY_APART = 3  # standard errors: when the whole line moves, some part always moves further than the rest by chance
NEARLY_ALL = 0.8  # of a mover's extra defects: another part that holds so many says where they are
_LEAST_MOVE = 1  # defect; less could be written as none
_SAME_UNITS = 0.9  # of the line's units and defects: a part that large only repeats the total


@dataclass(frozen=True)
class Mover:
    """The figures are the part's plain sums. Those of the whole line leave out the movers listed before it."""

    move: Move
    mostly: tuple[Part, ...] = ()  # the parts of other kinds that hold nearly all of the move
    line_without: Move | None = None  # only for a part that ran in just one of the two spans


def find_movers(rows: ReviewRows, plain: SpanComparison) -> list[Mover]:
    """Those beyond chance first. `plain` is the comparison of all the `rows`."""
    if heading := plain.mix_heading():  # the mix moves the values of every other column too
        return [Mover(move) for move in plain.of_column(heading) if move.is_beyond_chance][:MOVERS]
    movers: list[Mover] = []
    left = plain
    while len(movers) < MOVERS and (move := _next_mover(plain, left)):
        if move.part == WHOLE_LINE:
            return [*movers, Mover(move)]
        rows, own = rows.without(move.part), plain.moves[move.part]
        rest = compare(rows.history(), plain.sampling)
        if move.ran_in_both:
            movers.append(Mover(own, _holding_most(move, left, rest)))
        else:
            movers.append(Mover(own, line_without=_rest_of(plain.total, own)))
        left = rest
    return movers


def _next_mover(plain: SpanComparison, left: SpanComparison) -> Move | None:
    """Its move among the data that are `left` once the earlier movers are taken out."""
    total, *parts = left.moves.values()
    moved = [move for move in parts if abs(move.extra) >= _LEAST_MOVE and not _repeats(plain, move.part)]
    own = [move for move in moved if _outruns_the_rest(move, total)]
    clear = [move for move in own if move.is_beyond_chance and move.judgement == plain.moves[move.part].judgement]
    if total.is_beyond_chance:
        return _cause_of(total, [move for move in clear if _errors_apart(move, total) > CLEARLY_APART], parts)
    if clear:
        return max(clear, key=_clarity)
    small = [move for move in moved if _is_own_small_move(plain.moves[move.part], move)]
    return max(small, key=lambda move: abs(plain.moves[move.part].extra), default=None)


def _cause_of(total: Move, clear: list[Move], parts: list[Move]) -> Move:
    """A place says more than a type of defect, which a lot that came or went may have brought with it."""
    clearest = max(clear, key=_clarity, default=None)
    if clearest and clearest.part.heading:
        return clearest
    return _came_or_went(total, parts) or clearest or total


def _clarity(move: Move) -> float:
    return abs(move.errors)


def _repeats(comparison: SpanComparison, part: Part) -> bool:
    total, move = comparison.total, comparison.moves[part]
    return all(
        own.inspected >= _SAME_UNITS * whole.inspected and own.defective >= _SAME_UNITS * whole.defective
        for own, whole in ((move.now, total.now), (move.before, total.before))
    )


def _outruns_the_rest(move: Move, total: Move) -> bool:
    """Whether the rest of the line moved less than half as far, by the ratio of its rates."""
    rest = _rest_of(total, move)
    return not rest.ran_in_both or _log_ratio(rest) / _log_ratio(move) < MOSTLY


def _errors_apart(move: Move, total: Move) -> float:
    """The standard errors between the part's ratio of rates and that of the rest of the line."""
    rest = _rest_of(total, move)
    if not rest.ran_in_both:
        return math.inf
    variance = sum(1 / (totals.defective + 0.5) for totals in (move.now, move.before, rest.now, rest.before))
    return abs(_log_ratio(move) - _log_ratio(rest)) / math.sqrt(variance)


def _log_ratio(move: Move) -> float:
    """One defect is shared between the two spans, so that the ratio is finite where one of them has none."""
    now, before = move.now, move.before
    added = 1 / (now.inspected + before.inspected)
    return math.log((now.rate + added) / (before.rate + added))


def _rest_of(total: Move, move: Move) -> Move:
    """The line without the units of a column's value, or without the defects of a mode. It keeps the judgement."""

    def rest(whole: Totals, own: Totals) -> Totals:
        units = whole.inspected - own.inspected if move.part.heading else whole.inspected
        return Totals(units, max(whole.defective - own.defective, 0))

    return Move(WHOLE_LINE, rest(total.now, move.now), rest(total.before, move.before), total.judgement, math.nan)


def _came_or_went(total: Move, parts: list[Move]) -> Move | None:
    """A lot or a product that ran in only one of the two spans, if the line moved less than half as far without it."""

    def share_left(move: Move) -> float:
        rest = _rest_of(total, move)
        return (rest.now.rate - rest.before.rate) / (total.now.rate - total.before.rate)

    accounting = [move for move in parts if move.part.heading and not move.ran_in_both and share_left(move) < MOSTLY]
    return min(accounting, key=share_left, default=None)


def _is_own_small_move(plain: Move, left: Move) -> bool:
    """Whether a part is within chance, and most of its move is still there without the earlier movers."""
    is_small = plain.judgement in ("chance", "unknown")
    return is_small and abs(plain.extra) >= _LEAST_MOVE and left.extra / plain.extra > MOSTLY


def _holding_most(mover: Move, with_it: SpanComparison, without_it: SpanComparison) -> tuple[Part, ...]:
    """A part's move falls by the mover's extra defects that lie within it when the mover is taken out."""
    if not mover.is_beyond_chance:
        return ()
    return tuple(
        part
        for part, move in with_it.moves.items()
        if part not in (WHOLE_LINE, mover.part)
        and move.judgement == mover.judgement
        and not _repeats(with_it, part)
        and (move.extra - without_it.moves[part].extra) / mover.extra >= NEARLY_ALL
    )
