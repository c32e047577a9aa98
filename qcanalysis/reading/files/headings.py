"""The headings of a sheet, which may be spread over several rows, and where its data begin."""

import re
import statistics
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from qcanalysis.reading import limits
from qcanalysis.reading.errors import InputError
from qcanalysis.reading.files.heading_row import TITLE_ROWS, find_data_above, find_heading_row, is_figure
from qcanalysis.reading.files.sheet import Grid, count_filled, to_width, trimmed
from qcanalysis.reading.vocabulary import PADDED, VALUES, fold, heading_words, meanings

HEAD_ROWS = 30  # data rows that are always among the top ones
TOP_ROWS = TITLE_ROWS + HEAD_ROWS


class Top(NamedTuple):
    headings: tuple[str, ...]
    start: int  # the number of rows before the data
    head: Grid  # as in Sheet
    problem: InputError | None  # why the rows cannot be read


def read_top(rows: Grid) -> Top:
    """From the first rows of a sheet."""
    rows = [*map(trimmed, rows[:TOP_ROWS])]
    filled = [row for row in rows if any(row)]
    if not filled:
        raise InputError("The file is empty.")
    limits.check_columns(max(map(len, filled)))
    width = statistics.median_high(map(count_filled, filled[len(filled) // 2 :]))  # of the rows below any titles
    heading_row = find_heading_row(rows, width)
    if heading_row is None:
        start = next(place for place, row in enumerate(rows) if count_filled(row) >= width)
        names = [""] * max(statistics.multimode(len(row) for row in rows[start:] if any(row)))
    else:
        names, start = _read_headings(rows, heading_row)
    head = [to_width(row, len(names)) for row in rows[start : start + TITLE_ROWS] if any(row)]
    return Top(unique_headings(names), start, head, find_data_above(rows[: heading_row or 0], head))


def unique_headings(names: Sequence[str]) -> tuple[str, ...]:
    headings: dict[str, str] = {}
    for number, name in enumerate(names, 1):
        heading = " ".join(name.split()) or f"Column {number}"
        while fold(heading) in headings:
            heading = f"{heading} ({number})"
        headings[fold(heading)] = heading
    return tuple(headings.values())


def _read_headings(rows: Grid, heading_row: int) -> tuple[list[str], int]:
    """With what the rows above and below add to them, and the number of rows before the data."""
    start = heading_row + 1
    names = _with_unnamed_column(rows[heading_row], [row for row in rows[start:] if any(row)])
    if heading_row and count_filled(rows[heading_row - 1]) > 1:
        upper = to_width(rows[heading_row - 1], len(names))
        names = [name or above for name, above in zip(_told_apart(upper, names), upper, strict=True)]
    following = [to_width(row, len(names)) for row in rows[start : start + 2]]
    if len(following) == 2 and _is_subheading(*following):
        return _with_subheadings(names, following[0]), start + 1
    return names, start


def _with_unnamed_column(names: Sequence[str], data: Grid) -> list[str]:
    """Where every row has one cell more than the headings. Were that a figure, it could be half of "1,200"."""
    if not data or any(len(row) != len(names) + 1 for row in data):
        return list(names)
    if all(row[0] == str(number) and not row[1].isdigit() for number, row in enumerate(data, 1)):  # as R numbers rows
        return ["", *names]
    return list(names) if any(is_figure(row[-1]) for row in data) else [*names, ""]


def _is_subheading(row: Sequence[str], below: Sequence[str]) -> bool:
    """Words alone, some of them over figures."""
    no_figures = not any(map(is_figure, row)) and not re.search(r"\d", row[0])
    return no_figures and any(cell and is_figure(value) for cell, value in zip(row, below, strict=True))


def _with_subheadings(names: Sequence[str], lower: Sequence[str]) -> list[str]:
    """Under merged headings, the lower row names the columns. Otherwise it gives their units."""
    if any(below and not name for name, below in zip(names, lower, strict=True)):
        return [below or name for name, below in zip(names, _told_apart(names, lower), strict=True)]

    def matters(name: str, unit: str) -> bool:
        return bool(re.search("%|ppm", unit) or (meanings(unit) and not meanings(name)))

    return [f"{name} {unit}" if matters(name, unit) else name for name, unit in zip(names, lower, strict=True)]


def _told_apart(upper: Sequence[str], lower: Sequence[str]) -> list[str]:
    """A lower heading that is repeated, or says as little as "Qty", takes in the merged heading above it."""
    if all(upper):
        return list(lower)
    times, above, names = Counter(lower), "", []
    for written, name in zip(upper, lower, strict=True):
        above = written or above  # a merged heading is written over its first column only
        is_unclear = above and name and (times[name] > 1 or _is_bare_count(name, above))
        names.append(f"{above} {name}" if is_unclear else name)
    return names


def _is_bare_count(name: str, above: str) -> bool:
    is_bare = {*heading_words(name)} <= VALUES["filler"] | VALUES["percent"] and name.casefold() != "total"
    return is_bare and any(meanings(above).get(role, 0) >= PADDED for role in ("inspected", "defective", "good"))
