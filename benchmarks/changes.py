"""The change engine on simulated lines: fixes, drifts, defects per unit, many groups and the simulator."""

import time
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

import qcanalysis
from benchmarks.measuring import duration, heading, row
from qcanalysis.changes.screen import fit_quickly
from qcanalysis.changes.trend import find_trend
from qcanalysis.defects.models.fix import check_fix
from qcanalysis.defects.models.power import Scenario, measure_power
from tests.defects.lines import counts_of, simulate, sloped, stepped

RUNS = 200

# the rates by day, the first day with the fix, and the right answers
FIXES = {
    "Cured": ([(60, 0.03), (30, 0.08), (30, 0.03)], 90, {"back"}),
    "Half cured": ([(60, 0.03), (30, 0.09), (30, 0.06)], 90, {"not_back"}),
    "No effect": ([(60, 0.03), (60, 0.08)], 90, {"no_better"}),
    "No effect, and a fall 20 days later": ([(76, 0.03), (30, 0.08), (30, 0.03)], 86, {"no_better"}),
    "Cuts a drift": ([(20, 0.02), *sloped(0.02, 0.07, 50), (20, 0.02)], 70, {"back", "better"}),
    "Cured over three days": ([(60, 0.03), (30, 0.08), *sloped(0.07, 0.04, 3), (15, 0.03)], 90, {"back"}),
    "Halts a drift": ([*sloped(0.02, 0.07, 60), (30, 0.07)], 60, {"no_better"}),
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
    "Step, with carry-over": ([(130, 0.04), (70, 0.07)], 0.25, 0.6, "worse"),
    "Two steps": ([(110, 0.03), (45, 0.045), (45, 0.07)], 0, 0, "worse"),
    "Drift that gathers pace": ([(1, rate) for rate in np.geomspace(0.02, 0.08, 200)], 0, 0, "worse"),
    "Drift": (sloped(0.03, 0.06, 200), 0, 0, "worse"),
}
# the spread and carry-over of the scatter, the share of bad days and of days run, the rate, and the changes in each
GROUPS = {
    "steady": (0, 0, 0, 1, 0.04, 0),
    "scattered": (0.3, 0, 0, 1, 0.04, 0),
    "with bad days": (0, 0, 0.01, 1, 0.04, 0),
    "with gaps": (0, 0, 0, 0.7, 0.04, 0),
    "rare defects": (0, 0, 0, 1, 0.0004, 0),
    "two changes each": (0, 0, 0, 1, 0.04, 2),
    "scatter that carries over": (0.25, 0.6, 0, 1, 0.04, 0),
}
SCENARIOS = {
    "A rise that is soon found": Scenario(0.04, 0.06, 31, 60, 350),
    "One that is never found": Scenario(0.04, 0.041, 180, 209, 100),
    "One that is long in doubt": Scenario(0.04, 0.048, 180, 209, 400),
}


def many_series(folder):
    heading("500 groups × 365 days, each at its own rate", "Reading and search", "The groups' answers")
    for name, settings in GROUPS.items():
        content = pd.concat(_group(seed, *settings) for seed in range(500)).to_csv(index=False).encode()
        started = time.process_time()
        analysis = qcanalysis.analyze(content, by="product")
        analysed = time.process_time()
        analysis.to_dict()
        row(name.capitalize(), duration(analysed - started), duration(time.process_time() - analysed))
    heading("Simulator", "CPU time")
    for name, scenario in SCENARIOS.items():
        started = time.process_time()
        measure_power(scenario)
        row(name, duration(time.process_time() - started))


def _group(seed, spread, carry_over, bad_days, days_run, rate, changes, days=365):
    rng = np.random.default_rng(seed)
    rates = rate * rng.lognormal(0, 0.4) * np.where(rng.random(days) < bad_days, 4, 1)
    for _ in range(changes):
        rates[rng.integers(days) :] *= rng.choice([0.6, 1.6])
    counts = simulate(rates.clip(max=0.9), rng.integers(100, 600, days), rng.integers(2**32), spread, carry_over)
    columns = {"date": counts.starts, "product": f"P{seed:03}", "inspected": counts.inspected}
    return pd.DataFrame(columns | {"defective": counts.defective})[rng.random(days) < days_run]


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
            fit, full = fit_quickly(counts), find_trend(counts)
            plain = fit and fit.trend(looks=1)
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
