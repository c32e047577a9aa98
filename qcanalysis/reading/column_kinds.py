"""What a column is, by its heading and its cells together.

Most of this tells counts of units from the other numbers in a table: ids, codes, measurements and weights.
"""

import itertools
import math
import re

from qcanalysis.reading.cells.numbers import parse_attempt
from qcanalysis.reading.columns import REPEATING, Column
from qcanalysis.reading.vocabulary import COUNT_ROLES, EXACT, GROUP_ROLES, VALUES, meanings, plain

_ORDER_NUMBER = 100_000  # and above. Counts this large would differ by more than a tenth
_BULK_SIGN = re.compile(r"[(\[](t|g|m|m2|m²|l|ft|k|k ?pcs|'?000s?|x ?1,?000)[)\]]|[$€£¥]")
_NUMBER_WORDS = {"no", "nr", "number", "num"}


def is_relevant(column: Column) -> bool:
    """Not a target, a cost, a temperature, a running total or the like."""
    return not column.mentions("unrelated", "running")


def is_count(column: Column) -> bool:
    """Whether it could count units or defects."""
    holds_counts = column.is_whole or (
        column.is_headed(*COUNT_ROLES, "flaw") and (column.is_numeric or not column.examples)
    )
    if not holds_counts or not is_relevant(column) or _is_named_otherwise(column) or is_id(column):
        return False
    if column.is_percentages or (column.has_word("flags") and column.is_flag):
        return False
    return column.mentions("inspected") or not is_bulk(column)  # defects may be counted in so many metres


def _is_named_otherwise(column: Column) -> bool:
    """Whether the heading fits another role better than it fits a count."""
    as_count = column.score(*COUNT_ROLES, "flaw")
    as_label = column.score("group", "station", "equipment", "mode", "attempt", "note", "unit")
    as_mode = column.mentions("mode") and not column.is_headed(*COUNT_ROLES, "flaw")
    return int(as_label) > int(as_count) or as_mode or column.score("rate", "yield") > as_count


def is_quantity(column: Column) -> bool:
    """Headed as pieces, as "Qty" and "Good pcs" are. "Count" and "Pass count" may be of a unit's checks."""
    return column.mentions(*COUNT_ROLES) and column.has_word("pieces") and not column.has_word("checks")


def is_id(column: Column) -> bool:
    """Whether it names or numbers something. "Reject no" does only if it keeps rising, as it may be a count."""
    first_rows = list(column.consecutive[:9])
    from_one = len(first_rows) > 5 and first_rows == [str(row + 1) for row in range(len(first_rows))]
    last_word = column.words[-1] if column.words else ""
    if last_word in VALUES["identifiers"] or (from_one and column.variety > 0.9):
        return True
    return last_word in VALUES["numbers"] and keeps_rising(column)


def keeps_rising(column: Column) -> bool:
    numbers = column.numbers[: len(column.consecutive)]
    rises = sum(a < b for a, b in itertools.pairwise(numbers))
    return column.is_row_numbers or (len(numbers) > 5 and rises > 0.9 * len(numbers))


def is_code(column: Column) -> bool:
    """Numbers that name something, by their heading ("Loop number") or as orders do: long, and all much alike."""
    if column.mentions(*COUNT_ROLES, "flaw") or not column.is_whole:
        return False
    numbers = sorted(filter(math.isfinite, column.numbers))
    alike = len(column.distinct) > 3 and _ORDER_NUMBER < numbers[-1] < 1.1 * numbers[len(numbers) // 10]
    return alike or (len(column.words) > 1 and column.words[-1] in VALUES["numbers"])


def is_bulk(column: Column) -> bool:
    """Weights, lengths, money or thousands, as under "Scrap kg". "25 kg bags" and "Weight rejects" count units."""
    if column.mentions("rate", "yield") or not column.examples:
        return False
    if not column.is_numeric:
        with_unit = [re.fullmatch(r"[\d.,]+ ?(\D+)", text) for text in column.examples]
        return all(found and plain(found[1]) in VALUES["bulk"] for found in with_unit)
    pairs = itertools.pairwise(["", *column.words])
    named = any(word in VALUES["bulk"] and not before.isdigit() for before, word in pairs)
    return named or bool(_BULK_SIGN.search(column.heading)) or (column.has_word("weight") and not column.is_whole)


def is_measured(column: Column) -> bool:
    """Numbers under a heading such as "Tool wear" or "Batch size", which is about a group but does not name it."""
    last_word = "".join(column.words[-1:])
    if not column.is_numeric or is_id(column) or last_word in _NUMBER_WORDS:
        return False
    labels = (*GROUP_ROLES, "step")
    is_label = column.score(*labels) >= EXACT or not meanings(last_word).keys().isdisjoint(labels)
    return column.mentions(*COUNT_ROLES) or not is_label


def is_bare_share(column: Column) -> bool:
    """A "Rate" or "%" could be of anything."""
    return {*column.words} <= VALUES["percent"] | VALUES["ratio"] | {"p"}


def describes_defects(column: Column) -> bool:
    """As "Defect severity" and "Defects per wafer" do, which count nothing in the row."""
    if column.is_headed("defective"):
        return False
    words = [word for word in column.words if word not in VALUES["filler"]]
    about = len(words) > 1 and words[0] in VALUES["about_defects"] and not meanings(words[-1])
    return about or "per" in words


def holds_flaws(column: Column) -> bool:
    """Whether most of its values are known kinds of defect, such as Scratch."""
    if not (column.is_text and 1 < len(column.distinct) < 50) or column.mentions("note", "unit", "result"):
        return False
    return sum("flaw" in meanings(text) for text in column.distinct) > 0.6 * len(column.distinct)


def is_attempts(column: Column) -> bool:
    """Attempts start at 0, 1 or 2 and come back often, unlike a counter of tests."""
    numbers = [parse_attempt(text) for text in column.distinct if plain(text) not in VALUES["total"]]
    known = [number for number in numbers if number is not None]
    counter = len(numbers) > 20 and column.variety > 0.5
    return is_relevant(column) and not counter and len(known) >= len(numbers) / 2 and min(known, default=9) <= 2


def names_groups(column: Column) -> bool:
    """A line, lot, station or the like."""
    return column.mentions(*GROUP_ROLES) and not column.mentions("unrelated")


def could_name_units(column: Column) -> bool:
    is_period = column.mentions("time") and (column.is_whole or column.variety < REPEATING)  # "Tag" is German for day
    named_otherwise = is_period or column.mentions("mode", "note", "unrelated", "station")
    if named_otherwise and not column.mentions("unit"):
        return False
    return column.is_full and column.variety > 0.1 and (column.is_text or (column.is_whole and not column.is_dates))


def is_headed_as_serials(column: Column) -> bool:
    """Beyond doubt: "Serial" or "Barcode", but not "ID" or "Board"."""
    return column.is_headed("unit") and not column.mentions("vague")
