"""Plain sums over a day, a week or a month. Nothing is left out of them."""

from calendar import monthrange
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any, Literal

from qcanalysis.changes.counts import PERIODS, Counts

Span = Literal["day", "week", "month"]


@dataclass(frozen=True)
class Sums:
    first: date  # the first and last day with data
    last: date
    inspected: int
    defective: int

    @property
    def rate(self) -> float:
        return self.defective / self.inspected

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"first": self.first.isoformat(), "last": self.last.isoformat()}


@dataclass(frozen=True)
class Recent:
    """None where the file has no data then, no dates, or periods that are too long to tell."""

    day: Sums | None = None
    week: Sums | None = None  # the one that holds the last day with data
    previous_week: Sums | None = None

    def to_dict(self) -> dict[str, Any]:
        return {name: total and total.to_dict() for name, total in vars(self).items()}


def span_of(day: date, span: Span) -> tuple[date, date]:
    """The first and last day of the span that holds this day. Weeks start on Monday."""
    if span == "month":
        return day.replace(day=1), day.replace(day=monthrange(day.year, day.month)[1])
    first = day - timedelta(day.weekday() if span == "week" else 0)
    return first, first + timedelta(6 if span == "week" else 0)


def _add_up(counts: Counts, first: date, last: date) -> Sums | None:
    """The periods that start from `first` to `last`."""
    start, stop = counts.index_from(first), counts.index_from(last + timedelta(1))
    if start >= stop:
        return None
    return Sums(
        first=counts.when(start).date(),
        last=counts.last_day_of(stop - 1),
        inspected=int(counts.inspected[start:stop].sum()),
        defective=int(counts.defective[start:stop].sum()),
    )


def recent(counts: Counts) -> Recent:
    if not counts.dated:
        return Recent()

    def latest(span: Span, days_back: int = 0) -> Sums | None:
        too_long = counts.period not in PERIODS[: PERIODS.index(span) + 1]
        return None if too_long else _add_up(counts, *span_of(counts.last_day - timedelta(days_back), span))

    return Recent(latest("day"), latest("week"), latest("week", days_back=7))
