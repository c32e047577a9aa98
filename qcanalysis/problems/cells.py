"""Rows added up by period and by the values of some columns, which is all that the search needs of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from qcanalysis.changes.counts import Counts
from qcanalysis.changes.inspections import Inspections, lasts
from qcanalysis.changes.sampling import Floats
from qcanalysis.problems.noise import Indices
from qcanalysis.problems.problem import WEEKDAY, WEEKDAYS, Where
from qcanalysis.problems.slices import weekday_of
from qcanalysis.reading.blocks import BLOCK, blocks
from qcanalysis.reading.records import DailyCounts, Labels

Mask = NDArray[np.bool_]

MOST_COMBINATIONS = 1_000_000  # that are counted in a plain table; beyond this, only those that occur are numbered
_SELDOM_MEET = 0.3  # of how often values would share a period if all ran together: under this, they take turns


def sum_by(places: NDArray[np.integer], values: NDArray, size: int = 0) -> Floats:
    return np.bincount(places, values, size).astype(float, copy=False)


@dataclass(frozen=True, eq=False)
class ModeCounts:
    """The defects by mode or type, with an entry wherever a cell has some. A cell may have several of one mode."""

    names: tuple[str, ...]
    mode: NDArray[np.integer]
    cell: NDArray[np.integer]
    count: Floats

    @cached_property
    def present(self) -> Indices:
        """The modes that occur."""
        return np.flatnonzero(np.bincount(self.mode))

    def totals(self, cells: Mask) -> Floats:
        return sum_by(self.mode, self.count * cells[self.cell], len(self.names))


_NO_MODES = ModeCounts((), np.zeros(0, int), np.zeros(0, int), np.zeros(0))


@dataclass(frozen=True, eq=False)
class Cells:
    """Each combination of a period and the columns' values that has units."""

    periods: int
    period: Indices  # an index of the whole line's periods
    columns: Mapping[str, Labels]
    headings: Sequence[str]  # the columns that are searched; any other, such as the weekday, only makes pairs with them
    inspected: Floats
    defective: Floats
    modes: ModeCounts

    def __len__(self) -> int:
        return len(self.period)

    def modes_by_period(self) -> Floats:
        """Defects as [mode, period]."""
        places = self.modes.mode * self.periods + self.period[self.modes.cell]
        return sum_by(places, self.modes.count, len(self.modes.names) * self.periods).reshape(-1, self.periods)

    def defects_of(self, mode: str | None) -> Floats:
        if mode is None:
            return self.defective
        entries = self.modes.mode == self.modes.names.index(mode)
        return sum_by(self.modes.cell[entries], self.modes.count[entries], len(self))

    def inside(self, where: Where) -> Mask:
        chosen = np.ones(len(self), bool)
        for heading, values in where:
            column = self.columns[heading]
            chosen &= np.array([name in values for name in column.names])[column.codes]
        return chosen

    def during(self, start: int, stop: int) -> Mask:
        return (self.period >= start) & (self.period < stop)

    def by_period(self, values: Floats) -> Floats:
        return sum_by(self.period, values, self.periods)

    def table(self, heading: str, values: Floats) -> Floats:
        """Sums as [value of the column, period]."""
        column = self.columns[heading]
        places = column.codes * self.periods + self.period
        return sum_by(places, values, len(column.names) * self.periods).reshape(-1, self.periods)

    def rate(self, defects: Floats, chosen: Mask) -> float:
        return float(defects[chosen].sum() / self.inspected[chosen].sum())

    def ran(self, where: Where) -> Indices:
        """The periods in which a slice had units."""
        return np.flatnonzero(np.bincount(self.period[self.inside(where)]))

    @cached_property
    def period_units(self) -> Floats:
        return self.by_period(self.inspected)

    @cached_property
    def units(self) -> dict[str, Floats]:
        """For each column, the table of units inspected."""
        return {heading: self.table(heading, self.inspected) for heading in self.columns}

    def count_values(self, heading: str) -> int:
        """Those that occur."""
        return int(np.count_nonzero(self.units[heading].any(axis=1)))

    @cached_property
    def lasting_codes(self) -> dict[str, Indices]:
        """For each column, 1 more than each cell's code; or 0 for a value that comes or goes within the data."""
        return {name: (own.codes + 1) * lasts(self.units[name])[own.codes] for name, own in self.columns.items()}

    @cached_property
    def lasting_headings(self) -> set[str]:
        """The columns in which most units have a value that lasts, as with machines but not lots."""
        half = self.inspected.sum() / 2
        return {heading for heading, codes in self.lasting_codes.items() if self.inspected @ (codes > 0) > half}

    @cached_property
    def _in_turns(self) -> set[str]:
        return {heading for heading in self.lasting_headings if _seldom_meet(self.units[heading])}

    def take_turns(self, headings: Sequence[str]) -> bool:
        """Whether all these columns have lasting values that seldom share a period, such as one product a day."""
        return {*headings} <= self._in_turns

    def only(self, headings: Sequence[str]) -> "Cells":
        if list(headings) == list(self.columns):
            return self
        return replace(self, columns={heading: self.columns[heading] for heading in headings}, headings=headings)

    def with_weekday(self, counts: Counts) -> "Cells":
        if not (counts.dated and counts.period == "day") or WEEKDAY in self.columns:
            return self
        return replace(self, columns={**self.columns, WEEKDAY: Labels(weekday_of(counts.slots)[self.period], WEEKDAYS)})


def _seldom_meet(units: Floats) -> bool:
    """`units` are [value, period]."""

    def beside_another(units: Floats) -> float:
        return float(units.sum() - ((units**2).sum(axis=0) / units.sum(axis=0)).sum())

    return beside_another(units) < _SELDOM_MEET * beside_another(units.sum(axis=1, keepdims=True))


def weekday_cells(counts: Counts) -> Cells:
    """The whole line's days, with the weekday as their only column."""
    return Cells(
        periods=len(counts),
        period=np.arange(len(counts)),
        columns={WEEKDAY: Labels(weekday_of(counts.slots), WEEKDAYS)},
        headings=[WEEKDAY],
        inspected=counts.inspected.astype(float),
        defective=counts.defective.astype(float),
        modes=_NO_MODES,
    )


def gather_cells(inspections: Inspections, counts: Counts, headings: Sequence[str], by_mode: bool = True) -> Cells:
    """`counts` are those of all the inspections."""
    columns = [inspections.data.attributes[heading] for heading in headings]
    key, parts = _number_rows(inspections, columns)
    inspected = _count(key, inspections.inspected, parts.shape[1])
    used = inspected > 0
    cell_of = np.cumsum(used) - 1
    faulty = np.flatnonzero(inspections.defective)
    cells, size = cell_of[key[faulty]], int(used.sum())
    slots, *codes = parts[:, used]
    return Cells(
        periods=len(counts),
        period=np.searchsorted(counts.slots, inspections.calendar.axis.slots[slots]),
        columns={name: Labels(code, column.names) for name, code, column in zip(headings, codes, columns, strict=True)},
        headings=headings,
        inspected=inspected[used],
        defective=sum_by(cells, inspections.defective[faulty], size),
        modes=_count_modes(inspections, inspections.rows[faulty], cells) if by_mode else _NO_MODES,
    )


def _number_rows(inspections: Inspections, columns: Sequence[Labels]) -> tuple[NDArray[np.integer], Indices]:
    """A number for each row's combination, and for each number its slot and codes as [part, number]."""
    key = inspections.calendar.row_period.astype(np.int32)
    parts = np.arange(len(inspections.calendar.axis))[None]
    for column in columns:
        values, combinations = len(column.names), parts.shape[1] * len(column.names)
        sparse = combinations > min(MOST_COMBINATIONS, 4 * len(key))
        key = key.astype(np.int64 if sparse else key.dtype, copy=False)
        key *= values
        for block in blocks(len(key)):
            key[block] += column.codes.take(inspections.rows[block])
        key, numbers = pd.factorize(key) if sparse else (key, np.arange(combinations))
        parts = np.vstack([parts[:, numbers // values], numbers % values])
    return key, parts


def _count(key: NDArray[np.integer], weights: NDArray | None, size: int) -> Floats:
    total = np.zeros(size)
    for block in blocks(len(key), max(BLOCK, size)):
        total += np.bincount(key[block], None if weights is None else weights[block], size)
    return total


def _count_modes(inspections: Inspections, rows: NDArray[np.integer], cells: Indices) -> ModeCounts:
    """`rows` are those of the data that have defects, and `cells` their cells."""
    data = inspections.data
    if isinstance(data, DailyCounts):
        table = np.array([counts[rows] for counts in data.defect_types.values()]).reshape(-1, max(len(rows), 1))
        modes, at = np.nonzero(table)
        return ModeCounts(tuple(data.defect_types), modes, cells[at], table[modes, at].astype(float))
    modes, size = data.mode.codes[rows].astype(np.intp), len(data.mode.names)
    if (cells.max(initial=0) + 1) * size > len(rows):
        return ModeCounts(data.mode.names, modes, cells, np.ones(len(rows)))
    totals = np.bincount(cells * size + modes)  # with few cells, an entry for each is far less than one for each row
    entries = np.flatnonzero(totals)
    return ModeCounts(data.mode.names, entries % size, entries // size, totals[entries].astype(float))
