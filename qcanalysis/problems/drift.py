"""A slice that got worse gradually is first found as one or more steps. They are joined where a slope fits better."""

from collections.abc import Sequence
from dataclasses import replace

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
    steps = [lead for lead in leads if lead.where and lead.has_past and lead.moved]
    still_up = [lead for lead in steps if lead.size > 0 and lead.stop == cells.periods and lead.evidence > SURE]
    if not still_up:
        return joined
    fit = search.fit(leads)
    for where, latest in {lead.where: lead for lead in still_up}.items():
        own = [lead for lead in steps if lead.where == where]
        if all(lead.size > 0 for lead in own) and (slope := _slope(_without_steps(search, fit, own), own)):
            drift = replace(latest, start=slope[0], settled=slope[1], size=sum(lead.size for lead in own))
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


def _slope(comparison: SliceComparison, steps: Sequence[Lead]) -> tuple[int, int] | None:
    """The periods in which it began and levelled off, if it fits better than the steps and rose far enough."""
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
    if not (drift and drift.is_clear):
        return None
    start = max(drift.start, round(_LEAST_PAST * len(ran)))
    before, after = (hits[side].sum() / trials[side].sum() for side in (slice(start), slice(start, None)))
    return (int(ran[start]), int(ran[drift.stop])) if after > LEAST_RATIO * before else None
