"""The section on what a change, a problem or a mode cost."""

from dataclasses import replace

import numpy as np

from qcanalysis.changes.counts import Counts
from qcanalysis.changes.naming import on
from qcanalysis.changes.posterior import SHORTEST_STAGE
from qcanalysis.changes.stages import Level
from qcanalysis.changes.trend import Trend, find_trend
from qcanalysis.defects import wording
from qcanalysis.defects.charts.cost import cost_figure
from qcanalysis.defects.models.cost import Extra, count_extra, earlier_losses, extra_defects
from qcanalysis.defects.results import DefectResults
from qcanalysis.defects.settings import DailySettings, narrowed
from qcanalysis.defects.situation import Situation, classify
from qcanalysis.defects.subjects import EVERYTHING, Subject, count_subject, headline_subject, subject_of
from qcanalysis.drawing.axis import scoped
from qcanalysis.estimates import Estimate
from qcanalysis.present import words
from qcanalysis.present.section import Chart, KeyFigure, Section, Stamp, Tone, Verdict
from qcanalysis.problems.problem import Problem
from qcanalysis.problems.slices import rows_of

TITLE = "What did it cost?"


def cost_section(
    results: DefectResults, stamp: Stamp, settings: DailySettings, subject: Subject | None = None
) -> Section:
    """Of the headline's subject, unless given another. Without its volume, only the inspected units are counted."""
    subject = subject or headline_subject(results)
    counts = count_subject(results, subject)
    assert counts
    volume = settings.volume(counts, narrowed(results.where, subject.where))
    made = volume.units * _tests_per_unit(results, subject) if volume else None
    extra, tone, remark = _find_extra(results, subject, counts, made)
    among = f"at {words.counted(volume.units, 'unit')} per {counts.period}" if volume else "among the units inspected"
    if extra is None:
        return Section("cost", TITLE, _no_extra(subject, counts, made, among, settings.price))
    finding = f"About {_amount(extra, subject)} {_span(counts, extra)}, {among}"
    step = "Weigh this against the cost of a fix." if tone == "worse" else ""
    prompt = "" if volume else "If only a sample was inspected, enter the units made."
    verdict = Verdict(f"{finding}{_money(extra, settings.price)}. {remark}".strip(), tone, step, prompt)
    reading = f"Running total, at {words.rate_pair(extra.counts.pooled, 'against', extra.baseline, counts.counted)}."
    chart = Chart("extra-defects", finding, cost_figure(extra), scoped(subject.mark(stamp), extra.counts), reading, 240)
    return Section("cost", TITLE, verdict, _figures(extra, settings.price), (chart,), notes=(_sum(extra, made),))


def _amount(extra: Extra, subject: Subject) -> str:
    number, way = words.about(abs(extra.units.value)), "extra" if extra.units.value >= 0 else "fewer"
    return f"{number} {way} {words.DEFECT[extra.counts.counted]}s" + (f" from {subject.name}" if subject.name else "")


def _tests_per_unit(results: DefectResults, subject: Subject) -> float:
    inspections = results.inspections
    if not subject.where:
        return inspections.tests_per_unit
    return replace(inspections, rows=inspections.rows[rows_of(inspections, subject.where)]).tests_per_unit


def _find_extra(
    results: DefectResults, subject: Subject, counts: Counts, made: float | None
) -> tuple[Extra | None, Tone, str]:
    """With its tone and a remark, from the problem that the subject is, or else from the subject's own trend."""
    whole = subject == EVERYTHING
    situation = results.situation if whole else classify(find_trend(counts))
    problems = [each for each in (results.situation.problem, *results.problems) if each and subject_of(each) == subject]
    if problems and (not whole or situation.problem is problems[0]):
        problem = problems[0]
        tone: Tone = "unsure" if problem.early else "worse" if problem.is_current else "neutral"
        latest = _of_problem(situation.trend, results.trend.counts, problem, made)
        return (latest if problem.early else _with_earlier_steps(latest, situation, made)), tone, ""
    if situation.kind == "worse_like_for_like":
        return _like_for_like(situation, made), "worse", "That is like for like: a kinder mix hides it in the total."
    extra = extra_defects(situation.trend, made)
    tone = "neutral" if situation.is_local else wording.tone(situation)
    if situation.mix:
        return extra, tone, f"It comes from the mix by {situation.mix.heading}."
    return extra, tone, _counted_apart(counts, earlier_losses(situation.trend, made, extra)) if extra else ""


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
    baseline = replace(
        trend.stages[trend.standings[-1].baseline].level, value=trend.now.value * np.divide(*mix.like_for_like)
    )
    return count_extra(trend, range(change.onset, len(trend.counts)), baseline, made, ongoing=True)


def _no_extra(subject: Subject, counts: Counts, made: float | None, among: str, price: float | None) -> Verdict:
    total = counts.pooled * made * len(counts) if made else counts.defective.sum()
    found = (
        f"about {words.found(float(f'{total:.2g}'), counts.counted)}" if made else words.found(total, counts.counted)
    )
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
    if extra.per_period:
        pace = abs(extra.per_period)
        shown = words.about(pace) if pace >= 10 else f"{pace:.2g}"
        figures.append(KeyFigure(f"Each further {counts.period}", shown, "while it stays so"))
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


def _counted_apart(counts: Counts, losses: list[Extra]) -> str:
    if not losses:
        return ""
    total = words.about(sum(loss.units.value for loss in losses))
    if len(losses) > 1:
        return f"Counted apart, {len(losses)} earlier rises gave about {total} extra."
    return f"Counted apart, an earlier rise gave about {total} extra {_span(counts, losses[0])}."


def _span(counts: Counts, extra: Extra) -> str:
    if extra.per_period is None:
        first, last = counts.name(extra.periods[0]), counts.name(extra.periods[-1])
        return on(counts, extra.periods[0]) if first == last else f"between {first} and {last}"
    return f"since {counts.name(extra.periods.start)}"


def _likely(amount: Estimate) -> str:
    ends = max(amount.low, 0), amount.high
    write = words.count if words.about(ends[0]) == words.about(ends[1]) else words.about
    return f"likely {' to '.join(map(write, ends))}"
