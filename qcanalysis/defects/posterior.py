"""The exact posterior over any number of changes, by forward-backward over the levels.

A stage between two changes lasts at least `shortest` periods. The first and last are cut off by the file, so they can
be shorter: the series is padded at both ends with periods that say nothing.
"""

from dataclasses import dataclass

import numpy as np

from qcanalysis.defects.counts import Counts
from qcanalysis.defects.levels import Levels, choose_levels
from qcanalysis.defects.scatter import Floats, Likelihood, Scatter, plausible_scatters

SHORTEST_STAGE = 5
STEADY = 0.5  # the prior chance of no change
CHANGE_RATE = 0.8  # given some, their number is about Poisson with this mean

_NEGLIGIBLE = np.log(1e-7)
_MOST_CELLS = 3_000_000  # periods × scatters × levels held at once


@dataclass(frozen=True, eq=False)
class Model:
    counts: Counts
    levels: Levels
    scatters: list[Scatter]
    steady: float = STEADY

    @property
    def shortest(self) -> int:
        return min(SHORTEST_STAGE, len(self.counts) // 2)

    @property
    def hazard(self) -> float:
        """The prior odds of one more change at a given period."""
        return CHANGE_RATE / len(self.counts)


@dataclass(frozen=True, eq=False)
class Posterior:
    no_change: float
    rise: Floats  # the chance that each period is the first at a higher level
    fall: Floats
    scatters: Floats  # the weight of each of the model's scatters


def build_model(counts: Counts, looks: float = 1) -> Model:
    """Among `looks` series, each is that much less likely beforehand to be one that changed."""
    odds = (1 - STEADY) / STEADY / looks
    return Model(counts, choose_levels(counts), plausible_scatters(counts), steady=1 / (1 + odds))


def find_posterior(model: Model, likelihood: Likelihood) -> Posterior:
    size = max(1, _MOST_CELLS // (len(model.counts) * len(model.levels.logits)))
    parts = [
        _sum_paths(model, likelihood, model.scatters[at : at + size]) for at in range(0, len(model.scatters), size)
    ]
    steady, changed, rise, fall = (np.concatenate(part) for part in zip(*parts, strict=True))
    # With odds `hazard` at each period, the paths with some change weigh about e^rate - 1 against 1 for none.
    changed_prior = np.log((1 - model.steady) / np.expm1(CHANGE_RATE))
    logs = np.array([steady + np.log(model.steady), changed + changed_prior])
    weights = np.exp(logs - logs.max())
    weights /= weights.sum()
    return Posterior(float(weights[0].sum()), weights[1] @ rise, weights[1] @ fall, weights.sum(axis=0))


def _sum_paths(model: Model, likelihood: Likelihood, scatters: list[Scatter]) -> tuple[Floats, Floats, Floats, Floats]:
    """Per scatter: the log evidence with no change and with some, and the chances of a rise and a fall given some."""
    periods, lag, jump = len(model.counts), model.shortest, model.hazard * model.levels.jump
    stay, enter = _steps(model, likelihood, scatters)
    first = model.levels.prior
    forward, forward_scale, unchanged = _forward(first, stay, enter, jump, lag)
    prior = np.log([scatter.prior for scatter in scatters])
    total = np.log(forward[-1].sum(axis=1)) + forward_scale[-1]
    changed = total + np.log(np.maximum(-np.expm1(unchanged - total), 1e-12))
    live = np.flatnonzero(prior + changed - (prior + changed).max() > _NEGLIGIBLE)
    enter = enter[:, live]
    backward, backward_scale = _backward(stay[:, live], enter, jump, lag)
    before, after = slice(0, periods - 1), slice(lag, periods - 1 + lag)
    scale = np.exp(forward_scale[before][:, live] + backward_scale[after] - changed[live])
    leaving, arriving = forward[before][:, live].reshape(-1, len(first)), enter[after] * backward[after]
    chances = np.zeros((2, len(scatters), periods))
    for side, moves in enumerate((np.triu(jump), np.tril(jump))):
        flow = np.einsum("tsl,tsl->ts", (leaving @ moves).reshape(arriving.shape), arriving)
        chances[side, live, 1:] = (flow * scale).T
    return prior + unchanged, prior + changed, chances[0], chances[1]


def _steps(model: Model, likelihood: Likelihood, scatters: list[Scatter]) -> tuple[Floats, Floats]:
    """[period, scatter, level]: the chance of staying a period, and of a new stage's first periods ending there."""
    periods, lag = len(model.counts), model.shortest
    padded = -(-(periods + lag - 1) // lag) * lag
    stay = np.ones((padded, len(scatters), len(model.levels.logits)))
    enter = np.zeros_like(stay)
    following = np.ones((padded, stay.shape[2]))
    for index, scatter in enumerate(scatters):
        chances = likelihood.under(scatter)
        window, following[:periods] = chances.opening[1:], chances.following
        for later in range(2, lag + 1):
            window *= following[later : periods - 1 + later]
        stay[:, index], enter[lag : periods - 1 + lag, index] = following, window
    return stay, enter


def _forward(first: Floats, stay: Floats, enter: Floats, jump: Floats, lag: int) -> tuple[Floats, Floats, Floats]:
    """The weight of the paths so far that may change next, its log scale, and the log weight of never changing.

    Nothing that enters within a block of `lag` periods can leave in it, so a block needs one matrix product.
    """
    shape = (-1, lag, *stay.shape[1:])
    paths, totals = np.empty_like(stay), np.empty((len(stay) // lag, stay.shape[1]))
    previous, last = np.zeros((lag, *stay.shape[1:])), first
    for block, stays, enters, total in zip(
        paths.reshape(shape), stay.reshape(shape), enter.reshape(shape), totals, strict=True
    ):
        np.multiply((previous.reshape(-1, len(first)) @ jump).reshape(block.shape), enters, out=block)
        for row, chance in zip(block, stays, strict=True):
            row += last * chance
            last = row
        block /= last.sum(axis=1, out=total)[:, None]
        previous = block
    constant = np.log(stay.reshape(shape).prod(axis=1)).sum(axis=0)
    peak = constant.max(axis=1)
    unchanged = peak + np.log(np.exp(constant - peak[:, None]) @ first)
    return paths, np.log(totals).cumsum(axis=0).repeat(lag, axis=0), unchanged


def _backward(stay: Floats, enter: Floats, jump: Floats, lag: int) -> tuple[Floats, Floats]:
    """The weight of all that follows each period, and its log scale."""
    shape = (-1, lag, *stay.shape[1:])
    paths, totals = np.empty_like(stay), np.empty((len(stay) // lag, stay.shape[1]))
    arriving, staying = np.zeros((lag, *stay.shape[1:])), np.ones(stay.shape[1:])
    for block, stays, enters, total in zip(
        paths.reshape(shape)[::-1], stay.reshape(shape)[::-1], enter.reshape(shape)[::-1], totals, strict=True
    ):
        block[:] = (arriving.reshape(-1, len(jump)) @ jump.T).reshape(block.shape)
        for row, chance in zip(block[::-1], stays[::-1], strict=True):
            row += staying
            staying = row * chance
        scale = staying.sum(axis=1, out=total)[:, None]
        staying /= scale
        block /= scale
        arriving = block * enters
    return paths, np.log(totals).cumsum(axis=0)[::-1].repeat(lag, axis=0)
