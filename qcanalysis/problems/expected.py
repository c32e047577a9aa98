"""How many defects each cell should have, given its period, its columns and the problems found so far."""

from collections.abc import Sequence

import numpy as np

from qcanalysis.changes.sampling import Floats
from qcanalysis.problems.cells import Indices

_SETTLED = 0.01  # the largest step, on the log scale, at which the fit stops
_MOST_ROUNDS = 25


def fit_weights(defects: Floats, block: Indices, factors: Sequence[Indices], start: Floats) -> Floats:
    """Each cell's units times the effects of its factors, in a Poisson model where each block of time has its own rate.

    A factor gives each cell a code. Code 0 stands for the average of the others, and has no effect of its own.
    The fit is by iterative proportional fitting.
    """
    weights, in_block = start.copy(), np.bincount(block, defects)
    observed = [np.bincount(codes, defects) + 0.5 for codes in factors]
    effects = [np.ones(len(totals)) for totals in observed]
    for _ in range(_MOST_ROUNDS):
        largest = 0.0
        for codes, totals, effect in zip(factors, observed, effects, strict=True):
            rate = (in_block / np.maximum(np.bincount(block, weights), 1e-300))[block]
            # Half a defect on each side keeps a value that has had none from being ruled out for ever.
            step = totals / (np.bincount(codes, weights * rate) + 0.5 * effect)
            step /= np.exp(np.log(step[1:]) @ totals[1:] / totals[1:].sum())
            step[0] = 1
            effect *= step
            weights *= step[codes]
            largest = max(largest, step.max(), 1 / step.min())
        if largest < 1 + _SETTLED:
            break
    return weights


def log_likelihood(defects: Floats, block: Indices, weights: Floats) -> float:
    """Of the defects falling where they did within each block."""
    return float(defects @ np.log(weights) - np.bincount(block, defects) @ np.log(np.bincount(block, weights)))
