"""Leads in which a slice left its own usual place among the others, for a while or until now."""

from collections.abc import Iterator
from dataclasses import replace
from math import comb, log
from typing import NamedTuple

import numpy as np

from qcanalysis.changes.sampling import Floats
from qcanalysis.problems.cells import Indices
from qcanalysis.problems.comparison import Comparison, compare
from qcanalysis.problems.leads import FINALISTS, NEAR, OWN_STEP, SURE, Lead, Tables
from qcanalysis.problems.shapes import SET, SINGLE

_ENDING = 4.0  # what a stretch must gain by ending before the data do, in up to a hundred periods
_MOST_VALUES = 4  # in a set
_ROUGH = 3.0  # how far the quick score may fall short of the evidence


class _Stretch(NamedTuple):
    start: int
    stop: int
    evidence: float  # over all the starts
    size: float
    leeway: float  # the log of the number of starts that fit about as well


def stretch_leads(tables: Tables, least: float, sets: bool) -> Iterator[Lead]:
    """Falls as well as rises, since one slice's fall would otherwise look like a rise in all the others."""
    slices, comparison = tables.slices, tables.comparison
    gains, starts, stops = comparison.screen()
    promise = np.abs(gains) - slices.cost - _ending(stops, comparison.periods)
    promise[:, ~slices.has_past] = -np.inf
    bar = max(least - _ROUGH, promise.max() / 3 - 2 * _ROUGH)
    seen: set[tuple[int, int, int]] = set()
    families = set()
    for kind, at in zip(
        *np.unravel_index(np.argsort(-promise, axis=None)[: 2 * FINALISTS], promise.shape), strict=True
    ):
        if promise[kind, at] < bar or len(seen) == FINALISTS:
            break
        found = _refine(comparison, at, starts[kind, at], np.sign(gains[kind, at]))
        if (at, found.start, found.stop) not in seen:
            seen.add((at, found.start, found.stop))
            yield _lead(tables, [at], found, slices.cost[at])
        if sets and not slices.is_pair[at] and slices.family[at] not in families:
            families.add(slices.family[at])
            yield from _set_leads(tables, at, found)


def _ending(stop: Indices | int, periods: int) -> Floats:
    return np.where(np.asarray(stop) < periods, _ENDING + log(max(periods / 100, 1)), 0.0)


def _refine(comparison: Comparison, at: int, start: int, sign: float) -> _Stretch:
    """The best stop for a rough start, then the best start for that, up or down as `sign` says."""
    periods = comparison.periods

    def weigh(starts: Indices | int, stops: Indices | int) -> Floats:
        evidence, size = comparison.stretch(at, starts, stops)
        return np.where(size * sign > 0, evidence, -50.0) - _ending(stops, periods)

    stops = np.arange(start + 1, periods + 1)
    stop = int(stops[weigh(start, stops).argmax()])
    starts = np.arange(stop)[::-1]  # among equals the latest, as the slice may not have run in between
    start = int(starts[weigh(starts, stop).argmax()])
    comparison = comparison.apart_from(start, stop)
    evidence = weigh(starts, stop)
    total, size = float(np.logaddexp.reduce(evidence)), float(comparison.stretch(at, start, stop)[1])
    return _Stretch(start, stop, total, size, total - evidence.max())


def _set_leads(tables: Tables, at: int, stretch: _Stretch) -> Iterator[Lead]:
    """The values of one column that rose most over a stretch, two or more together. Such a lead is never early."""
    slices, comparison, (start, stop, *_) = tables.slices, tables.comparison, stretch
    peers = np.flatnonzero((slices.family == slices.family[at]) & ~slices.passing)
    sizes = comparison.stretch(peers, start, stop)[1]
    risen = peers[np.argsort(-sizes * np.sqrt(comparison.information[peers]))][: min(_MOST_VALUES, (sizes > 0).sum())]
    if len(risen) < 2 or stretch.evidence < 0:
        return
    defects, weights = (table[risen].cumsum(axis=0)[1:] for table in (tables.defects, tables.weights))
    sets = compare(defects, tables.all_defects, weights / tables.all_weights, np.zeros(len(defects), np.intp))
    costs = [log(SINGLE / SET * comb(len(peers), size) / len(peers)) for size in range(2, len(risen) + 1)]
    best = int((sets.apart_from(start, stop).stretch(np.arange(len(costs)), start, stop)[0] - costs).argmax())
    lead = _lead(tables, risen[: best + 2].tolist(), _refine(sets, best, start, 1), slices.cost[at] + costs[best])
    if lead.evidence > SURE:
        yield lead


def _lead(tables: Tables, members: list[int], stretch: _Stretch, cost: float) -> Lead:
    slices, (start, stop, evidence, size, leeway) = tables.slices, stretch
    span, ending = (slices.period(start), slices.period(stop)), float(_ending(stop, len(tables.all_defects)))
    lead = Lead(slices.where(members), *span, evidence - cost, cost + ending - leeway, size, has_past=True)
    defects, weights = tables.defects[members].sum(axis=0), tables.weights[members].sum(axis=0)
    ran = np.flatnonzero(weights)
    before, inside, after = np.split(ran, np.searchsorted(ran, [start, stop]))
    sides = (inside[:NEAR], before[-NEAR:]) if len(before) > 2 or not len(after) else (inside[-NEAR:], after[:NEAR])
    # A small slice is likelier to have moved than all the others together, so it need show less of the step itself.
    part = np.clip(weights.sum() / tables.all_weights.sum(), OWN_STEP, 1 - OWN_STEP)
    return replace(lead, moved=_step(defects, weights, *sides) * size > part * size**2)


def _step(defects: Floats, weights: Floats, inside: Indices, outside: Indices) -> float:
    now, then = ((defects[side].sum() + 0.5) / max(weights[side].sum(), 1e-9) for side in (inside, outside))
    return log(now / then)
