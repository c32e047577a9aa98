"""The settings of the Daily defects page, and their widgets."""

from datetime import date, timedelta
from functools import partial
from typing import Any

import streamlit as st

from qcanalysis.changes.counts import FEWEST_PERIODS, Counts
from qcanalysis.changes.trend import Trend
from qcanalysis.defects.models.power import Scenario
from qcanalysis.defects.results import DefectResults
from qcanalysis.defects.sections.fix import name_fix
from qcanalysis.defects.settings import DailySettings, Fix, Volume, narrowed
from qcanalysis.defects.subjects import Subject
from qcanalysis.present import words
from qcanalysis.problems.problem import Where
from qcanalysis.settings import daily
from qcanalysis.settings.daily import COST_OF, FIX_SHOWN, FIXES, NOTES, PRICE, UNDATED_FIXES, VOLUMES
from qcanalysis.settings.setting import Number, Setting
from qcanalysis.settings.view import EXCLUDE, PERIOD, choices_in
from qcanalysis.ui.panels import target
from qcanalysis.ui.state import settings
from qcanalysis.ui.state.workspace import Workspace
from qcanalysis.ui.widgets import controls
from qcanalysis.ui.widgets.text import escape

LATEST_SIMULATED_CHANGE = 180
WATCHED = {False: 30, True: 12}  # periods simulated after the change: short ones, and weeks or months


def daily_settings() -> DailySettings:
    return daily.daily_settings(settings.stored())


def chart_options(workspace: Workspace, counts: Counts) -> None:
    choices = workspace.cached(choices_in, workspace.records)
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
        target.show(counts.counted)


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


def add_fix(results: DefectResults, subjects: tuple[Subject, ...]) -> None:
    """A fix is kept with the filters in force, since it was made to that part of the plant."""
    counts, state = results.trend.counts, st.session_state

    def add() -> None:
        if not state["fix_when"]:
            st.toast(f"Choose the first {'day' if counts.dated else counts.period} with the fix in place.")
            return
        subject = state["fix_subject"] if len(subjects) > 1 else subjects[0]
        fix = Fix(state["fix_when"], state["fix_note"].strip(), narrowed(results.where, subject.where), subject.mode)
        settings.edit(FIXES if counts.dated else UNDATED_FIXES, add=[fix])
        settings.put(FIX_SHOWN, fix)

    with (
        st.form("fix", clear_on_submit=True, border=False),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        _ask_when(counts)
        if len(subjects) > 1:
            st.selectbox("Meant for", subjects, format_func=_name, key="fix_subject", width=240)
        st.text_input("What was done (optional)", max_chars=80, placeholder="New nozzle", key="fix_note", width=240)
        st.form_submit_button("Check this fix", on_click=add)


def _ask_when(counts: Counts) -> None:
    if counts.dated:
        span = counts.when(0).date(), counts.last_day + timedelta(days=365)
        st.date_input("First day with the fix in place", None, *span, key="fix_when", format="YYYY-MM-DD", width=220)
    else:
        label, positions = f"First {counts.period} with the fix in place", range(1, len(counts) + 1)
        st.selectbox(label, positions, None, lambda position: counts.name(position - 1), "fix_when", width=240)


def choose_fix(counts: Counts) -> Fix | None:
    """Every fix that is kept is on offer, also one outside the dates on show, so that it can be removed."""
    if not (fixes := daily_settings().fixes_for(counts)):
        return None
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = partial(name_fix, counts=counts)
        fix = controls.select("Your fixes", FIX_SHOWN, fixes, fixes[0], format_func=name, width=476)
        kept = FIXES if counts.dated else UNDATED_FIXES
        st.button("Remove this fix", on_click=settings.edit, args=(kept, (), [fix]), icon=":material/delete:")
    return fix


def ask_for_cost(results: DefectResults, subjects: tuple[Subject, ...]) -> Subject:
    counts, subject = results.trend.counts, subjects[0]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if len(subjects) > 1:
            subject = controls.select("Cost of", COST_OF, subjects, subject, format_func=_name, width=280)
        _ask_for_volume(counts, narrowed(results.where, subject.where))
        controls.number(f"Cost of one {words.DEFECT[counts.counted]}", PRICE, width=200)
    return subject


def _ask_for_volume(counts: Counts, where: Where) -> None:
    setting, given = VOLUMES[counts.period], daily_settings().volume(counts, where)

    def keep(units: int | None) -> None:
        settings.edit(setting, [Volume(counts.period, units, where)] if units else [], [given] if given else [])

    part = f" for {escape(Subject(where).name)}" if where else ""
    label, limits = f"Units made per {counts.interval}{part}", Number(1, whole=True)
    controls.number_field(label, setting.key, limits, given.units if given else None, keep, width=280)


def _name(subject: Subject) -> str:
    return subject.name or "All defects"


def ask_for_scenario(trend: Trend) -> Scenario:
    """Starts from the user's own line as it is now, with a rise by half."""
    counts = trend.counts
    scale, unit, rates = (100, "%", Number(0, 100)) if counts.counted == "units" else (1, "per unit", Number(0, 10**6))
    rate, period = words.two_figures(trend.now.value * scale) or 0.01 * scale, counts.period
    watched, changes = WATCHED[counts.is_coarse], Number(FEWEST_PERIODS, LATEST_SIMULATED_CHANGE, whole=True)
    with st.container(horizontal=True):
        before = _ask(f"Rate before ({unit})", "sim_before", rates, rate)
        after = _ask(f"Rate after ({unit})", "sim_after", rates, round(rate * 1.5, 9))
        size = _ask(f"Inspected per {period}", "sim_size", Number(1, 10**9, whole=True), round(counts.inspected.mean()))
        change = _ask(f"{period.capitalize()} of the change", "sim_day", changes, watched + 1)
    return Scenario(before / scale, after / scale, change, change + watched - 1, size, period, counts.counted)


def _ask(label: str, key: str, limits: Number, usual: float) -> Any:
    return controls.number(label, Setting(key, limits), min(usual, limits.high))
