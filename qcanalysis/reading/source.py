"""What goes into reading: the files, and the user's decisions about them."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    import pandas as pd

    from qcanalysis.estimates import Counted
    from qcanalysis.reading.files.sheet import Sheet

RowKind = Literal["unfilled", "planned", "cancelled", "retests", "bookings", "repeated"]  # that may or may not count
Overlap = Literal["replace", "add"]  # files that cover the same days: exports of one line, or of different lines


@dataclass(frozen=True)
class Source:
    name: str
    content: "bytes | Path | pd.DataFrame"
    delivery: int = 0  # in a saved line, the same for files that were added together, and higher for later ones
    overlap: Overlap | None = None  # in a saved line, the answer that was given when this file was added
    opener: "Callable[[Source, ReadOptions], list[Sheet]] | None" = None  # in a saved line, one that remembers


@dataclass(frozen=True)
class ReadOptions:
    """Overrides for what reading would otherwise work out or ask. Hashable, so that it can key a cache."""

    columns: tuple[tuple[str, str | int], ...] = ()  # (role, heading or 1-based number); the last that fits wins
    pass_values: tuple[str, ...] = ()
    sample_size: int | None = None
    day_first: bool | None = None
    sheet: str | None = None
    encoding: str | None = None
    rate_in_percent: bool | None = None  # whether a rate of 0.5 means 0.5% or 50%
    counts: "Counted | None" = None
    blank_is_zero: bool | None = None  # whether a blank count of defects means none, or that nobody counted
    overlap: Overlap | None = None  # used only where the files themselves do not tell
    count_rows: tuple[tuple[RowKind, bool], ...] = ()  # whether each kind counts; the last answer wins
