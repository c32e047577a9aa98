"""For each threshold in joining, a case that goes wrong without it."""

import pytest

from qcanalysis.reading.errors import InputError
from tests.reading.reading_helpers import histories, read, refusal
from tests.reading.test_several_files import COUNTS, LOG, STEADY, A, added, csv, day, delivered, joined, line_of


def test_quiet_days_do_not_show_which_of_several_lines_a_file_continues():
    quiet = line_of(0, 40, 50, 0)
    files = {"press.csv": quiet[:30], "lathe.csv": A, "oven.csv": quiet[28:]}
    with pytest.raises(InputError, match=r"oven\.csv"):
        delivered(files)


@pytest.mark.parametrize(("size", "is_asked"), [(100, True), (25, True), (1047, False)])
def test_one_day_that_agrees_proves_a_copy_only_if_its_size_was_not_planned(size, is_asked):
    month = [(day(n), size, n) for n in range(20)]
    if is_asked:
        assert refusal(csv(COUNTS, month), csv(COUNTS, month[9:10])).question.option == "overlap"
    else:
        assert joined(month, month[9:10]) == added(month)


def test_a_file_that_differs_on_three_days_is_not_taken_for_a_correction():
    other = [(when, size, bad + 1) for when, size, bad in STEADY[:3]]
    with pytest.raises(InputError, match="different lines"):
        delivered({"press.csv": STEADY}, {"lathe.csv": other})
    assert delivered({"press.csv": STEADY}, {"fix.csv": other[:2]}) == added(other[:2], STEADY[2:])


def test_a_running_number_that_splits_one_day_does_not_tell_samples_apart():
    first = [(*row, 7000 + place // 3) for place, row in enumerate([A[0], (day(0), 77, 2), *A[1:20]], 2)]
    second = [(*row, 7000 + place // 3) for place, row in enumerate(A[19:])]
    assert joined(first, second, header=COUNTS + ",order no") == added(A, [(day(0), 77, 2)])


def test_one_unit_that_passes_under_two_orders_does_not_show_that_orders_are_renumbered():
    both = [(day(n // 10), f"S{n}", "PASS", f"PO-{n // 5}") for n in range(30)]
    files = [*both, (day(2), "U", "PASS", "PO-1")], [*both, (day(2), "U", "PASS", "PO-2")]
    assert "U: pass pass" in histories(read(*(csv(LOG + ",order no", rows) for rows in files)))


@pytest.mark.parametrize(("resumed", "history"), [("06:03", "U: pass"), ("09:00", "U: pass pass")])
def test_steps_on_both_sides_of_a_cut_are_one_run_unless_there_is_a_long_pause(resumed, history):
    def run(time, serial, steps):
        return [(f"2026-03-02 {time}:17", serial, step, "PASS") for step in steps]

    steps = ["Boot", "Leak", "Noise", "Label"]
    first = [*run("06:00", "A", steps), *run("06:01", "B", steps), *run("06:02", "U", steps[:2])]
    second = [*run(resumed, "U", steps[2:]), *run("10:00", "C", steps)]
    files = (csv("time,serial,test step,result", rows) for rows in (first, second))
    assert history in histories(read(*files, columns={"step": "test step"}))


def test_one_time_on_the_minute_does_not_show_that_a_file_has_lost_its_seconds():
    first = [("2026-03-02 06:01:00", "U", "Leak")]
    second = [("2026-03-02 06:01:20", "U", "Leak"), ("2026-03-02 06:02:10", "U", "PASS")]
    assert histories(read(csv(LOG, first), csv(LOG, second))) == ["U: Leak Leak pass"]
