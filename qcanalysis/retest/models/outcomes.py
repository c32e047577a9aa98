"""The ways in which a unit that failed its first test can end. Every count of units on a page is a sum of these."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass
from enum import IntEnum


class Outcome(IntEnum):
    """Of one unit in a log. `Outcomes` has a count for each, in the same order."""

    CLEARED = 0  # passed untouched, within the attempt limit
    PASSED_BEYOND_LIMIT = 1  # passed untouched, but only in a test that the limit does not allow
    REPAIRED = 2  # passed after a repair
    SCRAPPED = 3  # failed every attempt allowed, or failed after a repair
    LEFT = 4  # no pass, and testing stopped short of the limit
    AWAITING_RETEST = 5
    AWAITING_REPAIR = 6  # out of retests, but likely to come back from repair


@dataclass(frozen=True)
class Outcomes:
    """How many units ended in each way."""

    cleared: int = 0
    passed_beyond_limit: int = 0
    repaired: int = 0
    scrapped: int = 0
    left: int = 0
    awaiting_retest: int = 0
    awaiting_repair: int = 0
    unclear: int = 0  # only in a summary, whose counts may not show what became of them

    @property
    def total(self) -> int:
        return self.passed_untouched + self.repaired + self.lost + self.open + self.unclear

    @property
    def passed_untouched(self) -> int:
        return self.cleared + self.passed_beyond_limit

    @property
    def lost(self) -> int:
        """The units that never passed and are not expected back."""
        return self.scrapped + self.left

    @property
    def open(self) -> int:
        return self.awaiting_retest + self.awaiting_repair


def add_outcomes(parts: Iterable[Outcomes]) -> Outcomes:
    return Outcomes(*map(sum, zip(*map(astuple, parts), strict=True)))
