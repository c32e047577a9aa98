"""Tests from several files. One that two files have counts once."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from qcanalysis.reading.cells.serials import restore_zeros
from qcanalysis.reading.joining.clocks import on_one_clock
from qcanalysis.reading.joining.counts import RowCounts, count_once
from qcanalysis.reading.joining.deletions import DELETED, find_deleted
from qcanalysis.reading.joining.exports import SECOND, Export, as_one_log, common_grain, exports_of
from qcanalysis.reading.joining.numbering import with_own_numbering
from qcanalysis.reading.joining.repeats import find_repeats
from qcanalysis.reading.joining.seams import number_equal_tests
from qcanalysis.reading.joining.shared import SharedTests, find_shared_tests
from qcanalysis.reading.ledger import OVERLAP, Ledger
from qcanalysis.reading.records import DAY
from qcanalysis.reading.rows import Rows, groups, occurrence


def without_overlap(rows: Rows, ledger: Ledger) -> Rows:
    if rows.files[0] == rows.files[-1]:
        return rows
    exports = exports_of(rows, ledger)
    if rows.serials is None:
        return _without_serials(rows, exports, ledger)
    rows = replace(rows, serials=restore_zeros(rows.serials, rows.files))
    if repeats := find_repeats(rows, exports):
        is_repeat = np.repeat([export in repeats for export in exports], [export.size for export in exports])
        return without_overlap(rows.without(is_repeat, OVERLAP, ledger), ledger)
    if (moved := on_one_clock(rows, exports, ledger)) is not rows:
        rows, exports = moved, exports_of(moved, ledger)
    rows = with_own_numbering(rows, exports, ledger)
    places = np.arange(len(rows)) if rows.untimed else _at_shared_times(rows, exports, touching=True)
    if (tests := find_shared_tests(rows, places, exports)) is None:
        return as_one_log(rows, exports)
    rows = _each_once(tests, ledger)
    return as_one_log(rows, exports_of(rows, ledger))


def _without_serials(rows: Rows, exports: Sequence[Export], ledger: Ledger) -> Rows:
    """No row can be recognised, so the tests made at each time are compared as counts are."""
    if rows.untimed:
        places, position = np.arange(len(rows)), occurrence(rows.files)
    else:
        places, position = _at_shared_times(rows, exports, touching=common_grain(exports) == DAY), None
    counts = RowCounts(
        size=np.ones(len(rows), np.int8),
        bad=rows.labels["mode"].codes >= 0,
        wording="{bad:,} failed of {size:,}",
        period=position,
        each_row_a_test=True,
    )
    return count_once(rows, places, counts, exports, ledger)


def _at_shared_times(rows: Rows, exports: Sequence[Export], touching: bool) -> NDArray[np.intp]:
    """The rows at times that another file covers too. With `touching`, one shared instant is enough."""
    grain, places = common_grain(exports), [np.zeros(0, np.intp)]
    first, last = np.array([(export.first, export.last) for export in exports]).T // grain
    if touching and grain < DAY and any(export.grain < grain for export in exports):
        first, last = first - 1, last + 1  # as times may have been rounded up
    for own, export in enumerate(exports):
        starts, ends = np.maximum(first, first[own]), np.minimum(last, last[own])
        same_span = (first == first[own]) & (last == last[own])
        others = (starts <= ends) if touching else (starts < ends) | same_span
        others[own] = False
        if others.any():
            is_covered = _lie_within(rows.time.ticks[export.rows] // grain, starts[others], ends[others])
            places.append(np.flatnonzero(is_covered) + export.rows.start)
    return np.concatenate(places)


def _lie_within(times: NDArray, starts: NDArray, ends: NDArray) -> NDArray[np.bool_]:
    """Whether each time is in any of the spans."""
    order = np.argsort(starts)
    spans_begun = np.searchsorted(starts[order], times, "right")
    furthest_end = np.r_[times.min() - 1, np.maximum.accumulate(ends[order])]
    return times <= furthest_end[spans_begun]


def _each_once(tests: SharedTests, ledger: Ledger) -> Rows:
    rows = tests.rows
    deleted = find_deleted(tests)
    superseded = (_copies(tests) | _corrected(tests)) & ~deleted
    ledger.set_aside(rows.ids[tests.places[deleted]], DELETED)
    ledger.set_aside(rows.ids[tests.places[superseded]], OVERLAP)
    keep = np.ones(len(rows), bool)
    keep[tests.places[deleted | superseded]] = False
    return rows if keep.all() else rows.take(keep)


def _copies(tests: SharedTests) -> NDArray[np.bool_]:
    """The row that stays is from the file with most tests on that occasion, then the finest clock, then the latest."""
    in_file = groups(tests.occasion, tests.export)
    tests_in_file = np.bincount(in_file)[in_file]
    grain = np.array([export.grain for export in tests.exports])[tests.export]
    best_first = np.lexsort((-tests.recency[tests.export], grain, -tests_in_file))
    copies = np.zeros(len(best_first), bool)
    copies[best_first] = occurrence(tests.content[best_first], number_equal_tests(tests)[best_first]) > 0
    return copies


def _corrected(tests: SharedTests) -> NDArray[np.bool_]:
    """Tests to which a later file gives another result, though it agrees on most.

    In that file's first or last minute or day, the other result may instead be a retest.
    """
    latest = tests.latest_export
    confirmed = np.isin(tests.content, tests.content[tests.export == latest])
    pair = groups(tests.export, latest)
    mostly_agree = np.bincount(pair, confirmed) > np.bincount(pair, ~confirmed)
    first, last = tests.spans[latest].T
    is_no_retest = ((tests.time > first) & (tests.time < last)) | (common_grain(tests.exports) == SECOND)
    return ~confirmed & mostly_agree[pair] & is_no_retest
