"""A figure with its 95% interval."""

from dataclasses import dataclass
from typing import Literal

from scipy.special import betaincinv

Counted = Literal["units", "defects"]  # defective units, or defects of which one unit can have several

TAIL = 0.025


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float

    def scaled(self, factor: float) -> "Estimate":
        low, high = sorted((self.low * factor, self.high * factor))
        return Estimate(self.value * factor, low, high)

    def to_dict(self) -> dict[str, float]:
        return {"value": float(self.value), "low": float(self.low), "high": float(self.high)}


def share(count: float, of: float, design_effect: float = 1.0) -> Estimate:
    """A proportion with its Clopper-Pearson interval, widened as if the sample were `design_effect` times smaller."""
    hits, misses = count / design_effect, (of - count) / design_effect
    low = betaincinv(hits, misses + 1, TAIL) if hits > 0 else 0.0
    high = betaincinv(hits + 1, misses, 1 - TAIL) if misses > 0 else 1.0
    return Estimate(float(count / of), float(low), float(high))
