"""Columns and rows that change a total without saying so plainly."""

import random
from datetime import datetime, timedelta

import pytest

from qcanalysis.reading.totals import add_up
from tests.reading.reading_helpers import DAYS, histories, month, read, refusal, totals, workbook

MADE = dict(zip(DAYS, random.Random(1).sample(range(180, 260), len(DAYS)), strict=True))
COUNTS = (sum(MADE.values()), 165)
UNITS = (200, 20)


def days(header, row):
    """`row` is a template: n units on day d, of which y are defective and g good."""
    return month(header, lambda d, y: row.format(d=d, n=MADE[d], y=y, g=MADE[d] - y, p=y / MADE[d], q=1 - y / MADE[d]))


def log(header, row):
    """Every tenth of 200 units fails, and passes nine minutes later."""
    tests = [(unit, bad) for unit in range(200) for bad in ([False] if unit % 10 else [True, False])]
    start = datetime(2026, 3, 2, 6, 0, 7)
    lines = (row(start + timedelta(minutes=97 * unit + 9 * (not bad)), unit, bad) for unit, bad in tests)
    return "\n".join([header, *lines])


def word(bad):
    return "FAIL" if bad else "PASS"


def answers(*contents):
    question = refusal(*contents).question
    return [totals(*contents, **{question.option: value}) for _, value in question.choices]


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Date,Output,Scrap,Scrap %", "{d},{g},{y},{p:.2%}"),
        ("Date,Produced,Scrap,Yield", "{d},{g},{y},{q:.4f}"),
        ("Date,Shots,Made,Scrap", "{d},{n},{g},{y}"),
        ("Date,Produced,OK,Scrap", "{d},{g},{g},{y}"),
    ],
)
def test_another_column_shows_that_the_units_made_are_the_good_ones(header, row):
    assert totals(days(header, row)) == COUNTS
    assert "counts only the good units" in read(days(header, row)).reading


def test_output_that_adds_up_to_a_lot_size_with_the_scrap_is_the_good_units():
    assert totals(month("Date,Output,Scrap", lambda d, y: f"{d},{200 - y},{y}")) == (6000, 165)


def test_output_includes_the_defective_where_that_hardly_changes_the_rate_and_the_reading_says_so():
    records = read(days("Date,Output,Scrap", "{d},{n},{y}"))
    assert add_up(records.daily).units == COUNTS[0]
    assert '"Output" includes the defective' in records.reading


def test_output_is_asked_about_where_it_changes_the_rate_by_a_point_and_the_file_does_not_tell():
    def high(header, rate=lambda y, n: ""):
        return month(header, lambda d, y: f"{d},{MADE[d]},{5 * y},{rate(5 * y, MADE[d])}")

    as_all, as_good = (COUNTS[0], 825), (COUNTS[0] + 825, 825)
    assert answers(high("Date,Output,Scrap,Note")) == [as_all, as_good]
    assert totals(high("Date,Output,Scrap,Scrap %", lambda y, n: f"{y / n:.1%}")) == as_all
    assert totals(high("Date,Produced,Scrap,Note")) == as_all


def test_a_list_of_defects_goes_with_a_table_of_good_units_or_one_whose_heading_is_unknown():
    listed = days("Date,Reason,Qty", "{d},Burr,{y}")
    assert totals(listed, days("Date,Good qty", "{d},{g}")) == COUNTS
    assert totals(listed, days("Date,Output", "{d},{g}"), columns={"good": "Output"}) == COUNTS
    assert answers(listed, days("Date,Line,ZK4", "{d},A,{n}")) == [COUNTS]


@pytest.mark.parametrize(
    ("header", "cells", "pieces"),
    [
        ("Qty", lambda unit, bad: 2 if bad else 30, (6040, 40)),
        ("Quantity", lambda unit, bad: 25 if unit == 7 else 1, (244, 20)),
        ("Qty tested,Qty failed", lambda unit, bad: f"30,{2 * bad}", (6600, 40)),
        ("Good pcs,Scrap pcs", lambda unit, bad: f"30,{2 * bad}", (6640, 40)),
    ],
)
def test_a_quantity_beside_a_serial_number_is_asked_about(header, cells, pieces):
    text = log(f"Time,Serial,Result,{header}", lambda t, u, bad: f"{t},S{u},{word(bad)},{cells(u, bad)}")
    assert answers(text) == [UNITS, pieces]


@pytest.mark.parametrize(
    ("header", "cells"),
    [("Qty", lambda bad: 1), ("Order qty", lambda bad: 25), ("Defect,Qty", lambda bad: "Burr,3" if bad else ",0")],
)
def test_a_quantity_that_is_not_of_the_row_needs_no_question(header, cells):
    assert totals(log(f"Time,Serial,Result,{header}", lambda t, u, bad: f"{t},S{u},{word(bad)},{cells(bad)}")) == UNITS


def with_tests_of(*serials):
    extra = "".join(f"\n2026-03-03 07:00:{second:02},{serial},FAIL" for second, serial in enumerate(serials))
    return log("Time,Serial,Result", lambda t, u, bad: f"{t},S{u},{word(bad)}") + extra


@pytest.mark.parametrize("serials", [["GOLDEN"], ["REF-01", "REF-01"], ["Dummy1", "PCB_MASTER_2"]])
def test_a_reference_unit_is_no_product_however_seldom_it_is_tested(serials):
    records = read(with_tests_of(*serials))
    assert (add_up(records.log).units, records.rows.set_aside) == (200, {"Reference unit": len(serials)})


@pytest.mark.parametrize("serials", [["7CAL9X2"], [f"GOLD-{n}" for n in range(15)]])
def test_a_random_serial_or_a_product_called_gold_is_no_reference_unit(serials):
    assert totals(with_tests_of(*serials))[0] == 200 + len(serials)


def test_units_that_are_all_called_sample_are_product():
    assert totals("Serial,Result\n" + "".join(f"Sample {n},{word(n == 2)}\n" for n in range(6))) == (6, 1)


@pytest.mark.parametrize("status", ["Started", "Testing", "IN", "Start"])
def test_the_start_of_a_test_is_no_failure(status):
    def rows(time, unit, bad):
        return f"{time - timedelta(seconds=40)},S{unit},{status}\n{time},S{unit},{word(bad)}"

    assert totals(log("Time,Serial,Status", rows)) == UNITS


def test_start_is_a_failure_mode_where_results_name_the_modes():
    assert totals(log("Time,Serial,Result", lambda t, u, bad: f"{t},S{u},{'Start' if bad else 'PASS'}")) == UNITS


@pytest.mark.parametrize(
    ("other", "every"), [("Approved", 50), ("False call", 50), ("PAS", 50), ("1", 50), ("Prima", 2)]
)
def test_a_third_result_that_may_be_a_pass_is_asked_about(other, every):
    text = log("Time,Serial,Result", lambda t, u, bad: f"{t},S{u},{other if u % every == 1 else word(bad)}")
    assert answers(text) == [UNITS, (200, 20 + 200 // every)]


@pytest.mark.parametrize(("other", "every"), [("Timeout", 50), ("Leak", 2)])
def test_any_other_third_result_is_a_failure_mode(other, every):
    text = log("Time,Serial,Result", lambda t, u, bad: f"{t},S{u},{other if u % every == 1 else word(bad)}")
    assert totals(text) == (200, 20 + 200 // every)


@pytest.mark.parametrize(("header", "marks"), [("Attempt", "12"), ("Retest", "NY"), ("Run type", ["Normal", "Retest"])])
def test_without_serials_a_marked_retest_is_no_further_unit(header, marks):
    text = log(f"Time,{header},Result", lambda t, u, bad: f"{t},{marks[u % 10 == 0 and not bad]},{word(bad)}")
    assert totals(text) == UNITS


@pytest.mark.parametrize(
    ("header", "cell"), [("Round", lambda u, bad: u % 3 + 1), ("Next", lambda u, bad: "Retest" * (bad and u < 90))]
)
def test_rounds_of_inspection_and_failures_sent_to_retest_are_no_retests(header, cell):
    assert totals(log(f"Time,{header},Result", lambda t, u, bad: f"{t},{cell(u, bad)},{word(bad)}")) == (220, 20)


@pytest.mark.parametrize(
    ("header", "rows"),
    [
        ("Date,Test type,Tested,Failed", "{d},First test,{n},{y}\n{d},Retest,{y},0"),
        ("Date,Type,Produced,Scrap", "{d},Plan,220,4\n{d},Actual,{n},{y}"),
        ("Date,Status,Produced,Scrap", "{d},Posted,{n},{y}\n{d},Cancelled,{n},40"),
        ("Date,Deleted,Produced,Scrap", "{d},0,{n},{y}\n{d},1,{n},40"),
    ],
)
def test_rows_of_retests_plans_and_cancelled_entries_are_no_production(header, rows):
    assert totals(days(header, rows)) == COUNTS


@pytest.mark.parametrize(("header", "label"), [("Stop", "Planned"), ("Order status", "Cancelled")])
def test_a_planned_stop_or_a_cancelled_order_leaves_its_units(header, label):
    text = month(f"Date,{header},Produced,Scrap", lambda d, y: f"{d},{label if y > 8 else 'Other'},{MADE[d]},{y}")
    assert totals(text) == COUNTS


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Date,Sample size,Accept,Reject,Defects found", "{d},{n},10,11,{y}"),
        ("Date,Tested,Scrap", "{d},{n},{p:.2%}"),
        ("Date,Tested,Pass", "{d},{n},{q:.2%}"),
    ],
)
def test_limits_and_percentages_are_no_counts(header, row):
    assert totals(days(header, row)) == COUNTS


def test_units_that_thin_out_from_stage_to_stage_are_no_running_total():
    assert totals(days("Date,Stage,Input,Rejects", "{d},Cut,{n},{y}\n{d},Pack,{g},0")) == (2 * COUNTS[0] - 165, 165)


def test_good_rework_and_reject_may_divide_the_units_up():
    text = month("Date,Good,Rework,Reject", lambda d, y: f"{d},{MADE[d] - y},{y // 3},{y - y // 3}")
    assert COUNTS in answers(text)


def test_a_days_output_beside_each_comment_may_count_once():
    assert answers(days("Date,Produced,Scrap,Comment", "{d},{n},{y},jam at {y}\n{d},{n},0,"))[0] == COUNTS


def test_a_machines_lifetime_counters_are_not_added_up():
    text = month(
        "Date,Good count,Reject count", lambda d, y: f"{d},{50_000 + 90 * DAYS.index(d)},{700 + DAYS.index(d)}"
    )
    assert "running total" in str(refusal(text))


@pytest.mark.parametrize(("heading", "size"), [("Model", 160), ("Work order", 20)])
def test_serial_numbers_may_start_again_for_each_product_or_order(heading, size):
    text = log(f"Time,{heading},Serial,Result", lambda t, u, bad: f"{t},P{u // size},{1000 + u % size},{word(bad)}")
    assert answers(text)[0] == UNITS


@pytest.mark.parametrize("other", ["Downtime", "Target", "Shipped"])
def test_other_bookings_are_neither_good_nor_scrap(other):
    assert totals(days("Date,Type,Qty", "{d},Good,{g}\n{d},Scrap,{y}\n{d}," + other + ",150")) == COUNTS


def test_an_unknown_kind_of_booking_is_asked_about():
    text = days("Date,Type,Qty", "{d},Good,{g}\n{d},Scrap,{y}\n{d},Seconds,2")
    assert answers(text) == [(COUNTS[0] + 60, 165), (COUNTS[0] + 60, 225)]


@pytest.mark.parametrize("sign", ["", "%"])
def test_yields_written_partly_as_fractions(sign):
    text = month(
        "Date,Tested,Yield", lambda d, y: f"{d},200," + (f"{100 - y / 2}{sign}" if d.day % 3 else f"{1 - y / 200}")
    )
    assert totals(text) == (6000, 165)


def test_pieces_are_not_set_against_boxes_or_added_to_lots():
    assert "different things" in str(refusal(days("Date,Output (cartons),Rejects (pcs)", "{d},{n},{y}")))
    assert totals(days("Date,Panels inspected,Reject qty", "{d},{n},{y}")) == COUNTS
    both = days("Date,Lots inspected,Lots rejected,Qty inspected,Qty rejected", "{d},12,1,{n},{y}")
    assert answers(both) == [COUNTS, (360, 30)]


def two_steps(second):
    return log(
        "Time,Serial,Step,Value,Low,High", lambda t, u, bad: f"{t},S{u},Vcc,{5 + 4 * bad},4,6\n{t},S{u},{second}"
    )


@pytest.mark.parametrize("step", ["Ambient,23,0,0", "Vee,-5,-4,-6"])
def test_limits_that_are_unset_or_reversed_fail_nothing(step):
    assert totals(two_steps(step)) == UNITS


def test_limits_of_zero_hold_for_a_count_of_errors():
    assert totals(two_steps("Errors,0,0,0").replace("S7,Errors,0", "S7,Errors,3")) == (200, 21)


def test_tolerances_are_not_taken_for_limits():
    assert "tolerances" in str(refusal(two_steps("Bore,20.02,-0.2,0.2")))


def test_a_row_for_the_whole_run_is_not_the_step_that_failed():
    def rows(time, unit, bad):
        return "\n".join(f"{time},S{unit},{step},{word(bad and step != 'Vcc')}" for step in ("Overall", "Vcc", "Icc"))

    assert read(log("Time,Serial,Step name,Result", rows)).log.mode.names == ("Icc",)


@pytest.mark.parametrize(("header", "cells"), [("Failures", "{y}"), ("Passed steps,Failed steps", "{g},{y}")])
def test_counts_of_one_units_checks_are_not_its_units(header, cells):
    text = log(f"Time,Serial,{header}", lambda t, u, bad: f"{t},S{u}," + cells.format(y=2 * bad, g=40 - 2 * bad))
    assert totals(text, columns=refusal(text).question.choices[0][1], pass_values=("0",)) == UNITS


def test_an_operators_review_may_overrule_the_machine():
    header = "Time,Serial,Machine result,Operator result"
    assert answers(log(header, lambda t, u, bad: f"{t},S{u},{word(bad or u == 7)},{word(bad)}")) == [(200, 21), UNITS]


@pytest.mark.parametrize(("entry", "repairs"), [("PASS", 20), ("Repaired", 20), ("NFF", 0)])
def test_a_visit_to_the_repair_station_is_no_retest(entry, repairs):
    def rows(time, unit, bad):
        return f"{time},S{unit},FCT,{word(bad)}" + f"\n{time + timedelta(minutes=3)},S{unit},Repair 1,{entry}" * bad

    records = read(log("Time,Serial,Station,Result", rows), pass_values=("PASS",))
    repaired = sum(records.log.repair.codes >= 0) if records.log.repair else 0
    assert (histories(records)[0], repaired) == ("S0: FAIL pass", repairs)


def test_a_workbook_without_defects_is_refused_before_any_question_about_its_sheets():
    rows = [["Date", "Plan", "Actual"], *([day, 260, made] for day, made in MADE.items())]
    assert refusal(workbook(North=rows, South=rows)).question is None


def test_a_note_in_the_margin_is_no_filter():
    text = month("Date,Inspected,Defective,", lambda d, y: f"{d},200,{y}," + "check this" * (d == DAYS[9]))
    assert not read(text).daily.attributes


def test_a_defect_id_of_none_is_a_pass():
    assert totals(log("Time,VIN,Defect ID", lambda t, u, bad: f"{t},V{u},{f'D{u % 3}' if bad else 'NONE'}")) == UNITS


def test_stock_postings_that_are_all_negative_are_named_as_such():
    assert "is negative" in str(refusal(days("Date,Reason,Qty", "{d},Burr,-{y}")))


def test_a_second_failure_on_one_date_is_a_retest_though_most_retests_wait_a_day():
    rows = [f"{DAYS[n]},U{n},Leak\n{DAYS[n + 1]},U{n},PASS" for n in range(25)]
    text = "\n".join(["Date,Serial,Result", f"{DAYS[0]},U0,Leak", *rows])
    assert histories(read(text))[0] == "U0: Leak Leak pass"


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Date,Line,Plan,Actual", "{d},A,260,{n}"),
        ("Date,Machine,Downtime minutes,Qty", "{d},M1,{y},{n}"),
        ("Date,Spannung,Widerstand", "{d},4.{y},{p:.3f}"),
        ("Date,Right,Bottom,Front,Back,Left", "{d},{n},{y},{n},1{y},2{y}"),
        ("Date,Part ID,Plan qty,Actual qty", "{d},P{y},1,{q:.0f}"),
        ("Job,Description,Qty", "J{d:%j},Bracket,{y}"),
        ("Date,Crew size,Stoppages,OEE %", "{d},{y},{y},{q:.1%}"),
    ],
)
def test_a_table_without_defects_is_refused_and_gets_no_guesses(header, row):
    error = refusal(days(header, row))
    assert (error.question, "needs counts of defective units" in str(error)) == (None, True)


@pytest.mark.parametrize(
    ("heading", "cell", "passing"),
    [
        ("Target class", lambda u, bad: ["No nose", "No body"][u % 20 > 0] if bad else "Normal", "Normal"),
        ("Complaint", lambda u, bad: bad * (1 + u % 3), "0"),
    ],
)
def test_a_hint_in_the_heading_or_the_values_puts_the_result_first(heading, cell, passing):
    text = log(f"Time,Door,{heading}", lambda t, u, bad: f"{t},{int(u % 9 == 0)},{cell(u, bad)}")
    assert totals(text, columns=refusal(text).question.choices[0][1], pass_values=(passing,)) == (220, 20)


def test_a_rate_of_0_or_1_does_not_bear_out_a_tenth_defective():
    text = month("Date,Inspected,Rejects,Reject rate", lambda d, y: f"{d},50,{y},{int(y > 8)}")
    assert "does not agree" in str(refusal(text))


def test_sizes_that_are_much_alike_are_no_order_numbers():
    text = month("Date,ZK4,Rejects", lambda d, y: f"{d},{200 + DAYS.index(d) % 5},{y}")
    assert totals(text, columns=refusal(text).question.choices[0][1]) == (6060, 165)


@pytest.mark.parametrize(("every", "asked"), [(3, True), (8, False)])
def test_blanks_among_high_counts_are_gaps_unless_there_are_many(every, asked):
    text = month("Date,Inspected,Defective", lambda d, y: f"{d},200,{'' if DAYS.index(d) % every == 1 else y + 5}")
    if asked:
        assert refusal(text).question.option == "blank_is_zero"
    else:
        assert read(text).rows.set_aside == {"No count (a gap)": 4}


@pytest.mark.parametrize(("pasted", "copies"), [(6, 6), (3, 0)])
def test_bookings_are_copies_only_as_a_long_stretch(pasted, copies):
    text = days("Date,Type,Qty", "{d},Good,{g}\n{d},Scrap,{y}")
    again = "".join(text.splitlines(True)[-pasted:])
    assert read(text + again).rows.set_aside.get("Repeated row", 0) == copies


def test_a_gauges_serial_number_under_the_table_makes_no_testers_report():
    assert totals(days("Date,Inspected,Defective", "{d},{n},{y}") + "Serial number: 4711\n") == COUNTS


def test_a_question_has_at_most_eight_answers():
    text = days("Date,Aa,Bb,Cc,Dd,Paint,Label", "{d},{n},{g},1{y},{y},{y},{y}")
    assert len(refusal(text).question.choices) == 8
