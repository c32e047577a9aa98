"""A quick fit of one of many series. Most hold only plain steps and plain noise, and need not have the full model.

The fit finds steps one at a time, and then checks that nothing is left to explain. Wherever it is in doubt it gives
no answer, so it must agree with the full model but need not be as sharp.
"""

from dataclasses import dataclass
from itertools import pairwise
from math import exp, log, sqrt

import numpy as np
from numpy.typing import NDArray

from qcanalysis.changes.chances import find_chances, usual_periods
from qcanalysis.changes.counts import Counts
from qcanalysis.changes.dating import Step
from qcanalysis.changes.posterior import SHORTEST_STAGE
from qcanalysis.changes.sampling import Floats
from qcanalysis.changes.scatter import Scatter, size_up
from qcanalysis.changes.step_scan import RunningSums, StepScan, sum_up
from qcanalysis.changes.trend import Trend, measure_trend

_BEYOND_DOUBT = log(1000)  # log odds at which a step is taken as found
_LEANING = 1.0  # the most by which the rough log odds of a step tend to fall short of the full model's
_MOST_STEPS = 6  # a series with more is left to the full model
# In standard errors:
_ODD_PERIOD = 3.5  # from which a period may be a one-off
_ODD_STRETCH = 4.1  # from which the full model may find a spell
_CARRIED = 3.0  # from which neighbouring periods are correlated
_STRETCHES = np.array([1, 3, 6, 12, 24, 48, 96])  # the lengths that are looked at


@dataclass(frozen=True, eq=False)
class QuickFit:
    counts: Counts
    scatter: Scatter
    steps: list[StepScan]  # each between its neighbours
    log_odds_of_more: float  # of the likeliest further step
    usual: NDArray[np.bool_]

    @property
    def log_odds(self) -> float:
        """Roughly, of some change against none."""
        return max([self.log_odds_of_more, *(step.log_odds for step in self.steps)])

    def trend(self, looks: float) -> Trend | None:
        """What the full model would find among `looks` series, or None if only it can tell. It has no posterior."""
        # Being one of many counts against a series having changed at all, and not against a further change.
        if self.steps:
            is_sure = self.log_odds - log(looks) > _BEYOND_DOUBT and self.log_odds_of_more < 0
        else:
            is_sure = self.log_odds - log(looks) < -_LEANING
        if not is_sure:
            return None
        steps = [Step(*step.dates, probability=1 - exp(-_BEYOND_DOUBT), rises=step.rises) for step in self.steps]
        return measure_trend(self.counts, steps, self.usual, self.scatter)


def fit_quickly(counts: Counts) -> QuickFit | None:
    """None unless the series is clear steps, isolated one-offs and independent noise."""
    spreads = size_up(counts)
    scatter = Scatter(spreads.best)
    sums = sum_up(counts, scatter)
    steps, log_odds_of_more = _find_steps(sums)
    edges = np.array([0, *(step.best for step in steps), len(counts)])
    if log_odds_of_more > _BEYOND_DOUBT or not (all(map(_is_well_inside, steps)) and _are_apart(edges)):
        return None
    usual, scores = np.ones(len(counts), bool), sums.scores(edges, _STRETCHES)
    if np.abs(scores[0]).max() > _ODD_PERIOD:
        usual = _usual_periods(counts, scatter, edges)
        if not _are_apart(np.sort(np.append(edges, np.flatnonzero(~usual)))):
            return None
        scores = sum_up(counts, scatter, usual).scores(edges, _STRETCHES)
    correlation = _correlation(scores[0])
    if np.abs(scores[1:]).max() > _ODD_STRETCH or correlation * sqrt(len(counts)) > _CARRIED:
        return None
    if any(step.log_odds < _BEYOND_DOUBT * _hidden_variance(correlation, len(counts)) for step in steps):
        return None
    return QuickFit(counts, scatter if spreads.is_clear else Scatter(), steps, log_odds_of_more, usual)


def _find_steps(sums: RunningSums) -> tuple[list[StepScan], float]:
    """Splits the stage with the surest step for as long as that is beyond doubt. Also gives the next one's log odds."""
    whole = sums.scan()
    stages, surest = [whole], whole
    while surest.log_odds > _BEYOND_DOUBT and len(stages) <= _MOST_STEPS:
        if min(surest.best - surest.start, surest.stop - surest.best) < SHORTEST_STAGE:
            break
        at = stages.index(surest)
        stages[at : at + 1] = sums.scan(surest.start, surest.best), sums.scan(surest.best, surest.stop)
        surest = max(stages, key=lambda stage: stage.log_odds)
    if len(stages) == 2:
        return [whole], surest.log_odds
    return [sums.scan(left.start, right.stop) for left, right in pairwise(stages)], surest.log_odds


def _is_well_inside(step: StepScan) -> bool:
    """Near a neighbour or an end of the data, a step could also be a few unusual periods."""
    _, earliest, latest = step.dates
    return min(earliest - step.start, step.stop - latest) >= SHORTEST_STAGE


def _are_apart(indices: NDArray[np.int64]) -> bool:
    return bool((indices[1:] - indices[:-1]).min() >= SHORTEST_STAGE)


def _usual_periods(counts: Counts, scatter: Scatter, edges: NDArray[np.int64]) -> NDArray[np.bool_]:
    """By the full model's rule, with only the stages' own levels to choose from."""
    levels, _ = counts.sampling.on_scale(*np.add.reduceat([counts.defective, counts.inspected], edges[:-1], axis=1))
    chances = find_chances(counts, levels, [Scatter(), scatter]).under(1)
    return np.concatenate([usual_periods(chances, slice(start, stop)) for start, stop in pairwise(edges)])


def _correlation(scores: Floats) -> float:
    """Between neighbouring periods."""
    centred = scores - scores.mean()
    return float(centred[1:] @ centred[:-1] / (centred @ centred + 1e-9))


def _hidden_variance(correlation: float, periods: int) -> float:
    """The factor on an average's variance from carry-over that may have gone unnoticed, as in a short series.

    Carry-over both makes neighbours differ less, from which the scatter was sized, and makes averages vary more.
    """
    most = min(max(correlation, 0) + _CARRIED / sqrt(periods), 0.9)
    return (1 + most) / (1 - most) ** 2
