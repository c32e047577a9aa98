"""A slice of the data that has too many defects over a stretch of time."""

from dataclasses import dataclass
from datetime import date

WEEKDAY = "weekday"  # the heading under which dated files are searched by the day of the week
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")

LEAST_RATIO = 1.25  # a slice that differs by less is not worth a supervisor's time, however sure

Where = tuple[tuple[str, tuple[str, ...]], ...]  # (heading, its values); none for the whole line


@dataclass(frozen=True, kw_only=True)
class Problem:
    # Where and when
    where: Where
    mode: str | None  # a failure mode or type of defect, or None for all
    start: int  # its first period, as an index of the whole line's periods
    stop: int  # one past its last
    since: date | None = None  # None where it was there all along, or the file has no dates
    until: date | None = None  # None while it is open, or where the file has no dates
    settled: int | None = None  # where it rose gradually, the period at which it reached its latest level
    mostly: str | None = None  # the mode or type that holds most of the extra defects
    alike: tuple[Where, ...] = ()  # other slices that fit as well

    # How much
    inspected: int
    defective: int
    usual: float  # the rate that it is compared with
    # The periods that give `usual`: the slice's own or, if it is passing, the rest's. None for the rest meanwhile.
    usual_periods: range | None = None
    left_out: int = 0  # unusual periods that the two rates leave out, as the levels of a trend do

    # Its state
    open: bool  # still going on at the end of the data
    early: bool = False  # an alarm that is yet to be confirmed
    standing: bool = False  # there all along, or a rise of the whole line that has held for months
    long_held: bool = False  # open for months, and so no longer news
    passing: bool = False  # the slice came or went with the problem, like a lot or a new product
    stopped: bool = False  # it is over only because the slice no longer runs

    @property
    def is_current(self) -> bool:
        """Open, and still news. One that has gone on for months is a standing loss."""
        return self.open and not (self.standing or self.long_held)

    @property
    def is_all_along(self) -> bool:
        """Whether the data hold no time before it."""
        return self.standing and not self.usual_periods

    @property
    def periods(self) -> range:
        return range(self.start, self.stop)

    @property
    def rate(self) -> float:
        return self.defective / self.inspected

    @property
    def extra(self) -> float:
        """Defects beyond the usual rate."""
        return self.defective - self.usual * self.inspected

    def overlaps(self, other: "Problem") -> bool:
        """In time."""
        return self.start < other.stop and other.start < self.stop
