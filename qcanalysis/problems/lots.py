"""Lots that follow each other hardly run side by side, so each is also compared with those before and after it."""

from collections.abc import Iterator
from math import log

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import rel_entr

from qcanalysis.changes.sampling import Floats
from qcanalysis.problems.cells import Cells
from qcanalysis.problems.leads import NEAR, SURE, Lead
from qcanalysis.problems.levels import LOTS_DIFFER, MANY_VALUES, MEDIAN_SQUARE, WHOLE_LIFE

_NEIGHBOURS = 3  # lots on each side
_FEWEST_LOTS = 4
_MOST_LOTS = 3  # that are named in one column
# Of the fit of the best stretch of time, that a lot must reach. Any rise that goes on includes the latest lot.
_AS_WELL, _AS_WELL_LATEST = 0.8, 0.97
_MOST_EDGES = 200  # periods that are tried as the start or the end of that stretch


def lot_leads(cells: Cells, heading: str, defects: Floats, weights: Floats) -> Iterator[Lead]:
    """`weights` allow for the other columns and leads."""
    found, expected = cells.table(heading, defects), cells.table(heading, weights)
    used = np.flatnonzero(expected.any(axis=1))
    if len(used) < _FEWEST_LOTS:
        return
    order = used[np.argsort((expected @ np.arange(cells.periods))[used] / expected[used].sum(axis=1))]
    evidence, sizes = _against_neighbours(found[order].sum(axis=1), expected[order].sum(axis=1))
    cost = log(len(order)) - WHOLE_LIFE
    for at in np.argsort(-evidence)[: min(_MOST_LOTS, np.count_nonzero(evidence - cost > SURE))]:
        ran, where = np.flatnonzero(expected[order[at]]), ((heading, (cells.columns[heading].names[order[at]],)),)
        if _fits_as_well_as_time(found, expected, order[at], ran[0], ran[-1] + 1):
            yield Lead(where, int(ran[0]), int(ran[-1]) + 1, evidence[at] - cost, cost, sizes[at], False, passing=True)


def _against_neighbours(found: Floats, expected: Floats) -> tuple[Floats, Floats]:
    """For lots in order: the evidence that each is above those on both sides, and the log of the ratio.

    The first has none before it, so it cannot be told from a line that got better.
    """
    levels = np.log((found + 0.5) / expected)
    padded = np.pad(levels, _NEIGHBOURS, mode="reflect")
    sides = np.median(sliding_window_view(padded, _NEIGHBOURS), axis=1)
    sizes = levels - np.maximum(sides[: len(levels)], sides[_NEIGHBOURS + 1 :])
    usual = (found + 0.5) / np.exp(sizes)
    others = np.delete(levels, sizes.argmax())
    between = max(np.median(np.diff(others) ** 2) / (2 * MEDIAN_SQUARE) - np.median(1 / usual), 0)
    between = max((len(others) * between + MANY_VALUES * LOTS_DIFFER**2) / (len(others) + MANY_VALUES), LOTS_DIFFER**2)
    # The Poisson gain, cut down as the spread between lots widens the log of the ratio.
    poisson = np.maximum(rel_entr(found, usual) - found + usual, 1e-9)
    gain, freedom = 1 / (1 / poisson + 2 * between / np.maximum(sizes**2, 1e-9)), len(others) + 2 * MANY_VALUES
    evidence = freedom / 2 * np.log1p(2 * gain / freedom)
    return np.where((sizes > 0) & (np.arange(len(sizes)) > 0), evidence, 0), sizes


def _fits_as_well_as_time(found: Floats, expected: Floats, lot: int, start: int, stop: int) -> bool:
    """Whether the lot sets the defects apart nearly as well as any stretch of time around it does."""
    around = slice(max(start - NEAR, 0), stop + NEAR)
    found_by, expected_by = (np.append(0, table[:, around].sum(axis=0).cumsum()) for table in (found, expected))
    totals = found_by[-1], expected_by[-1]
    edges = np.unique(np.linspace(0, len(found_by) - 1, _MOST_EDGES).round().astype(int))
    first, last = (edges[index] for index in np.triu_indices(len(edges), 1))
    by_time = _separation(found_by[last] - found_by[first], expected_by[last] - expected_by[first], *totals).max()
    by_lot = _separation(found[lot].sum(), expected[lot].sum(), *totals)
    return bool(by_lot >= by_time * (_AS_WELL_LATEST if stop >= found.shape[1] - 1 else _AS_WELL))


def _separation(found: Floats, expected: Floats, all_found: float, all_expected: float) -> Floats:
    """The log-likelihood gained by giving a part a higher rate of its own."""
    even = np.minimum(all_found * expected / all_expected, all_found * (1 - 1e-9))
    return (rel_entr(found, even) + rel_entr(np.maximum(all_found - found, 0), all_found - even)) * (found > even)
