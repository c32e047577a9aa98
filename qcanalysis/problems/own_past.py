"""Slices that seldom share a period with the rest, such as products that take turns, against their own past."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from qcanalysis.changes.counts import FEWEST_PERIODS, Counts
from qcanalysis.changes.inspections import Breakdown
from qcanalysis.changes.screen import glance_at
from qcanalysis.changes.trend import find_trend
from qcanalysis.problems.cells import Cells
from qcanalysis.problems.measure import AS_THE_OTHERS
from qcanalysis.problems.problem import Problem, Where
from qcanalysis.problems.series import confirmed_rises
from qcanalysis.problems.shapes import takes_turns

_LEAST_RATIO = 1.6  # with nothing beside it to compare with, one run may differ from another by nearly as much


def rises_in_turns(cells: Cells, counts: Counts, known: Sequence[Problem]) -> list[Problem]:
    """Where the `known` problems have nothing at the same time."""
    found = [problem for problem in known if not (problem.standing or problem.early)]
    accounted_for = len(found)
    for heading in (heading for heading in cells.headings if takes_turns(cells, heading)):
        names = cells.columns[heading].names
        breakdown = Breakdown(heading, names, cells.units[heading].T, cells.table(heading, cells.defective).T)
        for code, name in enumerate(names):
            rises = own_rises(counts, breakdown, code, ((heading, (name,)),))
            found += [problem for problem in rises if not any(map(problem.overlaps, found))]
    return found[accounted_for:]


def own_rises(counts: Counts, breakdown: Breakdown, code: int, where: Where) -> Iterator[Problem]:
    """The rises in one group's own trend that the other groups did not share. `counts` are the whole line's."""
    units, defects = (table[:, code].astype(int) for table in (breakdown.inspected, breakdown.defective))
    ran = np.flatnonzero(units)
    own = replace(counts, inspected=units, defective=defects).take(ran)
    if len(own) < FEWEST_PERIODS or glance_at(own).log_odds < 0:
        return
    still_runs = len(counts) - ran[-1] <= np.diff(ran).max()
    for rise in confirmed_rises(find_trend(own, looks=len(breakdown.names)), None):
        assert rise.usual_periods
        before, during = (range(ran[side.start], ran[side.stop - 1] + 1) for side in (rise.usual_periods, rise.periods))
        ratio = rise.rate / max(rise.usual, 1e-12)
        if ratio > _LEAST_RATIO and _most_others_rose(breakdown, code, before, during) < ratio**AS_THE_OTHERS:
            placed = replace(rise, start=during.start, stop=during.stop, usual_periods=before, standing=False)
            yield replace(placed, where=where, open=rise.open and bool(still_runs))


def _most_others_rose(breakdown: Breakdown, code: int, before: range, during: range) -> float:
    """The largest ratio that their defects allow, against their own earlier rates. It is vast if they hardly ran."""
    (units, later_units), (defects, later_defects) = (
        [np.delete(table[side].sum(axis=0), code) for side in (before, during)]
        for table in (breakdown.inspected, breakdown.defective)
    )
    found, due = later_defects @ (units > 0), later_units @ (defects / np.maximum(units, 1))
    return float((np.sqrt(found) + 1) ** 2 / max(due, 1e-9))
