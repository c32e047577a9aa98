"""Tests that a saved line has, and that a later export of the same time lacks.

They may have been deleted as mistakes, or the export may leave them out, as one of last results does. The rows cannot
tell which, so the user is asked. Tests that the later export plainly does not cover are kept without a question.
"""

import numpy as np
from numpy.typing import NDArray

from qcanalysis.reading.errors import InputError, Question
from qcanalysis.reading.joining.columns import has_role, shared_columns
from qcanalysis.reading.joining.evidence import is_full_export
from qcanalysis.reading.joining.exports import Export, answer_about_missing, common_grain
from qcanalysis.reading.joining.shared import SharedTests
from qcanalysis.reading.source import Overlap
from qcanalysis.reading.vocabulary import names_samples

DELETED = "Deleted from a later export"
_SERIALS_NAMED = 3


def find_deleted(tests: SharedTests) -> NDArray[np.bool_]:
    """For each of the shared tests, whether the user has said that it was deleted."""
    deleted = np.zeros(len(tests.places), bool)
    if tests.rows.time.kind != "dates":
        return deleted
    for earlier, old in enumerate(tests.exports):
        own = tests.of_export(earlier)
        for later in np.unique(tests.latest_export[own]):
            if tests.exports[later].origin.delivery <= old.origin.delivery:
                continue
            missing = _missing(tests, own, earlier, later)
            if len(missing) and _answer(tests, missing, old) == "replace":
                deleted[missing] = True
    return np.isin(tests.occasion, tests.occasion[deleted])  # with their copies in still earlier files


def _missing(tests: SharedTests, own: NDArray, earlier: int, later: int) -> NDArray[np.intp]:
    """Of the earlier export's tests, those that the later one should have had."""
    first, last = tests.spans[later]
    inside = own[(tests.time[own] > first) & (tests.time[own] < last)]
    is_missing = tests.latest_export[inside] == earlier
    missing, repeated = inside[is_missing], inside[~is_missing]
    if not len(missing):
        return missing
    for labels in _filters(tests):
        missing = missing[np.isin(labels[tests.places[missing]], labels[tests.places[repeated]])]
    missing = missing[np.isin(tests.passed[missing], tests.passed[repeated])]
    missing = missing[~_began_earlier(tests, missing, tests.exports[earlier], first)]
    return missing if is_full_export(agreeing=len(repeated), missing=len(missing)) else missing[:0]


def _filters(tests: SharedTests) -> list[NDArray]:
    """The columns that an export may have been filtered by, such as station or product."""
    headings = shared_columns(tests.rows)
    return [tests.rows.attributes[h].codes for h in headings if names_samples(h) or has_role(h, tests.exports)]


def _began_earlier(tests: SharedTests, chosen: NDArray, old: Export, start: int) -> NDArray[np.bool_]:
    """An export may hold only the units that were first tested in its time, and so lack the retests of others."""
    serials = tests.rows.serials
    assert serials is not None
    is_early = tests.rows.time.ticks[old.rows] // common_grain(tests.exports) <= start
    early = set(serials[old.rows].filter(is_early).to_pylist())
    return np.array([serial in early for serial in serials.take(tests.places[chosen]).to_pylist()], bool)


def _answer(tests: SharedTests, missing: NDArray, old: Export) -> Overlap:
    """The one given with the first export that lacked them."""
    time = tests.time[missing[0]]
    covering = [each for each, (first, last) in zip(tests.exports, tests.spans, strict=True) if first < time < last]
    later = [export for export in covering if export.origin.delivery > old.origin.delivery]
    lacking = min(later, key=lambda export: export.recency)
    if answer := answer_about_missing(lacking, tests.exports):
        return answer
    raise _ask(tests, missing, old, lacking)


def deletion_question(what: str, totals: str) -> Question:
    choices = ((f"Deleted on purpose: take out {totals}", "replace"), (f"Only left out: keep {totals}", "add"))
    return Question("overlap", f"Were the missing {what} deleted?", choices)


def _ask(tests: SharedTests, missing: NDArray, old: Export, new: Export) -> InputError:
    assert tests.rows.serials is not None
    serials = list(dict.fromkeys(tests.rows.serials.take(tests.places[missing]).to_pylist()))
    named = ", ".join(serials[:_SERIALS_NAMED]) + (" and others" if len(serials) > _SERIALS_NAMED else "")
    count = "1 test" if len(missing) == 1 else f"{len(missing):,} tests"
    totals = f"{count}, {np.count_nonzero(~tests.passed[missing]):,} failed"
    return InputError(
        f"{new.name} repeats most of what the line has for the same time, but lacks {count} (of {named}) from "
        f"{'an earlier file of that name' if old.name == new.name else old.name}. Say whether to keep them.",
        deletion_question("tests", totals),
    )
