"""A log that is cut into exports anywhere, or exported again with tests missing, gives its true histories."""

from datetime import datetime, timedelta

import numpy as np
import pytest

from qcanalysis.reading.errors import InputError
from qcanalysis.reading.read import read_sources
from qcanalysis.reading.source import ReadOptions, Source
from tests.reading.reading_helpers import histories, read, refusal

TESTS, STEPS = "date,serial,result", "date,serial,test step,result"
CLOCKS = {"dates": "%Y-%m-%d", "minutes": "%Y-%m-%d %H:%M", "seconds": "%Y-%m-%d %H:%M:%S"}


def csv(header, rows):
    return "".join(",".join(map(str, row)) + "\n" for row in [[header], *rows])


def plant(seed, header, clock, units=60):
    """Its rows and true histories. A retest follows at once, or after a few other units."""
    rng, now, rows, results = np.random.default_rng(seed), datetime(2026, 3, 2, 6), [], {}
    queue = [f"S{unit:03}" for unit in range(units)]
    while queue:
        serial, now = queue.pop(0), now + timedelta(seconds=int(rng.integers(3000, 9000)))
        earlier = results.setdefault(serial, [])
        failed = rng.random() < (0.5 if earlier else 0.2)
        mode = (earlier[0] if earlier else str(rng.choice(["Leak", "Noise"]))) if failed else "pass"
        earlier.append(mode)
        if failed and len(earlier) < 3:
            queue.insert(int(rng.choice([0, 0, 4])), serial)
        if header == TESTS:
            rows.append((f"{now:{clock}}", serial, mode))
            continue
        for place, step in enumerate(["Power", "Leak", "Noise", "Label"]):
            rows.append(
                (f"{now + timedelta(seconds=5 * place):{clock}}", serial, step, "FAIL" if step == mode else "PASS")
            )
    return rows, sorted(f"{serial}: {' '.join(modes)}" for serial, modes in results.items())


def outcomes(header, clock, seeds):
    """For random cuts, with and without overlap and in either order: "right", "asked" or "wrong"."""
    columns = {"step": "test step"} if header == STEPS else {}
    for seed in seeds:
        rows, _ = plant(seed, header, CLOCKS[clock])
        truth = histories(read(csv(header, rows), columns=columns))
        rng = np.random.default_rng(seed)
        cut, overlap = int(rng.integers(len(rows) // 4, 3 * len(rows) // 4)), int(rng.choice([0, 0, 1, 3, 14]))
        files = [csv(header, part) for part in (rows[:cut], rows[cut - overlap :])][:: rng.choice([1, -1])]
        try:
            yield "right" if histories(read(*files, columns=columns)) == truth else "wrong"
        except InputError as error:
            answered = [
                histories(read(*files, columns=columns, overlap=answer)) for _, answer in error.question.choices
            ]
            yield "asked" if truth in answered else "wrong"


@pytest.mark.parametrize("clock", CLOCKS)
@pytest.mark.parametrize("header", [TESTS, STEPS])
def test_a_log_cut_anywhere_reads_as_its_whole(header, clock):
    found = list(outcomes(header, clock, range(40 if clock == "dates" else 12)))
    assert "wrong" not in found
    assert found.count("asked") <= (0.15 * len(found) if clock == "dates" else 0)


def day(*tests, number=2):
    return [(f"2026-03-0{number}", *test.split()) for test in tests]


MORNING = [*day("A pass", "B pass", number=1), *day("C pass", "U Leak")]


@pytest.mark.parametrize("step", [1, -1], ids=["oldest first", "newest first"])
@pytest.mark.parametrize("overlap", [0, 1])
def test_a_unit_that_fails_on_both_sides_of_a_cut_has_failed_twice(step, overlap):
    rows = [*MORNING, *day("D pass", "E pass", "U Leak", "U pass"), *day("F pass", number=3)]
    files = csv(TESTS, rows[:5][::step]), csv(TESTS, rows[5 - overlap :][::step])
    assert "U: Leak Leak pass" in histories(read(*files))


def test_the_same_failure_right_at_the_cut_is_asked_about():
    files = csv(TESTS, MORNING), csv(TESTS, day("U Leak", "U pass", "D pass"))
    assert refusal(*files).question.prompt == "Was U tested again?"
    assert "U: Leak Leak pass" in histories(read(*files, overlap="add"))
    assert "U: Leak pass" in histories(read(*files, overlap="replace"))


def test_a_list_of_the_failures_beside_the_full_log_adds_nothing():
    full = day("U Leak", "A pass", "V Leak", "B pass")
    assert histories(read(csv(TESTS, full), csv(TESTS, full[::2]))) == histories(read(csv(TESTS, full)))


def test_two_testers_files_that_begin_with_the_same_unit_share_no_run():
    def tester(minute, steps):
        return [(f"2026-03-02 06:{minute + unit:02}:11", f"S{unit}", s, "PASS") for unit in range(8) for s in steps]

    files = csv(STEPS, tester(0, ["Short", "Open"])), csv(STEPS, tester(3, ["Boot", "Radio"]))
    assert "S0: pass pass" in histories(read(*files))


def delivered(*files, header=TESTS):
    """As in a saved line. Each is its name, its rows and perhaps an answer."""
    sources = [Source(name, csv(header, rows).encode(), n, *answer) for n, (name, rows, *answer) in enumerate(files, 1)]
    return read_sources(sources, ReadOptions())


LOG, TRUTH = plant(1, TESTS, CLOCKS["seconds"])


def without(*serials):
    return [row for row in LOG if row[1] not in serials]


@pytest.mark.parametrize("clock", CLOCKS)
def test_tests_missing_from_a_later_export_are_asked_about(clock):
    log, truth = plant(1, TESTS, CLOCKS[clock])
    later = [row for row in log if row[1] != "S030"]
    with pytest.raises(InputError, match=r"b\.csv repeats most .* lacks .*\(of S030\) from a\.csv"):
        delivered(("a.csv", log), ("b.csv", later))
    assert histories(delivered(("a.csv", log), ("b.csv", later, "add"))) == truth
    records = delivered(("older.csv", log[:-3]), ("a.csv", log), ("b.csv", later, "replace"), ("c.csv", later[2:]))
    assert histories(records) == [history for history in truth if "S030" not in history]
    assert records.rows.used == len(later)


def test_an_answer_to_keep_them_lasts_but_each_deletion_is_confirmed():
    again = ("c.csv", without("S030", "S040"))
    assert histories(delivered(("a.csv", LOG), ("b.csv", without("S030"), "add"), again)) == TRUTH
    with pytest.raises(InputError, match="S040"):
        delivered(("a.csv", LOG), ("b.csv", without("S030"), "replace"), again)


def test_a_corrected_serial_number_is_not_counted_beside_the_wrong_one():
    mistyped = [(when, serial.replace("S030", "5030"), result) for when, serial, result in LOG]
    with pytest.raises(InputError, match="5030"):
        delivered(("a.csv", mistyped), ("a.csv", LOG))
    assert histories(delivered(("a.csv", mistyped), ("a.csv", LOG, "replace"))) == TRUTH


AT_STATIONS = [(*row, "T2" if row[1].endswith("7") else "T1") for row in LOG]
FIRST_RETEST = next(place for place, row in enumerate(LOG) if LOG[place - 1][1] > row[1] and place > 9)
NARROWER = {
    "one station": [row for row in AT_STATIONS if row[3] == "T1"],
    "only passes": [row for row in AT_STATIONS if row[2] == "pass"],
    "a few rows": AT_STATIONS[::3],
    "units begun since": [row for row in AT_STATIONS if row[1] >= LOG[FIRST_RETEST - 2][1]],
}


@pytest.mark.parametrize("case", NARROWER)
def test_a_narrower_export_takes_nothing_out_and_raises_no_question(case):
    assert histories(delivered(("a.csv", AT_STATIONS), ("b.csv", NARROWER[case]), header=TESTS + ",station")) == TRUTH


def test_an_old_export_that_comes_again_undoes_no_correction():
    wrong = [(*row[:2], "Dent") if row is LOG[30] else row for row in LOG[:50]]
    saved_anew = [(when[:-3], *rest) for when, *rest in wrong]
    assert histories(delivered(("a.csv", wrong), ("b.csv", LOG[20:]), ("a.csv", saved_anew))) == TRUTH


def later_by(hours, rows):
    return [(datetime.fromisoformat(time) + timedelta(hours=hours), *rest) for time, *rest in rows]


@pytest.mark.parametrize("hours", [1, -1, 5.5, -8])
@pytest.mark.parametrize("start", [0, 30])
def test_exports_in_different_time_zones_count_each_test_once(hours, start):
    rows, truth = plant(1, TESTS, CLOCKS["seconds"])
    records = read(csv(TESTS, rows[:60]), csv(TESTS, later_by(hours, rows[start:])))
    assert histories(records) == truth
    assert f"differs by {abs(hours)} h" in " ".join(records.remarks)


def test_retests_that_all_come_an_hour_later_are_no_copies():
    start = datetime(2026, 3, 2, 6)
    first = [(str(start + timedelta(seconds=97 * n)), f"S{n}", "pass" if n % 4 else "Leak") for n in range(80)]
    again = later_by(1, [row for row in first if row[2] == "Leak"])
    assert sum("Leak Leak" in history for history in histories(read(csv(TESTS, first), csv(TESTS, again)))) == 20
