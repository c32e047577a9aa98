"""Lots that follow each other hardly run side by side, so each is also compared with those before and after it."""

from collections.abc import Iterator
from math import log

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import rel_entr

from qcanalysis.changes.sampling import Floats
from qcanalysis.problems.cells import Cells
from qcanalysis.problems.leads import NEARBY, SURE, Lead
from qcanalysis.problems.model import Fit
from qcanalysis.problems.problem import LEAST_RATIO
from qcanalysis.problems.spread import LOTS_DIFFER, log_chance_of

_RISK = 0.015  # of naming any of a column's lots, where all differ only as lots do
_NEIGHBOURS = 3  # lots on each side, whose middle one gives the level there even if another is bad too
_MOST_LOTS = 3  # that are named in one column
# Of the fit of the best stretch of time, that a lot must reach. Any rise that goes on includes the latest lot.
_AS_WELL, _AS_WELL_LATEST = 0.8, 0.97
_MOST_EDGES = 200  # periods that are tried as the start or the end of that stretch


def lot_leads(cells: Cells, heading: str, fit: Fit, least: float) -> Iterator[Lead]:
    """`fit` allows for the other columns and leads, and `least` is the evidence that a lead needs."""
    found, expected = cells.table(heading, fit.defects), cells.table(heading, fit.weights)
    used = np.flatnonzero(expected.any(axis=1))
    if len(used) <= _NEIGHBOURS:
        return
    middles = expected[used] @ np.arange(cells.periods) / expected[used].sum(axis=1)
    in_order = used[np.argsort(middles)]
    for at, size, log_chance in _above_neighbours(found[in_order], expected[in_order]):
        lot, evidence = in_order[at], SURE + log(_RISK / len(used)) - log_chance
        ran = np.flatnonzero(expected[lot])
        start, stop = int(ran[0]), int(ran[-1]) + 1
        if evidence > least and _fits_as_well_as_time(found, expected, lot, start, stop):
            where = ((heading, (cells.columns[heading].names[lot],)),)
            yield Lead(where=where, start=start, stop=stop, evidence=evidence, cost=0, size=size, passing=True)


def _above_neighbours(found: Floats, expected: Floats) -> Iterator[tuple[int, float, float]]:
    """Of [lot in order, period], the few furthest above the lots on both sides: place, size and log of its chance."""
    dispersion, found, expected = _dispersion(found, expected), found.sum(axis=1), expected.sum(axis=1)
    levels = np.log((found + 0.5) / expected)
    sides = np.median(sliding_window_view(np.pad(levels, _NEIGHBOURS, mode="reflect"), _NEIGHBOURS), axis=1)
    sizes = levels - np.maximum(sides[: len(levels)], sides[_NEIGHBOURS + 1 :])
    sizes[0] = 0  # with none before it, it cannot be told from a line that got better
    usual = (found + 0.5) / np.exp(sizes)
    # The variance at which a normal would be as surprised as the Poisson count is.
    variances = dispersion * sizes**2 / (2 * np.maximum(rel_entr(found, usual) - found + usual, 1e-9))
    above = np.flatnonzero((sizes > log(LEAST_RATIO)) & (found > usual))
    for at in above[np.argsort(-(sizes[above] ** 2) / (variances[above] + LOTS_DIFFER**2))[:_MOST_LOTS]].tolist():
        # The steps from one lot to the next show their spread, whatever the line does slowly.
        steps, noise = np.diff(np.delete(levels, at)) / np.sqrt(2), dispersion / np.delete(found + 0.5, at)
        yield at, float(sizes[at]), log_chance_of(sizes[at], variances[at], steps, (noise[1:] + noise[:-1]) / 2)


def _dispersion(found: Floats, expected: Floats) -> float:
    """The variance within a lot from period to period, over that of sampling. It counts where a lot has barely run."""
    fitted = expected * (found.sum(axis=1) / expected.sum(axis=1))[:, None]
    ran = fitted > 0
    freedom = max(np.count_nonzero(ran) - np.count_nonzero(ran.any(axis=1)), 1)
    return max(float(((found - fitted)[ran] ** 2 / fitted[ran]).sum() / freedom), 1.0)


def _fits_as_well_as_time(found: Floats, expected: Floats, lot: int, start: int, stop: int) -> bool:
    """Whether the lot sets the defects apart nearly as well as any stretch of time around it does."""
    around = slice(max(start - NEARBY, 0), stop + NEARBY)
    found_by, expected_by = (np.append(0, table[:, around].sum(axis=0).cumsum()) for table in (found, expected))
    totals = found_by[-1], expected_by[-1]
    edges = np.unique(np.linspace(0, len(found_by) - 1, _MOST_EDGES).round().astype(int))
    first, last = (edges[index] for index in np.triu_indices(len(edges), 1))
    by_time = _separation(found_by[last] - found_by[first], expected_by[last] - expected_by[first], *totals).max()
    by_lot = _separation(found[lot].sum(), expected[lot].sum(), *totals)
    is_latest = stop >= found.shape[1] - 1
    return bool(by_lot >= by_time * (_AS_WELL_LATEST if is_latest else _AS_WELL))


def _separation(found: Floats, expected: Floats, all_found: float, all_expected: float) -> Floats:
    """The log-likelihood gained by giving a part a higher rate of its own."""
    even = np.minimum(all_found * expected / all_expected, all_found * (1 - 1e-9))
    return (rel_entr(found, even) + rel_entr(np.maximum(all_found - found, 0), all_found - even)) * (found > even)
