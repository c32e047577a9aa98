"""Rows held as lists, from a worksheet or from space-separated text, as a sheet."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from qcanalysis.reading.errors import InputError
from qcanalysis.reading.files.heading_row import TITLE_ROWS
from qcanalysis.reading.files.headings import TOP_ROWS, read_top
from qcanalysis.reading.files.separators import find_separator, split_lines
from qcanalysis.reading.files.sheet import Cells, Grid, Sheet, sheet_of_cells
from qcanalysis.reading.files.sideways import lies_sideways, turn_upright


def sheet_of_rows(name: str, rows: Grid, numbers: NDArray[np.intp] | None = None) -> Sheet:
    """`numbers` are those of the rows in a spreadsheet, if some were left out."""
    if separator := separator_within_cells(rows[:TOP_ROWS]):
        rows = [next(split_lines([" ".join("".join(row).splitlines())], separator)) for row in rows]
    if lies_sideways(rows[:TITLE_ROWS]):
        rows, numbers = turn_upright(rows), None
    headings, start, head, problem = read_top(rows)
    data, width = rows[start:], len(headings)
    columns = {
        heading: pa.array([row[place] if place < len(row) else "" for row in data], pa.string())
        for place, heading in enumerate(headings)
    }
    overfull = [place for place, row in enumerate(data) if len(row) > width and any(row[width:])]
    sheet = sheet_of_cells(name, Cells(pa.table(columns), overfull), head, start + 1)
    if problem:
        return replace(sheet, load=partial(_refuse, problem))
    return sheet if numbers is None else replace(sheet, row_numbers=numbers[start:])


def _refuse(problem: InputError, wanted: Sequence[str]) -> Cells:
    """Not before the rows are wanted, as a workbook's data may be on another sheet."""
    raise problem


def separator_within_cells(rows: Grid) -> str | None:
    """A spreadsheet that expects another separator opens a CSV with each line in one cell, and saves it so."""
    if any(any(row[1:]) for row in rows):
        return None
    lines = [" ".join(row[0].splitlines()) for row in rows if any(row)]
    separator = find_separator(lines)
    if not isinstance(separator, str) or not all(separator in line for line in lines):
        return None
    has_headings = len(lines) > 1 and any(map(str.isalpha, lines[0]))  # unlike a lone column of "1,200" or "2,5"
    return separator if has_headings else None
