"""Two modes head to head."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from qcanalysis.estimates import TAIL, Estimate

_GOLDEN = (5**0.5 - 1) / 2


@dataclass(frozen=True, eq=False)
class HeadToHead:
    """From independent posteriors of the persistence, given as draws or as evenly spaced quantiles."""

    first: NDArray[np.floating]
    second: NDArray[np.floating]

    @property
    def differences(self) -> NDArray[np.floating]:
        """The values are paired in golden-ratio order, which mixes them evenly and is the same on every run."""
        shuffle = np.argsort(np.arange(len(self.first)) * _GOLDEN % 1)
        return np.sort(self.first) - np.sort(self.second)[shuffle]

    @property
    def first_higher(self) -> float:
        """The chance that the first mode's persistence is the higher."""
        return float(np.sort(self.second).searchsorted(self.first).mean() / len(self.second))

    def differs(self, pairs: int = 1) -> bool:
        """Whether the gap is beyond chance, even if this pair was picked as the most striking of `pairs`."""
        return min(self.first_higher, 1 - self.first_higher) < TAIL / pairs


def summarise(draws: NDArray[np.floating]) -> Estimate:
    return Estimate(*np.quantile(draws, [0.5, TAIL, 1 - TAIL]).tolist())
