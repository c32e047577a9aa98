"""What another attempt limit would have done: fewer attempts are replayed from the data, one more is a forecast."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from qcanalysis.estimates import share
from qcanalysis.retest.models.modes import Mode

FORECAST_POINT = 0.95  # the chance that an extra attempt wins back no more than is forecast


@dataclass(frozen=True)
class Prices:
    test: float
    unit: float  # what it costs to reject a good one
    escape: float = 0.0  # what it costs to ship a faulty one
    faulty_share: float = 0.0  # of the units that pass on retest: the user's assumption

    @property
    def pass_worth(self) -> float:
        """What a pass on retest is worth on average. Negative where escapes outweigh the good units kept."""
        return (1 - self.faulty_share) * self.unit - self.faulty_share * self.escape


@dataclass(frozen=True)
class LimitEffect:
    """Both are negative for an extra attempt, where `passes_lost` is the most that it would probably win back."""

    tests_saved: int
    passes_lost: int  # units that passed in those tests

    def saving(self, prices: Prices) -> float:
        return self.tests_saved * prices.test - self.passes_lost * prices.pass_worth

    def safe_saving(self, prices: Prices) -> float:
        """With the tests given up passing at the less favourable end of their range."""
        if not self.tests_saved:
            return 0.0
        passing = share(self.passes_lost, self.tests_saved)
        return self.tests_saved * (prices.test - max(passing.low * prices.pass_worth, passing.high * prices.pass_worth))


def effect_of(mode: Mode, limit: int) -> LimitEffect:
    """Against the tests that were made, those beyond today's limit included."""
    retests, overrun = mode.retests, mode.overrun
    if limit <= len(mode.counts):
        tests, passes = retests.tested[limit - 1 :].sum(), retests.passed[limit - 1 :].sum()
        return LimitEffect(int(tests) + overrun.tests, int(passes) + overrun.passed)
    # Go by the last attempt's pass rate. The average would promise too much, as most units left by then are dead.
    failed, passed = int(retests.failed[-1]), int(retests.passed[-1])
    stopped = failed - overrun.units
    return LimitEffect(-stopped, -_most_won_back(stopped, passed, failed))


def _most_won_back(units: int, passed: int, failed: int) -> int:
    """The FORECAST_POINT of a beta-binomial. Summed only near the mean, as SciPy's `ppf` is slow for many units."""
    from scipy.stats import betabinom

    shape = units, passed + 1, failed + 1
    mean, reach = betabinom.mean(*shape), 20 * (betabinom.std(*shape) + 1)
    won = np.arange(max(0, int(mean - reach)), min(units, int(mean + reach)) + 1)
    return int(won[betabinom.pmf(won, *shape).cumsum().searchsorted(FORECAST_POINT)])


def total(effects: Iterable[LimitEffect]) -> LimitEffect:
    effects = tuple(effects)
    return LimitEffect(sum(effect.tests_saved for effect in effects), sum(effect.passes_lost for effect in effects))


def recommend(mode: Mode, prices: Prices) -> int | None:
    """The limit with the largest safe saving, or None if none has any.

    A few retests that happened to find nothing are thus no reason to give up on units sooner.
    """
    savings = {limit: effect_of(mode, limit).safe_saving(prices) for limit in range(mode.own_limit, 0, -1)}
    best = max(savings, key=savings.__getitem__)
    return best if savings[best] > 0 else None
