"""Reading a table as counts by day or by sample: which columns give the units inspected, and which the defective."""

import math
from collections.abc import Sequence

from qcanalysis.reading.columns import Column
from qcanalysis.reading.errors import InputError
from qcanalysis.reading.roles.arithmetic import add_up, bears_out, fits_in, is_within
from qcanalysis.reading.roles.defects import could_be_reasons, plan_counts, repeats_sizes
from qcanalysis.reading.roles.draft import ANY_HEADING, Draft, is_count, is_relevant
from qcanalysis.reading.roles.plan import OUTCOMES, Plan
from qcanalysis.reading.roles.time import with_time
from qcanalysis.reading.vocabulary import COUNT_ROLES, PADDED, WHOLE


def start_counts(draft: Draft) -> tuple[Draft, list[Column]]:
    """With the time found, and the columns that could be counts."""
    draft = draft.start("daily").best("time", lambda column: column.is_dates and len(column.different) > 1, "workday")
    draft = with_time(draft)
    counts = [column for column in draft.free() if is_count(column)]
    named = [column for column in counts if column.score(*COUNT_ROLES)][:12]
    running = [total for total in named if any(total.is_running_total_of(c) for c in named if c is not total)]
    return draft, [column for column in counts if column not in running]


def propose_samples(draft: Draft, counts: Sequence[Column]) -> list[Plan]:
    if blocks := _side_by_side(draft, counts):
        return blocks
    outcomes = _outcomes(_with_total_of_flaws(draft, counts), counts)
    drafts = [sized for outcome in outcomes for sized in _sizes(outcome, counts)]
    drafts, why_ask = _weighed(drafts, counts)
    return [plan_counts(_completed(each, counts), why_ask) for each in drafts]


def size_columns(draft: Draft, counts: Sequence[Column]) -> list[Column]:
    """The units produced serve only where the file does not say how many of them were inspected."""
    sizes = draft.named("inspected", lambda column: column in counts and _outranks(column, "inspected"))
    sizes = [column for column in sizes if not column.score("retest")]
    sizes = [column for column in sizes if not column.is_row_numbers] or sizes
    bare = draft.named("count", lambda column: column in counts and not column.score("defective", "good"))
    bare = [column for column in bare if not column.is_row_numbers and column.words not in (["no"], ["nr"])]
    sizes = [column for column in sizes if column.score("vague") < WHOLE] or bare or sizes
    sizes = [column for column in sizes if not column.score("produced")] or sizes
    return [column for column in sizes if column.score("inspected", "count") >= PADDED] or sizes


def _outranks(column: Column, role: str) -> bool:
    rivals = {"inspected": ("defective", "good"), "good": ("defective", "retest", "flaw")}[role]
    return int(column.score(role)) > int(column.score(*rivals))


def _good_columns(draft: Draft, counts: Sequence[Column]) -> list[Column]:
    return draft.named("good", lambda column: column in counts and _outranks(column, "good"))


def _rate_columns(draft: Draft) -> list[Column]:
    return [c for word in ("rate", "yield") for c in draft.named(word, lambda c: c.is_numeric and is_relevant(c))]


def _with_total_of_flaws(draft: Draft, counts: Sequence[Column]) -> Draft:
    """After "Scratch" and "Dent", a bare "Total" may be their sum and not the units inspected."""
    flaws = [column for column in counts if column.score("flaw")]
    if len(flaws) < 2 or draft.has(*OUTCOMES) or any(column.score("defective") for column in counts):
        return draft
    return draft.best("defective", lambda column: column.says("total") and add_up(flaws, column), least=ANY_HEADING)


def _outcomes(draft: Draft, counts: Sequence[Column]) -> list[Draft]:
    """A draft for each way in which the headings say how many units were bad."""
    if draft.has(*OUTCOMES):
        return [draft]
    if draft.is_open("defective") and (rivals := _defective_columns(draft, counts)):
        return [draft.giving("defective", columns) for columns in rivals]
    if draft.is_open("good") and (good := _good_columns(draft, counts)):
        return draft.each("good", [column for column in good if column.score("good") >= PADDED] or good)
    if draft.is_open("rate") and (rates := _rate_columns(draft)):
        return draft.each("rate", [c for c in rates if c.score("first_test") or c.says("first_yield")][:1] or rates)
    if draft.is_open("defective") and (types := _type_columns(draft, counts)):
        return [draft.giving("defective", columns) for columns in _sums_of_types(types)]
    sized = draft.has("inspected") or any(column.score("inspected") for column in counts)
    if sized or draft.has("defect_type") or any(map(could_be_reasons, draft.free())):
        bare = draft.named("count", lambda column: column in counts and not column.score("produced"))
        bare = [column for column in bare if not column.score("inspected")] or bare[1:]
        return [each for each in draft.each("defective", bare) if each.has("defective")]
    return []


def _defective_columns(draft: Draft, counts: Sequence[Column]) -> list[list[Column]]:
    """The likeliest column. Others that it cannot contain are its rivals, singly and added to it."""
    named = draft.named("defective", lambda column: column in counts and not column.qualifies_defects)
    whole = [column for column in named if column.score("defective") >= PADDED and not column.score("flaw")]
    parts = [c for c in named if c.score("first_test")] or [c for c in named if not c.score("retest")]
    flaws = [column for column in counts if column.score("flaw") and not column.score("inspected")]
    alone = len(parts) == 1 and (parts[0] not in flaws or (flaws == parts and parts[0].score("defective_units")))
    if not whole and alone and all(is_within(flaw, parts[0]) for flaw in flaws):
        whole = parts  # as in "Boards failed" or "Defective chips"
    if not whole:
        return []
    if draft.wants_defects:
        whole = [column for column in whole if column.says("defects")] or whole
    of_units = [column for column in whole if column.score("defective_units") >= PADDED]
    totals = [column for column in whole if column.says("total") and _sums_up(column, counts)]
    first = (of_units or totals or whole)[0]
    others = [c for c in counts if c is not first and (c in whole or (c.says("disposals") and not c.score("retest")))]
    others = [column for column in others if not _covers(first, column)]
    if first in totals or not others:
        return [[first]]
    return [[first], [first, *others], *([column] for column in others if column in whole)]


def _covers(first: Column, other: Column) -> bool:
    """Rejects include those reworked, and defective units their defects. Scrap includes nothing else."""
    if first.score("defective_units") and not other.score("defective_units") and other.says("defects"):
        return True
    nothing = not any(number > 0 for number in other.numbers)
    return nothing or first.cells == other.cells or (is_within(other, first) and not first.says("disposals"))


def _sums_up(total: Column, counts: Sequence[Column]) -> bool:
    parts = [column for column in counts if column is not total and not column.score("inspected", "good", "time")]
    return len(parts) > 1 and add_up(parts, total)


def _type_columns(draft: Draft, counts: Sequence[Column]) -> list[Column]:
    """Columns that add up to the defective units, or else whose headings name kinds of defect."""
    others = [c for c in draft.free() if c in counts and not c.is_row_numbers]
    others = [c for c in others if not c.score("inspected", "good", "time", "count") and not c.qualifies_defects]
    flaws = [column for column in others if column.score("flaw", "defective")]
    if draft.has("defective"):
        adding_up = [group for group in (others, flaws) if len(group) > 1 and add_up(group, draft["defective"])]
        types = adding_up[0] if adding_up else [column for column in flaws if column.score("flaw")]
    else:  # an unknown heading among known kinds is one more kind if, like them, it is sometimes 0
        types = others if flaws and all(column in flaws or 0 in column.numbers for column in others) else []
    return types if len(types) > 1 else []


def _sums_of_types(types: list[Column]) -> list[list[Column]]:
    """A column of unknown meaning may be the total of the others, or count something else altogether."""
    known = [column for column in types if column.score("flaw")]
    named = [column for column in types if column.score("flaw", "defective")]
    totals = [c for c in types if len(types) > 2 and c not in known and add_up([t for t in types if t is not c], c)]
    if totals := [column for column in totals if any(number > 0 for number in column.numbers)]:
        return [totals[:1]]
    return [types] if 2 * len(known) >= len(types) else [types, named, *([c] for c in named if c not in known)]


def _sizes(draft: Draft, counts: Sequence[Column]) -> list[Draft]:
    """A draft for each column that could give the units inspected. Without one, they are the good and the bad."""
    sizes = size_columns(draft, counts) if draft.is_open("inspected") else []
    if not draft.has("inspected") and not any(column.score("inspected") for column in sizes):
        paired = draft.giving("good", _good_columns(draft, counts)[:1]) if draft.has("defective") else draft
        if draft.chose("good") and (defective := _defective_columns(draft, counts)):
            paired = draft.giving("defective", defective[0])
        if paired.has("good") and paired.has("defective"):
            return [paired]
    bad = draft["defective"] if draft.has("defective") else None
    sizes = [c for c in sizes if not (bad and any(_less_by(c, other, bad) for other in sizes))]  # "Input", "Output"
    drafts = draft.each("inspected", [c for c in sizes if not bad or fits_in(bad, c)] or sizes[:1])
    if bad and sizes and sizes[0].score("produced") and not fits_in(bad, sizes[0], slips=0) and draft.is_open("good"):
        return [*drafts, draft.giving("good", sizes[:1])]  # more scrap than output: the output may be the good units
    return drafts


def _less_by(column: Column, other: Column, bad: Column) -> bool:
    return other is not column and other.cells != column.cells and add_up([column, bad], other)


def _weighed(drafts: list[Draft], counts: Sequence[Column]) -> tuple[list[Draft], str]:
    """A further column of good units or of rates either bears a reading out, or is a reading of its own."""
    if not drafts or drafts[0].chose(*OUTCOMES) or not drafts[0].has("inspected", "good") or repeats_sizes(drafts[0]):
        return drafts, ""
    first = drafts[0]
    witnesses = [("good", column) for column in _good_columns(first, counts) if first.has("inspected")]
    witnesses += [("rate", column) for column in _rate_columns(first) if not first.has("rate")]
    witnesses = [(role, column) for role, column in witnesses if first.is_open(role)]
    if borne_out := [each for each in drafts if any(bears_out(role, column, each) for role, column in witnesses)]:
        return borne_out, ""
    witnesses = [(role, column) for role, column in witnesses if not column.is_bare_share]
    if not witnesses or not first.has("inspected"):
        return drafts, ""
    rivals = [first.without(*OUTCOMES).giving(role, [column]) for role, column in witnesses[:3]]
    if first.has("defective") and witnesses[0][0] == "good" and not first.chose("inspected"):
        rivals.append(first.without("inspected").giving("good", [witnesses[0][1]]))
    return drafts + rivals, f'The column "{witnesses[0][1].heading}" does not agree with the other counts.'


def _completed(draft: Draft, counts: Sequence[Column]) -> Draft:
    """With the columns that change no total."""
    draft = draft.best("note", lambda column: not (column.is_numeric or column.is_id))
    if not draft.has("defective"):
        return draft.tallying(_type_columns(draft, counts))
    if len(added := draft.parts["defective"]) > 1:
        return draft.tallying(draft.columns[heading] for heading in added)
    if "" in draft["defective"].cells and draft.has("inspected"):  # a blank beside all good units is a 0
        draft = draft.best("good", lambda column: column in counts and bears_out("good", column, draft))
    return draft.tallying(_type_columns(draft, counts))


def _side_by_side(draft: Draft, counts: Sequence[Column]) -> list[Plan]:
    """Shifts or lines may stand side by side, each with its own pair of columns."""
    if draft.has("inspected", *OUTCOMES):
        return []
    sizes = _namesakes([column for column in counts if not column.score("defective", "good")], "inspected")
    good, bad = _namesakes([c for c in counts if not c.score("defective")], "good"), _namesakes(counts, "defective")
    pairings = [("inspected", sizes, "defective", bad), ("inspected", sizes, "good", good)]
    for left, lefts, right, rights in [*pairings, ("good", [] if sizes else good, "defective", bad)]:
        if len(lefts) == len(rights) > 1:
            _refuse_separate_tables(draft)
            blocks = [(lefts, rights), *(([a], [b]) for a, b in zip(lefts, rights, strict=True))]
            why = f'Several sets of counts stand side by side, such as "{rights[0].heading}" and "{rights[1].heading}".'
            return [draft.giving(left, a).giving(right, b).plan("sample", why_ask=why) for a, b in blocks]
    return []


def _refuse_separate_tables(draft: Draft) -> None:
    """Counts cannot be added across a row if each set has dates of its own."""
    if draft.has("time") and any(c.is_dates and c.cells != draft["time"].cells for c in draft.free()):
        raise InputError("Several tables stand side by side, each with its own dates. Put them one under the other.")


def _namesakes(counts: Sequence[Column], role: str) -> list[Column]:
    """The columns that name a role by the same word as the best one does, unless one of them is their total."""
    named = [column for column in counts if column.score(role)]
    best = max((column.score(role) for column in named), default=0)
    same = [column for column in named if math.isclose(column.score(role) % 1, best % 1)]
    return [] if any(column.says("total") for column in same) else same
