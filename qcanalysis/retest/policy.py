"""What another attempt limit would have done: fewer attempts are replayed from the data, one more is a forecast."""

from collections.abc import Iterable
from dataclasses import dataclass

from qcanalysis.estimates import share
from qcanalysis.retest.modes import Mode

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
    from scipy.stats import betabinom

    # The last attempt's own pass rate: those left by then are far likelier to be dead than a constant rate allows.
    stuck, passed = int(retests.failed[-1]), int(retests.passed[-1])
    return Effect(-stuck, -int(betabinom.ppf(FORECAST_POINT, stuck, passed + 1, stuck + 1)) if stuck else 0)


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

    return max(range(len(mode.counts), 0, -1), key=safe_saving)
