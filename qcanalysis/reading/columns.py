"""What a column holds in rows from across the file, as evidence for or against what its heading says."""

import itertools
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from qcanalysis.reading.cells.abbreviated import is_packed_stamp
from qcanalysis.reading.cells.dates import shape_of
from qcanalysis.reading.cells.numbers import parse_number
from qcanalysis.reading.files.sheet import RUNS, Sheet
from qcanalysis.reading.vocabulary import VALUES, is_missing, meanings, plain

_MOST = 0.6  # of a column's values; the rest may be slips, totals or footers
_LOOKED_AT = 30
_BARE_DATE = re.compile(r"[345]\d{4}([.,]\d+)?|1\d{9}(\d{3}|\.\d+)?|(19|20)\d\d[01]\d[0-3]\d(\d{4}|\d{6}|\d{9})?")


def holds_dates(values: Sequence[str], named: bool, share: float = _MOST) -> bool:
    """Bare numbers are dates only under a heading that says so."""

    def is_date(text: str) -> bool:
        if re.fullmatch(r"\d+([.,]\d+)?", text):
            return named and (bool(_BARE_DATE.fullmatch(text)) or is_packed_stamp(text))
        shape = shape_of(text)
        return shape is not None and shape.kind != "clock" and (named or not re.match(r"[A-Z]+[-_]?\d|[\d-]{7}$", text))

    return sum(map(is_date, values)) > share * len(values)


@dataclass(frozen=True, eq=False)
class Column:
    heading: str
    cells: Sequence[str]

    @cached_property
    def meanings(self) -> Mapping[str, float]:
        return meanings(self.heading)

    def score(self, *words: str) -> float:
        """How well the heading matches the best of these lists in the vocabulary; 0 for not at all."""
        return max((self.meanings.get(word, 0) for word in words), default=0)

    @cached_property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    @cached_property
    def different(self) -> list[str]:
        return list(dict.fromkeys(self.filled))

    @cached_property
    def sample(self) -> list[str]:
        missing = {text for text in self.different if not text[-1].isdigit() and is_missing(text)}
        present = [cell for cell in self.filled if cell not in missing]
        return present[:: len(present) // _LOOKED_AT + 1]

    @cached_property
    def numbers(self) -> list[float]:
        values = {text: parse_number(text) for text in self.different}
        return [values.get(cell, math.nan) for cell in self.cells]

    @cached_property
    def is_numeric(self) -> bool:
        return sum(math.isfinite(parse_number(text)) for text in self.sample) >= len(self.sample) / 2 > 0

    @cached_property
    def is_whole(self) -> bool:
        whole = sum(parse_number(text).is_integer() and "%" not in text for text in self.sample)
        return whole > _MOST * len(self.sample)

    @cached_property
    def is_dates(self) -> bool:
        return holds_dates(self.sample, named="time" in self.meanings)

    @cached_property
    def is_clock(self) -> bool:
        shapes = map(shape_of, self.sample)
        return sum(shape is not None and shape.kind == "clock" for shape in shapes) > _MOST * len(self.sample)

    @cached_property
    def is_text(self) -> bool:
        return bool(self.filled) and not (self.is_numeric or self.is_dates or self.is_clock)

    @cached_property
    def is_verdicts(self) -> bool:
        words = VALUES["pass"] | VALUES["fail"]
        verdicts = {text for text in self.different if not text[-1].isdigit() and plain(text) in words}
        if all(len(text) == 1 and text.isascii() for text in verdicts) and len(self.different) > len(verdicts):
            return False  # F is also a line or a shift
        return sum(cell in verdicts for cell in self.filled) > 0.1 * len(self.filled)

    @cached_property
    def is_row_numbers(self) -> bool:
        steps = [abs(b - a) == 1 for a, b in itertools.pairwise(self.numbers)] if self.is_numeric else []
        return (
            sum(steps) > 0.7 * len(steps) and len(self.different) > 0.4 * len(self.filled) and len(self.different) > 2
        )

    @property
    def is_full(self) -> bool:
        return len(self.filled) > 0.9 * len(self.cells)

    @property
    def variety(self) -> float:
        return len(self.different) / max(len(self.filled), 1)

    def is_running_total_of(self, other: "Column") -> bool:
        rows = list(itertools.pairwise(zip(self.numbers, other.numbers, strict=True)))
        oldest_first = [now - before == added for (before, _), (now, added) in rows if added > 0]
        newest_first = [now - before == added for (now, added), (before, _) in rows if added > 0]
        fitting = any(len(fits) > 1 and sum(fits) > 0.7 * len(fits) for fits in (oldest_first, newest_first))
        return fitting and len(self.different) > 2


def columns_of(sheets: Sequence[Sheet]) -> list[Column]:
    """Of sheets that have the same headings."""
    chosen = [*sheets[: -1 : len(sheets) // RUNS + 1], sheets[-1]]
    rows = [row for sheet in chosen for row in sheet.sample(max(RUNS // len(chosen), 1))]
    return [Column(heading, [row[place] for row in rows]) for place, heading in enumerate(sheets[0].headings)]
