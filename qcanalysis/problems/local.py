"""Problems in slices: first for all the defects, then for each mode or type with those allowed for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import log

import numpy as np

from qcanalysis.changes.sampling import Floats
from qcanalysis.changes.trend import Trend
from qcanalysis.problems.cells import Cells
from qcanalysis.problems.drift import join_drifts
from qcanalysis.problems.explain import LeadSearch
from qcanalysis.problems.families import Slices, narrowed, plan_slices
from qcanalysis.problems.leads import Lead
from qcanalysis.problems.measure import Measurer, as_rises
from qcanalysis.problems.model import RateModel
from qcanalysis.problems.noise import clumping
from qcanalysis.problems.problem import Problem

_ONE_MODE = 0.15  # how likely a slice's fault is to show in some one mode only
_MOST_MODES = 20
_MOST_MODE_CELLS = 500_000  # over all the modes that are searched
_FEWEST_DEFECTS = 10  # of a mode, for any slice of it to stand out


@dataclass(frozen=True, eq=False)
class LocalFindings:
    cells: Cells
    plans: Sequence[Slices]  # none where there was no column to search
    leads: Mapping[str | None, Sequence[Lead]]  # by mode
    problems: list[Problem]

    def relative(self, mode: str | None) -> Floats:
        """How each period's rate is expected to differ, for its mix of machines, products and leads."""
        cells = self.cells
        if not self.plans:
            return np.ones(cells.periods)
        leads = [*self.leads[None], *self.leads.get(mode, ())] if mode else self.leads[None]
        fit = LeadSearch(RateModel(cells, cells.defects_of(mode), cells.headings), self.plans).fit(leads)
        return cells.by_period(fit.weights) / cells.period_units


def search_slices(
    cells: Cells, trend: Trend, operation: str | None = None, equipment: Sequence[str] = ()
) -> LocalFindings:
    """`operation` and `equipment` are headings of a log. Operations differ by design, so they are never standing."""
    plans = plan_slices(cells)
    if not plans:
        return LocalFindings(cells, plans, leads={}, problems=[])
    given = [heading for heading in cells.headings if heading == operation]
    overall = _find_leads(_begin_search(cells, None, plans), cells.headings, given)
    measured = Measurer(cells, trend, None, overall, given).measure_all()
    leads: dict[str | None, list[Lead]] = {None: overall}
    problems = list(measured.values())
    # A rise too weak to report in all the defects may be plain in one mode.
    known = [lead for lead in overall if not _is_weak_rise(lead, measured.get(lead))]
    modes, singles = _modes_to_search(cells), narrowed(plans, lambda family: len(family.headings) < 2)
    # Every product has modes of its own, so a lasting excess of one is news only for test equipment.
    testers = [heading for heading in cells.headings if heading in equipment]
    for mode in modes:
        search = _begin_search(cells, mode, singles)
        search = replace(search, model=search.model.adding(*known), looks=len(modes) / _ONE_MODE)
        leads[mode] = _find_leads(search, testers, given)
        problems += Measurer(cells, trend, mode, leads[mode], given).measure_all().values()
    distinct = [problem for problem in problems if not any(_replaces(other, problem) for other in problems)]
    return LocalFindings(cells, plans, leads, distinct)


def _begin_search(cells: Cells, mode: str | None, plans: Sequence[Slices]) -> LeadSearch:
    """Defects that come in clumps are counted as the independent events that they amount to."""
    defects = cells.defects_of(mode)
    search = LeadSearch(RateModel(cells, defects, cells.headings), plans)
    if clumping(defects, cells.inspected * defects.sum() / cells.inspected.sum()) == 1:
        return search
    # At the middle rate of five parts of the time, since a bad stretch would make all the rest look too clean.
    weights, part = search.fit().weights, cells.period * min(5, cells.periods) // cells.periods
    usual = np.median(np.bincount(part, defects) / np.bincount(part, weights))
    return replace(search, model=replace(search.model, defects=defects / clumping(defects, weights * usual)))


def _find_leads(search: LeadSearch, standing_in: Sequence[str], given: Sequence[str]) -> list[Lead]:
    leads = as_rises(search.model.cells, search.model.defects, join_drifts(search, search.explain()))
    leads += search.standing(standing_in, given, leads)
    return [replace(lead, evidence=lead.evidence - log(search.looks)) for lead in leads]


def _is_weak_rise(lead: Lead, problem: Problem | None) -> bool:
    return bool(lead.where) and lead.size > 0 and lead.is_real and (problem is None or problem.early)


def _modes_to_search(cells: Cells) -> list[str]:
    """The commonest, and among many those that are common in the last tenth of the time."""
    if len(cells.modes.present) < 2:
        return []
    totals = cells.modes.totals(np.ones(len(cells), bool))
    lately = cells.modes.totals(cells.period >= cells.periods * 0.9)
    chosen = np.argsort(-np.maximum(totals / 10, lately))[: min(_MOST_MODES, _MOST_MODE_CELLS // len(cells))]
    return [cells.modes.names[code] for code in chosen if totals[code] >= _FEWEST_DEFECTS]


def _replaces(problem: Problem, other: Problem) -> bool:
    """Whether a problem tells the story of another in the same slice, and tells it better."""
    same_slice = problem.where == other.where or _is_half_of(other, problem) or _is_half_of(problem, other)
    if not same_slice or other.standing or not problem.overlaps(other):
        return False
    if problem.mode == other.mode:  # of two rises without a fall between, the later is the news
        return other.start < problem.start and other.stop <= problem.stop and not problem.early
    if problem.mode is None:  # of two alarms, the one for all the defects
        return problem.early and other.early
    # A confirmed problem in a mode, over an alarm for all the defects.
    return other.mode is None and other.early and not (problem.early or problem.standing)


def _is_half_of(of_mode: Problem, pair: Problem) -> bool:
    """Modes are searched by single columns, so a pair's fault shows again as its mode in one of the pair's values."""
    is_half = pair.mode is None and {*of_mode.where} < {*pair.where}
    return is_half and of_mode.mode is not None and of_mode.mode == pair.mostly and pair.extra > of_mode.extra / 2
