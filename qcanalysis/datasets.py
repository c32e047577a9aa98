"""Which of the records each analysis uses, the choices that they offer, and the rows that filters leave."""

from dataclasses import replace
from datetime import date

import numpy as np
from numpy.typing import NDArray

from qcanalysis.changes.counts import PERIODS, Period, occupied, shortest_period
from qcanalysis.problems.problem import WEEKDAY, WEEKDAYS
from qcanalysis.reading.errors import InputError
from qcanalysis.reading.records import DAY, AttemptLog, AttemptSummary, DailyCounts, Records
from qcanalysis.selection import Selection, has_attribute

Data = DailyCounts | AttemptLog | AttemptSummary


def defect_data(records: Records) -> DailyCounts | AttemptLog | None:
    return records.daily or records.log


def retest_data(records: Records) -> AttemptLog | AttemptSummary | None:
    return records.log if records.log and records.log.serials is not None else records.summary


def datasets_of(records: Records) -> list[Data]:
    return [data for data in (records.daily, records.log, records.summary) if data]


def applied_filters(selection: Selection, data: Data) -> Selection:
    """The filters that these data have the columns for: files of different kinds need not share them."""
    dated = not isinstance(data, AttemptSummary) and data.time.kind == "dates"
    where = tuple(
        pair for pair in selection.where if has_attribute(data.attributes, pair[0]) or (dated and pair[0] == WEEKDAY)
    )
    return replace(selection, where=where) if dated else Selection(where)


def chosen_rows(data: Data, selection: Selection) -> NDArray[np.bool_] | None:
    time = None if isinstance(data, AttemptSummary) else data.time
    rows = data.starts[:-1] if isinstance(data, AttemptLog) else slice(None)
    return applied_filters(selection, data).keep(data.attributes, time, rows)


def has_rows(records: Records, selection: Selection) -> bool:
    """Whether the filters leave something of every file that is analysed."""
    try:
        for data in filter(None, {defect_data(records), retest_data(records)}):
            chosen_rows(data, selection)
    except InputError:
        return False
    return True


def filter_choices(records: Records) -> dict[str, tuple[str, ...]]:
    choices: dict[str, set[str]] = {}
    for data in datasets_of(records):
        for heading, labels in data.attributes.items():
            choices.setdefault(heading, set()).update(labels.names)
    # Shorter names first puts "Line 2" before "Line 10".
    columns = {heading: tuple(sorted(names, key=lambda name: (len(name), name))) for heading, names in choices.items()}
    by_weekday = "day" in period_choices(records) and not has_attribute(columns, WEEKDAY)
    return columns | ({WEEKDAY: WEEKDAYS} if by_weekday else {})


def days_with_data(records: Records) -> tuple[date, ...]:
    dated = [data.time.ticks for data in (records.daily, records.log) if data and data.time.kind == "dates"]
    days = {int(day) for ticks in dated for day in occupied(ticks, DAY)}
    return tuple(np.array(sorted(days), "datetime64[D]").tolist())


def period_choices(records: Records) -> tuple[Period, ...]:
    data = defect_data(records)
    return PERIODS[PERIODS.index(shortest_period(data.time.ticks)) :] if data and data.time.kind == "dates" else ()
