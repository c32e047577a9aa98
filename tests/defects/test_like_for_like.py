"""Lines whose mix of products moves the total."""

from datetime import date

import numpy as np
import pytest
from pytest import approx

from qcanalysis.defects import wording
from qcanalysis.defects.sections.fix import fix_section
from qcanalysis.defects.settings import Fix
from qcanalysis.present.section import Stamp
from tests.defects.lines import exact, plant, simulate, stepped

RATES = {"A": 0.015, "B": 0.04, "C": 0.1}


def taking_turns(turns, days_each, factor=1.0, seed=0):
    """One product runs at a time. `factor` multiplies every product's rate, day by day."""
    running = np.repeat(list(turns), days_each)
    counts = simulate(np.array([RATES[name] for name in running]) * factor, 2000, seed)
    return plant("product", **{name: counts.take(running == name) for name in sorted(set(turns))})


def daily_turns(seed):
    return "".join(np.random.default_rng(seed).choice(list(RATES), 90))


@pytest.mark.parametrize("turns", ["ABACBACABCAB", "ABACBACABCABC", "CABCBACBACA", "BBCCCAAAACBB", "BCCBBABAAACC"])
def test_a_change_of_product_is_only_the_mix(turns):
    results = taking_turns(turns, 8)
    assert not results.situation.is_worse
    assert results.situation.mix.heading == "product"
    assert not [problem for problem in results.problems if not problem.where]


def test_a_rise_with_no_product_in_common_to_its_two_sides_may_be_only_the_mix():
    situation = taking_turns("ACAAACBBBCCB", 8).situation
    assert wording.verdict(situation).text.endswith(
        "may be only the mix: product “B” went from 0% to 100% of the units."
    )


def test_a_product_that_has_never_run_before_is_not_the_mix():
    assert taking_turns("ABABABABABC", 8).situation.is_worse


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("factor", "kind"), [(1, "steady"), (1.6, "worse"), (0.5, "better")])
def test_a_change_in_every_product_shows_through_a_daily_change_of_product(factor, kind, seed):
    results = taking_turns(daily_turns(seed), 1, stepped((55, 1), (35, factor)), seed)
    assert results.situation.kind == kind
    for change in results.trend.changes:
        assert change.index == approx(55, abs=2)
        assert change.after.value == approx(results.trend.counts.take(slice(change.index, None)).pooled)


def test_the_fix_check_sees_the_fall_that_the_headline_dates():
    results = taking_turns(daily_turns(0), 1, stepped((55, 1), (35, 0.6)))
    assert fix_section(results, Stamp(()), Fix(date(2026, 2, 25))).verdict.text.startswith("Better since the fix")


def test_a_small_difference_between_runs_is_no_change():
    assert taking_turns(daily_turns(0), 1, stepped((45, 1), (45, 1.13))).situation.kind != "worse"


@pytest.mark.parametrize("seed", range(4))
def test_a_rise_in_every_product_is_found_where_a_kinder_mix_keeps_the_total_flat(seed):
    worse, hard = stepped((50, 1), (30, 1.9)), stepped((50, 1200), (30, 500))
    results = plant("part", easy=simulate(0.01 * worse, 2000 - hard, seed), hard=simulate(0.08 * worse, hard, seed + 9))
    situation = results.situation
    assert (situation.kind, situation.change.index) == ("worse_like_for_like", 50)
    assert np.divide(*situation.mix.like_for_like[::-1]) == approx(1.9, rel=0.1)
    assert "The total stayed at about 5." in wording.verdict(situation).text


def test_a_last_day_with_only_its_worst_shift_so_far_is_not_unusual():
    early, late = exact(np.full(60, 0.06), 1000), exact(np.full(59, 0.015), 2000)
    results = plant("shift", early=early, late=late)
    assert (results.situation.kind, results.trend.one_off) == ("steady", ())


def slices(results):
    return [(problem.where, problem.start) for problem in results.problems if problem.where and not problem.standing]


def test_a_product_that_takes_turns_is_compared_with_its_own_past():
    turns = "ABCBACABCACBACBCABAB"
    struck = (np.repeat(list(turns), 5) == "B") & (np.arange(100) >= 60)
    results = taking_turns(turns, 5, 1 + 1.2 * struck)
    assert slices(results) == [((("product", ("B",)),), 70)]
    assert results.situation.is_worse
    assert (results.problems[0].rate, results.problems[0].usual) == approx((0.088, 0.04), rel=0.06)


def test_one_product_is_not_blamed_for_a_rise_in_all_of_them():
    results = taking_turns("ABCBACABCACBACBCABAB", 5, stepped((65, 1), (35, 1.9)))
    assert (results.situation.is_worse, slices(results)) == (True, [])


def test_a_product_whose_first_turn_comes_late_is_not_new():
    assert slices(taking_turns("ABABABCABABACBABCABC", 5)) == []


def test_mondays_that_went_bad_lately_are_dated():
    monday = np.arange(140) % 7 == 4
    results = plant(A=simulate(0.03 * (1 + 2 * (monday & (np.arange(140) > 90))), 1000, 0))
    assert slices(results) == [((("weekday", ("Monday",)),), 95)]


def test_mondays_that_were_mended_are_over():
    monday = np.arange(140) % 7 == 4
    (problem,) = plant(A=simulate(0.03 * (1 + 1.5 * (monday & (np.arange(140) < 90))), 3000, 0)).problems
    assert (problem.standing, problem.open, problem.stop) == (False, False, 89)


def test_a_run_that_is_a_little_worse_than_the_products_others_is_still_the_mix():
    assert taking_turns("ABACBACABCABC", 8, stepped((96, 1), (8, 1.15))).situation.kind == "only_mix"


def test_products_that_run_side_by_side_keep_the_totals_own_steps():
    worse, hard = stepped((30, 1), (60, 1.6)), stepped((60, 1000), (30, 1600))
    results = plant("part", easy=exact(0.01 * worse, 2000 - hard), hard=exact(0.08 * worse, hard))
    assert [change.index for change in results.trend.changes] == [30, 60]
