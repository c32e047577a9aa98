"""What stored settings and typed numbers mean."""

from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as some

from qcanalysis import analyze
from qcanalysis.settings import presets
from qcanalysis.settings.setting import Number
from qcanalysis.settings.typed import read_typed, write_typed
from tests.browser import files

PRICE, PERCENT, UNITS = Number(), Number(0, 100), Number(1, whole=True)


@pytest.mark.parametrize(
    ("text", "limits", "value"),
    [
        ("12,50", PRICE, 12.5),
        ("12.50", PRICE, 12.5),
        ("1.250,75 €", PRICE, 1250.75),
        ("$1,250.75", PRICE, 1250.75),
        ("1 250", PRICE, 1250),
        ("0,125", PRICE, 0.125),
        ("1,250 %", PERCENT, 1.25),
        ("1,250", PERCENT, 1.25),
        ("12.000", UNITS, 12000),
        (" ", PRICE, None),
    ],
)
def test_a_number_is_read_as_its_writer_meant_it(text, limits, value):
    assert read_typed(text, limits) == value


@pytest.mark.parametrize(
    ("text", "limits", "reason"),
    [
        ("1,250", PRICE, "two ways. Type 1250 or 1.2500"),
        ("101", PERCENT, "from 0 to 100"),
        ("2,5", UNITS, "a whole number"),
        ("lots", PRICE, "a number of 0 or more"),
        ("nan", PRICE, "a number"),
    ],
)
def test_a_number_in_doubt_is_refused_with_the_remedy(text, limits, reason):
    with pytest.raises(ValueError, match=reason):
        read_typed(text, limits)


@given(some.integers(0, 10**11))
def test_a_price_reads_back_with_either_decimal_mark(cents):
    text = write_typed(cents / 100)
    assert read_typed(text, PRICE) == read_typed(text.replace(".", ","), PRICE) == cents / 100


def working_days(last):
    days = (last - timedelta(back) for back in range(90, -1, -1))
    return tuple(day for day in days if day.weekday() < 5)


def test_on_a_monday_yesterday_is_friday_and_last_week_is_the_one_just_ended():
    friday, monday = date(2026, 3, 6), date(2026, 3, 9)
    assert presets.spans(working_days(friday), today=monday) == {
        "yesterday": (friday, friday),
        "last_week": (date(2026, 3, 2), friday),
        "last_month": (date(2026, 2, 2), date(2026, 2, 27)),
    }
    under_way = presets.spans(working_days(monday), today=monday)
    assert (under_way["yesterday"], under_way["this_week"]) == ((friday, friday), (monday, monday))


def test_an_old_file_is_counted_back_from_its_own_end():
    spans = presets.spans(working_days(date(2026, 3, 4)), today=date(2026, 9, 1))
    assert spans["this_week"] == (date(2026, 3, 2), date(2026, 3, 4))
    assert spans["last_week"] == (date(2026, 2, 23), date(2026, 2, 27))


def test_the_weekday_filters_a_dated_file():
    found = analyze(files.daily(), where={"weekday": "Monday"}).to_dict()["defects"]
    assert (found["first"], found["last"], found["inspected"]) == ("2026-01-05", "2026-02-23", 8 * 200)
