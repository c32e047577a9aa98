"""Whether the total moved only because the mix of products, lines or shifts did."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from qcanalysis.changes.counts import Counts
from qcanalysis.changes.inspections import Breakdown, Inspections
from qcanalysis.changes.sampling import Floats, Sampling
from qcanalysis.changes.trend import Trend

_OWN_PART = 0.3  # of the total's move: where the groups' own rates explain more, it is not only the mix
_CLEAR = 2.5  # standard errors
_RUNS_DIFFER = 0.1  # of its rate, by which one run of a product differs from its others with nothing wrong


@dataclass(frozen=True)
class Mix:
    heading: str
    name: str  # the group with many defects whose share of the units moved most
    shares: tuple[float, float]  # its share before and after
    like_for_like: tuple[float, float] | None  # the total at a fixed mix, where that clearly moved the other way

    @property
    def worse(self) -> bool:
        """Whether a kinder mix hides a rise."""
        return self.like_for_like is not None and self.like_for_like[1] > self.like_for_like[0]


@dataclass(frozen=True, eq=False)
class _Sides:
    """[before or after, group]. A lasting group that did not run before has its other runs stand in for that."""

    shares: Floats  # of the units that did run
    inspected: Floats
    defective: Floats
    variances: Floats  # of the rates

    @property
    def rates(self) -> Floats:
        """A group missing on one side is given its rate from the other."""
        overall = self.defective.sum(0) / np.maximum(self.inspected.sum(0), 1)
        return np.where(self.inspected > 0, self.defective / np.maximum(self.inspected, 1), overall)


def find_mix(inspections: Inspections, trend: Trend) -> Mix | None:
    """From the level that now is judged against. For a rise that is over, failing that, across the rise."""
    if not trend.changes:
        return None

    def between(first: int, second: int) -> Mix | None:
        stages = trend.stages[first], trend.stages[second]
        return mix_between(inspections, *(trend.usual_in(stage.periods) for stage in stages))

    baseline = trend.standings[-1].baseline
    mix = between(baseline, -1)
    if trend.verdict == "back_to_normal" and not (mix and mix.worse):
        return between(baseline, baseline + 1)
    return mix


def mix_between(inspections: Inspections, before: Counts, after: Counts) -> Mix | None:
    """Across two stretches of the inspections' periods."""
    periods, found = [inspections.counts.holding(side) for side in (before, after)], []
    for breakdown in inspections.breakdowns:
        sides = _add_up_sides(breakdown, periods[0], periods[1], before.sampling)
        if _is_comparable(sides, breakdown, before.sampling) and (mix := _explain(sides, breakdown)):
            found.append(mix)
    return max(found, key=lambda pair: pair[0])[1] if found else None


def _add_up_sides(breakdown: Breakdown, before: NDArray, after: NDArray, sampling: Sampling) -> _Sides:
    ran = np.array([breakdown.inspected[periods].sum(axis=0) for periods in (before, after)])
    stands_in = breakdown.lasting & (ran[0] == 0)
    chosen = np.zeros((2, *breakdown.inspected.shape), bool)
    chosen[0, : before[0]] = chosen[0, after[-1] + 1 :] = stands_in
    chosen[0, before] = chosen[1, after] = True
    inspected, defective = breakdown.inspected * chosen, breakdown.defective * chosen
    units, bad = inspected.sum(axis=1), defective.sum(axis=1)
    fitted = (bad / np.maximum(units, 1))[:, None]
    pearson = (defective - inspected * fitted) ** 2 / np.maximum(inspected * sampling.variance(fitted), 1e-9)
    dispersion = np.maximum(pearson.sum((0, 1)) / np.maximum(np.count_nonzero(inspected, axis=(0, 1)) - 2, 1), 1)
    variances = dispersion * sampling.variance((bad + 0.5) / (units + 1)) / np.maximum(units, 1)
    variances[0] += stands_in * (_RUNS_DIFFER * fitted[0, 0]) ** 2
    return _Sides(ran / ran.sum(axis=1, keepdims=True), units, bad, variances * units.all(axis=0))


def _is_comparable(sides: _Sides, breakdown: Breakdown, sampling: Sampling) -> bool:
    """False for a column that follows the calendar, such as a lot, or that restates the result."""
    on_both_sides = sides.inspected.all(axis=0)
    known = min(sides.shares[0] @ (on_both_sides | breakdown.lasting), sides.shares[1] @ on_both_sides)
    return bool(known >= _OWN_PART) and not restates_result(sides.inspected, sides.defective, sampling)


def restates_result(inspected: Floats, defective: Floats, sampling: Sampling) -> bool:
    """Whether a unit's group all but settles if it is defective, as its bin does."""
    within = np.average(sampling.variance(defective / np.maximum(inspected, 1)), weights=inspected)
    return bool(within <= sampling.variance(defective.sum() / inspected.sum()) / 2)


def _explain(sides: _Sides, breakdown: Breakdown) -> tuple[float, Mix] | None:
    """The mix, and the standard errors by which it stands out, if it explains the total's move."""
    rates, shares = sides.rates, sides.shares
    totals = (rates * shares).sum(axis=1)
    # Weighted by how well each group's own change is known, so that a rare group's noise does not decide.
    measured = sides.inspected / sides.inspected.sum(axis=1, keepdims=True)
    weights = measured.prod(axis=0) / np.maximum(measured.sum(axis=0), 1e-300)
    weights /= weights.sum()
    own, error = weights @ (rates[1] - rates[0]), np.sqrt(weights**2 @ sides.variances.sum(axis=0))
    direction = np.sign(totals[1] - totals[0] - own)  # in which the mix pushed the total
    move, own = direction * (totals[1] - totals[0]), direction * own
    followed_own_rates = own > min(_OWN_PART * move, _CLEAR * error) or move < _OWN_PART * own
    if followed_own_rates or move - own < _CLEAR * error:
        return None
    group = int(((shares[1] - shares[0]) * direction * np.maximum(rates.mean(axis=0) - totals.mean(), 0)).argmax())
    if not sides.inspected[0, group]:
        return None  # a new product with many defects is a problem to name
    before, after = (rates @ shares.mean(axis=0)).tolist()
    against = own < -_CLEAR * error and (after - before) * direction < 0
    moved = float(shares[0, group]), float(shares[1, group])
    mix = Mix(breakdown.heading, breakdown.names[group], moved, (before, after) if against else None)
    return float((move - own) / (error + 1e-300)), mix
