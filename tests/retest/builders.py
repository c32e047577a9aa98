"""Logs and summaries built directly, with no file in between, and a way to wait for the background."""

import time

import numpy as np
import pandas as pd
import pyarrow as pa
from hypothesis import strategies as st

from qcanalysis.reading.records import AttemptLog, AttemptSummary, Labels, Measurements, Timeline
from qcanalysis.retest.results import ALL_MODES, NO_ANSWERS, RepairAnswers, measure_retests

READINGS = ["reading", "low limit", "high limit"]


def labels(values):
    codes, names = pd.factorize(np.asarray(values, object))
    return Labels(codes, tuple(names))


def labels_but(values, absent):
    """With the code -1 for `absent`, as a pass or a test without a repair has."""
    values = np.asarray(values, object)
    present, codes = labels(values[values != absent]), np.full(len(values), -1)
    codes[values != absent] = present.codes
    return Labels(codes, present.names)


def log_of(table):
    """From columns serial and result, and any of timestamp, repair and READINGS; the rest but attempt come along."""
    keys, timed = [key for key in ("serial", "operation") if key in table], "timestamp" in table
    table = table.assign(
        timestamp=table.timestamp.to_numpy("datetime64[ms]").view(np.int64) if timed else range(len(table))
    )
    table = table.sort_values([*keys, "timestamp"], kind="stable")
    starts, serials = np.flatnonzero(~table.duplicated(keys)), labels(table.serial)
    others = [name for name in table if name not in ("timestamp", "serial", "result", "attempt", "repair", *READINGS)]
    return AttemptLog(
        np.append(starts, len(table)),
        Timeline("dates" if timed else "order", table.timestamp.to_numpy()),
        labels_but(table.result, "PASS"),
        pa.array(serials.names),
        serials.codes[starts],
        {name: labels(table[name]) for name in others},
        operation="operation" if "operation" in table else None,
        station="station" if "station" in table else None,
        equipment=tuple(name for name in ("station", "fixture") if name in table),
        repair=labels_but(table.repair.astype(object).fillna(""), "") if "repair" in table else None,
        measurements=Measurements(*table[READINGS].to_numpy(float).T) if "reading" in table else None,
    )


def table_of(histories, closing=20, minutes=1):
    """`minutes` per test; `closing` good units follow, so that no history is recent. "+PASS" follows a repair."""
    rows = [
        (f"U{unit:05}", result) for unit, tests in enumerate([*histories, *[["PASS"]] * closing]) for result in tests
    ]
    table = pd.DataFrame(rows, columns=["serial", "result"])
    if (repaired := table.result.str.startswith("+")).any():
        table = table.assign(result=table.result.str.lstrip("+"), repair=np.where(repaired, "Rework", ""))
    return table.assign(timestamp=pd.date_range("2026-05-04", periods=len(table), freq=f"{minutes}min"))


def answers(repaired):
    return NO_ANSWERS if repaired is None else RepairAnswers(tuple(repaired), (ALL_MODES,))


def from_table(table, limit=None, repaired=None):
    return measure_retests(log_of(table), None, limit, answers(repaired))


def from_histories(histories, closing=20, limit=None, repaired=None):
    return from_table(table_of(histories, closing), limit, repaired)


def from_counts(limit=None, repaired=None, **counts):
    rows = [(mode, rank, count) for mode, row in counts.items() for rank, count in enumerate(row, 1)]
    names, ranks, numbers = zip(*rows, strict=True)
    summary = AttemptSummary(labels_but(names, "PASS"), np.array(ranks), np.array(numbers))
    return measure_retests(summary, None, limit, answers(repaired))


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
_tests = st.lists(st.sampled_from(["PASS", "leak", "hum"] * 3 + ["+PASS", "+leak"]), min_size=1, max_size=7)
any_histories = st.lists(_tests, min_size=1, max_size=25)
any_counts = st.dictionaries(_results, _counts, min_size=1)
