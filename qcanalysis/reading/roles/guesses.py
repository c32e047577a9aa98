"""Readings that only the contents suggest. None of them is used until the user confirms it."""

from collections.abc import Sequence

from qcanalysis.reading.columns import Column
from qcanalysis.reading.roles.arithmetic import is_within, sums_of
from qcanalysis.reading.roles.defects import plan_counts
from qcanalysis.reading.roles.draft import Draft, is_relevant
from qcanalysis.reading.roles.plan import Plan
from qcanalysis.reading.roles.samples import size_columns, start_counts
from qcanalysis.reading.roles.tests import guess_tests
from qcanalysis.reading.source import ReadOptions

_CANDIDATES = 6


def guess_counts(draft: Draft, options: ReadOptions) -> list[Plan]:
    """Most plants make more good units than bad, which tells which way round to try a column first."""
    draft, counts = start_counts(draft)
    draft = draft.giving("inspected", size_columns(draft, counts)[:1])
    draft = draft if draft.has("inspected") else draft.best("good", lambda column: column in counts)
    unknown = _could_be_counts(draft)
    sized = [draft] if draft.has("inspected", "good") or options.sample_size else draft.each("inspected", unknown[:4])
    drafts = [each for whole in sized for each in _as_outcomes(whole, unknown)] or _as_outcomes(draft, unknown)
    drafts.sort(key=_share_defective)
    if len(unknown) > 1 and draft.has("inspected"):
        drafts.insert(min(len(unknown), 3), draft.giving("defective", unknown))
    rates = [c for c in draft.free() if c.is_numeric and not c.is_whole and not c.is_dates and is_relevant(c)]
    drafts += [draft.giving("rate", [column]) for column in rates[:2]]
    return [plan_counts(each, guessed=True) for each in drafts]


def guess_sizes(draft: Draft, plan: Plan) -> list[Plan]:
    """For defects whose table may give the units inspected under a heading that is not known."""
    if "defective" not in plan.parts or "inspected" in draft.chosen:
        return []
    if draft.holding(plan)["defective"].is_flag and not draft.chose("defective"):  # each row may be one unit
        return [each for each in guess_tests(draft) if each.parts["result"] == plan.parts["defective"]]
    draft = draft.holding(plan).without("defect_type")
    sizes = [*(c for c in _could_be_counts(draft) if not c.meanings), *draft.named("yield", lambda c: c.is_whole)]
    sizes = [column for column in sizes if is_within(draft["defective"], column)][:3]
    return [
        plan_counts(draft.giving(role, [column]), guessed=True) for column in sizes for role in ("inspected", "good")
    ]


def guess_anything(draft: Draft, options: ReadOptions) -> list[Plan]:
    counts, tests = guess_counts(draft, options), guess_tests(draft)
    if any("unit" in plan.parts for plan in tests):
        return tests + counts
    draft, columns = start_counts(draft)
    draft = draft.best("defective", lambda column: column in columns, "count")
    grades = [column for plan in tests if (column := draft.columns[plan.parts["result"][0]]).is_text]
    booked = [draft.giving("result", [column]).plan("defect", guessed=True) for column in grades[:2]]
    return counts + booked * draft.has("defective") + tests


def _could_be_counts(draft: Draft) -> list[Column]:
    whole = [c for c in draft.free() if c.is_whole and not (c.is_dates or c.is_row_numbers or c.is_id)]
    whole = [c for c in whole if is_relevant(c) and sum(number < 0 for number in c.numbers) < 3]
    whole = [c for c in whole if c.score("defective", "flaw", "count", "inspected", "good") or not c.meanings]
    return sorted(whole, key=lambda column: not column.score("defective", "flaw"))[:_CANDIDATES]


def _as_outcomes(draft: Draft, unknown: Sequence[Column]) -> list[Draft]:
    parts = [
        c for c in unknown if c in draft.free() and (not draft.has("inspected") or is_within(c, draft["inspected"]))
    ]
    roles = ("defective", "good") if draft.has("inspected") else ("defective",)
    return [draft.giving(role, [column]) for column in parts for role in roles if draft.is_open(role)]


def _share_defective(draft: Draft) -> float:
    size, bad, good = (
        sum(sums_of([draft[role]])) if draft.has(role) else 0 for role in ("inspected", "defective", "good")
    )
    if draft.has("defective") and draft["defective"].score("defective", "flaw"):
        return 0
    return (bad if draft.has("defective") else size - good) / ((size or good + bad) or 1)
