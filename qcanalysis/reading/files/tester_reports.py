"""Telling a tester's report, with a block of lines for each unit, by its first lines and before it is parsed."""

import itertools
import re
from collections.abc import Sequence

from qcanalysis.reading.errors import InputError
from qcanalysis.reading.vocabulary import SPELLINGS

TAGS = "|".join(tag.replace(" ", r"[\W_]?") for tag in SPELLINGS["report_tags"])
_NAMES_A_UNIT = re.compile(rf"(?i)([^,;|\t]*?)\b(?:{TAGS})[\s.#:=,;|]+[\w-]*\d[\w-]*[\s,;|]*")
_LONGEST = 120  # characters in such a line
_FEWEST_BLOCKS = 3  # a title may name a gauge or two
_SHORTEST_BLOCK = 3  # lines


def refuse_blocks(lines: Sequence[str]) -> None:
    """Lines of one pattern, such as "14:18:51 SN 6542", each open a block. In a table they would be every row."""
    alike: dict[str, list[int]] = {}
    for place, line in enumerate(lines):
        if len(line) <= _LONGEST and (found := _NAMES_A_UNIT.fullmatch(line)):
            alike.setdefault(re.sub(r"\d", "0", found[1]), []).append(place)
    for places in alike.values():
        if len(places) >= _FEWEST_BLOCKS and all(b - a >= _SHORTEST_BLOCK for a, b in itertools.pairwise(places)):
            raise block_report(places[0] + 1, lines[places[0]].strip())


def block_report(row: int, start: str) -> InputError:
    return InputError(
        f"This is a tester's report with a block of lines for each unit, not a table: row {row:,} starts with "
        f'"{start[:40]}". Export a row for each test or measurement.'
    )
