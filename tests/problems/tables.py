"""Small plants whose truth is stated in the test."""

from itertools import product

import numpy as np
import pandas as pd

from qcanalysis.changes.inspections import gather_inspections
from qcanalysis.changes.trend import find_trend
from qcanalysis.problems.naming import name_problem, name_state
from qcanalysis.problems.search import find_problems
from qcanalysis.reading.records import DAY, DailyCounts, Labels, Timeline

MONDAY = 20458  # 5 January 2026
MACHINES, SHIFTS = ["M1", "M2", "M3", "M4"], ["Early", "Late", "Night"]


def grid(days=60, **columns):
    """A row for each day and combination."""
    return pd.DataFrame(product(range(days), *columns.values()), columns=["day", *columns])


def draw(table, rate, units=500, seed=0, scatter=0.0):
    """`rate` is one for each row, or a dict of them by type of defect."""
    rng, rates = np.random.default_rng(seed), rate if isinstance(rate, dict) else {None: rate}
    wobble = rng.lognormal(0, scatter, len(table))
    counts = {name: rng.binomial(units, np.asarray(each) * wobble) for name, each in rates.items()}
    types = {f"type:{name}": count for name, count in counts.items() if name}
    return table.assign(inspected=units, defective=sum(counts.values()), **types)


def exact(table, factor, units=1500):
    """Counts free of chance, at `factor` times 3%."""
    return table.assign(inspected=units, defective=np.rint(units * 0.03 * factor).astype(int))


def inspections_of(table, counted="units"):
    types = {name[5:]: table[name].to_numpy() for name in table if name.startswith("type:")}
    columns = {}
    for heading in table.columns.difference(["day", "inspected", "defective"], sort=False):
        if not heading.startswith("type:"):
            codes, names = pd.factorize(table[heading].astype(str), sort=True)
            columns[heading] = Labels(codes, tuple(names))
    time = Timeline("dates", (MONDAY + table.day.to_numpy()) * DAY)
    counts = table.inspected.to_numpy(), table.defective.to_numpy()
    return gather_inspections(DailyCounts(time, *counts, columns, types, counted=counted), None)


def find(table, counted="units"):
    inspections = inspections_of(table, counted)
    return find_problems(inspections, find_trend(inspections.counts))


def told(table):
    """Each problem as (name, state)."""
    return [(name_problem(problem), name_state(problem)) for problem in find(table)]
