"""A situation in words: its label, title, sentence, tone and next step."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from qcanalysis.changes.counts import FEWEST_PERIODS, Counts
from qcanalysis.changes.mix import Mix
from qcanalysis.changes.naming import around, between, group_name, moved, on, unusual
from qcanalysis.changes.posterior import SHORTEST_STAGE
from qcanalysis.changes.scatter import Scatter
from qcanalysis.changes.stages import measure_level
from qcanalysis.changes.trend import Change, Trend
from qcanalysis.defects.situation import Kind, Situation
from qcanalysis.present import words
from qcanalysis.present.section import Tone, Verdict
from qcanalysis.problems.naming import name_problem, name_rates, name_time, title_problem

_FAR = 4  # standard errors between two periods that are worth telling of, even with too little data for a trend
_BEYOND_DOUBT = 0.95
_USUAL_CAUSES = "material, settings, tooling or crew"


@dataclass(frozen=True)
class _Told:
    title: str  # of a chart
    first: str  # the two sentences, without their full stops
    second: str
    next_step: str = ""


def label(situation: Situation) -> str:
    return _KINDS[situation.kind][0]


def tone(situation: Situation) -> Tone:
    return _KINDS[situation.kind][1]


def title(situation: Situation) -> str:
    return _KINDS[situation.kind][2](situation).title


def verdict(situation: Situation) -> Verdict:
    told = _KINDS[situation.kind][2](situation)
    text = " ".join(f"{sentence}." for sentence in (told.first, told.second) if sentence)
    return Verdict(text, tone(situation), told.next_step)


def describe_mix(mix: Mix, counts: Counts) -> str:
    shares = f"{group_name(mix.heading, mix.name)} went {words.move(*mix.shares)} of the units"
    if mix.like_for_like is None:
        return f"{shares}, and within each {mix.heading} the rate shows no such change"
    way = "rose" if mix.worse else "fell"
    return f"{shares}, and like for like defects {way} {words.move(*mix.like_for_like, counts.counted)}"


def _worse(situation: Situation) -> _Told:
    trend, change = situation.trend, situation.trend.changes[-1]
    title, first = f"Defects {_changed(trend, change)}", f"Defects {_dated(trend, change)}"
    second = _suspect(situation) or _hint(trend) or _certainty(change)
    return _Told(title, first + _without(trend, -2), second, _look_into(situation, change))


def _partly_back(situation: Situation) -> _Told:
    trend, rise = situation.trend, situation.change
    assert rise
    now, old = words.rates(trend.now.value, rise.before.value, counted=trend.counts.counted)
    title = f"Defects are down to {now}, but still above the earlier {old}"
    first = f"Defects {_changed(trend, trend.changes[-1])}, but are still above the {old} from before they rose "
    first += around(trend.counts, rise) + _without(trend, trend.main)
    return _Told(title, first, _suspect(situation) or _hint(trend), _look_into(situation, rise))


def _worse_like_for_like(situation: Situation) -> _Told:
    trend, change, mix = situation.trend, situation.change, situation.mix
    assert change and mix and mix.like_for_like
    counts = trend.counts
    title = f"Like for like, defects rose {words.move(*mix.like_for_like, counts.counted)} {around(counts, change)}"
    shares = f"{group_name(mix.heading, mix.name)} went {words.move(*mix.shares)} of the units"
    second = f"The total {moved(counts, trend.changes[-1])}{_without(trend, -2)} only because {shares}"
    return _Told(f"{title}; a kinder mix hides it", title, second, _look_into(situation, change))


def _local_problem(situation: Situation) -> _Told:
    problem, counts = situation.problem, situation.trend.counts
    assert problem
    name, when, rates = name_problem(problem), name_time(problem, counts), name_rates(problem, counts)
    step = f"Check what changed for {name} around {counts.name(problem.start)}: {_USUAL_CAUSES}."
    title = f"{title_problem(problem)}, {when}: {rates}, which the total hides"
    return _Told(title, f"Defects are up for {name}, {when}: {rates}", _the_total(situation), step)


def _early_alarm(situation: Situation) -> _Told:
    problem, counts = situation.problem, situation.trend.counts
    assert problem
    name, periods = name_problem(problem), len(counts) - problem.start
    span = f"latest {counts.period}" if periods == 1 else f"last {counts.length(periods)}"
    rate, usual = words.rates(problem.rate, problem.usual, counted=counts.counted)
    title = f"Early alarm: {name or 'defects'} at {rate} in the {span}, against the usual {usual}"
    step = f"Find out now what happened{f' to {name}' if name else ''} {on(counts, problem.start)}."
    return _Told(
        title,
        title + (f", mostly {problem.mostly}" if problem.mostly else ""),
        "It is too early to say whether that lasts",
        step,
    )


def _only_mix(situation: Situation) -> _Told:
    trend, change, mix = situation.trend, situation.change, situation.mix
    assert change and mix
    moved_total = _changed(trend, change)
    if trend.standings[-1].baseline != len(trend.changes) - 1:  # the mix was compared over several changes
        earlier = trend.stages[trend.standings[-1].baseline].level
        moved_total = f"went {words.move(earlier.value, trend.now.value, trend.counts.counted)}"
    title = f"Defects {moved_total}, but only through the mix by {mix.heading}"
    first = f"Defects {moved_total}{_without(trend, trend.standings[-1].baseline)}"
    second = f"Only the mix moved: {describe_mix(mix, trend.counts)}"
    return _Told(title, first, second, f"Judge each {mix.heading} on its own.")


def _better(situation: Situation) -> _Told:
    trend, change = situation.trend, situation.trend.changes[-1]
    title, first = f"Defects {_changed(trend, change)}", f"Defects {_dated(trend, change)}"
    second = _hint(trend) or _lasting(situation) or _certainty(change)
    step = f"Find out what changed {around(trend.counts, change)}, so that it can be kept."
    return _Told(title, first + _without(trend, -2), second, step)


def _back_to_normal(situation: Situation) -> _Told:
    trend, rise, problem, counts = situation.trend, situation.change, situation.problem, situation.trend.counts
    assert rise
    now = words.rate(trend.now.value, rise.after.value, counts.counted)
    title = f"Defects are back at {now}: they {_changed(trend, rise)}"
    first = f"Defects {_changed(trend, rise)}, and came back to {now} {around(counts, trend.changes[-1])}"
    if situation.mix:
        cause = f"Only the mix had moved: {describe_mix(situation.mix, counts)}"
    elif problem and not problem.open:
        cause = _suspect(situation)
    else:
        cause = _lasting(situation) or _certainty(rise)
    step = f"Find out what changed {around(counts, rise)}, so that it does not return."
    return _Told(title, first + _without(trend, trend.main), _hint(trend) or cause, "" if situation.mix else step)


def _long_held(situation: Situation) -> _Told:
    trend, change, counts = situation.trend, situation.trend.changes[-1], situation.trend.counts
    months = words.counted(trend.days_since(change.settled) / 30.4, "month")
    title = f"The defect rate has held at about {words.rate(trend.now.value, counted=counts.counted)} for {months}"
    second = _hint(trend) or _lasting(situation) or f"Before that it {_changed(trend, change)}"
    return _Told(title, title + _without(trend, -1), second, _calm_step(situation))


def _steady(situation: Situation) -> _Told:
    trend, counts = situation.trend, situation.trend.counts
    if not counts.defective.any():
        title = f"No defects in {words.counted(counts.inspected.sum(), 'unit')}"
        return _Told(
            title, f"No clear change: no defects in {words.counted(counts.inspected.sum(), 'unit')}", _unseen(trend)
        )
    rate = words.rate(trend.now.value, counted=counts.counted)
    title = f"No clear change: the defect rate is about {rate}{_without(trend, 0, named=False)}"
    first = f"No clear change: the defect rate has been about {rate} for {counts.length(len(counts))}"
    second = _hint(trend) or _lasting(situation) or _unseen(trend)
    return _Told(title, first + _without(trend, 0), second, _calm_step(situation))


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
    return _Told(f"{lead}: {rate} so far", needs, second, step)


_KINDS: dict[Kind, tuple[str, Tone, Callable[[Situation], _Told]]] = {
    "worse": ("Worse", "worse", _worse),
    "partly_back": ("Still worse", "worse", _partly_back),
    "worse_like_for_like": ("Worse like for like", "worse", _worse_like_for_like),
    "local_problem": ("Worse in one place", "worse", _local_problem),
    "early_alarm": ("Early alarm", "unsure", _early_alarm),
    "only_mix": ("Only the mix moved", "neutral", _only_mix),
    "better": ("Better", "better", _better),
    "back_to_normal": ("Back to normal", "neutral", _back_to_normal),
    "long_held": ("Steady for months", "neutral", _long_held),
    "steady": ("No clear change", "neutral", _steady),
    "too_little_data": ("Too little data", "unsure", _too_little_data),
}


def _changed(trend: Trend, change: Change) -> str:
    return f"{moved(trend.counts, change)} {around(trend.counts, change)}"


def _dated(trend: Trend, change: Change) -> str:
    counts = trend.counts
    if change.gradual:
        return f"{moved(counts, change)}, gradually {between(counts, change)}, with no single date"
    if change.earliest == change.latest:
        return _changed(trend, change)
    return f"{moved(counts, change)}, most likely {on(counts, change.index)} ({between(counts, change)})"


def _without(trend: Trend, stage: int | None, named: bool = True) -> str:
    """Names the periods that the levels from this stage on leave out."""
    left_out = trend.left_out(range(trend.stages[stage or 0].start, len(trend.counts)))
    return f", not counting {unusual(trend.counts, left_out, named)}" if left_out else ""


def _suspect(situation: Situation) -> str:
    """A problem that did not begin with the rise is not called its suspect."""
    problem, rise, counts = situation.problem, situation.change, situation.trend.counts
    if not (problem and rise):
        return ""
    with_rise = rise.earliest - SHORTEST_STAGE <= problem.start <= rise.latest + SHORTEST_STAGE
    lead = f"The {'top suspect' if with_rise else 'largest problem'} {'is' if problem.open else 'was'}"
    lead = "There is an early alarm for" if problem.early else lead
    return f"{lead} {name_problem(problem)}, {name_time(problem, counts)}: {name_rates(problem, counts)}"


def _lasting(situation: Situation) -> str:
    if not (problem := situation.problem):
        return ""
    counts = situation.trend.counts
    return (
        f"Defects run higher for {name_problem(problem)}, {name_time(problem, counts)}: {name_rates(problem, counts)}"
    )


def _the_total(situation: Situation) -> str:
    """What the total did, beside a local problem."""
    trend = situation.trend
    if not trend.changes or trend.is_long_held:
        rate = words.rate(trend.now.value, counted=trend.counts.counted)
        return f"The total shows no clear change, at about {rate}{_without(trend, -1, named=False)}"
    through = f", through the mix by {situation.mix.heading}" if situation.mix else ""
    return f"The total {_changed(trend, trend.changes[-1])}{through}{_without(trend, -2, named=False)}"


def _hint(trend: Trend) -> str:
    counts, hint = trend.counts, trend.hint
    if not hint or hint.index == len(counts) - 1:
        return ""
    rate = words.rate(counts.take(slice(hint.index, None)).pooled, counted=counts.counted)
    doubt = "too early to say" if hint.index > len(counts) * 2 / 3 else "the evidence is too weak to say"
    return (
        f"It has possibly been {'higher' if hint.rises else 'lower'} ({rate}) since {counts.name(hint.index)}; {doubt}"
    )


def _certainty(change: Change) -> str:
    if change.probability >= _BEYOND_DOUBT:
        return "This is very unlikely to be chance"
    return f"The chance that this is a real change is {words.chance(change.probability)}"


def _unseen(trend: Trend) -> str:
    counts, visible = trend.counts, trend.smallest_visible_rise()
    if trend.now.value == counts.sampling.ceiling:
        return ""
    if visible > 0.99 * counts.sampling.ceiling:
        return "With so few units, even a large rise could have gone unseen"
    shown = words.rates(trend.now.value, visible, counted=counts.counted)[1]
    return f"A lasting rise to less than about {shown} could have gone unseen"


def _look_into(situation: Situation, rise: Change) -> str:
    counts, problem = situation.trend.counts, situation.problem
    place = f" for {name_problem(problem)}" if problem else ""
    if rise.gradual:
        return f"Look for something that wears or builds up{place}."
    when = f"around {counts.name(problem.start)}" if problem else around(counts, rise)
    return f"Check what changed{place} {when}: {_USUAL_CAUSES}."


def _calm_step(situation: Situation) -> str:
    trend = situation.trend
    if situation.problem:
        return f"Compare {name_problem(situation.problem)} with the rest."
    recent = [index for index in trend.one_off if not trend.is_long_ago(index)]
    return f"Find out what happened {on(trend.counts, recent[-1])}." if recent else ""
