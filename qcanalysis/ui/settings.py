"""Choices that survive a page switch, are kept in the page's address, and can be read on any page.

    PRICE = Setting("price", number(0), default=None)
    st.number_input("Price", min_value=0.0, value=None, **PRICE.bind())
    PRICE.get()

    LINES = Setting("line", str, default=())  # a tuple as the default makes a setting of several values
    st.multiselect("Lines", names, **LINES.bind(among=names))

Give the widget no starting value of its own, other than the None that lets it be empty.
"""

import math
from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import date
from typing import Any

import streamlit as st

SAMPLE = "sample"


@dataclass(frozen=True)
class Setting:
    key: str  # its name in the address
    parse: Callable[[str], Any] = str  # undoes str(); raises ValueError for text that is no valid value
    default: Any = None

    def get(self, among: Collection[Any] | None = None) -> Any:
        """The value, or the default where the address holds nonsense or a choice that is not on offer."""
        try:
            values = [self.parse(text) for text in _stored().get(self.key, ())]
        except ValueError:
            return self.default
        values = [value for value in values if among is None or value in among]
        if not values:
            return self.default
        return tuple(values) if isinstance(self.default, tuple) else values[0]

    def set(self, value: Any) -> None:
        if value is None or value == self.default:
            _stored().pop(self.key, None)
        else:
            _stored()[self.key] = [str(part) for part in (value if isinstance(value, list | tuple) else [value])]
        write_address()

    def bind(self, among: Collection[Any] | None = None, fallback: Any = None) -> dict[str, Any]:
        """Arguments that tie a widget to this setting. `fallback` is shown while the setting is None."""
        key, value = f"setting:{self.key}", self.get(among)
        shown = fallback if value is None else list(value) if isinstance(value, tuple) else value
        if key not in st.session_state or st.session_state[key] != shown:
            st.session_state[key] = shown
        return {"key": key, "on_change": lambda: self.set(st.session_state[key])}


def number(
    low: float = -math.inf, high: float = math.inf, kind: Callable[[str], float] = float
) -> Callable[[str], Any]:
    def parse(text: str) -> float:
        value = kind(text)
        if not (low <= value <= high and abs(value) < 2**53):
            raise ValueError(f"{text} is out of range")
        return value

    return parse


def whole(low: float = 0, high: float = math.inf) -> Callable[[str], int]:
    return number(low, high, int)


def one_of(*choices: Any) -> Callable[[str], Any]:
    return lambda text: choices[[str(choice) for choice in choices].index(text)]


flag = one_of(False, True)
day = date.fromisoformat

PERIOD = Setting("period", one_of("hour", "day", "week", "month"))
EXCLUDE = Setting("exclude", day, default=())
MAX_ATTEMPTS = Setting("max_attempts", whole(1, 1000))
BY = Setting("by")


def sample() -> str:
    """The name of the sample on show, or "" for the user's own files."""
    return st.session_state.setdefault(SAMPLE, st.query_params.get(SAMPLE, ""))


def switch_to(sample_name: str) -> None:
    """Each sample has settings of its own, so that what was tried on one never colours the user's results."""
    _stored()
    st.session_state[SAMPLE] = sample_name


def write_address() -> None:
    wanted = ({SAMPLE: [sample()]} if sample() else {}) | _stored()
    if wanted != _address():
        st.query_params.from_dict(wanted)


def _address() -> dict[str, list[str]]:
    return {key: st.query_params.get_all(key) for key in st.query_params}


def _stored() -> dict[str, list[str]]:
    if "settings" not in st.session_state:
        st.session_state["settings"] = {sample(): {key: texts for key, texts in _address().items() if key != SAMPLE}}
    return st.session_state["settings"].setdefault(sample(), {})
