"""Headlines that would be true of one change, and mislead without what lies around it."""

from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import qcanalysis
from qcanalysis.analysis import analyze_defects, analyze_groups
from qcanalysis.changes.trend import find_trend
from qcanalysis.defects import wording
from qcanalysis.defects.key_figures import key_figures
from qcanalysis.defects.models.control import stage_limits
from qcanalysis.defects.sections.cost import cost_section
from qcanalysis.defects.sections.fix import fix_section
from qcanalysis.defects.sections.groups import groups_section
from qcanalysis.defects.sections.types import pareto_section
from qcanalysis.defects.sections.verdict import verdict_section
from qcanalysis.defects.settings import DailySettings, Fix, Volume
from qcanalysis.defects.situation import classify
from qcanalysis.defects.subjects import EVERYTHING
from qcanalysis.present.section import Stamp
from qcanalysis.selection import Selection
from tests.defects.lines import FIRST_DAY, exact, plant, simulate, sloped, stepped

STAMP = Stamp(("line.csv",))


def told(*stages, days=None):
    counts = exact(stepped(*stages), 1000)
    return wording.verdict(classify(find_trend(counts if days is None else replace(counts, slots=FIRST_DAY + days))))


def between(first, last, *stages):
    counts = exact(stepped(*stages), 1000)
    table = pd.DataFrame({"date": counts.starts, "inspected": counts.inspected, "defective": counts.defective})
    return analyze_defects(qcanalysis.analyze(table).records, Selection(start=first, end=last))


def test_a_rise_across_a_shutdown_is_not_dated_to_the_first_day_back():
    verdict = told((60, 0.03), (15, 0.07), days=np.r_[0:60, 90:105])
    assert verdict.text.startswith("Defects rose from 3.0% to 7.0% over the break before 1 Apr.")
    assert verdict.next_step.startswith("Check what changed over the break before 1 Apr")


def test_a_date_range_that_begins_after_a_shutdown_takes_it_in():
    verdict = told((60, 0.03), (1, 0.043), (15, 0.06), days=np.r_[0:60, 90:106])
    assert "(between 1 Mar and 2 Apr)" in verdict.text
    assert "around the break before 1 Apr" in verdict.next_step


def test_a_long_weekend_is_no_shutdown():
    assert told((60, 0.03), (15, 0.07), days=np.r_[0:60, 63:78]).text.startswith(
        "Defects rose from 3.0% to 7.0% on 5 Mar"
    )


def test_a_shutdown_does_not_turn_a_recent_rise_into_old_news():
    assert told((60, 0.03), (15, 0.07), days=np.r_[0:70, 210:215]).tone == "worse"


def test_the_second_of_two_rises_recalls_the_first():
    assert told((30, 0.03), (20, 0.06), (20, 0.1)).text.endswith("They were at 3.0% until an earlier rise on 31 Jan.")


def test_the_end_of_a_short_good_spell_says_so():
    assert told((60, 0.05), (8, 0.01), (20, 0.05)).text.endswith("lasted only 8 days; before that they were at 5.0%.")


def test_bad_days_that_keep_coming_are_not_just_left_out():
    verdict = told((50, 0.03), *[(1, 0.19), (7, 0.03)] * 5)
    assert verdict.text.endswith("Bad days keep coming, though: with them the rate is 5.0% since 20 Feb.")
    assert verdict.next_step == "Find out what the bad days had in common."


def test_a_rise_whose_cause_cleared_two_days_ago_is_not_still_open():
    steady = {name: exact(stepped((62, 0.02)), 2000) for name in "BCD"}
    results = plant(A=exact(stepped((50, 0.02), (10, 0.07), (2, 0.02)), 2000), **steady)
    assert (results.situation.kind, results.situation.is_worse) == ("seems_over", False)
    assert "seems to be over: 2.0% in the last 2 days" in wording.verdict(results.situation).text
    cost = cost_section(results, STAMP, DailySettings()).verdict
    assert cost.text.startswith("About 1,000 extra defective units between 20 Feb and 1 Mar")


def test_one_bad_day_elsewhere_does_not_reopen_a_rise_that_was_cured():
    steady = {name: exact(stepped((62, 0.02)), 5000) for name in "CD"}
    cured, struck = stepped((50, 0.02), (10, 0.07), (2, 0.02)), stepped((61, 0.02), (1, 0.06))
    situation = plant(A=exact(cured, 5000), B=exact(struck, 2000), **steady).situation
    assert (situation.kind, situation.problem.where) == ("early_alarm", (("line", ("B",)),))


def test_one_run_of_bad_days_is_named_whole():
    assert told((30, 0.03), (3, 0.2), (30, 0.03)).next_step == "Find out what happened from 31 Jan to 2 Feb."


@pytest.mark.parametrize(("hard", "factor", "kind"), [((200, 800), 1.4, "worse"), ((800, 200), 0.7, "better")])
def test_a_real_change_that_the_mix_magnifies_is_also_given_like_for_like(hard, factor, kind):
    hard, change = np.repeat(hard, 45), stepped((45, 1), (45, factor))
    results = plant("product", easy=exact(0.02 * change, 10 * (1000 - hard)), hard=exact(0.08 * change, 10 * hard))
    assert (results.situation.kind, results.situation.partial_mix.like_for_like) == (
        kind,
        approx((0.05, 0.05 * factor)),
    )
    assert "Part of that is the mix" in wording.verdict(results.situation).text
    assert "Part of that comes from the mix" in cost_section(results, STAMP, DailySettings()).verdict.text


def test_a_mix_that_drifts_is_measured_at_the_ends_of_the_drift():
    hard = np.concatenate([np.full(30, 200), np.linspace(200, 800, 50).astype(int), np.full(30, 800)])
    results = plant("product", easy=exact(np.full(110, 0.02), 1000 - hard), hard=exact(np.full(110, 0.08), hard))
    assert results.situation.mix.shares == approx((0.2, 0.8), abs=0.01)


def test_a_group_that_was_always_higher_is_not_called_a_suspect_for_getting_better():
    results = plant(A=exact(stepped((45, 0.02), (45, 0.01)), 2000), B=exact(stepped((45, 0.08), (45, 0.04)), 2000))
    text = groups_section(results, "line", analyze_groups(results, "line"), STAMP).verdict.text
    assert text == "“B” ran higher all along; “B” and “A” got better."


def test_a_bad_week_costs_its_excess_over_the_usual_though_the_rise_came_before_it():
    results = between(date(2026, 4, 24), date(2026, 4, 30), (60, 0.03), (60, 0.07))
    verdict = cost_section(results, STAMP, DailySettings()).verdict
    assert verdict.text.startswith("About 280 extra defective units between 24 Apr and 30 Apr")
    assert verdict.tone == verdict_section(results, STAMP, (), None).verdict.tone == "worse"


def test_a_fall_within_a_bad_month_is_not_good_news():
    results = between(date(2026, 4, 3), date(2026, 4, 30), (90, 0.03), (20, 0.1), (10, 0.06))
    assert verdict_section(results, STAMP, (), None).verdict.tone == "worse"


def test_a_fix_is_judged_on_the_time_before_the_few_dates_on_show():
    results = between(date(2026, 3, 25), date(2026, 3, 31), (40, 0.03), (20, 0.08), (30, 0.03))
    assert fix_section(results, STAMP, Fix(date(2026, 3, 2))).verdict.text.startswith("Back to the old level")


@pytest.mark.parametrize(
    ("first", "stages", "said"),
    [
        (date(2026, 3, 22), [(60, 0.02), (20, 0.05), (5, 0.021)], "2.1%, within normal variation of the usual 2.0%"),
        (date(2026, 3, 22), [(80, 0.05), (5, 0.02)], "2.0%, better than the usual 5.0%"),
    ],
)
def test_chosen_dates_are_never_their_own_yardstick(first, stages, said):
    assert said in verdict_section(between(first, None, *stages), STAMP, (), None).verdict.text


def test_a_second_rise_that_seems_over_is_costed_against_the_level_before_the_first():
    steady = {name: exact(stepped((82, 0.02)), 2000) for name in "BCD"}
    results = plant(A=exact(stepped((50, 0.02), (15, 0.06), (15, 0.1), (2, 0.02)), 2000), **steady)
    assert results.situation.kind == "seems_over"
    assert cost_section(results, STAMP, DailySettings()).verdict.text.startswith("About 3,600 extra")


def test_a_line_that_has_cleared_is_not_drawn_as_still_worse():
    steady = {name: exact(stepped((62, 0.02)), 2000) for name in "BCD"}
    results = plant(A=exact(stepped((50, 0.02), (10, 0.07), (2, 0.02)), 2000), **steady)
    chart = groups_section(results, "line", analyze_groups(results, "line"), STAMP).charts[0]
    assert chart.finding.startswith("Line A, 20 Feb – 1 Mar")


def test_an_alarm_elsewhere_does_not_keep_a_cured_rise_in_the_level_or_the_cost():
    steady = {name: exact(stepped((62, 0.02)), 5000) for name in "CD"}
    cured, struck = stepped((50, 0.02), (10, 0.07), (2, 0.02)), stepped((61, 0.02), (1, 0.06))
    results = plant(A=exact(cured, 5000), B=exact(struck, 2000), **steady)
    assert results.situation.now.value == approx(0.02 + 80 / 34_000)
    total = key_figures(results.situation)[-1]
    assert (total.label, total.value) == ("The total, last 2 days", "2.2%")
    assert "between 20 Feb and 1 Mar" in cost_section(results, STAMP, DailySettings(), EVERYTHING).verdict.text


def test_a_line_that_was_always_higher_and_has_stopped_is_not_blamed_for_a_rise():
    rising = {name: exact(stepped((70, 0.02), (30, 0.05)), 2000) for name in "BC"}
    results = plant(A=exact(stepped((70, 0.04), (15, 0.1)), 300), **rising)
    assert any(each.standing and not each.open for each in results.problems)
    assert wording.verdict(results.situation).next_step.startswith("Check what changed on 12 Mar")


def test_a_month_that_recovered_has_the_same_tone_in_its_verdict_and_its_cost():
    results = between(date(2026, 4, 3), date(2026, 4, 30), (80, 0.03), (25, 0.1), (15, 0.03))
    cost = cost_section(results, STAMP, DailySettings()).verdict
    assert cost.tone == verdict_section(results, STAMP, (), None).verdict.tone == "better"


def from_day(first, dates, defective):
    table = pd.DataFrame({"date": dates, "inspected": 1000, "defective": defective})
    return analyze_defects(qcanalysis.analyze(table).records, Selection(start=first))


def test_a_bad_day_shown_by_the_hour_is_costed_at_the_volume_of_its_hours():
    results = from_day(date(2026, 1, 20), pd.date_range("2026-01-01", periods=480, freq="h"), [30] * 456 + [70] * 24)
    cost = cost_section(results, STAMP, DailySettings(volumes=(Volume("hour", 5000),)))
    assert cost.figures[0].value == "4,800"


def test_two_chosen_rows_of_a_weekly_file_are_weeks_and_both_are_judged():
    results = from_day(date(2026, 5, 6), pd.date_range("2026-01-02", periods=20, freq="7D"), [30] * 18 + [70] * 2)
    assert (results.trend.counts.period, results.lead_up.chosen) == ("week", range(18, 20))


@pytest.mark.parametrize(("step", "each"), [("7D", "week"), ("14D", "2 weeks"), ("QS", "3 months")])
def test_the_pace_of_a_cost_is_by_the_time_from_one_row_to_the_next(step, each):
    results = from_day(None, pd.date_range("2020-01-01", periods=20, freq=step), [30] * 14 + [70] * 6)
    pace = cost_section(results, STAMP, DailySettings()).figures[1]
    assert (pace.label, pace.value) == (f"Each further {each}", "40")


def test_the_total_costs_from_when_its_suspect_began_to_drift():
    others = {name: simulate(stepped((150, 0.02)), 700, seed, 0.1) for seed, name in enumerate("BCDEF", 181)}
    results = plant(A=simulate(stepped((50, 0.02), *sloped(0.02, 0.08, 100)), 500, seed=9), **others)
    suspect, cost = results.situation.problem, cost_section(results, STAMP, DailySettings())
    assert suspect.start + 20 < results.trend.changes[0].onset
    assert f"since {results.trend.counts.name(suspect.start)}" in cost.verdict.text
    assert int(cost.figures[0].value.replace(",", "")) == approx(0.03 * 100 * 500, rel=0.2)
    assert wording.verdict(results.situation).next_step == "Look for something that wears or builds up for line A."


def test_a_fall_that_bad_days_have_outweighed_is_no_saving():
    results = plant(A=exact(stepped((40, 0.05), (10, 0.03), (1, 0.9), (10, 0.03)), 1000))
    cost = cost_section(results, STAMP, DailySettings())
    assert (cost.verdict.tone, [figure.value for figure in cost.figures]) == ("neutral", ["450"])


@pytest.mark.parametrize(("earlier", "tone"), [(0.03, "worse"), (0.06, "unsure")])
def test_an_alarm_within_the_chosen_dates_neither_hides_an_earlier_rise_nor_passes_for_one(earlier, tone):
    results = between(date(2026, 3, 20), None, (60, earlier), (28, 0.06), (2, 0.14))
    cost = cost_section(results, STAMP, DailySettings()).verdict
    assert cost.tone == verdict_section(results, STAMP, (), None).verdict.tone == tone


def test_a_month_whose_only_row_is_of_a_week_begun_before_it_has_control_limits():
    table = pd.DataFrame({"date": pd.date_range("2026-01-02", "2026-04-03", freq="7D"), "inspected": 1000})
    results = qcanalysis.analyze(table.assign(defective=30), period="month").defects
    assert stage_limits(results.trend, results.drawn).centre == approx([0.03] * 4)


def test_the_types_of_an_alarm_count_its_own_unusual_day_and_not_an_earlier_one():
    factor = stepped((20, 1), (1, 8), (29, 1), (1, 5)).astype(int)
    columns = {"inspected": 1000, "defective": 40 * factor, "Dent": 25 * factor, "Crack": 15 * factor}
    results = qcanalysis.analyze(pd.DataFrame({"date": pd.date_range("2026-01-01", periods=51), **columns})).defects
    assert pareto_section(results, STAMP).verdict.text.endswith("“Dent”, rose from 2.5% to 12.5%.")
