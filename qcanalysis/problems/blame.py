"""Whether a rise of the whole line, or of a mode, is a problem of its own or only follows from something else."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from qcanalysis.changes.counts import Counts
from qcanalysis.changes.sampling import Floats
from qcanalysis.problems.cells import Cells, Mask
from qcanalysis.problems.problem import WEEKDAY, Problem

MOSTLY = 0.6
_AS_THE_OTHERS = 0.4  # of a mode's rise, on the log scale: if the other modes rose this much, it is not theirs alone
_SHORT_LEVEL = 14  # periods; a level that held for fewer may have been a lucky one
_CLEAR = 2.5  # standard errors by which a rise must still show, without the narrower problems


def is_explained(cells: Cells, problem: Problem, narrower: Sequence[Problem]) -> bool:
    """Whether less than half of a rise, or nothing clear, is left without the narrower problems of the same time."""
    at_the_time = [other for other in narrower if not other.standing and problem.overlaps(other)]
    causes = [other for other in at_the_time if problem.mode is None or other.mode in (None, problem.mode)]
    if not causes:
        return False
    defects, units = _without(cells, problem.mode, causes)
    during, before = _sides(cells, problem)
    whole_rise, _ = log_ratio(cells.defects_of(problem.mode), cells.inspected, during, before)
    rise_left, error = log_ratio(defects, units, during, before)
    if len(problem.usual_periods or ()) < _SHORT_LEVEL:
        longer = cells.during(problem.start - 4 * _SHORT_LEVEL, problem.start)
        rise_left = min(rise_left, log_ratio(defects, units, during, longer)[0])
    return rise_left < max(whole_rise / 2, _CLEAR * error)


def _without(cells: Cells, mode: str | None, causes: Sequence[Problem]) -> tuple[Floats, Floats]:
    """The defects and units that are left. A cause in a single mode takes away only that mode's defects."""
    defects, units = cells.defects_of(mode), cells.inspected
    for cause in causes:
        inside = cells.inside(cause.where)
        if cause.mode in (None, mode):
            defects, units = defects * ~inside, units * ~inside
        else:
            defects = np.maximum(defects - cells.defects_of(cause.mode) * inside, 0)
    return defects, units


def follows_line(cells: Cells, problem: Problem, line: Sequence[Problem]) -> bool:
    """Whether a mode rose only as the others did, in a rise of the whole line."""
    overlaps = any(problem.overlaps(other) for other in line)
    return overlaps and rose_with_others(cells, cells.defects_of(problem.mode), *_sides(cells, problem))


def rose_with_others(cells: Cells, defects: Floats, chosen: Mask, compared: Mask) -> bool:
    """Whether a mode is up only as the other modes are, so that it says nothing of its own."""
    own, _ = log_ratio(defects, cells.inspected, chosen, compared)
    others, _ = log_ratio(np.maximum(cells.defective - defects, 0), cells.inspected, chosen, compared)
    return others > _AS_THE_OTHERS * own


def is_weekly_mix(cells: Cells, weekdays: Problem, relative: Floats) -> bool:
    """Whether most of those weekdays' excess comes with what runs on them, such as a weekend crew."""
    if WEEKDAY in map(str.casefold, cells.headings):  # the file's own column, which is searched like any other
        return True
    days, during = cells.inside(weekdays.where), cells.during(weekdays.start, weekdays.stop)
    compared = days & _sides(cells, weekdays)[1] if weekdays.usual_periods else ~days & during
    expected = relative[cells.period] * cells.inspected
    return _accounts_for_half(cells.rate(expected, days & during) / cells.rate(expected, compared), weekdays)


def is_mix(problem: Problem, counts: Counts, relative: Floats) -> bool:
    """Whether most of a mode's rise was to be expected, from more of a product that has always had it."""
    assert problem.usual_periods
    sides = problem.periods, problem.usual_periods
    now, before = (np.average(relative[side], weights=counts.inspected[side]) for side in sides)
    return not problem.early and _accounts_for_half(now / before, problem)  # an alarm has allowed for the mix already


def _accounts_for_half(ratio: float, problem: Problem) -> bool:
    """Of the problem's rise, on the log scale."""
    return bool(ratio**2 * problem.usual > problem.rate)


def with_leading_mode(cells: Cells, problem: Problem) -> Problem:
    return problem if problem.mode else replace(problem, mostly=leading_mode(cells, *_sides(cells, problem)))


def leading_mode(cells: Cells, chosen: Mask, compared: Mask) -> str | None:
    """The mode or type that holds most of the extra defects, where there are several."""
    now, usual = cells.modes.totals(chosen), cells.modes.totals(compared)
    extra = now - usual * cells.inspected[chosen].sum() / cells.inspected[compared].sum()
    if np.count_nonzero(now + usual) < 2 or extra.max() < MOSTLY * extra.sum():
        return None
    return cells.modes.names[int(extra.argmax())]


def log_ratio(defects: Floats, units: Floats, chosen: Mask, compared: Mask) -> tuple[float, float]:
    """The log of one rate over another, and its standard error."""
    found, inspected = (np.array([values @ chosen, values @ compared]) for values in (defects, units))
    if not inspected.all():
        return 0.0, np.inf
    rate, usual = (found + 0.5) / inspected
    return float(np.log(rate / usual)), float(np.sqrt((1 / (found + 0.5)).sum()))


def _sides(cells: Cells, problem: Problem) -> tuple[Mask, Mask]:
    """The cells during a problem, and those of the time before it."""
    before = problem.usual_periods
    assert before
    return cells.during(problem.start, problem.stop), cells.during(before.start, before.stop)
