"""Files and options to results."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeAlias, get_args

import numpy as np
import pandas as pd

from qcanalysis.changes.counts import PERIODS, Period
from qcanalysis.changes.inspections import gather_inspections
from qcanalysis.datasets import (
    Data,
    applied_filters,
    chosen_rows,
    datasets_of,
    defect_data,
    period_choices,
    retest_data,
)
from qcanalysis.defects.models.groups import Group, break_down, count_groups
from qcanalysis.defects.plain_values import defects_to_dict, situation_to_dict
from qcanalysis.defects.results import DefectResults, LeadUp, measure_defects
from qcanalysis.defects.situation import classify
from qcanalysis.estimates import Counted
from qcanalysis.present import words
from qcanalysis.present.section import Stamp
from qcanalysis.problems.problem import WEEKDAY
from qcanalysis.reading.errors import InputError
from qcanalysis.reading.parallel import side_by_side
from qcanalysis.reading.read import read_sources
from qcanalysis.reading.records import AttemptLog, DailyCounts, Records
from qcanalysis.reading.source import Overlap, ReadOptions, RowKind, Source
from qcanalysis.retest.models.problems import Search
from qcanalysis.retest.results import (
    ALL_MODES,
    NO_ANSWERS,
    RepairAnswers,
    RetestResults,
    measure_groups,
    measure_retests,
    require_modes,
)
from qcanalysis.selection import Selection, find_attribute, has_attribute

Input: TypeAlias = str | os.PathLike[str] | bytes | pd.DataFrame
LONGEST_STRETCH = 31  # days: chosen dates up to a month cannot be their own yardstick, as all of them may be bad


@dataclass(frozen=True)
class View:
    """What the user chose to look at, once the files are read."""

    selection: Selection = field(default_factory=Selection)
    period: Period | None = None
    max_attempts: int | None = None
    by: str | None = None
    sample: bool = False
    line: str = ""  # the name of the saved line that the files belong to
    repairs: RepairAnswers = NO_ANSWERS


@dataclass(frozen=True, eq=False)
class Analysis:
    records: Records
    view: View
    defects: DefectResults | None
    retests: RetestResults | None

    def to_dict(self) -> dict[str, Any]:
        """The results as plain JSON values."""
        records, rows, defects = self.records, self.records.rows, self.defects
        return {
            "kind": "log" if records.log else "daily" if records.daily else "summary",
            "rows": {"read": rows.read, "used": rows.used, "set_aside": dict(rows.set_aside)},
            "defects": defects and defects_to_dict(defects) | self._defect_groups(),
            "retest": self.retests and self.retests.to_dict() | self._retest_groups(),
        }

    def _defect_groups(self) -> dict[str, Any]:
        defects, by = self.defects, self.view.by
        if not (defects and by and has_attribute(defects.inspections.data.attributes, by)):
            return {}
        groups, drawn = analyze_groups(defects, by), {}
        if self.view.period and defects.drawn.period != defects.trend.counts.period:
            column = find_attribute(defects.inspections.data.attributes, by)
            drawn = count_groups(defects.inspections.by_period(self.view.period), column)
        return {
            "groups": {
                group.name: situation_to_dict(classify(group.trend), drawn.get(group.name, group.trend.counts))
                for group in groups
            }
        }

    def _retest_groups(self) -> dict[str, Any]:
        data, by = retest_data(self.records), self.view.by
        if not (data and self.retests and by and has_attribute(data.attributes, by)):
            return {}
        labels, keep = find_attribute(data.attributes, by), chosen_rows(data, self.view.selection)
        codes = labels.codes[data.starts[:-1]] if isinstance(data, AttemptLog) else labels.codes
        if keep is not None:
            codes = np.where(keep, codes, -1)
        present = np.unique(codes[codes >= 0])
        groups = measure_groups(data, (codes == code for code in present), self.view.max_attempts, self.view.repairs)
        return {"groups": {labels.names[code]: group.to_dict() for code, group in zip(present, groups, strict=True)}}


def analyze(
    source: Input | Iterable[Input],
    *,
    columns: Mapping[str, str | int] | None = None,
    pass_values: object = (),
    sample_size: int | None = None,
    max_attempts: int | None = None,
    repaired_modes: Iterable[str] | None = None,
    day_first: bool | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    where: Mapping[str, object] | None = None,
    by: str | None = None,
    period: Period | None = None,
    rate_in_percent: bool | None = None,
    counts: Counted | None = None,
    overlap: Overlap | None = None,
    blank_is_zero: bool | None = None,
    count_rows: Mapping[RowKind, bool] | None = None,
) -> Analysis:
    """Runs the dashboard's analysis on a path, bytes, a DataFrame, or a list of them.

    Raises InputError for input that is unusable or needs a decision. The options are listed in docs/interface.md.
    """
    if period not in (None, *PERIODS):
        raise InputError(f'The period is "{period}", but it must be hour, day, week or month.')
    if overlap not in (None, *get_args(Overlap)):
        raise InputError(f'The overlap is "{overlap}", but it must be replace or add.')
    roles, row_kinds = tuple((columns or {}).items()), tuple((count_rows or {}).items())
    options = ReadOptions(roles, _texts(pass_values), sample_size, day_first, sheet, encoding, rate_in_percent, counts)
    selection = Selection(tuple((heading, _texts(values)) for heading, values in (where or {}).items()))
    options = replace(options, overlap=overlap, blank_is_zero=blank_is_zero, count_rows=row_kinds)
    records = read_sources(_sources(source), options)
    repairs = NO_ANSWERS if repaired_modes is None else RepairAnswers(_texts(repaired_modes), (ALL_MODES,))
    if data := retest_data(records):
        require_modes(data, repairs.repaired)
    return analyze_records(records, View(selection, period, max_attempts, by, repairs=repairs))


def analyze_records(records: Records, view: View) -> Analysis:
    attributes = {heading: labels for data in datasets_of(records) for heading, labels in data.attributes.items()}
    columns = [heading for heading, _ in view.selection.where if heading != WEEKDAY or not period_choices(records)]
    for heading in filter(None, [*columns, view.by]):
        find_attribute(attributes, heading)
    defects, retests = side_by_side(
        records.rows.used,
        lambda: by_period(analyze_defects(records, view.selection), view.period),
        lambda: analyze_retests(records, view.selection, view.max_attempts, view.repairs),
    )
    return combine(records, view, defects, retests)


def combine(records: Records, view: View, defects: DefectResults | None, retests: RetestResults | None) -> Analysis:
    """Where both results are of one log, its problems are searched for once."""
    if defects and retests and defect_data(records) is retest_data(records):
        searched, filters = (defects.lead_up.results, defects.lead_up.filters) if defects.lead_up else (defects, None)
        search = Search(searched.inspections, searched.trend.counts, searched.problems, wider_filters=filters)
        retests = replace(retests, known_search=search)
    return Analysis(records, view, defects, retests)


def analyze_defects(records: Records, selection: Selection) -> DefectResults | None:
    """By the file's own period."""
    data = defect_data(records)
    if not data:
        return None
    selection = applied_filters(selection, data)
    results = measure_defects(gather_inspections(data, chosen_rows(data, selection)), selection.where)
    return replace(results, lead_up=_lead_up(data, selection, results))


def _lead_up(data: DailyCounts | AttemptLog, selection: Selection, chosen: DefectResults) -> LeadUp | None:
    if not (start := selection.start):
        return None
    if (chosen.trend.counts.last_day - start).days >= LONGEST_STRETCH and chosen.trend.verdict != "too_little_data":
        return None
    wider = replace(selection, start=None)
    whole = measure_defects(gather_inspections(data, chosen_rows(data, wider)), selection.where)
    counts = whole.trend.counts
    first = int(counts.holding(chosen.trend.counts)[0])
    is_judged = first > 0 and whole.trend.verdict != "too_little_data"
    return LeadUp(whole, range(first, len(counts)), wider.describe()) if is_judged else None


def by_period(defects: DefectResults | None, period: Period | None) -> DefectResults | None:
    """The same results, to be drawn by another period."""
    if not (defects and period) or period == defects.drawn.period:
        return defects
    lead_up = defects.lead_up and replace(defects.lead_up, results=_drawn_by(defects.lead_up.results, period))
    return replace(_drawn_by(defects, period), lead_up=lead_up)


def _drawn_by(defects: DefectResults, period: Period) -> DefectResults:
    return replace(defects, drawn=defects.inspections.by_period(period).counts)


def analyze_retests(
    records: Records, selection: Selection, max_attempts: int | None, repairs: RepairAnswers = NO_ANSWERS
) -> RetestResults | None:
    data = retest_data(records)
    return measure_retests(data, chosen_rows(data, selection), max_attempts, repairs) if data else None


def analyze_groups(defects: DefectResults, heading: str) -> tuple[Group, ...]:
    return break_down(defects.inspections, find_attribute(defects.inspections.data.attributes, heading))


def stamp_defects(records: Records, view: View) -> Stamp:
    return _stamp(records, defect_data(records), view)


def stamp_retests(records: Records, view: View) -> Stamp:
    return _stamp(records, retest_data(records), view)


def stamp_all(records: Records, view: View) -> Stamp:
    """For a whole export. A filter that only some of the files have the column for says which."""
    stamps = [_stamp(records, data, view) for data in (defect_data(records), retest_data(records)) if data]
    filters = {
        text if all(text in other.filters for other in stamps) else f"{text} ({words.listed(stamp.files)} only)": None
        for stamp in stamps
        for text in stamp.filters
    }
    files = dict.fromkeys(name for stamp in stamps for name in stamp.files)
    return Stamp(tuple(files), tuple(filters), view.sample, line=view.line)


def stamp_unfiltered(records: Records, view: View) -> Stamp:
    """For what is said about the files as they were read."""
    return Stamp(tuple(name for names in records.names.values() for name in names), (), view.sample, line=view.line)


def _stamp(records: Records, data: Data | None, view: View) -> Stamp:
    assert data
    files = records.names["daily" if data is records.daily else "log" if data is records.log else "summary"]
    return Stamp(files, applied_filters(view.selection, data).describe(), view.sample, line=view.line)


def _sources(source: Any) -> list[Source]:
    items = [source] if isinstance(source, str | os.PathLike | bytes | pd.DataFrame) else source
    sources = []
    for number, item in enumerate(items, 1):
        if isinstance(item, str | os.PathLike):
            sources.append(Source(Path(item).name, Path(item)))
        else:
            sources.append(Source(f"table {number}", item))
    return sources


def _texts(values: object) -> tuple[str, ...]:
    if isinstance(values, Iterable) and not isinstance(values, str):
        return tuple(map(str, values))
    return () if values is None else (str(values),)
