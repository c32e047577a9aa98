"""Simulated logs of plants that retest in different ways, and how often their modes get the right label."""

import numpy as np
import pandas as pd

DAYS, LIMIT, MINUTE = 28, 3, 1 / 1440
# the share of faulty units, the others' chance of failing a retest, and the right label
MODES = {"contact": (0.02, 0.2, "recovers"), "hum": (0.35, 0.25, "mixed"), "crack": (0.85, 0.3, "persistent")}
HABITS = (
    "retested at once",
    "repaired after the last retest",
    "repaired at any attempt",
    "retested at the end of each shift",
    "retested each Friday",
    "all retested at the end",
    "untimed and sorted by attempt",
    "a few come back weeks later",
    "a few come back, and faulty units are pulled",
    "retests take days",
)
BATCHES = {  # days between batches, and the day of one
    "retested at the end of each shift": (1 / 3, 0),
    "retested each Friday": (7, 4.6),
    "all retested at the end": (DAYS, 0),
}


def truth(mode):
    faulty, again, _ = MODES[mode]
    return faulty + (1 - faulty) * again ** (LIMIT - 1)


def _next_test(habit, day, attempt, rng):
    soon = day + MINUTE * (1 + rng.exponential(4))
    if habit.startswith("a few") and rng.random() < 0.04:
        return day + rng.uniform(7, 21)
    if habit == "retests take days":
        return soon + rng.exponential(1.5)
    if habit.startswith("untimed"):
        return day + DAYS
    every, first = BATCHES.get(habit, (0, 0))
    if every and (attempt == 1 or "shift" in habit):
        return first + every * ((day - first) // every + 1) + rng.uniform(0, 0.04)
    return soon


def _tests(habit, mode, rng):
    """One failed unit's rows: day, result and repair."""
    faulty, again = rng.random() < MODES[mode][0], MODES[mode][1]
    rows = [(rng.uniform(0, DAYS), mode, "")]
    while rows[-1][1] != "PASS" and len(rows) < LIMIT:
        if faulty and "pulled" in habit and len(rows) > 1 and rng.random() < 0.5:
            return rows
        if faulty and habit == "repaired at any attempt" and rng.random() < 0.5:
            break
        failed = faulty or rng.random() < again
        rows.append((_next_test(habit, rows[-1][0], len(rows), rng), mode if failed else "PASS", ""))
    if rows[-1][1] != "PASS" and habit.startswith("repaired"):
        rows.append((rows[-1][0] + 0.05 + rng.exponential(1), "PASS" if rng.random() < 0.9 else mode, "Rework"))
    return rows


def simulate_habit(habit, seed, per_mode=200):
    rng = np.random.default_rng([HABITS.index(habit), seed])
    rows = [(f"G{unit}", day, "PASS", "") for unit, day in enumerate(rng.uniform(0, DAYS, 3 * per_mode))]
    rows += [(f"{mode}{unit}", *row) for mode in MODES for unit in range(per_mode) for row in _tests(habit, mode, rng)]
    table = pd.DataFrame(rows, columns=["serial", "day", "result", "repair"]).sort_values("day", kind="stable")
    if not habit.startswith(("all", "untimed")):
        table = table[table.day < DAYS]
    if not habit.startswith("untimed"):
        table["timestamp"] = pd.Timestamp("2026-06-01") + pd.to_timedelta(table.day, "D").dt.round("s")
    return table.drop(columns=["day"] if habit.startswith("repaired") else ["day", "repair"])


def score_habit(habit, runs, measure):
    """The shares of right labels, of wrong ones, and of ranges that hold the truth. `measure` takes a table."""
    scores = [
        (
            mode.label == MODES[mode.name][2],
            mode.label not in (MODES[mode.name][2], "too_few"),
            mode.not_cleared.low <= truth(mode.name) <= mode.not_cleared.high,
        )
        for seed in range(runs)
        for mode in measure(simulate_habit(habit, seed)).modes
    ]
    return np.mean(scores, axis=0)
