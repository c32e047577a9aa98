import pytest
from hypothesis import HealthCheck, settings

# The same examples on every run, and no deadline, so that a busy machine fails nothing.
settings.register_profile(
    "steady", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("steady")


@pytest.fixture(autouse=True)
def own_data_folder(tmp_path, monkeypatch):
    """No test sees or changes the saved lines of whoever runs it."""
    monkeypatch.setenv("QCANALYSIS_HOME", str(tmp_path / "data folder"))
