"""Periods and changes as parts of a sentence, the same everywhere."""

from collections.abc import Sequence

from qcanalysis.changes.counts import Counts
from qcanalysis.changes.trend import Change
from qcanalysis.present import words


def on(counts: Counts, index: int) -> str:
    lead = {"day": "on", "week": "in the week of" if counts.dated else "in", "month": "in"}.get(counts.period, "at")
    return f"{lead} {counts.name(index)}"


def around(counts: Counts, change: Change) -> str:
    if change.gradual:
        return between(counts, change)
    if change.earliest == change.latest:
        return began(counts, change.index)
    breaks = [index for index in counts.breaks if change.earliest <= index <= change.latest]
    return near(counts, breaks[0] if len(breaks) == 1 else change.index)


def began(counts: Counts, index: int) -> str:
    """When something began that first shows in this period. After a shutdown, that may be any time during it."""
    return f"over the break before {counts.name(index)}" if index in counts.breaks else on(counts, index)


def near(counts: Counts, index: int) -> str:
    return f"around {'the break before ' if index in counts.breaks else ''}{counts.name(index)}"


def between(counts: Counts, change: Change) -> str:
    return f"between {counts.name(possible_dates(counts, change)[0])} and {counts.name(change.latest)}"


def possible_dates(counts: Counts, change: Change) -> range:
    """The periods that a change may have come in. One that shows right after a break may have come at its start."""
    reaches_back = change.earliest in counts.breaks and not change.gradual
    return range(change.earliest - int(reaches_back), change.latest + 1)


def stretch(counts: Counts, periods: range) -> str:
    """Such as "3 Mar to 9 Mar"."""
    return " to ".join(dict.fromkeys([counts.name(periods[0]), counts.name(periods[-1])]))


def moved(counts: Counts, change: Change) -> str:
    """Such as "rose from 3.0% to 9.0%"."""
    up, down = ("drifted up", "drifted down") if change.gradual else ("rose", "fell")
    return f"{up if change.rises else down} {words.move(change.before.value, change.after.value, counts.counted)}"


def unusual(counts: Counts, indices: Sequence[int], named: bool = True) -> str:
    """Such as "2 unusual days (3 Mar and 9 Mar)"."""
    text = counts.length(len(indices)).replace(" ", " unusual ")
    return f"{text} ({words.listed([counts.name(index) for index in indices])})" if named else text


def group_name(heading: str, name: str) -> str:
    return f"“{name}”" if heading.casefold() in name.casefold() else f"{heading} “{name}”"
