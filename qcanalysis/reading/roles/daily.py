"""The roles in a table of counts by day or by sample."""

import math
from collections.abc import Sequence

from qcanalysis.reading.columns import Column
from qcanalysis.reading.errors import InputError
from qcanalysis.reading.roles.casting import Casting, is_count, is_relevant
from qcanalysis.reading.roles.plan import OUTCOMES, PLUS, Plan
from qcanalysis.reading.roles.time import cast_time
from qcanalysis.reading.source import ReadOptions
from qcanalysis.reading.vocabulary import COUNT_ROLES, PADDED

Choice = tuple[str, tuple[tuple[str, str], ...]]


def as_daily(casting: Casting, options: ReadOptions) -> Plan:
    cast_time(casting)
    counts = _without_running_totals([column for column in casting.free() if is_count(column)])
    casting.cast("inspected", lambda column: column in counts and _outranks(column, "inspected", "defective", "good"))
    _cast_outcome(casting, counts)
    _cast_bare_count(casting, counts)
    casting.cast("defect_type", lambda column: column.filled and is_relevant(column) and not is_count(column), "mode")
    casting.cast("defect_type", lambda column: column.is_verdicts and not casting.has("inspected", "good"), "result")
    casting.cast("note", lambda column: not column.is_numeric)
    if not casting.tallies and not casting.has("defect_type"):
        types = _type_columns(casting, [column for column in casting.free() if column in counts])
        casting.tallies = tuple(column.heading for column in types)
    return casting.plan("daily", None if casting.tallies or casting.has(*OUTCOMES) else _ask_counts(casting, options))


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
    casting.cast("defective", lambda column: column in whole)
    if not (casting.has("inspected") and casting.has("defective")):
        casting.cast("good", lambda column: column in counts and _outranks(column, "good", "defective"))
    if not casting.has("defective", "good"):
        for word in ("rate", "yield"):
            casting.cast("rate", lambda column: column.is_numeric and is_relevant(column), word)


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
    counts = [column for column in numeric if column.is_whole and not column.is_row_numbers][:8]
    choices = [] if casting.has("inspected") or options.sample_size else _pairs(counts[:4])
    choices = choices or [(column.heading, (("defective", column.heading),)) for column in counts]
    if len(counts) > 1 and casting.has("inspected"):
        choices.append(("All of these added up", (("defective", PLUS.join(column.heading for column in counts)),)))
    choices += [(f"{c.heading} is the defect rate", (("rate", c.heading),)) for c in numeric[:8] if not c.is_whole]
    flags = [c for c in free if not c.meanings and 1 < len(c.different) <= (2 if c.is_numeric else 20)]
    choices += [(f"{c.heading} is each unit's test result", (("result", c.heading),)) for c in flags[:4]]
    return casting.ask("Which column counts the defective units?", choices)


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
