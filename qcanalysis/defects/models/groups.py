"""The trend of each line, shift, product or station."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, softmax

from qcanalysis.changes.counts import FEWEST_PERIODS, Counts
from qcanalysis.changes.inspections import Inspections
from qcanalysis.changes.posterior import STEADY
from qcanalysis.changes.sampling import Floats
from qcanalysis.changes.screen import glance_at, plain_trend
from qcanalysis.changes.trend import Trend, find_trend
from qcanalysis.defects.models.cost import extra_defects
from qcanalysis.reading.records import Labels

_MOST_IN_FULL = 40  # series; beyond this, the plain ones are spared the full model


@dataclass(frozen=True, eq=False)
class Group:
    name: str
    trend: Trend
    extra: float  # defects among its inspected units beyond its own earlier rate


def break_down(inspections: Inspections, column: Labels) -> tuple[Group, ...]:
    """Most extra defects first, and among equals the highest rate."""
    series = count_groups(inspections, column)
    groups = map(_group, series, find_trends(list(series.values())))
    return tuple(sorted(groups, key=lambda group: (-group.extra, -group.trend.counts.pooled)))


def count_groups(inspections: Inspections, column: Labels) -> dict[str, Counts]:
    labels = inspections.labels(column)
    order = np.argsort(labels.codes, kind="stable")
    members = np.split(order, np.cumsum(np.bincount(labels.codes, minlength=len(labels.names)))[:-1])
    return {name: inspections.count(rows) for name, rows in zip(labels.names, members, strict=True) if len(rows)}


def find_trends(series: Sequence[Counts]) -> list[Trend]:
    """The trends of series that are examined together, so that none is singled out by chance."""
    glances = {at: glance_at(counts) for at, counts in enumerate(series) if len(counts) >= FEWEST_PERIODS}
    looks = _looks(expit([-glance.log_odds for glance in glances.values()]))
    trends = {}
    for (at, glance), odds in zip(glances.items(), np.maximum(looks, 1).tolist(), strict=True):
        trends[at] = (len(series) > _MOST_IN_FULL and plain_trend(glance, odds)) or find_trend(glance.counts, odds)
    return [trends.get(at) or find_trend(counts) for at, counts in enumerate(series)]


def _looks(unchanged: Floats) -> Floats:
    """For each series, the odds against a change that the others suggest.

    The share of series that change is unknown. Beforehand it is about one of them all; where many plainly did change,
    one more is no surprise.
    """
    log_odds = np.linspace(-12, 6, 200)
    share = expit(log_odds)
    fit = np.log(np.outer(unchanged, 1 - share) / STEADY + np.outer(1 - unchanged, share) / (1 - STEADY))
    others = fit.sum(axis=0) - fit + np.log(share) + len(unchanged) * np.log1p(-share)
    expected = softmax(others, axis=1) @ share if len(unchanged) else unchanged
    return (1 - expected) / expected


def _group(name: str, trend: Trend) -> Group:
    extra = extra_defects(trend)
    return Group(name, trend, extra.units.value if extra else 0.0)
