"""Whether a rise of the whole line, or of a mode, is a problem of its own or the shadow of another."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from qcanalysis.changes.counts import Counts
from qcanalysis.changes.sampling import Floats
from qcanalysis.problems.cells import Cells, Mask
from qcanalysis.problems.measure import leading_mode, log_ratio, rose_with_others
from qcanalysis.problems.problem import WEEKDAY, Problem

_SHORT = 14  # periods
_CLEAR = 2.5  # standard errors


def is_explained(cells: Cells, problem: Problem, narrower: Sequence[Problem]) -> bool:
    """Whether less than half of a rise, or nothing clear, is left without the narrower problems of the same time."""
    defects = left = cells.defects_of(problem.mode)
    units = cells.inspected
    for cause in (other for other in narrower if not other.standing and problem.overlaps(other)):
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
    overlaps = any(problem.overlaps(other) for other in line)
    return overlaps and rose_with_others(cells, cells.defects_of(problem.mode), *_sides(cells, problem))


def is_weekly_mix(cells: Cells, weekdays: Problem, relative: Floats) -> bool:
    """Whether most of those weekdays' excess comes with what runs on them, such as a weekend crew."""
    if WEEKDAY in map(str.casefold, cells.headings):  # the file's own column, which is searched like any other
        return True
    days, expected = cells.inside(weekdays.where), relative[cells.period]
    own, rest = (np.average(expected[side], weights=cells.inspected[side]) for side in (days, ~days))
    return bool((own / rest) ** 2 * weekdays.usual > weekdays.rate)


def is_mix(problem: Problem, counts: Counts, relative: Floats) -> bool:
    """Whether most of a mode's rise was to be expected, from more of a product that has always had it."""
    assert problem.usual_periods
    sides = problem.periods, problem.usual_periods
    now, before = (np.average(relative[side], weights=counts.inspected[side]) for side in sides)
    return bool(not problem.early and (now / before) ** 2 * problem.usual > problem.rate)


def with_leading_mode(cells: Cells, problem: Problem) -> Problem:
    return problem if problem.mode else replace(problem, mostly=leading_mode(cells, *_sides(cells, problem)))


def _sides(cells: Cells, problem: Problem) -> tuple[Mask, Mask]:
    before = problem.usual_periods
    assert before
    return cells.during(problem.start, problem.stop), cells.during(before.start, before.stop)


def _rise(cells: Cells, problem: Problem, defects: Floats, units: Floats) -> tuple[float, float]:
    """The log of the ratio by which a rate rose with a problem, and its standard error."""
    return log_ratio(defects, units, *_sides(cells, problem))
