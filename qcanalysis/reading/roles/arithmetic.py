"""What columns of numbers show about each other."""

import itertools
import math
import re
from collections.abc import Sequence

from qcanalysis.reading.cells.numbers import parse_number
from qcanalysis.reading.columns import Column
from qcanalysis.reading.roles.draft import Draft

_MOST = 0.9  # of the rows; the rest may be slips or totals
_SCALES = (1, 100, 1000, 1e6)


def sums_of(parts: Sequence[Column]) -> list[float]:
    """By row. A blank counts as 0."""
    return [sum(filter(math.isfinite, row)) for row in zip(*(part.numbers for part in parts), strict=True)]


def add_up(parts: Sequence[Column], total: Column) -> bool:
    return sum(a == b for a, b in zip(sums_of(parts), total.numbers, strict=True)) > 0.8 * len(total.cells)


def is_within(part: Column, whole: Column) -> bool:
    return sum(a > b for a, b in zip(part.numbers, whole.numbers, strict=True)) <= (1 - _MOST) * len(whole.cells)


def fits_in(defective: Column, size: Column, slips: float = 1 - _MOST) -> bool:
    """A size of 0 may stand on a row that books only scrap."""
    return sum(a > b > 0 for a, b in zip(defective.numbers, size.numbers, strict=True)) <= slips * len(size.cells)


def bears_out(role: str, witness: Column, draft: Draft) -> bool:
    """Whether a column of good units or of rates says what the draft's own counts say."""
    if not draft.has("defective", "good"):
        return False
    rows = [row for row in zip(*_counts(draft), witness.numbers, witness.cells, strict=True) if row[0] > 0]
    rows = [row for row in rows if math.isfinite(row[2])]
    if role == "good":
        return sum(size - bad == good for size, bad, good, _ in rows) >= _MOST * len(rows)
    shares = [(bad / size, 0.5 / size) for size, bad, _, _ in rows]
    rounding = [_last_place(text) for *_, text in rows]
    as_decimals = [parse_number(text, whole=False) for *_, text in rows]  # 1,200 may be ppm, and 1,200 % is not
    return any(_match(shares, rates, rounding) for rates in (as_decimals, [row[2] for row in rows]))


def _match(shares: Sequence[tuple[float, float]], rates: Sequence[float], rounding: Sequence[float]) -> bool:
    """As rates or as yields, on any scale."""
    for scale, of_good in itertools.product(_SCALES, (False, True)):
        stated = [1 - rate / scale if of_good else rate / scale for rate in rates]
        if sum(map(_is_near, shares, stated, (place / scale for place in rounding))) >= _MOST * len(shares):
            return True
    return False


def _counts(draft: Draft) -> tuple[list[float], list[float]]:
    size, bad, good = (
        sums_of([draft.columns[heading] for heading in draft.parts[role]]) if draft.has(role) else []
        for role in ("inspected", "defective", "good")
    )
    size = size or [a + b for a, b in zip(good, bad or good, strict=True)]
    return size, bad or [a - b for a, b in zip(size, good, strict=True)]


def _last_place(text: str) -> float:
    digits = re.search(r"[.,](\d+)", text)
    return 10.0 ** -len(digits[1]) if digits else 1


def _is_near(counted: tuple[float, float], stated: float, rounding: float) -> bool:
    """`counted` is a share and half a unit. Plants divide by all units or by the good ones, which is much the same."""
    share, half_a_unit = counted
    return abs(share - stated) <= min(max(rounding, half_a_unit), 0.01) + share * max(share, 0.02) * 1.2
