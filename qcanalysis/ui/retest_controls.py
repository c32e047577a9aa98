"""The retest pages' widgets and the settings behind them."""

import streamlit as st

from qcanalysis.retest import wording
from qcanalysis.retest.models.histories import Outcome
from qcanalysis.retest.results import RetestResults
from qcanalysis.retest.sections.attempts import MOST_DRAWN
from qcanalysis.retest.sections.pair import choose_pair
from qcanalysis.retest.settings import RetestSettings
from qcanalysis.settings import retest
from qcanalysis.settings.retest import DRAWN, FIRST, LIMIT, LIMITS, PRICES, SECOND
from qcanalysis.settings.view import MAX_ATTEMPTS
from qcanalysis.ui import controls, settings
from qcanalysis.ui.text import write

PRICE_LABELS = {
    "unit_value": ("Value of a unit", "What is lost when a good unit is scrapped, in your own currency."),
    "test_cost": ("Cost of a test", "Leave this empty if you give the time and its hourly cost."),
    "test_minutes": ("Minutes per test", "Handling included."),
    "hourly_cost": ("Cost of a test hour", "The tester and its operator."),
}


def retest_settings() -> RetestSettings:
    return retest.retest_settings(settings.stored())


def attempt_limit(results: RetestResults) -> None:
    """Shows the limit in use, and lets the user correct it."""
    if not results.modes:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.popover(f"Attempt limit: {results.max_attempts}", icon=":material/tune:"):
            label = "Tests allowed before scrap, the first included"
            controls.number(label, MAX_ATTEMPTS, placeholder=str(results.inferred_attempts))
        write("note", _limit_note(results))


def _limit_note(results: RetestResults) -> str:
    inferred = wording.attempts(results.inferred_attempts)
    if settings.get(MAX_ATTEMPTS):
        return f"As you set it. Left empty, it is {inferred}."
    if any(mode.counts[-1] or mode.outcomes[Outcome.SCRAPPED] for mode in results.modes):
        return f"The data suggest that a unit is scrapped after {inferred}. Change it if your rule differs."
    return f"No unit has reached a limit yet, so {inferred} is assumed. Change it if your rule differs."


def modes_to_draw(results: RetestResults) -> None:
    names = [mode.name for mode in results.measurable]
    if len(names) > MOST_DRAWN:
        placeholder = f"The {MOST_DRAWN} commonest"
        controls.select_many("Modes to draw", DRAWN, names, max_selections=MOST_DRAWN, placeholder=placeholder)


def pair(results: RetestResults) -> None:
    if chosen := choose_pair(results, settings.get(FIRST), settings.get(SECOND)):
        names, (left, right) = [mode.name for mode in results.measurable], st.columns(2)
        others = [name for name in names if name != chosen[0].name]
        with left:
            controls.select("First mode", FIRST, names, chosen[0].name)
        with right:
            controls.select("Second mode", SECOND, others, chosen[1].name)


def policy(results: RetestResults) -> None:
    today = results.max_attempts
    marks = {today: " (today)", today + 1: " (forecast)"}
    choices = {limit: wording.attempts(limit) + marks.get(limit, "") for limit in range(1, today + 2)}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        controls.select("Try a limit", LIMIT, choices, today, format_func=choices.__getitem__, width=190)
        with st.popover("Limit by mode"):
            _limit_by_mode(results, choices)
        for name, (label, hint) in PRICE_LABELS.items():
            controls.number(label, PRICES[name], help=hint, width=145)


def _limit_by_mode(results: RetestResults, choices: dict[int, str]) -> None:
    limits, names = dict(settings.get(LIMITS)), [mode.name for mode in results.measurable]
    name = st.selectbox("Mode", names)
    offered = {0: "As for all modes"} | choices
    shown = limits[name] if limits.get(name) in choices else 0

    def keep(limit: int) -> None:
        settings.edit(LIMITS, add=[(name, limit)] if limit else [], remove=[(name, limits.get(name))])

    st.selectbox("Its limit", offered, shown, offered.__getitem__, **controls.tie(f"limit-of:{name}", shown, keep))
    if own := [f"{mode}: {wording.attempts(limit)}" for mode, limit in limits.items() if mode in names]:
        write("note", " · ".join(own))
        st.button("Clear these limits", on_click=settings.put, args=(LIMITS, None), type="tertiary")
