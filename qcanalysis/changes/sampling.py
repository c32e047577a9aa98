"""How a count arises from a rate: all that differs between defective units and defects per unit.

A unit is defective or not, so defective units are binomial. A unit can have any number of defects, so those are
Poisson. The models work on a `scale` on which a rate can take any value: its logit, or its logarithm.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import special

from qcanalysis.estimates import TAIL, Counted, Estimate, share

Floats = NDArray[np.float64]
Numbers = NDArray | float

_LARGEST_SHAPE = 1e11  # beyond this, differences of log-gammas lose their digits
_LOGS_PER_GAMMA = 3  # logarithms that can be summed in the time of one log-gamma


class Binomial:
    """Defective units."""

    ceiling = 1.0

    def variance(self, rate: Numbers) -> Floats:
        """Of one unit."""
        return np.multiply(rate, 1 - rate)

    def inflation(self, inspected: Numbers, rate: Numbers, extra: float) -> Floats:
        """The factor on a count's variance where the true rate has the variance `extra` on the scale."""
        return 1 + (inspected - 1) * self.variance(rate) * extra

    def on_scale(self, defective: NDArray, inspected: NDArray) -> tuple[Floats, Floats]:
        """Observed rates on the scale, and their standard errors."""
        bad, good = defective + 0.5, inspected - defective + 0.5
        return np.log(bad / good), np.sqrt(1 / bad + 1 / good)

    def log_ways(self, defective: NDArray, inspected: NDArray) -> Floats:
        """The part of a count's log probability that does not depend on the rate."""
        return -np.log1p(inspected) - special.betaln(defective + 1, inspected - defective + 1)

    def log_chance(self, defective: NDArray, inspected: NDArray, levels: Floats, spread: float) -> Floats:
        """The other part, as [period, level]. With a spread the count is beta-binomial."""
        good = inspected - defective
        if spread == 0:
            return np.outer(defective, special.log_expit(levels)) + np.outer(good, special.log_expit(-levels))
        bad_rate, good_rate = special.expit(levels), special.expit(-levels)
        shape = np.minimum(1 / (spread**2 * bad_rate * good_rate), _LARGEST_SHAPE)
        return _rising(shape * bad_rate, defective) + _rising(shape * good_rate, good) - _rising(shape, inspected)

    def any_count(self, defective: NDArray, inspected: NDArray) -> Floats:
        """The chance of a count that has nothing to do with the level."""
        return 1 / (inspected + 1)

    def log_likelihood(self, defective: Numbers, inspected: Numbers, rates: Floats) -> Floats:
        return defective * _log(rates) + (inspected - defective) * _log(1 - rates)

    def log_evidence(self, defective: NDArray, inspected: NDArray, cap: float) -> Floats:
        """The likelihood integrated over the rates from 0 to `cap`."""
        shapes = defective + 1, inspected - defective + 1
        return special.betaln(*shapes) + _log(special.betainc(*shapes, cap))

    def estimate(self, defective: float, inspected: float) -> Estimate:
        return share(defective, inspected)

    def quantile(self, chance: float, inspected: NDArray, rate: Floats) -> Floats:
        return np.nan_to_num(np.ceil(special.bdtrik(chance, inspected, rate) - 1e-9))

    def raised(self, rate: float, errors: float) -> float:
        """The rate that lies so many of one unit's standard errors higher, by the arcsine transform."""
        return float(np.sin(min(np.arcsin(np.sqrt(rate)) + errors / 2, np.pi / 2)) ** 2)

    def draw(self, rng: np.random.Generator, inspected: int, rates: Floats) -> NDArray[np.int64]:
        return rng.binomial(inspected, rates)


class Poisson:
    """Defects, of which one unit can have several. Each method answers the same question as in `Binomial`."""

    ceiling = np.inf

    def variance(self, rate: Numbers) -> Floats:
        return np.multiply(rate, 1.0)

    def inflation(self, inspected: Numbers, rate: Numbers, extra: float) -> Floats:
        return 1 + inspected * self.variance(rate) * extra

    def on_scale(self, defective: NDArray, inspected: NDArray) -> tuple[Floats, Floats]:
        return np.log((defective + 0.5) / inspected), np.sqrt(1 / (defective + 0.5))

    def log_ways(self, defective: NDArray, inspected: NDArray) -> Floats:
        return defective * np.log(inspected) - special.gammaln(defective + 1)

    def log_chance(self, defective: NDArray, inspected: NDArray, levels: Floats, spread: float) -> Floats:
        """With a spread the count is negative binomial."""
        expected, at_level = np.outer(inspected, np.exp(levels)), np.outer(defective, levels)
        if spread == 0:
            return at_level - expected
        shape, counts = min(spread**-2, _LARGEST_SHAPE), defective[:, None]
        ways = _rising(np.array([shape]), defective) - counts * np.log(shape)
        return ways + at_level - (counts + shape) * np.log1p(expected / shape)

    def any_count(self, defective: NDArray, inspected: NDArray) -> Floats:
        """Counts have no upper end, so this falls off slowly beyond the usual count. It sums to 1."""
        usual = inspected * (defective.sum() / inspected.sum()) + 1
        return usual / (defective + usual) / (defective + usual + 1)

    def log_likelihood(self, defective: Numbers, inspected: Numbers, rates: Floats) -> Floats:
        return defective * _log(rates) - inspected * rates

    def log_evidence(self, defective: NDArray, inspected: NDArray, cap: float) -> Floats:
        shape, units = defective + 1, np.maximum(inspected, 1e-12)  # no units at all integrate to `cap`
        return special.gammaln(shape) - shape * np.log(units) + _log(special.gammainc(shape, cap * units))

    def estimate(self, defective: float, inspected: float) -> Estimate:
        """With Garwood's exact interval."""
        low = special.gammaincinv(defective, TAIL) if defective > 0 else 0.0
        high = special.gammaincinv(defective + 1, 1 - TAIL)
        return Estimate(float(defective / inspected), float(low / inspected), float(high / inspected))

    def quantile(self, chance: float, inspected: NDArray, rate: Floats) -> Floats:
        return np.nan_to_num(np.ceil(special.pdtrik(chance, inspected * rate) - 1e-9))

    def raised(self, rate: float, errors: float) -> float:
        return float((np.sqrt(rate) + errors / 2) ** 2)

    def draw(self, rng: np.random.Generator, inspected: int, rates: Floats) -> NDArray[np.int64]:
        return rng.poisson(inspected * rates)


Sampling = Binomial | Poisson
SAMPLING: dict[Counted, Sampling] = {"units": Binomial(), "defects": Poisson()}


def _log(values: Floats) -> Floats:
    """Finite at zero, so that no defects at a rate of none have the log likelihood 0."""
    return np.log(np.maximum(values, 1e-300))


def _rising(shape: Floats, steps: NDArray) -> Floats:
    """Log rising factorials as [step, shape]."""
    most = int(steps.max())
    if most < _LOGS_PER_GAMMA * len(steps):
        return np.log(np.vstack([np.ones_like(shape), shape + np.arange(most)[:, None]])).cumsum(axis=0)[steps]
    distinct, index = np.unique(steps, return_inverse=True)
    return (special.gammaln(shape + distinct[:, None]) - special.gammaln(shape))[index]
