"""The defects that each slice had in each period, beside what a model expects of it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from qcanalysis.changes.sampling import Floats
from qcanalysis.problems.cells import Cells, Indices
from qcanalysis.problems.comparison import RARE, SliceComparison, Weighed, compare
from qcanalysis.problems.families import Slices
from qcanalysis.problems.model import Fit

_PAIRS_DIFFER = 0.12  # how far a pair's usual rate lies from what its two values suggest, on the log scale


@dataclass(frozen=True, eq=False)
class LineSums:
    """The whole line by period, which slices are held against."""

    defects: Floats
    weights: Floats
    rates: Floats  # the defects that the model expects for a weight of 1
    side_by_side: bool

    def compare(
        self, defects: Floats, weights: Floats, family: Indices | None = None, known: Floats | float = 0.0
    ) -> SliceComparison:
        """Slices that run side by side compete for each period's defects. Those that take turns face the model."""
        if self.side_by_side:
            return compare(defects, self.defects, weights / self.weights, family, known)
        return compare(defects, np.maximum(weights * self.rates / RARE, 2 * defects), RARE, family, known)


@dataclass(frozen=True, eq=False)
class SliceTables:
    slices: Slices
    defects: Floats  # [slice, period]
    weights: Floats  # [slice, period]
    line: LineSums

    @cached_property
    def comparison(self) -> SliceComparison:
        return self.line.compare(self.defects, self.weights, self.slices.family, self.slices.is_pair / _PAIRS_DIFFER**2)

    @cached_property
    def levels(self) -> Weighed:
        """Each slice against the rest, over all its periods."""
        line = self.line
        if line.side_by_side:
            return self.comparison.level()
        expected = self.weights @ line.rates + 1e-9
        rest_expected = np.maximum(line.weights @ line.rates - expected, 1e-9)
        rest_found = line.defects.sum() - self.defects.sum(axis=1)
        return self.comparison.level(rest_size=rest_expected / expected, rest_ratio=rest_found / rest_expected)

    @cached_property
    def level_variances(self) -> Floats:
        return 1 / np.maximum(self.comparison.information, 1e-9)


def sum_line(cells: Cells, fit: Fit, side_by_side: bool) -> LineSums:
    defects, weights = cells.by_period(fit.defects), cells.by_period(fit.weights)
    expected = defects if fit.block is cells.period else cells.by_period(fit.expected)
    return LineSums(defects=defects, weights=weights, rates=expected / weights, side_by_side=side_by_side)


def tabulate(slices: Slices, fit: Fit) -> SliceTables:
    line = sum_line(slices.cells, fit, slices.side_by_side)
    return SliceTables(slices, defects=slices.table(fit.defects), weights=slices.table(fit.weights), line=line)
