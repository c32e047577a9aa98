"""What the dashboard and the sampling process send each other."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from qcanalysis.retest.results import RetestResults

Model = Literal["geometric", "poisson", "negative_binomial"]
MODELS: tuple[Model, ...] = ("geometric", "poisson", "negative_binomial")

# A compiled model cannot change shape, so each job is padded to this size. Modes share no parameter but the
# negative binomial's scatter, so splitting them between jobs changes next to nothing.
MODES_PER_JOB = 32
CELLS_PER_JOB = 160

HIGHEST_RHAT = 1.01
LOWEST_ESS = 400


@dataclass(frozen=True)
class Job:
    """Equal jobs give equal draws. It holds counts only: no name leaves the dashboard's process."""

    model: Model
    counts: tuple[tuple[int, ...], ...]  # per mode: failed and passed retests, or else failures at each attempt
    guesses: tuple[float, ...] = ()  # of the persistence, for the count models to start from


@dataclass(frozen=True)
class PredictiveCheck:
    """Pearson statistics of the counts seen, and of counts simulated from the fit."""

    observed: float
    simulated: float
    tail: float  # the chance that simulated counts stray as far as the real ones


@dataclass(frozen=True, eq=False)
class Posterior:
    draws: NDArray[np.float32]  # of the persistence
    rhat: float
    ess: float
    divergences: int
    check: PredictiveCheck | None = None

    @property
    def sound(self) -> bool:
        return self.rhat <= HIGHEST_RHAT and self.ess >= LOWEST_ESS and not self.divergences


Answer = tuple[Posterior | None, ...]  # per mode of a job; None where the fit is withheld


def first_sound(tries: Iterable[Sequence[Posterior]]) -> Answer:
    """Each mode's first fit that passes the checks. No further try is made once all have one."""
    answer: dict[int, Posterior | None] = {}
    for posteriors in tries:
        for index, posterior in enumerate(posteriors):
            answer[index] = answer.get(index) or (posterior if posterior.sound else None)
        if all(answer.values()):
            break
    return tuple(answer.values())


@dataclass(frozen=True, eq=False)
class Fits:
    """The fits that are in so far, by model and mode."""

    posteriors: Mapping[Model, Mapping[str, Posterior | None]]
    done: int
    total: int
    failed: int  # jobs on which the sampler kept crashing
    missing: str = ""  # why there can be no fits on this computer


def plan(results: RetestResults) -> list[tuple[Job, tuple[str, ...]]]:
    """Jobs, each with the names of its modes, the quickest first."""
    jobs: list[tuple[Job, tuple[str, ...]]] = []
    modes = results.measurable
    for start in range(0, len(modes), MODES_PER_JOB):
        batch = modes[start : start + MODES_PER_JOB]
        totals = tuple((mode.retests.failures, mode.retests.total - mode.retests.failures) for mode in batch)
        jobs.append((Job("geometric", totals), tuple(mode.name for mode in batch)))
    guesses = {mode: guess.value for mode in modes if (guess := results.poisson(mode))}
    size = min(MODES_PER_JOB, CELLS_PER_JOB // results.max_attempts)
    for model, start in product(MODELS[1:], range(0, len(guesses), size)):
        batch = tuple(guesses)[start : start + size]
        counts = tuple(tuple(mode.counts.tolist()) for mode in batch)
        jobs.append((Job(model, counts, tuple(map(guesses.__getitem__, batch))), tuple(mode.name for mode in batch)))
    return jobs
