"""The three or four figures that matter in a situation."""

from qcanalysis.changes.counts import Counts
from qcanalysis.changes.naming import around, possible_dates, stretch, unusual
from qcanalysis.changes.trend import Change, Trend
from qcanalysis.defects.clauses import last_periods
from qcanalysis.defects.situation import Situation
from qcanalysis.present import words
from qcanalysis.present.section import KeyFigure
from qcanalysis.problems.naming import name_periods, name_problem, name_time, title_problem


def key_figures(situation: Situation) -> tuple[KeyFigure, ...]:
    if situation.is_local:
        return _of_problem(situation)
    if situation.mix and situation.kind != "back_to_normal":
        return _of_mix(situation)
    if situation.change and situation.kind != "long_held":
        return _of_change(situation)
    return _of_level(situation.trend)


def _stage(trend: Trend, at: int, label: str, unlike: int | None = None) -> KeyFigure:
    """A level with its range and what it leaves out, in enough digits to tell it from stage `unlike`."""
    stage, counts = trend.stages[at], trend.counts
    other = stage if unlike is None else trend.stages[unlike]
    detail = f"likely {words.rate_range(stage.level.estimate, counts.counted)}"
    if left_out := trend.left_out(stage.periods):
        detail += f", without {unusual(counts, left_out, named=False)}"
    return KeyFigure(label, words.rates(stage.level.value, other.level.value, counted=counts.counted)[0], detail)


def _of_level(trend: Trend) -> tuple[KeyFigure, ...]:
    counts = trend.counts
    if trend.verdict == "too_little_data":
        return _stage(trend, -1, "Rate so far"), *_totals(counts)
    if trend.changes:
        return _stage(trend, -1, "Defect rate now"), _since(counts, trend.changes[-1]), *_totals(counts)
    return _stage(trend, -1, "Defect rate now"), *_totals(counts), _latest(counts)


def _totals(counts: Counts) -> tuple[KeyFigure, KeyFigure]:
    rate = words.rate(counts.pooled, counted=counts.counted)
    name = "Defective" if counts.counted == "units" else "Defects"
    return (
        KeyFigure("Inspected", words.count(counts.inspected.sum()), f"over {counts.length(len(counts))}"),
        KeyFigure(name, words.count(counts.defective.sum()), f"{rate} in all"),
    )


def _latest(counts: Counts, start: int = -1, lead: str = "") -> KeyFigure:
    """The plain rate of the periods from `start` on."""
    latest, label = counts.take(slice(start, None)), (lead + last_periods(counts, start % len(counts))).capitalize()
    tally = words.tally(latest.defective.sum(), latest.inspected.sum(), counts.counted)
    return KeyFigure(label, words.rate(latest.pooled, counted=counts.counted), tally)


def _of_change(situation: Situation) -> tuple[KeyFigure, ...]:
    trend = situation.trend
    assert trend.main is not None
    at, change, counts = trend.main, trend.changes[trend.main], trend.counts
    before = _stage(trend, at, "Before", unlike=at + 1)
    if change is not trend.changes[-1]:
        since = _since(counts, trend.changes[-1], "Down since")
        return before, _stage(trend, at + 1, "After the rise", unlike=at), _stage(trend, -1, "Now"), since
    if situation.cleared:
        return before, _stage(trend, at + 1, "After the rise", unlike=at), _latest(counts, situation.cleared.stop)
    if (usual := situation.stage_before) != at:
        before = _stage(trend, usual, f"Usual, {stretch(counts, trend.stages[usual].periods)}", unlike=at + 1)
    way = "worse" if change.rises else "better"
    sure = KeyFigure(f"Chance it got {way}", words.chance(change.probability), around(counts, change))
    return before, _stage(trend, at + 1, "Now", unlike=at), _since(counts, change), sure


def _since(counts: Counts, change: Change, label: str = "Since") -> KeyFigure:
    if change.gradual:
        return KeyFigure("Drift from about", counts.name(change.earliest), f"to {counts.name(change.latest)}")
    dates = possible_dates(counts, change)
    return KeyFigure(label, counts.name(change.index), f"likely {stretch(counts, dates)}" if len(dates) > 1 else "")


def _of_problem(situation: Situation) -> tuple[KeyFigure, ...]:
    problem, counts = situation.problem, situation.trend.counts
    assert problem
    name, (rate, usual) = name_problem(problem), words.rates(problem.rate, problem.usual, counted=counts.counted)
    tally = words.tally(problem.defective, problem.inspected, counts.counted)
    extra = KeyFigure(f"Extra {words.DEFECT[counts.counted]}s", words.about(problem.extra), "among those inspected")
    when = name_time(problem, counts)
    now = KeyFigure(f"{title_problem(problem)}, {when}" if name else when[0].upper() + when[1:], rate, tally)
    if problem.usual_periods:
        then = KeyFigure("Before", usual, name_periods(counts, problem.usual_periods))
    else:
        then = KeyFigure("The rest", usual, "meanwhile")
    if situation.cleared:  # the total's level is still that of the rise
        return now, then, extra, _latest(counts, situation.cleared.stop, "The total, ")
    if name:
        return now, then, extra, _stage(situation.trend, -1, "The total")
    return (now, then, extra, _latest(counts)) if problem.start < len(counts) - 1 else (now, then, extra)


def _of_mix(situation: Situation) -> tuple[KeyFigure, ...]:
    trend, mix, change = situation.trend, situation.mix, situation.change
    assert mix and change
    before, after = words.rates(*mix.shares)
    share = KeyFigure(f"Share of {mix.name}", after, f"of the units, from {before}")
    if mix.like_for_like:
        old, new = words.rates(*mix.like_for_like, counted=trend.counts.counted)
        first = KeyFigure("Like for like", new, f"from {old}, at a fixed mix")
    else:
        first = KeyFigure("Like for like", "No clear change", f"within each {mix.heading}")
    return first, _stage(trend, -1, "The total now"), share, _since(trend.counts, change)
