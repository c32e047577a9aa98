import math
from collections import Counter
from datetime import datetime, timedelta

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qcanalysis.reading import parallel
from qcanalysis.reading.cells import serials
from qcanalysis.reading.cells.abbreviated import holds_dotted_periods
from qcanalysis.reading.cells.midnight import count_on_from_first_day
from qcanalysis.reading.cells.moments import UNREAD, read_moments
from qcanalysis.reading.cells.numbers import parse_number
from qcanalysis.reading.cells.reasons import without_measurements
from qcanalysis.reading.errors import InputError
from qcanalysis.reading.records import HOUR
from tests.reading.reading_helpers import by_day, by_step, read, refusal

SPELLINGS = {
    "%Y-%m-%d %H:%M:%S": None,
    "%Y/%m/%d %H:%M:%S.000": None,
    "%Y-%m-%dT%H:%M:%S-0500": None,
    "%Y%m%d%H%M%S": None,
    "%Y%m%d_%H%M%S": None,
    "%Y%m%dT%H%M%SZ": None,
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
        "mar. 4 mars 2026 15:05",
        "2026–03–04 15:05",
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


def first_and_last(*contents, **options):
    days = sorted(by_day(read(*contents, **options)))
    return days[0], days[-1]


def dated(texts, heading="date"):
    return f"{heading},inspected,defective\n" + "".join(f"{text},100,{n % 5}\n" for n, text in enumerate(texts))


@pytest.mark.parametrize(
    ("heading", "spelling"),
    [("Month", "%m/%y"), ("Date", "%m/%y"), ("Period", "%b-%y"), ("Month", "%y-%m")],
)
def test_months_with_short_years(heading, spelling):
    months = [f"{datetime(2024 + n // 12, n % 12 + 1, 1):{spelling}}" for n in range(20)]
    assert first_and_last(dated(sorted(months), heading)) == ("2024-01-01", "2025-08-01")


@pytest.mark.parametrize(
    ("heading", "texts"),
    [("Date", [f"03/{day}" for day in range(13, 29)]), ("Week", [f"{week:02}/26" for week in range(1, 12)])],
)
def test_days_and_weeks_are_not_taken_for_months(heading, texts):
    assert read(dated(texts, heading)).daily.time.kind == "order"


@pytest.mark.parametrize("spelling", ["%y%m%d%H%M%S", "%y%m%d_%H%M%S", "%d%m%y%H%M%S", "%Y%m%d%H%M"])
def test_packed_time_stamps(spelling):
    times = [datetime(2026, 3, 2, 6) + timedelta(minutes=437 * n) for n in range(60)]
    log = read("timestamp,serial,result\n" + "".join(f"{t:{spelling}},S{n},PASS\n" for n, t in enumerate(times))).log
    assert log.time.ticks.astype("datetime64[ms]").tolist() == times


def test_a_weekday_is_not_taken_for_the_month():
    assert (
        moments(["6 janv. 2026 (mar.)", "mar 6 ene 2026"]).astype("datetime64[ms]") == np.datetime64("2026-01-06")
    ).all()


DAILY = [datetime(2026, 1, 5) + timedelta(days=n) for n in range(300)]
MONTHLY = [datetime(2023 + n // 12, n % 12 + 1, 1) for n in range(36)]


@pytest.mark.parametrize("spelling", ["%d.%m.%y", "%y/%m/%d", "%d-%b-%y", "%y-%b-%d"])
@pytest.mark.parametrize(
    "days",
    [DAILY[:3], DAILY[:20], DAILY, DAILY[::7], MONTHLY[:12], MONTHLY],
    ids=["3 days", "20 days", "300 days", "weeks", "12 months", "36 months"],
)
def test_a_short_year_may_come_first_or_last(spelling, days):
    assert moments([f"{day:{spelling}}" for day in days]).astype("datetime64[ms]").tolist() == days


def test_the_middles_of_months_are_not_days_of_2015():
    days = [day.replace(day=15) for day in MONTHLY]
    assert moments([f"{day:%d/%m/%y}" for day in days]).astype("datetime64[ms]").tolist() == days


def test_dates_saved_from_a_column_of_decimals():
    assert first_and_last(dated(f"{day:%Y%m%d}.0" for day in DAILY[:30])) == ("2026-01-05", "2026-02-03")


def test_each_file_has_its_own_order_of_day_and_month():
    july, august = (dated(form.format(day) for day in range(1, 29)) for form in ("{}/7/2026", "8/{}/2026"))
    assert first_and_last(july, august) == ("2026-07-01", "2026-08-28")


def test_a_file_that_fits_both_orders_follows_the_others_only_if_that_is_plausible():
    july = dated(f"{day}/7/2026" for day in range(1, 29))
    assert first_and_last(july, dated(f"{day}/8/2026" for day in range(1, 6)))[1] == "2026-08-05"
    american = dated(f"8/{day}/2026" for day in range(1, 6))
    assert refusal(july, american).question.option == "day_first"
    assert first_and_last(july, american, day_first=False) == ("2026-07-01", "2026-08-05")


@pytest.mark.parametrize(
    ("reason", "modes"),
    [
        (lambda n: f"2026/03/{n % 28 + 1:02} 06:{n:02}:00 stopped: {'AB'[n % 2]}", 2),
        (lambda n: f"Timeout at {n % 24}:{n:02}", 1),
        (lambda n: f"{('Leak', 'Noise')[n % 2]} read 0x{n % 6 * 37:04X}", 2),
        (lambda n: f"Bad checksum {0xA3F00000 + n * 4099:X}", 1),
        (lambda n: f"{('Leak', 'Noise')[n % 2]}_1.{n * 37}", 2),
        (lambda n: f"Error 0x8004{n % 12:04X}", 12),
        (lambda n: f"VDD_{('1.8', '3.3', '5.0')[n % 3]} open", 3),
        (lambda n: f"Step_2.{n % 20}", 20),
    ],
    ids=["stamp", "clock", "register", "checksum", "joined reading", "error codes", "rails", "steps"],
)
def test_times_and_readings_do_not_split_a_mode_but_codes_do(reason, modes):
    counts = Counter(map(reason, range(60)))
    assert len({*without_measurements([*counts], [*counts.values()])}) == modes


@settings(max_examples=40)
@given(
    st.lists(st.sampled_from(["A1", "A2", "B1", "A10", "", "x" * 70 + "1", "x" * 70 + "2"]), min_size=1, max_size=30)
)
def test_units_are_numbered_as_they_first_appear(texts):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(serials, "_BLOCK", 3)
        patch.setattr(parallel, "_WORTH_THREADS", 20)
        unit, names = serials.number_units(pa.array(texts))
    assert names.to_pylist() == list(dict.fromkeys(texts))
    assert names.take(unit).to_pylist() == texts


def test_very_long_labels_are_cut_short_and_stay_apart():
    trace = "Exception in step Leak " + "at frame " * 500
    rows = "".join(f"U{n},{['PASS', 'PASS', trace + 'left', trace + 'right'][n % 4]}\n" for n in range(40))
    left, right = read("serial,result\n" + rows).log.mode.names
    assert left != right
    assert left.startswith("Exception in step Leak")
    assert len(left) <= 160


WEEKS = [datetime(2025, 10, 6) + timedelta(weeks=n) for n in range(30)]
PERIODS = {
    "Week": [f"{week:%G.%V}" for week in WEEKS],
    "KW": [f"{week:%V}" for week in WEEKS],
    "Quarter": [f"Q{n % 4 + 1} {2023 + n // 4}" for n in range(10)],
    "Year": [str(year) for year in range(2014, 2026)],
    "Month": [f"{month:%b}" for month in MONTHLY[6:26]],
    "Date": [f"{datetime(2025, 12, 10) + timedelta(days=n):%d/%m}" for n in range(60)],
}


@pytest.mark.parametrize("heading", PERIODS)
@pytest.mark.parametrize("direction", [1, -1], ids=["oldest first", "newest first"])
def test_periods_without_dates_are_put_in_order(heading, direction):
    rows = [f"{name};1000;{number}" for number, name in enumerate(PERIODS[heading])]
    assert by_step(read("\n".join([f"{heading};inspected;defective", *rows[::direction]]))) == [*range(len(rows))]


def test_one_mistyped_date_does_not_settle_the_order_of_the_others():
    with pytest.raises(InputError, match="day first"):
        moments([f"{n % 12 + 1}/{n // 12 + 1}/2026" for n in range(120)] + ["13/1/2026"])


def test_many_dates_in_the_other_order_are_no_slips():
    with pytest.raises(InputError, match="Some dates have the day first and some the month"):
        moments([f"{day}/1/2026" for day in range(13, 29)] + [f"2/{day}/2026" for day in range(13, 18)])


def test_a_date_from_a_clock_that_was_reset_is_set_aside():
    records = read(dated(["2000-01-01", *(f"{day:%F}" for day in DAILY[:40])]))
    assert records.rows.set_aside == {"Date years away from the rest": 1}


def test_a_rare_blank_date_is_not_filled_from_above():
    assert read(dated([*(f"{day:%F}" for day in DAILY[:40]), ""])).rows.used == 40


@pytest.mark.parametrize(("offset", "hour"), [("+02:00", 9), ("+08:00", 2)], ids=["summer time", "another plant"])
def test_times_stay_on_the_clock_unless_the_zones_differ(offset, hour):
    rows = "".join(f"{day:%F}T09:00:00{'+01:00' if n < 20 else offset},S{n},PASS\n" for n, day in enumerate(DAILY[:30]))
    assert read("time,serial,result\n" + rows).log.time.ticks[-1] // 3_600_000 % 24 == hour


@pytest.mark.parametrize(
    ("hours", "since_first_midnight"),
    [
        ([22, 23, 0, 1, 2, 3, 4], [22, 23, 24, 25, 26, 27, 28]),
        ([4, 3, 2, 1, 0, 23, 22], [28, 27, 26, 25, 24, 23, 22]),
        ([8, 9, 10, 11, 12, 13, 8, 9], [8, 9, 10, 11, 12, 13, 32, 33]),
        ([8, 10, 9, 11, 12, 14, 13, 15, 16], [8, 10, 9, 11, 12, 14, 13, 15, 16]),
        ([1, 22, 3, 23, 0, 4, 2], [25, 22, 27, 23, 24, 28, 26]),
        ([6, 20, 13, 7, 21, 8, 19, 10], [6, 20, 13, 7, 21, 8, 19, 10]),
    ],
    ids=["night shift", "newest first", "two days", "testers out of step", "a night in no order", "a day in no order"],
)
def test_times_without_dates_count_on_past_midnight(hours, since_first_midnight):
    assert (count_on_from_first_day(np.array(hours) * HOUR) // HOUR).tolist() == since_first_midnight


def test_periods_in_no_order_do_not_come_round_again():
    weeks = [7, 1, 8, 2, 9, 3, 6, 4, 5]
    assert by_step(read("Week;inspected;defective\n" + "".join(f"W{w};100;{w}\n" for w in weeks))) == sorted(weeks)


def test_two_values_do_not_show_a_column_to_hold_dates():
    assert not holds_dotted_periods(["01.25", "02.25"], "Time")
    assert holds_dotted_periods(["01.25", "02.25", "03.25"], "Time")


@pytest.mark.parametrize(
    ("reason", "values", "rows", "modes"),
    [("Fault: {}", 20, 400, 20), ("Fault: {}", 400, 400, 1), ("CRC_1.{}", 300, 3000, 1), ("Low {} V rail", 3, 9, 3)],
)
def test_a_number_that_seldom_comes_again_is_a_reading(reason, values, rows, modes):
    counts = Counter(reason.format(row % values) for row in range(rows))
    assert len({*without_measurements([*counts], [*counts.values()])}) == modes


@pytest.mark.parametrize(("spelling", "slip"), [("%d-%b-%y", "31-Apr-26"), ("%d/%m/%y", "31/04/26")])
def test_one_impossible_date_does_not_put_the_year_first(spelling, slip):
    records = read(dated([*(f"{day:{spelling}}" for day in DAILY[:60]), slip]))
    assert [*by_day(records)] == [f"{day:%F}" for day in DAILY[:60]]
