"""One file or worksheet as a grid of text, with its headings found."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from qcanalysis.reading.cells.labels import as_text, trim
from qcanalysis.reading.errors import Origin

# A sample is runs of neighbouring rows, which show how a column goes on from row to row. They are taken from the whole
# file, as it may be sorted.
RUNS, RUN_ROWS = 20, 10

Grid = Sequence[Sequence[str]]


@dataclass(frozen=True, eq=False)
class Cells:
    columns: pa.Table  # by heading; text, or in a large file or a DataFrame also timestamps and coded text
    overfull: Sequence[int] | NDArray[np.intp] = ()  # rows with more cells than headings


@dataclass(frozen=True, eq=False)
class Sheet:
    name: str
    headings: tuple[str, ...]
    head: Grid  # the first data rows, trimmed, each as wide as the headings
    first_row: int  # the first data row's number in a spreadsheet
    size: int  # roughly, in rows
    load: Callable[[Sequence[str]], Cells]  # every row of the named columns
    sample: Callable[[int], Grid]  # that many runs of rows, trimmed and equally wide too
    encoding: str | None = None
    worksheet: str | None = None
    worksheets: tuple[str, ...] = ()
    origin: Origin = Origin()  # noqa: RUF009
    remarks: tuple[str, ...] = ()  # what the user should know of the file, such as hidden rows
    row_numbers: NDArray[np.intp] | None = None  # of every data row, where long runs of blank ones were left out

    def number_rows(self, rows: NDArray[np.intp]) -> NDArray[np.intp]:
        """As a spreadsheet shows them."""
        return rows + self.first_row if self.row_numbers is None else self.row_numbers[rows]


def sheet_of_cells(name: str, cells: Cells, head: Grid, first_row: int) -> Sheet:
    """For a table that is already in memory."""
    table = cells.columns

    def load(wanted: Sequence[str]) -> Cells:
        return replace(cells, columns=table.select(wanted))

    def sample(runs: int) -> Grid:
        return as_grid(table.take(pa.array(_places_of_runs(table.num_rows, runs), pa.int64()))) or head

    return Sheet(
        name=name,
        headings=tuple(table.column_names),
        head=head,
        first_row=first_row,
        size=table.num_rows,
        load=load,
        sample=sample,
    )


def as_grid(table: pa.Table) -> Grid:
    columns = (as_text(column).to_pylist() for column in table.columns)
    return squared(zip(*columns, strict=True), table.num_columns)


def squared(rows: Iterable[Sequence[str]], width: int) -> Grid:
    """Trimmed and equally wide, without the blank ones."""
    return [row if len(row) == width else to_width(row, width) for row in map(trimmed, rows) if any(row)]


def trimmed(row: Sequence[str]) -> list[str]:
    return [*map(str.strip if "".join(row).isprintable() else trim, row)]  # the first is far quicker


def count_filled(row: Sequence[str]) -> int:
    return len(row) - row.count("")


def _places_of_runs(rows: int, runs: int) -> list[int]:
    """Runs of row numbers, evenly spaced from the first row to the last."""
    last = max(rows - RUN_ROWS, 0)
    starts = (last * run // max(runs - 1, 1) for run in range(runs))
    return sorted({row for start in starts for row in range(start, min(start + RUN_ROWS, rows))})


def to_width(row: Sequence[str], width: int) -> list[str]:
    return [*row[:width], *[""] * (width - len(row))]
