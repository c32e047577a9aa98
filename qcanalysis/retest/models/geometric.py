"""Persistence from the retests of a mode's own units. The first failure only chose the mode, so it is left out."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import betainc, betaln, chdtrc, expit, gammaln, log_expit, softmax, xlogy

from qcanalysis.estimates import TAIL, Estimate, share

PRIOR_SD = 2.5  # on the logit scale; 1 would never reach a persistence of 1%
QUANTILES = 4000  # of a posterior: enough to give a chance to a tenth of a point
MOST_TERMS = 300  # neighbouring terms of the mixture are nearly alike, so an even spread of them gives its sum
LONGEST_SUM = 2_000_000  # terms; beyond this the mixture is not worth the wait


@dataclass(frozen=True, eq=False)
class Retests:
    """Tests and failures at attempts 2, 3 and so on."""

    tested: NDArray[np.int64]
    failed: NDArray[np.int64]

    @property
    def passed(self) -> NDArray[np.int64]:
        return self.tested - self.failed

    @property
    def total(self) -> int:
        return int(self.tested.sum())

    @property
    def failures(self) -> int:
        return int(self.failed.sum())

    @property
    def fades(self) -> bool:
        """Whether the later retests fail more often than the first."""
        return bool(self.failed[0] / self.tested[0] < self.failures / self.total)

    @property
    def design_effect(self) -> float:
        """Above 1 where some units always fail, so that their retests repeat what is already known."""
        if self.failures in (0, self.total):
            return 1.0
        q, retests = self.failures / self.total, np.arange(1, len(self.tested) + 1)
        stopped = self.failed - np.append(self.tested[1:], 0)
        # Each unit's failed retests less those expected at the rate q. One that passed failed all but its last.
        squares = self.passed @ (retests - 1 - q * retests) ** 2 + stopped @ (retests - q * retests) ** 2
        return max(1.0, float(squares / (self.total * q * (1 - q))))

    def persistence(self, day_effect: float) -> Estimate:
        return share(self.failures, self.total, max(self.design_effect, day_effect))

    def posterior(self, day_effect: float) -> NDArray[np.float64]:
        """Evenly spaced quantiles of the persistence, by quadrature."""
        effect = max(self.design_effect, day_effect)
        failures, passes = self.failures / effect, (self.total - self.failures) / effect
        centre, spread = logit_guess(failures, passes)
        grid = centre + spread * np.linspace(-12, 12, 2001)
        weights = softmax(failures * log_expit(grid) + passes * log_expit(-grid) - (grid / PRIOR_SD) ** 2 / 2)
        return expit(np.interp((np.arange(QUANTILES) + 0.5) / QUANTILES, weights.cumsum() - weights / 2, grid))

    def constancy(self) -> float | None:
        """The chance of re-fail rates this uneven if persistence were constant, by the binomial deviance."""
        seen = self.tested > 0
        if seen.sum() < 2:
            return None
        observed = np.array([self.failed[seen], self.passed[seen]])
        expected = np.outer(observed.sum(1), self.tested[seen] / self.total)
        deviance = 2 * (xlogy(observed, observed) - xlogy(observed, expected)).sum()
        return float(chdtrc(seen.sum() - 1, max(deviance, 0)))

    def still_failing(self) -> NDArray[np.float64]:
        """Kaplan-Meier, from attempt 1 to the last that any unit reached."""
        seen = self.tested > 0
        return np.append(1.0, np.cumprod(self.failed[seen] / self.tested[seen]))

    def dead_share(self) -> Estimate | None:
        """The share that can never pass, if the rest share one persistence: a sum of Betas over how many are dead."""
        from scipy.optimize import brentq

        rounds, passed = int(np.count_nonzero(self.tested)), int(self.passed.sum())
        never_passed = int(self.tested[:1].sum()) - passed
        if rounds < 2 or never_passed > LONGEST_SUM:
            return None
        dead = np.arange(never_passed + 1)  # a term for each number of them that could be dead
        unlucky = never_passed - dead
        alive = passed + unlucky
        failures_of_alive = self.passed @ np.arange(len(self.passed)) + unlucky * rounds
        log_ways = -gammaln(dead + 1) - gammaln(unlucky + 1)
        weights = softmax(log_ways + betaln(dead + 1, alive + 1) + betaln(failures_of_alive + 1, passed + 2))
        terms = np.flatnonzero(weights > 1e-12)
        terms = terms[:: len(terms) // MOST_TERMS + 1]
        dead, alive, weights = dead[terms], alive[terms], weights[terms] / weights[terms].sum()

        def beyond(value: float, level: float) -> float:
            return weights @ betainc(dead + 1, alive + 1, value) - level

        return Estimate(*(brentq(beyond, 0, 1, args=(level,)) for level in (0.5, TAIL, 1 - TAIL)))


def logit_guess(failures: NDArray | float, passes: NDArray | float) -> tuple[NDArray, NDArray]:
    """Roughly where the logit of the persistence lies, and how widely."""
    return np.log((failures + 0.5) / (passes + 0.5)), np.sqrt(1 / (failures + 0.5) + 1 / (passes + 0.5))
