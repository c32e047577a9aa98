"""Values that take turns on one line, so that they can be compared only with their own past: products and weekdays."""

import numpy as np
import pytest

from tests.problems.tables import draw, grid, told

LINE = grid(144)
DAY = LINE.day
LINE["product"] = np.array([*"ABC"])[DAY // 6 % 3]
A, B, LATE, MONDAY = LINE["product"] == "A", LINE["product"] == "B", DAY >= 100, DAY % 7 == 0

CASES = {
    "one product": (1 + (B & LATE), [("product B", "Open")]),
    "two products": (1 + ((A | B) & LATE), [("product A and B", "Open")]),
    "one was mended": (1 + 1.5 * (B & ~LATE), [("product B", "Over")]),
    "one all along": (1 + B, [("product B", "Standing")]),
    "all alike": (1 + LATE, [("", "Open")]),
    "a single run": (1 + 2 * DAY.between(60, 65), [("", "Over")]),
    "the latest run": (1 + 2 * (DAY >= 138), [("", "Open")]),
    "a Monday went bad": (1 + (MONDAY & (DAY >= 84)), [("Mondays", "Open")]),
    "a Monday was mended": (1 + (MONDAY & (DAY < 84)), [("Mondays", "Over")]),
}


@pytest.mark.parametrize("case", CASES)
def test_runs_of_six_days(case):
    factor, expected = CASES[case]
    assert told(draw(LINE, 0.03 * factor, 2000, scatter=0.1)) == expected


def test_a_product_that_rose_on_top_of_a_step_of_the_line():
    found = told(draw(LINE, 0.02 * (1 + (DAY >= 40)) * (1 + (B & LATE)), 2000, scatter=0.1))
    assert [each for each in found if each[0]] == [("product B", "Open")]


def test_a_weekday_is_not_blamed_for_the_product_that_runs_on_it():
    table = grid(140).assign(product=lambda table: np.where((table.day % 7 == 0) | (table.day % 11 == 0), "B", "A"))
    struck = (table["product"] == "B") & (table.day >= 84)
    assert told(draw(table, 0.03 * (1 + 1.5 * struck), 2000)) == [("product B", "Open")]


@pytest.mark.parametrize(("runs", "state"), [("ABCDABCDABCDABXCDXAB", "Open"), ("ABCDBCDBCDBCDBXCDXAB", "Standing")])
def test_a_hard_product_is_new_only_if_it_was_absent_for_longer_than_others_wait(runs, state):
    table = grid(120).assign(product=np.repeat([*runs], 6))
    assert ("product X", state) in told(draw(table, 0.03 * (1 + 3 * (table["product"] == "X")), 2000))


def test_runs_that_all_differ_blame_no_product():
    for seed in range(8):
        setups = np.random.default_rng(seed).lognormal(0, 0.25, len(LINE))[DAY // 6]
        assert not any(name for name, _ in told(draw(LINE, 0.03 * setups, 2000, seed)))
