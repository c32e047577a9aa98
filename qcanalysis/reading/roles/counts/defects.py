"""Reading a table as defects: a row for each type, each booking of good or scrapped units, or each defect found."""

import statistics
from collections.abc import Sequence

from qcanalysis.reading.column_kinds import (
    describes_defects,
    holds_flaws,
    is_bare_share,
    is_code,
    is_count,
    is_id,
    is_relevant,
)
from qcanalysis.reading.columns import REPEATING, Column
from qcanalysis.reading.roles.counts.start import rate_columns
from qcanalysis.reading.roles.draft import ANY_HEADING, Draft
from qcanalysis.reading.roles.plan import Plan
from qcanalysis.reading.vocabulary import PADDED, booked_as, is_bad, is_other_booking, names_samples

_APART = 0.1  # of the rows with defects. Fewer without a size are gaps
_VARIED = 3  # a count with more different values than this does not repeat by chance
_TYPE_VARIETY = 0.7  # types of defect come up again and again, unlike comments
_OFFERED = 3  # columns that may hold the quantities
_KINDS_OF_BOOKING = 50  # labels that are looked at. Good units are among the first
_NEARLY_ALL = 0.9  # of a period's rows; the rest may be slips


def plan_counts(draft: Draft, why_ask: str = "", guessed: bool = False) -> Plan:
    """A row is a whole sample unless it names a type of defect, or the units stand on other rows."""
    if not draft.tallies:
        draft = _with_type(_with_bookings(draft))
    if draft.has("defect_type", "result") or _stand_apart(draft):
        return _with_own_count(draft).plan("defect", guessed, why_ask)
    return draft.plan("sample", guessed, why_ask)


def propose_bookings(draft: Draft) -> list[Plan]:
    """One column of quantities, and another that says whether a row's units were good or scrapped."""
    if draft.has("inspected", "good", "rate") or not draft.is_open("defective"):
        return []
    named = [column for column in draft.counts if column.mentions("count", "inspected", "defective", "good", "flaw")]
    rated = not all(map(is_bare_share, rate_columns(draft)))
    if len(named) != 1 or rated or not named[0].mentions("count", "inspected"):
        return []
    draft = _with_type(_with_bookings(draft.giving("defective", named)))  # the quantities, of good units too
    return [draft.plan("defect")] if draft.has("result") else []


def are_booked_apart(draft: Draft) -> bool:
    """Scrap is booked in small amounts, whereas a lot that failed is as large as one that passed."""
    rows = [row for row in zip(draft["defective"].numbers, draft["result"].cells, strict=True) if row[0] >= 0]
    good = [amount for amount, label in rows if booked_as(label)]
    bad = [amount for amount, label in rows if not (booked_as(label) or is_other_booking(label))]
    return bool(bad and good) and statistics.median(bad) < statistics.median(good) / 2


def propose_list(draft: Draft) -> list[Plan]:
    """Every row is a defect that was found. Any column of counts is offered as their quantities or as the units."""
    draft = _with_type(draft.without("result")).best("unit", lambda column: not column.mentions("vague"))
    numbered = any(column.mentions("defective") and is_id(column) for column in draft.free())
    if not (draft.has("defect_type") or numbered):
        return []
    amounts = list(filter(_could_be_amounts, draft.free())) if draft.is_open("defective") else []
    sizes = draft.named("inspected", is_count, PADDED)[:1] if draft.is_open("inspected") else []
    why_ask = "The table seems to list defects, but it also has a column of counts."
    guesses = [draft.giving("defective", [column]) for column in amounts[:_OFFERED]]
    guesses += [draft.giving("inspected", [column]) for column in sizes]
    plans = [guess.plan("defect", guessed=True, why_ask=why_ask) for guess in guesses]
    plans.insert(0 if len(amounts) > 1 else 1, draft.plan("defect"))  # of several columns, none is likely
    return plans


def _could_be_amounts(column: Column) -> bool:
    named = not column.meanings or column.has_word("amounts") or column.mentions("count")
    named_otherwise = is_code(column) or column.has_word("measured")
    return named and not named_otherwise and is_count(column) and not column.is_row_numbers and column.exceeds(1)


def repeats_sizes(draft: Draft) -> bool:
    """Whether a sample seems to have several rows, one for each type of defect."""
    typed = _with_type(draft)
    sizes = [typed[role] for role in ("inspected", "good") if typed.has(role)]
    return typed.has("defect_type") and any(_repeating(typed, size) for size in sizes)


def possible_types(draft: Draft) -> list[Column]:
    """Where a period's rows all state one size, the columns that could name the types of defect in one sample."""
    if not (draft.has_all("inspected", "defective") and draft.is_open("defect_type")) or draft.tallies:
        return []
    unknown = [c for c in draft.free() if c.is_text and c.meanings.keys() <= {"defect_detail"}]
    unknown = [c for c in unknown if c.variety < _TYPE_VARIETY]
    candidates = [c for c in unknown if all(len(text) > 2 and not names_samples(text) for text in c.distinct)]
    if len(draft["inspected"].distinct) > _VARIED:
        candidates += draft.all_of("note")
    rows = _repeating(draft, draft["inspected"])
    return [column for column in candidates if _changes_in(column, rows)]


def could_be_reasons(column: Column) -> bool:
    return column.mentions("mode") or holds_flaws(column) or (column.mentions("defective") and _names_defects(column))


def _with_type(draft: Draft) -> Draft:
    """The type of defect: by the heading, by the words under it, or by changing while a sample's size repeats."""
    draft = draft.best("defect_type", lambda c: c.filled and is_relevant(c) and not is_count(c), "mode")
    draft = draft.best("defect_type", _names_defects, "defective")
    draft = draft.best("defect_type", holds_flaws, least=ANY_HEADING)
    if not (draft.has_all("inspected", "defective") and draft.is_open("defect_type")):
        return draft
    rows = _repeating(draft, draft["inspected"]) if len(draft["inspected"].distinct) > _VARIED else []
    return draft.best("defect_type", lambda c: _changes_in(c, rows) and _could_be_types(c), least=ANY_HEADING)


def _names_defects(column: Column) -> bool:
    """Words under a heading such as "NG topic"."""
    other = column.meanings.keys() - {"defective"} or is_id(column) or describes_defects(column)
    return column.is_text and column.variety < REPEATING and not (other or column.is_verdicts or column.is_yes_or_no)


def _could_be_types(column: Column) -> bool:
    unnamed = column.mentions("vague") or (column.is_text and not column.meanings)
    return unnamed and column.variety < _TYPE_VARIETY


def _with_bookings(draft: Draft) -> Draft:
    """Beside a bare quantity, the column that says what it is of takes the role of the result."""
    if draft.has("good") or not draft.has("defective") or draft["defective"].mentions("defective"):
        return draft
    if not (draft.chose("defective") or draft["defective"].mentions("count", "inspected")):
        return draft
    draft = draft.best("result", _holds_bookings, least=ANY_HEADING)
    unexplained = not (draft.has("inspected", "defect_type") or any(column.mentions("mode") for column in draft.free()))
    return draft.best("result", lambda column: column.is_yes_or_no or unexplained, least=PADDED)


def _holds_bookings(column: Column) -> bool:
    labels = column.distinct[:_KINDS_OF_BOOKING]
    if not (column.is_text and any(map(booked_as, labels))):
        return False
    return any(map(is_bad, labels)) or column.mentions("result", "mode") or holds_flaws(column)


def _stand_apart(draft: Draft) -> bool:
    """Whether defects are often booked on rows without units. 0 good units is a count, but 0 inspected is none."""
    if not (draft.has("inspected", "good") and draft.has("defective")):
        return False
    if draft.has("inspected"):
        lacks_units = [not number > 0 for number in draft["inspected"].numbers]
    else:
        lacks_units = [not cell for cell in draft["good"].cells]
    unsized = [lacks for lacks, bad in zip(lacks_units, draft["defective"].numbers, strict=True) if bad > 0]
    return sum(unsized) > max(2, _APART * len(unsized))


def _with_own_count(draft: Draft) -> Draft:
    """Each row may repeat its sample's total of defects, beside the count of its own type."""
    if not draft.has_all("defective", "defect_type") or draft.chose("defective"):
        return draft
    own = draft.named("count", is_count)
    repeated = own and len(draft["defective"].distinct) > _VARIED and _repeating(draft, draft["defective"])
    return draft.without("defective").giving("defective", own[:1]) if repeated else draft


def _repeating(draft: Draft, count: Column) -> list[int]:
    """The rows with the same period, line and count as the row above. None unless nearly all of a period's rows are."""
    keys = [c.cells for c in draft.free() if names_samples(c.heading) and not c.mentions("vague")]
    keys += [draft["time"].cells] if draft.has("time") else []
    samples = list(zip(*keys, strict=True))
    further = [row for row in range(1, len(samples)) if samples[row] == samples[row - 1]]
    repeats = [row for row in further if count.cells[row] == count.cells[row - 1]]
    return repeats if len(repeats) > max(_VARIED, _NEARLY_ALL * len(further)) else []


def _changes_in(column: Column, rows: Sequence[int]) -> bool:
    """From the row above, in every one of these."""
    return bool(rows) and all(column.cells[row] != column.cells[row - 1] for row in rows)
