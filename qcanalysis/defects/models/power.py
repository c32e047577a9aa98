"""How often, and how soon, a given change would be found."""

from dataclasses import dataclass

import numpy as np

from qcanalysis.changes.counts import FEWEST_PERIODS, AnyPeriod, Counts
from qcanalysis.changes.sampling import SAMPLING
from qcanalysis.changes.scatter import Scatter
from qcanalysis.changes.step_scan import sum_up
from qcanalysis.changes.trend import Trend, find_trend
from qcanalysis.estimates import Counted

RUNS = 50
_LOOKS = (3, 5, 7, 10, 15, 20, 30, 45, 60, 90)  # periods after the change at which the supervisor is taken to look
_HOPELESS = 0.8  # rough log odds of a step under which the model reports none, and so need not be run


@dataclass(frozen=True)
class Scenario:
    before: float
    after: float
    change: int  # the first period at the new rate, from 1
    periods: int
    sample_size: int  # per period
    period: AnyPeriod = "day"
    counted: Counted = "units"

    def simulate(self, seed: int) -> Counts:
        slots = np.arange(self.periods)
        rates = np.where(slots + 1 < self.change, self.before, self.after)
        defective = SAMPLING[self.counted].draw(np.random.default_rng(seed), self.sample_size, rates)
        return Counts(np.full(self.periods, self.sample_size), defective, slots, self.period, counted=self.counted)


@dataclass(frozen=True, eq=False)
class Power:
    scenario: Scenario
    example: Trend
    waits: tuple[int, ...]  # periods at the new rate
    found: tuple[float, ...]  # the share of runs in which it had been reported by then

    def wait_for(self, share: float) -> int | None:
        return next((wait for wait, found in zip(self.waits, self.found, strict=True) if found >= share), None)


def measure_power(scenario: Scenario) -> Power:
    """Runs the real verdict on simulated lines, as their periods come in."""
    longest = scenario.periods - scenario.change + 1
    waits = [wait for wait in _LOOKS if wait < longest and scenario.change - 1 + wait >= FEWEST_PERIODS] + [longest]
    first_seen = [_first_seen(scenario, scenario.simulate(seed), waits) for seed in range(RUNS)]
    found = tuple(sum(seen <= wait for seen in first_seen) / RUNS for wait in waits)
    return Power(scenario, find_trend(scenario.simulate(0)), tuple(waits), found)


def _first_seen(scenario: Scenario, counts: Counts, waits: list[int]) -> float:
    wanted = "worse" if scenario.after >= scenario.before else "better"
    sums = sum_up(counts, Scatter())
    for wait in waits:
        periods = scenario.change - 1 + wait
        if sums.scan(stop=periods).log_odds > _HOPELESS and find_trend(counts.take(slice(periods))).verdict == wanted:
            return wait
    return np.inf
