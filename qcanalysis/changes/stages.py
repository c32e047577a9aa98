"""The rate over a stretch of periods."""

from dataclasses import dataclass

import numpy as np
from scipy.special import betaln, xlog1py, xlogy

from qcanalysis.changes.counts import Counts
from qcanalysis.changes.scatter import Floats, Scatter
from qcanalysis.estimates import Estimate, share

Z_95 = 1.96


@dataclass(frozen=True)
class Level:
    """A rate, and the number of independent units that would pin it down as well."""

    value: float
    units: float

    @property
    def estimate(self) -> Estimate:
        return share(self.value * self.units, self.units)

    @property
    def variance(self) -> float:
        """Kept above zero where no unit, or every unit, was defective."""
        rate = (self.value * self.units + 1) / (self.units + 2)
        return rate * (1 - rate) / self.units

    def errors_above(self, other: "Level") -> float:
        """The difference in standard errors."""
        return float((self.value - other.value) / np.sqrt(self.variance + other.variance))

    def density(self, rates: Floats) -> Floats:
        bad, good = self.value * self.units, (1 - self.value) * self.units
        return np.exp(xlogy(bad, rates) + xlog1py(good, -rates) - betaln(bad + 1, good + 1))


@dataclass(frozen=True)
class Stage:
    start: int
    stop: int
    level: Level


def measure_level(counts: Counts, scatter: Scatter) -> Level:
    """Defective over inspected, except that under scatter no outsize sample may speak for the whole stretch."""
    weights = counts.inspected.astype(float)
    if per_unit := counts.pooled * (1 - counts.pooled) * scatter.spread**2:
        weights = np.minimum(weights, max(3 * float(np.median(weights)), 1 / per_unit))
    weights /= weights.sum()
    rate = min(float(weights @ counts.rates), 1.0)
    return Level(rate, float(1 / (weights**2 @ (scatter.inflation(counts.inspected, rate, True) / counts.inspected))))
