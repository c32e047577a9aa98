import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.stats import binomtest

from qcanalysis.present.section import Stamp
from qcanalysis.retest.models.histories import Outcome
from qcanalysis.retest.models.lists import listed_histories
from qcanalysis.retest.models.operations import Throughput, follow_serials, yields_by_operation
from qcanalysis.retest.results import measure_retests
from qcanalysis.retest.sections.summary import answer_section
from tests.retest.builders import any_counts, any_histories, from_counts, from_histories, log_of, named, table_of


@pytest.mark.parametrize(
    ("counts", "label"),
    [
        ((200, 30, 5), "recovers"),
        ((200, 110, 80), "mixed"),
        ((200, 190, 185), "persistent"),
        ((4, 4, 4), "too_few"),
        ((30, 12, 6), "too_few"),
        ((70, 72, 71), "persistent"),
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
    found, exact = named(from_counts(A=(200, 110, 80)), "A").never_passed, binomtest(80, 200).proportion_ci()
    assert (found.value, found.low, found.high) == approx((0.4, exact.low, exact.high))


@pytest.mark.parametrize(
    ("passes", "label"), [(200, "recovers"), (195, "recovers"), (100, "unclear"), (0, "not_retested")]
)
def test_failures_followed_by_no_test_withhold_a_label_they_could_change(passes, label):
    results = from_counts(PASS=(900, passes), A=(200, 0), B=(30, 30))
    assert [named(results, name).label for name in "AB"] == [label, "persistent"]


def test_passes_on_retest_alone_give_no_yield():
    table = from_counts(PASS=(900, 60), A=(100, 40))
    assert (table.yields.first_pass.value, table.yields.final.value, table.yields.scrapped) == (0.9, 0.96, 40)
    assert from_counts(A=(100, 40)).yields is None


def test_a_unit_keeps_its_first_mode_and_a_code_keeps_its_counts():
    results = from_histories([["leak", "noise", "noise"]] * 25)
    leak, noise = results.modes
    assert (leak.label, leak.geometric.value, leak.counts.tolist()) == ("persistent", 1, [25, 0, 0])
    assert (noise.units, noise.counts.tolist(), noise.never_passed, noise.geometric) == (0, [0, 25, 25], None, None)


def test_pulled_units_never_passed_and_recent_ones_are_not_judged():
    finished = [["short"] * 4] * 10 + [["short"] * 2] * 10 + [["short", "PASS"]] * 5 + [["PASS"]] * 5
    mode = named(from_histories([*finished, ["short", "PASS"], ["short"]], closing=0), "short")
    assert (mode.units, mode.judged, mode.never) == (27, 25, 20)
    assert mode.outcomes[[Outcome.SCRAPPED, Outcome.LEFT, Outcome.OPEN, Outcome.RECOVERED]].tolist() == [10, 10, 1, 6]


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
    assert (results.modes[0].judged, results.yields.open, results.yields.left) == (11, 0, 1)


def test_a_filter_moves_neither_the_limit_nor_the_end_of_the_log():
    log = log_of(table_of([["short"] * 2] * 8 + [["short"] * 4] * 8))
    results = measure_retests(log, np.arange(len(log.starts) - 1) < 8, None)
    assert (results.max_attempts, results.yields.units, results.yields.left, results.modes[0].judged) == (4, 8, 8, 8)


def test_intervals_still_cover_when_losses_cluster_by_day():
    rng, covered = np.random.default_rng(3), []
    for _ in range(60):
        dead = (rng.random((20, 15)) < rng.beta(1.2, 1.8, (20, 1))).ravel()
        table = table_of([["leak", "leak" if lost else "PASS"] for lost in dead], closing=0)
        table["timestamp"] = pd.Timestamp("2026-05-04") + pd.to_timedelta(table.index // 30, "D")
        found = measure_retests(log_of(table), None, None).modes[0].never_passed
        covered.append(found.low <= 0.4 <= found.high)
    assert np.mean(covered) >= 0.92


def test_operations_are_judged_apart_and_together():
    first = table_of([["leak", "PASS"], ["PASS"], ["PASS"], ["PASS"]], closing=0).assign(operation="Seal")
    second = table_of([["hum", "hum"], ["hum", "PASS"], ["PASS"], ["PASS"]], closing=0).assign(operation="Run")
    histories = measure_retests(log_of(pd.concat([first, second])), None, None).histories
    found = [(each.name, each.units, each.first_pass, each.final) for each in yields_by_operation(histories)]
    assert found == [("Run", 4, 0.5, 0.75), ("Seal", 4, 0.75, 1)]
    assert follow_serials(histories) == Throughput(serials=4, right_first_time=2, good=3)


def test_a_false_failure_at_one_operation_is_not_merged_with_a_real_one_at_another():
    first = table_of([["contact", "PASS"]] * 60 + [["PASS"]] * 40, closing=100).assign(operation="ICT")
    second = table_of([["PASS"]] * 60 + [["contact", "contact"]] * 40, closing=100).assign(operation="FCT")
    section = answer_section(measure_retests(log_of(pd.concat([first, second])), None, None), Stamp(("log.csv",)))
    assert "“contact” usually clears at “ICT”, but keeps failing at “FCT”." in section.verdict.text
    assert [figure.value for figure in section.figures[:2]] == ["50.0%", "80.0%"]


@settings(max_examples=60)
@given(any_histories, st.none() | st.integers(1, 6))
def test_a_log_agrees_with_a_count_unit_by_unit(histories, limit):
    results = from_histories(histories, closing=0, limit=limit)
    yields, lists, limit = results.yields, listed_histories(results.histories), results.max_attempts
    runs = [tests[: tests.index("PASS") + 1] if "PASS" in tests else tests for tests in histories]
    assert yields.good == sum(tests[-1] == "PASS" for tests in histories)
    assert yields.retests == sum(len(run) - 1 for run in runs)
    assert yields.units == yields.good + yields.scrapped + yields.left + yields.open + yields.failed_after_passing
    assert lists["scrapped"].tolist() == [i for i, run in enumerate(runs) if run[-1] != "PASS" and len(run) >= limit]
    assert lists["beyond_limit"].tolist() == [i for i, run in enumerate(runs) if len(run) > limit]
    for mode in results.modes:
        retests = [result for run in runs if run[0] == mode.name for result in run[1:limit]]
        assert (mode.retests.total, mode.retests.failures) == (len(retests), len(retests) - retests.count("PASS"))


@settings(max_examples=60)
@given(any_counts)
def test_any_summary_gives_shares_between_none_and_all(counts):
    results = from_counts(**counts)
    for mode in json.loads(json.dumps(results.to_dict(), allow_nan=False))["modes"].values():
        for found in filter(None, (mode["never_passed"], mode["poisson"], mode["geometric"])):
            assert 0 <= found["low"] <= found["value"] <= found["high"] <= 1
    if yields := results.yields:
        assert yields.units == yields.good + yields.scrapped + yields.left
        assert min(yields.scrapped, yields.left, *yields.passes) >= 0
