import math
from datetime import datetime

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qcanalysis.reading.cells.moments import UNREAD, read_moments
from qcanalysis.reading.cells.numbers import parse_number
from qcanalysis.reading.errors import InputError

SPELLINGS = {
    "%Y-%m-%d %H:%M:%S": None,
    "%Y/%m/%d %H:%M:%S.000": None,
    "%Y-%m-%dT%H:%M:%S-0500": None,
    "%Y%m%d%H%M%S": None,
    "%Y%m%d_%H%M%S": None,
    "%d.%m.%Y %H.%M.%S": None,
    "%d-%b-%Y %H:%M:%S": None,
    "%a %b %d %H:%M:%S %Y": None,
    "%B %d, %Y %I:%M:%S%p": None,
    "%H:%M:%S %d/%m/%Y": True,
    "%m/%d/%Y %I:%M:%S %p": False,
}


def moments(texts, day_first=None):
    return read_moments(pa.chunked_array([texts]), day_first).ticks


@settings(max_examples=15)
@pytest.mark.parametrize("spelling", SPELLINGS)
@given(st.lists(st.datetimes(datetime(1990, 1, 1), datetime(2060, 1, 1)), min_size=1, max_size=9))
def test_dates_agree_with_the_standard_library(spelling, times):
    ticks = moments([time.strftime(spelling) for time in times], SPELLINGS[spelling])
    assert ticks.astype("datetime64[ms]").tolist() == [time.replace(microsecond=0) for time in times]


@pytest.mark.parametrize(
    "text",
    [
        "2026/3/4 下午 3:05",
        "4. März 2026 15:05",
        "4 de marzo de 2026 3:05 p. m.",
        "46085.628472",
        "２０２６/03/04 15:05",
    ],
)
def test_other_spellings(text):
    assert moments([text]).astype("datetime64[ms]") == np.datetime64("2026-03-04T15:05")


@pytest.mark.parametrize(
    "text", ["31.02.2026", "2026-02-30", "2026-01-01 25:00", "0000-00-00", "1900-01-01", "####", ""]
)
def test_impossible_dates_are_not_rolled_over(text):
    assert moments([text]) == UNREAD


@pytest.mark.parametrize("texts", [["03/04/2026", "04/04/2026"], ["13/01/2026", "01/14/2026"]])
def test_the_order_of_day_and_month_is_never_guessed(texts):
    with pytest.raises(InputError, match="day first"):
        moments(texts)


@pytest.mark.parametrize(
    ("text", "count"),
    [
        *((text, 1200) for text in ("1,200", "1.200", "1 200", "1’200", "1.200,00", "1,200.0", "1.2E+03", "1200 pcs")),
        ("1,20,000", 120_000),
        ("0.500", 0.5),
        ("(3)", -3),
        ("3-", -3),
        *((text, math.inf) for text in ("1,2,3", "12k", "<5", "#REF!", "inf")),
    ],
)
def test_counts(text, count):
    assert parse_number(text) == count
