"""Rows of counts that only add up other rows, found by their names or by their arithmetic."""

from collections.abc import Iterable, Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from qcanalysis.reading.cells.labels import BLANK, frequencies, having
from qcanalysis.reading.cells.timeline import Times
from qcanalysis.reading.ledger import TOTAL, Ledger
from qcanalysis.reading.records import Labels
from qcanalysis.reading.rows import Rows, groups
from qcanalysis.reading.table import Table
from qcanalysis.reading.vocabulary import VALUES, is_total, plain

_ROWS = 100_000  # a longer table is no report laid out for reading
_FEWEST = 4  # rows that equal a sum. Fewer may do so by chance
_MOST = 0.8  # of the defects are in the subtotals, if these run all through
_SHORT = 0.25  # of the periods. True totals fall short of their rows less often, through slips
_ONE_ROW = 1.5  # times the usual size, at most. A sum of several rows is larger
_MOSTLY_BLANK = 0.7  # of the rows
_NEARLY_ALL = 0.9  # of the periods or units; a line's row may be missing or corrected


def find_totals(table: Table, rows: Rows, times: Times) -> NDArray[np.bool_]:
    """Among all the rows of a table of daily counts."""
    types = [rows.labels[role] for role in ("defect_type", "result") if role in rows.labels]
    names = [*rows.attributes.values(), *types]
    if times.faults:  # a mostly blank column is a side table or a margin note, and says nothing of a dated row
        names = [labels for labels in names if having(labels, BLANK.__eq__).mean() < _MOSTLY_BLANK]
        unnamed = times.faults[0].rows
    else:
        names.append(table.labels_under(table.cells.column_names[0]))
        unnamed = np.arange(len(table)) == len(table) - 1
    counts = {name: rows.numbers[name] for name in ("inspected", "defective")}
    stated = counts if {"inspected", "good"} & {*table.roles} else {"": counts["defective"]}
    totals = labelled_totals(names, len(table))
    if "time" in table.roles and "rate" not in table.roles and _FEWEST <= totals.sum() < len(table):
        totals &= unnamed | ~_only_called_total(rows, table.labels("time").codes, totals)
    totals |= unlabelled_total(stated, unnamed)
    for labels in types:
        totals |= having(labels, lambda name: plain(name) in VALUES["all"])
    return totals | _subtotals(table, rows, times, *(np.where(totals, 0, values) for values in counts.values()))


def labelled_totals(columns: Iterable[Labels], rows: int) -> NDArray[np.bool_]:
    """Rows labelled "Total", or "Line 2 Total" where there is a Line 2."""
    totals = np.zeros(rows, bool)
    for labels in columns:
        names = {plain(name) for name in labels.names}
        found = {name for name in labels.names if is_total(plain(name)) or _is_subtotal(plain(name), names)}
        if found and len(names) > 1:
            totals |= having(labels, found.__contains__)
    return totals


def _only_called_total(rows: Rows, period: NDArray, totals: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """A customer or product called Total often has fewer defects than the rows beside it, or alone is no larger."""
    called = np.any([having(labels, lambda name: plain(name) == "total") for labels in rows.attributes.values()], 0)
    size, bad = rows.numbers["inspected"], rows.numbers["defective"]
    own, others = (np.bincount(period, np.nan_to_num(bad) * chosen)[period] for chosen in (totals, ~totals))
    alone = np.bincount(period, ~totals)[period] == 0
    largest = _ONE_ROW * np.median(np.nan_to_num(size[~totals]))
    telling = called & (bad >= 0) & (alone | (own + others > 0))
    too_small = telling & np.where(alone, (size > 0) & (size <= largest), own < _NEARLY_ALL * others)
    return called & (len(np.unique(period[too_small])) >= max(_FEWEST, _SHORT * len(np.unique(period[telling]))))


def _is_subtotal(name: str, names: set[str]) -> bool:
    if " " not in name or VALUES["total"].isdisjoint(name.split()):
        return False
    others = (
        other for word in VALUES["total"] for other in (name.removesuffix(f" {word}"), name.removeprefix(f"{word} "))
    )
    return any(other != name and other in names for other in others)


def unlabelled_total(counts: Mapping[str, NDArray], unnamed: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """A row with no date or name whose every count is the sum of the other rows'."""
    sums = [(2 * values == np.nansum(values)) | np.isnan(values) for values in counts.values()]
    some = np.logical_or.reduce([values > 0 for values in counts.values()])
    return unnamed & np.logical_and.reduce(sums) & some & (len(unnamed) >= _FEWEST)


def _subtotals(table: Table, rows: Rows, times: Times, inspected: NDArray, defective: NDArray) -> NDArray[np.bool_]:
    undated = np.zeros(len(table), bool)
    if times.faults:
        undated = times.faults[0].rows
        if not undated.any() and len(table.column("time").unique()) == len(table):  # one row a period
            return undated
        is_text = not pa.types.is_timestamp(table.column("time").type)
        if rows.attributes and is_text:  # a blank date may have been filled down
            blanks = [having(labels, BLANK.__eq__) for labels in rows.attributes.values()]
            undated = undated | np.logical_and.reduce([pc.equal(table.column("time"), "").to_numpy(), *blanks])
    return _find_subtotals(inspected, defective, undated, rows.attributes.values())


def _find_subtotals(
    inspected: NDArray, defective: NDArray, undated: NDArray[np.bool_], attributes: Iterable[Labels]
) -> NDArray[np.bool_]:
    """A row may equal a sum by chance. It is a total if it has no date of its own, or if such rows run all through."""
    inspected, defective = np.nan_to_num(inspected), np.nan_to_num(defective)
    sizes = inspected[inspected > 0]
    if not 2 < len(sizes) <= _ROWS or sizes.max() < 2 * sizes.min():
        return np.zeros(len(inspected), bool)
    below = _sums_of_rows_above(inspected, defective)
    above = _sums_of_rows_above(inspected[::-1], defective[::-1])[::-1]
    is_new = np.diff(inspected, prepend=0) != 0  # a run of equal rows matches one sum again and again
    for sums in (below, above):
        hold_most = defective[sums].sum() > _MOST * defective[~sums].sum()
        if hold_most and np.count_nonzero(defective[sums & is_new]) >= _FEWEST:
            return _with_those_alike(sums, attributes)
    return below & undated


def _sums_of_rows_above(inspected: NDArray, defective: NDArray) -> NDArray[np.bool_]:
    """The rows that equal the sum of the two or more rows before them, other such rows aside."""
    sums = np.zeros(len(inspected), bool)
    units = defects = 0.0
    rows_at = {(units, defects): 0}  # how many rows had been added when the running sums stood there
    for row, (size, count) in enumerate(zip(inspected.tolist(), defective.tolist(), strict=True)):
        if rows_at.get((units - size, defects - count), len(rows_at)) < len(rows_at) - 2:
            sums[row] = True
        else:
            units, defects = units + size, defects + count
            rows_at.setdefault((units, defects), len(rows_at))
    return sums


def _with_those_alike(sums: NDArray[np.bool_], attributes: Iterable[Labels]) -> NDArray[np.bool_]:
    """The total of a day with one shift adds up nothing, but is labelled like the other totals."""
    alike = [(frequencies(labels.take(sums)) > _MOST * frequencies(labels))[labels.codes] for labels in attributes]
    return np.logical_or.reduce([sums, *alike])


def without_overall(rows: Rows, ledger: Ledger) -> Rows:
    """A row for "All" lines beside each line's own is a total."""
    for heading in rows.attributes:
        overall = having(rows.attributes[heading], lambda name: plain(name) in VALUES["all"])
        if overall.any():
            rows = rows.without(_covering_others(rows, heading, overall), TOTAL, ledger)
        counts = rows.numbers["inspected"], rows.numbers["defective"]
        rows = rows.without(_find_overall(rows.time.ticks, rows.attributes[heading], *counts), TOTAL, ledger)
    return rows


def _covering_others(rows: Rows, heading: str, overall: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Those that share a period with other rows, if most are large enough to hold them. An overall is a garment too."""
    beside = overall & np.isin(rows.time.ticks, rows.time.ticks[~overall])
    amount = rows.numbers["inspected" if rows.numbers["inspected"].any() else "defective"]
    other_labels = [labels.codes for name, labels in rows.attributes.items() if name != heading]
    covers = np.zeros(len(rows), bool)
    for key in (groups(rows.time.ticks), groups(rows.time.ticks, *other_labels)):
        own, others = (np.bincount(key, amount * chosen)[key] for chosen in (overall, ~overall))
        covers |= (others > 0) & (own >= _NEARLY_ALL * others)
    return beside & (2 * np.count_nonzero(covers & beside) >= np.count_nonzero(beside))


def _find_overall(period: NDArray, labels: Labels, inspected: NDArray, defective: NDArray) -> NDArray[np.bool_]:
    """The rows of a "line" or "shift" that, period after period, has the sum of the others' counts."""
    if not 2 < len(labels.names) <= len(period) / _FEWEST or len(period) > _ROWS:
        return np.zeros(len(period), bool)
    period = np.unique(period, return_inverse=True)[1]
    units, defects = np.bincount(period, inspected)[period], np.bincount(period, defective)[period]
    half = (2 * inspected == units) & (2 * defective == defects)
    telling = frequencies(labels.take(defects > 0))
    sums = frequencies(labels.take(half & (defects > 0)))
    overall = (sums > _FEWEST) & (sums > _NEARLY_ALL * telling)
    return overall[labels.codes] & half & (np.count_nonzero(overall) == 1)
