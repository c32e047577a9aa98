"""The one search for problems: in slices, in modes and in the whole line. docs/problem-methods.md explains it."""

from collections.abc import Iterator
from dataclasses import replace
from math import log

import numpy as np

from qcanalysis.changes.counts import Counts
from qcanalysis.changes.inspections import Inspections
from qcanalysis.changes.mix import mix_between
from qcanalysis.changes.sampling import Floats
from qcanalysis.changes.trend import Trend, find_trend
from qcanalysis.problems.blame import follows_line, is_explained, is_mix, is_weekly_mix, with_leading_mode
from qcanalysis.problems.cells import Cells
from qcanalysis.problems.columns import gather_suspects, log_headings
from qcanalysis.problems.comparison import compare
from qcanalysis.problems.local import LocalFindings, search_slices
from qcanalysis.problems.problem import Problem
from qcanalysis.problems.series import as_trials, confirmed_rises, early_alarm
from qcanalysis.problems.weekdays import weekday_pattern

# The evidence for an early alarm on the whole line: about one false alarm a year where there is nothing else to watch.
LINE_ALARM = 4.2
SHARED_ALARM = 6.2  # where slices and modes raise their share of the false alarms too
_ONE_MODE = 0.25  # how likely a rise is to be in some one mode, beside one in all
_ROUGH = 3.0  # how far a mode's quick score may fall short of the evidence
_MOST_TRENDS = 6  # modes that get a change model of their own


def find_problems(inspections: Inspections, trend: Trend) -> tuple[Problem, ...]:
    """Open problems, then those that are over, then standing ones, each by their extra defects.

    `trend` is that of all the inspections, by the file's own period.
    """
    by_weekday, weekdays = weekday_pattern(trend)
    if inspections.has_breakdown:
        problems = _in_parts(inspections, trend, by_weekday, weekdays)
    else:
        problems = _in_series(trend, None, by_weekday, LINE_ALARM) + weekdays
    problems = [_with_dates(problem, trend) for problem in problems]
    return tuple(sorted(problems, key=lambda each: (each.standing or each.long_held, not each.open, -each.extra)))


def _with_dates(problem: Problem, trend: Trend) -> Problem:
    counts = trend.counts
    problem = replace(problem, long_held=problem.open and trend.is_long_ago(problem.settled or problem.start))
    if not counts.dated or problem.is_all_along:
        return problem
    until = None if problem.open else counts.when(problem.stop - 1).date()
    return replace(problem, since=counts.when(problem.start).date(), until=until)


def _in_series(trend: Trend, mode: str | None, relative: Floats, least: float) -> list[Problem]:
    rises, alarm = list(confirmed_rises(trend, mode)), early_alarm(trend, mode, relative, least)
    return [*rises, alarm] if alarm else rises


def _in_parts(inspections: Inspections, trend: Trend, by_weekday: Floats, weekdays: list[Problem]) -> list[Problem]:
    """The narrowest explanation wins: a slice before a mode, and a mode before the whole line."""
    cells = gather_suspects(inspections, trend.counts).with_weekday(trend.counts)
    local = search_slices(cells, trend, *log_headings(inspections))
    alone = not local.plans and len(cells.modes.present) < 2
    relative = local.relative(None)
    line = _in_series(trend, None, by_weekday * relative, LINE_ALARM if alone else SHARED_ALARM)
    modes = [
        problem
        for problem in _in_modes(cells, trend, by_weekday, local)
        if not (is_explained(cells, problem, local.problems) or follows_line(cells, problem, line))
    ]
    unexplained = [problem for problem in line if not is_explained(cells, problem, local.problems + modes)]
    real = [problem for problem in unexplained if not _only_mix(inspections, trend, problem)]
    weekdays = [problem for problem in weekdays if not is_weekly_mix(cells, problem, relative)]
    return local.problems + [with_leading_mode(cells, problem) for problem in modes + real] + weekdays


def _only_mix(inspections: Inspections, trend: Trend, problem: Problem) -> bool:
    """An early alarm has allowed for the mix already."""
    assert problem.usual_periods
    sides = problem.usual_periods, problem.periods
    return not problem.early and mix_between(inspections, *map(trend.usual_in, sides)) is not None


def _in_modes(cells: Cells, trend: Trend, by_weekday: Floats, local: LocalFindings) -> Iterator[Problem]:
    """The few modes whose quick score stands out get the change model."""
    counts, present = trend.counts, cells.modes.present
    if len(present) < 2:
        return
    table, looks = cells.modes_by_period()[present], len(present) / _ONE_MODE
    least = SHARED_ALARM + log(looks)
    scores = _score_modes(table, counts, by_weekday)
    for at in np.argsort(-scores)[: min(_MOST_TRENDS, np.count_nonzero(scores > least - _ROUGH))]:
        mode = cells.modes.names[present[at]]
        own = find_trend(replace(counts, defective=table[at].astype(int)), looks)
        relative = local.relative(mode)
        found = _in_series(own, mode, by_weekday * relative, least)
        yield from (problem for problem in found if not is_mix(problem, counts, relative))


def _score_modes(table: Floats, counts: Counts, by_weekday: Floats) -> Floats:
    """A mode has a story of its own only if both its rate and its part of all the defects moved."""
    totals, each = table.sum(axis=1, keepdims=True), np.arange(len(table))
    rates = compare(table, *as_trials(counts, totals / counts.inspected.sum() * by_weekday), each)
    parts = compare(table, table.sum(axis=0), totals / totals.sum(), each)
    moved, apart = (np.abs(comparison.screen().gain).max(axis=0) for comparison in (rates, parts))
    return np.minimum(moved, apart + _ROUGH / 2)
