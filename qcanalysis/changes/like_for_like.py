"""Changes that the total hides, because the mix of products moves it about or moves it the other way.

The model is run again with each period's units weighted by how prone to defects its mix is. That run supplies the
dates; the levels stay plain sums.
"""

from dataclasses import replace

import numpy as np

from qcanalysis.changes.counts import Counts
from qcanalysis.changes.inspections import Breakdown, Inspections
from qcanalysis.changes.mix import find_mix, restates_result
from qcanalysis.changes.sampling import Floats
from qcanalysis.changes.stages import measure_level
from qcanalysis.changes.trend import Change, Trend, find_trend

_MATTERS = 16  # the sum of squared standard errors by which a mix must move the periods, to be worth a second run
_PER_GROUP = 3  # what each group adds to that sum by chance, as its rate is itself measured
_LEAST_RATIO = 1.25  # of a change that only the weighted series shows: runs of one product differ by nearly as much
_IDLE = 1 / 3  # of the periods: groups that stand still for more, on average, take turns
_MOST_ROUNDS = 3  # of finding the changes and measuring the groups' rates again


def trend_of_total(inspections: Inspections) -> Trend:
    """The total's own trend, unless it has no news or mostly tells which product was running."""
    total = find_trend(inspections.counts)
    breakdown = _most_moving(inspections) if total.posterior else None
    if not breakdown or (_has_news(total) and not _take_turns(breakdown)):
        return total
    weighted = _weighted_trend(breakdown, total.counts)
    both_steady = not (total.changes or weighted.changes)  # the weighted run then still says what is unusual
    if not (both_steady or (_has_news(weighted) and _is_large(weighted.changes[-1]))):
        return total
    trend = replace(_with_plain_levels(weighted, total), weighted_by=breakdown.heading)
    if all(plain.rises == change.rises for plain, change in zip(trend.changes, weighted.changes, strict=True)):
        return trend
    # The plain sums went the other way, which can only be told as a mix that hides the change.
    mix = find_mix(inspections, trend)
    return trend if mix and mix.like_for_like else total


def _take_turns(breakdown: Breakdown) -> bool:
    return bool(np.mean(breakdown.inspected[:, breakdown.recurring] == 0) >= _IDLE)


def _is_large(change: Change) -> bool:
    lower, higher = sorted([change.before.value, change.after.value])
    return higher > _LEAST_RATIO * lower


def _has_news(trend: Trend) -> bool:
    return bool(trend.changes) and not trend.is_long_held


def _most_moving(inspections: Inspections) -> Breakdown | None:
    """The column whose mix moves the total most, if any does by more than chance."""
    counts, best, most = inspections.counts, None, float(_MATTERS)
    for breakdown in inspections.breakdowns:
        units, defects = breakdown.inspected.sum(axis=0), breakdown.defective.sum(axis=0)
        if not breakdown.mostly_recurs or restates_result(units, defects, counts.sampling):
            continue
        moves = (_weigh(breakdown, np.full(len(counts), counts.pooled)) - counts.inspected) * counts.pooled
        score = float(moves**2 @ (1 / np.maximum(counts.information, 1e-9)) - _PER_GROUP * np.count_nonzero(units))
        if score > most:
            best, most = breakdown, score
    return best


def _weigh(breakdown: Breakdown, level: Floats) -> Floats:
    """Each period's units, each counted by its group's rate over the `level`. They add up as before."""
    proneness = (breakdown.defective.sum(axis=0) + 0.5) / (level @ breakdown.inspected + 0.5)
    weighted = breakdown.inspected @ proneness
    return weighted * breakdown.inspected.sum() / weighted.sum()


def _weighted_trend(breakdown: Breakdown, counts: Counts) -> Trend:
    """A change skews the rates of the groups that ran more after it, so they are measured again beside it."""
    level = np.full(len(counts), counts.pooled)
    fewest = np.maximum(counts.defective, 1) if counts.counted == "units" else 1
    for _ in range(_MOST_ROUNDS):
        trend = find_trend(replace(counts, inspected=np.maximum(np.rint(_weigh(breakdown, level)), fewest).astype(int)))
        if not trend.changes:
            break
        level = trend.curve()
    return trend


def _with_plain_levels(weighted: Trend, total: Trend) -> Trend:
    """A period stays unusual only if it is so both ways. The ends of a drift stay as they were fitted."""
    assert weighted.posterior and total.posterior
    trend = replace(
        weighted,
        counts=total.counts,
        one_off=tuple(index for index in total.one_off if index in weighted.one_off),
        scatter=total.scatter,
        posterior=replace(weighted.posterior, scatters=total.posterior.scatters),
    )
    stages = list(trend.stages)
    for at, stage in enumerate(stages):
        if not any(change.gradual for change in trend.changes[max(at - 1, 0) : at + 1]):
            stages[at] = replace(stage, level=measure_level(trend.usual_in(stage.periods), weighted.scatter))
    return trend.with_stages(stages, trend.changes)
