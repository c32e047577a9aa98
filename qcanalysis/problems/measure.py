"""A lead as a problem, in plain sums that a calculator confirms."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from qcanalysis.changes.counts import Counts
from qcanalysis.changes.sampling import Floats
from qcanalysis.problems.cells import Cells, Indices, Mask
from qcanalysis.problems.leads import NEAR, SURE, Lead
from qcanalysis.problems.problem import LEAST_RATIO, Problem, Where
from qcanalysis.problems.series import YOUNG
from qcanalysis.problems.shapes import is_lasting

_PAUSE = 4  # periods
_AS_THE_OTHERS = 0.4  # of a mode's rise, on the log scale
_ALONE = 0.25  # of a lot's units: with less than this beside it, it is compared with what ran before it
_MOSTLY = 0.6  # of the extra defects
_ALIKE = 0.85  # of the units in either of two slices, that are in both
_MOST_ALIKE = 3  # values


def fewest_periods(counts: Counts) -> int:
    """Of a confirmed problem. Anything shorter is an early alarm while it lasts, and a one-off afterwards."""
    return 2 if counts.is_coarse else 3


def dated(problem: Problem, counts: Counts) -> Problem:
    if not counts.dated or (problem.standing and not problem.usual_periods):
        return problem
    until = None if problem.open else counts.when(problem.stop - 1).date()
    return replace(problem, since=counts.when(problem.start).date(), until=until)


def measure_lead(
    cells: Cells, counts: Counts, mode: str | None, lead: Lead, others: Sequence[Lead], within: Sequence[str]
) -> Problem | None:
    """None where the lead is no problem: a fall, a one-off, or a difference that the plain rates do not show.

    The rest is taken `within` the slice's own values of some columns, as a station is compared within its operation.
    """
    inside, defects = cells.inside(lead.where), cells.defects_of(mode)
    ran = np.flatnonzero(cells.by_period(cells.inspected * inside))
    if not (problem := _place_in_time(cells, counts, lead, ran)):
        return None
    during = cells.during(problem.start, problem.stop)
    chosen, rest = inside & during, _rest(cells, lead.where, within)
    before = _usual_periods(lead, others, ran, problem.start)
    compared = inside & cells.during(before.start, before.stop) if before else rest & during
    if lead.passing and problem.start and cells.inspected @ compared < _ALONE * (cells.inspected @ chosen):
        before = range(max(problem.start - NEAR, 0), problem.start)
        compared = rest & cells.during(before.start, before.stop)
    if not compared.any() or _rate(cells, defects, chosen) <= _rate(cells, defects, compared) * LEAST_RATIO:
        return None
    if _within_larger(cells, chosen, lead, others) or (mode and rose_with_others(cells, defects, chosen, compared)):
        return None
    return replace(
        problem,
        mode=mode,
        inspected=int(cells.inspected[chosen].sum()),
        defective=int(defects[chosen].sum()),
        usual=_rate(cells, defects, compared),
        usual_periods=before,
        mostly=None if mode else leading_mode(cells, chosen, compared),
        alike=slices_alike(cells, chosen, during, lead.where) + _narrower_alike(cells, chosen, inside, lead.where),
    )


def _place_in_time(cells: Cells, counts: Counts, lead: Lead, ran: Indices) -> Problem | None:
    """The problem without its figures. `ran` are the periods in which the slice had units."""
    own = ran[(ran >= lead.start) & (ran < lead.stop)].tolist()
    if lead.size < np.log(LEAST_RATIO) or not lead.moved or lead.ordinary or not own:
        return None
    is_open = bool(own[-1] == ran[-1] and _still_runs(cells, lead.where, ran))
    early = bool(lead.evidence < SURE) or (lead.has_past and len(own) < fewest_periods(counts))
    standing = not lead.is_event
    if early and (standing or not is_open or len(own) > min(YOUNG, len(ran) - 3 * lead.has_past)):
        return None
    start, stop = (0, cells.periods) if standing else (own[0], own[-1] + 1)
    return Problem(lead.where, None, start, stop, 0, 0, 0, is_open, standing, early, lead.passing)


def as_rises(cells: Cells, defects: Floats, leads: Sequence[Lead]) -> list[Lead]:
    """A slice that fell from above the rest was a problem until then, and is one again if it went back up."""
    found = []
    for lead in leads:
        fell = lead.has_past and lead.moved and lead.size < 0 and lead.evidence > SURE and lead.stop - lead.start > 2
        inside, highs = cells.inside(lead.where), []
        for start, stop in ((0, lead.start), (lead.stop, cells.periods)) * bool(fell):
            own, rest = (part & cells.during(start, stop) for part in (inside, ~inside))
            if own.any() and rest.any() and _rate(cells, defects, own) > LEAST_RATIO * _rate(cells, defects, rest):
                highs.append(replace(lead, start=start, stop=stop, size=-lead.size))
        found += highs or [lead]
    return found


def rose_with_others(cells: Cells, defects: Floats, chosen: Mask, compared: Mask) -> bool:
    """Whether a mode is up only as the other modes are, so that it says nothing of its own."""
    own, others = (
        np.log(
            (part[chosen].sum() + 0.5)
            / (part[compared].sum() + 0.5)
            * (cells.inspected @ compared)
            / (cells.inspected @ chosen)
        )
        for part in (defects, np.maximum(cells.defective - defects, 0))
    )
    return bool(others > _AS_THE_OTHERS * own)


def _within_larger(cells: Cells, chosen: Mask, lead: Lead, others: Sequence[Lead]) -> bool:
    """Whether a lead is only the worst part of a larger fault in another slice, which no fault strikes evenly."""
    larger = [
        other
        for other in others
        if other.size > lead.size
        and other.where != lead.where
        and other.is_event
        and other.evidence > max(lead.evidence, SURE)
        and other.moved
    ]
    covered = (cells.inside(other.where) & cells.during(other.start, other.stop) for other in larger)
    return any(cells.inspected @ (chosen & each) > _MOSTLY * (cells.inspected @ chosen) for each in covered)


def _rate(cells: Cells, defects: Floats, chosen: Mask) -> float:
    return float(defects[chosen].sum() / cells.inspected[chosen].sum())


def _still_runs(cells: Cells, where: Where, ran: Indices) -> bool:
    """Whether a slice has been absent no longer than before. A machine or a product may pause; a lot runs out."""
    pause = _PAUSE * all(is_lasting(cells, heading) for heading, _ in where)
    return bool(cells.periods - 1 - ran[-1] <= max(np.diff(ran).max(initial=1) - 1, pause))


def _rest(cells: Cells, where: Where, within: Sequence[str]) -> Mask:
    inside = cells.inside(where)
    rest = ~inside
    for codes in (cells.columns[heading].codes for heading in within if heading not in dict(where)):
        rest &= np.isin(codes, np.unique(codes[inside]))
    return rest


def _usual_periods(lead: Lead, others: Sequence[Lead], ran: Indices, start: int) -> range | None:
    """The slice's own time before, back to its last other step. None where it was bad from the first."""
    if not lead.has_past:
        return None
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
    for heading in (heading for heading in cells.headings if heading not in dict(where)):
        column = cells.columns[heading]
        shared, all_units = (np.bincount(column.codes, cells.inspected * part) for part in (chosen, among))
        members = np.flatnonzero(shared > all_units / 2)
        either = shared.sum() + (all_units - shared)[members].sum()
        few = len(members) <= min(_MOST_ALIKE, np.count_nonzero(cells.units[heading].any(axis=1)) - 1)
        if few and shared[members].sum() >= _ALIKE * either:
            found.append(((heading, tuple(column.names[code] for code in members)),))
    return tuple(found)


def _narrower_alike(cells: Cells, chosen: Mask, inside: Mask, where: Where) -> tuple[Where, ...]:
    """A machine that ran one product while it was bad, and others the rest of the time, may be bad only at that."""
    found: list[Where] = []
    for heading in (heading for heading in cells.headings if len(where) == 1 and heading not in dict(where)):
        column = cells.columns[heading]
        during, ever = (np.bincount(column.codes, cells.inspected * part) for part in (chosen, inside))
        code = int(during.argmax())
        if during[code] >= _ALIKE * during.sum() and ever[code] < _ALIKE * ever.sum() and is_lasting(cells, heading):
            found.append((*where, (heading, (column.names[code],))))
    return tuple(found)
