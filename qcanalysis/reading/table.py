"""The rows of one or more sheets that have the same headings, loaded together."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from qcanalysis.reading import limits
from qcanalysis.reading.cells.errors import describe_error, is_error
from qcanalysis.reading.cells.labels import distinct, tidy
from qcanalysis.reading.columns import Column
from qcanalysis.reading.errors import blaming
from qcanalysis.reading.files.sheet import Cells, Sheet
from qcanalysis.reading.records import Kind, Labels
from qcanalysis.reading.roles.plan import Plan
from qcanalysis.reading.vocabulary import COUNT_ROLES, PADDED, meanings

_SPARE_CELLS = 20_000_000  # loaded from columns that have no role and no known heading
_NUMERIC_CODES = 24  # more different numbers than this are measurements


@dataclass(frozen=True, eq=False)
class Fault:
    """Rows that cannot be used."""

    rows: NDArray[np.bool_]
    reason: str
    explain: Callable[[int], str]  # completes "Row 3 ..."


@dataclass(frozen=True, eq=False)
class Table:
    sheets: Sequence[Sheet]
    starts: NDArray[np.intp]  # sheet s is rows starts[s]:starts[s + 1]
    cells: pa.Table
    overfull: NDArray[np.bool_]
    kind: Kind
    roles: Mapping[str, str]
    tallies: tuple[str, ...]
    sizes: tuple[str, ...]
    spare: tuple[Column, ...]  # loaded in case they serve as filters

    def __len__(self) -> int:
        return self.cells.num_rows

    def column(self, role: str) -> pa.ChunkedArray:
        return self.cells[self.roles[role]]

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
        """`role` may also be a heading."""
        heading = self.roles.get(role, role)

        def explain(row: int) -> str:
            text = str(self.cells[heading][row].as_py() or "").strip()
            if is_error(text):
                return describe_error(text, heading)
            found = f'"{text[:60]}"' if text else "nothing"
            return f'has {found} in the column "{heading}", where {expected} should be.'

        return Fault(rows, reason, explain)

    def attributes(self, remarks: list[str]) -> dict[str, Labels]:
        """The columns to filter and group by."""
        found = {}
        for heading in [self.roles[role] for role in ("operation", "station") if role in self.roles]:
            found[heading] = tidy(distinct(self.cells[heading]))
            limits.check(
                len(found[heading].names), limits.GROUPS, f'different values of "{heading}"', "Check its role."
            )
        for column in self.spare:
            values, most = self.cells[column.heading], self._most_groups(column)
            if len(values[: 4 * most].unique()) <= most and len((labels := distinct(values)).names) <= most:
                found[column.heading] = tidy(labels)
            elif _names_groups(column):
                remarks.append(
                    f'The column "{column.heading}" has over {most:,} different values, too many to filter by.'
                )
        return {
            heading: found[heading]
            for heading in self.cells.column_names
            if heading in found and any(found[heading].names)
        }

    def _most_groups(self, column: Column) -> int:
        if _names_groups(column):
            return limits.GROUPS
        if column.is_numeric:
            return min(_NUMERIC_CODES, max(len(self) // 4, 2))
        return min(limits.GROUPS, max(len(self) // 2, 12))


def load_table(sheets: Sequence[Sheet], plan: Plan, columns: Sequence[Column]) -> Table:
    spare = _spare_columns(plan, columns, sum(sheet.size for sheet in sheets))
    used = {*plan.roles.values(), *plan.tallies, *plan.sizes, *(column.heading for column in spare)}
    if sum(sheet.size for sheet in sheets) * len(columns) < _SPARE_CELLS / 20:
        used = {*sheets[0].headings}  # so that rows set aside can be shown whole
    wanted = [heading for heading in sheets[0].headings if heading in used]
    parts = _load_all(sheets, wanted)
    starts = np.cumsum([0, *(part.columns.num_rows for part in parts)])
    limits.check(int(starts[-1]), limits.ROWS, "rows", "Take a shorter period.")
    overfull = np.zeros(starts[-1], bool)
    if sheets[0].headings[-1] not in (plan.roles.get("mode"), plan.roles.get("note")):  # prose may hold separators
        for start, part in zip(starts, parts, strict=False):
            overfull[start + np.array(part.overfull, int)] = True
    times = {plan.roles.get("time")} if len({part.columns.schema for part in parts}) == 1 else set()
    schema = pa.schema(field if field.name in times else (field.name, pa.string()) for field in parts[0].columns.schema)
    cells = pa.concat_tables(_conformed(part.columns, schema) for part in parts)
    return Table(sheets, starts, cells, overfull, plan.kind, plan.roles, plan.tallies, plan.sizes, spare)


def _conformed(cells: pa.Table, schema: pa.Schema) -> pa.Table:
    if cells.schema == schema:
        return cells
    return pa.table(
        [c if c.type == f.type else c.cast(f.type).fill_null("") for c, f in zip(cells.columns, schema, strict=True)],
        schema=schema,
    )


def _load_all(sheets: Sequence[Sheet], wanted: Sequence[str]) -> list[Cells]:
    if len(sheets) == 1:
        return [sheets[0].load(wanted)]

    def load(sheet: Sheet) -> Cells:
        with blaming(sheet.origin):
            return sheet.load(wanted)

    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        return list(pool.map(load, sheets))


def _names_groups(column: Column) -> bool:
    return (
        bool({"group", "station", "equipment", "operation"} & {*column.meanings}) and "unrelated" not in column.meanings
    )


def _could_group(column: Column, kind: Kind) -> bool:
    named = column.meanings
    if kind == "log" and (column.is_verdicts or max(named.get("mode", 0), named.get("result", 0)) >= PADDED):
        return False  # it would only sort the failures from the passes
    if _names_groups(column) and not (column.is_numeric and {*COUNT_ROLES} & {*named}):
        return not column.is_numeric or column.is_whole or len(column.different) <= _NUMERIC_CODES
    if column.is_dates or column.is_clock:
        return kind == "summary"
    if column.is_numeric:
        counts = {*COUNT_ROLES, "rate", "yield", "flaw", "running", "unrelated"} & {*named}
        return column.is_whole and not counts and len(column.different) <= _NUMERIC_CODES
    return "note" not in named


def _spare_columns(plan: Plan, columns: Sequence[Column], rows: int) -> tuple[Column, ...]:
    """All that might be filters. In a very large file, those with known headings and the likeliest few others."""
    taken = {*plan.roles.values(), *plan.tallies, *plan.sizes}
    spare = [column for column in columns if column.heading not in taken and _could_group(column, plan.kind)]
    unknown = [column for column in spare if not _names_groups(column)]
    room = _SPARE_CELLS // max(rows, 1)
    if len(unknown) > room:
        unknown = sorted((c for c in unknown if c.variety < 0.5), key=lambda c: (len(c.different) < 2, c.is_numeric))
    return tuple(column for column in spare if _names_groups(column) or column in unknown[:room])
