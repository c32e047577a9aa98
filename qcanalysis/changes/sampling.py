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
_OUT_OF_REACH = 8  # standard deviations
_STIRLING_FROM = 20  # above this, Stirling's series for the log-gamma is right to six decimals


class Binomial:
    """Defective units."""

    ceiling = 1.0

    def variance(self, rate: Numbers) -> Floats:
        """Of one unit."""
        return np.multiply(rate, 1 - rate)

    def inflation(self, inspected: Numbers, rate: Numbers, extra: Numbers) -> Floats:
        """The factor on a count's variance where the true rate has the variance `extra` on the scale."""
        return 1 + (inspected - 1) * self.variance(rate) * extra

    def on_scale(self, defective: NDArray, inspected: NDArray) -> tuple[Floats, Floats]:
        """Observed rates on the scale, and their standard errors."""
        bad, good = defective + 0.5, inspected - defective + 0.5
        return np.log(bad / good), np.sqrt(1 / bad + 1 / good)

    def log_chance(self, defective: NDArray, inspected: NDArray, levels: Floats) -> Floats:
        """[period, level]: the log probability of each count, where the true rate is exactly the level."""
        log_shares = np.array([special.log_expit(levels), special.log_expit(-levels), np.ones(len(levels))])
        return np.array([defective, inspected - defective, self._log_ways(defective, inspected)]).T @ log_shares

    def log_chance_scattered(self, defective: NDArray, inspected: NDArray, levels: Floats, spreads: Floats) -> Floats:
        """[period, spread, level]: the same, where the true rate scatters about the level. This is beta-binomial."""
        bad_rate, good_rate = special.expit(levels), special.expit(-levels)
        shape = np.minimum(1 / np.outer(spreads**2, bad_rate * good_rate), _LARGEST_SHAPE)
        logs = _log_rising(shape * bad_rate, defective)
        logs += _log_rising(shape * good_rate, inspected - defective)
        logs -= _log_rising(shape, inspected)
        logs += self._log_ways(defective, inspected)[:, None, None]
        return logs

    def _log_ways(self, defective: NDArray, inspected: NDArray) -> Floats:
        """The log of the binomial coefficient."""
        return -np.log1p(inspected) - special.betaln(defective + 1, inspected - defective + 1)

    def any_count(self, defective: NDArray, inspected: NDArray) -> Floats:
        """The chance of a count that has nothing to do with the level."""
        return 1 / (inspected + 1)

    def log_likelihood(self, defective: Numbers, inspected: Numbers, rates: Numbers) -> Floats:
        return defective * _log(rates) + (inspected - defective) * _log(1 - rates)

    def log_evidence(self, defective: NDArray, inspected: NDArray, cap: float) -> Floats:
        """The likelihood integrated over the rates from 0 to `cap`."""
        bad, good, cut = defective + 1, inspected - defective + 1, _cap_matters(defective, inspected, cap)
        logs = special.betaln(bad, good)
        logs[cut] += _log(special.betainc(bad[cut], good[cut], cap))
        return logs

    def estimate(self, defective: float, inspected: float) -> Estimate:
        return share(defective, inspected)

    def chances_of_few(self, most: int, inspected: NDArray, rate: Floats) -> Floats:
        """[count, period]: the chance of each count from 0 to `most`, at a rate below 1."""
        count = np.arange(most)[:, None]
        over_previous = (inspected - count) / (count + 1) * (rate / (1 - rate))
        return np.vstack([np.exp(inspected * np.log1p(-rate)), over_previous]).cumprod(axis=0)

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

    def inflation(self, inspected: Numbers, rate: Numbers, extra: Numbers) -> Floats:
        return 1 + inspected * self.variance(rate) * extra

    def on_scale(self, defective: NDArray, inspected: NDArray) -> tuple[Floats, Floats]:
        return np.log((defective + 0.5) / inspected), np.sqrt(1 / (defective + 0.5))

    def log_chance(self, defective: NDArray, inspected: NDArray, levels: Floats) -> Floats:
        expected = np.outer(inspected, np.exp(levels))
        return defective[:, None] * np.log(expected) - expected - special.gammaln(defective + 1)[:, None]

    def log_chance_scattered(self, defective: NDArray, inspected: NDArray, levels: Floats, spreads: Floats) -> Floats:
        """This is negative binomial."""
        shape, found = np.minimum(spreads**-2, _LARGEST_SHAPE)[:, None], defective[:, None, None]
        expected = np.outer(inspected, np.exp(levels))[:, None]
        log_ways = _log_rising(shape, defective) - special.gammaln(found + 1) - found * np.log(shape)
        return log_ways + found * np.log(expected) - (found + shape) * np.log1p(expected / shape)

    def any_count(self, defective: NDArray, inspected: NDArray) -> Floats:
        """Counts have no upper end, so this falls off slowly beyond the usual count. It sums to 1."""
        usual = inspected * (defective.sum() / inspected.sum()) + 1
        return usual / (defective + usual) / (defective + usual + 1)

    def log_likelihood(self, defective: Numbers, inspected: Numbers, rates: Numbers) -> Floats:
        return defective * _log(rates) - inspected * rates

    def log_evidence(self, defective: NDArray, inspected: NDArray, cap: float) -> Floats:
        shape, units = defective + 1, np.maximum(inspected, 1e-12)  # no units at all integrate to `cap`
        logs, cut = special.gammaln(shape) - shape * np.log(units), _cap_matters(defective, inspected, cap)
        logs[cut] += _log(special.gammainc(shape[cut], cap * units[cut]))
        return logs

    def estimate(self, defective: float, inspected: float) -> Estimate:
        """With Garwood's exact interval."""
        low = special.gammaincinv(defective, TAIL) if defective > 0 else 0.0
        high = special.gammaincinv(defective + 1, 1 - TAIL)
        return Estimate(float(defective / inspected), float(low / inspected), float(high / inspected))

    def chances_of_few(self, most: int, inspected: NDArray, rate: Floats) -> Floats:
        over_previous = inspected * rate / np.arange(1, most + 1)[:, None]
        return np.vstack([np.exp(-inspected * rate), over_previous]).cumprod(axis=0)

    def raised(self, rate: float, errors: float) -> float:
        return float((np.sqrt(rate) + errors / 2) ** 2)

    def draw(self, rng: np.random.Generator, inspected: int, rates: Floats) -> NDArray[np.int64]:
        return rng.poisson(inspected * rates)


Sampling = Binomial | Poisson
SAMPLING: dict[Counted, Sampling] = {"units": Binomial(), "defects": Poisson()}


def _log(values: Numbers) -> Floats:
    """Finite at zero, so that no defects at a rate of none have the log likelihood 0."""
    return np.log(np.maximum(values, 1e-300))


def _cap_matters(defective: NDArray, inspected: NDArray, cap: float) -> NDArray[np.bool_]:
    """Where a rate of `cap` could give so few defects. Elsewhere its slow incomplete integral is all but 1."""
    return defective >= cap * inspected - _OUT_OF_REACH * np.sqrt(cap * inspected)


def _log_rising(shapes: Floats, steps: NDArray) -> Floats:
    """[step, *shapes]: the log of shape × (shape + 1) × ..., with `step` factors."""
    distinct, index = np.unique(steps, return_inverse=True)
    ends = shapes + distinct[:, None, None]
    logs = _stirling(ends) if shapes.min() + distinct[0] > _STIRLING_FROM else special.gammaln(ends)
    logs -= special.gammaln(shapes)
    return logs.take(index, axis=0)


def _stirling(values: Floats) -> Floats:
    """The log-gamma of large values, in a quarter of the time that scipy takes. This is the model's inner loop."""
    logs = np.log(values)
    logs *= values - 0.5
    logs -= values
    logs += (1 / 12) / values
    logs += np.log(2 * np.pi) / 2
    return logs
