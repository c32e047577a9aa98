"""One setting: its key, and how its stored texts become a value. Keys and texts are a stored format."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import Any, TypeAlias

Stored: TypeAlias = Mapping[str, Sequence[str]]

LARGEST_NUMBER = 2**53  # beyond it a float cannot count


@dataclass(frozen=True)
class Setting:
    key: str
    parse: Callable[[str], Any] = str  # raises ValueError for text that is no valid value
    many: bool = False
    write: Callable[[Any], str] = str  # the inverse of `parse`

    def read(self, stored: Stored, among: Collection[Any] | None = None) -> Any:
        """The value or None; with `many`, a tuple. Nonsense, and choices that are not `among`, are passed over."""
        values = []
        for text in stored.get(self.key, ()):
            with suppress(ValueError):
                values.append(self.parse(text))
        offered = [value for value in dict.fromkeys(values) if among is None or value in among]
        return tuple(offered) if self.many else next(iter(offered), None)

    def texts(self, value: Any) -> list[str]:
        return [] if value is None else [self.write(part) for part in (value if self.many else [value])]


@dataclass(frozen=True)
class Number:
    """Parses a number within limits."""

    low: float = 0
    high: float = LARGEST_NUMBER
    whole: bool = False

    def __call__(self, text: str) -> float:
        value = int(text) if self.whole else float(text)
        if not self.allows(value):
            raise ValueError(f"{text} is out of range")
        return value

    def allows(self, value: float) -> bool:
        return self.low <= value <= self.high and not (self.whole and value != math.floor(value))


def one_of(*choices: Any) -> Callable[[str], Any]:
    return lambda text: choices[[str(choice) for choice in choices].index(text)]


flag = one_of(False, True)
day = date.fromisoformat
