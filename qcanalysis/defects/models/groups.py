"""The trend of each line, shift, product or station."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, softmax

from qcanalysis.changes.counts import FEWEST_PERIODS, Counts
from qcanalysis.changes.inspections import Inspections
from qcanalysis.changes.posterior import STEADY
from qcanalysis.changes.sampling import Floats
from qcanalysis.changes.screen import QuickFit, fit_quickly
from qcanalysis.changes.trend import Trend, find_trend
from qcanalysis.defects.models.cost import extra_defects
from qcanalysis.reading.records import Labels

_MOST_IN_FULL = 40  # series; beyond this, the plain ones are spared the full model
_NO_MATTER = 0.005  # a loss in the probability of a change that is not worth running the model again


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
    first_fits = [_fit_alone(counts, quickly=len(series) > _MOST_IN_FULL) for counts in series]
    looks = _looks(np.array([_chance_of_no_change(fit) for fit in first_fits]))
    return [_among(fit, odds) for fit, odds in zip(first_fits, looks.tolist(), strict=True)]


def _fit_alone(counts: Counts, quickly: bool) -> QuickFit | Trend:
    quick_fit = fit_quickly(counts) if quickly and len(counts) >= FEWEST_PERIODS else None
    return quick_fit or find_trend(counts)


def _chance_of_no_change(fit: QuickFit | Trend) -> float:
    if isinstance(fit, QuickFit):
        return float(expit(-fit.log_odds))
    return fit.posterior.no_change if fit.posterior else STEADY


def _among(fit: QuickFit | Trend, looks: float) -> Trend:
    """The trend at odds of `looks` against a change. Those can only take a change away, and only one in doubt."""
    if isinstance(fit, QuickFit):
        return fit.trend(looks) or find_trend(fit.counts, looks)
    is_in_doubt = (fit.changes or fit.hint) and _chance_of_no_change(fit) * (looks - 1) > _NO_MATTER
    return find_trend(fit.counts, looks) if is_in_doubt else fit


def _looks(unchanged: Floats) -> Floats:
    """For each series, the odds against a change that the others suggest. `unchanged` are their own probabilities.

    The share of series that change is unknown. Beforehand it is about one of them all; where many plainly did change,
    one more is no surprise.
    """
    log_odds = np.linspace(-12, 6, 200)
    share = expit(log_odds)
    fit = np.log(np.outer(unchanged, 1 - share) / STEADY + np.outer(1 - unchanged, share) / (1 - STEADY))
    others = fit.sum(axis=0) - fit + np.log(share) + len(unchanged) * np.log1p(-share)
    expected = softmax(others, axis=1) @ share
    return np.maximum((1 - expected) / expected, 1)


def _group(name: str, trend: Trend) -> Group:
    extra = extra_defects(trend)
    return Group(name, trend, extra.units.value if extra else 0.0)
