import numpy as np
import pandas as pd
import pytest
from pytest import approx

import qcanalysis
from qcanalysis.changes.trend import find_trend
from qcanalysis.defects.models.cost import earlier_losses, extra_defects
from qcanalysis.defects.models.power import Scenario, measure_power
from qcanalysis.defects.sections.cost import cost_section
from qcanalysis.defects.sections.simulator import power_section
from qcanalysis.defects.settings import DailySettings, Volume
from qcanalysis.defects.subjects import Subject
from qcanalysis.present.section import Stamp
from tests.defects.lines import exact, plant, simulate, sloped, stepped

STAMP = Stamp(("line.csv",))


def test_extra_defects_use_the_volume_and_stop_at_the_return():
    extra = extra_defects(find_trend(exact(stepped((30, 0.04), (20, 0.1), (20, 0.04)), 400)), 10_000)
    assert (extra.periods, extra.units.value) == (range(30, 50), approx(0.06 * 20 * 10_000))


def test_the_range_of_extra_defects_covers_the_truth():
    extras = [
        extra_defects(find_trend(simulate(stepped((40, 0.04), (30, 0.08)), 300, seed)), 1000) for seed in range(40)
    ]
    assert sum(extra.units.low <= 0.04 * 30 * 1000 <= extra.units.high for extra in extras) >= 35


@pytest.mark.parametrize(
    ("stages", "main", "others"),
    [
        ([(30, 0.03), (15, 0.09), (30, 0.03), (20, 0.06)], 6000, [9000]),
        ([(30, 0.08), (30, 0.03), (20, 0.055)], 5000, []),
        ([(30, 0.03), (20, 0.06), (20, 0.1)], 20_000, []),
        ([(30, 0.03), (10, 0.08), (100, 0.02)], -10_000, [5000]),
        ([(30, 0.03), (10, 0.08), (30, 0.04), (50, 0.02)], -5000, [8000]),
    ],
)
def test_every_rise_is_costed_once_and_the_end_of_one_is_no_saving(stages, main, others):
    trend = find_trend(exact(stepped(*stages), 10_000))
    extra = extra_defects(trend)
    assert extra.units.value == approx(main)
    assert [loss.units.value for loss in earlier_losses(trend, None, extra)] == approx(others)


def test_the_cost_counts_unusual_days_as_they_were():
    counts = exact(stepped((30, 0.02), (15, 0.05), (1, 0.4), (14, 0.05)), 1000)
    assert extra_defects(find_trend(counts)).units.value == approx(29 * 30 + 380)


def test_a_rise_that_drifts_back_and_beyond_costs_only_while_it_is_above_the_old_rate():
    rates = stepped((30, 0.05), (15, 0.07), *sloped(0.07, 0.005, 50))
    trend = find_trend(exact(rates, 5000))
    saving = extra_defects(trend)
    (loss,) = earlier_losses(trend, None, saving)
    gap = (rates - 0.05) * 5000
    assert [loss.units.value, saving.units.value] == approx([gap[gap > 0].sum(), gap[gap < 0].sum()], rel=0.1)
    assert loss.per_period is None


def three_lines():
    day, line = np.indices((60, 3)).reshape(2, -1)
    crack = np.where(day < 30, 5, 25)
    dates = pd.Timestamp("2026-01-01") + pd.to_timedelta(day, "D")
    columns = {"inspected": 1000, "defective": crack + 20, "Crack": crack, "Dent": 20}
    return pd.DataFrame({"date": dates, "line": np.array(list("ABC"))[line], **columns})


@pytest.mark.parametrize(
    ("where", "volume", "extra"),
    [
        ({}, Volume("day", 30_000), "18,000"),
        ({}, Volume("week", 30_000), "1,800"),
        ({}, Volume("day", 200), "1,800"),  # fewer than were inspected
        ({}, Volume("day", 2500), "1,500"),
        ({"line": "B"}, Volume("day", 30_000), "600"),
        ({"line": "B"}, Volume("day", 10_000, (("line", ("B",)),)), "6,000"),
        ({}, Volume("day", 10_000, (("line", ("B",)),)), "1,800"),
    ],
)
def test_a_volume_counts_only_for_the_period_and_the_part_that_it_was_given_for(where, volume, extra):
    results = qcanalysis.analyze(three_lines(), where=where).defects
    assert cost_section(results, STAMP, DailySettings(volumes=(volume,))).figures[0].value == extra


def test_each_type_of_defect_has_a_cost_of_its_own():
    results, settings = qcanalysis.analyze(three_lines()).defects, DailySettings(price=2.5)
    crack, dent = (cost_section(results, STAMP, settings, Subject(mode=mode)) for mode in ("Crack", "Dent"))
    assert (crack.figures[0].value, crack.figures[-1].value) == ("1,800", "4,500")
    assert "gave 3,600 defective units among the units inspected, which cost about 9,000" in dent.verdict.text


def test_a_larger_sample_finds_a_change_sooner_and_more_often():
    small, large = (measure_power(Scenario(0.04, 0.06, 21, 28, size)) for size in (30, 2000))
    assert small.found[-1] < 0.3
    assert large.wait_for(0.8) <= 5


def test_the_simulator_speaks_in_the_files_own_period_and_count():
    section = power_section(measure_power(Scenario(1.2, 1.8, 13, 16, 200, "week", "defects")))
    assert section.verdict.text.startswith("A change from 1.20 to 1.80 per unit is usually found within 3 weeks")


def test_a_line_that_rose_twice_costs_from_its_first_rise():
    others = {name: exact(stepped((120, 0.02)), 1000) for name in "BCD"}
    results = plant(A=exact(stepped((50, 0.02), (40, 0.05), (30, 0.12)), 1000), **others)
    section = cost_section(results, STAMP, DailySettings(), Subject((("line", ("A",)),)))
    assert section.verdict.text.startswith("About 4,200 extra defective units from line A since 20 Feb")
