"""Simulated plants of several layouts, with faults whose rows are known."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from qcanalysis.changes.inspections import gather_inspections
from qcanalysis.changes.trend import find_trend
from qcanalysis.problems.search import find_problems
from qcanalysis.reading.records import PASSED, AttemptLog, DailyCounts, Labels, Timeline

MONDAY = pd.Timestamp("2026-01-05")
TYPES = {"Short shot": 0.4, "Flash": 0.25, "Splay": 0.2, "Sink": 0.1, "Burn": 0.05}
INNOCENT = ("steady", "all alike", "one improves")
GUILTY = ("one value", "two values", "pair", "over", "mended", "two at once", "lot", "one type", "product", "drift")
CAUSES = {
    "pair": {"machine", "shift", "product"},
    "two at once": {"machine", "product"},
    "lot": {"lot"},
    "product": {"product"},
}  # the other faults lie in a machine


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
    product_run: tuple[int, int] = (1, 1)  # the fewest and most periods for which a product keeps its turn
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
    "taking turns": Layout(periods=150, machines=3, products=2, units=(1000, 3000), take_turns=True),
    "long runs": Layout(periods=150, machines=3, products=3, units=(1000, 3000), take_turns=True, product_run=(5, 8)),
    "defects per unit": Layout(units=(8, 25), rate=1.2, counted="defects"),
    "test log": Layout(periods=45, machines=4, shifts=2, units=(150, 250), rate=0.06, log=True),
}


@dataclass(frozen=True, eq=False)
class Plant:
    layout: Layout
    table: pd.DataFrame  # period, the columns, inspected, defective and a count for each type
    faults: list[np.ndarray]  # the rows that each struck
    causes: set[str]  # the columns in which they lie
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
        """As reading would give them."""
        table, dated = self.table, self.layout.days_apart > 0
        ticks = self.dates().as_unit("ms").asi8 if dated else table.period.to_numpy()
        time = Timeline("dates" if dated else "order", ticks)
        columns = {name: Labels(*_coded(table[name])) for name in self.headings}
        if not self.layout.log:
            types = {name: table[name].to_numpy() for name in TYPES}
            counts = table.inspected.to_numpy(), table.defective.to_numpy()
            return DailyCounts(time, *counts, columns, types, counted=self.layout.counted)
        outcomes = table[list(TYPES)].assign(passed=table.inspected - table.defective).to_numpy()
        rows = np.repeat(np.arange(len(table)), table.inspected)
        modes = Labels(np.repeat(np.tile([*range(len(TYPES)), PASSED], len(table)), outcomes.ravel()), tuple(TYPES))
        columns = {name: column.take(rows) for name, column in columns.items()}
        return AttemptLog(np.arange(len(rows) + 1), time.take(rows), modes, attributes=columns)

    def rows_of(self, where):
        table = self.table.assign(weekday=self.dates().day_name())
        return np.all([table[heading].isin(values) for heading, values in where], axis=0)


def _coded(column):
    codes, names = pd.factorize(column, sort=True)
    return codes, tuple(names)


def simulate(layout, fault, seed):
    rng = np.random.default_rng(seed)
    codes = _turns(layout, rng) if layout.take_turns else _side_by_side(layout, rng)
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
        if fault in GUILTY and rows.any():  # a product may not have had its turn
            faults.append(rows)
        improved |= np.isin(codes["machine"], codes["machine"][rows]) & (fault == "one improves")
    inspected = rng.integers(*layout.units, len(period))
    if layout.counted == "units":
        counts = rng.multinomial(inspected, np.column_stack([rates, 1 - rates.sum(axis=1)]))[:, :-1]
    else:
        counts = rng.poisson(inspected[:, None] * rates)
    labels = {name: [f"{name[0].upper()}{code + 1:02}" for code in column] for name, column in codes.items()}
    totals = {"inspected": inspected, "defective": counts.sum(axis=1)} | dict(zip(TYPES, counts.T, strict=True))
    causes = CAUSES.get(fault, {"machine"})
    return Plant(layout, pd.DataFrame({"period": period, **labels, **totals}), faults, causes, improved)


def _turns(layout, rng):
    period, (shortest, longest) = np.arange(layout.periods), layout.product_run
    machine = rng.integers(layout.machines, size=len(period))
    if longest == 1:
        product = rng.integers(layout.products, size=len(period))
    else:
        next_products = rng.integers(1, layout.products, size=len(period)).cumsum() % layout.products
        product = np.repeat(next_products, rng.integers(shortest, longest + 1, size=len(period)))[period]
    return {"period": period, "machine": machine, "product": product, "lot": period // 12}


def _side_by_side(layout, rng):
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
    sloping = one & (period >= periods // 2)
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
        "product": [(late & (codes["product"] == 1), 2)],
        "drift": [(sloping, 1 + 4 * (period[sloping, None] / periods - 0.5))],
    }[fault]


def search(plant):
    inspections = gather_inspections(plant.records(), None)
    return find_problems(inspections, find_trend(inspections.counts))


def judge(plant, problems):
    """Whether the slices said to have gone bad, early alarms included, are "right", "missed" or "wrong".

    They are wrong if one of them is in the wrong column, or holds mostly rows that no fault struck. They are right if
    they are the struck rows, to nine in ten over the time of the faults. Anything else is missed.
    """
    period = plant.table.period.to_numpy()
    struck = np.any([np.zeros(len(period), bool), *plant.faults], axis=0)
    blamed = np.zeros(len(period), bool)
    for problem in problems:
        if not problem.where or problem.standing:
            continue
        rows = plant.rows_of(problem.where)
        if plant.improved[rows].all():
            continue
        if struck[rows & np.isin(period, problem.periods)].mean() < 0.5 or not plant.causes & {*dict(problem.where)}:
            return "wrong"
        blamed |= rows
    if not plant.faults:
        return "right"
    during = (period >= max(period[rows].min() for rows in plant.faults)) & (period <= period[struck].max())
    return "right" if (blamed & struck & during).sum() >= 0.9 * ((blamed | struck) & during).sum() else "missed"
