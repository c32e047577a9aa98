"""How numbers, dates and lists are written, the same everywhere."""

import math
import re
from collections.abc import Sequence
from datetime import date

from qcanalysis.estimates import Estimate

PPM_BELOW = 0.001
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Pictures, slides and workbooks are XML, which cannot hold control characters."""
    return _UNPRINTABLE.sub("\N{REPLACEMENT CHARACTER}", text)


def count(number: float) -> str:
    return f"{round(number):,}"


def about(number: float) -> str:
    """Two significant figures, for an estimate that would look exact with more."""
    return count(float(f"{number:.2g}"))


def counted(number: float, noun: str, plural: str = "") -> str:
    return f"{count(number)} {noun if round(number) == 1 else plural or noun + 's'}"


def rates(*values: float, beside: float = 0) -> list[str]:
    """Rates in one unit, with enough digits to tell unequal ones apart and never rounded to none or all."""
    values = tuple(round(value, 12) for value in values)  # rounding error is no difference
    in_ppm = 0 < max(*values, beside) < PPM_BELOW
    scale, unit = (1e6, " ppm") if in_ppm else (100, "%")
    largest = max(values) * scale
    fewest = max(0 if in_ppm else 1, 1 - math.floor(math.log10(largest))) if largest > 0 else 0
    for digits in range(fewest, fewest + 4):
        shown = {value: round(value * scale, digits) for value in (0, 1, *values)}
        if len(set(shown.values())) == len(shown):
            break
    return [f"{value * scale:,.{0 if value in (0, 1) else digits}f}{unit}" for value in values]


def rate(value: float, beside: float = 0) -> str:
    """`beside` is the largest rate shown with it, whose unit it then shares."""
    return rates(value, beside=beside)[0]


def alike(*values: float) -> list[str]:
    """Rates in one unit, where a difference too small to show is not worth more digits."""
    return [rate(value, beside=max(values)) for value in values]


def rate_range(estimate: Estimate) -> str:
    return " to ".join(rates(estimate.low, estimate.high))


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
