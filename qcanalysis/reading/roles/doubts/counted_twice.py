"""Signs that a reading counts the same units more than once."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from qcanalysis.reading.cells.serials import number_units
from qcanalysis.reading.column_kinds import could_name_units
from qcanalysis.reading.records import PASSED, AttemptLog, DailyCounts
from qcanalysis.reading.roles.counts.defects import possible_types
from qcanalysis.reading.roles.doubts.doubt import FEWEST, Doubt
from qcanalysis.reading.roles.draft import Draft
from qcanalysis.reading.roles.logs.measurements import units_in_blocks
from qcanalysis.reading.roles.plan import PLUS, Plan
from qcanalysis.reading.rows import groups
from qcanalysis.reading.shapes.modes import failing_rows
from qcanalysis.reading.table import Table

_ROWS_A_LOT = 1.5  # on average
_CANDIDATES = 8  # columns that are tried as serial numbers
_BEYOND_CHANCE = 3.5  # standard errors, as several columns are tried in both directions
_MOVES_A_FAILURE = 1.2  # at most, if units move only after failing; some failed before the log begins
_PASSING_SEVERAL = 0.1  # of the units that moved. If so many pass two operations, there is a route
_RETESTED = 0.1  # of the failures, at least, come back if the column names units
_LIKELY = 1.5  # times as often as passes come back: enough to ask
_CERTAIN = 4  # and enough to decide
_CARRIERS = 3  # such as lot, wafer and strip
_FAILURES_A_REASON = 8  # a column with more failures to each value names reasons, not units


def lot_on_several_rows(draft: Draft, daily: DailyCounts) -> Doubt | None:
    """A lot's size may stand on each of the days on which defects were found in it."""
    if not (draft.has("inspected") and draft["inspected"].has_word("lots")) or draft.chose("inspected"):
        return None
    for heading, lots in daily.attributes.items():
        if not draft.columns[heading].has_word("lots") or len(lots.codes) <= _ROWS_A_LOT * len(lots.names):
            continue
        one_size_each = groups(lots.codes, daily.inspected).max() + 1 == len(lots.names)
        if one_size_each and len(np.unique(daily.inspected)) > FEWEST:
            reason = f'Each "{heading}" has its whole size on several rows, so its units would count more than once.'
            return Doubt(f"{reason} Give each row its own units, or go on with these.", rules_out=True)
    return None


def sample_on_several_rows(plan: Plan, draft: Draft) -> Doubt | None:
    if plan.row != "sample" or not (types := possible_types(draft)):
        return None
    rival = replace(plan.changed(defect_type=[types[0].heading]), row="defect", guessed=True)
    return Doubt(f'Each period has the same number of units for every "{types[0].heading}".', [rival])


def retests_as_operations(plan: Plan, draft: Draft, log: AttemptLog) -> Doubt | None:
    """Units move to the next operation by passing. A column that changes only after failures names the retests."""
    if not log.operation or log.unit is None or log.serials is None or draft.chose("operation"):
        return None
    moves = len(log.unit) - len(log.serials)  # from one operation to another
    names_steps = draft["operation"].mentions("step")
    if not (1 if names_steps else FEWEST) <= moves <= _MOVES_A_FAILURE * np.count_nonzero(log.mode.codes != PASSED):
        return None
    operations_passed = np.bincount(log.unit, log.mode.codes[log.starts[1:] - 1] == PASSED)
    moved = np.bincount(log.unit) > 1
    if np.mean(operations_passed[moved] > 1) >= _PASSING_SEVERAL or np.mean(operations_passed == 1) <= 0.5:
        return None
    gives_modes = names_steps and draft.is_open("mode")  # as the step at which the test ended
    rival = plan.changed(mode=[log.operation]) if gives_modes else plan.changed(operation=())
    reason = f'The column "{log.operation}" is not the operation: it changes only after a failure.'
    return Doubt(reason, [rival], rules_out=True)


def retests_as_units(table: Table, draft: Draft, log: AttemptLog) -> Doubt | None:
    """In a log that shows no retests, whatever comes back after failures far more than after passes names units."""
    if log.has_retests or "unit" in draft.chosen or table.plan.row != "test":
        return None
    columns = sorted(filter(could_name_units, draft.free()), key=lambda column: -column.score("unit"))
    candidates = [*_positions(draft), *([column.heading] for column in columns[:_CANDIDATES])]
    if not candidates or np.count_nonzero(log.mode.codes != PASSED) < FEWEST:
        return None
    failed = failing_rows(table)
    for headings in candidates:
        after_failure, after_pass = _shares_coming_back(table.joined(headings), failed)
        if after_failure > _RETESTED + _LIKELY * after_pass:
            reason = f'The values of "{PLUS.join(headings)}" come back after failures, as serial numbers do.'
            is_certain = after_failure > _RETESTED + _CERTAIN * after_pass
            return Doubt(reason, [table.plan.changed(unit=headings)], rules_out=is_certain)
    return None


def _positions(draft: Draft) -> list[list[str]]:
    """A die is named by its wafer and its place on it."""
    x, y = (draft.named(word, lambda column: column.is_whole)[:1] for word in ("x", "y"))
    carriers = [column for column in draft.free() if {"lot", "wafer", "panel", "strip"} & {*column.words}]
    return [[column.heading for column in (*carriers[:_CARRIERS], *x, *y)]] if x and y else []


def _shares_coming_back(values: pa.ChunkedArray, failed: NDArray[np.bool_]) -> tuple[float, float]:
    """How often a row's value comes again after a failure, and after a pass. Both are 0 unless they differ clearly."""
    unit = number_units(pc.ascii_trim_whitespace(values.combine_chunks()))[0]
    shares = [(0.0, 0.0)]
    is_reason = len(np.unique(unit[failed])) < max(FEWEST, np.count_nonzero(failed) / _FAILURES_A_REASON)
    if is_reason or failed.all():
        return shares[0]
    rows = np.arange(len(unit))
    for order in (rows, rows[::-1]):  # the file may run either way
        last_row = np.empty(unit.max() + 1, int)
        last_row[unit[order]] = order
        again = last_row[unit] != rows
        retested = unit[again & failed]
        some_recover = not failed[last_row[retested]].all()
        if len(retested) >= FEWEST and some_recover and _is_beyond_chance(again, failed):
            shares.append((float(again[failed].mean()), float(again[~failed].mean())))
    return max(shares, key=lambda pair: pair[0] - pair[1])


def _is_beyond_chance(again: NDArray[np.bool_], failed: NDArray[np.bool_]) -> bool:
    share, failures = again.mean(), np.count_nonzero(failed)
    error = np.sqrt(share * (1 - share) * (1 / failures + 1 / (len(failed) - failures)))
    return bool(again[failed].mean() - again[~failed].mean() > _BEYOND_CHANCE * error)


def steps_as_units(plan: Plan, draft: Draft, log: AttemptLog) -> Doubt | None:
    """Rows that share a value while they go through a round of names are the steps of one unit's test."""
    follows_units = log.serials is not None and (plan.row == "measurement" or len(log.serials) < len(log.mode.codes))
    if follows_units or "unit" in draft.chosen or draft.chosen.get("step") == ():
        return None
    rivals = [replace(rival, guessed=plan.row == "test") for rival in units_in_blocks(draft)]
    if not rivals:
        return None
    return Doubt(f'Neighbouring rows share a value of "{rivals[0].roles["unit"]}", as the rows of one unit do.', rivals)
