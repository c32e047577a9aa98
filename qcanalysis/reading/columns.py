"""What a column holds in rows from across the file, as evidence for or against what its heading says."""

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
    COUNT_ROLES,
    GROUP_ROLES,
    PADDED,
    VALUES,
    WHOLE,
    gives_no_verdict,
    heading_words,
    is_missing,
    is_pass,
    meanings,
    plain,
)

_MOST = 0.6  # of a column's values; the rest may be slips, totals or footers
_LOOKED_AT = 30
_LONG_NUMBER = 100_000
_VERDICTS = VALUES["pass"] | VALUES["fail"]
_BULK_SIGN = re.compile(r"[(\[](t|g|m|m2|m²|l|ft|k|k ?pcs|'?000s?|x ?1,?000)[)\]]|[$€£¥]")
_BARE_DATE = re.compile(r"[345]\d{4}([.,]\d+)?|1\d{9}(\d{3}|\.\d+)?|(19|20)\d\d[01]\d[0-3]\d(\d{4}|\d{6}|\d{9})?")


def holds_dates(values: Sequence[str], named: bool, share: float = _MOST) -> bool:
    """Bare numbers are dates only under a heading that says so."""

    def is_date(text: str) -> bool:
        if re.fullmatch(r"\d+([.,]\d+)?", text):
            return named and (bool(_BARE_DATE.fullmatch(text)) or is_packed_stamp(text))
        shape = date_pattern(text)
        return shape is not None and shape.kind != "clock" and (named or not re.match(r"[A-Z]+[-_]?\d|[\d-]{7}$", text))

    return sum(map(is_date, values)) > share * len(values)


@dataclass(frozen=True, eq=False)
class Column:
    heading: str
    cells: Sequence[str]
    added: int = 0  # so many of the last cells are from rows picked for their rare values

    def with_cells(self, texts: Sequence[str]) -> "Column":
        return Column(self.heading, [*self.cells, *map(str.strip, texts)], self.added + len(texts))

    @cached_property
    def runs(self) -> Sequence[str]:
        """The cells that were sampled in runs of neighbouring rows."""
        return self.cells[: len(self.cells) - self.added]

    @cached_property
    def words(self) -> list[str]:
        return heading_words(self.heading)

    def says(self, listing: str) -> bool:
        """Whether the heading has a word from this list of values in the vocabulary."""
        return not VALUES[listing].isdisjoint(self.words)

    @cached_property
    def meanings(self) -> Mapping[str, float]:
        return meanings(self.heading)

    def score(self, *words: str) -> float:
        """How well the heading matches the best of these lists in the vocabulary; 0 for not at all."""
        return max([0, *(score for word, score in self.meanings.items() if word in words)])

    @cached_property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    @cached_property
    def different(self) -> list[str]:
        return list(dict.fromkeys(self.filled))

    @cached_property
    def present(self) -> list[bool]:
        missing = {"", *(text for text in self.different if not text[-1].isdigit() and is_missing(text))}
        return [cell not in missing for cell in self.cells]

    @cached_property
    def sample(self) -> list[str]:
        present = [
            cell for cell in itertools.compress(self.cells, self.present) if cell[0] != "#" or not is_error(cell)
        ]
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
        shapes = map(date_pattern, self.sample)
        return sum(shape is not None and shape.kind == "clock" for shape in shapes) > _MOST * len(self.sample)

    @cached_property
    def is_text(self) -> bool:
        return bool(self.filled) and not (self.is_numeric or self.is_dates or self.is_clock)

    @cached_property
    def is_verdicts(self) -> bool:
        verdicts = {text for text in self.different if not text[-1].isdigit() and plain(text) in _VERDICTS}
        if all(len(text) == 1 and text.isascii() for text in verdicts) and len(self.different) > len(verdicts):
            return False  # F is also a line or a shift
        return sum(cell in verdicts for cell in self.filled) > 0.1 * len(self.filled)

    @cached_property
    def is_row_numbers(self) -> bool:
        steps = (
            [abs(b - a) == 1 for a, b in itertools.pairwise(self.numbers[: len(self.runs)])] if self.is_numeric else []
        )
        return (
            sum(steps) > 0.7 * len(steps) and len(self.different) > 0.4 * len(self.filled) and len(self.different) > 2
        )

    @property
    def is_full(self) -> bool:
        return sum(self.present[: len(self.runs)]) > 0.9 * len(self.runs)

    @property
    def is_mostly_filled(self) -> bool:
        return sum(self.present[: len(self.runs)]) > len(self.runs) / 2

    @cached_property
    def commonest(self) -> str:
        return statistics.mode(self.runs or [""])

    @property
    def commonest_share(self) -> float:
        return self.runs.count(self.commonest) / max(len(self.runs), 1)

    @property
    def is_nearly_constant(self) -> bool:
        return self.commonest_share > 0.95

    @cached_property
    def holds_blocks(self) -> bool:
        """Whether each value fills some neighbouring rows, and seldom comes back."""
        blocks = len([value for value, _ in itertools.groupby(self.runs)])
        return 2 < blocks <= len(self.runs) / 2 and len(self.different) > 0.3 * blocks

    @cached_property
    def has_passes(self) -> bool:
        return any(map(is_pass, self.different))

    @property
    def is_yes_or_no(self) -> bool:
        return len(self.different) > 1 and {*map(plain, self.different)} <= VALUES["yes"] | VALUES["no"] | {"0", "1"}

    @property
    def is_flag(self) -> bool:
        return self.is_whole and {*map(parse_number, self.different[:5])} <= {0, 1}

    @property
    def is_mostly_zero(self) -> bool:
        return self.is_whole and self.numbers[: len(self.runs)].count(0) > _MOST * len(self.runs)

    @cached_property
    def failing(self) -> list[bool]:
        """As a column of results. Where no word for a pass is known, the commonest value is taken for one."""
        if not (self.has_passes or self.is_verdicts):
            return [cell != self.commonest for cell in self.cells]
        failures = {text for text in self.different if not (is_pass(text) or gives_no_verdict(text))}
        return [cell in failures for cell in self.cells]

    def share_apart(self, failing: Sequence[bool]) -> float:
        """Of the failing rows, those with a value that no other row has."""
        elsewhere = {cell for cell, fails in zip(self.cells, failing, strict=True) if not fails}
        return sum(cell not in elsewhere for cell in itertools.compress(self.cells, failing)) / max(sum(failing), 1)

    @cached_property
    def holds_flaws(self) -> bool:
        if not (self.is_text and 1 < len(self.different) < 50) or self.score("note", "unit", "result"):
            return False
        return sum(meanings(text).get("flaw", 0) > 0 for text in self.different) > 0.6 * len(self.different)

    @cached_property
    def is_id(self) -> bool:
        """ "Reject no" may count the rejects as well as number them."""
        last = self.words[-1] if self.words else ""
        counts_rows = len(self.runs) > 5 and self.runs[:9] == [str(row) for row in range(1, len(self.runs[:9]) + 1)]
        return (
            (counts_rows and self.variety > 0.9)
            or last in VALUES["identifiers"]
            or (last in VALUES["numbers"] and self._only_rises)
        )

    @property
    def is_code(self) -> bool:
        """Numbers that name something, by their heading ("Loop number") or as orders do: long, and all much alike."""
        if self.score(*COUNT_ROLES, "flaw") or not self.is_whole:
            return False
        numbers = sorted(filter(math.isfinite, self.numbers))
        alike = len(self.different) > 3 and _LONG_NUMBER < numbers[-1] < 1.1 * numbers[len(numbers) // 10]
        return alike or (len(self.words) > 1 and self.words[-1] in VALUES["numbers"])

    @property
    def is_id_number(self) -> bool:
        return self.is_id and self._only_rises

    @cached_property
    def _only_rises(self) -> bool:
        numbers = self.numbers[: len(self.runs)]
        return self.is_row_numbers or sum(a < b for a, b in itertools.pairwise(numbers)) > 0.9 * len(numbers) > 5

    @property
    def qualifies_defects(self) -> bool:
        """As in "Defect severity" or "Defects per wafer", which count nothing in the row."""
        if self.score("defective") >= PADDED:
            return False
        words = [word for word in self.words if word not in VALUES["filler"]]
        about = len(words) > 1 and words[0] in VALUES["about_defects"] and not meanings(words[-1])
        return about or "per" in words

    @cached_property
    def is_bulk(self) -> bool:
        """Weights, lengths, money or thousands, as under "Scrap kg". "25 kg bags" and "Weight rejects" count units."""
        if self.score("rate", "yield") or not self.sample:
            return False
        if not self.is_numeric:
            amounts = [re.fullmatch(r"[\d.,]+ ?(\D+)", text) for text in self.sample]
            return all(found and plain(found[1]) in VALUES["bulk"] for found in amounts)
        pairs = itertools.pairwise(["", *self.words])
        named = any(word in VALUES["bulk"] and not before.isdigit() for before, word in pairs)
        return named or bool(_BULK_SIGN.search(self.heading)) or (self.says("weight") and not self.is_whole)

    @property
    def is_bare_share(self) -> bool:
        """A "Rate" or "%" could be of anything."""
        return {*self.words} <= VALUES["percent"] | VALUES["ratio"] | {"p"}

    @property
    def names_groups(self) -> bool:
        return bool(self.score(*GROUP_ROLES)) and not self.score("unrelated")

    @cached_property
    def is_measured(self) -> bool:
        """Numbers under a heading such as "Tool wear" or "Batch size", which is about a group but does not name it."""
        if not self.is_numeric or self.is_id or self.words[-1:] in (["no"], ["nr"], ["number"], ["num"]):
            return False
        named = max((meanings("".join(self.words[-1:])).get(role, 0) for role in (*GROUP_ROLES, "step")), default=0)
        return bool(self.score(*COUNT_ROLES)) or not (named or self.score(*GROUP_ROLES, "step") >= WHOLE)

    @property
    def could_name_units(self) -> bool:
        period = self.score("time") and (self.is_whole or self.variety < 0.5)  # "Tag" is also German for day
        named_otherwise = (period or self.score("mode", "note", "unrelated", "station")) and not self.score("unit")
        plausible = self.is_text or (self.is_whole and not self.is_dates)
        return self.is_full and self.variety > 0.1 and plausible and not named_otherwise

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
    samples = (tuple(map(tuple, sheet.sample(max(RUNS // len(chosen), 1)))) for sheet in chosen)
    rows = [row for sample in dict.fromkeys(samples) for row in sample]  # a file given twice shows nothing more
    return [Column(heading, [row[place] for row in rows]) for place, heading in enumerate(sheets[0].headings)]
