"""The filters, the period and the attempt limit: what to look at once the files are read."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

from qcanalysis.analysis import View, date_span, filter_choices, period_choices
from qcanalysis.changes.counts import PERIODS, Period
from qcanalysis.reading.records import Records
from qcanalysis.retest.results import MOST_ATTEMPTS
from qcanalysis.selection import Selection
from qcanalysis.settings.setting import Number, Setting, Stored, day, one_of

START = Setting("from", day)
END = Setting("to", day)
EXCLUDE = Setting("exclude", day, many=True)
PERIOD = Setting("period", one_of(*PERIODS))
MAX_ATTEMPTS = Setting("max_attempts", Number(1, MOST_ATTEMPTS, whole=True))
BY = Setting("by")
REVIEW_LENGTH = Setting("review_of", one_of("week", "month"))
REVIEW_START = Setting("review", day)
REVIEW_BY = Setting("review_by")
ONLY = "only."  # before a heading, the key of the filter on that column


@dataclass(frozen=True, eq=False)
class Choices:
    """What a set of files offers to choose from."""

    columns: Mapping[str, tuple[str, ...]]
    span: tuple[date, date] | None
    periods: tuple[Period, ...]

    def covers(self, when: date | None) -> bool:
        return bool(when and self.span and self.span[0] <= when <= self.span[1])


def choices_in(records: Records) -> Choices:
    return Choices(filter_choices(records), date_span(records), period_choices(records))


def only(heading: str) -> Setting:
    return Setting(ONLY + heading, many=True)


def view(stored: Stored, choices: Choices, sample: bool = False) -> View:
    """Settings that were made for other files apply as far as they fit these."""
    chosen = ((heading, only(heading).read(stored, values)) for heading, values in choices.columns.items())
    start, end = (when if choices.covers(when) else None for when in (START.read(stored), END.read(stored)))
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
        by=BY.read(stored, choices.columns),
        sample=sample,
    )
