"""Units that fail a retest with another code than they first failed with."""

from dataclasses import dataclass

import numpy as np

from qcanalysis.retest.models.histories import Histories


@dataclass(frozen=True)
class Move:
    first: str
    then: str
    retests: int
    of: int  # all failed retests of the first mode's units


def count_moves(histories: Histories) -> tuple[Move, ...]:
    """The commonest first."""
    failed, mode = histories.failed, histories.log.mode
    refails = np.minimum(failed.tests - failed.passed, histories.limit) - 1
    rows = np.repeat(failed.first_row + 1 - (refails.cumsum() - refails), refails) + np.arange(refails.sum())
    first, then, names = np.repeat(failed.mode, refails), mode.codes[rows], mode.names
    totals = np.bincount(first, minlength=len(names))
    pairs, counts = np.unique((first * len(names) + then)[first != then], return_counts=True)
    moves = (
        Move(names[before], names[after], int(count), int(totals[before]))
        for before, after, count in zip(*np.divmod(pairs, len(names)), counts, strict=True)
    )
    return tuple(sorted(moves, key=lambda move: -move.retests))
