from itertools import combinations, pairwise

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from scipy.special import expit, logit

from qcanalysis.changes import chances, posterior
from qcanalysis.changes.chances import find_chances
from qcanalysis.changes.levels import on_grid
from qcanalysis.changes.posterior import ChangeModel, build_model, find_posterior
from qcanalysis.changes.scatter import Scatter
from tests.defects.lines import counts_of, simulate, stepped

LOGITS = logit(np.array([0.02, 0.04, 0.07, 0.11, 0.2, 0.3]))


@pytest.fixture(autouse=True)
def nothing_neglected(monkeypatch):
    monkeypatch.setattr(posterior, "_NEGLIGIBLE", 0)


def enumerate_cuts(model, by_scatter):
    """Every set of change dates, one by one, with the levels summed out by plain matrix products."""
    periods, jump = len(model.counts), model.levels.moves
    none, total, rise, fall = 0.0, 0.0, np.zeros(periods), np.zeros(periods)
    for kind, (opening, following) in zip(model.scatters, by_scatter, strict=True):
        for cuts in (cuts for number in range(5) for cuts in combinations(range(1, periods), number)):
            if any(later - cut < model.shortest for cut, later in pairwise(cuts)):
                continue
            stages = [opening[a] * following[a + 1 : b].prod(axis=0) for a, b in pairwise([0, *cuts, periods])]
            some = (1 - model.steady) / np.expm1(posterior.CHANGE_RATE) * model.hazard ** len(cuts)
            prior = kind.prior * (some if cuts else model.steady)
            total += prior * weigh(model, stages, [jump] * len(cuts))
            none += 0 if cuts else prior * weigh(model, stages, [])
            for at, cut in enumerate(cuts):
                for tally, part in ((rise, np.triu(jump)), (fall, np.tril(jump))):
                    tally[cut] += prior * weigh(model, stages, [part if i == at else jump for i in range(len(cuts))])
    return none / total, rise / total, fall / total


def weigh(model, stages, jumps):
    weight = model.levels.prior * stages[0]
    for stage, jump in zip(stages[1:], jumps, strict=True):
        weight = weight @ jump * stage
    return weight.sum()


def beta_binomial(counts, spread):
    rates = expit(LOGITS)
    bad, inspected = counts.defective[:, None], counts.inspected[:, None]
    if spread == 0:
        return stats.binom.pmf(bad, inspected, rates)
    return stats.betabinom.pmf(bad, inspected, 1 / (spread**2 * (1 - rates)), 1 / (spread**2 * rates))


def chances_from_scipy(counts, spread):
    usual = beta_binomial(counts, spread)
    unusual = (1 - chances.ANY_COUNT) * beta_binomial(counts, 1) + chances.ANY_COUNT / (counts.inspected[:, None] + 1)
    opening = (1 - chances.ONE_OFF) * usual + chances.ONE_OFF * unusual
    odd_before = np.roll(chances.ONE_OFF * unusual / opening, 1, axis=0)
    odd = chances.ONE_OFF + odd_before * (chances.ONE_OFF_AGAIN - chances.ONE_OFF)
    return opening, (1 - odd) * usual + odd * unusual


@pytest.mark.parametrize(
    "defective",
    [
        [3, 5, 4, 6, 2, 5, 4, 3, 5],
        [3, 5, 4, 2, 11, 14, 9, 12, 13, 10, 4, 3, 5, 2, 4, 3],
        [4, 4, 30, 5, 3, 4, 6, 12, 10, 11, 13, 9, 0],
    ],
)
def test_the_posterior_equals_enumeration(defective):
    counts = counts_of(defective, 70 + 7 * np.arange(len(defective)))
    model = ChangeModel(counts, on_grid(LOGITS), [Scatter(0, 0, 0.6), Scatter(0.3, 0, 0.4)])
    found = find_posterior(model)
    none, rise, fall = enumerate_cuts(model, [chances_from_scipy(counts, kind.spread) for kind in model.scatters])
    assert found.no_change == approx(none, abs=1e-7)
    assert found.rise == approx(rise, abs=1e-7)
    assert found.fall == approx(fall, abs=1e-7)


def test_the_full_model_equals_enumeration_with_carry_over():
    model = build_model(simulate(stepped((6, 0.05), (6, 0.09)), 800, seed=1, spread=0.2, carry_over=0.5))
    by_scatter = map(model.chances.under, range(len(model.scatters)))
    none, rise, _ = enumerate_cuts(model, [(each.opening, each.following) for each in by_scatter])
    found = find_posterior(model)
    assert any(kind.carry_over for kind in model.scatters)
    assert [found.no_change, *found.rise] == approx([none, *rise], abs=1e-6)


@pytest.mark.parametrize("previous", [30, 50, 75])
def test_carry_over_keeps_the_chances_of_all_counts_adding_up_to_about_one(previous):
    levels = np.linspace(-6, 0, 241)
    kind, at = Scatter(0.25, 0.5), int(np.abs(expit(levels) - 0.05).argmin())
    pairs = [counts_of([previous, count], 1000) for count in range(1000)]
    total = sum(find_chances(pair, levels, [Scatter(), kind]).following[1, 1, at] for pair in pairs)
    assert total == approx(1, abs=0.04)


@pytest.mark.parametrize(
    "counts",
    [
        simulate(stepped((90, 0.04)), 200, seed=78),
        simulate(stepped((200, 0.04), (165, 0.046)), 300, seed=1),
        simulate(stepped((40, 0.04), (12, 0.07), (40, 0.04)), 200, seed=2),
        simulate(stepped((50, 3e-4), (40, 7e-4)), 2000, seed=3),
        simulate(stepped((50, 0.04), (50, 0.052)), 5000, seed=4, spread=0.25, carry_over=0.5),
        simulate(stepped((30, 0.05), (30, 0.0502)), 10**6, seed=5),
    ],
)
def test_the_few_levels_chosen_give_the_posterior_of_a_fine_grid(counts):
    model = build_model(counts)
    values = model.levels.values
    fine = np.interp(np.linspace(0, len(values) - 1, 8 * len(values)), np.arange(len(values)), values)
    found, exact = find_posterior(model), find_posterior(ChangeModel(counts, on_grid(fine), model.scatters))
    assert found.no_change == approx(exact.no_change, abs=0.05)
    assert found.rise.cumsum() == approx(exact.rise.cumsum(), abs=0.05)
