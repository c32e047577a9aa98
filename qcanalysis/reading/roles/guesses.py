"""Readings that only the contents suggest. None of them is used until the user confirms it."""

from collections.abc import Sequence

from qcanalysis.reading.columns import Column
from qcanalysis.reading.roles.arithmetic import bears_out, fits_in, is_within, sums_of
from qcanalysis.reading.roles.defects import plan_counts
from qcanalysis.reading.roles.draft import Draft, is_relevant
from qcanalysis.reading.roles.plan import Plan
from qcanalysis.reading.roles.samples import size_columns, start_counts
from qcanalysis.reading.roles.tests import guess_tests
from qcanalysis.reading.source import ReadOptions
from qcanalysis.reading.vocabulary import COUNT_ROLES

_CANDIDATES = 6
_HIGH = 0.25  # above this rate, the ways of working one out differ so much that almost any column would match
_NEARLY_ALL = 0.9  # of the units: no plant would go on making so many defective


def guess_counts(draft: Draft, options: ReadOptions) -> list[Plan]:
    return [plan_counts(each, guessed=True) for each in _guess_drafts(draft, options)]


def _guess_drafts(draft: Draft, options: ReadOptions) -> list[Draft]:
    """Most plants make more good units than bad, which tells which way round to try a column first."""
    draft, counts = start_counts(draft)
    draft = draft.giving("inspected", size_columns(draft, counts)[:1])
    draft = draft if draft.has("inspected") else draft.best("good", lambda column: column in counts)
    unknown = _could_be_counts(draft)
    sizes = [column for column in unknown if column.is_mostly_filled and not column.is_mostly_zero][:4]
    sized = [draft] if draft.has("inspected", "good") or options.sample_size else draft.each("inspected", sizes)
    drafts = [each for whole in sized for each in _as_outcomes(whole, unknown)] or _as_outcomes(draft, unknown)
    drafts.sort(key=_share_defective)
    kinds = [column for column in unknown if draft.has("inspected") and is_within(column, draft["inspected"])]
    if len(kinds) > 1:
        drafts.insert(min(len(kinds), 3), draft.giving("defective", kinds))
    drafts = [each for each in drafts if _share_defective(each) < _NEARLY_ALL or not each.has("inspected")]
    drafts += [draft.giving("rate", [column]) for column in _could_be_rates(draft)[:2]]
    return sorted(drafts, key=lambda each: not _is_borne_out(each))


def guess_sizes(draft: Draft, plan: Plan, options: ReadOptions) -> list[Plan]:
    """For defects whose table may give the units inspected under a heading that is not known."""
    if "defective" not in plan.parts or "inspected" in draft.chosen:
        return []
    if draft.holding(plan)["defective"].is_flag and not draft.chose("defective"):  # each row may be one unit
        return [each for each in guess_tests(draft) if each.parts["result"] == plan.parts["defective"]]
    proven = [each for each in _guess_drafts(draft, options) if _is_borne_out(each)][:1]
    draft = draft.holding(plan).without("defect_type")
    sizes = [c for c in _could_be_counts(draft) if not c.score(*COUNT_ROLES, "flaw")]
    booked = draft.named("yield", lambda column: column.is_whole and fits_in(draft["defective"], column))
    sizes = [*(column for column in sizes if is_within(draft["defective"], column)), *booked][:3]
    drafts = [draft.giving(role, [column]) for column in sizes for role in ("inspected", "good")]
    return [plan_counts(each, guessed=True) for each in [*proven, *drafts]]


def guess_anything(draft: Draft, options: ReadOptions) -> list[Plan]:
    """What another column bears out comes first; then the tests, if the rows look like single units."""
    drafts, tests = _guess_drafts(draft, options), guess_tests(draft)
    counts = [plan_counts(each, guessed=True) for each in drafts]
    proven = sum(map(_is_borne_out, drafts))
    if any("unit" in plan.parts or draft.holding(plan)["result"].is_flag for plan in tests[:1]):
        return counts[:proven] + tests + counts[proven:]
    draft, columns = start_counts(draft)
    draft = draft.best("defective", lambda column: column in columns, "count")
    grades = [column for plan in tests if (column := draft.columns[plan.parts["result"][0]]).is_text]
    booked = [draft.giving("result", [column]).plan("defect", guessed=True) for column in grades[:2]]
    return counts + [*booked, plan_counts(draft, guessed=True)] * draft.has("defective") + tests


def _could_be_counts(draft: Draft) -> list[Column]:
    whole = [c for c in draft.free() if c.is_whole and not (c.is_dates or c.is_row_numbers or c.is_id or c.is_code)]
    whole = [c for c in whole if is_relevant(c) and sum(number < 0 for number in c.numbers) < 3]
    whole = [c for c in whole if c.score(*COUNT_ROLES, "flaw") or _is_unexplained(c)]
    return sorted(whole, key=lambda column: not column.score("defective", "flaw"))[:_CANDIDATES]


def _is_unexplained(column: Column) -> bool:
    named = column.meanings.keys() - {"overall"} or column.says("measured")
    return not named and any(number > 0 for number in column.numbers)


def _could_be_rates(draft: Draft) -> list[Column]:
    decimals = [c for c in draft.free() if c.is_numeric and not (c.is_whole or c.is_dates or c.says("measured"))]
    shares = [c for c in decimals if sum(0 <= number <= 100 for number in c.numbers) > len(c.cells) / 2]
    return list(filter(is_relevant, shares))


def _is_borne_out(draft: Draft) -> bool:
    """Whether a further column, whatever its heading, holds the good units or the rate that these counts give."""
    if not draft.has("inspected") or _share_defective(draft) > _HIGH:
        return False
    witnesses = {"good": _could_be_counts(draft) if draft.has("defective") else [], "rate": _could_be_rates(draft)[:3]}
    return any(len(c.different) > 3 and bears_out(role, c, draft) for role in witnesses for c in witnesses[role])


def _as_outcomes(draft: Draft, unknown: Sequence[Column]) -> list[Draft]:
    parts = [column for column in unknown if column in draft.free() and (column.meanings or not _is_constant(column))]
    parts = [column for column in parts if not draft.has("inspected") or is_within(column, draft["inspected"])]
    roles = ("defective", "good") if draft.has("inspected") else ("defective",)
    return [draft.giving(role, [column]) for column in parts for role in roles if draft.is_open(role)]


def _is_constant(column: Column) -> bool:
    """One row cannot show it."""
    return len(column.different) == 1 < len(column.cells)


def _share_defective(draft: Draft) -> float:
    size, bad, good = (
        sum(sums_of([draft.columns[heading] for heading in draft.parts.get(role, ())]))
        for role in ("inspected", "defective", "good")
    )
    if draft.has("defective") and draft["defective"].score("defective", "flaw"):
        return 0
    return (bad if draft.has("defective") else size - good) / ((size or good + bad) or 1)
