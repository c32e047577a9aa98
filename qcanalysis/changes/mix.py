"""How far the total moved only because the mix of products, lines or shifts did."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from qcanalysis.changes.counts import Counts
from qcanalysis.changes.inspections import Breakdown, Inspections
from qcanalysis.changes.sampling import Floats, Sampling
from qcanalysis.changes.trend import Trend

_LARGE_PART = 0.3  # of the total's move: from this, the mix or the groups' own rates count as one of its causes
_CLEAR = 2.5  # standard errors
_LEAST_KNOWN = 0.3  # of the units on each side, in groups that can be compared; a column of lots has fewer
_RUNS_DIFFER = 0.1  # of its rate, by which one run of a product differs from its others with nothing wrong


@dataclass(frozen=True)
class Mix:
    heading: str
    name: str  # the group with many defects whose share of the units moved most
    shares: tuple[float, float]  # its share before and after
    like_for_like: tuple[float, float] | None  # the total before and after at a fixed mix, where that moved too

    @property
    def worse(self) -> bool:
        """Whether the rate rose like for like."""
        return self.like_for_like is not None and self.like_for_like[1] > self.like_for_like[0]


@dataclass(frozen=True, eq=False)
class _Sides:
    """One column's groups in two stretches, as [before or after, group]."""

    breakdown: Breakdown
    shares: Floats  # of the units
    inspected: Floats  # for a product that did not run before, its other runs stand in
    defective: Floats
    variances: Floats  # of the rates

    @cached_property
    def rates(self) -> Floats:
        """A group missing on one side is given its rate from the other."""
        overall = self.defective.sum(axis=0) / np.maximum(self.inspected.sum(axis=0), 1)
        return np.where(self.inspected > 0, self.defective / np.maximum(self.inspected, 1), overall)

    @cached_property
    def totals(self) -> Floats:
        return (self.rates * self.shares).sum(axis=1)

    @property
    def is_comparable(self) -> bool:
        """False for a column that follows the calendar, such as a lot, or whose products never ran on both sides."""
        on_both_sides, recurs = self.inspected.all(axis=0), self.breakdown.recurring | self.breakdown.mostly_recurs
        return bool(min(self.shares[0] @ (on_both_sides | recurs), self.shares[1] @ on_both_sides) >= _LEAST_KNOWN)

    def leading_group(self, direction: float) -> int:
        """The group with many defects whose share moved the total most, up (1) or down (-1)."""
        excess = np.maximum(self.rates.mean(axis=0) - self.totals.mean(), 0)
        return int(((self.shares[1] - self.shares[0]) * direction * excess).argmax())

    def mix(self, group: int, like_for_like: tuple[float, float] | None = None) -> Mix:
        before, after = self.shares[:, group].tolist()
        return Mix(self.breakdown.heading, self.breakdown.names[group], (before, after), like_for_like)


@dataclass(frozen=True, eq=False)
class _Move:
    """The total's move, split in two. Both parts are signed so that the mix's is positive."""

    sides: _Sides
    direction: float  # 1 where the mix pushed the total up, and -1 where down
    by_mix: float
    by_own_rates: float
    error: float  # the standard error of either part

    @property
    def clearness(self) -> float:
        return self.by_mix / (self.error + 1e-300)

    @property
    def is_only_mix(self) -> bool:
        """The groups' own rates added little to the move, or went the other way and were outweighed."""
        total, own = self.by_mix + self.by_own_rates, self.by_own_rates
        return own <= min(_LARGE_PART * total, _CLEAR * self.error) and total >= _LARGE_PART * own

    @property
    def is_partly_mix(self) -> bool:
        total = self.by_mix + self.by_own_rates
        return self.by_own_rates > 0 and self.by_mix >= _LARGE_PART * total and not self.is_only_mix

    def describe(self) -> Mix | None:
        """None where a new product with many defects did it: that is a problem to name."""
        rates, shares, breakdown = self.sides.rates, self.sides.shares, self.sides.breakdown
        group = self.sides.leading_group(self.direction)
        if not self.sides.inspected[0, group] and breakdown.came_late(group):
            return None
        before, after = (rates @ shares.mean(axis=0)).tolist()
        went_against = self.by_own_rates < -_CLEAR * self.error and (after - before) * self.direction < 0
        return self.sides.mix(group, (before, after) if went_against or self.is_partly_mix else None)


def find_mix(inspections: Inspections, trend: Trend) -> Mix | None:
    """From the level that now is judged against. For a rise that is over, failing that, across the rise."""
    if not trend.changes:
        return None
    baseline = trend.standings[-1].baseline
    mix = mix_between(inspections, trend.at_level(baseline), trend.at_level(-1))
    if trend.verdict == "back_to_normal" and not (mix and mix.worse):
        return mix_between(inspections, trend.at_level(baseline), trend.at_level(baseline + 1))
    return mix


def mix_between(inspections: Inspections, before: Counts, after: Counts) -> Mix | None:
    """The mix that alone explains the total's move between two stretches of the inspections' periods."""
    return _clearest([move for move in _clear_moves(_by_column(inspections, before, after)) if move.is_only_mix])


def partial_mix_between(inspections: Inspections, before: Counts, after: Counts) -> Mix | None:
    """The mix that makes a real move look much larger than it is.

    It has no `like_for_like` where the mix may be all there is to it, as other products ran after than before.
    """
    columns, direction = _by_column(inspections, before, after), np.sign(after.pooled - before.pooled)
    moves = [move for move in _clear_moves(columns) if move.direction == direction]
    in_doubt = [sides for sides in columns if not sides.is_comparable]
    in_doubt += [move.sides for move in moves if move.is_only_mix]
    for sides in in_doubt:
        if sides.breakdown.mostly_recurs:
            return sides.mix(sides.leading_group(direction))
    return _clearest([move for move in moves if move.is_partly_mix])


def restates_result(inspected: Floats, defective: Floats, sampling: Sampling) -> bool:
    """Whether a unit's group all but settles if it is defective, as its bin does."""
    within = np.average(sampling.variance(defective / np.maximum(inspected, 1)), weights=inspected)
    return bool(within <= sampling.variance(defective.sum() / inspected.sum()) / 2)


def _clearest(moves: list[_Move]) -> Mix | None:
    mixes = (move.describe() for move in sorted(moves, key=lambda move: -move.clearness))
    return next(filter(None, mixes), None)


def _by_column(inspections: Inspections, before: Counts, after: Counts) -> list[_Sides]:
    earlier, later, sampling = inspections.counts.holding(before), inspections.counts.holding(after), before.sampling
    columns = (_add_up_sides(breakdown, earlier, later, sampling) for breakdown in inspections.breakdowns)
    return [sides for sides in columns if not restates_result(sides.inspected, sides.defective, sampling)]


def _clear_moves(columns: list[_Sides]) -> list[_Move]:
    """For each column whose mix moved the total by more than chance."""
    moves = (_split_move(sides) for sides in columns if sides.is_comparable)
    return [move for move in moves if move.clearness >= _CLEAR]


def _add_up_sides(breakdown: Breakdown, before: NDArray, after: NDArray, sampling: Sampling) -> _Sides:
    ran = np.array([breakdown.inspected[periods].sum(axis=0) for periods in (before, after)])
    stands_in = (breakdown.recurring | breakdown.mostly_recurs) & (ran[0] == 0)
    chosen = np.zeros((2, *breakdown.inspected.shape), bool)  # [side, period, group]
    chosen[0, : before[0]] = chosen[0, after[-1] + 1 :] = stands_in
    chosen[0, before] = chosen[1, after] = True
    inspected, defective = breakdown.inspected * chosen, breakdown.defective * chosen
    units, bad = inspected.sum(axis=1), defective.sum(axis=1)
    rates = bad / np.maximum(units, 1)
    dispersion = _dispersion(inspected, defective, rates[:, None], sampling)
    variances = dispersion * sampling.variance((bad + 0.5) / (units + 1)) / np.maximum(units, 1)
    variances[0] += stands_in * (_RUNS_DIFFER * rates[0]) ** 2
    return _Sides(breakdown, ran / ran.sum(axis=1, keepdims=True), units, bad, variances * units.all(axis=0))


def _dispersion(inspected: Floats, defective: Floats, rates: Floats, sampling: Sampling) -> Floats:
    """For each group, how many times more its periods vary about each side's rate than sampling explains."""
    pearson = (defective - inspected * rates) ** 2 / np.maximum(inspected * sampling.variance(rates), 1e-9)
    freedom = np.maximum(np.count_nonzero(inspected, axis=(0, 1)) - 2, 1)
    return np.maximum(pearson.sum(axis=(0, 1)) / freedom, 1)


def _split_move(sides: _Sides) -> _Move:
    # Weighted by how well each group's own change is known, so that a rare group's noise does not decide.
    measured = sides.inspected / sides.inspected.sum(axis=1, keepdims=True)
    weights = measured.prod(axis=0) / np.maximum(measured.sum(axis=0), 1e-300)
    weights /= weights.sum()
    own = float(weights @ (sides.rates[1] - sides.rates[0]))
    before, after = sides.totals.tolist()
    direction = float(np.sign(after - before - own))
    return _Move(
        sides,
        direction,
        by_mix=abs(after - before - own),
        by_own_rates=direction * own,
        error=float(np.sqrt(weights**2 @ sides.variances.sum(axis=0))),
    )
