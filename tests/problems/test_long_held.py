import numpy as np
import pytest

from tests.problems import tables


@pytest.mark.parametrize(("since", "state"), [(60, "Standing"), (230, "Open")])
def test_a_slice_that_has_been_bad_for_months_is_a_standing_loss(since, state):
    table = tables.grid(250, machine=["M1", "M2", "M3", "M4"])
    rate = np.where((table.machine == "M2") & (table.day >= since), 0.08, 0.03)
    assert tables.told(tables.draw(table, rate)) == [("machine M2", state)]
