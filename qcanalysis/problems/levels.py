"""Leads in which a slice differs from the rest for as long as it ran: a lot, a new product, a poor machine."""

from collections.abc import Iterator
from dataclasses import replace
from math import log

import numpy as np

from qcanalysis.problems.cells import Mask
from qcanalysis.problems.comparison import compare
from qcanalysis.problems.leads import FINALISTS, NEAR, OWN_STEP, SURE, Lead, Tables
from qcanalysis.problems.problem import LEAST_RATIO

WHOLE_LIFE = 4.5  # what a slice gains by having no start to choose
LOTS_DIFFER = 0.1  # at the least, on the log scale, with nothing wrong
MANY_VALUES = 6  # from which the ordinary differences between them can be measured
_OUT_OF_LINE = 2.5  # the log of the odds against the furthest of them lying so far out
MEDIAN_SQUARE = 0.455  # of a standard normal


def level_leads(tables: Tables, least: float) -> Iterator[Lead]:
    """Among the slices whose own level the model leaves out: those that come or go, and pairs."""
    slices, (evidence, sizes) = tables.slices, tables.comparison.level()
    candidates, costs = slices.passing | slices.is_pair, slices.cost - WHOLE_LIFE
    evidence = np.where(candidates, evidence - costs, -np.inf)
    rate = tables.all_defects / np.bincount(slices.block, slices.cells.inspected)
    for at in np.argsort(-evidence)[: min(FINALISTS, np.count_nonzero(evidence > least))].tolist():
        ran = np.flatnonzero(tables.weights[at])
        span = slices.period(int(ran[0])), slices.period(int(ran[-1]) + 1)
        lead = Lead(slices.where([at]), *span, evidence[at], costs[at], sizes[at], False, bool(slices.passing[at]))
        # A bad lot makes the next look good, and four combinations misfit alike: the cause is the one whose rate moved.
        usual = np.median(rate[max(ran[0] - NEAR, 0) : ran[-1] + NEAR])
        own = log((tables.defects[at].sum() + 0.5) / (slices.units[at].sum() * usual + 0.5))
        ordinary = _is_ordinary(tables, at, sizes[at], candidates, LOTS_DIFFER**2)
        yield replace(lead, moved=own * sizes[at] > OWN_STEP * sizes[at] ** 2, ordinary=ordinary)


def standing_leads(tables: Tables) -> Iterator[Lead]:
    """Lasting values that are clearly worse than the rest, under a model that leaves their column out."""
    slices, (evidence, sizes) = tables.slices, tables.comparison.level()
    evidence -= slices.cost
    for at in np.flatnonzero((evidence > SURE) & (sizes > log(LEAST_RATIO)) & ~slices.passing).tolist():
        if not _is_ordinary(tables, at, sizes[at], ~slices.passing, 0):
            yield Lead(slices.where([at]), 0, slices.cells.periods, evidence[at], slices.cost[at], sizes[at], False)


def _is_ordinary(tables: Tables, at: int, size: float, among: Mask, least_variance: float) -> bool:
    """Whether a slice is no further out than the spread of its kind would bring about."""
    family, information = tables.slices.family, tables.comparison.information
    peers = among & (family == family[at]) & (information > 1)
    peers[at], count = False, int(peers.sum())
    sampling = 1 / max(information[at], 1e-9) if least_variance else 0
    bar = size**2 / (2 * (log(max(count, 1)) + _OUT_OF_LINE)) - sampling
    if bar < least_variance or count <= MANY_VALUES:
        return bool(bar < least_variance)
    # A spread that was measured on few is drawn towards the least.
    return bool(
        bar < (count * _variance_between(tables, peers, at) + MANY_VALUES * least_variance) / (count + MANY_VALUES)
    )


def _variance_between(tables: Tables, peers: Mask, without: int) -> float:
    """How far their levels differ beyond chance, judged by the middle one, as if one slice had never run."""
    shares = tables.weights[peers] / np.maximum(tables.all_weights - tables.weights[without], 1e-300)
    trials = tables.all_defects - tables.defects[without]
    others = compare(tables.defects[peers], trials, shares, np.zeros(len(shares), np.intp))
    sizes, variances = others.level()[1], np.append(0, np.geomspace(1e-3, 2, 30))
    squares = (sizes - np.median(sizes)) ** 2 / (1 / np.maximum(others.information, 1e-9) + variances[:, None])
    return float(variances[np.abs(np.median(squares, axis=1) - MEDIAN_SQUARE).argmin()])
