"""The section on what a change cost."""

import numpy as np
import plotly.graph_objects as go

from qcanalysis.changes.trend import Trend
from qcanalysis.defects import headline
from qcanalysis.defects.models.cost import Extra, extra_defects, other_losses
from qcanalysis.defects.results import DefectResults
from qcanalysis.drawing.axis import label, line, positions, scoped, time_axis
from qcanalysis.estimates import Estimate
from qcanalysis.present import theme, words
from qcanalysis.present.section import Chart, KeyFigure, Section, Stamp, Verdict

TITLE = "What did the change cost?"


def cost_section(results: DefectResults, stamp: Stamp, volume: int | None, price: float | None) -> Section:
    """Without the production `volume` per period, only the inspected units can be counted."""
    trend, counts = results.trend, results.trend.counts
    made = volume * results.inspections.tests_per_unit if volume else counts.inspected
    if (extra := extra_defects(trend, made)) is None:
        return Section("cost", TITLE, Verdict("No lasting change was found, so there is no extra cost to count."))
    worse, baseline = extra.units.value > 0, words.rate(extra.baseline)
    units = extra.units if worse else extra.units.scaled(-1)
    among = f"at {words.counted(volume, 'unit')} per {counts.period}" if volume else "among the units inspected"
    amount = f"{words.about(units.value)} {'extra' if worse else 'fewer'} defective units"
    finding = f"About {amount} {_span(trend, extra)}, {among}"
    said = [f"{finding}.", f"Against the earlier {baseline}, the number is {_likely(units)}."]
    if odd := [index for index in trend.one_off if extra.start <= index < extra.stop]:
        said.append(f"That includes {headline.one_offs(counts, odd)}.")
    if price:
        total = words.about(units.value * price)
        said.append(f"At a price of {price:,.12g} each, that {'cost' if worse else 'saved'} about {total}.")
    if results.origin and results.origin.kind == "mix":
        said.append(f"It comes from the mix by {results.origin.heading}.")
    if others := other_losses(trend, made, extra):
        said.append(_counted_apart(trend, others))
    next_step = "Weigh this against the cost of a fix." if worse and extra.per_period else ""
    prompt = "" if volume else "If only a sample was inspected, give the production volume under Cost."
    verdict = Verdict(" ".join(said), "worse" if worse else "unsure" if others else "better", next_step, prompt)
    reading = f"Running total of units, against the earlier rate of {baseline}."
    chart = Chart("extra-defects", finding, _cost_figure(trend, extra), scoped(stamp, counts), reading, 240)
    notes = (f"Counted for the {counts.length(extra.stop - extra.start)} that have data.",)
    return Section("cost", TITLE, verdict, _figures(extra, units, counts.period, price), (chart,), notes=notes)


def _figures(extra: Extra, units: Estimate, period: str, price: float | None) -> tuple[KeyFigure, ...]:
    worse = extra.units.value > 0
    figures = [
        KeyFigure("Extra defective units" if worse else "Defects avoided", words.about(units.value), _likely(units))
    ]
    if extra.per_period:
        pace = abs(extra.per_period)
        shown = words.about(pace) if pace >= 10 else f"{pace:.2g}"
        figures.append(KeyFigure(f"Each further {period}", shown, "while it stays so"))
    if price:
        money = units.scaled(price)
        figures.append(KeyFigure("Cost" if worse else "Saving", words.about(money.value), _likely(money)))
    return tuple(figures)


def _counted_apart(trend: Trend, others: list[Extra]) -> str:
    total = words.about(sum(other.units.value for other in others))
    if len(others) > 1:
        return f"Counted apart, {len(others)} rises gave about {total} extra."
    when = f"{_span(trend, others[0])}, against {words.rate(others[0].baseline)}"
    return f"Counted apart, a rise gave about {total} extra {when}."


def _span(trend: Trend, extra: Extra) -> str:
    start = trend.counts.name(extra.start)
    return f"since {start}" if extra.per_period else f"from {start} to {trend.counts.name(extra.stop - 1)}"


def _likely(amount: Estimate) -> str:
    ends = max(amount.low, 0), amount.high
    write = words.count if words.about(ends[0]) == words.about(ends[1]) else words.about
    return f"likely {' to '.join(map(write, ends))}"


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
