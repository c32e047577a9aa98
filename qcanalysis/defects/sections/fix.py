"""The section on whether a fix worked."""

from dataclasses import astuple
from datetime import date

import numpy as np
import plotly.graph_objects as go

from qcanalysis.changes.stages import Level
from qcanalysis.changes.trend import Change, Trend
from qcanalysis.defects import headline
from qcanalysis.defects.models.fix import FEWEST_BEFORE, FixCheck, check_fix
from qcanalysis.defects.results import DefectResults
from qcanalysis.drawing.axis import line, positions, scoped
from qcanalysis.drawing.rate_plot import plot_for
from qcanalysis.present import theme, words
from qcanalysis.present.section import Chart, KeyFigure, Section, Stamp, Tone, Verdict

TITLE = "Did the fix work?"


def fix_section(results: DefectResults, stamp: Stamp, fixed: date | int) -> Section:
    """`fixed` is the first day with the fix in place or, in a file without dates, its period's position."""
    trend, counts = results.trend, results.trend.counts
    index = counts.index_from(fixed) if isinstance(fixed, date) else min(fixed - 1, len(counts))
    if index < FEWEST_BEFORE:
        text = f"There is too little data from before the fix: it takes at least {counts.length(FEWEST_BEFORE)}."
        return Section("fix", TITLE, Verdict(text, "unsure"))
    check = check_fix(trend, index)
    when = words.day(fixed) if isinstance(fixed, date) else counts.name(min(index, len(counts) - 1))
    finding, detail = _fix_words(trend, check)
    tone, origin = _fix_tone(trend, check), results.origin
    if origin and origin.kind == "mix" and check.before.start < trend.stages[trend.main or 0].stop < check.since.stop:
        finding, detail, tone = f"{finding}, but the mix moved", headline.describe_origin(origin), "unsure"
    stretches = {"Old level": check.baseline, "Before the fix": check.bad, "After the fix": check.after}
    figures = [
        KeyFigure(name, words.rate(level.value), f"likely {words.rate_range(level.estimate)}")
        for name, level in stretches.items()
        if level
    ]
    figures.append(KeyFigure("Data since the fix", counts.length(check.since.stop - index), f"from {when}"))
    chart = Chart("fix-check", finding, _fix_figure(trend, check, when), scoped(stamp, counts), "Bands are 95% ranges.")
    text = " ".join(filter(None, [f"{finding}.", detail, *_fix_cautions(trend, check)]))
    return Section("fix", TITLE, Verdict(text, tone), tuple(figures), (chart,))


def _fix_words(trend: Trend, check: FixCheck) -> tuple[str, str]:
    counts = trend.counts
    write = words.rates if check.clearly_lower or check.clearly_higher else words.alike
    bad, after, old = write(*((level or check.bad).value for level in (check.bad, check.after, check.baseline)))
    if not (check.bad.value or check.clearly_higher):
        return "There were no defects for the fix to remove", ""
    if check.outcome == "too_early":
        so_far = "It is better" if check.clearly_lower else "It may or may not be better"
        finding = f"Too early to say whether the fix {'fully ' * check.clearly_lower}worked"
        detail = f"{so_far}: {after} against {bad} before." if check.after else "There is no data since the fix."
        if check.more_periods:
            return finding, f"{detail} It needs about {counts.length(check.more_periods)} more at this sample size."
        return finding, f"{detail} There is too little data from before the fix for more to settle it."
    finding = {
        "back": f"Back to the old level since the fix: from {bad} to {after}",
        "not_back": f"Better since the fix, but not back: from {bad} to {after}",
        "better": f"Better since the fix: from {bad} to {after}",
        "no_better": f"{'Worse' if check.clearly_higher else 'No better'} since the fix: {after} against {bad} before",
    }[check.outcome]
    if check.baseline:
        return finding, f"Before the rise it was {old}."
    if check.outcome == "better":
        return finding, "The data hold no earlier, lower level to compare with."
    if check.clearly_higher or _rises_before_settling(trend, check):
        return finding, ""
    if check.before.start:
        return (
            f"Already down before the fix: {bad} then, and {after} since",
            f"It fell around {counts.name(check.before.start)}.",
        )
    return finding, "The data show no lasting rise for the fix to undo."


def _rises_before_settling(trend: Trend, check: FixCheck) -> list[Change]:
    return [change for change in trend.changes if change.rises and check.index <= change.index < check.since.start]


def _fix_cautions(trend: Trend, check: FixCheck) -> list[str]:
    counts, cautions, slopes = trend.counts, [], [change for change in trend.changes if change.gradual]
    if rises := _rises_before_settling(trend, check):
        peak, when = words.rate(rises[-1].after.value), headline.around(counts, rises[-1])
        cautions.append(f"But first it rose to {peak} {when}, until about {counts.name(check.since.start)}.")
    elif check.since.start > check.index and any(each.earliest < check.since.start <= each.latest for each in slopes):
        cautions.append(f"It fell gradually, so the later rate is that from {counts.name(check.since.start)} on.")
    elif check.since.start > check.index:
        cautions.append(f"The fall came later, around {counts.name(check.since.start)}, and may have another cause.")
    if check.clearly_lower and not trend.usual[check.before.start : check.before.stop].any():
        cautions.append(f"The rise lasted only {counts.length(len(check.before))}, and might have ended anyway.")
    if check.since.stop < len(counts):
        cautions.append(f"The rate rose again around {counts.name(check.since.stop)}.")
    elif trend.jump is not None:
        cautions.append(headline.latest_news(trend))
    if left_out := check.left_out(trend):
        cautions.append(f"These rates leave out {headline.one_offs(counts, left_out)}.")
    return cautions


def _fix_tone(trend: Trend, check: FixCheck) -> Tone:
    if _rises_before_settling(trend, check):
        return "unsure"
    if check.outcome == "no_better":
        return "worse" if check.baseline or check.clearly_higher else "neutral"
    lasting = check.since.stop == len(trend.counts) and trend.jump is None
    return "better" if check.outcome in ("back", "better") and lasting else "unsure"


def _fix_figure(trend: Trend, check: FixCheck, when: str) -> go.Figure:
    plot, x = plot_for(trend), positions(trend.counts, -0.5)
    plot.add_points()

    def add(periods: range, level: Level, name: str, colour: str) -> None:
        start, stop = periods.start, periods.stop
        plot.add_level(slice(start, stop), np.outer(astuple(level.estimate), np.ones(stop - start)), colour)
        plot.name_level(f"{name} <b>{words.rate(level.value)}</b>", level, colour, stop - 1, "right")

    if check.baseline:
        ends = [x[0], positions(trend.counts, 0.5)[-1]]
        plot.traces.append(line(ends, [check.baseline.value * plot.scale] * 2, theme.NEUTRAL, 1.5, "dash"))
        plot.name_level(
            f"Old level <b>{words.rate(check.baseline.value)}</b>", check.baseline, theme.NEUTRAL, 0, "left"
        )
    add(check.before, check.bad, "Before", theme.WORSE if check.baseline or check.clearly_lower else theme.NEUTRAL)
    if check.after:
        colour = theme.BETTER if check.clearly_lower else theme.WORSE if check.clearly_higher else theme.NEUTRAL
        add(check.since, check.after, "After", colour)
        plot.add_marker(float(x[check.index]), theme.plain(f"Fix, {when}"), theme.INK)
    return plot.figure(margin={"t": 24})
