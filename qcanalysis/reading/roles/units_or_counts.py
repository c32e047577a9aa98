"""Whether the rows of a table with results are single units, counts of several, or only the defects found."""

import itertools
from collections.abc import Sequence
from dataclasses import replace

from qcanalysis.reading.columns import Column
from qcanalysis.reading.roles.defects import are_booked_apart, propose_bookings, propose_list
from qcanalysis.reading.roles.draft import Draft, is_count, is_relevant
from qcanalysis.reading.roles.guesses import guess_counts, guess_sizes
from qcanalysis.reading.roles.plan import Plan
from qcanalysis.reading.roles.samples import propose_samples, start_counts
from qcanalysis.reading.roles.summary import guess_summaries
from qcanalysis.reading.source import ReadOptions
from qcanalysis.reading.vocabulary import COUNT_ROLES, PADDED, is_pass

_SHORT = 150  # rows. A longer table is no summary
_MOSTLY = 0.6  # a value on this share of the rows is likely to mean a pass


def propose_counts(draft: Draft, options: ReadOptions) -> list[Plan]:
    started = start_counts(draft)
    plans = propose_bookings(*started) or propose_samples(*started)
    if not plans or not plans[0].lacks_size or options.sample_size:
        return plans
    guesses = guess_sizes(draft, plans[0], options)
    return [*(replace(plan, why_ask="No column was recognised as the units inspected.") for plan in guesses), *plans]


def tests_or_counts(draft: Draft, tests: list[Plan], options: ReadOptions) -> list[Plan]:
    """For a table with a result or a reason. Its quantities must either fit single units, or be counted."""
    if draft.chose("result", "mode", "step"):
        return tests
    first = tests[0]
    tallies = [column for column in draft.columns.values() if _is_tally(column, first)]
    counts = propose_counts(draft, options) if tallies else []
    sized = [plan for plan in counts if not plan.lacks_size and not plan.guessed]
    if draft.chose("unit") or _names_units(draft, first, tallies):
        of_lots = sized and _could_be_lots(draft, first, sized[0])
        return _asking([*tests, *sized]) if of_lots else _with_list(draft, tests, counts, options)
    if sized and _account_for_results(draft, sized[0], first):
        return counts
    if counts and not sized and not ("result" in first.parts and draft.columns[first.parts["result"][0]].has_passes):
        return counts
    counts = [plan for plan in counts if not (_outnumbers(draft, plan) or _only_explains(draft, plan, first))]
    if counts:
        return _asking([*tests, *counts])
    return _with_list(draft, _with_guesses(draft, tests, options), [], options)


def _account_for_results(draft: Draft, counts: Plan, tests: Plan) -> bool:
    """A lot's verdict follows from its counts. Beside a mere rate, that has to show."""
    if "result" in counts.parts:
        return are_booked_apart(draft, counts)
    if "rate" not in counts.parts or "result" not in tests.parts:
        return True
    rates, result = (draft.columns[parts[0]] for parts in (counts.parts["rate"], tests.parts["result"]))
    rows = sorted(row for row in zip(rates.numbers, result.failing, strict=True) if row[0] >= 0)
    return sum(a != b for (_, a), (_, b) in itertools.pairwise(rows)) <= 1


def _asking(plans: list[Plan]) -> list[Plan]:
    return [replace(plan, why_ask="The rows could be single units, or counts of several.") for plan in plans]


def _is_tally(column: Column, tests: Plan) -> bool:
    """A count that is more than a single unit's flag. Beside "inspected" of 1, a 0 or 1 is a count too."""
    if column.score("rate", "yield") >= PADDED and column.is_numeric and not column.is_bare_share:
        return "unit" not in tests.parts and is_relevant(column)
    named = column.score(*COUNT_ROLES, "flaw")
    if not named or (named < PADDED and column.score("attempt")) or not (column.is_whole and is_count(column)):
        return False
    if column.different == ["1"]:
        return column.score("inspected") >= PADDED and "unit" not in tests.parts
    flag = len(column.different) <= 2 and not any(abs(number) > 1 for number in column.numbers)
    return not (flag and column.score("result", "flaw")) and column.heading not in tests.parts.get("value", ())


def _names_units(draft: Draft, tests: Plan, tallies: Sequence[Column]) -> bool:
    """A log may count each unit's checks and errors, and a table of lots may have an id and a verdict."""
    if not ("unit" in tests.parts and ("result" in tests.parts or not tallies)):
        return False
    unit = draft.columns[tests.parts["unit"][0]]
    if not tallies or not unit.score("unit"):
        return not tallies and bool(unit.score("unit") or unit.variety < 1)
    sizes = [column for column in tallies if column.score("inspected") >= PADDED]
    ranged = sum(column.score("unit") == unit.score("unit") for column in draft.columns.values()) > 1  # from, to
    if unit.variety == 1 and sizes and (unit.different[0] == "1" or ranged):
        return False  # "S/N" numbers the rows, or each row is a lot
    retested = 0.5 < unit.variety < 1 and not unit.score("group") and not sizes
    return (
        retested or not unit.score("vague", "group") or not any(c.score("inspected", "good", "count") for c in tallies)
    )


def _could_be_lots(draft: Draft, tests: Plan, samples: Plan) -> bool:
    of_checks = any(draft.columns[heading].says("checks") for heading in samples.headings)
    once_each = draft.columns[tests.parts["unit"][0]].variety == 1
    sized = "inspected" in samples.parts if samples.row == "sample" else "result" in samples.parts
    return once_each and sized and not of_checks and not draft.chose("unit")


def _only_explains(draft: Draft, counts: Plan, tests: Plan) -> bool:
    """A count of defects that is above 0 exactly where the result is a failure tells the same story."""
    if not (counts.lacks_size and "defective" in counts.parts and "result" in tests.parts):
        return False
    defects, result = (draft.columns[parts[0]] for parts in (counts.parts["defective"], tests.parts["result"]))
    return [number > 0 for number in defects.numbers] == result.failing and not all(result.failing)


def _outnumbers(draft: Draft, plan: Plan) -> bool:
    """As when a lot's size is taken for its defects."""
    if not {"defective", "inspected"} <= {*plan.parts}:
        return False
    bad, size = (draft.columns[plan.parts[role][0]].numbers for role in ("defective", "inspected"))
    return sum(a > b for a, b in zip(bad, size, strict=True)) > len(size) / 2


def _with_list(draft: Draft, tests: list[Plan], counts: list[Plan], options: ReadOptions) -> list[Plan]:
    """The table may list only the defects: if no row is known to be a pass, or if the passes have defects too."""
    judged = {
        role: draft.columns[each[0]] for role, each in tests[0].parts.items() if role in ("result", "mode", "unit")
    }
    result, mode = judged.get("result"), judged.get("mode")
    if not (column := result or mode) or tests[0].guessed:
        return tests
    passes = column.is_yes_or_no or any(is_pass(text, options.pass_values) for text in column.different)
    if not (_only_defects(result, mode) if passes else column.is_verdicts or not mode or _are_types(mode)):
        return tests
    if not (lists := [plan for plan in counts if plan.row == "defect"] or propose_list(start_counts(draft)[0])):
        return tests
    named_units = "unit" in judged and judged["unit"].score("unit") >= PADDED and not judged["unit"].score("vague")
    if not passes and (options.sample_size or (not (named_units or result) and column.is_full)):
        return lists
    why_ask = "The table may list only the defects, and not the units that passed."
    return [replace(plan, why_ask=why_ask) for plan in ([*tests, *lists] if passes else [*lists, *tests])]


def _are_types(mode: Column) -> bool:
    """And not codes of which the commonest means a pass."""
    return mode.commonest_share < _MOSTLY and sum(mode.present) > len(mode.cells) / 2


def _only_defects(result: Column | None, mode: Column | None) -> bool:
    """In a list of defects, "Accepted" is what was decided about one."""
    if not (result and mode and mode.is_full and mode.is_text) or mode.has_passes or mode.score("vague"):
        return False
    return sum(result.failing) > 2 and mode.share_apart(result.failing) < 0.5 and _are_types(mode)


def _with_guesses(draft: Draft, tests: list[Plan], options: ReadOptions) -> list[Plan]:
    """Without serials, a table with few rows a day may hold counts under headings that are not known."""
    parts = tests[0].parts
    judged = parts.get("result") or parts.get("mode")
    if not judged or sum(column.is_whole and not column.is_id for column in draft.columns.values()) < 2:
        return tests
    names = draft.columns[judged[0]]
    time = draft.columns[parts["time"][0]] if "time" in parts else None
    if time is None:
        guesses = guess_summaries(draft, names) if len(names.cells) <= _SHORT else []
    else:
        daily = time.variety > 0.3 and "clock" not in parts and not any(":" in text for text in time.sample)
        guesses = guess_counts(draft, options) if daily or "result" not in parts else []
        guesses = [plan for plan in guesses if not plan.lacks_size and "rate" not in plan.parts]
    return _asking([*guesses[:6], *tests]) if guesses else tests
