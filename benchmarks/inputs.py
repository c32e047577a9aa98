"""Generated files of any size, the same on every run."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

YEAR = 365 * 86_400
MODES = np.array(
    ["PASS", *(f"{part} {fault}" for part in ("RF", "Power", "Audio") for fault in ("low", "high", "dead"))]
)
LOG_FORMS = (
    "clean",
    "uneven rows",
    "uneven rows and a footer",
    "blank lines",
    "Windows-1252",
    "quoted",
    "shuffled",
    "day-first dates",
    "30 unused columns",
    "365 files",
)
AS_SAVED = {
    "uneven rows": lambda text: text.replace(b",\n", b"\n"),  # a pass has no cell for the comment
    "uneven rows and a footer": lambda text: text.replace(b",\n", b"\n") + b"End of report\n",
    "blank lines": lambda text: text.replace(b"North,T7\n", b"North,T7\n\n"),
    "Windows-1252": lambda text: text.replace(b"North", "Süd".encode("cp1252")),
}


def daily_table(days, seed=0, spread=0.0):
    """A rise by half, a third of the way from the end."""
    rng = np.random.default_rng(seed)
    inspected = rng.integers(100, 600, days)
    rates = np.where(np.arange(days) < days * 2 // 3, 0.04, 0.06) * rng.lognormal(0, spread, days)
    dates = pd.date_range("2015-06-01", periods=days)
    return pd.DataFrame({"date": dates, "inspected": inspected, "defective": rng.binomial(inspected, rates)})


def write_daily(folder, days, seed=0, spread=0.0):
    path = folder / f"daily-{days}-{seed}.csv"
    daily_table(days, seed, spread).to_csv(path, index=False)
    return [path]


def write_groups(folder, groups):
    path = folder / f"groups-{groups}.csv"
    tables = (daily_table(365, seed).assign(product=f"P{seed:03}") for seed in range(groups))
    pd.concat(tables).to_csv(path, index=False)
    return [path]


def log_table(rows, seed=0):
    """About this many rows over a year, from three lines and eight testers, with up to three attempts a unit."""
    rng = np.random.default_rng(seed)
    units = int(rows / 1.14)
    unit, second = np.arange(units), np.sort(rng.integers(0, YEAR, units))
    mode = rng.integers(1, len(MODES), units) * (rng.random(units) < np.where(second < YEAR * 0.7, 0.08, 0.11))
    rounds = []
    for _ in range(3):
        rounds.append((unit, second, mode))
        unit, second, mode = (column[mode > 0] for column in rounds[-1])
        second, mode = second + rng.integers(60, 1200, len(unit)), mode * (rng.random(len(unit)) < (mode + 1) / 11)
    unit, second, mode = map(np.concatenate, zip(*rounds, strict=True))
    columns = {
        "time": np.datetime64("2025-01-01T00:00:00") + second,
        "serial": pc.binary_join_element_wise("BRD", pa.array(unit + 10**8).cast(pa.string()), "-"),
        "result": pa.array(MODES).take(mode),
        "line": pa.array(["East", "West", "North"]).take(unit % 3),
        "tester": pa.array([f"T{number}" for number in range(8)]).take(rng.integers(0, 8, len(unit))),
    }
    return pa.table(columns).take(np.argsort(second, kind="stable"))


def write_log(folder, rows, form="clean", seed=0):
    table, rng = log_table(rows, seed), np.random.default_rng(seed)
    if form == "shuffled":
        table = table.take(rng.permutation(len(table)))
    elif form == "day-first dates":
        table = table.set_column(0, "time", pc.strftime(table["time"], "%d/%m/%Y %H:%M:%S"))
    elif form == "30 unused columns":
        for number in range(30):
            table = table.append_column(f"V{number}", pa.array(rng.normal(5, 1, len(table)).round(2)))
    elif form.startswith("uneven"):
        table = table.append_column("comment", pc.if_else(pc.equal(table["result"], "PASS"), "", "to repair"))
    edges = np.linspace(0, len(table), 366 if form == "365 files" else 2).astype(int)
    paths = [folder / f"log-{rows}-{form}-{seed}-{part}.csv" for part in range(len(edges) - 1)]
    quoting = pyarrow.csv.WriteOptions(quoting_style="all_valid" if form == "quoted" else "none", quoting_header="none")
    for path, start, stop in zip(paths, edges, edges[1:], strict=False):
        pyarrow.csv.write_csv(table[start:stop], path, quoting)
        if form in AS_SAVED:
            path.write_bytes(AS_SAVED[form](path.read_bytes()))
    return paths
