"""The exact posterior over any number of changes, by forward-backward over the levels.

A path gives each period a level. A stage between two changes lasts at least `shortest` periods. The first and last
stage are cut off by the file, so they can be shorter: the series is padded with periods that say nothing.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from qcanalysis.changes.chances import Chances, find_chances
from qcanalysis.changes.counts import Counts
from qcanalysis.changes.levels import Levels, choose_levels
from qcanalysis.changes.sampling import Floats
from qcanalysis.changes.scatter import Scatter, plausible_scatters

SHORTEST_STAGE, SHORTEST_COARSE_STAGE = 5, 3  # periods; a shorter run is scatter or a one-off
STEADY = 0.5  # the prior chance of no change
CHANGE_RATE = 0.8  # given some, their number is about Poisson with this mean

_NEGLIGIBLE = 1e-3  # the probability of a change with one kind of scatter, under which its dates are not worked out


@dataclass(frozen=True, eq=False)
class ChangeModel:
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

    @cached_property
    def chances(self) -> Chances:
        return find_chances(self.counts, self.levels.values, self.scatters)


@dataclass(frozen=True, eq=False)
class Posterior:
    no_change: float
    rise: Floats  # the chance that each period is the first at a higher level
    fall: Floats
    scatters: Floats  # the weight of each of the model's scatters


@dataclass(frozen=True, eq=False)
class _Blocks:
    """The chances as [block, period in it, scatter, level], in blocks as long as the shortest stage.

    No stage both begins and ends within a block, so all the changes of a block are one matrix product.
    """

    stay: Floats  # of the counts from the block's start through each period, at one level
    # Of the first periods of a new stage, ending at each period. It is divided by `stay`, so that the paths which
    # enter within a block add up by a running sum.
    enter: Floats


@dataclass(frozen=True, eq=False)
class _Paths:
    weights: Floats  # [period, scatter, level], rescaled in each block to keep clear of underflow
    log_scale: Floats  # [period, scatter]: what that took out


def build_model(counts: Counts, looks: float = 1) -> ChangeModel:
    """Among `looks` series, each is that much less likely beforehand to be one that changed."""
    odds, scatters = (1 - STEADY) / STEADY / looks, plausible_scatters(counts)
    least_spread = min((scatter.spread for scatter in scatters[1:]), default=0.0)
    return ChangeModel(counts, choose_levels(counts, least_spread), scatters, steady=1 / (1 + odds))


def find_posterior(model: ChangeModel) -> Posterior:
    blocks = _in_blocks(model.chances, model.shortest)
    forward = _forward(blocks, model.levels.prior, model.hazard * model.levels.moves)
    # By scatter, the log evidence for the paths with no change, for all paths, and for those with some change.
    unchanged = np.logaddexp.reduce(np.log(blocks.stay[:, -1]).sum(axis=0) + np.log(model.levels.prior), axis=1)
    total = np.log(forward.weights[-1].sum(axis=1)) + forward.log_scale[-1]
    changed = total + np.log(np.maximum(-np.expm1(unchanged - total), 1e-12))
    if_unchanged, if_changed = _weigh(model, unchanged, changed)
    rise, fall = _date_changes(model, blocks, forward, changed, if_changed)
    return Posterior(float(if_unchanged.sum()), rise, fall, scatters=if_unchanged + if_changed)


def _weigh(model: ChangeModel, unchanged: Floats, changed: Floats) -> Floats:
    """[no change or some, scatter]: the posterior probabilities, from the log evidence for each."""
    # With odds `hazard` at each period, the paths with some change weigh about e^rate - 1 against 1 for none.
    changed_prior = (1 - model.steady) / np.expm1(CHANGE_RATE)
    logs = np.array([unchanged + np.log(model.steady), changed + np.log(changed_prior)])
    logs += np.log([scatter.prior for scatter in model.scatters])
    weights = np.exp(logs - logs.max())
    return weights / weights.sum()


def _date_changes(model: ChangeModel, blocks: _Blocks, forward: _Paths, changed: Floats, weights: Floats) -> Floats:
    """[rise or fall, period]: its probability. `changed` and `weights` are the evidence and the weight by scatter."""
    periods, lag, levels = len(model.counts), model.shortest, len(model.levels.values)
    chances, kinds = np.zeros((2, periods)), np.flatnonzero(weights > _NEGLIGIBLE)
    if not len(kinds):
        return chances
    weighty = _Blocks(blocks.stay.take(kinds, axis=2), blocks.enter.take(kinds, axis=2))
    backward = _backward(weighty, model.hazard * model.levels.moves)
    before, after = slice(0, periods - 1), slice(lag, periods - 1 + lag)
    scale = np.exp(forward.log_scale[before, kinds] + backward.log_scale[after] - changed[kinds])
    scale *= model.hazard * weights[kinds] * weights.sum() / weights[kinds].sum()
    leaving, arriving = forward.weights[before].take(kinds, axis=1).reshape(-1, levels), backward.weights[after]
    for chance, moves in zip(chances, model.levels.rises_and_falls, strict=True):
        flow = np.vecdot((leaving @ moves).reshape(arriving.shape), arriving)
        chance[1:] = np.vecdot(flow, scale)
    return chances


def _in_blocks(chances: Chances, lag: int) -> _Blocks:
    periods, *shape = chances.following.shape
    padded = -(-(periods + lag - 1) // lag) * lag
    stay, enter = np.empty((2, padded, *shape))
    stay[:periods], stay[periods:] = chances.following, 1
    enter[:lag] = enter[periods - 1 + lag :] = 0
    first_periods = np.multiply(chances.opening[1:], stay[2 : periods + 1], out=enter[lag : periods - 1 + lag])
    for later in range(3, lag + 1):
        first_periods *= stay[later : periods - 1 + later]
    for period in range(1, lag):
        stay[period::lag] *= stay[period - 1 :: lag]
    enter /= stay
    return _Blocks(stay.reshape(-1, lag, *shape), enter.reshape(-1, lag, *shape))


def _forward(blocks: _Blocks, first: Floats, moves: Floats) -> _Paths:
    """The paths up to each period that are free to change next. `first` is the prior of the first level."""
    number, lag, scatters, levels = blocks.stay.shape
    paths, totals = np.empty(blocks.stay.shape), np.empty((number, scatters, 1))
    running_sum, ones = np.tri(lag), np.ones((levels, 1))
    previous, last = np.zeros(paths.shape[1:]), first
    for block, stay, enter, total in zip(paths, blocks.stay, blocks.enter, totals, strict=True):
        entering = previous.reshape(-1, levels).dot(moves).reshape(block.shape)
        entering *= enter
        entering[0] += last
        np.multiply(running_sum.dot(entering.reshape(lag, -1)).reshape(block.shape), stay, out=block)
        previous, last = block, block[-1]
        block /= last.dot(ones, out=total)
    return _Paths(paths.reshape(-1, scatters, levels), np.log(totals[..., 0]).cumsum(axis=0).repeat(lag, axis=0))


def _backward(blocks: _Blocks, moves: Floats) -> _Paths:
    """The paths on from a new stage whose first periods end at each period."""
    number, lag, scatters, levels = blocks.stay.shape
    paths, totals = np.empty(blocks.stay.shape), np.empty((number, scatters, 1))
    running_sum, ones, moves_back = np.tri(lag).T, np.ones((levels, 1)), moves.T
    following, staying = np.zeros(paths.shape[1:]), np.ones((scatters, levels))
    for block, stay, enter, total in zip(paths[::-1], blocks.stay[::-1], blocks.enter[::-1], totals, strict=True):
        leaving = following.reshape(-1, levels).dot(moves_back).reshape(block.shape)
        leaving[-1] += staying
        leaving *= stay
        onward = running_sum.dot(leaving.reshape(lag, -1)).reshape(block.shape)
        staying = onward[0]
        onward /= staying.dot(ones, out=total)
        following = np.multiply(onward, enter, out=block)
    return _Paths(paths.reshape(-1, scatters, levels), np.log(totals[..., 0]).cumsum(axis=0)[::-1].repeat(lag, axis=0))
