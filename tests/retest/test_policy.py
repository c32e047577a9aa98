import numpy as np
import pytest
from scipy.stats import betabinom

from qcanalysis.present.section import Stamp
from qcanalysis.retest.models.policy import LimitEffect, Prices, effect_of, recommend
from qcanalysis.retest.sections.policy import policy_sections
from qcanalysis.retest.settings import RetestSettings
from tests.retest.builders import from_counts, from_histories


def mode_of(*counts):
    return from_counts(A=counts).modes[0]


def test_a_lower_limit_replays_the_tests_that_were_made():
    histories = [["leak"] * 4] * 10 + [["leak"] * 2] * 3 + [["leak", "leak", "PASS"]] * 5 + [["leak", "PASS"]] * 7
    (mode,) = from_histories(histories).modes
    assert [effect_of(mode, limit) for limit in (4, 3, 2, 1)] == [
        LimitEffect(0, 0),
        LimitEffect(10, 0),
        LimitEffect(25, 5),
        LimitEffect(50, 12),
    ]


def test_an_extra_attempt_is_forecast_from_the_last_one_not_from_the_average():
    forecast = effect_of(mode_of(1000, 340, 303, 300), 5)
    assert forecast.tests_saved == -300
    assert 3 <= -forecast.passes_lost <= 12  # a constant persistence would promise 128


@pytest.mark.parametrize(("passed", "stuck"), [(0, 0), (0, 1), (9, 0), (0, 500), (40, 7), (3000, 20_000), (9000, 300)])
def test_the_forecast_is_the_beta_binomial_point(passed, stuck):
    mode = from_counts(limit=2, A=(passed + stuck + 1, stuck)).modes[0]
    assert -effect_of(mode, 3).passes_lost == (betabinom.ppf(0.95, stuck, passed + 2, stuck + 1) if stuck else 0)


@pytest.mark.parametrize("seed", range(6))
def test_the_recommendation_never_loses_and_comes_near_the_best_limit_found_unit_by_unit(seed):
    rng = np.random.default_rng(seed)
    needed = np.where(rng.random(3000) < rng.uniform(0.2, 0.9), 99, 1 + rng.geometric(rng.uniform(0.4, 0.9), 3000))
    (mode,) = from_histories([["leak"] * min(n - 1, 5) + ["PASS"] * int(n <= 5) for n in needed]).modes
    for cost in (0.5, 3, 10, 40):
        worth = {limit: 100 * (needed <= limit).sum() - cost * needed.clip(max=limit).sum() for limit in range(1, 6)}
        chosen = recommend(mode, Prices(cost, 100)) or 5
        assert effect_of(mode, chosen).saving(Prices(cost, 100)) == pytest.approx(worth[chosen] - worth[5])
        assert worth[chosen] >= max(worth[5], max(worth.values()) - 0.01 * 100 * len(needed))


def test_retests_that_pay_are_left_alone():
    modes = from_histories([["crack"] * 2, ["crack", "PASS"], ["leak"] * 4, ["leak"] * 3 + ["PASS"]] * 30).modes
    assert {mode.name: recommend(mode, Prices(1, 1000)) for mode in modes} == {"crack": None, "leak": None}


def test_the_recommendation_follows_the_prices():
    mode = mode_of(1000, 340, 303, 300)
    assert [recommend(mode, Prices(cost, 100)) for cost in (0.1, 5, 30, 90)] == [None, 3, 2, 1]


def test_a_few_fruitless_retests_are_no_reason_to_scrap_sooner():
    assert recommend(mode_of(4, 4, 4, 4), Prices(1, 50)) is None
    assert recommend(mode_of(400, 400, 400, 400), Prices(1, 50)) == 1


def test_without_prices_the_retests_that_never_helped_are_still_pointed_out():
    results = from_counts(short=[40, 40], open=[20, 20], contact=[70, 2])
    verdict = policy_sections(results, Stamp(("summary.csv",)), RetestSettings())[0].verdict
    assert "Not retesting “short” and “open” would have saved 60 tests, which won back no unit" in verdict.text


def said(results, **chosen):
    return policy_sections(results, Stamp(("tests.csv",)), RetestSettings(**chosen))[0].verdict.text


def test_tests_beyond_the_limit_are_saved_too_and_those_after_a_repair_are_not():
    histories = [["leak"] * 3 + ["+leak", "+PASS"]] * 40 + [["leak"] * 7] * 3 + [["leak"] * 4 + ["PASS"]] * 2
    (mode,) = from_histories(histories).modes
    assert [effect_of(mode, limit) for limit in (3, 2)] == [LimitEffect(16, 2), LimitEffect(61, 2)]


def test_the_cost_of_escapes_can_outweigh_the_units_won_back():
    mode, prices = mode_of(1000, 500, 250), Prices(1, 100, escape=2000, faulty_share=0.1)
    assert (recommend(mode, Prices(1, 100)), recommend(mode, prices)) == (None, 1)
    assert effect_of(mode, 1).saving(prices) == pytest.approx(1500 + 75 * 2000 - 675 * 100)


def test_the_advice_names_every_limit_however_many_modes_there_are():
    counts = {f"A{n}": (900,) * 4 for n in range(5)} | {"B": (900, 400, 400, 400), "C": (900, 600, 300, 300)}
    text = said(from_counts(**counts), test_cost=1, unit_value=50)
    assert "only 1 attempt for “A0”, “A1” and 3 more; only 2 attempts for “B”; only 3 attempts for “C”" in text


@pytest.mark.parametrize(
    ("counts", "reason"),
    [((31, 31, 31), "62 tests, which won back no unit, but that is too few"), ((90, 40, 20), "a net loss of 1,960")],
)
def test_keeping_the_limit_comes_with_its_reason(counts, reason):
    assert reason in said(from_counts(leak=counts), test_cost=1, unit_value=100)


def test_a_limit_that_is_not_on_offer_is_not_tried():
    assert "Forecast" not in said(from_counts(leak=(90, 40, 20)), limit=6, limits=(("leak", 9),))
