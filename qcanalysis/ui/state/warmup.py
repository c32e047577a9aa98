"""Slow libraries are imported in the background, while the user is still looking for a file."""

import functools
import gc
import importlib
import threading

_FOR_EVERY_PAGE = (
    "qcanalysis.reading.read",
    "qcanalysis.ui.state.workspace",
    "qcanalysis.ui.widgets.display",
    "qcanalysis.report",
)
_FOR_LATER = ("scipy.optimize", "statsmodels.genmod.families", "statsmodels.genmod.generalized_linear_model")
_ready = threading.Event()


@functools.cache
def start() -> None:
    threading.Thread(target=_import_all, name="warm-up", daemon=True).start()


def wait() -> None:
    """Pages wait for the imports to finish, as two threads that import one library can see half-loaded modules."""
    start()
    _ready.wait()


def _import_all() -> None:
    try:
        for name in _FOR_EVERY_PAGE:
            importlib.import_module(name)
        gc.freeze()  # Streamlit collects garbage after every run, and need not look through the libraries each time
    finally:
        _ready.set()
    for name in _FOR_LATER:
        importlib.import_module(name)
