"""A situation in words: its label, title, sentence, tone and next step."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from qcanalysis.changes.counts import FEWEST_PERIODS
from qcanalysis.changes.naming import around, moved
from qcanalysis.changes.scatter import Scatter
from qcanalysis.changes.stages import measure_level
from qcanalysis.defects import clauses
from qcanalysis.defects.situation import Kind, Situation
from qcanalysis.present import words
from qcanalysis.present.section import Tone, Verdict
from qcanalysis.problems.naming import name_problem, name_rates, name_time, title_problem

_FAR = 4  # standard errors between two periods that are worth telling of, even with too little data for a trend
_DAYS_IN_MONTH = 30.4


@dataclass(frozen=True)
class _Told:
    title: str  # of a chart
    first: str  # the two sentences, without their full stops
    second: str
    next_step: str = ""


class _Wording(NamedTuple):
    label: str
    tone: Tone
    tell: Callable[[Situation], _Told]


def label(situation: Situation) -> str:
    return _KINDS[situation.kind].label


def tone(situation: Situation) -> Tone:
    return _KINDS[situation.kind].tone


def title(situation: Situation) -> str:
    return _KINDS[situation.kind].tell(situation).title


def verdict(situation: Situation) -> Verdict:
    told = _with_alarm(_KINDS[situation.kind].tell(situation), situation)
    text = " ".join(f"{sentence}." for sentence in (told.first, told.second) if sentence)
    return Verdict(text, tone(situation), told.next_step)


def _with_alarm(told: _Told, situation: Situation) -> _Told:
    """The alarm takes over the second sentence, or joins it where that names the suspect."""
    if not (problem := situation.alarm):
        return told
    counts = situation.trend.counts
    names_suspect = situation.problem and not situation.is_local
    lead = f"{told.second}; there" if names_suspect else "There"
    second = f"{lead} is also an early alarm: {clauses.alarm(problem, counts)}"
    return replace(told, second=second, next_step=clauses.answer_alarm(problem, counts))


def _rise_remark(situation: Situation) -> str:
    trend = situation.trend
    return clauses.suspect(situation) or clauses.hint(trend) or clauses.partly_mix(situation.partial_mix, trend.counts)


def _worse(situation: Situation) -> _Told:
    trend, change, counts = situation.trend, situation.trend.changes[-1], situation.trend.counts
    usual, rose = situation.stage_before, moved(counts, change)
    if usual != len(trend.changes) - 1:
        rates = words.rate_pair(trend.now.value, "from the usual", trend.stages[usual].level.value, counts.counted)
        rose = f"rose again, to {rates}"
    first = f"Defects {rose}{clauses.dating(counts, change)}{clauses.without(trend, usual)}"
    second = _rise_remark(situation) or clauses.earlier_rise(trend) or clauses.short_dip(trend)
    second = second or clauses.certainty(change)
    return _Told(f"Defects {rose} {around(counts, change)}", first, second, clauses.look_into(situation))


def _partly_back(situation: Situation) -> _Told:
    trend, rise = situation.trend, situation.change
    assert rise
    now, old = words.rates(trend.now.value, rise.before.value, counted=trend.counts.counted)
    title = f"Defects are down to {now}, but still above the earlier {old}"
    first = f"Defects {clauses.changed(trend, trend.changes[-1])}, but are still above the {old} from before they rose "
    first += around(trend.counts, rise) + clauses.without(trend, trend.main)
    return _Told(title, first, _rise_remark(situation), clauses.look_into(situation))


def _worse_like_for_like(situation: Situation) -> _Told:
    trend, change, mix = situation.trend, situation.change, situation.mix
    assert change and mix and mix.like_for_like
    counts = trend.counts
    title = f"Like for like, defects rose {words.move(*mix.like_for_like, counts.counted)} {around(counts, change)}"
    earlier, latest = trend.stages[trend.standings[-1].baseline].level, trend.changes[-1]
    did = f"stayed at about {words.rate(trend.now.value, counted=counts.counted)}"
    if not latest.rises and latest.after.high < latest.before.low:
        did = moved(counts, latest)
    elif trend.now.estimate.high < earlier.estimate.low:
        did = f"went {words.move(earlier.value, trend.now.value, counts.counted)}"
    second = f"The total {did}{clauses.without(trend, -2)} only because {clauses.mix_shares(mix)}"
    return _Told(f"{title}; a kinder mix hides it", title, second, clauses.look_into(situation))


def _local_problem(situation: Situation) -> _Told:
    problem, counts = situation.problem, situation.trend.counts
    assert problem
    name, when, rates = name_problem(problem), name_time(problem, counts), name_rates(problem, counts)
    title = f"{title_problem(problem)}, {when}: {rates}, which the total hides"
    first = f"Defects are up for {name}, {when}: {rates}"
    return _Told(title, first, clauses.the_total(situation), clauses.look_into(situation))


def _early_alarm(situation: Situation) -> _Told:
    problem, counts = situation.problem, situation.trend.counts
    assert problem
    title = f"Early alarm: {clauses.alarm(problem, counts)}"
    first = title + (f", mostly {problem.mostly}" if problem.mostly else "")
    return _Told(title, first, "It is too early to say whether that lasts", clauses.answer_alarm(problem, counts))


def _seems_over(situation: Situation) -> _Told:
    trend, problem, rise, counts = situation.trend, situation.problem, situation.change, situation.trend.counts
    assert problem and rise
    rate = words.rate(situation.now.value, rise.after.value, counts.counted)
    title = f"Defects {clauses.changed(trend, rise)}, but that seems to be over"
    first = f"{title}: {rate} in the {clauses.last_periods(counts, problem.stop)}, though it is early to be sure"
    return _Told(title, first, clauses.suspect(situation), clauses.calm_step(situation))


def _only_mix(situation: Situation) -> _Told:
    trend, change, mix = situation.trend, situation.change, situation.mix
    assert change and mix
    moved_total = clauses.changed(trend, change)
    if trend.standings[-1].baseline != len(trend.changes) - 1:  # the mix was compared over several changes
        earlier = trend.stages[trend.standings[-1].baseline].level
        moved_total = f"went {words.move(earlier.value, trend.now.value, trend.counts.counted)}"
    title = f"Defects {moved_total}, but only through the mix by {mix.heading}"
    first = f"Defects {moved_total}{clauses.without(trend, trend.standings[-1].baseline)}"
    lead = "That is the mix" if mix.like_for_like else "Only the mix moved"
    second = f"{lead}: {clauses.describe_mix(mix, trend.counts)}"
    return _Told(title, first, second, f"Judge each {mix.heading} on its own.")


def _better(situation: Situation) -> _Told:
    trend, change = situation.trend, situation.trend.changes[-1]
    title = f"Defects {clauses.changed(trend, change)}"
    first = f"Defects {moved(trend.counts, change)}{clauses.dating(trend.counts, change)}"
    second = (
        clauses.hint(trend)
        or clauses.partly_mix(situation.partial_mix, trend.counts)
        or clauses.aside(situation)
        or clauses.certainty(change)
    )
    step = f"Find out what changed {around(trend.counts, change)}, so that it can be kept."
    return _Told(title, first + clauses.without(trend, -2), second, step)


def _back_to_normal(situation: Situation) -> _Told:
    trend, rise, problem, counts = situation.trend, situation.change, situation.problem, situation.trend.counts
    assert rise
    now = words.rate(trend.now.value, rise.after.value, counts.counted)
    title = f"Defects are back at {now}: they {clauses.changed(trend, rise)}"
    first = f"Defects {clauses.changed(trend, rise)}, and came back to {now} {around(counts, trend.changes[-1])}"
    if situation.mix:
        cause = f"Only the mix had moved: {clauses.describe_mix(situation.mix, counts)}"
    elif problem and not problem.open and problem.stop > rise.onset and problem.start < trend.changes[-1].settled:
        cause = clauses.suspect(situation)
    else:
        cause = clauses.aside(situation) or clauses.certainty(rise)
    step = f"Find out what changed {around(counts, rise)}, so that it does not return."
    first += clauses.without(trend, trend.main)
    return _Told(title, first, clauses.hint(trend) or cause, "" if situation.mix else step)


def _calm_remark(situation: Situation) -> str:
    return clauses.hint(situation.trend) or clauses.aside(situation) or clauses.recurring(situation.trend)


def _long_held(situation: Situation) -> _Told:
    trend, change, counts = situation.trend, situation.trend.changes[-1], situation.trend.counts
    months = words.how_many(counts.days_run(change.settled) / _DAYS_IN_MONTH, "month")
    title = f"The defect rate has held at about {words.rate(trend.now.value, counted=counts.counted)} for {months}"
    second = _calm_remark(situation) or f"Before that it {clauses.changed(trend, change)}"
    return _Told(title, title + clauses.without(trend, -1), second, clauses.calm_step(situation))


def _steady(situation: Situation) -> _Told:
    trend, counts = situation.trend, situation.trend.counts
    if not counts.defective.any():
        none = f"defects in {words.how_many(counts.inspected.sum(), 'unit')}"
        return _Told(f"No {none}", f"No clear change: no {none}", clauses.unseen(trend))
    rate = words.rate(trend.now.value, counted=counts.counted)
    title = f"No clear change: the defect rate is about {rate}{clauses.without(trend, 0, named=False)}"
    first = f"No clear change: the defect rate has been about {rate} for {counts.length(len(counts))}"
    if swings := clauses.swings(trend):
        title = first = f"No clear change in the level of about {rate}, but {swings}"
    second = _calm_remark(situation) or clauses.unseen(trend)
    return _Told(title, first + clauses.without(trend, 0), second, clauses.calm_step(situation))


def _too_little_data(situation: Situation) -> _Told:
    counts = situation.trend.counts
    rate, lead = words.rate(counts.pooled, counted=counts.counted), "Too little data to judge a trend"
    second = f"So far: {words.tally(counts.defective.sum(), counts.inspected.sum(), counts.counted)} ({rate})"
    first, latest = (measure_level(counts.take(np.array([at])), Scatter()) for at in (0, -1))
    if latest.value > 2 * first.value and latest.errors_above(first) > _FAR:
        rates = words.rate_pair(latest.value, "against", first.value, counts.counted)
        second += f", and the latest {counts.period} was far worse than the first, at {rates}"
    needs = f"{lead}: {counts.length(len(counts))}, and it takes at least {FEWEST_PERIODS}"
    step = f"Add at least {counts.length(FEWEST_PERIODS - len(counts))} more, or widen any filter."
    if situation.problem:
        second, step = clauses.aside(situation), clauses.calm_step(situation)
    return _Told(f"{lead}: {rate} so far", needs, second, step)


_KINDS: dict[Kind, _Wording] = {
    "worse": _Wording("Worse", "worse", _worse),
    "partly_back": _Wording("Still worse", "worse", _partly_back),
    "worse_like_for_like": _Wording("Worse like for like", "worse", _worse_like_for_like),
    "local_problem": _Wording("Worse in one place", "worse", _local_problem),
    "early_alarm": _Wording("Early alarm", "unsure", _early_alarm),
    "seems_over": _Wording("Seems to be over", "unsure", _seems_over),
    "only_mix": _Wording("Only the mix moved", "neutral", _only_mix),
    "better": _Wording("Better", "better", _better),
    "back_to_normal": _Wording("Back to normal", "neutral", _back_to_normal),
    "long_held": _Wording("Steady for months", "neutral", _long_held),
    "steady": _Wording("No clear change", "neutral", _steady),
    "too_little_data": _Wording("Too little data", "unsure", _too_little_data),
}
