"""Each threshold earns its place: with it a case comes out right, and with it switched off the same case does not."""

from dataclasses import replace

import numpy as np
import pytest

from qcanalysis.changes import (
    chances,
    dating,
    drift,
    inspections,
    levels,
    like_for_like,
    mix,
    posterior,
    scatter,
    screen,
    trend,
)
from qcanalysis.changes import counts as periods
from qcanalysis.defects import clauses
from qcanalysis.defects.models import control, fix, power
from tests.defects.lines import exact, plant, simulate, sloped, stepped
from tests.defects.test_like_for_like import daily_turns, taking_turns


def found(counts):
    return trend.find_trend(counts)


def line(*stages, inspected=400):
    return exact(stepped(*stages), inspected)


def noisy(*stages, seed, inspected=200, **scattered):
    return simulate(stepped(*stages), inspected, seed, **scattered)


def by(period, counts):
    return replace(counts, period=period, slots=600 + np.arange(len(counts)))


def steps(counts):
    return sum(not change.gradual for change in found(counts).changes)


def drifts(counts):
    return [change.gradual for change in found(counts).changes] == [True]


def fixed(counts, index):
    return fix.check_fix(found(counts), index).outcome


def is_mix(hard, factor=1, inspected=1000, seed=0):
    hard, worse = np.repeat(np.rint(np.array(hard) * inspected).astype(int), 30), np.repeat([1, factor], 30)
    easy = simulate(0.02 * worse, inspected - hard, seed)
    return plant("product", easy=easy, hard=simulate(0.1 * worse, hard, seed + 1)).situation.mix is not None


def is_mix_beside_a_new_product():
    hard, new = np.repeat([200, 700], 30), line((60, 0.02), inspected=100).take(slice(30, None))
    products = {"easy": line((60, 0.02), inspected=1000 - hard), "hard": line((60, 0.1), inspected=hard), "new": new}
    return plant("product", **products).situation.mix is not None


def one_after_another(products):
    counts, running = noisy(*STEADY, seed=0), np.arange(90) % products
    return plant("product", **{f"P{number}": counts.take(running == number) for number in range(products)})


def last_change(results):
    return results.trend.changes[-1].index


def stepped_quickly(counts):
    return getattr(screened(counts), "changes", ())


def screened(counts):
    fit = screen.fit_quickly(counts)
    return fit and fit.trend(looks=1)


STEADY, STEP, SPELL = [(90, 0.04)], [(45, 0.04), (45, 0.07)], [(10, 0.03), (3, 0.05), (10, 0.03)]
BAD_DAY = (45, 0.04), (1, 0.16), (45, 0.04)
EPISODE = (40, 0.03), (20, 0.08), (30, 0.03)

# the threshold, the value that switches it off, and a case that then goes wrong
CASES = [
    (dating, "SURE", 0.5, lambda: steps(noisy(*STEADY, seed=78)) == 0),
    (dating, "SURE_OF_EACH", 0.5, lambda: steps(noisy((50, 0.05), (8, 0.1), seed=236, inspected=100)) == 1),
    (dating, "SHORTEST_LAST_STAGE", 1, lambda: steps(line((60, 0.04), (2, 0.1), inspected=1000)) == 0),
    (dating, "_NEARNESS", np.eye(3)[1], lambda: dating.date_range(np.r_[0.3, [0] * 9, 0.2, 0.28, 0.22], 0)[0] == 11),
    (drift, "_DRIFT_ODDS", 0, lambda: steps(noisy(*STEP, seed=16)) == 1),
    (drift, "_STEP_COST", 0, lambda: drifts(noisy(*sloped(0.03, 0.08, 90), seed=3, inspected=1000))),
    (
        drift,
        "SHORTEST_COARSE_DRIFT",
        2,
        lambda: steps(by("month", noisy(*SPELL, seed=31, inspected=3000, spread=0.1))) == 2,
    ),
    (levels, "CHANGE_SIZES", [(1, 0.4, 1.7)], lambda: steps(noisy((40, 0.04), (12, 0.08), (40, 0.04), seed=13)) == 2),
    (
        posterior,
        "SHORTEST_STAGE",
        2,
        lambda: steps(noisy((40, 0.04), (3, 0.08), (40, 0.04), seed=9, inspected=1000)) == 0,
    ),
    (posterior, "SHORTEST_COARSE_STAGE", 5, lambda: steps(by("week", line(*SPELL, inspected=5000))) == 2),
    (chances, "ONE_OFF_AGAIN", 0.01, lambda: steps(noisy((40, 0.04), (3, 0.15), (40, 0.04), seed=4)) == 0),
    (chances, "COARSE_AGAIN", 0.3, lambda: steps(by("week", noisy(*SPELL, seed=9, inspected=3000, spread=0.1))) == 2),
    (
        chances,
        "ANY_COUNT",
        1e-300,
        lambda: found(line((30, 1e-4), (1, 1), (30, 1e-4), inspected=10**5)).one_off == (30,),
    ),
    (
        scatter,
        "CARRY_OVER",
        {0: 1},
        lambda: not steps(noisy(*STEADY, seed=7, inspected=2000, spread=0.2, carry_over=0.6)),
    ),
    (
        scatter,
        "_MOST_CARRY_OVER",
        {},
        lambda: steps(by("month", noisy(*SPELL, seed=3, inspected=3000, spread=0.1))) == 2,
    ),
    (
        scatter,
        "_FEWEST_TO_CARRY",
        0,
        lambda: steps(noisy((25, 0.14), (60, 0.045), seed=384, inspected=15, spread=0.4)) == 1,
    ),
    (scatter, "_FAR", 10**6, lambda: len(scatter.plausible_scatters(noisy((3000, 0.04), seed=0))) <= 2),
    (
        trend,
        "_OFF_SLOPE",
        0,
        lambda: not found(noisy((20, 0.04), (20, 0.06), *sloped(0.06, 0.005, 30), seed=1, inspected=20_000)).one_off,
    ),
    (chances, "_MOST_ONE_OFFS", 1, lambda: not found(line(*[(4, 0.03), (1, 0.25)] * 6, (4, 0.03))).one_off),
    (trend, "_STILL_APART", 0, lambda: found(line(*EPISODE[:2], (30, 0.035))).verdict == "back_to_normal"),
    (
        trend,
        "_AS_GOOD_AS_BACK",
        0,
        lambda: found(line(*EPISODE[:2], (30, 0.031), inspected=10**6)).verdict == "back_to_normal",
    ),
    (trend, "LONG_DAYS", 0, lambda: not found(line(*STEP)).is_long_held),
    (trend, "LONG_PERIODS", 0, lambda: not found(by("month", line((12, 0.02), (6, 0.06)))).is_long_held),
    (mix, "_LARGE_PART", 0, lambda: is_mix([0.2, 0.7], seed=0)),
    (mix, "_CLEAR", np.inf, lambda: is_mix([0.2, 0.7], seed=0)),
    (screen, "_ODD_PERIOD", np.inf, lambda: getattr(screened(noisy(*BAD_DAY, seed=1)), "one_off", ()) == (45,)),
    (screen, "_ODD_STRETCH", np.inf, lambda: not screened(noisy((150, 0.04), (6, 0.085), (150, 0.04), seed=0))),
    (
        screen,
        "_CARRIED",
        np.inf,
        lambda: not screened(noisy(*STEADY, seed=3, inspected=2000, spread=0.2, carry_over=0.6)),
    ),
    (screen, "_BEYOND_DOUBT", 0.01, lambda: not screened(noisy((45, 0.04), (45, 0.05), seed=0))),
    (screen, "_LEANING", np.inf, lambda: screened(noisy(*STEADY, seed=0))),
    (screen, "_MOST_STEPS", 0, lambda: screened(noisy(*STEP, seed=0))),
    (
        control,
        "_WORTH_WIDENING",
        0,
        lambda: (
            control.stage_limits(found(noisy(*STEADY, seed=32, inspected=2000, spread=0.15, carry_over=0.8))).width >= 1
        ),
    ),
    (drift, "SHORTEST_DRIFT", 2, lambda: steps(noisy((6, 0.03), (6, 0.06), seed=30, inspected=3000, spread=0.1)) == 1),
    (drift, "BENDS", {1.0: 1}, lambda: found(exact(np.geomspace(0.02, 0.08, 150), 3000)).now.estimate.high > 0.08),
    (
        drift,
        "_RUNS_ON",
        1,
        lambda: found(noisy(*sloped(0.03, 0.08, 90), seed=0, inspected=500)).changes[-1].latest == 89,
    ),
    (levels, "_SPACING", 20, lambda: steps(noisy((30, 0.05), (30, 0.0502), (30, 0.1), seed=0, inspected=10**7)) == 2),
    (chances, "_SHORT_SERIES", np.inf, lambda: not found(noisy((2000, 0.04), seed=0)).one_off),
    (periods, "_BREAK", 1, lambda: not line(*STEADY).take(np.arange(90) % 7 < 5).breaks),
    (mix, "_LEAST_KNOWN", 0.99, lambda: is_mix_beside_a_new_product()),
    (mix, "_RUNS_DIFFER", 0, lambda: taking_turns("ABACBACABCABC", 8, stepped((96, 1), (8, 1.15))).situation.mix),
    (
        like_for_like,
        "_LEAST_RATIO",
        1,
        lambda: not taking_turns(daily_turns(0), 1, stepped((45, 1), (45, 1.13))).situation.is_worse,
    ),
    (like_for_like, "_MATTERS", np.inf, lambda: taking_turns(daily_turns(0), 1).trend.weighted_by),
    (like_for_like, "_PER_GROUP", 0, lambda: not one_after_another(45).trend.weighted_by),
    (
        like_for_like,
        "_IDLE",
        2,
        lambda: last_change(taking_turns("ABACBACABCAB", 8, stepped((60, 1), (36, 1.8)), 0)) == 60,
    ),
    (inspections, "_PAUSE", np.inf, lambda: not taking_turns("CCBBCCAAABAB", 8).situation.is_worse),
    (scatter, "_CLEAN_RUN", 99, lambda: steps(noisy((20, 1e-15), (6, 0.015), seed=0, inspected=1000)) == 1),
    (clauses, "_RECURRING", 1, lambda: not clauses.recurring(found(line(*BAD_DAY)))),
    (
        screen,
        "_hidden_variance",
        lambda *_: 1,
        lambda: not stepped_quickly(noisy((40, 0.04), seed=10, inspected=2000, spread=0.25, carry_over=0.6)),
    ),
    (power, "_HOPELESS", np.inf, lambda: power.measure_power(power.Scenario(0.04, 0.1, 9, 12, 2000)).found[-1] == 1),
    (fix, "_CLEAR", 1, lambda: fixed(noisy(*STEADY, seed=4), 45) == "no_better"),
    (fix, "_BOUND", 0, lambda: fixed(line(*EPISODE[:2], (3, 0.08), inspected=50), 60) == "too_early"),
    (fix, "_LAG", -1, lambda: fixed(line(*EPISODE), 55) == "back"),
    (fix, "_WORTHWHILE", 0, lambda: fixed(line(*STEADY), 45) == "no_better"),
]


@pytest.mark.parametrize(("module", "name", "off", "is_right"), CASES, ids=[case[1] for case in CASES])
def test_a_threshold_is_needed(module, name, off, is_right, monkeypatch):
    assert is_right()
    monkeypatch.setattr(module, name, off)
    assert not is_right()
