import pytest
from pytest import approx

from qcanalysis.analysis import analyze_groups
from qcanalysis.changes.screen import fit_quickly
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


@pytest.mark.parametrize(
    ("stages", "spread"),
    [
        ([(200, 0.04)], 0.3),
        ([(90, 0.04), (1, 0.2), (109, 0.04)], 0),
        ([(130, 0.06), (70, 0.03)], 0.2),
        ([(60, 0.03), (70, 0.06), (70, 0.03)], 0),
    ],
)
def test_the_quick_fit_spares_plain_series_and_agrees_with_the_full_model(stages, spread):
    fits = filter(None, (fit_quickly(simulate(stepped(*stages), 300, seed, spread)) for seed in range(12)))
    trends = list(filter(None, (fit.trend(looks=100) for fit in fits)))
    assert len(trends) >= 9
    for quick in trends:
        full = find_trend(quick.counts, looks=100)
        assert (quick.verdict, quick.now.value) == (full.verdict, approx(full.now.value, rel=0.02))
        assert [change.index for change in quick.changes] == approx([change.index for change in full.changes], abs=2)


def test_scatter_that_carries_over_does_not_make_a_change_seem_common_among_groups():
    series = [simulate(stepped((90, 0.04)), 2000, seed, spread=0.25, carry_over=0.7) for seed in range(80)]
    assert any(find_trend(counts).changes for counts in series)
    assert not any(trend.changes for trend in find_trends(series))
