"""The slices that are searched: each value of a column, and each combination of the values of two."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from qcanalysis.changes.inspections import lasts
from qcanalysis.changes.sampling import Floats
from qcanalysis.problems.cells import Cells, Indices, Mask, sum_by
from qcanalysis.problems.problem import WEEKDAY, Where

# Beforehand, how likely a fault is to lie in one value of a column, a pair of columns, or several values of one.
SINGLE, PAIR, SET = 0.6, 0.25, 0.15
_MOST_WORK = 600_000  # cells and table entries, over all pairs of columns
_MEETS_OTHERS = 0.3  # of what a column could tell, that it tells within blocks of time


@dataclass(frozen=True, eq=False)
class Shape:
    headings: tuple[str, ...]
    values: Indices  # [slice, heading]: the codes that make up each slice
    slice_of: Indices  # [cell]
    prior: float  # of each slice


@dataclass(frozen=True, eq=False)
class Slices:
    """The slices of several shapes, one after another, over blocks of `grain` periods."""

    cells: Cells
    shapes: Sequence[Shape]
    grain: int

    @cached_property
    def block(self) -> Indices:
        """For each cell. Blocks are counted back from the end, so that the latest is whole."""
        return (self.cells.period + -self.cells.periods % self.grain) // self.grain

    @cached_property
    def family(self) -> Indices:
        """Each slice's shape."""
        return np.repeat(np.arange(len(self.shapes)), [len(shape.values) for shape in self.shapes])

    @cached_property
    def cost(self) -> Floats:
        return -np.log([shape.prior for shape in self.shapes])[self.family]

    @cached_property
    def is_pair(self) -> Mask:
        return np.array([len(shape.headings) == 2 for shape in self.shapes])[self.family]

    @cached_property
    def has_past(self) -> Mask:
        """The slices that can change within their own life. A lot or a weekday is judged only as a whole."""
        cells = self.cells
        lasting = {heading for heading in cells.headings if is_lasting(cells, heading)}
        return np.array([{*shape.headings} <= lasting for shape in self.shapes])[self.family]

    @cached_property
    def units(self) -> Floats:
        return self.table(self.cells.inspected)

    @cached_property
    def passing(self) -> Mask:
        """The slices that come or go within the data, like a lot."""
        return ~lasts(self.units)

    @cached_property
    def _places(self) -> list[Indices]:
        return [shape.slice_of * (self.block.max() + 1) + self.block for shape in self.shapes]

    def table(self, values: Floats) -> Floats:
        """Sums as [slice, block]."""
        blocks = -(-self.cells.periods // self.grain)
        sums = [sum_by(at, values, len(s.values) * blocks) for at, s in zip(self._places, self.shapes, strict=True)]
        return np.concatenate(sums).reshape(-1, blocks)

    def singles(self, headings: Collection[str] | None = None) -> "Slices":
        """Without the pairs, and perhaps for some columns only."""
        shapes = [shape for shape in self.shapes if len(shape.headings) == 1]
        return Slices(self.cells, [s for s in shapes if headings is None or s.headings[0] in headings], self.grain)

    def period(self, block: int) -> int:
        return max(block * self.grain - -self.cells.periods % self.grain, 0)

    def where(self, members: Sequence[int]) -> Where:
        """`members` are slices of one shape."""
        family = self.family[members[0]]
        shape = self.shapes[family]
        codes = shape.values[np.sort(members) - np.searchsorted(self.family, family)]
        return tuple(
            (heading, tuple(dict.fromkeys(self.cells.columns[heading].names[code] for code in column)))
            for heading, column in zip(shape.headings, codes.T, strict=True)
        )


def lasting_codes(cells: Cells, heading: str) -> Indices:
    """For each cell, 1 more than its code; 0 for a value that comes or goes, and so has no usual rate of its own."""
    codes = cells.columns[heading].codes
    return (codes + 1) * lasts(cells.units[heading])[codes]


def is_lasting(cells: Cells, heading: str) -> bool:
    """Whether most units have a value that lasts, as with machines but not lots."""
    units = cells.units[heading]
    return bool(units[lasts(units)].sum() > units.sum() / 2)


def takes_turns(cells: Cells, heading: str) -> bool:
    return _grain(cells, heading) > 1


def plan_slices(cells: Cells) -> list[Slices]:
    """Columns whose values run side by side are compared within each period.

    Those whose values take turns, such as one product a day, are compared within longer blocks of time, first.
    """
    headings = cells.headings
    grains = {heading: _grain(cells, heading) for heading in headings}
    shapes = [_shape(cells, (heading,), SINGLE / len(headings)) for heading in headings]
    shapes += _pair_shapes(cells)
    side_by_side = [any(grains.get(heading) == 1 for heading in shape.headings) for shape in shapes]
    plans = [
        Slices(cells, [shape for shape, fine in zip(shapes, side_by_side, strict=True) if fine == wanted], grain)
        for wanted, grain in ((False, max(grains.values(), default=1)), (True, 1))
    ]
    return [plan for plan in plans if plan.shapes]


def _grain(cells: Cells, heading: str) -> int:
    """The fewest periods within which a column's values meet. Lots that follow each other never do."""
    units = cells.units[heading]
    if not is_lasting(cells, heading):
        return 1
    grain, possible = 1, _mixing(units.sum(axis=1, keepdims=True))
    while _mixing(np.add.reduceat(units, np.arange(0, cells.periods, grain), axis=1)) < possible * (
        _MEETS_OTHERS if grain == 1 else 2 * _MEETS_OTHERS
    ):
        grain *= 2
    return grain


def _mixing(units: Floats) -> float:
    """The units that share a block with one of another value."""
    return float(units.sum() - ((units**2).sum(axis=0) / units.sum(axis=0)).sum())


def _pair_shapes(cells: Cells) -> Iterator[Shape]:
    """Pairs of the earlier columns first, for as long as the work allows."""
    lasting = [heading for heading in cells.columns if is_lasting(cells, heading)]
    pairs, work = sorted(combinations(lasting, 2), key=lambda pair: lasting.index(pair[1])), 0
    ordinary = max(sum(WEEKDAY not in pair for pair in pairs), 1)
    for pair in pairs:
        shape = _shape(cells, pair, PAIR / ordinary)
        nested = len(shape.values) == max(np.count_nonzero(cells.units[heading].any(axis=1)) for heading in pair)
        size = len(cells) + len(shape.values) * cells.periods
        if not nested and work + size <= _MOST_WORK:
            work += size
            yield shape


def _shape(cells: Cells, headings: tuple[str, ...], prior: float) -> Shape:
    columns = [cells.columns[heading] for heading in headings]
    sizes = [len(column.names) for column in columns]
    key = np.ravel_multi_index([column.codes for column in columns], sizes)
    occurs = np.bincount(key) > 0
    values = np.column_stack(np.unravel_index(np.flatnonzero(occurs), sizes))
    return Shape(headings, values, (np.cumsum(occurs) - 1)[key], prior / len(values))
