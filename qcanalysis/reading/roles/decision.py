"""Choosing among a table's readings: try each, discard those that do not account for it, and ask if the rest differ."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from qcanalysis.reading.errors import InputError
from qcanalysis.reading.records import Records
from qcanalysis.reading.roles.doubts.doubt import Doubt
from qcanalysis.reading.roles.doubts.examination import examine
from qcanalysis.reading.roles.draft import Draft
from qcanalysis.reading.roles.plan import Plan
from qcanalysis.reading.roles.questions import ask_which
from qcanalysis.reading.stopping import checkpoint
from qcanalysis.reading.table import Table
from qcanalysis.reading.totals import add_up

_MOST_TRIED = 12  # each is a pass over the whole table
_MOST_OFFERED = 8


@dataclass(frozen=True, eq=False)
class Trial:
    plan: Plan
    outcome: Records | InputError
    doubt: Doubt | None = None

    @property
    def is_broken(self) -> bool:
        """An error that asks something leaves the reading possible."""
        return isinstance(self.outcome, InputError) and self.outcome.question is None

    @property
    def waits_for(self) -> str | None:
        """The option that the reading ended by asking about."""
        return self.outcome.question.option if isinstance(self.outcome, InputError) and self.outcome.question else None

    @property
    def is_ruled_out(self) -> bool:
        return self.doubt is not None and self.doubt.rules_out


def decide(table: Table, draft: Draft, plans: Sequence[Plan], read: Callable[[Table], Records]) -> Trial:
    """The one reading that stands, which may yet have ended in an error of its own."""
    trials = _try_all(table, draft, plans, read)
    standing = [trial for trial in trials if not trial.is_ruled_out]
    if standing and standing[0].is_broken and not standing[0].plan.guessed:
        return standing[0]  # a fault in the file is no reason to prefer other columns
    working = sorted((trial for trial in standing if not trial.is_broken), key=lambda trial: bool(trial.doubt))
    needs_confirming = any(trial.plan.guessed for trial in working)
    rival_unread = any(trial.is_broken and not trial.plan.guessed for trial in standing)  # so its totals are unknown
    if working and not (needs_confirming or rival_unread) and _agree(working):
        return _with_reasons(working[0], trials)
    offered = working or [trial for trial in trials if not trial.is_broken]
    if not offered:
        return trials[0]
    raise _ask(offered, trials, table.sheets[0].headings)


def _try_all(table: Table, draft: Draft, plans: Sequence[Plan], read: Callable[[Table], Records]) -> list[Trial]:
    """A reading that leaves something unexplained brings in the readings that would explain it."""
    queue, trials = [plan for place, plan in enumerate(plans) if plan not in plans[:place]], list[Trial]()
    while len(trials) < min(len(queue), _MOST_TRIED):
        checkpoint()
        planned = replace(table, plan=queue[len(trials)])
        try:
            records = read(planned)
        except InputError as error:
            trials.append(Trial(planned.plan, error))
            continue
        doubt = examine(planned, draft, records)
        trials.append(Trial(planned.plan, records, doubt))
        if doubt and (doubt.rules_out or not planned.plan.guessed):
            queue += [rival for rival in doubt.rivals if rival not in queue]
    return trials


def _agree(trials: Sequence[Trial]) -> bool:
    if len(trials) == 1:
        return True
    outcomes = [trial.outcome for trial in trials if isinstance(trial.outcome, Records)]
    return len(outcomes) == len(trials) and len({add_up(records.datasets[0]) for records in outcomes}) == 1


def _with_reasons(winner: Trial, trials: Sequence[Trial]) -> Trial:
    """Says why the headings were overruled."""
    reasons = [trial.doubt.reason for trial in trials if trial.doubt and trial.doubt.rules_out]
    if not (reasons and isinstance(winner.outcome, Records)):
        return winner
    return replace(winner, outcome=replace(winner.outcome, remarks=(*reasons, *winner.outcome.remarks)))


def _ask(offered: Sequence[Trial], trials: Sequence[Trial], headings: Sequence[str]) -> InputError:
    """A question that does not depend on the reading is asked first, as the readings' totals wait on it."""
    all_wait_for_rows = all(trial.waits_for == "count_rows" and not trial.plan.guessed for trial in offered)
    for trial in offered:
        if isinstance(trial.outcome, InputError) and (trial.waits_for == "day_first" or all_wait_for_rows):
            return trial.outcome
    doubts = [trial.doubt.reason for trial in offered if trial.doubt and not trial.plan.guessed]
    reason = next(filter(None, [*doubts, *(trial.plan.why_ask for trial in trials)]), "")
    if len(offered) > _MOST_OFFERED:  # guesses come first, so the last may be what the headings say
        offered = [*offered[: _MOST_OFFERED - 1], offered[-1]]
    readings = [(trial.plan, trial.outcome) for trial in offered]
    return ask_which(readings, [trial.plan for trial in trials], headings, reason)
