"""The date range and column filters that every page shares."""

from collections.abc import Mapping, Sequence
from datetime import date

import streamlit as st

from qcanalysis.settings.setting import Setting
from qcanalysis.settings.view import END, ONLY, START, choices_in, only
from qcanalysis.ui import controls, settings
from qcanalysis.ui.text import escape, write
from qcanalysis.ui.workspace import Workspace


def show(space: Workspace) -> None:
    choices = space.cached(choices_in, space.records)
    if not (choices.columns or choices.span):
        return
    write("side-title", "Filters")
    with st.container(gap="xsmall", key="filters"):
        if choices.span:
            with st.popover("Filter by date", icon=":material/date_range:", width="stretch"):
                controls.day("From", START, choices.span)
                controls.day("To", END, choices.span)
        if choices.columns:
            with st.popover("Filter by column", icon=":material/filter_list:", width="stretch"):
                for heading, values in choices.columns.items():
                    controls.select_many(escape(heading), only(heading), values, placeholder="All")
        if _in_use():
            st.button("Clear filters", on_click=clear, type="tertiary", size="small")


def show_only(where: Mapping[str, Sequence[str]], start: date | None = None, end: date | None = None) -> None:
    """For a button's on_click: narrows every page to these values and dates. Filters on other columns stay."""
    for heading, values in where.items():
        settings.put(only(heading), values)
    if start or end:
        settings.put(START, start)
        settings.put(END, end)


def clear() -> None:
    for key in _in_use():
        settings.put(Setting(key), None)


def _in_use() -> list[str]:
    return [key for key in settings.stored() if key.startswith(ONLY) or key in (START.key, END.key)]
