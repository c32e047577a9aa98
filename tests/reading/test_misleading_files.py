"""Files that look like something else, and answers that are remembered for other files."""

import pytest

from tests.reading.reading_helpers import by_day, histories, month, read, refusal

TESTS = [
    (f"2026-03-{2 + unit // 40:02}", f"SN{unit:04}", result)
    for unit in range(200)
    for result in ["Leak"] * (unit % 7 == 0) * (1 + unit % 2) + ["PASS"]
]


def export(tests, heading, label):
    return f"{heading},date,serial,result\n" + "".join(f"{label(n)},{','.join(row)}\n" for n, row in enumerate(tests))


@pytest.mark.parametrize("heading", ["Record", "Line no", "Batch"])
@pytest.mark.parametrize("label", [lambda n: n + 1, lambda n: n // 25 + 1, "R{:04}".format, lambda n: f"P{n // 25}"])
def test_a_number_that_restarts_in_each_export_makes_no_retests(heading, label):
    whole = histories(read(export(TESTS, heading, lambda n: 1)))
    assert histories(read(export(TESTS[:160], heading, label), export(TESTS[60:], heading, label))) == whole


def test_the_shift_still_tells_two_failures_of_one_day_apart():
    head = "date,shift,serial,result\n"
    early = head + "2026-03-02,1,A1,PASS\n2026-03-02,2,A2,Leak\n2026-03-02,2,A3,PASS\n"
    late = head + "2026-03-02,2,A3,PASS\n2026-03-02,3,A2,Leak\n2026-03-02,3,A2,PASS\n"
    assert histories(read(early, late)) == ["A1: pass", "A2: Leak Leak pass", "A3: pass"]


def twice_tested(extra=""):
    rows = (
        f"2026-03-02 {6 + 5 * turn + unit // 60:02}:{unit % 60:02}:07,SN{unit:04},{'AB'[turn]}side,PASS"
        + f",{['ICT', 'FCT'][turn]}" * bool(extra)
        for turn in (0, 1)
        for unit in range(60)
    )
    return f"time,serial,pose,result{extra}\n" + "\n".join(rows)


def test_an_answer_of_no_operation_holds_only_for_files_with_those_headings():
    answer = next(value for label, value in refusal(twice_tested()).question.choices if "are retests" in label)
    assert read(twice_tested(), columns=answer).log.operation is None
    assert read(twice_tested(",operation"), columns=answer).log.operation == "operation"
    assert read(twice_tested(",operation"), columns={"operation": ""}).log.operation is None


@pytest.mark.parametrize("heading", ["Month", "Date"])
@pytest.mark.parametrize("spelling", ["{m:02}.{y}", "{m}.{y}", "{m:02}.20{y}", "20{y}.{m:02}"])
def test_months_with_a_dot_are_no_decimals(heading, spelling):
    months = [(y, m) for m in range(1, 13) for y in (24, 25)]
    rows = "".join(f"{spelling.format(y=y, m=m)};500;{m + y}\n" for y, m in months)
    truth = {f"20{y}-{m:02}-01": (500, m + y) for y, m in months}
    assert by_day(read(f"{heading};Inspected;Defective\n{rows}")) == truth


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("date,produced kg,scrap kg", "{0},812.5,{1}.25"),
        ("date,Produced (kilos),Scrap (kilos)", "{0},812,{1}"),
        ("date,produced,scrap", "{0},812 kg,{1} kg"),
        ("date,Output (t),Scrap (t)", "{0},812,{1}"),
        ("date,produced,scrap $", "{0},812,{1}"),
        ("date,produced (000s),scrap", "{0},812,{1}"),
        ("date,scrap tons", "{0},{1}"),
        ("date,scrap weight", "{0},{1}.5"),
        ("date,produced,scrap,uom", "{0},812,{1},KG"),
    ],
)
def test_weights_are_refused_as_weights(header, row):
    error = refusal(month(header, row.format))
    assert "weights" in str(error)
    assert error.question is None


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("date,inspected,scrap,scrap kg", "{0},200,{1},1{1}"),
        ("date,inspector,inspected,scrap", "{0},KG,200,{1}"),
        ("date,25 lb bags inspected,25 lb bags rejected", "{0},200,{1}"),
        ("date,metres inspected,defects", "{0},200,{1}"),
        ("Gauge SN 1234\nLine 4\n\nGauge SN 5678\n\ndate,inspected,scrap", "{0},200,{1}"),
    ],
)
def test_counts_are_not_taken_for_weights_or_reports(header, row):
    daily = read(month(header, row.format)).daily
    assert (daily.inspected.sum(), daily.defective.sum()) == (6000, 165)


@pytest.mark.parametrize("opening", ["@02-MAR-26 14:18:{0:02} SN 65428{0}", "Serial: B10{0}", "Serial number,B10{0}"])
def test_a_block_report_is_named_as_such_despite_a_stray_quote(opening):
    block = '\nR508=100.2K(92.9K,105.1K)R\nC206=10.2N(7.9N,12.0N)CP\n"02-MAR-26 14:25:28\n'
    assert "tester's report" in str(refusal("".join(opening.format(unit) + block for unit in range(9))))


def test_a_cancelled_booking_does_not_count():
    bookings = month("date,type,qty", "{0},Good,200\n{0},Scrap,{1}".format)
    assert by_day(read(bookings + "2026-02-03,Scrap,50\n2026-02-03,Scrap,-50\n")) == by_day(read(bookings))


def test_a_booking_that_is_only_partly_taken_back_does_not_count_whole():
    bookings = month("date,type,qty", "{0},Good,200\n{0},Scrap,{1}".format)
    assert "Row 63 takes back 45" in str(refusal(bookings + "2026-02-03,Scrap,50\n2026-02-03,Scrap,-45\n"))


def test_yield_and_scrap_booked_apart_are_offered_as_good_and_bad():
    asked = refusal(month("Posting date,Yield,Scrap", "{0},120,0\n{0},80,0\n{0},0,{1}".format))
    assert any("165 defective of 6,165" in label for label, _ in asked.question.choices)


RUNS = [(f"B{unit:03}", fault) for unit in range(30) for fault in [unit % 4] * (unit % 3 == 0) + [None]]
STEPS = [
    f"2026-03-02 06:{run:02}:{7 + 9 * place:02},{serial},{step},{'FAIL' if place == fault else 'PASS'}\n"
    for run, (serial, fault) in enumerate(RUNS)
    for place, step in enumerate(["Vcc", "Icc", "Freq", "Leak"])
]


@pytest.mark.parametrize("start", range(32, 40))
@pytest.mark.parametrize("shared", [0, 1, 6, 40])
def test_exports_of_measurements_may_be_cut_anywhere(start, shared):
    parts = STEPS, STEPS[: start + shared], STEPS[start:]
    whole, *files = ("time,serial,step name,result\n" + "".join(rows) for rows in parts)
    assert histories(read(*files)) == histories(read(*files[::-1])) == histories(read(whole))
