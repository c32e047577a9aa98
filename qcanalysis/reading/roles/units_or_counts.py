"""Whether the rows of a table with results are single units, counts of several, or only the defects found.

Throughout, `tests` and `counts` are the readings of the two kinds, the likeliest first.
"""

import itertools
from collections.abc import Sequence
from dataclasses import replace

from qcanalysis.reading.column_kinds import (
    is_bare_share,
    is_count,
    is_headed_as_serials,
    is_id,
    is_quantity,
    is_relevant,
)
from qcanalysis.reading.columns import REPEATING, Column
from qcanalysis.reading.roles.counts.defects import are_booked_apart, propose_bookings, propose_list
from qcanalysis.reading.roles.counts.samples import propose_samples
from qcanalysis.reading.roles.counts.start import start_counts
from qcanalysis.reading.roles.draft import Draft
from qcanalysis.reading.roles.guesses import guess_counts, guess_single_units, guess_sizes
from qcanalysis.reading.roles.plan import Plan
from qcanalysis.reading.roles.summary import guess_summaries
from qcanalysis.reading.roles.time import has_times_of_day
from qcanalysis.reading.source import ReadOptions
from qcanalysis.reading.vocabulary import COUNT_ROLES, is_pass

_SHORT = 150  # rows. A longer table is no summary
_MOSTLY = 0.6  # a value on this share of the rows is likely to mean a pass
_OWN_REASONS = 0.5  # of a log's failures have a reason that no pass has
_FEW_A_DAY = 0.3  # different dates a row: about three rows a day, whereas a log has many
_OFFERED = 6  # guesses, which leaves room in the question for the readings as a log


def propose_counts(draft: Draft, options: ReadOptions) -> list[Plan]:
    started = start_counts(draft)
    plans = propose_bookings(started) or propose_samples(started)
    if plans and _may_count_checks(started.holding(plans[0])) and (tests := guess_single_units(draft, plans[0])):
        return _asking([*tests, *plans])
    if not plans or not plans[0].lacks_size or options.sample_size:
        return plans
    guesses = guess_sizes(draft, plans[0], options)
    return [*(replace(plan, why_ask="No column was recognised as the units inspected.") for plan in guesses), *plans]


def _may_count_checks(counts: Draft) -> bool:
    """Beside serial numbers, "Failures" or "Failed steps" are those of one unit."""
    if counts.chose("defective", "inspected", "good") or not any(map(is_headed_as_serials, counts.free())):
        return False
    sizes = [*counts.all_of("inspected"), *counts.all_of("good")]
    return all(column.has_word("checks") for column in sizes)


def tests_or_counts(draft: Draft, tests: list[Plan], options: ReadOptions) -> list[Plan]:
    """For a table with a result or a reason. Its quantities must either fit single units, or be counted."""
    if draft.chose("result", "mode", "step"):
        return tests
    log = draft.holding(tests[0])
    amounts = [column for column in draft.columns.values() if _is_amount(column, log)]
    counts = propose_counts(draft, options) if amounts else []
    sized = [plan for plan in counts if not plan.lacks_size and not plan.guessed]
    if draft.chose("unit") or _names_units(log, amounts):
        if sized and tests[0].row == "test" and _could_be_lots(log, sized[0]):
            return _asking([*tests, *sized])
        return _or_a_list(draft, tests, counts, options)
    if sized and _accounts_for_results(draft.holding(sized[0]), log):
        return counts
    if counts and not sized and not (log.has("result") and log["result"].has_passes):
        return counts
    counts = [plan for plan in counts if _tells_another_story(plan, log)]
    if counts:
        return _asking([*tests, *counts])
    return _or_a_list(draft, _with_guesses(draft, tests, options), [], options)


def _asking(plans: list[Plan]) -> list[Plan]:
    return [replace(plan, why_ask="The rows could be single units, or counts of several.") for plan in plans]


def _is_amount(column: Column, log: Draft) -> bool:
    """A count or rate that is more than a single unit's flag. Without serials, "Inspected" is one even if always 1."""
    if column.is_headed("rate", "yield") and column.is_numeric and not is_bare_share(column):
        return not log.has("unit") and is_relevant(column)
    if not (column.mentions(*COUNT_ROLES, "flaw") and column.is_whole and is_count(column)):
        return False
    if column.mentions("attempt") and not column.is_headed(*COUNT_ROLES, "flaw"):
        return False
    if column.distinct == ["1"]:
        return column.is_headed("inspected") and not log.has("unit")
    is_flag = len(column.distinct) <= 2 and not any(abs(number) > 1 for number in column.numbers)
    return not (is_flag and column.mentions("result", "flaw")) and column not in log.all_of("value")


def _names_units(log: Draft, amounts: Sequence[Column]) -> bool:
    """A log may count each unit's checks and errors, and a table of lots may have an id and a verdict."""
    if not log.has("unit"):
        return False
    unit = log["unit"]
    if not amounts:
        return unit.mentions("unit") or unit.variety < 1
    if not (log.has("result") and unit.mentions("unit")):
        return False
    sized = any(column.is_headed("inspected") for column in amounts)
    from_and_to = sum(column.score("unit") == unit.score("unit") for column in log.columns.values()) > 1
    if unit.variety == 1 and sized and (unit.distinct[0] == "1" or from_and_to):
        return False  # "S/N" numbers the rows, or each row is a lot
    retested = REPEATING < unit.variety < 1 and not unit.mentions("group") and not sized
    only_defects_counted = not any(column.mentions("inspected", "good", "count") for column in amounts)
    return retested or only_defects_counted or not unit.mentions("vague", "group")


def _could_be_lots(log: Draft, counts: Plan) -> bool:
    """A serial number may be that of a lot, a reel or a tray, if it has a quantity of several units."""
    columns = [log.columns[heading] for heading in counts.headings]
    if log.chose("unit") or any(column.has_word("checks") for column in columns):
        return False
    has_size = "inspected" in counts.parts if counts.row == "sample" else "result" in counts.parts
    if has_size and log["unit"].variety == 1:
        return True
    passed = [not fails for fails in log["result"].failing] if log.has("result") else []
    quantities = (column.numbers for column in columns if is_quantity(column))
    return any(number > 1 for numbers in quantities for number in itertools.compress(numbers, passed))


def _accounts_for_results(counts: Draft, log: Draft) -> bool:
    """A lot's verdict follows from its counts. Beside a mere rate that has to show: the worst lots failed."""
    if counts.has("result"):
        return are_booked_apart(counts)
    if not (counts.has("rate") and log.has("result")):
        return True
    by_rate = sorted(row for row in zip(counts["rate"].numbers, log["result"].failing, strict=True) if row[0] >= 0)
    return sum(a != b for (_, a), (_, b) in itertools.pairwise(by_rate)) <= 1


def _tells_another_story(plan: Plan, log: Draft) -> bool:
    """Not if it takes a lot's size for its defects, or counts defects exactly where the result is a failure."""
    counts = log.holding(plan)
    if counts.has_all("defective", "inspected"):
        rows = list(zip(counts["defective"].numbers, counts["inspected"].numbers, strict=True))
        return sum(bad > size for bad, size in rows) <= len(rows) / 2
    if plan.lacks_size and counts.has("defective") and log.has("result"):
        failing = log["result"].failing
        return all(failing) or [number > 0 for number in counts["defective"].numbers] != failing
    return True


def _or_a_list(draft: Draft, tests: list[Plan], counts: list[Plan], options: ReadOptions) -> list[Plan]:
    """The table may list only the defects: if no row is known to be a pass, or if the passes have defects too."""
    log = draft.holding(tests[0])
    if not log.has("result", "mode") or tests[0].guessed:
        return tests
    outcome = log["result" if log.has("result") else "mode"]
    has_passes = outcome.is_yes_or_no or any(is_pass(text, options.pass_values) for text in outcome.distinct)
    if has_passes and not _passes_have_defects(log):
        return tests
    if not has_passes and not outcome.is_verdicts and log.has("mode") and not _are_types(log["mode"]):
        return tests
    lists = [plan for plan in counts if plan.row == "defect"] or propose_list(start_counts(draft))
    if not lists:
        return tests
    like_a_log = log.has("result") or (log.has("unit") and is_headed_as_serials(log["unit"])) or not outcome.is_full
    if not has_passes and (options.sample_size or not like_a_log):
        return lists
    why_ask = "The table may list only the defects, and not the units that passed."
    return [replace(plan, why_ask=why_ask) for plan in ([*tests, *lists] if has_passes else [*lists, *tests])]


def _are_types(mode: Column) -> bool:
    """And not codes of which the commonest means a pass."""
    return mode.commonest_share < _MOSTLY and sum(mode.present) > len(mode.cells) / 2


def _passes_have_defects(log: Draft) -> bool:
    """In a list of defects, "Accepted" is what was decided about one."""
    if not log.has_all("result", "mode"):
        return False
    mode, failing = log["mode"], log["result"].failing
    if not (mode.is_full and mode.is_text) or mode.has_passes or mode.mentions("vague"):
        return False
    return sum(failing) > 2 and mode.share_unique_to(failing) < _OWN_REASONS and _are_types(mode)


def _with_guesses(draft: Draft, tests: list[Plan], options: ReadOptions) -> list[Plan]:
    """Without serials, a table with few rows a day may hold counts under headings that are not known."""
    log = draft.holding(tests[0])
    numbers = [column for column in draft.columns.values() if column.is_whole and not is_id(column)]
    if not log.has("result", "mode") or len(numbers) < 2:
        return tests
    if log.has("time"):
        few_a_day = log["time"].variety > _FEW_A_DAY and not has_times_of_day(log)
        guesses = guess_counts(draft, options) if few_a_day or not log.has("result") else []
        guesses = [plan for plan in guesses if not plan.lacks_size and "rate" not in plan.parts]
    else:
        modes = log["result" if log.has("result") else "mode"]
        guesses = guess_summaries(draft, modes) if len(modes.cells) <= _SHORT else []
    return _asking([*guesses[:_OFFERED], *tests]) if guesses else tests
