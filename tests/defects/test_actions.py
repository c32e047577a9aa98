import numpy as np
import pytest
from pytest import approx

from qcanalysis.changes.trend import find_trend
from qcanalysis.defects.models.cost import extra_defects, other_losses
from qcanalysis.defects.models.fix import check_fix
from qcanalysis.defects.models.power import Scenario, measure_power
from qcanalysis.defects.sections.fix import fix_section
from qcanalysis.present.section import Stamp
from tests.defects.lines import exact, plant, simulate, stepped


def after_fix(days, rate, inspected=400):
    return check_fix(find_trend(exact(stepped((40, 0.04), (20, 0.1), (days, rate)), inspected)), 60)


@pytest.mark.parametrize(
    ("days", "rate", "outcome"),
    [
        (20, 0.04, "back"),
        (20, 0.07, "not_back"),
        (20, 0.1, "no_better"),
        (20, 0.2, "no_better"),
        (2, 0.04, "too_early"),
        (0, 0.04, "too_early"),
    ],
)
def test_outcomes_of_a_fix(days, rate, outcome):
    check = after_fix(days, rate)
    assert check.outcome == outcome
    assert [check.baseline.value, check.bad.value] == approx([0.04, 0.1], abs=0.003)


def test_the_wait_is_long_enough():
    early = after_fix(1, 0.04, inspected=50)
    assert early.outcome == "too_early"
    assert after_fix(1 + early.more_periods, 0.04, inspected=50).outcome == "back"


def test_a_fix_with_no_earlier_level():
    assert check_fix(find_trend(exact(stepped((30, 0.2), (20, 0.1)), 100)), 30).outcome == "better"


def test_a_relapse_ends_the_time_that_a_fix_is_judged_on():
    check = check_fix(find_trend(exact(stepped((30, 0.04), (20, 0.1), (20, 0.04), (20, 0.1)), 400)), 50)
    assert (check.outcome, check.since.stop) == ("back", 70)


def test_a_useless_fix_after_the_worst_days_is_rarely_praised():
    praised = 0
    for seed in range(40):
        counts = simulate(stepped((80, 0.05)), 200, seed)
        worst = 10 + int(sum(counts.defective[10 + lag : 60 + lag] for lag in range(3)).argmax())
        praised += check_fix(find_trend(counts), worst + 3).outcome in {"back", "better", "not_back"}
    assert praised <= 3


def test_extra_defects_use_the_volume_and_stop_at_the_return():
    extra = extra_defects(find_trend(exact(stepped((30, 0.04), (20, 0.1), (20, 0.04)), 400)), 10_000)
    assert (extra.start, extra.stop, extra.units.value) == (30, 50, approx(0.06 * 20 * 10_000))


def test_the_range_of_extra_defects_covers_the_truth():
    extras = [
        extra_defects(find_trend(simulate(stepped((40, 0.04), (30, 0.08)), 300, seed)), 1000) for seed in range(40)
    ]
    assert sum(extra.units.low <= 0.04 * 30 * 1000 <= extra.units.high for extra in extras) >= 35


def test_a_larger_sample_finds_a_change_sooner_and_more_often():
    small, large = (measure_power(Scenario(0.04, 0.06, 21, 28, size)) for size in (30, 2000))
    assert small.found[-1] < 0.3
    assert large.wait_for(0.8) <= 5


@pytest.mark.parametrize(
    ("stages", "extra"),
    [
        ([(30, 0.03), (10, 0.08), (100, 0.02)], -100 * 100),
        ([(30, 0.03), (10, 0.01), (100, 0.06)], 100 * 300),
        ([(30, 0.03), (10, 0.08), (30, 0.04), (50, 0.02)], -50 * 100),
    ],
)
def test_a_passing_spell_is_never_the_baseline_for_cost(stages, extra):
    assert extra_defects(find_trend(exact(stepped(*stages), 10_000)), 10_000).units.value == pytest.approx(extra)


def said_of_fix(stages, day, inspected=400):
    return fix_section(plant(A=exact(stepped(*stages), inspected)), Stamp(("line.csv",)), day + 1).verdict


EPISODE = ((40, 0.03), (20, 0.08), (30, 0.03))


@pytest.mark.parametrize(
    ("stages", "day", "tone", "phrases"),
    [
        (EPISODE, 55, "better", ["Back to the old level since the fix: from 8.0% to 3.0%", "The fall came later"]),
        (EPISODE, 72, "neutral", ["Already down before the fix"]),
        ([(40, 0.03), (20, 0.05), (20, 0.1)], 60, "worse", ["Worse since the fix: 10.0% against 5.0%"]),
        ([(30, 0.03), (20, 0.1), (20, 0.06), (30, 0.03)], 70, "better", ["Back to the old level", "it was 3.0%"]),
        ([(30, 0.03), (1, 0.25), (30, 0.03)], 31, "neutral", ["no lasting rise", "leave out one unusual day"]),
        ([*EPISODE[:2], *[(3, 0.03), (1, 0.25)] * 5, (1, 0.03)], 60, "worse", ["No better since the fix"]),
        ([*EPISODE, (2, 0.25)], 60, "unsure", ["jumped to 25.0% in the last 2 days"]),
    ],
)
def test_a_fix_gets_neither_credit_nor_blame_that_is_not_its_own(stages, day, tone, phrases):
    verdict = said_of_fix(stages, day)
    assert verdict.tone == tone
    assert all(phrase in verdict.text for phrase in phrases), verdict.text


@pytest.mark.parametrize(
    ("stages", "main", "others"),
    [
        ([(30, 0.03), (15, 0.09), (30, 0.03), (20, 0.06)], 6000, [9000]),
        ([(30, 0.08), (30, 0.03), (20, 0.055)], -20_000, [5000]),
        ([(30, 0.03), (20, 0.06), (20, 0.1)], 20_000, []),
    ],
)
def test_every_rise_is_costed_once(stages, main, others):
    trend = find_trend(exact(stepped(*stages), 10_000))
    extra = extra_defects(trend, 10_000)
    assert extra.units.value == approx(main)
    assert [loss.units.value for loss in other_losses(trend, 10_000, extra)] == approx(others)


def sloped(first, last, days):
    return [(1, rate) for rate in np.linspace(first, last, days)]


@pytest.mark.parametrize(
    ("stages", "day", "phrase"),
    [
        ([(30, 0.02), (30, 0.06), *sloped(0.06, 0.02, 30), (10, 0.02)], 60, "Back to the old level"),
        ([(20, 0.02), *sloped(0.02, 0.08, 50), (20, 0.08)], 70, "No better since the fix"),
        ([(40, 0.02), (15, 0.08), (30, 0.02)], 40, "But first it rose to 8.0%"),
        ([(60, 0.02), (4, 0.1), (20, 0.02)], 64, "from 10.0% to 2.0%"),
        ([(30, 0.06), (30, 0.02), (20, 0.08), (20, 0.05), (20, 0.02)], 100, "Before the rise it was 2.0%"),
    ],
)
def test_a_fix_is_judged_on_the_rate_just_before_it_and_where_it_settled(stages, day, phrase):
    assert phrase in said_of_fix(stages, day, 2000).text


def test_a_kinder_mix_is_not_a_fix():
    hard = np.repeat([700, 150], 30)
    results = plant("product", easy=exact(stepped((60, 0.02)), 1000 - hard), hard=exact(stepped((60, 0.1)), hard))
    verdict = fix_section(results, Stamp(("line.csv",)), 31).verdict
    assert verdict.tone == "unsure"
    assert "Only the mix moved" in verdict.text


def test_the_cost_counts_unusual_days_as_they_were():
    counts = exact(stepped((30, 0.02), (15, 0.05), (1, 0.4), (14, 0.05)), 1000)
    assert extra_defects(find_trend(counts), counts.inspected).units.value == approx(29 * 30 + 380)


def test_a_rise_that_drifts_back_and_beyond_costs_only_while_it_is_above_the_old_rate():
    rates = stepped((30, 0.05), (15, 0.07), *sloped(0.07, 0.005, 50))
    trend = find_trend(exact(rates, 5000))
    saving = extra_defects(trend, 5000)
    (loss,) = other_losses(trend, 5000, saving)
    gap = (rates - 0.05) * 5000
    assert [loss.units.value, saving.units.value] == approx([gap[gap > 0].sum(), gap[gap < 0].sum()], rel=0.1)
    assert loss.per_period is None
