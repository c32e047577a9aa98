import pytest

from qcanalysis.reading.errors import InputError
from tests.retest.builders import from_counts, from_histories, named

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
    assert (named(results, "leak").not_cleared.value, results.yields.passed_untouched, results.yields.good) == (
        1,
        30,
        50,
    )


@pytest.mark.parametrize("limit", [2, 3, 5])
def test_no_limit_changes_what_a_summary_lost(limit):
    results = from_counts(limit, PASS=(900, 10, 5), leak=(100, 90, 85))
    assert (results.max_attempts, results.modes[0].lost, results.yields.lost) == (min(limit, 3), 85, 85)


@pytest.mark.parametrize("limit", [0, -1, 101])
def test_an_impossible_limit_is_refused(limit):
    with pytest.raises(InputError, match="attempt limit"):
        from_counts(limit, A=(4, 2))
