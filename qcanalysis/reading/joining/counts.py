"""Counts from several files."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from qcanalysis.reading.ledger import OVERLAP, Ledger
from qcanalysis.reading.rows import Rows, groups, occurrence


def in_another_file(same: NDArray, files: NDArray) -> NDArray[np.bool_]:
    """Marks rows so that each counts as often as it does in the one file that has it most."""
    return occurrence(same, occurrence(same, files)) > 0


def without_overlap(rows: Rows, ledger: Ledger) -> Rows:
    """Counts from several files. Where files cover the same ground and agree, they overlap; otherwise they add up."""
    if rows.files[0] == rows.files[-1]:
        return rows
    keys, counts = _keys_and_counts(rows)
    key = groups(*keys)
    again = in_another_file(key, rows.files)
    copies = in_another_file(groups(key, *counts), rows.files)
    if not again.any():
        return rows
    at_the_edges = again.sum() < np.unique(rows.files, return_counts=True)[1].mean() / 4 * (
        len(np.unique(rows.files)) - 1
    )
    if copies.sum() < 0.8 * again.sum() and not (at_the_edges and rows.time.kind == "dates"):
        ledger.remarks.append("The files give different counts for the same rows, so they were added together.")
        return rows
    return rows.without(_outdone(key, rows.files, counts[0]), OVERLAP, ledger)


def _outdone(key: NDArray, files: NDArray, size: NDArray) -> NDArray[np.bool_]:
    """For each key, the file with the largest count speaks: an earlier export may have caught half a day."""
    share = groups(key, files)
    best = np.lexsort((files, np.bincount(share, size)[share], key))
    winner = np.empty(key.max() + 1, files.dtype)
    winner[key[best]] = files[best]
    return files != winner[key]


def _keys_and_counts(rows: Rows) -> tuple[Sequence[NDArray], Sequence[NDArray]]:
    labels = [
        *rows.shared_attributes(),
        *(rows.labels[role] for role in ("mode", "defect_type") if role in rows.labels),
    ]
    codes = [each.codes for each in labels]
    if "count" in rows.numbers:
        return [rows.numbers["attempt"], *codes], [rows.numbers["count"]]
    period = occurrence(rows.files) if rows.untimed else rows.time.ticks
    return [period, *codes], [np.abs(rows.numbers["inspected"]), rows.numbers["defective"]]
