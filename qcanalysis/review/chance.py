"""Which parts of the line differ from the week or month before by more than chance."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtr

from qcanalysis.changes.sampling import Floats, Sampling
from qcanalysis.review.history import History

Judgement = Literal["worse", "better", "chance", "unknown", "mix"]  # "mix" is given by `part_mix`

FALSE_CLAIMS = 0.05  # the share of an unchanging line's reviews that may call anything beyond chance
FEWEST_FREEDOMS = 3  # with fewer, the line's usual scatter is not known
_MEDIAN_SQUARE = 0.455  # of a standard normal value
_LARGEST_SQUARE = 9  # times the typical one: a larger step was a real change, and is no measure of scatter
# Daily scatter may last for days. This many times its excess is added, and less with each earlier span that shows it.
_UNSEEN_CARRY_OVER = 2
_PAIR_FREEDOM = 2 / 3  # neighbouring differences share a span, so each adds less than one degree of freedom


def judge_parts(history: History, sampling: Sampling) -> list[Judgement]:
    """For the last span against the one before it.

    Where one lacks some weekdays they must also differ on those that they share, or bad Mondays would be news.
    """
    judgements = _judge(history, sampling)
    if (alike := history.on_shared_weekdays()) is history:
        return judgements
    return [_weaker(*pair) for pair in zip(judgements, _judge(alike, sampling), strict=True)]


def last_steps(history: History, sampling: Sampling) -> Floats:
    """For each part, the last span against the one before it, in standard errors of sampling alone."""
    steps = _steps(history.by_span(history.inspected), history.by_span(history.defective), sampling)
    return steps[-1] if len(steps) else np.full(len(history.parts), np.nan)


def _weaker(first: Judgement, second: Judgement) -> Judgement:
    if first == second:
        return first
    return "unknown" if "chance" not in (first, second) and "unknown" in (first, second) else "chance"


def _judge(history: History, sampling: Sampling) -> list[Judgement]:
    """The whole line gets half of the allowance for false claims, and its parts share the rest."""
    inspected, defective = history.by_span(history.inspected), history.by_span(history.defective)
    if len(inspected) < 2:
        return ["unknown"] * len(history.parts)
    steps = _steps(inspected, defective, sampling)
    daily, daily_freedom = _daily_scatter(history, sampling)
    scatter, freedom = _scatter(daily, daily_freedom, earlier_steps=steps[:-1])
    comparable = ~np.isnan(steps[-1])
    allowed = np.full(len(history.parts), FALSE_CLAIMS / 2 / max(int(comparable[1:].sum()), 1))
    allowed[0] = FALSE_CLAIMS / 2
    p_values = 2 * stdtr(np.maximum(freedom, 1), -np.abs(steps[-1]) / np.sqrt(scatter))
    beyond = p_values < allowed
    known = comparable & (np.maximum(freedom, daily_freedom) >= FEWEST_FREEDOMS)
    return np.select([~known, ~beyond, steps[-1] > 0], ["unknown", "chance", "worse"], "better").tolist()


def _steps(inspected: NDArray, defective: NDArray, sampling: Sampling) -> Floats:
    """Each span against the one before, in standard errors of sampling alone; NaN where a part ran in only one."""
    defective = np.minimum(defective, np.maximum(inspected, 1) * sampling.ceiling)  # a type may repeat on a unit

    def best_fit(found: NDArray, units: NDArray) -> Floats:
        return sampling.log_likelihood(found, units, found / np.maximum(units, 1))

    apart, rates = best_fit(defective, inspected), defective / np.maximum(inspected, 1)
    gain = apart[1:] + apart[:-1] - best_fit(defective[1:] + defective[:-1], inspected[1:] + inspected[:-1])
    steps = np.sign(np.diff(rates, axis=0)) * np.sqrt(2 * np.maximum(gain, 0))
    return np.where((inspected[1:] > 0) & (inspected[:-1] > 0), steps, np.nan)


def _daily_scatter(history: History, sampling: Sampling) -> tuple[Floats, Floats]:
    """The variance of the days about their span's rate, as a multiple of sampling's, and its degrees of freedom."""
    inspected, defective = history.inspected, history.defective
    rates = (history.by_span(defective) / np.maximum(history.by_span(inspected), 1))[history.span]
    variance = inspected * sampling.variance(rates)
    squares = np.divide((defective - inspected * rates) ** 2, variance, np.zeros(rates.shape), where=variance > 0)
    freedom = np.maximum(history.by_span((inspected > 0).astype(int)) - 1, 0).sum(axis=0)
    return np.maximum(squares.sum(axis=0) / np.maximum(freedom, 1), 1), freedom


def _scatter(daily: Floats, daily_freedom: Floats, earlier_steps: Floats) -> tuple[Floats, Floats]:
    """The larger of the scatter between days and that between earlier spans, and its degrees of freedom.

    A disturbance that lasts for several days shows fully only between spans.
    """
    squares = np.ma.masked_invalid(earlier_steps**2)
    daily = 1 + (daily - 1) * (1 + _UNSEEN_CARRY_OVER / (1 + squares.count(axis=0)))
    if not len(earlier_steps):
        return daily, daily_freedom
    typical = np.maximum(np.ma.median(squares, axis=0) / _MEDIAN_SQUARE, daily)
    scatter = np.maximum(np.minimum(squares, _LARGEST_SQUARE * typical).mean(axis=0).filled(0), daily)
    step_freedom, daily_share = squares.count(axis=0) * _PAIR_FREEDOM, daily / scatter
    # Satterthwaite's rule for the freedom of a sum of two variances.
    doubt = daily_share**2 / np.maximum(daily_freedom, 1) + (1 - daily_share) ** 2 / np.maximum(step_freedom, 1e-9)
    return scatter, np.where(daily_freedom >= FEWEST_FREEDOMS, 1 / doubt, step_freedom)
