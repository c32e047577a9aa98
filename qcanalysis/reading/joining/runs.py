"""An export of measurements may begin in the middle of a run, whose first steps are in the export before it."""

import itertools
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from qcanalysis.reading.joining.exports import MINUTE, Export, common_grain, exports_of
from qcanalysis.reading.ledger import OVERLAP, Ledger
from qcanalysis.reading.records import DAY
from qcanalysis.reading.rows import Rows, groups

_PAUSE = 10 * MINUTE  # after so long, a unit's next step belongs to another test


def with_whole_runs(steps: Rows, unit: NDArray, ledger: Ledger) -> tuple[Rows, NDArray]:
    """The first unit of such an export goes to the earlier one, without its copies. Also gives the remaining `unit`."""
    if steps.files[0] == steps.files[-1] or steps.serials is None or steps.time.kind != "dates":
        return steps, unit
    exports = sorted(exports_of(steps, ledger), key=lambda export: (export.first, export.last))
    if common_grain(exports) == DAY:
        return steps, unit
    files, copies = steps.files.copy(), np.zeros(len(steps), bool)
    for earlier, later in itertools.pairwise(exports):
        begun, rest = _rows_of_first_unit(steps, unit, earlier, later)
        if len(begun):
            rows = np.r_[begun, rest]
            same = groups(steps.time.ticks[rows] // common_grain([earlier, later]), steps.labels["step"].codes[rows])
            copies[rest] = np.isin(same[len(begun) :], same[: len(begun)])
            files[rest] = files[begun[0]]
    return replace(steps, files=files).without(copies, OVERLAP, ledger), unit[~copies]


def _rows_of_first_unit(steps: Rows, unit: NDArray, earlier: Export, later: Export) -> tuple[NDArray, NDArray]:
    """In each export; none unless the earlier one was testing it just before the later one begins."""
    ticks = steps.time.ticks
    first = unit[later.rows][ticks[later.rows].argmin()]
    begun, rest = (np.flatnonzero(unit[each.rows] == first) + each.rows.start for each in (earlier, later))
    waits = later.first - ticks[begun]
    follows = earlier.first < later.first and ((waits >= 0) & (waits < _PAUSE)).any()
    is_cut = follows and len(rest) < later.rows.stop - later.rows.start  # a file of one unit is a whole test
    return (begun, rest) if is_cut else (begun[:0], rest[:0])
