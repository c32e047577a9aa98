"""The date range and column filters that every page shares, and the view that they and the pages' settings make."""

import functools
from datetime import date

import streamlit as st

from qcanalysis.analysis import View, date_span, filter_choices, period_choices
from qcanalysis.reading.records import Records
from qcanalysis.selection import Selection
from qcanalysis.ui import settings, uploads
from qcanalysis.ui.cache import Shelf
from qcanalysis.ui.settings import Setting
from qcanalysis.ui.text import escape, write
from qcanalysis.ui.workspace import Workspace

START = Setting("from", settings.day)
END = Setting("to", settings.day)


def view(records: Records, shelf: Shelf) -> View:
    """Settings kept from another file apply only as far as they fit this one."""
    choices, span = shelf.result(filter_choices, records), shelf.result(date_span, records)
    chosen = ((heading, _only(heading).get(among=values)) for heading, values in choices.items())
    selection = Selection(
        where=tuple((heading, values) for heading, values in chosen if values),
        start=START.get(among=_days(span)),
        end=END.get(among=_days(span)),
        excluded=settings.EXCLUDE.get(among=_days(span)),
    )
    return View(
        selection=selection,
        period=settings.PERIOD.get(among=shelf.result(period_choices, records)),
        max_attempts=settings.MAX_ATTEMPTS.get(),
        by=settings.BY.get(among=choices),
        sample=uploads.showing_sample(),
    )


def show(space: Workspace) -> None:
    choices, span = space.cached(filter_choices, space.records), space.cached(date_span, space.records)
    selection = space.view.selection
    if not (choices or span):
        return
    write("side-title", "Filters")
    with st.container(gap="xsmall", key="filters"):
        if span:
            with st.popover("Filter by date", icon=":material/date_range:", width="stretch"):
                for label, setting in (("From", START), ("To", END)):
                    st.date_input(label, None, *span, format="YYYY-MM-DD", **setting.bind(among=_days(span)))
        if choices:
            with st.popover("Filter by column", icon=":material/filter_list:", width="stretch"):
                for heading, values in choices.items():
                    st.multiselect(escape(heading), values, placeholder="All", **_only(heading).bind(among=values))
        if selection.where or selection.start or selection.end:
            st.button("Clear filters", on_click=_clear, args=(tuple(choices),), type="tertiary", size="small")


def _only(heading: str) -> Setting:
    return Setting(f"only.{heading}", default=())


@functools.lru_cache(maxsize=16)
def _days(span: tuple[date, date] | None) -> frozenset[date]:
    return frozenset(map(date.fromordinal, range(span[0].toordinal(), span[1].toordinal() + 1)) if span else ())


def _clear(headings: tuple[str, ...]) -> None:
    for setting in (START, END, *map(_only, headings)):
        setting.set(None)
