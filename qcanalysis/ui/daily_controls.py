"""The settings of the Daily defects page, and their widgets."""

from datetime import date, timedelta
from typing import Any

import streamlit as st

from qcanalysis.changes.counts import FEWEST_PERIODS, Counts
from qcanalysis.changes.trend import Trend
from qcanalysis.defects.models.power import Scenario
from qcanalysis.defects.settings import DailySettings
from qcanalysis.present import words
from qcanalysis.settings import daily
from qcanalysis.settings.daily import FIX_DAY, FIX_POSITION, NOTES, PRICE, TARGET, VOLUMES
from qcanalysis.settings.setting import Number, Setting
from qcanalysis.settings.view import EXCLUDE, PERIOD, choices_in
from qcanalysis.ui import controls, settings
from qcanalysis.ui.workspace import Workspace

LATEST_SIMULATED_CHANGE = 180
DAYS_WATCHED = 30


def daily_settings() -> DailySettings:
    return daily.daily_settings(settings.stored())


def chart_options(space: Workspace, counts: Counts) -> None:
    choices = space.cached(choices_in, space.records)
    with st.container(horizontal=True, vertical_alignment="center"):
        if counts.dated and (span := choices.span):
            controls.segments(
                "Period",
                PERIOD,
                choices.periods,
                counts.period,
                label_visibility="collapsed",
                format_func=str.capitalize,
            )
            with st.popover("Add a note", icon=":material/edit_note:"):
                _edit_notes(span)
            with st.popover("Exclude days", icon=":material/event_busy:"):
                days = [span[0] + timedelta(days) for days in range((span[1] - span[0]).days, -1, -1)]
                controls.select_many("Days to leave out", EXCLUDE, days, format_func=words.day, width=320)
        with st.popover("Target", icon=":material/flag:"):
            controls.number("Target defect rate (%)", TARGET)


def _edit_notes(span: tuple[date, date]) -> None:
    def add() -> None:
        if text := st.session_state["note_text"].strip():
            settings.edit(NOTES, add=[(st.session_state["note_day"] or span[1], text)])

    with st.form("note", clear_on_submit=True, border=False, width=320):
        st.date_input("Day", span[1], *span, key="note_day", format="YYYY-MM-DD")
        st.text_input("What happened", max_chars=80, placeholder="New ink supplier", key="note_text")
        st.form_submit_button("Add to the chart", on_click=add)
    if notes := settings.get(NOTES):
        controls.select_many("Your notes", NOTES, notes, format_func=NOTES.write, width=320)


def ask_for_fix(counts: Counts) -> None:
    if counts.dated:
        span = counts.when(0).date(), counts.last_day + timedelta(days=365)
        controls.day("First day with the fix in place", FIX_DAY, span, width=280)
    else:
        controls.select(
            f"First {counts.period} with the fix in place",
            FIX_POSITION,
            range(1, len(counts) + 1),
            format_func=lambda position: counts.name(position - 1),
            width=280,
        )


def ask_for_volume(counts: Counts) -> None:
    with st.container(horizontal=True):
        controls.number(f"Units made per {counts.period}", VOLUMES[counts.period], width=240)
        controls.number("Cost of one defective unit", PRICE, width=240)


def ask_for_scenario(trend: Trend) -> Scenario:
    """Starts from the user's own line, with a rise by half."""
    rate = float(f"{trend.stages[0].level.value * 100:.2g}") or 1.0
    percent, days = Number(0, 100), Number(FEWEST_PERIODS, LATEST_SIMULATED_CHANGE, whole=True)
    with st.container(horizontal=True):
        before = _ask("Rate before (%)", "sim_before", percent, rate)
        after = _ask("Rate after (%)", "sim_after", percent, round(rate * 1.5, 9))
        size = _ask("Inspected a day", "sim_size", Number(1, 10**9, whole=True), int(trend.counts.inspected.mean()))
        day = _ask("Day of the change", "sim_day", days, 31)
    return Scenario(before / 100, after / 100, day, day + DAYS_WATCHED - 1, size)


def _ask(label: str, key: str, limits: Number, usual: float) -> Any:
    return controls.number(label, Setting(key, limits), min(usual, limits.high))
