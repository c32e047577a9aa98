"""Two modes head to head."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from qcanalysis.estimates import TAIL, Estimate

_GOLDEN = (5**0.5 - 1) / 2


@dataclass(frozen=True, eq=False)
class Comparison:
    """From independent posteriors of the persistence, given as draws or as evenly spaced quantiles."""

    first: NDArray[np.floating]
    second: NDArray[np.floating]

    @property
    def differences(self) -> NDArray[np.floating]:
        """Quantiles paired off evenly and with no randomness, so that the same file gives the same picture."""
        spread = np.argsort(np.arange(len(self.first)) * _GOLDEN % 1)
        return np.sort(self.first) - np.sort(self.second)[spread]

    @property
    def first_higher(self) -> float:
        return float(np.sort(self.second).searchsorted(self.first).mean() / len(self.second))

    def differs(self, pairs: int = 1) -> bool:
        """Whether the gap is beyond chance, had this pair been picked as the most striking of so many."""
        return min(self.first_higher, 1 - self.first_higher) < TAIL / pairs


def summarise(draws: NDArray[np.floating]) -> Estimate:
    return Estimate(*np.quantile(draws, [0.5, TAIL, 1 - TAIL]).tolist())
