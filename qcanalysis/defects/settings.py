"""What only the user knows about their line."""

from dataclasses import dataclass
from datetime import date

from qcanalysis.changes.counts import Counts, Event


@dataclass(frozen=True)
class DailySettings:
    events: tuple[Event, ...] = ()
    target: float | None = None
    fix_day: date | None = None
    fix_position: int | None = None  # in place of the day, for a file without dates
    volumes: tuple[tuple[str, int], ...] = ()  # (period, units made in one)
    price: float | None = None

    def fixed(self, counts: Counts) -> date | int | None:
        return self.fix_day if counts.dated else self.fix_position

    def volume(self, counts: Counts) -> int | None:
        return dict(self.volumes).get(counts.period)
