"""Rows that a label marks as no new production: retests, plans, cancelled entries and other kinds of booking."""

import re
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from qcanalysis.reading.cells.labels import having
from qcanalysis.reading.cells.numbers import parse_attempt
from qcanalysis.reading.columns import Column
from qcanalysis.reading.table import Table
from qcanalysis.reading.vocabulary import EXACT, VALUES, is_other_booking, meanings, plain

RETEST = "Retest of units already counted"
PLANNED = "Plan or target"
CANCELLED = "Marked as cancelled or deleted"
OTHER_BOOKING = "Neither good nor defective units"
_MARKS = 8  # different values. A column with more names things, and does not sort the rows
_LEEWAY = 1.2  # some of the units retested failed before the file begins


def find_marked(table: Table, inspected: NDArray, defective: NDArray) -> list[tuple[str, NDArray[np.bool_]]]:
    """In a table of counts, by reason."""
    marked = [(RETEST, find_retests(table, inspected, defective))]
    if "result" in table.roles:
        marked.append((OTHER_BOOKING, having(table.labels("result"), is_other_booking)))
    for column in _marking_columns(table):
        labels = {*map(plain, column.distinct)}
        if labels & VALUES["planned"] and labels & VALUES["actual"]:
            marked.append((PLANNED, _saying(table, column, VALUES["planned"])))
        if column.mentions("result") and not column.has_word("lots"):  # a cancelled order may have made some units
            marked.append((CANCELLED, _saying(table, column, VALUES["cancelled"])))
        if {*column.words} - {"is", "flag"} <= VALUES["cancelled"] and column.has_word("cancelled"):
            marked.append((CANCELLED, _saying(table, column, VALUES["yes"] | {"1", "x"}) & (len(labels) <= 2)))
    return marked


def find_retests(table: Table, inspected: NDArray, defective: NDArray) -> NDArray[np.bool_]:
    """Where no serial numbers tell. The counts must fit the label: only failed units are retested, and some pass."""
    for column in _marking_columns(table):
        says_retest = _retest_test(column)
        if not any(map(says_retest, column.distinct)):
            continue
        rows = having(table.labels_under(column.heading), says_retest)
        retested, failed_again = np.nansum(inspected[rows]), np.nansum(defective[rows])
        if failed_again < retested <= _LEEWAY * (np.nansum(defective[~rows]) + failed_again):
            return rows
    return np.zeros(len(table), bool)


def _marking_columns(table: Table) -> list[Column]:
    taken = table.plan.headings - {table.roles.get("attempt"), table.roles.get("operation")}
    return [column for column in table.columns if column.heading not in taken and len(column.distinct) <= _MARKS]


def _saying(table: Table, column: Column, words: frozenset[str]) -> NDArray[np.bool_]:
    return having(table.labels_under(column.heading), lambda text: plain(text) in words)


def _retest_test(column: Column) -> Callable[[str], bool]:
    """The value "Retest" under any heading; or under "Attempt" or "Retest", a yes or any number but the first."""
    if column.score("attempt") < EXACT or column.words[-1].endswith("s"):  # "Retests" counts them
        return lambda text: meanings(re.sub(r"\d+", " ", text)).get("retest", 0) >= EXACT
    first = 1 if column.is_full and "0" not in column.distinct else 0
    return lambda text: plain(text) in VALUES["yes"] or "retest" in meanings(text) or (parse_attempt(text) or 0) > first
