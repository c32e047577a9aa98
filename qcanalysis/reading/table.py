"""The rows of one or more sheets that have the same headings, loaded together."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from qcanalysis.reading import limits
from qcanalysis.reading.cells.errors import describe_error, is_error
from qcanalysis.reading.cells.labels import as_text, distinct, having
from qcanalysis.reading.columns import Column
from qcanalysis.reading.errors import blaming
from qcanalysis.reading.files.packing import join_columns, release_memory
from qcanalysis.reading.files.sheet import Cells, Sheet
from qcanalysis.reading.records import Kind, Labels
from qcanalysis.reading.roles.plan import Plan
from qcanalysis.reading.stopping import checkpoint
from qcanalysis.reading.vocabulary import COUNT_ROLES, meanings

_RARE_ROWS = 20  # of each column, added to the sample
_RARE_COLUMNS = 8
# Of memory, as measured on files of a million rows: for each row, each cell, each number, and each row of counts.
_ROW_BYTES, _CELL_BYTES, _NUMBER_BYTES, _SAMPLE_BYTES = 50, 8, 30, 180


@dataclass(frozen=True, eq=False)
class Fault:
    """Rows that cannot be used."""

    rows: NDArray[np.bool_]
    reason: str
    explain: Callable[[int], str]  # completes "Row 3 ..."


@dataclass(frozen=True, eq=False)
class Table:
    """Loaded once. Each reading that is tried gets a copy with its own plan, and shares the rest."""

    sheets: Sequence[Sheet]
    starts: NDArray[np.intp]  # sheet s is rows starts[s]:starts[s + 1]
    cells: pa.Table
    overfull: NDArray[np.intp]  # the rows with more cells than headings
    columns: Sequence[Column]  # a sample of each column that was loaded
    plan: Plan = Plan("sample", {})  # noqa: RUF009
    _labels: dict[str, Labels] = field(default_factory=dict)

    def __len__(self) -> int:
        return self.cells.num_rows

    @property
    def kind(self) -> Kind:
        return self.plan.kind

    @property
    def roles(self) -> Mapping[str, str]:
        return self.plan.roles

    def column(self, role: str) -> pa.ChunkedArray:
        parts = self.plan.parts[role]
        return self.cells[parts[0]] if len(parts) == 1 else self.joined(parts)

    def joined(self, headings: Sequence[str]) -> pa.ChunkedArray:
        """One text for each row; blank if any of its parts is."""
        parts = [pc.ascii_trim_whitespace(as_text(self.cells[heading])) for heading in headings]
        filled = [pc.if_else(pc.equal(part, ""), None, part) for part in parts]
        return pc.binary_join_element_wise(*filled, " / ").fill_null("")

    def are_empty(self, rows: NDArray) -> NDArray[np.bool_]:
        """Which of these rows are blank lines."""
        blanks = [pc.equal(as_text(column.take(rows)), "").to_numpy() for column in self.cells.columns]
        return np.logical_and.reduce(blanks)

    def labels(self, role: str) -> Labels:
        return self.labels_under(self.plan.parts[role][0])

    def labels_under(self, heading: str) -> Labels:
        if heading not in self._labels:
            self._labels[heading] = distinct(self.cells[heading])
        return self._labels[heading]

    def meanings(self, role: str) -> Mapping[str, float]:
        return meanings(self.roles[role])

    def locate(self, rows: NDArray) -> tuple[NDArray, NDArray]:
        """Each row's sheet, and its number as a spreadsheet shows it."""
        sheet = np.searchsorted(self.starts, rows, "right") - 1
        numbers = rows - self.starts[sheet]
        for place in np.unique(sheet):
            numbers[sheet == place] = self.sheets[place].number_rows(numbers[sheet == place])
        return sheet, numbers

    def fault(self, role: str, rows: NDArray[np.bool_], reason: str, expected: str = "a value") -> Fault:
        return self.fault_under(self.plan.parts[role][0], rows, reason, expected)

    def fault_under(self, heading: str, rows: NDArray[np.bool_], reason: str, expected: str) -> Fault:
        def explain(row: int) -> str:
            text = str(self.cells[heading][row].as_py() or "").strip()
            if is_error(text):
                return describe_error(text, heading)
            found = f'"{text[:60]}"' if text else "nothing"
            return f'has {found} in the column "{heading}", where {expected} should be.'

        return Fault(rows, reason, explain)


def load_table(sheets: Sequence[Sheet], columns: Sequence[Column]) -> Table:
    """Every row of these columns."""
    rows = sum(sheet.size for sheet in sheets)
    limits.check_memory(rows * _bytes_a_row(columns), f"about {rows:,} rows of {len(columns)} columns")
    parts = _load_all(sheets, [column.heading for column in columns])
    starts = np.cumsum([0, *(part.columns.num_rows for part in parts)])
    limits.check(int(starts[-1]), limits.ROWS, "rows", "Take a shorter period.")
    overfull = np.concatenate([start + np.array(p.overfull, int) for start, p in zip(starts, parts, strict=False)])
    chunks = {c.heading: [chunk for part in parts for chunk in part.columns[c.heading].chunks] for c in columns}
    del parts  # so that each column's chunks are freed once they are joined
    cells = join_columns(chunks, starts[-1])
    release_memory(cells.num_rows)
    return _with_rare_rows(Table(sheets, starts, cells, overfull, columns))


def _bytes_a_row(columns: Sequence[Column]) -> float:
    """At the peak of an analysis. Text that seldom repeats is kept whole, and for a while twice."""
    texts = [column.cells for column in columns if column.variety > 0.25]
    text_bytes = sum(len("".join(cells)) / len(cells) for cells in texts)
    cell_bytes = sum(_CELL_BYTES + (_NUMBER_BYTES if column.is_numeric else 0) for column in columns)
    has_counts = any(column.is_numeric and column.mentions(*COUNT_ROLES) for column in columns)
    return _ROW_BYTES + (_SAMPLE_BYTES if has_counts else 0) + cell_bytes + 2 * text_bytes


def _load_all(sheets: Sequence[Sheet], wanted: Sequence[str]) -> list[Cells]:
    if len(sheets) == 1:
        return [sheets[0].load(wanted)]

    def load(sheet: Sheet) -> Cells:
        with blaming(sheet.origin):
            return sheet.load(wanted)

    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        parts = []
        for part in pool.map(load, sheets):
            checkpoint()
            parts.append(part)
        return parts


def _with_rare_rows(table: Table) -> Table:
    """Failures may be too rare to be sampled. So that roles do not depend on luck, some are added to the sample."""
    if len(table) <= len(table.columns[0].cells):
        return table
    steady = [c for c in table.columns if c.is_nearly_constant or (c.mentions("mode") and not c.is_mostly_filled)]
    steady.sort(key=lambda column: not (column.is_verdicts or column.mentions("result", "mode", "defective")))
    found = [_unusual_rows(table.labels_under(column.heading), column.commonest) for column in steady[:_RARE_COLUMNS]]
    if not len(rows := np.unique(np.concatenate([np.zeros(0, int), *found]))):
        return table
    extra = table.cells.take(rows)
    texts = {name: as_text(extra[name]).to_pylist() for name in extra.column_names}
    return replace(table, columns=[column.with_cells(texts[column.heading]) for column in table.columns])


def _unusual_rows(labels: Labels, usual: str) -> NDArray[np.intp]:
    rows = np.flatnonzero(having(labels, usual.__ne__))
    return rows[:: len(rows) // _RARE_ROWS + 1]
