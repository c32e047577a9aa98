"""The retest analysis of a log or a summary. What only one tab needs is worked out later, from `histories`."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qcanalysis.estimates import Estimate
from qcanalysis.present import words
from qcanalysis.reading.errors import InputError
from qcanalysis.reading.records import AttemptLog, AttemptSummary
from qcanalysis.reading.vocabulary import fold
from qcanalysis.retest.models.histories import Histories, follow_units
from qcanalysis.retest.models.limit import FEW, HORIZON, limit_of_summary
from qcanalysis.retest.models.modes import Label, Mode, label_modes
from qcanalysis.retest.models.operations import modes_by_operation
from qcanalysis.retest.models.outcomes import Outcomes, add_outcomes
from qcanalysis.retest.models.poisson import CountFit, fit_counts
from qcanalysis.retest.models.problems import Search, search_log
from qcanalysis.retest.models.repairs import suspect_repairs
from qcanalysis.retest.models.rules import Rule
from qcanalysis.retest.models.stations import equipment_of
from qcanalysis.retest.models.summaries import count_summary, tally_summary
from qcanalysis.retest.models.tally import tally_log
from qcanalysis.retest.models.yields import Yields, yields_of_log, yields_of_summary

MOST_ATTEMPTS = 100
ALL_MODES = "*"


@dataclass(frozen=True)
class RepairAnswers:
    """What the user has said of repairs that the file does not record. Modes that the data lack are passed over."""

    repaired: tuple[str, ...] = ()  # the modes whose units are repaired before a retest
    answered: tuple[str, ...] = ()  # those not to be asked about again; another file's modes still are


NO_ANSWERS = RepairAnswers()


@dataclass(frozen=True, eq=False)
class RetestResults:
    max_attempts: int  # the highest, where the limit differs between operations or was changed
    inferred_attempts: int  # what the limit would be if the user had not set one
    modes: tuple[Mode, ...]  # most units lost first
    yields: Yields | None  # None for a summary with no pass rows
    histories: Histories | None = None  # None for a summary
    known_search: Search | None = None  # where the analysis of defects has searched these first tests already

    @property
    def measurable(self) -> tuple[Mode, ...]:
        return tuple(mode for mode in self.modes if mode.measurable)

    @property
    def unclear(self) -> tuple[Mode, ...]:
        return tuple(mode for mode in self.modes if mode.label == "unclear")

    @property
    def outcomes(self) -> Outcomes:
        """Of all the modes together. A summary's `yields` go by its totals instead, and can differ."""
        return add_outcomes(mode.outcomes for mode in self.modes)

    @property
    def differing_rules(self) -> list[Rule]:
        """Empty where the same limit holds for all the units."""
        rules = self.histories.rules_in_force if self.histories and not self.histories.given_limit else []
        return rules if len({rule.limit for rule in rules}) > 1 else []

    @property
    def several_operations(self) -> bool:
        return bool(self.histories and self.histories.operations > 1)

    @property
    def records_repairs(self) -> bool:
        return bool(self.histories and self.histories.log.repair)

    @property
    def most_wasteful(self) -> Mode | None:
        return max((mode for mode in self.modes if mode.wasted), key=lambda mode: mode.wasted, default=None)

    @property
    def most_repaired(self) -> Mode | None:
        repaired = (mode for mode in self.modes if mode.outcomes.repaired)
        return max(repaired, key=lambda mode: mode.outcomes.repaired, default=None)

    @property
    def equipment(self) -> tuple[str, ...]:
        return equipment_of(self.histories.log) if self.histories else ()

    @cached_property
    def search(self) -> Search:
        assert self.histories
        return self.known_search or search_log(self.histories)

    @cached_property
    def count_fits(self) -> dict[str, CountFit]:
        """Fitted on first use, as the verdicts do not rest on it and statsmodels is slow to import."""
        return fit_counts({mode.name: mode.counts for mode in self.modes if mode.countable})

    @cached_property
    def operation_modes(self) -> dict[str, tuple[Mode, ...]]:
        return modes_by_operation(self.histories) if self.histories and self.several_operations else {}

    @cached_property
    def split_modes(self) -> dict[Mode, dict[Label, list[str]]]:
        """The modes whose verdict depends on the operation, each with the operations under every verdict."""
        verdicts: dict[int, dict[Label, list[str]]] = {}
        for operation, modes in self.operation_modes.items():
            for mode in modes:
                if mode.label in ("recovers", "mixed", "persistent") and not mode.mostly_not_retested:
                    verdicts.setdefault(mode.code, {}).setdefault(mode.label, []).append(operation)
        return {mode: verdicts[mode.code] for mode in self.modes if len(verdicts.get(mode.code, ())) > 1}

    def poisson(self, mode: Mode) -> Estimate | None:
        return self.count_fits[mode.name].persistence if mode.countable else None

    def to_dict(self) -> dict[str, Any]:
        yields = self.yields
        return {
            "max_attempts": self.max_attempts,
            "units": yields.units if yields else None,
            "retests": yields.retests if yields else None,
            "first_pass_yield": yields.first_pass if yields else None,
            "final_yield": yields.final if yields else None,
            "modes": {mode.name: self._mode_dict(mode) for mode in self.modes},
        }

    def _mode_dict(self, mode: Mode) -> dict[str, Any]:
        estimates = {"never_passed": mode.not_cleared, "poisson": self.poisson(mode), "geometric": mode.geometric}
        return {
            "units": mode.units,
            "passed_untouched": mode.outcomes.passed_untouched,
            "repaired": mode.outcomes.repaired,
            "lost": mode.outcomes.lost,
            "open": mode.outcomes.open,
            "judged": mode.evidence.counted,
            "label": mode.label,
            "maybe_repaired": mode.maybe_repaired,
            "ratio": mode.ratio,
        } | {name: estimate.to_dict() if estimate else None for name, estimate in estimates.items()}


def measure_retests(
    data: AttemptLog | AttemptSummary,
    keep: NDArray[np.bool_] | None,
    max_attempts: int | None,
    answers: RepairAnswers = NO_ANSWERS,
) -> RetestResults:
    """`keep` picks histories of a log, or rows of a summary."""
    return next(measure_groups(data, [keep], max_attempts, answers))


def measure_groups(
    data: AttemptLog | AttemptSummary,
    groups: Iterable[NDArray[np.bool_] | None],
    max_attempts: int | None,
    answers: RepairAnswers,
) -> Iterator[RetestResults]:
    """The results for each of several masks. A log's units are followed only once."""
    if max_attempts is not None and not 1 <= max_attempts <= MOST_ATTEMPTS:
        raise InputError(
            f"The attempt limit is {max_attempts}, but it must be from 1 to {MOST_ATTEMPTS}. "
            "Give the number of tests allowed before scrap, the first included."
        )
    repaired, answered = _codes(data, answers.repaired), _codes(data, answers.answered)
    if isinstance(data, AttemptSummary):
        return (_measure_summary(data, keep, max_attempts, repaired, answered) for keep in groups)
    histories = follow_units(data, max_attempts, repaired)
    return (_measure_log(histories.filtered(keep), answered) for keep in groups)


def _measure_log(histories: Histories, answered: list[int]) -> RetestResults:
    tally = tally_log(histories)
    suspects = set() if histories.log.repair else suspect_repairs(tally, histories) - set(answered)
    return RetestResults(
        max_attempts=histories.limit,
        inferred_attempts=histories.inferred_limit,
        modes=label_modes(tally, suspects),
        yields=yields_of_log(histories, tally),
        histories=histories,
    )


def _codes(data: AttemptLog | AttemptSummary, names: tuple[str, ...]) -> list[int]:
    named = {fold(name) for name in names}
    return [code for code, name in enumerate(data.mode.names) if ALL_MODES in names or fold(name) in named]


def require_modes(data: AttemptLog | AttemptSummary, names: tuple[str, ...]) -> None:
    known = {fold(name) for name in data.mode.names}
    if unknown := [name for name in names if name != ALL_MODES and fold(name) not in known]:
        offer = words.listed(data.mode.names, most=12) or "none"
        raise InputError(f'There is no failure mode "{unknown[0]}" to count as repaired. The file has {offer}.')


def _measure_summary(
    summary: AttemptSummary,
    keep: NDArray[np.bool_] | None,
    max_attempts: int | None,
    repaired: list[int],
    answered: list[int],
) -> RetestResults:
    whole, highest = count_summary(summary, None, HORIZON), int(summary.attempt.max())
    inferred = limit_of_summary(whole.codes, whole.retest_passes, highest)
    # A limit beyond the attempts that the file counts would turn the units that failed the last of them into passes.
    counted_attempts = int(np.count_nonzero(whole.codes.sum(0) >= FEW))
    limit = min(max_attempts or inferred, max(inferred, counted_attempts))
    last_routine = max(limit, inferred)
    counts = count_summary(summary, keep, max(inferred, min(highest, MOST_ATTEMPTS)))
    tally = tally_summary(summary.mode.names, counts, limit, last_routine, repaired)
    return RetestResults(
        max_attempts=limit,
        inferred_attempts=inferred,
        modes=label_modes(tally, suspect_repairs(tally, None) - set(answered)),
        yields=yields_of_summary(counts, tally, last_routine),
    )
