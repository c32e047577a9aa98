"""Whether a rise of the whole line, or of a mode, is a problem of its own or the shadow of another."""

from collections.abc import Sequence
from dataclasses import replace
from math import log

import numpy as np

from qcanalysis.changes.counts import Counts
from qcanalysis.changes.sampling import Floats
from qcanalysis.problems.cells import Cells, Mask
from qcanalysis.problems.measure import leading_mode, slices_alike
from qcanalysis.problems.problem import Problem
from qcanalysis.problems.shapes import is_lasting

_CLEAR = 2.5  # standard errors
_AS_THE_OTHERS = 0.4  # of a mode's rise, on the log scale, that the other modes rose too


def is_explained(cells: Cells, problem: Problem, narrower: Sequence[Problem]) -> bool:
    """Whether less than half of a rise, or nothing clear, is left without the narrower problems of the same time."""
    defects = left = cells.defects_of(problem.mode)
    units = cells.inspected
    for cause in (other for other in narrower if not other.standing and _overlap(problem, other)):
        inside = cells.inside(cause.where)
        if cause.mode in (None, problem.mode):
            left, units = left * ~inside, units * ~inside
        elif problem.mode is None:
            left = np.maximum(left - cells.defects_of(cause.mode) * inside, 0)
    if left is defects:
        return False
    rise, error = _rise(cells, problem, left, units)
    return rise < max(_rise(cells, problem, defects, cells.inspected)[0] / 2, _CLEAR * error)


def follows_line(cells: Cells, problem: Problem, line: Sequence[Problem]) -> bool:
    """Whether a mode rose only as the others did, in a rise of the whole line."""
    if not any(_overlap(problem, other) for other in line):
        return False
    defects = cells.defects_of(problem.mode)
    parts = defects, np.maximum(cells.defective - defects, 0)
    own, others = (_rise(cells, problem, part, cells.inspected)[0] for part in parts)
    return others > _AS_THE_OTHERS * own


def is_mix(problem: Problem, counts: Counts, relative: Floats) -> bool:
    """Whether most of a mode's rise was to be expected, from more of a product that has always had it."""
    assert problem.usual_periods
    sides = range(problem.start, problem.stop), problem.usual_periods
    now, before = (np.average(relative[side], weights=counts.inspected[side]) for side in sides)
    return bool(not problem.early and (now / before) ** 2 * problem.usual > problem.rate)


def with_cause(cells: Cells, problem: Problem) -> Problem:
    """Names the leading mode of a rise, and the lot that came and went with it.

    Lots that follow each other never run side by side, so this is the only way to tell that one was bad.
    """
    during, before = _sides(cells, problem)
    problem = replace(problem, mostly=None if problem.mode else leading_mode(cells, during, before))
    lots = cells.only([heading for heading in cells.headings if not is_lasting(cells, heading)])
    found = [where for where in slices_alike(lots, during, np.ones(len(cells), bool), ()) if len(where[0][1]) == 1]
    if not found or problem.early or problem.standing:
        return problem
    own = cells.inside(found[0])
    return replace(
        problem,
        where=found[0],
        alike=tuple(found[1:]),
        passing=True,
        start=int(cells.period[own].min()),
        stop=int(cells.period[own].max()) + 1,
        inspected=int(cells.inspected[own].sum()),
        defective=int(cells.defects_of(problem.mode)[own].sum()),
    )


def _overlap(problem: Problem, other: Problem) -> bool:
    return problem.start < other.stop and other.start < problem.stop


def _sides(cells: Cells, problem: Problem) -> tuple[Mask, Mask]:
    before = problem.usual_periods
    assert before
    return cells.during(problem.start, problem.stop), cells.during(before.start, before.stop)


def _rise(cells: Cells, problem: Problem, defects: Floats, units: Floats) -> tuple[float, float]:
    """The log of the ratio by which a rate rose with a problem, and its standard error."""
    sides = _sides(cells, problem)
    found, inspected = (np.array([values[side].sum() for side in sides]) for values in (defects, units))
    if not inspected.all():
        return 0.0, np.inf
    now, before = (found + 0.5) / inspected
    return log(now / before), float(np.sqrt((1 / (found + 0.5)).sum()))
