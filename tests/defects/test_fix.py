from dataclasses import replace
from datetime import date

import numpy as np
import pytest
from pytest import approx

from qcanalysis.changes.trend import find_trend
from qcanalysis.defects.models.fix import check_fix
from qcanalysis.defects.sections.fix import fix_section
from qcanalysis.defects.settings import Fix, Volume
from qcanalysis.present.section import Stamp
from qcanalysis.settings.daily import FIXES, daily_settings
from tests.defects.lines import exact, plant, simulate, sloped, stepped

STAMP = Stamp(("line.csv",))
EPISODE = ((40, 0.03), (20, 0.08), (30, 0.03))


def after_fix(days, rate, inspected=400):
    return check_fix(find_trend(exact(stepped((40, 0.04), (20, 0.1), (days, rate)), inspected)), 60)


def day(index):
    return date.fromordinal(date(2026, 1, 1).toordinal() + index)


@pytest.mark.parametrize(
    ("days", "rate", "outcome"),
    [
        (20, 0.04, "back"),
        (20, 0.07, "not_back"),
        (20, 0.1, "no_better"),
        (20, 0.2, "worse"),
        (2, 0.04, "too_early"),
        (0, 0.04, "too_early"),
    ],
)
def test_outcomes_of_a_fix(days, rate, outcome):
    check = after_fix(days, rate)
    assert check.outcome == outcome
    assert [check.baseline.level.value, check.bad.level.value] == approx([0.04, 0.1], abs=0.003)


def test_the_wait_is_long_enough():
    early = after_fix(1, 0.04, inspected=50)
    assert early.outcome == "too_early"
    assert after_fix(1 + early.more_periods, 0.04, inspected=50).outcome == "back"


def test_a_fix_with_no_earlier_level():
    assert check_fix(find_trend(exact(stepped((30, 0.2), (20, 0.1)), 100)), 30).outcome == "better"


def outcomes(rates, inspected, index, runs=30):
    return [check_fix(find_trend(simulate(rates, inspected, seed)), index).outcome for seed in range(runs)]


@pytest.mark.parametrize("inspected", [100, 1000])
def test_a_fall_weeks_later_is_not_the_fix(inspected):
    rates = stepped((76, 0.03), (30, 0.08), (30, 0.03))
    assert outcomes(rates, inspected, index=86).count("no_better") >= 27
    assert outcomes(rates, inspected, index=106).count("back") >= 27


def test_a_fix_that_cuts_a_drift_is_seen():
    found = outcomes(stepped((20, 0.02), *sloped(0.02, 0.07, 50), (20, 0.02)), 300, index=70)
    assert found.count("back") >= 25
    assert "no_better" not in found


def test_a_useless_fix_after_the_worst_days_is_rarely_praised():
    praised = 0
    for seed in range(40):
        counts = simulate(stepped((80, 0.05)), 200, seed)
        worst = 10 + int(sum(counts.defective[10 + lag : 60 + lag] for lag in range(3)).argmax())
        praised += check_fix(find_trend(counts), worst + 3).outcome in {"back", "better", "not_back"}
    assert praised <= 3


@pytest.mark.parametrize(
    ("stages", "index", "tone", "phrases"),
    [
        (EPISODE, 57, "better", ["Back to the old level since the fix: from 8.0% to 3.0%"]),
        (EPISODE, 63, "better", ["Back to the old level since the fix: from 8.0% to 3.0%"]),
        (EPISODE, 48, "worse", ["No better since the fix", "fell only later, around 2 Mar"]),
        (EPISODE, 72, "neutral", ["Already down before the fix"]),
        (EPISODE, 40, "worse", ["Worse since the fix: from 3.0% to 8.0%"]),
        ([*EPISODE, (20, 0.08)], 60, "unsure", ["Back to the old level", "rose again around 1 Apr"]),
        ([*EPISODE, (2, 0.25)], 60, "unsure", ["not counting 2 unusual days", "rose again around 1 Apr"]),
        ([(30, 0.03), (20, 0.1), (20, 0.06), (30, 0.03)], 70, "better", ["Back to the old level", "it was 3.0%"]),
        ([(30, 0.03), (1, 0.25), (30, 0.03)], 31, "neutral", ["no earlier, lower level", "not counting 1 unusual day"]),
        ([*EPISODE[:2], *[(3, 0.03), (1, 0.25)] * 5, (1, 0.03)], 60, "worse", ["No better since the fix"]),
        ([(30, 0.02), (30, 0.06), *sloped(0.06, 0.02, 30), (10, 0.02)], 60, "better", ["Back to the old level"]),
        ([(20, 0.02), *sloped(0.02, 0.08, 50), (20, 0.08)], 70, "worse", ["No better since the fix"]),
        ([(60, 0.02), (2, 0.1), (20, 0.02)], 62, "unsure", ["from 10.0% to 2.0%", "might have ended anyway"]),
        ([(30, 0.06), (30, 0.02), (20, 0.08), (20, 0.05), (20, 0.02)], 100, "better", ["Before the rise it was 2.0%"]),
        ([(30, 0), (30, 0)], 30, "neutral", ["no defects for the fix to remove"]),
    ],
)
def test_a_fix_gets_neither_credit_nor_blame_that_is_not_its_own(stages, index, tone, phrases):
    verdict = fix_section(plant(A=exact(stepped(*stages), 1000)), STAMP, Fix(day(index))).verdict
    assert all(phrase in verdict.text for phrase in phrases), verdict.text
    assert verdict.tone == tone


def test_a_rise_too_weak_to_show_before_the_fix_is_still_the_one_that_it_was_meant_for():
    check = check_fix(find_trend(exact(stepped((60, 0.04), (40, 0.06)), 300)), 66)
    assert (check.baseline.periods, check.bad.periods) == (range(60), range(60, 66))


def test_a_further_rise_that_ends_a_doubtful_stretch_settles_nothing():
    check = check_fix(find_trend(exact(stepped((40, 0.04), (20, 0.08), (6, 0.06), (20, 0.2)), 100)), 60)
    assert (check.outcome, check.turn.index) == ("cut_short", 66)


def test_a_kinder_mix_is_not_a_fix():
    hard = np.repeat([700, 150], 30)
    results = plant("product", easy=exact(stepped((60, 0.02)), 1000 - hard), hard=exact(stepped((60, 0.1)), hard))
    verdict = fix_section(results, STAMP, Fix(day(30))).verdict
    assert verdict.tone == "unsure"
    assert "comes from the mix" in verdict.text


def test_a_fix_for_one_line_is_judged_on_that_line_with_its_counts_shown():
    results = plant(A=exact(stepped((90, 0.03)), 100_000), C=exact(stepped(*EPISODE), 200))
    section = fix_section(results, STAMP, Fix(day(60), where=(("line", ("C",)),)))
    assert "back to the old level since the fix: from 8.0% to 3.0%" in section.verdict.text
    assert section.figures[1].detail == "320 in 4,000 units, 10 Feb to 1 Mar"


@pytest.mark.parametrize(
    "fix",
    [
        Fix(date(2020, 1, 1)),
        Fix(day(60), where=(("line", ("Z",)),)),
        Fix(day(60), where=(("tool", ("A",)),)),
        Fix(day(60), mode="Burr"),
    ],
)
def test_a_fix_that_the_data_on_show_cannot_judge_says_so(fix):
    section = fix_section(plant(A=exact(stepped(*EPISODE), 400)), STAMP, fix)
    assert ("cannot be judged here" in section.verdict.text, section.charts) == (True, ())


def test_a_bookmark_of_the_first_release_keeps_its_fix_and_volume():
    settings = daily_settings({"fix": ["2026-03-28"], "fix_at": ["12"], "made_per_day": ["5000"]})
    assert (settings.fixes, settings.volumes) == ((Fix(date(2026, 3, 28)), Fix(12)), (Volume("day", 5000),))


def test_fixes_come_back_from_their_stored_form_and_nonsense_is_passed_over():
    fixes = (Fix(day(3), 'new "nozzle" ½', (("Line no.", ("A, B", "C")),), "Short shot"), Fix(day(9)))
    nonsense = ["2026-03-01 [1]", '2026-03-01 {"where": {"a": 1}}', "2026-03-01 {", "soon", ""]
    assert FIXES.read({"fix": FIXES.texts(fixes) + nonsense}) == fixes


def test_a_fix_for_a_lot_that_has_run_out_does_not_wait_for_more_of_it():
    counts = exact(stepped(*EPISODE), 1000)
    results = plant("lot", **{f"L{start}": counts.take(slice(start, start + 20)) for start in range(0, 90, 20)})
    text = fix_section(results, STAMP, Fix(day(60), where=(("lot", ("L40",)),))).verdict.text
    assert text.endswith("It has not run since 1 Mar, so check this fix for all defects instead.")


@pytest.mark.parametrize("inspected", [3000, 30_000])
def test_a_cure_within_a_week_is_not_blurred_by_that_week(inspected):
    rates = stepped((10, 0.03), (6, 0.08), (1, 0.045), (6, 0.03))
    weeks = (replace(simulate(rates, inspected, seed), period="week") for seed in range(10))
    assert [check_fix(find_trend(counts), 16).outcome for counts in weeks].count("back") >= 9


def test_a_cure_that_takes_three_days_to_show_is_judged_from_then():
    check = check_fix(find_trend(exact(stepped(*EPISODE[:2], *sloped(0.06, 0.04, 3), (12, 0.03)), 5000)), 60)
    assert (check.outcome, check.after.level.value) == ("back", approx(0.03, abs=0.001))


def test_a_fix_that_halts_a_drift_has_not_made_things_worse():
    assert outcomes(stepped(*sloped(0.02, 0.07, 60), (30, 0.07)), 1000, index=60, runs=15).count("no_better") >= 14


def test_a_fix_gets_no_credit_for_a_fall_that_was_under_way():
    verdict = fix_section(plant(A=exact(np.linspace(0.08, 0.02, 120), 2000)), STAMP, Fix(day(70))).verdict
    assert (verdict.tone, "already drifting down" in verdict.text) == ("unsure", True)


def test_a_fix_that_shows_no_fall_yet_is_not_said_to_owe_one_to_a_drift():
    verdict = fix_section(plant(A=exact(np.linspace(0.08, 0.02, 120), 200)), STAMP, Fix(day(117))).verdict
    assert verdict.text.startswith("Already down before the fix")
    assert "already drifting down" not in verdict.text


def test_a_harder_mix_after_a_fix_is_not_held_against_it():
    hard = np.repeat([150, 700], 30)
    results = plant("product", easy=exact(stepped((60, 0.02)), 1000 - hard), hard=exact(stepped((60, 0.1)), hard))
    verdict = fix_section(results, STAMP, Fix(day(30))).verdict
    assert (verdict.tone, "comes from the mix" in verdict.text) == ("unsure", True)
