"""The one search for problems: in slices, in modes and in the whole line. docs/problem-methods.md explains it."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from math import log

import numpy as np

from qcanalysis.changes.counts import Counts
from qcanalysis.changes.inspections import Inspections
from qcanalysis.changes.scatter import Floats
from qcanalysis.changes.trend import Trend, find_trend
from qcanalysis.problems.cells import Cells
from qcanalysis.problems.comparison import compare
from qcanalysis.problems.explain import Model
from qcanalysis.problems.leads import ALARM, Lead
from qcanalysis.problems.measure import dated, leading_mode, measure_lead, slices_alike
from qcanalysis.problems.problem import WEEKDAY, Problem
from qcanalysis.problems.series import as_trials, confirmed_rises, early_alarm, weekday_pattern
from qcanalysis.problems.shapes import is_lasting, plan_slices
from qcanalysis.problems.suspects import gather_suspects
from qcanalysis.reading.records import AttemptLog

LINE_ALARM = 4.3  # the evidence for an early alarm on the whole line, where there is nothing else to watch
_SHARED_ALARM = 1.2  # and how much more where slices or modes can raise false alarms too
_MODE_IN_SLICE = 2.0  # how much more evidence it takes than all the defects of a slice, besides the choice of the mode
_MOST_MODES = 20  # that are searched slice by slice
_MOST_MODE_CELLS = 1_000_000  # over all of those
_MOST_TRENDS = 6  # modes that get a change model of their own
_FEWEST_DEFECTS = 10


def find_problems(
    inspections: Inspections, trend: Trend, headings: Collection[str] | None = None
) -> tuple[Problem, ...]:
    """Open problems, then those that are over, then standing ones, each by their extra defects.

    `trend` is that of all the inspections, by the file's own period. `headings` limits the columns that are searched.
    """
    relative, weekdays = weekday_pattern(trend)
    if inspections.has_breakdown:
        problems = _Search.of(inspections, trend, headings, relative).problems()
    else:
        problems = _series_problems(trend, None, relative, LINE_ALARM)
    problems += [weekdays] if weekdays else []
    problems.sort(key=lambda problem: (problem.standing, not problem.open, -problem.extra))
    return tuple(dated(problem, trend.counts) for problem in problems)


def _series_problems(trend: Trend, mode: str | None, relative: Floats, least: float) -> list[Problem]:
    alarm = early_alarm(trend, mode, relative, least)
    return [*confirmed_rises(trend, mode), *filter(None, [alarm])]


@dataclass(frozen=True, eq=False)
class _Search:
    cells: Cells
    trend: Trend
    relative: Floats  # how each period is expected to differ for its weekday
    operation: str | None
    equipment: tuple[str, ...]

    @classmethod
    def of(
        cls, inspections: Inspections, trend: Trend, headings: Collection[str] | None, relative: Floats
    ) -> "_Search":
        data = inspections.data
        operation, equipment = (data.operation, data.equipment) if isinstance(data, AttemptLog) else (None, ())
        cells = gather_suspects(inspections, trend.counts, headings).with_weekday(trend.counts)
        return cls(cells, trend, relative, operation if operation in cells.columns else None, equipment)

    @property
    def counts(self) -> Counts:
        return self.trend.counts

    def problems(self) -> list[Problem]:
        local = self._in_slices()
        line = _series_problems(self.trend, None, self.relative, LINE_ALARM + _SHARED_ALARM)
        modes = [
            problem
            for problem in self._in_modes()
            if not is_explained(self.cells, problem, local) and not follows_line(self.cells, problem, line)
        ]
        line = [self._narrowed(problem) for problem in line if not is_explained(self.cells, problem, local + modes)]
        return local + modes + line

    def _in_slices(self) -> list[Problem]:
        cells, given = self.cells, [self.operation] if self.operation else []
        model = Model(cells, cells.defective, plan_slices(cells, pairs=True))
        if not model.plans:
            return []
        leads = model.explain([], ALARM)
        leads += model.standing([heading for heading in cells.columns if heading != WEEKDAY], given, leads)
        problems, modes = self._measure(None, leads), self._searched_modes()
        plans, equipment = plan_slices(cells, pairs=False), [name for name in self.equipment if name in cells.columns]
        for mode in modes:
            model, cost = Model(cells, cells.defects_of(mode), plans), log(len(modes)) + _MODE_IN_SLICE
            known = [lead for lead in leads if lead.size > 0]
            own = model.explain(known, ALARM + cost)
            own += model.standing(equipment, given, known + own)
            problems += self._measure(mode, [replace(lead, evidence=lead.evidence - cost) for lead in own])
        return _without_repeats(problems)

    def _measure(self, mode: str | None, leads: Sequence[Lead]) -> list[Problem]:
        found = (measure_lead(self.cells, self.counts, mode, lead, leads, self.operation) for lead in leads)
        return list(filter(None, found))

    def _searched_modes(self) -> list[str]:
        modes = self.cells.modes
        totals = np.bincount(modes.mode, modes.count, len(modes.names))
        if np.count_nonzero(totals) < 2:
            return []
        commonest = np.argsort(-totals)[: min(_MOST_MODES, _MOST_MODE_CELLS // len(self.cells))]
        return [modes.names[code] for code in commonest if totals[code] >= _FEWEST_DEFECTS]

    def _in_modes(self) -> Iterator[Problem]:
        """Every mode gets a quick score, and the few that stand out get the change model."""
        modes, counts = self.cells.modes, self.counts
        places = modes.mode * len(counts) + self.cells.period[modes.cell]
        table = np.bincount(places, modes.count, len(modes.names) * len(counts)).reshape(-1, len(counts))
        present = np.flatnonzero(table.any(axis=1))
        if len(present) < 2:
            return
        rates = table[present].sum(axis=1, keepdims=True) / counts.inspected.sum() * self.relative
        gains = np.abs(compare(table[present], *as_trials(counts, rates), np.arange(len(present))).screen()[0])
        least = LINE_ALARM + _SHARED_ALARM + log(4 * len(present))
        for at in np.argsort(-gains)[:_MOST_TRENDS]:
            if gains[at] > least - 2:
                trend = find_trend(replace(counts, defective=table[present[at]].astype(np.int64)), 4 * len(present))
                yield from _series_problems(trend, modes.names[present[at]], self.relative, least)

    def _narrowed(self, problem: Problem) -> Problem:
        """A rise of the whole line, with its leading mode, and the lot that came and went with it if there is one."""
        cells, before = self.cells, problem.usual_periods
        assert before
        chosen = cells.during(problem.start, problem.stop)
        lots = cells.only([heading for heading in cells.columns if not is_lasting(cells, heading)])
        found = [where for where in slices_alike(lots, chosen, np.ones(len(cells), bool), ()) if len(where[0][1]) == 1]
        problem = replace(problem, mostly=leading_mode(cells, chosen, cells.during(before.start, before.stop)))
        if not found or problem.early:
            return problem
        own = cells.inside(found[0])
        inspected, defective = int(cells.inspected[own].sum()), int(cells.defective[own].sum())
        start, stop = int(cells.period[own].min()), int(cells.period[own].max()) + 1
        sums = {"inspected": inspected, "defective": defective, "extra": defective - problem.usual * inspected}
        return replace(problem, where=found[0], alike=tuple(found[1:]), start=start, stop=stop, passing=True, **sums)


def _without_repeats(problems: list[Problem]) -> list[Problem]:
    """Where a slice rose twice without a fall between, the later rise is the news."""
    return [
        problem
        for problem in problems
        if problem.standing
        or not any(
            (other.where, other.mode) == (problem.where, problem.mode)
            and problem.start < other.start < problem.stop <= other.stop
            for other in problems
        )
    ]


def _overlap(problem: Problem, other: Problem) -> bool:
    return problem.start < other.stop and other.start < problem.stop


def _rise(cells: Cells, problem: Problem, defects: Floats, units: Floats) -> tuple[float, float]:
    """The log of a rate's rise with a problem, and its standard error."""
    assert problem.usual_periods
    sides = (
        cells.during(problem.start, problem.stop),
        cells.during(problem.usual_periods.start, problem.usual_periods.stop),
    )
    found, inspected = (np.array([values[side].sum() for side in sides]) for values in (defects, units))
    if not inspected.all():
        return 0.0, np.inf
    now, before = (found + 0.5) / inspected
    return log(now / before), float(np.sqrt((1 / (found + 0.5)).sum()))


def is_explained(cells: Cells, problem: Problem, narrower: Sequence[Problem]) -> bool:
    """Whether less than half of a rise is left without the narrower problems of the same time."""
    defects, units = cells.defects_of(problem.mode), cells.inspected
    causes = [other for other in narrower if not other.standing and _overlap(problem, other)]
    left, left_units = defects, units
    for cause in causes:
        inside = cells.inside(cause.where)
        if cause.mode in (None, problem.mode):
            left, left_units = left * ~inside, left_units * ~inside
        elif problem.mode is None:
            left = np.maximum(left - cells.defects_of(cause.mode) * inside, 0)
    if left is defects:
        return False
    rise, error = _rise(cells, problem, left, left_units)
    return rise < max(_rise(cells, problem, defects, units)[0] / 2, 2.5 * error)


def follows_line(cells: Cells, problem: Problem, line: Sequence[Problem]) -> bool:
    """Whether a mode rose only as the others did, in a rise of the whole line."""
    if not any(_overlap(problem, other) for other in line):
        return False
    defects = cells.defects_of(problem.mode)
    own, others = (_rise(cells, problem, values, cells.inspected)[0] for values in (defects, cells.defective - defects))
    return others > own / 2.5
