"""Whether a rise of the whole line, or of a mode, is a problem of its own or the shadow of another."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import log

import numpy as np
from scipy.special import rel_entr

from qcanalysis.changes.counts import Counts
from qcanalysis.changes.sampling import Floats
from qcanalysis.problems.cells import Cells, Mask
from qcanalysis.problems.measure import leading_mode, rose_with_others
from qcanalysis.problems.problem import Problem, Where
from qcanalysis.problems.shapes import is_lasting

_AS_WELL = 0.9  # of the fit of a stretch of time, that a lot must reach to be named for it
_SHORT = 14  # periods
_CLEAR = 2.5  # standard errors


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
    if len(problem.usual_periods or ()) < _SHORT:  # a short level before may have been a lucky one
        longer = replace(problem, usual_periods=range(max(problem.start - 4 * _SHORT, 0), problem.start))
        rise = min(rise, _rise(cells, longer, left, units)[0])
    return rise < max(_rise(cells, problem, defects, cells.inspected)[0] / 2, _CLEAR * error)


def follows_line(cells: Cells, problem: Problem, line: Sequence[Problem]) -> bool:
    """Whether a mode rose only as the others did, in a rise of the whole line."""
    overlaps = any(_overlap(problem, other) for other in line)
    return overlaps and rose_with_others(cells, cells.defects_of(problem.mode), *_sides(cells, problem))


def is_mix(problem: Problem, counts: Counts, relative: Floats) -> bool:
    """Whether most of a mode's rise was to be expected, from more of a product that has always had it."""
    assert problem.usual_periods
    sides = range(problem.start, problem.stop), problem.usual_periods
    now, before = (np.average(relative[side], weights=counts.inspected[side]) for side in sides)
    return bool(not problem.early and (now / before) ** 2 * problem.usual > problem.rate)


def with_cause(cells: Cells, problem: Problem, narrower: Sequence[Problem]) -> Problem:
    """Names the leading mode of a rise, and the lot that came and went with it.

    Lots that follow each other hardly run side by side, so this is the only way to tell that one was bad.
    """
    during, before = _sides(cells, problem)
    problem = replace(problem, mostly=None if problem.mode else leading_mode(cells, during, before))
    defects = cells.defects_of(problem.mode)
    if problem.early or problem.standing or any(_overlap(problem, other) for other in narrower if not other.standing):
        return problem
    # Any rise that goes on includes the latest lot, so there the lot must fit fully as well.
    lots = list(_lots_that_fit(cells, defects, during, before, 0.999 if problem.open else _AS_WELL))
    if not lots:
        return problem
    own = cells.inside(lots[0])
    start, stop = int(cells.period[own].min()), int(cells.period[own].max()) + 1
    earlier = range(int(cells.period[before].min()), start)
    if not earlier:
        return problem
    usual = cells.during(earlier.start, earlier.stop)
    return replace(
        problem,
        where=lots[0],
        alike=tuple(lots[1:]),
        passing=True,
        start=start,
        stop=stop,
        open=stop == cells.periods,
        inspected=int(cells.inspected[own].sum()),
        defective=int(defects[own].sum()),
        usual=float(defects[usual].sum() / cells.inspected[usual].sum()),
        usual_periods=earlier,
        left_out=0,
    )


def _lots_that_fit(cells: Cells, defects: Floats, during: Mask, before: Mask, part: float) -> Iterator[Where]:
    """For each column of lots, the commonest in a stretch, if it sets the defects apart as well as the stretch does."""
    for heading in (heading for heading in cells.headings if not is_lasting(cells, heading)):
        column = cells.columns[heading]
        code = int(np.bincount(column.codes, cells.inspected * during).argmax())
        own = column.codes == code
        among = during | before | own
        by_lot, by_time = (_separation(defects, cells.inspected, side, among & ~side) for side in (own, during))
        if by_lot > part * by_time:
            yield ((heading, (column.names[code],)),)


def _separation(defects: Floats, units: Floats, one: Mask, other: Mask) -> float:
    """The log-likelihood that giving each part its own rate gains."""
    found, inspected = (np.array([values[one].sum(), values[other].sum()]) for values in (defects, units))
    return float(rel_entr(found, inspected * found.sum() / inspected.sum()).sum())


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
