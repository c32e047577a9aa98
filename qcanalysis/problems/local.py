"""Problems in slices: first for all the defects, then for each mode or type with those allowed for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import log

import numpy as np

from qcanalysis.changes.inspections import Inspections
from qcanalysis.changes.sampling import Floats
from qcanalysis.changes.trend import Trend
from qcanalysis.problems.cells import Cells
from qcanalysis.problems.explain import Model
from qcanalysis.problems.leads import ALARM, Lead
from qcanalysis.problems.measure import as_rises, measure_lead
from qcanalysis.problems.problem import Problem
from qcanalysis.problems.shapes import Slices, plan_slices
from qcanalysis.reading.records import AttemptLog

_ONE_MODE = 0.15  # how likely a slice's fault is to show in some one mode only
_MOST_MODES = 20
_MOST_MODE_CELLS = 500_000  # over all the modes that are searched
_FEWEST_DEFECTS = 10  # of a mode, for any slice of it to stand out


@dataclass(frozen=True, eq=False)
class Local:
    cells: Cells
    searched: Sequence[Slices]
    leads: Mapping[str | None, Sequence[Lead]]  # by mode
    problems: list[Problem]

    def relative(self, mode: str | None) -> Floats:
        """How each period's rate is expected to differ, for its mix of machines, products and leads."""
        if not self.searched:
            return np.ones(self.cells.periods)
        model = Model(self.cells, self.cells.defects_of(mode), self.searched)
        weights = model.fit([*self.leads[None], *self.leads.get(mode, ())] if mode else self.leads[None])
        return self.cells.by_period(weights) / self.cells.by_period(self.cells.inspected)


def search_slices(inspections: Inspections, cells: Cells, trend: Trend) -> Local:
    data, plans = inspections.data, plan_slices(cells)
    if not plans:
        return Local(cells, plans, {}, [])
    operation, equipment = (data.operation, data.equipment) if isinstance(data, AttemptLog) else (None, ())
    given = [heading for heading in cells.headings if heading == operation]  # operations differ by design
    model = Model(cells, cells.defective, plans).unclumped()
    overall = as_rises(cells, model.defects, model.explain([], ALARM))
    overall += model.standing(cells.headings, given, overall)
    leads: dict[str | None, list[Lead]] = {None: overall}
    problems = [measure_lead(cells, trend, None, lead, overall, given) for lead in overall]
    # A rise too weak to report in all the defects may be plain in one mode.
    known = [lead for lead, found in zip(overall, problems, strict=True) if not _is_weak_rise(lead, found)]
    modes, singles = _modes_to_search(cells), [plan.singles() for plan in plans if not plan.is_pair.all()]
    for mode in modes:
        model, cost = Model(cells, cells.defects_of(mode), singles).unclumped(), log(len(modes) / _ONE_MODE)
        own = as_rises(cells, model.defects, model.explain(known, ALARM + cost))
        # Every product has modes of its own, so a lasting excess of one is news only for test equipment.
        own += model.standing([heading for heading in cells.headings if heading in equipment], given, known + own)
        leads[mode] = own = [replace(lead, evidence=lead.evidence - cost) for lead in own]
        problems += [measure_lead(cells, trend, mode, lead, own, given) for lead in own]
    return Local(cells, plans, leads, _without_repeats(list(filter(None, problems))))


def _is_weak_rise(lead: Lead, problem: Problem | None) -> bool:
    return lead.size > 0 and lead.moved and not lead.ordinary and (problem is None or problem.early)


def _modes_to_search(cells: Cells) -> list[str]:
    """The commonest, and among many those that are common lately."""
    if len(cells.modes.present) < 2:
        return []
    totals = cells.modes.totals(np.ones(len(cells), bool))
    lately = cells.modes.totals(cells.period >= cells.periods * 0.9)
    chosen = np.argsort(-np.maximum(totals / 10, lately))[: min(_MOST_MODES, _MOST_MODE_CELLS // len(cells))]
    return [cells.modes.names[code] for code in chosen if totals[code] >= _FEWEST_DEFECTS]


def _without_repeats(problems: list[Problem]) -> list[Problem]:
    return [problem for problem in problems if not any(_replaces(other, problem) for other in problems)]


def _replaces(problem: Problem, other: Problem) -> bool:
    """Whether a problem tells the story of another in the same slice, and tells it better."""
    is_same = problem.where == other.where or _is_shadow(other, problem) or _is_shadow(problem, other)
    if not is_same or other.standing or not problem.overlaps(other):
        return False
    if problem.mode == other.mode:  # of two rises without a fall between, the later is the news
        return other.start < problem.start and other.stop <= problem.stop and not problem.early
    if problem.mode is None:
        return problem.early and other.early
    return other.mode is None and other.early and not (problem.early or problem.standing)


def _is_shadow(of_mode: Problem, pair: Problem) -> bool:
    """Modes are searched by single columns, so a pair's fault shows again as its mode in one half of the pair."""
    is_half = pair.mode is None and {*of_mode.where} < {*pair.where}
    return is_half and of_mode.mode is not None and of_mode.mode == pair.mostly and pair.extra > of_mode.extra / 2
