import numpy as np
import pandas as pd
import pytest

from qcanalysis.reading.errors import InputError
from qcanalysis.retest import wording
from qcanalysis.retest.models.lists import listed_histories
from qcanalysis.retest.results import measure_retests
from tests.retest.builders import from_counts, from_histories, from_table, log_of, named, table_of

PULLED = [["short"] * 2] * 70 + [["short"] * 3] * 21 + [["short"] * 4] * 9
BREACHED = [["short"] * 3] * 85 + [["short"] * tests for tests in (4, 5, 6, 7, 7)] * 3


@pytest.mark.parametrize(
    ("histories", "limit"),
    [
        ([["short"] * 3] * 30, 3),
        ([["short"] * 2] * 8 + [["short"] * 300], 2),
        ([["short"] * 5] * 20 + [["short"] * 200] * 3, 5),
        ([["short"] * 20] * 10, 20),
        (PULLED, 4),
        (BREACHED, 3),
        ([["short"] * 3] * 60 + [["short"] * 7] * 40, 3),
        ([["short"] * 3 + ["+short", "+PASS"]] * 30, 3),
        ([["crack"]] * 900 + [["leak"] * 3] * 20, 3),
        ([["crack"] * 2] * 900 + [["leak"] * 5] * 20, 5),
        ([["crack"] * 2] * 900 + [["leak"] * 5] * 2, 2),
        ([["leak", "PASS"]] * 30, 4),
        ([["leak"] * 5 + ["PASS"]] * 30, 6),
        ([["leak"] * 300], 4),
        ([["crack"]] * 30, 1),
        ([], 4),
    ],
)
def test_the_limit_of_a_log_is_where_retesting_stops(histories, limit):
    assert from_histories(histories).max_attempts == limit


@pytest.mark.parametrize(
    ("counts", "limit"),
    [
        ({"A": (90, 45, 20)}, 3),
        ({"A": (90, 45, 0, 0)}, 4),
        ({"A": (900, 40, 2, 1)}, 4),
        ({"A": (160, 80, 40, 20, 10, 5, 2)}, 7),
        ({"A": (60, 58, 57, *[1] * 40)}, 3),
        ({"A": (60, 30, 15, 8, *[1] * 40)}, 4),
        ({"A": (100, 95, 92, 14, 12, 11, 10)}, 3),
        ({"A": (60, 58, 1, 1), "PASS": (500, 2)}, 2),
        ({"A": (60, 0, 0), "PASS": (500, 60, 0)}, 3),
    ],
)
def test_the_limit_of_a_summary_is_its_highest_rank_but_for_stragglers(counts, limit):
    assert from_counts(**counts).max_attempts == limit


def test_a_pass_beyond_a_limit_set_by_the_user_is_good_but_no_recovery():
    results = from_histories([["leak", "leak", "PASS"]] * 30, limit=2)
    assert (results.max_attempts, results.inferred_attempts) == (2, 4)
    assert (
        named(results, "leak").not_cleared.value,
        results.yields.outcomes.passed_untouched,
        results.yields.good,
    ) == (
        1,
        30,
        50,
    )


@pytest.mark.parametrize("limit", [2, 3, 5])
def test_no_limit_changes_what_a_summary_lost(limit):
    results = from_counts(limit, PASS=(900, 10, 5), leak=(100, 90, 85))
    assert (results.max_attempts, results.modes[0].outcomes.lost, results.yields.outcomes.lost) == (
        min(limit, 3),
        85,
        85,
    )


@pytest.mark.parametrize("limit", [0, -1, 101])
def test_an_impossible_limit_is_refused(limit):
    with pytest.raises(InputError, match="attempt limit"):
        from_counts(limit, A=(4, 2))


def held_to(limit, units=30):
    """Dead units that use every attempt, between false failures that pass at the last."""
    return [["leak"] * limit, ["pin"] * (limit - 1) + ["PASS"]] * units


def day_by_day(*days):
    table = pd.concat(table_of(histories, closing=0).assign(day=day) for day, histories in enumerate(days))
    day = table.pop("day")
    return table.assign(serial=table.serial + day.astype(str), timestamp=table.timestamp + pd.to_timedelta(day, "D"))


@pytest.mark.parametrize(("old", "new"), [(4, 2), (2, 4), (3, 4)])
def test_a_limit_that_was_changed_makes_no_breaches_and_no_early_leavers(old, new):
    results = from_table(day_by_day(*[held_to(old)] * 5, *[held_to(new)] * 2))
    assert f"{old} attempts before 9 May and {new} attempts since 9 May" in wording.differing_limits(results)[0]
    assert (results.outcomes.cleared, results.outcomes.scrapped) == (210, 210)
    assert not len(listed_histories(results.histories)["beyond_limit"])


def test_each_operation_has_its_own_limit_and_its_own_breaches():
    table = pd.concat(
        table_of(histories).assign(operation=name)
        for name, histories in {
            "ICT": held_to(5),
            "FCT": [*held_to(2), ["leak"] * 4],
            "Pack": [["leak"] * 3] * 4,
        }.items()
    )
    log = log_of(table)
    results = measure_retests(log, None, None)
    assert {rule.operation: rule.limit for rule in results.differing_rules} == {None: 5, "ICT": 5, "FCT": 2}
    assert "and 5 attempts elsewhere." in wording.differing_limits(results)[0]
    assert (results.outcomes.left, len(listed_histories(results.histories)["beyond_limit"])) == (4, 1)
    at_fct = log.attributes["operation"].codes[log.starts[:-1]] == log.attributes["operation"].names.index("FCT")
    assert measure_retests(log, at_fct, None).max_attempts == 2
    assert not measure_retests(log, None, 3).differing_rules


def test_a_burst_of_a_mode_that_stops_sooner_is_no_change_of_limit():
    usual = [*held_to(4, units=10), ["crack"] * 2]
    assert not from_table(day_by_day(*[usual] * 6, [*held_to(4, units=2), *[["crack"] * 2] * 200])).differing_rules


def test_dead_units_that_are_pulled_at_random_are_no_change_of_limit():
    for seed in range(20):
        tests = np.minimum(1 + np.random.default_rng(seed).geometric(0.75, (10, 20)), 4)
        assert not from_table(day_by_day(*([["leak"] * n for n in day] for day in tests))).differing_rules
