"""Validated data: what reading hands to the models."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from qcanalysis.estimates import Counted
from qcanalysis.reading.blocks import blocks

HOUR = 3_600_000  # in ticks
DAY = 24 * HOUR
PASSED = -1  # the code of a pass in a column of failure modes

NOT_REPAIRED = -1  # the code of a test that follows no repair

Kind = Literal["daily", "log", "summary"]
KIND_NAMES: Mapping[Kind, str] = {"daily": "daily counts", "log": "a test log", "summary": "a retest summary"}


@dataclass(frozen=True, eq=False)
class Labels:
    """A text column as a code per row. Spellings that differ only in case or spacing share a code."""

    codes: NDArray[np.signedinteger]
    names: tuple[str, ...]

    def take(self, rows: NDArray | slice) -> "Labels":
        return Labels(self.codes[rows], self.names)


@dataclass(frozen=True, eq=False)
class Timeline:
    """When each row happened.

    dates: milliseconds since 1970 on the plant's wall clock.
    clock: milliseconds since the first day's midnight, for times of day with no date.
    order: a step from 0, with one of `names` per step (sample numbers, month names), or none for plain row order.
    """

    kind: Literal["dates", "clock", "order"]
    ticks: NDArray[np.int64]
    names: tuple[str, ...] = ()

    def take(self, rows: NDArray | slice) -> "Timeline":
        return Timeline(self.kind, self.ticks[rows], self.names)

    def span(self, rows: NDArray[np.signedinteger]) -> tuple[int, int]:
        """The earliest and the latest tick of these rows."""
        parts = (self.ticks.take(rows[block]) for block in blocks(len(rows)))
        firsts, lasts = zip(*((part.min(), part.max()) for part in parts), strict=True)
        return int(min(firsts)), int(max(lasts))


@dataclass(frozen=True, eq=False)
class DailyCounts:
    """One row per sample, in any order; several may share a period. In each, inspected > 0.

    Where defects are counted, `defective` holds them and may exceed `inspected`.
    """

    time: Timeline
    inspected: NDArray[np.int64]
    defective: NDArray[np.int64]
    attributes: Mapping[str, Labels] = field(default_factory=dict)  # by heading: line, shift, product...
    defect_types: Mapping[str, NDArray[np.int64]] = field(default_factory=dict)  # a count per row for each type
    notes: Mapping[int, str] = field(default_factory=dict)  # by tick, from a notes column
    counted: Counted = "units"


@dataclass(frozen=True, eq=False)
class Measurements:
    """What was measured in each test of a log, and its limits; NaN where the file gives none.

    In a test of several steps, these are of the step at which the unit first failed.
    """

    value: NDArray[np.float64]
    low: NDArray[np.float64]
    high: NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class AttemptLog:
    """One row per test, grouped into histories (a unit at an operation), each from its first attempt on, in order.

    Without serials every row is a history of its own, and only the defect rate can be analysed.
    """

    starts: NDArray[np.signedinteger]  # history h is rows starts[h]:starts[h + 1]
    time: Timeline
    mode: Labels  # PASSED for a pass
    serials: "pa.Array | None" = None  # each distinct serial once
    unit: NDArray[np.signedinteger] | None = None  # per history, its place in `serials`
    attributes: Mapping[str, Labels] = field(default_factory=dict)  # per row, by heading
    operation: str | None = None  # the heading in `attributes` that holds the operation
    station: str | None = None  # the heading in `attributes` that holds the tester or fixture
    equipment: tuple[str, ...] = ()  # every heading in `attributes` that names a tester, fixture or socket
    repair: Labels | None = None  # per row, what was done to the unit since its test before, or NOT_REPAIRED
    measurements: Measurements | None = None  # per row

    @property
    def has_retests(self) -> bool:
        return len(self.mode.codes) > len(self.starts) - 1


@dataclass(frozen=True, eq=False)
class AttemptSummary:
    """Counts by mode and attempt. A pair may repeat, or be absent for zero."""

    mode: Labels  # PASSED for a pass
    attempt: NDArray[np.int64]  # from 1
    count: NDArray[np.int64]
    attributes: Mapping[str, Labels] = field(default_factory=dict)


@dataclass(frozen=True)
class RowCount:
    """Data rows: read = used + all set aside."""

    read: int
    set_aside: Mapping[str, int]

    @property
    def used(self) -> int:
        return self.read - sum(self.set_aside.values())


@dataclass(frozen=True)
class SetAsideRow:
    file: str
    number: int  # as a spreadsheet shows it
    reason: str
    cells: str
    serial: str = ""  # in a log


@dataclass(frozen=True, eq=False)
class FileReport:
    """How one file, or one sheet of a workbook, was understood."""

    name: str
    kind: Kind
    headings: tuple[str, ...]
    roles: Mapping[str, str]  # the heading that has each role
    tallies: tuple[str, ...]  # the columns of counts by type of defect, or those of a pivot table
    preview: tuple[tuple[str, ...], ...]
    encoding: str | None = None
    worksheet: str | None = None
    worksheets: tuple[str, ...] = ()
    filters: tuple[str, ...] = ()  # the other columns that were kept, to filter and group by
    results: tuple[str, ...] = ()  # values seen in the result column


@dataclass(frozen=True, eq=False)
class Records:
    """Everything read from a set of files, those of one kind joined."""

    rows: RowCount
    names: Mapping[Kind, tuple[str, ...]]  # the files of each kind present
    daily: DailyCounts | None = None
    log: AttemptLog | None = None
    summary: AttemptSummary | None = None
    files: tuple[FileReport, ...] = ()
    set_aside: tuple[SetAsideRow, ...] = ()  # the first ten thousand for each reason
    remarks: tuple[str, ...] = ()  # rules and assumptions that were applied
    reading: str = ""  # in one line: what a row was taken to be, and the totals that gives

    @property
    def datasets(self) -> list[AttemptLog | DailyCounts | AttemptSummary]:
        return [data for data in (self.log, self.daily, self.summary) if data]
