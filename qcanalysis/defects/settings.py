"""What only the user knows about their line."""

from dataclasses import dataclass
from datetime import date

from qcanalysis.changes.counts import Counts, Event
from qcanalysis.problems.problem import Where


@dataclass(frozen=True)
class Fix:
    when: date | int  # the first day with the fix in place or, in a file without dates, its period's position
    note: str = ""
    where: Where = ()  # what it was meant for
    mode: str | None = None


@dataclass(frozen=True)
class Volume:
    """Units made in one period by one part of the plant. It says nothing of any other period or part."""

    period: str
    units: int
    where: Where = ()


@dataclass(frozen=True)
class DailySettings:
    events: tuple[Event, ...] = ()
    target: float | None = None
    fixes: tuple[Fix, ...] = ()
    volumes: tuple[Volume, ...] = ()
    price: float | None = None
    target_is_yield: bool = False  # how it was given; `target` is a defect rate all the same

    def fixes_for(self, counts: Counts) -> tuple[Fix, ...]:
        """Those that have a place on this axis, the latest first."""
        placed = (fix for fix in self.fixes if isinstance(fix.when, date) == counts.dated)
        return tuple(sorted(placed, key=lambda fix: fix.when, reverse=True))

    def volume(self, counts: Counts, where: Where) -> Volume | None:
        given = (each for each in self.volumes if each.period == counts.period)
        return next((each for each in given if narrowed(each.where) == narrowed(where)), None)


def narrowed(*wheres: Where) -> Where:
    """Filters laid over one another, in an order that makes equal ones compare equal."""
    merged = {heading: tuple(sorted(values)) for where in wheres for heading, values in where}
    return tuple(sorted(merged.items()))
