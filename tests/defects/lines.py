"""Simulated production lines with known truth."""

import numpy as np
from scipy.special import expit, logit

from qcanalysis.changes.counts import Counts
from qcanalysis.changes.inspections import gather_inspections
from qcanalysis.defects.results import measure_defects
from qcanalysis.reading.records import DAY, DailyCounts, Labels, Timeline

FIRST_DAY = 20454  # 1 January 2026


def counts_of(defective, inspected=100):
    defective = np.asarray(defective)
    slots = FIRST_DAY + np.arange(len(defective))
    return Counts(np.broadcast_to(inspected, defective.shape).copy(), defective, slots, "day", dated=True)


def stepped(*stages):
    """A rate per day, from (days, rate) pairs."""
    return np.concatenate([np.full(days, rate) for days, rate in stages])


def sloped(first, last, days):
    return [(1, rate) for rate in np.linspace(first, last, days)]


def simulate(rates, inspected, seed, spread=0.0, carry_over=0.0):
    rng = np.random.default_rng(seed)
    noise = rng.standard_normal(len(rates))
    for day in range(1, len(rates)):
        noise[day] = carry_over * noise[day - 1] + np.sqrt(1 - carry_over**2) * noise[day]
    return counts_of(rng.binomial(inspected, expit(logit(rates) + spread * noise)), inspected)


def exact(rates, inspected):
    return counts_of(np.rint(rates * inspected).astype(int), inspected)


def plant(heading="line", **groups):
    """The results for several groups' counts, side by side in one table."""
    columns = {
        name: np.concatenate([getattr(counts, name) for counts in groups.values()])
        for name in ("slots", "inspected", "defective")
    }
    labels = Labels(np.repeat(np.arange(len(groups)), [len(counts) for counts in groups.values()]), tuple(groups))
    data = DailyCounts(
        Timeline("dates", columns["slots"] * DAY),
        columns["inspected"],
        columns["defective"],
        {heading: labels},
        counted=next(iter(groups.values())).counted,
    )
    return measure_defects(gather_inspections(data, None))
