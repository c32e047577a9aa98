from pytest import approx

from qcanalysis.analysis import analyze_groups
from qcanalysis.changes.trend import find_trend
from qcanalysis.defects.models.groups import find_trends
from tests.defects.lines import plant, simulate, stepped

STEADY, RISING = stepped((60, 0.04)), stepped((30, 0.04), (30, 0.1))


def test_the_line_that_carries_a_rise_is_ranked_first():
    results = plant(A=simulate(STEADY, 300, 1), B=simulate(RISING, 300, 2), C=simulate(STEADY, 300, 3))
    groups = analyze_groups(results, "line")
    assert [group.trend.verdict for group in groups] == ["worse", "no_change", "no_change"]
    assert (groups[0].name, groups[0].extra) == ("B", approx(0.06 * 300 * 30, rel=0.15))


def test_none_of_many_steady_stations_is_blamed():
    results = plant(**{f"S{seed}": simulate(STEADY, 100, seed) for seed in range(150)})
    assert not any(group.trend.changes for group in analyze_groups(results, "line"))


def test_a_group_that_fell_long_ago_and_rose_lately_is_worse_among_many():
    steady = [simulate(stepped((60, 0.03)), 50, seed) for seed in range(45)]
    relapsed = simulate(stepped((150, 0.08), (195, 0.02), (20, 0.04)), 50, 26)
    assert find_trends([relapsed, *steady])[0].verdict == find_trend(relapsed).verdict == "worse"
