"""Sheets with the same headings are read as one, so that each helps to settle the others' roles and dates."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from qcanalysis.reading.attributes import spare_columns
from qcanalysis.reading.column_kinds import could_name_units, is_headed_as_serials, is_quantity, names_groups
from qcanalysis.reading.columns import Column, columns_of
from qcanalysis.reading.errors import InputError, blaming
from qcanalysis.reading.files.sheet import Sheet
from qcanalysis.reading.roles.draft import Draft
from qcanalysis.reading.roles.guesses import guess_output
from qcanalysis.reading.roles.plan import Plan
from qcanalysis.reading.roles.proposals import draft_of, propose, propose_output
from qcanalysis.reading.roles.reports import refuse_block_report, refuse_second_table
from qcanalysis.reading.source import ReadOptions
from qcanalysis.reading.table import Table, load_table
from qcanalysis.reading.vocabulary import fold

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
    units = draft.holding(plans[0]).all_of("unit")[:1] if plans else []
    has_serials = any(is_headed_as_serials(unit) and not unit.is_row_numbers for unit in units)
    wanted = [*filter(_tells_outcome, columns), *([] if has_serials else _possible_serials(columns))]
    spare = spare_columns(plans[0], columns) if plans else []
    unknown = [c for c in columns if c.heading not in used and not names_groups(c) and (c in spare or not c.filled)]
    wanted += [*filter(names_groups, spare), *_likeliest_filters(unknown, room=_SPARE_CELLS // rows)]
    return [column for column in columns if column.heading in used or column in wanted] or list(columns[:1])


def _tells_outcome(column: Column) -> bool:
    named = column.mentions("result", "mode", "defective", "good", "rate", "yield", "step")
    return named or column.is_verdicts or is_quantity(column)


def _possible_serials(columns: Sequence[Column]) -> list[Column]:
    """The first column is among them because a tester's report would have its serial numbers there."""
    return [c for c in columns if c is columns[0] or could_name_units(c) or c.mentions("x", "y")][:8]


def _likeliest_filters(columns: list[Column], room: int) -> list[Column]:
    if len(columns) <= room:
        return columns
    repeating = [column for column in columns if column.variety < 0.5]
    return sorted(repeating, key=lambda column: (len(column.distinct) == 1, column.is_numeric))[:room]


def _as_output(stack: Stack) -> list[Plan]:
    if plan := propose_output(stack.draft):
        return [plan]
    return guess_output(stack.draft) if all(plan.lacks_size for plan in stack.plans) else []


def _as_lists_and_output(stacks: Sequence[Stack]) -> list[Stack] | None:
    """Tables of defects without units, and tables of units without defects, complete each other."""
    without_defects = [stack for stack in stacks if all(plan.guessed or plan.has_only_good for plan in stack.plans)]
    lists = {s: [plan for plan in s.plans if plan.lacks_size] for s in stacks if s not in without_defects}
    if not any(lists.values()):
        return None
    outputs = {stack: plans for stack in without_defects if (plans := _as_output(stack))}
    others = [stack for stack in stacks if stack not in outputs and not lists.get(stack)]
    if not outputs or any(not stack.plans or stack.plans[0].kind == "daily" for stack in others):
        return None
    shared = frozenset(fold(heading) for stack in outputs for heading in stack.draft.columns)
    paired = {s: [replace(plan, row="defect", output_headings=shared) for plan in plans] for s, plans in lists.items()}
    paired |= outputs
    return [replace(stack, plans=paired.get(stack) or stack.plans) for stack in stacks]
