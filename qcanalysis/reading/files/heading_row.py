"""Which of a sheet's first rows holds the headings. Titles, comments and small tables may stand above it."""

import re
from collections.abc import Sequence

from qcanalysis.reading.cells.dates import LONGEST
from qcanalysis.reading.errors import InputError
from qcanalysis.reading.files.sheet import Grid, count_filled
from qcanalysis.reading.vocabulary import EXACT, attempt_number, meanings

TITLE_ROWS = 100  # the headings are within these
_NEARBY = 20  # rows above and below, with which a row is compared
_MOST = 0.6  # of the table's columns
# A row scores 1 for each known heading, and up to 1 for being as wide as the table.
_CONVINCING = 2.5  # two known headings, over half the width
_NOT_CONVINCING = 2.4  # the most that the headings of a small table above the real one can score
_FIGURE = re.compile(
    r"[-+(]?\d[\d\s.,:/'%)TZ+-]*(?:[AP]M)?|\d{1,2}[ -]\w{3,9}[ -]\d{2,4}.*|\d{4}[年년].*", re.IGNORECASE
)
_COMMENT = re.compile(r"#.*\w:|# \w+ \w+ \w")  # unlike the heading "# Defects"


def is_figure(cell: str) -> bool:
    """Whether it looks like a number, a date or a time."""
    return bool(_FIGURE.fullmatch(cell[:LONGEST]))


def find_heading_row(rows: Grid, width: int) -> int | None:
    """The row with most known headings, or None for a table without any. A data row fills about `width` cells."""
    best, best_score, data_began = None, 0.0, False
    for place, row in enumerate(rows[:TITLE_ROWS]):
        cells = [cell for cell in row if cell]
        if len(cells) < min(width, 2) or _COMMENT.match(cells[0]):
            continue
        if not _could_be_headings(rows, place):
            data_began |= len(cells) >= width
            if data_began and best_score >= max(_CONVINCING, _MOST * width):
                break
            continue
        known = sum(not cell.endswith(":") and (bool(meanings(cell)) or is_figure(cell)) for cell in {*cells})
        score = known + min(len(cells) / width, 1)
        if _heads_key_figures(rows[place:]) or _heads_narrower_table(rows[place:], width):
            score = min(score, _NOT_CONVINCING)
        if score > best_score and (known >= 2 or (not data_began and len(cells) > _MOST * width)):
            best, best_score = place, score
    return best


def find_data_above(titles: Grid, data: Grid) -> InputError | None:
    """Rows above the headings are passed over as titles. Sorting a sheet with its headings puts data there."""
    titles_with_digits = {
        number: row for number, row in enumerate(titles, 1) if count_filled(row) > 1 and re.search(r"\d", row[0])
    }
    outlines = {*map(_outline, data)} if titles_with_digits else set()
    alike = [number for number, row in titles_with_digits.items() if _outline(row) in outlines]
    if len(alike) < 2:  # a single one may hold the report's date and totals
        return None
    return InputError(
        f"Rows {alike[0]} to {alike[-1]} look like data, but the headings stand below them. "
        "Move the headings to the top, or save each table as a file of its own."
    )


def _outline(row: Sequence[str]) -> tuple[object, ...]:
    """The first cell with 0 for each number, and which of the others are figures."""
    return re.sub(r"\d+", "0", row[0]), *(place for place, cell in enumerate(row) if is_figure(cell))


def _could_be_headings(rows: Grid, place: int) -> bool:
    row, above, below = rows[place], rows[max(place - _NEARBY, 0) : place], rows[place + 1 : place + _NEARBY]
    return _has_no_data_figures(row) and not _recurs_below(row, below) and not _repeats_above(row, above)


def _has_no_data_figures(row: Sequence[str]) -> bool:
    """Figures can be headings too: a pivot table's attempts, or a few numbered columns among well-known ones."""
    figures = [cell for cell in row if is_figure(cell)]
    if not figures:
        return True
    numbers = [attempt_number(cell) for cell in figures]
    are_attempts = len(numbers) > 1 and any(numbers == [*range(first, first + len(numbers))] for first in (0, 1))
    well_known = sum(max(meanings(cell).values(), default=0) >= EXACT for cell in row if not is_figure(cell))
    return are_attempts or well_known > max(2, len(figures))


def _recurs_below(row: Sequence[str], below: Grid) -> bool:
    """Headings do not turn up as values in their own column, except in a row of units or a repeat of them all."""
    others = [other for other in below if other != row][1:]
    return any(other[place : place + 1] == [word] for place, word in _words(row) for other in others)


def _repeats_above(row: Sequence[str], above: Grid) -> bool:
    """Whether a word of the row stands in the same column above it, more often than a title would explain."""
    return any(sum(other[place : place + 1] == [word] for other in above) > 2 for place, word in _words(row))


def _words(row: Sequence[str]) -> list[tuple[int, str]]:
    return [(place, cell) for place, cell in enumerate(row) if cell and not is_figure(cell)]


def _heads_key_figures(rows: Grid) -> bool:
    """A report may open with one row of totals under headings of their own, a blank row, and then the table."""
    if len(rows) <= 3:
        return False
    headings, figures, gap, *rest = rows
    following = next((row for row in rest if any(row)), None)
    is_one_row = any(map(is_figure, figures)) and not any(gap)
    return is_one_row and following is not None and not any(map(is_figure, following)) and headings not in rest


def _heads_narrower_table(rows: Grid, width: int) -> bool:
    """A tester's export may list its tests and limits above the table of results."""
    return len(rows) > 3 and all(count_filled(row) < width - 1 for row in rows[:4])
