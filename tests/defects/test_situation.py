from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import qcanalysis
from qcanalysis.changes.trend import find_trend
from qcanalysis.defects import wording
from qcanalysis.defects.key_figures import key_figures
from qcanalysis.defects.situation import classify
from qcanalysis.problems.problem import Problem
from tests.defects.lines import exact, plant, simulate, sloped, stepped

LINE_C = Problem(
    where=(("line", ("C",)),), mode=None, start=40, stop=60, inspected=1000, defective=180, usual=0.04, open=True
)


def situation_of(*stages, problems=()):
    return classify(find_trend(exact(stepped(*stages), 2000)), problems)


@pytest.mark.parametrize(
    ("stages", "kind", "verdict", "phrase"),
    [
        ([(5, 0.03)], "too_little_data", "too_little_data", "5 days, and it takes at least 8"),
        ([(3, 0.03), (2, 0.2)], "too_little_data", "too_little_data", "far worse than the first"),
        ([(60, 0.03)], "steady", "no_change", "about 3.0% for 60 days"),
        ([(100, 0.08), (280, 0.02), (20, 0.04)], "worse", "worse", "Defects rose from 2.0% to 4.0%"),
        ([(30, 0.1), (30, 0.03), (30, 0.1)], "worse", "worse", "Defects rose from 3.0% to 10.0% on 2 Mar"),
        ([(50, 0.03), (20, 0.08), (7, 0.028), (20, 0.07)], "worse", "worse", "again, to 7.0% from the usual 3.0%"),
        ([(30, 0.04), (20, 0.16), (30, 0.08)], "partly_back", "worse", "still above the 4.0%"),
        ([(30, 0.02), (30, 0.05), (20, 0.11), (20, 0.05)], "partly_back", "worse", "before they rose on 31 Jan"),
        ([(30, 0.02), (200, 0.05), (20, 0.11), (20, 0.05)], "back_to_normal", "back_to_normal", "came back to 5.0%"),
        ([(30, 0.08), (30, 0.03), (20, 0.06), (20, 0.03)], "back_to_normal", "back_to_normal", "came back to 3.0%"),
        ([(30, 0.03), (20, 0.08), (30, 0.015)], "better", "better", "Defects fell from 8.0% to 1.5%"),
        ([(60, 0.02), (270, 0.05)], "long_held", "worse", "has held at about 5.0% for 9 months"),
        ([(60, 0.02), (100, 0.05)], "worse", "worse", "Defects rose"),
    ],
)
def test_the_verdict_is_about_now(stages, kind, verdict, phrase):
    situation = situation_of(*stages)
    assert (situation.kind, situation.verdict) == (kind, verdict)
    assert phrase in wording.verdict(situation).text


def test_four_months_of_a_monthly_file_are_still_news():
    counts = replace(exact(stepped((12, 0.02), (6, 0.05)), 5000), period="month", slots=600 + np.arange(18))
    assert classify(find_trend(counts)).kind == "worse"


@pytest.mark.parametrize(
    ("stages", "problem", "kind", "tone"),
    [
        ([(60, 0.04)], LINE_C, "local_problem", "worse"),
        ([(20, 0.08), (40, 0.04)], LINE_C, "local_problem", "worse"),
        ([(40, 0.04), (20, 0.08)], LINE_C, "worse", "worse"),
        ([(60, 0.04)], replace(LINE_C, start=58, early=True), "early_alarm", "unsure"),
        ([(60, 0.04)], replace(LINE_C, start=0, standing=True), "steady", "neutral"),
        ([(40, 0.04), (20, 0.08), (20, 0.04)], replace(LINE_C, open=False), "back_to_normal", "neutral"),
    ],
)
def test_the_headline_names_the_top_problem_with_its_rates(stages, problem, kind, tone):
    situation = situation_of(*stages, problems=(problem,))
    verdict = wording.verdict(situation)
    assert (situation.kind, verdict.tone) == (kind, tone)
    assert all(part in verdict.text for part in ("C", "18.0%", "4.0%")), verdict.text


def test_the_period_only_draws():
    counts = exact(stepped((45, 0.03), (8, 0.09), (38, 0.03)), 400)
    table = pd.DataFrame({"date": counts.starts, "inspected": counts.inspected, "defective": counts.defective})
    day, week, month = (qcanalysis.analyze(table, period=p).to_dict()["defects"] for p in ("day", "week", "month"))
    for key in ("verdict", "situation", "headline", "problems", "recent"):
        assert day[key] == week[key] == month[key]
    assert (month["periods"], [change["position"] for change in month["changes"]]) == (4, [2, 2])


def test_a_shift_in_the_product_mix_is_called_that():
    hard = np.repeat([100, 700], 30)
    rates = stepped((60, 0.02))
    situation = plant("product", easy=simulate(rates, 800 - hard, 1), hard=simulate(rates * 6, hard, 2)).situation
    assert (situation.kind, situation.mix.name) == ("only_mix", "hard")
    assert "Only the mix moved: product “hard” went from 12.5% to 87.5%" in wording.verdict(situation).text


def test_a_kinder_mix_does_not_hide_that_every_product_got_worse():
    hard, worse = np.repeat([700, 150], 30), np.repeat([1, 1.5], 30)
    situation = plant("product", easy=exact(0.02 * worse, 1000 - hard), hard=exact(0.1 * worse, hard)).situation
    assert (situation.kind, situation.verdict, wording.tone(situation)) == ("worse_like_for_like", "worse", "worse")
    assert situation.mix.like_for_like == approx((0.054, 0.081), rel=0.03)  # at the mean share of 42.5% hard
    assert "better" not in str(key_figures(situation))


def test_a_real_rise_is_not_undone_or_excused_by_a_later_move_of_the_mix():
    worse = np.repeat([1, 2, 2], 30)
    for hard, kind in (([500, 500, 130], "worse_like_for_like"), ([500, 500, 900], "worse")):
        hard = np.repeat(hard, 30)
        assert (
            plant("product", easy=exact(0.02 * worse, 1000 - hard), hard=exact(0.1 * worse, hard)).situation.kind
            == kind
        )


def test_lots_that_follow_each_other_are_no_mix():
    counts = simulate(stepped((30, 0.04), (30, 0.1)), 500, 1)
    results = plant("lot", **{f"lot {at}": counts.take(slice(at, at + 10)) for at in range(0, 60, 10)})
    assert (results.situation.kind, results.situation.mix) == ("worse", None)


def test_a_new_product_with_many_defects_is_no_mix():
    new = simulate(stepped((60, 0.12)), 400, 2).take(slice(30, None))
    assert plant("product", old=simulate(stepped((60, 0.03)), 600, 1), new=new).situation.kind == "worse"


def test_bad_days_that_keep_coming_count_in_the_level():
    situation = situation_of((10, 0.03), *[(4, 0.03), (1, 0.25)] * 5, (4, 0.03))
    now = situation.trend.stages[-1]
    assert now.level.value == situation.trend.counts.take(slice(now.start, None)).pooled


def test_what_a_level_leaves_out_stands_beside_it():
    situation = situation_of((20, 0.03), (1, 0.5), (20, 0.03))
    now, _, total, _ = key_figures(situation)
    assert (now.value, now.detail.endswith("without 1 unusual day"), total.detail) == ("3.0%", True, "4.1% in all")
    assert wording.title(situation).endswith("about 3.0%, not counting 1 unusual day")


def told(**lines):
    return wording.verdict(plant(**{name: exact(rates, 1000) for name, rates in lines.items()}).situation)


def test_a_fresh_spike_is_told_beside_an_older_rise_and_takes_the_next_step():
    verdict = told(A=stepped((40, 0.02), (50, 0.05)), B=stepped((88, 0.02), (2, 0.4)), C=stepped((90, 0.02)))
    assert "The suspect for that is line A" in verdict.text
    assert "early alarm: line B at 40.0% in the last 2 days" in verdict.text
    assert verdict.next_step == "Find out now what happened to line B on 30 Mar."


def test_the_headline_names_a_short_spell_that_is_over():
    verdict = told(A=stepped((52, 0.02), (4, 0.3), (4, 0.02)), B=stepped((60, 0.02)))
    assert "line A, 22–25 Feb: 30.0% against 2.0% before" in verdict.text


def test_too_few_days_for_a_trend_are_enough_to_name_a_far_worse_line():
    verdict = told(A=stepped((6, 0.4)), B=stepped((6, 0.02)), C=stepped((6, 0.02)))
    assert verdict.text.startswith("Too little data") and "line A, all along: 40.0% against 2.0%" in verdict.text


def test_a_line_that_swings_wildly_is_not_passed_off_as_stable():
    wild, calm = (simulate(stepped((60, 0.1)), 5000, 1, spread) for spread in (0.9, 0.2))
    assert f"single days swing from {wild.rates.min():.1%} to" in wording.verdict(classify(find_trend(wild))).text
    assert "swing" not in wording.verdict(classify(find_trend(calm))).text


def test_a_drift_that_has_levelled_off_is_not_carried_on():
    rates = stepped(*sloped(0.02, 0.06, 80), (30, 0.06))
    ends = [find_trend(simulate(rates, 800, seed)).now.value for seed in range(12)]
    assert np.mean(ends) == approx(0.06, rel=0.03)


def test_a_problem_is_compared_with_the_level_just_before_it_and_the_verdict_is_worse():
    level = stepped((150, 0.08), (150, 0.02))
    lines = {name: exact(level, 2000) for name in "ABCDEFGHIJKLMNOPQRST"}
    results = plant(Z=exact(level * stepped((280, 1), (20, 2.2)), 500), **lines)
    problem = results.situation.problem
    assert (problem.start, problem.rate, problem.usual) == (280, 0.044, 0.02)
    assert (results.situation.kind, results.situation.verdict) == ("local_problem", "worse")


def test_a_line_that_was_stopped_is_not_said_to_have_recovered():
    lines = {name: exact(stepped((90, 0.02)), 1000) for name in "BCD"}
    results = plant(A=exact(stepped((70, 0.02), (10, 0.1)), 1000), **lines)
    assert "line A, 12–21 Mar (not run since)" in wording.verdict(results.situation).text
