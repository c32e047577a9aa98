"""Sorts files into lines, oldest first. Within a line each figure counts once; different lines add up."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from qcanalysis.reading.joining.evidence import Figures, Finding, Meeting, is_full_export, show_different_lines
from qcanalysis.reading.joining.exports import Export, answer_about_missing, answer_for
from qcanalysis.reading.joining.names import names_apart
from qcanalysis.reading.rows import groups
from qcanalysis.reading.source import Overlap

FAR_OFF = 7  # usual gaps between periods, which is longer than any weekend
MOST_CORRECTED = 2  # periods with the same sample but other defects, in a later file that is taken for a correction


@dataclass(frozen=True, eq=False)
class Pair:
    """A file, and a line of earlier files that has figures for some of the same periods and series."""

    new: Export
    old: Export  # the file of that line that the last shared figure is from
    meeting: Meeting
    finding: Finding
    old_places: NDArray  # of `meeting.old` among all figures

    @property
    def came_later(self) -> bool:
        return self.new.origin.delivery > self.old.origin.delivery

    @property
    def is_side_by_side(self) -> bool:
        return self.meeting.new.span == self.meeting.old.span and not self.came_later

    @property
    def name_difference(self) -> frozenset[str]:
        return names_apart(self.new.name, self.old.name)

    @property
    def closeness(self) -> tuple[bool, int, float, float]:
        """Highest for the line that the file most likely belongs to."""
        gap_in_size = abs(self.meeting.shared_new.size.sum() / max(self.meeting.shared_old.size.sum(), 1) - 1)
        return self.finding == "same", -len(self.name_difference), self.meeting.log_odds, -gap_in_size


@dataclass(frozen=True, eq=False)
class Files:
    """What is to be sorted, and what is known about it."""

    exports: Sequence[Export]
    figures: Figures
    timed: bool  # False where a period is only a row's position, or there is none
    each_row_a_test: bool
    repeats: Collection[Export]  # that only say again what an earlier delivery said
    answers: Mapping[Export, Overlap | None] = field(default_factory=dict)  # the user's, for when a file is in doubt
    shown_apart: Collection[Export] = ()  # from the files beside them, by the evidence of many days together


def sort_into_lines(files: Files) -> "Sorting":
    """First by the figures alone, so that an answer settles only what they leave in doubt."""
    unaided = Sorting(files)
    if not unaided.doubts:
        return unaided
    answers = {export: answer_for(export, files.exports) for export in files.exports}
    return Sorting(replace(files, answers=answers, shown_apart=_shown_apart(unaided.doubts)))


def _shown_apart(doubts: Sequence[Pair]) -> set[Export]:
    """Two files for each day say little one day at a time, but together they can show two lines."""
    deliveries: dict[int, list[Pair]] = {}
    for pair in doubts:
        if pair.is_side_by_side:
            deliveries.setdefault(pair.new.origin.delivery, []).append(pair)
    shown = (pairs for pairs in deliveries.values() if show_different_lines([pair.meeting for pair in pairs]))
    return {pair.new for pairs in shown for pair in pairs}


class Sorting:
    """Which figures count, and how each pair was settled."""

    def __init__(self, files: Files) -> None:
        self.counted = np.zeros(len(files.figures.key), bool)
        self.replaced: list[Pair] = []
        self.added: list[Pair] = []
        self.doubts: list[Pair] = []  # added for now
        self.missing: list[tuple[Pair, NDArray]] = []  # figures that may have been deleted, and are kept for now
        self._files = files
        self._line_of_export = np.arange(len(files.exports))
        # How earlier pairs were settled, by the difference between their names. None: that settles nothing.
        self._precedents: dict[frozenset[str], Overlap | None] = {}
        for export in sorted(range(len(files.exports)), key=lambda each: files.exports[each].recency):
            self._place(export)

    def supposing(self, answer: Overlap) -> "Sorting":
        files = self._files
        return Sorting(replace(files, answers={each: files.answers.get(each) or answer for each in files.exports}))

    def _place(self, export: int) -> None:
        own = np.flatnonzero(self._files.figures.export == export)
        pairs = self._pairs(own)
        self.counted[own] = True
        for pair in self._same_line(pairs):
            if pair.new in self._files.repeats:
                self.counted[own] = False
                return
            kept = _kept_keys(pair)
            self.counted[own[np.isin(pair.meeting.new.key, kept)]] = False
            self.counted[pair.old_places[_superseded(pair) & ~np.isin(pair.meeting.old.key, kept)]] = False
            self._settle_missing_periods(pair)
            lines = self._line_of_export
            lines[lines == lines[pair.meeting.old.export[0]]] = export

    def _settle_missing_periods(self, pair: Pair) -> None:
        if not (self._files.timed and pair.came_later and pair.finding == "same") or self._files.each_row_a_test:
            return
        missing = pair.old_places[_missing_periods(pair.meeting) | _misdated(pair.meeting)]
        if not len(missing) or not is_full_export(pair.meeting.agreeing.sum(), len(missing)):
            return
        answer = answer_about_missing(pair.new, self._files.exports)
        if answer == "replace":
            self.counted[missing] = False
        elif answer is None:
            self.missing.append((pair, missing))

    def _pairs(self, own: NDArray) -> list[Pair]:
        """One for each line that the file meets, the closest first."""
        figures, earlier = self._files.figures, np.flatnonzero(self.counted)
        new, lines = figures.take(own), self._line_of_export[figures.export[earlier]]
        met = np.unique(lines[np.isin(figures.key[earlier], new.key)])
        pairs = [self._pair(new, earlier[lines == line]) for line in met]
        return sorted(pairs, key=lambda pair: pair.closeness, reverse=True)

    def _pair(self, new: Figures, old_places: NDArray) -> Pair:
        files = self._files
        old = files.figures.take(old_places)
        _, in_new, in_old = np.intersect1d(new.key, old.key, assume_unique=True, return_indices=True)
        meeting = Meeting(new, old, new.take(in_new), old.take(in_old), files.timed, files.each_row_a_test)
        one, other = files.exports[new.export[0]], files.exports[meeting.shared_old.export[-1]]
        finding = meeting.finding(named_apart=bool(names_apart(one.name, other.name)))
        return Pair(new=one, old=other, meeting=meeting, finding=finding, old_places=old_places)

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
        difference = pair.name_difference
        if pair.finding == "same":
            return "replace"
        if self._is_another_line(pair):
            self._precedents.setdefault(difference, "add" if difference else None)
            return "add"
        answer = self._answer_for_it_alone(pair.new) or self._precedents.get(difference)
        if not answer and self._is_plainly_an_update(pair):
            return "replace"
        answer = answer or self._files.answers.get(pair.new)
        if answer:
            self._precedents[difference] = answer
            return answer
        self.doubts.append(pair)
        return "add"

    def _is_another_line(self, pair: Pair) -> bool:
        """Never said of a later delivery, which may be a new export with every figure changed."""
        if pair.finding == "different" or (pair.finding == "unsure" and not self._files.timed):
            return not pair.came_later
        is_shown = pair.is_side_by_side and pair.new in self._files.shown_apart
        return is_shown and self._precedents.get(pair.name_difference) != "replace"

    def _answer_for_it_alone(self, export: Export) -> Overlap | None:
        """An answer given with several files may have been about another of them."""
        if not export.origin.overlap:
            return None
        delivered = {each.origin for each in self._files.exports if each.origin.delivery == export.origin.delivery}
        return export.origin.overlap if len(delivered) == 1 else None

    def _is_plainly_an_update(self, pair: Pair) -> bool:
        difference = pair.name_difference
        is_new_edition = not difference and difference not in self._precedents
        if self._files.timed and pair.came_later and (is_new_edition or self._updates_the_only_line(pair)):
            return True
        could_be_a_neighbour = self.added and difference
        return pair.finding == "probably_same" and not could_be_a_neighbour

    def _updates_the_only_line(self, pair: Pair) -> bool:
        """It finishes the last period, or corrects a few; or the user has said before that such files are one line."""
        if pair.finding == "different" or self.added:
            return False
        meeting = pair.meeting
        finishes = meeting.old_cut_off.all() and meeting.new.span[1] > meeting.old.span[1]
        changed = np.unique(meeting.shared_new.period[~meeting.agreeing])
        corrects = meeting.equal_sizes.all() and len(changed) <= MOST_CORRECTED and meeting.new.span != meeting.old.span
        return bool(finishes or corrects or "replace" in self._precedents.values())


def _kept_keys(pair: Pair) -> NDArray:
    """The keys for which the earlier file stands, as the later one caught only a part of the period."""
    meeting = pair.meeting
    cut_off = meeting.shared_new.take(meeting.new_cut_off)
    if not pair.came_later:
        return cut_off.key
    # A later delivery may correct a count downwards. It gives way only for a clearly short period, and never the last.
    last = max(meeting.old.span[1], meeting.new.span[1])
    partial = [period for period in np.unique(cut_off.period) if period < last and meeting.new.is_short(period)]
    return cut_off.key[np.isin(cut_off.period, partial)]


def _missing_periods(meeting: Meeting) -> NDArray[np.bool_]:
    """The old figures for periods that the new file spans, but has no row for."""
    new, old = meeting.new, meeting.old
    spanned = (old.period > new.span[0]) & (old.period < new.span[1])
    return spanned & ~np.isin(old.period, new.period) & np.isin(old.series, new.series)


def _misdated(meeting: Meeting) -> NDArray[np.bool_]:
    """The figures of an overlapping file that stand far from all others, and that the new one has for another day."""
    new, old = meeting.new, meeting.old
    fresh = new.take(~np.isin(new.key, old.key))
    counts = groups(np.r_[old.series, fresh.series], np.r_[old.size, fresh.size], np.r_[old.bad, fresh.bad])
    recurs = np.isin(counts[: len(old.key)], counts[len(old.key) :]) & np.isin(old.export, meeting.shared_old.export)
    periods = np.unique(np.r_[old.period, new.period])
    if len(periods) < 3:
        return np.zeros(len(old.key), bool)
    gaps = np.diff(periods)
    is_far = np.r_[True, gaps > FAR_OFF * np.median(gaps), True]
    return recurs & np.isin(old.period, periods[is_far[:-1] & is_far[1:]]) & ~np.isin(old.period, new.period)


def _superseded(pair: Pair) -> NDArray[np.bool_]:
    """The old figures that the new file has too, and those that a full export has relabelled or withdrawn."""
    new, old = pair.meeting.new, pair.meeting.old
    shared = np.isin(old.key, new.key)
    if shared.all():
        return shared
    same_total = [period for period, size in new.size_by_period.items() if old.size_by_period.get(period) == size]
    relabelled = np.isin(old.period, same_total)
    inner_periods = new.period[(new.period > new.span[0]) & (new.period < new.span[1])]
    withdrawn = np.isin(old.period, inner_periods) & np.isin(old.series, new.series) & pair.came_later
    missing = ~shared & (relabelled | withdrawn)
    return shared | (missing & is_full_export(pair.meeting.agreeing.sum(), missing.sum()))
