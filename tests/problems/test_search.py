import numpy as np
import pytest
from pytest import approx
from scipy.signal import lfilter

import qcanalysis
from benchmarks import plants
from qcanalysis.problems import columns
from qcanalysis.problems.naming import name_problem, name_state, name_time
from tests.problems.tables import MACHINES, SHIFTS, draw, find, grid, inspections_of, told

PLANT = grid(machine=MACHINES, shift=SHIFTS)
DAY, MACHINE, SHIFT = PLANT.day, PLANT.machine, PLANT["shift"]
LATE, M1, M3, NIGHT = DAY >= 40, MACHINE == "M1", MACHINE == "M3", SHIFT == "Night"
SPELL = DAY.between(20, 31)

CASES = {
    "steady": (1, []),
    "all alike": (1 + LATE, [("", "Open")]),
    "machine": (1 + (LATE & M3), [("machine M3", "Open")]),
    "two of four": (1 + (LATE & (M1 | M3)), [("machine M1 and M3", "Open")]),
    "three of four": (1 + (LATE & ~M1), [("machine M2, M3 and M4", "Open")]),
    "on nights only": (1 + 2 * (LATE & M3 & NIGHT), [("machine M3, shift Night", "Open")]),
    "over": (1 + (SPELL & M3), [("machine M3", "Over")]),
    "always": (1 + M3, [("machine M3", "Standing")]),
    "always on nights": (1 + 2 * (M3 & NIGHT), [("machine M3, shift Night", "Standing")]),
    "on Mondays": (1 + 2 * (M3 & (DAY % 7 == 0)), [("machine M3 on Mondays", "Standing")]),
    "two at once": ((1 + (LATE & M3)) * (1 + ((DAY >= 30) & NIGHT)), [("shift Night", "Open"), ("machine M3", "Open")]),
    "mended": (1 + 2 * (M1 & ~LATE) + 2 * (M3 & (DAY >= 50)), [("machine M3", "Open"), ("machine M1", "Over")]),
    "failing again": (1 + 2 * (M1 & ~SPELL), [("machine M1", "Open"), ("machine M1", "Over")]),
    "one stops": (1 + (M1 & (DAY >= 20)) + (M3 & SPELL), [("machine M1", "Open"), ("machine M3", "Over")]),
    "one improves": (1 - 0.6 * (LATE & M1), []),
    "all but one improve": (1 - 0.6 * (LATE & ~M1), []),
    "worse still": (1 + (M3 & (DAY >= 20)) + 3 * (M3 & (DAY >= 50)), [("machine M3", "Open")]),
    "jump on a rise": (
        1 + (M3 & (DAY >= 20)) + 6 * (M3 & (DAY == 59)),
        [("machine M3", "Open"), ("machine M3", "Early alarm")],
    ),
    "since yesterday": (1 + 2 * (M3 & (DAY >= 58)), [("machine M3", "Early alarm")]),
    "one bad day, past": (1 + 4 * (M3 & (DAY == 58)), []),
    "two bad days, past": (1 + 4 * (M3 & DAY.isin([30, 31])), []),
}


@pytest.mark.parametrize("case", CASES)
def test_plain_cases(case):
    factor, expected = CASES[case]
    assert told(draw(PLANT, 0.03 * factor, scatter=0.1)) == expected


def test_the_rates_are_plain_sums():
    table = draw(PLANT, 0.03 * (1 + (LATE & M3)) * (1 + M1), scatter=0.1)
    rise, standing = find(table)

    def rate(rows):
        return table.defective[rows].sum() / table.inspected[rows].sum()

    assert (rise.start, rise.usual_periods, str(rise.since), rise.until) == (40, range(40), "2026-02-14", None)
    assert [rise.rate, rise.usual] == approx([rate(LATE & M3), rate(~LATE & M3)])
    assert [standing.rate, standing.usual] == approx([rate(M1), rate(~M1)])
    assert rise.extra == approx((rise.rate - rise.usual) * 500 * 60)


def test_a_difference_too_small_to_act_on_is_left_out_however_sure():
    table = draw(PLANT, 0.03 * (1 + 0.1 * M1) * (1 + 0.08 * (LATE & M3)), units=10**6)
    assert not any(problem.where for problem in find(table))


def test_one_day_far_out_for_the_whole_line_blames_no_one():
    assert told(draw(PLANT, 0.03 * (1 + 3 * (DAY == 30)), scatter=0.1)) == []


def test_a_machine_that_is_always_erratic_raises_no_alarm():
    table = grid(120, machine=[f"M{number}" for number in range(12)])
    for seed in range(6):
        erratic = np.random.default_rng(seed).lognormal(-0.1, 0.45, len(table)) ** (table.machine == "M1")
        assert told(draw(table, 0.03 * erratic, units=5000, seed=seed)) == []


def test_a_shift_is_named_and_not_each_of_its_operators():
    table = PLANT.assign(operator=SHIFT + (DAY % 3).astype(str))
    (problem,) = find(draw(table, 0.03 * (1 + NIGHT), scatter=0.1))
    assert (name_problem(problem), problem.alike) == ("shift Night", ((("operator", ("Night0", "Night1", "Night2")),),))


def test_where_two_columns_fit_alike_both_are_named():
    (problem,) = find(draw(PLANT.assign(mould=MACHINE.str.replace("M", "T")), 0.03 * (1 + (LATE & M3))))
    assert {problem.where, *problem.alike} == {(("machine", ("M3",)),), (("mould", ("T3",)),)}


@pytest.mark.parametrize("stagger", [0, 2], ids=["one after another", "overlapping"])
def test_a_bad_lot_is_named_and_not_the_whole_line(stagger):
    lot = (DAY + stagger * MACHINE.str[1].astype(int)) // 8
    table = PLANT.assign(lot="L" + lot.astype(str), order="W" + lot.astype(str))
    (problem,) = find(draw(table, {"Splay": 0.01 * (1 + 4 * (lot == 4)), "Flash": 0.02}, scatter=0.1))
    assert {problem.where, *problem.alike} == {(("lot", ("L4",)),), (("order", ("W4",)),)}
    assert (problem.passing, problem.open, problem.mostly, problem.inspected) == (True, False, "Splay", 500 * 12 * 8)
    assert problem.usual == approx(0.03, rel=0.1)


@pytest.mark.parametrize("struck", [DAY >= 37, DAY >= 55, DAY.between(28, 39)], ids=["lasting", "latest", "over"])
def test_a_rise_that_does_not_keep_to_a_lot_is_not_blamed_on_one(struck):
    (problem,) = find(draw(PLANT.assign(lot="L" + (DAY // 8).astype(str)), 0.03 * (1 + 2 * struck), scatter=0.1))
    assert problem.where == ()


def test_lots_that_all_differ_are_not_each_a_problem():
    lot = (DAY // 3 * 4 + MACHINE.str[1].astype(int)).to_numpy()
    levels = np.random.default_rng(0).uniform(0.6, 1.7, lot.max() + 1)
    assert told(draw(PLANT.assign(lot=[f"L{code}" for code in lot]), 0.03 * levels[lot], units=5000)) == []


def test_a_new_product_is_a_problem_and_more_of_an_old_one_is_not():
    new = PLANT.assign(product=np.where(LATE & (DAY % 2 == 0) & (M1 | M3), "New", "Old"))
    assert told(draw(new, 0.03 * (1 + 2 * (new["product"] == "New")))) == [("product New", "Open")]
    hard = (DAY + MACHINE.str[1].astype(int)) % 4 < np.where(LATE, 3, 1)
    rates = {"Flash": 0.01 * (1 + 5 * hard), "Sink": 0.01}
    assert told(draw(PLANT.assign(product=np.where(hard, "Hard", "Easy")), rates)) == [("product Hard", "Standing")]


def test_machines_that_wander_are_not_blamed_until_one_fails():
    table = grid(100, machine=MACHINES)
    struck = (table.machine == "M3") & (table.day >= 70)
    for seed in range(8):
        wander = lfilter([1], [1, -0.7], np.random.default_rng(seed).normal(0, 0.1, (100, 4)), axis=0).ravel()
        named = [
            [name for name, _ in told(draw(table, 0.03 * np.exp(wander) * factor, 3000, seed)) if name]
            for factor in (1, 1 + 1.5 * struck)
        ]
        assert named == [[], ["machine M3"]]


def test_a_cause_that_adds_the_same_to_every_machine_is_not_blamed_on_the_best():
    rates = MACHINE.map({"M1": 0.005, "M2": 0.02, "M3": 0.025, "M4": 0.03}) + 0.02 * LATE
    assert [each for each in told(draw(PLANT, rates)) if each[1] != "Standing"] == [("", "Open")]


@pytest.mark.parametrize(("onset", "days"), [(60, 120), (100, 300)])
def test_a_machine_that_drifts_is_dated_from_where_it_began_and_stays_news(onset, days):
    table = grid(days, machine=MACHINES)
    factor = 1 + 2 * (table.machine == "M3") * np.maximum(table.day - onset, 0) / (days - onset)
    (problem,) = find(draw(table, 0.03 * factor, 1500, scatter=0.1))
    assert (name_problem(problem), name_state(problem)) == ("machine M3", "Open")
    assert problem.start == approx(onset, abs=days / 8) and problem.usual == approx(0.03, rel=0.06)
    assert name_time(problem, inspections_of(draw(table, 0.03)).counts).startswith("gradually since about")


def test_a_step_is_not_called_a_drift():
    (problem,) = find(draw(PLANT, 0.03 * (1 + (LATE & M3)), scatter=0.1))
    assert (problem.start, problem.settled) == (40, None)


def test_among_a_hundred_products_each_that_rose_has_its_own_date():
    table = grid(product=[f"P{number}" for number in range(100)])
    starts = {"P3": 20, "P40": 44, "P77": 45}
    problems = find(draw(table, 0.03 * (1 + 2 * (table.day >= table["product"].map(starts)))))
    assert {problem.where[0][1]: problem.start for problem in problems} == {(name,): at for name, at in starts.items()}


@pytest.mark.parametrize(
    ("struck", "name"), [(LATE, "Crack"), (LATE & M3, "Crack at machine M3")], ids=["everywhere", "one machine"]
)
def test_a_rare_type_that_grew_under_a_noisy_total(struck, name):
    scratches = 0.08 * np.random.default_rng(1).lognormal(0, 0.3, len(PLANT))
    assert told(draw(PLANT, {"Scratch": scratches, "Crack": 0.001 * (1 + 5 * struck)})) == [(name, "Open")]


def test_types_that_all_rise_are_one_problem():
    assert told(draw(PLANT, dict.fromkeys("ABC", 0.01 * (1 + LATE)))) == [("", "Open")]
    assert told(draw(PLANT, dict.fromkeys("ABC", 0.01 * (1 + (LATE & M3))))) == [("machine M3", "Open")]


def test_a_local_fault_does_not_hide_a_rise_of_the_whole_line():
    assert told(draw(PLANT, 0.03 * (1 + LATE) * (1 + (LATE & M3)))) == [("", "Open"), ("machine M3", "Open")]


def test_defects_per_unit():
    table = PLANT.assign(inspected=5, defective=np.random.default_rng(0).poisson(5 * 2.5 * (1 + (LATE & M3))))
    (problem,) = find(table, "defects")
    assert (name_problem(problem), problem.rate, problem.usual) == ("machine M3", approx(5, 0.1), approx(2.5, 0.1))


def test_columns_that_restate_the_result_are_no_suspects():
    table = draw(PLANT, 0.03 * (1 + LATE), scatter=0.1)
    restated = table.assign(
        status=np.where(table.defective > 22, "Over target", "Fine"),
        reworked=table.defective // 10,
        minutes=table.defective // 10 + 0.5,
    )
    assert told(restated) == [("", "Open")]


@pytest.mark.parametrize(
    ("heading", "names", "expected"),
    [
        ("line", "10 20 30", False),
        ("Presse", "1 2 3 4", False),
        ("Spindle no", "7 19", False),
        ("Melt", "2611 2612 2613", False),
        ("scrap", "1 2 3", True),
        ("Stops", "0 1 2 5", True),
        ("Temperature", "21.5 22", True),
    ],
)
def test_numbers_that_count_are_told_from_numbers_that_name(heading, names, expected):
    assert columns.is_quantity(heading, names.split(), rows=100) == expected


def log_of(rate, days=20, **by_result):
    """400 units a day, each tested once at both operations, on two stations at each."""
    table = grid(days, unit=range(400), operation=["ICT", "FCT"])
    table = table.assign(station=table.operation + (table.unit % 2 + 1).astype(str))
    failed = np.random.default_rng(0).random(len(table)) < rate(table)
    log = table.assign(
        timestamp=np.datetime64("2026-03-02") + table.day.to_numpy() * np.timedelta64(1, "D"),
        serial="SN" + (table.day * 400 + table.unit).astype(str),
        result=np.where(failed, "FAIL", "PASS"),
        **{heading: np.where(failed, *values) for heading, values in by_result.items()},
    )
    return qcanalysis.analyze(log.drop(columns=["day", "unit"])).defects.problems


def test_a_station_is_compared_only_within_its_operation():
    (problem,) = log_of(
        lambda table: np.where(table.operation == "ICT", 0.15, 0.02 * (1 + 2 * (table.station == "FCT2")))
    )
    assert (name_problem(problem), problem.standing, problem.usual) == ("station FCT2", True, approx(0.02, 0.25))


def test_where_a_failed_unit_was_sent_is_no_suspect():
    assert log_of(lambda table: 0.05, area=("Repair bench", "Packing")) == ()


def test_too_many_columns_to_search_together_are_sifted(monkeypatch):
    monkeypatch.setattr(columns, "FEW_CELLS", 200)
    rng = np.random.default_rng(0)
    table = PLANT.assign(**{f"other {letter}": rng.choice([*"ABCDEFGHIJKL"], len(PLANT)) for letter in "abcd"})
    table = table[table.columns[::-1]]
    assert told(draw(table, 0.03 * (1 + 3 * (LATE & M3 & NIGHT)))) == [("machine M3, shift Night", "Open")]


@pytest.mark.parametrize("layout", plants.LAYOUTS)
def test_simulated_plants_of_every_layout(layout):
    faults = ("steady", "one value", "two at once", "over")
    drawn = [plants.simulate(plants.LAYOUTS[layout], fault, [5, at]) for at, fault in enumerate(faults)]
    outcomes = [plants.judge(plant, plants.search(plant)) for plant in drawn]
    assert "wrong" not in outcomes and outcomes.count("missed") <= 1


@pytest.mark.parametrize("heading", ["crew", "weekday"])
def test_a_column_that_follows_the_weekday_is_named_once(heading):
    weekend = DAY % 7 >= 5
    table = PLANT.assign(**{heading: np.where(weekend, "B", "A")})
    assert told(draw(table, 0.03 * (1 + weekend), scatter=0.1)) == [(f"{heading} B", "Standing")]


def test_a_machine_that_stands_still_for_a_day_or_two_is_not_mended():
    table = draw(PLANT, 0.03 * (1 + (LATE & M3)))
    assert [told(table[~M3 | (last > DAY)])[0][1] for last in (58, 50)] == ["Open", "Over"]
