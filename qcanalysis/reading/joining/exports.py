"""The files that rows came from: their order, their names and their clocks."""

import itertools
import re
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
_FEWEST_TIMES = {SECOND: 2, MINUTE: 2, DAY: 3}  # different ones, all whole, that show a clock to be this coarse
_EDITION = re.compile(
    r"(?<!\d)(20\d\d[-_. ]?[01]\d[-_. ]?[0-3]\d|[0-3]?\d[-_.][0-3]?\d[-_.]20\d\d)"  # the day of the export
    r"|\.(csv|tsv|txt|xls[xmb]?|ods)\b"
    r"|\(\d+\)|(?<![a-z])(copy|corrected|fixed|updated|final|new|(v|rev|week|wk|kw)[-_ ]?\d\d?)(?![a-z\d])"
)


@dataclass(frozen=True, eq=False)
class Export:
    """One file, or one sheet of a workbook."""

    name: str
    rows: slice
    first: int  # the ticks of its earliest and latest rows
    last: int
    grain: int  # the ticks to which its times are rounded
    origin: Origin
    has_roles: frozenset[str]  # headings, folded

    @property
    def recency(self) -> tuple[int, int, int]:
        """Of files that came together, the one that reaches further was exported later."""
        return self.origin.delivery, self.last, self.origin.place


def exports_of(rows: Rows, ledger: Ledger) -> list[Export]:
    """In the order of their rows."""
    bounds = [0, *(np.flatnonzero(rows.files[1:] != rows.files[:-1]) + 1).tolist(), len(rows)]
    return [_export(rows, slice(*part), ledger) for part in itertools.pairwise(bounds)]


def _export(rows: Rows, part: slice, ledger: Ledger) -> Export:
    (table, sheet), ticks = ledger.source_of(int(rows.ids[part.start])), rows.time.ticks[part]
    times = np.unique(ticks[:: len(ticks) // 50 + 1])
    step = 1 if rows.time.kind == "order" else int(np.gcd.reduce(times))
    grain = max((size for size, fewest in _FEWEST_TIMES.items() if not step % size and len(times) >= fewest), default=1)
    has_roles = frozenset(map(fold, table.plan.headings))
    return Export(sheet.name, part, int(ticks.min()), int(ticks.max()), grain, sheet.origin, has_roles)


def answer_for(export: Export, exports: Sequence[Export]) -> Overlap | None:
    """An answer given with a delivery settles all that was in doubt by then, as the question's totals did."""
    origins = (each.origin for each in exports if each.origin.delivery >= export.origin.delivery)
    answered = min((origin for origin in origins if origin.overlap), key=lambda origin: origin.delivery, default=None)
    return answered.overlap if answered else export.origin.overlap_for_all


def common_grain(exports: Sequence[Export]) -> int:
    """A spreadsheet drops the seconds from a file that it saves, which must still match the other files."""
    return max(export.grain for export in exports)


def share_any_time(exports: Sequence[Export]) -> bool:
    spans = np.array(sorted((export.first, export.last) for export in exports)) // common_grain(exports)
    return bool((spans[1:, 0] <= spans[:-1, 1]).any())


def export_of_row(exports: Sequence[Export], places: NDArray) -> NDArray[np.intp]:
    return np.searchsorted([export.rows.start for export in exports], places, "right") - 1


def name_difference(one: Export, other: Export) -> frozenset[str]:
    return names_apart(one.name, other.name)


def names_apart(one: str, other: str) -> frozenset[str]:
    """The words that tell two names apart, such as "line1" and "line2". None for two editions of one export."""
    words = [{*re.findall(r"[^\W_]+", _EDITION.sub(" ", name.lower()))} for name in (one, other)]
    return frozenset("#" if word.isdecimal() and len(word) > 2 else word for word in words[0] ^ words[1])
