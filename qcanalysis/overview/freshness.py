"""How old the data are, which decides whether the overview may speak of today."""

from dataclasses import dataclass
from datetime import date, datetime, time

import numpy as np

from qcanalysis.analysis import View
from qcanalysis.changes.inspections import Inspections
from qcanalysis.present import words

# Days after a period's end by which the next export is overdue. Four days span a long weekend.
_OVERDUE = {"hour": 4, "day": 4, "week": 11, "month": 40}
_AHEAD = 1  # days: a night shift, or a plant in another time zone, may already be on tomorrow


@dataclass(frozen=True)
class Freshness:
    text: str
    as_of: date | None = None  # the last day with data, where that is not as good as today
    doubt: str = ""  # why the latest figures cannot be trusted to be the present ones, and what to do
    is_this_week: bool = False  # whether the last week with data may be called so


def freshness(inspections: Inspections, view: View, today: date | None) -> Freshness:
    """`today` is None for an export, which may be read on any day."""
    counts = inspections.counts
    if not counts.dated:
        return Freshness(f"The file has no dates, so its last {counts.period} is taken as the latest")
    last, text = counts.last_day, f"Data up to {_latest(inspections)}"
    if today is None:
        return Freshness(text, as_of=last)
    if view.selection.end and view.selection.end < today:
        return Freshness(f"{text}, as filtered", as_of=last)
    days = (today - last).days
    if not view.sample and (counts.when(-1).date() - today).days > _AHEAD:
        doubt = "The latest date is in the future, so check it for a typing error."
        return Freshness(f"{text}, which is in the future", as_of=last, doubt=doubt)
    if view.sample or days < 0:  # sample data never grow old, and a week or a month may still be running
        return Freshness(text, is_this_week=True)
    if days > _OVERDUE[counts.period]:
        doubt = f"The data are {_age(days)} old, so add the latest export."
        return Freshness(f"{text}, {_age(days)} ago", as_of=last, doubt=doubt)
    age = {0: "today", 1: "yesterday"}.get(days, f"{days} days ago")
    return Freshness(
        f"{text}, {age}" if counts.period in ("hour", "day") else text, is_this_week=days <= today.weekday()
    )


def _latest(inspections: Inspections) -> str:
    counts = inspections.counts
    if counts.period in ("week", "month"):
        return f"the week of {words.day(counts.when(-1))}" if counts.period == "week" else f"{counts.when(-1):%B %Y}"
    moment: datetime = np.datetime64(inspections.data.time.span(inspections.rows)[1], "ms").item()
    return f"{moment:%A} {words.day(moment)}" + (f" at {moment:%H:%M}" if moment.time() != time() else "")


def _age(days: int) -> str:
    for unit, length in (("year", 365.25), ("month", 30.4), ("week", 7)):
        if days >= 2 * length:
            return words.how_many(days // length, unit)
    return words.how_many(days, "day")
