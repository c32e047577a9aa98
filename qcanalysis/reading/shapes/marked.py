"""Rows that a label marks as no new production: retests, plans, cancelled entries and other kinds of booking.

The same words have innocent meanings too. So such rows are set aside only where the rest of the table bears the label
out. Otherwise the user is asked.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from qcanalysis.reading.cells.labels import having
from qcanalysis.reading.cells.numbers import parse_attempt
from qcanalysis.reading.columns import Column
from qcanalysis.reading.rows import groups
from qcanalysis.reading.shapes.unsure import should_count
from qcanalysis.reading.source import ReadOptions, RowKind
from qcanalysis.reading.table import Table
from qcanalysis.reading.vocabulary import EXACT, VALUES, booked_as, is_bad, is_other_booking, is_retest, meanings, plain

_REASONS: dict[RowKind, str] = {
    "retests": "Retest of units already counted",
    "planned": "Plan or target",
    "cancelled": "Marked as cancelled or deleted",
    "bookings": "Neither good nor defective units",
}
_MARKS = 8  # different values. A column with more names things, and does not sort the rows
_LEEWAY = 1.2  # some of the units retested failed before the file begins
_HABIT = 3  # rows. Fewer may fit a pattern by chance

Mask = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class _Marked:
    kind: RowKind
    heading: str
    rows: Mask
    borne_out: bool


def find_marked(table: Table, inspected: NDArray, defective: NDArray, options: ReadOptions) -> list[tuple[str, Mask]]:
    """The rows to set aside in a table of counts, by reason."""
    found = [*_retests(table, inspected, defective), *_other_bookings(table, options)]
    for column in _marking_columns(table):
        found += [
            *_plans(table, column, inspected),
            *_reworked(table, column, inspected, defective),
            *_cancelled(table, column, inspected),
        ]
    with_counts = (inspected > 0) | (defective > 0)
    matter = [each for each in found if each.borne_out or (each.rows & with_counts).any()]
    return _settled(matter, table, options)


def find_marked_tests(table: Table, failed: Mask, options: ReadOptions) -> list[tuple[str, Mask]]:
    """The same for a log. Where it has serial numbers, these tell the retests."""
    ones = np.broadcast_to(1, len(table))
    flags = [column for column in _marking_columns(table) if column.has_word("deleted")]
    found = [marked for column in flags for marked in _cancelled(table, column, ones)]
    if "unit" not in table.roles and table.plan.row == "test":
        found += _retests(table, ones, failed)
    return _settled(found, table, options)


def _settled(found: Iterable[_Marked], table: Table, options: ReadOptions) -> list[tuple[str, Mask]]:
    """A label that every row has marks nothing. The user's answer overrules the evidence."""
    skips = []
    for marked in found:
        if marked.rows.all() or not marked.rows.any():
            continue
        labels = table.labels_under(marked.heading)
        label = labels.names[labels.codes[marked.rows.argmax()]]
        reason = f'Some rows have "{label}" in the column "{marked.heading}".'
        settled = marked.borne_out and marked.kind not in dict(options.count_rows)
        if settled or not should_count(marked.kind, reason, options):
            skips.append((_REASONS[marked.kind], marked.rows))
    return skips


def _plans(table: Table, column: Column, inspected: NDArray) -> Iterator[_Marked]:
    """Plan beside Actual. Among other names it may be a customer, unless it is a status or its size never changes."""
    labels = {*map(plain, column.distinct)}
    if not labels & VALUES["planned"]:
        return
    rows = _saying(table, column, VALUES["planned"])
    only_these = labels <= VALUES["planned"] | VALUES["actual"] and bool(labels & VALUES["actual"])
    sizes, other_sizes = ({*inspected[chosen & (inspected > 0)].tolist()} for chosen in (rows, ~rows))
    fixed = np.count_nonzero(rows) >= _HABIT and len(sizes) == 1 and len(other_sizes) > _HABIT
    if only_these or fixed or column.is_headed("result") or labels & {"actual", "actuals"}:
        yield _Marked("planned", column.heading, rows, only_these)


def _reworked(table: Table, column: Column, inspected: NDArray, defective: NDArray) -> Iterator[_Marked]:
    """Small rows labelled Rework may inspect the failed units again."""
    if VALUES["repaired"].isdisjoint(map(plain, column.distinct)):
        return
    rows = _saying(table, column, VALUES["repaired"])
    fits = np.nansum(defective[rows]) < np.nansum(inspected[rows]) <= _LEEWAY * np.nansum(defective)
    if fits and _look_like_retests(table, rows, inspected):
        yield _Marked("retests", column.heading, rows, borne_out=False)


def _cancelled(table: Table, column: Column, inspected: NDArray) -> Iterator[_Marked]:
    """A cancelled job may have made its units, whereas an entry was withdrawn if it was deleted or entered anew."""
    if column.has_word("cancelled") and {*column.words} - {"is", "flag"} <= VALUES["cancelled"]:
        is_flag = len(column.distinct) <= 2
        rows, words = _saying(table, column, VALUES["yes"] | {"1", "x"}) & is_flag, {*column.words}
    elif column.mentions("result") and not column.has_word("lots"):
        rows, words = _saying(table, column, VALUES["cancelled"]), {*map(plain, column.distinct)}
    else:
        return
    if rows.any():
        deleted = words & VALUES["cancelled"] <= VALUES["deleted"]
        yield _Marked("cancelled", column.heading, rows, deleted or _have_twins(table, rows, inspected))


def _have_twins(table: Table, rows: Mask, *alike: NDArray) -> bool:
    """Whether each of these rows has an unmarked one in its period, with the same values in `alike`."""
    if "time" not in table.roles:
        return False
    key = groups(table.labels("time").codes, *alike)
    return bool(np.isin(key[rows], key[~rows]).all())


def _other_bookings(table: Table, options: ReadOptions) -> Iterator[_Marked]:
    """Shipped or Downtime, beside Good and Scrap. Where no label is a plain Scrap, it may be a reason for scrap."""
    if "result" not in table.roles:
        return
    kinds = table.labels("result")
    others = {name for name in kinds.names if is_other_booking(name) and not booked_as(name, options.pass_values)}
    borne_out = any(map(is_bad, kinds.names)) and VALUES["scrap_too"].isdisjoint(map(plain, others))
    yield _Marked("bookings", table.roles["result"], having(kinds, others.__contains__), borne_out)


def _retests(table: Table, inspected: NDArray, defective: NDArray) -> Iterator[_Marked]:
    """The counts must fit the label: only failed units are retested, some pass, and a plant retests most of them."""
    for column in _marking_columns(table):
        says_retest = _retest_test(column)
        if not any(map(says_retest, column.distinct)):
            continue
        rows = having(table.labels_under(column.heading), says_retest)
        retested, failed_again = np.nansum(inspected[rows]), np.nansum(defective[rows])
        failed_first = np.nansum(defective[~rows])
        if failed_again >= retested:
            continue
        if retested <= _LEEWAY * (failed_first + failed_again):
            fits = retested >= failed_first / 2 and _look_like_retests(table, rows, inspected)
            if table.kind == "log" and not (column.exceeds(1) or any(map(_means_retest, column.distinct))):
                # A mere flag may mark the units that took a retry. Retests stand next to failures, in either order.
                fits = fits and max(np.roll(defective, step)[rows].mean() for step in (1, -1)) > 0.5
            yield _Marked("retests", column.heading, rows, fits)
            return
        if any(map(_spells_retest, column.distinct)):  # whole lots may be tested again
            yield _Marked("retests", column.heading, rows, borne_out=False)
            return


def _look_like_retests(table: Table, rows: Mask, inspected: NDArray) -> bool:
    """Retests are a habit, and a row of counts holds far fewer of them than of first tests."""
    first_tests = inspected[~rows & (inspected > 0)] if table.kind == "daily" else inspected[:0]
    small = not len(first_tests) or np.nanmedian(inspected[rows]) < np.median(first_tests) / 2
    return bool(small and np.count_nonzero(rows) >= _HABIT)


def _marking_columns(table: Table) -> list[Column]:
    taken = table.plan.headings - {table.roles.get("attempt"), table.roles.get("operation")}
    return [column for column in table.columns if column.heading not in taken and len(column.distinct) <= _MARKS]


def _saying(table: Table, column: Column, words: frozenset[str]) -> Mask:
    return having(table.labels_under(column.heading), lambda text: plain(text) in words)


def _retest_test(column: Column) -> Callable[[str], bool]:
    """The value "Retest" under any heading; or under "Attempt" or "Retest", a yes or any number but the first."""
    if column.score("attempt") < EXACT or column.words[-1].endswith("s"):  # "Retests" counts them
        beside_first_tests = any(plain(text) == "ft" or "first_test" in meanings(text) for text in column.distinct)
        return _means_retest if beside_first_tests else _spells_retest
    first = 1 if column.is_full and "0" not in column.distinct else 0
    return lambda text: plain(text) in VALUES["yes"] or is_retest(text) or (parse_attempt(text) or 0) > first


def _means_retest(text: str) -> bool:
    return meanings(re.sub(r"\d+", " ", text)).get("retest", 0) >= EXACT


def _spells_retest(text: str) -> bool:
    """RT is also a person's initials, the right-hand line, and room temperature."""
    return _means_retest(text) and not re.fullmatch(r"rt ?\d*", plain(text))
