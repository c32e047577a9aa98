"""Units that fail a retest with another code than they first failed with."""

from dataclasses import dataclass

import numpy as np

from qcanalysis.retest.models.arrays import unroll
from qcanalysis.retest.models.histories import Histories


@dataclass(frozen=True)
class CodeChange:
    first: str
    then: str
    retests: int
    of: int  # all failed retests of the first mode's units


def count_code_changes(histories: Histories) -> tuple[CodeChange, ...]:
    """The commonest first."""
    failed, mode = histories.failed, histories.log.mode
    unit, step = unroll(np.minimum(failed.untouched_failures, histories.limit) - 1)
    first, then, names = failed.mode[unit], mode.codes[failed.first_row[unit] + step + 1], mode.names
    totals = np.bincount(first, minlength=len(names))
    pairs, counts = np.unique((first * len(names) + then)[first != then], return_counts=True)
    changes = (
        CodeChange(names[before], names[after], int(count), int(totals[before]))
        for before, after, count in zip(*np.divmod(pairs, len(names)), counts, strict=True)
    )
    return tuple(sorted(changes, key=lambda change: -change.retests))
