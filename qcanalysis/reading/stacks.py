"""Sheets with the same headings are read as one, so that each helps to settle the others' roles and dates."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from qcanalysis.reading.attributes import spare_columns
from qcanalysis.reading.columns import Column, columns_of
from qcanalysis.reading.errors import InputError, blaming
from qcanalysis.reading.files.sheet import Sheet
from qcanalysis.reading.roles.draft import Draft
from qcanalysis.reading.roles.plan import Plan
from qcanalysis.reading.roles.proposals import draft_of, propose, propose_output
from qcanalysis.reading.roles.reports import refuse_block_report, refuse_second_table
from qcanalysis.reading.source import ReadOptions
from qcanalysis.reading.table import Table, load_table
from qcanalysis.reading.vocabulary import PADDED, fold

_SMALL = 1_000_000  # cells. A smaller table is loaded whole, so that rows set aside can be shown whole
_SPARE_CELLS = 20_000_000  # loaded from columns that have no role and no known heading


@dataclass(frozen=True, eq=False)
class Stack:
    table: Table
    draft: Draft
    plans: Sequence[Plan]


def load_stacks(sheets: Sequence[Sheet], options: ReadOptions) -> list[Stack]:
    alike: dict[tuple[str, ...], list[Sheet]] = {}
    for sheet in sheets:
        alike.setdefault(sheet.headings, []).append(sheet)
    stacks, refusals = [], []
    for same in alike.values():
        table = _load(same, options)
        stack = Stack(table, draft_of(same[0].headings, table.columns, options), ())
        try:
            with blaming(*(sheet.origin for sheet in same)):
                stack = replace(stack, plans=propose(stack.draft, options))
        except InputError as error:
            refusals.append(error)
        stacks.append(stack)
    if paired := _as_lists_and_output(stacks):
        return paired
    if refusals:
        raise refusals[0]
    return stacks


def _load(sheets: Sequence[Sheet], options: ReadOptions) -> Table:
    with blaming(*(sheet.origin for sheet in sheets)):
        if not (filled := [sheet for sheet in sheets if sheet.head]):
            raise InputError("There are no data rows under the headings.")
        columns, rows = columns_of(filled), sum(sheet.size for sheet in filled)
        if rows * len(columns) > _SMALL:
            columns = _worth_loading(columns, rows, options)
        table = load_table(filled, columns)
        refuse_block_report(table)
        refuse_second_table(table)
        return table


def _worth_loading(columns: Sequence[Column], rows: int, options: ReadOptions) -> list[Column]:
    """Of a large table: all that some reading uses or that could speak against one, and the likeliest filters."""
    draft, plans = draft_of([column.heading for column in columns], columns, options), list[Plan]()
    with suppress(InputError):
        plans = propose(draft, options)
    used = {heading for plan in plans for heading in plan.headings}.union(*draft.chosen.values())
    units = [draft.columns[plan.parts["unit"][0]] for plan in plans[:1] if "unit" in plan.parts]
    sure = any(unit.score("unit") >= PADDED and not (unit.score("vague") or unit.is_row_numbers) for unit in units)
    spare = spare_columns(plans[0], columns) if plans else []
    telling = [
        c for c in columns if c.is_verdicts or c.score("result", "mode", "defective", "good", "rate", "yield", "step")
    ]
    telling += [c for c in columns if not sure and (c is columns[0] or c.could_name_units or c.score("x", "y"))][:8]
    unknown = [c for c in columns if c.heading not in used and not c.names_groups and (c in spare or not c.filled)]
    if len(unknown) > (room := _SPARE_CELLS // rows):
        unknown = sorted((c for c in unknown if c.variety < 0.5), key=lambda c: (len(c.different) == 1, c.is_numeric))
    wanted = [*telling, *unknown[:room], *(column for column in spare if column.names_groups)]
    return [column for column in columns if column.heading in used or column in wanted] or list(columns[:1])


def _as_lists_and_output(stacks: Sequence[Stack]) -> list[Stack] | None:
    """Tables of defects without units, and tables of units without defects, complete each other."""
    unread = [stack for stack in stacks if all(plan.guessed for plan in stack.plans)]
    lists = {stack: [plan for plan in stack.plans if plan.lacks_size and stack not in unread] for stack in stacks}
    outputs = {stack: plan for stack in unread if (plan := propose_output(stack.draft))} if any(lists.values()) else {}
    others = [stack for stack in stacks if stack not in outputs and not lists[stack]]
    if not outputs or any(not stack.plans or stack.plans[0].kind == "daily" for stack in others):
        return None
    shared = frozenset(fold(heading) for stack in outputs for heading in stack.draft.columns)
    paired = {s: [replace(plan, row="defect", output_headings=shared) for plan in plans] for s, plans in lists.items()}
    paired |= {stack: [plan] for stack, plan in outputs.items()}
    return [replace(stack, plans=paired[stack] or stack.plans) for stack in stacks]
