"""Sections on what a change cost, and on whether a fix worked."""

from dataclasses import astuple
from datetime import date

import numpy as np
import plotly.graph_objects as go

from qcanalysis.defects.axis import label, line, positions, scoped, time_axis
from qcanalysis.defects.cost import Extra, extra_defects
from qcanalysis.defects.fix import FEWEST_BEFORE, FixCheck, FixOutcome, check_fix
from qcanalysis.defects.rate_plot import plot_for
from qcanalysis.defects.stages import Level
from qcanalysis.defects.trend import Trend
from qcanalysis.estimates import Estimate
from qcanalysis.present import theme, words
from qcanalysis.present.section import Chart, KeyFigure, Section, Stamp, Tone, Verdict

FIX_TITLE = "Did the fix work?"
COST_TITLE = "What did the change cost?"
_FIX_TONES: dict[FixOutcome, Tone] = {
    "back": "better",
    "better": "better",
    "not_back": "unsure",
    "no_better": "worse",
    "too_early": "unsure",
}


def fix_section(trend: Trend, stamp: Stamp, fixed: date | int) -> Section:
    """`fixed` is the first day with the fix in place or, in a file without dates, its period's position."""
    counts = trend.counts
    index = counts.index_from(fixed) if isinstance(fixed, date) else min(fixed - 1, len(counts))
    if index < FEWEST_BEFORE:
        text = f"There is too little data from before the fix: it takes at least {counts.length(FEWEST_BEFORE)}."
        return Section("fix", FIX_TITLE, Verdict(text, "unsure"))
    check = check_fix(trend, index)
    when = words.day(fixed) if isinstance(fixed, date) else counts.name(min(index, len(counts) - 1))
    finding, detail = _fix_words(trend, check)
    stretches = {"Old level": check.baseline, "Before the fix": check.bad, "After the fix": check.after}
    figures = [
        KeyFigure(name, words.rate(level.value), f"likely {words.rate_range(level.estimate)}")
        for name, level in stretches.items()
        if level
    ]
    figures.append(KeyFigure("Data since the fix", counts.length(check.stop - index), f"from {when}"))
    chart = Chart("fix-check", finding, _fix_figure(trend, check, when), scoped(stamp, counts), "Bands are 95% ranges.")
    return Section(
        "fix", FIX_TITLE, Verdict(f"{finding}. {detail}".strip(), _FIX_TONES[check.outcome]), tuple(figures), (chart,)
    )


def _fix_words(trend: Trend, check: FixCheck) -> tuple[str, str]:
    counts = trend.counts
    bad, after, old = words.rates(*((level or check.bad).value for level in (check.bad, check.after, check.baseline)))
    relapse = f" The rate rose again around {counts.name(check.stop)}." if check.stop < len(counts) else ""
    if check.outcome == "too_early":
        so_far = "It is better" if check.clearly_lower else "It may or may not be better"
        finding = f"Too early to say whether the fix {'fully ' * check.clearly_lower}worked"
        detail = f"{so_far}: {after} against {bad} before." if check.after else "There is no data since the fix."
        if check.more_periods:
            return finding, f"{detail} It needs about {counts.length(check.more_periods)} more at this sample size."
        return finding, f"{detail} There is too little data from before the fix for more to settle it."
    finding, detail = {
        "back": (f"Back to the old level since the fix: from {bad} to {after}", f"Before the rise it was {old}."),
        "not_back": (f"Better since the fix, but not back: from {bad} to {after}", f"Before the rise it was {old}."),
        "better": (
            f"Better since the fix: from {bad} to {after}",
            "The data hold no earlier, lower level to compare with.",
        ),
        "no_better": (
            f"No better since the fix: {after} against {bad} before",
            f"Before the rise it was {old}." * bool(check.baseline),
        ),
    }[check.outcome]
    return finding, detail + relapse


def _fix_figure(trend: Trend, check: FixCheck, when: str) -> go.Figure:
    plot, x = plot_for(trend), positions(trend.counts, -0.5)
    plot.add_points()

    def add(start: int, stop: int, level: Level, name: str, colour: str) -> None:
        plot.add_level(slice(start, stop), np.outer(astuple(level.estimate), np.ones(stop - start)), colour)
        plot.name_level(f"{name} <b>{words.rate(level.value)}</b>", level, colour, stop - 1, "right")

    if check.baseline:
        ends = [x[0], positions(trend.counts, 0.5)[-1]]
        plot.traces.append(line(ends, [check.baseline.value * plot.scale] * 2, theme.NEUTRAL, 1.5, "dash"))
        plot.name_level(
            f"Old level <b>{words.rate(check.baseline.value)}</b>", check.baseline, theme.NEUTRAL, 0, "left"
        )
    add(check.start, check.index, check.bad, "Before", theme.WORSE)
    if check.after:
        colour = theme.BETTER if check.clearly_lower else theme.NEUTRAL
        add(check.index, check.stop, check.after, "After", colour)
        plot.add_marker(float(x[check.index]), theme.plain(f"Fix, {when}"), theme.INK)
    return plot.figure(margin={"t": 24})


def cost_section(trend: Trend, stamp: Stamp, volume: int | None, price: float | None) -> Section:
    """Without the production `volume` per period, only the inspected units can be counted."""
    counts = trend.counts
    extra = extra_defects(trend, volume or counts.inspected)
    if extra is None:
        return Section("cost", COST_TITLE, Verdict("No lasting change was found, so there is no extra cost to count."))
    worse = extra.units.value > 0
    units = extra.units if worse else extra.units.scaled(-1)
    among = f"at {words.count(volume)} units per {counts.period}" if volume else "among the units inspected"
    span = (
        f"since {counts.name(extra.start)}"
        if extra.stop == len(counts)
        else f"from {counts.name(extra.start)} to {counts.name(extra.stop - 1)}"
    )
    finding = f"About {words.about(units.value)} {'extra' if worse else 'fewer'} defective units {span}, {among}"
    figures = [
        KeyFigure("Extra defective units" if worse else "Defects avoided", words.about(units.value), _likely(units))
    ]
    if extra.stop == len(counts):
        pace = abs(extra.per_period)
        figures.append(
            KeyFigure(
                f"Each further {counts.period}", words.about(pace) if pace >= 10 else f"{pace:.2g}", "while it stays so"
            )
        )
    text = f"{finding}. Against the earlier {words.rate(extra.baseline)}, the number is {_likely(units)}."
    if price:
        money = units.scaled(price)
        figures.append(KeyFigure("Cost" if worse else "Saving", words.about(money.value), _likely(money)))
        text += f" At a price of {price:,g} each, that {'cost' if worse else 'saved'} about {words.about(money.value)}."
    next_step = "Weigh this against the cost of a fix." if worse and extra.stop == len(counts) else ""
    prompt = "" if volume else "If only a sample was inspected, give the production volume under Cost."
    chart = Chart(
        "extra-defects",
        finding,
        _cost_figure(trend, extra),
        scoped(stamp, counts),
        f"Running total of units, against the earlier rate of {words.rate(extra.baseline)}.",
        240,
    )
    notes = (f"Counted for the {counts.length(extra.stop - extra.start)} that have data.",)
    return Section(
        "cost",
        COST_TITLE,
        Verdict(text, "worse" if worse else "better", next_step, prompt),
        tuple(figures),
        (chart,),
        notes=notes,
    )


def _likely(amount: Estimate) -> str:
    return f"likely {words.about(max(amount.low, 0))} to {words.about(amount.high)}"


def _cost_figure(trend: Trend, extra: Extra) -> go.Figure:
    counts = trend.counts.take(slice(extra.start, extra.stop))
    colour = theme.WORSE if extra.units.value > 0 else theme.BETTER
    x = np.append(positions(counts, -0.5)[0], positions(counts, 0.5))
    total = np.append(0, extra.running) * np.sign(extra.units.value)
    low, high = (np.maximum(total * edge / extra.units.value, 0) for edge in (extra.units.low, extra.units.high))
    band = line(
        np.append(x, x[::-1]), np.append(high, low[::-1]), colour, 0, fill="toself", fillcolor=theme.faded(colour, 0.14)
    )
    end = label(f"<b>{words.about(total[-1])}</b>", 1, float(total[-1]), colour, 15, xref="x domain", xanchor="left")
    yaxis = {"tickformat": ",~f", "rangemode": "tozero", "nticks": 5}
    return theme.figure(
        [band, line(x, total, colour, 3)], xaxis=time_axis(counts), yaxis=yaxis, annotations=[end], margin={"r": 80}
    )
