"""Repairs, which a log records beside the failure or beside the test that follows it."""

import numpy as np
from numpy.typing import NDArray

from qcanalysis.reading.cells.labels import BLANK, having, tidy
from qcanalysis.reading.records import NOT_REPAIRED, PASSED, Labels
from qcanalysis.reading.vocabulary import VALUES, is_missing, plain


def repairs_before(written: Labels, starts: NDArray, modes: Labels) -> Labels:
    """For each test, what was done to the unit since the one before. The rows are in the order of their histories."""
    noted = having(written, _names_a_repair)
    first = np.zeros(len(noted), bool)
    first[starts[:-1]] = True
    passed = modes.codes == PASSED
    # An entry beside a first failure must be about what came next, and one beside a pass about what came before.
    beside_failures = np.count_nonzero(noted & first & ~passed) > np.count_nonzero(noted & passed & ~first) / 2
    looks_ahead = noted & ~passed & (first | beside_failures)
    codes = np.where(noted & ~looks_ahead, written.codes, NOT_REPAIRED)
    rows = np.flatnonzero(looks_ahead[:-1])
    codes[rows + 1] = written.codes[rows]
    codes[first] = NOT_REPAIRED
    return tidy(Labels(codes, written.names))


def _names_a_repair(text: str) -> bool:
    return not (text == BLANK or is_missing(text) or plain(text) in VALUES["no"] | VALUES["no_repair"])
