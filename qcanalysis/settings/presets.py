"""Spans of dates by name, so that a bookmark of "last week" moves on with the weeks."""

from datetime import date, timedelta

PRESETS = {"yesterday": "Yesterday", "this_week": "This week", "last_week": "Last week", "last_month": "Last month"}
_DAY, _WEEK = timedelta(days=1), timedelta(weeks=1)


def spans(days: tuple[date, ...], today: date) -> dict[str, tuple[date, date]]:
    """The first and last day with data in each preset that holds any. `days` are those with data, in order.

    Yesterday is the latest day before today that has data, so on a Monday it may be Friday. The calendar says nothing
    about data that end before last week, so these are counted back from their own last day.
    """
    if not days:
        return {}
    current = _monday(today) - _WEEK <= days[-1] <= today
    now = today if current else days[-1]
    monday, month_end = _monday(now), now.replace(day=1) - _DAY
    bounds = {
        "this_week": (monday, now),
        "last_week": (monday - _WEEK, monday - _DAY),
        "last_month": (month_end.replace(day=1), month_end),
    }
    held = {"yesterday": [day for day in days if day != today][-1:]}
    held |= {name: [day for day in days if first <= day <= last] for name, (first, last) in bounds.items()}
    return {name: (within[0], within[-1]) for name, within in held.items() if within}


def _monday(day: date) -> date:
    return day - timedelta(day.weekday())
