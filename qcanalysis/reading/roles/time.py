"""The columns that say when a row happened."""

import re

from qcanalysis.reading.cells.abbreviated import holds_dotted_periods
from qcanalysis.reading.column_kinds import is_relevant
from qcanalysis.reading.columns import Column, holds_dates
from qcanalysis.reading.files.heading_row import is_figure
from qcanalysis.reading.roles.draft import ANY_HEADING, Draft
from qcanalysis.reading.vocabulary import PADDED, plain

_NOT_MIDNIGHT = re.compile(r"[1-9]\d?:\d\d|:[1-9]|:0[1-9]")
_WEEKDAYS = 7
_FEW_DATES = 9  # different values. So few under an unknown heading may be codes that look like dates
_FEW_TIMES = 5  # so few may all fall in the hour after midnight
_SOME_DATED = 0.05  # of the rows. A merged date stands on only the first of its rows


def with_time(draft: Draft) -> Draft:
    """Which column dates a row changes no total, so the likeliest is taken."""
    draft = draft.best("time", lambda column: len(column.distinct) > 1 and _is_stamp(column))  # not the export's date
    draft = draft.best("time", _is_stamp)
    for suits in (_is_unnamed_stamp, _has_dates_among_labels, _is_clock):
        draft = draft.best("time", suits, least=ANY_HEADING)
    draft = draft.best("time", _is_periods, least=PADDED)
    draft = draft.best("time", lambda column: column.is_whole and column.variety == 1, "year")
    if not draft.has("time"):
        return draft
    draft = _with_clock(draft) if draft["time"].is_dates else _with_year_and_month(draft)
    return draft.best("am_pm", _is_am_or_pm, least=ANY_HEADING) if has_times_of_day(draft) else draft


def has_times_of_day(draft: Draft) -> bool:
    return draft.has("clock") or (draft.has("time") and any(":" in text for text in draft["time"].examples))


def _with_clock(draft: Draft) -> Draft:
    if any(map(_NOT_MIDNIGHT.search, draft["time"].examples)):
        return draft
    draft = draft.best("clock", _is_time_of_day, "time")
    return draft.best("clock", lambda column: not column.meanings and _is_time_of_day(column), least=ANY_HEADING)


def _with_year_and_month(draft: Draft) -> Draft:
    time = draft["time"]
    draft = draft.best("year", lambda column: column.is_whole)
    if time.is_text and len(time.distinct) <= _WEEKDAYS:  # weekdays start again each week, as months do each year
        draft = draft.giving("year", draft.named("week", lambda column: True)[:1])
    return draft.best("month", lambda column: time.is_whole) if draft.has("year") else draft


def _is_am_or_pm(column: Column) -> bool:
    """A shift may be called PM and run past midnight."""
    halves = {plain(text).replace(" ", "") for text in column.examples}
    return bool(halves) and halves <= {"am", "pm"} and not column.mentions("group")


def is_time_of_test(column: Column) -> bool:
    """In a log, this outranks a date of production."""
    tested = column.mentions("inspected") and column.is_headed("time", "inspected")
    tested = tested or ("test" in column.words and column.is_headed("time"))
    return tested and _is_stamp(column) and any(map(_NOT_MIDNIGHT.search, column.examples))


def _has_dates_among_labels(column: Column) -> bool:
    """A pivot table may list each date's lines under it, in the same column."""
    return not column.meanings and len(column.distinct) > _FEW_DATES and holds_dates(column.distinct, named=False)


def _is_time_of_day(column: Column) -> bool:
    """A "Test time" that is always under an hour is a duration."""
    brief = all(re.match("00?:", text) for text in column.examples)
    return _is_clock(column) and not (brief and len(column.examples) > _FEW_TIMES)


def _is_stamp(column: Column) -> bool:
    return is_relevant(column) and column.is_dates and len(column.filled) > len(column.cells) * _SOME_DATED


def _is_unnamed_stamp(column: Column) -> bool:
    if column.mentions("unit", "mode", "note") or not _is_stamp(column):
        return False
    return not column.mentions("group") or ":" in column.examples[0]  # a lot's number may spell a date, but not a time


def _is_clock(column: Column) -> bool:
    return is_relevant(column) and column.is_clock


def _is_periods(column: Column) -> bool:
    """A "Sample" column may number the samples or give their size, and "Test time" may be a duration."""
    if column.mentions("inspected"):
        return column.is_text or column.is_row_numbers or column.distinct[:2] == ["1", "2"]
    decimal = not (column.is_whole or holds_dotted_periods([*filter(is_figure, column.examples)], column.heading))
    duration = column.is_numeric and (decimal or "time" in plain(column.heading))
    return bool(column.filled) and is_relevant(column) and not duration
