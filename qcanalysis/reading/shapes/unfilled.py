"""The last rows of a spreadsheet that was laid out in advance: a plan or a formula gives units, but no result is in."""

from collections.abc import Iterator
from datetime import date

import numpy as np
from numpy.typing import NDArray

from qcanalysis.reading.cells.labels import having
from qcanalysis.reading.ledger import Ledger
from qcanalysis.reading.records import DAY
from qcanalysis.reading.rows import Rows, groups
from qcanalysis.reading.shapes.unsure import should_count
from qcanalysis.reading.source import ReadOptions
from qcanalysis.reading.table import Table

UNFILLED = "Not filled in yet"
_KEPT_BY_HAND = 100_000  # rows. A longer table comes from a database, which has no rows in advance
_UNUSUAL = 0.01  # the chance that real rows would all show a sign of being laid out in advance
_UNLIKELY = 1e-4  # the chance that they would, and have no defects either
_ROUND = 10  # plans are multiples of this
_LOT = 10  # units a row. Fewer may well all be defective

Mask = NDArray[np.bool_]


def without_unfilled(table: Table, rows: Rows, options: ReadOptions, ledger: Ledger) -> Rows:
    """Asks first, as defects may really have stopped, or whole lots have failed."""
    if len(table) > _KEPT_BY_HAND or table.plan.row == "output":
        return rows
    inspected, defective = rows.numbers["inspected"], rows.numbers["defective"]
    for outcome, empty in (("defects", defective == 0), ("good units", defective == inspected)):
        tails = _after_last_entry(rows, empty)
        if not tails.any():
            continue
        signs = list(_signs(table, rows, ledger))
        unfilled = np.zeros(len(rows), bool)
        for file in np.unique(rows.files[tails]):
            unfilled |= _laid_out_in_advance(rows, tails & (rows.files == file), ~tails, signs)
        if not unfilled.any():
            continue
        first = ledger.name_row(rows.ids[unfilled.argmax()])
        reason = f"From {first} on, the rows have units but no {outcome}, and look as if laid out in advance."
        if not should_count("unfilled", reason, options):
            rows = rows.without(unfilled, UNFILLED, ledger)
            return without_unfilled(table, rows, options, ledger) if outcome == "good units" else rows
    return rows


def _after_last_entry(rows: Rows, empty: Mask) -> Mask:
    """The rows after the last period with a result in their file or, for a file with none, in any."""
    if empty.all() or not empty.any():
        return np.zeros(len(rows), bool)
    ticks, file = rows.time.ticks, groups(rows.files)
    last = np.full(file.max() + 1, -1)
    np.maximum.at(last, file[~empty], ticks[~empty])
    return ticks > np.where(last < 0, last.max(), last)[file]


def _signs(table: Table, rows: Rows, ledger: Ledger) -> Iterator[Mask]:
    """Each marks rows: with a round size, with the size of another period, or with a blank in some column."""
    size, places = rows.numbers["inspected"], rows.ids - (ledger.next_id - len(table))
    yield size % _ROUND == 0
    period = groups(rows.time.ticks)
    span = period.max() + 2
    key = size * span + period
    yield np.isin(key + 1, key) | np.isin(key - 1, key)
    for heading in table.cells.column_names:
        yield having(table.labels_under(heading), lambda text: not text)[places]


def _laid_out_in_advance(rows: Rows, tail: Mask, real: Mask, signs: list[Mask]) -> Mask:
    """The longest end of the tail that differs from the real rows by more than chance."""
    ticks, inspected, defective = rows.time.ticks, rows.numbers["inspected"], rows.numbers["defective"]
    none_good = defective[tail].any()
    rate = defective[real].sum() / inspected[real].sum()

    def chance_of_outcome(chosen: Mask) -> float:
        units = inspected[chosen].sum()
        return float(min(rate, 1) ** units if none_good else np.exp(-rate * units))

    found = [np.zeros(len(rows), bool)]
    for sign in signs:
        end = tail & (ticks > ticks[tail & ~sign].max(initial=-1))
        usual = (np.count_nonzero(sign[real]) + 1) / (np.count_nonzero(real) + 1)
        chance = usual ** np.count_nonzero(end)
        if chance < _UNUSUAL and chance * chance_of_outcome(end) < _UNLIKELY:
            found.append(end)
    lasts = len(np.unique(ticks[tail])) > 1
    to_come = tail & _are_still_to_come(rows, real)
    if none_good:
        suspect = np.median(inspected[tail]) >= _LOT and (lasts or to_come.any())
    else:
        suspect = to_come.any() or (lasts and _ends_with_the_month(rows, tail))
    surprising = suspect and chance_of_outcome(tail) < _UNLIKELY
    return max([*found, to_come, tail & surprising], key=np.count_nonzero)


def _are_still_to_come(rows: Rows, real: Mask) -> Mask:
    """Dates after today say nothing if real rows have them too."""
    tomorrow = np.datetime64(date.today(), "ms").astype(np.int64) + DAY
    later = (rows.time.ticks >= tomorrow) & (rows.time.kind == "dates")
    return later & ~(later & (rows.numbers["defective"] % rows.numbers["inspected"] > 0) & real).any()


def _ends_with_the_month(rows: Rows, tail: Mask) -> bool:
    next_day = np.datetime64(int(rows.time.ticks[tail].max()) + DAY, "ms")
    return rows.time.kind == "dates" and next_day.item().day == 1
