"""Readings that the headings do not settle. None of them is used until the user confirms it.

A guess is offered only if something speaks for it: a word in a heading, a further column that bears it out, or a share
of defective units such as a plant has. So a table with no defects in it gets no guesses, and is refused.
"""

from collections.abc import Sequence

from qcanalysis.reading.column_kinds import is_code, is_id, is_relevant
from qcanalysis.reading.columns import Column
from qcanalysis.reading.roles.counts.arithmetic import bears_out, fits_in, is_within, sums_of
from qcanalysis.reading.roles.counts.defects import plan_counts
from qcanalysis.reading.roles.counts.sizes import size_columns
from qcanalysis.reading.roles.counts.start import start_counts
from qcanalysis.reading.roles.draft import Draft
from qcanalysis.reading.roles.logs.results import LIKELY_SHARE, hints_at_results
from qcanalysis.reading.roles.logs.tests import guess_tests
from qcanalysis.reading.roles.plan import Plan
from qcanalysis.reading.roles.time import has_times_of_day
from qcanalysis.reading.source import ReadOptions
from qcanalysis.reading.vocabulary import COUNT_ROLES

_CANDIDATES = 6  # columns that are tried as counts
_BY_CHANCE = 4  # among more columns of unknown numbers than this, some pair gives a likely share by chance
_LIKELIEST = 3  # columns that are tried in one role, so that a question stays short
_SIZES = 4  # columns that are tried as the units inspected
_RATES = 2  # columns that are offered as the rate, for which only their range speaks
_VARIED = 3  # a witness with no more different values than this may agree by chance
_NEGATIVES = 3  # so many are no corrections, and make the column a measurement


def guess_anything(draft: Draft, options: ReadOptions) -> list[Plan]:
    """What another column bears out comes first; then the tests, if the rows look like single units."""
    drafts, tests = _guess_drafts(draft, options), guess_tests(draft)
    if _has_many_unknowns(draft):  # a table of settings and measurements, in which a label is hardly a result
        tests = [plan for plan in tests if _is_likely_result(draft.holding(plan)["result"])]
    counts = [plan_counts(each, guessed=True) for each in drafts]
    if tests and _has_single_units(draft.holding(tests[0])):
        proven = sum(map(_is_borne_out, drafts))
        return counts[:proven] + tests + counts[proven:]
    return counts + _guess_bookings(draft, tests, options) + tests


def _is_likely_result(column: Column) -> bool:
    return column.is_flag or column.is_mostly_zero or hints_at_results(column)


def _has_single_units(log: Draft) -> bool:
    return log.has("unit") or log["result"].is_flag or (has_times_of_day(log) and log["result"].is_text)


def guess_counts(draft: Draft, options: ReadOptions) -> list[Plan]:
    return [plan_counts(each, guessed=True) for each in _guess_drafts(draft, options)]


def guess_sizes(draft: Draft, plan: Plan, options: ReadOptions) -> list[Plan]:
    """For defects whose table may give the units inspected under a heading that is not known."""
    if "defective" not in plan.parts or "inspected" in draft.chosen:
        return []
    defective = draft.holding(plan)["defective"]
    if defective.is_flag and not draft.chose("defective"):
        return guess_single_units(draft, plan)
    proven = [each for each in _guess_drafts(draft, options) if _is_borne_out(each)][:1]
    draft = draft.holding(plan).without("defect_type")
    sizes = [c for c in _could_be_counts(draft) if not c.mentions(*COUNT_ROLES, "flaw") and is_within(defective, c)]
    sizes += draft.named("yield", lambda column: column.is_whole and fits_in(defective, column))  # an ERP's good units
    drafts = [draft.giving(role, [column]) for column in sizes[:_LIKELIEST] for role in ("inspected", "good")]
    ordered = [c for c in draft.free() if c.is_whole and c.has_word("lots") and c.has_word("pieces")]  # "Order qty"
    drafts += [draft.giving("inspected", [column]) for column in ordered[:1] if is_within(defective, column)]
    return [plan_counts(each, guessed=True) for each in [*proven, *drafts]]


def guess_output(draft: Draft) -> list[Plan]:
    """For a table beside a list of defects, which may give the units made under a heading that is not known."""
    draft = start_counts(draft)
    sizes = _could_be_counts(draft) if draft.has("time") and draft.is_open("inspected") else []
    why_ask = "No column was recognised as the units made, which the list of defects needs."
    return [draft.giving("inspected", [column]).plan("output", guessed=True, why_ask=why_ask) for column in sizes]


def guess_single_units(draft: Draft, plan: Plan) -> list[Plan]:
    """Each row may be one unit, which passed if its count of defects is 0."""
    return [each for each in guess_tests(draft) if each.parts["result"] == plan.parts.get("defective")]


def _guess_bookings(draft: Draft, tests: Sequence[Plan], options: ReadOptions) -> list[Plan]:
    """A "Qty" may count the units of each grade. If the table has little else, it may count the defective."""
    draft = start_counts(draft)
    draft = draft.giving("defective", draft.named_counts("count")[:1])
    if not draft.has("defective") or _has_many_unknowns(draft):
        return []
    results = [draft.holding(plan)["result"] for plan in tests]
    grades = [column for column in results if column.is_text][:2]
    plans = [draft.giving("result", [column]).plan("defect", guessed=True) for column in grades]
    alone = draft.has("time") and _is_plausible(draft, options)
    return [*plans, plan_counts(draft, guessed=True)] if alone else plans


def _guess_drafts(draft: Draft, options: ReadOptions) -> list[Draft]:
    """The likeliest first: those borne out, and then by the fewest defective."""
    draft = start_counts(draft)
    draft = draft.giving("inspected", size_columns(draft)[:1])
    draft = draft if draft.has("inspected") else draft.giving("good", draft.named_counts("good")[:1])
    unknown = _could_be_counts(draft)
    sizes = [column for column in unknown if column.is_mostly_filled and not column.is_mostly_zero][:_SIZES]
    sized = [draft] if draft.has("inspected", "good") or options.sample_size else draft.each("inspected", sizes)
    drafts = [each for whole in sized for each in _with_outcomes(whole, unknown)] or _with_outcomes(draft, unknown)
    drafts.sort(key=_share_defective)
    types = [column for column in unknown if draft.has("inspected") and is_within(column, draft["inspected"])]
    if len(types) > 1:
        drafts.insert(min(len(types), _LIKELIEST), draft.giving("defective", types))
    drafts = [each for each in drafts if _is_plausible(each, options)]
    if draft.has("inspected") or len(draft.free()) == 1:
        drafts += [draft.giving("rate", [column]) for column in _could_be_rates(draft)[:_RATES]]
    if _has_many_unknowns(draft):
        drafts = [each for each in drafts if _speaks_of_defects(each) or _is_borne_out(each)]
    return sorted(drafts, key=lambda each: not _is_borne_out(each))


def _has_many_unknowns(draft: Draft) -> bool:
    numbers = [column for column in draft.free() if column.is_numeric and not (is_id(column) or is_code(column))]
    return sum(_is_unexplained(column) and not _is_constant(column) for column in numbers) > _BY_CHANCE


def _with_outcomes(draft: Draft, unknown: Sequence[Column]) -> list[Draft]:
    parts = [column for column in unknown if column in draft.free() and (column.meanings or not _is_constant(column))]
    parts = [column for column in parts if not draft.has("inspected") or is_within(column, draft["inspected"])]
    roles = ("defective", "good") if draft.has("inspected") else ("defective",)
    return [draft.giving(role, [column]) for column in parts for role in roles if draft.is_open(role)]


def _is_constant(column: Column) -> bool:
    return len(column.distinct) == 1 and len(column.cells) > 1


def _is_plausible(draft: Draft, options: ReadOptions) -> bool:
    """Without the units there is no share to judge by, so the count must be all that the table has to say."""
    if _speaks_of_defects(draft):
        return True
    if draft.has("inspected", "good"):
        filled = all(column.is_mostly_filled for role in ("inspected", "good") for column in draft.all_of(role))
        return filled and 0 < _share_defective(draft) <= LIKELY_SHARE
    return bool(options.sample_size) or not any(column.is_numeric and not is_id(column) for column in draft.free())


def _speaks_of_defects(draft: Draft) -> bool:
    return draft.has("defective") and draft["defective"].mentions("defective", "flaw")


def _share_defective(draft: Draft) -> float:
    """0 where the heading speaks of defects, so that such a guess comes first whatever its share."""
    if _speaks_of_defects(draft):
        return 0
    size, bad, good = (sum(sums_of(draft.all_of(role))) for role in ("inspected", "defective", "good"))
    bad = bad if draft.has("defective") else size - good
    return bad / (size or good + bad or 1)


def _is_borne_out(draft: Draft) -> bool:
    """Whether a further column, whatever its heading, holds the good units or the rate that these counts give."""
    if not draft.has("inspected"):
        return False
    witnesses = [("good", column) for column in _could_be_counts(draft) if draft.has("defective")]
    witnesses += [("rate", column) for column in _could_be_rates(draft)[:_LIKELIEST]]
    return any(len(column.distinct) > _VARIED and bears_out(role, column, draft) for role, column in witnesses)


def _could_be_counts(draft: Draft) -> list[Column]:
    """Those whose headings speak of defects come first."""
    whole = [c for c in draft.free() if c.is_whole and not (c.is_dates or c.is_row_numbers or is_id(c) or is_code(c))]
    whole = [c for c in whole if is_relevant(c) and sum(number < 0 for number in c.numbers) < _NEGATIVES]
    whole = [c for c in whole if c.mentions(*COUNT_ROLES, "flaw") or _is_unexplained(c)]
    return sorted(whole, key=lambda column: not column.mentions("defective", "flaw"))[:_CANDIDATES]


def _is_unexplained(column: Column) -> bool:
    named = column.meanings.keys() - {"overall"} or column.has_word("measured")
    return not named and column.exceeds(0)


def _could_be_rates(draft: Draft) -> list[Column]:
    decimals = [c for c in draft.free() if c.is_numeric and not (c.is_whole or c.is_dates or c.has_word("measured"))]
    shares = [c for c in decimals if sum(0 <= number <= 100 for number in c.numbers) > len(c.cells) / 2]
    return list(filter(is_relevant, shares))
