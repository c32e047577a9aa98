"""Units to act on, and one unit's history."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from qcanalysis.reading.records import AttemptLog
from qcanalysis.retest.models.arrays import unroll
from qcanalysis.retest.models.escapes import UntouchedPasses, pass_margins
from qcanalysis.retest.models.histories import Histories
from qcanalysis.retest.models.outcomes import Outcome

ListName = Literal["scrapped", "left", "open", "repaired", "beyond_limit", "last_attempt", "failed_after_passing"]
MARGIN = "Margin, %"


def listed_histories(histories: Histories) -> dict[ListName, NDArray[np.int64]]:
    failed, outcomes, limit = histories.failed, histories.outcomes, histories.unit_limits
    return {
        "scrapped": failed.history[outcomes == Outcome.SCRAPPED],
        "left": failed.history[outcomes == Outcome.LEFT],
        "open": failed.history[(outcomes == Outcome.AWAITING_RETEST) | (outcomes == Outcome.AWAITING_REPAIR)],
        "repaired": failed.history[outcomes == Outcome.REPAIRED],
        "beyond_limit": failed.history[failed.untouched_tests > limit],
        "last_attempt": failed.history[failed.passed_untouched & (failed.tests == limit)],
        "failed_after_passing": histories.failed_after_passing,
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
    return _with_attributes(columns, log, first)


def describe_passes(log: AttemptLog, groups: Sequence[UntouchedPasses]) -> pd.DataFrame:
    """A row per history, with most failures first, and then the narrowest pass."""
    history = np.concatenate([group.history for group in groups])
    rows = np.concatenate([group.pass_row for group in groups])
    failures = np.concatenate([group.failures for group in groups])
    margin = pass_margins(log.measurements, rows) if log.measurements else np.full(len(rows), np.nan)
    order = np.lexsort([margin, -failures])
    history, rows, failures, margin = history[order], rows[order], failures[order], margin[order]
    columns = {"Serial": _serials(log, history), "Failed with": _results(log, rows - failures), "Failures": failures}
    if log.measurements and not np.isnan(margin).all():
        columns |= {"Reading": np.where(np.isnan(margin), np.nan, log.measurements.value[rows]), MARGIN: 100 * margin}
    return _with_attributes(columns | _times(log, rows, "Passed"), log, rows)


def look_up(log: AttemptLog, serial: str) -> pd.DataFrame:
    """Every test of a serial, whatever the filters. Case matters only where it tells two serials apart."""
    assert log.serials is not None and log.unit is not None
    matches = pc.equal(log.serials, serial.strip())
    if not pc.any(matches).as_py():
        matches = pc.equal(pc.utf8_lower(log.serials), serial.strip().lower())
    found = np.flatnonzero(np.asarray(matches)[log.unit])
    place, attempt = unroll(log.starts[found + 1] - log.starts[found])
    rows = log.starts[found[place]] + attempt
    columns = {"Serial": _serials(log, found[place]), "Attempt": attempt + 1, "Result": _results(log, rows)}
    if log.repair:
        columns["Repair before it"] = _texts((*log.repair.names, ""), log.repair.codes[rows])
    if log.measurements:
        columns["Reading"] = log.measurements.value[rows]
    table = _with_attributes(columns | _times(log, rows, "Tested"), log, rows)
    return table.iloc[np.argsort(log.time.ticks[rows], kind="stable")].reset_index(drop=True)


def _texts(names: Sequence[str], codes: NDArray) -> pd.Series:
    """A code of -1 takes the last name."""
    return pa.array(names, pa.string()).take(codes.astype(np.int64) % len(names)).to_pandas()


def _serials(log: AttemptLog, chosen: NDArray[np.int64]) -> pd.Series:
    assert log.serials is not None and log.unit is not None
    return log.serials.take(log.unit[chosen]).to_pandas()


def _results(log: AttemptLog, rows: NDArray) -> pd.Series:
    return _texts((*log.mode.names, "Pass"), log.mode.codes[rows])


def _times(log: AttemptLog, rows: NDArray, heading: str) -> dict[str, Any]:
    if log.time.kind == "order":
        return {}
    moments = log.time.ticks[rows].astype("datetime64[ms]")
    return {heading: moments if log.time.kind == "dates" else pd.DatetimeIndex(moments).strftime("%H:%M:%S")}


def _with_attributes(columns: dict[str, Any], log: AttemptLog, rows: NDArray) -> pd.DataFrame:
    attributes = {
        f"{heading} (in the file)" if heading in columns else heading: _texts(labels.names, labels.codes[rows])
        for heading, labels in log.attributes.items()
    }
    return pd.DataFrame(columns | attributes)
