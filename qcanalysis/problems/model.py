"""How many defects each cell should have, given its time, its columns and the leads found so far."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from qcanalysis.changes.sampling import Floats
from qcanalysis.problems.cells import Cells, Indices, Mask
from qcanalysis.problems.leads import Lead

_CONVERGED = 1.01  # the fit stops when no effect changes by a larger factor
_MOST_ROUNDS = 25


@dataclass(frozen=True, eq=False)
class Fit:
    """A Poisson model in which each block of time has a rate of its own."""

    defects: Floats
    block: Indices
    weights: Floats  # each cell's units times the effects of its values and leads, without the rate of its block

    @cached_property
    def expected(self) -> Floats:
        rates = np.bincount(self.block, self.defects) / np.maximum(np.bincount(self.block, self.weights), 1e-300)
        return self.weights * rates[self.block]

    @property
    def log_likelihood(self) -> float:
        return float(self.defects @ np.log(self.expected + 1e-300))


@dataclass(frozen=True, eq=False)
class RateModel:
    cells: Cells
    defects: Floats  # of one mode, or of all
    headings: Sequence[str]  # the columns whose lasting values each have an effect
    leads: Sequence[Lead] = ()

    def adding(self, *leads: Lead) -> "RateModel":
        return replace(self, leads=[*self.leads, *leads])

    def fit(self, by_period: bool, start: Floats | None = None, ignoring: Lead | None = None) -> Fit:
        """The blocks are single periods, or else the stages between the leads of the whole line.

        The weights of a model with fewer leads make a quicker `start`. The cells of `ignoring` have no say in the fit.
        """
        block = self.cells.period if by_period else self._stages()
        start = self.cells.inspected if start is None else start
        if ignoring is None:
            return Fit(self.defects, block, fit_weights(self.defects, block, self._factors, start))
        say = np.where(ignoring.covers(self.cells), 1e-9, 1.0)
        return Fit(self.defects, block, fit_weights(self.defects * say, block, self._factors, start * say) / say)

    def _stages(self) -> Indices:
        steps = sorted({edge for lead in self.leads if not lead.where for edge in (lead.start, lead.stop)})
        return np.searchsorted(steps, self.cells.period, side="right")

    @cached_property
    def _factors(self) -> list[Indices]:
        """A value that comes or goes has no usual rate of its own."""
        columns = {heading: self.cells.lasting_codes[heading] for heading in self.headings}
        others = []
        for lead in (lead for lead in self.leads if lead.where):
            covered, heading = lead.covers(self.cells), lead.headings[0]
            in_one_value = len(lead.where) == 1 and not lead.is_set and heading in columns
            if in_one_value and columns[heading][covered].all():
                columns[heading] = _split(columns[heading], covered)
            else:
                others.append(covered + 1)
        return [codes for codes in columns.values() if codes.any()] + others


def _split(codes: Indices, covered: Mask) -> Indices:
    """Gives the covered cells new codes. As a factor of their own they would fit alike, but in many more rounds."""
    codes = codes.copy()
    codes[covered] = codes.max() + 1 + np.unique(codes[covered], return_inverse=True)[1]
    return codes


def fit_weights(defects: Floats, block: Indices, factors: Sequence[Indices], start: Floats) -> Floats:
    """The weights of a `Fit`, by iterative proportional fitting.

    A factor gives each cell a code. Code 0 stands for the average of the others, and has no effect of its own.
    """
    weights, in_block = start.copy(), np.bincount(block, defects)
    # Half a defect more, found and expected, keeps a value that has had none from being ruled out for ever.
    observed = [np.bincount(codes, defects) + 0.5 for codes in factors]
    effects = [np.ones(len(totals)) for totals in observed]
    for _ in range(_MOST_ROUNDS):
        largest = 1.0
        for codes, totals, effect in zip(factors, observed, effects, strict=True):
            rate = (in_block / np.maximum(np.bincount(block, weights), 1e-300))[block]
            step = totals / (np.bincount(codes, weights * rate) + 0.5 * effect)
            step /= np.exp(np.log(step[1:]) @ totals[1:] / totals[1:].sum())
            step[0] = 1
            effect *= step
            weights *= step[codes]
            largest = max(largest, step.max(), 1 / step.min())
        if largest < _CONVERGED:
            break
    return weights
