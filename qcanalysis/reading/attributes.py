"""The columns without a role that serve to filter and group by. Counts and measurements must not be among them."""

import itertools
from collections import Counter
from collections.abc import Sequence

from qcanalysis.reading import limits
from qcanalysis.reading.cells.labels import tidy
from qcanalysis.reading.column_kinds import is_id, is_measured, names_groups
from qcanalysis.reading.columns import Column
from qcanalysis.reading.records import Labels
from qcanalysis.reading.roles.plan import Plan
from qcanalysis.reading.table import Table
from qcanalysis.reading.vocabulary import COUNT_ROLES, VALUES, fold, plain

_NUMBERED = 24  # an unknown heading over more different numbers than this is a measurement, unless they come in blocks
_MEASURES = (*COUNT_ROLES, "rate", "yield", "flaw", "running", "unrelated", "value", "low", "high", "x", "y")


def read_attributes(table: Table, remarks: list[str]) -> dict[str, Labels]:
    found = {}
    for heading in [table.roles[role] for role in ("operation", "station") if role in table.roles]:
        found[heading] = tidy(table.labels_under(heading))
        limits.check(len(found[heading].names), limits.GROUPS, f'different values of "{heading}"', "Check its role.")
    for column in spare_columns(table.plan, table.columns):
        most = _most_groups(column, len(table))
        if _has_at_most(most, table, column.heading):
            found[column.heading] = tidy(table.labels_under(column.heading))
        elif names_groups(column):
            remarks.append(f'The column "{column.heading}" has over {most:,} different values, too many to filter by.')
    return {name: found[name] for name in table.cells.column_names if name in found and any(found[name].names)}


def spare_columns(plan: Plan, columns: Sequence[Column]) -> list[Column]:
    taken = plan.headings
    spare = [column for column in columns if column.heading not in taken and _could_group(column, plan)]
    if plan.output_headings is not None:
        return [column for column in spare if fold(column.heading) in plan.output_headings]
    bad = _bad_rows(plan, columns)
    return [column for column in spare if not _follows_outcome(column, bad)]


def _has_at_most(values: int, table: Table, heading: str) -> bool:
    """The first rows usually show that there are more, which spares coding a column of serial numbers."""
    first_rows = table.cells[heading][: 4 * values]
    return len(first_rows.unique()) <= values and len(table.labels_under(heading).names) <= values


def _most_groups(column: Column, rows: int) -> int:
    if names_groups(column):
        return limits.GROUPS
    if column.is_numeric and not _come_in_blocks(column):
        return min(_NUMBERED, max(rows // 4, 2))
    return min(limits.GROUPS, max(rows // 2, 12))


def _could_group(column: Column, plan: Plan) -> bool:
    is_margin_note = column.heading.startswith("Column ") and not column.is_mostly_filled
    if is_margin_note or _tells_outcome(column, plan):
        return False
    is_timestamp = column.is_dates and ":" in column.examples[0]
    if names_groups(column) and not column.is_numeric and not is_timestamp:
        return True
    if column.is_dates or column.is_clock:
        return plan.kind == "summary"
    if not column.is_numeric:
        return not column.mentions("note")
    if names_groups(column) and not is_measured(column):
        return column.is_whole or len(column.distinct) <= _NUMBERED
    measured = column.mentions(*_MEASURES) or column.has_word("amounts") or column.has_word("measured")
    return column.is_whole and not measured and _are_codes(column)


def _tells_outcome(column: Column, plan: Plan) -> bool:
    """A verdict, a reason or a grade of "Scrap" would only sort the failures from the passes."""
    if plan.kind != "log":
        return plan.kind == "daily" and column.is_verdicts
    graded = column.is_text and any(plain(text) in VALUES["disposals"] for text in column.distinct[:_NUMBERED])
    about_failures = column.is_headed("mode", "result", "repair", "defect_detail")
    return column.is_verdicts or about_failures or (graded and not names_groups(column))


def _are_codes(column: Column) -> bool:
    """Numbered presses are used about equally and lots one after another, whereas counts thin out towards the top."""
    if column.is_row_numbers or len(column.distinct) < 2:
        return False
    uses = Counter(column.consecutive).values()
    even = len(uses) <= _NUMBERED and min(uses) >= max(uses) / 3
    counts_from_zero = 0 in column.numbers and len(uses) > 2
    return is_id(column) or _come_in_blocks(column) or (even and not counts_from_zero)


def _come_in_blocks(column: Column) -> bool:
    stays = sum(a == b for a, b in itertools.pairwise(column.consecutive))
    return stays > len(column.consecutive) / 2 and 0 not in column.numbers and column.commonest_share < 0.5


def _bad_rows(plan: Plan, columns: Sequence[Column]) -> list[bool]:
    """Of the sampled rows, those with a failure. Empty where no one column tells."""
    by_heading = {column.heading: column for column in columns}
    if plan.kind == "log" and plan.roles.get("result") in by_heading:
        return by_heading[plan.roles["result"]].failing
    if plan.row == "sample" and plan.roles.get("defective") in by_heading:
        return [number > 0 for number in by_heading[plan.roles["defective"]].numbers]
    return []


def _follows_outcome(column: Column, bad: Sequence[bool]) -> bool:
    """What is written down only when something fails would be blamed for every failure."""
    if not 2 < sum(bad) < len(bad) - 2:
        return False
    beside_good = {cell for cell, is_bad in zip(column.cells, bad, strict=True) if not is_bad}
    if names_groups(column):
        return beside_good == {""} and column.share_unique_to(bad) > 0.9
    return len(beside_good) == 1 and column.share_unique_to(bad) > 0.5
