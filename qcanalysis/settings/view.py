"""The filters, the period and the attempt limit: what to look at once the files are read."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any

from qcanalysis.analysis import View
from qcanalysis.changes.counts import PERIODS, Period
from qcanalysis.datasets import days_with_data, filter_choices, period_choices
from qcanalysis.present import words
from qcanalysis.reading.records import Records
from qcanalysis.retest.results import MOST_ATTEMPTS, RepairAnswers
from qcanalysis.selection import Selection
from qcanalysis.settings import presets
from qcanalysis.settings.setting import Number, Setting, Stored, day, one_of

START = Setting("from", day)
END = Setting("to", day)
PRESET = Setting("dates", one_of(*presets.PRESETS))  # in place of those two
EXCLUDE = Setting("exclude", day, many=True)
PERIOD = Setting("period", one_of(*PERIODS))
MAX_ATTEMPTS = Setting("max_attempts", Number(1, MOST_ATTEMPTS, whole=True))
REPAIRED = Setting("repaired", many=True)  # the modes whose units are repaired before a retest
REPAIRS_ANSWERED = Setting("repairs_answered", many=True)  # the modes that were asked about
BY = Setting("by")
REVIEW_LENGTH = Setting("review_of", one_of("week", "month"))
REVIEW_START = Setting("review", day)
REVIEW_BY = Setting("review_by")
SUSPECT = Setting("suspect")
ONLY = "only."  # before a heading, the key of the filter on that column


@dataclass(frozen=True, eq=False)
class Choices:
    """What a set of files offers to choose from."""

    columns: Mapping[str, tuple[str, ...]]
    days: tuple[date, ...]  # those with data, in order
    periods: tuple[Period, ...]

    @property
    def span(self) -> tuple[date, date] | None:
        return (self.days[0], self.days[-1]) if self.days else None

    def covers(self, when: date | None) -> bool:
        return bool(when and self.days and self.days[0] <= when <= self.days[-1])

    def presets(self) -> dict[str, tuple[date, date]]:
        return presets.spans(self.days, date.today())


def choices_in(records: Records) -> Choices:
    return Choices(filter_choices(records), days_with_data(records), period_choices(records))


def repair_answers(stored: Stored) -> RepairAnswers:
    return RepairAnswers(REPAIRED.read(stored), REPAIRS_ANSWERED.read(stored))


def only(heading: str) -> Setting:
    return Setting(ONLY + heading, many=True)


def view(stored: Stored, choices: Choices, sample: bool = False) -> View:
    """Settings that were made for other files apply as far as they fit these."""
    chosen = ((heading, only(heading).read(stored, values)) for heading, values in choices.columns.items())
    dates = choices.presets().get(PRESET.read(stored)) or (START.read(stored), END.read(stored))
    start, end = (when if choices.covers(when) else None for when in dates)
    selection = Selection(
        where=tuple((heading, values) for heading, values in chosen if values),
        start=start,
        end=end,
        excluded=tuple(filter(choices.covers, EXCLUDE.read(stored))),
    )
    return View(
        selection=selection,
        period=PERIOD.read(stored, choices.periods),
        max_attempts=MAX_ATTEMPTS.read(stored),
        repairs=repair_answers(stored),
        by=BY.read(stored, choices.columns),
        sample=sample,
    )


def unapplied(stored: Stored, choices: Choices) -> dict[Setting, tuple[Any, str]]:
    """The filters that `view` passes over although they would leave rows out: each one's stray value, and why."""
    strays: dict[Setting, tuple[Any, str]] = {}
    for heading in (key.removeprefix(ONLY) for key in stored if key.startswith(ONLY)):
        offered = choices.columns.get(heading)
        if missing := [value for value in only(heading).read(stored) if value not in (offered or ())]:
            why = "no row has that" if offered else "there is no such column"
            strays[only(heading)] = missing, f"{heading}: {words.listed(missing)} ({why})"
    span = choices.span
    why = f"the data cover {words.day_range(*span)}" if span else "the data have no dates"
    if (preset := PRESET.read(stored)) and preset not in choices.presets():
        strays[PRESET] = preset, f"{presets.PRESETS[preset].lower()} ({why})"
    if (start := START.read(stored)) and not (span and start <= span[1]):
        strays[START] = start, f"from {words.day(start)} ({why})"
    if (end := END.read(stored)) and not (span and end >= span[0]):
        strays[END] = end, f"up to {words.day(end)} ({why})"
    return strays
