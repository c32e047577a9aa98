"""Telling a tester's own report, with a block of lines for each unit or several tables, from a table."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from qcanalysis.reading.cells.labels import as_text
from qcanalysis.reading.column_kinds import is_headed_as_serials
from qcanalysis.reading.errors import InputError
from qcanalysis.reading.files.heading_row import is_figure
from qcanalysis.reading.files.tester_reports import TAGS, block_report
from qcanalysis.reading.table import Table

_ROWS = 200_000  # a block is far shorter
_TAG = rf"(?i)^\W*({TAGS})[\s.#]*($|[:=])"
_FOOTER = 10  # rows, in which a table may name the gauge's serial number


def refuse_block_report(table: Table) -> None:
    """In such a report, the serial number or the verdict stands on a line of its own among the measurements."""
    first = table.columns[0]
    has_serials = any(is_headed_as_serials(column) and column.is_full for column in table.columns)
    if first.heading != table.sheets[0].headings[0] or has_serials:
        return
    cells = table.cells[first.heading][:_ROWS]
    if pa.types.is_timestamp(cells.type):
        return
    tagged = pc.indices_nonzero(pc.match_substring_regex(cells.cast(pa.string()), _TAG)).to_numpy()
    if len(tagged) and (tagged[0] < len(table) - _FOOTER or first.heading.startswith("Column ")):
        row = table.locate(tagged[:1].astype(int))[1][0]
        raise block_report(int(row), str(cells[int(tagged[0])].as_py()))


def refuse_second_table(table: Table) -> None:
    """Columns without a heading that fill up from a row of words: that row heads another table."""
    unnamed = [c for c in table.columns if c.heading.startswith("Column ") and c.is_mostly_filled and not c.cells[0]]
    if len(unnamed) < 2:
        return
    first = pc.index(pc.match_substring_regex(as_text(table.cells[unnamed[-1].heading]), r"\S"), True).as_py()
    cells = [as_text(column[first : first + 1])[0].as_py() or "" for column in table.cells.columns]
    if first > 0 and not any(is_figure(cell.strip()) for cell in cells):
        row = table.locate(np.array([first]))[1][0]
        raise InputError(f"Another table begins in row {row:,}. If it holds the data, delete the rows above it.")
