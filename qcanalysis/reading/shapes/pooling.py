"""Putting defects together with the units among which they were found."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from qcanalysis.reading import limits
from qcanalysis.reading.cells.labels import BLANK, having
from qcanalysis.reading.errors import InputError
from qcanalysis.reading.ledger import Ledger
from qcanalysis.reading.records import DAY, Labels
from qcanalysis.reading.rows import Rows, groups
from qcanalysis.reading.vocabulary import names_samples

UNSIZED = "No number inspected"
SOME = 0.1  # of the rows. If fewer share their labels with the others, the column tells the two kinds apart
_ALL_BUT_SLIPS = 0.98  # of the defects


def pool(rows: Rows, ledger: Ledger, across_files: bool = False) -> Rows:
    """One row for each period and set of labels. A row with nothing inspected belongs to the units of another."""
    files = np.zeros(len(rows), np.int8) if across_files else rows.files
    if _strays(rows, _key(rows, files)).any():
        rows = _coarsened(rows, files)
    key = _key(rows, files)
    strays = _strays(rows, key)
    _refuse_many(rows, strays, ledger)
    return merge(rows.without(strays, UNSIZED, ledger), key[~strays], ledger)


def merge(rows: Rows, key: NDArray, ledger: Ledger) -> Rows:
    """The rows of each key as one, in the place of the first. Their numbers add up."""
    if not len(rows):
        raise ledger.nothing_left()
    first, group = np.unique(key, return_index=True, return_inverse=True)[1:]
    ledger.merge(rows.ids, rows.ids[first][group])
    numbers = {name: np.bincount(group, values).astype(np.int64) for name, values in rows.numbers.items()}
    notes = {role: _first_written(labels, group, first) for role, labels in rows.labels.items() if role == "note"}
    return replace(rows.take(first), numbers=numbers, labels=notes).take(np.argsort(first))


def by_day(rows: Rows) -> Rows:
    if rows.time.kind != "dates":
        return rows
    return replace(rows, time=replace(rows.time, ticks=rows.time.ticks // DAY * DAY))


def share_among(labels: Labels, rows: NDArray[np.bool_], others: NDArray[np.bool_]) -> float:
    """Of these rows, the share whose label is also on one of the others."""
    return float(np.isin(labels.codes[rows], labels.codes[others]).mean()) if rows.any() else 1.0


def _key(rows: Rows, files: NDArray) -> NDArray:
    return groups(files, rows.time.ticks, *(labels.codes for labels in rows.attributes.values()))


def _strays(rows: Rows, key: NDArray) -> NDArray[np.bool_]:
    """The rows whose key has no units inspected."""
    return np.bincount(key, rows.numbers["inspected"])[key] == 0


def _coarsened(rows: Rows, files: NDArray) -> Rows:
    """With only the times and labels by which defects can be matched to units."""
    matched = replace(rows, attributes={})
    if _strays(matched, _key(matched, files)).any():
        matched = by_day(matched)
    unsized = rows.numbers["inspected"] == 0
    for heading, labels in sorted(rows.attributes.items(), key=lambda item: len(item[1].names)):
        finer = replace(matched, attributes={**matched.attributes, heading: labels})
        loses_none = _strays(finer, _key(finer, files)).sum() == _strays(matched, _key(matched, files)).sum()
        # Defects from a line whose units are missing must not be laid on the other lines.
        some_lack_units = SOME < share_among(labels, unsized & ~having(labels, BLANK.__eq__), ~unsized) < _ALL_BUT_SLIPS
        if loses_none or (some_lack_units and names_samples(heading) and _lasts(labels, matched)):
            matched = finer
    return matched


def _lasts(labels: Labels, rows: Rows) -> bool:
    """As a line does, and an order does not: each value is there in most periods."""
    periods, values = len(np.unique(rows.time.ticks)), len(np.unique(labels.codes))
    return groups(rows.time.ticks, labels.codes).max() + 1 > periods * values / 2


def _refuse_many(rows: Rows, strays: NDArray[np.bool_], ledger: Ledger) -> None:
    """Defects from before or after all the units only show that one export is the longer."""
    ticks, defective = rows.time.ticks, rows.numbers["defective"]
    if strays.all():
        return
    among = strays & (ticks >= ticks[~strays].min()) & (ticks <= ticks[~strays].max())
    if defective[among].sum() > limits.UNUSABLE_SHARE * defective.sum():
        raise InputError(
            f"No units inspected were found for the defects in {ledger.name_row(rows.ids[among.argmax()])}. That goes "
            f"for {defective[among].sum():,} of {defective.sum():,} defects. Give the units for those dates and lines."
        )


def _first_written(labels: Labels, group: NDArray, first: NDArray) -> Labels:
    codes, written = labels.codes[first], np.flatnonzero(~having(labels, BLANK.__eq__))[::-1]
    codes[group[written]] = labels.codes[written]
    return Labels(codes, labels.names)
