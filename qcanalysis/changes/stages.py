"""The rate over a stretch of periods."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from qcanalysis.changes.counts import Counts
from qcanalysis.changes.sampling import SAMPLING, Floats
from qcanalysis.changes.scatter import Scatter
from qcanalysis.estimates import Counted, Estimate

Z_95 = 1.96


@dataclass(frozen=True)
class Level:
    """A rate, and the number of independent units that would pin it down as well."""

    value: float
    units: float
    counted: Counted = "units"

    @cached_property
    def estimate(self) -> Estimate:
        return SAMPLING[self.counted].estimate(self.value * self.units, self.units)

    @property
    def variance(self) -> float:
        """Kept above zero where no unit, or every unit, was defective."""
        rate = (self.value * self.units + 1) / (self.units + 2)
        return float(SAMPLING[self.counted].variance(rate) / self.units)

    def errors_above(self, other: "Level") -> float:
        """The difference in standard errors."""
        return float((self.value - other.value) / np.sqrt(self.variance + other.variance))

    def allowing_for(self, other: "Level") -> "Level":
        """The same rate, with a range that allows for an even chance that `other` is the truth."""
        variance = (self.variance + other.variance + (other.value - self.value) ** 2) / 2
        return replace(self, units=max(self.units * min(self.variance / variance, 1), 1))

    def density(self, rates: Floats) -> Floats:
        """The likelihood of these rates, as a share of its peak."""
        logs = SAMPLING[self.counted].log_likelihood(self.value * self.units, self.units, rates)
        return np.exp(logs - logs.max())


@dataclass(frozen=True)
class Stage:
    start: int
    stop: int
    level: Level

    @property
    def periods(self) -> range:
        return range(self.start, self.stop)


def measure_level(counts: Counts, scatter: Scatter) -> Level:
    """Defective over inspected. Scatter only widens the range, the more so where one sample outweighs the others."""
    units = float(counts.inspected.sum())
    inflation = scatter.inflation(counts, counts.pooled, lasting=True) @ counts.inspected / units
    return Level(counts.pooled, units / float(inflation), counts.counted)
