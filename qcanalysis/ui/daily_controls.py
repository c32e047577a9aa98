"""The settings of the Daily defects page, and their widgets."""

from datetime import date, timedelta
from typing import Any, TypeVar

import streamlit as st

from qcanalysis.analysis import date_span, period_choices
from qcanalysis.changes.counts import FEWEST_PERIODS, PERIODS, Counts
from qcanalysis.changes.trend import Trend
from qcanalysis.defects.models.power import Scenario
from qcanalysis.defects.settings import DailySettings, Event
from qcanalysis.present import words
from qcanalysis.ui import settings
from qcanalysis.ui.settings import Setting
from qcanalysis.ui.workspace import Workspace

LATEST_SIMULATED_CHANGE = 180
DAYS_WATCHED = 30

Number = TypeVar("Number", int, float)


def _event(text: str) -> Event:
    day, note = text.split(" ", 1)
    return date.fromisoformat(day), note


NOTES = Setting("note", default=())
TARGET = Setting("target", settings.number(0, 100))
FIX_DAY = Setting("fix", settings.day)
FIX_POSITION = Setting("fix_at", settings.whole(1))
# One for each period, so that a figure given per day is never taken for one per week.
VOLUMES = {period: Setting(f"made_per_{period}", settings.whole(1)) for period in (*PERIODS, "sample", "batch")}
PRICE = Setting("price", settings.number(0))


def daily_settings() -> DailySettings:
    target = TARGET.get()
    return DailySettings(
        events=Setting(NOTES.key, _event, ()).get(),
        target=None if target is None else target / 100,
        fix_day=FIX_DAY.get(),
        fix_position=FIX_POSITION.get(),
        volumes=tuple((period, volume.get()) for period, volume in VOLUMES.items() if volume.get()),
        price=PRICE.get(),
    )


def chart_options(space: Workspace, counts: Counts) -> None:
    span = space.cached(date_span, space.records)
    with st.container(horizontal=True, vertical_alignment="center"):
        if counts.dated and span:
            options: dict[str, Any] = {"label_visibility": "collapsed", "format_func": str.capitalize}
            offered = space.cached(period_choices, space.records)
            st.segmented_control("Period", offered, **options, **settings.PERIOD.bind(offered, counts.period))
            with st.popover("Add a note", icon=":material/edit_note:"):
                _edit_notes(span)
            with st.popover("Exclude days", icon=":material/event_busy:"):
                days = [span[0] + timedelta(days) for days in range((span[1] - span[0]).days, -1, -1)]
                st.multiselect(
                    "Days to leave out", days, format_func=words.day, width=320, **settings.EXCLUDE.bind(among=days)
                )
        with st.popover("Target", icon=":material/flag:"):
            st.number_input("Target defect rate (%)", 0.0, 100.0, None, 0.1, "%g", **TARGET.bind())


def _edit_notes(span: tuple[date, date]) -> None:
    def add() -> None:
        if text := st.session_state["note_text"].strip():
            NOTES.set(tuple(sorted({*NOTES.get(), f"{st.session_state['note_day']} {text}"})))

    with st.form("note", clear_on_submit=True, border=False, width=320):
        st.date_input("Day", span[1], *span, key="note_day", format="YYYY-MM-DD")
        st.text_input("What happened", max_chars=80, placeholder="New ink supplier", key="note_text")
        st.form_submit_button("Add to the chart", on_click=add)
    if notes := NOTES.get():
        st.multiselect("Your notes", notes, width=320, **NOTES.bind())


def ask_for_fix(counts: Counts) -> None:
    if counts.dated:
        span = counts.when(0).date(), counts.last_day + timedelta(days=365)
        days = [span[0] + timedelta(days) for days in range((span[1] - span[0]).days + 1)]
        st.date_input(
            "First day with the fix in place", None, *span, format="YYYY-MM-DD", width=280, **FIX_DAY.bind(among=days)
        )
    else:
        positions = range(1, len(counts) + 1)
        st.selectbox(
            f"First {counts.period} with the fix in place",
            positions,
            index=None,
            format_func=lambda position: counts.name(position - 1),
            width=280,
            **FIX_POSITION.bind(among=positions),
        )


def ask_for_volume(counts: Counts) -> None:
    with st.container(horizontal=True):
        st.number_input(f"Units made per {counts.period}", 1, None, None, width=240, **VOLUMES[counts.period].bind())
        st.number_input("Cost of one defective unit", 0.0, None, None, 1.0, "%g", width=240, **PRICE.bind())


def ask_for_scenario(trend: Trend) -> Scenario:
    """Starts from the user's own line, with a rise by half."""
    rate = float(f"{trend.stages[0].level.value * 100:.2g}") or 1.0
    with st.container(horizontal=True):
        before = _ask("Rate before (%)", "sim_before", 0.0, 100.0, rate)
        after = _ask("Rate after (%)", "sim_after", 0.0, 100.0, round(rate * 1.5, 9))
        size = _ask("Inspected a day", "sim_size", 1, 10**9, int(trend.counts.inspected.mean()))
        day = _ask("Day of the change", "sim_day", FEWEST_PERIODS, LATEST_SIMULATED_CHANGE, 31)
    return Scenario(before / 100, after / 100, day, day + DAYS_WATCHED - 1, size)


def _ask(label: str, key: str, low: Number, high: Number, usual: Number) -> Number:
    setting = Setting(key, settings.number(low, high, type(low)))
    form = "%g" if isinstance(low, float) else "%d"
    return st.number_input(label, low, high, format=form, **setting.bind(fallback=min(usual, high)))
