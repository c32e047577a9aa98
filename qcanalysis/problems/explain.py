"""Leads taken one at a time, each explained away before the next is looked for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import permutations

import numpy as np

from qcanalysis.changes.sampling import Floats
from qcanalysis.problems.cells import Cells, Indices, Mask
from qcanalysis.problems.expected import fit_weights, log_likelihood
from qcanalysis.problems.leads import SURE, Lead, tabulate
from qcanalysis.problems.levels import level_leads, standing_leads
from qcanalysis.problems.lots import lot_leads
from qcanalysis.problems.noise import clumping
from qcanalysis.problems.shapes import Slices, is_lasting, lasting_codes
from qcanalysis.problems.stretches import stretch_leads

_MOST_LEADS = 8
_MOST_RIVALS = 7
_RIVAL_MARGIN = 2.0  # of evidence, that a rival may lack and still fit better
_MOST_STANDING = 3  # values of one column


@dataclass(frozen=True, eq=False)
class Model:
    """The defects of one mode, or of all, and the slices among which to look for their causes."""

    cells: Cells
    defects: Floats
    plans: Sequence[Slices]
    sets: bool = True  # whether several values of a column may share a lead

    def explain(self, known: Sequence[Lead], least: float) -> list[Lead]:
        """The leads beyond those `known`. Where there are several, each is chosen again in the light of the others."""
        leads: list[Lead] = []
        while len(leads) < _MOST_LEADS and (lead := self._next([*known, *leads], least)):
            leads.append(lead)
        if self.sets and any(_takes_part(one, other) for one, other in permutations(leads, 2)):
            return replace(self, sets=False).explain(known, least)
        for _ in range(len(leads) if len(leads) > 1 else 0):
            leads = [*leads[1:], *filter(None, [self._next([*known, *leads[1:]], least)])]
        return self._with_lots(known, leads)

    def _with_lots(self, known: Sequence[Lead], leads: list[Lead]) -> list[Lead]:
        """Adds the lots that stand out from those around them, even where they seemed ordinary side by side."""
        named: list[Lead] = []
        for heading in (heading for heading in self.cells.headings if not is_lasting(self.cells, heading)):
            sure = [lead for lead in [*known, *leads] if lead.evidence > SURE and lead.moved and not lead.ordinary]
            found = lot_leads(self.cells, heading, self.defects, self.fit(sure))
            # The fit cannot take out a lot that ran alone, as its days account for it.
            lots = [lot for lot in found if not any(self._is_inside(lot, lead) for lead in [*sure, *named])]
            named += lots
            leads = [lead for lead in leads if all(lead.where != lot.where for lot in lots)] + lots
        return leads

    def standing(self, headings: Sequence[str], given: Sequence[str], known: Sequence[Lead]) -> list[Lead]:
        """Values that were worse all along. The clearest column is taken first, and allowed for in judging the next."""
        leads: list[Lead] = []
        given, left = [*given], [heading for heading in headings if is_lasting(self.cells, heading)]
        while left := [heading for heading in left if heading not in given]:
            factors = self._factors(given, known)
            found: list[Lead] = []
            for slices in filter(lambda slices: slices.shapes, (plan.singles(left) for plan in self.plans)):
                weights = fit_weights(self.defects, slices.block, factors, self.cells.inspected)
                found += standing_leads(tabulate(slices, self.defects, weights))
            if not found:
                break
            found.sort(key=lambda lead: -lead.evidence)
            given.append(found[0].where[0][0])
            leads += [lead for lead in found if lead.where[0][0] == given[-1]][:_MOST_STANDING]
        return leads

    def unclumped(self) -> "Model":
        """With the defects counted as the independent events that they amount to."""
        cells = self.cells
        if clumping(self.defects, cells.inspected * self.defects.sum() / cells.inspected.sum()) == 1:
            return self
        # At the middle rate of five parts of the time, since a bad stretch would make all the rest look too clean.
        weights, part = self.fit([]), cells.period * min(5, cells.periods) // cells.periods
        usual = np.median(np.bincount(part, self.defects) / np.bincount(part, weights))
        return replace(self, defects=self.defects / clumping(self.defects, weights * usual))

    def fit(self, leads: Sequence[Lead]) -> Floats:
        factors = self._factors(self.cells.headings, leads)
        return fit_weights(self.defects, self.plans[0].block, factors, self.cells.inspected)

    def _next(self, leads: Sequence[Lead], least: float) -> Lead | None:
        factors, weights, found = self._factors(self.cells.headings, leads), self.cells.inspected, []
        for plan in self.plans:
            weights = fit_weights(self.defects, plan.block, factors, weights)
            tables, bar = tabulate(plan, self.defects, weights), least - _RIVAL_MARGIN
            found += [*stretch_leads(tables, bar, self.sets), *level_leads(tables, bar)]
        taken = {(lead.where, lead.start, lead.stop) for lead in leads}
        found = sorted(
            (lead for lead in found if (lead.where, lead.start, lead.stop) not in taken), key=lambda lead: -lead.rank
        )
        first = next((lead for lead in found if lead.evidence > least and not lead.ordinary), None)
        if first:
            return self._best_rival(first, found, factors, weights)
        doubtful = next((lead for lead in found if lead.evidence > SURE and lead.moved and lead.size > 0), None)
        return doubtful and self._second_look(doubtful, factors)

    def _second_look(self, lead: Lead, factors: Sequence[Indices]) -> Lead | None:
        """A bad lot lifts the usual rate of its machines, and so seems ordinary. Here it has no say in the fit."""
        say, plan = np.where(self._covered(lead), 1e-9, 1.0), self.plans[-1]
        weights = fit_weights(self.defects * say, plan.block, factors, self.cells.inspected * say) / say
        found = level_leads(tabulate(plan, self.defects, weights), SURE)
        return next((each for each in found if each.where == lead.where and not each.ordinary), None)

    def _best_rival(self, first: Lead, leads: Sequence[Lead], factors: Sequence[Indices], weights: Floats) -> Lead:
        """The strongest leads of each kind may all point at the same defects, so each is fitted in full."""
        strong = [lead for lead in leads if lead.evidence > first.evidence / 4 - _RIVAL_MARGIN]
        best_of_kind = {_kind(lead): lead for lead in reversed([first, *strong])}
        rivals = [first, *(lead for lead in strong if lead is best_of_kind[_kind(lead)] and lead is not first)]
        rivals = rivals[:_MOST_RIVALS]
        if len(rivals) == 1:
            return first
        block = self.plans[0].block
        fits = [fit_weights(self.defects, block, [self._covered(lead) + 1, *factors], weights) for lead in rivals]
        before, *after = (log_likelihood(self.defects, block, fit) for fit in [weights, *fits])
        # The gains are Poisson, and are scaled down by as much as the noise scaled down the first.
        scale = min((first.evidence + first.cost) / max(after[0] - before, 1e-9), 1)
        scores = [scale * fit - lead.cost - lead.handicap for fit, lead in zip(after, rivals, strict=True)]
        return rivals[int(np.argmax(scores))]

    def _is_inside(self, lead: Lead, other: Lead) -> bool:
        return not (self._covered(lead) & ~self._covered(other)).any()

    def _covered(self, lead: Lead) -> Mask:
        return self.cells.inside(lead.where) & self.cells.during(lead.start, lead.stop)

    def _factors(self, headings: Sequence[str], leads: Sequence[Lead]) -> list[Indices]:
        columns = [lasting_codes(self.cells, heading) for heading in headings]
        return [codes for codes in columns if codes.any()] + [self._covered(lead) + 1 for lead in leads]


def _kind(lead: Lead) -> tuple[object, ...]:
    return tuple((heading, len(values) > 1) for heading, values in lead.where), lead.size > 0, lead.moved


def _takes_part(lead: Lead, other: Lead) -> bool:
    """Whether a lead has one value of another's set, which then was two stories taken for one."""
    (heading, values), (other_heading, other_values) = lead.where[0], other.where[0]
    return heading == other_heading and len(other_values) > 1 and bool({*values} & {*other_values})
