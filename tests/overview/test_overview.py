import re
from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest

from qcanalysis import analyze
from qcanalysis.analysis import View, analyze_records
from qcanalysis.defects.sections.verdict import verdict_section
from qcanalysis.defects.settings import DailySettings
from qcanalysis.overview.briefing import overview
from qcanalysis.overview.glance import glance
from qcanalysis.samples.board_line import board_line_csv
from qcanalysis.samples.templates import TEMPLATES
from qcanalysis.selection import Selection
from qcanalysis.settings.daily import daily_settings

LAST_DAY = date(2026, 3, 11)  # a Wednesday
MORNING = LAST_DAY + timedelta(1)
STEADY = [29, 31, 30] * 20


def daily(defective, every="D", **columns):
    # pandas 3.0.0 gives one date too few where the end is not itself one of them.
    days = pd.date_range(end=LAST_DAY, periods=len(defective) + 1, freq=every)[-len(defective) :]
    return pd.DataFrame({"date": days, "inspected": 1000, "defective": defective, **columns})


def machines(**defective):
    return pd.concat(daily(counts, machine=name) for name, counts in defective.items())


def briefed(source, today=MORNING, **stored):
    return overview(analyze(source), daily_settings({key: [text] for key, text in stored.items()}), today)


def figures(briefing):
    return {figure.label.split(",")[0]: figure for figure in briefing.lead.figures}


def tags(briefing):
    return {listed.title.split(",")[0]: [each.tag for each in listed.findings] for listed in briefing.lists}


def test_a_steady_line_needs_nobody_and_has_no_filler():
    briefing = briefed(daily(STEADY))
    assert briefing.lead.verdict.text.startswith("Nothing needs you today.")
    assert briefing.lead.title == "Data up to Wednesday 11 Mar 2026, yesterday"
    assert not briefing.lists


def test_the_figures_are_plain_sums():
    shown = figures(briefed(daily([*STEADY[:-3], 20, 30, 43])))
    assert (shown["Latest day"].value, shown["Latest day"].detail) == ("4.3%", "43 defective of 1,000")
    assert (shown["This week"].value, shown["This week"].detail) == ("3.1%", "93 defective of 3,000")
    assert shown["Week before"].detail.endswith("of 7,000")


def test_old_data_never_get_the_all_clear():
    lead = briefed(daily(STEADY), today=LAST_DAY + timedelta(21)).lead
    assert lead.title.endswith("3 weeks ago")
    assert lead.verdict.text.startswith("No problem was open on 11 Mar")
    assert lead.verdict.tone == "unsure"


@pytest.mark.parametrize(("days_ahead", "doubted"), [(1, False), (2, True), (365, True)])
def test_a_date_in_the_future_never_gets_the_all_clear(days_ahead, doubted):
    verdict = briefed(daily(STEADY), today=LAST_DAY - timedelta(days_ahead)).lead.verdict
    assert ("typing error" in verdict.prompt, verdict.tone) == (doubted, "unsure" if doubted else "better")


def test_a_latest_day_that_holds_only_one_shift_says_so():
    table = pd.concat([daily(STEADY, shift="Day")[:-1], daily(np.multiply(STEADY, 2), shift="Night")])
    assert figures(briefed(table))["Latest day"].detail == "60 defective of 1,000, shift Night only"
    assert figures(briefed(table[table.date < str(LAST_DAY)]))["Latest day"].detail.endswith("of 2,000")


def test_a_long_weekend_does_not_make_the_data_old():
    assert "today" in briefed(daily(STEADY), today=LAST_DAY + timedelta(4)).lead.verdict.text


def test_an_export_and_a_past_date_range_do_not_speak_of_today():
    analysis = analyze(daily(STEADY))
    past = replace(analysis, view=replace(analysis.view, selection=Selection(end=LAST_DAY)))
    assert "today" not in overview(analysis, DailySettings()).lead.verdict.text
    assert "today" not in overview(past, DailySettings(), MORNING).lead.verdict.text


@pytest.mark.parametrize(("days", "tag"), [(5, "New"), (20, "Ongoing")])
def test_a_rise_is_new_for_a_week_and_is_told_in_the_verdicts_words(days, tag):
    table = daily(STEADY[:-days] + [70] * days)
    briefing = briefed(table)
    assert tags(briefing) == {"Open problems": [tag]}
    assert briefing.lists[0].findings[0].verdict.text == analyze(table).to_dict()["defects"]["headline"]
    assert figures(briefing)["Usual defect rate"].value == "3.0%"
    assert figures(briefing)["Latest day"].remark == "Worse than usual"


@pytest.mark.parametrize(("days_ago", "lists"), [(9, {"Just cleared": ["Cleared"]}), (30, {})])
def test_a_problem_that_is_over_is_told_for_two_weeks(days_ago, lists):
    briefing = briefed(daily(STEADY + [80] * 12 + STEADY[:days_ago]))
    assert tags(briefing) == lists
    assert briefing.lead.verdict.text.startswith("Nothing needs you today")


def test_a_machine_that_was_always_worse_is_a_standing_loss_and_no_alarm():
    briefing = briefed(machines(M1=STEADY, M2=STEADY, M3=np.multiply(STEADY, 3)))
    assert list(tags(briefing)) == ["Largest standing losses"]
    assert "M3" in briefing.lists[0].findings[0].verdict.text
    assert briefing.lead.verdict.text.startswith("Nothing needs you today")


def test_the_cause_of_a_rise_is_one_problem_with_its_own_chart():
    briefing = briefed(machines(M1=STEADY, M2=STEADY, M3=STEADY[:45] + [90] * 15))
    assert tags(briefing) == {"Open problems": ["Ongoing"]}
    assert briefing.lead.verdict.text.startswith("1 problem needs you today. Defects rose from 3.0% to 5.0%")
    assert "M3" in briefing.lists[0].findings[0].verdict.text
    assert "M3" in briefing.lead.charts[1].finding


@pytest.mark.parametrize(
    ("stored", "said"),
    [
        ({"target": "2.25"}, "At 3.0%, the defect rate misses the target of 2.25%."),
        ({"target_yield": "96"}, "At 97.0%, the yield meets the target of 96%."),
        ({"target_yield": "97"}, "At 97.0%, the yield is within chance of the target of 97%."),
    ],
)
def test_the_target_is_judged_in_words(stored, said):
    text = briefed(daily(STEADY), **stored).lead.verdict.text
    assert said in text
    assert text.startswith("Nothing needs you") == ("misses" not in said)


@pytest.mark.parametrize(
    ("table", "said"),
    [
        (daily(STEADY[:45] + [70] * 15), "The yield fell from 97.0% to 93.0% on 25 Feb"),
        (daily([70] * 30 + STEADY[:30]), "The yield rose from 93.0% to 97.0% on 10 Feb"),
        (daily(STEADY[:30] + [90] * 15 + [60] * 15), "The yield is up to 94.0%, but still below the earlier 97.0%"),
        (daily(STEADY[:15] + [90] * 15 + STEADY[:30]), "The yield is back at 97.0%: it fell from 97.0% to 91.0%"),
        (daily(STEADY[:3]), "So far the yield is 97.0%, over 3 days"),
        (machines(M1=STEADY, M2=STEADY, M3=STEADY[:45] + [90] * 15), "M3, since 25 Feb: yield 91.0% against 97.0%"),
        (machines(M1=STEADY, M2=STEADY, M3=np.multiply(STEADY, 3)), "M3, all along: yield 91.0% against 97.0%"),
        (daily(STEADY + [80] * 12 + STEADY[:9]), "yield 92.0% against 97.0%"),
    ],
    ids=["worse", "better", "partly back", "back", "too little data", "a slice", "a standing loss", "cleared"],
)
def test_with_a_yield_target_every_sentence_gives_yields(table, said):
    briefing = briefed(table, target_yield="96")
    text = " ".join([briefing.lead.verdict.text, *(f.verdict.text for each in briefing.lists for f in each.findings)])
    assert said in text
    assert min(map(float, re.findall(r"([\d.]+)%", text))) > 90


def test_a_bad_machine_that_has_only_stopped_running_is_not_called_cleared():
    table = machines(M1=STEADY, M2=STEADY, M3=STEADY[:35] + [90] * 25)
    briefing = briefed(table[(table.machine != "M3") | (table.date < "2026-03-03")])
    assert tags(briefing) == {"Just cleared": ["Stopped"]}


def test_a_new_problem_leads_an_older_move_of_the_total():
    small = daily([1] * 54 + [12] * 6, machine="Small").assign(inspected=30)
    large = daily([150] * 20 + [300] * 40, machine="Large").assign(inspected=10_000)
    briefing = briefed(pd.concat([large, small]))
    assert briefing.lead.verdict.text.endswith("Worse since 6 Mar: machine Small.")


def test_the_chart_reaches_back_to_before_a_rise_that_still_stands():
    chart = briefed(daily(STEADY + [70] * 60)).lead.charts[0]
    assert chart.stamp.scope.startswith("1 Jan")


@pytest.mark.parametrize(
    ("defective", "marks"),
    [
        ([50] * 40, ["Usual"]),
        ([50] * 30 + [100] * 10, ["Usual", "Now"]),
        ([50] * 30 + [100] * 10 + [50] * 10, ["Usual"]),
        ([100] * 30 + [50] * 10, ["Usual"]),
    ],
)
def test_the_chart_marks_the_level_now_only_while_a_rise_stands(defective, marks):
    labels = briefed(daily(defective)).lead.charts[0].plain_figure["layout"]["annotations"]
    assert re.findall(r"<b>(Usual|Now) ", " ".join(label["text"] for label in labels)) == marks


def test_a_filtered_view_is_not_called_the_whole_line():
    table = machines(M1=STEADY, M3=STEADY[:45] + [90] * 15)
    briefing = overview(analyze(table, where={"machine": "M3"}), DailySettings(), MORNING)
    assert briefing.lead.verdict.text.endswith("Worse since 25 Feb: machine M3.")


def test_an_early_alarm_is_not_followed_by_a_target_that_only_the_time_before_it_met():
    text = briefed(daily([*STEADY[:-2], 60, 60]), target="4").lead.verdict.text
    assert ("Possibly worse" in text, "meets the target" in text) == (True, False)


def test_a_rise_that_was_cured_gives_no_level_now_beside_a_fresh_alarm():
    cured = [100] * 50 + [350] * 10 + [100] * 2
    large = machines(A=cured, C=[95, 104] * 31, D=[107, 92] * 31).assign(inspected=5000)
    lead = briefed(pd.concat([large, daily([20] * 61 + [70], machine="B")]), target="3").lead
    assert lead.verdict.text.endswith("Possibly worse since 11 Mar: machine B.")
    assert "<b>Now" not in str(lead.charts[0].plain_figure["layout"]["annotations"])


def test_a_problem_and_a_fresh_alarm_each_keep_their_own_next_step():
    briefing = briefed(machines(M1=STEADY, M2=[*STEADY[:-1], 110], M3=STEADY[:45] + [70] * 15))
    confirmed, alarm = (each.verdict.next_step for each in briefing.lists[0].findings)
    assert confirmed.startswith("Check what changed for machine M3")
    assert alarm.startswith("Find out now what happened to machine M2")


def test_a_summary_of_retests_alone_is_not_said_to_have_no_failures():
    assert briefed(b"mode,rank,count\nleak,2,9\nleak,3,4\n").lead.verdict.text == "The file counts no first tests."


def test_a_day_exactly_on_a_yield_target_meets_it():
    day = figures(briefed(daily(STEADY), target_yield="97"))["Latest day"]
    assert (day.value, day.detail, day.remark) == ("97.0%", "970 good of 1,000", "Normal variation, on target")


@pytest.mark.parametrize(
    ("table", "latest"),
    [
        (daily(STEADY, "W-MON"), "Latest week"),
        (daily(STEADY, "MS"), "Latest month"),
        (daily(STEADY).drop(columns="date"), "Latest sample"),
    ],
)
def test_other_periods_stand_in_for_the_day(table, latest):
    assert figures(briefed(table))[latest].detail == "30 defective of 1,000"


def test_defects_per_unit_are_worded_as_defects():
    analysis = analyze(daily(np.multiply(STEADY, 50)).rename(columns={"defective": "defects"}), counts="defects")
    day = figures(overview(analysis, daily_settings({"target_per_unit": ["1.2"]}), MORNING))["Latest day"]
    assert (day.value, day.detail) == ("1.50 per unit", "1,500 defects in 1,000 units")
    assert day.remark.endswith("off target")


def test_each_operation_has_its_own_yield():
    serial = np.arange(2000)
    units = pd.DataFrame({"date": np.datetime64(LAST_DAY) - serial // 100, "serial": serial + 10**6})
    log = pd.concat(
        units.assign(operation=name, result=np.where(serial % 100 < failing, "FAIL", "PASS"))
        for name, failing in (("ICT", 2), ("FCT", 8))
    )
    briefing = briefed(log, target_yield="95")
    assert briefing.lead.tables[0].rows[["Operation", "Latest day"]].to_numpy().tolist() == [
        ["FCT", 0.92],
        ["ICT", 0.98],
    ]
    assert figures(briefing)["Usual first-pass yield"].value == "95.0%"


def test_a_summary_shows_its_standing_losses():
    assert tags(briefed(TEMPLATES["summary"])) == {"Largest standing losses": ["37 lost", f"{70 + 2 * 8} retests"]}


def test_no_failure_mode_is_a_standing_loss_twice():
    losses = briefed(board_line_csv()).lists[-1].findings
    for mode in ("Probe contact", "Solder short"):
        assert sum(mode in finding.verdict.text for finding in losses) == 1


def test_a_glance_says_what_the_overview_says():
    analysis = analyze(daily(STEADY[:50] + [70] * 10))
    row, page = glance(analysis, DailySettings(), MORNING), overview(analysis, DailySettings(), MORNING)
    assert page.lead.verdict.text.startswith(row.state)
    assert row.figure == replace(page.lead.figures[0], detail="defect rate")
    assert row.top_problem == page.lists[0].findings[0].verdict.text
    assert row.trend[-1] == 0.07


def test_the_overview_counts_the_open_problems_that_the_search_found():
    analysis = analyze(board_line_csv())
    found = [problem for problem in analysis.defects.problems if problem.open and not problem.standing]
    assert len(overview(analysis, DailySettings()).lists[0].findings) == len(found)


def test_a_few_chosen_days_get_their_own_figure_against_the_time_before_them():
    records = analyze(daily([*STEADY[:-4], 80, 80, 80, 90])).records
    analysis = analyze_records(records, View(Selection(start=LAST_DAY - timedelta(1))))
    briefing = overview(analysis, DailySettings(target=0.04), MORNING)
    assert briefing.lead.verdict.text == (
        "10 Mar – 11 Mar 2026: the defect rate was 8.5%, worse than the usual 3.0%. That misses the target of 4%."
    )
    assert tags(briefing) == {"Open problems": ["New"]}
    assert briefing.lead.charts[0].stamp.filters == ()


@pytest.mark.parametrize("days", [1, 20], ids=["a day, which has hours enough for a trend", "most of a month"])
def test_chosen_days_that_were_all_bad_are_never_their_own_usual(days):
    hours = pd.date_range(end=f"{LAST_DAY} 23:00", periods=80 * 24, freq="h")
    table = pd.DataFrame({"time": hours, "inspected": 100, "defective": [3] * (55 * 24) + [9] * (25 * 24)})
    analysis = analyze_records(analyze(table).records, View(Selection(start=LAST_DAY - timedelta(days - 1))))
    briefing = overview(analysis, DailySettings(), MORNING)
    for section in (briefing.lead, verdict_section(analysis.defects, briefing.stamp, (), None)):
        assert "9.0%, worse than the usual 3.0%" in section.verdict.text
        assert section.verdict.tone == "worse"


def test_chosen_days_are_not_judged_by_what_came_after_them():
    records = analyze(daily([*STEADY, *[90] * 10])).records
    day = LAST_DAY - timedelta(12)
    briefing = overview(analyze_records(records, View(Selection(start=day, end=day))), DailySettings(), MORNING)
    assert briefing.lead.verdict.text.endswith("was 2.9%, within normal variation of the usual 3.0%.")
    assert briefing.lead.charts[0].stamp.filters == ("up to 27 Feb 2026",)


def test_a_problem_in_one_small_place_does_not_make_an_ordinary_total_worse_than_usual():
    small = daily([1] * 50 + [9] * 10, machine="Small").assign(inspected=30)
    briefing = briefed(pd.concat([daily(STEADY, machine="Large"), small]))
    assert "Open problems" in tags(briefing)
    assert figures(briefing)["Latest day"].remark == "Normal variation"


@pytest.mark.parametrize("days", [1, 2, 3])
def test_one_fault_is_one_problem_from_its_first_morning(days):
    rng, parts = np.random.default_rng(1), []
    for line, shift in [("L1", "Day"), ("L1", "Night"), ("L2", "Day"), ("L2", "Night")]:
        rise = np.repeat([0, 0.06 * ((line, shift) == ("L2", "Night"))], [60 - days, days])
        types = {"Scratch": rng.binomial(1000, 0.015, 60), "Short shot": rng.binomial(1000, 0.008 + rise)}
        parts.append(daily(sum(types.values()), line=line, shift=shift, **types))
    (finding,) = briefed(pd.concat(parts)).lists[0].findings
    assert all(word in finding.verdict.text for word in ("L2", "Night", "Short shot"))


def test_rounding_in_the_level_never_makes_an_ordinary_day_stand_out():
    for last in range(24, 37):
        briefing = briefed(daily([*STEADY[:-1], last]).assign(inspected=997 + last))
        assert {figure.remark for figure in briefing.lead.figures} == {"Normal variation", ""}


def test_a_high_yield_keeps_the_digits_of_its_defect_rate():
    table = daily([*STEADY[:-1], 54]).assign(inspected=100_000)
    assert figures(briefed(table, target_yield="99"))["Latest day"].value == "99.946%"
