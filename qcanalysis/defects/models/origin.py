"""Which group a change comes from, or whether only the mix of groups moved."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from qcanalysis.changes.inspections import Inspections
from qcanalysis.changes.scatter import Floats, two_level_dispersion
from qcanalysis.changes.trend import Trend

_FALSE_POINTER = 0.02  # the chance of naming any group where all changed alike
_MOST_OF_IT = 0.7
_CLEAR = 2.5  # standard errors
_SHARED = 0.3  # of the units on each side, in groups that ran on both


@dataclass(frozen=True)
class Origin:
    kind: Literal["group", "mix"]
    heading: str
    name: str
    rises: bool  # the whole
    own: tuple[float, ...]  # before and after: the group's defect rate or, for a mix, its share of the units
    rest: tuple[float, ...]  # the others' defect rate
    strength: float
    at_same_mix: tuple[float, float] | None = None  # the whole's rate, where the groups moved against the mix


@dataclass(frozen=True, eq=False)
class _Sides:
    """[before or after, group]"""

    inspected: Floats
    defective: Floats
    dispersion: Floats  # [group]

    @property
    def rates(self) -> Floats:
        """A group missing on one side is given its rate from the other."""
        overall = self.defective.sum(0) / np.maximum(self.inspected.sum(0), 1)
        return np.where(self.inspected > 0, self.defective / np.maximum(self.inspected, 1), overall)

    @property
    def shares(self) -> Floats:
        return self.inspected / self.inspected.sum(axis=1, keepdims=True)

    @property
    def variances(self) -> Floats:
        rates = (self.defective + 0.5) / (self.inspected + 1)
        return self.dispersion * rates * (1 - rates) / np.maximum(self.inspected, 1) * self.inspected.all(axis=0)

    def rest(self, group: int) -> tuple[float, float]:
        units = self.inspected.sum(1) - self.inspected[:, group]
        before, after = (self.defective.sum(1) - self.defective[:, group]) / np.maximum(units, 1)
        return float(before), float(after)


def sides_of_change(trend: Trend) -> NDArray[np.int8]:
    """For each period: 0 in the stage before the main change, 1 in the stage after, else -1."""
    assert trend.main is not None
    side = np.full(len(trend.counts), -1, np.int8)
    for value, stage in enumerate(trend.stages[trend.main : trend.main + 2]):
        side[stage.start : stage.stop] = value
    side[~trend.usual] = -1
    return side


def find_origin(inspections: Inspections, trend: Trend) -> Origin | None:
    columns = inspections.groupings
    if trend.main is None or not columns:
        return None
    side = sides_of_change(trend)
    needed = -float(ndtri(_FALSE_POINTER / sum(len(column.names) for column in columns.values())))
    origins = []
    for heading, inspected, defective in inspections.by_group(trend.counts):
        sides, names = _tabulate(inspected, defective, side), columns[heading].names
        if _is_comparable(sides):
            origins.append(_mix(sides, heading, names) or _carrier(sides, heading, names, needed))
    return max(filter(None, origins), key=lambda origin: (origin.kind == "mix", origin.strength), default=None)


def _tabulate(inspected: Floats, defective: Floats, side: NDArray[np.int8]) -> _Sides:
    inspected, defective, side = inspected[side >= 0], defective[side >= 0], side[side >= 0]
    units, bad = (np.array([table[side == value].sum(0) for value in (0, 1)]) for table in (inspected, defective))
    rates = (bad / np.maximum(units, 1))[side]
    return _Sides(units, bad, two_level_dispersion(inspected, defective, rates))


def _is_comparable(sides: _Sides) -> bool:
    """False for a column that follows the calendar, such as a lot, or that restates the result, such as a bin."""
    overall = sides.defective.sum() / sides.inspected.sum()
    within = (sides.defective * (1 - sides.rates)).sum() / sides.inspected.sum()
    on_both_sides = sides.shares[:, sides.inspected.all(axis=0)].sum(axis=1)
    return bool(on_both_sides.min() >= _SHARED and within > overall * (1 - overall) / 2)


def _mix(sides: _Sides, heading: str, names: tuple[str, ...]) -> Origin | None:
    rates, shares = sides.rates, sides.shares
    total = float(np.diff((rates * shares).sum(axis=1))[0])
    # Weighted by how well each group's own change is known, so that a rare group's noise does not decide.
    weights = shares.prod(axis=0) / np.maximum(shares.sum(axis=0), 1e-300)
    weights /= weights.sum()
    own, error = float(weights @ (rates[1] - rates[0])), float(np.sqrt(weights**2 @ sides.variances.sum(axis=0)))
    part = own / total if total else 1.0
    if part > 1 - _MOST_OF_IT or abs(total - own) < 3 * error or own * np.sign(total) > _CLEAR * error:
        return None
    worse_than_most = np.maximum(rates.mean(axis=0) - (rates * shares).sum(axis=1).mean(), 0)
    group = int(((shares[1] - shares[0]) * np.sign(total) * worse_than_most).argmax())
    before, after = rates @ shares.mean(axis=0)
    against = own * np.sign(total) < -_CLEAR * error and (after - before) * total < 0
    strength, at_same_mix = abs(total - own) / error, (float(before), float(after)) if against else None
    moved = tuple(shares[:, group])
    return Origin("mix", heading, names[group], total > 0, moved, sides.rest(group), strength, at_same_mix)


def _carrier(sides: _Sides, heading: str, names: tuple[str, ...], needed: float) -> Origin | None:
    rates, variances = sides.rates, sides.variances
    extra = (rates[1] - rates[0]) * sides.inspected[1]
    group = int((extra * np.sign(extra.sum())).argmax())
    others = np.arange(len(names)) != group
    units = sides.inspected[:, others]
    if not extra.sum() or extra[group] / extra.sum() < _MOST_OF_IT or not units.any(axis=1).all():
        return None
    # Compared as ratios: a group with more defects to begin with gains more when everything doubles.
    bad = np.array([sides.defective[:, group], sides.defective[:, others].sum(1)]) + 0.5
    sizes = np.array([sides.inspected[:, group], units.sum(1)])
    count_variances = np.array([variances[:, group] * sizes[0] ** 2, (variances[:, others] * units**2).sum(1)])
    own, rest = np.diff(np.log(bad / (sizes + 1)), axis=1)[:, 0]
    score = float((own - rest) * np.sign(extra.sum()) / np.sqrt((np.maximum(count_variances, 0.5) / bad**2).sum()))
    if score < needed:
        return None
    rises = bool(extra.sum() > 0)
    return Origin("group", heading, names[group], rises, tuple(rates[:, group]), sides.rest(group), score)
