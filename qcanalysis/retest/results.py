"""The retest analysis of a log or a summary. What only one tab needs is worked out later, from `histories`."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qcanalysis.reading.errors import InputError
from qcanalysis.reading.records import AttemptLog, AttemptSummary
from qcanalysis.retest.models.histories import Histories, follow_units
from qcanalysis.retest.models.limit import HORIZON, limit_of_summary
from qcanalysis.retest.models.modes import Label, Mode, judge_modes
from qcanalysis.retest.models.operations import Throughput, follow_serials, modes_by_operation
from qcanalysis.retest.models.poisson import CountFit, fit_counts
from qcanalysis.retest.models.stations import Stations, compare_stations
from qcanalysis.retest.models.tally import count_summary, tally_log, tally_summary
from qcanalysis.retest.models.yields import Yields, yields_of_log, yields_of_summary

MOST_ATTEMPTS = 100


@dataclass(frozen=True, eq=False)
class RetestResults:
    max_attempts: int
    inferred_attempts: int  # what the limit would be if the user had not set one
    modes: tuple[Mode, ...]  # most units lost first
    yields: Yields | None  # None for a summary with no pass rows
    histories: Histories | None = None  # None for a summary

    @property
    def measurable(self) -> tuple[Mode, ...]:
        return tuple(mode for mode in self.modes if mode.measurable)

    @cached_property
    def count_fits(self) -> dict[str, CountFit]:
        """Fitted on first use, as the verdicts do not rest on it and statsmodels is slow to import."""
        return fit_counts({mode.name: mode.counts for mode in self.measurable if mode.countable})

    @cached_property
    def stations(self) -> Stations | None:
        return compare_stations(self.histories, self.modes) if self.histories else None

    @cached_property
    def through(self) -> Throughput | None:
        """None unless there are several operations."""
        return follow_serials(self.histories) if self.histories and self.histories.operations > 1 else None

    @cached_property
    def operation_modes(self) -> dict[str, tuple[Mode, ...]]:
        return modes_by_operation(self.histories) if self.histories and self.through else {}

    @cached_property
    def split_modes(self) -> dict[Mode, dict[Label, list[str]]]:
        """The modes whose verdict depends on the operation, each with the operations under every verdict."""
        verdicts: dict[int, dict[Label, list[str]]] = {}
        for operation, modes in self.operation_modes.items():
            for mode in modes:
                if mode.label in ("recovers", "mixed", "persistent") and not mode.lost_untried:
                    verdicts.setdefault(mode.code, {}).setdefault(mode.label, []).append(operation)
        return {mode: verdicts[mode.code] for mode in self.modes if len(verdicts.get(mode.code, ())) > 1}

    @property
    def most_wasteful(self) -> Mode | None:
        return max((mode for mode in self.modes if mode.wasted), key=lambda mode: mode.wasted, default=None)

    def to_dict(self) -> dict[str, Any]:
        yields = self.yields
        return {
            "max_attempts": self.max_attempts,
            "units": yields.units if yields else None,
            "retests": yields.retests if yields else None,
            "first_pass_yield": yields.first_pass.value if yields else None,
            "final_yield": yields.final.value if yields else None,
            "modes": {mode.name: _mode_dict(mode) for mode in self.modes},
        }


def measure_retests(
    data: AttemptLog | AttemptSummary, keep: NDArray[np.bool_] | None, max_attempts: int | None
) -> RetestResults:
    """`keep` picks histories of a log, or rows of a summary."""
    if max_attempts is not None and not 1 <= max_attempts <= MOST_ATTEMPTS:
        raise InputError(
            f"The attempt limit is {max_attempts}, but it must be from 1 to {MOST_ATTEMPTS}. "
            "Give the number of tests allowed before scrap, the first included."
        )
    if isinstance(data, AttemptSummary):
        return _measure_summary(data, keep, max_attempts)
    histories = follow_units(data, keep, max_attempts)
    tally = tally_log(histories)
    yields = yields_of_log(histories, tally)
    return RetestResults(histories.limit, histories.inferred_limit, judge_modes(tally), yields, histories)


def _measure_summary(
    summary: AttemptSummary, keep: NDArray[np.bool_] | None, max_attempts: int | None
) -> RetestResults:
    inferred = limit_of_summary(*count_summary(summary, None, HORIZON), highest=int(summary.attempt.max()))
    limit = max_attempts or inferred
    codes, passes = count_summary(summary, keep, limit)
    yields = None if passes is None else yields_of_summary(summary, keep, codes.sum(0), passes)
    return RetestResults(limit, inferred, judge_modes(tally_summary(summary.mode.names, codes, passes)), yields)


def _mode_dict(mode: Mode) -> dict[str, Any]:
    estimates = {"never_passed": mode.never_passed, "poisson": mode.poisson, "geometric": mode.geometric}
    plain = {"units": mode.units, "judged": mode.judged, "label": mode.label, "ratio": mode.ratio}
    return plain | {name: estimate.to_dict() if estimate else None for name, estimate in estimates.items()}
