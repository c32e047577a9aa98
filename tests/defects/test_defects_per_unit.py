import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

import qcanalysis
from qcanalysis.changes.sampling import SAMPLING
from qcanalysis.changes.single_change import fit_single_change
from qcanalysis.changes.trend import find_trend
from qcanalysis.defects.models.control import set_limits
from qcanalysis.defects.settings import DailySettings, Fix
from qcanalysis.present import words
from qcanalysis.present.tables import print_table
from qcanalysis.report import build_report
from tests.defects.lines import counts_of, stepped

POISSON = SAMPLING["defects"]


def defects_in(rates, units, seed, spread=0.0):
    rng = np.random.default_rng(seed)
    return replace(
        counts_of(rng.poisson(units * rates * rng.lognormal(0, spread, len(rates))), units), counted="defects"
    )


@pytest.mark.parametrize("spread", [0, 0.3])
def test_chances_equal_scipys(spread):
    found, units, rates = np.array([0, 7, 260]), np.array([1, 5, 40]), np.array([0.2, 1.5, 6])
    ours = POISSON.log_chance(found, units, np.log(rates))
    if spread:
        ours = POISSON.log_chance_scattered(found, units, np.log(rates), np.array([spread]))[:, 0]
    means = np.outer(units, rates)
    model = stats.nbinom(spread**-2, 1 / (1 + means * spread**2)) if spread else stats.poisson(means)
    assert ours == approx(model.logpmf(found[:, None]))


def test_the_range_is_the_exact_one():
    estimate = POISSON.estimate(10, 4)
    assert [estimate.value, estimate.low * 4, estimate.high * 4] == approx([2.5, 4.7954, 18.3904], abs=1e-4)


@pytest.mark.parametrize(("rate", "units", "spread"), [(2.5, 30, 0), (12, 1, 0), (0.4, 2000, 0.25), (300, 5, 0.1)])
def test_a_doubling_is_found_and_a_steady_line_is_left_alone(rate, units, spread):
    steady, doubled = stepped((70, rate)), stepped((40, rate), (30, 2 * rate))
    assert sum(bool(find_trend(defects_in(steady, units, seed, spread)).changes) for seed in range(15)) <= 1
    trends = [find_trend(defects_in(doubled, units, seed, spread)) for seed in range(15)]
    assert sum([change.index for change in trend.changes] == approx([40], abs=3) for trend in trends) >= 13


def test_the_textbook_posterior_equals_a_grid_over_both_rates():
    counts = defects_in(stepped((10, 1.5), (10, 2.5)), 4, seed=1)
    model = fit_single_change(find_trend(counts))
    rates = (np.arange(4000) + 0.5) / 4000 * model.rates[-1]
    logs = stats.poisson.logpmf(counts.defective[:, None], 4 * rates)
    dates = np.exp(np.cumsum(logs, axis=0) - logs).sum(1) * np.exp(np.cumsum(logs[::-1], axis=0)[::-1]).sum(1)
    assert model.probability == approx(dates / dates.sum(), abs=1e-3)


def test_u_chart_limits_by_hand():
    counts = replace(counts_of([30, 52, 11, 3], np.array([10, 10, 10, 1])), counted="defects")
    limits = set_limits(counts, np.full(4, 3.0))
    assert (limits.upper[0], limits.lower[0]) == approx((3 + 3 * np.sqrt(0.3), 3 - 3 * np.sqrt(0.3)))
    assert (limits.upper[3], limits.beyond) == (stats.poisson.ppf(1 - 0.00135, 3), (1, 2))


@pytest.mark.parametrize(
    ("values", "written"),
    [
        ((1, 12.34), "from 1.0 to 12.3 per unit"),
        ((0.034, 0.05), "from 0.034 to 0.050 per unit"),
        ((2e-5, 3e-4), "from 20 to 300 per million units"),
    ],
)
def test_rates_are_written_per_unit(values, written):
    assert words.move(*values, "defects") == written


def test_a_whole_report_speaks_of_defects_and_never_in_per_cent():
    counts = defects_in(stepped((40, 1.3), (25, 2.4), (25, 1.3)), 30, seed=0)
    table = pd.DataFrame({"date": counts.starts, "units": counts.inspected, "defects": counts.defective})
    chosen = DailySettings(target=1.5, fixes=(Fix(counts.when(65).date()),), price=3)
    sections = build_report(qcanalysis.analyze(table, counts="defects"), chosen).sections
    texts = [f"{section.verdict} {section.figures} {section.notes}" for section in sections if not section.technical]
    texts += [f"{chart.finding} {chart.reading} {chart.stamp.scope}" for each in sections for chart in each.charts]
    texts += [str(print_table(table, 9)) for each in sections for table in each.tables if not each.technical]
    said = " ".join(texts)
    assert set(re.findall(r"[\d.]+%|defective", said)) <= {"90%", "95%", "99%"}
    assert all(phrase in said for phrase in ("u chart", "Back to the old level", "extra defects between"))
