"""A slice that got worse gradually is first found as one or more steps. They are joined where a slope fits better."""

from collections.abc import Sequence
from dataclasses import replace
from math import log

import numpy as np

from qcanalysis.changes.counts import Counts
from qcanalysis.changes.drift import SHORTEST_DRIFT, find_drift
from qcanalysis.problems.comparison import SliceComparison
from qcanalysis.problems.explain import LeadSearch
from qcanalysis.problems.leads import SURE, Lead
from qcanalysis.problems.model import Fit
from qcanalysis.problems.problem import LEAST_RATIO
from qcanalysis.problems.tables import sum_line

_LEAST_PAST = 0.1  # of its periods give the usual rate, even where the slope begins with the data


def join_drifts(search: LeadSearch, leads: Sequence[Lead]) -> list[Lead]:
    cells, joined = search.model.cells, list(leads)
    steps = [lead for lead in leads if lead.where and lead.has_past]
    # A slice that ends higher than it began has a rise that is open, or a fall that is over.
    higher = [lead for lead in steps if (lead.size > 0) == (lead.stop == cells.periods) and lead.evidence > SURE]
    if not higher:
        return joined
    fit = search.fit(leads)
    surest = {lead.where: lead for lead in sorted(higher, key=lambda lead: lead.rank)}
    for where, step in surest.items():
        own = [lead for lead in steps if lead.where == where]
        if drift := _as_drift(_without_steps(search, fit, own), own, step):
            joined = [lead for lead in joined if lead not in own] + [drift]
    return joined


def _without_steps(search: LeadSearch, fit: Fit, steps: Sequence[Lead]) -> SliceComparison:
    """One slice against a model that allows for everything but its own steps."""
    cells, first = search.model.cells, steps[0]
    inside = cells.inside(first.where)
    defects, weights = cells.by_period(fit.defects * inside), cells.by_period(fit.weights * inside)
    unstepped = weights.copy()
    for step in steps:
        unstepped[step.start : step.stop] /= np.exp(step.size)
    line = sum_line(cells, fit, side_by_side=not cells.take_turns(first.headings))
    return replace(line, weights=line.weights - weights + unstepped).compare(defects[None], unstepped[None])


def _as_drift(comparison: SliceComparison, steps: Sequence[Lead], surest: Lead) -> Lead | None:
    """If a slope fits better than several steps, or clearly better than one, and rose far enough."""
    hits, trials = np.diff(comparison.hits[0]), np.diff(comparison.trials[0])
    ran = np.flatnonzero(trials > 0)
    edges = {edge for step in steps for edge in (step.start, step.stop)}
    starts = sorted({*np.searchsorted(ran, list(edges)).tolist(), 0} - {len(ran)})
    if len(starts) < 2:
        return None
    hits, trials = hits[ran], trials[ran]
    levels = (np.add.reduceat(hits, starts) + 0.5) / (np.add.reduceat(trials, starts) + 1)
    level = np.repeat(np.clip(levels, 1e-9, 0.99), np.diff([*starts, len(ran)]))
    weights = trials / (level * (1 - level)) / comparison.apart_from(*edges).inflation(0, SHORTEST_DRIFT)
    drift = find_drift(Counts(inspected=trials, defective=hits, slots=ran), weights, starts[1:])
    if not (drift and (drift.is_clear or len(starts) > 2)):
        return None
    start = max(drift.start, round(_LEAST_PAST * len(ran)))
    before, after = (hits[side].sum() / trials[side].sum() for side in (slice(start), slice(start, None)))
    if after <= LEAST_RATIO * before:
        return None
    size = log(after / max(before, 1e-12))
    return replace(surest, start=int(ran[start]), stop=comparison.periods, settled=int(ran[drift.stop]), size=size)
