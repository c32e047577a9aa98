"""Numbers as people write them."""

import math
import re
import unicodedata

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from qcanalysis.reading import limits
from qcanalysis.reading.cells.errors import is_division_by_zero, is_error
from qcanalysis.reading.cells.labels import distinct
from qcanalysis.reading.vocabulary import VALUES, attempt_number, is_missing, plain

UNREADABLE = math.inf  # a missing number is NaN

_NUMBER = re.compile(
    r"(?P<sign>[-+(]?)(?P<digits>\d[\d.,' ]*|[.,]\d+)(?P<exponent>e[-+]?\d{1,2}|)(?P<end>[-)]?) ?(?P<unit>\D*)",
    re.ASCII,
)
_GROUPED = re.compile(r"[1-9]\d{0,2}([.,' ])(?:\d{2,3}\1)*\d{3}")  # 1,200 or 1.200.000 or, in India, 1,20,000
_UNITS = VALUES["filler"] | VALUES["percent"] | {"", "%", "‰", "ppm", "ea", "pc", "st", "个", "個", "件", "台"}
_NO_COUNT = VALUES["idle"] | VALUES["zero"]


def parse_number(text: str, whole: bool = True) -> float:
    """`whole` says that a count is expected, so that 1.200 and 1,200 are both twelve hundred."""
    if text.isascii() and text.isdigit():
        return float(text)
    if is_error(text):
        return math.nan if is_division_by_zero(text) and not whole else UNREADABLE  # the rate of a day without units
    bare = text[:60].lstrip("='").strip('"')  # ="12" and '12 make a spreadsheet keep a cell as text
    found = _NUMBER.fullmatch(unicodedata.normalize("NFKC", bare).lower().replace("−", "-").replace("’", "'"))
    if not found or plain(found["unit"]) not in _UNITS:
        return math.nan if is_missing(text) or plain(text) in _NO_COUNT else UNREADABLE
    could_be_count = whole and not found["exponent"] and "%" not in found["unit"]
    digits = _without_marks(found["digits"].strip(), could_be_count)
    if digits is None:
        return UNREADABLE
    is_negative = found["sign"] in ("-", "(") or found["end"] == "-"  # accounts write (3) or 3-
    return float(digits + found["exponent"]) * (-1 if is_negative else 1)


def is_number(text: str) -> bool:
    return math.isfinite(parse_number(text.strip()))


def _without_marks(text: str, whole: bool) -> str | None:
    """The digits with no marks between thousands and a point before any decimals. None if the marks make no sense."""
    grouped = _GROUPED.fullmatch(text)
    if grouped and (whole or grouped[1] in "' " or text.count(grouped[1]) > 1):
        return text.replace(grouped[1], "")
    found = re.fullmatch(r"(.*)([.,])(\d*)", text)
    units, mark, decimals = found.groups() if found else (text, ".", "")
    if re.fullmatch(r"\d*", units) or (_GROUPED.fullmatch(units) and mark not in units):
        return re.sub(r"\D", "", units) + "." + decimals
    return None


def parse_attempt(text: str) -> int | None:
    """2, 2.0, "2nd" or "Attempt 2"."""
    number = parse_number(text, whole=False)
    if math.isfinite(number):
        return int(number) if number.is_integer() and 0 <= number <= limits.ATTEMPT else None
    return attempt_number(text)


def read_numbers(column: pa.ChunkedArray, whole: bool = True) -> NDArray[np.float64]:
    values = distinct(column)
    return np.array([parse_number(text, whole) for text in values.names], float)[values.codes]
