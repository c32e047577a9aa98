"""Whether one lot, product or machine lies further out than the ordinary differences between its peers explain."""

import numpy as np
from scipy.special import log_ndtr

from qcanalysis.changes.sampling import Floats

LOTS_DIFFER = 0.1  # the least spread that is assumed, on the log scale, however alike the peers happen to be
_ODD_PEERS, _ODD_SIZE = 0.05, 0.8  # how many of the peers may have a fault themselves, and how far that moves them


def log_chance_of(size: float, variance: float, peer_sizes: Floats, peer_variances: Floats) -> float:
    """The log of the chance that an ordinary one lies this far out. The variances are those of measuring the sizes.

    A few peers show their spread only roughly, so the chance is averaged over all the spreads that they allow.
    """
    spreads = np.geomspace(LOTS_DIFFER, 2, 24)
    ordinary = spreads[:, None] ** 2 + peer_variances
    odd = ordinary + _ODD_SIZE**2
    fits = (1 - _ODD_PEERS) * _density(peer_sizes, ordinary) + _ODD_PEERS * _density(peer_sizes, odd)
    priors = -2 * np.log(spreads)  # beforehand, a spread twice as wide is four times as rare
    log_weights = priors + np.log(fits + 1e-300).sum(axis=1)
    tails = log_ndtr(-abs(size) / np.sqrt(spreads**2 + variance))
    return float(np.logaddexp.reduce(log_weights + tails) - np.logaddexp.reduce(log_weights))


def _density(sizes: Floats, variance: Floats) -> Floats:
    return np.exp(-(sizes**2) / (2 * variance)) / np.sqrt(variance)
