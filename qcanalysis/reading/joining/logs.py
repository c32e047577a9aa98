"""Tests from several files."""

from dataclasses import replace

import numpy as np

from qcanalysis.reading.cells.serials import number_units, restore_zeros
from qcanalysis.reading.joining.counts import in_another_file
from qcanalysis.reading.ledger import OVERLAP, Ledger
from qcanalysis.reading.rows import Rows, groups


def without_overlap(rows: Rows, ledger: Ledger) -> Rows:
    if rows.files[0] == rows.files[-1] or (rows.untimed and rows.serials is None):
        return rows
    keys = [labels.codes for labels in (rows.labels["mode"], *rows.shared_attributes())]
    if rows.serials is not None:
        rows = replace(rows, serials=restore_zeros(rows.serials, rows.files))
        keys.append(number_units(rows.serials)[0])
    if not rows.untimed:
        keys.append(rows.time.ticks // _coarsest_clock(rows))
    if "attempt" in rows.numbers and rows.numbers["attempt"].min() > 0:
        keys.append(rows.numbers["attempt"])
    return rows.without(in_another_file(groups(*keys), rows.files), OVERLAP, ledger)


def _coarsest_clock(rows: Rows) -> int:
    """In ticks. A spreadsheet drops the seconds from a file that it saves, which must still match the other files."""
    if rows.files[0] == rows.files[-1] or rows.time.kind == "order":
        return 1
    files = np.split(rows.time.ticks, np.flatnonzero(rows.files[1:] != rows.files[:-1]) + 1)
    steps = [int(np.gcd.reduce(ticks[:100])) for ticks in files if len(ticks) > 5]
    return max((grain for grain in (1000, 60_000) for step in steps if step % grain == 0), default=1)
