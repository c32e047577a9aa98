"""The plausible readings of a table, the likeliest first."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from qcanalysis.reading.columns import Column
from qcanalysis.reading.errors import InputError
from qcanalysis.reading.roles.defects import are_booked_apart, propose_bookings, propose_list
from qcanalysis.reading.roles.draft import Draft, is_count
from qcanalysis.reading.roles.guesses import guess_anything, guess_counts, guess_sizes
from qcanalysis.reading.roles.plan import OUTCOMES, Plan, resolve_choices
from qcanalysis.reading.roles.samples import propose_samples, size_columns, start_counts
from qcanalysis.reading.roles.summary import guess_summaries, propose_summaries
from qcanalysis.reading.roles.tests import propose_tests
from qcanalysis.reading.source import ReadOptions
from qcanalysis.reading.vocabulary import COUNT_ROLES, PADDED, is_missing, is_pass

_SHORT = 150  # rows. A longer table is no summary
_MOSTLY = 0.6  # a value on this share of the rows is likely to mean a pass
_ROWS_OR_COUNTS = "The rows could be single units, or counts of several."


def draft_of(headings: Sequence[str], columns: Sequence[Column], options: ReadOptions) -> Draft:
    """`columns` may leave out those of a large table that cannot matter."""
    return Draft({column.heading: column for column in columns}, resolve_choices(headings, options.columns))


def propose(draft: Draft, options: ReadOptions) -> list[Plan]:
    """Those that the headings support or, failing any, guesses."""
    if summaries := propose_summaries(draft):
        return summaries
    if draft.chose("inspected", *OUTCOMES, "defect_type"):
        plans = _as_counts(draft, options) or (
            propose_list(start_counts(draft)[0]) if draft.chose("defect_type") else []
        )
    elif tests := propose_tests(draft):
        plans = _tests_or_counts(draft, tests, options)
    else:
        plans = _as_counts(draft, options) or propose_list(start_counts(draft)[0])
    _refuse_other_tables(draft, plans)
    found = ", ".join(f'"{heading[:40]}"' for heading in list(draft.columns)[:12])
    unknown = f"No column was recognised as defective units or as a test result. The columns are {found}."
    plans = plans or [replace(plan, why_ask=unknown) for plan in guess_anything(draft, options)]
    if not plans:
        raise InputError(f"{unknown} The file needs counts of defective units, or a result for each test.")
    return plans


def propose_output(draft: Draft) -> Plan | None:
    """As units made, whose defects another table lists."""
    draft, counts = start_counts(draft)
    draft = draft.giving("inspected", size_columns(draft, counts)[:1])
    return draft.plan("output") if draft.has("inspected") and draft.has("time") else None


def likeliest_plan(columns: Sequence[Column], options: ReadOptions) -> Plan | None:
    """From a sample of the rows, without reading the table. None if there is no reading at all."""
    with suppress(InputError):
        return propose(draft_of([column.heading for column in columns], columns, options), options)[0]
    return None


def _as_counts(draft: Draft, options: ReadOptions) -> list[Plan]:
    plans = propose_bookings(*start_counts(draft)) or propose_samples(draft)
    if plans and plans[0].lacks_size and not options.sample_size and (sized := guess_sizes(draft, plans[0])):
        return [replace(sized[0], why_ask="No column was recognised as the units inspected."), *sized[1:], *plans]
    return plans


def _tests_or_counts(draft: Draft, tests: list[Plan], options: ReadOptions) -> list[Plan]:
    """For a table with a result or a reason. Its quantities must either fit single units, or be counted."""
    if draft.chose("result", "mode", "step"):
        return tests
    first = tests[0]
    tallies = [column for column in draft.columns.values() if _is_tally(column, first)]
    counts = _as_counts(draft, options) if tallies else []
    sized = [plan for plan in counts if not plan.lacks_size and not plan.guessed]
    if draft.chose("unit") or _names_units(draft, first, tallies):
        of_lots = sized and sized[0].row == "sample" and _could_be_lots(draft, first, sized[0])
        return _with_why([*tests, *sized]) if of_lots else _with_list(draft, tests, counts, options)
    if sized and ("result" not in sized[0].parts or are_booked_apart(draft, sized[0])):
        return counts
    if counts and not ("result" in first.parts and draft.columns[first.parts["result"][0]].has_passes):
        return counts
    counts = [plan for plan in counts if not _outnumbers(draft, plan)]
    return (
        _with_why([*tests, *counts]) if counts else _with_list(draft, _with_guesses(draft, tests, options), [], options)
    )


def _with_why(plans: list[Plan]) -> list[Plan]:
    return [replace(plans[0], why_ask=_ROWS_OR_COUNTS), *plans[1:]]


def _is_tally(column: Column, tests: Plan) -> bool:
    """A count that is more than a single unit's flag. Beside "inspected" of 1, a 0 or 1 is a count too."""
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
    return once_each and "inspected" in samples.parts and not of_checks and not draft.chose("unit")


def _outnumbers(draft: Draft, plan: Plan) -> bool:
    """As when a lot's size is taken for its defects."""
    if not {"defective", "inspected"} <= {*plan.parts}:
        return False
    bad, size = (draft.columns[plan.parts[role][0]].numbers for role in ("defective", "inspected"))
    return sum(a > b for a, b in zip(bad, size, strict=True)) > len(size) / 2


def _with_list(draft: Draft, tests: list[Plan], counts: list[Plan], options: ReadOptions) -> list[Plan]:
    """Where no row is known to be a pass, the table may list only the defects."""
    parts = tests[0].parts
    if not (judged := parts.get("result") or parts.get("mode")) or tests[0].guessed:
        return tests
    column = draft.columns[judged[0]]
    blanks = "result" not in parts and sum(map(is_missing, column.cells)) > len(column.cells) / 2
    if blanks or any(is_pass(text, options.pass_values) for text in column.different) or column.is_yes_or_no:
        return tests
    lists = [plan for plan in counts if plan.row == "defect"] or propose_list(start_counts(draft)[0])
    typed = "mode" not in parts or draft.columns[parts["mode"][0]].commonest_share < _MOSTLY
    if not (lists and (typed or column.is_verdicts)):
        return tests
    named_units = "unit" in parts and draft.columns[parts["unit"][0]].score("unit") >= PADDED
    if options.sample_size or not (named_units or "result" in parts):
        return lists
    return [replace(lists[0], why_ask="No row is a pass, so the table may list only the defects."), *lists[1:], *tests]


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
    return _with_why([*guesses[:6], *tests]) if guesses else tests


def _refuse_other_tables(draft: Draft, plans: Sequence[Plan]) -> None:
    running = [c.heading for c in draft.columns.values() if c.score("running") and c.score(*OUTCOMES)]
    if running and not plans:
        raise InputError(f'The column "{running[0]}" is a running total. Add a column with each period\'s own count.')
    if plans and plans[0].lacks_size and "defect_type" in plans[0].parts and "time" not in plans[0].parts:
        types = draft.columns[plans[0].parts["defect_type"][0]]
        if types.variety == 1:
            raise InputError(
                f'This table has one count for each "{types.heading}". Add the dates to follow the defect rate, or '
                "the attempt number to judge retests."
            )
