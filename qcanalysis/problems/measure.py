"""A lead as a problem, in plain sums that a calculator confirms."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from qcanalysis.changes.counts import Counts
from qcanalysis.changes.sampling import Floats
from qcanalysis.changes.trend import Trend
from qcanalysis.problems.alike import slices_alike
from qcanalysis.problems.cells import Cells, Indices, Mask
from qcanalysis.problems.leads import NEAR, SURE, Lead
from qcanalysis.problems.problem import LEAST_RATIO, Problem, Where
from qcanalysis.problems.series import YOUNG
from qcanalysis.problems.shapes import is_lasting

_PAUSE = 4  # periods for which a machine or a product may stand still and its problem stay open
AS_THE_OTHERS = 0.4  # of a mode's or a group's rise, on the log scale, that the others rose too
_ALONE = 0.25  # of a lot's units: with less than this beside it, it is compared with what ran before it
_MENDED = 0.65  # of its earlier rate, under which a fall makes the time before it a problem
_MOSTLY = 0.6
_SHORTEST_PAST = 3  # periods, to give a usual rate
_SETTLED = 14  # periods at the whole line's present level, to give one from those alone


def fewest_periods(counts: Counts) -> int:
    """Of a confirmed problem. Anything shorter is an early alarm while it lasts, and a one-off afterwards."""
    return 2 if counts.is_coarse else 3


def dated(problem: Problem, counts: Counts) -> Problem:
    if not counts.dated or (problem.standing and not problem.usual_periods):
        return problem
    until = None if problem.open else counts.when(problem.stop - 1).date()
    return replace(problem, since=counts.when(problem.start).date(), until=until)


def measure_lead(
    cells: Cells, trend: Trend, mode: str | None, lead: Lead, others: Sequence[Lead], within: Sequence[str]
) -> Problem | None:
    """None where the lead is no problem: a fall, a one-off, or a difference that the plain rates do not show.

    The rest is taken `within` the slice's own values of some columns, as a station is compared within its operation.
    """
    if not (problem := _place_in_time(cells, trend.counts, _unless_still_high(cells, mode, lead))):
        return None
    during, defects = cells.during(problem.start, problem.stop), cells.defects_of(mode)
    chosen, first = cells.inside(lead.where) & during, _start_of_past(trend, problem, others)
    compared, before = _usual_cells(cells, lead, first, problem, within)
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
        alike=slices_alike(cells, lead.where, during),
    )


def _unless_still_high(cells: Cells, mode: str | None, lead: Lead) -> Lead:
    """A spike in all the rest ends a slice's lead over them, but not its problem."""
    if not (lead.has_past and 0 < cells.periods - lead.stop <= _PAUSE):
        return lead
    inside = cells.inside(lead.where)
    sides = inside & cells.during(lead.stop, cells.periods), inside & cells.during(lead.start, lead.stop)
    fall = -log_ratio(cells.defects_of(mode), cells.inspected, *sides)[0]
    return replace(lead, stop=cells.periods) if fall < np.log(LEAST_RATIO) else lead


def _place_in_time(cells: Cells, counts: Counts, lead: Lead) -> Problem | None:
    """The problem without its figures."""
    ran = _ran(cells, lead.where)
    own = ran[(ran >= lead.start) & (ran < lead.stop)].tolist()
    if lead.size < np.log(LEAST_RATIO) or not lead.moved or lead.ordinary or not own:
        return None
    is_open = bool(own[-1] == ran[-1] and _still_runs(cells, lead.where, ran))
    early = bool(lead.evidence < SURE) or (lead.has_past and len(own) < fewest_periods(counts))
    standing = not lead.is_event
    if early and (standing or not is_open or len(own) > min(YOUNG, len(ran) - _SHORTEST_PAST * lead.has_past)):
        return None
    start, stop = (0, cells.periods) if standing else (own[0], own[-1] + 1)
    stopped = bool(own[-1] == ran[-1] and not (is_open or standing))
    return Problem(
        where=lead.where,
        mode=None,
        start=start,
        stop=stop,
        inspected=0,
        defective=0,
        usual=0,
        open=is_open,
        standing=standing,
        early=early,
        passing=lead.passing,
        stopped=stopped,
    )


def as_rises(cells: Cells, defects: Floats, leads: Sequence[Lead]) -> list[Lead]:
    """A slice that fell from above the rest was a problem until then, and is one again if it went back up."""
    found = []
    for lead in leads:
        fell = lead.has_past and lead.moved and lead.size < np.log(_MENDED) and lead.evidence > SURE
        fell = fell and lead.stop - lead.start >= _SHORTEST_PAST
        inside, highs = cells.inside(lead.where), []
        for start, stop in ((0, lead.start), (lead.stop, cells.periods)) * bool(fell):
            own, rest = (part & cells.during(start, stop) for part in (inside, ~inside))
            if own.any() and rest.any() and _rate(cells, defects, own) > LEAST_RATIO * _rate(cells, defects, rest):
                highs.append(replace(lead, start=start, stop=stop, size=-lead.size))
        found += highs or [lead]
    return found


def rose_with_others(cells: Cells, defects: Floats, chosen: Mask, compared: Mask) -> bool:
    """Whether a mode is up only as the other modes are, so that it says nothing of its own."""
    parts = defects, np.maximum(cells.defective - defects, 0)
    own, others = (log_ratio(part, cells.inspected, chosen, compared)[0] for part in parts)
    return bool(others > AS_THE_OTHERS * own)


def log_ratio(defects: Floats, units: Floats, chosen: Mask, compared: Mask) -> tuple[float, float]:
    """The log of one rate over another, and its standard error."""
    found, inspected = (np.array([values @ chosen, values @ compared]) for values in (defects, units))
    if not inspected.all():
        return 0.0, np.inf
    rate, usual = (found + 0.5) / inspected
    return float(np.log(rate / usual)), float(np.sqrt((1 / (found + 0.5)).sum()))


def _within_larger(cells: Cells, chosen: Mask, lead: Lead, others: Sequence[Lead]) -> bool:
    """Whether a lead is only the worst part of a larger fault in another slice, which no fault strikes evenly."""
    faults = [other for other in others if other.is_event and other.moved and other.where != lead.where]
    larger = [other for other in faults if other.size > lead.size and other.evidence > max(lead.evidence, SURE)]
    # How a new product does on each machine is not known yet, so an early alarm must stand well clear of one.
    parts = [_MOSTLY / 2 if other.passing and lead.evidence < SURE else _MOSTLY for other in larger]
    shared = [cells.inspected @ (chosen & cells.inside(o.where) & cells.during(o.start, o.stop)) for o in larger]
    return bool((np.array(shared) > np.array(parts) * (cells.inspected @ chosen)).any())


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


def _start_of_past(trend: Trend, problem: Problem, others: Sequence[Lead]) -> int:
    """A slice's usual rate dates from its own last step, or the whole line's if that came well before the problem."""
    own = [edge for other in others if other.where == problem.where for edge in (other.start, other.stop)]
    line = [change.settled for change in trend.changes if change.latest <= problem.start - _SETTLED]
    return max((edge for edge in own + line if edge <= problem.start - _SHORTEST_PAST), default=0)


def _usual_cells(
    cells: Cells, lead: Lead, first: int, problem: Problem, within: Sequence[str]
) -> tuple[Mask, range | None]:
    """What a problem is compared with, from period `first` on, and the periods of that unless they are its own."""
    inside, rest = cells.inside(lead.where), _rest(cells, lead.where, within)
    during, start, ran = cells.during(problem.start, problem.stop), problem.start, _ran(cells, lead.where)
    past = ran[(ran < start) & (ran >= first)]
    if lead.has_past and len(past) >= _SHORTEST_PAST:
        return inside & cells.during(past[0], start), range(int(past[0]), int(past[-1]) + 1)
    if lead.passing and start and cells.inspected @ (rest & during) < _ALONE * (cells.inspected @ inside):
        return rest & cells.during(start - NEAR, start), range(max(start - NEAR, 0), start)
    return rest & during, None


def _ran(cells: Cells, where: Where) -> Indices:
    """The periods in which a slice had units."""
    return np.flatnonzero(cells.by_period(cells.inspected * cells.inside(where)))


def leading_mode(cells: Cells, chosen: Mask, compared: Mask) -> str | None:
    """The mode or type that holds most of the extra defects, where there are several."""
    now, usual = cells.modes.totals(chosen), cells.modes.totals(compared)
    extra = now - usual * cells.inspected[chosen].sum() / cells.inspected[compared].sum()
    if np.count_nonzero(now + usual) < 2 or extra.max() < _MOSTLY * extra.sum():
        return None
    return cells.modes.names[int(extra.argmax())]
