"""What a fix or a cost is about: all the defects, one problem's slice, or one mode or type."""

from dataclasses import replace
from typing import NamedTuple

from qcanalysis.changes.counts import Counts
from qcanalysis.defects.results import DefectResults
from qcanalysis.present.section import Stamp
from qcanalysis.problems.naming import name_slice
from qcanalysis.problems.problem import WEEKDAY, Problem, Where
from qcanalysis.problems.slices import count_slice
from qcanalysis.reading.records import DailyCounts

MOST_MODES = 200  # on offer, the commonest


class Subject(NamedTuple):
    where: Where = ()
    mode: str | None = None

    @property
    def name(self) -> str:
        """Empty for all the defects."""
        return " at ".join(filter(None, [self.mode, name_slice(self.where)]))

    def mark(self, stamp: Stamp) -> Stamp:
        return replace(stamp, filters=(*stamp.filters, self.name)) if self.name else stamp


EVERYTHING = Subject()


def subject_of(problem: Problem) -> Subject:
    return Subject(problem.where, problem.mode)


def headline_subject(results: DefectResults) -> Subject:
    situation = results.situation
    return subject_of(situation.problem) if situation.problem and situation.is_local else EVERYTHING


def list_subjects(results: DefectResults) -> tuple[Subject, ...]:
    """The headline's first."""
    totals = results.inspections.defects_by_type()
    modes = sorted(filter(totals.get, totals), key=lambda mode: -totals[mode])[:MOST_MODES]
    subjects = [headline_subject(results), EVERYTHING, *map(subject_of, results.problems)]
    if len(modes) > 1:
        subjects += [Subject(mode=mode) for mode in modes]
    return tuple(dict.fromkeys(subjects))


def count_subject(results: DefectResults, subject: Subject) -> Counts | None:
    """None where the data on show have no such rows."""
    if subject == EVERYTHING:
        return results.trend.counts
    data = results.inspections.data
    headings = {*data.attributes, WEEKDAY} if results.trend.counts.dated else {*data.attributes}
    modes = data.defect_types if isinstance(data, DailyCounts) else data.mode.names
    if subject.mode not in (None, *modes) or not headings.issuperset(dict(subject.where)):
        return None
    return count_slice(results.inspections, subject.where, subject.mode) or None
