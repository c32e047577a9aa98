"""The search for problems."""

from qcanalysis.changes.inspections import Inspections
from qcanalysis.changes.trend import Trend
from qcanalysis.problems.problem import Problem


def find_problems(inspections: Inspections, trend: Trend) -> tuple[Problem, ...]:
    """The most urgent first. `trend` is that of all the inspections, by the file's own period."""
    if not (trend.changes and trend.changes[-1].rises):
        return ()
    change, counts = trend.changes[-1], trend.counts
    late, since = counts.take(slice(change.onset, None)), counts.when(change.onset).date() if counts.dated else None
    inspected, defective, usual = int(late.inspected.sum()), int(late.defective.sum()), change.before.value
    extra = defective - usual * inspected
    return (Problem((), None, change.onset, len(counts), since, None, inspected, defective, usual, extra, True),)
