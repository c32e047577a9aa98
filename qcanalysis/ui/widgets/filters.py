"""The date range and column filters that every page shares."""

from collections.abc import Callable, Mapping, Sequence
from datetime import date

import streamlit as st

from qcanalysis.present import words
from qcanalysis.selection import Selection
from qcanalysis.settings.presets import PRESETS
from qcanalysis.settings.setting import Setting
from qcanalysis.settings.view import END, EXCLUDE, ONLY, PRESET, START, Choices, choices_in, only, unapplied
from qcanalysis.ui.state import settings
from qcanalysis.ui.state.workspace import Workspace
from qcanalysis.ui.widgets import controls, notices
from qcanalysis.ui.widgets.text import escape, write


def show(workspace: Workspace) -> None:
    choices = workspace.cached(choices_in, workspace.records)
    if not (choices.columns or choices.span):
        return
    write("side-title", "Filters")
    with st.container(gap="xsmall", key="filters"):
        if choices.span:
            with st.popover("Filter by date", icon=":material/date_range:", width="stretch"):
                _choose_dates(choices, workspace.view.selection)
        if choices.columns:
            with st.popover("Filter by column", icon=":material/filter_list:", width="stretch"):
                for heading, values in choices.columns.items():
                    controls.select_many(escape(heading), only(heading), values, placeholder="All")
        if _in_use():
            st.button("Clear filters", on_click=clear, type="tertiary", size="small")


def _choose_dates(choices: Choices, selection: Selection) -> None:
    spans = choices.presets()
    labels = {None: "All dates"} | {name: _preset_label(name, span, choices.days[-1]) for name, span in spans.items()}
    preset = settings.get(PRESET, spans)
    shown = labels[preset] if preset or not (selection.start or selection.end) else None
    names = {label: name for name, label in labels.items()}
    binding = controls.bind("dates", shown, lambda label: _set_dates(preset=names.get(label)))
    st.radio("Dates", names, list(names).index(shown) if shown else None, label_visibility="collapsed", **binding)
    start, end = selection.start or choices.days[0], selection.end or choices.days[-1]
    with st.container(horizontal=True):
        _ask_day("From", start, choices, lambda day: _set_dates(day, selection.end))
        _ask_day("To", end, choices, lambda day: _set_dates(selection.start, day))


def _preset_label(name: str, span: tuple[date, date], last_day: date) -> str:
    title = PRESETS[name]
    if name == "yesterday" and (date.today() - span[0]).days != 1:
        title = "Latest day" if span[0] == last_day else "Last day before today"
    return f"{title}: {words.day_range(*span)}"


def _ask_day(label: str, shown: date, choices: Choices, on_change: Callable[[date], None]) -> None:
    first, last = choices.days[0], choices.days[-1]
    st.date_input(label, shown, first, last, format="YYYY-MM-DD", width=130, **controls.bind(label, shown, on_change))


def _set_dates(start: date | None = None, end: date | None = None, preset: str | None = None) -> None:
    for setting, value in ((START, start), (END, end), (PRESET, preset)):
        settings.put(setting, value)


def show_unapplied(workspace: Workspace) -> None:
    """A bookmark, or yesterday's file, may have left a filter that these data cannot take."""
    strays = unapplied(settings.stored(), workspace.cached(choices_in, workspace.records))
    if not strays:
        return

    def forget() -> None:
        for setting, (value, _) in strays.items():
            if setting.many:
                settings.edit(setting, remove=value)
            else:
                settings.put(setting, None)

    with notices.box("unapplied", "unsure", f"Not filtered by {'; '.join(why for _, why in strays.values())}."):
        st.button("Remove this filter" if len(strays) == 1 else "Remove these filters", on_click=forget, size="small")


def offer_to_widen() -> None:
    """For a page that could not be drawn, and so lacks its own controls."""
    with st.container(horizontal=True):
        if _in_use():
            st.button("Clear the filters", on_click=clear)
        if settings.get(EXCLUDE):
            st.button("Put the excluded days back", on_click=settings.put, args=(EXCLUDE, None))


def show_only(where: Mapping[str, Sequence[str]], start: date | None = None, end: date | None = None) -> None:
    """For a button's on_click: narrows every page to these values and dates. Filters on other columns stay."""
    for heading, values in where.items():
        settings.put(only(heading), values)
    if start or end:
        _set_dates(start, end)


def clear() -> None:
    for key in _in_use():
        settings.put(Setting(key), None)


def _in_use() -> list[str]:
    return [key for key in settings.stored() if key.startswith(ONLY) or key in (START.key, END.key, PRESET.key)]
