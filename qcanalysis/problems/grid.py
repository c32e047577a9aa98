"""The rate of each combination of two columns while a problem in one of them lasted."""

import numpy as np
import pandas as pd

from qcanalysis.changes.counts import add_up
from qcanalysis.changes.inspections import Inspections
from qcanalysis.problems.problem import Problem
from qcanalysis.problems.slices import column_of, defects_of, rows_during

MOST_VALUES = 7  # on each side


def pair_grid(inspections: Inspections, problem: Problem) -> pd.DataFrame:
    """The problem's own values and the busiest others. NaN where a combination did not run."""
    rows = rows_during(inspections, problem.periods)
    down, across = (column_of(inspections, heading).take(rows) for heading, _ in problem.where)
    shape = len(down.names), len(across.names)
    places = np.ravel_multi_index((down.codes, across.codes), shape)
    inspected, defective = (
        add_up(places, None if values is None else values[rows], shape[0] * shape[1]).reshape(shape)
        for values in (inspections.inspected, defects_of(inspections, problem.mode))
    )
    (down_heading, (down_value,)), (across_heading, (across_value,)) = problem.where
    shown_down = _busiest(inspected.sum(axis=1), down.names.index(down_value))
    shown_across = _busiest(inspected.sum(axis=0), across.names.index(across_value))
    rates = pd.DataFrame(defective / np.where(inspected > 0, inspected, np.nan), list(down.names), list(across.names))
    return rates.iloc[shown_down, shown_across].rename_axis(index=down_heading, columns=across_heading)


def _busiest(units: np.ndarray, own: int) -> list[int]:
    others = [code for code in np.argsort(-units).tolist() if units[code] and code != own]
    return sorted([own, *others[: MOST_VALUES - 1]])
