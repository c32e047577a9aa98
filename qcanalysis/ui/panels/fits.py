"""The PyMC fits on a page. They start by themselves and fill in; no page waits for them."""

from collections.abc import Callable

import streamlit as st

from qcanalysis.present.section import Section
from qcanalysis.retest.bayes.jobs import Fits
from qcanalysis.retest.bayes.sampler import Sampler
from qcanalysis.retest.results import RetestResults
from qcanalysis.ui.widgets import display
from qcanalysis.ui.widgets.text import write

POLL_SECONDS = 1.0


@st.cache_resource(show_spinner=False)
def _sampler() -> Sampler:
    return Sampler()


def start(results: RetestResults) -> None:
    _sampler().fits(results)


def show(results: RetestResults, build: Callable[[Fits], Section]) -> None:
    """Belongs inside a fold, so that nothing polls unless someone is looking."""
    fits = _sampler().fits(results)
    if fits.missing:
        write("body", f"The Bayesian fits are missing. {fits.missing} Nothing else on the page depends on them.")
        return
    if fits.done < fits.total:
        _progress(results, {model for model, modes in fits.posteriors.items() if modes})
    if fits.failed:
        write("body", "The Bayesian fits stopped before they finished. Nothing else on the page depends on them.")
        st.button("Try the fits again", on_click=_sampler().forget_failures)
    if fits.done > fits.failed:
        display.show_open(build(fits))


@st.fragment(run_every=POLL_SECONDS)
def _progress(results: RetestResults, shown: set[str]) -> None:
    """Only this note is redrawn, until there is another model to show."""
    fits = _sampler().fits(results)
    if fits.done == fits.total or any(modes and model not in shown for model, modes in fits.posteriors.items()):
        st.rerun()
    note = f"Bayesian fits: {fits.done} of {fits.total} done. After a start, each model takes a while to prepare."
    st.progress(fits.done / fits.total, note)
