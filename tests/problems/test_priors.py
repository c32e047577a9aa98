"""How much evidence each kind of suspect needs. The counts are free of chance, so each case stays beside its bar."""

import numpy as np
import pytest

from qcanalysis.problems.columns import is_quantity
from tests.problems.tables import MACHINES, exact, find, grid, told

PLANT = grid(machine=MACHINES)
DAY, M1, M3 = PLANT.day, PLANT.machine == "M1", PLANT.machine == "M3"
LINE = grid(96)
LOT = (LINE.day // 8).to_numpy()
IN_LOTS = LINE.assign(lot=[f"L{code}" for code in LOT])


def named(table):
    return [name for name, _ in told(table) if name]


def with_cracks(cracks):
    return PLANT.assign(
        inspected=1500, defective=90 + cracks, **{"type:Flash": 45, "type:Sink": 45, "type:Crack": cracks}
    )


def test_a_rise_of_the_size_that_faults_have_is_believed_soon():
    assert told(exact(PLANT, 1 + 0.7 * (M3 & (DAY >= 57)), 750)) == [("machine M3", "Early alarm")]


def test_two_machines_together_need_more_evidence_than_one():
    assert told(exact(PLANT, 1 + 0.5 * ((M1 | M3) & (DAY >= 52)), 500)) == [("", "Open")]


def test_a_leap_from_almost_nothing_is_not_doubted_for_its_size():
    defective = np.where(M3 & (DAY == 59), 8, DAY % 3 == 0)
    assert told(PLANT.assign(inspected=1000, defective=defective)) == [("machine M3", "Early alarm")]


def test_a_new_product_needs_less_evidence_than_a_stretch_of_time():
    new = M3 & (DAY >= 52) & (DAY % 2 == 0)
    table = PLANT.assign(product=np.where(new, "New", "Old"))
    assert told(exact(table, 1 + 1.5 * new, 200)) == [("product New", "Open")]


@pytest.mark.parametrize(
    ("struck", "faint", "plain", "name"), [(M3 & (DAY >= 57), 8, 14, "Crack at machine M3"), (DAY == 59, 5, 9, "Crack")]
)
def test_one_type_of_several_needs_more_evidence(struck, faint, plain, name):
    assert [named(with_cracks(4 + extra * struck)) for extra in (faint, plain)] == [[], [name]]


def test_a_line_whose_machines_are_watched_too_needs_more_for_its_own_alarm():
    table = exact(PLANT, 1 + 0.3 * (DAY == 59))
    total = table.groupby("day", as_index=False)[["inspected", "defective"]].sum()
    assert (told(table), told(total)) == ([], [("", "Early alarm")])


def test_two_good_days_give_no_usual_level_to_raise_an_alarm_against():
    assert told(exact(grid(9), 1 + 0.6 * (grid(9).day >= 2), 2000)) == []


def test_two_saturdays_make_no_pattern():
    table = grid(42).query("day % 7 < 5 or day in (12, 26)")
    assert told(exact(table, 1 + (table.day % 7 == 5), 2000)) == []


@pytest.mark.parametrize(("factor", "expected"), [(1.3, []), (1.8, ["lot L6"])])
def test_lots_are_taken_to_differ_a_little_however_alike_the_others_are(factor, expected):
    assert named(exact(IN_LOTS, np.where(LOT == 6, factor, 1), 10**5)) == expected


@pytest.mark.parametrize(("factor", "expected"), [(1.8, []), (2.5, ["lot L6"])])
def test_where_lots_differ_one_must_stand_further_out(factor, expected):
    levels = np.exp(0.15 * np.array([0, 1, -1, 0.5, -0.5, 1.5, 0, -1.5, 0.3, -0.8, 0.8, 0]))
    assert named(exact(IN_LOTS, np.where(LOT == 6, factor, levels[LOT]), 10**4)) == expected


def test_a_lot_is_not_blamed_because_those_on_both_sides_were_good():
    assert named(exact(IN_LOTS, np.where(np.isin(LOT, [5, 7]), 0.3, 1), 10**4)) == []


@pytest.mark.parametrize("start", [87, 89])
def test_a_rise_that_began_a_day_away_from_the_latest_lot_is_not_blamed_on_it(start):
    assert told(exact(IN_LOTS, 1 + 2 * (LINE.day >= start), 10**4)) == [("", "Open")]


def test_a_machine_is_judged_against_the_recent_level_and_not_a_bad_time_long_ago():
    (problem,) = find(exact(PLANT, (1 + 2 * (DAY < 15)) * (1 + (M3 & (DAY >= 45)))))
    assert (problem.where, problem.usual_periods, problem.usual) == ((("machine", ("M3",)),), range(15, 45), 0.03)


def test_a_dip_of_the_line_just_before_a_problem_does_not_give_its_usual_rate():
    problems = find(exact(PLANT, (1 - 0.3 * (DAY >= 40)) * (1 + 2 * (M3 & (DAY >= 46))), 10**4))
    assert [problem.usual_periods for problem in problems if problem.where] == [range(46)]


def test_a_machine_that_was_bad_from_its_third_day_is_compared_with_the_rest():
    (problem,) = (each for each in find(exact(PLANT, 1 + 2 * (M3 & DAY.between(2, 30)), 10**4)) if each.where)
    assert (problem.usual_periods, problem.usual) == (None, 0.03)


def test_a_drift_from_the_first_day_keeps_some_days_for_its_usual_rate():
    (problem,) = find(exact(PLANT, 1 + M3 * DAY / 30, 10**4))
    assert (problem.usual_periods, problem.settled) == (range(6), 59)


def test_ten_machines_of_twelve_are_the_whole_line():
    table = grid(machine=[f"M{number:02}" for number in range(12)])
    assert told(exact(table, 1 + (table.day >= 40) * (table.machine < "M10"))) == [("", "Open")]


def test_another_column_is_no_alternative_if_it_overlaps_loosely_or_needs_many_values():
    mostly = np.where(M3 ^ (M1 & (DAY % 2 == 0)), "T1", "T2")
    table = PLANT.assign(mould=mostly, operator=PLANT.machine + "-" + (DAY % 5).astype(str))
    (problem,) = find(exact(table, 1 + (M3 & (DAY >= 40))))
    assert (problem.where, problem.alike) == ((("machine", ("M3",)),), ())


def test_a_lot_of_nothing_but_defects_is_a_suspect_and_no_bin():
    ruined = M3 & DAY.between(30, 34)
    (problem,) = find(exact(PLANT.assign(lot=np.where(ruined, "X", "Y")), np.where(ruined, 33.3, 1)))
    assert ("lot", ("X",)) in problem.where


def test_a_column_that_parts_the_rates_with_a_gap_is_a_cause_and_no_mark():
    struck = DAY % 5 == 0
    assert told(exact(PLANT.assign(finish=np.where(struck, "X", "Y")), 1 + 2 * struck)) == [("finish X", "Standing")]


def test_a_long_run_of_numbers_from_one_counts_something():
    assert is_quantity("Stops", [str(number) for number in range(1, 31)], rows=100)
