"""From the chance of a change at each period to a list of changes, each with its own date and probability."""

from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np

from qcanalysis.changes.posterior import Model, Posterior
from qcanalysis.changes.sampling import Floats
from qcanalysis.changes.scatter import Chances

SURE = 0.79  # the probability of some change that it takes to report any
SURE_OF_EACH = 0.6  # the probability that each reported change needs of its own
HINT = 0.5  # from which a change is mentioned as possible
SHORTEST_LAST_STAGE = 3  # periods; a younger rise can only be an early alarm
RANGE = 0.9  # the probability that a date range holds

# Weights on a period's neighbours: the date given is the one with most probability around it.
_NEARNESS = np.array([0.6, 0.64, 0.68, 0.74, 0.83, 1, 0.83, 0.74, 0.68, 0.64, 0.6])


@dataclass(frozen=True)
class Step:
    """Indices of periods, from 0: the first at the new level, and its 90% range."""

    index: int
    earliest: int
    latest: int
    probability: float
    rises: bool


@dataclass(frozen=True)
class _Split:
    step: Step
    log_odds: float  # against no change between the same neighbours


def find_steps(model: Model, chances: Chances, posterior: Posterior) -> tuple[list[Step], Step | None]:
    """The changes to assert, and the latest of those that are only likelier than not or too fresh."""
    if posterior.no_change > 1 - HINT:
        return [], None
    splitter = _Splitter(model, chances, posterior)
    likely = splitter.settle(_candidates(posterior), HINT)
    steps = [step for step in likely if model.shortest <= step.index <= len(model.counts) - SHORTEST_LAST_STAGE]
    if posterior.no_change > 1 - SURE:
        steps = []
    elif steps != likely or any(step.probability < SURE_OF_EACH for step in steps):
        steps = splitter.settle([step.index for step in steps], SURE_OF_EACH, lasting=True)
    fresh = likely and likely[-1].index >= model.shortest and len(likely) > len(steps)
    return steps, likely[-1] if fresh and (not steps or likely[-1].index > steps[-1].latest) else None


def _candidates(posterior: Posterior) -> list[int]:
    """Starting points for the dates: one for each half of an expected change, in either direction."""
    found: set[int] = set()
    for chance in (posterior.rise, posterior.fall):
        total = np.cumsum(chance)
        found.update(np.searchsorted(total, np.arange(0.3, total[-1], 0.5)).tolist())
    return sorted(found)


class _Splitter:
    """Dates one change between two others, under the likeliest scatter."""

    def __init__(self, model: Model, chances: Chances, posterior: Posterior) -> None:
        self._model, self._posterior = model, posterior
        self._through = np.log(chances.following).cumsum(axis=0)
        # A stage from a to b has the log chance through[b] - before[a].
        self._before = self._through - np.log(chances.opening)
        self._split = cache(self._find_split)

    def settle(self, indices: list[int], least: float, lasting: bool = False) -> list[Step]:
        """Dates each change, and drops the weakest until every one has the probability `least`.

        With `lasting`, the first and last stage must also be long enough to report.
        """
        while indices:
            splits = self._redate(indices, lasting)
            weakest = min(range(len(splits)), key=lambda at: splits[at].log_odds)
            if splits[weakest].log_odds > 0:
                weakest = min(range(len(splits)), key=lambda at: splits[at].step.probability)
                if splits[weakest].step.probability >= least:
                    return [split.step for split in splits]
            indices = [split.step.index for at, split in enumerate(splits) if at != weakest]
        return []

    def _redate(self, indices: list[int], lasting: bool) -> list[_Split]:
        edges = [0, *indices, len(self._through)]
        for _ in range(3):
            before, splits = list(edges), []
            for at in range(1, len(edges) - 1):
                splits.append(self._split(edges[at - 1], edges[at + 1], lasting))
                edges[at] = splits[-1].step.index
            if edges == before:
                break
        return splits

    def _find_split(self, start: int, stop: int, lasting: bool) -> _Split:
        model = self._model
        first = start + (model.shortest if start or lasting else 1)
        last = stop - (model.shortest if stop < len(self._through) else SHORTEST_LAST_STAGE if lasting else 1)
        if first > last:
            middle = (start + stop + 1) // 2
            return _Split(Step(middle, middle, middle, 0.0, True), -np.inf)
        left, left_peak = _scaled(self._through[first - 1 : last] - self._before[start])
        right, right_peak = _scaled(self._through[stop - 1] - self._before[first : last + 1])
        whole, whole_peak = _scaled(self._through[[stop - 1]] - self._before[start])
        prior, moves = model.levels.prior, model.levels.moves
        sides = np.array([np.einsum("tl,tl->t", (left * prior) @ part(moves), right) for part in (np.triu, np.tril)])
        odds, peak = _scaled((np.log(sides + 1e-300) + left_peak + right_peak).reshape(1, -1))
        odds = odds.reshape(sides.shape)
        log_odds = np.log(model.hazard * odds.sum() / (whole[0] @ prior)) + peak[0] - whole_peak[0]
        side = int(odds.sum(axis=1).argmax())
        return _Split(self._describe(odds[side] / odds[side].sum(), first, rises=side == 0), float(log_odds))

    def _describe(self, chance: Floats, first: int, rises: bool) -> Step:
        index, earliest, latest = date_range(chance, first)
        # The change's probability comes from the whole posterior, in which its neighbours are uncertain too.
        margin = max(self._model.shortest, latest - earliest)
        leeway = self._model.shortest // 2  # the neighbours may lie further out than their likeliest dates
        nearby = slice(
            max(first - leeway, earliest - margin, 0), min(first + len(chance) + leeway, latest + margin + 1)
        )
        bars = (self._posterior.rise if rises else self._posterior.fall)[nearby]
        probability = float(min(bars.sum(), 1 - self._posterior.no_change))
        # This split takes the neighbouring changes as fixed. Periods that are likely without that widen the range.
        within = [index, earliest, latest, *(nearby.start + np.flatnonzero(bars > (1 - RANGE) * max(bars.sum(), 1)))]
        return Step(index, int(min(within)), int(max(within)), probability, rises)


def date_range(chance: Floats, first: int) -> tuple[int, int, int]:
    """The likeliest period and a range that holds it, from the chances of the periods from `first` on."""
    reach, tail = len(_NEARNESS) // 2, (1 - RANGE) / 2
    index = first + int(np.convolve(chance, _NEARNESS)[reach:-reach].argmax())
    earliest, latest = (first + np.searchsorted(np.cumsum(chance), [tail, 1 - tail])).tolist()
    return index, min(earliest, index), max(latest, index)


def _scaled(logs: Floats) -> tuple[Floats, Floats]:
    """Each row as a share of its largest value, and the log of that value."""
    peak = logs.max(axis=1)
    return np.exp(np.maximum(logs - peak[:, None], -300)), peak


def stage_slices(steps: list[Step], periods: int) -> list[slice]:
    return [slice(start, stop) for start, stop in pairwise([0, *(step.index for step in steps), periods])]
