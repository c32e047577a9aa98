"""Finding the headings among the first rows of a grid."""

import itertools
import math
import re
import statistics
from collections import Counter
from collections.abc import Sequence

from qcanalysis.reading import limits
from qcanalysis.reading.cells.dates import date_pattern
from qcanalysis.reading.cells.numbers import parse_number
from qcanalysis.reading.errors import InputError
from qcanalysis.reading.files.sheet import Grid, fit, squared
from qcanalysis.reading.vocabulary import COUNT_ROLES, PADDED, VALUES, attempt_number, fold, heading_words, meanings

TITLE_ROWS = 100  # the headings are within these
HEAD_ROWS = 30  # the first data rows, from which the layout is worked out
_FIGURE = re.compile(
    r"[-+(]?\d[\d\s.,:/'%)TZ+-]*(?:[AP]M)?|\d{1,2}[ -]\w{3,9}[ -]\d{2,4}.*|\d{4}[年년].*", re.IGNORECASE
)


def is_figure(cell: str) -> bool:
    return bool(_FIGURE.fullmatch(cell[:60]))


def lay_out(rows: Grid) -> tuple[tuple[str, ...], int, Grid]:
    """The headings, the number of rows before the data, and the first data rows."""
    rows = [[*map(str.strip, row)] for row in rows]
    filled = [row for row in rows if any(row)]
    if not filled:
        raise InputError("The file is empty.")
    limits.check(max(map(len, filled)), limits.COLUMNS, "columns", "Export only the columns that matter.")
    usual = statistics.median_high(sum(map(bool, row)) for row in filled[len(filled) // 2 :])
    header = _header_row(rows, usual)
    if header is None:
        start = next(place for place, row in enumerate(rows) if sum(map(bool, row)) >= usual)
        names = [""] * max(statistics.multimode(len(row) for row in rows[start:] if any(row)))
    else:
        names, start = _heading_block(rows, header)
    return unique_headings(names), start, squared(rows[start : start + TITLE_ROWS], len(names))


def unique_headings(names: Sequence[str]) -> tuple[str, ...]:
    headings: dict[str, str] = {}
    for number, name in enumerate(names, 1):
        heading = " ".join(name.split()) or f"Column {number}"
        while fold(heading) in headings:
            heading = f"{heading} ({number})"
        headings[fold(heading)] = heading
    return tuple(headings.values())


def _header_row(rows: Grid, usual: int) -> int | None:
    """The row with most known headings. Once data have begun, only a row with several of them will do."""
    best, best_score, data_rows = None, 0.0, 0
    for place, row in enumerate(rows[:TITLE_ROWS]):
        cells = [cell for cell in row if cell]
        if len(cells) < min(usual, 2) or (cells[0].startswith("#") and re.match(r"#.*\w:|# \w+ \w+ \w", cells[0])):
            continue
        if not _could_be_headings(row, rows[place + 1 : place + 20]) or _echoes(row, rows[max(place - 20, 0) : place]):
            data_rows += len(cells) >= usual
            if data_rows and best_score >= max(2.5, 0.6 * usual):
                break
            continue
        known = sum(not cell.endswith(":") and (bool(meanings(cell)) or is_figure(cell)) for cell in {*cells})
        score = known + min(len(cells) / usual, 1)
        if _heads_key_figures(rows[place:]) or _heads_narrower_table(rows[place:], usual):
            score = min(score, 2.4)
        if score > best_score and (known >= 2 or (not data_rows and len(cells) > 0.6 * usual)):
            best, best_score = place, score
    return best


def _heads_key_figures(rows: Grid) -> bool:
    """A report may open with one row of totals under headings of their own, a blank row, and then the table."""
    after = next((row for row in rows[3:] if any(row)), ())
    figures = len(rows) > 3 and any(map(is_figure, rows[1])) and not any(rows[2])
    return figures and bool(after) and after != rows[0] and rows[0] not in rows[3:] and not any(map(is_figure, after))


def _heads_narrower_table(rows: Grid, usual: int) -> bool:
    """A tester's export may list its tests and limits above the table of results."""
    return len(rows) > 3 and all(sum(map(bool, row)) < usual - 1 for row in rows[:4])


def _could_be_headings(row: Sequence[str], below: Grid) -> bool:
    figures = [cell for cell in row if is_figure(cell)]
    if figures:  # a pivot table's attempts, or a few numbered columns among well-known ones
        counts_up = [attempt_number(cell) for cell in figures] in ([*range(n, len(figures) + n)] for n in (0, 1))
        named = sum(max(meanings(cell).values(), default=0) >= 3 for cell in row if not is_figure(cell))
        if not (counts_up and len(figures) > 1) and (named < 3 or named <= len(figures)):
            return False
    # Headings do not turn up again as values in their own column.
    others = [other for other in below if list(other) != list(row)]
    return not any(
        cell and cell == value and not is_figure(cell)
        for other in others[1:]
        for cell, value in zip(row, other, strict=False)
    )


def _echoes(row: Sequence[str], above: Grid) -> bool:
    """Whether words of the row stand in the same columns above it, more often than a title would explain."""
    words = [(place, cell) for place, cell in enumerate(row) if cell and not is_figure(cell)]
    return any(sum(other[place : place + 1] == [cell] for other in above) > 2 for place, cell in words)


def _heading_block(rows: Grid, header: int) -> tuple[list[str], int]:
    """Headings may be spread over two rows, or have a row of units beneath."""
    body = [row for row in rows[header + 1 :] if any(row)]
    names, start = list(rows[header]), header + 1
    if body and all(len(row) == len(names) + 1 for row in body):  # one column has no heading
        if _has_row_names(body):
            names.insert(0, "")
        elif not any(is_figure(row[-1]) for row in body):
            names.append("")
    width = len(names)
    if header and sum(map(bool, rows[header - 1])) > 1:
        upper = fit(rows[header - 1], width)
        names = [name or above for name, above in zip(_told_apart(upper, names), upper, strict=True)]
    if start + 1 < len(rows) and _is_subheading(fit(rows[start], width), fit(rows[start + 1], width)):
        below = fit(rows[start], width)
        spans = any(lower and not name for name, lower in zip(names, below, strict=True))
        below = _told_apart(names, below) if spans else below
        names = [_joined(name, lower, spans) for name, lower in zip(names, below, strict=True)]
        start += 1
    return names, start


def _told_apart(upper: Sequence[str], lower: Sequence[str]) -> list[str]:
    """A lower heading that is repeated, or says as little as "Qty", takes in the merged heading above it."""
    if all(upper):
        return list(lower)
    spread = list(upper)
    for place in range(1, len(spread)):
        spread[place] = spread[place] or spread[place - 1]
    times = Counter(lower)

    def needs(above: str, name: str) -> bool:
        bare = {*heading_words(name)} <= VALUES["filler"] | VALUES["percent"] and name.casefold() != "total"
        counts = max(meanings(above).get(role, 0) for role in ("inspected", "defective", "good")) >= PADDED
        return times[name] > 1 or (bare and counts)

    return [f"{a} {name}" if a and name and needs(a, name) else name for a, name in zip(spread, lower, strict=True)]


def _has_row_names(body: Grid) -> bool:
    """R numbers its rows in a first column. Were digits to follow, the extra cell could be half of "1,200"."""
    return all(row[0] == str(number) and not row[1].isdigit() for number, row in enumerate(body, 1))


def _is_subheading(row: Sequence[str], below: Sequence[str]) -> bool:
    no_figures = not any(map(is_figure, row)) and not re.search(r"\d", row[0])
    return no_figures and any(cell and is_figure(value) for cell, value in zip(row, below, strict=True))


def _joined(name: str, lower: str, spans: bool) -> str:
    if spans:
        return lower or name
    return f"{name} {lower}" if re.search("%|ppm", lower) or (meanings(lower) and not meanings(name)) else name


def lies_sideways(rows: Grid) -> bool:
    """Whether the days run across the top, with a row for each count."""
    trimmed = ([*map(str.strip, row)] for row in rows if len(row) > 3)
    filled = [*itertools.islice((row for row in trimmed if len(row) - row.count("") > 3), HEAD_ROWS)]
    if not 1 < len(filled) < HEAD_ROWS:
        return False
    top, below = filled[0], filled[1:]
    if sum(date_pattern(cell) is not None and not cell.isdigit() for cell in top[1:]) > max(2, 0.6 * len(top)):
        return any(meanings(row[0]).get(role, 0) >= PADDED for row in below for role in (*COUNT_ROLES, "rate", "yield"))
    sizes = [row[1:] for row in below if meanings(row[0]).get("inspected", 0) >= PADDED]
    return bool(sizes) and _counts_up(top[1:]) and not _dwindles(sizes[0], top[1:])


def _counts_up(cells: Sequence[str]) -> bool:
    """1, 2, 3, 4 or W10, W11, W12, W13."""
    numbers = [int(found[1]) for cell in cells[:4] if (found := re.fullmatch(r"\D*(\d{1,2})\D*", cell))]
    return len(numbers) == 4 and numbers == [*range(numbers[0], numbers[0] + 4)]


def _dwindles(sizes: Sequence[str], top: Sequence[str]) -> bool:
    """Attempts are numbered as days are, but each has fewer units than the one before."""
    tested = [parse_number(size) for size, name in zip(sizes, top, strict=False) if re.search(r"\d", name)]
    tested = [size for size in tested if math.isfinite(size)]
    return len(tested) < 2 or (tested == sorted(tested, reverse=True) and tested[1] < 0.8 * tested[0])
