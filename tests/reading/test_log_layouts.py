"""Logs and summaries whose columns invite a wrong reading."""

from datetime import datetime, timedelta
from string import ascii_letters

import pytest

from tests.reading.reading_helpers import histories, read, refusal, table

PATTERNS = [["pass"], ["leak", "pass"], ["pass"], ["short"] * 3, ["pass"], ["leak", "leak", "pass"], ["pass"]] * 12
TRUTH = sorted(f"U{unit:03}: {' '.join(results)}" for unit, results in enumerate(PATTERNS))
TESTS = [(f"U{unit:03}", *test) for unit, results in enumerate(PATTERNS) for test in enumerate(results, 1)]
HEADER = "time,serial,result,reason"


def log(header, row, order=slice(None)):
    lines = [row(datetime(2026, 3, 13, 20) + n * timedelta(seconds=1811), *test) for n, test in enumerate(TESTS)]
    return "\n".join([header, *lines[order]])


def verdict(result, passed="OK", failed="NG"):
    return f"{passed}," if result == "pass" else f"{failed},{result}"


def check(result, mode):
    return "NG" if result == mode else "OK"


def stamped(spelling):
    return log(HEADER, lambda t, u, a, r: f"{t:{spelling}},{u},{verdict(r)}", slice(None, None, -1))


SAME = {
    "qualified passes": log(
        HEADER, lambda t, u, a, r: f"{t},{u},{verdict(r, ['OK', 'Pass2', 'OK after rework'][a - 1])}"
    ),
    "qualified failures": log(
        HEADER, lambda t, u, a, r: f"{t},{u},{verdict(r, 'PASS', ['FAIL', 'FAIL (retest)', 'Scrap'][a - 1])}"
    ),
    "OK or Error": log(HEADER, lambda t, u, a, r: f"{t},{u},{verdict(r, 'OK', 'Error')}"),
    "single checks first": log(
        "time,sn,Leak result,Short result,Final,reason",
        lambda t, u, a, r: f"{t},{u},{check(r, 'leak')},{check(r, 'short')},{verdict(r)}",
    ),
    "a status that is always OK": log("time,sn,Status,Test,reason", lambda t, u, a, r: f"{t},{u},OK,{verdict(r)}"),
    "the tester's mode": log("time,sn,Mode,result,Remarks", lambda t, u, a, r: f"{t},{u},Auto,{verdict(r)}"),
    "retests as a stage": log("time,sn,Stage,result,reason", lambda t, u, a, r: f"{t},{u},RT{a - 1},{verdict(r)}"),
    "a dash for no failing step": log(
        "time,sn,result,test step", lambda t, u, a, r: f"{t},{u},{verdict(r)}" + "-" * (r == "pass")
    ),
    "a retest flag": log("date,sn,retest,result,reason", lambda t, u, a, r: f"{t:%F},{u},{int(a > 1)},{verdict(r)}"),
    "counters": log(
        "time,Unit,result,reason,Pass count,Fail count",
        lambda t, u, a, r: f"{t},{u},{verdict(r)},{20 - 2 * (r != 'pass')},{2 * (r != 'pass')}",
    ),
    "retyped serials": log(
        HEADER, lambda t, u, a, r: f"{t},{[u, u.lower() + chr(160), u.replace('U', 'U ')][a - 1]},{verdict(r)}"
    ),
    "a row for each defect": log(
        HEADER, lambda t, u, a, r: f"{t},{u},{verdict(r)}" + f"\n{t},{u},NG,dent" * (r == "leak")
    ),
    "the shift's date": log(
        "Date,Time,sn,result,reason", lambda t, u, a, r: f"{t - timedelta(hours=6):%F},{t:%T},{u},{verdict(r)}"
    ),
    "a duration": log("Date,Test time,sn,result,reason", lambda t, u, a, r: f"{t:%F},00:0{4 - a}:10,{u},{verdict(r)}"),
    "newest first with no times": log("sn,result", lambda t, u, a, r: f"{u},{r}", slice(None, None, -1)),
}


@pytest.mark.parametrize("form", SAME)
def test_every_form_gives_the_same_histories(form):
    assert histories(read(SAME[form])) == TRUTH


@pytest.mark.parametrize(
    "text",
    [
        *map(stamped, ["%d-%b-%y %I.%M.%S.%f %p", "%F-%H.%M.%S.%f", "%Y_%m_%d_%H_%M_%S", "%Y%m%d%H%M%S000"]),
        log("Production date,Test time,sn,result", lambda t, u, a, r: f"2026-02-0{a},{t},{u},{r}"),
        SAME["the shift's date"],
    ],
    ids=range(6),
)
def test_the_time_of_each_test_is_found(text):
    assert sorted(read(text).log.time.ticks) == sorted(read(stamped("%F %T")).log.time.ticks)


def test_a_result_that_looks_like_a_pass_is_asked_about():
    text = log(HEADER, lambda t, u, a, r: f"{t},{u},{verdict(r, 'PASS' if a == 1 else 'RPASS')}")
    assert histories(read(text, pass_values=refusal(text).question.choices[0][1])) == TRUTH


def test_a_mode_may_have_pass_in_its_name():
    text = log("time,sn,result", lambda t, u, a, r: f"{t},{u},{r.replace('leak', 'High pass')}")
    assert "High pass" in read(text).log.mode.names


def test_a_column_for_each_attempt_is_not_taken_for_one_test():
    assert "one result a row" in str(refusal("sn,result,retest result\nA1,PASS,\nA2,FAIL,PASS\nA3,FAIL,FAIL\n"))


def test_serials_numbered_in_both_cases_stay_apart():
    text = "serial,result\n" + "".join(f"X{letter},{check(letter, 'q')}\n" for letter in ascii_letters)
    assert len(read(text).log.serials) == 52


def test_overlap_counts_once_though_a_spreadsheet_dropped_the_seconds():
    early = log(HEADER, lambda t, u, a, r: f"{t},{u},{verdict(r)}", slice(100))
    late = log(HEADER, lambda t, u, a, r: f"{t:%m/%d/%Y %H:%M},{u},{verdict(r)}", slice(60, None))
    assert histories(read(early, late)) == TRUTH


COUNTS = {"pass": (880, 50, 9), "leak": (70, 22, 14), "short": (50, 48, 47)}
BODY = "".join(f"\n{mode},{a},{b},{c}" for mode, (a, b, c) in COUNTS.items())


def long(header, row):
    return header + "".join(f"\n{row(mode, a, counts[a - 1])}" for a in (1, 2, 3) for mode, counts in COUNTS.items())


@pytest.mark.parametrize(
    "text",
    [
        "Mode,First test,Retest,Second retest" + BODY,
        "Mode,Fails,Retry 1,Retry 2" + BODY,
        "Mode,Attempt 1,Re-test 1,Re-test 2" + BODY,
        "Fehlerart,Erstprüfung,Wiederholung 1,Wiederholung 2" + BODY,
        "Défaut,1er essai,2e essai,3e essai" + BODY,
        "不良项目,第一次,第二次,第三次" + BODY,
        "Bin,FT,RT1,RT2" + BODY,
        "Mode,Attempt 1,Attempt 2,Attempt 3,Attempt 3 %" + BODY.replace("\n", ",4%\n")[3:] + ",4%",
        "Mode,1,2,3" + BODY + "\nTotal fails,120,70,61\nTested,1000,120,70\nYield,88%,41.7%,12.9%",
        "Attempt,Units,pass,Fail,leak,short\n1,1000,880,120,70,50\n2,120,50,70,22,48\n3,70,9,61,14,47",
        long("Mode,Attempt,Count", lambda mode, a, n: f"{mode},{['First test', 'Retest 1', 'Retest 2'][a - 1]},{n}"),
        long("Attempt,Mode,Count of Serial", lambda mode, a, n: f"{a if mode == 'pass' else ''},{mode},{n}"),
    ],
)
def test_every_summary_gives_the_same_counts(text):
    assert table(read(text)) == {(mode, a): n for mode, counts in COUNTS.items() for a, n in enumerate(counts, 1)}


def test_a_mode_named_like_a_count_stays():
    counts = table(read("Mode,1,2\nSize,70,22\nOutput,30,9\nTotal current,5,4\n"))
    assert {mode for mode, _ in counts} == {"Size", "Output", "Total current"}


@pytest.mark.parametrize(
    ("header", "stamp"), [("date,time,AM/PM", "%Y-%m-%d,%I:%M:%S,%p"), ("timestamp,half", "%Y-%m-%d %I:%M:%S,%p")]
)
def test_am_and_pm_in_a_column_of_their_own(header, stamp):
    records = read(log(f"{header},serial,result", lambda when, unit, _, result: f"{when:{stamp}},{unit},{result}"))
    assert histories(records) == TRUTH
    assert records.log.time.ticks.max() - records.log.time.ticks.min() == (len(TESTS) - 1) * 1_811_000


def test_a_file_that_lost_its_leading_zeros_still_matches_the_others():
    whole = log("time,serial,result", lambda when, unit, _, result: f"{when},00{unit[1:]},{result}").split("\n")
    resaved = log("time,serial,result", lambda when, unit, _, result: f"{when},{int(unit[1:])},{result}").split("\n")
    records = read("\n".join(whole[:80]), "\n".join([whole[0], *resaved[60:]]))
    assert histories(records) == [history.replace("U", "00") for history in TRUTH]


@pytest.mark.parametrize(
    ("text", "leak"),
    [
        ("mode,Test 1,Test 2,Final\nleak,40,30,28\nhum,50,9,1\n", [40, 30, 28]),
        ("mode,Initial,Final\nleak,40,30\nhum,50,9\n", [40, 30]),
        ("mode,Test 1,Test 2,Final\nleak,40,30,30\nhum,50,9,9\n", [40, 30]),
    ],
)
def test_a_final_column_is_the_last_attempt_unless_it_repeats_one(text, leak):
    assert [count for (mode, _), count in sorted(table(read(text)).items()) if mode == "leak"] == leak


def test_lots_with_a_range_of_serials_are_daily_counts():
    lots = [f"2026-03-{n + 1:02},A{n * 500:05},A{n * 500 + 499:05},500" for n in range(25)]
    rows = [f"{lot},{n % 7},{'NG' if n % 7 > 4 else 'OK'}" for n, lot in enumerate(lots)]
    records = read("\n".join(["date,Serial from,Serial to,Inspected,Rejected,Status", *rows]))
    assert (records.daily.inspected.sum(), records.daily.defective.sum()) == (12_500, 69)
