"""Cases on either side of each bar, with counts free of chance so that they stay there."""

import numpy as np
import pytest
from scipy.stats import norm

from tests.problems import tables
from tests.problems.tables import MACHINES, draw, grid, told

PLANT = grid(machine=MACHINES)
DAY, M1, M3 = PLANT.day, PLANT.machine == "M1", PLANT.machine == "M3"


def exact(factor, units=1500, table=PLANT, **columns):
    return tables.exact(table.assign(**columns), factor, units)


def test_a_modest_rise_is_unseen_then_an_alarm_then_confirmed():
    states = [[state for _, state in told(exact(1 + 0.4 * (M3 & (60 - days <= DAY))))] for days in (2, 5, 9)]
    assert states == [[], ["Early alarm"], ["Open"]]


def test_a_faint_rise_of_long_ago_is_no_early_alarm():
    table = grid(120, machine=MACHINES)
    assert told(exact(1 + (table.machine == "M3") * (table.day >= 60) / 3, 300, table)) == []


def test_a_spike_of_the_whole_line_does_not_end_a_problem():
    assert ("machine M3", "Open") in told(exact(1 + 1.5 * (M3 & (DAY >= 40)) + 9 * (DAY >= 58)))


def test_one_ordinary_day_does_not_end_a_problem():
    assert told(exact(1 + 0.5 * (M3 & DAY.between(40, 58)))) == [("machine M3", "Open")]


@pytest.mark.parametrize("mended", ["M1", "M2"])
def test_of_two_machines_the_one_whose_rate_moved_is_named(mended):
    table = grid(machine=["M1", "M2"])
    struck = (table.machine == mended) & (table.day < 40)
    assert told(exact(1 + 2 * struck, table=table)) == [(f"machine {mended}", "Over")]


def test_a_poor_machine_that_is_a_little_better_is_still_poor():
    assert told(exact(1 + M1 * np.where(DAY < 40, 2, 1.3), 10**4)) == [("machine M1", "Standing")]


def test_wild_days_in_the_past_make_no_problem():
    assert told(exact(1 + 6 * (M3 & DAY.isin([50, 52])), 300)) == []


def test_two_rejected_orders_are_no_alarm_where_rejects_come_in_clumps():
    rng, table = np.random.default_rng(0), grid(100, machine=[f"M{number}" for number in range(20)])
    rejected = (rng.random(len(table)) < 0.01) | ((table.machine == "M19") & (table.day >= 98))
    assert told(table.assign(inspected=200, defective=rejected * rng.integers(15, 30, len(table)))) == []


def test_a_line_with_hardly_any_defects_is_not_taken_for_clumpy_when_a_machine_fails():
    assert told(draw(PLANT, np.where(M3 & (DAY >= 48), 0.1, 0.001), 200)) == [("machine M3", "Open")]


def test_a_huge_step_in_a_short_file_is_not_taken_for_noise():
    table = grid(9, machine=["M1", "M2"])
    assert told(exact(1 + 15 * ((table.machine == "M1") & (table.day >= 6)), table=table)) == [("machine M1", "Open")]


LOT = (DAY // 12 * 2 + (M1 | M3)).to_numpy()
LOTS = [f"L{code}" for code in LOT]


def test_a_lot_may_differ_a_little():
    assert not any(name for name, _ in told(exact(1 + 0.27 * (LOT == 4), 10**5, lot=LOTS)))


def test_a_small_lot_is_named_and_not_the_one_that_ran_beside_it():
    assert told(exact(1 + (LOT == 4), 133, lot=LOTS)) == [("lot L4", "Over")]


def test_the_worst_of_many_machines_that_all_differ_is_not_singled_out():
    table = grid(20, machine=range(1, 25))
    levels = np.exp(0.3 * norm.ppf(np.linspace(0.04, 0.997, 25)))
    assert told(exact(levels[table.machine], 10**4, table.assign(machine="M" + table.machine.astype(str)))) == []


def test_a_pair_with_little_past_of_its_own_is_held_to_that_of_its_values():
    product = np.where((DAY + PLANT.machine.str[1].astype(int)) % 2 == 0, "A", "B")
    product[M3 & DAY.between(6, 44)] = "B"
    struck = M3 & (product == "A") & (DAY >= 45)
    assert told(exact(1 + 1.4 * struck, 300, product=product)) == [("machine M3, product A", "Open")]


def test_a_type_that_rose_a_little_more_than_the_others_is_no_second_problem():
    late = DAY >= 40
    assert told(draw(PLANT, {"Flash": 0.01 * (1 + 1.4 * late), "Sink": 0.02 * (1 + 0.7 * late)}, 10**4)) == [
        ("", "Open")
    ]


def test_a_lucky_week_before_two_local_faults_makes_no_problem_of_the_whole_line():
    factor = 1 - 0.5 * DAY.between(33, 39) + 2 * (M1 & DAY.between(40, 49)) + 2 * (M3 & (DAY >= 50))
    assert told(exact(factor)) == [("machine M3", "Open"), ("machine M1", "Over")]


def test_a_mark_for_days_over_target_is_no_suspect():
    table = draw(PLANT, np.full(len(PLANT), 0.03))
    assert told(table.assign(mark=np.where(table.defective > 17, "Over target", "Fine"))) == []
