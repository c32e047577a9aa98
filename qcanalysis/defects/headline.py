"""The verdict on a trend, in a sentence or two."""

from collections.abc import Sequence

import numpy as np

from qcanalysis.changes.counts import FEWEST_PERIODS, Counts
from qcanalysis.changes.scatter import Scatter
from qcanalysis.changes.stages import measure_level
from qcanalysis.changes.trend import Change, Trend
from qcanalysis.defects.models.hidden import HiddenRise
from qcanalysis.defects.models.origin import Origin
from qcanalysis.present import words

_FAR = 4  # standard errors
_NOTABLY = 1.25


def headline(trend: Trend, origin: Origin | None = None, hidden: HiddenRise | None = None) -> str:
    if trend.verdict == "too_little_data":
        return _too_little(trend.counts)
    but = f"{'At' if trend.verdict == 'worse' else 'But at'} {_describe_hidden(hidden)}." if hidden else ""
    if not trend.changes and trend.jump is not None:
        return f"{finding(trend)}. It is too early to say whether that lasts. {but}".strip()
    if not trend.changes:
        return f"{_steady(trend)} {but or latest_news(trend) or _unseen(trend)}".strip()
    cause = describe_origin(origin, len(trend.changes) > 1) if origin and (origin.kind == "mix" or not hidden) else ""
    told_already = origin and origin.at_same_mix
    second = [_left_out(trend), latest_news(trend) or _doubt(trend), cause, "" if told_already else but]
    return f"{_story(trend)} {' '.join(filter(None, second)) or 'This is very unlikely to be chance.'}"


def finding(trend: Trend, origin: Origin | None = None, hidden: HiddenRise | None = None) -> str:
    """The verdict cut down to a chart's title."""
    if not trend.changes and trend.jump is not None:
        return f"Defects {_jumped(trend)}, against the usual {words.rate(trend.stages[-1].level.value)}"
    text = _summary(trend)
    if trend.jump is not None:
        return f"{text}, then {_jumped(trend)}"
    if origin and origin.kind == "mix" and len(trend.changes) == 1:
        text += f", but only through the mix by {origin.heading}"
    if not hidden:
        return text
    news = "got worse" if hidden.change else _jumped(hidden.trend)
    return f"{text}; {group_name(hidden.heading, hidden.name)} {news}"


def _first_and_now(trend: Trend) -> list[str]:
    levels = trend.stages[0].level.value, trend.stages[-1].level.value
    return words.alike(*levels) if trend.verdict == "back_to_normal" else words.rates(*levels)


def _summary(trend: Trend) -> str:
    counts, changes, (first, now) = trend.counts, trend.changes, _first_and_now(trend)
    if trend.verdict == "too_little_data":
        return f"Too little data to judge a trend: {now} defective so far"
    if not counts.defective.any():
        return f"No defects in {words.counted(counts.inspected.sum(), 'unit')}"
    if not changes:
        return f"No clear change: the defect rate is about {now}"
    if len(changes) == 1:
        return f"Defects {_moved(changes[0])} {around(counts, changes[0])}"
    if trend.relapse:
        state = f"though still below the first {first}" if trend.verdict == "better" else "back to where they started"
        return f"Defects {_moved(trend.relapse)} {around(counts, trend.relapse)}, {state}"
    if trend.verdict == "back_to_normal":
        assert trend.main is not None
        main = changes[trend.main]
        return f"Defects {_moved(main)} {around(counts, main)}, and are back at {now}"
    return (
        f"Defects are {'up' if trend.verdict == 'worse' else 'down'} from {first} to {now} after {len(changes)} changes"
    )


def on(counts: Counts, index: int) -> str:
    lead = {"day": "on", "week": "in the week of", "month": "in"}.get(counts.period, "at")
    return f"{lead} {counts.name(index)}"


def around(counts: Counts, change: Change) -> str:
    if change.gradual:
        return _between(counts, change)
    return on(counts, change.index) if change.earliest == change.latest else f"around {counts.name(change.index)}"


def group_name(heading: str, name: str) -> str:
    return f"“{name}”" if heading.casefold() in name.casefold() else f"{heading} “{name}”"


def describe_origin(origin: Origin, among_others: bool = False) -> str:
    """`among_others` says that the change is one of several in the text."""
    group, move = group_name(origin.heading, origin.name), "rise" if origin.rises else "fall"
    if origin.kind == "group":
        return f"The {move} came mainly from {group}."
    before, after = words.rates(*origin.own)
    share = f"{group} went from {before} to {after} of the units"
    if not origin.at_same_mix:
        lead = f"In the overall {move}, only" if among_others else "Only"
        return f"{lead} the mix moved: {share}, and within each {origin.heading} the rate shows no such {move}."
    way = "worse" if origin.at_same_mix[1] > origin.at_same_mix[0] else "better"
    return (
        f"The overall {move} comes from the mix: {share}. Like for like it got {way}, "
        f"from {' to '.join(words.rates(*origin.at_same_mix))}."
    )


def _describe_hidden(hidden: HiddenRise) -> str:
    group, change = group_name(hidden.heading, hidden.name), hidden.change
    if change is None:
        return f"{group} defects {_jumped(hidden.trend)}, against the usual {_first_and_now(hidden.trend)[1]}"
    return f"{group} defects {_moved(change)} {around(hidden.trend.counts, change)}"


def _between(counts: Counts, change: Change) -> str:
    return f"between {counts.name(change.earliest)} and {counts.name(change.latest)}"


def _moved(change: Change) -> str:
    before, after = words.rates(change.before.value, change.after.value)
    verbs = ("drifted up", "drifted down") if change.gradual else ("rose", "fell")
    return f"{verbs[not change.rises]} from {before} to {after}"


def _dated(counts: Counts, change: Change) -> str:
    if change.gradual:
        return f", gradually {_between(counts, change)}, with no single date"
    if change.earliest == change.latest:
        return f" {on(counts, change.index)}"
    return f", most likely {on(counts, change.index)} ({_between(counts, change)})"


def _story(trend: Trend) -> str:
    assert trend.main is not None
    counts, main, last = trend.counts, trend.changes[trend.main], trend.changes[-1]
    first, now = _first_and_now(trend)
    if len(trend.changes) == 1:
        return f"Defects {_moved(main)}{_dated(counts, main)}."
    if len(trend.changes) == 2:
        opening = f"Defects {_moved(trend.changes[0])} {around(counts, trend.changes[0])}"
        if trend.verdict == "back_to_normal":
            return f"{opening}, and came back to {now} {around(counts, last)}."
        state = "still" if last.rises != (trend.verdict == "worse") else "now"
        side = "above" if trend.verdict == "worse" else "below"
        return f"{opening}, then {_moved(last)} {around(counts, last)}: {state} {side} where they started."
    state = {"worse": f"up from {first}", "better": f"down from {first}"}.get(trend.verdict, "back where they started")
    story = (
        f"Defects are at {now}, {state}, after {len(trend.changes)} changes: they {_moved(main)} {around(counts, main)}"
    )
    return f"{story}." if main is last else f"{story}, and last {_moved(last)} {around(counts, last)}."


def _left_out(trend: Trend) -> str:
    """The current stage's one-off periods, where they weigh enough to make its level look too good."""
    now, counts = trend.stages[-1], trend.counts
    stop = len(counts) if trend.jump is None else trend.jump
    odd = [index for index in trend.one_off if now.start <= index < stop]
    if not odd or (pooled := counts.take(slice(now.start, stop)).pooled) < _NOTABLY * now.level.value:
        return ""
    return f"Counting {one_offs(counts, odd)}, the rate since then is {words.rate(pooled)}."


def _doubt(trend: Trend) -> str:
    least = min(change.probability for change in trend.changes)
    if least >= 0.95:
        return ""
    subject = "this is a real change" if len(trend.changes) == 1 else "even the least certain of these is real"
    return f"The chance that {subject} is {words.chance(least)}."


def _too_little(counts: Counts) -> str:
    first, latest = (measure_level(counts.take(np.array([at])), Scatter()) for at in (0, -1))
    text = (
        f"Too little data to judge a trend: {counts.length(len(counts))}, and it takes at least {FEWEST_PERIODS}. "
        f"So far {words.count(counts.defective.sum())} of {words.counted(counts.inspected.sum(), 'unit')} "
        f"({words.rate(counts.pooled)}) were defective."
    )
    if latest.value > 2 * first.value and latest.errors_above(first) > _FAR:
        rates = " against ".join(words.rates(latest.value, first.value))
        return f"{text} The latest {counts.period} was far worse than the first: {rates}."
    return text


def _steady(trend: Trend) -> str:
    counts = trend.counts
    apart = f", apart from {one_offs(counts, trend.one_off)}" if trend.one_off else ""
    if not counts.defective.any():
        return f"No clear change: none of the {words.counted(counts.inspected.sum(), 'unit')} inspected was defective."
    rate = words.rate(trend.stages[0].level.value)
    return f"No clear change: the defect rate has been about {rate} for {counts.length(len(counts))}{apart}."


def one_offs(counts: Counts, indices: Sequence[int]) -> str:
    names = words.listed([counts.name(index) for index in indices])
    number, unit = counts.length(len(indices)).split()
    return f"{'one' if number == '1' else number} unusual {unit} ({names})"


def _jumped(trend: Trend) -> str:
    run = trend.counts.take(slice(trend.jump, None))
    span = f"latest {run.period}" if len(run) == 1 else f"last {run.length(len(run))}"
    return f"jumped to {words.rate(run.pooled)} in the {span}"


def latest_news(trend: Trend) -> str:
    counts, hint, last = trend.counts, trend.hint, len(trend.counts) - 1
    if trend.jump is not None:
        return f"Defects {_jumped(trend)}; too early to say whether that lasts."
    if hint and hint.index < last:
        level = words.rate(counts.take(slice(hint.index, None)).pooled)
        way = "higher" if hint.rises else "lower"
        early = "too early to say" if len(counts) - hint.index < len(counts) / 3 else "the evidence is too weak to say"
        return f"It has possibly been {way} ({level}) since {counts.name(hint.index)}; {early}."
    if last in trend.one_off:
        return (
            f"The latest {counts.period} was at {words.rate(counts.rates[last])}; too early to say whether that lasts."
        )
    return ""


def _unseen(trend: Trend) -> str:
    visible = trend.smallest_visible_rise()
    if trend.stages[0].level.value == 1:
        return ""
    if visible > 0.99:
        return "With so few units, even a large rise could have gone unseen."
    shown = words.rates(trend.stages[0].level.value, visible)[1]
    return f"A lasting rise to less than about {shown} could have gone unseen."
