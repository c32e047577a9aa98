"""Leads in which a slice differs from the rest for as long as it ran: a lot, a new product, a poor machine."""

from collections.abc import Iterator
from dataclasses import replace
from math import log

import numpy as np

from qcanalysis.problems.cells import Mask
from qcanalysis.problems.leads import NEARBY, OWN_STEP, SURE, Lead
from qcanalysis.problems.model import RateModel
from qcanalysis.problems.problem import LEAST_RATIO
from qcanalysis.problems.spread import LOTS_DIFFER, log_chance_of
from qcanalysis.problems.tables import SliceTables, tabulate

WHOLE_LIFE = 4.5  # the evidence that a slice gains by having no start to choose, as a stretch gains by its many starts
_RISK = 0.015  # of naming any slice of a family, where all differ only as such slices do
_LOT_RISK = 0.001  # the same for lots, which overlap so briefly that `lots.py` is the better of their two tests
_FEW_VALUES = 6  # so few lasting values have no spread to speak of, and any that is clearly worse is named
_FINALISTS = 4  # slices that are held against the spread of their peers
_MOST_STANDING = 3  # values of one column


def level_leads(model: RateModel, tables: SliceTables, least: float, looks: float) -> Iterator[Lead]:
    """Among the slices whose own level the model leaves out: those that come or go, and pairs.

    `looks` is the number of such searches that are made.
    """
    slices, (evidence, sizes) = tables.slices, tables.levels
    candidates, costs = slices.passing | slices.is_pair, slices.cost - WHOLE_LIFE
    strong = np.flatnonzero(candidates & (evidence - costs > least))
    # With large samples every lot is sure to differ, so those that lie furthest out go first.
    distance = sizes[strong] ** 2 / (tables.level_variances[strong] + LOTS_DIFFER**2) / 2 - costs[strong]
    for at in strong[np.argsort(-distance)[:_FINALISTS]].tolist():
        ran = np.flatnonzero(slices.units[at])
        lead = Lead(
            where=slices.where([at]),
            start=int(ran[0]),
            stop=int(ran[-1]) + 1,
            evidence=evidence[at] - costs[at],
            cost=costs[at],
            size=sizes[at],
            passing=bool(slices.passing[at]),
            moved=_own_size(tables, at) * sizes[at] > OWN_STEP * sizes[at] ** 2,
        )
        peers = candidates & (slices.family == slices.family[at])
        risk = _RISK if {*lead.headings} <= slices.cells.lasting_headings else _LOT_RISK
        yield replace(lead, ordinary=_is_ordinary(model, tables, lead, at, peers, risk / looks / peers.sum()))


def _own_size(tables: SliceTables, at: int) -> float:
    """A slice's plain rate against the line's around that time.

    A bad lot makes the next look good, and the four combinations of two pairs misfit alike. This tells which moved.
    """
    cells, units = tables.slices.cells, tables.slices.units[at]
    ran = np.flatnonzero(units)
    usual = np.median((tables.line.defects / cells.period_units)[max(ran[0] - NEARBY, 0) : ran[-1] + NEARBY])
    return log((tables.defects[at].sum() + 0.5) / (units.sum() * usual + 0.5))


def _is_ordinary(model: RateModel, tables: SliceTables, lead: Lead, at: int, peers: Mask, risk: float) -> bool:
    """Whether the spread between a slice's peers would bring about its size more often than `risk`.

    A bad lot lifts the usual rate of its machines and flatters the lots beside it. So the model is fitted, and the
    peers are measured, as if it had never run.
    """
    if lead.size**2 < -log(risk) * LOTS_DIFFER**2:  # not even the least spread makes it rare
        return True
    slices = tables.slices
    family, peers = slices.family == slices.family[at], peers & (np.arange(len(peers)) != at)
    alone = replace(slices, families=[slices.families[slices.family[at]]])
    fit, others = model.fit(slices.side_by_side, ignoring=lead), np.where(lead.covers(slices.cells), 1e-12, 1.0)
    with_it = tabulate(alone, fit)
    without = tabulate(alone, replace(fit, defects=fit.defects * others, weights=fit.weights * others))
    own, peers = at - int(family.argmax()), peers[family]
    size, variance = with_it.levels.size[own], with_it.level_variances[own]
    return log_chance_of(size, variance, without.levels.size[peers], without.level_variances[peers]) > log(risk)


def standing_leads(tables: SliceTables) -> Iterator[Lead]:
    """Lasting values that are clearly worse than the rest, under a model that leaves their column out."""
    slices, (evidence, sizes) = tables.slices, tables.levels
    evidence = evidence - slices.cost
    for family in range(len(slices.families)):
        peers = np.flatnonzero((slices.family == family) & ~slices.passing)
        worse = peers[(evidence[peers] > SURE) & (sizes[peers] > log(LEAST_RATIO))]
        for at in worse[np.argsort(-sizes[worse])[:_MOST_STANDING]].tolist():
            if len(peers) <= _FEW_VALUES or _stands_out(tables, at, peers[peers != at]):
                where, stop, cost = slices.where([at]), slices.cells.periods, slices.cost[at]
                yield Lead(where=where, start=0, stop=stop, evidence=evidence[at], cost=cost, size=sizes[at])


def _stands_out(tables: SliceTables, at: int, peers: np.ndarray) -> bool:
    sizes, variances = tables.levels.size - np.median(tables.levels.size[peers]), tables.level_variances
    return log_chance_of(sizes[at], variances[at], sizes[peers], variances[peers]) < log(_RISK / len(peers))
