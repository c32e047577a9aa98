"""Trackers that have the days across the top, and a row for each count."""

import itertools
import math
import re
from collections.abc import Sequence

from qcanalysis.reading.cells.dates import date_pattern
from qcanalysis.reading.cells.numbers import parse_number
from qcanalysis.reading.files.sheet import Grid, count_filled, trimmed
from qcanalysis.reading.vocabulary import COUNT_ROLES, PADDED, meanings

_FEWEST_CELLS = 4  # in a tracker's row: its name and three periods. Titles have fewer
_TOO_MANY_ROWS = 30  # for a tracker
_MOSTLY = 0.6  # of the top row is dates; the rest may be totals and targets
_FEWER_RETESTED = 0.8  # a second attempt has at most this share of the first one's units


def lies_sideways(rows: Grid) -> bool:
    wide = (row for row in map(trimmed, rows) if count_filled(row) >= _FEWEST_CELLS)
    found = list(itertools.islice(wide, _TOO_MANY_ROWS))
    if not 1 < len(found) < _TOO_MANY_ROWS:
        return False
    top, *below = found
    periods = top[1:]
    dates = sum(date_pattern(cell) is not None and not cell.isdigit() for cell in periods)
    if dates > max(2, _MOSTLY * len(top)):
        return any(_is_named(row, *COUNT_ROLES, "rate", "yield") for row in below)
    sizes = [row[1:] for row in below if _is_named(row, "inspected")]
    return bool(sizes) and _count_up(periods) and not _are_attempts(periods, sizes[0])


def turn_upright(rows: Grid) -> Grid:
    top, *below = (row for row in rows if count_filled(trimmed(row)) >= _FEWEST_CELLS)
    return list(itertools.zip_longest(["Day", *top[1:]], *below, fillvalue=""))


def _is_named(row: Sequence[str], *roles: str) -> bool:
    return any(meanings(row[0]).get(role, 0) >= PADDED for role in roles)


def _count_up(periods: Sequence[str]) -> bool:
    """As 1, 2, 3, 4 or W10, W11, W12, W13 do."""
    numbers = [int(found[1]) for cell in periods[:4] if (found := re.fullmatch(r"\D*(\d{1,2})\D*", cell))]
    return len(numbers) == 4 and numbers == [*range(numbers[0], numbers[0] + 4)]


def _are_attempts(periods: Sequence[str], sizes: Sequence[str]) -> bool:
    """Attempts are numbered as days are, but each has fewer units than the one before."""
    tested = [parse_number(size) for name, size in zip(periods, sizes, strict=False) if re.search(r"\d", name)]
    tested = [size for size in tested if math.isfinite(size)]
    return len(tested) < 2 or (tested == sorted(tested, reverse=True) and tested[1] < _FEWER_RETESTED * tested[0])
