import json
from dataclasses import astuple

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from pytest import approx
from scipy.stats import binomtest

from qcanalysis.present.section import Stamp
from qcanalysis.retest.models.operations import RolledYield, follow_serials, yields_by_operation
from qcanalysis.retest.models.outcomes import Outcomes
from qcanalysis.retest.results import measure_retests
from qcanalysis.retest.sections.summary import answer_section
from tests.retest.builders import any_counts, from_counts, from_histories, from_table, log_of, named, table_of
from tests.retest.habits import HABITS, score_habit


@pytest.mark.parametrize(
    ("counts", "label"),
    [
        ((200, 30, 5), "recovers"),
        ((200, 110, 80), "mixed"),
        ((200, 190, 185), "persistent"),
        ((4, 4, 4), "too_few"),
        ((30, 12, 6), "too_few"),
        ((70, 72, 71), "persistent"),
        ((700, 720, 710), "persistent"),
        ((70, 40, 90), "unclear"),
        ((0, 2, 1), "too_few"),
        ((100, 90, 0, 0), "unclear"),
        ((100, 8, 0, 0), "recovers"),
        ((70,), "not_retested"),
    ],
)
def test_labels_from_a_summary(counts, label):
    assert named(from_counts(A=counts), "A").label == label


def test_the_interval_is_clopper_pearson():
    found, exact = named(from_counts(A=(200, 110, 80)), "A").not_cleared, binomtest(80, 200).proportion_ci()
    assert (found.value, found.low, found.high) == approx((0.4, exact.low, exact.high))


@pytest.mark.parametrize(
    ("passes", "label"), [(200, "recovers"), (195, "recovers"), (100, "unclear"), (0, "not_retested")]
)
def test_failures_followed_by_no_test_withhold_a_label_they_could_change(passes, label):
    results = from_counts(PASS=(900, passes), A=(200, 0), B=(30, 30))
    assert [named(results, name).label for name in "AB"] == [label, "persistent"]


@pytest.mark.parametrize("passes", [{"PASS": (900, 50, 5)}, {}], ids=["with passes", "without"])
def test_a_code_is_not_said_to_clear_when_its_units_may_have_gone_to_another(passes):
    assert named(from_counts(**passes, A=(100, 10, 2), B=(0, 40, 43)), "A").label == "unclear"


def test_a_code_still_clears_when_too_few_of_its_units_can_have_gone_to_another():
    mode = named(from_counts(PASS=(9000, 860, 77), A=(1000, 100, 20), B=(0, 40, 43)), "A")
    assert (mode.label, mode.not_cleared.high) == ("recovers", approx(binomtest(63, 1000).proportion_ci().high))


def test_retests_of_earlier_units_do_not_make_good_the_units_that_are_still_failing():
    yields = from_counts(PASS=(900, 90, 5), A=(60, 10, 5)).yields
    assert (yields.good, yields.outcomes.lost, yields.retests) == (955, 5, 110)


def test_passes_on_retest_alone_give_no_yield():
    table = from_counts(PASS=(900, 60), A=(100, 40))
    assert (table.yields.first_pass, table.yields.final, table.yields.outcomes.lost) == (0.9, 0.96, 40)
    assert from_counts(A=(100, 40)).yields is None


def test_a_unit_keeps_its_first_mode_and_a_code_keeps_its_counts():
    results = from_histories([["leak", "noise", "noise"]] * 25)
    leak, noise = results.modes
    assert (leak.label, leak.geometric.value, leak.counts.tolist()) == ("persistent", 1, [25, 0, 0])
    assert (noise.units, noise.counts.tolist(), noise.not_cleared, noise.geometric) == (0, [0, 25, 25], None, None)


def test_pulled_units_never_passed_and_the_range_allows_for_a_recent_one():
    finished = [["short"] * 4] * 10 + [["short"] * 2] * 10 + [["short", "PASS"]] * 5 + [["PASS"]] * 5
    mode = named(from_histories([*finished, ["short", "PASS"], ["short"]], closing=0), "short")
    assert mode.outcomes == Outcomes(cleared=6, scrapped=10, left=10, awaiting_retest=1)
    low, high = binomtest(20, 27).proportion_ci().low, binomtest(21, 27).proportion_ci().high
    assert mode.not_cleared.to_dict() == approx({"value": 20 / 26, "low": low, "high": high})


@pytest.mark.parametrize("habit", HABITS)
def test_labels_are_right_however_a_plant_retests(habit):
    right, wrong, covered = score_habit(habit, 4, from_table)
    assert (right, wrong, covered >= 0.75) == (1, 0, True)


def delayed(table, serials, **wait):
    retests = table.serial.isin(serials) & table.serial.duplicated()
    return table.assign(timestamp=table.timestamp + retests.astype(int) * pd.Timedelta(**wait))


def test_one_late_retest_does_not_reopen_the_units_that_were_let_go():
    table = table_of([["pin", "PASS"], *[["pin"], ["pin", "PASS"]] * 30], minutes=60)
    results = from_table(delayed(table, ["U00000"], days=6))
    assert (results.yields.outcomes.lost, results.yields.outcomes.open) == (30, 0)


def test_a_slow_mode_is_waited_for_among_many_units_that_are_never_retested():
    table = table_of(([["crack"]] * 20 + [["pin", "PASS"]]) * 60, minutes=8)
    table = delayed(table, table.serial[table.result == "pin"], days=2)
    results = from_table(table[table.timestamp < "2026-05-11"])
    assert (
        named(results, "pin").label,
        named(results, "pin").outcomes.lost,
        named(results, "crack").outcomes.open,
    ) == ("recovers", 0, 0)


def test_a_rare_mode_is_compared_with_all_failures_at_its_attempt_unless_there_are_hardly_any():
    slow_first_retests = table_of([["pin", "PASS"]] * 30 + [["leak", "leak"]] * 6, closing=0, minutes=600)
    assert from_table(slow_first_retests).yields.outcomes.open == 0
    assert from_histories([["pin", "PASS"]] * 30 + [["leak", "leak"]], closing=0).yields.outcomes.open == 1


def test_units_passed_over_in_a_batch_are_not_waiting_for_it():
    table = table_of([["leak", "PASS"], ["leak", "PASS"], ["leak"]] * 100)
    table = pd.concat([table[~table.serial.duplicated()], table[table.serial.duplicated()]]).drop(columns="timestamp")
    mode = from_table(table).modes[0]
    assert (mode.label, mode.outcomes.open < 15) == ("mixed", True)


def test_a_log_shorter_than_its_retests_does_not_call_a_false_failure_a_defect():
    rng, found = np.random.default_rng(5), []
    for _ in range(30):
        table = table_of([["pin"] * min(n, 4) + ["PASS"] * int(n < 4) for n in rng.geometric(0.7, 400)], closing=0)
        first = ~table.serial.duplicated()
        gaps = pd.Series(np.where(first, rng.uniform(0, 2, len(table)), rng.exponential(1, len(table))))
        days = gaps.groupby(table.serial).cumsum()
        table["timestamp"] = pd.Timestamp("2026-05-04") + pd.to_timedelta(days, "D")
        found.append(measure_retests(log_of(table[days < 2]), None, None).modes[0].label)
    assert set(found) <= {"recovers", "too_few"}


def test_a_clock_that_cannot_tell_attempts_apart_leaves_no_unit_open():
    table = table_of([["short"] * 2] * 10 + [["short"]], closing=0).assign(timestamp=pd.Timestamp("2026-05-04"))
    results = measure_retests(log_of(table), None, None)
    assert (results.modes[0].evidence.decided, results.yields.outcomes.open, results.yields.outcomes.lost) == (
        11,
        0,
        11,
    )


def test_a_filter_moves_neither_the_limit_nor_the_end_of_the_log():
    log = log_of(table_of([["short"] * 2] * 8 + [["short"] * 4] * 8))
    results = measure_retests(log, np.arange(len(log.starts) - 1) < 8, None)
    assert (results.max_attempts, results.yields.units, results.yields.outcomes) == (4, 8, Outcomes(left=8))


def test_intervals_still_cover_when_losses_cluster_by_day():
    rng, covered = np.random.default_rng(3), []
    for _ in range(60):
        dead = (rng.random((20, 15)) < rng.beta(1.2, 1.8, (20, 1))).ravel()
        table = table_of([["leak", "leak" if lost else "PASS"] for lost in dead], closing=0)
        table["timestamp"] = pd.Timestamp("2026-05-04") + pd.to_timedelta(table.index // 30, "D")
        found = measure_retests(log_of(table), None, None).modes[0].not_cleared
        covered.append(found.low <= 0.4 <= found.high)
    assert np.mean(covered) >= 0.92


def test_two_days_that_differ_a_little_still_give_a_verdict():
    table = table_of([["leak"] * 2] * 85 + [["leak", "PASS"]] * 15 + [["leak"] * 2] * 75 + [["leak", "PASS"]] * 25, 0)
    table["timestamp"] = pd.Timestamp("2026-05-04") + pd.to_timedelta(table.index // 200, "D")
    assert from_table(table).modes[0].label == "persistent"


def test_operations_are_judged_apart_and_together():
    first = table_of([["leak", "PASS"], ["PASS"], ["PASS"], ["PASS"]], closing=0).assign(operation="Seal")
    second = table_of([["hum", "hum"], ["hum", "PASS"], ["PASS"], ["PASS"]], closing=0).assign(operation="Run")
    histories = measure_retests(log_of(pd.concat([first, second])), None, None).histories
    found = [(each.name, each.units, each.first_pass, each.final) for each in yields_by_operation(histories)]
    assert found == [("Run", 4, 0.5, 0.75), ("Seal", 4, 0.75, 1)]
    assert follow_serials(histories) == RolledYield(serials=4, right_first_time=2, good=3)


def test_a_false_failure_at_one_operation_is_not_merged_with_a_real_one_at_another():
    first = table_of([["contact", "PASS"]] * 60 + [["PASS"]] * 40, closing=100).assign(operation="ICT")
    second = table_of([["PASS"]] * 60 + [["contact", "contact"]] * 40, closing=100).assign(operation="FCT")
    section = answer_section(measure_retests(log_of(pd.concat([first, second])), None, None), Stamp(("log.csv",)))
    assert "“contact” usually clears at “ICT”, but keeps failing at “FCT”." in section.verdict.text
    assert [figure.value for figure in section.figures[:2]] == ["75.0%", "90.0%"]  # of 400 first tests


@pytest.mark.parametrize("contact", [(80, 10, 2), (80, 2, 2)])
def test_passes_at_the_first_attempt_alone_leave_the_others_to_be_worked_out(contact):
    results = from_counts(PASS=(880,), contact=contact, leak=(40, 38, 37))
    assert (results.yields.final, results.yields.outcomes.lost) == (0.961, 39)
    assert (results.yields.retests, [mode.label for mode in results.modes]) == (
        158 + contact[1],
        ["persistent", "recovers"],
    )


def test_a_code_that_vanishes_where_no_retest_is_seen_to_pass_is_unclear():
    results = from_counts(PASS=(880,), A=(100,), B=(20, 20, 20))
    assert (named(results, "A").label, results.yields.outcomes.unclear, results.yields.outcomes.lost) == (
        "unclear",
        100,
        20,
    )


@settings(max_examples=60)
@given(any_counts)
def test_any_summary_gives_shares_between_none_and_all(counts):
    results = from_counts(**counts)
    for mode in json.loads(json.dumps(results.to_dict(), allow_nan=False))["modes"].values():
        for found in filter(None, (mode["never_passed"], mode["poisson"], mode["geometric"])):
            assert 0 <= found["low"] <= found["value"] <= found["high"] <= 1
    if yields := results.yields:
        assert yields.units == counts["PASS"][0] + sum(row[0] for name, row in counts.items() if name != "PASS")
        assert min(*astuple(yields.outcomes), *yields.passes_by_failures) >= 0
        assert yields.passes_by_failures.sum() == yields.outcomes.passed_untouched
