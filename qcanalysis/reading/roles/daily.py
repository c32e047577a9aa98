"""The roles in a table of counts by day or by sample."""

import math
from collections.abc import Sequence

from qcanalysis.reading.columns import Column
from qcanalysis.reading.errors import InputError, Question
from qcanalysis.reading.roles.casting import ANY_HEADING, Casting, is_count, is_relevant
from qcanalysis.reading.roles.plan import OUTCOMES, PLUS, Plan
from qcanalysis.reading.roles.time import cast_time
from qcanalysis.reading.source import ReadOptions
from qcanalysis.reading.vocabulary import COUNT_ROLES, PADDED, VALUES, WHOLE, heading_words, names_samples

Choice = tuple[str, tuple[tuple[str, str], ...]]


def as_daily(casting: Casting, options: ReadOptions) -> Plan:
    casting.cast("time", lambda column: column.is_dates and len(column.different) > 1, "workday")
    cast_time(casting)
    counts = _without_running_totals([column for column in casting.free() if is_count(column)])
    side_by_side = _ask_which_block(casting, counts)
    side_by_side = side_by_side and (_refuse_separate_tables(casting) or side_by_side)
    _cast_total_of_flaws(casting, counts)
    _cast_inspected(casting, counts)
    _cast_outcome(casting, counts)
    _cast_bare_count(casting, counts)
    _cast_defect_type(casting, counts)
    casting.cast("note", lambda column: not column.is_numeric)
    if not casting.tallies and not casting.has("defect_type"):
        types = _type_columns(casting, [column for column in casting.free() if column in counts])
        casting.tallies = tuple(column.heading for column in types)
    if not (casting.tallies or casting.has(*OUTCOMES)):
        return casting.plan("daily", _ask_counts(casting, options))
    return casting.plan("daily", side_by_side or _refuse_pareto(casting), _not_counted(casting, counts))


def _cast_total_of_flaws(casting: Casting, counts: Sequence[Column]) -> None:
    """After "Scratch" and "Dent", a bare "Total" may be their sum and not the units inspected."""
    flaws = [column for column in counts if column.score("flaw")]
    if len(flaws) > 1 and not casting.tallies and not any(column.score("defective") for column in counts):
        casting.cast("defective", lambda column: _is_total(column) and _add_up(flaws, column), least=ANY_HEADING)


def _cast_inspected(casting: Casting, counts: Sequence[Column]) -> None:
    """The units produced serve only where the file does not say how many of them were inspected."""
    sizes = [c for c in counts if _outranks(c, "inspected", "defective", "good") and not c.score("retest")]
    sizes = [column for column in sizes if not column.is_row_numbers] or sizes
    sure = [column for column in sizes if column.score("vague") < WHOLE]
    if sure or (any(c.score("count") for c in counts) and any(c.score("defective") for c in counts)):
        sizes = sure
    casting.cast("inspected", lambda column: column in sizes and not column.score("produced"))
    casting.cast("inspected", lambda column: column in sizes)


def _cast_defect_type(casting: Casting, counts: Sequence[Column]) -> None:
    casting.cast("defect_type", lambda column: column.filled and is_relevant(column) and not is_count(column), "mode")
    casting.cast("defect_type", lambda column: column.is_verdicts and not casting.has("inspected", "good"), "result")
    if not (casting.has("time") and casting.has("inspected") and casting.has("defective")):
        return
    repeats = _repeats_within_periods(casting, casting["inspected"])
    casting.cast("defect_type", lambda column: _could_be_types(column, repeats), least=ANY_HEADING)
    own = [column for column in casting.free() if column in counts and column.score("count")]
    guessed = casting.has("defect_type") and "defective" not in casting.chosen
    if own and guessed and _repeats_within_periods(casting, casting["defective"]):  # the sample's total, on each row
        casting.roles["defective"] = own[0].heading


def _repeats_within_periods(casting: Casting, count: Column) -> list[int]:
    """The rows that repeat the period and the count above them, if that is the rule and the count otherwise varies."""
    lines = [column.cells for column in casting.free() if names_samples(column.heading)]
    samples = list(zip(casting["time"].cells, *lines, strict=True))
    further = [row for row in range(1, len(samples)) if samples[row] == samples[row - 1]]
    repeats = [row for row in further if count.cells[row] == count.cells[row - 1]]
    return repeats if len(count.different) > 3 and len(repeats) > max(3, 0.95 * len(further)) else []


def _could_be_types(column: Column, repeats: Sequence[int]) -> bool:
    differs = bool(repeats) and all(column.cells[row] != column.cells[row - 1] for row in repeats)
    return differs and column.is_text and not column.meanings


def _ask_which_block(casting: Casting, counts: Sequence[Column]) -> InputError | None:
    """Shifts or lines may stand side by side, each with its own pair of columns."""
    sizes = _namesakes([column for column in counts if not column.score("defective", "good")], "inspected")
    for role in ("defective", "good"):
        parts = _namesakes(counts, role)
        if len(sizes) == len(parts) > 1 and not casting.chosen & {"inspected", *OUTCOMES}:
            pairs = [(f"{part} out of {size}", size, part) for size, part in zip(sizes, parts, strict=True)]
            if role == "defective":
                pairs.insert(0, ("All of them added up", PLUS.join(sizes), PLUS.join(parts)))
            return _side_by_side(parts, [(label, (("inspected", n), (role, part))) for label, n, part in pairs])
    good, bad = _namesakes([c for c in counts if not c.score("defective")], "good"), _namesakes(counts, "defective")
    if not sizes and len(good) == len(bad) > 1 and not casting.chosen & {"inspected", *OUTCOMES}:
        added = ("All of them added up", (("inspected", PLUS.join(good + bad)), ("defective", PLUS.join(bad))))
        each = [(f"{g} and {b}", (("good", g), ("defective", b))) for g, b in zip(good, bad, strict=True)]
        return _side_by_side(bad, [added, *each])
    return None


def _refuse_separate_tables(casting: Casting) -> InputError | None:
    """Counts cannot be added across a row if each set has dates of its own."""
    if not casting.has("time") or not any(c.is_dates and c.cells != casting["time"].cells for c in casting.free()):
        return None
    return InputError("Several tables stand side by side, each with its own dates. Put them one under the other.")


def _side_by_side(parts: Sequence[str], choices: Sequence[Choice]) -> InputError:
    return InputError(
        f'Several sets of counts stand side by side, such as "{parts[0]}" and "{parts[1]}". Say which to use.',
        Question("columns", "Which counts should be used?", tuple(choices[:16])),
    )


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
    parts = [c for c in parts if c.score("first_test")] or [c for c in parts if not c.score("retest")]
    flaws = [column for column in counts if column.score("flaw")]
    alone = parts if len(parts) == 1 and all(_mostly_above(parts[0], flaw) for flaw in flaws) else []
    whole = [c for c in counts if c not in flaws and (c in alone or c.score("defective") >= PADDED)]
    casting.cast("defective", lambda column: column in whole, "defective_units", least=PADDED)
    casting.cast("defective", lambda column: column in whole and _is_total(column) and _sums_up(column, counts))
    casting.cast("defective", lambda column: column in whole)
    if not (casting.has("inspected") and casting.has("defective")) or "" in casting["defective"].cells:
        casting.cast(
            "good", lambda column: column in counts and _outranks(column, "good", "defective", "retest", "flaw")
        )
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
