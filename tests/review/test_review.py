import re
from datetime import date

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.review import CHANGED, UNCHANGED, judgements
from qcanalysis import analyze
from qcanalysis.defects.results import measure_defects
from qcanalysis.defects.settings import DailySettings, Fix
from qcanalysis.present.section import Stamp
from qcanalysis.review.briefing import ReviewChoice, review, review_span, usual_choice
from qcanalysis.review.history import Part
from qcanalysis.review.spans import spans_offered
from tests.review.plants import TYPES, by_week, inspections_of, simulate_plant

LAST_WEEK = date(2026, 3, 30)
RUNS = 100


def reviewed(table, choice=None, **settings):
    results = measure_defects(inspections_of(table))
    return review(results, Stamp(("plant.csv",)), DailySettings(**settings), choice or usual_choice(results))


@pytest.mark.parametrize(
    "name",
    [
        "30 products",
        "Scatter that lasts for days",
        "The same, with 3 weeks of data",
        "Bad Mondays, reviewed on a Monday",
    ],
)
def test_an_unchanging_line_is_seldom_said_to_differ(name):
    claims = sum(bool({"worse", "better"} & set(judgements(seed, **UNCHANGED[name]).values())) for seed in range(RUNS))
    assert claims <= 0.08 * RUNS


def test_a_product_that_doubled_is_nearly_always_beyond_chance():
    found = [judgements(seed, **CHANGED["One product of 4 doubled"])[Part("product", "P2")] for seed in range(50)]
    assert found.count("worse") >= 42


@pytest.mark.parametrize(("length", "start"), [("week", date(2026, 2, 9)), ("month", date(2026, 2, 1))])
def test_every_row_is_a_plain_sum(length, start):
    table = simulate_plant(1)
    spans = table.date.dt.to_period(length[0].upper())
    sums = table.groupby([spans, "product"])[["inspected", "defective"]].sum()
    now = pd.Period(start, length[0].upper())
    rows = reviewed(table, ReviewChoice(length, start, "product")).lead.tables[0].rows.set_index("product").sort_index()
    assert rows["Units"].tolist() == sums.loc[now].inspected.tolist()
    for heading, span in ((f"This {length}", now), ("Before", now - 1)):
        assert rows[heading].tolist() == pytest.approx((sums.loc[span].defective / sums.loc[span].inspected).tolist())


def test_the_product_that_moved_leads_the_movers_and_the_table():
    briefing = reviewed(simulate_plant(2, last_week=3, product=2), target=0.035)
    movers = briefing.lists[0].findings
    assert (movers[0].tag, "P3" in movers[0].verdict.text) == ("Clearly worse", True)
    assert briefing.lead.tables[0].rows.iloc[0][["product", "Change", "Target"]].tolist() == [
        "P3",
        "Clearly worse",
        "Missed",
    ]
    assert briefing.lead.verdict.text.endswith("worse beyond chance. That misses the target of 3.5%.")


def test_a_week_is_finished_when_its_working_days_are():
    table = simulate_plant(3).query("date.dt.day_of_week < 5")
    assert "part" not in reviewed(table).lead.title
    lead = reviewed(table[table.date <= "2026-04-01"]).lead
    assert lead.title.endswith("part of a week: data for 30 Mar – 1 Apr 2026 only")
    assert lead.verdict.text.startswith("So far")


def test_a_week_that_has_only_begun_is_not_the_one_offered():
    results = measure_defects(inspections_of(simulate_plant(3, days=92)))
    assert usual_choice(results).start == LAST_WEEK


def test_after_a_shutdown_the_week_compared_with_is_named():
    table = simulate_plant(4)
    lead = reviewed(table[~table.date.between("2026-03-23", "2026-03-29")]).lead
    assert "in the week of 16 Mar" in lead.verdict.text
    assert lead.figures[1].label == "Week of 16 Mar"


def test_the_first_week_has_nothing_to_compare_with():
    briefing = reviewed(simulate_plant(5), ReviewChoice("week", date(2026, 1, 5), "product"))
    assert "no earlier week" in briefing.lead.verdict.text
    assert not briefing.lists
    assert list(briefing.lead.tables[0].rows) == ["product", "Units", "This week"]


def test_three_weekly_totals_cannot_show_the_usual_scatter():
    weeks = inspections_of(by_week(simulate_plant(6, days=21, last_week=2)))
    assert review_span(weeks, "week", date(2026, 1, 19)).comparison.total.judgement == "unknown"


def test_a_move_that_comes_from_the_mix_is_said_to():
    table = simulate_plant(7, products=2, units=2000)
    counts = ["inspected", "defective", *TYPES]
    table.loc[(table["product"] == "P1") & (table.date >= np.datetime64(LAST_WEEK)), counts] //= 20
    verdict = reviewed(table).lead.verdict
    assert ("through the mix by product" in verdict.text, verdict.tone) == (True, "neutral")


def test_one_very_bad_day_is_not_passed_off_as_chance():
    table = simulate_plant(9)
    table.loc[table.date == "2026-04-02", ["defective", *TYPES]] *= 3
    assert "within chance, apart from 1 unusual day (2 Apr)." in reviewed(table).lead.verdict.text


def test_a_large_change_in_an_earlier_week_does_not_hide_one_in_this():
    table = simulate_plant(9, units=600, last_week=1.5)
    table.loc[table.date < "2026-02-02", ["defective", *TYPES]] *= 3
    assert "worse beyond chance" in reviewed(table).lead.verdict.text


def test_a_week_inside_a_bad_spell_that_is_now_over_says_so():
    table = simulate_plant(9)
    table.loc[table.date.between("2026-02-02", "2026-03-01") & (table["product"] == "P3"), ["defective", *TYPES]] *= 3
    events = tuple((date(2026, 2, day), "Visit") for day in (17, 18, 19))
    note, *others = reviewed(table, ReviewChoice("week", date(2026, 2, 16), None), events=events).lists[-1].findings
    assert [each.tag for each in others] == ["18 Feb", "19 Feb"]
    assert (note.tag, note.verdict.text.startswith("Product P3, 2 Feb – 1 Mar")) == ("Now over", True)


def test_half_a_defect_makes_no_mover():
    days = pd.to_datetime(["2026-03-23", "2026-03-30"]).repeat(2)
    table = pd.DataFrame({"date": days, "product": [*"ABAB"], "inspected": [2, 9, 1, 9], "defective": [1, 2, 1, 2]})
    results = analyze(table).defects
    assert not review(results, Stamp(("plant.csv",)), DailySettings(), usual_choice(results)).lists


def test_only_the_weeks_own_fixes_and_notes_are_listed():
    fixes = Fix(date(2026, 2, 2), "Old nozzle"), Fix(date(2026, 3, 31), "New nozzle")
    briefing = reviewed(simulate_plant(8), fixes=fixes, events=((date(2026, 4, 2), "Power cut"),))
    listed = {each.title: [(f.tag, f.verdict.text[:9]) for f in each.findings] for each in briefing.lists[1:]}
    assert listed == {"Fixes made": [("31 Mar", "New nozzl")], "Notes": [("2 Apr", "Power cut")]}


def test_a_product_that_the_total_hides_is_named_in_the_verdict():
    verdict = reviewed(simulate_plant(3, products=30, last_week=3, product=7)).lead.verdict
    assert (verdict.text.endswith("within chance. Product P8 got clearly worse."), verdict.tone) == (True, "worse")


@settings(max_examples=30)
@given(st.sets(st.integers(0, 45), min_size=1), st.sampled_from([0, 0.03, 2]), st.sampled_from(["week", "month"]))
def test_any_days_give_a_review_of_every_span_that_adds_up(days, rate, length):
    table = simulate_plant(0, days=46, products=2, rate=rate, units=10)
    table = table[(table.date - table.date.min()).dt.days.isin(days) & (table.index % 7 > 0)]
    results = measure_defects(inspections_of(table))
    units = 0
    for start in spans_offered(results.inspections, length):
        briefing = review(results, Stamp(("plant.csv",)), DailySettings(), ReviewChoice(length, start, "product"))
        assert not re.search(r"\b(nan|inf)\b", f"{briefing.lead.verdict} {briefing.lead.figures} {briefing.lists}")
        units += briefing.lead.tables[0].rows["Units"].sum()
    assert units == table.inspected.sum()
