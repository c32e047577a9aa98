"""Controls that show a setting and change it. They may stand anywhere: in a popover, a fold or a tab.

Streamlit sends a value set through session state once, to a widget that is on screen at that moment. One in a closed
popover misses it, and later sends back its stale value as if the user had entered that. So nothing here is set that
way. The value in force is always the widget's default, and a widget that holds any other is replaced by a new one.
"""

import uuid
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import streamlit as st

from qcanalysis.settings.setting import Number, Setting
from qcanalysis.settings.typed import read_typed, write_typed
from qcanalysis.ui.state import settings
from qcanalysis.ui.widgets.text import write


@dataclass
class _Widget:
    key: str
    holds: Any


def bind(name: str, shown: Any, on_change: Callable[[Any], object]) -> dict[str, Any]:
    """The key and callback for a widget whose default is `shown`. The key changes if the widget holds another value."""
    widgets = st.session_state.setdefault("widgets", {})
    widget = widgets.get(name)
    if (
        widget is None
        or widget.key not in st.session_state
        or not st.session_state[widget.key] == widget.holds == shown
    ):
        widget = widgets[name] = _Widget(f"{name}@{uuid.uuid4().hex[:8]}", shown)

    def pass_on_a_real_change() -> None:
        """When a page switch cuts a run short, Streamlit calls back for widgets that nobody touched."""
        if (value := st.session_state[widget.key]) != widget.holds:
            on_change(value)
            widget.holds = value

    return {"key": widget.key, "on_change": pass_on_a_real_change}


def _bind_setting(setting: Setting, shown: Any) -> dict[str, Any]:
    return bind(setting.key, shown, lambda value: settings.put(setting, value))


def _chosen(setting: Setting, options: Sequence[Any], fallback: Any) -> Any:
    value = settings.get(setting, options)
    return fallback if value is None else value


def select(label: str, setting: Setting, options: Iterable[Any], fallback: Any = None, **appearance: Any) -> Any:
    """`fallback` is shown, and returned, while nothing is chosen. `appearance` goes on to Streamlit."""
    options = list(options)
    shown = _chosen(setting, options, fallback)
    st.selectbox(
        label, options, None if shown is None else options.index(shown), **_bind_setting(setting, shown), **appearance
    )
    return shown


def segments(label: str, setting: Setting, options: Iterable[Any], fallback: Any = None, **appearance: Any) -> Any:
    options = list(options)
    shown = _chosen(setting, options, fallback)
    st.segmented_control(label, options, default=shown, **_bind_setting(setting, shown), **appearance)
    return shown


def pills(label: str, setting: Setting, options: Iterable[Any], fallback: Any = None, **appearance: Any) -> Any:
    options = list(options)
    shown = _chosen(setting, options, fallback)
    st.pills(label, options, default=shown, **_bind_setting(setting, shown), **appearance)
    return shown


def tabs(setting: Setting, labels: Sequence[str]) -> Sequence[Any]:
    shown = _chosen(setting, labels, labels[0])
    name = ":".join([setting.key, *labels])
    binding = bind(name, shown, lambda label: settings.put(setting, None if label == labels[0] else label))
    if binding["key"] not in st.session_state:
        st.session_state[f"first:{name}"] = shown  # tabs whose default changed would be drawn anew, and the page jump
    return st.tabs(labels, default=st.session_state[f"first:{name}"], **binding)


def select_many(label: str, setting: Setting, options: Iterable[Any], **appearance: Any) -> tuple[Any, ...]:
    """Stored values that are not among the options are neither shown nor lost."""
    options = list(options)
    shown = held = list(settings.get(setting, set(options)))[: appearance.get("max_selections")]

    def keep(values: list[Any]) -> None:
        nonlocal held
        settings.edit(setting, [v for v in values if v not in held], [v for v in held if v not in values])
        held = values

    st.multiselect(label, options, shown, select_all=False, **bind(setting.key, shown, keep), **appearance)
    return tuple(shown)


def number(label: str, setting: Setting, fallback: float | None = None, **appearance: Any) -> Any:
    """For a setting that is parsed by a Number, which gives the limits."""
    assert isinstance(setting.parse, Number)
    value = settings.get(setting)
    shown = fallback if value is None else value
    number_field(label, setting.key, setting.parse, shown, lambda typed: settings.put(setting, typed), **appearance)
    return shown


def number_field(
    label: str, name: str, limits: Number, shown: float | None, on_change: Callable[[Any], object], **appearance: Any
) -> None:
    """A text field, because a browser's number field drops the comma of 12,50."""
    refusals = st.session_state.setdefault("refusals", {})

    def take(text: str) -> None:
        try:
            value = read_typed(text, limits)
        except ValueError as refusal:
            refusals[name] = str(refusal)
        else:
            on_change(value)

    text = write_typed(shown)
    with st.container(width=appearance.pop("width", "stretch"), gap="xxsmall"):
        st.text_input(label, text, autocomplete="off", **bind(name, text, take), **appearance)
        if name in refusals:
            write("refusal", refusals.pop(name))
