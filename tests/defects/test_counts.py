from datetime import date

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from qcanalysis.changes.counts import lay_out
from qcanalysis.reading.records import Timeline


def count_periods(time, defective, inspected=None, period=None):
    return lay_out(time, period, single_units=inspected is None).count(defective, inspected)


def timeline(moments):
    return Timeline("dates", pd.DatetimeIndex(moments).as_unit("ms").asi8)


@pytest.mark.parametrize(
    ("spacing", "rows", "period", "periods"),
    [
        ("D", 30, "day", 30),
        ("B", 30, "day", 30),
        ("W", 30, "week", 30),
        ("ME", 30, "month", 30),
        ("h", 30, "hour", 30),
        ("h", 480, "day", 20),
    ],
)
def test_the_default_period_suits_the_file(spacing, rows, period, periods):
    counts = count_periods(timeline(pd.date_range("2026-01-01", periods=rows, freq=spacing)), np.zeros(rows, bool))
    assert (counts.period, len(counts)) == (period, periods)


@given(
    st.lists(st.tuples(st.integers(-9000, 9000), st.booleans()), min_size=1), st.sampled_from(["day", "week", "month"])
)
def test_periods_agree_with_pandas(rows, period):
    table = pd.DataFrame(rows, columns=["hours", "failed"])
    moments = pd.Timestamp("1970-01-01") + pd.to_timedelta(table.hours, "h")
    expected = table.groupby(moments.dt.to_period(period[0].upper())).failed.agg(["size", "sum"])
    counts = count_periods(timeline(moments), table.failed.to_numpy(), period=period)
    assert counts.starts.tolist() == expected.index.start_time.tolist()
    assert (counts.inspected.tolist(), counts.defective.tolist()) == (
        expected["size"].tolist(),
        expected["sum"].tolist(),
    )


def test_a_missing_day_is_a_gap():
    counts = count_periods(timeline(["2026-03-01", "2026-03-02", "2026-03-05"]), np.ones(3, int), np.full(3, 10))
    assert (np.diff(counts.slots).tolist(), counts.name(2), counts.index_from(date(2026, 3, 4))) == ([1, 3], "5 Mar", 2)


def test_single_units_without_times_are_batched():
    counts = count_periods(Timeline("order", np.arange(5000)), np.zeros(5000, bool))
    assert (counts.period, set(counts.inspected)) == ("batch", {50})


@pytest.mark.parametrize(("days", "period"), [([0, 8, 14, 21, 29, 35], "week"), ([0, 3, 14, 20, 21, 35], "day")])
def test_a_weekly_file_whose_date_slips_is_still_weekly(days, period):
    moments = pd.Timestamp("2026-01-05") + pd.to_timedelta(days, "D")
    assert count_periods(timeline(moments), np.zeros(len(days), bool)).period == period
