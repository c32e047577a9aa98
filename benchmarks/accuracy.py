"""How often the verdicts are wrong on simulated lines: those on daily defects beside ruptures."""

from itertools import product

import numpy as np

from benchmarks import peers
from benchmarks.measuring import heading, row
from qcanalysis.changes.trend import find_trend
from tests.defects.lines import simulate
from tests.retest.builders import from_histories

RUNS = 200
NEAR = 5  # days within which a change counts as found

# days, rate, inspected a day, spread and carry-over of the scatter, bad days, and the factor of the change
LINES = {
    "Ordinary": (90, 0.04, 200, 0, 0, 0, 1.7),
    "Samples of 5": (200, 0.1, 5, 0, 0, 0, 3),
    "Samples of a million": (90, 0.02, 10**6, 0.1, 0, 0, 1.2),
    "30 ppm": (120, 3e-5, 10**5, 0, 0, 0, 2),
    "Day-to-day scatter": (90, 0.04, 2000, 0.25, 0, 0, 1.6),
    "Scatter that carries over": (120, 0.04, 2000, 0.2, 0.6, 0, 1.8),
    "Four bad days": (120, 0.04, 200, 0, 0, 4, 1.7),
    "Five years": (1825, 0.03, 500, 0.15, 0, 10, 1.4),
}
# the share of dead units, the others' chance of failing a retest, and the right label
MODES = {
    "Real defect": (0.85, 0.3, "persistent"),
    "False failure": (0.02, 0.2, "recovers"),
    "Mixed": (0.35, 0.25, "mixed"),
}
ATTEMPTS = 3


def _line(seed, changes, days, rate, inspected, spread, carry_over, bad_days, factor):
    rng = np.random.default_rng(seed)
    rates, truth = np.full(days, rate), [int(rng.integers(days // 5, days * 4 // 5))] * changes
    for day in truth:
        rates[day:] *= factor
    rates[rng.choice(days, bad_days, replace=False)] *= 4
    return simulate(rates, inspected, rng.integers(2**32), spread, carry_over), truth


def _is_wrong(found, truth):
    return len(found) != len(truth) or any(abs(a - b) > NEAR for a, b in zip(found, truth, strict=True))


def _history(rng, dead, refail):
    chance, tests = 1 if rng.random() < dead else refail, ["fault"]
    while len(tests) < ATTEMPTS and tests[-1] != "PASS":
        tests.append("fault" if rng.random() < chance else "PASS")
    return tests


def _retests():
    heading("Mode", "First failures", "Right label", "Too few to say", "Wrong label", "95% range covers")
    rng = np.random.default_rng(0)
    for (name, (dead, refail, label)), units in product(MODES.items(), (10, 200)):
        truth, found = dead + (1 - dead) * refail ** (ATTEMPTS - 1), []
        for _ in range(RUNS):
            (mode,) = from_histories([_history(rng, dead, refail) for _ in range(units)], limit=ATTEMPTS).modes
            right, unsure = mode.label == label, mode.label == "too_few"
            covers = mode.not_cleared.low <= truth <= mode.not_cleared.high
            found.append((right, unsure, not (right or unsure), covers))
        row(name, str(units), *(f"{share:.1%}" for share in np.mean(found, axis=0)))


def accuracy(folder):
    _changes()
    _retests()


def _changes():
    heading("Line", "False alarms", "ruptures", "Missed or misdated", "ruptures", "90% range covers")
    for number, (name, settings) in enumerate(LINES.items()):
        wrong, covered = np.zeros((2, 2)), []
        for changes, run in np.ndindex(2, RUNS):
            counts, truth = _line([number, changes, run], changes, *settings)
            found = find_trend(counts).changes
            answers = [change.index for change in found], peers.ruptures_changes(counts.defective, counts.inspected)
            wrong[changes] += [_is_wrong(answer, truth) for answer in answers]
            if len(found) == len(truth) == 1:
                covered.append(found[0].earliest <= truth[0] <= found[0].latest)
        row(name, *(f"{share:.1%}" for share in (wrong / RUNS).ravel()), f"{np.mean(covered):.0%}")
