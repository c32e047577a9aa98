"""Leads taken one at a time, each explained away before the next is looked for."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from qcanalysis.changes.sampling import Floats
from qcanalysis.problems.cells import Cells, Indices, Mask
from qcanalysis.problems.expected import fit_weights, log_likelihood
from qcanalysis.problems.leads import SURE, Lead, find_leads, is_ordinary, tabulate
from qcanalysis.problems.problem import LEAST_RATIO
from qcanalysis.problems.shapes import Slices, is_lasting, lasting_codes

_MOST_LEADS = 8
_MOST_RIVALS = 5
_SAME_DEFECTS = 0.4  # of the smaller lead's units, that the other covers too
_MOST_STANDING = 3  # values of one column


@dataclass(frozen=True, eq=False)
class Model:
    """The defects of one mode, or of all, and the slices among which to look for their causes."""

    cells: Cells
    defects: Floats
    plans: Sequence[Slices]

    def explain(self, known: Sequence[Lead], least: float) -> list[Lead]:
        """The leads beyond those `known`. Where there are several, each is chosen again in the light of the others."""
        leads: list[Lead] = []
        weights = self.cells.inspected
        while len(leads) < _MOST_LEADS:
            lead, weights = self._next([*known, *leads], least, weights)
            if lead is None or any(_is_same(lead, other) for other in leads):
                break
            leads.append(lead)
        for _ in range(len(leads) if len(leads) > 1 else 0):
            leads = leads[1:]
            lead = self._next([*known, *leads], least, self.cells.inspected)[0]
            leads += [lead] if lead and not any(_is_same(lead, other) for other in leads) else []
        return leads

    def fit(self, leads: Sequence[Lead]) -> Floats:
        factors = self._factors(self.cells.headings, leads)
        return fit_weights(self.defects, self.plans[0].block, factors, self.cells.inspected)

    def _next(self, leads: Sequence[Lead], least: float, weights: Floats) -> tuple[Lead | None, Floats]:
        factors = self._factors(self.cells.headings, leads)
        found = []
        for plan in self.plans:
            weights = fit_weights(self.defects, plan.block, factors, weights)
            found += find_leads(tabulate(plan, self.defects, weights), least - 2)
        first = max(
            (lead for lead in found if lead.evidence > least and not lead.ordinary),
            key=lambda lead: lead.rank,
            default=None,
        )
        return first and self._best_rival(first, found, factors, weights), weights

    def _best_rival(self, first: Lead, leads: Sequence[Lead], factors: Sequence[Indices], weights: Floats) -> Lead:
        """Leads that point at the same defects, such as a machine and its usual product, are each fitted in full."""
        units, covered = self.cells.inspected, self._covered(first)
        rivals = [first]
        for lead in sorted(leads, key=lambda lead: -lead.rank):
            own = self._covered(lead)
            shared = units @ (own & covered) > _SAME_DEFECTS * min(units @ own, units @ covered)
            if lead is not first and shared and lead.evidence > first.evidence / 3 - 2 and len(rivals) < _MOST_RIVALS:
                rivals.append(lead)
        if len(rivals) == 1:
            return first
        block = self.plans[0].block
        fits = [fit_weights(self.defects, block, [self._covered(lead) + 1, *factors], weights) for lead in rivals]
        before, *after = (log_likelihood(self.defects, block, fit) for fit in [weights, *fits])
        # The gains are Poisson, and are scaled down by as much as the noise scaled down the first.
        scale = min((first.evidence + first.cost) / max(after[0] - before, 1e-9), 1)
        scores = [scale * fit + lead.rank - lead.evidence - lead.cost for fit, lead in zip(after, rivals, strict=True)]
        return rivals[int(np.argmax(scores))]

    def _covered(self, lead: Lead) -> Mask:
        return self.cells.inside(lead.where) & self.cells.during(lead.start, lead.stop)

    def _factors(self, headings: Sequence[str], leads: Sequence[Lead]) -> list[Indices]:
        cells = self.cells
        columns = [lasting_codes(cells, heading) for heading in headings]
        terms = [self._covered(lead) + 1 for lead in leads]
        return [codes for codes in columns + terms if codes.any()]

    def standing(self, headings: Sequence[str], given: Sequence[str], known: Sequence[Lead]) -> list[Lead]:
        """Values that were worse all along. The clearest column is taken first, and allowed for in judging the next."""
        leads: list[Lead] = []
        given, left = [*given], [heading for heading in headings if is_lasting(self.cells, heading)]
        while left := [heading for heading in left if heading not in given]:
            factors = self._factors(given, known)
            found = [lead for plan in self.plans for lead in self._levels(plan, left, factors)]
            if not found:
                break
            found.sort(key=lambda lead: -lead.evidence)
            given.append(found[0].where[0][0])
            leads += [lead for lead in found if lead.where[0][0] == given[-1]][:_MOST_STANDING]
        return leads

    def _levels(self, plan: Slices, headings: Sequence[str], factors: Sequence[Indices]) -> list[Lead]:
        slices = plan.singles(headings)
        if not slices.shapes:
            return []
        weights = fit_weights(self.defects, slices.block, factors, self.cells.inspected)
        tables = tabulate(slices, self.defects, weights)
        comparison = tables.compare()
        evidence, sizes = comparison.level()
        evidence -= slices.cost
        return [
            Lead(slices.where([at]), 0, self.cells.periods, evidence[at], slices.cost[at], sizes[at], has_past=False)
            for at in np.flatnonzero((evidence > SURE) & (sizes > np.log(LEAST_RATIO)) & ~slices.passing).tolist()
            if not is_ordinary(tables, comparison, at, ~slices.passing)
        ]


def _is_same(lead: Lead, other: Lead) -> bool:
    return (lead.where, lead.start, lead.stop) == (other.where, other.start, other.stop)
