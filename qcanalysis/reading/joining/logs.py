"""Tests from several files. One that two files have counts once."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from qcanalysis.reading.cells.labels import BLANK
from qcanalysis.reading.cells.serials import number_units, restore_zeros
from qcanalysis.reading.joining.columns import has_role, is_steady, names_the_line, shared_columns
from qcanalysis.reading.joining.counts import Tally, count_once
from qcanalysis.reading.joining.exports import SECOND, Export, common_grain, export_of_row, exports_of
from qcanalysis.reading.joining.numbering import with_own_numbering
from qcanalysis.reading.ledger import OVERLAP, Ledger
from qcanalysis.reading.records import DAY, PASSED, Labels
from qcanalysis.reading.rows import Rows, groups, occurrence

_PASSING_TWICE = 0.1  # of the passes that two files share, at most so many are second tests and no copies


def without_overlap(rows: Rows, ledger: Ledger) -> Rows:
    if rows.files[0] == rows.files[-1]:
        return rows
    exports = exports_of(rows, ledger)
    if rows.serials is None:
        return _without_serials(rows, exports, ledger)
    rows = with_own_numbering(replace(rows, serials=restore_zeros(rows.serials, rows.files)), exports, ledger)
    places = np.arange(len(rows)) if rows.untimed else _at_shared_times(rows, exports, touching=True)
    dropped = np.zeros(len(rows), bool)
    if len(places):
        dropped[_outdone(rows, places, exports)] = True
    return rows.without(dropped, OVERLAP, ledger)


def _without_serials(rows: Rows, exports: Sequence[Export], ledger: Ledger) -> Rows:
    """No row can be recognised, so the tests made at each time are compared as counts are."""
    if rows.untimed:
        places, position = np.arange(len(rows)), occurrence(rows.files)
    else:
        places, position = _at_shared_times(rows, exports, touching=common_grain(exports) == DAY), None
    failed = rows.labels["mode"].codes >= 0
    tally = Tally(np.ones(len(rows), np.int8), failed, "{bad:,} failed of {size:,}", position, each_row_a_test=True)
    return count_once(rows, places, tally, exports, ledger)


def _at_shared_times(rows: Rows, exports: Sequence[Export], touching: bool) -> NDArray[np.intp]:
    """The rows at times that another file covers too. With `touching`, one shared instant is enough."""
    grain, places = common_grain(exports), [np.zeros(0, np.intp)]
    first, last = np.array([(export.first, export.last) for export in exports]).T // grain
    for own, export in enumerate(exports):
        starts, ends = np.maximum(first, first[own]), np.minimum(last, last[own])
        others = (starts <= ends) if touching else (starts < ends) | ((first == first[own]) & (last == last[own]))
        others[own] = False
        if others.any():
            order, times = np.argsort(starts[others]), rows.time.ticks[export.rows] // grain
            reach = np.r_[times.min() - 1, np.maximum.accumulate(ends[others][order])]
            covered = times <= reach[np.searchsorted(starts[others][order], times, "right")]
            places.append(np.flatnonzero(covered) + export.rows.start)
    return np.concatenate(places)


def _outdone(rows: Rows, places: NDArray, exports: Sequence[Export]) -> NDArray[np.intp]:
    """Of the rows at `places`, the copies of others, and those that a later export has corrected."""
    assert rows.serials is not None
    unit, export = number_units(rows.serials.take(places))[0], export_of_row(exports, places)
    in_several = np.isin(unit, unit[export != export[np.unique(unit, return_index=True)[1]][unit]])
    places, unit, export = places[in_several], unit[in_several], export[in_several]
    if not len(places):
        return places
    test, same = _tests_and_rows(rows, places, unit, exports)
    recency = np.argsort(sorted(range(len(exports)), key=lambda each: exports[each].recency))
    corrected = _corrected(rows.time.ticks[places], test, same, export, recency, exports)
    in_file = groups(test, export)
    grains = np.array([each.grain for each in exports])
    best_first = np.lexsort((-recency[export], grains[export], -np.bincount(in_file)[in_file]))
    copy = np.zeros(len(places), bool)  # each row counts as often as it does in the one file that has it most
    copy[best_first] = occurrence(same[best_first], occurrence(same, export)[best_first]) > 0
    return places[copy | corrected]


def _tests_and_rows(rows: Rows, places: NDArray, unit: NDArray, exports: Sequence[Export]) -> tuple[NDArray, NDArray]:
    """Numbers that are the same for one unit's tests at one time and place, and for those that also read the same."""
    columns = shared_columns(rows)
    keys = [unit, *(rows.attributes[heading].codes[places] for heading in columns if has_role(heading, exports))]
    if not rows.untimed:
        keys.append(rows.time.ticks[places] // common_grain(exports))
    if "attempt" in rows.numbers and rows.numbers["attempt"].min() > 0:  # 0: one of the files has none
        keys.append(rows.numbers["attempt"][places])
    test = groups(*keys)
    # Without a clock, the shift may tell two tests apart.
    has_clock = rows.time.kind != "order" and common_grain(exports) < DAY and (rows.time.ticks[places] % DAY).any()
    varying = [] if has_clock else [heading for heading in columns if not is_steady(rows, heading, exports)]
    passed = rows.labels["mode"].codes[places] == PASSED
    kept = [h for h in varying if not _is_renumbered(rows.attributes[h].take(places[passed]), test[passed])]
    telling = [heading for heading in columns if heading in kept or names_the_line(rows, heading, exports)]
    contents = rows.labels["mode"], *(rows.attributes[heading] for heading in telling)
    return test, groups(test, *(labels.codes[places] for labels in contents))


def _is_renumbered(labels: Labels, test: NDArray) -> bool:
    """A unit seldom passes twice in a day. So a number that differs between its passes was given by the export."""
    if not len(test) or not all(any(map(str.isdigit, name)) for name in labels.names if name != BLANK):
        return False
    tests = len(np.unique(test))
    return bool(groups(test, labels.codes).max() + 1 - tests > _PASSING_TWICE * (len(test) - tests))


def _corrected(
    ticks: NDArray, test: NDArray, same: NDArray, export: NDArray, recency: NDArray, exports: Sequence[Export]
) -> NDArray[np.bool_]:
    """Tests that a later file tells differently, though it agrees on most. At its edges it may hold only the retest."""
    latest = np.zeros(test.max() + 1, np.intp)
    np.maximum.at(latest, test, recency[export])
    later = np.argsort(recency)[latest[test]]
    confirmed, pair = np.isin(same, same[export == later]), groups(export, later)
    mostly_agree = np.bincount(pair, confirmed) > np.bincount(pair, ~confirmed)
    grain = common_grain(exports)
    first, last = np.array([(each.first, each.last) for each in exports])[later].T // grain
    inside = (ticks // grain > first) & (ticks // grain < last)
    return ~confirmed & mostly_agree[pair] & (inside | (grain == SECOND))
