"""A slice of the data that has too many defects over a stretch of time."""

from dataclasses import dataclass
from datetime import date

WEEKDAY = "weekday"  # the heading under which dated files are searched by the day of the week
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")

Where = tuple[tuple[str, tuple[str, ...]], ...]  # (heading, its values); none for the whole line


@dataclass(frozen=True)
class Problem:
    where: Where
    mode: str | None  # a failure mode or type of defect, or None for all
    start: int  # its first period, as an index of the whole line's periods
    stop: int  # one past its last
    since: date | None  # None for a standing problem, or a file without dates
    until: date | None  # None while it is open, or for a file without dates
    inspected: int
    defective: int
    usual: float  # the rate that it is compared with
    extra: float  # defects beyond that rate
    open: bool  # still going on at the end of the data
    standing: bool = False  # there all along
    early: bool = False  # an alarm that the change model has yet to confirm
    mostly: str | None = None  # the mode or type that holds most of the extra defects
    alike: tuple[Where, ...] = ()  # other slices that fit as well
    usual_periods: range | None = None  # the slice's own periods that give `usual`; None for the rest at the same time
    passing: bool = False  # the slice came or went with the problem, like a lot or a new product

    @property
    def rate(self) -> float:
        return self.defective / self.inspected
