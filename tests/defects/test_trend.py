import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from qcanalysis.changes.trend import find_trend
from qcanalysis.defects import wording
from qcanalysis.defects.plain_values import situation_to_dict
from qcanalysis.defects.situation import classify
from qcanalysis.samples.daily import GOLF_BALLS
from tests.defects.lines import counts_of, exact, simulate, stepped


def headline(trend):
    return wording.verdict(classify(trend)).text


STEADY_LINES = {
    "plain": {"rates": stepped((90, 0.05)), "inspected": 150},
    "five a day": {"rates": stepped((120, 0.1)), "inspected": 5},
    "a million a day, with scatter": {"rates": stepped((90, 0.03)), "inspected": 10**6, "spread": 0.1},
    "parts per million": {"rates": stepped((90, 1e-5)), "inspected": 200_000},
    "scatter that carries over": {"rates": stepped((150, 0.05)), "inspected": 1500, "spread": 0.25, "carry_over": 0.6},
    "three bad days running": {"rates": stepped((40, 0.04), (3, 0.15), (40, 0.04)), "inspected": 200},
}


@pytest.mark.parametrize("line", STEADY_LINES)
def test_a_steady_line_rarely_raises_an_alarm(line):
    assert sum(bool(find_trend(simulate(seed=seed, **STEADY_LINES[line])).changes) for seed in range(25)) <= 2


@pytest.mark.parametrize(
    ("stages", "inspected", "verdict"),
    [
        ([(30, 0.04), (30, 0.1)], 300, "worse"),
        ([(30, 0.9), (30, 0.8)], 300, "better"),
        ([(30, 1e-5), (30, 4e-5)], 10**6, "worse"),
        ([(30, 0.05), (30, 0.051)], 10**6, "worse"),
        ([(30, 0.04), (12, 0.12), (30, 0.04)], 300, "back_to_normal"),
        ([(30, 0.04), (20, 0.16), (30, 0.08)], 300, "worse"),
        ([(4, 0.02), (4, 0.3)], 300, "worse"),
        ([(40, 0.03), (4, 0.15)], 500, "worse"),
        ([(60, 0.01 * (1 + stage % 5)) for stage in range(24)], 10**6, "worse"),
    ],
)
def test_clear_changes_are_dated_and_sized(stages, inspected, verdict):
    trend = find_trend(simulate(stepped(*stages), inspected, seed=3))
    assert trend.verdict == verdict
    assert [change.index for change in trend.changes] == approx(np.cumsum([days for days, _ in stages])[:-1], abs=1)
    for stage, (_, rate) in zip(trend.stages, stages, strict=True):
        assert abs(stage.level.value - rate) < 4 * stage.level.variance**0.5


def test_ranges_cover_the_truth_under_scatter():
    trends = [find_trend(simulate(stepped((40, 0.04), (40, 0.07)), 1000, seed, spread=0.25)) for seed in range(80)]
    changes = [trend.changes[0] for trend in trends if len(trend.changes) == 1]
    assert len(changes) >= 72
    assert np.mean([change.earliest <= 40 <= change.latest for change in changes]) >= 0.87
    assert np.mean([change.after.low <= 0.072 <= change.after.high for change in changes]) >= 0.87


def test_golf_balls():
    assert headline(find_trend(counts_of(GOLF_BALLS))).startswith("Defects rose from 5.5% to 8.")


def test_bad_days_are_one_offs_and_stay_out_of_the_level():
    trend = find_trend(exact(stepped((20, 0.04), (1, 1.0), (20, 0.04), (1, 0.2)), 200))
    assert (trend.verdict, trend.one_off, trend.stages[0].level.value) == ("no_change", (20, 41), approx(0.04))
    assert "about 4.0% for 42 days, not counting 2 unusual days (21 Jan and 11 Feb)" in headline(trend)


def test_a_few_slightly_high_days_at_the_end_are_a_hint():
    trend = find_trend(exact(stepped((40, 0.04), (4, 0.053)), 1000))
    assert "possibly been higher (5.3%) since 10 Feb; too early" in headline(trend)


@pytest.mark.parametrize("period", ["week", "month"])
def test_three_bad_weeks_or_months_are_a_change(period):
    counts = replace(exact(stepped((4, 0.03), (3, 0.09), (5, 0.03)), 10_000), period=period, slots=600 + np.arange(12))
    assert [change.index for change in find_trend(counts).changes] == [4, 7]


def test_a_stage_that_is_bad_every_other_day_has_the_rate_of_all_its_days():
    trend = find_trend(exact(stepped((50, 0.03), *[(1, 0.2), (1, 0.03)] * 4, (2, 0.2)), 400))
    now = trend.stages[-1]
    assert now.level.value <= trend.counts.take(slice(now.start, None)).pooled + 1e-9


def test_a_close_neighbour_does_not_narrow_a_date_range():
    # Periods 20 and 25 lie between the levels, so either could belong to the episode.
    trend = find_trend(exact(stepped((20, 0.04), (1, 0.06), (4, 0.1), (1, 0.06), (20, 0.04)), 400))
    assert [(change.earliest, change.latest) for change in trend.changes] == [(20, 21), (25, 26)]


def test_a_slope_is_told_as_a_drift():
    trend = find_trend(simulate(np.linspace(0.03, 0.09, 120), 2000, seed=0))
    (change,) = trend.changes
    assert change.gradual
    assert [change.before.value, change.after.value] == approx([0.03, 0.09], abs=0.005)
    assert "drifted up" in headline(trend)


def test_the_rise_said_to_be_visible_is_usually_found():
    visible = find_trend(exact(stepped((60, 0.05)), 200)).smallest_visible_rise()
    found = [find_trend(simulate(stepped((30, 0.05), (30, visible)), 200, seed)).verdict for seed in range(60)]
    assert 0.65 <= found.count("worse") / 60 <= 0.95


def test_one_outsize_sample_widens_the_range_and_leaves_the_rate_a_plain_ratio():
    inspected = np.where(np.arange(60) == 10, 10**6, 1000)
    counts = simulate(np.where(np.arange(60) == 10, 0.07, 0.05), inspected, seed=1, spread=0.2)
    level = find_trend(counts).stages[0].level.estimate
    assert level.value == counts.defective.sum() / counts.inspected.sum()
    assert level.low < 0.05


samples = st.integers(1, 10**9) | st.integers(1, 50)
periods = st.tuples(samples, st.sampled_from([0, 0.01, 0.5, 1]) | st.floats(0, 1), st.integers(1, 12))


@settings(max_examples=150, deadline=None)
@given(st.lists(periods, min_size=1, max_size=12), st.sampled_from(["units", "defects"]))
def test_any_counts_give_a_consistent_answer(runs, counted):
    inspected, rates = (np.repeat([run[part] for run in runs], [run[2] for run in runs]) for part in (0, 1))
    with np.errstate(divide="raise", invalid="raise", over="raise"):
        counts = replace(exact(rates * (1 if counted == "units" else 40), inspected), counted=counted)
        answer = json.loads(json.dumps(situation_to_dict(classify(find_trend(counts)), counts), allow_nan=False))
    positions = [change["position"] for change in answer["changes"]]
    assert positions == sorted(set(positions))
    assert bool(positions) == (answer["verdict"] in {"worse", "better", "back_to_normal"})
    for change in answer["changes"]:
        assert 1 <= change["earliest"] <= change["position"] <= change["latest"] <= len(rates)
        assert 0.5 < change["probability"] <= 1
        assert (
            0
            <= change["after"]["low"]
            <= change["after"]["value"]
            <= change["after"]["high"]
            <= counts.sampling.ceiling
        )


@settings(max_examples=20, deadline=None)
@given(st.integers(0, 10**6))
def test_counting_good_units_as_bad_mirrors_the_posterior(seed):
    counts = simulate(stepped((20, 0.1), (20, 0.15)), 100, seed)
    mirrored = counts_of(counts.inspected - counts.defective, counts.inspected)
    assert find_trend(mirrored).posterior.fall == approx(find_trend(counts).posterior.rise, abs=0.01)


def test_a_large_spike_does_not_make_a_clearly_higher_level_count_as_normal():
    assert find_trend(exact(stepped((40, 0.03), (10, 0.2), (40, 0.04)), 10_000)).verdict == "worse"


@pytest.mark.parametrize(
    "rates", [np.linspace(0.03, 0.06, 200), np.geomspace(0.02, 0.08, 150), np.linspace(0, 0.04, 200).clip(0.02) + 0.01]
)
def test_the_range_at_the_end_of_a_drift_covers_the_truth_whatever_its_shape(rates):
    ends = [find_trend(simulate(rates, 3000, seed)).now.estimate for seed in range(30)]
    assert sum(end.low <= rates[-1] <= end.high for end in ends) >= 26


def test_a_drift_over_fourteen_months_is_told_as_one():
    counts = replace(exact(np.linspace(0.02, 0.06, 14), 20_000), period="month", slots=600 + np.arange(14))
    (change,) = find_trend(counts).changes
    assert (change.gradual, change.before.value, change.after.value) == approx((True, 0.02, 0.06), abs=0.002)


def test_four_very_bad_days_are_never_padded_with_a_good_one():
    for seed in range(20):
        trend = find_trend(simulate(stepped((50, 0.02), (4, 0.16), (20, 0.02)), 1000, seed))
        assert [change.index for change in trend.changes] in ([], [50, 54])
