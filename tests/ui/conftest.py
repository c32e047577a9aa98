import pytest

from qcanalysis.ui.panels import fits


@pytest.fixture(autouse=True)
def no_sampler(monkeypatch):
    """The retest pages would start PyMC, which these tests do not look at."""
    monkeypatch.setattr(fits, "start", lambda results: None)
