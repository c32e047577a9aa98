"""What columns of numbers show about each other, in the sampled rows."""

import itertools
import math
import re
from collections.abc import Sequence

from qcanalysis.reading.cells.numbers import parse_number
from qcanalysis.reading.columns import Column
from qcanalysis.reading.roles.draft import Draft

_MOST = 0.9  # of the rows; the rest may be slips or totals
_SCALES = (1, 100, 1000, 1e6)  # a fraction, a percentage, per mille and ppm
_ROUNDING = 0.01  # the most that a stated rate is taken to have been rounded by
_ADDING_UP = 0.8  # of the rows; the rest may be blank too
_IN_STEP = 0.7  # of the rows follow a running total; the rest are where it is set back or the line changes
_LEEWAY = 1.2  # on the difference that dividing by the good units makes
_SLACK = 0.02  # of a share: the least by which a plant's own rate may be off


def sums_of(parts: Sequence[Column]) -> list[float]:
    """By row. A blank counts as 0."""
    return [sum(filter(math.isfinite, row)) for row in zip(*(part.numbers for part in parts), strict=True)]


def add_up(parts: Sequence[Column], total: Column) -> bool:
    return sum(a == b for a, b in zip(sums_of(parts), total.numbers, strict=True)) > _ADDING_UP * len(total.cells)


def is_within(part: Column, whole: Column) -> bool:
    return sum(a > b for a, b in zip(part.numbers, whole.numbers, strict=True)) <= (1 - _MOST) * len(whole.cells)


def count_excesses(defective: Column, size: Column) -> int:
    """The rows with more defective units than their size. A size of 0 may stand on a row that books only scrap."""
    return sum(bad > units > 0 for bad, units in zip(defective.numbers, size.numbers, strict=True))


def fits_in(defective: Column, size: Column) -> bool:
    return count_excesses(defective, size) <= (1 - _MOST) * len(size.cells)


def is_running_total(total: Column, of: Column) -> bool:
    """In a table that runs either way. It must move by the other column's count, and stand still where that is 0."""
    rows = list(zip(total.numbers, of.numbers, strict=True))
    for ordered in (rows, rows[::-1]):
        steps = [(now - before, added) for (before, _), (now, added) in itertools.pairwise(ordered) if added >= 0]
        moves = [step == added for step, added in steps if added > 0]
        stays = [step <= 0 for step, added in steps if added == 0]  # or is set back
        if len(moves) > 1 and sum(moves) > _IN_STEP * len(moves) and sum(stays) >= _IN_STEP * len(stays):
            return len(total.distinct) > 2
    return False


def sizes_and_defective(draft: Draft) -> tuple[list[float], list[float]]:
    """By row, for a draft with two of the units inspected, the good and the defective."""
    size, bad, good = (sums_of(draft.all_of(role)) for role in ("inspected", "defective", "good"))
    if not size:
        size = [a + b for a, b in zip(good, bad or good, strict=True)]
    return size, bad or [a - b for a, b in zip(size, good, strict=True)]


def bears_out(role: str, witness: Column, draft: Draft) -> bool:
    """Whether a column of "good" units or of each row's "rate" says what the draft's own counts say."""
    if not draft.has("defective", "good"):
        return False
    sizes, bad = sizes_and_defective(draft)
    rows = [row for row, size in enumerate(sizes) if size > 0 and math.isfinite(witness.numbers[row])]
    if role == "good":
        return sum(sizes[row] - bad[row] == witness.numbers[row] for row in rows) >= _MOST * len(rows)
    return any(
        sum(_is_near(bad[row], sizes[row], *stated[row]) for row in rows) >= _MOST * len(rows)
        for stated in stated_shares(witness)
    )


def stated_shares(rates: Column) -> list[list[tuple[float, float]]]:
    """Each way to read a column as a defect rate or a yield: by row, the share defective and its last digit's worth."""
    last_places = list(map(_last_place, rates.cells))
    decimals = [parse_number(text, whole=False) for text in rates.cells]  # 1,200 may be ppm, and 1,200 % is not
    return [
        [
            (1 - rate / scale if is_yield else rate / scale, place / scale)
            for rate, place in zip(numbers, last_places, strict=True)
        ]
        for numbers, scale, is_yield in itertools.product((decimals, rates.numbers), _SCALES, (False, True))
    ]


def _last_place(text: str) -> float:
    digits = re.search(r"[.,](\d+)", text)
    return 10.0 ** -len(digits[1]) if digits else 1


def _is_near(bad: float, size: float, stated: float, last_place: float) -> bool:
    """Plants round, and some divide by the good units, which changes a share by about its square."""
    share = bad / size
    rounding = min(max(last_place, 0.5 / size), _ROUNDING)
    return abs(share - stated) <= rounding + _LEEWAY * share * max(share, _SLACK)
