"""The columns without a role that serve to filter and group by. Counts and measurements must not be among them."""

import itertools
from collections import Counter
from collections.abc import Sequence

from qcanalysis.reading import limits
from qcanalysis.reading.cells.labels import tidy
from qcanalysis.reading.columns import Column
from qcanalysis.reading.records import Labels
from qcanalysis.reading.roles.plan import Plan
from qcanalysis.reading.table import Table
from qcanalysis.reading.vocabulary import COUNT_ROLES, PADDED, VALUES, fold, plain

_NUMBERED = 24  # an unknown heading over more different numbers than this is a measurement, unless they come in blocks
_MEASURES = (*COUNT_ROLES, "rate", "yield", "flaw", "running", "unrelated", "value", "low", "high", "x", "y")


def read_attributes(table: Table, remarks: list[str]) -> dict[str, Labels]:
    found = {}
    for heading in [table.roles[role] for role in ("operation", "station") if role in table.roles]:
        found[heading] = tidy(table.labels_under(heading))
        limits.check(len(found[heading].names), limits.GROUPS, f'different values of "{heading}"', "Check its role.")
    for column in spare_columns(table.plan, table.columns):
        most = _most_groups(column, len(table))
        few = len(table.cells[column.heading][: 4 * most].unique()) <= most
        if few and len((labels := table.labels_under(column.heading)).names) <= most:
            found[column.heading] = tidy(labels)
        elif column.names_groups:
            remarks.append(f'The column "{column.heading}" has over {most:,} different values, too many to filter by.')
    return {name: found[name] for name in table.cells.column_names if name in found and any(found[name].names)}


def spare_columns(plan: Plan, columns: Sequence[Column]) -> list[Column]:
    taken, bad = plan.headings, _bad_rows(plan, columns)
    spare = [column for column in columns if column.heading not in taken and _could_group(column, plan)]
    if plan.output_headings is not None:
        return [column for column in spare if fold(column.heading) in plan.output_headings]
    return [column for column in spare if not _follows_outcome(column, bad)]


def _most_groups(column: Column, rows: int) -> int:
    if column.names_groups:
        return limits.GROUPS
    if column.is_numeric and not _come_in_blocks(column):
        return min(_NUMBERED, max(rows // 4, 2))
    return min(limits.GROUPS, max(rows // 2, 12))


def _could_group(column: Column, plan: Plan) -> bool:
    about_failures = plan.kind == "log" and column.score("mode", "result", "repair", "defect_detail") >= PADDED
    disposes = plan.kind == "log" and not column.names_groups and _holds_disposals(column)
    if about_failures or disposes or (column.is_verdicts and plan.kind != "summary"):
        return False  # it would only sort the failures from the passes
    if column.names_groups and not column.is_numeric and not (column.is_dates and ":" in column.sample[0]):
        return True
    if column.is_dates or column.is_clock:
        return plan.kind == "summary"
    if not column.is_numeric:
        return not column.score("note")
    if column.names_groups and not column.is_measured:
        return column.is_whole or len(column.different) <= _NUMBERED
    measured = column.score(*_MEASURES) or column.says("amounts") or column.says("measured")
    return column.is_whole and not measured and _are_codes(column)


def _holds_disposals(column: Column) -> bool:
    """As a grade of A, B or Scrap does."""
    return column.is_text and any(plain(text) in VALUES["disposals"] for text in column.different[:_NUMBERED])


def _are_codes(column: Column) -> bool:
    """Numbered presses are used about equally and lots one after another, whereas counts thin out towards the top."""
    if column.is_row_numbers or len(column.different) < 2:
        return False
    times = Counter(column.runs).values()
    even = len(times) <= _NUMBERED and min(times) >= max(times) / 3
    return column.is_id or _come_in_blocks(column) or (even and not (0 in column.numbers and len(times) > 2))


def _come_in_blocks(column: Column) -> bool:
    stays = sum(a == b for a, b in itertools.pairwise(column.runs))
    return stays > len(column.runs) / 2 and 0 not in column.numbers and column.commonest_share < 0.5


def _bad_rows(plan: Plan, columns: Sequence[Column]) -> list[bool]:
    """In the sample. Empty where the plan has no one column that tells."""
    role = "defective" if plan.row == "sample" else "result" if plan.kind == "log" else ""
    column = next((each for each in columns if each.heading == plan.roles.get(role)), None)
    if column is None:
        return []
    return column.failing if role == "result" else [number > 0 for number in column.numbers]


def _follows_outcome(column: Column, bad: Sequence[bool]) -> bool:
    """What is written down only when something fails would be blamed for every failure."""
    if not 2 < sum(bad) < len(bad) - 2:
        return False
    beside_good = {cell for cell, is_bad in zip(column.cells, bad, strict=True) if not is_bad}
    if column.names_groups:
        return beside_good == {""} and column.share_apart(bad) > 0.9
    return len(beside_good) == 1 and column.share_apart(bad) > 0.5
