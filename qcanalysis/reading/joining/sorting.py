"""Sorts files into lines, oldest first. Within a line each figure counts once; different lines add up."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from qcanalysis.reading.joining.evidence import Cells, Finding, Meeting, show_different_lines
from qcanalysis.reading.joining.exports import Export, answer_for, name_difference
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
        return self.new.origin.delivery > self.old.origin.delivery

    @property
    def is_side_by_side(self) -> bool:
        return self.meeting.new.span == self.meeting.old.span and not self.came_later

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
    answers: Mapping[Export, Overlap | None]  # the user's, for when a file is in doubt
    apart: Collection[Export] = ()  # known to be of another line than the file for the same periods
    replaced: list[Pair] = field(init=False, default_factory=list)
    added: list[Pair] = field(init=False, default_factory=list)
    doubts: list[Pair] = field(init=False, default_factory=list)
    counted: NDArray[np.bool_] = field(init=False)  # for each cell
    # What holds for two files, by the difference between their names. None: it takes an answer.
    _learnt: dict[frozenset[str], Overlap | None] = field(init=False, default_factory=dict)

    def __post_init__(self) -> None:
        counted, line_of = np.zeros(len(self.cells.key), bool), np.arange(len(self.exports))
        for export in sorted(range(len(self.exports)), key=lambda each: self.exports[each].recency):
            own = np.flatnonzero(self.cells.export == export)
            pairs = self._pairs(own, np.flatnonzero(counted), line_of)
            counted[own] = True
            for pair in self._same_line(pairs):
                counted[own[_outdone_new(pair)]] = False
                counted[pair.old_cells[_outdone_old(pair)]] = False
                line_of[line_of == line_of[pair.meeting.old.export[0]]] = export
        self.counted = counted

    def supposing(self, answer: Overlap) -> "Sorting":
        return replace(self, answers={export: self.answers.get(export) or answer for export in self.exports})

    def shown_apart(self) -> set[Export]:
        """Two files for each day say little one day at a time, but together they can show two lines."""
        deliveries: dict[int, list[Pair]] = {}
        for pair in self.doubts:
            if pair.is_side_by_side:
                deliveries.setdefault(pair.new.origin.delivery, []).append(pair)
        shown = (pairs for pairs in deliveries.values() if show_different_lines([pair.meeting for pair in pairs]))
        return {pair.new for pairs in shown for pair in pairs}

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
        """By the figures; or else by what is known of files named alike; or else by the user's answer."""
        difference = name_difference(pair.new, pair.old)
        if pair.finding == "same":
            return "replace"
        if self._is_another_line(pair, difference):
            self._learnt.setdefault(difference, "add" if difference else None)
            return "add"
        answer = self._answer_for_it_alone(pair.new) or self._learnt.get(difference)
        if not answer and self._goes_without_saying(pair, difference):
            return "replace"
        if answer := answer or self.answers.get(pair.new):
            self._learnt[difference] = answer
            return answer
        self.doubts.append(pair)
        return "add"

    def _is_another_line(self, pair: Pair, difference: frozenset[str]) -> bool:
        """Never of a later delivery, which may be a new export with every figure changed."""
        if pair.finding == "different" or (pair.finding == "unsure" and not self.timed):
            return not pair.came_later
        return pair.is_side_by_side and pair.new in self.apart and self._learnt.get(difference) != "replace"

    def _answer_for_it_alone(self, export: Export) -> Overlap | None:
        """One given with several files may have been about another of them."""
        origin = export.origin
        is_alone = origin.overlap and all(
            e.origin == origin or e.origin.delivery != origin.delivery for e in self.exports
        )
        return origin.overlap if is_alone else None

    def _goes_without_saying(self, pair: Pair, difference: frozenset[str]) -> bool:
        is_new_edition = not difference and difference not in self._learnt
        if self.timed and pair.came_later and (is_new_edition or self._updates_the_only_line(pair)):
            return True
        return pair.finding == "probably_same" and not (self.added and difference)

    def _updates_the_only_line(self, pair: Pair) -> bool:
        """It finishes the last period, or corrects a few; or the user has said before that such files are one line."""
        if pair.finding == "different" or self.added:
            return False
        meeting = pair.meeting
        finishes = meeting.old_cut_off.all() and meeting.new.span[1] > meeting.old.span[1]
        changed = np.unique(meeting.shared_new.period[~meeting.agreeing])
        corrects = meeting.equal_sizes.all() and len(changed) <= MOST_CORRECTED and meeting.new.span != meeting.old.span
        return bool(finishes or corrects or "replace" in self._learnt.values())


def sort_into_lines(cells: Cells, exports: Sequence[Export], timed: bool, each_row_a_test: bool) -> Sorting:
    """The figures are heard first, so that an answer settles only what they leave in doubt."""
    unaided = Sorting(cells, exports, timed, each_row_a_test, {})
    if not unaided.doubts:
        return unaided
    answers = {export: answer_for(export, exports) for export in exports}
    return replace(unaided, answers=answers, apart=unaided.shown_apart())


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
