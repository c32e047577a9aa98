"""The last rows of a spreadsheet that was laid out in advance: a plan or a formula gives units, but no result is in."""

from collections.abc import Iterator
from datetime import date, timedelta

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
_NO_COINCIDENCE = 1e-6  # and have no defects either. So small because every morning is another try
_UNLIKELY = 1e-4  # the chance of no defects alone, where the rows are suspect for another reason
_LATELY = 10  # periods, whose rate counts too, as it may have moved before the rows in doubt
_ROUND = 10  # plans are multiples of this
_PERIODS_A_YEAR = (12, 52, 53)  # months or weeks
_LOT = 10  # units a row. Fewer may well all be defective

Mask = NDArray[np.bool_]


def without_unfilled(table: Table, rows: Rows, options: ReadOptions, ledger: Ledger) -> Rows:
    """Asks first, as defects may really have stopped, or whole lots have failed."""
    if len(table) > _KEPT_BY_HAND or table.plan.row == "output":
        return rows
    inspected, defective = rows.numbers["inspected"], rows.numbers["defective"]
    places = rows.ids - (ledger.next_id - len(table))
    sheets = np.searchsorted(table.starts, places, "right") - 1
    sources = np.array([sheet.origin.place for sheet in table.sheets])[sheets]
    for outcome, empty in (("defects", defective == 0), ("good units", defective == inspected)):
        tails = _after_last_entry(rows.time.ticks, sources, empty)
        if not tails.any():
            continue
        signs, may_be_plan = list(_signs(table, rows, places)), _may_hold_a_plan(table)
        unfilled = np.zeros(len(rows), bool)
        for file in np.unique(rows.files[tails]):
            unfilled |= _laid_out_in_advance(rows, tails & (rows.files == file), ~tails, signs, may_be_plan)
        if not unfilled.any():
            continue
        unfilled |= _rest_of_last_period(rows, empty, unfilled)
        first = ledger.name_row(rows.ids[unfilled.argmax()])
        reason = f"From {first} on, the rows have units but no {outcome}, and look as if laid out in advance."
        if not should_count("unfilled", reason, options):
            return rows.without(unfilled, UNFILLED, ledger)
    return rows


def _may_hold_a_plan(table: Table) -> bool:
    """Output is planned ahead, whereas "Inspected" is written down afterwards."""
    return "produced" in table.meanings("inspected") if "inspected" in table.roles else "good" in table.roles


def _rest_of_last_period(rows: Rows, empty: Mask, unfilled: Mask) -> Mask:
    """Today's later shifts, which have the planned size too."""
    ticks, size = rows.time.ticks, rows.numbers["inspected"]
    last = ticks == ticks[~empty].max()
    return last & empty & np.isin(size, size[unfilled]) & (rows.ids > rows.ids[last & ~empty].max())


def _after_last_entry(ticks: NDArray, sources: NDArray, empty: Mask) -> Mask:
    """The rows after the last period with a result in their file. A file with none may be of a line without defects."""
    last = np.full(sources.max(initial=0) + 1, -1)
    np.maximum.at(last, sources[~empty], ticks[~empty])
    return (ticks > last[sources]) & (last[sources] >= 0)


def _signs(table: Table, rows: Rows, places: NDArray) -> Iterator[Mask]:
    """Each marks rows: with a round size, with the size of another period, or with a blank in some column."""
    size = rows.numbers["inspected"]
    yield size % _ROUND == 0
    period = groups(rows.time.ticks)
    span = period.max() + 2
    key = size * span + period
    yield np.isin(key + 1, key) | np.isin(key - 1, key)
    for heading in table.cells.column_names:
        yield having(table.labels_under(heading), lambda text: not text)[places]


def _laid_out_in_advance(rows: Rows, tail: Mask, real: Mask, signs: list[Mask], may_be_plan: bool) -> Mask:
    """The longest end of the tail that differs from the real rows by more than chance."""
    ticks = rows.time.ticks
    to_come = tail & _are_still_to_come(rows, real)
    found = [to_come]
    flawless = real & (rows.numbers["defective"] == 0)  # a column such as "Main defect" is blank on these too
    for sign in signs:
        end = tail & (ticks > ticks[tail & ~sign].max(initial=-1))
        usual = max((sign[real].sum() + 1) / (real.sum() + 1), sign[flawless].sum() / (flawless.sum() + 1))
        chance = usual ** (np.count_nonzero(end) - 1)  # the first row may only be the one that the next repeats
        if chance < _UNUSUAL and chance * _chance_of_no_result(rows, end, real) < _NO_COINCIDENCE:
            found.append(end)
    longest = max(found, key=np.count_nonzero)
    chance = _chance_of_no_result(rows, tail & ~longest, real)
    if len(np.unique(ticks[tail])) == 1 or chance >= _UNLIKELY:
        return longest
    if rows.numbers["defective"][tail].any():
        suspect = np.median(rows.numbers["inspected"][tail]) >= _LOT
    else:  # honest exports end with the month too, so that counts for less
        suspect = may_be_plan or to_come.any() or (chance < _NO_COINCIDENCE and _fills_the_calendar(rows, tail))
    return tail if suspect else longest


def _chance_of_no_result(rows: Rows, chosen: Mask, real: Mask) -> float:
    """That real rows would have no defects, or no good units, as these do. Where defects come in clumps, many have."""
    inspected, defective = rows.numbers["inspected"], rows.numbers["defective"]
    lately = real & (rows.time.ticks >= np.unique(rows.time.ticks[real])[-_LATELY:][0])
    rates, units = [defective[part].sum() / inspected[part].sum() for part in (real, lately)], inspected[chosen].sum()
    if defective[chosen].any():
        by_unit, alike = min(max(rates), 1) ** units, defective == inspected
    else:
        by_unit, alike = np.exp(-min(rates) * units), defective == 0
    return float(max(by_unit, alike[real].mean() ** np.count_nonzero(chosen)))


def _are_still_to_come(rows: Rows, real: Mask) -> Mask:
    """Dates after today say nothing if real rows have them too."""
    tomorrow = np.datetime64(date.today(), "ms").astype(np.int64) + DAY
    later = (rows.time.ticks >= tomorrow) & (rows.time.kind == "dates")
    return later & ~(later & real).any()


def _fills_the_calendar(rows: Rows, tail: Mask) -> bool:
    """Whether the rows repeat their sizes up to the end of a month or a year, as a template's do."""
    sizes = rows.numbers["inspected"][tail]
    if len(np.unique(sizes)) > len(sizes) / 2:
        return False
    last = int(rows.time.ticks[tail].max())
    if rows.time.kind != "dates":
        return bool(rows.time.names) and last + 1 in _PERIODS_A_YEAR
    day = np.datetime64(last, "ms").item()
    return (day + timedelta(days=1)).day == 1 or (day.month, day.day) == (12, 1)
