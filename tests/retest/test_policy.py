from qcanalysis.retest.policy import Effect, effect_of, recommend
from tests.retest.builders import from_counts, from_histories


def mode_of(*counts):
    return from_counts(A=counts).modes[0]


def test_a_lower_limit_replays_the_tests_that_were_made():
    histories = [["leak"] * 4] * 10 + [["leak"] * 2] * 3 + [["leak", "leak", "PASS"]] * 5 + [["leak", "PASS"]] * 7
    (mode,) = from_histories(histories).modes
    assert [effect_of(mode, limit) for limit in (4, 3, 2, 1)] == [
        Effect(0, 0),
        Effect(10, 0),
        Effect(25, 5),
        Effect(50, 12),
    ]


def test_an_extra_attempt_is_forecast_from_the_last_one_not_from_the_average():
    forecast = effect_of(mode_of(1000, 340, 303, 300), 5)
    assert forecast.tests_saved == -300
    assert 3 <= -forecast.good_lost <= 12  # a constant persistence would promise 128


def test_the_recommendation_follows_the_prices():
    mode = mode_of(1000, 340, 303, 300)
    assert [recommend(mode, cost, unit_value=100) for cost in (0.1, 5, 30, 90)] == [4, 3, 2, 1]


def test_a_few_fruitless_retests_are_no_reason_to_scrap_sooner():
    assert recommend(mode_of(4, 4, 4, 4), test_cost=1, unit_value=50) == 4
    assert recommend(mode_of(400, 400, 400, 400), test_cost=1, unit_value=50) == 1
