"""The clauses that verdicts share. Each is empty where it has nothing to say."""

from qcanalysis.changes.counts import Counts
from qcanalysis.changes.mix import Mix
from qcanalysis.changes.naming import around, began, between, group_name, moved, near, on, stretch, unusual
from qcanalysis.changes.posterior import SHORTEST_STAGE
from qcanalysis.changes.trend import Change, Trend
from qcanalysis.defects.situation import Situation
from qcanalysis.present import words
from qcanalysis.problems.naming import name_problem, name_rates, name_time
from qcanalysis.problems.problem import Problem

_USUAL_CAUSES = "material, settings, tooling or crew"
_BEYOND_DOUBT = 0.95  # the probability of a change from which its figure is not worth a sentence
_RECURRING = 3  # separate runs of bad periods
# Scatter is wild where the true rate often halves or doubles, and that outweighs sampling.
_WILD_SPREAD, _WILD_VARIANCE = 0.5, 4


def changed(trend: Trend, change: Change) -> str:
    return f"{moved(trend.counts, change)} {around(trend.counts, change)}"


def dating(counts: Counts, change: Change) -> str:
    if change.gradual:
        return f", gradually {between(counts, change)}, with no single date"
    if change.earliest == change.latest:
        return f" {began(counts, change.index)}"
    return f", most likely {began(counts, change.index)} ({between(counts, change)})"


def without(trend: Trend, stage: int | None, named: bool = True) -> str:
    """Names the periods that the levels from this stage on leave out; with no stage, all of them."""
    left_out = trend.left_out(range(trend.stages[stage or 0].start, len(trend.counts)))
    return f", not counting {unusual(trend.counts, left_out, named)}" if left_out else ""


def suspect(situation: Situation) -> str:
    """A problem that neither began with the rise nor was drifting up then is not called its suspect."""
    problem, rise, counts = situation.problem, situation.change, situation.trend.counts
    if not (problem and rise):
        return ""
    began_earlier = (problem.settled or problem.start) < rise.earliest - SHORTEST_STAGE
    began_later = problem.start > rise.latest + SHORTEST_STAGE
    verb = "is" if problem.open else "was"
    if problem.early:
        lead = "There is an early alarm for"
    elif began_later and problem.open:
        lead = "On top of that, defects are up for"
    elif began_earlier or began_later:
        lead = f"The largest problem {verb}"
    elif situation.alarm:  # the alarm may head the list of suspects, so this one is not called the top one
        lead = f"The suspect for that {verb}"
    else:
        lead = f"The top suspect {verb}"
    return f"{lead} {name_problem(problem)}, {name_time(problem, counts)}: {name_rates(problem, counts)}"


def aside(situation: Situation) -> str:
    """A lasting difference or a spell that is over, where nothing is getting worse."""
    if not (problem := situation.problem):
        return ""
    counts, lead = situation.trend.counts, "run higher" if problem.open else "were up"
    return f"Defects {lead} for {name_problem(problem)}, {name_time(problem, counts)}: {name_rates(problem, counts)}"


def last_periods(counts: Counts, start: int) -> str:
    periods = len(counts) - start
    return f"latest {counts.period}" if periods == 1 else f"last {counts.length(periods)}"


def alarm(problem: Problem, counts: Counts) -> str:
    """Such as "Line C at 9.0% in the last 2 days, against the usual 3.0%"."""
    span = last_periods(counts, problem.start)
    rate, usual = words.rates(problem.rate, problem.usual, counted=counts.counted)
    return f"{name_problem(problem) or 'defects'} at {rate} in the {span}, against the usual {usual}"


def answer_alarm(problem: Problem, counts: Counts) -> str:
    name = name_problem(problem)
    return f"Find out now what happened{f' to {name}' if name else ''} {on(counts, problem.start)}."


def swings(trend: Trend) -> str:
    """Without this, a wild line with no lasting change would pass for a stable one."""
    counts = trend.counts.take(trend.usual)
    rates, inflation = counts.rates, trend.scatter.inflation(counts, counts.pooled).mean()
    if trend.scatter.spread < _WILD_SPREAD or inflation < _WILD_VARIANCE:
        return ""
    low, high = words.rates(rates.min(), rates.max(), counted=counts.counted)
    return f"single {counts.plural} swing from {low} to {high}, far more than chance explains"


def the_total(situation: Situation) -> str:
    """What the total did, beside a local problem."""
    trend = situation.trend
    if not trend.changes or trend.is_long_held:
        rate = words.rate(trend.now.value, counted=trend.counts.counted)
        return f"The total shows no clear change, at about {rate}{without(trend, -1, named=False)}"
    through = f", through the mix by {situation.mix.heading}" if situation.mix else ""
    return f"The total {changed(trend, trend.changes[-1])}{through}{without(trend, -2, named=False)}"


def hint(trend: Trend) -> str:
    counts, hint = trend.counts, trend.hint
    if not hint or hint.index == len(counts) - 1:
        return ""
    rate = words.rate(counts.take(slice(hint.index, None)).pooled, counted=counts.counted)
    doubt = "too early to say" if hint.index > len(counts) * 2 / 3 else "the evidence is too weak to say"
    way = "higher" if hint.rises else "lower"
    return f"It has possibly been {way} ({rate}) since {counts.name(hint.index)}; {doubt}"


def earlier_rise(trend: Trend) -> str:
    """The latest of several rises is only part of what is wrong."""
    first = trend.standings[-1].baseline
    if first == len(trend.changes) - 1:
        return ""
    counts, rise = trend.counts, trend.changes[first]
    rate = words.rate(rise.before.value, trend.now.value, counts.counted)
    return f"They were at {rate} until an earlier rise {around(counts, rise)}"


def short_dip(trend: Trend) -> str:
    """A rise that only ends a good spell is no new high."""
    if len(trend.changes) < 2 or trend.standings[-2].outcome != "better" or trend.changes[-1].gradual:
        return ""
    counts, (earlier, dip, _) = trend.counts, trend.stages[-3:]
    if len(dip.periods) >= len(earlier.periods) or trend.now.estimate.low > earlier.level.estimate.high:
        return ""
    rate = words.rate(earlier.level.value, trend.now.value, counts.counted)
    return f"The lower rate lasted only {counts.length(len(dip.periods))}; before that they were at {rate}"


def bad_runs(trend: Trend) -> list[range]:
    """The recent runs of unusually bad periods, if there are enough to suggest a fault that comes and goes."""
    runs = [run for run in _unusual_runs(trend) if trend.counts.rates[run.start] > trend.now.value]
    return runs if len(runs) >= _RECURRING else []


def _unusual_runs(trend: Trend) -> list[range]:
    """Of unusual periods, at the current level and not long ago."""
    runs: list[range] = []
    for index in trend.left_out(trend.stages[-1].periods):
        start = runs.pop().start if runs and runs[-1].stop == index else index
        runs.append(range(start, index + 1))
    return [run for run in runs if not trend.is_long_ago(run[-1])]


def recurring(trend: Trend) -> str:
    """The level leaves them out, and would pass for the whole story."""
    if not (runs := bad_runs(trend)):
        return ""
    counts, first = trend.counts, runs[0].start
    rate = words.rate(counts.take(slice(first, None)).pooled, trend.now.value, counts.counted)
    return f"Bad {counts.plural} keep coming, though: with them the rate is {rate} since {counts.name(first)}"


def mix_shares(mix: Mix) -> str:
    return f"{group_name(mix.heading, mix.name)} went {words.move(*mix.shares)} of the units"


def describe_mix(mix: Mix, counts: Counts) -> str:
    if mix.like_for_like is None:
        return f"{mix_shares(mix)}, and within each {mix.heading} the rate shows no such change"
    way = "rose" if mix.worse else "fell"
    return f"{mix_shares(mix)}, and like for like defects {way} {words.move(*mix.like_for_like, counts.counted)}"


def partly_mix(mix: Mix | None, counts: Counts) -> str:
    if mix and mix.like_for_like is None:
        return f"That may be only the mix: {mix_shares(mix)}"
    return f"Part of that is the mix: {describe_mix(mix, counts)}" if mix else ""


def certainty(change: Change) -> str:
    if change.probability >= _BEYOND_DOUBT:
        return "This is very unlikely to be chance"
    return f"The chance that this is a real change is {words.chance(change.probability)}"


def unseen(trend: Trend) -> str:
    counts, visible = trend.counts, trend.smallest_visible_rise()
    if trend.now.value == counts.sampling.ceiling:
        return ""
    if visible > 0.99 * counts.sampling.ceiling:
        return "With so few units, even a large rise could have gone unseen"
    shown = words.rates(trend.now.value, visible, counted=counts.counted)[1]
    return f"A lasting rise to less than about {shown} could have gone unseen"


def look_into(situation: Situation) -> str:
    """The next step where the total or a slice has got worse."""
    counts, problem, rise = situation.trend.counts, situation.problem, situation.change
    place = f" for {name_problem(problem)}" if problem else ""
    if (rise and rise.gradual and not situation.is_local) or (problem and problem.settled):
        return f"Look for something that wears or builds up{place}."
    if problem:
        return f"Check what changed{place} {near(counts, problem.start)}: {_USUAL_CAUSES}."
    assert rise
    return f"Check what changed {around(counts, rise)}: {_USUAL_CAUSES}."


def calm_step(situation: Situation) -> str:
    trend = situation.trend
    if (problem := situation.problem) and problem.open:
        return f"Compare {name_problem(problem)} with the rest."
    if problem:
        return f"Find out what happened to {name_problem(problem)}, so that it does not return."
    if swings(trend):
        return f"Find out what differs between the good and the bad {trend.counts.plural}."
    if bad_runs(trend):
        return f"Find out what the bad {trend.counts.plural} had in common."
    if not (runs := _unusual_runs(trend)):
        return ""
    when = on(trend.counts, runs[-1].start) if len(runs[-1]) == 1 else f"from {stretch(trend.counts, runs[-1])}"
    return f"Find out what happened {when}."
