"""Reading a table as counts by mode and attempt."""

import itertools
import math
from collections.abc import Sequence

from qcanalysis.reading.column_kinds import is_attempts, is_count
from qcanalysis.reading.columns import Column
from qcanalysis.reading.errors import InputError
from qcanalysis.reading.roles.draft import ANY_HEADING, Draft
from qcanalysis.reading.roles.plan import ROLES, Plan
from qcanalysis.reading.vocabulary import EXACT, VALUES, attempt_number, is_final, is_retest, is_total, plain

_WORKING_WEEK = 5  # columns. Fewer may be attempts that hardly any unit passes
_CANDIDATES = 4  # columns that are tried as the attempt and the count, in every pair
_FEW_MODES = 3  # so few may each have been seen at a different attempt


def propose_summaries(draft: Draft) -> list[Plan]:
    if any(draft.chose(role) for role in draft.chosen.keys() - {*ROLES["summary"], "time", "operation", "station"}):
        return []
    draft = draft.start("summary").best("attempt", is_attempts)
    of_units = not draft.has("count") and draft.named("unit", _is_serials)
    if of_units or (not draft.chose(*ROLES["summary"]) and _has_daily_counts(draft)):
        return []
    draft = draft.best("result", lambda column: column.is_verdicts)
    draft = draft.best("mode", lambda column: column.filled and (column.is_text or not column.mentions("defective")))
    if not draft.has("attempt") and (pivot := _with_attempts_across(draft)):
        return pivot
    if draft.has("mode") and not any(c.mentions("time", "inspected") or c.is_dates for c in draft.free()):
        draft = draft.best("attempt", lambda column: True, least=EXACT)  # unreadable, which its rows will then report
    return (_with_modes_across(draft) or _as_long(draft)) if draft.has("attempt") else []


def guess_summaries(draft: Draft, names: Column) -> list[Plan]:
    """For a table whose headings are not known, and whose `names` could be its modes."""
    draft = draft.start("summary").giving("mode", [names])
    whole = [column for column in draft.free() if column.is_whole][:_CANDIDATES]
    return [
        draft.giving("attempt", [attempt]).giving("count", [count]).plan("summary", guessed=True)
        for attempt, count in itertools.permutations(whole, 2)
        if is_attempts(attempt)
    ]


def _is_serials(column: Column) -> bool:
    return column.is_text or (bool(column.filled) and not column.mentions("vague", "count"))


def _has_daily_counts(draft: Draft) -> bool:
    free = draft.free()
    sizes = [column for column in free if column.mentions("inspected") and not column.mentions("count")]
    return bool(sizes) and any(c.mentions("defective", "good") for c in free) and any(c.is_dates for c in free)


def _with_modes(draft: Draft) -> Draft:
    if draft.has("result"):
        return draft
    return draft.best("mode", lambda column: column.is_text and not column.mentions("group"), least=ANY_HEADING)


def _as_long(draft: Draft) -> list[Plan]:
    """A row for each mode and attempt."""
    for word in ("count", "defective", "inspected"):
        draft = draft.best("count", is_count, word)
    draft = _with_modes(draft)
    if not (draft.has("count") and draft.has("mode", "result")):
        return []
    names, attempts = draft["mode" if draft.has("mode") else "result"], draft["attempt"]
    ranking = names.variety == attempts.variety == 1 and len(attempts.distinct) > _FEW_MODES  # a Pareto table's "Rank"
    return [] if ranking and not draft.chose("attempt") else [draft.plan("summary")]


def _with_modes_across(draft: Draft) -> list[Plan]:
    if draft.has("mode", "result", "count") or draft["attempt"].variety < 1:
        return []
    modes = [column for column in draft.free() if not _is_row_total(column)]
    return [draft.tallying(modes).plan("summary")] if modes and all(column.is_whole for column in modes) else []


def _is_row_total(column: Column) -> bool:
    return is_total(column.heading) or column.is_headed("inspected", "rate", "yield")


def _attempt_columns(columns: Sequence[Column]) -> list[Column]:
    """The first test and the first retest may go without a number, as in "Fails, Retest, Retest 2"."""
    found = [column for column in columns if attempt_number(column.heading) is not None]
    if not found:
        return []
    following = columns[columns.index(found[-1]) + 1 :]
    if following and _is_last_attempt(following[0], found[-1]):
        found.append(following[0])
    if len(found) == 1 or any(is_retest(column.heading) for column in found):
        found = [c for c in columns if c in found or (c.score("retest") >= EXACT and not c.heading.endswith("s"))]
    if all(is_retest(column.heading) for column in found) and attempt_number(found[0].heading) != 0:
        preceding = columns[: columns.index(found[0])]
        return [*filter(_could_be_first_tests, preceding[-1:]), *found]
    return found


def _is_last_attempt(column: Column, before: Column) -> bool:
    """A "Final" column that repeats the one before is no further attempt."""
    fewer = sum(filter(math.isfinite, column.numbers)) <= sum(filter(math.isfinite, before.numbers))
    return is_final(column.heading) and column.cells != before.cells and fewer


def _could_be_first_tests(column: Column) -> bool:
    named = column.mentions("first_test", "defective") or plain(column.heading) in VALUES["tests"]
    unknown = not column.meanings and not column.is_row_numbers
    return column.is_whole and bool(named or unknown) and not is_total(column.heading)


def _with_attempts_across(draft: Draft) -> list[Plan]:
    free = draft.free()
    numbered = _attempt_columns([column for column in free if not column.is_text])
    if len(numbered) < 2 or (any(c.mentions("inspected") for c in free) and any(c.is_dates for c in free)):
        return []
    if _are_days(numbered):
        raise InputError(
            f'The columns "{numbered[0].heading}" to "{numbered[-1].heading}" look like days or weeks, not attempts: '
            "their figures do not fall as retests do. Give each day a row, with its units inspected and defective."
        )
    draft = _with_modes(draft.tallying(numbered))
    return [draft.plan("summary")] if draft.has("mode", "result") else []


def _are_days(numbered: Sequence[Column]) -> bool:
    """Fewer units take each further attempt, whereas a tracker's days are all about as full."""
    if not all(column.heading.isdigit() for column in numbered):
        return False
    totals = [total for column in numbered if (total := sum(filter(math.isfinite, column.numbers)))]
    level = len(totals) > 2 and totals[-1] > totals[0] / 2 and any(b > a for a, b in itertools.pairwise(totals))
    shares = not any(column.is_whole for column in numbered) and bool(totals)
    return shares or (level and len(numbered) >= _WORKING_WEEK)
