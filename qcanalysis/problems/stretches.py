"""Leads in which a slice left its own usual place among the others, for a while or until now."""

from collections.abc import Iterator
from math import comb, log
from typing import NamedTuple

import numpy as np

from qcanalysis.changes.sampling import Floats
from qcanalysis.problems.cells import Indices
from qcanalysis.problems.comparison import SliceComparison
from qcanalysis.problems.families import SET, SINGLE
from qcanalysis.problems.leads import NEARBY, OWN_STEP, SURE, Lead
from qcanalysis.problems.tables import SliceTables

MANY_VALUES = 50  # in a column: each is then too small to affect the others, and sets of them are too many to try
_FINALISTS = 8  # stretches that get more than a quick score
_ROUGH = 3.0  # how far the quick score may fall short of the evidence
_ENDING = 4.0  # the cost of ending before the data do, in up to a hundred periods: there are many more such stretches
_LARGEST_SET = 4  # values; more would be no name to give anyone


class _Stretch(NamedTuple):
    start: int
    stop: int
    evidence: float  # over all the starts
    size: float
    cost: float  # of its end, less the log of the number of starts that fit about as well


def stretch_leads(tables: SliceTables, least: float, sets: bool) -> Iterator[Lead]:
    """Falls as well as rises, since one slice's fall would otherwise look like a rise in all the others."""
    slices, seen = tables.slices, set()
    searched_for_sets = set()
    for at, start, sign in _promising(tables, least):
        stretch = _refine(tables.comparison, at, start, sign)
        if (at, stretch.start, stretch.stop) not in seen:
            seen.add((at, stretch.start, stretch.stop))
            yield _lead(tables, [at], stretch, slices.cost[at])
        if sets and not slices.is_pair[at] and slices.family[at] not in searched_for_sets:
            searched_for_sets.add(slices.family[at])
            yield from _set_leads(tables, at, stretch)
        if len(seen) == _FINALISTS:
            return


def _promising(tables: SliceTables, least: float) -> Iterator[tuple[int, int, float]]:
    """By the quick score, the best first: the slice, a rough start, and 1 for a rise or -1 for a fall."""
    slices, (gains, starts, stops) = tables.slices, tables.comparison.screen()
    promise = np.abs(gains) - slices.cost - _ending_cost(stops, slices.cells.periods)
    promise[:, ~slices.has_past] = -np.inf
    bar = max(least - _ROUGH, promise.max() / 3 - 2 * _ROUGH)  # those far behind the best can wait for a later round
    for place in np.argsort(-promise, axis=None)[: 2 * _FINALISTS]:
        if promise.flat[place] >= bar:
            yield int(place % len(slices.cost)), int(starts.flat[place]), np.sign(gains.flat[place])


def _ending_cost(stop: Indices | int, periods: int) -> Floats:
    return np.where(np.asarray(stop) < periods, _ENDING + log(max(periods / 100, 1)), 0.0)


def _refine(comparison: SliceComparison, at: int, start: int, sign: float) -> _Stretch:
    """The best stop for a rough start, then the best start for that."""
    periods = comparison.periods

    def weigh(comparison: SliceComparison, starts: Indices | int, stops: Indices | int) -> Floats:
        evidence, size = comparison.stretch(at, starts, stops)
        return np.where(size * sign > 0, evidence, -50.0) - _ending_cost(stops, periods)

    stops = np.arange(start + 1, periods + 1)
    stop = int(stops[weigh(comparison, start, stops).argmax()])
    starts = np.arange(stop)[::-1]  # among equals the latest, as the slice may not have run in between
    start = int(starts[weigh(comparison.apart_from(start, stop), starts, stop).argmax()])
    by_start = weigh(comparison.apart_from(start, stop), starts, stop)
    evidence = float(np.logaddexp.reduce(by_start))
    cost = float(_ending_cost(stop, periods) - (evidence - by_start.max()))
    return _Stretch(start, stop, evidence, size=float(comparison.stretch(at, start, stop).size), cost=cost)


def _set_leads(tables: SliceTables, at: int, stretch: _Stretch) -> Iterator[Lead]:
    """The values of one column that rose most over a stretch, two or more together. Such a lead is never early."""
    slices, comparison, start, stop = tables.slices, tables.comparison, stretch.start, stretch.stop
    peers = np.flatnonzero((slices.family == slices.family[at]) & ~slices.passing)
    if stretch.evidence < 0 or len(peers) >= MANY_VALUES:
        return
    sizes = comparison.stretch(peers, start, stop).size
    clearest_first = peers[np.argsort(-sizes * np.sqrt(comparison.information[peers]))]
    risen = clearest_first[: min(_LARGEST_SET, np.count_nonzero(sizes > 0), len(peers) - 1)]
    if len(risen) < 2:
        return
    # The sets are the first two, the first three, and so on.
    sets = tables.line.compare(tables.defects[risen].cumsum(axis=0)[1:], tables.weights[risen].cumsum(axis=0)[1:])
    costs = [log(SINGLE / SET * comb(len(peers), size) / len(peers)) for size in range(2, len(risen) + 1)]
    best = int((sets.apart_from(start, stop).stretch(np.arange(len(costs)), start, stop).evidence - costs).argmax())
    lead = _lead(tables, risen[: best + 2].tolist(), _refine(sets, best, start, 1), slices.cost[at] + costs[best])
    if lead.evidence > SURE:
        yield lead


def _lead(tables: SliceTables, members: list[int], stretch: _Stretch, cost: float) -> Lead:
    return Lead(
        where=tables.slices.where(members),
        start=stretch.start,
        stop=stretch.stop,
        evidence=stretch.evidence - cost,
        cost=cost + stretch.cost,
        size=stretch.size,
        has_past=True,
        moved=_has_moved(tables, members, stretch),
    )


def _has_moved(tables: SliceTables, members: list[int], stretch: _Stretch) -> bool:
    """Whether the slice's own rate stepped at the start of the stretch or, with little before that, at its end."""
    defects, weights = tables.defects[members].sum(axis=0), tables.weights[members].sum(axis=0)
    ran = np.flatnonzero(weights)
    before, inside, after = np.split(ran, np.searchsorted(ran, [stretch.start, stretch.stop]))
    at_start = len(before) > 2 or not len(after)
    sides = (inside[:NEARBY], before[-NEARBY:]) if at_start else (inside[-NEARBY:], after[:NEARBY])
    rate, usual = ((defects[side].sum() + 0.5) / max(weights[side].sum(), 1e-9) for side in sides)
    # A small slice is likelier to have moved than all the others together, so it need show less of the step itself.
    needed = np.clip(weights.sum() / tables.line.weights.sum(), OWN_STEP, 1 - OWN_STEP)
    return bool(log(rate / usual) * stretch.size > needed * stretch.size**2)
