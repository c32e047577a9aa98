"""Which columns say how many of a sample's units were bad."""

from qcanalysis.reading.column_kinds import describes_defects
from qcanalysis.reading.columns import Column
from qcanalysis.reading.roles.counts.arithmetic import add_up, is_within
from qcanalysis.reading.roles.counts.defects import could_be_reasons
from qcanalysis.reading.roles.counts.start import good_columns, rate_columns
from qcanalysis.reading.roles.draft import ANY_HEADING, Draft
from qcanalysis.reading.roles.plan import OUTCOMES


def with_outcomes(draft: Draft) -> list[Draft]:
    """A draft for each candidate of the most direct kind: defective units, good units, a rate, or types of defect."""
    draft = _with_total_of_flaws(draft)
    if draft.has(*OUTCOMES):
        return [draft]
    if draft.is_open("defective") and (candidates := defective_columns(draft)):
        return [draft.giving("defective", columns) for columns in candidates]
    if draft.is_open("good") and (good := good_columns(draft)):
        return draft.each("good", [column for column in good if column.is_headed("good")] or good)
    if draft.is_open("rate") and (rates := rate_columns(draft)):
        first_pass = [column for column in rates if column.mentions("first_test") or column.has_word("first_yield")]
        return draft.each("rate", first_pass[:1] or rates)
    if draft.is_open("defective") and (types := type_columns(draft)):
        return [draft.giving("defective", columns) for columns in _sums_of_types(types)]
    return [each for each in draft.each("defective", _bare_counts(draft)) if each.has("defective")]


def _with_total_of_flaws(draft: Draft) -> Draft:
    """After "Scratch" and "Dent", a bare "Total" may be their sum and not the units inspected."""
    flaws = [column for column in draft.counts if column.mentions("flaw")]
    if len(flaws) < 2 or draft.has(*OUTCOMES) or any(column.mentions("defective") for column in draft.counts):
        return draft
    return draft.best("defective", lambda column: column.has_word("total") and add_up(flaws, column), least=ANY_HEADING)


def _bare_counts(draft: Draft) -> list[Column]:
    """A "Qty" counts defects if it stands beside the units inspected or beside their reasons."""
    sized = draft.has("inspected") or any(column.mentions("inspected") for column in draft.counts)
    if not (sized or draft.has("defect_type") or any(map(could_be_reasons, draft.free()))):
        return []
    bare = [column for column in draft.named_counts("count") if not column.mentions("produced")]
    return [column for column in bare if not column.mentions("inspected")] or bare[1:]


def defective_columns(draft: Draft) -> list[list[Column]]:
    """The likeliest column. Others that it cannot contain are offered too, added to it and singly."""
    totals = _totals_of_defects(draft)
    if not totals:
        return []
    if draft.wants_defects:
        totals = [column for column in totals if column.has_word("defects")] or totals
    of_units = [column for column in totals if column.is_headed("defective_units")]
    sums = [column for column in totals if column.has_word("total") and _sums_up_the_rest(column, draft)]
    first = (of_units or sums or totals)[0]
    others = [c for c in draft.counts if c in totals or (c.has_word("disposals") and not c.mentions("retest"))]
    others = [column for column in others if column is not first and not _contains(first, column, draft)]
    if first in sums or not others:
        return [[first]]
    return [[first], [first, *others], *([column] for column in others if column in totals)]


def _totals_of_defects(draft: Draft) -> list[Column]:
    """The columns whose headings speak of all the defective units, and not of one type of defect."""
    named = [column for column in draft.named_counts("defective") if not describes_defects(column)]
    if plainly := [column for column in named if column.is_headed("defective") and not column.mentions("flaw")]:
        return plainly
    named = [c for c in named if c.mentions("first_test")] or [c for c in named if not c.mentions("retest")]
    if len(named) != 1:
        return []
    only = named[0]  # such as "Boards failed" or "Defective chips"
    flaws = [column for column in draft.counts if column.mentions("flaw") and not column.mentions("inspected")]
    is_a_type = only in flaws and not (flaws == named and only.mentions("defective_units"))
    return named if not is_a_type and all(is_within(flaw, only) for flaw in flaws) else []


def _contains(first: Column, other: Column, draft: Draft) -> bool:
    """Whether adding `other` to `first` would add nothing, or count the same units again."""
    if first.mentions("defective_units") and other.has_word("defects") and not other.mentions("defective_units"):
        return True
    if not other.exceeds(0) or first.cells == other.cells:
        return True
    # Rejects may include those reworked. Scrap includes nothing else, and Good, Rework and Reject divide the units up.
    divided = bool(good_columns(draft)) and not any(column.mentions("inspected") for column in draft.columns.values())
    return is_within(other, first) and not first.has_word("disposals") and not divided


def _sums_up_the_rest(total: Column, draft: Draft) -> bool:
    parts = [c for c in draft.counts if c is not total and not c.mentions("inspected", "good", "time")]
    return len(parts) > 1 and add_up(parts, total)


def type_columns(draft: Draft) -> list[Column]:
    """Columns that add up to the defective units, or else whose headings name kinds of defect."""
    others = [c for c in draft.free() if c in draft.counts and not c.is_row_numbers]
    others = [c for c in others if not c.mentions("inspected", "good", "time", "count") and not describes_defects(c)]
    flaws = [column for column in others if column.mentions("flaw", "defective")]
    if draft.has("defective"):
        adding_up = [group for group in (others, flaws) if len(group) > 1 and add_up(group, draft["defective"])]
        types = adding_up[0] if adding_up else [column for column in flaws if column.mentions("flaw")]
    else:  # an unknown heading among known kinds is one more kind if, like them, it is sometimes 0
        types = others if flaws and all(column in flaws or 0 in column.numbers for column in others) else []
    return types if len(types) > 1 else []


def _sums_of_types(types: list[Column]) -> list[list[Column]]:
    """A column of unknown meaning may be the total of the others, or count something else altogether."""
    known = [column for column in types if column.mentions("flaw")]
    for column in types:
        rest = [other for other in types if other is not column]
        if column not in known and len(rest) > 1 and column.exceeds(0) and add_up(rest, column):
            return [[column]]
    if len(known) >= len(types) / 2:
        return [types]
    named = [column for column in types if column.mentions("flaw", "defective")]
    return [types, named, *([column] for column in named if column not in known)]
