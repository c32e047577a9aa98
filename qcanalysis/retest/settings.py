"""What the user chose on the retest pages."""

from dataclasses import dataclass

from qcanalysis.retest.models.policy import Prices


@dataclass(frozen=True)
class RetestSettings:
    first: str | None = None  # the two modes to compare
    second: str | None = None
    drawn: tuple[str, ...] = ()  # the modes to draw attempt by attempt
    limit: int | None = None  # the attempt limit to try
    limits: tuple[tuple[str, int], ...] = ()  # by mode, in place of `limit`
    test_cost: float = 0.0
    test_minutes: float = 0.0
    hourly_cost: float = 0.0
    unit_value: float = 0.0
    escape_cost: float = 0.0
    faulty_percent: float = 0.0  # of the units that pass on retest

    @property
    def prices(self) -> Prices:
        test = self.test_cost + self.test_minutes / 60 * self.hourly_cost
        return Prices(test, self.unit_value, self.escape_cost, self.faulty_percent / 100)

    @property
    def priced(self) -> bool:
        return self.prices.test > 0 and self.unit_value > 0
