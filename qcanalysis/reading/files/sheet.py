"""One file or worksheet as a grid of text, with its headings found."""

import itertools
import re
import statistics
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import pyarrow as pa

from qcanalysis.reading import limits
from qcanalysis.reading.cells.dates import shape_of
from qcanalysis.reading.errors import InputError, Origin
from qcanalysis.reading.vocabulary import COUNT_ROLES, PADDED, VALUES, attempt_number, fold, heading_words, meanings

HEAD_ROWS = 30  # the first data rows, from which the layout is worked out
# Files are often sorted, so roles are judged on runs of rows from start to end. Runs show how a column counts on.
RUNS, RUN_ROWS = 20, 10
TITLE_ROWS = 100  # the headings are within these

Grid = Sequence[Sequence[str]]
_FIGURE = re.compile(
    r"[-+(]?\d[\d\s.,:/'%)TZ+-]*(?:[AP]M)?|\d{1,2}[ -]\w{3,9}[ -]\d{2,4}.*|\d{4}[年년].*", re.IGNORECASE
)


@dataclass(frozen=True, eq=False)
class Cells:
    columns: pa.Table  # by heading; text, but for a DataFrame's timestamps
    overfull: Sequence[int] = ()  # rows with more cells than headings


@dataclass(frozen=True, eq=False)
class Sheet:
    name: str
    headings: tuple[str, ...]
    head: Grid  # the first data rows, trimmed, each as wide as the headings
    first_row: int  # the first data row's number in a spreadsheet
    size: int  # roughly, in rows
    load: Callable[[Sequence[str]], Cells]  # every row of the named columns
    sample: Callable[[int], Grid]  # so many runs of rows, like those of `head`
    encoding: str | None = None
    worksheet: str | None = None
    worksheets: tuple[str, ...] = ()
    origin: Origin = Origin()  # noqa: RUF009


def is_figure(cell: str) -> bool:
    return bool(_FIGURE.fullmatch(cell[:60]))


def lay_out(rows: Grid) -> tuple[tuple[str, ...], int, Grid]:
    """The headings, the number of rows before the data, and the first data rows."""
    rows = [[cell.strip() for cell in row] for row in rows]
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


def squared(rows: Iterable[Sequence[str]], width: int) -> Grid:
    """Trimmed and equally wide, without the blank ones."""
    trimmed = (list(map(str.strip, row)) for row in rows)
    return [row if len(row) == width else fit(row, width) for row in trimmed if any(row)]


def places_of_runs(rows: int, runs: int) -> list[int]:
    """Runs of row numbers, evenly spaced from the first row to the last."""
    last = max(rows - RUN_ROWS, 0)
    starts = (last * run // max(runs - 1, 1) for run in range(runs))
    return sorted({row for start in starts for row in range(start, min(start + RUN_ROWS, rows))})


def fit(row: Sequence[str], width: int) -> list[str]:
    return [*row[:width], *[""] * (width - len(row))]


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
        if _heads_key_figures(rows[place:]):
            score = min(score, 2.4)
        if score > best_score and (known >= 2 or (not data_rows and len(cells) > 0.6 * usual)):
            best, best_score = place, score
    return best


def _heads_key_figures(rows: Grid) -> bool:
    """A report may open with one row of totals under headings of their own, a blank row, and then the table."""
    after = next((row for row in rows[3:] if any(row)), ())
    figures = len(rows) > 3 and any(map(is_figure, rows[1])) and not any(rows[2])
    return figures and bool(after) and after != rows[0] and rows[0] not in rows[3:] and not any(map(is_figure, after))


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
    filled = [row for row in rows if sum(bool(cell.strip()) for cell in row) > 3]
    if not 1 < len(filled) < HEAD_ROWS:
        return False
    dates = sum(shape_of(cell.strip()) is not None and not cell.strip().isdigit() for cell in filled[0][1:])
    counted = any(max(meanings(row[0]).get(role, 0) for role in COUNT_ROLES) >= PADDED for row in filled[1:])
    sized = any(meanings(row[0]).get("inspected", 0) >= PADDED for row in filled[1:])
    numbered = [cell.strip() for cell in filled[0][1:21]] == [str(day) for day in range(1, 21)]
    return (counted and dates > max(2, 0.6 * len(filled[0]))) or (sized and numbered)


def sheet_of_rows(name: str, rows: Grid) -> Sheet:
    if lies_sideways(rows[:TITLE_ROWS]):
        filled = [row for row in rows if sum(bool(cell.strip()) for cell in row) > 3]
        rows = list(itertools.zip_longest(["Day", *filled[0][1:]], *filled[1:], fillvalue=""))
    headings, start, head = lay_out(rows[: TITLE_ROWS + HEAD_ROWS])
    body, width = rows[start:], len(headings)

    def load(wanted: Sequence[str]) -> Cells:
        places = {heading: headings.index(heading) for heading in wanted}
        columns = {
            heading: pa.array([row[place] if place < len(row) else "" for row in body], pa.string())
            for heading, place in places.items()
        }
        overfull = [place for place, row in enumerate(body) if any(itertools.islice(row, width, None))]
        return Cells(pa.table(columns), overfull)

    def sample(runs: int) -> Grid:
        return squared((body[place] for place in places_of_runs(len(body), runs)), width) or head

    return Sheet(name, headings, head, start + 1, len(body), load, sample)
