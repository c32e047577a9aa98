"""An export of measurements may begin or end in the middle of a run, whose other steps are in another export."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from qcanalysis.reading.cells.serials import number_units
from qcanalysis.reading.joining.exports import (
    MINUTE,
    Export,
    are_newest_first,
    as_one_log,
    common_grain,
    export_of_row,
    exports_of,
    oldest_first,
    share_a_clock,
)
from qcanalysis.reading.joining.seams import overlap_starts, was_tested_again
from qcanalysis.reading.ledger import OVERLAP, Ledger
from qcanalysis.reading.records import DAY
from qcanalysis.reading.rows import Rows, groups

_LONGEST_PAUSE = 10 * MINUTE  # within a run; after it, a unit's next step belongs to another test


@dataclass(eq=False)
class _Piece:
    """One unit's steps in one export, or in several that continue each other."""

    rows: NDArray[np.intp]  # the earliest first
    export: Export  # the last of them


def with_whole_runs(steps: Rows, unit: NDArray, ledger: Ledger) -> tuple[Rows, NDArray]:
    """Puts the steps of a run that was cut into one file, each step once. `unit` numbers the steps' serials."""
    if steps.files[0] == steps.files[-1] or steps.serials is None or steps.time.kind != "dates":
        return steps, unit
    ordered = as_one_log(steps, exports_of(steps, ledger))
    if ordered is not steps:
        steps, unit = ordered, number_units(ordered.serials)[0]
    mender = _Mender(steps, unit, exports_of(steps, ledger))
    for pieces in mender.pieces_of_edge_units():
        mender.join(pieces)
    return replace(steps, files=mender.files).without(mender.copies, OVERLAP, ledger), unit[~mender.copies]


def _contains(whole: NDArray, part: NDArray) -> bool:
    return any(np.array_equal(whole[start : start + len(part)], part) for start in np.flatnonzero(whole == part[0]))


class _Mender:
    """Collects which steps are copies, and the file that each of the others is to be read with."""

    def __init__(self, steps: Rows, unit: NDArray, exports: Sequence[Export]) -> None:
        self.files, self.copies = steps.files.copy(), np.zeros(len(steps), bool)
        self._steps, self._unit, self._exports, self._ticks = steps, unit, exports, steps.time.ticks
        self._has_clock, self._grain = share_a_clock(exports), common_grain(exports)
        self._direction = -1 if are_newest_first(steps, exports) else 1
        self._edges = {export: self._first_and_last_row(export) for export in exports}

    def _first_and_last_row(self, export: Export) -> tuple[int, int]:
        rows = np.arange(export.rows.start, export.rows.stop)[:: self._direction]
        ticks = self._ticks[rows]
        return rows[ticks == export.first][0], rows[ticks == export.last][-1]

    def pieces_of_edge_units(self) -> Iterator[list[_Piece]]:
        """For each unit that an export begins or ends with, its pieces from the earliest."""
        unit = self._unit
        rank = {export: place for place, export in enumerate(oldest_first(self._steps, self._exports))}
        rows = np.flatnonzero(np.isin(unit, unit[np.ravel([*self._edges.values()])]))[:: self._direction]
        rows = rows[np.lexsort((self._ticks[rows], unit[rows]))]
        for own in np.split(rows, np.flatnonzero(np.diff(unit[rows])) + 1):
            export = export_of_row(self._exports, own)
            pieces = [_Piece(own[export == each], self._exports[each]) for each in np.unique(export)]
            yield sorted(pieces, key=lambda piece: rank[piece.export])

    def join(self, pieces: Sequence[_Piece]) -> None:
        joined: list[_Piece] = []
        for piece in pieces:
            start = self._ticks[piece.rows[0]]
            joined = [each for each in joined if start - self._ticks[each.rows[-1]] <= DAY]
            if not any(self._take_in(earlier, piece) for earlier in reversed(joined)):
                joined.append(piece)

    def _take_in(self, earlier: _Piece, later: _Piece) -> bool:
        """Makes `later` a part of `earlier`, if it continues or repeats it."""
        old, new = self._identify(earlier.rows, later.rows)
        starts = overlap_starts(old, new)
        start = starts[0]
        if self._is_next(earlier, later):
            start = self._choose_start(earlier, later, starts)
        elif not (self._has_clock or self._overlap(earlier.export, later.export)):
            return False
        elif _contains(old, new):
            self.copies[later.rows] = len(new) < len(old)  # equal pieces cut no run, and are matched as whole tests
            return True
        elif start == len(old):
            if not _contains(new, old):
                return False
            start = 0
        self.copies[earlier.rows[start:]] = True
        earlier.rows, earlier.export = np.r_[earlier.rows[:start], later.rows], later.export
        self.files[earlier.rows] = self.files[earlier.rows[0]]
        return True

    def _overlap(self, one: Export, other: Export) -> bool:
        """An overlap has two ends, and each is the first or last row of one export and also in the other."""
        ends = [(row, them) for us, them in ((one, other), (other, one)) for row in self._edges[us]]
        return sum(self._has_unit_of(row, export) for row, export in ends) >= 2

    def _has_unit_of(self, row: int, export: Export) -> bool:
        same_day = self._ticks[export.rows] // DAY == self._ticks[row] // DAY
        return bool((same_day & (self._unit[export.rows] == self._unit[row])).any())

    def _identify(self, one: NDArray, other: NDArray) -> list[NDArray]:
        """For both sets of rows, numbers that are equal for copies of a step. Without a clock, its result counts."""
        rows, labels = np.r_[one, other], self._steps.labels
        results = [] if self._has_clock else [labels["mode"].codes[rows]]
        return np.split(groups(self._ticks[rows] // self._grain, labels["step"].codes[rows], *results), [len(one)])

    def _is_next(self, earlier: _Piece, later: _Piece) -> bool:
        """Whether one export stops while testing this unit, and the other starts with it."""
        last, first = earlier.rows[-1], later.rows[0]
        if first != self._edges[later.export][0] or len(later.rows) == later.export.size:  # or is a file for one test
            return False
        if self._has_clock:
            return earlier.export.last <= later.export.first < self._ticks[last] + _LONGEST_PAUSE
        return last == self._edges[earlier.export][1]

    def _choose_start(self, earlier: _Piece, later: _Piece, starts: Sequence[int]) -> int:
        """Without a clock, a failed step on both sides of a cut may be a copy, or may have been run again."""
        if self._has_clock or len(starts) == 1:
            return starts[0]
        latest = starts[-1] if self._steps_follow_on(earlier, later) else starts[-2]
        in_doubt = earlier.rows[starts[0] : latest]
        if not (self._steps.labels["mode"].codes[in_doubt] >= 0).any():
            return starts[0]
        assert self._steps.serials is not None
        serial = self._steps.serials[later.rows[0]].as_py()
        return latest if was_tested_again(serial, earlier.export, later.export, self._exports) else starts[0]

    def _steps_follow_on(self, earlier: _Piece, later: _Piece) -> bool:
        """Whether the step before the cut is ever followed by the one after it."""
        step = self._steps.labels["step"].codes
        sequence = step[earlier.export.rows][:: self._direction]
        return bool(((sequence[:-1] == step[earlier.rows[-1]]) & (sequence[1:] == step[later.rows[0]])).any())
