"""The weeks or months that can be reviewed. Either is called a span."""

from datetime import date, timedelta
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from qcanalysis.changes.counts import Counts, occupied
from qcanalysis.changes.inspections import Inspections
from qcanalysis.defects.models.recent import span_of
from qcanalysis.problems.slices import weekday_of
from qcanalysis.reading.records import DAY

Length = Literal["week", "month"]

_MONDAY_TO_FRIDAY = np.arange(7) < 5


def lengths_offered(counts: Counts) -> tuple[Length, ...]:
    if not counts.dated:
        return ()
    return ("month",) if counts.period == "month" else ("week", "month")


def days_with_data(inspections: Inspections) -> NDArray[np.int64]:
    """Counted from 1970."""
    counts = inspections.counts
    return counts.slots if counts.period == "day" else occupied(inspections.data.time.ticks[inspections.rows], DAY)


def span_starts(days: NDArray[np.int64], length: Length) -> NDArray[np.datetime64]:
    """The first day of each day's week or month."""
    if length == "week":
        return (days - weekday_of(days)).astype("datetime64[D]")
    return days.astype("datetime64[D]").astype("datetime64[M]").astype("datetime64[D]")


def spans_offered(inspections: Inspections, length: Length) -> list[date]:
    """The first day of each week or month with data, the latest first."""
    return np.unique(span_starts(days_with_data(inspections), length))[::-1].tolist()


def usual_span(inspections: Inspections, length: Length) -> date:
    """The latest, unless under half of it is in and the one before has a span to be compared with."""
    latest, *earlier = spans_offered(inspections, length)
    days_in = np.count_nonzero(span_starts(days_with_data(inspections), length) == np.datetime64(latest))
    return earlier[0] if len(earlier) > 1 and days_in < missing_days(inspections, length, latest) else latest


def missing_days(inspections: Inspections, length: Length, start: date) -> int:
    """How many of the span's working days lie before or after all the data."""
    if inspections.counts.period == "month":
        return 0
    days, last = days_with_data(inspections), span_of(start, length)[1]
    span = np.arange(np.datetime64(start), np.datetime64(last + timedelta(days=1))).astype(np.int64)
    outside = (span < days[0]) | (span > days[-1])
    return int(np.count_nonzero(outside & _working_weekdays(days)[weekday_of(span)]))


def _working_weekdays(days: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Those that most weeks have. Under a week of data cannot show that, so Monday to Friday are assumed."""
    seen = np.bincount(weekday_of(days), minlength=7)
    if days[-1] - days[0] < 7:
        return (seen > 0) | _MONDAY_TO_FRIDAY
    return seen >= seen.max() / 2
