"""The plausible readings of a table, the likeliest first."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from qcanalysis.reading.column_kinds import is_bulk
from qcanalysis.reading.columns import Column
from qcanalysis.reading.errors import InputError
from qcanalysis.reading.roles.counts.defects import propose_list
from qcanalysis.reading.roles.counts.sizes import size_columns
from qcanalysis.reading.roles.counts.start import good_columns, start_counts
from qcanalysis.reading.roles.draft import Draft
from qcanalysis.reading.roles.guesses import guess_anything
from qcanalysis.reading.roles.logs.tests import propose_tests
from qcanalysis.reading.roles.plan import OUTCOMES, Plan, resolve_choices
from qcanalysis.reading.roles.summary import propose_summaries
from qcanalysis.reading.roles.units_or_counts import propose_counts, tests_or_counts
from qcanalysis.reading.source import ReadOptions
from qcanalysis.reading.vocabulary import VALUES, plain

_HEADING_SHOWN = 40  # letters
_COLUMNS_SHOWN = 12  # in a message


def draft_of(headings: Sequence[str], columns: Sequence[Column], options: ReadOptions) -> Draft:
    """`columns` may leave out those of a large table that cannot matter."""
    return Draft(
        columns={column.heading: column for column in columns},
        chosen=resolve_choices(headings, options.columns),
        wants_defects=options.counts == "defects",
    )


def propose(draft: Draft, options: ReadOptions) -> list[Plan]:
    """Those that the headings support or, failing any, guesses."""
    if summaries := propose_summaries(draft):
        return summaries
    if not draft.chose("inspected", *OUTCOMES, "defect_type") and (tests := propose_tests(draft)):
        plans = tests_or_counts(draft, tests, options)
    else:
        plans = propose_counts(draft, options)
    if not plans and (draft.chose("defect_type") or not draft.chose("inspected")):
        plans = propose_list(start_counts(draft))
    _refuse_other_tables(draft, plans)
    _refuse_weights(draft, plans)
    return plans or _guess(draft, options)


def _guess(draft: Draft, options: ReadOptions) -> list[Plan]:
    found = ", ".join(f'"{heading[:_HEADING_SHOWN]}"' for heading in list(draft.columns)[:_COLUMNS_SHOWN])
    unknown = f"No column was recognised as defective units or as a test result. The columns are {found}."
    if guesses := guess_anything(draft, options):
        return [replace(plan, why_ask=f"{unknown} The file must have one or the other.") for plan in guesses]
    raise InputError(
        f"{unknown} The file needs counts of defective units, or a result for each test. "
        "If a column does hold them, give it its role."
    )


def propose_output(draft: Draft) -> Plan | None:
    """As units made, whose defects another table lists: all the units, or else the good ones."""
    draft = start_counts(draft)
    if not draft.has("good"):
        draft = draft.giving("inspected", size_columns(draft)[:1])
    if not draft.has("inspected"):
        draft = draft.giving("good", good_columns(draft)[:1])
    return draft.plan("output") if draft.has("inspected", "good") and draft.has("time") else None


def likeliest_plan(columns: Sequence[Column], options: ReadOptions) -> Plan | None:
    """From a sample of the rows, without reading the table. None if there is no reading at all."""
    with suppress(InputError):
        plans = propose(draft_of([column.heading for column in columns], columns, options), options)
        return min(plans, key=lambda plan: plan.guessed)
    return None


def _refuse_weights(draft: Draft, plans: Sequence[Plan]) -> None:
    """Kilos are not independent units, so no limit or probability worked out from them would hold."""
    if draft.chose("inspected", *OUTCOMES) or any(plan.kind != "daily" and not plan.guessed for plan in plans):
        return
    if bulk := _bulk_columns(draft, plans):
        raise InputError(
            f'The column "{bulk[0].heading}" shows that this table holds weights, lengths, money or thousands, which '
            "are not read. The analysis needs counts of whole units, such as pieces, rolls or batches."
        )


def _bulk_columns(draft: Draft, plans: Sequence[Plan]) -> list[Column]:
    if not any({"defective", "good"} & {*plan.parts} and not plan.guessed for plan in plans):
        return [column for column in draft.columns.values() if column.mentions("defective", "good") and is_bulk(column)]
    bulk = list(filter(_gives_bulk_units, draft.columns.values()))
    first = draft.holding(plans[0])
    if first.has_all("inspected", "defective") and not first["defective"].has_word("defects"):
        bulk += filter(is_bulk, [first["inspected"]])  # metres can have defects, but no defective units
    return bulk


def _gives_bulk_units(column: Column) -> bool:
    """As a "Unit of measure" of KG does."""
    named = bool(column.words) and {*column.words} <= VALUES["unit_of_measure"] | {"of", "base", "de", "medida"}
    return named and any(plain(text) in VALUES["bulk"] for text in column.distinct)


def _refuse_other_tables(draft: Draft, plans: Sequence[Plan]) -> None:
    """Running totals, and Pareto tables."""
    running = [c.heading for c in draft.columns.values() if c.mentions("running") and c.mentions(*OUTCOMES)]
    if running and not plans:
        raise InputError(f'The column "{running[0]}" is a running total. Add a column with each period\'s own count.')
    if plans and plans[0].lacks_size and "defect_type" in plans[0].parts and "time" not in plans[0].parts:
        types = draft.columns[plans[0].parts["defect_type"][0]]
        if types.variety == 1:
            raise InputError(
                f'This table has one count for each "{types.heading}". Add the dates to follow the defect rate, or '
                "the attempt number to judge retests."
            )
