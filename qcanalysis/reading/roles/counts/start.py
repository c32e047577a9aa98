"""The first step of every reading as counts: the time, and the columns that could count something."""

from collections.abc import Sequence
from dataclasses import replace

from qcanalysis.reading.column_kinds import is_count, is_relevant
from qcanalysis.reading.columns import Column
from qcanalysis.reading.roles.counts.arithmetic import is_running_total
from qcanalysis.reading.roles.draft import Draft
from qcanalysis.reading.roles.time import with_time
from qcanalysis.reading.vocabulary import COUNT_ROLES

_COMPARED = 12  # columns, each with every other


def start_counts(draft: Draft) -> Draft:
    draft = draft.start("daily").best("time", lambda column: column.is_dates and len(column.distinct) > 1, "workday")
    draft = with_time(draft)
    counts = [column for column in draft.free() if is_count(column)]
    named = [column for column in counts if column.mentions(*COUNT_ROLES)][:_COMPARED]
    running = [total for total in named if any(is_running_total(total, of=c) for c in named if c is not total)]
    left_out = {*running, *_sampling_plan(draft, named)}
    return replace(draft, counts=[column for column in counts if column not in left_out])


def _sampling_plan(draft: Draft, counts: Sequence[Column]) -> list[Column]:
    """Incoming inspection lists its limits, such as Accept 10 and Reject 11. They always differ by one."""
    for reject in (column for column in counts if column.mentions("defective")):
        for accept in (column for column in draft.free() if column.has_word("accept")):
            steps = [high - low for low, high in zip(accept.numbers, reject.numbers, strict=True) if high >= 0]
            if len(steps) > 2 and {*steps} == {1}:
                return [accept, reject]
    return []


def good_columns(draft: Draft) -> list[Column]:
    """The likeliest first. "Retest OK" and "Label OK" do not count the good units."""
    return [c for c in draft.named_counts("good") if int(c.score("good")) > int(c.score("defective", "retest", "flaw"))]


def rate_columns(draft: Draft) -> list[Column]:
    """Defect rates, then yields, then percentages under a heading such as "Scrap" or "Pass"."""
    named = [column for word in ("rate", "yield") for column in draft.named(word, lambda c: c.is_numeric)]
    signed = [column for word in ("defective", "good") for column in draft.named(word, lambda c: c.is_percentages)]
    return list(filter(is_relevant, dict.fromkeys([*named, *signed])))
