"""Poisson, quasi-Poisson and negative binomial fits to a mode's counts, which fall by the persistence each attempt."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from qcanalysis.estimates import TAIL, Estimate, share

Z = -ndtri(TAIL)
CELLS_PER_FIT = 200  # modes share no coefficient, so fitting them in batches changes nothing and is far quicker
LARGEST_ALPHA = 10.0  # at which a count says next to nothing about its mean
ALPHA_ROUNDS = 4  # of estimating alpha and refitting, by which it has settled


@dataclass(frozen=True, eq=False)
class CountFit:
    counts: NDArray[np.int64]
    coefficients: NDArray[np.float64]  # log count at attempt 1, and log persistence
    covariance: NDArray[np.float64]

    @property
    def degenerate(self) -> bool:
        """With every count at attempt 1 the slope is minus infinity, and only a bound can be given."""
        return not self.counts[1:].any()

    @property
    def persistence(self) -> Estimate:
        if self.degenerate:
            return share(0, self.counts[0])
        bounds = self.coefficients[1] + Z * np.sqrt(self.covariance[1, 1]) * np.array([0, -1, 1])
        return Estimate(*np.exp(np.minimum(bounds, 0)).tolist())

    @property
    def fitted(self) -> NDArray[np.float64]:
        return self.counts.astype(float) if self.degenerate else np.exp(_design(len(self.counts)) @ self.coefficients)

    @property
    def band(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        if self.degenerate:
            return self.fitted, self.counts[0] * self.persistence.high ** np.arange(len(self.counts))
        design = _design(len(self.counts))
        factor = np.exp(Z * np.sqrt(((design @ self.covariance) * design).sum(1)))
        return self.fitted / factor, self.fitted * factor

    @property
    def residuals(self) -> NDArray[np.float64]:
        return (self.counts - self.fitted) / np.sqrt(np.maximum(self.fitted, 1e-12))

    @property
    def freedom(self) -> int:
        return 0 if self.degenerate else len(self.counts) - 2

    def quasi(self) -> "CountFit":
        """Widened by the mode's own dispersion, and never narrowed."""
        return replace(self, covariance=self.covariance * max(1.0, dispersion([self]) or 1.0))


def dispersion(fits: list[CountFit]) -> float | None:
    freedom = sum(fit.freedom for fit in fits)
    return float(sum((fit.residuals**2).sum() for fit in fits)) / freedom if freedom else None


def fit_counts(counts: Mapping[str, NDArray[np.int64]], alpha: float = 0.0) -> dict[str, CountFit]:
    """Poisson, or negative binomial with variance mean + alpha × mean²."""
    fits = {name: CountFit(row, np.zeros(2), np.zeros((2, 2))) for name, row in counts.items()}
    names = [name for name, fit in fits.items() if not fit.degenerate]
    size = max(1, CELLS_PER_FIT // len(counts[names[0]])) if names else 1
    for start in range(0, len(names), size):
        batch = names[start : start + size]
        fits |= zip(batch, _fit_together(np.array([counts[name] for name in batch]), alpha), strict=True)
    return fits


def fit_negative_binomial(poisson: Mapping[str, CountFit]) -> tuple[dict[str, CountFit], float]:
    """The fits, and the alpha at which their Pearson statistic equals its degrees of freedom."""
    fits, alpha = dict(poisson), 0.0
    if (dispersion(list(fits.values())) or 0) > 1:
        for _ in range(ALPHA_ROUNDS):
            alpha = _matching_alpha([fit for fit in fits.values() if fit.freedom])
            fits = fit_counts({name: fit.counts for name, fit in fits.items()}, alpha)
    return fits, alpha


def _matching_alpha(fits: list[CountFit]) -> float:
    from scipy.optimize import brentq

    squares, mean = np.concatenate([fit.residuals**2 for fit in fits]), np.concatenate([fit.fitted for fit in fits])
    freedom = sum(fit.freedom for fit in fits)

    def excess(alpha: float) -> float:
        return (squares / (1 + alpha * mean)).sum() - freedom

    if excess(0) <= 0:
        return 0.0
    return LARGEST_ALPHA if excess(LARGEST_ALPHA) >= 0 else brentq(excess, 0, LARGEST_ALPHA)


def _design(attempts: int) -> NDArray[np.float64]:
    return np.column_stack([np.ones(attempts), np.arange(attempts)])


def _fit_together(counts: NDArray[np.int64], alpha: float) -> list[CountFit]:
    from statsmodels.genmod.families import NegativeBinomial, Poisson
    from statsmodels.genmod.generalized_linear_model import GLM

    modes, attempts = counts.shape
    design, family = np.kron(np.eye(modes), _design(attempts)), NegativeBinomial(alpha=alpha) if alpha else Poisson()
    with warnings.catch_warnings(action="ignore"):  # an exact fit, as any with two attempts is, draws warnings
        fit = GLM(counts.ravel(), design, family, hasconst=True).fit(rtol=1e-10)
    covariance, pairs = fit.cov_params(), [slice(2 * mode, 2 * mode + 2) for mode in range(modes)]
    return [CountFit(row, fit.params[pair], covariance[pair, pair]) for row, pair in zip(counts, pairs, strict=True)]
