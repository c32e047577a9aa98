"""Units to act on, and one unit's history."""

from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from numpy.typing import NDArray

from qcanalysis.reading.records import AttemptLog
from qcanalysis.retest.models.histories import Histories, Outcome

ListName = Literal["scrapped", "left", "open", "beyond_limit", "last_attempt", "failed_after_passing"]


def listed_histories(histories: Histories) -> dict[ListName, NDArray[np.int64]]:
    failed, outcomes = histories.failed, histories.outcomes()
    return {
        "scrapped": failed.history[outcomes == Outcome.SCRAPPED],
        "left": failed.history[outcomes == Outcome.LEFT],
        "open": failed.history[outcomes == Outcome.OPEN],
        "beyond_limit": failed.history[failed.tests > histories.limit],
        "last_attempt": failed.history[failed.passed & (failed.tests == histories.limit)],
        "failed_after_passing": histories.failed_after_passing(),
    }


def describe_units(log: AttemptLog, chosen: NDArray[np.int64]) -> pd.DataFrame:
    """A row per history, the latest first."""
    chosen = chosen[np.argsort(-log.time.ticks[log.starts[chosen + 1] - 1], kind="stable")]
    first, last = log.starts[chosen], log.starts[chosen + 1] - 1
    columns = {
        "Serial": _serials(log, chosen),
        "First result": _results(log, first),
        "Latest result": _results(log, last),
        "Tests": last - first + 1,
        **_times(log, first, "First tested"),
        **_times(log, last, "Last tested"),
    }
    return pd.DataFrame(columns | _attributes(log, first, taken=columns))


def look_up(log: AttemptLog, serial: str) -> pd.DataFrame:
    """Every test of a serial, whatever the filters. Case matters only where it tells two serials apart."""
    assert log.serials is not None and log.unit is not None
    matches = pc.equal(log.serials, serial.strip())
    if not pc.any(matches).as_py():
        matches = pc.equal(pc.utf8_lower(log.serials), serial.strip().lower())
    found = np.flatnonzero(np.asarray(matches)[log.unit])
    tests = log.starts[found + 1] - log.starts[found]
    history, attempt = np.repeat(found, tests), np.arange(tests.sum()) - np.repeat(tests.cumsum() - tests, tests)
    rows = log.starts[history] + attempt
    columns = {"Serial": _serials(log, history), "Attempt": attempt + 1, "Result": _results(log, rows)}
    columns |= _times(log, rows, "Tested")
    table = pd.DataFrame(columns | _attributes(log, rows, taken=columns))
    return table.iloc[np.argsort(log.time.ticks[rows], kind="stable")].reset_index(drop=True)


def _serials(log: AttemptLog, chosen: NDArray[np.int64]) -> pd.Series:
    assert log.serials is not None and log.unit is not None
    return log.serials.take(log.unit[chosen]).to_pandas()


def _results(log: AttemptLog, rows: NDArray) -> NDArray[np.object_]:
    return np.array([*log.mode.names, "Pass"], object)[log.mode.codes[rows]]


def _times(log: AttemptLog, rows: NDArray, heading: str) -> dict[str, Any]:
    moments = log.time.ticks[rows].astype("datetime64[ms]")
    if log.time.kind == "order":
        return {}
    return {heading: moments if log.time.kind == "dates" else pd.DatetimeIndex(moments).strftime("%H:%M:%S")}


def _attributes(log: AttemptLog, rows: NDArray, taken: dict[str, Any]) -> dict[str, Any]:
    return {
        f"{heading} (in the file)" if heading in taken else heading: np.array(labels.names, object)[labels.codes[rows]]
        for heading, labels in log.attributes.items()
    }
