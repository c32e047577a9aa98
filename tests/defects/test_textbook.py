import numpy as np
import pytest
from pytest import approx
from scipy import stats

from qcanalysis.changes.single_change import fit_single_change, objection
from qcanalysis.changes.trend import find_trend
from qcanalysis.defects.models.control import measure_sigma_z, set_limits, stage_limits
from qcanalysis.samples.daily import GOLF_BALLS
from tests.defects.lines import counts_of, exact, simulate, stepped


@pytest.mark.parametrize(
    ("counts", "cap"),
    [
        (counts_of(GOLF_BALLS), 0.3),
        (simulate(stepped((20, 0.1)), 30, seed=0), 0.3),
        (simulate(stepped((10, 0.4), (10, 0.6)), 50, seed=0), 1),
    ],
)
def test_single_change_equals_a_grid_over_both_rates(counts, cap):
    rates = (np.arange(3000) + 0.5) / 3000 * cap
    logs = stats.binom.logpmf(counts.defective[:, None], counts.inspected[:, None], rates)
    first = np.exp(np.cumsum(logs, axis=0) - logs)
    second = np.exp(np.cumsum(logs[::-1], axis=0)[::-1])
    dates, before, after = first.sum(1) * second.sum(1), second.sum(1) @ first, first.sum(1) @ second
    model = fit_single_change(find_trend(counts))
    assert model.probability == approx(dates / dates.sum(), abs=1e-5)
    assert [model.before.value, model.after.value] == approx(rates[[before.argmax(), after.argmax()]], abs=1e-3)
    assert model.after.high == approx(rates[np.searchsorted(after.cumsum(), 0.975 * after.sum())], abs=2e-3)
    assert model.p_worse == approx((second * (first.cumsum(1) - first / 2)).sum() / dates.sum(), abs=1e-3)


@pytest.mark.parametrize(
    ("counts", "reason"),
    [
        (simulate(stepped((60, 0.05)), 3000, seed=0, spread=0.3), "more than sampling"),
        (exact(stepped((20, 0.04), (20, 0.12), (20, 0.04)), 200), "more than once"),
        (exact(stepped((20, 0.04), (1, 0.3), (20, 0.04)), 200), "one-off"),
    ],
)
def test_the_textbook_model_is_withheld_where_it_misleads(counts, reason):
    assert reason in objection(find_trend(counts))


def test_limits_by_hand():
    counts, centre = counts_of([10, 20, 45, 5], 200), np.full(4, 0.1)
    sigma = np.sqrt(0.1 * 0.9 / 200)
    limits = set_limits(counts, centre)
    assert (limits.upper[0], limits.lower[0], limits.beyond) == (
        approx(0.1 + 3 * sigma),
        approx(0.1 - 3 * sigma),
        (2, 3),
    )
    assert measure_sigma_z(counts, centre) == approx((0.05 + 0.125 + 0.2) / 3 / sigma / 1.128)


@pytest.mark.parametrize("rate", [1e-7, 1e-5, 2e-4, 1e-3, 4e-3])
def test_rare_defects_get_the_exact_limit(rate):
    limits = set_limits(counts_of([0], 1000), np.array([rate]))
    assert limits.upper[0] * 1000 == approx(max(stats.binom.ppf(1 - 0.00135, 1000, rate), 1000 * rate))


def test_limits_follow_the_stages_and_widen_for_scatter():
    limits = stage_limits(find_trend(simulate(stepped((50, 0.04), (50, 0.1)), 20_000, seed=0, spread=0.1)))
    assert limits.centre[[0, -1]] == approx([0.04, 0.1], rel=0.05)
    assert limits.width > 2
    assert len(limits.beyond) <= 2
