"""What goes into reading: the files, and the user's decisions about them."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from qcanalysis.estimates import Counted

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Source:
    name: str
    content: "bytes | Path | pd.DataFrame"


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
    counts: Counted | None = None
