"""From the chance of a change at each period to a list of changes, each with its own date and probability."""

from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise

import numpy as np

from qcanalysis.changes.chances import Chances, usual_periods
from qcanalysis.changes.posterior import ChangeModel, Posterior
from qcanalysis.changes.sampling import Floats

SURE = 0.79  # the probability of some change that it takes to report any
SURE_OF_EACH = 0.6  # the probability that each reported change needs of its own
HINT = 0.5  # from which a change is mentioned as possible
SHORTEST_LAST_STAGE = 3  # periods; a younger rise can only be an early alarm
RANGE = 0.9  # the probability that a date range holds

# Weights on a period's neighbours: the date given is the one with most probability around it.
_NEARNESS = np.array([0.6, 0.64, 0.68, 0.74, 0.83, 1, 0.83, 0.74, 0.68, 0.64, 0.6])
_MOST_ROUNDS = 3  # of dating each change between its neighbours; the dates have nearly always settled by then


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


def find_steps(model: ChangeModel, chances: Chances, posterior: Posterior) -> tuple[list[Step], Step | None]:
    """The changes to report, and a later one to hint at: likelier than not, but not sure or too fresh."""
    if posterior.no_change > 1 - HINT:
        return [], None
    splitter = _Splitter(model, chances, posterior)
    likely = splitter.settle(_candidates(posterior), HINT)
    steps = [step for step in likely if model.shortest <= step.index <= len(model.counts) - SHORTEST_LAST_STAGE]
    if posterior.no_change > 1 - SURE:
        steps = []
    elif steps != likely or any(step.probability < SURE_OF_EACH for step in steps):
        steps = splitter.settle([step.index for step in steps], SURE_OF_EACH, lasting=True)
    steps = _trim_padded(steps, chances, model.shortest)
    first_to_hint_at = steps[-1].latest + 1 if steps else model.shortest
    has_hint = len(likely) > len(steps) and likely[-1].index >= first_to_hint_at
    return steps, likely[-1] if has_hint else None


def _trim_padded(steps: list[Step], chances: Chances, shortest: int) -> list[Step]:
    """A severe spell just too short for a stage gets padded with an ordinary period, as a one-off. Gives that back."""
    steps = list(steps)
    for at in range(len(steps) - 1):
        opening, closing = steps[at : at + 2]
        if closing.index - opening.index == shortest:
            usual = usual_periods(chances, slice(opening.index, closing.index))
            if not usual[0]:
                steps[at] = replace(opening, index=opening.index + 1, latest=max(opening.latest, opening.index + 1))
            elif not usual[-1]:
                earliest = min(closing.earliest, closing.index - 1)
                steps[at + 1] = replace(closing, index=closing.index - 1, earliest=earliest)
    return steps


def _candidates(posterior: Posterior) -> list[int]:
    """Starting points for the dates: one for each half of an expected change, in either direction."""
    found: set[int] = set()
    for chance in (posterior.rise, posterior.fall):
        total = chance.cumsum()
        found.update(total.searchsorted(np.arange(0.3, total[-1], 0.5)).tolist())
    return sorted(found)


class _Splitter:
    """Dates one change between two others, under the likeliest scatter."""

    def __init__(self, model: ChangeModel, chances: Chances, posterior: Posterior) -> None:
        self._model, self._posterior, self._periods = model, posterior, len(model.counts)
        # As [level, period]. A stage from a to b, inclusive, has the log chance through[b] - before[a].
        self._through = np.log(chances.following.T, order="C").cumsum(axis=1)
        self._before = self._through - np.log(chances.opening.T, order="C")
        self._split = cache(self._find_split)

    def settle(self, indices: list[int], least: float, lasting: bool = False) -> list[Step]:
        """Dates each change, and drops the weakest until every one has the probability `least`.

        With `lasting`, the first and last stage must also be long enough to report.
        """
        while indices:
            splits = self._redate(indices, lasting)
            weakest = min(splits, key=lambda split: split.log_odds)
            if weakest.log_odds > 0:
                weakest = min(splits, key=lambda split: split.step.probability)
                if weakest.step.probability >= least:
                    return [split.step for split in splits]
            splits.remove(weakest)
            indices = [split.step.index for split in splits]
        return []

    def _redate(self, indices: list[int], lasting: bool) -> list[_Split]:
        edges = [0, *indices, self._periods]
        for _ in range(_MOST_ROUNDS):
            old_edges, splits = list(edges), []
            for at in range(1, len(edges) - 1):
                splits.append(self._split(edges[at - 1], edges[at + 1], lasting))
                edges[at] = splits[-1].step.index
            if edges == old_edges:
                break
        return splits

    def _find_split(self, start: int, stop: int, lasting: bool) -> _Split:
        shortest = self._model.shortest
        shortest_first, shortest_last = (shortest, SHORTEST_LAST_STAGE) if lasting else (1, 1)
        first = start + (shortest if start > 0 else shortest_first)
        last = stop - (shortest if stop < self._periods else shortest_last)
        if first > last:  # no room for a change
            middle = (start + stop + 1) // 2
            return _Split(Step(middle, middle, middle, probability=0.0, rises=True), log_odds=-np.inf)
        log_odds = self._log_odds(start, stop, range(first, last + 1))
        odds = np.exp(log_odds - log_odds.max())
        up, down = odds.sum(axis=1)
        chance = odds[0] / up if up >= down else odds[1] / down
        return _Split(self._describe(chance, first, rises=bool(up >= down)), float(log_odds.max() + np.log(up + down)))

    def _log_odds(self, start: int, stop: int, dates: range) -> Floats:
        """[rise or fall, date]: of one change then, against none from `start` to `stop`."""
        levels, opened, closed = self._model.levels, self._before[:, start, None], self._through[:, stop - 1, None]
        left, left_peak = _scaled(self._through[:, dates.start - 1 : dates.stop - 1] - opened)
        right, right_peak = _scaled(closed - self._before[:, dates.start : dates.stop])
        whole, whole_peak = _scaled(closed - opened)
        split = levels.prior @ (left * (levels.rises_and_falls @ right))
        odds = self._model.hazard * split / (levels.prior @ whole)
        return np.log(odds + 1e-300) + (left_peak + right_peak - whole_peak)

    def _describe(self, chance: Floats, first: int, rises: bool) -> Step:
        """The probability comes from the whole posterior, in which the neighbouring changes are uncertain too."""
        index, earliest, latest = date_range(chance, first)
        margin = max(self._model.shortest, latest - earliest)
        leeway = self._model.shortest // 2  # the neighbours may lie further out than their likeliest dates
        start = max(first - leeway, earliest - margin, 0)
        stop = min(first + len(chance) + leeway, latest + margin + 1)
        nearby = (self._posterior.rise if rises else self._posterior.fall)[start:stop]
        expected = float(nearby.sum())
        # Periods that are likely in the whole posterior widen the range.
        likely = (start + np.flatnonzero(nearby > (1 - RANGE) * max(expected, 1))).tolist()
        probability = min(expected, 1 - self._posterior.no_change)
        return Step(index, min([earliest, *likely]), max([latest, *likely]), probability, rises)


def date_range(chance: Floats, first: int) -> tuple[int, int, int]:
    """The likeliest period and a range that holds it, from the chances of the periods from `first` on."""
    reach, tail = len(_NEARNESS) // 2, (1 - RANGE) / 2
    index = first + int(np.convolve(chance, _NEARNESS)[reach:-reach].argmax())
    earliest, latest = (first + chance.cumsum().searchsorted([tail, 1 - tail])).tolist()
    return index, min(earliest, index), max(latest, index)


def _scaled(logs: Floats) -> tuple[Floats, Floats]:
    """Each column as a share of its largest value, and the log of that value."""
    peak = logs.max(axis=0)
    return np.exp(np.maximum(logs - peak, -300)), peak


def stage_slices(steps: list[Step], periods: int) -> list[slice]:
    return [slice(start, stop) for start, stop in pairwise([0, *(step.index for step in steps), periods])]
