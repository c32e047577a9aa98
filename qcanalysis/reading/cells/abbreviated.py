"""Dates that only their whole column shows to be dates, such as 311226 or 03/26, spelt out."""

import re
from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from qcanalysis.reading.vocabulary import MONTHS, meanings, plain

_DAY, _MONTH = r"(0[1-9]|[12]\d|3[01])", r"(0[1-9]|1[0-2])"
_CLOCK = r"[ _T-]?([01]\d|2[0-3])([0-5]\d)([0-5]\d)"
_FULL_YEAR_FIRST = re.compile(rf"20\d\d(?:[0-5]\d|{_MONTH}{_DAY}(?:[0-2]\d[0-5]\d)?)")  # these need no spelling out
_SHORT_STAMP = rf"^(\d\d){_MONTH}{_DAY}{_CLOCK}$"
# The day and the month of these are then told apart as in any other dates.
_PACKED = {
    rf"^([0-3]?\d){_DAY}(20[0-4]\d)$": r"\1/\2/\3",
    rf"^{_DAY}{_DAY}{_DAY}$": r"\1/\2/\3",
    rf"^{_DAY}{_DAY}(\d\d){_CLOCK}$": r"\1/\2/\3 \4:\5:\6",
}
_DOTTED_MONTHS = {r"^(0?[1-9]|1[0-2])\.(20\d\d)$": r"\1/\2", rf"^(20\d\d)\.{_MONTH}$": r"\2/\1"}
_MONTH_THEN_YEAR = r"^([^-/.' ]{1,10})[-/.' ]+(\d\d)$"
_YEAR_THEN_MONTH = r"^(\d\d)[-/.](\d\d?)$"


def is_packed_stamp(text: str) -> bool:
    return bool(re.match(_SHORT_STAMP, text))


def holds_dotted_periods(sample: Sequence[str], heading: str) -> bool:
    """Such as 01.24 or 2024.01, which look like decimals. No decimal is written with a leading 0 before its units."""
    if len(sample) < 3 or not all(re.fullmatch(r"\d{1,4}\.\d{1,4}", text) for text in sample):
        return False
    return _months(sample, heading) is not None or (
        all(re.fullmatch(r"\d\d\.\d\d", text) for text in sample) and min(sample)[0] == "0"
    )


def spell_out(column: pa.ChunkedArray, sample: Sequence[str], heading: str) -> pa.ChunkedArray:
    rewriting = _packed(sample) or _months(sample, heading) if len(sample) > 2 else None
    return pc.replace_substring_regex(column, *rewriting) if rewriting else column


def _packed(sample: Sequence[str]) -> tuple[str, str] | None:
    if all(map(_FULL_YEAR_FIRST.fullmatch, sample)):
        return None
    if all(map(is_packed_stamp, sample)) and len({text[:2] for text in sample}) <= len({text[4:6] for text in sample}):
        return _SHORT_STAMP, r"20\1-\2-\3 \4:\5:\6"
    return next((pair for pair in _PACKED.items() if all(re.match(pair[0], text) for text in sample)), None)


def _months(sample: Sequence[str], heading: str) -> tuple[str, str] | None:
    """03/26 could be 26 March too. It is a month if the heading says so, or if the 03 changes more than the 26."""
    named = meanings(heading)
    if "week" in named:
        return None
    for pattern, spelling in _DOTTED_MONTHS.items():
        if all(re.match(pattern, text) for text in sample):
            return pattern, spelling
    if (pairs := _pairs(_MONTH_THEN_YEAR, sample)) and _are_months(*pairs, named="month" in named):
        return _MONTH_THEN_YEAR, r"\1/20\2"
    if "month" in named and (pairs := _pairs(_YEAR_THEN_MONTH, sample)) and _are_months(*pairs[::-1], named=True):
        return _YEAR_THEN_MONTH, r"\2/20\1"
    return None


def _pairs(pattern: str, sample: Sequence[str]) -> tuple[set[str], set[str]] | None:
    found = [each for text in sample if (each := re.match(pattern, text))]
    return ({each[1] for each in found}, {each[2] for each in found}) if len(found) == len(sample) else None


def _are_months(months: set[str], years: set[str], named: bool) -> bool:
    valid = all(1 <= int(month) <= 12 if month.isdecimal() else plain(month) in MONTHS for month in months)
    first, last = int(min(years)), int(max(years))
    return valid and first > 12 and last < 70 and last - first < len(years) and (named or len(months) > len(years))
