"""The grid of rates that a stage can have, and how far a change tends to move."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from qcanalysis.changes.counts import Counts
from qcanalysis.changes.sampling import Floats

# The size of a change on the logit or log scale, as log-normals: (weight, median, log standard deviation).
# Most changes worth the name are of a half to double; the second part admits any size at all.
CHANGE_SIZES = ((0.85, 0.58, 0.4), (0.15, 0.4, 1.7))

_EVEN, _FINE = 18, 38  # levels spread over the whole range, and gathered where the data are
_MARGIN = 0.7  # beyond the lowest and highest rate seen: a factor of two
_STANDARD_ERRORS = np.sinh(np.linspace(-2.5, 2.5, 9))  # around each average, closest in the middle


@dataclass(frozen=True, eq=False)
class Levels:
    values: Floats
    prior: Floats  # of the first stage
    moves: Floats  # [from, to]: the chance of each move, at a change


def choose_levels(counts: Counts) -> Levels:
    """Levels gather around averages over blocks of every length, so they resolve a stage however long or sharp."""
    sizes = [3 * 4**power for power in range(8) if 3 * 4**power < len(counts) / 2] + [len(counts)]
    blocks = [_block_averages(counts, size) for size in sizes]
    low, high = blocks[0][0].min() - _MARGIN, blocks[0][0].max() + _MARGIN
    clouds = [(values[:, None] + errors[:, None] * _STANDARD_ERRORS).ravel() for values, errors in blocks]
    cloud, weights = np.concatenate(clouds), np.concatenate([np.full(len(c), 1 / len(c)) for c in clouds])
    order = np.argsort(cloud)
    fine = np.interp((np.arange(_FINE) + 0.5) / _FINE * len(clouds), np.cumsum(weights[order]), cloud[order])
    values = np.unique(np.concatenate([np.linspace(low, high, _EVEN), np.clip(fine, low - 2, high + 2)]))
    return on_grid(values)


def on_grid(values: Floats) -> Levels:
    middles = (values[1:] + values[:-1]) / 2
    edges = np.concatenate([[2 * values[0] - middles[0]], middles, [2 * values[-1] - middles[-1]]])
    distance = edges - values[:, None]
    log_size = np.log(np.abs(distance) + 1e-12)
    within = sum(weight * ndtr((log_size - np.log(median)) / doubt) for weight, median, doubt in CHANGE_SIZES)
    moves = np.diff(np.sign(distance) * within / 2, axis=1)
    np.fill_diagonal(moves, 0)
    return Levels(values, np.diff(edges) / (edges[-1] - edges[0]), moves)


def _block_averages(counts: Counts, size: int) -> tuple[Floats, Floats]:
    starts = np.arange(0, len(counts) - size // 2, size)
    return counts.sampling.on_scale(*np.add.reduceat([counts.defective, counts.inspected], starts, axis=1))
