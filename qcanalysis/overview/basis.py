"""The one basis of a briefing's figures: a defect rate or a yield, and the target that they are held to."""

import math
from dataclasses import dataclass

import numpy as np

from qcanalysis.changes.inspections import Inspections
from qcanalysis.defects.settings import DailySettings
from qcanalysis.estimates import Counted
from qcanalysis.present import words
from qcanalysis.present.section import KeyFigure
from qcanalysis.reading.records import AttemptLog


@dataclass(frozen=True)
class Basis:
    """Every rate that goes in is a defect rate, the target too."""

    measure: str  # such as "first-pass yield"
    per_operation: bool  # a unit counts once at each of several
    counted: Counted
    as_yield: bool
    target: float | None

    @property
    def name(self) -> str:
        return f"{self.measure} per operation" if self.per_operation else self.measure

    def value(self, rate: float) -> float:
        return 1 - rate if self.as_yield else rate

    def show(self, rate: float, *others: float) -> str:
        """With enough digits to tell it from the target and the `others`."""
        apart = [self.value(other) for other in (*others, self.target) if other is not None]
        text = words.rates(self.value(rate), *apart, counted=self.counted)[0]
        if not (self.as_yield and 0 < rate < 0.01):
            return text
        decimals = 1 - math.floor(math.log10(rate * 100))  # a yield near 100% keeps two figures of its defect rate
        return max(text, f"{1 - rate:.{decimals}%}", key=len)

    def move(self, before: float, after: float) -> str:
        """Such as "from 97.0% to 95.2%"."""
        if self.as_yield:
            return f"from {self.show(before, after)} to {self.show(after, before)}"
        return words.move(before, after, self.counted)

    def tally(self, defective: int, inspected: int) -> str:
        if self.counted == "defects":
            return words.tally(defective, inspected, self.counted)
        found = f"{inspected - defective:,} good" if self.as_yield else f"{defective:,} defective"
        return f"{found} of {inspected:,}"

    @property
    def goal(self) -> str:
        """The target, with the digits that the user gave it."""
        assert self.target is not None
        scale, unit = words.rate_unit(self.value(self.target), self.counted)
        return f"{round(self.value(self.target) * scale, 9):,.8g}{unit}"

    def meets(self, rate: float) -> bool:
        assert self.target is not None
        return round(rate - self.target, 12) <= 0

    def target_figure(self) -> KeyFigure:
        return KeyFigure("Target", self.goal, "or more" if self.as_yield else "or less")


def basis_of(inspections: Inspections, settings: DailySettings) -> Basis:
    """A yield where the target is one."""
    data, counted = inspections.data, inspections.counts.counted
    as_yield = settings.target_is_yield and counted == "units"
    yield_name = "first-pass yield" if isinstance(data, AttemptLog) else "yield"
    return Basis(
        measure=yield_name if as_yield else "defect rate",
        per_operation=bool(operation_of(inspections)),
        counted=counted,
        as_yield=as_yield,
        target=settings.target,
    )


def operation_of(inspections: Inspections) -> str | None:
    """The heading of the operations, where a log has several."""
    data = inspections.data
    operation = data.operation if isinstance(data, AttemptLog) else None
    return operation if operation and varies(inspections, operation) else None


def varies(inspections: Inspections, heading: str) -> bool:
    """Whether the filters leave a column several values."""
    return heading in inspections.groupings and bool(np.ptp(inspections.labels(inspections.groupings[heading]).codes))
