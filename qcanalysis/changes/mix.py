"""Whether the total moved only because the mix of products, lines or shifts did."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from qcanalysis.changes.counts import Counts, add_up
from qcanalysis.changes.inspections import Inspections
from qcanalysis.changes.sampling import Floats
from qcanalysis.changes.trend import Trend

_OWN_PART = 0.3  # of the total's move: where the groups' own rates explain more, it is not only the mix
_CLEAR = 2.5  # standard errors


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
    """[before or after, group]"""

    inspected: Floats
    defective: Floats
    variances: Floats  # of the rates

    @property
    def rates(self) -> Floats:
        """A group missing on one side is given its rate from the other."""
        overall = self.defective.sum(0) / np.maximum(self.inspected.sum(0), 1)
        return np.where(self.inspected > 0, self.defective / np.maximum(self.inspected, 1), overall)

    @property
    def shares(self) -> Floats:
        return self.inspected / self.inspected.sum(axis=1, keepdims=True)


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
    if not inspections.groupings:
        return None
    found = []
    for heading, (inspected, defective) in _tabulate(inspections, before, after):
        sides = _add_up_sides(inspected, defective, before)
        if _is_comparable(sides, before) and (mix := _explain(sides, heading, inspections.groupings[heading].names)):
            found.append(mix)
    return max(found, key=lambda pair: pair[0])[1] if found else None


def _tabulate(inspections: Inspections, before: Counts, after: Counts) -> Iterator[tuple[str, list[Floats]]]:
    """For each column, the units inspected and the defects as [period of the two stretches, group]."""
    calendar, periods = inspections.calendar, len(before) + len(after)
    place = np.full(len(calendar.axis), periods)  # all other periods go to one row, which is dropped
    place[np.concatenate([before.slots, after.slots]) - calendar.axis.slots[0]] = np.arange(periods)
    row_place = place[calendar.row_period]
    for heading, column in inspections.groupings.items():
        groups = len(column.names)
        cells, size = row_place * groups + column.codes[inspections.rows], (periods + 1) * groups
        sums = (add_up(cells, values, size) for values in (inspections.inspected, inspections.defective))
        yield heading, [table.reshape(-1, groups)[:-1].astype(float) for table in sums]


def _add_up_sides(inspected: Floats, defective: Floats, before: Counts) -> _Sides:
    units, bad = (np.add.reduceat(table, [0, len(before)]) for table in (inspected, defective))
    fitted = np.repeat(bad / np.maximum(units, 1), [len(before), len(inspected) - len(before)], axis=0)
    pearson = (defective - inspected * fitted) ** 2 / np.maximum(inspected * before.sampling.variance(fitted), 1e-9)
    dispersion = np.maximum(pearson.sum(0) / np.maximum(np.count_nonzero(inspected, axis=0) - 2, 1), 1)
    variances = dispersion * before.sampling.variance((bad + 0.5) / (units + 1)) / np.maximum(units, 1)
    return _Sides(units, bad, variances * units.all(axis=0))


def _is_comparable(sides: _Sides, counts: Counts) -> bool:
    """False for a column that follows the calendar, such as a lot, or that restates the result, such as a bin."""
    on_both_sides = sides.shares[:, sides.inspected.all(axis=0)].sum(axis=1)
    within = np.average(counts.sampling.variance(sides.rates), weights=sides.inspected)
    overall = counts.sampling.variance(sides.defective.sum() / sides.inspected.sum())
    return bool(on_both_sides.min() >= _OWN_PART and within > overall / 2)


def _explain(sides: _Sides, heading: str, names: tuple[str, ...]) -> tuple[float, Mix] | None:
    """The mix, and the standard errors by which it stands out, if it explains the total's move."""
    rates, shares = sides.rates, sides.shares
    totals = (rates * shares).sum(axis=1)
    # Weighted by how well each group's own change is known, so that a rare group's noise does not decide.
    weights = shares.prod(axis=0) / np.maximum(shares.sum(axis=0), 1e-300)
    weights /= weights.sum()
    own, error = weights @ (rates[1] - rates[0]), np.sqrt(weights**2 @ sides.variances.sum(axis=0))
    direction = np.sign(totals[1] - totals[0] - own)  # in which the mix pushed the total
    move, own = direction * (totals[1] - totals[0]), direction * own
    followed_own_rates = own > min(_OWN_PART * move, _CLEAR * error) or move < _OWN_PART * own
    if followed_own_rates or move - own < _CLEAR * error:
        return None
    group = int(((shares[1] - shares[0]) * direction * np.maximum(rates.mean(axis=0) - totals.mean(), 0)).argmax())
    if not shares[0, group]:
        return None  # a new product with many defects is a problem to name
    before, after = (rates @ shares.mean(axis=0)).tolist()
    against = own < -_CLEAR * error and (after - before) * direction < 0
    moved = float(shares[0, group]), float(shares[1, group])
    return float((move - own) / (error + 1e-300)), Mix(
        heading, names[group], moved, (before, after) if against else None
    )
