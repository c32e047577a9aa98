"""The search for problems: how often it is right on simulated plants, and how long it takes."""

import statistics
import time

import numpy as np

from benchmarks import plants
from benchmarks.measuring import duration, heading, row
from qcanalysis.changes.inspections import gather_inspections
from qcanalysis.changes.trend import find_trend
from qcanalysis.problems.search import find_problems
from qcanalysis.reading.records import DAY, PASSED, AttemptLog, DailyCounts, Labels, Timeline

RUNS = 25
FIRST_DAY = 20454
WIDE = (6, 12, 3, 8, 24, 4, 40, 5, 2, 16, 6, 30, 3, 10, 4, 7, 50, 9, 2, 20)  # values in each column


def causes(_, runs=RUNS, seed=7):
    """Each cell gives the share that is right and, in brackets, the share in which something innocent is blamed."""
    heading("Right (wrongly blamed)", *plants.LAYOUTS)
    for number, fault in enumerate(plants.INNOCENT + plants.GUILTY):
        seeds = [[seed, number, run] for run in range(runs * (4 if fault == "steady" else 1))]
        row(fault, *(_shares(layout, fault, seeds) for layout in plants.LAYOUTS.values()))


def _shares(layout, fault, seeds):
    drawn = (plants.simulate(layout, fault, seed) for seed in seeds)
    outcomes = np.array([plants.judge(plant, plants.search(plant)) for plant in drawn])
    right, wrong = np.mean(outcomes == "right"), np.mean(outcomes == "wrong")
    return f"{right:.0%} ({wrong:.0%})" if wrong else f"{right:.0%}"


def problem_search(_, rows=5_000_000):
    five_columns, dozens = plants.Layout(periods=120, operators=9), plants.LAYOUTS["dozens of values"]
    inputs = {
        "One series, 365 days": lambda: _series(365),
        "5 columns and 5 types × 120 days": lambda: plants.simulate(five_columns, "two at once", 0).records(),
        "5 columns, dozens of values": lambda: plants.simulate(dozens, "pair", 0).records(),
        f"1 column and 12 modes × {rows:,} rows": lambda: _log(rows, WIDE[:1]),
        f"20 columns and 12 modes × {rows:,} rows": lambda: _log(rows, WIDE),
    }
    heading("Search for problems", "CPU time", "First found")
    for name, make in inputs.items():
        inspections = gather_inspections(make(), None)
        trend, times = find_trend(inspections.counts), []
        for _ in range(3):
            start = time.process_time()
            found = find_problems(inspections, trend)
            times.append(time.process_time() - start)
        row(name, duration(statistics.median(times)), found[0].where if found else "")


def _series(days):
    inspected = np.full(days, 300)
    defective = np.random.default_rng(0).binomial(inspected, 0.05)
    return DailyCounts(Timeline("dates", (FIRST_DAY + np.arange(days)) * DAY), inspected, defective)


def _log(rows, sizes):
    """A year in which one value of the first column, with one of the second, goes bad for the last ten days."""
    rng = np.random.default_rng(0)
    day = np.sort(rng.integers(365, size=rows))
    codes = [rng.integers(size, size=rows, dtype=np.int16) for size in sizes]
    struck = np.all([day >= 355, *(column == 1 for column in codes[:2])], axis=0)
    modes = np.where(rng.random(rows) < np.where(struck, 0.4, 0.08), rng.integers(12, size=rows), PASSED)
    columns = {
        f"column {chr(65 + at)}": Labels(column, tuple(f"V{code}" for code in range(size)))
        for at, (column, size) in enumerate(zip(codes, sizes, strict=True))
    }
    mode = Labels(modes.astype(np.int16), tuple(f"Mode {code}" for code in range(12)))
    return AttemptLog(
        np.arange(rows + 1, dtype=np.int32), Timeline("dates", (FIRST_DAY + day) * DAY), mode, attributes=columns
    )
