"""The slice and stretch of time that best explain what the model so far does not."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import comb, log

import numpy as np

from qcanalysis.changes.sampling import Floats
from qcanalysis.problems.cells import Indices, Mask
from qcanalysis.problems.comparison import Comparison, compare
from qcanalysis.problems.problem import Where
from qcanalysis.problems.shapes import SET, SINGLE, Slices

# Evidence is the log of a Bayes factor times the slice's prior, added up over the periods on which it could have begun.
ALARM = 4.0  # for a stretch that goes on: a few false alarms in ten years
SURE = 7.0  # for a confirmed problem
ENDING = 4.0  # what a stretch must gain by ending before the data do
WHOLE_LIFE = 4.5  # what a slice gains by having no start to choose
_PAIRS_DIFFER = 0.12  # how far a pair's usual rate lies from what its two values suggest, on the log scale
_FINALISTS = 8
_MOST_VALUES = 4  # in a set
_NEAR = 20  # blocks on each side of a step, which show whether it was the slice or the rest that moved
_WRONG_SIDE = 4.0  # the handicap of a slice that only stands out because the rest moved
_MANY_VALUES = 6  # from which the ordinary differences between them can be measured
_OUT_OF_LINE = 1.5  # the log of the odds against the furthest of them lying so far out
_MEDIAN_SQUARE = 0.455  # of a standard normal


@dataclass(frozen=True)
class Lead:
    where: Where
    start: int
    stop: int
    evidence: float
    cost: float  # minus the log of its prior, which `evidence` allows for
    size: float  # the log of its ratio to what was expected
    has_past: bool  # whether it is compared with its own other periods, as well as with the rest
    passing: bool = False  # whether the slice comes or goes within the data
    moved: bool = True  # False where it only stands out because the rest moved
    ordinary: bool = False  # no further out than such slices often are

    @property
    def rank(self) -> float:
        return self.evidence - _WRONG_SIDE * (not self.moved)


@dataclass(frozen=True, eq=False)
class Tables:
    """Defects and expected weights as [slice, block], and those of the whole line as [block]."""

    slices: Slices
    defects: Floats
    weights: Floats
    all_defects: Floats
    all_weights: Floats

    def compare(self) -> Comparison:
        shares, known = self.weights / self.all_weights, self.slices.is_pair / _PAIRS_DIFFER**2
        return compare(self.defects, self.all_defects, shares, self.slices.family, known)


def tabulate(slices: Slices, defects: Floats, weights: Floats) -> Tables:
    totals = (np.bincount(slices.block, values) for values in (defects, weights))
    return Tables(slices, slices.table(defects), slices.table(weights), *totals)


def find_leads(tables: Tables, least: float) -> list[Lead]:
    """The most promising ones that have the `least` evidence."""
    comparison = tables.compare()
    leads = [*_stretch_leads(tables, comparison, least), *_level_leads(tables, comparison, least)]
    return [lead for lead in leads if lead.evidence > least]


def best_stretch(comparison: Comparison, at: int, start: int, stop: int, sign: float) -> tuple[int, int, float, float]:
    """The start, stop, evidence and size of a slice's best stretch near the one given, up or down as `sign` says."""
    periods = comparison.periods

    def weigh(starts: Indices | int, stops: Indices | int) -> Floats:
        evidence, size = comparison.stretch(at, starts, stops)
        return np.where(size * sign > 0, evidence, -50.0)

    stops = np.arange(start + 1, periods + 1)
    stop = int(stops[(weigh(start, stops) - ENDING * (stops < periods)).argmax()])
    evidence = weigh(np.arange(stop), stop)
    start = stop - 1 - int(evidence[::-1].argmax())
    total = np.logaddexp.reduce(evidence) - ENDING * (stop < periods)
    return start, stop, float(total), float(comparison.stretch(at, start, stop)[1])


def _stretch_leads(tables: Tables, comparison: Comparison, least: float) -> Iterator[Lead]:
    slices = tables.slices
    gains, starts, stops = comparison.screen()
    promise, tried = np.abs(gains) - slices.cost, set()
    # In a column of two values, one's rise is the other's fall, so both are weighed.
    for at in np.argsort(-promise)[:_FINALISTS].tolist():
        if promise[at] < max(least - 3, promise.max() / 3):
            break
        found = best_stretch(comparison, at, starts[at], stops[at], np.sign(gains[at]))
        yield _lead(tables, [at], *found, cost=slices.cost[at])
        if not slices.is_pair[at] and slices.family[at] not in tried:
            tried.add(slices.family[at])
            yield from _set_leads(tables, comparison, at, *found[:2])


def _set_leads(tables: Tables, comparison: Comparison, at: int, start: int, stop: int) -> Iterator[Lead]:
    """The values of one column that rose most over a stretch, two or more together."""
    slices = tables.slices
    peers = np.flatnonzero((slices.family == slices.family[at]) & ~slices.passing)
    sizes = comparison.stretch(peers, start, stop)[1]
    risen = peers[np.argsort(-sizes * np.sqrt(comparison.information[peers]))][: min(_MOST_VALUES, (sizes > 0).sum())]
    if len(risen) < 2:
        return
    defects, weights = (table[risen].cumsum(axis=0)[1:] for table in (tables.defects, tables.weights))
    sets = compare(defects, tables.all_defects, weights / tables.all_weights, np.zeros(len(defects), np.intp))
    costs = [log(SINGLE / SET * comb(len(peers), size) / len(peers)) for size in range(2, len(risen) + 1)]
    best = int((sets.stretch(np.arange(len(costs)), start, stop)[0] - costs).argmax())
    found = best_stretch(sets, best, start, stop, 1)
    yield _lead(tables, risen[: best + 2].tolist(), *found, cost=slices.cost[at] + costs[best])


def _lead(tables: Tables, members: list[int], start: int, stop: int, evidence: float, size: float, cost: float) -> Lead:
    slices = tables.slices
    lead = Lead(
        slices.where(members),
        slices.period(start),
        slices.period(stop),
        evidence - cost,
        cost + ENDING * (stop < len(tables.all_defects)),
        size,
        has_past=True,
    )
    defects, weights = tables.defects[members].sum(axis=0), tables.weights[members].sum(axis=0)
    ran = np.flatnonzero(weights)
    before, inside, after = np.split(ran, np.searchsorted(ran, [start, stop]))
    sides = (inside[:_NEAR], before[-_NEAR:]) if len(before) > 2 or not len(after) else (inside[-_NEAR:], after[:_NEAR])
    own = _step(defects, weights, *sides)
    rest = _step(tables.all_defects - defects, tables.all_weights - weights, *sides)
    return replace(lead, moved=(own + rest) * size > 0)


def _step(defects: Floats, weights: Floats, inside: Indices, outside: Indices) -> float:
    now, then = ((defects[side].sum() + 0.5) / max(weights[side].sum(), 1e-9) for side in (inside, outside))
    return log(now / then)


def _level_leads(tables: Tables, comparison: Comparison, least: float) -> Iterator[Lead]:
    """A slice whose own level the model leaves out, a lot or a pair, against the rest for as long as it ran."""
    slices = tables.slices
    evidence, sizes = comparison.level()
    candidates = slices.passing | slices.is_pair
    costs = slices.cost - WHOLE_LIFE
    evidence = np.where(candidates, evidence - costs, -np.inf)
    rate = tables.all_defects / np.bincount(slices.block, slices.cells.inspected)
    for at in np.argsort(-evidence)[:_FINALISTS].tolist():
        if evidence[at] <= least:
            break
        ran = np.flatnonzero(tables.weights[at])
        span = slices.period(int(ran[0])), slices.period(int(ran[-1]) + 1)
        lead = Lead(slices.where([at]), *span, float(evidence[at]), costs[at], float(sizes[at]), has_past=False)
        # Of four combinations that misfit equally, the culprit is the one with the high rate.
        moved = (tables.defects[at].sum() - slices.units[at] @ rate) * sizes[at] > 0
        yield replace(
            lead,
            passing=bool(slices.passing[at]),
            moved=moved,
            ordinary=is_ordinary(tables, comparison, at, candidates),
        )


def is_ordinary(tables: Tables, comparison: Comparison, at: int, among: Mask) -> bool:
    """Whether a slice's level is no further out than the spread of its kind would bring about, as lots differ."""
    family = tables.slices.family
    peers = np.flatnonzero(
        among & (family == family[at]) & (comparison.information > 1) & (np.arange(len(family)) != at)
    )
    if len(peers) < _MANY_VALUES:
        return False
    shares = tables.weights[peers] / np.maximum(tables.all_weights - tables.weights[at], 1e-300)
    others = compare(
        tables.defects[peers], tables.all_defects - tables.defects[at], shares, np.zeros(len(peers), np.intp)
    )
    sizes, variances = others.level()[1], np.append(0, np.geomspace(1e-3, 2, 30))
    squares = (sizes - np.median(sizes)) ** 2 / (1 / np.maximum(others.information, 1e-9) + variances[:, None])
    between = variances[np.abs(np.median(squares, axis=1) - _MEDIAN_SQUARE).argmin()]
    return bool(comparison.level()[1][at] ** 2 < 2 * (log(len(peers)) + _OUT_OF_LINE) * between)
