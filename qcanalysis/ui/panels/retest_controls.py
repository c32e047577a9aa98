"""The retest pages' widgets and the settings behind them."""

import streamlit as st

from qcanalysis.present import words
from qcanalysis.retest import wording
from qcanalysis.retest.results import ALL_MODES, RetestResults
from qcanalysis.retest.sections.attempts import MOST_DRAWN
from qcanalysis.retest.sections.pair import choose_pair
from qcanalysis.retest.sections.policy import limit_choices
from qcanalysis.retest.sections.stations import equipment_states
from qcanalysis.retest.settings import RetestSettings
from qcanalysis.settings import retest
from qcanalysis.settings.retest import DRAWN, EQUIPMENT, FIRST, LIMIT, LIMITS, PRICES, SECOND, STATION_MODE
from qcanalysis.settings.view import MAX_ATTEMPTS, REPAIRED, REPAIRS_ANSWERED
from qcanalysis.ui.state import settings
from qcanalysis.ui.widgets import controls
from qcanalysis.ui.widgets.text import escape, write

PRICE_LABELS = {
    "unit_value": ("Value of a unit", "What it costs to reject a good unit: its value if scrapped, or a repair."),
    "test_cost": ("Cost of a test", "Leave this empty if you give the time and its hourly cost."),
    "test_minutes": ("Minutes per test", "Handling included."),
    "hourly_cost": ("Cost of a test hour", "The tester and its operator."),
    "escape_cost": ("Cost of an escape", "What one faulty unit costs once it has shipped."),
    "faulty_percent": ("Faulty retest passes, %", "Your own estimate: a log cannot show which units passed by luck."),
}


def retest_settings() -> RetestSettings:
    return retest.retest_settings(settings.stored())


def ask_about_repairs(results: RetestResults) -> None:
    """Asked until it is answered, where passes look like repairs that the file does not record."""
    if not (suspects := [mode for mode in results.modes if mode.maybe_repaired]):
        return
    names, quoted = [mode.name for mode in suspects], [wording.quoted(mode.name) for mode in suspects]
    with st.container(horizontal=True, vertical_alignment="center", border=True):
        with st.container(gap=None):
            write("body", "Are these units repaired before they are retested?")
            write("note", f"They pass only after a long wait or at a later retest: {words.listed(quoted, 8)}.")
        st.button("Yes", on_click=_answer_repairs, args=(names, names))
        st.button("No", on_click=_answer_repairs, args=(names, []))
        if len(suspects) > 1:
            with st.popover("Some"):
                some = st.multiselect("Repaired before a retest", names, select_all=False)
                st.button("Use these", on_click=_answer_repairs, args=(names, some))


def _answer_repairs(asked: list[str], repaired: list[str]) -> None:
    settings.edit(REPAIRS_ANSWERED, add=asked)
    settings.edit(REPAIRED, add=repaired)


def line_rules(results: RetestResults) -> None:
    """Shows the attempt limit and the repairs that are assumed, and lets the user correct them."""
    if not results.modes:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.popover(
            f"Attempt limit: {'varies' if results.differing_rules else results.max_attempts}", icon=":material/tune:"
        ):
            label = "Tests allowed before scrap or repair, the first included"
            controls.number(label, MAX_ATTEMPTS, placeholder=str(results.inferred_attempts))
        _repaired_modes(results)
        write("note", _limit_note(results))


def _repaired_modes(results: RetestResults) -> None:
    names = sorted(mode.name for mode in results.modes if mode.units)
    chosen = settings.get(REPAIRED, names)
    if results.records_repairs and not chosen:
        return
    state = words.how_many(len(chosen), "mode") if chosen else "none"
    with st.popover(f"Repaired before retest: {state}", icon=":material/build:", key="repaired-modes"):
        hint = "A pass after a repair confirms a defect, so these modes are never taken for false failures."
        controls.select_many("Modes whose units are repaired first", REPAIRED, names, placeholder="None", help=hint)


def _limit_note(results: RetestResults) -> str:
    inferred, chosen = wording.attempts(results.inferred_attempts), settings.get(MAX_ATTEMPTS)
    if chosen and chosen != results.max_attempts:
        return f"Your limit of {chosen} is not used: this summary stops at attempt {results.max_attempts}."
    if chosen:
        return f"As you set it. Left empty, it is {inferred}."
    if results.differing_rules:
        return wording.differing_limits(results)[0]
    if any(mode.counts[-1] for mode in results.modes):
        return f"The data suggest that retesting stops at {inferred}. Change it if your rule differs."
    return f"No unit has reached a limit yet, so {inferred} is assumed. Change it if your rule differs."


def station_view(results: RetestResults) -> tuple[str, str | None]:
    """The column of equipment to show, and the mode or None for all."""
    states = equipment_states(results)
    modes = {ALL_MODES: "All modes"} | {mode.name: mode.name for mode in results.modes if mode.units}
    labels = {heading: f"{heading}: {(state or 'none stands out').lower()}" for heading, state in states.items()}
    heading = next(iter(labels))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if len(labels) > 1:
            shown = {"format_func": lambda name: escape(labels[name]), "required": True}
            heading = controls.segments("Equipment", EQUIPMENT, labels, heading, **shown)
        mode = controls.select("Mode", STATION_MODE, modes, ALL_MODES, format_func=modes.__getitem__, width=320)
    return heading, None if mode == ALL_MODES else mode


def serial_to_look_up() -> str:
    """The field empties itself, or a second scan would be added to the first."""

    def take() -> None:
        st.session_state["serial"], st.session_state["serial-field"] = st.session_state["serial-field"].strip(), ""

    hint = "Type or scan it"
    st.text_input(
        "Look up a serial", key="serial-field", on_change=take, placeholder=hint, autocomplete="off", width=360
    )
    return st.session_state.get("serial", "")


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
    choices = limit_choices(results)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        controls.select("Try a limit", LIMIT, choices, results.max_attempts, format_func=choices.__getitem__, width=180)
        with st.popover("Limit by mode"):
            _limit_by_mode(results, choices)
        _prices("unit_value", "test_cost", width=130)
        with st.popover("Time and escapes"):
            _prices("test_minutes", "hourly_cost", "escape_cost", "faulty_percent")


def _prices(*names: str, width: int = 200) -> None:
    for name in names:
        label, hint = PRICE_LABELS[name]
        controls.number(label, PRICES[name], help=hint, width=width)


def _limit_by_mode(results: RetestResults, choices: dict[int, str]) -> None:
    limits, names = dict(settings.get(LIMITS)), [mode.name for mode in results.measurable]
    name = st.selectbox("Mode", names)
    offered = {0: "As for all modes"} | choices
    shown = limits[name] if limits.get(name) in choices else 0

    def keep(limit: int) -> None:
        settings.edit(LIMITS, add=[(name, limit)] if limit else [], remove=[(name, limits.get(name))])

    st.selectbox("Its limit", offered, shown, offered.__getitem__, **controls.bind(f"limit-of:{name}", shown, keep))
    if own := [
        f"{mode}: {wording.attempts(limit)}" for mode, limit in limits.items() if mode in names and limit in choices
    ]:
        write("note", " · ".join(own))
        st.button("Clear these limits", on_click=settings.put, args=(LIMITS, None), type="tertiary")
