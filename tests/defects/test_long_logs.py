"""Sums that are made a block of rows at a time, against pandas on all of them."""

import numpy as np
import pandas as pd
import pytest

from qcanalysis.changes.counts import occupied, shortest_period
from qcanalysis.changes.inspections import gather_inspections
from qcanalysis.problems.cells import gather_cells
from qcanalysis.reading.blocks import BLOCK
from qcanalysis.reading.records import DAY, HOUR, PASSED, AttemptLog, Labels, Timeline

ROWS = 3 * BLOCK + 7


@pytest.fixture(scope="module")
def units():
    rng = np.random.default_rng(0)
    day = np.sort(rng.choice([20_000, 20_001, *range(20_010, 20_030)], ROWS))
    table = {"day": day, "tick": day * DAY + rng.integers(DAY, size=ROWS), "line": rng.integers(3, size=ROWS)}
    return pd.DataFrame(table | {"failed": rng.random(ROWS) < 0.1, "kept": rng.random(ROWS) < 0.8})


def test_the_counts_by_day_and_group_cover_every_block(units):
    modes = Labels(np.where(units.failed, 0, PASSED), ("Crack",))
    lines = {"Line": Labels(units.line.to_numpy(), ("A", "B", "C"))}
    log = AttemptLog(np.arange(ROWS + 1), Timeline("dates", units.tick.to_numpy()), modes, attributes=lines)
    inspections = gather_inspections(log, units.kept.to_numpy())
    (breakdown,), cells = inspections.breakdowns, gather_cells(inspections, inspections.counts, ["Line"])
    grouped = units[units.kept].groupby(["day", "line"]).failed
    np.testing.assert_array_equal(breakdown.inspected, grouped.size().unstack())
    np.testing.assert_array_equal(breakdown.defective, grouped.sum().unstack())
    np.testing.assert_array_equal(cells.units["Line"].T, grouped.size().unstack())


def test_the_days_and_the_span_cover_every_block(units):
    ticks = units.tick.to_numpy()
    np.testing.assert_array_equal(occupied(ticks, DAY), units.day.unique())
    span = Timeline("dates", ticks).span(np.flatnonzero(units.kept))
    assert span == (units.tick[units.kept].min(), units.tick[units.kept].max())


def test_one_time_of_day_in_the_last_row_offers_hours(units):
    ticks = units.day.to_numpy() * DAY
    assert shortest_period(ticks) == "day"
    assert shortest_period(np.append(ticks, ticks[-1] + HOUR)) == "hour"
