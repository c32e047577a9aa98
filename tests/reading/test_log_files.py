from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from qcanalysis.reading.cells import serials
from tests.reading.reading_helpers import histories, read, refusal, table, workbook

PATTERNS = [["pass"], ["leak", "pass"], ["pass"], ["short", "short", "leak"]] * 6
TRUTH = sorted(f"U{unit:03}: {' '.join(results)}" for unit, results in enumerate(PATTERNS))
TESTS = [
    (f"U{unit:03}", attempt, result)
    for unit, results in enumerate(PATTERNS)
    for attempt, result in enumerate(results, 1)
]
START = datetime(2026, 3, 13, 11, 30)


def log(header, row, order=slice(None), step=timedelta(minutes=21)):
    lines = [row(START + n * step, *test) for n, test in enumerate(TESTS)]
    return "".join(f"{line}\n" for line in [header, *lines[order]] if line)


def verdict(result, passed, failed):
    return f"{passed}," if result == "pass" else f"{failed},{result}"


BACKWARDS = slice(None, None, -1)
CLEAN = log("time,serial,result", lambda t, u, a, r: f"{t},{u},{r}")
SAME = {
    "no headings": log("", lambda t, u, a, r: f"{t},{u},{r}"),
    "unknown headings": log("ts,thing,what", lambda t, u, a, r: f"{t},{u},{r}"),
    "no times": log("sn,result", lambda t, u, a, r: f"{u},{r}"),
    "newest first": log("time,serial,result", lambda t, u, a, r: f"{t:%m/%d/%Y %I:%M %p},{u},{r}", BACKWARDS),
    "newest first by day": log("date,serial,result", lambda t, u, a, r: f"{t:%F},{u},{r}", BACKWARDS),
    "newest first by clock": log("time,serial,result", lambda t, u, a, r: f"{t:%T},{u},{r}", BACKWARDS),
    "date and time apart": log("Time;Date;SN;Status", lambda t, u, a, r: f"{t:%T};{t:%d.%m.%y};{u};{r}", BACKWARDS),
    "epoch": log("timestamp,id,result", lambda t, u, a, r: f"{t.timestamp():.0f},{u},{r}", BACKWARDS),
    "attempts from 0": log("serial,retest,result", lambda t, u, a, r: f"{u},{a - 1},{r}", BACKWARDS),
    "only retests numbered": log("serial,retest no,result", lambda t, u, a, r: f"{u},{a - 1 or ''},{r}", BACKWARDS),
    "reason column": log(
        "Zeit,Seriennummer,Ergebnis,Fehlerart", lambda t, u, a, r: f"{t},{u},{verdict(r, 'i.O.', 'n.i.O.')}"
    ),
    "true and false": log("time,sn,passed,reason", lambda t, u, a, r: f"{t},{u},{verdict(r, True, False)}"),
    "reason alone": log("time,sn,fail code", lambda t, u, a, r: f"{t},{u},{r.replace('pass', '' if a == 1 else 'OK')}"),
    "failing step": log("time,sn,status,test step", lambda t, u, a, r: f"{t},{u},{verdict(r, 'P', 'F')}"),
    "short rows": log("time,sn,result,reason", lambda t, u, a, r: f"{t},{u},{verdict(r, 'OK', 'NG')}".rstrip(",")),
    "MES export": log(
        "ID,Part Number,Operator ID,Station ID,UUT_SERIAL_NUMBER,START_DATE_TIME,Test Time,Error Count,UUT_STATUS",
        lambda t, u, a, r: f"{t:%d%H%M},PN-77,O{a},T{a},{u},{t:%FT%T.%f}+01:00,12.{a},{(r != 'pass') * a},{r}",
    ),
    "a row number as id": log("id,time,pcb,result", lambda t, u, a, r: f"{t:%d%H%M},{t},{u},{r}"),
    "serials under a product's heading": log("time,part number,result", lambda t, u, a, r: f"{t},{u},{r}"),
    "reasons under any heading": log("time,sn,result,info", lambda t, u, a, r: f"{t},{u},{verdict(r, 'OK', 'NG')}"),
    "an unused error code": log(
        "time,sn,result,failed step,error code", lambda t, u, a, r: f"{t},{u},{verdict(r, 'Passed', 'Failed')},0"
    ),
    "a running test number": log(
        "time,sn,test no,result", lambda t, u, a, r: f"{t},{u},{(t - START) // timedelta(minutes=21) + 1},{r}"
    ),
    "checks per unit": log("sn,result,tests failed,total tests", lambda t, u, a, r: f"{u},{r},{2 * (r != 'pass')},52"),
    "a quantity of one": log("time,serial,qty,attempt,result", lambda t, u, a, r: f"{t},{u},1,{a},{r}"),
    "padded": log("time, serial, result", lambda t, u, a, r: f'{t}, "{u}{" " * a}", {r}'),
    "repeated headings and a footer": CLEAN + CLEAN + "Total,,42\n(42 rows affected)\n",
    "workbook": workbook(Pivot=[["Mode", 1, 2], ["leak", 6, 0]], Raw=[line.split(",") for line in CLEAN.splitlines()]),
    "frame": pd.DataFrame(TESTS, columns=["unit_id", "attempt", "result"]).astype({"result": "category"}),
}


@pytest.mark.parametrize("form", SAME)
def test_every_form_gives_the_same_histories(form):
    assert histories(read(SAME[form])) == TRUTH


@pytest.mark.parametrize("by", [0, 1, 2, 3])
@pytest.mark.parametrize("form", ["text", "file", "workbook", "frame"])
def test_roles_do_not_depend_on_how_a_file_is_sorted(tmp_path, by, form):
    rows = [("A", 1, "FAIL", "short")] * 300 + [(f"B{n}", 2, "PASS", "") for n in range(600)]
    rows = [("id", "line", "result", "info"), *sorted(rows, key=lambda row: row[by])]
    path = tmp_path / "log.csv"
    path.write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    forms = {
        "text": path.read_bytes,
        "file": lambda: path,
        "workbook": lambda: workbook(Log=rows),
        "frame": lambda: pd.read_csv(path),
    }
    records = read(forms[form]())
    assert records.files[0].roles == {"unit": "id", "result": "result", "mode": "info"}
    assert len(records.log.serials) == 601


def test_lots_are_not_taken_for_serials():
    rows = "".join(f"{START},K{n // 4},{'leak' if n % 7 == 0 else 'pass'}\n" for n in range(400))
    assert read("time,lot,result\n" + rows).log.serials is None


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("sn,test 1,test 2\n" + "".join(f"U{n},leak,pass\nV{n},pass,\n" for n in range(9)), "Several columns"),
        ("sn,attempt,result\n" + "".join(f"U{n},2,leak\nU{n},3,pass\n" for n in range(9)), "no attempt 1"),
        ("mode,attempt,count\nleak,one,5\nleak,two,3\n", 'Row 2 has "one"'),
    ],
)
def test_tables_that_would_give_wrong_yields_are_stopped(text, cause):
    assert cause in str(refusal(text))


def test_the_station_is_found_and_is_no_part_of_the_key():
    assert read(SAME["MES export"]).log.station == "Station ID"


def test_one_is_never_taken_for_a_pass():
    text = log("time,sn,passed,reason", lambda t, u, a, r: f"{t},{u},{verdict(r, 1, 0)}")
    assert {value for _, value in refusal(text).question.choices} == {("1",), ("0",)}
    assert histories(read(text, pass_values=("1",))) == TRUTH


def test_overlapping_files_count_each_row_as_the_file_that_has_it_most():
    first = "date,id,result\n2026-01-20,A,leak\n2026-01-20,A,leak\n2026-01-20,B,pass\n"
    second = "date,id,result\n" + "2026-01-20,A,leak\n" * 3 + "2026-01-20,A,pass\n"
    records = read(first, second)
    assert (histories(records), records.rows.used) == (["A: leak leak leak pass", "B: pass"], 5)


def test_one_file_settles_the_dates_of_another():
    days = [f"date,id,result\n{day}/03/2026,U{day},pass\n" for day in (11, 12, 13)]
    assert read(*days).log.time.ticks.astype("datetime64[ms]")[0] == np.datetime64("2026-03-11")


def test_statuses_and_units_from_before_the_log_are_set_aside():
    records = read(
        "id,attempt,result\nA,1,Aborted\nA,2,pass\nB,2,leak\nB,3,pass\nC,1,Comms error\nC,2,pass\nD,1,pass\n"
    )
    assert histories(records) == ["A: pass", "C: Comms error pass", "D: pass"]
    assert sorted(records.rows.set_aside.values()) == [1, 2]
    assert "Aborted" in " ".join(records.remarks)


def test_a_log_of_last_attempts_is_not_read_as_a_perfect_yield():
    assert "earlier attempts" in str(
        refusal("id,attempts,result\n" + "".join(f"U{n},{n % 3 + 1},pass\n" for n in range(30)))
    )


def test_order_holds_through_the_end_of_summer_time():
    text = "time,id,result\n2026-10-25T02:10+01:00,A,pass\n2026-10-25T02:50+02:00,A,leak\n"
    assert histories(read(text)) == ["A: leak pass"]


@pytest.mark.parametrize(
    ("reasons", "modes"),
    [
        (["Leak 0.52 ccm", "Leak 1,7 ccm", "leak 12 ccm"], 1),
        (["Vout=4.41 (min 4.75)", "Vout=-0.1 (min 4.75)"] * 9, 1),
        ([f"ADC count {500 + n} out of range" for n in range(20)], 1),
        (["Error 101", "Error 102", "E101", "E102", "BIN 5", "BIN 8", "7", "8"], 8),
        (["Test 3.1 failed", "Test 3.2 failed", "R12 open", "R13 open", "Sensor 1 low", "Sensor 2 low"], 6),
        (["3.3V rail low", "5V rail low"] * 9, 2),
        (["3.3V rail low", "5V rail low"], 2),
        ([f"{rail}V rail at {rail - n / 100:.2f}V" for rail in (5, 12) for n in range(1, 20)], 2),
        ([f"Pin {pin} leakage {n}.5uA" for pin in (3, 4) for n in range(3)], 2),
    ],
)
def test_measurements_merge_and_codes_do_not(reasons, modes):
    text = "sn;result;reason\nG;PASS;\n" + "".join(f"U{n};FAIL;{reason}\n" for n, reason in enumerate(reasons))
    assert len(read(text).log.mode.names) == modes


def test_long_numeric_serials_in_a_workbook_keep_their_digits_or_are_refused():
    def book(first):
        return workbook(Log=[["serial", "result"], [first, "pass"], [first + 100, "pass"]])

    assert histories(read(book(30100000008730)))[0] == "30100000008730: pass"
    assert "rounded" in str(refusal(book(301000000087300000)))


@given(
    st.lists(
        st.text("ab0é", max_size=3) | st.text("xy", min_size=1, max_size=2).map(lambda end: "z" * 64 + end), min_size=1
    )
)
def test_units_are_numbered_exactly_even_where_hashes_clash(texts):
    unit, different = serials.number_units(pa.array(texts))
    assert different.to_pylist() == list(dict.fromkeys(texts))
    assert different.take(unit).to_pylist() == texts


@given(st.permutations(CLEAN.splitlines(True)[1:]), st.integers(1, 41), st.integers(0, 9))
def test_shuffling_and_splitting_a_log_change_nothing(rows, cut, overlap):
    parts = rows[: cut + overlap], rows[cut:]
    assert histories(read(*("time,serial,result\n" + "".join(part) for part in parts))) == TRUTH


COUNTS = {("pass", 1): 900, ("pass", 2): 70, ("Leak", 1): 60, ("Leak", 2): 30, ("Total loss", 1): 40}
LONG = "mode,rank,count\n" + "".join(f"{mode},{rank},{count}\n" for (mode, rank), count in COUNTS.items())
SUMMARIES = {
    "long": LONG + "Total,,1100\n",
    "pasted twice": LONG + LONG,
    "from 0": "Fehlerart;Versuch;Anzahl\n" + "".join(f"{m};{r - 1};{c}\n" for (m, r), c in COUNTS.items()),
    "grouped": "Result,Attempt,Units\nPass,1st,900\n,2nd,70\nLeak,1st,60\n,2nd,30\nLeak Total,,90\nTotal loss,1st,40\n",
    "result and reason": "result,reason,attempt,qty\nOK,,1,900\nOK,,2,70\n"
    "NG,Leak,1,60\nNG,Leak,2,30\nNG,Total loss,1,40\n",
    "pivot": "Sum of count,Column Labels,,\nRow Labels,1,2,Grand Total\nPASS,900,70,970\nLeak,60,30,90\n"
    "Total loss,40,,40\nGrand Total,1000,100,1100\n",
    "named attempts": "Defect,First test,Retest 1\nOK,900,70\nLeak,60,30\nTotal loss,40,-\n",
    "exponents": "mode,rank,count\n" + "".join(f"{m},{r:.2E},{c:.2E}\n" for (m, r), c in COUNTS.items()),
    "modes across": "Attempt,Pass,Leak,Total loss,Total\n1,900,60,40,1000\n2,70,30,0,100\n",
    "frame": pd.Series(COUNTS).unstack().rename_axis("failure_mode"),
}


@pytest.mark.parametrize("form", SUMMARIES)
def test_every_form_gives_the_same_summary(form):
    assert table(read(SUMMARIES[form])) == COUNTS


def test_a_summary_without_headings_is_asked_about():
    text = LONG.partition("\n")[2]
    assert table(read(text, columns=refusal(text).question.choices[0][1])) == COUNTS


def test_summaries_of_different_months_add_up_and_copies_do_not():
    assert table(read(LONG, LONG)) == COUNTS
    assert table(read(LONG, "mode,rank,count\npass,1,5\nLeak,1,60\n")) == COUNTS | {("pass", 1): 905, ("Leak", 1): 120}


def test_a_role_applies_only_to_the_files_that_have_its_heading():
    records = read(LONG, log("time,a,b,result", lambda t, u, a, r: f"{t},X{t:%d%H%M},{u},{r}"), columns={"unit": "b"})
    assert (table(records), histories(records), records.names) == (
        COUNTS,
        TRUTH,
        {"summary": ("file1",), "log": ("file2",)},
    )
    assert 'no column "c"' in str(refusal(LONG, columns={"unit": "c"}))
