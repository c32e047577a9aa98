"""Leads taken one at a time, each added to the model before the next is looked for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import permutations
from math import log

import numpy as np

from qcanalysis.changes.sampling import Floats
from qcanalysis.problems.families import Slices, narrowed
from qcanalysis.problems.leads import ALARM, SURE, Lead
from qcanalysis.problems.levels import level_leads, standing_leads
from qcanalysis.problems.lots import lot_leads
from qcanalysis.problems.model import Fit, RateModel
from qcanalysis.problems.stretches import MANY_VALUES, stretch_leads
from qcanalysis.problems.tables import tabulate

_MOST_LEADS = 8  # in slices, and as many again in the whole line
_MOST_RIVALS = 7
_RIVAL_MARGIN = 2.0  # of evidence, that a rival may lack and still fit better
_BEYOND_LINE = 3.0  # of evidence, by which a slice that takes turns must fit better than the whole line in its time


@dataclass(frozen=True, eq=False)
class LeadSearch:
    """A search for what a model lacks, among some slices."""

    model: RateModel
    plans: Sequence[Slices]
    looks: float = 1  # the number of such searches, one of which could find something by chance
    sets: bool = True  # whether several values of a column may share a lead

    @property
    def least(self) -> float:
        return ALARM + log(self.looks)

    def fit(self, leads: Sequence[Lead] = ()) -> Fit:
        """With a rate for each period, unless that would hide the effects of values that take turns."""
        return self.model.adding(*leads).fit(by_period=self.plans[0].side_by_side)

    def explain(self) -> list[Lead]:
        """The leads that the model lacks. Where there are several, each is chosen again in the light of the others."""
        leads: list[Lead] = []
        while _has_room(leads) and (more := self._next_leads(leads)):
            leads += more
        if self.sets and any(_takes_part(one, other) for one, other in permutations(leads, 2)):
            return replace(self, sets=False).explain()
        for lead in list(leads):
            others = [other for other in leads if other is not lead]
            if not all(self._are_unrelated(lead, other) for other in others):
                leads = others + self._next_leads(others)[:1]
        return self._with_lots(leads)

    def standing(self, headings: Sequence[str], given: Sequence[str], known: Sequence[Lead]) -> list[Lead]:
        """Values that were worse all along. The clearest column is taken first, and allowed for in judging the next."""
        left = [heading for heading in headings if heading in self.model.cells.lasting_headings - {*given}]
        model = replace(self.model, headings=given).adding(*known)
        found: list[Lead] = []
        for slices in narrowed(self.plans, lambda family: len(family.headings) == 1 and family.headings[0] in left):
            found += standing_leads(tabulate(slices, model.fit(slices.side_by_side)))
        if not found:
            return []
        found.sort(key=lambda lead: -lead.evidence)
        clearest = _best_fitting(model, model.cells.inspected, _first_of_each_kind(found)).headings
        return [lead for lead in found if lead.headings == clearest] + self.standing(left, [*given, *clearest], known)

    def _next_leads(self, leads: Sequence[Lead]) -> list[Lead]:
        """The best lead beyond these, and any that follow it in rank and could not be affected by it."""
        model = self.model.adding(*leads)
        found, weights = self._candidates(model)
        strong = [lead for lead in found if lead.evidence > self.least and not lead.ordinary]
        if not strong:
            return []
        chosen = [_best_fitting(model, weights, self._rivals(strong[0], found))]
        for lead in strong[1:]:
            if lead.headings != chosen[0].headings:
                break
            if all(self._are_unrelated(lead, other) for other in chosen):
                chosen.append(lead)
        return chosen

    def _candidates(self, model: RateModel) -> tuple[list[Lead], Floats]:
        """The best first, and the weights of the model."""
        found: list[Lead] = []
        weights = model.cells.inspected
        for slices in self.plans:
            fit = model.fit(slices.side_by_side, start=weights)
            tables, weights = tabulate(slices, fit), fit.weights
            found += stretch_leads(tables, self.least - _RIVAL_MARGIN, self.sets)
            found += level_leads(model, tables, self.least - _RIVAL_MARGIN, self.looks)
        taken = {(lead.where, lead.start, lead.stop) for lead in model.leads}
        fresh = [lead for lead in found if (lead.where, lead.start, lead.stop) not in taken]
        return sorted(fresh, key=lambda lead: -lead.rank), weights

    def _rivals(self, first: Lead, found: Sequence[Lead]) -> list[Lead]:
        """The strongest lead of each kind, since they may all point at the same defects. `first` comes first."""
        strong = [lead for lead in found if lead.evidence > first.evidence / 4 - _RIVAL_MARGIN]
        rivals = _first_of_each_kind([first, *strong])[:_MOST_RIVALS]
        # With nothing beside it, a slice that rose may only have had its turn while the whole line was bad.
        alone = [lead for lead in rivals if lead.where and lead.is_event and self.model.cells.take_turns(lead.headings)]
        if alone:
            rivals += [lead for lead in found if not lead.where and lead not in rivals]
        return rivals + [replace(lead, where=(), cost=lead.cost - _BEYOND_LINE) for lead in alone if lead.has_past]

    def _are_unrelated(self, lead: Lead, other: Lead) -> bool:
        """Whether they are in different values of a column that has so many that neither affects the other."""
        if not (len(lead.where) == 1 and lead.headings == other.headings and lead.where != other.where):
            return False
        return self.model.cells.count_values(lead.headings[0]) >= MANY_VALUES

    def _with_lots(self, leads: list[Lead]) -> list[Lead]:
        """Adds the lots that stand out from those around them, even where they seemed ordinary side by side."""
        cells = self.model.cells
        for heading in (heading for heading in cells.headings if heading not in cells.lasting_headings):
            lots = list(self._new_lots(heading, leads))
            leads = [lead for lead in leads if all(lead.where != lot.where for lot in lots)] + lots
        return leads

    def _new_lots(self, heading: str, leads: Sequence[Lead]) -> Iterator[Lead]:
        cells, every = self.model.cells, [*self.model.leads, *leads]
        sure = [lead for lead in every if not lead.where or (lead.evidence > SURE and lead.is_real)]
        fit = replace(self, model=replace(self.model, leads=sure)).fit()
        for lot in lot_leads(cells, heading, fit, SURE + log(self.looks)):
            # The fit cannot take out a lead that ran alone, as the rates of its periods account for it.
            if not any(lead.where and lead.covers(cells)[lot.covers(cells)].all() for lead in sure):
                yield lot


def _best_fitting(model: RateModel, weights: Floats, rivals: Sequence[Lead]) -> Lead:
    """Each is fitted in full, beginning with the `weights` of the model without it."""
    if len(rivals) == 1:
        return rivals[0]
    by_period = not any(model.cells.take_turns(lead.headings) for lead in rivals)
    before = model.fit(by_period, weights).log_likelihood
    gains = np.array([model.adding(lead).fit(by_period, weights).log_likelihood - before for lead in rivals])
    # These gains know of no noise, so they are scaled down by as much as the noise scaled down the first.
    scale = min((rivals[0].evidence + rivals[0].cost) / max(gains[0], 1e-9), 1)
    return rivals[int(np.argmax(scale * gains - [lead.cost + lead.handicap for lead in rivals]))]


def _has_room(leads: Sequence[Lead]) -> bool:
    in_slices = sum(bool(lead.where) for lead in leads)
    return in_slices < _MOST_LEADS and len(leads) - in_slices < _MOST_LEADS


def _first_of_each_kind(leads: Sequence[Lead]) -> list[Lead]:
    by_kind: dict[object, Lead] = {}
    for lead in leads:
        by_kind.setdefault((lead.headings, lead.is_set, lead.size > 0, lead.moved), lead)
    return list(by_kind.values())


def _takes_part(lead: Lead, other: Lead) -> bool:
    """Whether a lead has one value of another's set, which then was two stories taken for one."""
    if not (other.is_set and lead.headings[:1] == other.headings):
        return False
    return bool({*lead.where[0][1]} & {*other.where[0][1]})
