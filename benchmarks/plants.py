"""Simulated plants of several layouts, with faults whose rows are known."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from qcanalysis.changes.inspections import gather_inspections
from qcanalysis.changes.trend import find_trend
from qcanalysis.problems.search import find_problems
from qcanalysis.problems.slices import rows_of
from qcanalysis.reading.records import PASSED, AttemptLog, DailyCounts, Labels, Timeline

MONDAY = pd.Timestamp("2026-01-05")
TYPES = {"Short shot": 0.4, "Flash": 0.25, "Splay": 0.2, "Sink": 0.1, "Burn": 0.05}
INNOCENT = ("steady", "all alike", "one improves")
GUILTY = ("one value", "two values", "pair", "over", "mended", "two at once", "lot", "one type")


@dataclass(frozen=True)
class Layout:
    """Every period has a row for each machine and shift, except where values take turns on a single line."""

    periods: int = 100
    machines: int = 5
    shifts: int = 3
    products: int = 4
    operators: int = 0
    units: tuple[int, int] = (150, 500)
    days_apart: int = 1  # 0 for a file without dates
    weekends: bool = True
    take_turns: bool = False
    lots_differ: float = 0.08
    wander: float = 0.0  # of each machine, carrying over from day to day
    rate: float = 0.03
    counted: str = "units"
    log: bool = False


LAYOUTS = {
    "presses": Layout(weekends=False),
    "dozens of values": Layout(periods=90, machines=36, shifts=2, products=24, operators=30),
    "weekly": Layout(periods=40, machines=6, shifts=2, units=(800, 2500), days_apart=7),
    "undated": Layout(periods=60, days_apart=0),
    "wandering": Layout(lots_differ=0.15, wander=0.12),
    "taking turns": Layout(periods=150, machines=3, shifts=1, units=(1000, 3000), take_turns=True),
    "defects per unit": Layout(units=(8, 25), rate=1.2, counted="defects"),
    "test log": Layout(periods=45, machines=4, shifts=2, units=(150, 250), rate=0.06, log=True),
}


@dataclass(frozen=True, eq=False)
class Plant:
    layout: Layout
    table: pd.DataFrame  # period, the columns, inspected, defective and a count for each type
    faults: list[np.ndarray]  # the rows that each struck
    improved: np.ndarray  # the rows of a machine that got better, which may rightly be named for its earlier rate

    @property
    def headings(self):
        return [*self.table.columns[1 : self.table.columns.get_loc("inspected")]]

    def dates(self):
        period = self.table.period.to_numpy()
        days = period * self.layout.days_apart if self.layout.weekends else period // 5 * 7 + period % 5
        return MONDAY + pd.to_timedelta(days, "D")

    def csv(self):
        return self.table.drop(columns="period").set_index(self.dates().rename("date")).to_csv().encode()

    def records(self):
        """As reading would give them, and for each of their rows the row of the table."""
        table, dated = self.table, self.layout.days_apart > 0
        ticks = self.dates().as_unit("ms").asi8 if dated else table.period.to_numpy()
        time = Timeline("dates" if dated else "order", ticks)
        columns = {name: Labels(*_coded(table[name])) for name in self.headings}
        if not self.layout.log:
            types = {name: table[name].to_numpy() for name in TYPES}
            counts = table.inspected.to_numpy(), table.defective.to_numpy()
            return DailyCounts(time, *counts, columns, types, counted=self.layout.counted), np.arange(len(table))
        outcomes = table[list(TYPES)].assign(passed=table.inspected - table.defective).to_numpy()
        rows = np.repeat(np.arange(len(table)), table.inspected)
        modes = Labels(np.repeat(np.tile([*range(len(TYPES)), PASSED], len(table)), outcomes.ravel()), tuple(TYPES))
        columns = {name: column.take(rows) for name, column in columns.items()}
        return AttemptLog(np.arange(len(rows) + 1), time.take(rows), modes, attributes=columns), rows


def _coded(column):
    codes, names = pd.factorize(column, sort=True)
    return codes, tuple(names)


def simulate(layout, fault, seed):
    rng = np.random.default_rng(seed)
    codes = _schedule(layout, rng)
    period = codes.pop("period")
    level = np.log(layout.rate) + rng.normal(0, 0.12, len(period)) + rng.normal(0, 0.1, layout.periods)[period]
    for name, column in codes.items():
        spread = {"lot": layout.lots_differ, "shift": 0.1, "operator": 0.05}.get(name, 0.2)
        level += rng.normal(0, spread, column.max() + 1)[column]
    drift = lfilter([0.7], [1, -0.7], rng.normal(0, layout.wander, (layout.machines, layout.periods)))
    rates = np.exp(level + drift[codes["machine"], period])[:, None] * list(TYPES.values())
    faults, improved = [], np.zeros(len(period), bool)
    for rows, factor in _strikes(fault, period, codes, rng):
        rates[rows] *= factor
        faults += [rows] * (fault in GUILTY)
        improved |= np.isin(codes["machine"], codes["machine"][rows]) & (fault == "one improves")
    inspected = rng.integers(*layout.units, len(period))
    if layout.counted == "units":
        counts = rng.multinomial(inspected, np.column_stack([rates, 1 - rates.sum(axis=1)]))[:, :-1]
    else:
        counts = rng.poisson(inspected[:, None] * rates)
    labels = {name: [f"{name[0].upper()}{code + 1:02}" for code in column] for name, column in codes.items()}
    totals = {"inspected": inspected, "defective": counts.sum(axis=1)} | dict(zip(TYPES, counts.T, strict=True))
    return Plant(layout, pd.DataFrame({"period": period, **labels, **totals}), faults, improved)


def _schedule(layout, rng):
    if layout.take_turns:
        period = np.arange(layout.periods)
        machine, product = rng.integers(layout.machines, size=len(period)), rng.integers(2, size=len(period))
        return {"period": period, "machine": machine, "product": product, "lot": period // 12}
    period, machine, shift = np.indices((layout.periods, layout.machines, layout.shifts)).reshape(3, -1)
    offset = rng.integers(8, size=layout.machines)[machine]
    product = rng.integers(layout.products, size=(layout.periods + 8, layout.machines))[(period + offset) // 3, machine]
    codes = {"period": period, "machine": machine, "shift": shift, "product": product, "lot": (period + offset) // 8}
    return codes | ({"operator": rng.integers(layout.operators, size=len(period))} if layout.operators else {})


def _strikes(fault, period, codes, rng):
    """The rows that a fault strikes, and the factor for their rates."""
    periods, machine = period.max() + 1, codes["machine"]
    start = int(periods * rng.uniform(0.65, 0.82))
    late, middle = period >= start, (period >= start - periods // 3) & (period < start - periods // 8)
    one, other = (machine == code for code in rng.choice(machine.max() + 1, 2, replace=False))
    second = codes.get("shift", codes["product"]) == 1
    return {
        "steady": [],
        "all alike": [(late, 1.6)],
        "one improves": [(late & one, 0.5)],
        "one value": [(late & one, 2)],
        "two values": [(late & one, 2), (late & other, 2)],
        "pair": [(late & one & second, 3)],
        "over": [(middle & one, 2.2)],
        "mended": [(~late & one, 2.5)],
        "two at once": [(late & one, 2), ((period >= start - 5) & (codes["product"] == 1), 2)],
        "lot": [(codes["lot"] == codes["lot"][late.argmax()], 2.2)],
        "one type": [(late & one, np.where(np.array(list(TYPES)) == "Sink", 5, 1))],
    }[fault]


def search(plant):
    """The problems, and for each that names a slice and began or ended within the data, its rows of the table."""
    data, table_rows = plant.records()
    inspections = gather_inspections(data, None)
    problems = find_problems(inspections, find_trend(inspections.counts))
    slices = [rows_of(inspections, problem.where) for problem in problems if problem.where and not problem.standing]
    return problems, [np.isin(np.arange(len(plant.table)), table_rows[inside]) for inside in slices]


def is_right(plant):
    """Whether the slices named are those struck, to nine rows in ten over the time of the faults."""
    named = [rows for rows in search(plant)[1] if (rows & ~plant.improved).any()]
    if not (plant.faults and named):
        return not (plant.faults or named)
    struck, period = np.any(plant.faults, axis=0), plant.table.period
    during = period.between(max(period[rows].min() for rows in plant.faults), period[struck].max())
    blamed = np.any(named, axis=0)
    return (blamed & struck & during).sum() >= 0.9 * ((blamed | struck) & during).sum() and all(
        (rows & struck).any() for rows in named
    )
