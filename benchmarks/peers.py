"""What an engineer would run instead. Install with `uv sync --group peers`."""

import numpy as np
import pandas as pd


def pandas_yields(paths):
    """The basic counts of a test log: yield by day and by first failure. Returns the first-pass yield."""
    log = pd.concat(pd.read_csv(path, parse_dates=["time"]) for path in paths).drop_duplicates()
    log = log.sort_values("time", kind="stable").assign(passed=lambda rows: rows["result"] == "PASS")
    by_unit = log.groupby("serial", sort=False)
    units = by_unit[["time", "result", "passed"]].first().assign(ever=by_unit["passed"].any())
    units.groupby("result")["ever"].mean()
    units.groupby(units["time"].dt.normalize())["passed"].mean()
    return units["passed"].mean()


def rbeast_changes(table):
    import Rbeast

    rates = (table["defective"] / table["inspected"]).to_numpy()
    return Rbeast.beast(rates, season="none", quiet=True, print_param=False, print_progress=False)


def ruptures_changes(defective, inspected):
    """Indices of the first periods at a new level, by penalised least squares on arcsine rates."""
    import ruptures

    angles = np.arcsin(np.sqrt((defective + 3 / 8) / (inspected + 3 / 4)))
    noise = np.diff(angles).std(ddof=1) / np.sqrt(2) or 1
    search = ruptures.KernelCPD("linear", min_size=6).fit(angles / noise)
    return search.predict(pen=2.5 * np.log(len(angles)))[:-1]
