"""The trend of each line, shift, product or station."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit, softmax

from qcanalysis.changes.counts import FEWEST_PERIODS, Counts
from qcanalysis.changes.dating import HINT
from qcanalysis.changes.inspections import Inspections
from qcanalysis.changes.posterior import STEADY
from qcanalysis.changes.sampling import Floats
from qcanalysis.changes.screen import QuickFit, fit_quickly
from qcanalysis.changes.trend import Trend, find_trend
from qcanalysis.defects.models.cost import extra_defects
from qcanalysis.reading.records import Labels

_MOST_IN_FULL = 40  # series; beyond this, the plain ones are spared the full model
_CERTAIN = 1e-4  # a probability of no change that other odds would leave negligible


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
    """The trends of series that are examined together, so that none is singled out by chance.

    Each is first fitted as if it alone might have changed. Those fits then show how common a change is.
    """
    first_fits = [_fit_first(counts, len(series)) for counts in series]
    log_odds = np.array([_log_odds(fit, len(series)) for fit in first_fits])
    return [_settle(*each) for each in zip(first_fits, log_odds, _looks(expit(-log_odds)), strict=True)]


def _fit_first(counts: Counts, number: int) -> QuickFit | Trend:
    quick_fit = fit_quickly(counts) if number > _MOST_IN_FULL and len(counts) >= FEWEST_PERIODS else None
    return quick_fit or find_trend(counts, looks=number)


def _log_odds(fit: QuickFit | Trend, number: int) -> float:
    """Of some change, were this series examined alone."""
    if isinstance(fit, QuickFit):
        return fit.log_odds
    return float(np.log(number) - logit(min(fit.posterior.no_change, 1))) if fit.posterior else 0.0


def _settle(fit: QuickFit | Trend, log_odds: float, looks: float) -> Trend:
    """The trend at odds of `looks` against a change. The model runs again only where those odds could matter."""
    if isinstance(fit, QuickFit):
        return fit.trend(looks) or find_trend(fit.counts, looks)
    if fit.posterior is None or fit.posterior.no_change < _CERTAIN:
        return fit
    stays_steady = fit.posterior.no_change > 1 - HINT and expit(log_odds - np.log(looks)) < HINT
    return fit if stays_steady else find_trend(fit.counts, looks)


def _looks(unchanged: Floats) -> Floats:
    """For each series, the odds against a change that the others suggest. `unchanged` are their own probabilities.

    The share of series that change is unknown. Beforehand it is about one of them all; where many plainly did change,
    one more is no surprise.
    """
    share = expit(np.linspace(-12, 6, 200))
    log_prior = np.log(share) + len(unchanged) * np.log1p(-share)
    evidence = np.log(np.outer(unchanged, 1 - share) / STEADY + np.outer(1 - unchanged, share) / (1 - STEADY))
    from_the_others = evidence.sum(axis=0) - evidence  # [series, share]
    expected = softmax(log_prior + from_the_others, axis=1) @ share
    return np.maximum((1 - expected) / expected, 1)


def _group(name: str, trend: Trend) -> Group:
    extra = extra_defects(trend)
    return Group(name, trend, extra.units.value if extra else 0.0)
