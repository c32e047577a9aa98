"""The section on what a change, a problem or a mode cost."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from qcanalysis.changes.counts import Counts
from qcanalysis.changes.naming import on
from qcanalysis.changes.posterior import SHORTEST_STAGE
from qcanalysis.changes.stages import Level, measure_level
from qcanalysis.changes.trend import Trend, find_trend
from qcanalysis.defects import wording
from qcanalysis.defects.charts.cost import cost_figure
from qcanalysis.defects.models.cost import Extra, count_extra, earlier_losses, extra_defects
from qcanalysis.defects.results import DefectResults
from qcanalysis.defects.settings import DailySettings, narrowed
from qcanalysis.defects.situation import Situation, classify
from qcanalysis.defects.subjects import EVERYTHING, Subject, count_subject, headline_subject, subject_of
from qcanalysis.defects.usual import against_time_before, hides_rise
from qcanalysis.drawing.axis import scoped
from qcanalysis.estimates import Estimate
from qcanalysis.present import words
from qcanalysis.present.section import Chart, KeyFigure, Section, Stamp, Tone, Verdict
from qcanalysis.problems.problem import Problem
from qcanalysis.problems.slices import rows_of

TITLE = "What did it cost?"
_AMONG_INSPECTED = "among the units inspected"
_LEAST_VOLUME = 0.8  # of the units inspected: fewer cannot have been made, though a round figure may fall short


class _Cost(NamedTuple):
    extra: Extra
    tone: Tone
    remark: str = ""


def cost_section(
    results: DefectResults, stamp: Stamp, settings: DailySettings, subject: Subject | None = None
) -> Section:
    """Of the headline's subject, unless given another. Without its volume, only the inspected units are counted."""
    subject = subject or headline_subject(results)
    counts = count_subject(results, subject)
    assert counts
    made, among, prompt = _basis(results, subject, counts, settings)
    cost = _of_chosen_dates(results, subject, made) or _find_cost(results, subject, counts, made)
    if cost is None:
        return Section("cost", TITLE, _no_extra(subject, counts, made, among, settings.price))
    extra = cost.extra
    finding = f"About {_amount(extra, subject)} {_span(extra)}, {among}"
    verdict = Verdict(
        text=f"{finding}{_money(extra, settings.price)}. {cost.remark}".strip(),
        tone=cost.tone,
        next_step="Weigh this against the cost of a fix." if cost.tone == "worse" else "",
        prompt=prompt,
    )
    reading = f"Running total, at {words.rate_pair(extra.counts.pooled, 'against', extra.baseline, counts.counted)}."
    chart = Chart("extra-defects", finding, cost_figure(extra), scoped(subject.mark(stamp), extra.counts), reading, 240)
    return Section("cost", TITLE, verdict, _figures(extra, settings.price), (chart,), notes=(_sum(extra, made),))


def _basis(
    results: DefectResults, subject: Subject, counts: Counts, settings: DailySettings
) -> tuple[float | None, str, str]:
    """The units made in a period, where given and possible; the words for what is counted; and what to ask for."""
    volume, each = settings.volume(counts, narrowed(results.where, subject.where)), results.trend.counts.interval
    if volume is None:
        return None, _AMONG_INSPECTED, "If only a sample was inspected, enter the units made."
    tests_each, given = _tests_per_unit(results, subject), f"{words.how_many(volume.units, 'unit')} per {each}"
    inspected = counts.inspected.mean() / tests_each
    if volume.units < _LEAST_VOLUME * inspected:
        return None, _AMONG_INSPECTED, f"{given} is not used, as about {words.about(inspected)} were inspected."
    return volume.units * tests_each, f"at {given}", ""


def _amount(extra: Extra, subject: Subject) -> str:
    number, way = words.about(abs(extra.units.value)), "extra" if extra.units.value >= 0 else "fewer"
    return f"{number} {way} {words.DEFECT[extra.counts.counted]}s" + (f" from {subject.name}" if subject.name else "")


def _tests_per_unit(results: DefectResults, subject: Subject) -> float:
    inspections = results.inspections
    if not subject.where:
        return inspections.tests_per_unit
    return replace(inspections, rows=inspections.rows[rows_of(inspections, subject.where)]).tests_per_unit


def _of_chosen_dates(results: DefectResults, subject: Subject, made: float | None) -> _Cost | None:
    """Where a few chosen dates were worse than usual, the rise that made them so may lie before them."""
    if not (results.lead_up and subject == EVERYTHING and hides_rise(results)):
        return None
    usual = against_time_before(results.lead_up)[1].level
    extra = count_extra(results.trend, range(len(results.trend.counts)), usual, made, ongoing=False)
    rate = words.rate(usual.value, extra.counts.pooled, usual.counted)
    tone: Tone = "unsure" if results.lead_up.results.situation.kind == "early_alarm" else "worse"
    return _Cost(extra, tone, f"That is against the usual {rate}.")


def _find_cost(results: DefectResults, subject: Subject, counts: Counts, made: float | None) -> _Cost | None:
    """Of the problem that the subject is, or else of the subject's own trend."""
    is_total, named = subject == EVERYTHING, results.situation.problem
    situation = results.situation if is_total else classify(find_trend(counts))
    candidates = [named] if is_total else [named, *results.problems]
    problem = next((each for each in candidates if each and subject_of(each) == subject), None)
    if problem is None:
        return _of_trend(situation, made)
    latest = _of_problem(situation.trend, results.trend.counts, problem, made)
    if problem.early:
        return _Cost(latest, "unsure")
    return _Cost(_with_earlier_steps(latest, situation, made), "worse" if problem.is_current else "neutral")


def _of_trend(situation: Situation, made: float | None) -> _Cost | None:
    if situation.kind == "worse_like_for_like":
        remark = "That is like for like: a kinder mix hides it in the total."
        return _Cost(_like_for_like(situation, made), "worse", remark)
    extra = extra_defects(situation.trend, made, ended=situation.cleared.stop if situation.cleared else None)
    if extra is None:
        return None
    tone: Tone = "neutral" if situation.is_local or situation.cleared else wording.tone(situation)
    if tone == "better" and extra.units.value > 0:
        return _Cost(extra, "neutral", f"Unusual {extra.counts.plural} have outweighed the fall so far.")
    if situation.kind == "worse" and (drift := _of_earlier_drift(situation, extra, made)):
        return drift
    if situation.mix:
        return _Cost(extra, tone, f"It comes from the mix by {situation.mix.heading}.")
    if mix := situation.partial_mix:
        comes = "comes" if mix.like_for_like else "may come"
        return _Cost(extra, tone, f"Part of that {comes} from the mix by {mix.heading}.")
    return _Cost(extra, tone, _counted_apart(earlier_losses(situation.trend, made, extra)))


def _of_earlier_drift(situation: Situation, extra: Extra, made: float | None) -> _Cost | None:
    """A drift in one slice shows in the total late, and by then it has raised the level that the rise is told from."""
    trend, problem = situation.trend, situation.problem
    if not (problem and problem.settled and problem.usual_periods):
        return None
    has_fallen = any(not change.rises for change in trend.changes if change.index > problem.start)
    if has_fallen or not problem.start + SHORTEST_STAGE < extra.periods.start <= problem.settled:
        return None
    before = measure_level(trend.usual_in(problem.usual_periods), trend.scatter)
    since = count_extra(trend, range(problem.start, len(trend.counts)), before, made, ongoing=True)
    return _Cost(since, "worse", f"That is from when {subject_of(problem).name} began to drift.")


def _of_problem(trend: Trend, whole: Counts, problem: Problem, made: float | None) -> Extra:
    start, stop = np.searchsorted(trend.counts.slots, [whole.slots[problem.start], whole.slots[problem.stop - 1] + 1])
    others = max(int(whole.inspected.sum()) - problem.inspected, 1)  # the most that the usual rate can rest on
    return count_extra(trend, range(start, stop), Level(problem.usual, others, whole.counted), made, problem.open)


def _with_earlier_steps(extra: Extra, own: Situation, made: float | None) -> Extra:
    """A problem is its slice's latest step. Its cost counts from the first, or from where a drift began."""
    rise = extra_defects(own.trend, made) if own.is_worse and extra.per_period is not None else None
    return rise if rise and rise.periods.start < extra.periods.start - SHORTEST_STAGE else extra


def _like_for_like(situation: Situation, made: float | None) -> Extra:
    """Against the rate that today's mix would have had before the change."""
    trend, change, mix = situation.trend, situation.change, situation.mix
    assert change and mix and mix.like_for_like
    before, after = mix.like_for_like
    baseline = replace(trend.stages[trend.standings[-1].baseline].level, value=trend.now.value * before / after)
    return count_extra(trend, range(change.onset, len(trend.counts)), baseline, made, ongoing=True)


def _no_extra(subject: Subject, counts: Counts, made: float | None, among: str, price: float | None) -> Verdict:
    total = counts.pooled * made * len(counts) if made else counts.defective.sum()
    noun = words.DEFECT[counts.counted]
    found = f"about {words.about(total)} {noun}s" if made else words.how_many(total, noun)
    money = f", which cost about {words.about(total * price)}" if price else ""
    return Verdict(
        f"No lasting change was found in {subject.name or 'the total'}, so there is no extra cost to count. "
        f"In all, {counts.length(len(counts))} gave {found} {among}{money}."
    )


def _money(extra: Extra, price: float | None) -> str:
    if not price:
        return ""
    total = extra.units.value * price
    return f": a {'cost' if total >= 0 else 'saving'} of about {words.about(abs(total))}, at {price:,.12g} each"


def _figures(extra: Extra, price: float | None) -> tuple[KeyFigure, ...]:
    counts, worse = extra.counts, extra.units.value >= 0
    units = extra.units if worse else extra.units.scaled(-1)
    name = f"Extra {words.DEFECT[counts.counted]}s" if worse else "Defects avoided"
    figures = [KeyFigure(name, words.about(units.value), _likely(units))]
    if extra.per_period and (extra.per_period > 0) == worse:
        pace = abs(extra.per_period)
        shown = words.about(pace) if pace >= 10 else f"{pace:.2g}"
        figures.append(KeyFigure(f"Each further {extra.record.interval}", shown, "while it stays so"))
    if price:
        money = units.scaled(price)
        figures.append(KeyFigure("Cost" if worse else "Saving", words.about(money.value), _likely(money)))
    return tuple(figures)


def _sum(extra: Extra, made: float | None) -> str:
    """The working, for a calculator."""
    counts = extra.counts
    rate, baseline = (f"{value:.4g}" for value in (counts.pooled, extra.baseline))
    units = words.count(made * len(counts) if made else counts.inspected.sum())
    return (
        f"({rate} − {baseline}) × {units} units ≈ {words.about(extra.units.value).replace('-', '−')}, "
        f"over the {counts.length(len(counts))} with data. Unusual {counts.plural} count as they were."
    )


def _counted_apart(losses: list[Extra]) -> str:
    if not losses:
        return ""
    total = words.about(sum(loss.units.value for loss in losses))
    if len(losses) > 1:
        return f"Counted apart, {len(losses)} earlier rises gave about {total} extra."
    return f"Counted apart, an earlier rise gave about {total} extra {_span(losses[0])}."


def _span(extra: Extra) -> str:
    counts = extra.record
    if extra.per_period is None:
        first, last = counts.name(extra.periods[0]), counts.name(extra.periods[-1])
        return on(counts, extra.periods[0]) if first == last else f"between {first} and {last}"
    return f"since {counts.name(extra.periods.start)}"


def _likely(amount: Estimate) -> str:
    ends = max(amount.low, 0), amount.high
    write = words.count if words.about(ends[0]) == words.about(ends[1]) else words.about
    return f"likely {' to '.join(map(write, ends))}"
