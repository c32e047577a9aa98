"""The exact posterior over any number of changes, by forward-backward over the levels.

A stage between two changes lasts at least `shortest` periods. The first and last are cut off by the file, so they can
be shorter: the series is padded at both ends with periods that say nothing.
"""

from dataclasses import dataclass

import numpy as np

from qcanalysis.changes.counts import Counts
from qcanalysis.changes.levels import Levels, choose_levels
from qcanalysis.changes.sampling import Floats
from qcanalysis.changes.scatter import Likelihood, Scatter, plausible_scatters

SHORTEST_STAGE, SHORTEST_COARSE_STAGE = 5, 3  # periods; a shorter run is scatter or a one-off
STEADY = 0.5  # the prior chance of no change
CHANGE_RATE = 0.8  # given some, their number is about Poisson with this mean

_NEGLIGIBLE = np.log(1e-7)  # the weight under which a kind of scatter is spared the backward pass
_MOST_CELLS = 3_000_000  # periods × scatters × levels held at once


@dataclass(frozen=True, eq=False)
class Model:
    counts: Counts
    levels: Levels
    scatters: list[Scatter]
    steady: float = STEADY

    @property
    def shortest(self) -> int:
        return min(SHORTEST_COARSE_STAGE if self.counts.is_coarse else SHORTEST_STAGE, len(self.counts) // 2)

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
    size = max(1, _MOST_CELLS // (len(model.counts) * len(model.levels.values)))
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
    periods, lag, moves = len(model.counts), model.shortest, model.hazard * model.levels.moves
    stay, enter = _steps(model, likelihood, scatters)
    forward, forward_scale = _forward(model.levels.prior, stay, enter, moves)
    unchanged = _log_mean(np.log(stay[:, -1]).sum(axis=0), model.levels.prior)
    prior = np.log([scatter.prior for scatter in scatters])
    total = np.log(forward[-1].sum(axis=1)) + forward_scale[-1]
    changed = total + np.log(np.maximum(-np.expm1(unchanged - total), 1e-12))
    weighty = np.flatnonzero(prior + changed - (prior + changed).max() > _NEGLIGIBLE)
    live = slice(weighty[0], weighty[-1] + 1)
    backward, backward_scale = _backward(stay[:, :, live], enter[:, :, live], moves)
    before, after = slice(0, periods - 1), slice(lag, periods - 1 + lag)
    scale = np.exp(forward_scale[before, live] + backward_scale[after] - changed[live])
    leaving, arriving = forward[before, live].reshape(-1, len(moves)), backward[after]
    chances = np.zeros((2, len(scatters), periods))
    for side, one_way in enumerate((np.triu(moves), np.tril(moves))):
        flow = np.einsum("tsl,tsl->ts", (leaving @ one_way).reshape(arriving.shape), arriving)
        chances[side, live, 1:] = (flow * scale).T
    return prior + unchanged, prior + changed, chances[0], chances[1]


def _log_mean(logs: Floats, weights: Floats) -> Floats:
    peak = logs.max(axis=1)
    return peak + np.log(np.exp(logs - peak[:, None]) @ weights)


def _steps(model: Model, likelihood: Likelihood, scatters: list[Scatter]) -> tuple[Floats, Floats]:
    """[block, period in it, scatter, level], in blocks as long as the shortest stage.

    The first is the chance of staying from the block's start through each period. The second is that of a new stage's
    first periods ending there, as a multiple of the first: on that scale, paths add up within a block by a running sum.
    """
    periods, lag = len(model.counts), model.shortest
    padded = -(-(periods + lag - 1) // lag) * lag
    stay = np.ones((padded, len(scatters), len(model.levels.values)))
    enter = np.zeros_like(stay)
    following = np.ones((padded, stay.shape[2]))
    for index, scatter in enumerate(scatters):
        chances = likelihood.under(scatter)
        window, following[:periods] = chances.opening[1:], chances.following
        for later in range(2, lag + 1):
            window *= following[later : periods - 1 + later]
        stay[:, index], enter[lag : periods - 1 + lag, index] = following, window
    for period in range(1, lag):
        stay[period::lag] *= stay[period - 1 :: lag]
    enter /= stay
    return stay.reshape(-1, lag, *stay.shape[1:]), enter.reshape(-1, lag, *stay.shape[1:])


def _forward(first: Floats, stay: Floats, enter: Floats, moves: Floats) -> tuple[Floats, Floats]:
    """By period: the weight of the paths so far that may change next, and its log scale.

    Nothing that enters within a block can leave in it, so all the changes of a block are one matrix product.
    """
    blocks, lag, scatters, levels = stay.shape
    paths, totals = np.empty(stay.shape), np.empty((blocks, scatters, 1))
    running_sum, ones = np.tri(lag), np.ones((levels, 1))
    previous, last = np.zeros(stay.shape[1:]), first
    for block, stays, enters, total in zip(paths, stay, enter, totals, strict=True):
        entering = previous.reshape(-1, levels).dot(moves).reshape(block.shape) * enters
        entering[0] += last
        np.multiply(running_sum.dot(entering.reshape(lag, -1)).reshape(block.shape), stays, out=block)
        previous, last = block, block[-1]
        block /= last.dot(ones, out=total)
    return paths.reshape(-1, scatters, levels), np.log(totals[..., 0]).cumsum(axis=0).repeat(lag, axis=0)


def _backward(stay: Floats, enter: Floats, moves: Floats) -> tuple[Floats, Floats]:
    """By period: the weight of a new stage's first periods ending there and of all that follows, and its log scale."""
    blocks, lag, scatters, levels = stay.shape
    paths, totals = np.empty(stay.shape), np.empty((blocks, scatters, 1))
    running_sum, ones = np.tri(lag).T, np.ones((levels, 1))
    following, staying = np.zeros(stay.shape[1:]), np.ones((scatters, levels))
    for block, stays, enters, total in zip(paths[::-1], stay[::-1], enter[::-1], totals, strict=True):
        leaving = following.reshape(-1, levels).dot(moves.T).reshape(block.shape)
        leaving[-1] += staying
        leaving *= stays
        onward = running_sum.dot(leaving.reshape(lag, -1)).reshape(block.shape)
        staying = onward[0]
        onward /= staying.dot(ones, out=total)
        following = np.multiply(onward, enters, out=block)
    return paths.reshape(-1, scatters, levels), np.log(totals[..., 0]).cumsum(axis=0)[::-1].repeat(lag, axis=0)
