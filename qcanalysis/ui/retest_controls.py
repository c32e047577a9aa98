"""The retest pages' widgets and the settings behind them."""

import streamlit as st

from qcanalysis.retest import wording
from qcanalysis.retest.models.histories import Outcome
from qcanalysis.retest.results import MOST_ATTEMPTS, RetestResults
from qcanalysis.retest.sections.attempts import MOST_DRAWN
from qcanalysis.retest.sections.pair import choose_pair
from qcanalysis.retest.settings import RetestSettings
from qcanalysis.ui import settings
from qcanalysis.ui.settings import Setting
from qcanalysis.ui.text import write

LARGEST_PRICE = 1e12


def _mode_limit(text: str) -> str:
    """ "2:Solder short" gives that mode two attempts."""
    settings.whole(1)(text.partition(":")[0])
    return text


FIRST, SECOND = Setting("first"), Setting("second")
DRAWN = Setting("drawn", default=())
LIMIT = Setting("try_limit", settings.whole(1))
LIMITS = Setting("mode_limit", _mode_limit, default=())
PRICES = {
    "unit_value": ("Value of a unit", "What is lost when a good unit is scrapped, in your own currency."),
    "test_cost": ("Cost of a test", "Leave this empty if you give the time and its hourly cost."),
    "test_minutes": ("Minutes per test", "Handling included."),
    "hourly_cost": ("Cost of a test hour", "The tester and its operator."),
}


def retest_settings() -> RetestSettings:
    prices = {name: _price(name).get() or 0.0 for name in PRICES}
    return RetestSettings(FIRST.get(), SECOND.get(), DRAWN.get(), LIMIT.get(), tuple(_mode_limits().items()), **prices)


def attempt_limit(results: RetestResults) -> None:
    """Shows the limit in use, and lets the user correct it."""
    if not results.modes:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.popover(f"Attempt limit: {results.max_attempts}", icon=":material/tune:"):
            st.number_input(
                "Tests allowed before scrap, the first included",
                min_value=1,
                max_value=MOST_ATTEMPTS,
                value=None,
                placeholder=str(results.inferred_attempts),
                **settings.MAX_ATTEMPTS.bind(),
            )
        write("note", _limit_note(results))


def _limit_note(results: RetestResults) -> str:
    inferred = wording.attempts(results.inferred_attempts)
    if settings.MAX_ATTEMPTS.get():
        return f"As you set it. Left empty, it is {inferred}."
    if any(mode.counts[-1] or mode.outcomes[Outcome.SCRAPPED] for mode in results.modes):
        return f"The data suggest that a unit is scrapped after {inferred}. Change it if your rule differs."
    return f"No unit has reached a limit yet, so {inferred} is assumed. Change it if your rule differs."


def modes_to_draw(results: RetestResults) -> None:
    names = [mode.name for mode in results.measurable]
    if len(names) > MOST_DRAWN:
        placeholder = f"The {MOST_DRAWN} commonest"
        st.multiselect("Modes to draw", names, max_selections=MOST_DRAWN, placeholder=placeholder, **DRAWN.bind(names))


def pair(results: RetestResults) -> None:
    if chosen := choose_pair(results, FIRST.get(), SECOND.get()):
        names, (left, right) = [mode.name for mode in results.measurable], st.columns(2)
        others = [name for name in names if name != chosen[0].name]
        left.selectbox("First mode", names, **FIRST.bind(names, fallback=chosen[0].name))
        right.selectbox("Second mode", others, **SECOND.bind(others, fallback=chosen[1].name))


def policy(results: RetestResults) -> None:
    today = results.max_attempts
    marks = {today: " (today)", today + 1: " (forecast)"}
    choices = {limit: wording.attempts(limit) + marks.get(limit, "") for limit in range(1, today + 2)}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        bound = LIMIT.bind(choices, fallback=today)
        st.selectbox("Try a limit", choices, format_func=choices.__getitem__, width=190, **bound)
        with st.popover("Limit by mode"):
            _limit_by_mode(results, choices)
        for name, (label, hint) in PRICES.items():
            bound = _price(name).bind()
            st.number_input(label, 0.0, LARGEST_PRICE, None, step=1.0, format="%g", help=hint, width=145, **bound)


def _limit_by_mode(results: RetestResults, choices: dict[int, str]) -> None:
    limits, names = _mode_limits(), [mode.name for mode in results.measurable]
    name = st.selectbox("Mode", names)
    key = f"limit-of:{name}"
    st.session_state[key] = limits[name] if limits.get(name) in choices else None

    def keep() -> None:
        changed = limits | {name: st.session_state[key]}
        LIMITS.set(tuple(f"{limit}:{mode}" for mode, limit in changed.items() if limit))

    st.selectbox("Its limit", choices, None, choices.__getitem__, key, on_change=keep, placeholder="As for all modes")
    if own := [f"{mode}: {wording.attempts(limit)}" for mode, limit in limits.items() if mode in names]:
        write("note", " · ".join(own))
        st.button("Clear these limits", on_click=LIMITS.set, args=(None,), type="tertiary")


def _mode_limits() -> dict[str, int]:
    return {name: int(limit) for limit, _, name in (text.partition(":") for text in LIMITS.get())}


def _price(name: str) -> Setting:
    return Setting(name, settings.number(0, LARGEST_PRICE))
