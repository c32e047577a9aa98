"""What another attempt limit would have done: fewer attempts are replayed from the data, one more is a forecast."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.special import betaln, gammaln, softmax

from qcanalysis.estimates import share
from qcanalysis.retest.models.modes import Mode

FORECAST_POINT = 0.95


@dataclass(frozen=True)
class Effect:
    """Both are negative for an extra attempt, where `good_lost` is the most that it would probably win back."""

    tests_saved: int
    good_lost: int

    def saving(self, test_cost: float, unit_value: float) -> float:
        return self.tests_saved * test_cost - self.good_lost * unit_value


def effect_of(mode: Mode, limit: int) -> Effect:
    retests = mode.retests
    if limit <= len(mode.counts):
        return Effect(int(retests.tested[limit - 1 :].sum()), int(retests.passed[limit - 1 :].sum()))
    # The last attempt's own pass rate: those left by then are far likelier to be dead than a constant rate allows.
    stuck, passed = int(retests.failed[-1]), int(retests.passed[-1])
    return Effect(-stuck, -_most_won_back(stuck, passed))


def _most_won_back(stuck: int, passed: int) -> int:
    """A point of the beta-binomial, summed only where it has weight: scipy's starts from nothing, however far away."""
    mean = stuck * (passed + 1) / (passed + stuck + 2)
    reach = 20 * (mean**0.5 + 1)
    won = np.arange(max(0, int(mean - reach)), min(stuck, int(mean + reach)) + 1)
    chances = softmax(betaln(won + passed + 1, 2 * stuck - won + 1) - gammaln(won + 1) - gammaln(stuck - won + 1))
    return int(won[chances.cumsum().searchsorted(FORECAST_POINT)])


def total(effects: Iterable[Effect]) -> Effect:
    effects = tuple(effects)
    return Effect(sum(effect.tests_saved for effect in effects), sum(effect.good_lost for effect in effects))


def recommend(mode: Mode, test_cost: float, unit_value: float) -> int:
    """The limit that saves most, taking the retests given up to pass as often as their interval allows.

    A few retests that happened to find nothing are thus no reason to scrap sooner.
    """

    def safe_saving(limit: int) -> float:
        effect = effect_of(mode, limit)
        if not effect.tests_saved:
            return 0.0
        return effect.tests_saved * (test_cost - unit_value * share(effect.good_lost, effect.tests_saved).high)

    return max(range(mode.own_limit, 0, -1), key=safe_saving)
