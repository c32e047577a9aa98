"""A lead as a problem, in plain sums that a calculator confirms."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from qcanalysis.changes.counts import Counts
from qcanalysis.changes.scatter import Floats
from qcanalysis.problems.cells import Cells, Mask
from qcanalysis.problems.explain import LEAST_RATIO
from qcanalysis.problems.leads import SURE, Lead
from qcanalysis.problems.problem import WEEKDAY, Problem, Where

_MOSTLY = 0.6  # of the extra defects
_ALIKE = 0.85  # of the units in either of two slices, that are in both
_MOST_ALIKE = 3  # values


def fewest_periods(counts: Counts) -> int:
    """Of a confirmed problem. Anything shorter is an early alarm while it lasts, and a one-off afterwards."""
    return 2 if counts.is_coarse else 3


def dated(problem: Problem, counts: Counts) -> Problem:
    if not counts.dated or problem.standing:
        return problem
    until = None if problem.open else counts.when(problem.stop - 1).date()
    return replace(problem, since=counts.when(problem.start).date(), until=until)


def measure_lead(
    cells: Cells, counts: Counts, mode: str | None, lead: Lead, others: Sequence[Lead], operation: str | None
) -> Problem | None:
    """None where the lead is no problem: a fall, a one-off, or a difference that the plain rates do not show."""
    inside, defects = cells.inside(lead.where), cells.defects_of(mode)
    ran = np.flatnonzero(cells.by_period(cells.inspected * inside))
    own = ran[(ran >= lead.start) & (ran < lead.stop)]
    if lead.size < np.log(LEAST_RATIO) or not lead.moved or lead.ordinary or not len(own):
        return None
    start, stop = int(own[0]), int(own[-1]) + 1
    is_open = stop > int(ran[-1]) and _still_runs(ran, cells.periods)
    early = bool(lead.evidence < SURE) or (lead.has_past and len(own) < fewest_periods(counts))
    standing = not (lead.has_past or lead.passing)
    if early and (standing or not is_open):
        return None
    chosen = inside & cells.during(start, stop)
    rest = (
        ~inside
        & np.isin(cells.period, own)
        & _same_operation(cells, inside, None if operation in dict(lead.where) else operation)
    )
    periods = _usual_periods(lead, others, ran, start) if lead.has_past else None
    compared = rest if periods is None else inside & cells.during(periods.start, periods.stop)
    if not compared.any() or _rate(cells, defects, chosen) <= _rate(cells, defects, compared) * LEAST_RATIO:
        return None
    usual = _rate(cells, defects, compared)
    inspected, defective = int(cells.inspected[chosen].sum()), int(defects[chosen].sum())
    problem = Problem(
        lead.where, mode, start, stop, None, None, inspected, defective, usual, defective - usual * inspected, is_open
    )
    return replace(
        problem,
        standing=standing,
        early=early,
        mostly=None if mode else leading_mode(cells, chosen, compared),
        alike=slices_alike(cells, chosen, cells.during(start, stop), lead.where),
        usual_periods=periods,
        passing=lead.passing,
    )


def _rate(cells: Cells, defects: Floats, chosen: Mask) -> float:
    return float(defects[chosen].sum() / cells.inspected[chosen].sum())


def _still_runs(ran: np.ndarray, periods: int) -> bool:
    """Whether a slice has been absent no longer than it was before. The latest period may be half finished."""
    longest_gap = int(np.diff(ran).max(initial=1)) - 1
    return bool(periods - 1 - ran[-1] <= longest_gap + (ran[-1] - ran[0] > periods / 2))


def _same_operation(cells: Cells, chosen: Mask, operation: str | None) -> Mask:
    """A station is compared only with those that do the same test."""
    if operation not in cells.columns:
        return np.ones(len(cells), bool)
    codes = cells.columns[operation].codes
    return np.isin(codes, np.unique(codes[chosen]))


def _usual_periods(lead: Lead, others: Sequence[Lead], ran: np.ndarray, start: int) -> range | None:
    """The slice's own time before, back to its last other step. None where it was bad from the first."""
    steps = [edge for other in others if other.where == lead.where for edge in (other.start, other.stop)]
    before = ran[(ran < start) & (ran >= max((edge for edge in steps if edge < start - 2), default=0))]
    return range(int(before[0]), int(before[-1]) + 1) if len(before) > 2 else None


def leading_mode(cells: Cells, chosen: Mask, compared: Mask) -> str | None:
    """The mode or type that holds most of the extra defects, where there are several."""
    now, usual = cells.modes.totals(chosen), cells.modes.totals(compared)
    extra = now - usual * cells.inspected[chosen].sum() / cells.inspected[compared].sum()
    if np.count_nonzero(now + usual) < 2 or extra.max() < _MOSTLY * extra.sum():
        return None
    return cells.modes.names[int(extra.argmax())]


def slices_alike(cells: Cells, chosen: Mask, among: Mask, where: Where) -> tuple[Where, ...]:
    """Values of other columns that hold nearly the same units as those `chosen`, `among` some cells."""
    found: list[Where] = []
    for heading, column in cells.columns.items():
        if heading == WEEKDAY or heading in dict(where):
            continue
        shared, all_units = (np.bincount(column.codes, cells.inspected * part) for part in (chosen, among))
        members = np.flatnonzero(shared > all_units / 2)
        either = shared.sum() + (all_units - shared)[members].sum()
        if len(members) <= _MOST_ALIKE and shared[members].sum() >= _ALIKE * either:
            found.append(((heading, tuple(column.names[code] for code in members)),))
    return tuple(found)
