"""A second look at what a log's histories were keyed on. A missed serial or operation would give wrong yields."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from qcanalysis.reading.columns import Column
from qcanalysis.reading.errors import InputError, Question
from qcanalysis.reading.files.sheet import Sheet
from qcanalysis.reading.records import PASSED, AttemptLog
from qcanalysis.reading.roles.plan import UNUSED, Plan

_CANDIDATES = 8
_ROWS = 500_000  # enough to tell
_FEWEST = 3


def find_missed_serials(
    sheets: Sequence[Sheet], columns: Sequence[Column], plan: Plan, rows: NDArray, failed: NDArray[np.bool_]
) -> str | None:
    """Whatever its heading, a column whose values come back after a failure, and seldom after a pass, names units.

    `rows` are the usable rows' places in the sheets, and `failed` tells their results.
    """
    free = [column for column in columns if column.heading not in plan.roles.values() and _could_name_units(column)]
    if not free or np.count_nonzero(failed) < _FEWEST:
        return None
    headings = [column.heading for column in sorted(free, key=lambda c: (-c.score("unit"), -c.variety))[:_CANDIDATES]]
    cells = pa.concat_tables(sheet.load(headings).columns for sheet in sheets)
    step = len(rows) // _ROWS + 1
    for heading in headings:
        codes = cells[heading].take(rows).dictionary_encode().combine_chunks().indices.to_numpy()
        if _returns_after_failing(codes[codes % step == 0], failed[codes % step == 0]):
            return heading
    return None


def _could_name_units(column: Column) -> bool:
    period = column.score("time") and (column.is_whole or column.variety < 0.5)  # "Tag" is also German for day
    named_otherwise = (period or column.score("mode", "note", "unrelated", "station")) and not column.score("unit")
    plausible = column.is_text or (column.is_whole and not column.is_dates)
    return column.is_full and column.variety > 0.1 and plausible and not named_otherwise


def _returns_after_failing(codes: NDArray, failed: NDArray[np.bool_]) -> bool:
    rows, failures = np.bincount(codes), np.bincount(codes, failed)
    again, bad, good = rows > 1, failures > 0, (failures == 0) & (rows > 0)
    if np.count_nonzero(again & bad) < _FEWEST or np.count_nonzero(good) < _FEWEST:
        return False
    one_pass_each = np.mean((rows - failures)[bad] <= 1) > 0.8
    return bool(one_pass_each and again[bad].mean() > 0.1 + 5 * again[good].mean())


def has_false_operations(log: AttemptLog) -> bool:
    """Units move to the next operation by passing. A column that changes only after failures names the retests."""
    if not log.operation or log.unit is None or log.serials is None:
        return False
    moves = len(log.unit) - len(log.serials)
    if not 2 * _FEWEST <= moves <= 1.2 * np.count_nonzero(log.mode.codes != PASSED):
        return False
    passes = np.bincount(log.unit, log.mode.codes[log.starts[1:] - 1] == PASSED)
    return bool(np.mean(passes[np.bincount(log.unit) > 1] > 1) < 0.1 and np.mean(passes == 1) > 0.5)


def ask_about_operations(log: AttemptLog) -> None:
    """Units that pass and then always move on to another value of some column are going through operations."""
    units = len(log.starts) - 1
    if log.operation or len(log.mode.codes) < 1.5 * units:
        return
    follows_pass = np.r_[False, log.mode.codes[:-1] == PASSED]
    follows_pass[log.starts[:-1]] = False
    rows = np.flatnonzero(follows_pass)
    if len(rows) < max(20, units / 2):
        return
    moving = [name for name, c in log.attributes.items() if np.mean(c.codes[rows] != c.codes[rows - 1]) > 0.95]
    moving = [name for name in moving if len(log.attributes[name].names) < units / 4]
    if moving:
        choices = [(f"Yes, {name} names the operation", (("operation", name),)) for name in moving[:8]]
        choices.append(("No, these are retests", (("operation", UNUSED),)))
        raise InputError(
            f'Most units are tested again after passing, with another value of "{moving[0]}". If these are different '
            "operations they are not retests: say which column is the operation, or that there is none.",
            Question("columns", "Do the units go through several operations?", tuple(choices)),
        )
