"""What samples and defects have in common on their way to daily counts."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from qcanalysis.estimates import Counted
from qcanalysis.reading import limits
from qcanalysis.reading.cells.labels import BLANK, having, tidy
from qcanalysis.reading.cells.timeline import Times
from qcanalysis.reading.errors import InputError, Question
from qcanalysis.reading.joining.counts import without_overlap
from qcanalysis.reading.ledger import TOTAL, Ledger
from qcanalysis.reading.records import DAY, DailyCounts, Labels
from qcanalysis.reading.roles.plan import Plan
from qcanalysis.reading.rows import Rows, join, usable_rows
from qcanalysis.reading.shapes.copies import without_copies
from qcanalysis.reading.shapes.marked import find_marked
from qcanalysis.reading.shapes.pooling import pool
from qcanalysis.reading.shapes.rates import gives_defects_per_unit
from qcanalysis.reading.shapes.subtotals import find_totals, without_overall
from qcanalysis.reading.source import ReadOptions
from qcanalysis.reading.table import Fault, Table
from qcanalysis.reading.vocabulary import VALUES, heading_words, meanings

TYPE = "type:"  # before a type's name among a row's numbers
GOOD_ONLY = "good only"  # among the numbers of a table of units made, where these leave out the defective
GAP = "No count (a gap)"
IDLE = "Nothing inspected"
EXCESS = "More defective or good units than inspected"
_HIGH_RATE = 0.25  # above it, even one sample with more defects than units is no slip of the pen
_SEVERAL = "If one unit can have several defects, these are not defective units."
_LONG_WEEKEND = 3 * DAY  # on which a list may well have no defects


def what_is_counted(plan: Plan, options: ReadOptions) -> Counted:
    if options.counts:
        return options.counts
    words = {*heading_words(plan.roles.get("defective", ""))}
    listed = plan.row == "defect" and not {"defective", "good", "rate"} & {*plan.roles}
    per_unit = gives_defects_per_unit(plan.roles.get("rate", ""))
    return "defects" if listed or per_unit or words & VALUES["several_a_unit"] else "units"


def read_notes(table: Table) -> dict[str, Labels]:
    return {"note": tidy(table.labels("note"))} if "note" in table.roles else {}


def enter_counts(
    table: Table,
    whole: Rows,
    times: Times,
    faults: Sequence[Fault],
    gaps: NDArray,
    options: ReadOptions,
    ledger: Ledger,
) -> Rows:
    """The rows that count: no totals, gaps or copies. `whole` has every row, with NaN where a count is missing."""
    inspected, defective = whole.numbers["inspected"], whole.numbers["defective"]
    idle = (inspected == 0) & (~(defective > 0) | (table.plan.row != "defect"))
    skips = [(TOTAL, find_totals(table, whole, times)), (IDLE, idle), (GAP, gaps)]
    skips += find_marked(table, inspected, defective, options)
    keep = ledger.enter(table, [*times.faults, *faults], skips)
    numbers = {name: np.nan_to_num(values).astype(np.int64) for name, values in whole.numbers.items()}
    rows = usable_rows(table, keep, times, ledger, replace(whole, numbers=numbers))
    return without_copies(table, without_overall(rows, ledger), ledger)


def excess_defects(table: Table, inspected: NDArray, defective: NDArray, options: ReadOptions) -> Fault:
    def explain(row: int) -> str:
        size = f"only {inspected[row]:,.0f} units inspected"
        if defective[row] < 0:
            return f"has {inspected[row] - defective[row]:,.0f} good units but {size}. Check the roles of the columns."
        named = [f'"{table.roles[role]}"' for role in ("defective", "inspected") if role in table.roles]
        swap = (
            f"Check whether the {' and '.join(named)} columns are swapped." if named[1:] else "Check the sample size."
        )
        return f"has {defective[row]:,.0f} defects but {size}. {swap} {_SEVERAL}"

    excess = (defective > inspected) & (what_is_counted(table.plan, options) == "units")
    sized = (inspected > 0) & (defective >= 0)
    sized[table.overfull] = False
    if question := ask_what_is_counted(table.plan, inspected[sized], defective[sized], options):
        first = np.flatnonzero(excess & sized)[:1]
        raise InputError(f"Row {table.locate(first)[1][0]:,} {explain(int(first[0]))}", question)
    return Fault(excess | (defective < 0), EXCESS, explain)


def ask_what_is_counted(plan: Plan, inspected: NDArray, defective: NDArray, options: ReadOptions) -> Question | None:
    """Only where the counts cannot all be of units, and the heading leaves it open."""
    of_units = "defective_units" in meanings(plan.roles.get("defective", "")) or "good" in plan.roles
    excess = defective > inspected
    if options.counts or of_units or what_is_counted(plan, options) == "defects" or not excess.any():
        return None
    units, defects = inspected.sum(), defective.sum()
    if excess.mean() <= limits.UNUSABLE_SHARE and defective[~excess].sum() <= _HIGH_RATE * inspected[~excess].sum():
        return None
    choices = (
        (f"Defects, of which a unit can have several: {defects:,.0f} in {units:,.0f} units", "defects"),
        ("Defective units: samples with too many are mistakes", "units"),
    )
    return Question("counts", "What does the file count?", choices)


def without_excess(rows: Rows, plan: Plan, options: ReadOptions, ledger: Ledger) -> Rows:
    """For samples that were put together from several rows."""
    inspected, defective = rows.numbers["inspected"], rows.numbers["defective"]
    excess = (defective > inspected) & (what_is_counted(plan, options) == "units")
    question = ask_what_is_counted(plan, inspected, defective, options)
    if question or excess.mean() > limits.UNUSABLE_SHARE:
        first = excess.argmax()
        raise InputError(
            f"The defects of the sample in {ledger.name_row(rows.ids[first])} add up to {defective[first]:,}, "
            f"but only {inspected[first]:,} units were inspected. {_SEVERAL}",
            question,
        )
    return rows.without(excess, EXCESS, ledger)


def build_daily(parts: Sequence[Rows], plans: Sequence[Plan], options: ReadOptions, ledger: Ledger) -> DailyCounts:
    listed = [plan.output_headings is not None for plan in plans]
    sized = [part for part, is_list in zip(parts, listed, strict=True) if not is_list]
    if not sized:
        question = Question("sample_size", "How many units were inspected each day?")
        raise InputError("The file does not say how many units were inspected.", question)
    rows = without_overlap(join(sized), ledger)
    if any(listed):
        lists = _lists_without_overlap(join([part for part in parts if part not in sized]), ledger)
        rows = without_excess(_with_listed_defects(rows, lists, ledger), plans[listed.index(True)], options, ledger)
    types = {name.removeprefix(TYPE): values for name, values in rows.numbers.items() if name.startswith(TYPE)}
    attributes = {heading: tidy(labels) for heading, labels in rows.attributes.items()}
    counted: Counted = "defects" if any(what_is_counted(plan, options) == "defects" for plan in plans) else "units"
    counts = rows.numbers["inspected"], rows.numbers["defective"]
    return DailyCounts(rows.time, *counts, attributes, defect_types=types, notes=_notes(rows), counted=counted)


def _with_listed_defects(output: Rows, lists: Rows, ledger: Ledger) -> Rows:
    rows = pool(join([_within_dates(output, lists, ledger), lists]), ledger, across_files=True)
    if GOOD_ONLY not in rows.numbers:
        return rows
    inspected = rows.numbers["inspected"] + np.where(rows.numbers[GOOD_ONLY] > 0, rows.numbers["defective"], 0)
    return replace(rows, numbers={**rows.numbers, "inspected": inspected})


def _lists_without_overlap(lists: Rows, ledger: Ledger) -> Rows:
    """A list has no units by which to tell the fuller export, so its defects stand in for them."""
    lists = without_overlap(replace(lists, numbers={**lists.numbers, "inspected": lists.numbers["defective"]}), ledger)
    return replace(lists, numbers={**lists.numbers, "inspected": np.zeros(len(lists), np.int64)})


def _within_dates(output: Rows, lists: Rows, ledger: Ledger) -> Rows:
    """Long before or after the list's own dates, no defects listed does not mean that there were none."""
    days = np.unique(lists.time.ticks)
    if output.time.kind != "dates" or lists.time.kind != "dates":
        return output
    reach = max(2 * np.diff(days).max(initial=0), _LONG_WEEKEND)
    outside = (output.time.ticks < days[0] - reach) | (output.time.ticks > days[-1] + reach)
    if outside.all():
        raise InputError("The list of defects and the table of units made cover different dates.")
    beyond = (output.time.ticks < days[0]) | (output.time.ticks >= days[-1] + DAY)
    return output.without(beyond & outside.any(), "Outside the dates of the list of defects", ledger)


def _notes(rows: Rows) -> dict[int, str]:
    if "note" not in rows.labels:
        return {}
    labels, notes = rows.labels["note"], dict[int, dict[str, None]]()
    for row in np.flatnonzero(having(labels, lambda name: name != BLANK and any(map(str.isalnum, name)))):
        notes.setdefault(int(rows.time.ticks[row]), {})[labels.names[labels.codes[row]]] = None
    return {tick: "; ".join(texts) for tick, texts in notes.items()}
