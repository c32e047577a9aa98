"""The account of every row: used, or set aside and why."""

import bisect
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from qcanalysis.reading import limits
from qcanalysis.reading.cells.labels import as_text
from qcanalysis.reading.changed_headings import refuse_changed_headings
from qcanalysis.reading.errors import InputError, blame
from qcanalysis.reading.files.sheet import Sheet
from qcanalysis.reading.records import RowCount, SetAsideRow
from qcanalysis.reading.table import Fault, Table
from qcanalysis.reading.vocabulary import TOTAL_WORDS

TOTAL = "Total or average"
NOT_DATA = "Heading, comment or footer"
OVERLAP = "Also in another file"
LISTED = 10_000  # rows kept to show, for each reason


class Ledger:
    """Rows are numbered on through all the tables entered."""

    def __init__(self) -> None:
        self.remarks: list[str] = []  # the rules and assumptions that the user should know were applied
        self._tables: list[Table] = []
        self._starts = [0]
        self._blank_rows = 0
        self._set_aside: list[tuple[str, NDArray]] = []
        self._merged: list[tuple[NDArray, NDArray]] = []

    def enter(
        self, table: Table, faults: Sequence[Fault], skips: Sequence[tuple[str, NDArray]] = ()
    ) -> NDArray[np.bool_]:
        """The rows to use. `skips` are harmless, such as gaps; too many `faults` stop the reading."""
        offset = self.next_id
        self._tables.append(table)
        self._starts.append(offset + len(table))
        faults = [_overfull(table), *faults]
        keep = ~np.logical_or.reduce([fault.rows for fault in faults] + [rows for _, rows in skips])
        left = np.flatnonzero(~keep)
        if len(left):
            is_empty = table.are_empty(left)  # told far more quickly than by _sort_out
            empty, left = left[is_empty], left[~is_empty]
            refuse_changed_headings(table, left, keep)
            blank, harmless = _sort_out(table, left)
            self._blank_rows += len(empty) + int(blank.sum())
            harmless += [(reason, rows[left]) for reason, rows in skips if reason == TOTAL]
            unusable = self._file(left + offset, ~blank, harmless)
            gaps = self._file(left + offset, unusable, [(fault.reason, fault.rows[left]) for fault in faults])
            self._file(left + offset, gaps, [(reason, rows[left]) for reason, rows in skips])
            _stop_if_many(table, left[unusable & ~gaps], faults, np.sort(np.r_[empty, left[~unusable]]))
        return keep

    @property
    def next_id(self) -> int:
        return self._starts[-1]

    def _file(self, ids: NDArray, open_: NDArray, reasons: Sequence[tuple[str, NDArray]]) -> NDArray[np.bool_]:
        """Sets each open row aside under the first reason that applies, and returns those still open."""
        for reason, applies in reasons:
            self.set_aside(ids[open_ & applies], reason)
            open_ = open_ & ~applies
        return open_

    def set_aside(self, ids: NDArray, reason: str) -> None:
        if not len(ids):
            return
        for members, heads in reversed(self._merged):
            ids = np.concatenate([ids, members[np.isin(heads, ids)]])
        ids = np.sort(ids)  # np.unique hashes, which takes fifty times as long for a million different rows
        is_first = np.r_[True, ids[1:] != ids[:-1]]  # a pivot table's row has become several
        self._set_aside.append((reason, ids[is_first]))

    def merge(self, members: NDArray, heads: NDArray) -> None:
        """Each member has become part of its head, and is set aside if that is."""
        self._merged.append((members, heads))

    def source_of(self, row_id: int) -> tuple[Table, Sheet, int]:
        """With the row's number in a spreadsheet."""
        place = bisect.bisect_right(self._starts, row_id) - 1
        (sheet,), (number,) = self._tables[place].locate(np.array([row_id - self._starts[place]]))
        return self._tables[place], self._tables[place].sheets[sheet], number

    def name_row(self, row_id: int) -> str:
        _, sheet, number = self.source_of(row_id)
        return f"row {number:,} of {sheet.name}"

    def count(self) -> RowCount:
        reasons: Counter[str] = Counter()
        for reason, ids in self._set_aside:
            reasons[reason] += len(ids)
        return RowCount(self.next_id - self._blank_rows, dict(reasons.most_common()))

    def nothing_left(self) -> InputError:
        reasons = "; ".join(f"{reason.lower()} ({count:,})" for reason, count in self.count().set_aside.items())
        return InputError("There are no data rows to analyse." + (f" Set aside: {reasons}." if reasons else ""))

    def listing(self) -> tuple[SetAsideRow, ...]:
        listed = []
        for reason, ids in self._set_aside:
            ids = ids[:LISTED]
            for table, start in zip(self._tables, self._starts, strict=False):
                rows = ids[(ids >= start) & (ids < start + len(table))] - start
                texts = _row_texts(table, rows).to_pylist()
                serials = _serials(table, rows)
                for sheet, number, text, serial in zip(*table.locate(rows), texts, serials, strict=True):
                    listed.append(SetAsideRow(table.sheets[sheet].name, int(number), reason, text, serial))
        return tuple(sorted(listed, key=lambda row: (row.file, row.number)))


def _overfull(table: Table) -> Fault:
    remedy = (
        "has more cells than there are headings. Look for a separator inside a number or a text, and quote that cell."
    )
    rows = np.zeros(len(table), bool)
    prose = table.sheets[0].headings[-1] in (table.roles.get("mode"), table.roles.get("note"))  # may hold separators
    rows[table.overfull] = not prose
    return Fault(rows, "More cells than headings", lambda row: remedy)


def _trimmed(table: Table, rows: NDArray) -> list[pa.ChunkedArray]:
    return [pc.utf8_trim_whitespace(as_text(column.take(rows))) for column in table.cells.columns]


def _serials(table: Table, rows: NDArray) -> list[str]:
    if "unit" not in table.roles:
        return [""] * len(rows)
    return replace(table, cells=table.cells.take(rows)).joined(table.plan.parts["unit"]).to_pylist()


def _row_texts(table: Table, rows: NDArray) -> pa.ChunkedArray:
    return pc.binary_join_element_wise(*_trimmed(table, rows), " | ")


def _sort_out(table: Table, rows: NDArray) -> tuple[NDArray[np.bool_], list[tuple[str, NDArray]]]:
    """Of the rows that could not be read, those that are blank, and those that were never meant as data."""
    cells = _trimmed(table, rows)
    filled = np.sum([pc.match_substring_regex(column, r"[^-=_*+|:` ]").to_numpy() for column in cells], axis=0)
    text = pc.binary_join_element_wise(*cells, " ")
    headings = zip(cells, table.cells.column_names, strict=True)
    repeated = np.sum([pc.equal(pc.utf8_lower(column), name.lower()).to_numpy() for column, name in headings], axis=0)
    comment = pc.match_substring_regex(text, r"^\s*(#\s|#\pL+[ :]\pL|//|\*|\(?\d+ (rows|records))").to_numpy()
    prose = pc.match_substring_regex(text, r"^\s*\pL[\pL .]+(\pL\s|:|\pL$)").to_numpy()
    footer = rows >= table.starts[table.locate(rows)[0] + 1] - 10
    label = pc.match_substring_regex(text, r"^\s*\pL[\pL .]+:").to_numpy()
    not_data = (repeated > filled / 2) | comment | (prose & (filled == 1) & (len(cells) > 1)) | (label & footer)
    total = pc.match_substring_regex(pc.binary_join_element_wise(*cells[:2], " "), TOTAL_WORDS).to_numpy()
    return filled == 0, [(NOT_DATA, repeated > filled / 2), (TOTAL, total), (NOT_DATA, not_data)]


def _stop_if_many(table: Table, unusable: NDArray, faults: Sequence[Fault], harmless: NDArray) -> None:
    """Each sheet is held to the limit, so that good files do not hide a broken one."""
    bounds = np.searchsorted(unusable, table.starts)
    sizes = np.diff(table.starts) - np.diff(np.searchsorted(harmless, table.starts))
    broken = np.flatnonzero(np.diff(bounds) > limits.UNUSABLE_SHARE * sizes)
    if not len(broken):
        return
    sheet = broken[0]
    unusable, rows = unusable[bounds[sheet] : bounds[sheet + 1]], sizes[sheet]
    first, (number,) = int(unusable[0]), table.locate(unusable[:1])[1]
    where = f"Row {number:,}" + (f" of {table.sheets[sheet].name}" if len(table.sheets) > 1 else "")
    problem = next(fault for fault in faults if fault.rows[first]).explain(first)
    error = InputError(f"{where} {problem} Unusable rows: {len(unusable):,} of {rows:,}, too many to leave out.")
    raise blame(error, table.sheets[sheet].origin)
