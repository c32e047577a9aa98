"""Simulated plants with several products, shifts and types of defect, whose truth is known."""

import numpy as np
import pandas as pd

from qcanalysis.changes.inspections import gather_inspections
from qcanalysis.reading.records import DAY, DailyCounts, Labels, Timeline

MONDAY = np.datetime64("2026-01-05")
TYPES = {"Splay": 0.5, "Short shot": 0.3, "Crack": 0.2}


def simulate_plant(
    seed, days=91, products=4, rate=0.03, units=200, spread=0.0, carry_over=0.0, monday=1.0, last_week=1.0, product=None
):
    """A row per day, product and shift. `last_week` multiplies the rate of one product, or of all, from that Monday."""
    rng = np.random.default_rng(seed)
    noise = rng.standard_normal((days, products + 1))
    for day in range(1, days):
        noise[day] = carry_over * noise[day - 1] + np.sqrt(1 - carry_over**2) * noise[day]
    day, made, shift = np.indices((days, products, 2)).reshape(3, -1)
    rates = rate * np.linspace(0.7, 1.3, products)[made] * np.exp(spread * (noise[day, made] + noise[day, -1]) / 2**0.5)
    rates *= np.where(day % 7 == 0, monday, 1)
    rates *= np.where((day // 7 == (days - 1) // 7) & ((made == product) | (product is None)), last_week, 1)
    inspected = rng.integers(units // 2, units * 3 // 2, len(day))
    defective = rng.binomial(inspected, np.minimum(rates, 1))
    columns = {"date": MONDAY + day, "product": [f"P{n + 1}" for n in made], "shift": np.array(["Day", "Night"])[shift]}
    types = dict(zip(TYPES, rng.multinomial(defective, list(TYPES.values())).T, strict=True))
    return pd.DataFrame(columns | {"inspected": inspected, "defective": defective} | types)


def by_week(table):
    mondays = table.assign(date=table.date - pd.to_timedelta(table.date.dt.day_of_week, "D"))
    return mondays.groupby(["date", "product", "shift"], as_index=False).sum()


def inspections_of(table):
    """Straight to records, which is many times quicker than reading the table."""
    time = Timeline("dates", table.date.to_numpy().astype("datetime64[D]").astype(np.int64) * DAY)
    columns = {heading: pd.factorize(table[heading]) for heading in ("product", "shift")}
    labels = {heading: Labels(codes, tuple(names)) for heading, (codes, names) in columns.items()}
    types = {name: table[name].to_numpy() for name in TYPES}
    data = DailyCounts(time, table.inspected.to_numpy(), table.defective.to_numpy(), labels, types)
    return gather_inspections(data, None)
