"""The slices that are searched. A family is all the values of one column, or all the combinations of two."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np

from qcanalysis.changes.inspections import lasts
from qcanalysis.changes.sampling import Floats
from qcanalysis.problems.cells import Cells, Indices, Mask, sum_by
from qcanalysis.problems.problem import Where

# Beforehand, how likely a fault is to lie in one value of a column, a pair of columns, or several values of one.
SINGLE, PAIR, SET = 0.6, 0.25, 0.15
_MOST_WORK = 600_000  # cells and table entries, over all pairs of columns


@dataclass(frozen=True, eq=False)
class Family:
    headings: tuple[str, ...]  # none for the whole line
    values: Indices  # [slice, heading]: the codes that make up each slice
    slice_of: Indices  # [cell]
    prior: float  # of each slice


@dataclass(frozen=True, eq=False)
class Slices:
    """The slices of several families, one after another. The properties have an entry for each slice."""

    cells: Cells
    families: Sequence[Family]
    side_by_side: bool  # whether they share their periods with the rest of the line, or take turns with it

    @cached_property
    def family(self) -> Indices:
        return np.repeat(np.arange(len(self.families)), [len(family.values) for family in self.families])

    @cached_property
    def cost(self) -> Floats:
        return -np.log([family.prior for family in self.families])[self.family]

    @cached_property
    def is_pair(self) -> Mask:
        return np.array([len(family.headings) == 2 for family in self.families])[self.family]

    @cached_property
    def has_past(self) -> Mask:
        """Whether it can change within its own life. A lot, or a machine on Mondays, is judged only as a whole."""
        changing = {*self.cells.headings} & self.cells.lasting_headings
        return np.array([{*family.headings} <= changing for family in self.families])[self.family]

    @cached_property
    def passing(self) -> Mask:
        """Whether it comes or goes within the data, like a lot."""
        return ~lasts(self.units)

    @cached_property
    def units(self) -> Floats:
        return self.table(self.cells.inspected)

    @cached_property
    def _places(self) -> list[Indices]:
        return [family.slice_of * self.cells.periods + self.cells.period for family in self.families]

    def table(self, values: Floats) -> Floats:
        """Sums as [slice, period]."""
        periods, places = self.cells.periods, zip(self._places, self.families, strict=True)
        sums = [sum_by(place, values, len(family.values) * periods) for place, family in places]
        return np.concatenate(sums).reshape(-1, periods)

    def where(self, members: Sequence[int]) -> Where:
        """`members` are slices of one family."""
        number = self.family[members[0]]
        family = self.families[number]
        codes = family.values[np.sort(members) - np.searchsorted(self.family, number)]
        return tuple(
            (heading, tuple(dict.fromkeys(self.cells.columns[heading].names[code] for code in column)))
            for heading, column in zip(family.headings, codes.T, strict=True)
        )


def plan_slices(cells: Cells) -> list[Slices]:
    """Those that take turns come first, after the whole line, which is their rival. Then those side by side."""
    singles = [_family(cells, (heading,), SINGLE / len(cells.headings)) for heading in cells.headings]
    families = [*singles, *_pair_families(cells)]
    in_turns = [family for family in families if cells.take_turns(family.headings)]
    plans = [Slices(cells, [family for family in families if family not in in_turns], side_by_side=True)]
    if in_turns:
        line = Family(headings=(), values=np.zeros((1, 0), np.intp), slice_of=np.zeros(len(cells), np.intp), prior=1)
        plans = [Slices(cells, [line], side_by_side=False), Slices(cells, in_turns, side_by_side=False), *plans]
    return [slices for slices in plans if slices.families]


def narrowed(plans: Sequence[Slices], is_wanted: Callable[[Family], bool]) -> list[Slices]:
    """With only some of the families."""
    kept = [(slices, list(filter(is_wanted, slices.families))) for slices in plans]
    return [slices if own == slices.families else replace(slices, families=own) for slices, own in kept if own]


def _pair_families(cells: Cells) -> Iterator[Family]:
    """Pairs of the earlier columns first, for as long as the work allows."""
    lasting = [heading for heading in cells.columns if heading in cells.lasting_headings]
    pairs = sorted(combinations(lasting, 2), key=lambda pair: lasting.index(pair[1]))
    own_pairs = [pair for pair in pairs if {*pair} <= {*cells.headings}]
    work = 0
    for pair in pairs:
        if pair not in own_pairs and cells.take_turns(pair[:1]):  # with the weekday, it would only show bad weekdays
            continue
        family = _family(cells, pair, PAIR / max(len(own_pairs), 1))
        nested = len(family.values) == max(cells.count_values(heading) for heading in pair)
        size = len(cells) + len(family.values) * cells.periods
        if not nested and work + size <= _MOST_WORK:
            work += size
            yield family


def _family(cells: Cells, headings: tuple[str, ...], prior: float) -> Family:
    """`prior` is shared among its slices."""
    columns = [cells.columns[heading] for heading in headings]
    sizes = [len(column.names) for column in columns]
    key = np.ravel_multi_index([column.codes for column in columns], sizes)
    occurs = np.bincount(key) > 0
    values = np.column_stack(np.unravel_index(np.flatnonzero(occurs), sizes))
    return Family(headings=headings, values=values, slice_of=(np.cumsum(occurs) - 1)[key], prior=prior / len(values))
