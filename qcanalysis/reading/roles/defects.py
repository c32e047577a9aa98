"""Reading a table as defects: a row for each type, each booking of good or scrapped units, or each defect found."""

import statistics
from collections.abc import Sequence

from qcanalysis.reading.columns import Column
from qcanalysis.reading.roles.draft import ANY_HEADING, Draft, is_count, is_relevant
from qcanalysis.reading.roles.plan import Plan
from qcanalysis.reading.vocabulary import PADDED, VALUES, booked_as, names_samples, plain

_APART = 0.1  # of the rows with defects. Fewer without a size are gaps


def plan_counts(draft: Draft, why_ask: str = "", guessed: bool = False) -> Plan:
    """A row is a whole sample unless it names a type of defect, or the units stand on other rows."""
    if not draft.tallies:
        draft = _with_type(_with_bookings(draft))
    if draft.has("defect_type", "result") or _stand_apart(draft):
        return _with_own_count(draft).plan("defect", guessed, why_ask)
    return draft.plan("sample", guessed, why_ask)


def propose_bookings(draft: Draft, counts: Sequence[Column]) -> list[Plan]:
    """One column of quantities, and another that says whether a row's units were good or scrapped."""
    if draft.has("inspected", "defective", "good", "rate") or not draft.is_open("defective"):
        return []
    named = [column for column in counts if column.score("count", "inspected", "defective", "good", "flaw")]
    rated = any(c.score("rate", "yield") and c.is_numeric and not c.is_bare_share for c in draft.free())
    if len(named) != 1 or rated or not named[0].score("count", "inspected"):
        return []
    draft = _with_type(_with_bookings(draft.giving("defective", named)))
    return [draft.plan("defect")] if draft.has("result") else []


def are_booked_apart(draft: Draft, plan: Plan) -> bool:
    """Scrap is booked in small amounts, whereas a lot that failed is as large as one that passed."""
    amounts, results = (draft.columns[plan.parts[role][0]] for role in ("defective", "result"))
    failing = [not booked_as(cell) for cell in results.cells]
    rows = [(amount, fails) for amount, fails in zip(amounts.numbers, failing, strict=True) if amount >= 0]
    bad, good = ([amount for amount, fails in rows if fails == wanted] for wanted in (True, False))
    return bool(bad and good) and statistics.median(bad) < statistics.median(good) / 2


def propose_list(draft: Draft) -> list[Plan]:
    """Every row is a defect that was found."""
    draft = _with_type(draft.without("result")).best("unit", lambda column: not column.score("vague"))
    ids = [column for column in draft.free() if column.score("defective") and column.is_id]
    if not (draft.has("defect_type") or ids):
        return []
    amounts = [column for column in draft.free() if _could_be_amounts(column) and draft.is_open("defective")]
    why_ask = "The table seems to list defects, but it also has a column of counts."
    guesses = [draft.giving("defective", [column]) for column in amounts[:3]]
    likely = 0 if len(amounts) > 1 else len(amounts)  # of several unknown columns, none is likely to be the quantity
    guesses += [
        draft.giving("inspected", [c])
        for c in draft.named("inspected", is_count, PADDED)[:1]
        if draft.is_open("inspected")
    ]
    plans = [guess.plan("defect", True, why_ask) for guess in guesses]
    return [*plans[:likely], draft.plan("defect"), *plans[likely:]] if amounts else [*plans, draft.plan("defect")]


def _could_be_amounts(column: Column) -> bool:
    named = not column.meanings or column.says("amounts") or column.score("count") > 0
    named = named and not (column.is_code or column.says("measured"))
    return named and is_count(column) and not column.is_row_numbers and any(number > 1 for number in column.numbers)


def repeats_sizes(draft: Draft) -> bool:
    """Whether a sample seems to have several rows, one for each type of defect."""
    typed = _with_type(draft)
    sizes = [typed[role] for role in ("inspected", "good") if typed.has(role)]
    return typed.has("defect_type") and any(_repeating(typed, size) for size in sizes)


def possible_types(draft: Draft) -> list[Column]:
    """Where every size is the same, a period's rows may be its lines or the types of defect in one sample."""
    if not (draft.has("inspected") and draft.has("defective") and draft.is_open("defect_type")) or draft.tallies:
        return []
    rows = _repeating(draft, draft["inspected"])
    unknown = [c for c in draft.free() if c.is_text and not c.meanings.keys() - {"defect_detail"} and c.variety < 0.7]
    words = [c for c in unknown if all(len(text) > 2 and not names_samples(text) for text in c.different)]
    return [column for column in words if _differs(column, rows)]


def _with_type(draft: Draft) -> Draft:
    draft = draft.best("defect_type", lambda c: c.filled and is_relevant(c) and not is_count(c), "mode")
    draft = draft.best("defect_type", _names_defects, "defective")
    draft = draft.best("defect_type", lambda column: column.holds_flaws and not column.score("note"), least=ANY_HEADING)
    if not (draft.has("inspected") and draft.has("defective") and draft.is_open("defect_type")):
        return draft
    rows = _repeating(draft, draft["inspected"]) if len(draft["inspected"].different) > 3 else []
    return draft.best("defect_type", lambda column: _could_be_types(column, rows), least=ANY_HEADING)


def could_be_reasons(column: Column) -> bool:
    return column.score("mode") > 0 or column.holds_flaws or (column.score("defective") > 0 and _names_defects(column))


def _names_defects(column: Column) -> bool:
    """Words under a heading such as "NG topic"."""
    other = column.meanings.keys() - {"defective"} or column.is_id or column.qualifies_defects
    return column.is_text and column.variety < 0.5 and not (other or column.is_verdicts or column.is_yes_or_no)


def _with_bookings(draft: Draft) -> Draft:
    if draft.has("good") or not draft.has("defective") or draft["defective"].score("defective"):
        return draft
    if not (draft.chose("defective") or draft["defective"].score("count", "inspected")):
        return draft
    draft = draft.best("result", _holds_bookings, least=ANY_HEADING)
    unexplained = not (draft.has("inspected", "defect_type") or any(column.score("mode") for column in draft.free()))
    return draft.best("result", lambda column: column.is_yes_or_no or unexplained, least=PADDED)


def _holds_bookings(column: Column) -> bool:
    if not (column.is_text and any(map(booked_as, column.different[:50]))):
        return False
    bad = any(plain(text) in VALUES["fail"] | VALUES["disposals"] for text in column.different[:50])
    return bad or column.score("result", "mode") > 0 or column.holds_flaws


def _stand_apart(draft: Draft) -> bool:
    sizes = [draft[role] for role in ("inspected", "good") if draft.has(role)]
    if not (sizes and draft.has("defective")):
        return False
    rows = list(zip(draft["defective"].numbers, sizes[0].numbers, sizes[0].cells, strict=True))
    unsized = [not size > 0 and (draft.has("inspected") or not text) for bad, size, text in rows if bad > 0]
    return sum(unsized) > max(2, _APART * len(unsized))


def _with_own_count(draft: Draft) -> Draft:
    """Each row may repeat its sample's total of defects, beside the count of its own type."""
    if not (draft.has("defective") and draft.has("defect_type")) or draft.chose("defective"):
        return draft
    own = draft.named("count", is_count)
    repeated = own and len(draft["defective"].different) > 3 and _repeating(draft, draft["defective"])
    return draft.without("defective").giving("defective", own[:1]) if repeated else draft


def _repeating(draft: Draft, count: Column) -> list[int]:
    """The rows that repeat the period and the count above them, if that is the rule."""
    keys = [c.cells for c in draft.free() if names_samples(c.heading) and not c.score("vague")]
    keys += [draft["time"].cells] if draft.has("time") else []
    samples = list(zip(*keys, strict=True))
    further = [row for row in range(1, len(samples)) if samples[row] == samples[row - 1]]
    repeats = [row for row in further if count.cells[row] == count.cells[row - 1]]
    return repeats if len(repeats) > max(3, 0.9 * len(further)) else []


def _could_be_types(column: Column, repeats: Sequence[int]) -> bool:
    unnamed = column.score("vague") > 0 or (column.is_text and not column.meanings)
    return _differs(column, repeats) and unnamed and column.variety < 0.7


def _differs(column: Column, repeats: Sequence[int]) -> bool:
    return bool(repeats) and all(column.cells[row] != column.cells[row - 1] for row in repeats)
