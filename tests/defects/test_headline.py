import numpy as np
import pandas as pd
import pytest

import qcanalysis
from qcanalysis.changes.trend import find_trend
from qcanalysis.defects.sections.trend import judge
from tests.defects.lines import exact, plant, simulate, stepped


def said(*stages):
    return judge(plant(A=exact(stepped(*stages), 400)))


@pytest.mark.parametrize(("days", "span"), [(1, "latest day"), (2, "last 2 days")])
def test_a_jump_at_the_end_leads_the_verdict(days, span):
    verdict = said((58, 0.03), (days, 0.25))
    assert verdict.text.startswith(f"Defects jumped to 25.0% in the {span}, against the usual 3.0%.")
    assert (verdict.tone, verdict.next_step) == ("unsure", "Find out now what happened on 28 Feb.")


def test_a_relapse_is_the_thing_to_look_into():
    verdict = said((30, 0.1), (30, 0.03), (30, 0.065))
    assert verdict.tone == "unsure"
    assert "2 Mar" in verdict.next_step


@pytest.mark.parametrize(("latest", "warns"), [(0.2, True), (0.05, False)])
def test_too_little_data_still_tells_of_a_far_worse_day(latest, warns):
    assert ("far worse than the first" in said((3, 0.03), (2, latest)).text) == warns


def test_a_longer_period_does_not_take_a_change_out_of_the_verdict():
    counts = exact(stepped((45, 0.03), (8, 0.09), (38, 0.03)), 400)
    table = pd.DataFrame({"date": counts.starts, "inspected": counts.inspected, "defective": counts.defective})
    for period in ("week", "month"):
        text = qcanalysis.analyze(table, period=period).to_dict()["defects"]["headline"]
        assert text.startswith("Defects rose from 3.0% to 9.0% on 15 Feb")
        assert f"by {period} it is less clear" in text


def test_bad_days_that_keep_coming_are_not_left_out_in_silence():
    verdict = said((30, 0.03), (20, 0.08), *[(4, 0.03), (1, 0.25)] * 4, (5, 0.03))
    assert "Counting 4 unusual days" in verdict.text


def test_the_rise_to_look_into_is_the_one_that_still_stands():
    assert "31 Jan" in said((30, 0.02), (30, 0.05), (20, 0.11), (20, 0.05)).next_step


def test_a_line_that_has_recovered_is_not_blamed_for_another():
    over, lasting = stepped((30, 0.02), (20, 0.12), (40, 0.02)), stepped((40, 0.02), (50, 0.06))
    verdict = judge(plant(A=exact(over, 1000), B=exact(lasting, 1000)))
    assert verdict.next_step.startswith("Check what changed at line “B” on 10 Feb")


def test_the_end_of_a_decline_is_no_jump():
    rates = np.r_[stepped((20, 0.04), (20, 0.06)), np.linspace(0.06, 0.005, 30)]
    assert all(find_trend(simulate(rates, 20_000, seed)).jump is None for seed in range(10))
