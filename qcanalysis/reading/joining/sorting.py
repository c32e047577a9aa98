"""Sorts files into lines, oldest first. Within a line each figure counts once; different lines add up."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from qcanalysis.reading.joining.evidence import Cells, Finding, Meeting, show_different_lines
from qcanalysis.reading.joining.exports import Export, name_difference
from qcanalysis.reading.source import Overlap

MOST_CORRECTED = 2  # periods with the same sample but other defects, in a later file that is taken for a correction
_AGREEING_PER_MISSING = 3  # shows a file to be a full export, and not a list of corrections


@dataclass(frozen=True, eq=False)
class Pair:
    """A file, and the earlier one that it shares ground with."""

    new: Export
    old: Export
    meeting: Meeting
    finding: Finding
    old_cells: NDArray  # the places of `meeting.old` among all cells

    @property
    def came_later(self) -> bool:
        return self.new.delivery > self.old.delivery

    @property
    def closeness(self) -> tuple[object, ...]:
        gap = abs(self.meeting.shared_new.size.sum() / max(self.meeting.shared_old.size.sum(), 1) - 1)
        return self.finding == "same", -len(name_difference(self.new, self.old)), self.meeting.log_odds, -gap


@dataclass(eq=False)
class Sorting:
    cells: Cells
    exports: Sequence[Export]
    timed: bool
    each_row_a_test: bool
    if_unsure: Overlap
    replaced: list[Pair] = field(default_factory=list)
    added: list[Pair] = field(default_factory=list)
    doubts: list[Pair] = field(default_factory=list)
    _learnt: dict[frozenset[str], Overlap | None] = field(default_factory=dict)  # by the difference between two names

    def counted(self) -> NDArray[np.bool_]:
        """The cells that count."""
        counted, line_of = np.zeros(len(self.cells.key), bool), np.arange(len(self.exports))
        for export in sorted(range(len(self.exports)), key=lambda each: self.exports[each].recency):
            own = np.flatnonzero(self.cells.export == export)
            pairs = self._pairs(own, np.flatnonzero(counted), line_of)
            counted[own] = True
            for pair in self._same_line(pairs):
                counted[own[_outdone_new(pair)]] = False
                counted[pair.old_cells[_outdone_old(pair)]] = False
                line_of[line_of == line_of[pair.meeting.old.export[0]]] = export
        return counted

    def needs_asking(self) -> bool:
        """Two files for each day say little one day at a time, but together they can show two lines."""
        meetings = [pair.meeting for pair in self.doubts]
        side_by_side = all(
            pair.meeting.new.span == pair.meeting.old.span and not pair.came_later for pair in self.doubts
        )
        return bool(meetings) and not (side_by_side and show_different_lines(meetings))

    def _pairs(self, own: NDArray, earlier: NDArray, line_of: NDArray) -> list[Pair]:
        """One for each line that the file meets, the closest first."""
        new, lines = self.cells.take(own), line_of[self.cells.export[earlier]]
        met = np.unique(lines[np.isin(self.cells.key[earlier], new.key)])
        pairs = [self._pair(new, earlier[lines == line]) for line in met]
        return sorted(pairs, key=lambda pair: pair.closeness, reverse=True)

    def _pair(self, new: Cells, old_cells: NDArray) -> Pair:
        old = self.cells.take(old_cells)
        _, in_new, in_old = np.intersect1d(new.key, old.key, assume_unique=True, return_indices=True)
        meeting = Meeting(new, old, new.take(in_new), old.take(in_old), self.timed, self.each_row_a_test)
        one, other = self.exports[new.export[0]], self.exports[meeting.shared_old.export[-1]]
        return Pair(one, other, meeting, meeting.finding(named_apart=bool(name_difference(one, other))), old_cells)

    def _same_line(self, pairs: Sequence[Pair]) -> list[Pair]:
        """Lines that run side by side are different, so a file can belong to only one of them."""
        same: list[Pair] = []
        for pair in pairs:
            beside = any(np.isin(pair.meeting.old.key, other.meeting.old.key).any() for other in same)
            if not beside and self._settle(pair) == "replace":
                same.append(pair)
            else:
                self.added.append(pair)
        self.replaced += same
        return same

    def _settle(self, pair: Pair) -> Overlap:
        """By the figures; or else by the answer for this file, or for others named alike; or else by the names."""
        difference = name_difference(pair.new, pair.old)
        if pair.finding == "same":
            return "replace"
        if not pair.came_later and (pair.finding == "different" or (pair.finding == "unsure" and not self.timed)):
            self._learnt.setdefault(difference, "add" if difference else None)
            return "add"
        if answer := pair.new.answer or self._learnt.get(difference):
            self._learnt[difference] = answer
            return answer
        is_new_edition = not difference and difference not in self._learnt
        if self.timed and pair.came_later and (is_new_edition or self._updates_the_only_line(pair)):
            return "replace"
        if pair.finding == "probably_same" and not (self.added and difference):
            return "replace"
        self.doubts.append(pair)
        return self.if_unsure

    def _updates_the_only_line(self, pair: Pair) -> bool:
        """It finishes the last period, or corrects a few; or the user has said before that such files are one line."""
        if pair.finding == "different" or self.added:
            return False
        meeting = pair.meeting
        finishes = meeting.old_cut_off.all() and meeting.new.span[1] > meeting.old.span[1]
        changed = np.unique(meeting.shared_new.period[~meeting.agreeing])
        corrects = meeting.equal_sizes.all() and len(changed) <= MOST_CORRECTED and meeting.new.span != meeting.old.span
        return bool(finishes or corrects or "replace" in self._learnt.values())


def _kept_old(pair: Pair) -> NDArray:
    """The keys for which the earlier file stands, as the later one caught only a part of the period."""
    meeting = pair.meeting
    cut_off = meeting.shared_new.take(meeting.new_cut_off)
    if not pair.came_later:
        return cut_off.key
    inside = [
        period for period in np.unique(cut_off.period) if period < meeting.old.span[1] or period < meeting.new.span[1]
    ]
    return cut_off.key[np.isin(cut_off.period, [period for period in inside if meeting.new.is_short(period)])]


def _outdone_new(pair: Pair) -> NDArray[np.bool_]:
    return np.isin(pair.meeting.new.key, _kept_old(pair))


def _outdone_old(pair: Pair) -> NDArray[np.bool_]:
    """Also the rows that the later export has under another label, as when their shift was corrected."""
    new, old = pair.meeting.new, pair.meeting.old
    shared = np.isin(old.key, new.key)
    if shared.all():
        return ~np.isin(old.key, _kept_old(pair))
    same_size = [period for period, size in new.size_by_period.items() if old.size_by_period.get(period) == size]
    inner = new.period[(new.period > new.span[0]) & (new.period < new.span[1])]
    withdrawn = np.isin(old.period, inner) & np.isin(old.series, new.series) & pair.came_later
    missing = ~shared & (withdrawn | np.isin(old.period, same_size))
    is_full = pair.meeting.agreeing.sum() >= _AGREEING_PER_MISSING * missing.sum()
    return (shared & ~np.isin(old.key, _kept_old(pair))) | (missing & is_full)
