"""Rows of counts that were pasted twice."""

import numpy as np
from numpy.typing import NDArray

from qcanalysis.reading.ledger import Ledger
from qcanalysis.reading.rows import REPEATED, Rows, groups, occurrence
from qcanalysis.reading.table import Table

_BLOCK = 5  # rows. Single defects may be alike by chance, but not so many in the same order


def without_copies(table: Table, rows: Rows, ledger: Ledger) -> Rows:
    """Identical rows are copies only if they come as a block, or in a file that never has two samples of one thing."""
    if rows.untimed:
        return rows
    labels = [*rows.attributes.values(), *(each for role, each in rows.labels.items() if role != "note")]
    key = groups(rows.files, rows.time.ticks, *(each.codes for each in labels))
    if key.max() + 1 == len(rows):
        return rows
    places = rows.ids - (ledger.next_id - len(table))
    same = groups(key, *(table.labels_under(heading).codes[places] for heading in table.cells.column_names))
    again = occurrence(same) > 0
    only_copies_share_a_key = same.max() == key.max()
    # Two samples a period with equal counts stand next to each other all through, whereas a pasted stretch does not.
    in_pairs = again.mean() >= 0.5 and not np.diff(same)[again[1:]].any()
    if only_copies_share_a_key and not in_pairs and _are_whole_samples(table, rows):
        return rows.without(again, REPEATED, ledger)
    return rows.without(_pasted_block(same, rows.time.ticks), REPEATED, ledger)


def _are_whole_samples(table: Table, rows: Rows) -> bool:
    """Single defects and bookings are often alike."""
    has_own_counts = (rows.numbers["inspected"] > 0).all() and len(np.unique(rows.numbers["defective"])) > 2
    return table.plan.row != "defect" or bool(has_own_counts)


def _pasted_block(same: NDArray, ticks: NDArray) -> NDArray[np.bool_]:
    """The last rows, if they repeat an earlier stretch of several periods row for row."""
    pasted = np.zeros(len(same), bool)
    for end in np.flatnonzero(same[:-1] == same[-1])[:_BLOCK] + 1:
        size = min(end, len(same) - end)
        differing = np.flatnonzero(same[end - size : end] != same[len(same) - size :])
        size -= differing[-1] + 1 if len(differing) else 0
        if size >= _BLOCK and np.ptp(ticks[len(same) - size :]) > 0:
            pasted[len(same) - size :] = True
    return pasted
