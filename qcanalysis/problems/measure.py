"""A lead as a problem, in plain sums that a calculator confirms."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import log
from typing import NamedTuple

import numpy as np

from qcanalysis.changes.inspections import longest_pauses
from qcanalysis.changes.sampling import Floats
from qcanalysis.changes.trend import Trend
from qcanalysis.problems.alike import slices_alike
from qcanalysis.problems.blame import MOSTLY, leading_mode, log_ratio, rose_with_others
from qcanalysis.problems.cells import Cells, Indices, Mask
from qcanalysis.problems.leads import NEARBY, SURE, Lead
from qcanalysis.problems.problem import LEAST_RATIO, Problem, Where
from qcanalysis.problems.series import LONGEST_ALARM

_PAUSE = 4  # periods for which a machine or a product may stand still and its problem stay open
_ALONE = 0.25  # of a lot's units: with less than this beside it, it is compared with what ran before it
_MENDED = 0.65  # of its earlier rate, under which a fall makes the time before it a problem
_SHORTEST_PAST = 3  # periods, to give a usual rate
_SETTLED = 14  # periods at the whole line's present level, to give one from those alone


class _Timing(NamedTuple):
    start: int
    stop: int
    open: bool
    early: bool
    stopped: bool


@dataclass(frozen=True, eq=False)
class Measurer:
    """Measures the leads of one mode, or of all the defects."""

    cells: Cells
    trend: Trend  # of the whole line
    mode: str | None
    leads: Sequence[Lead]
    within: Sequence[str]  # the rest shares a slice's values of these columns, as a station's shares its operation

    @cached_property
    def defects(self) -> Floats:
        return self.cells.defects_of(self.mode)

    def measure_all(self) -> dict[Lead, Problem]:
        """Without the leads that are no problem: a fall, a one-off, or a difference that plain rates do not show."""
        rises = [lead for lead in self.leads if lead.where and lead.is_real and lead.size >= log(LEAST_RATIO)]
        measured = {lead: self._measure(self._unless_still_high(self._unless_waiting(lead))) for lead in rises}
        return {lead: problem for lead, problem in measured.items() if problem}

    def _measure(self, lead: Lead) -> Problem | None:
        cells, defects, timing = self.cells, self.defects, self._timing(lead)
        if timing is None:
            return None
        during = cells.during(timing.start, timing.stop)
        chosen, (compared, usual_periods) = cells.inside(lead.where) & during, self._usual_cells(lead, timing)
        if not compared.any() or cells.rate(defects, chosen) <= cells.rate(defects, compared) * LEAST_RATIO:
            return None
        if self._is_part_of_larger(lead, chosen) or (self.mode and rose_with_others(cells, defects, chosen, compared)):
            return None
        if lead.has_past and usual_periods and self._rest_rose_as_far(lead, during, usual_periods):
            return None
        return Problem(
            **timing._asdict(),
            where=lead.where,
            mode=self.mode,
            settled=lead.settled,
            mostly=None if self.mode else leading_mode(cells, chosen, compared),
            alike=slices_alike(cells, lead.where, during),
            inspected=int(cells.inspected[chosen].sum()),
            defective=int(defects[chosen].sum()),
            usual=cells.rate(defects, compared),
            usual_periods=usual_periods,
            standing=not lead.is_event,
            passing=lead.passing,
        )

    def _unless_waiting(self, lead: Lead) -> Lead:
        """Where products run in campaigns, one that was absent no longer than others pause did not come or go."""
        if not lead.passing or len(lead.where) > 1:
            return lead
        ran = self.cells.units[lead.headings[0]] > 0
        pauses = longest_pauses(ran[ran.any(axis=1)])
        in_campaigns = np.median(pauses) > _PAUSE
        is_new, is_gone = lead.start > pauses.max(), self.cells.periods - lead.stop > pauses.max()
        return replace(lead, passing=False) if in_campaigns and not (is_new or is_gone) else lead

    def _unless_still_high(self, lead: Lead) -> Lead:
        """A spike in all the rest ends a slice's lead over them, but not its problem."""
        cells = self.cells
        if not (lead.has_past and 0 < cells.periods - lead.stop <= _PAUSE):
            return lead
        since = cells.inside(lead.where) & cells.during(lead.stop, cells.periods)
        fall, _ = log_ratio(self.defects, cells.inspected, lead.covers(cells), since)
        return replace(lead, stop=cells.periods) if fall < log(LEAST_RATIO) else lead

    def _timing(self, lead: Lead) -> _Timing | None:
        """None where the lead is too weak or too short to be confirmed, and cannot be an early alarm either."""
        ran = self.cells.ran(lead.where)
        own = ran[(ran >= lead.start) & (ran < lead.stop)].tolist()
        if not own:
            return None
        to_its_last = own[-1] == int(ran[-1])
        is_open = to_its_last and self._still_runs(lead.where, ran)
        fewest_periods = 2 if self.trend.counts.is_coarse else 3
        early = bool(lead.evidence < SURE) or (lead.has_past and len(own) < fewest_periods)
        lacks_past = lead.has_past and len(ran) - len(own) < _SHORTEST_PAST
        if early and not (lead.is_event and is_open and len(own) <= LONGEST_ALARM and not lacks_past):
            return None
        if not lead.is_event:
            return _Timing(start=0, stop=self.cells.periods, open=is_open, early=False, stopped=False)
        return _Timing(start=own[0], stop=own[-1] + 1, open=is_open, early=early, stopped=to_its_last and not is_open)

    def _still_runs(self, where: Where, ran: Indices) -> bool:
        """Whether a slice has been absent no longer than before. A machine or a product may pause; a lot runs out."""
        may_pause = all(heading in self.cells.lasting_headings for heading, _ in where)
        longest_absence = max(np.diff(ran).max(initial=1) - 1, _PAUSE if may_pause else 0)
        return bool(self.cells.periods - 1 - ran[-1] <= longest_absence)

    def _usual_cells(self, lead: Lead, timing: _Timing) -> tuple[Mask, range | None]:
        """What a problem is compared with, and the periods of that unless they are its own."""
        cells, start = self.cells, timing.start
        inside, ran = cells.inside(lead.where), cells.ran(lead.where)
        past = ran[(ran < start) & (ran >= self._start_of_past(lead.where, start))]
        if lead.has_past and len(past) >= _SHORTEST_PAST:
            return inside & cells.during(past[0], start), range(int(past[0]), int(past[-1]) + 1)
        rest = self._rest(lead)
        beside = rest & cells.during(start, timing.stop)
        if lead.passing and start and cells.inspected @ beside < _ALONE * (cells.inspected @ inside):
            before = range(max(start - NEARBY, 0), start)
            return rest & cells.during(before.start, before.stop), before
        return beside, None

    def _rest(self, lead: Lead) -> Mask:
        inside = self.cells.inside(lead.where)
        rest = ~inside
        for codes in (self.cells.columns[heading].codes for heading in self.within if heading not in lead.headings):
            rest &= np.isin(codes, np.unique(codes[inside]))
        return rest

    def _rest_rose_as_far(self, lead: Lead, during: Mask, usual_periods: range) -> bool:
        """A common cause may add the same defects to every unit. By ratio, the best machine then rises most."""
        cells, before = self.cells, self.cells.during(usual_periods.start, usual_periods.stop)
        rest = self._rest(lead)
        for other in (other for other in self.leads if other.where and other.is_event and other.size > 0):
            rest &= ~cells.inside(other.where)
        if not ((rest & before).any() and (rest & during).any()):
            return False
        inside = cells.inside(lead.where)
        own_rise = cells.rate(self.defects, inside & during) - cells.rate(self.defects, inside & before)
        now, usual = cells.rate(self.defects, rest & during), cells.rate(self.defects, rest & before)
        line_rose = any(
            change.rises and change.earliest - _PAUSE <= lead.start <= change.latest + _PAUSE
            for change in self.trend.changes
        )
        return (line_rose or now > LEAST_RATIO * usual) and now - usual > MOSTLY * own_rise

    def _start_of_past(self, where: Where, start: int) -> int:
        """A slice's usual rate dates from its own last step, or the whole line's if that came well before `start`."""
        own = [edge for lead in self.leads if lead.where == where for edge in (lead.start, lead.stop)]
        line = [change.settled for change in self.trend.changes if change.latest <= start - _SETTLED]
        return max((edge for edge in own + line if edge <= start - _SHORTEST_PAST), default=0)

    def _is_part_of_larger(self, lead: Lead, chosen: Mask) -> bool:
        """Whether a lead is only the worst part of a larger fault in another slice, since no fault strikes evenly."""
        units = self.cells.inspected * chosen
        for other in self.leads:
            is_fault = other.where not in ((), lead.where) and other.is_event and other.moved
            if is_fault and other.size > lead.size and other.evidence > max(lead.evidence, SURE):
                # How a new product does on each machine is not known yet, so an early alarm must stand well clear.
                enough = MOSTLY / 2 if other.passing and lead.evidence < SURE else MOSTLY
                if units @ other.covers(self.cells) > enough * units.sum():
                    return True
        return False


def as_rises(cells: Cells, defects: Floats, leads: Sequence[Lead]) -> list[Lead]:
    """A slice that fell from above the rest was a problem until then, and is one again if it went back up."""
    return [each for lead in leads for each in list(_highs_around(cells, defects, lead)) or [lead]]


def _highs_around(cells: Cells, defects: Floats, lead: Lead) -> Iterator[Lead]:
    fell = lead.has_past and lead.moved and lead.size < log(_MENDED) and lead.evidence > SURE
    if not fell or lead.stop - lead.start < _SHORTEST_PAST:
        return
    inside = cells.inside(lead.where)
    for start, stop in (0, lead.start), (lead.stop, cells.periods):
        own, rest = inside & cells.during(start, stop), ~inside & cells.during(start, stop)
        if own.any() and rest.any() and cells.rate(defects, own) > LEAST_RATIO * cells.rate(defects, rest):
            yield replace(lead, start=start, stop=stop, size=-lead.size)
