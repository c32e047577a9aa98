"""Exports that were joined into one file, though their columns differ."""

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from qcanalysis.reading.cells.labels import as_text
from qcanalysis.reading.errors import InputError, blame
from qcanalysis.reading.files.heading_row import is_figure
from qcanalysis.reading.files.sheet import trimmed
from qcanalysis.reading.table import Table
from qcanalysis.reading.vocabulary import PADDED, fold, meanings


def refuse_changed_headings(table: Table, unused: NDArray[np.intp], keep: NDArray[np.bool_]) -> None:
    """A repeat of the headings is set aside, and the rows under it are read as those above. So it must say the same."""
    rows = unused[keep.take(unused + 1, mode="clip")]
    headings, columns = table.cells.column_names, [as_text(column.take(rows)) for column in table.cells.columns]
    in_place = [pc.equal(pc.utf8_lower(c), h.lower()).to_numpy() for h, c in zip(headings, columns, strict=True)]
    repeats_a_part = np.logical_or.reduce(in_place) & ~np.logical_and.reduce(in_place)
    texts = zip(*(column.filter(repeats_a_part).to_pylist() for column in columns), strict=True)
    for cells, row in dict(zip(texts, rows[repeats_a_part], strict=True)).items():
        if change := _find_change(headings, trimmed(cells)):
            (sheet,), (number,) = table.locate(np.array([row]))
            error = InputError(
                f'Row {number:,} has headings again, but "{change[1]}" stands under "{change[0]}". '
                "Give all the rows the same columns, or save each table as a file of its own."
            )
            raise blame(error, table.sheets[sheet].origin)


def _find_change(headings: list[str], cells: list[str]) -> tuple[str, str] | None:
    """A heading, and the one with another meaning that takes its place in a whole row of headings."""
    pairs = [(heading, cell) for heading, cell in zip(headings, cells, strict=True) if _role(heading) or cell]
    if any(is_figure(cell) or not cell for _, cell in pairs):
        return None
    changed = (
        (heading, cell)
        for heading, cell in pairs
        if _role(heading) and _role(cell) not in (None, _role(heading)) and fold(cell) not in fold(heading)
    )
    return next(changed, None)


def _role(heading: str) -> str | None:
    named = {role: score for role, score in meanings(heading).items() if score >= PADDED}
    return max(named, key=named.__getitem__, default=None)
