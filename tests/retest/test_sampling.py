"""The PyMC fits, through the real sampling process, against quadrature."""

import multiprocessing
import subprocess
import sys
from importlib.util import find_spec

import numpy as np
import psutil
import pytest
from pytest import approx
from scipy import stats
from scipy.special import expit, logsumexp, softmax

from qcanalysis.present.section import Stamp
from qcanalysis.retest.bayes.sampler import Sampler
from qcanalysis.retest.sections.bayes import bayes_pair_section, bayes_section
from tests.retest.builders import from_counts, wait_for

pytestmark = [pytest.mark.sampling, pytest.mark.skipif(not find_spec("nutpie"), reason="no sampler for this Python")]

COUNTS = {"steady": (160, 82, 39, 21), "clears": (60, 0, 0, 0), "dead": (9, 9, 9, 9), "mixed": (700, 260, 230, 226)}
ODDS = np.linspace(-14, 14, 1401)
PRIOR = stats.norm.logpdf(ODDS, 0, 2.5)


@pytest.fixture(scope="module")
def sampler():
    sampler = Sampler()
    yield sampler
    sampler.stop()


def finished(sampler, results):
    return wait_for(lambda: (fits := sampler.fits(results)).done == fits.total and fits)


@pytest.fixture(scope="module")
def fits(sampler):
    """The process is killed once on the way, so every test here also shows that it comes back."""
    results = from_counts(**COUNTS)
    assert sampler.fits(results).done == 0
    wait_for(multiprocessing.active_children)[0].kill()
    return finished(sampler, results)


def assert_matches(posterior, log_density):
    weights = softmax(log_density)
    quartiles = expit(np.interp([0.1, 0.5, 0.9], weights.cumsum() - weights / 2, ODDS))
    assert [(posterior.draws < point).mean() for point in quartiles] == approx([0.1, 0.5, 0.9], abs=0.05)
    assert posterior.sound


@pytest.mark.parametrize("name", COUNTS)
def test_the_geometric_posterior(fits, name):
    counts = COUNTS[name]
    likelihood = stats.binom.logpmf(sum(counts[1:]), sum(counts[:-1]), expit(ODDS))
    assert_matches(fits.posteriors["geometric"][name], PRIOR + likelihood)


@pytest.mark.parametrize("name", COUNTS)
def test_the_poisson_posterior(fits, name):
    """With a wide prior on their level, the counts are multinomial given their total."""
    log_shares = np.log(expit(ODDS))[:, None] * np.arange(4)
    likelihood = (log_shares - logsumexp(log_shares, axis=1, keepdims=True)) @ COUNTS[name]
    assert_matches(fits.posteriors["poisson"][name], PRIOR + likelihood)


def test_the_negative_binomial_posterior(sampler):
    counts, steps = np.array(COUNTS["mixed"]), np.linspace(-3, 4, 29)
    level = np.log(counts.mean()) + np.linspace(-2.5, 2.5, 61)
    mean = np.exp(level)[:, None, None] * expit(ODDS)[:, None] ** (np.arange(4) - np.average(range(4), weights=counts))
    sizes = (0.1 * np.exp(steps)) ** -2
    by_scatter = [logsumexp(stats.nbinom.logpmf(counts, n, n / (n + mean)).sum(2), axis=0) for n in sizes]
    likelihood = logsumexp(by_scatter + stats.norm.logpdf(steps)[:, None], axis=0)
    found = finished(sampler, from_counts(mixed=counts)).posteriors["negative_binomial"]["mixed"]
    assert_matches(found, PRIOR + likelihood)


def test_the_predictive_check_rejects_only_the_mix(fits):
    steady, mixed = (fits.posteriors["poisson"][name].check for name in ("steady", "mixed"))
    assert (steady.tail > 0.2, mixed.tail < 0.01, mixed.observed > 10 * mixed.simulated) == (True, True, True)
    assert steady.simulated == approx(4, rel=0.1)


def test_the_sections_show_the_fits(fits):
    results, stamp = from_counts(**COUNTS), Stamp(("tests.csv",))
    assert bayes_section(results, stamp, fits).verdict.text.endswith("rejects the Poisson model for “mixed”.")
    (table,) = bayes_pair_section(results, stamp, fits, results.modes[:2]).tables
    assert (len(table.rows), table.rows["P(q1 > q2)"][0] > 0.99) == (3, True)


def test_a_fit_is_seeded(sampler, fits):
    sampler._answers.clear()
    draws = finished(sampler, from_counts(**COUNTS)).posteriors["poisson"]["steady"].draws
    assert np.array_equal(draws, fits.posteriors["poisson"]["steady"].draws)


def test_modes_beyond_one_job_keep_their_own_fits(sampler):
    truth = {f"M{n}": 0.6 + n / 40 for n in range(10)}
    results = from_counts(**{name: [round(1e6 * q**r) for r in range(20)] for name, q in truth.items()})
    for found in finished(sampler, results).posteriors.values():
        assert {name: fit.draws.mean() for name, fit in found.items()} == approx(truth, abs=0.005)


def test_the_process_ends_and_leaves_no_files_when_its_parent_is_killed(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    script = """
import multiprocessing
from qcanalysis.retest.bayes.sampler import Sampler
from tests.retest.builders import from_counts, wait_for
Sampler().fits(from_counts(leak=(9, 5, 3)))
print(wait_for(multiprocessing.active_children)[0].pid, flush=True)
input()
"""
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent:
        worker = psutil.Process(int(parent.stdout.readline()))
        assert wait_for(lambda: list(tmp_path.glob("*/tmp*")), seconds=120)
        parent.kill()

    def gone():
        try:
            return worker.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    assert wait_for(gone, seconds=60)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("fault", "cause"), [("ModuleNotFoundError", "not installed"), ("OSError", "installed but does not load")]
)
def test_a_sampler_that_cannot_be_loaded_is_explained(tmp_path, monkeypatch, fault, cause):
    (tmp_path / "arviz.py").write_text(f"raise {fault}('absent')")
    monkeypatch.syspath_prepend(tmp_path)  # which the sampling process inherits
    sampler = Sampler()
    fits = finished(sampler, from_counts(**COUNTS))
    sampler.stop()
    assert (cause in fits.missing, fits.failed) == (True, fits.total)
