"""How numbers, dates and lists are written, the same everywhere."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from datetime import date
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # so that the first page need not wait for SciPy
    from qcanalysis.estimates import Counted, Estimate

PPM_BELOW = 0.001
DEFECT: dict[Counted, str] = {"units": "defective unit", "defects": "defect"}  # one of what is counted
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Pictures, slides and workbooks are XML, which cannot hold control characters."""
    return _UNPRINTABLE.sub("\N{REPLACEMENT CHARACTER}", text)


def count(number: float) -> str:
    return f"{round(number):,}"


def two_figures(number: float) -> float:
    """Two significant figures, for an estimate that would look exact with more."""
    return float(f"{number:.2g}")


def about(number: float) -> str:
    return count(two_figures(number))


def how_many(number: float, noun: str, plural: str = "") -> str:
    return f"{count(number)} {noun if round(number) == 1 else plural or noun + 's'}"


def rate_unit(largest: float, counted: Counted = "units") -> tuple[float, str]:
    """The factor to multiply rates by, and the unit to write after them."""
    rare = 0 < largest < PPM_BELOW
    if counted == "defects":
        return (1e6, " per million units") if rare else (1.0, " per unit")
    return (1e6, " ppm") if rare else (100.0, "%")


def rates(*values: float, beside: float = 0, counted: Counted = "units") -> list[str]:
    """Rates in one unit, with enough digits to tell unequal ones apart and never rounded to none or all."""
    values = tuple(round(value, 12) for value in values)  # rounding error is no difference
    scale, unit = rate_unit(max(*values, beside), counted)
    ends = (0, 1) if counted == "units" else (0,)
    fewest = _fewest_decimals(max(values) * scale, unit)
    for digits in range(fewest, fewest + 4):
        shown = {value: round(value * scale, digits) for value in (*ends, *values)}
        if len(set(shown.values())) == len(shown):
            break
    return [f"{value * scale:,.{0 if value in ends else digits}f}{unit}" for value in values]


def _fewest_decimals(largest: float, unit: str) -> int:
    """Those that are usual in this unit, or more to give two significant figures."""
    usual = {"%": 1, " per unit": 2 if largest < 10 else 1}.get(unit, 0)
    for_two_figures = 1 - math.floor(math.log10(largest)) if largest else 0
    return max(usual, for_two_figures)


def rate(value: float, beside: float = 0, counted: Counted = "units") -> str:
    """`beside` is the largest rate shown with it, whose unit it then shares."""
    return rates(value, beside=beside, counted=counted)[0]


def alike(*values: float, counted: Counted = "units") -> list[str]:
    """Rates in one unit, where a difference too small to show is not worth more digits."""
    return [rate(value, max(values), counted) for value in values]


def rate_pair(first: float, link: str, second: float, counted: Counted = "units") -> str:
    """Such as "9.0% against 3.0%", or "1.20 to 1.85 per unit"."""
    one, other = rates(first, second, counted=counted)
    return f"{one.partition(' per ')[0]} {link} {other}"


def move(before: float, after: float, counted: Counted = "units") -> str:
    return f"from {rate_pair(before, 'to', after, counted)}"


def rate_range(estimate: Estimate, counted: Counted = "units") -> str:
    return rate_pair(estimate.low, "to", estimate.high, counted)


def found(number: float, counted: Counted = "units") -> str:
    return how_many(number, DEFECT[counted])


def tally(defective: float, inspected: float, counted: Counted = "units") -> str:
    if counted == "defects":
        return f"{found(defective, counted)} in {how_many(inspected, 'unit')}"
    return f"{count(defective)} defective of {count(inspected)} inspected"


def chance(probability: float) -> str:
    """A probability, never shown as certain."""
    if probability > 0.99:
        return "over 99%"
    return "under 1%" if probability < 0.01 else f"{probability:.0%}"


def day(when: date, year: bool = True) -> str:
    return f"{when.day} {when:%b %Y}" if year else f"{when.day} {when:%b}"


def day_range(first: date, last: date) -> str:
    return day(first) if day(first) == day(last) else f"{day(first, year=first.year != last.year)} – {day(last)}"


def listed(items: Sequence[str], most: int = 3) -> str:
    """ "A, B and C", or "A, B, C and 4 more"."""
    shown = [*items[:most], f"{len(items) - most:,} more"] if len(items) > most else list(items)
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))
