"""Logs without times of day, of which one stops on the day on which the next starts.

A unit that fails twice that day leaves two equal rows, so a row in both files need not be a copy. Row order tells:
the copies are the rows with which the first file ends and the second begins.
"""

import itertools
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from qcanalysis.reading.errors import InputError, Question
from qcanalysis.reading.joining.exports import Export, answer_for, are_newest_first, oldest_first, share_a_clock
from qcanalysis.reading.joining.shared import SharedTests, numbers_attempts
from qcanalysis.reading.records import PASSED
from qcanalysis.reading.rows import Rows, occurrence


def overlap_starts(earlier: NDArray, later: NDArray) -> list[int]:
    """Each place in `earlier` from which the rest is also the beginning of `later`. The last is its length."""
    starts = np.flatnonzero(earlier == later[0]).tolist()
    starts = [start for start in starts if np.array_equal(earlier[start:], later[: len(earlier) - start])]
    return [*starts, len(earlier)]


def number_equal_tests(tests: SharedTests) -> NDArray[np.intp]:
    """Counts the tests that read alike, from 0: within each file, and on into a file that continues it."""
    step = -1 if are_newest_first(tests.rows, tests.exports) else 1
    within_file = occurrence(tests.content[::step], tests.export[::step])[::step]
    if share_a_clock(tests.exports) or numbers_attempts(tests.rows):
        return within_file
    number = within_file.copy()
    for earlier, later in _pairs_with_equal_failures(tests):
        if not tests.rows.untimed and tests.spans[earlier, 1] != tests.spans[later, 0]:
            continue
        ending, beginning = (_on_shared_day(tests, export, later)[::step] for export in (earlier, later))
        before = _before_the_seam(tests, ending, beginning)
        for row in before[np.isin(tests.content[before], tests.content[beginning])]:
            alike = beginning[tests.content[beginning] == tests.content[row]]
            number[alike] = np.maximum(number[alike], number[row] + 1 + within_file[alike])
    return number


def _pairs_with_equal_failures(tests: SharedTests) -> list[tuple[int, int]]:
    """Earlier and later export, in the order of the log. Only failures on a file's first or last day matter."""
    first, last = tests.spans[tests.export].T
    failures = ~tests.passed & ((tests.time == first) | (tests.time == last) | tests.rows.untimed)
    rank = {export: place for place, export in enumerate(oldest_first(tests.rows, tests.exports))}
    having: dict[int, set[int]] = {}
    for content, export in zip(tests.content[failures].tolist(), tests.export[failures].tolist(), strict=True):
        having.setdefault(content, set()).add(export)
    pairs: set[tuple[int, int]] = set()
    for exports in set(map(frozenset, having.values())):
        pairs.update(itertools.combinations(sorted(exports, key=lambda each: rank[tests.exports[each]]), 2))
    return sorted(pairs, key=lambda pair: rank[tests.exports[pair[1]]])


def _on_shared_day(tests: SharedTests, export: int, later: int) -> NDArray[np.intp]:
    own = tests.of_export(export)
    return own if tests.rows.untimed else own[tests.time[own] == tests.spans[later, 0]]


def _before_the_seam(tests: SharedTests, ending: NDArray, beginning: NDArray) -> NDArray[np.intp]:
    """The rows of `ending` that came before all of `beginning`. Empty if one does not continue the other."""
    assert tests.rows.serials is not None
    earlier, later = (tests.exports[tests.export[rows[0]]] for rows in (ending, beginning))
    start = overlap_starts(tests.content[ending], tests.content[beginning])[0]
    before, overlap = ending[:start], ending[start:]
    passes_again = np.isin(tests.content[before[tests.passed[before]]], tests.content[beginning]).any()
    is_extract = not len(overlap) and any(_lists_only_failed_units(tests.rows, each) for each in (earlier, later))
    if passes_again or is_extract:
        return ending[:0]  # the files overlap in another way: one is corrected, filtered or sorted differently
    is_one_failing_unit = len(np.unique(tests.unit[overlap])) == 1 and not tests.passed[overlap].any()
    if not is_one_failing_unit or len(overlap) == earlier.size == later.size:
        return before
    serial = tests.rows.serials[tests.places[overlap[0]]].as_py()
    return ending if was_tested_again(serial, earlier, later, tests.exports) else before


def _lists_only_failed_units(rows: Rows, export: Export) -> bool:
    assert rows.serials is not None
    serials, failed = rows.serials[export.rows], rows.labels["mode"].codes[export.rows] != PASSED
    return len(serials.filter(failed).unique()) == len(serials.unique())


def was_tested_again(serial: str, earlier: Export, later: Export, exports: Sequence[Export]) -> bool:
    """The user's answer, where one export ends with a unit's failure and the next begins with the same."""
    if answer := answer_for(max(earlier, later, key=lambda export: export.recency), exports):
        return answer == "add"
    choices = (("It was tested again: count both", "add"), ("The files overlap: count it once", "replace"))
    raise InputError(
        f"{earlier.name} ends with a failure of {serial}, and {later.name} begins with the same. Without times of day, "
        "that could be one test or two. Say which.",
        Question("overlap", f"Was {serial} tested again?", choices),
    )
