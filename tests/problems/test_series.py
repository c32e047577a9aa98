import numpy as np
import pytest
from pytest import approx
from scipy.signal import lfilter

from qcanalysis.changes.trend import find_trend
from qcanalysis.problems.search import LINE_ALARM, find_problems
from qcanalysis.problems.series import early_alarm
from tests.problems.tables import draw, find, grid, inspections_of, told


def series(*stages, units=2000, seed=1, scatter=0.0):
    rates = np.concatenate([np.full(days, rate) for days, rate in stages])
    return draw(grid(len(rates)), rates, units, seed, scatter)


def test_a_rise_of_the_whole_line_has_the_figures_of_its_change():
    inspections = inspections_of(series((50, 0.08), (60, 0.02), (20, 0.04)))
    trend = find_trend(inspections.counts)
    (problem,), change = find_problems(inspections, trend), trend.changes[-1]
    assert (trend.verdict, problem.open, problem.start) == ("worse", True, change.index)
    assert [problem.usual, problem.rate] == approx([change.before.value, change.after.value])


def test_a_rise_that_was_undone_is_over():
    (problem,) = find(series((30, 0.03), (15, 0.08), (20, 0.03)))
    assert (problem.open, str(problem.since), str(problem.until)) == (False, "2026-02-04", "2026-02-18")


def test_a_rise_that_has_held_for_months_is_standing():
    assert told(series((40, 0.03), (200, 0.06))) == [("", "Standing")]


def test_an_alarm_that_lapses_leaves_no_trace():
    table = series((60, 0.03), (1, 0.08), (10, 0.03))
    assert [told(table[:days]) for days in (60, 61, 62, 71)] == [[], [("", "Early alarm")], [], []]


def test_an_alarm_lapses_soon_after_two_bad_days():
    assert told(series((60, 0.03), (2, 0.07), (2, 0.03))) in ([], [("", "Over")])


def test_a_jump_on_top_of_a_rise_is_an_alarm_of_its_own():
    assert told(series((40, 0.02), (30, 0.04), (1, 0.1))) == [("", "Open"), ("", "Early alarm")]


def test_a_huge_sample_raises_no_alarm_over_a_trifle():
    assert told(series((60, 0.03), (1, 0.032), units=10**7)) == []


@pytest.mark.parametrize("days", range(92, 99))
def test_a_bad_monday_is_a_pattern_on_every_morning(days):
    table = grid(days)
    assert told(draw(table, 0.03 * (1 + (table.day % 7 == 0)), 2000)) == [("Mondays", "Standing")]


def test_one_wild_monday_is_no_pattern():
    assert told(series((28, 0.03), (1, 0.3), (20, 0.03))) == []


def test_a_monday_that_is_bad_even_for_a_monday():
    table = grid(92)
    rates = 0.03 * (1 + (table.day % 7 == 0)) * (1 + (table.day == 91))
    assert told(draw(table, rates, 2000)) == [("", "Early alarm"), ("Mondays", "Standing")]


@pytest.mark.parametrize(("scatter", "carry_over", "most"), [(0, 0, 1), (0.2, 0, 2), (0.15, 0.5, 4)])
def test_few_mornings_on_a_steady_line_have_an_alarm(scatter, carry_over, most):
    alarms = 0
    for seed in range(60):
        wobble = lfilter([1], [1, -carry_over], np.random.default_rng([seed, 1]).normal(0, scatter, 70))
        trend = find_trend(inspections_of(draw(grid(70), 0.04 * np.exp(wobble), 1500, seed)).counts)
        alarms += early_alarm(trend, None, np.ones(70), LINE_ALARM) is not None
    assert alarms <= most


def test_a_doubling_shows_within_two_days():
    tables = (series((60, 0.04), (2, 0.08), units=1000, seed=seed, scatter=0.1) for seed in range(20))
    assert sum(bool(find(table)) for table in tables) >= 18
