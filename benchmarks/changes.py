"""The change engine on simulated lines: fixes, drifts, defects per unit, and the screen for many groups."""

from collections import Counter
from dataclasses import replace

import numpy as np

from benchmarks.measuring import heading, row
from qcanalysis.changes.screen import glance_at, plain_trend
from qcanalysis.changes.trend import find_trend
from qcanalysis.defects.models.fix import check_fix
from tests.defects.lines import counts_of, simulate, sloped, stepped

RUNS = 200

# the rates by day, the first day with the fix, and the right answers
FIXES = {
    "Cured": ([(60, 0.03), (30, 0.08), (30, 0.03)], 90, {"back"}),
    "Half cured": ([(60, 0.03), (30, 0.09), (30, 0.06)], 90, {"not_back"}),
    "No effect": ([(60, 0.03), (60, 0.08)], 90, {"no_better"}),
    "No effect, and a fall 20 days later": ([(76, 0.03), (30, 0.08), (30, 0.03)], 86, {"no_better"}),
    "Cuts a drift": ([(20, 0.02), *sloped(0.02, 0.07, 50), (20, 0.02)], 70, {"back", "better"}),
    "Nothing was wrong": ([(120, 0.04)], 90, {"no_better"}),
}
# the rates by day, the spread and carry-over of the scatter, and the right verdict
LINES = {
    "Steady": ([(200, 0.04)], 0, 0, "no_change"),
    "Steady, scattered": ([(200, 0.04)], 0.25, 0, "no_change"),
    "Scatter that carries over": ([(200, 0.04)], 0.25, 0.6, "no_change"),
    "A bad day": ([(100, 0.04), (1, 0.16), (99, 0.04)], 0, 0, "no_change"),
    "Step": ([(130, 0.04), (70, 0.06)], 0, 0, "worse"),
    "Step, scattered": ([(130, 0.06), (70, 0.035)], 0.25, 0, "better"),
    "Recent step": ([(193, 0.04), (7, 0.08)], 0, 0, "worse"),
    "Spell": ([(120, 0.04), (12, 0.08), (68, 0.04)], 0, 0, "back_to_normal"),
    "Drift": (sloped(0.03, 0.06, 200), 0, 0, "worse"),
}


def changes(folder, runs=RUNS):
    _fixes(runs)
    _screen(runs)
    _defects_per_unit(runs)


def _fixes(runs):
    heading("Fix, at 200 inspected a day", "Right", "Too early", "Wrong")
    for name, (stages, index, right) in FIXES.items():
        trends = (find_trend(simulate(stepped(*stages), 200, seed)) for seed in range(runs))
        found = Counter(check_fix(trend, index).outcome for trend in trends)
        good, early = sum(found[outcome] for outcome in right), found["too_early"]
        row(name, *(f"{number / runs:.1%}" for number in (good, early, runs - good - early)))


def _screen(runs):
    heading("One of many groups", "Spared the full model", "Right verdict", "Right by the full model")
    for name, (stages, spread, carry_over, right) in LINES.items():
        found = []
        for seed in range(runs):
            counts = simulate(stepped(*stages), 300, seed, spread, carry_over)
            plain, full = plain_trend(glance_at(counts), looks=1), find_trend(counts)
            found.append((plain is not None, (plain or full).verdict == right, full.verdict == right))
        row(name, *(f"{share:.1%}" for share in np.mean(found, axis=0)))


def _defects_per_unit(runs):
    heading("Defects per unit, 8 units a day at about 1.6", "Right verdict", "95% range covers")
    for name, (stages, spread, carry_over, right) in LINES.items():
        found, rates = [], stepped(*stages) * 40
        for seed in range(runs if not carry_over else 0):
            rng = np.random.default_rng(seed)
            defects = rng.poisson(8 * rates * rng.lognormal(-(spread**2) / 2, spread, len(rates)))
            trend = find_trend(replace(counts_of(defects, 8), counted="defects"))
            found.append((trend.verdict == right, trend.now.estimate.low <= rates[-1] <= trend.now.estimate.high))
        if found:
            row(name, *(f"{share:.1%}" for share in np.mean(found, axis=0)))
