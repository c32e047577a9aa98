"""Something in a table that a reading leaves unexplained."""

from collections.abc import Sequence
from dataclasses import dataclass

from qcanalysis.reading.roles.plan import Plan

FEWEST = 3  # cases that show anything


@dataclass(frozen=True)
class Doubt:
    reason: str
    rivals: Sequence[Plan] = ()  # readings that would explain it
    rules_out: bool = False  # otherwise the reading remains one of those to choose from
