"""The date range and column filters that every page shares, and the view that they and the pages' settings make."""

from datetime import date
from typing import TYPE_CHECKING

import streamlit as st

from qcanalysis.analysis import View, date_span, filter_choices
from qcanalysis.reading.records import Records
from qcanalysis.selection import Selection
from qcanalysis.ui import settings, uploads
from qcanalysis.ui.cache import Shelf
from qcanalysis.ui.settings import Setting
from qcanalysis.ui.text import escape, write

if TYPE_CHECKING:
    from qcanalysis.ui.workspace import Workspace

START = Setting("from", settings.day)
END = Setting("to", settings.day)


def view(records: Records, shelf: Shelf) -> View:
    """Settings kept from another file apply only as far as they fit this one."""
    choices, span = shelf.result(filter_choices, records), shelf.result(date_span, records)
    chosen = ((heading, _only(heading).get(among=values)) for heading, values in choices.items())
    start, end = _dates(span)
    selection = Selection(
        where=tuple((heading, values) for heading, values in chosen if values),
        start=start,
        end=end,
        excluded=tuple(day for day in settings.EXCLUDE.get() if span and span[0] <= day <= span[1]),
    )
    return View(
        selection=selection,
        period=settings.PERIOD.get(),
        max_attempts=settings.MAX_ATTEMPTS.get(),
        by=settings.BY.get(among=choices),
        sample=uploads.showing_sample(),
    )


def show(space: "Workspace") -> None:
    choices, span = space.cached(filter_choices, space.records), space.cached(date_span, space.records)
    selection = space.view.selection
    if not (choices or span):
        return
    write("side-title", "Filters")
    with st.container(gap="xsmall"):
        if span:
            _show_dates(span, selection)
        if choices:
            with st.popover("Filter by column", icon=":material/filter_list:", width="stretch"):
                for heading, values in choices.items():
                    st.multiselect(escape(heading), values, placeholder="All", **_only(heading).bind(among=values))
        if selection.where or selection.start or selection.end:
            st.button("Clear filters", on_click=_clear, args=(tuple(choices),), type="tertiary", size="small")


def _only(heading: str) -> Setting:
    return Setting(f"only.{heading}", default=())


def _dates(span: tuple[date, date] | None) -> tuple[date | None, date | None]:
    start, end = (day if span and day and span[0] <= day <= span[1] else None for day in (START.get(), END.get()))
    return (None, None) if start and end and start > end else (start, end)


def _show_dates(span: tuple[date, date], selection: Selection) -> None:
    def keep() -> None:
        # An end left at the file's own stays open, so that a bookmark takes in tomorrow's rows.
        picked = st.session_state["dates"] or span
        if len(picked) == 2:
            START.set(picked[0] if picked[0] != span[0] else None)
            END.set(picked[1] if picked[1] != span[1] else None)

    shown = (selection.start or span[0], selection.end or span[1])
    half_picked = len(st.session_state.get("dates", ())) == 1 and st.session_state.get("dates_span") == span
    if not half_picked:
        st.session_state["dates"], st.session_state["dates_span"] = shown, span
    st.date_input(
        "Dates",
        value=(),
        min_value=span[0],
        max_value=span[1],
        key="dates",
        on_change=keep,
        format="YYYY-MM-DD",
        label_visibility="collapsed",
        quick_select_options=False,
    )


def _clear(headings: tuple[str, ...]) -> None:
    for setting in (START, END, *map(_only, headings)):
        setting.set(None)
