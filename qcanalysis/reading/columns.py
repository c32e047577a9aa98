"""A column's heading, and what it holds in rows from across the file. `column_kinds` draws the conclusions."""

import itertools
import math
import re
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from qcanalysis.reading.cells.abbreviated import is_packed_stamp
from qcanalysis.reading.cells.dates import date_pattern
from qcanalysis.reading.cells.errors import is_error
from qcanalysis.reading.cells.numbers import parse_number
from qcanalysis.reading.files.sheet import RUNS, Sheet
from qcanalysis.reading.vocabulary import (
    PADDED,
    VALUES,
    gives_no_verdict,
    heading_words,
    is_missing,
    is_pass,
    meanings,
    plain,
)

REPEATING = 0.5  # as a variety. Below it, values come up more than twice each, as labels do and serial numbers do not
_MOST = 0.6  # of a column's values; the rest may be slips, totals or footers
_EXAMPLES = 30  # cells that are parsed to tell numbers, dates and text apart
_VERDICTS = VALUES["pass"] | VALUES["fail"]
_SOME_VERDICTS = 0.1  # of the cells; the rest may name failure modes
_BARE_DATE = re.compile(r"[345]\d{4}([.,]\d+)?|1\d{9}(\d{3}|\.\d+)?|(19|20)\d\d[01]\d[0-3]\d(\d{4}|\d{6}|\d{9})?")


def holds_dates(values: Sequence[str], named: bool, share: float = _MOST) -> bool:
    """Bare numbers, and codes such as "MAR12", are dates only under a heading that is `named` for a time."""

    def is_date(text: str) -> bool:
        if re.fullmatch(r"\d+([.,]\d+)?", text):
            return named and (bool(_BARE_DATE.fullmatch(text)) or is_packed_stamp(text))
        shape = date_pattern(text)
        return shape is not None and shape.kind != "clock" and (named or not re.match(r"[A-Z]+[-_]?\d|[\d-]{7}$", text))

    return sum(map(is_date, values)) > share * len(values)


@dataclass(frozen=True, eq=False)
class Column:
    heading: str
    cells: Sequence[str]  # stretches of consecutive rows, and then rows that were picked for their rare values
    picked: int = 0  # how many were picked

    def with_cells(self, texts: Sequence[str]) -> "Column":
        return Column(self.heading, [*self.cells, *map(str.strip, texts)], self.picked + len(texts))

    # The heading.

    @cached_property
    def words(self) -> list[str]:
        return heading_words(self.heading)

    @cached_property
    def meanings(self) -> Mapping[str, float]:
        return meanings(self.heading)

    def score(self, *lists: str) -> float:
        """How well the heading matches the best of these lists of headings in the vocabulary; 0 for not at all."""
        return max([0, *(score for name, score in self.meanings.items() if name in lists)])

    def mentions(self, *lists: str) -> bool:
        """Whether the heading matches at all, as "Customer rejects" matches "defective"."""
        return not self.meanings.keys().isdisjoint(lists)

    def is_headed(self, *lists: str) -> bool:
        """Whether the heading matches and says nothing more, as "Rejects" and "Reject qty" do."""
        return self.score(*lists) >= PADDED

    def has_word(self, name: str) -> bool:
        """Whether the heading has a word from this list of values in the vocabulary."""
        return not VALUES[name].isdisjoint(self.words)

    # The cells.

    @cached_property
    def consecutive(self) -> Sequence[str]:
        """Without the picked rows, which would distort any share or order."""
        return self.cells[: len(self.cells) - self.picked]

    @cached_property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    @cached_property
    def distinct(self) -> list[str]:
        return list(dict.fromkeys(self.filled))

    @property
    def variety(self) -> float:
        """1 if no value repeats, and near 0 if there are only a few."""
        return len(self.distinct) / max(len(self.filled), 1)

    @cached_property
    def present(self) -> list[bool]:
        """For each cell, whether it holds more than a placeholder such as "n/a"."""
        missing = {"", *(text for text in self.distinct if not text[-1].isdigit() and is_missing(text))}
        return [cell not in missing for cell in self.cells]

    @property
    def is_full(self) -> bool:
        return sum(self.present[: len(self.consecutive)]) > 0.9 * len(self.consecutive)

    @property
    def is_mostly_filled(self) -> bool:
        return sum(self.present[: len(self.consecutive)]) > len(self.consecutive) / 2

    @cached_property
    def examples(self) -> list[str]:
        usable = [cell for cell in itertools.compress(self.cells, self.present) if cell[0] != "#" or not is_error(cell)]
        return usable[:: len(usable) // _EXAMPLES + 1]

    @cached_property
    def commonest(self) -> str:
        return statistics.mode(self.consecutive or [""])

    @property
    def commonest_share(self) -> float:
        return self.consecutive.count(self.commonest) / max(len(self.consecutive), 1)

    @property
    def is_nearly_constant(self) -> bool:
        return self.commonest_share > 0.95

    # Numbers, dates or text.

    @cached_property
    def numbers(self) -> list[float]:
        """For each cell; NaN where it holds none."""
        values = {text: parse_number(text) for text in self.distinct}
        return [values.get(cell, math.nan) for cell in self.cells]

    @cached_property
    def is_numeric(self) -> bool:
        return sum(math.isfinite(parse_number(text)) for text in self.examples) >= len(self.examples) / 2 > 0

    @cached_property
    def is_whole(self) -> bool:
        whole = sum(parse_number(text).is_integer() and "%" not in text for text in self.examples)
        return whole > _MOST * len(self.examples)

    @cached_property
    def is_percentages(self) -> bool:
        return self.is_numeric and sum("%" in text for text in self.examples) > _MOST * len(self.examples)

    @property
    def is_flag(self) -> bool:
        """0 and 1."""
        return self.is_whole and {*map(parse_number, self.distinct[:5])} <= {0, 1}

    @property
    def is_mostly_zero(self) -> bool:
        return self.is_whole and self.numbers[: len(self.consecutive)].count(0) > _MOST * len(self.consecutive)

    def exceeds(self, number: float) -> bool:
        """In any row."""
        return any(each > number for each in self.numbers)

    @cached_property
    def is_row_numbers(self) -> bool:
        if not self.is_numeric or len(self.distinct) <= 2 or self.variety <= 0.4:
            return False
        steps = [abs(b - a) == 1 for a, b in itertools.pairwise(self.numbers[: len(self.consecutive)])]
        return sum(steps) > 0.7 * len(steps)

    @cached_property
    def is_dates(self) -> bool:
        return holds_dates(self.examples, named=self.mentions("time"))

    @cached_property
    def is_clock(self) -> bool:
        shapes = map(date_pattern, self.examples)
        return sum(shape is not None and shape.kind == "clock" for shape in shapes) > _MOST * len(self.examples)

    @cached_property
    def is_text(self) -> bool:
        return bool(self.filled) and not (self.is_numeric or self.is_dates or self.is_clock)

    # As a column of results.

    @cached_property
    def is_verdicts(self) -> bool:
        """Known words for a pass or a failure."""
        verdicts = {text for text in self.distinct if not text[-1].isdigit() and plain(text) in _VERDICTS}
        if all(len(text) == 1 and text.isascii() for text in verdicts) and len(self.distinct) > len(verdicts):
            return False  # F is also a line or a shift
        return sum(cell in verdicts for cell in self.filled) > _SOME_VERDICTS * len(self.filled)

    @cached_property
    def has_passes(self) -> bool:
        return any(map(is_pass, self.distinct))

    @property
    def is_yes_or_no(self) -> bool:
        return len(self.distinct) > 1 and {*map(plain, self.distinct)} <= VALUES["yes"] | VALUES["no"] | {"0", "1"}

    @cached_property
    def failing(self) -> list[bool]:
        """For each cell. Where no word for a pass is known, the commonest value is taken for one."""
        if not (self.has_passes or self.is_verdicts):
            return [cell != self.commonest for cell in self.cells]
        failures = {text for text in self.distinct if not (is_pass(text) or gives_no_verdict(text))}
        return [cell in failures for cell in self.cells]

    def share_unique_to(self, rows: Sequence[bool]) -> float:
        """Of these rows, the share with a value that none of the other rows has."""
        elsewhere = {cell for cell, chosen in zip(self.cells, rows, strict=True) if not chosen}
        return sum(cell not in elsewhere for cell in itertools.compress(self.cells, rows)) / max(sum(rows), 1)


def columns_of(sheets: Sequence[Sheet]) -> list[Column]:
    """Of sheets that have the same headings."""
    chosen = [*sheets[: -1 : len(sheets) // RUNS + 1], sheets[-1]]
    samples = (tuple(map(tuple, sheet.sample(max(RUNS // len(chosen), 1)))) for sheet in chosen)
    rows = [row for sample in dict.fromkeys(samples) for row in sample]  # a file given twice shows nothing more
    return [Column(heading, [row[place] for row in rows]) for place, heading in enumerate(sheets[0].headings)]
