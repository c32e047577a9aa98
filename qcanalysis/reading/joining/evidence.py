"""Whether two sets of counts for the same periods are exports of one line, or come from different lines."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from qcanalysis.reading.rows import groups

Finding = Literal["same", "probably_same", "unsure", "different"]

# Odds for one line, exported twice, against two lines that agree by chance.
SAME_ODDS = 100
TELLING_ODDS = 3  # below this, agreement says nothing: days with no defects agree on any two lines
DIFFERENT_ODDS = 1 / 40  # a working week in which no day agrees, though its last may be unfinished

CORRECTED_SHARES = np.array([0.02, 0.2, 0.5])  # of the figures that a later export changes; each equally likely
SHORT = 0.8  # of a file's usual period, below which its first or last is only a part of one
AGREEING_PER_MISSING = 3  # shows a file to be a full export, and not a list of corrections
# The chance that two lines have the same figures, before any have been seen. Round and small samples are planned.
_CHANCE_IF_PLANNED, _CHANCE_OTHERWISE = 0.3, 0.02
_SMALL_SAMPLE = 50


@dataclass(frozen=True, eq=False)
class Figures:
    """What the files counted. Each figure is one file's total for one series, such as a product, in one period."""

    export: NDArray
    period: NDArray
    series: NDArray
    key: NDArray  # numbers the pairs of period and series
    label: NDArray  # numbers the values of the columns that are not part of the series
    size: NDArray
    bad: NDArray
    chance: NDArray  # that another line would have this size and this many bad
    size_chance: NDArray  # that it would have this size

    def take(self, chosen: NDArray) -> "Figures":
        return Figures(*(getattr(self, field.name)[chosen] for field in fields(self)))

    @cached_property
    def span(self) -> tuple[int, int]:
        return int(self.period.min()), int(self.period.max())

    def is_short(self, period: int) -> bool:
        """Whether it has clearly fewer units than the other periods."""
        others = [size for other, size in self.size_by_period.items() if other != period]
        return bool(others and self.size_by_period[period] < SHORT * np.median(others))

    @cached_property
    def size_by_period(self) -> dict[int, float]:
        periods, place = np.unique(self.period, return_inverse=True)
        return dict(zip(periods.tolist(), np.bincount(place, self.size).tolist(), strict=True))


def chance_of(key: NDArray, size: NDArray, *others: NDArray) -> NDArray[np.float64]:
    """The chance of meeting each set of counts by accident, judged by how many other keys have the same."""
    counts = groups(size, *others)
    once_per_key = np.unique(groups(counts, key), return_index=True)[1]
    other_keys = np.bincount(counts[once_per_key])[counts] - 1
    is_planned = (size % 10 == 0) | (size < _SMALL_SAMPLE)
    return (other_keys + np.where(is_planned, _CHANCE_IF_PLANNED, _CHANCE_OTHERWISE)) / (key.max() + 1)


def is_full_export(agreeing: int, missing: int) -> bool:
    return agreeing >= AGREEING_PER_MISSING * missing


@dataclass(frozen=True, eq=False)
class Meeting:
    """A file's figures, and those that one line has so far. `shared_new` and `shared_old` are the ones that pair up."""

    new: Figures
    old: Figures
    shared_new: Figures
    shared_old: Figures
    timed: bool  # False where a period is only a row's position, or there is none
    each_row_a_test: bool

    @cached_property
    def new_cut_off(self) -> NDArray[np.bool_]:
        return self._cut_off(self.new, self.shared_new, self.old, self.shared_old)

    @cached_property
    def old_cut_off(self) -> NDArray[np.bool_]:
        return self._cut_off(self.old, self.shared_old, self.new, self.shared_new)

    def _cut_off(self, whole: Figures, shared: Figures, other_whole: Figures, other: Figures) -> NDArray[np.bool_]:
        """The pairs in an export's last period, or its first, if it caught only a part of what the other has."""
        cut = np.zeros(len(shared.key), bool)
        if not self.timed:
            return cut
        first, last = whole.span
        starts_later = other_whole.span[0] < first
        for edge in (first, last) if starts_later else (last,):
            at = shared.period == edge
            fits_inside = (shared.size[at] <= other.size[at]).all() and shared.bad[at].sum() <= other.bad[at].sum()
            if fits_inside and shared.size[at].sum() < other.size[at].sum():
                cut |= at
        return cut

    @cached_property
    def equal_sizes(self) -> NDArray[np.bool_]:
        return self.shared_new.size == self.shared_old.size

    @cached_property
    def agreeing(self) -> NDArray[np.bool_]:
        return self.equal_sizes & (self.shared_new.bad == self.shared_old.bad)

    @cached_property
    def disagreements(self) -> int:
        return self.count_against(self.agreeing)

    def count_against(self, alike: NDArray[np.bool_]) -> int:
        """The pairs that differ for no known reason; and in logs, the tests that only one has at a time both cover."""
        differing = int(np.count_nonzero(~(alike | self.new_cut_off | self.old_cut_off)))
        if not self.each_row_a_test:
            return differing
        first, last = max(self.new.span[0], self.old.span[0]), min(self.new.span[1], self.old.span[1])

        def covered(side: Figures) -> int:
            inside = (side.period > first) & (side.period < last)
            return int(np.count_nonzero(inside & np.isin(side.series, self.shared_new.series)))

        return differing + covered(self.new) + covered(self.old) - 2 * covered(self.shared_new)

    @cached_property
    def log_odds(self) -> float:
        """For one line, exported twice with some figures corrected, against two lines that agree only by chance."""
        return log_odds_of_one_line(self.shared_new.chance[self.agreeing], self.disagreements)

    @cached_property
    def labelled_apart(self) -> bool:
        """Whether some other column differs in every pair. It may name the export, or the line."""
        return bool((self.shared_new.label != self.shared_old.label).all())

    def finding(self, named_apart: bool) -> Finding:
        if self.log_odds >= np.log(SAME_ODDS):
            return "same"
        if self.disagreements:
            return "different" if show_different_lines([self]) else "unsure"
        if not self.agreeing.any():
            return "same" if self._finishes_a_period() and not self.labelled_apart else "unsure"
        return self._finding_where_all_agree(named_apart)

    def _finding_where_all_agree(self, named_apart: bool) -> Finding:
        """The figures are too few to prove one line, so what the files cover must suit two exports of it."""
        (first, last), (old_first, old_last) = self.new.span, self.old.span
        one_inside_the_other = (old_first < first and last < old_last) or (first < old_first and old_last < last)
        one_period_each = self.timed and first == last == old_first == old_last
        if self.labelled_apart or one_inside_the_other or (one_period_each and named_apart):
            return "unsure"
        return "probably_same" if self.new.span == self.old.span or self.log_odds < np.log(TELLING_ODDS) else "same"

    def _finishes_a_period(self) -> bool:
        """The earlier export stops part of the way through a period, and the later one starts with all of it."""
        earlier, later = sorted((self.old, self.new), key=lambda side: side.span)
        period = earlier.span[1]
        cut_off = self.old_cut_off if earlier is self.old else self.new_cut_off
        meet_there = cut_off.all() and period == later.span[0]
        return bool(meet_there and earlier.is_short(period) and not later.is_short(period))


def show_different_lines(meetings: Sequence[Meeting]) -> bool:
    """Whether their counts agree no more than by chance, and nor do their sizes."""
    chances = np.concatenate([each.shared_new.chance[each.agreeing] for each in meetings])
    size_chances = np.concatenate([each.shared_new.size_chance[each.equal_sizes] for each in meetings])
    counts = log_odds_of_one_line(chances, sum(each.disagreements for each in meetings))
    sizes = log_odds_of_one_line(size_chances, sum(each.count_against(each.equal_sizes) for each in meetings))
    return bool(counts <= np.log(DIFFERENT_ODDS) and sizes < np.log(SAME_ODDS))


def log_odds_of_one_line(chances: NDArray, disagreements: int) -> float:
    """`chances` are those of the figures that agree. Averaged over the shares that an export might correct."""
    shares = CORRECTED_SHARES[:, None]
    by_share = np.log((1 - shares) / chances + shares).sum(axis=1) + disagreements * np.log(CORRECTED_SHARES)
    return float(np.logaddexp.reduce(by_share) - np.log(len(by_share)))
