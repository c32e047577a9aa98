"""Tables as plants export them: the right totals with no question, or a question whose answer gives them."""

import random
from datetime import datetime, timedelta

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from qcanalysis.reading import stacks
from qcanalysis.reading.errors import InputError
from qcanalysis.reading.table import load_table
from qcanalysis.reading.totals import add_up, describe_totals
from tests.reading.plants import try_reading, write_export
from tests.reading.reading_helpers import DAYS, DEFECTS, histories, month, read, refusal, totals, workbook

COUNTS = (6000, 165)
START = datetime(2026, 3, 2, 6)
STEPS = ["Supply", "Current", "Clock", "Gain"]
# Sixty units, of which ten fail a step at first. Half of those pass the second time, and the rest never do.
RUNS = [
    (f"U{unit:03}", START + timedelta(hours=3 * unit, minutes=20 * run, seconds=7), bad)
    for unit in range(60)
    for run, bad in enumerate(
        [None] if unit % 6 else [STEPS[unit // 6 % 4], None if unit % 12 else STEPS[unit // 6 % 4]]
    )
]
UNITS = (60, 10)


def word(failed, words=("PASS", "FAIL")):
    return words[bool(failed)]


def by_test(header, row):
    return "\n".join([header, *(row(*run) for run in RUNS)])


def by_step(header, row, stop_at_failure=False, key=None):
    rows = [
        row(serial, time, step, step == bad, bad)
        for serial, time, bad in RUNS
        for step in (STEPS[: STEPS.index(bad) + 1] if bad and stop_at_failure else STEPS)
    ]
    return "\n".join([header, *(sorted(rows, key=key) if key else rows)])


def measured(serial, time, step, failed, _):
    return f"{serial},{time},{step},{9.5 if failed else 5},4,6,{word(failed)}"


def each_defect(header, row):
    rng = random.Random(1)
    found = [
        (day, rng.choice(["Burr", "Dent", "Leak"])) for day, n in zip(DAYS, DEFECTS, strict=True) for _ in range(n)
    ]
    return "\n".join([header, *(row(number, *each) for number, each in enumerate(found, 1))])


def size(day):
    return 200 + (day.day * 7 % 11 - 5) * (1 if DAYS.index(day) < 15 else 0)


VARIED = (sum(map(size, DAYS)), 165)
LIMITS = "Serial,Time,Step,Value,Low,High,Result"
OUTPUT = month("Date,Line,Shift,Output", lambda d, y: f"{d},A,1,120\n{d},A,2,80")
SETTLED = {
    "good and scrap rows": (
        month("Date,Type,Good,Scrap", lambda d, y: f"{d},Production,{200 - y},\n{d},Scrap,,{y}"),
        COUNTS,
    ),
    "produced and scrap rows": (
        month("Time,Produced,Scrap,Reason", lambda d, y: f"{d} 06:00,200,,\n{d} 09:15,,{y},Burr"),
        COUNTS,
    ),
    "produced and scrap rows with zeros": (
        month("Date,Produced,Scrap", lambda d, y: f"{d},200,0\n{d},0,{y // 2}\n{d},0,{y - y // 2}"),
        COUNTS,
    ),
    "bookings": (month("Date,Entry,Qty,Reason", lambda d, y: f"{d},Output,{200 - y},\n{d},Scrap,{y},Burr"), COUNTS),
    "inspected and failed as rows": (
        month("Date,Figure,Count", lambda d, y: f"{d},Inspected,200\n{d},Failed,{y}"),
        COUNTS,
    ),
    "a list beside output": (
        [each_defect("Defect ID,Found,Line,Defect type", lambda n, d, t: f"{n},{d} 10:{n % 60:02},A,{t}"), OUTPUT],
        COUNTS,
    ),
    "a list and output in one workbook": (
        workbook(
            Scrap=[["Date", "Reason", "Qty"], *([d, "Burr", y] for d, y in zip(DAYS, DEFECTS, strict=True))],
            Made=[["Date", "Produced"], *([d, 200] for d in DAYS)],
        ),
        COUNTS,
    ),
    "tickets beside the day's output": (
        each_defect(
            "Date,Produced,Defect type,Severity,Scrap",
            lambda n, d, t: f"{d},{size(d) + DAYS.index(d)},{t},{'AB'[n % 2]},1",
        ),
        (sum(size(d) + n for n, (d, y) in enumerate(zip(DAYS, DEFECTS, strict=True)) if y), 165),
    ),
    "types under a vague heading": (
        month("Date,Inspected,Type,Defects", lambda d, y: f"{d},200,Scratch,{y}\n{d},200,Dent,0"),
        COUNTS,
    ),
    "samples of different sizes with a main reason": (
        month("Date,Inspected,Rejects,Reason", lambda d, y: f"{d},{90 + y},{y},Burr\n{d},{110 - y},0,Dent"),
        COUNTS,
    ),
    "lots with types and no dates": (
        month("Lot,Inspected,Defect,Qty", lambda d, y: f"L{d:%j},200,Burr,{y}\nL{d:%j},200,Dent,0"),
        COUNTS,
    ),
    "a rate that agrees": (
        month("Date,Produced,Scrap,Rework,Scrap %", lambda d, y: f"{d},200,{y},{y % 4},{y / 2}"),
        COUNTS,
    ),
    "rework among the rejects": (month("Date,Tested,Failed,Rework", lambda d, y: f"{d},200,{y},{y // 2}"), COUNTS),
    "scores and ids beside the counts": (
        month("No,Defect ID,Date,Defect score,Inspected,Rejects", lambda d, y: f"{d:%j},9{d:%j},{d},{y % 5},200,{y}"),
        COUNTS,
    ),
    "measurements": (by_step(LIMITS, measured), UNITS),
    "measurements that stop at a failure": (by_step(LIMITS, measured, stop_at_failure=True), UNITS),
    "measurements sorted by step": (by_step(LIMITS, measured, key=lambda row: row.split(",")[2]), UNITS),
    "measurements pasted twice": (by_step(LIMITS, measured) + "\n" + by_step(LIMITS, measured), UNITS),
    "carriers in a file given twice": ([by_step(LIMITS.replace("Serial", "Carrier tag"), measured)] * 2, UNITS),
    "measurements by day": (by_step(LIMITS, lambda s, t, *rest: measured(s, t.date(), *rest)), UNITS),
    "measurements with no times, sorted": (
        by_step("SN,Parameter,Result", lambda s, t, n, f, _: f"{s},{n},{word(f)}", key=lambda row: row.split(",")[:2]),
        UNITS,
    ),
    "limits and no verdict": (
        by_step("SN,Time,Parameter,Result,LSL,USL", lambda s, t, n, f, _: f"{s},{t},{n},{9.5 if f else 5.25},4,6"),
        UNITS,
    ),
    "steps with no values": (
        by_step("SN,Time,Test name,Status", lambda s, t, n, f, _: f"{s},{t},{n},{word(f)}"),
        UNITS,
    ),
    "numbered steps, some only done": (
        by_step(
            "UUT_SERIAL_NUMBER,START_DATE_TIME,UUT_STATUS,Test No,STEP_NAME,STATUS",
            lambda s, t, n, f, bad: (
                f"{s},{t},{word(bad)},{2 * STEPS.index(n) + 1},Set {n},Done\n"
                f"{s},{t},{word(bad)},{2 * STEPS.index(n) + 2},{n},{word(f)}"
            ),
        ),
        UNITS,
    ),
    "a name used twice in a run": (
        by_step(
            LIMITS, lambda s, t, n, f, b: measured(s, t.date(), n, f, b) + f"\n{s},{t:%F},Wait,5,4,6,PASS" * (n < "D")
        ),
        UNITS,
    ),
    "the step at which a test ended": (
        by_test("SN,Time,Step name,Result", lambda s, t, bad: f"{s},{t},{bad or 'End'},{word(bad)}"),
        UNITS,
    ),
    "a serial under an unknown heading": (
        by_test(
            "Time,Thing,Result",
            lambda s, t, bad: f"{t},{s.translate(str.maketrans('0123456789', 'abcdefghij'))},{word(bad)}",
        ),
        UNITS,
    ),
    "a record number called serial": (
        by_test("S/N,Time,Board name,Result", lambda s, t, bad: f"{RUNS.index((s, t, bad)) + 1},{t},{s},{word(bad)}"),
        UNITS,
    ),
    "wafer, x and y": (
        by_test("Wafer,X,Y,Time,Result", lambda s, t, bad: f"W{s[2]},{int(s[3]) % 5},{int(s[3]) // 5},{t},{word(bad)}"),
        UNITS,
    ),
    "a golden unit": (
        by_test("Time,SN,Result", lambda s, t, bad: f"{t},{s},{word(bad)}" + f"\n{t},GOLDEN_1,PASS" * (s[-1] == "1")),
        UNITS,
    ),
    "a placeholder": (
        by_test("Time,SN,Result", lambda s, t, bad: f"{t},{s},{word(bad)}" + f"\n{t},0000,PASS" * (s[-1] == "1")),
        UNITS,
    ),
    "a tester's check piece": (
        by_test("Time,SN,Result", lambda s, t, bad: f"{t},{s},{word(bad)}" + f"\n{t},U777,FAIL" * (s[-1] in "157")),
        UNITS,
    ),
}


def as_files(contents):
    return contents if isinstance(contents, list) else [contents]


@pytest.mark.parametrize("form", SETTLED)
def test_what_the_file_settles_needs_no_question(form):
    contents, expected = SETTLED[form]
    assert totals(*as_files(contents), sheet="*") == expected


OPEN = {
    "scrap and rework": (month("Date,Inspected,Scrap,Rework", lambda d, y: f"{d},200,{y - y // 3},{y // 3}"), COUNTS),
    "a yield that disagrees": (month("Date,Produced,Defects,Yield %", lambda d, y: f"{d},200,1,{100 - y / 2}"), COUNTS),
    "good units that disagree": (month("Date,Total,Good,Scrap", lambda d, y: f"{d},200,{200 - y},{y // 2}"), COUNTS),
    "two sizes": (month("Date,Lot size,Produced,Rejects", lambda d, y: f"{d},5000,200,{y}"), COUNTS),
    "an unknown size": (month("Date,ZK4,Rejects", lambda d, y: f"{d},200,{y}"), COUNTS),
    "defects per wafer": (month("Date,Produced,Defects per wafer,Lost", lambda d, y: f"{d},200,{y % 3},{y}"), COUNTS),
    "unknown counts beside a reason": (
        month("Date,foo,bar,Reason", lambda d, y: f"{d},200,{y}," + "Burr" * (y > 8)),
        COUNTS,
    ),
    "blanks that may be zeros": (month("Date,Inspected,Defective", lambda d, y: f"{d},200,{y or ''}"), COUNTS),
    "defects that outnumber units": (month("Date,Inspected,Defects", lambda d, y: f"{d},4,{y}"), (120, 165)),
    "equal samples with a main reason": (
        month(
            "Date,Inspected,Rejects,Reason",
            lambda d, y: f"{d},100,{y},Burr\n{d},100,0,{['Burr', 'Dent', 'Leak'][y % 3]}",
        ),
        COUNTS,
    ),
    "counters that are set back each shift": (
        month("Date,Total count,Reject count", lambda d, y: f"{d},{100 * (DAYS.index(d) % 5 + 1)},{DAYS.index(d) % 5}"),
        (9000, 60),
    ),
    "defects found and fixed": (
        month("Date,Units,Defects found,Defects fixed", lambda d, y: f"{d},200,{y},{y // 2}"),
        COUNTS,
    ),
    "more scrap than output": (
        month("Date,Output,Scrap", lambda d, y: f"{d},{1 if y == 11 and d.day < 10 else 200},{y}"),
        (5966, 165),
    ),
    "a rate beside an unrelated verdict": (
        month("Date,Produced,Defect rate,Result", lambda d, y: f"{d},200,{y / 2}%,{word(d.day % 4 == 0)}"),
        COUNTS,
    ),
    "steps of a unit that no heading names": (
        by_step("ID,Thing,What,Result", lambda s, t, n, f, _: f"{t:%j%H%M}{STEPS.index(n)},{s},{n},{word(f)}"),
        UNITS,
    ),
    "mostly placeholders": (
        by_test("Time,SN,Result", lambda s, t, bad: f"{t},{s if bad else '0000'},{word(bad)}"),
        (70, 15),
    ),
    "numbered steps at one time": (
        "Serial,Time,No2,Result\n"
        + "".join(f"B{n // 40},{START + timedelta(hours=n // 40)},{n % 40 * 7},{word(n == 70)}\n" for n in range(400)),
        (10, 1),
    ),
    "defects found, each beside the day's units": (
        each_defect("Date,Inspected,Defect type", lambda n, d, t: f"{d},{200 + DAYS.index(d)},{t}"),
        (5799, 165),
    ),
    "a lot's size on each of its days": (
        month("Date,Lot,Lot size,Rejects", lambda d, y: f"{d},L{(n := DAYS.index(d) // 3)},{200 + n},{y}"),
        (6135, 165),
    ),
    "lots or units": (month("Date,Order,Qty,Result", lambda d, y: f"{d},A{d:%j},200,{word(y > 8)}"), (30, 6)),
    "steps under an unknown heading": (
        by_step("SN,Time,What,Result", lambda s, t, n, f, _: f"{s},{t},{n},{word(f)}"),
        UNITS,
    ),
    "one board's components": (
        "Serial,Ref,Result\n" + "".join(f"B1,R{n},{word(n == 70)}\n" for n in range(400)),
        (1, 1),
    ),
    "boards on a panel": (
        "Time,Barcode,Slot,Result\n"
        + "".join(f"{START + timedelta(hours=n // 4)},P{n // 4},{n % 4 + 1},{word(n % 9 == 0)}\n" for n in range(180)),
        (180, 20),
    ),
    "a product that looks like a serial": (
        "Time,Part ID,Result\n"
        + "".join(f"{START + timedelta(hours=n)},PN-{n * 7 % 30},{word(n % 9 == 0)}\n" for n in range(180)),
        (180, 20),
    ),
    "a column for each check": (
        by_test("SN,Time," + ",".join(STEPS), lambda s, t, bad: f"{s},{t}," + ",".join(word(bad == n) for n in STEPS)),
        UNITS,
    ),
    "a verdict that was overruled": (
        by_test("SN,Time,Result,Final result", lambda s, t, bad: f"{s},{t},{word(bad or s[-1] == '1')},{word(bad)}"),
        UNITS,
    ),
}


@pytest.mark.parametrize("form", OPEN)
def test_what_it_leaves_open_is_asked_and_each_answer_gives_what_it_says(form):
    text, expected = OPEN[form]
    question, found = refusal(text).question, []
    for label, value in question.choices:
        try:
            data = read(text, **{question.option: value}).datasets[0]
        except InputError as error:
            assert error.question is None or error.question.option != question.option
            continue
        assert question.option == "counts" or len(question.choices) == 1 or label.endswith(describe_totals(data))
        found.append((add_up(data).units, add_up(data).failed))
    assert expected in found


@settings(max_examples=40, derandomize=True, deadline=None)
@example(1448)
@given(st.integers(0, 10**6))
def test_a_plant_in_any_layout_gives_its_totals_or_a_question(seed):
    assert try_reading(write_export(seed)) in ("right", "asked")


def test_the_likeliest_answer_comes_first_with_its_totals():
    question = refusal(month("Date,foo,bar", lambda d, y: f"{d},200,{y}")).question
    assert question.choices[0][0] == '"bar" counts the defective units out of "foo": 165 defective of 6,000 (2.8%)'


@pytest.mark.parametrize(
    ("form", "line"),
    [
        ("measurements", "Each row is one measurement: 60 units, 10 failed first time, 2–9 Mar"),
        (
            "good and scrap rows",
            "Each row is a count of good or defective units: 165 defective of 6,000 (2.8%), 5 Jan – 3 Feb",
        ),
    ],
)
def test_the_reading_is_said_in_one_line(form, line):
    assert read(SETTLED[form][0]).reading == line


@pytest.mark.parametrize(
    "form",
    [
        "measurements that stop at a failure",
        "measurements sorted by step",
        "measurements pasted twice",
        "measurements with no times, sorted",
        "limits and no verdict",
        "numbered steps, some only done",
        "a name used twice in a run",
        "the step at which a test ended",
    ],
)
def test_a_run_is_one_test_and_its_first_failed_step_is_its_mode(form):
    assert histories(read(SETTLED[form][0])) == histories(
        read(by_test("SN,Time,Result", lambda s, t, bad: f"{s},{t},{bad or 'PASS'}"))
    )


def test_each_run_keeps_the_value_of_the_step_that_first_failed():
    log = read(SETTLED["measurements"][0]).log
    first, second = (log.measurements.value[start : start + 2].tolist() for start in log.starts[[0, 6]])
    assert (first, second, log.measurements.high[0]) == ([9.5, 9.5], [9.5, 5], 6)
    assert np.isnan(log.measurements.value[log.starts[1]])


@pytest.mark.parametrize("on_the_failure", [True, False])
def test_a_repair_belongs_to_the_test_after_it_whichever_row_records_it(on_the_failure):
    first, second = ("Reseal", "") if on_the_failure else ("", "Reseal")
    rows = "".join(f"A{n},Leak,{first}\nA{n},PASS,{second}\nB{n},Leak,none\nB{n},PASS,\n" for n in range(3))
    repair = read("Serial,Result,Repair code\n" + rows).log.repair
    assert (repair.codes.tolist(), repair.names) == ([-1, 0, -1, -1] * 3, ("Reseal",))


def repairs_read(heading, unit, good):
    rows = "".join(unit.replace("#", str(n)) + "".join(f"G{n}{k},{good}\n" for k in range(3)) for n in range(5))
    repair = read(f"{heading},Repair code\n{rows}").log.repair
    return [repair.names[code] for code in repair.codes if code >= 0] if repair else []


@pytest.mark.parametrize(
    ("entry", "repaired"),
    [
        *((entry, False) for entry in ("N.F.F.", "NFF - No fault found", "Re-test OK", "No repair needed", "R00")),
        *((entry, True) for entry in ("Retest after repair", "No solder", "Repaired OK", "R10", "10", "U5 reseated")),
    ],
)
def test_an_entry_that_says_that_nothing_was_done_is_no_repair(entry, repaired):
    assert repairs_read("Serial,Result", f"A#,Leak,{entry}\nA#,PASS,\n", "PASS,") == [entry] * 5 * repaired


def test_the_entry_beside_the_good_units_is_no_repair():
    unit = "A#,Leak,ZZ\nA#,PASS,R7\nB#,Leak,ZZ\nB#,PASS,ZZ\n"
    assert repairs_read("Serial,Result", unit, "PASS,ZZ") == ["R7"] * 5


@pytest.mark.parametrize("before", ["PASS", "Leak"])
def test_an_entry_beside_a_later_failure_comes_before_the_pass(before):
    rows = "".join(f"A{n},{before},\nA{n},Leak,R7\nA{n},PASS,\nB{n},PASS,\n" for n in range(3))
    assert read("Serial,Result,Repair code\n" + rows).log.repair.codes.tolist() == [-1, -1, 0, -1] * 3


def test_a_pass_that_says_after_rework_follows_a_repair_in_whichever_file_has_one():
    files = [f"Serial,Result\nA{n},Leak\nA{n},{end}\nB{n},PASS\n" for n, end in enumerate(["PASS", "OK after rework"])]
    repair = read(*files).log.repair
    assert (repair.codes.tolist(), repair.names) == ([-1, -1, -1, -1, 0, -1], ("OK after rework",))


def test_a_repair_copied_to_all_of_a_units_rows_is_one_repair():
    assert repairs_read("Serial,Result", "A#,Leak,R7\nA#,Leak,R7\nA#,PASS,R7\n", "PASS,") == ["R7"] * 5


@pytest.mark.parametrize("newest_first", [False, True])
def test_a_repair_on_a_row_of_its_own_belongs_to_the_units_failure(newest_first):
    steps = ["08:00,A#,Leak,", "08:05,B#,PASS,", "08:10,A#,,R7", "08:20,A#,PASS,"]
    rows = [f"{day} {step.replace('#', str(day.day))}" for day in DAYS[:5] for step in steps]
    records = read("\n".join(["Time,Serial,Result,Repair code", *(rows[::-1] if newest_first else rows)]))
    repair, passed = records.log.repair, records.log.mode.codes < 0
    assert (repair.names, np.count_nonzero(passed & (repair.codes == 0))) == (("R7",), 5)
    assert records.rows.set_aside == {"A repair, not a test": 5}


@pytest.mark.parametrize(
    ("heading", "entry"), [("Repair Date", "2026-03-2#"), ("Repaired By", "Tech #"), ("RepairNotes", "new seal #")]
)
def test_a_repairs_date_technician_or_note_shows_that_there_was_one(heading, entry):
    unit = f"2026-03-1#,A#,Leak,{entry}\n2026-03-2#,A#,PASS,\n2026-03-2#,B#,PASS,\n"
    log = read(f"Date,Serial,Result,{heading}\n" + "".join(unit.replace("#", str(n)) for n in range(5))).log
    assert (log.repair.names, np.count_nonzero(log.repair.codes == 0), log.mode.names) == (("Repaired",), 5, ("Leak",))


def test_a_repair_at_another_operation_counts_only_between_the_failure_and_the_retest():
    between = "A#,FCT,Leak,\nA#,Bench,PASS,R7\nA#,FCT,PASS,\n"
    before = "B#,Bench,PASS,R8\nB#,FCT,Leak,\nB#,FCT,PASS,\n"
    assert repairs_read("Serial,Operation,Result", between + before, "FCT,PASS,") == ["R7"] * 5


@pytest.mark.parametrize(("heading", "good"), [("Result", "PASS"), ("Failure mode", ""), ("Failure mode", "None")])
def test_a_missing_part_is_a_failure_mode(heading, good):
    rows = "".join(f"U{n},{['Missing', 'Bridge', *[good] * 8][n % 10]}\n" for n in range(60))
    assert totals(f"Serial,{heading}\n{rows}") == (60, 12)


def test_a_reference_unit_is_counted_among_the_rows_set_aside_with_its_serial():
    records = read(by_step(LIMITS, lambda s, *rest: measured("GOLD-1" if s[-1] == "1" else s, *rest)))
    assert records.rows.set_aside == {"Reference unit": 24}
    assert {row.serial for row in records.set_aside} == {"GOLD-1"}


def test_a_faulty_unit_on_the_bench_is_no_reference_unit():
    bench = "".join(f"\n{START + timedelta(minutes=n)},U999,FAIL" for n in range(30))
    assert totals(by_test("Time,SN,Result", lambda s, t, bad: f"{t},{s},{word(bad)}") + bench) == (61, 11)


def test_a_list_of_defects_takes_a_sample_size_for_each_day_and_counts_defects():
    text = each_defect("Date,Line,Serial,Defect type", lambda n, d, t: f"{d},{n % 2},S{d:%j},{t}")
    daily = read(text, sample_size=5).daily
    assert (daily.counted, daily.inspected.sum(), daily.defective.sum(), daily.attributes) == ("defects", 135, 165, {})
    assert totals(text, sample_size=5, counts="units") == (135, 27)


@pytest.mark.parametrize(
    ("header", "counted"), [("Defects", "units"), ("Nonconformities", "defects"), ("DPU", "defects")]
)
def test_the_heading_can_settle_what_is_counted(header, counted):
    daily = read(month(f"Date,Inspected,{header}", lambda d, y: f"{d},200,{y / 200 if header == 'DPU' else y}")).daily
    assert (daily.counted, daily.defective.sum()) == (counted, 165)


def test_defects_of_a_line_whose_output_is_missing_are_not_laid_on_the_others():
    listed = each_defect("Date,Line,Defect type", lambda n, d, t: f"{d},{'AB'[n % 2]},{t}")
    assert "No units inspected were found" in str(refusal(listed, OUTPUT))


def test_output_from_long_before_the_list_is_not_taken_to_be_flawless():
    listed = month("Date,Reason,Qty", lambda d, y: f"{d},Burr,{y}" * (d >= DAYS[20]))
    assert totals(listed, OUTPUT) == (2000, 55)


def test_the_reason_is_asked_for_where_every_failure_would_be_called_0():
    text = by_test("SN,Time,Result,Info", lambda s, t, bad: f"{s},{t},{int(not bad)},{bad or 'fine'}")
    answer = refusal(text, pass_values=("1",)).question.choices[0][1]
    assert {*read(text, pass_values=("1",), columns=answer).log.mode.names} == {*STEPS}


def test_an_answer_about_passes_adds_to_the_known_words():
    assert totals("SN,Result\nA,RPASS\nB,OK\nC,FAIL\n", pass_values=("RPASS",)) == (3, 1)


@pytest.mark.parametrize("column", ["Result", "Failure mode"])
def test_a_broken_formula_is_no_pass(column):
    text = by_test(f"SN,Time,{column}", lambda s, t, bad: f"{s},{t},{'#N/A' if s > 'U050' else bad or 'OK'}")
    assert "#N/A" in str(refusal(text))


def test_failures_too_rare_to_be_sampled_still_get_their_reasons():
    rows = "".join(f"U{n},{'FAIL,Leak' if n % 1000 == 77 else 'PASS,'}\n" for n in range(5000))
    assert read("Serial,Result,Info\n" + rows).log.mode.names == ("Leak",)


def test_numbered_machines_and_lots_are_filters_but_counts_and_outcomes_are_not():
    def row(day, y):
        lot, splay = 2600 + DAYS.index(day) // 6, min(y % 4, y % 3)
        return "\n".join(f"{day},{m},{lot},{splay},{y},{'Worn die' * (y > 0)},{word(y > 8)},100,{y}" for m in (1, 2))

    text = month("Date,MC,Resin lot,Splay,Tool wear,Finding,Status,Inspected,Defective", row)
    assert list(read(text).daily.attributes) == ["MC", "Resin lot"]
    assert not read(SETTLED["good and scrap rows"][0]).daily.attributes


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            "".join(
                f"Serial number: B{unit}\nStep,Value,Result\n" + "".join(f"R{n},1.5,PASS\n" for n in range(40))
                for unit in range(3)
            ),
            "tester's report",
        ),
        ("Line,1,2,3,4,5\nA,97%,98%,95%,99%,97%\nB,91%,94%,96%,93%,95%\n", "look like days"),
        ("Defect,1,2,3,4,5\nBurr,7,9,5,8,7\nDent,2,1,4,3,3\n", "look like days"),
        ("Rank,Defect,Count\n1,Burr,50\n2,Dent,30\n3,Leak,9\n4,Other,4\n", "Add the dates"),
    ],
)
def test_what_is_no_table_of_results_is_refused(text, cause):
    assert cause in str(refusal(text))


def test_a_large_table_is_loaded_once_however_many_readings_are_tried(monkeypatch):
    loads = []
    monkeypatch.setattr(stacks, "_SMALL", 0)
    monkeypatch.setattr(stacks, "load_table", lambda *args: loads.append(1) or load_table(*args))
    assert (totals(SETTLED["a serial under an unknown heading"][0]), loads) == (UNITS, [1])


def test_good_units_booked_in_equal_amounts_all_count():
    def bookings(day, bad):
        made = [f"{day},{100 + day.day},,"] * 6 + [f"{day},2,,"] * 2
        return "\n".join([*made, f"{day},,{bad + 1},Burr", f"{day},,1,Dent"])

    good, scrap = sum(6 * (100 + day.day) + 4 for day in DAYS), sum(DEFECTS) + 2 * len(DAYS)
    assert totals(month("date,good,scrap,reason", bookings)) == (good + scrap, scrap)


def test_hours_that_often_make_the_same_number_are_not_merged_unasked():
    def hours(day, bad):
        return "\n".join(f"{day},{made},{bad + n},Burr" for n, made in enumerate([50 + day.day, 110, 110, 110, 93]))

    labels = [label for label, _ in refusal(month("date,produced,scrap,reason", hours)).question.choices]
    assert f"of {sum(473 + day.day for day in DAYS):,} " in labels[-1]
