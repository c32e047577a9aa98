"""What the user chose on the retest pages."""

from dataclasses import dataclass


@dataclass(frozen=True)
class RetestSettings:
    first: str | None = None  # the two modes to compare
    second: str | None = None
    drawn: tuple[str, ...] = ()  # the modes to draw attempt by attempt
    limit: int | None = None  # the attempt limit to try
    limits: tuple[tuple[str, int], ...] = ()  # by mode, in place of `limit`
    test_cost: float | None = None
    test_minutes: float | None = None
    hourly_cost: float | None = None
    unit_value: float | None = None

    @property
    def cost_per_test(self) -> float:
        return (self.test_cost or 0) + (self.test_minutes or 0) / 60 * (self.hourly_cost or 0)
