"""Rows that may not count are set aside on evidence, kept where their label is innocent, and otherwise asked about."""

import json
from datetime import date, timedelta

import pytest

from qcanalysis.cli import main
from qcanalysis.reading.source import ReadOptions
from qcanalysis.settings.answers import as_texts, read_options
from tests.reading.reading_helpers import DAYS, DEFECTS, histories, month, read, refusal, totals, workbook
from tests.reading.test_what_counts import COUNTS, MADE, UNITS, answers, days, log, word

UNITS_MADE = COUNTS[0]


def later(row, count, start=DAYS[-1]):
    return "".join(f"{start + timedelta(days=n + 1)},{row}\n" for n in range(count))


@pytest.mark.parametrize(
    ("header", "row", "unfilled", "added"),
    [
        ("Date,Produced,Scrap", "{d},{n},{y}", "221,0", (221, 0)),
        ("Date,Produced,Good", "{d},{n},{g}", "220,0", (220, 220)),
        ("Date,Input,Good,Scrap", "{d},{n},{g},{y}", "220,,220", (220, 220)),
        ("Date,Produced,Defect type,Count", "{d},{n},Burr,{y}", "220,Burr,0", (220, 0)),
    ],
)
def test_rows_laid_out_in_advance_are_asked_about(header, row, unfilled, added):
    assert answers(days(header, row) + later(unfilled, 6)) == [COUNTS, (UNITS_MADE + 6 * added[0], 165 + 6 * added[1])]


def test_a_real_day_without_defects_before_the_planned_ones_is_kept():
    text = days("Date,Produced,Scrap", "{d},{n},{y}") + "2026-02-04,213,0\n" + later("220,0", 6, date(2026, 2, 4))
    assert answers(text)[0] == (UNITS_MADE + 213, 165)


def test_next_months_sheet_may_be_unfilled():
    headings = ["Date", "Produced", "Scrap"]
    filled = [[day, MADE[day], bad] for day, bad in zip(DAYS, DEFECTS, strict=True)]
    book = workbook(Jan=[headings, *filled], Feb=[headings, *([date(2026, 2, day), 220, 0] for day in range(4, 12))])
    assert totals(book, sheet="*", count_rows=(("unfilled", False),)) == COUNTS


def test_a_plan_may_differ_from_day_to_day():
    planned = "".join(f"2026-02-{day:02},{190 + 3 * day},0\n" for day in range(4, 9))
    assert answers(days("Date,Produced,Scrap", "{d},{n},{y}") + planned)[0] == COUNTS


def test_todays_later_shifts_are_unfilled_too():
    text = days("Date,Shift,Produced,Scrap", "{d},A,{n},{y}") + "2026-02-03,B,220,0\n" + later("A,220,0", 6)
    assert answers(text)[0] == COUNTS


def test_a_template_may_run_to_the_end_of_the_year():
    rows = (f"{week},500,{(10 + week % 3) * (week <= 30)}\n" for week in range(1, 53))
    assert answers("Week,Inspected,Defective\n" + "".join(rows))[0] == (15_000, 330)


def test_a_fixed_sample_size_needs_another_sign_of_unfilled_rows():
    text = month("Date,Inspected,Defective,Inspector", lambda d, y: f"{d},200,{y},Q1")
    assert totals(text + later("200,0,Q1", 10)) == (8000, 165)
    assert answers(text + later("200,0,", 10))[0] == (6000, 165)
    assert answers(text + later("200,0,Q1", 25))[0] == (6000, 165)  # to the end of February


def test_days_that_are_still_to_come_are_asked_about():
    start = date.today() - timedelta(days=30)
    text = "Date,Inspected,Defective\n" + later("200,5", 30, start) + later("200,0", 1, date.today())
    assert answers(text) == [(6000, 150), (6200, 150)]


@pytest.mark.parametrize(("ahead", "set_aside"), [(90, {"Date in the future": 1}), (3, {})])
def test_one_date_far_in_the_future_is_mistyped(ahead, set_aside):
    past = later("200,5", 30, date.today() - timedelta(days=30))
    text = f"Date,Inspected,Defective\n{past}{date.today() + timedelta(days=ahead)},200,4"
    assert read(text).rows.set_aside == set_aside


def test_rare_defects_leave_many_real_days_without_any():
    text = month("Date,Produced,Scrap", lambda d, y: f"{d},{MADE[d]},{int(d in DAYS[2:9:3])}")
    assert totals(text) == (UNITS_MADE, 3)


@pytest.mark.parametrize(
    ("heading", "defects"),
    [
        ("Inspected", [3] * 50 + [0] * 9),  # to the end of February, but nobody plans sizes like these
        ("Produced", [4] * 60 + [0, 0, 0, 1] * 3 + [0] * 6),  # after a fall
    ],
)
def test_defects_may_really_stop(heading, defects):
    rows = (f"{date(2026, 1, 1) + timedelta(day)},{2003 + 7 * day},{bad}\n" for day, bad in enumerate(defects))
    assert totals(f"Date,{heading},Defective\n" + "".join(rows))[1] == sum(defects)


def test_two_quiet_days_of_equal_size_are_a_coincidence():
    text = "Date,Inspected,Defective\n" + "".join(
        f"{DAYS[0] + timedelta(n)},{600 + 7 * n},{n % 3}\n" for n in range(200)
    )
    assert not read(text + later("1300,0", 2, DAYS[0] + timedelta(199))).rows.set_aside


def test_defects_that_come_in_clumps_do_too():
    text = month("Date,Produced,Scrap", lambda d, y: f"{d},{MADE[d]},{60 * (d in DAYS[2:24:5])}")
    assert totals(text) == (UNITS_MADE, 300)


def test_a_last_lot_that_fails_whole_is_a_result():
    assert totals(days("Date,Produced,Good", "{d},{n},{g}") + later("213,0", 1)) == (UNITS_MADE + 213, 378)


@pytest.mark.parametrize(
    ("header", "rows", "once"),
    [
        ("Date,Machine,Output,Scrap", "{d},M1,{n},{y}\n{d},M2,{n},1", (UNITS_MADE, 195)),
        ("Date,Machine,Good,Scrap", "{d},M1,{g},{y}\n{d},M2,{g},1", (UNITS_MADE + 30, 195)),
        ("Time,Machine,Output,Scrap", "{d} 08:10,M1,{n},{y}\n{d} 13:20,M2,{n},1", (UNITS_MADE, 195)),
        ("Date,Shift,Total inspected,NG", "{d},A,{n},{y}\n{d},B,{n},1", (UNITS_MADE, 195)),
        (
            "Date,Line,Machine,Produced,Scrap",
            "{d},A,M1,{n},{y}\n{d},A,M2,{n},1\n{d},B,M3,1{n},0\n{d},B,M4,1{n},0",
            (2 * UNITS_MADE + 30_000, 195),
        ),
        (
            "Date,Machine,Produced,Defect type,Count",
            "{d},M1,{n},Burr,{y}\n{d},M1,{n},Dent,0\n{d},M2,{n},Burr,1\n{d},M2,{n},Dent,0",
            (UNITS_MADE, 195),
        ),
    ],
)
def test_an_output_that_is_repeated_for_each_machine_is_asked_about(header, rows, once):
    assert answers(days(header, rows))[0] == once


@pytest.mark.parametrize("header", ["Date,Cavity,Produced,Scrap", "Date,Machine,Inspected,Scrap"])
def test_cavities_and_samples_have_units_of_their_own(header):
    assert totals(days(header, "{d},1,{n},{y}\n{d},2,{n},1")) == (2 * UNITS_MADE, 195)


def test_machines_with_a_fixed_output_have_units_of_their_own():
    assert totals(days("Date,Machine,Produced,Scrap", "{d},M1,200,{y}\n{d},M2,200,1")) == (12_000, 195)


@pytest.mark.parametrize(
    ("heading", "second", "said"), [("Stage", "n", True), ("Area", "g", True), ("Area", "n", False)]
)
def test_the_reading_says_that_a_unit_is_counted_at_each_stage(heading, second, said):
    text = days(f"Date,{heading},Inspected,Rejects", "{d},C,{n},{y}\n{d},P,{" + second + "},1")
    assert (f'counted at each "{heading}"' in read(text).reading) == said


def with_second_test(stations, every):
    def rows(time, unit, bad):
        first, second = stations(unit)
        again = f"\n{time + timedelta(minutes=30)},S{unit},{second},{word(unit == 1)}"
        return f"{time},S{unit},{first},{word(bad)}" + again * (unit % every == 1)

    return log("Time,Serial,Station,Result", rows)


@pytest.mark.parametrize(("every", "visitors"), [(4, 50), (30, 7)])
def test_a_station_that_few_units_go_on_to_may_be_another_operation(every, visitors):
    assert answers(with_second_test(lambda unit: ("ICT", "Burn-in"), every))[0] == (200 + visitors, 21)


def test_a_few_strays_between_busy_testers_are_no_route():
    assert totals(with_second_test(lambda unit: "AB" if unit % 2 else "BA", 30)) == UNITS


def test_stations_with_exports_of_their_own_may_be_operations():
    first = log("Time,Serial,Station,Result", lambda t, u, bad: f"{t},S{u},ICT,{word(bad)}")
    rows = (f"2026-03-17 07:{unit // 4:02}:11,S{unit},Burn-in,{word(unit == 1)},50\n" for unit in range(1, 200, 4))
    assert answers(first, "Time,Serial,Tester,Result,Temp\n" + "".join(rows)) == [(250, 21), UNITS]


def test_passes_that_are_confirmed_on_the_other_tester_are_retests():
    assert totals(with_second_test(lambda unit: "AB" if unit % 8 < 4 else "BA", 4)) == UNITS


@pytest.mark.parametrize(
    ("heading", "labels"), [("Customer", ["Target", "IST", "Other"]), ("Line", ["RT", *["LT"] * 29])]
)
def test_innocent_names_mark_no_rows(heading, labels):
    def row(day, bad):
        return f"{day},{labels[DAYS.index(day) % len(labels)]},100,{bad}"

    assert totals(month(f"Date,{heading},Produced,Scrap", row)) == (3000, 165)


@pytest.mark.parametrize(
    ("heading", "usual", "label"),
    [("Status", "Completed", "Cancelled"), ("Cancelled", "0", "1"), ("Action", "", "Retest"), ("Trial", "N", "Y")],
)
def test_a_label_that_nothing_bears_out_is_asked_about(heading, usual, label):
    text = month(f"Date,{heading},Produced,Scrap", lambda d, y: f"{d},{label if d == DAYS[0] else usual},100,{y}")
    assert answers(text) == [(2900, 162), (3000, 165)]


@pytest.mark.parametrize("row", ["Target,220,4", "Rework,{y},0"])
def test_a_row_of_targets_or_of_rework_beside_the_line_is_asked_about(row):
    assert answers(days("Date,Line,Produced,Scrap", "{d},A,{n},{y}\n{d}," + row))[0] == COUNTS


def test_an_overall_that_is_smaller_than_the_other_rows_is_a_product():
    text = days("Date,Product,Produced,Scrap", "{d},Overall,{n},{y}\n{d},Jacket,1000,1")
    assert totals(text) == (UNITS_MADE + 30_000, 195)


def test_a_deleted_test_is_no_first_attempt():
    def rows(time, unit, bad):
        return f"{time - timedelta(minutes=2)},S{unit},FAIL,1\n" * (unit % 20 == 1) + f"{time},S{unit},{word(bad)},0"

    assert totals(log("Time,Serial,Result,Deleted", rows)) == UNITS


def test_a_reason_for_scrap_may_sound_like_another_booking():
    text = days("Date,Reason,Qty", "{d},Good,{g}\n{d},Changeover,{y}\n{d},Burr,1")
    assert answers(text) == [(UNITS_MADE - 135, 30), (UNITS_MADE + 30, 195)]


def test_shipped_units_are_the_good_ones_if_the_user_says_so():
    text = days("Date,Disposition,Qty", "{d},Shipped,{g}\n{d},Scrap,{y}")
    assert totals(text, columns={"result": "Disposition", "defective": "Qty"}, pass_values=("Shipped",)) == COUNTS


@pytest.mark.parametrize("name", ["WATCH-GOLD-{:04}", "REF-1{:04}", "MASTER-{:04}"])
def test_a_rare_product_is_no_reference_unit(name):
    text = log("Time,Serial,Result", lambda t, u, bad: f"{t},{('S{}' if u % 40 else name).format(u)},{word(bad)}")
    assert totals(text) == UNITS


def test_a_rare_result_of_load_is_a_failure_mode():
    text = log("Time,Serial,Result", lambda t, u, bad: f"{t},S{u},{'Load' if bad and u % 20 else word(bad)}")
    assert totals(text) == UNITS


def test_a_rework_station_that_has_the_last_word_does_the_retests():
    text = log(
        "Time,Serial,Station,Result", lambda t, u, bad: f"{t},S{u},{'FCT' if bad or u % 10 else 'Rework'},{word(bad)}"
    )
    assert histories(read(text))[0] == "S0: FAIL pass"


def test_the_answer_is_stored_and_can_be_given_on_the_command_line(tmp_path, capsys):
    text = days("Date,Produced,Scrap", "{d},{n},{y}") + later("220,0", 6)
    options = ReadOptions(count_rows=refusal(text).question.choices[0][1])
    assert read_options(as_texts(options)) == options
    (tmp_path / "a.csv").write_text(text)
    assert main(["analyze", str(tmp_path / "a.csv"), "--count-rows", "unfilled=no"]) == 0
    assert json.loads(capsys.readouterr().out)["defects"]["inspected"] == UNITS_MADE


@pytest.mark.parametrize("others", [["Shell"], ["Shell", "Esso"]])
def test_a_customer_called_total_adds_up_nothing(others):
    def rows(day, bad):
        return "\n".join([*(f"{day},{name},100,{11 - bad}" for name in others), f"{day},Total,{MADE[day]},{bad}"])

    expected = UNITS_MADE + 3000 * len(others), 165 + 165 * len(others)
    assert totals(month("Date,Customer,Inspected,Defective", rows)) == expected


def test_a_product_called_total_may_have_days_of_its_own():
    text = month(
        "Date,Product,Inspected,Defective", lambda d, y: f"{d},{'Mint' if d.day % 3 else 'Total'},{MADE[d]},{y}"
    )
    assert totals(text) == COUNTS


def test_a_weekly_total_may_have_a_date_of_its_own_and_be_a_little_off():
    def row(day, bad):
        return f"{day},Total,1200,31" if day.weekday() == 6 else f"{day},A,200,5"

    assert totals(month("Date,Line,Inspected,Defective", row)) == (26 * 200, 26 * 5)


def test_a_flag_that_does_not_follow_the_failures_may_mark_units_that_took_a_retry():
    rows = (f"{DAYS[unit // 10]},{int(unit % 20 == 7)},{word(unit % 20 == 0)}\n" for unit in range(300))
    assert answers("Date,Retry,Result\n" + "".join(rows)) == [(285, 15), (300, 15)]


def test_a_column_that_is_blank_whenever_there_are_no_defects_shows_no_unfilled_rows():
    def row(day, bad):
        return f"{day},200,0," if bad < 5 else f"{day},200,1,Q1"

    assert totals(month("Date,Inspected,Defective,Found by", row) + later("200,0,", 10)) == (8000, 18)


def test_a_run_of_equal_rows_is_no_run_of_subtotals():
    machines = {"A": "1000,20", "B": "5000,100", "C": "5000,100"}
    rows = (f"{day},{name},{counts}\n" for name, counts in machines.items() for day in DAYS)
    assert totals("Date,Machine,Inspected,Defective\n" + "".join(rows)) == (330_000, 6600)
