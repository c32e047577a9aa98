"""Logs and summaries built directly, with no file in between, and a way to wait for the background."""

import time

import numpy as np
import pandas as pd
import pyarrow as pa
from hypothesis import strategies as st

from qcanalysis.reading.records import PASSED, AttemptLog, AttemptSummary, Labels, Timeline
from qcanalysis.retest.results import measure_retests


def labels(values):
    codes, names = pd.factorize(np.asarray(values, object))
    return Labels(codes, tuple(names))


def modes(results):
    results = np.asarray(results, object)
    failures = labels(results[results != "PASS"])
    codes = np.full(len(results), PASSED)
    codes[results != "PASS"] = failures.codes
    return Labels(codes, failures.names)


def log_of(table):
    """From columns timestamp, serial and result; any other column but attempt comes along."""
    keys = [key for key in ("serial", "operation") if key in table]
    table = table.sort_values([*keys, "timestamp"], kind="stable")
    starts = np.flatnonzero(~table.duplicated(keys))
    serials = labels(table.serial)
    return AttemptLog(
        np.append(starts, len(table)),
        Timeline("dates", table.timestamp.to_numpy("datetime64[ms]").astype(np.int64)),
        modes(table.result),
        pa.array(serials.names),
        serials.codes[starts],
        {name: labels(table[name]) for name in table if name not in ("timestamp", "serial", "result", "attempt")},
        operation="operation" if "operation" in table else None,
        station="station" if "station" in table else None,
    )


def table_of(histories, closing=20):
    """A minute per test; `closing` good units follow, so that no history is recent."""
    rows = [
        (f"U{unit:05}", result) for unit, tests in enumerate([*histories, *[["PASS"]] * closing]) for result in tests
    ]
    table = pd.DataFrame(rows, columns=["serial", "result"])
    return table.assign(timestamp=pd.date_range("2026-05-04", periods=len(table), freq="min"))


def from_histories(histories, closing=20, limit=None):
    return measure_retests(log_of(table_of(histories, closing)), None, limit)


def from_counts(limit=None, **counts):
    rows = [(mode, rank, count) for mode, row in counts.items() for rank, count in enumerate(row, 1)]
    names, ranks, numbers = zip(*rows, strict=True)
    return measure_retests(AttemptSummary(modes(names), np.array(ranks), np.array(numbers)), None, limit)


def named(results, name):
    return next(mode for mode in results.modes if mode.name == name)


def wait_for(condition, seconds=600):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return value


_results = st.sampled_from(["PASS", "leak", "hum"])
_counts = st.lists(st.sampled_from([0, 1, 2, 7, 40, 900, 10**7]), min_size=1, max_size=6)
any_histories = st.lists(st.lists(_results, min_size=1, max_size=7), min_size=1, max_size=25)
any_counts = st.dictionaries(_results, _counts, min_size=1)
