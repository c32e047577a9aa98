"""Exports of one log whose clocks differ, as when one is in UTC or was made after the change to summer time."""

import itertools
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from qcanalysis.reading.cells.serials import number_units
from qcanalysis.reading.joining.exports import MINUTE, Export, oldest_first, share_seconds
from qcanalysis.reading.ledger import Ledger
from qcanalysis.reading.records import DAY, PASSED
from qcanalysis.reading.rows import Rows, groups

_ZONE_STEP = 15 * MINUTE  # time zones differ by multiples of this
_COMPARED = 1000  # tests at the start of the later file
_FEWEST_TWINS = 10  # tests; fewer could be retests that happen to come after the same round time
_LEAST_SHARE = 0.9  # of the compared tests must have a twin. The rest may have been corrected


def on_one_clock(rows: Rows, exports: Sequence[Export], ledger: Ledger) -> Rows:
    """Moves a file's times if it repeats the tests of the file before it, to the second, in another time zone."""
    if rows.time.kind != "dates" or not share_seconds(exports):
        return rows
    for earlier, later in itertools.pairwise(oldest_first(rows, exports)):
        for shift in _possible_shifts(rows, earlier, later):
            if _repeats_tests(rows, earlier, later, shift):
                ticks = rows.time.ticks.copy()
                ticks[later.rows] -= shift
                rows = replace(rows, time=replace(rows.time, ticks=ticks))
                ledger.remarks.append(
                    f"{later.name} repeats tests of {earlier.name} with a clock that differs by "
                    f"{abs(shift) / (60 * MINUTE):g} h, so its times are moved to match."
                )
                break
    return rows


def _possible_shifts(rows: Rows, earlier: Export, later: Export) -> list[int]:
    """The differences of time zone at which the earlier file has the unit with which the later one starts."""
    assert rows.serials is not None
    if later.first > earlier.last + DAY:
        return []
    first = later.rows.start + int(rows.time.ticks[later.rows].argmin())
    shifts = rows.time.ticks[first] - rows.time.ticks[earlier.rows]
    in_step = np.flatnonzero(shifts % _ZONE_STEP == 0)
    found = [
        int(shifts[place])
        for place in in_step[np.abs(shifts[in_step]) < DAY]
        if rows.serials[earlier.rows.start + place] == rows.serials[first]
    ]
    return [] if 0 in found else found


def _repeats_tests(rows: Rows, earlier: Export, later: Export, shift: int) -> bool:
    """Passes and failures must both repeat: failures alone could be retests, and passes alone a second station."""
    assert rows.serials is not None
    old_times, new_times = rows.time.ticks[earlier.rows], rows.time.ticks[later.rows] - shift
    new = np.argsort(new_times, kind="stable")[:_COMPARED]
    new = new[new_times[new] <= old_times.max()]
    old = np.flatnonzero(np.isin(old_times, new_times[new]))
    places: NDArray = np.r_[earlier.rows.start + old, later.rows.start + new]
    modes = rows.labels["mode"].codes[places]
    tests = groups(
        number_units(rows.serials.take(places))[0],
        np.r_[old_times[old], new_times[new]],
        modes,
        *(labels.codes[places] for labels in rows.shared_attributes()),
    )
    has_twin = np.isin(tests[len(old) :], tests[: len(old)])
    passed = modes[len(old) :][has_twin] == PASSED
    is_mixed = passed.any() and not passed.all()
    return bool(is_mixed and has_twin.sum() >= max(_FEWEST_TWINS, _LEAST_SHARE * len(new)))
