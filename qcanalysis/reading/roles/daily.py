"""The roles in a table of counts by day or by sample."""

import math
from collections.abc import Sequence

from qcanalysis.reading.columns import Column
from qcanalysis.reading.errors import InputError, Question
from qcanalysis.reading.roles.casting import Casting, is_count, is_relevant
from qcanalysis.reading.roles.plan import OUTCOMES, PLUS, Plan
from qcanalysis.reading.roles.time import cast_time
from qcanalysis.reading.source import ReadOptions
from qcanalysis.reading.vocabulary import COUNT_ROLES, PADDED, VALUES, heading_words

Choice = tuple[str, tuple[tuple[str, str], ...]]


def as_daily(casting: Casting, options: ReadOptions) -> Plan:
    cast_time(casting)
    counts = _without_running_totals([column for column in casting.free() if is_count(column)])
    side_by_side = _ask_which_block(casting, counts)
    casting.cast("inspected", lambda column: column in counts and _outranks(column, "inspected", "defective", "good"))
    _cast_outcome(casting, counts)
    _cast_bare_count(casting, counts)
    casting.cast("defect_type", lambda column: column.filled and is_relevant(column) and not is_count(column), "mode")
    casting.cast("defect_type", lambda column: column.is_verdicts and not casting.has("inspected", "good"), "result")
    casting.cast("note", lambda column: not column.is_numeric)
    if not casting.tallies and not casting.has("defect_type"):
        types = _type_columns(casting, [column for column in casting.free() if column in counts])
        casting.tallies = tuple(column.heading for column in types)
    if not (casting.tallies or casting.has(*OUTCOMES)):
        return casting.plan("daily", _ask_counts(casting, options))
    return casting.plan("daily", side_by_side or _refuse_pareto(casting), _not_counted(casting, counts))


def _ask_which_block(casting: Casting, counts: Sequence[Column]) -> InputError | None:
    """Shifts or lines may stand side by side, each with its own pair of columns."""
    sizes = _namesakes([column for column in counts if not column.score("defective", "good")], "inspected")
    for role in ("defective", "good"):
        parts = _namesakes(counts, role)
        if len(sizes) == len(parts) > 1 and not casting.chosen & {"inspected", *OUTCOMES}:
            pairs = [(f"{part} out of {size}", size, part) for size, part in zip(sizes, parts, strict=True)]
            if role == "defective":
                pairs.insert(0, ("All of them added up", PLUS.join(sizes), PLUS.join(parts)))
            choices = tuple((label, (("inspected", size), (role, part))) for label, size, part in pairs[:16])
            return InputError(
                f'Several sets of counts stand side by side, such as "{parts[0]}" and "{parts[1]}". Say which to use.',
                Question("columns", "Which counts should be used?", choices),
            )
    return None


def _namesakes(counts: Sequence[Column], role: str) -> list[str]:
    """The headings that name a role by the same word as the best one does, unless one of them is their total."""
    named = [column for column in counts if column.score(role)]
    best = max((column.score(role) for column in named), default=0)
    same = [column for column in named if math.isclose(column.score(role) % 1, best % 1)]
    return [] if any(map(_is_total, same)) else [column.heading for column in same]


def _is_total(column: Column) -> bool:
    return bool({*heading_words(column.heading)} & VALUES["total"])


def _refuse_pareto(casting: Casting) -> InputError | None:
    if not casting.has("defect_type") or casting.has("time", "inspected") or casting["defect_type"].variety < 1:
        return None
    return InputError(
        f'This table has one count for each "{casting.roles["defect_type"]}". Add the dates to follow the defect '
        "rate, or the attempt number to judge retests."
    )


def _not_counted(casting: Casting, counts: Sequence[Column]) -> tuple[str, ...]:
    rivals = [f'"{c.heading}"' for c in casting.free() if c in counts and c.score("defective", "flaw")]
    if not rivals or not casting.has("defective") or _is_total(casting["defective"]):
        return ()
    return (f'Defective units come from "{casting.roles["defective"]}" alone, not from {" or ".join(rivals[:6])}.',)


def _without_running_totals(counts: Sequence[Column]) -> list[Column]:
    named = [column for column in counts if column.score(*COUNT_ROLES)][:12]
    running = [total for total in named if any(total.is_running_total_of(c) for c in named if c is not total)]
    return [column for column in counts if column not in running]


def _outranks(column: Column, role: str, *rivals: str) -> bool:
    return int(column.score(role)) > int(column.score(*rivals))


def _cast_outcome(casting: Casting, counts: Sequence[Column]) -> None:
    chosen = casting.chosen & {*OUTCOMES}
    if chosen and (casting.has("inspected") or casting.tallies):
        return
    parts = [column for column in counts if 0 < column.score("defective") < PADDED]  # as in "Solder rejects"
    whole = [c for c in counts if not c.score("flaw") and (c not in parts or len(parts) == 1)]
    casting.cast("defective", lambda column: column in whole, "defective_units", least=PADDED)
    casting.cast("defective", lambda column: column in whole and _is_total(column) and _sums_up(column, counts))
    casting.cast("defective", lambda column: column in whole)
    if not (casting.has("inspected") and casting.has("defective")):
        casting.cast("good", lambda column: column in counts and _outranks(column, "good", "defective"))
    if not casting.has("defective", "good"):
        for word in ("rate", "yield"):
            casting.cast("rate", lambda column: column.is_numeric and is_relevant(column), word)


def _sums_up(total: Column, counts: Sequence[Column]) -> bool:
    parts = [column for column in counts if column is not total and not column.score("inspected", "good", "time")]
    return len(parts) > 1 and _add_up(parts, total)


def _cast_bare_count(casting: Casting, counts: Sequence[Column]) -> None:
    """A heading such as "Quantity" counts whichever is missing: the inspected or the defective."""
    if casting.has(*OUTCOMES) or casting.tallies:
        if not (casting.has("good") and casting.has("defective")):
            casting.cast("inspected", lambda column: column in counts, "count")
    elif casting.has("inspected") or any(column.score("mode") or column.is_verdicts for column in casting.free()):
        casting.cast("defective", lambda column: column in counts, "count")


def _type_columns(casting: Casting, counts: Sequence[Column]) -> list[Column]:
    """Columns that add up to the defective units, or else whose headings name kinds of defect."""
    others = [
        column for column in counts if not column.is_row_numbers and not column.score("inspected", "good", "time")
    ]
    flaws = [column for column in others if column.score("flaw", "defective")]
    if casting.has("defective"):
        adding_up = [group for group in (others, flaws) if len(group) > 1 and _add_up(group, casting["defective"])]
        types = adding_up[0] if adding_up else [column for column in flaws if column.score("flaw")]
    else:  # an unknown heading among known kinds is one more kind if, like them, it is sometimes 0
        types = others if flaws and all(column in flaws or 0 in column.numbers for column in others) else []
    return types if len(types) > 1 else []


def _add_up(parts: Sequence[Column], total: Column) -> bool:
    sums = [sum(filter(math.isfinite, row)) for row in zip(*(part.numbers for part in parts), strict=True)]
    return sum(a == b for a, b in zip(sums, total.numbers, strict=True)) > 0.8 * len(sums)


def _ask_counts(casting: Casting, options: ReadOptions) -> InputError:
    free = casting.free()
    if running := [column.heading for column in free if column.score("running") and column.score(*OUTCOMES)]:
        return InputError(f'The column "{running[0]}" is a running total. Add a column with each period\'s own count.')
    numeric = [column for column in free if column.is_numeric and not column.is_dates]
    counts = [c for c in numeric if c.is_whole and not c.is_row_numbers and sum(n < 0 for n in c.numbers) < 3][:8]
    choices = [] if casting.has("inspected") or options.sample_size else _pairs(counts[:4])
    choices = choices or [
        (f"{column.heading} counts the {role} units", ((role, column.heading),))
        for role in ("defective", "good")
        for column in counts[: 8 if role == "defective" else 3]
    ]
    if len(counts) > 1 and casting.has("inspected"):
        choices.append(("All of these added up", (("defective", PLUS.join(column.heading for column in counts)),)))
    choices += [(f"{c.heading} is the defect rate", (("rate", c.heading),)) for c in numeric[:8] if not c.is_whole]
    flags = [c for c in free if not c.meanings and 1 < len(c.different) <= (2 if c.is_numeric else 20)]
    choices += [(f"{c.heading} is each unit's test result", (("result", c.heading),)) for c in flags[:4]]
    return casting.ask("What do the columns hold?", choices)


def _pairs(counts: Sequence[Column]) -> list[Choice]:
    return [
        (
            f"{part.heading} counts the {role} units out of {whole.heading}",
            (("inspected", whole.heading), (role, part.heading)),
        )
        for whole in counts
        for part in counts
        if part is not whole and _mostly_above(whole, part)
        for role in ("defective", "good")
    ]


def _mostly_above(whole: Column, part: Column) -> bool:
    return sum(a < b for a, b in zip(whole.numbers, part.numbers, strict=True)) < 0.1 * len(whole.numbers)
