"""One week or month against the one before it, for the whole line and each of its parts."""

import re
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

from qcanalysis.changes.counts import Counts
from qcanalysis.changes.inspections import Inspections
from qcanalysis.defects.models.recent import span_of
from qcanalysis.overview.basis import operation_of, varies
from qcanalysis.problems.slices import weekday_of
from qcanalysis.review.chance import Judgement, judge_parts
from qcanalysis.review.history import History, Length, Part, days_with_data, gather_history, span_starts

MOVERS = 3
MOST_ROWS = 12  # of a column that is chosen unasked and names no product
_NEARLY_ALL = 0.9  # of the defects and the units: a part that large only repeats the total
_PRODUCT = re.compile(r"produ[ckit]|prodott|mod[eè]l|part|^pn$|sku|item|arti[ck]|variant|family|品|型", re.IGNORECASE)


@dataclass(frozen=True)
class Tally:
    inspected: int
    defective: int

    @property
    def rate(self) -> float:
        return self.defective / self.inspected if self.inspected else np.nan


@dataclass(frozen=True)
class Move:
    part: Part
    now: Tally
    before: Tally
    judgement: Judgement

    @property
    def extra(self) -> float:
        """Defects beyond those that the rate before would have given; NaN where the part ran in only one span."""
        return self.now.inspected * (self.now.rate - self.before.rate)

    @property
    def is_beyond_chance(self) -> bool:
        return self.judgement in ("worse", "better")


@dataclass(frozen=True, eq=False)
class Comparison:
    length: Length
    history: History
    moves: tuple[Move, ...]  # the whole line's first
    covered: tuple[date, date] | None  # the first and last day with data, where the file holds only part of the span

    @property
    def total(self) -> Move:
        return self.moves[0]

    def of_column(self, heading: str) -> list[Move]:
        """Those beyond chance first, then by defects."""
        ran = [move for move in self.moves if move.part.heading == heading and move.now.inspected]
        return sorted(ran, key=lambda move: (not move.is_beyond_chance, -move.now.defective))

    def movers(self) -> list[Move]:
        """Those beyond chance first, then by the number of defects that moved."""
        moved = [move for move in self.moves[1:] if abs(move.extra) >= 0.5 and not self._repeats_total(move)]
        return sorted(moved, key=lambda move: (not move.is_beyond_chance, -abs(move.extra)))[:MOVERS]

    def _repeats_total(self, move: Move) -> bool:
        pairs = ((move.now, self.total.now), (move.before, self.total.before))
        return all(
            a.inspected >= _NEARLY_ALL * b.inspected and a.defective >= _NEARLY_ALL * b.defective for a, b in pairs
        )

    def is_mostly_mix(self, heading: str) -> bool:
        """Whether the values of this column, each against itself, account for under half of the total's move."""
        moves = self.of_column(heading)
        if not self.total.is_beyond_chance or not all(move.before.inspected for move in moves):
            return False
        return sum(move.extra for move in moves) / self.total.extra < 0.5


def lengths_offered(counts: Counts) -> tuple[Length, ...]:
    return () if not counts.dated else ("month",) if counts.period == "month" else ("week", "month")


def spans_offered(inspections: Inspections, length: Length) -> list[date]:
    """The first day of each week or month with data, the latest first."""
    return np.unique(span_starts(days_with_data(inspections), length))[::-1].tolist()


def usual_span(inspections: Inspections, length: Length) -> date:
    """The latest, unless it has only just begun."""
    latest, *earlier = spans_offered(inspections, length)
    days = days_with_data(inspections)
    done = np.count_nonzero(span_starts(days, length) == np.datetime64(latest))
    return earlier[0] if len(earlier) > 1 and done < _missing_days(inspections, length, latest) else latest


def row_heading(inspections: Inspections) -> str | None:
    """The operation, else the product, else any column with few values."""
    columns = inspections.groupings
    few = [heading for heading, column in columns.items() if len(column.names) <= MOST_ROWS]
    headings = (each for each in (*filter(_PRODUCT.search, columns), *few) if varies(inspections, each))
    return operation_of(inspections) or next(headings, None)


def compare(inspections: Inspections, length: Length, start: date) -> Comparison:
    """With the last span before it that has data."""
    history = gather_history(inspections, length, start)
    inspected, defective = (
        np.pad(history.by_span(counts), ((1, 0), (0, 0)))[-2:].T.tolist()  # the first span has nothing before it
        for counts in (history.inspected, history.defective)
    )
    judgements = judge_parts(history, inspections.counts.sampling)
    moves = tuple(
        Move(part, Tally(units[1], found[1]), Tally(units[0], found[0]), judgement)
        for part, units, found, judgement in zip(history.parts, inspected, defective, judgements, strict=True)
    )
    days = history.days[history.span == history.span[-1]].astype("datetime64[D]").tolist()
    return Comparison(
        length, history, moves, (days[0], days[-1]) if _missing_days(inspections, length, start) else None
    )


def _missing_days(inspections: Inspections, length: Length, start: date) -> int:
    """The span's working days that lie before or after all the data. A weekday is worked if it is in most weeks."""
    if inspections.counts.period == "month":
        return 0
    days = days_with_data(inspections)
    seen = np.bincount(weekday_of(days), minlength=7)
    worked = seen >= seen.max() / 2 if days[-1] - days[0] >= 7 else (seen > 0) | (np.arange(7) < 5)
    span = np.arange(np.datetime64(start), np.datetime64(span_of(start, length)[1] + timedelta(days=1))).astype(
        np.int64
    )
    return int(np.count_nonzero(worked[weekday_of(span)] & ((span < days[0]) | (span > days[-1]))))
