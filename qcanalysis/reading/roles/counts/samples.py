"""Reading a table as counts by day or by sample.

The units inspected are the good plus the defective, so any two of these give a reading, as do the units inspected and
a rate. A third such column is a witness: it either bears a reading out or speaks against it.
"""

import math
from collections.abc import Sequence

from qcanalysis.reading.column_kinds import is_bare_share, is_id
from qcanalysis.reading.columns import Column
from qcanalysis.reading.errors import InputError
from qcanalysis.reading.roles.counts.arithmetic import bears_out
from qcanalysis.reading.roles.counts.defects import plan_counts, repeats_sizes
from qcanalysis.reading.roles.counts.outcomes import type_columns, with_outcomes
from qcanalysis.reading.roles.counts.sizes import with_sizes
from qcanalysis.reading.roles.counts.start import good_columns, rate_columns
from qcanalysis.reading.roles.draft import Draft
from qcanalysis.reading.roles.plan import OUTCOMES, Plan

_WITNESSES_OFFERED = 3


def propose_samples(draft: Draft) -> list[Plan]:
    if side_by_side := _side_by_side(draft):
        return side_by_side
    drafts = [sized for outcome in with_outcomes(draft) for sized in with_sizes(outcome)]
    drafts, why_ask = _after_witnesses(drafts)
    return [plan_counts(_completed(each), why_ask or _ask_about_output(drafts)) for each in drafts]


def _after_witnesses(drafts: list[Draft]) -> tuple[list[Draft], str]:
    """The drafts that a witness bears out. Failing any, the witnesses become readings too, with a reason to ask."""
    if not drafts or drafts[0].chose(*OUTCOMES) or not drafts[0].has("inspected", "good") or repeats_sizes(drafts[0]):
        return drafts, ""
    first = drafts[0]
    witnesses = [("good", column) for column in good_columns(first) if first.has("inspected")]
    witnesses += [("rate", column) for column in rate_columns(first)]
    witnesses = [(role, column) for role, column in witnesses if first.is_open(role)]
    if borne_out := [each for each in drafts if any(bears_out(role, column, each) for role, column in witnesses)]:
        return borne_out, ""
    witnesses = [(role, column) for role, column in witnesses if not is_bare_share(column)]
    if not witnesses or not first.has("inspected"):
        return drafts, ""
    rivals = [first.without(*OUTCOMES).giving(role, [column]) for role, column in witnesses[:_WITNESSES_OFFERED]]
    role, witness = witnesses[0]
    if role == "good" and first.has("defective") and not first.chose("inspected"):  # the size may be the odd one out
        rivals.append(first.without("inspected").giving("good", [witness]))
    return drafts + rivals, f'The column "{witness.heading}" does not agree with the other counts.'


def _ask_about_output(drafts: Sequence[Draft]) -> str:
    sizes = [draft["inspected"] for draft in drafts if draft.has("inspected")]
    both = [draft["good"] for draft in drafts if draft.has("good") and draft["good"] in sizes]
    return f'The column "{both[0].heading}" may count all the units, or only the good ones.' if both else ""


def _completed(draft: Draft) -> Draft:
    """With the columns that change no total: notes, and the counts by type of defect."""
    draft = draft.best("note", lambda column: not (column.is_numeric or is_id(column)))
    if len(draft.all_of("defective")) > 1:
        return draft.tallying(draft.all_of("defective"))
    if draft.has_all("inspected", "defective") and "" in draft["defective"].cells:  # a blank beside all good is a 0
        draft = draft.best("good", lambda column: column in draft.counts and bears_out("good", column, draft))
    return draft.tallying(type_columns(draft))


def _side_by_side(draft: Draft) -> list[Plan]:
    """Shifts or lines may each have their own pair of columns. They are offered added up, and each alone."""
    if draft.has("inspected", *OUTCOMES):
        return []
    columns = {
        "inspected": _namesakes([c for c in draft.counts if not c.mentions("defective", "good")], "inspected"),
        "good": _namesakes([c for c in draft.counts if not c.mentions("defective")], "good"),
        "defective": _namesakes(draft.counts, "defective"),
    }
    pairs = [("inspected", "defective"), ("inspected", "good")] if columns["inspected"] else [("good", "defective")]
    for left, right in pairs:
        lefts, rights = columns[left], columns[right]
        if len(lefts) == len(rights) > 1:
            _refuse_separate_tables(draft)
            sets = [([a], [b]) for a, b in zip(lefts, rights, strict=True)]
            sets.sort(key=lambda pair: pair[0][0].has_word("containers"))
            if len({column.has_word("containers") for column in lefts}) == 1:  # lots and pieces do not add up
                sets.insert(0, (lefts, rights))
            why = f'Several sets of counts stand side by side, such as "{rights[0].heading}" and "{rights[1].heading}".'
            return [draft.giving(left, a).giving(right, b).plan("sample", why_ask=why) for a, b in sets]
    return []


def _refuse_separate_tables(draft: Draft) -> None:
    """Counts cannot be added across a row if each set has dates of its own."""
    if draft.has("time") and any(c.is_dates and c.cells != draft["time"].cells for c in draft.free()):
        raise InputError("Several tables stand side by side, each with its own dates. Put them one under the other.")


def _namesakes(counts: Sequence[Column], role: str) -> list[Column]:
    """The columns that name a role by the same word as the best one does, unless one of them is their total."""
    named = [column for column in counts if column.mentions(role)]
    best = max((column.score(role) for column in named), default=0)
    same = [column for column in named if math.isclose(column.score(role) % 1, best % 1)]  # each word has its fraction
    return [] if any(column.has_word("total") for column in same) else same
