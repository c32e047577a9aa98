"""Rows held as lists, from a worksheet or from space-separated text, as a sheet."""

import itertools

import pyarrow as pa

from qcanalysis.reading.files.headings import HEAD_ROWS, TITLE_ROWS, lay_out, lies_sideways
from qcanalysis.reading.files.sheet import Cells, Grid, Sheet, sheet_of_cells


def sheet_of_rows(name: str, rows: Grid) -> Sheet:
    if lies_sideways(rows[:TITLE_ROWS]):
        filled = [row for row in rows if sum(bool(cell.strip()) for cell in row) > 3]
        rows = list(itertools.zip_longest(["Day", *filled[0][1:]], *filled[1:], fillvalue=""))
    headings, start, head = lay_out(rows[: TITLE_ROWS + HEAD_ROWS])
    body, width = rows[start:], len(headings)
    columns = {
        heading: pa.array([row[place] if place < len(row) else "" for row in body], pa.string())
        for place, heading in enumerate(headings)
    }
    overfull = [place for place, row in enumerate(body) if len(row) > width and any(row[width:])]
    return sheet_of_cells(name, Cells(pa.table(columns), overfull), head, start + 1)
