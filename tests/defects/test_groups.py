import numpy as np
from pytest import approx

from qcanalysis.analysis import analyze_groups
from qcanalysis.defects.findings import defect_findings
from qcanalysis.defects.headline import headline
from qcanalysis.defects.sections.trend import judge
from qcanalysis.defects.settings import DailySettings
from qcanalysis.present.section import Stamp
from tests.defects.lines import exact, plant, simulate, stepped

STEADY, RISING = stepped((60, 0.04)), stepped((30, 0.04), (30, 0.1))


def test_the_line_that_carries_a_rise_is_named_and_ranked_first():
    results = plant(A=simulate(STEADY, 300, 1), B=simulate(RISING, 300, 2), C=simulate(STEADY, 300, 3))
    groups = analyze_groups(results, "line")
    assert (results.origin.kind, results.origin.name) == ("group", "B")
    assert [group.trend.verdict for group in groups] == ["worse", "no_change", "no_change"]
    assert (groups[0].name, groups[0].extra) == ("B", approx(0.06 * 300 * 30, rel=0.15))


def test_no_line_is_blamed_when_all_rise_alike():
    for seed in range(15):
        lines = {"big": (RISING * 2, 2000), "small": (RISING, 200), "other": (RISING, 200)}
        results = plant(
            **{name: simulate(*line, 3 * seed + at, spread=0.15) for at, (name, line) in enumerate(lines.items())}
        )
        assert (results.trend.verdict, results.origin) == ("worse", None)


def test_a_shift_in_the_product_mix_is_called_that():
    hard = np.repeat([100, 700], 30)
    results = plant("product", easy=simulate(STEADY / 2, 800 - hard, 1), hard=simulate(STEADY * 3, hard, 2))
    assert (results.origin.kind, results.origin.name) == ("mix", "hard")
    assert "Only the mix moved" in headline(results.trend, results.origin)


def test_lots_that_follow_each_other_are_no_mix():
    counts = simulate(RISING, 500, 1)
    results = plant("lot", **{f"lot {at}": counts.take(slice(at, at + 10)) for at in range(0, 60, 10)})
    assert (results.trend.verdict, results.origin) == ("worse", None)


def test_none_of_many_steady_stations_is_blamed():
    results = plant(**{f"S{seed}": simulate(STEADY, 100, seed) for seed in range(150)})
    assert not any(group.trend.changes for group in analyze_groups(results, "line"))


def test_a_kinder_mix_does_not_hide_that_every_product_got_worse():
    hard, worse = np.repeat([700, 150], 30), np.repeat([1, 1.5], 30)
    results = plant("product", easy=exact(0.02 * worse, 1000 - hard), hard=exact(0.1 * worse, hard))
    assert (results.trend.verdict, judge(results).tone) == ("better", "worse")
    assert results.origin.at_same_mix == approx((0.054, 0.081), rel=0.03)  # at the mean share of 42.5% hard
    assert "Like for like it got worse" in judge(results).text


def test_a_small_product_that_got_worse_is_named_though_the_whole_is_steady():
    large = {f"P{seed}": simulate(STEADY, 1000, seed) for seed in range(12)}
    results = plant("product", **large, small=simulate(stepped((40, 0.04), (20, 0.18)), 50, 99))
    assert (results.trend.verdict, results.hidden.name) == ("no_change", "small")
    assert results.hidden.change.earliest <= 40 <= results.hidden.change.latest
    assert "product “small” defects rose" in judge(results).text


def test_steady_plants_seldom_get_a_hidden_rise():
    plants = (
        plant(**{f"S{at}": simulate(STEADY, 200, [seed, at], spread=0.3 * (seed % 2)) for at in range(8)})
        for seed in range(60)
    )
    assert sum(bool(results.hidden) for results in plants) <= 1


def test_a_rise_that_is_over_is_no_hidden_rise():
    episode = stepped((30, 0.04), (27, 0.15), (8, 0.04))
    results = plant(A=simulate(episode, 5000, 1), B=simulate(episode, 25, 2))
    assert (results.trend.verdict, results.hidden) == ("back_to_normal", None)


def test_a_small_line_that_has_just_jumped_is_named():
    results = plant(A=exact(stepped((60, 0.02), (2, 0.25)), 100), B=simulate(stepped((62, 0.02)), 100_000, 1))
    assert "at line “A” defects jumped to 25.0% in the last 2 days, against the usual 2.0%" in judge(results).text
    assert "about 46 extra" in defect_findings(results, Stamp(("lines.csv",)), DailySettings())[1].verdict.text
