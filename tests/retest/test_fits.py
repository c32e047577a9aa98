import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy import optimize, stats
from scipy.special import logit, softmax

from qcanalysis.retest.bayes.jobs import Posterior, first_sound
from qcanalysis.retest.models.comparison import HeadToHead, summarise
from qcanalysis.retest.models.geometric import Retests
from qcanalysis.retest.models.poisson import dispersion, fit_counts, fit_negative_binomial
from tests.retest.builders import from_counts, from_histories, named


def retests_of(*counts):
    return Retests(np.array(counts[:-1]), np.array(counts[1:]))


def fitted(*rows):
    return fit_counts({str(index): np.array(row) for index, row in enumerate(rows)})


def test_counts_that_fall_by_a_constant_factor_agree_in_every_model():
    results = from_counts(A=(270, 90, 30, 10))
    (mode,), fit = results.modes, results.count_fits["A"]
    assert [mode.ratio, mode.geometric.value, fit.persistence.value] == approx([1 / 3] * 3)
    assert fit.residuals == approx(0, abs=1e-5)
    assert fit.quasi().persistence == fit.persistence


def test_the_first_failure_is_no_retest():
    assert named(from_histories([["pin", "PASS"]] * 9 + [["pin", "pin", "PASS"]]), "pin").geometric.value == 1 / 11


def test_poisson_matches_the_score_equation_and_its_information():
    counts, attempt = np.array([410, 150, 95, 88]), np.arange(4)
    q = optimize.brentq(
        lambda q: np.average(attempt, weights=q**attempt) - np.average(attempt, weights=counts), 0.01, 1
    )
    mean = counts.sum() * q**attempt / (q**attempt).sum()
    error = (mean @ (attempt - np.average(attempt, weights=mean)) ** 2) ** -0.5
    (fit,) = fitted(counts).values()
    pearson = ((counts - mean) ** 2 / mean).sum() / 2
    assert (fit.persistence.value, fit.persistence.high) == approx((q, q * np.exp(1.959964 * error)), rel=1e-5)
    assert dispersion([fit]) == approx(pearson)
    assert fit.quasi().persistence.high == approx(q * np.exp(1.959964 * error * pearson**0.5), rel=1e-5)


@settings(max_examples=40)
@given(st.integers(1, 10**6), st.lists(st.sampled_from([0, 1, 3, 50, 4000, 10**6]), min_size=1, max_size=19))
def test_any_counts_are_fitted_with_their_own_mean_attempt(first, later):
    (fit,) = fitted([first, *later]).values()
    attempt = np.arange(len(fit.counts))
    assert np.average(attempt, weights=fit.fitted) == approx(np.average(attempt, weights=fit.counts), rel=1e-4)


def test_a_fit_that_fails_a_check_is_tried_again_and_then_withheld():
    checks = (1, 900, 0), (1, 800, 0), (1.02, 900, 0), (1, 300, 0), (1, 900, 1), (np.nan, 900, 0)
    good, later, unmixed, thin, divergent, broken = (Posterior(np.zeros(1), *each) for each in checks)
    tries = [good, unmixed, thin], [later, later, divergent], [later, good, broken]
    assert first_sound(tries) == (good, later, None)
    spare = iter([[good], [later]])
    assert (first_sound(spare), list(spare)) == ((good,), [[later]])


def test_counts_all_at_the_first_attempt_give_zero_with_a_bound():
    found = fitted((100, 0, 0, 0))["0"].persistence
    assert (found.value, found.low, found.high) == approx((0, 0, 1 - 0.025**0.01))


def test_two_attempts_leave_nothing_to_measure_dispersion_with():
    fits = fitted((100, 40), (9, 3))
    assert (dispersion(list(fits.values())), fit_negative_binomial(fits)[1]) == (None, 0)


def test_many_modes_fit_as_each_would_alone_and_recover_the_true_alpha():
    rng = np.random.default_rng(0)
    rows = rng.poisson(2000 * 0.85 ** np.arange(20) * rng.gamma(1 / 0.04, 0.04, (300, 20)))
    fits = fitted(*rows)
    assert fits["217"].coefficients == approx(fitted(rows[217])["0"].coefficients)
    assert fit_negative_binomial(fits)[1] == approx(0.04, rel=0.1)


def test_the_constancy_check_is_the_likelihood_ratio_test():
    table = [[60, 45, 40], [40, 15, 5]]
    assert retests_of(100, 60, 45, 40).constancy() == approx(stats.chi2_contingency(table, lambda_=0).pvalue)
    assert retests_of(100, 60).constancy() is None


def test_kaplan_meier_censors_units_that_stop():
    retests = Retests(tested=np.array([10, 4, 2]), failed=np.array([6, 3, 2]))
    censored = stats.CensoredData(uncensored=[2] * 4 + [3], right=[2, 2, 3, 4, 4])
    assert retests.still_failing() == approx(stats.ecdf(censored).sf.evaluate([1, 2, 3, 4]))


def test_the_dead_share_matches_a_grid():
    dead, q = np.meshgrid(*[np.linspace(0.0005, 0.9995, 1000)] * 2, indexing="ij")
    sound = 30 + 8 + 3
    log_weight = sound * np.log((1 - dead) * (1 - q)) + 14 * np.log(q) + 19 * np.log(dead + (1 - dead) * q**3)
    below = softmax(log_weight + np.log(1 - q)).sum(1).cumsum()
    found = retests_of(60, 30, 22, 19).dead_share()
    assert [found.low, found.value, found.high] == approx(dead[below.searchsorted([0.025, 0.5, 0.975]), 0], abs=2e-3)


@pytest.mark.parametrize("counts", [(40, 10), (500, 0), (3, 3)])
def test_the_exact_posterior_matches_a_grid(counts):
    q = np.linspace(0, 1, 400_001)[1:-1]
    density = stats.binom.pmf(counts[1], counts[0], q) * stats.norm.pdf(logit(q), 0, 2.5) / (q * (1 - q))
    low, high = q[(density.cumsum() / density.sum()).searchsorted([0.025, 0.975])]
    found = summarise(retests_of(*counts).posterior(day_effect=1))
    assert (found.low, found.high) == approx((low, high), rel=0.03)


def test_equal_mixed_modes_seldom_seem_to_differ():
    rng = np.random.default_rng(1)

    def posterior():
        dead = rng.binomial(150, 0.4)
        sound = (150 - dead - rng.multinomial(150 - dead, [0.85, 0.13, 0.017, 0.003]).cumsum())[:3]
        return retests_of(150, *(dead + sound)).posterior(day_effect=1)

    assert np.mean([HeadToHead(posterior(), posterior()).differs() for _ in range(300)]) < 0.08
