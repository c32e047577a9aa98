"""The chance of each period's count, at every level and under every kind of scatter.

The arrays here hold most of the model's work, so they are changed in place.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from qcanalysis.changes.counts import Counts
from qcanalysis.changes.sampling import Floats
from qcanalysis.changes.scatter import Scatter, correlations

ONE_OFF = 0.01  # the chance that a period is unusual
ONE_OFF_AGAIN, COARSE_AGAIN = 0.3, 0.05  # the same, right after an unusual period, and after a week or month
ONE_OFF_SPREAD = 1.0  # how far an unusual period's rate strays from the level, on the logit or log scale
ANY_COUNT = 0.1  # the share of unusual periods in which any count is as likely as any other

_MOST_ONE_OFFS = 0.1  # of a stage: beyond this they are how the stage behaves, and count towards its level
_SHORT_SERIES = 100  # periods; a longer one has more odd periods by chance, so a one-off takes stronger evidence
_NIL = -80  # a log chance so far below that of an unusual period that it does not matter; underflow is slow


@dataclass(frozen=True, eq=False)
class Chances:
    """[period, scatter, level], or [period, level] under one scatter."""

    opening: Floats  # of the count, as the first of a stage
    following: Floats  # of the count, given the period before it in the same stage
    unusual: Floats  # that the period is a one-off, given its count

    def under(self, scatter: int) -> "Chances":
        return Chances(self.opening[:, scatter], self.following[:, scatter], self.unusual[:, scatter])


def find_chances(counts: Counts, levels: Floats, scatters: Sequence[Scatter]) -> Chances:
    """`scatters` are in the order of `plausible_scatters`."""
    log_usual, if_unusual = _log_chances(counts, levels, scatters)
    if_usual, one_off = _exp(log_usual), ONE_OFF * if_unusual
    opening = if_usual * (1 - ONE_OFF)
    opening += one_off
    unusual = one_off / opening

    after_usual = opening.copy()
    if linked := [scatter for scatter in scatters if scatter.carry_over]:
        last = slice(-len(linked), None)
        after_usual[1:, last] = _exp(_log_linked(counts, log_usual[:, last], linked)) * (1 - ONE_OFF) + one_off[1:]
    again = COARSE_AGAIN if counts.is_coarse else ONE_OFF_AGAIN
    after_unusual = np.multiply(if_usual, 1 - again, out=if_usual)
    after_unusual += again * if_unusual
    # Weigh the two by the chance that the period before was unusual.
    after_unusual -= after_usual
    after_unusual[1:] *= unusual[:-1]
    after_usual[1:] += after_unusual[1:]
    return Chances(opening, following=after_usual, unusual=unusual)


def usual_periods(chances: Chances, stage: slice) -> NDArray[np.bool_]:
    """Which of a stage's periods are no one-offs, at its likeliest level. `chances` are under one scatter."""
    level = np.log(chances.following[stage]).sum(axis=0).argmax()
    odds_needed = max(1.0, len(chances.unusual) / _SHORT_SERIES)
    usual = chances.unusual[stage, level] <= odds_needed / (1 + odds_needed)
    too_many = not usual.any() or np.count_nonzero(~usual) > max(2, _MOST_ONE_OFFS * len(usual))
    return usual | too_many


def _log_chances(counts: Counts, levels: Floats, scatters: Sequence[Scatter]) -> tuple[Floats, Floats]:
    """The log chance of each count in a usual period, and its plain chance in an unusual one."""
    sampling, sample = counts.sampling, (counts.defective, counts.inspected)
    spreads = np.array([ONE_OFF_SPREAD, *(scatter.spread for scatter in scatters[1:])])
    logs = sampling.log_chance_scattered(*sample, levels, spreads)
    if_unusual = (1 - ANY_COUNT) * _exp(logs[:, :1]) + ANY_COUNT * sampling.any_count(*sample)[:, None, None]
    logs[:, 0] = sampling.log_chance(*sample, levels)  # no scatter takes the place of the unusual periods' spread
    return logs, if_unusual


def _log_linked(counts: Counts, log_usual: Floats, scatters: Sequence[Scatter]) -> Floats:
    """From the second period on, the log chance of a count given the one before it: a Gaussian copula.

    A count's normal score at a level is its signed root deviance, here over the square root of 2.
    """
    best = log_usual.argmax(axis=2, keepdims=True)
    peak = np.take_along_axis(log_usual, best, axis=2)
    score = np.sqrt(peak - log_usual)
    np.copysign(score, best - np.arange(score.shape[2], dtype=float), out=score)
    correlation = correlations(counts, scatters)[:, :, None]
    left_over = 1 - correlation**2
    surprise = score[1:] - correlation * score[:-1]
    surprise *= surprise
    surprise /= left_over
    return np.subtract(peak[1:] - np.log(left_over) / 2, surprise, out=surprise)


def _exp(logs: Floats) -> Floats:
    chances = np.maximum(logs, _NIL)
    return np.exp(chances, out=chances)
