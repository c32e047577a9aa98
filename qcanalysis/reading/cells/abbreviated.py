"""Dates that only their whole column shows to be dates, such as 311226 or 03/26, spelt out."""

import re
from collections.abc import Mapping, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from qcanalysis.reading.cells.dates import LAST_SHORT_YEAR
from qcanalysis.reading.vocabulary import MONTHS, meanings, plain

_DAY, _MONTH = r"(0[1-9]|[12]\d|3[01])", r"(0[1-9]|1[0-2])"
_CLOCK = r"[ _T-]?([01]\d|2[0-3])([0-5]\d)([0-5]\d)"
_FEWEST = 3  # values that show a whole column to have one form
_FULL_YEAR_FIRST = re.compile(rf"20\d\d(?:[0-5]\d|{_MONTH}{_DAY}(?:[0-2]\d[0-5]\d)?)")  # 202610, 20260304 and the like
_SHORT_STAMP = rf"^(\d\d){_MONTH}{_DAY}{_CLOCK}$"  # 260304150500
# Each form, and how to spell it out. Its day and month are then told apart as in any other dates.
_PACKED = {
    rf"^(20\d\d){_MONTH}{_DAY}\.0+$": r"\1-\2-\3",  # saved from a column of decimals
    rf"^([0-3]?\d){_DAY}(20[0-4]\d)$": r"\1/\2/\3",
    rf"^{_DAY}{_DAY}{_DAY}$": r"\1/\2/\3",
    rf"^{_DAY}{_DAY}(\d\d){_CLOCK}$": r"\1/\2/\3 \4:\5:\6",
}
_DOTTED_MONTHS = {r"^(0?[1-9]|1[0-2])\.(20\d\d)$": r"\1/\2", rf"^(20\d\d)\.{_MONTH}$": r"\2/\1"}
_MONTH_THEN_YEAR = r"^([^-/.' ]{1,10})[-/.' ]+(\d\d)$"
_YEAR_THEN_MONTH = r"^(\d\d)[-/.](\d\d?)$"

Rewriting = tuple[str, str]  # a regular expression and its replacement


def is_packed_stamp(text: str) -> bool:
    return bool(re.match(_SHORT_STAMP, text))


def holds_dotted_periods(sample: Sequence[str], heading: str) -> bool:
    """Such as 01.24 or 2024.01, which look like decimals. No decimal is written with a leading 0 before its units."""
    if len(sample) < _FEWEST or not _all_match(r"\d{1,4}\.\d{1,4}$", sample):
        return False
    has_leading_zero = _all_match(r"\d\d\.\d\d$", sample) and min(sample).startswith("0")
    are_weeks = "week" in meanings(heading) and _all_match(r"20\d\d\.[0-5]\d$|[0-5]?\d\.20\d\d$", sample)
    return has_leading_zero or are_weeks or _months(sample, heading) is not None


def spell_out(column: pa.ChunkedArray, sample: Sequence[str], heading: str) -> pa.ChunkedArray:
    """The column as it is, unless the whole sample has one of these forms."""
    if len(sample) < _FEWEST:
        return column
    rewriting = _packed(sample) or _months(sample, heading)
    return pc.replace_substring_regex(column, *rewriting) if rewriting else column


def _all_match(form: str, sample: Sequence[str]) -> bool:
    return all(re.match(form, text) for text in sample)


def _first_that_fits(rewritings: Mapping[str, str], sample: Sequence[str]) -> Rewriting | None:
    return next(((form, spelling) for form, spelling in rewritings.items() if _all_match(form, sample)), None)


def _packed(sample: Sequence[str]) -> Rewriting | None:
    if all(map(_FULL_YEAR_FIRST.fullmatch, sample)):
        return None
    years, days = {text[:2] for text in sample}, {text[4:6] for text in sample}
    if _all_match(_SHORT_STAMP, sample) and len(years) <= len(days):  # otherwise the day comes first
        return _SHORT_STAMP, r"20\1-\2-\3 \4:\5:\6"
    return _first_that_fits(_PACKED, sample)


def _months(sample: Sequence[str], heading: str) -> Rewriting | None:
    """03/26 could be 26 March too. It is a month if the heading says so, or if the 03 changes more than the 26."""
    named = meanings(heading)
    if "week" in named:
        return None
    if dotted := _first_that_fits(_DOTTED_MONTHS, sample):
        return dotted
    if _all_match(_MONTH_THEN_YEAR, sample):
        months, years = _values_of_each_part(_MONTH_THEN_YEAR, sample)
        if _are_months(months, years) and ("month" in named or len(months) > len(years)):
            return _MONTH_THEN_YEAR, r"\1/20\2"
    if "month" in named and _all_match(_YEAR_THEN_MONTH, sample):
        years, months = _values_of_each_part(_YEAR_THEN_MONTH, sample)
        if _are_months(months, years):
            return _YEAR_THEN_MONTH, r"\2/20\1"
    return None


def _values_of_each_part(form: str, sample: Sequence[str]) -> tuple[set[str], set[str]]:
    parts = [re.findall(form, text)[0] for text in sample]
    return {first for first, _ in parts}, {second for _, second in parts}


def _are_months(months: set[str], years: set[str]) -> bool:
    """The years must follow one another, and be none that could be a month themselves."""
    valid = all(1 <= int(month) <= 12 if month.isdecimal() else plain(month) in MONTHS for month in months)
    first, last = int(min(years)), int(max(years))
    return valid and first > 12 and last <= LAST_SHORT_YEAR and last - first < len(years)
