"""The files that rows came from: their order, the time that they cover, and how fine their clocks are."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from qcanalysis.reading.errors import Origin
from qcanalysis.reading.ledger import Ledger
from qcanalysis.reading.records import DAY
from qcanalysis.reading.rows import Rows
from qcanalysis.reading.source import Overlap
from qcanalysis.reading.vocabulary import fold

SECOND, MINUTE = 1000, 60_000  # in ticks
_TIMES_SAMPLED = 50  # of a file's times, to see what they are rounded to
# One time may be a whole minute by chance. It takes so many different ones to show that all are rounded.
_TIMES_THAT_SHOW_ROUNDING = {SECOND: 2, MINUTE: 2, DAY: 3}


@dataclass(frozen=True, eq=False)
class Export:
    """One file, or one sheet of a workbook."""

    name: str
    rows: slice
    first: int  # the ticks of its earliest and latest rows
    last: int
    grain: int  # the ticks to which its times are rounded
    has_clock: bool  # whether its rows have times of day
    origin: Origin
    role_headings: frozenset[str]  # the columns that have a role, folded
    station: str  # the one that names the tester, folded, or empty

    @property
    def size(self) -> int:
        return self.rows.stop - self.rows.start

    @property
    def recency(self) -> tuple[int, int, int]:
        """Sorts files from the oldest. Of those that came together, the one that reaches further was exported later."""
        return self.origin.delivery, self.last, self.origin.place


def exports_of(rows: Rows, ledger: Ledger) -> list[Export]:
    """In the order of their rows."""
    bounds = [0, *(np.flatnonzero(rows.files[1:] != rows.files[:-1]) + 1).tolist(), len(rows)]
    return [_export(rows, slice(start, stop), ledger) for start, stop in itertools.pairwise(bounds)]


def _export(rows: Rows, part: slice, ledger: Ledger) -> Export:
    table, sheet, _ = ledger.source_of(int(rows.files[part.start]))
    ticks = rows.time.ticks[part]
    sample = set() if rows.time.kind == "order" else set(ticks[:: len(ticks) // _TIMES_SAMPLED + 1].tolist())
    return Export(
        name=sheet.name,
        rows=part,
        first=int(ticks.min()),
        last=int(ticks.max()),
        grain=_grain(sample),
        has_clock=any(tick % DAY for tick in sample),
        origin=sheet.origin,
        station=fold(table.roles.get("station", "")),
        role_headings=frozenset(map(fold, table.plan.headings)),
    )


def _grain(times: set[int]) -> int:
    for grain in (DAY, MINUTE, SECOND):
        if len(times) >= _TIMES_THAT_SHOW_ROUNDING[grain] and not any(time % grain for time in times):
            return grain
    return 1


def common_grain(exports: Sequence[Export]) -> int:
    """The coarsest. A spreadsheet drops the seconds from a file that it saves, which must still match the others."""
    return max(export.grain for export in exports)


def share_a_clock(exports: Sequence[Export]) -> bool:
    """Whether rows of different files can be matched by their times of day."""
    return common_grain(exports) < DAY and any(export.has_clock for export in exports)


def share_seconds(exports: Sequence[Export]) -> bool:
    return share_a_clock(exports) and common_grain(exports) < MINUTE


def share_any_time(exports: Sequence[Export]) -> bool:
    spans = np.array(sorted((export.first, export.last) for export in exports)) // common_grain(exports)
    return bool((spans[1:, 0] <= spans[:-1, 1]).any())


def export_of_row(exports: Sequence[Export], places: NDArray) -> NDArray[np.intp]:
    return np.searchsorted([export.rows.start for export in exports], places, "right") - 1


def answer_for(export: Export, exports: Sequence[Export]) -> Overlap | None:
    """The first answer given with this file or after it: a question's totals cover every file in doubt by then."""
    answered = [each.origin for each in exports if each.origin.overlap]
    since = [origin for origin in answered if origin.delivery >= export.origin.delivery]
    return min(since, key=lambda origin: origin.delivery).overlap if since else export.origin.overlap_for_all


def answer_about_missing(export: Export, exports: Sequence[Export]) -> Overlap | None:
    """Whether rows that this file lacks are to go. A line that was once told to add rows up goes on keeping them."""
    was_told_to_keep = any(each.origin.overlap == "add" for each in exports)
    return answer_for(export, exports) or ("add" if was_told_to_keep else None)


def are_newest_first(rows: Rows, exports: Sequence[Export]) -> bool:
    ticks = rows.time.ticks
    return bool(sum(np.sign(ticks[each.rows.stop - 1] - ticks[each.rows.start]) for each in exports) < 0)


def oldest_first(rows: Rows, exports: Sequence[Export]) -> list[Export]:
    """By the time that they cover, or as they were given where that does not tell."""
    return sorted(exports, key=lambda export: (export.first, export.last)) if rows.time.kind == "dates" else [*exports]


def as_one_log(rows: Rows, exports: Sequence[Export]) -> Rows:
    """The files in the order of the log that they were cut from, as row order decides between tests of one time."""
    if share_seconds(exports) or not share_any_time(exports):
        return rows
    ordered = oldest_first(rows, exports)
    if are_newest_first(rows, exports):
        ordered.reverse()
    if ordered == [*exports]:
        return rows
    return rows.take(np.concatenate([np.arange(export.rows.start, export.rows.stop) for export in ordered]))
