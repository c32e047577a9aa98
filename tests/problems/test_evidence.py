"""The statistics under the search, against simulated truth and textbook results."""

import numpy as np
import pytest
from pytest import approx
from scipy import integrate, stats
from scipy.signal import lfilter

from qcanalysis.problems.comparison import compare
from qcanalysis.problems.spread import log_chance_of


def wandering(variance, slices=200, periods=100, seed=0):
    rng = np.random.default_rng(seed)
    shocks = rng.normal(0, np.sqrt(variance * (1 - 0.75**2)), (slices, periods + 20))
    levels = lfilter([1], [1, -0.75], shocks)[:, 20:] + rng.normal(0, 0.1, (slices, periods))
    return rng.binomial(2000, 0.03 * np.exp(levels)).astype(float)


@pytest.mark.parametrize("variance", [0, 0.01, 0.04])
def test_the_noise_allowed_for_is_that_of_the_mean_over_a_stretch(variance):
    hits = wandering(variance)
    comparison = compare(hits, np.full(100, 2000.0), 0.03)
    allowed = np.mean(comparison.inflation(np.arange(200), 20) / comparison.precision / 20)
    assert allowed == approx(np.log(hits.reshape(-1, 20).mean(axis=1)).var(), rel=0.25)


def test_a_short_file_with_few_defects_shows_next_to_no_wander():
    files = np.random.default_rng(0).binomial(30, 0.05, (100, 3, 30)).astype(float)
    assert np.mean([compare(hits, np.full(30, 30.0), 0.05).inflation(0, 10) for hits in files]) < 1.03


def test_large_steps_are_not_taken_for_wander():
    hits = wandering(0, slices=20) * np.where(np.arange(100) // 25 % 2, 4, 1)
    assert compare(hits, np.full(100, 2000.0), 0.06).inflation(0, 20) < 1.5


def test_a_fault_of_a_common_size_is_more_plausible_than_a_trifle_or_a_disaster():
    def lost_to_the_size(ratio, trials):
        hits = np.repeat([0.001, 0.001 * ratio], [3000, 20])[None] * trials
        evidence = compare(hits, np.full(3020, trials), 0.001).stretch(0, 3000, 3020).evidence
        return 20 * 0.001 * trials * (ratio * np.log(ratio) - ratio + 1) - evidence

    assert lost_to_the_size(1.7, 2500.0) + 0.5 < lost_to_the_size(1.1, 100_000.0)


def test_the_chance_of_a_size_is_its_normal_tail_where_the_spread_is_known():
    peers = 0.3 * stats.norm.ppf(np.linspace(0.002, 0.998, 300))
    chance = np.exp(log_chance_of(0.6, 0.0, peers, np.zeros(300)))
    assert chance == approx(stats.norm.sf(2), rel=0.3)


def test_without_peers_it_is_averaged_over_the_spreads_that_are_common():
    def weighted(power):
        return integrate.quad(lambda spread: spread**-3 * stats.norm.sf(0.7 / spread) ** power, 0.1, 2)[0]

    assert np.exp(log_chance_of(0.7, 0.0, np.zeros(0), np.zeros(0))) == approx(weighted(1) / weighted(0), rel=0.2)


def test_a_second_bad_lot_does_not_hide_the_first():
    peers = np.append(0.1 * stats.norm.ppf(np.linspace(0.05, 0.95, 10)), 1.0)
    assert log_chance_of(0.8, 0.0, peers, np.zeros(11)) < np.log(1e-3)
