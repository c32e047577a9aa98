"""This session's settings. They survive a page switch, are kept in the page's address, and can be read on any page."""

from collections.abc import Callable, Collection, Iterable
from typing import Any

import streamlit as st

from qcanalysis.settings.setting import Setting, Stored

SAMPLE = "sample"


def stored() -> Stored:
    return _stored()


def get(setting: Setting, among: Collection[Any] | None = None) -> Any:
    return setting.read(stored(), among)


def put(setting: Setting, value: Any) -> None:
    """None empties it."""
    _change(setting.key, lambda _: setting.texts(value))


def edit(setting: Setting, add: Iterable[Any] = (), remove: Iterable[Any] = ()) -> None:
    """Changes some of many values, and leaves the rest, which another tab may have entered."""
    added, removed = setting.texts(add), setting.texts(remove)
    _change(setting.key, lambda texts: [*(text for text in texts if text not in {*added, *removed}), *added])


def _change(key: str, change: Callable[[list[str]], list[str]]) -> None:
    if texts := change(_stored().pop(key, [])):
        _stored()[key] = texts
    write_address()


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
