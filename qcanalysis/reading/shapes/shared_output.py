"""A period's whole output, written again on the row of each machine or shift."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from qcanalysis.reading.ledger import Ledger
from qcanalysis.reading.roles.counts.defects import possible_types
from qcanalysis.reading.roles.draft import Draft
from qcanalysis.reading.rows import Rows, groups, occurrence
from qcanalysis.reading.shapes.daily import TYPE
from qcanalysis.reading.shapes.pooling import by_day, merge
from qcanalysis.reading.shapes.repeated_sizes import SELDOM, THE_RULE, equal_by_chance
from qcanalysis.reading.shapes.unsure import should_count
from qcanalysis.reading.source import ReadOptions
from qcanalysis.reading.table import Table
from qcanalysis.reading.vocabulary import VALUES, heading_words, meanings, names_stages

_FEWEST = 5  # periods with a repeat. In fewer, sizes may be equal by chance
_LOOKED_AT = 2_000  # rows, the earliest, which show the pattern as well as all would


def count_shared_output_once(table: Table, rows: Rows, options: ReadOptions, ledger: Ledger) -> Rows:
    """Asks first, as machines that are paced by one line do make as many each."""
    role = "inspected" if "inspected" in table.roles else "good"
    if role not in table.roles or not _may_be_shared(table, role):
        return rows
    stated = rows.numbers["inspected"] - rows.numbers["defective"] * (role == "good")
    earliest = np.argsort(rows.time.ticks, kind="stable")[:_LOOKED_AT]
    for timed in (rows, by_day(rows)):  # each row may have its own time, beside the whole day's output
        lines = _find_sharing(timed.take(earliest), stated[earliest])
        if lines is not None and not _is_asked_as_types(table, options):
            reason = f'The rows of a period have the same "{table.roles[role]}".'
            return rows if should_count("repeated", reason, options) else _merged(timed, stated, lines, ledger)
    return rows


def _merged(rows: Rows, stated: NDArray, lines: list[str], ledger: Ledger) -> Rows:
    """The machines can no longer be filtered by, so they stand in for the types of defect if there are none."""
    sample = groups(rows.files, rows.time.ticks, stated, *(rows.attributes[line].codes for line in lines))
    numbers = {**rows.numbers, "inspected": rows.numbers["inspected"] - stated * (occurrence(sample) > 0)}
    shared = {name: each for name, each in rows.attributes.items() if groups(sample, each.codes).max() == sample.max()}
    machines = [labels for name, labels in rows.attributes.items() if name not in shared]
    if machines and numbers["defective"].any() and not any(name.startswith(TYPE) for name in numbers):
        codes, names = machines[0].codes, machines[0].names
        numbers |= {TYPE + name: numbers["defective"] * (codes == code) for code, name in enumerate(names)}
    return merge(replace(rows, numbers=numbers, attributes=shared), sample, ledger)


def _is_asked_as_types(table: Table, options: ReadOptions) -> bool:
    """Whether the rows may each be one type of defect, which is a question about the columns."""
    if table.plan.row != "sample":
        return False
    draft = Draft({column.heading: column for column in table.columns}, chosen={}, wants_defects=False)
    return "defect_type" in dict(options.columns) or bool(possible_types(draft.holding(table.plan)))


def _may_be_shared(table: Table, role: str) -> bool:
    """Not a row's own "Inspected", nor a size that each row divides into its good and its defective units."""
    heading = table.roles[role]
    of_all = not VALUES["whole_period"].isdisjoint(heading_words(heading))
    if role == "good":
        return "defective" in table.roles
    has_good = any(column.is_headed("good") for column in table.columns)
    return of_all or not (has_good or meanings(heading).keys().isdisjoint({"produced", "count"}))


def _find_sharing(rows: Rows, size: NDArray) -> list[str] | None:
    """The headings that tell a period's outputs apart, such as the line. None if no output is shared."""
    headings = list(rows.attributes)
    all_but_one = [[other for other in headings if other != heading] for heading in headings]
    for lines in ([], *([heading] for heading in headings), *all_but_one):
        codes = [rows.attributes[line].codes for line in lines]
        key = groups(rows.files, rows.time.ticks, *codes)
        sample = groups(key, size)
        further, repeats = len(rows) - key.max() - 1, len(rows) - sample.max() - 1
        if repeats < THE_RULE * further or np.count_nonzero(np.bincount(sample) > 1) < _FEWEST:
            continue
        differing = [name for name, each in rows.attributes.items() if groups(sample, each.codes).max() > sample.max()]
        if not any(map(_has_units_of_its_own, differing)) and equal_by_chance(size, key, codes) < SELDOM:
            return lines
    return None


def _has_units_of_its_own(heading: str) -> bool:
    """Each cavity makes a part at every shot, and each stage inspects the units anew."""
    return names_stages(heading) or not VALUES["in_step"].isdisjoint(heading_words(heading))
