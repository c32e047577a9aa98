"""The grid of rates that a stage can have, and how far a change tends to move. All is on the logit or log scale."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtr

from qcanalysis.changes.counts import Counts
from qcanalysis.changes.sampling import Floats

# The size of a change, as log-normals: (weight, median, log standard deviation).
# Most changes worth the name are of a half to double; the second part admits any size at all.
CHANGE_SIZES = ((0.85, 0.58, 0.4), (0.15, 0.4, 1.7))

MOST_LEVELS = 56
_SPACING = 1.2  # between the levels at a block's average, in its standard errors
_WIDENING = 0.4  # how much the spacing grows with the distance from there
_MARGIN = 0.7  # beyond the lowest and highest average: a factor of two
_REACH = 2.0  # the most that the grid goes further, where the averages are too uncertain for the margin
_FEWEST_LEVELS = 12


@dataclass(frozen=True, eq=False)
class Levels:
    values: Floats
    prior: Floats  # of the first stage
    moves: Floats  # [from, to]: the chance of each move, at a change

    @cached_property
    def rises_and_falls(self) -> Floats:
        """[rise or fall, from, to]: `moves` by direction."""
        rises = self.moves * (self.values[:, None] < self.values)
        return np.array([rises, self.moves - rises])


def choose_levels(counts: Counts, spread: float = 0.0) -> Levels:
    """As few levels as resolve any stage, however long or sharp, where periods scatter by at least `spread`.

    Averages over blocks of every length show where a stage might lie, and how exactly it would be known.
    """
    averages, errors = _block_averages(counts, spread)
    margins = np.clip(3 * errors, _MARGIN, _MARGIN + _REACH)
    order = np.argsort(averages)
    places = np.concatenate([[(averages - margins).min()], averages[order], [(averages + margins).max()]])
    asked = np.concatenate([[np.inf], _SPACING * errors[order], [np.inf]])
    return on_grid(_spread_out(places, _least_spacings(places, asked)))


def on_grid(values: Floats) -> Levels:
    middles = (values[1:] + values[:-1]) / 2
    edges = np.concatenate([[2 * values[0] - middles[0]], middles, [2 * values[-1] - middles[-1]]])
    distance = edges - values[:, None]
    log_size = np.log(np.abs(distance) + 1e-12)
    within = sum(weight * ndtr((log_size - np.log(median)) / doubt) for weight, median, doubt in CHANGE_SIZES)
    moves = np.diff(np.sign(distance) * within / 2, axis=1)
    np.fill_diagonal(moves, 0)
    return Levels(values, np.diff(edges) / (edges[-1] - edges[0]), moves)


def _block_averages(counts: Counts, spread: float) -> tuple[Floats, Floats]:
    """With their standard errors, over blocks of 3, 9, 27... periods and over the whole."""
    periods = len(counts)
    sizes = [3**power for power in range(1, 10) if 3**power < periods / 2] + [periods]
    starts = np.concatenate([np.arange(0, periods - size // 2, size) for size in sizes])
    stops = np.append(starts[1:], 0)
    stops[stops == 0] = periods  # the last block of each size runs to the end
    sums = np.zeros((2, periods + 1))
    np.cumsum([counts.defective, counts.inspected], axis=1, out=sums[:, 1:])
    averages, errors = counts.sampling.on_scale(*(sums[:, stops] - sums[:, starts]))
    return averages, np.sqrt(errors**2 + spread**2 / (stops - starts))


def _least_spacings(places: Floats, asked: Floats) -> Floats:
    """At each place, the least of the spacings that the places ask for, each widened by its distance."""
    widening = _WIDENING * places
    from_below = np.minimum.accumulate(asked - widening) + widening
    from_above = np.minimum.accumulate((asked + widening)[::-1])[::-1] - widening
    return np.minimum(from_below, from_above)


def _spread_out(places: Floats, spacings: Floats) -> Floats:
    """Levels from the first place to the last, with about these spacings there and wider ones between."""
    # Between two places the spacing grows from both to its widest, by the same factor from one level to the next.
    widest = (spacings[1:] + spacings[:-1] + _WIDENING * np.diff(places)) / 2
    growing, shrinking = np.log(widest / spacings[:-1]), np.log(widest / spacings[1:])
    growth = np.concatenate([[0], np.cumsum(growing + shrinking)])  # in all, up to each place
    number = min(max(int(growth[-1] / _WIDENING) + 2, _FEWEST_LEVELS), MOST_LEVELS)
    marks = np.arange(number) * (growth[-1] / (number - 1))
    gap = np.minimum(growth.searchsorted(marks, side="right"), len(widest)) - 1
    from_below = places[gap] + spacings[gap] * np.expm1(marks - growth[gap]) / _WIDENING
    from_above = places[gap + 1] - spacings[gap + 1] * np.expm1(growth[gap + 1] - marks) / _WIDENING
    return np.where(marks - growth[gap] < growing[gap], from_below, from_above)
