"""The section on what a change cost."""

import numpy as np
import plotly.graph_objects as go

from qcanalysis.defects.axis import label, line, positions, scoped, time_axis
from qcanalysis.defects.cost import Extra, extra_defects, other_losses
from qcanalysis.defects.results import DefectResults
from qcanalysis.defects.trend import Trend
from qcanalysis.estimates import Estimate
from qcanalysis.present import theme, words
from qcanalysis.present.section import Chart, KeyFigure, Section, Stamp, Verdict

TITLE = "What did the change cost?"


def cost_section(results: DefectResults, stamp: Stamp, volume: int | None, price: float | None) -> Section:
    """Without the production `volume` per period, only the inspected units can be counted."""
    trend, counts = results.trend, results.trend.counts
    extra = extra_defects(trend, volume or counts.inspected)
    if results.blurred:
        text = f"The changes show better by {results.blurred.counts.period}, so choose that to count their cost."
        return Section("cost", TITLE, Verdict(text, "unsure"))
    if extra is None:
        return Section("cost", TITLE, Verdict("No lasting change was found, so there is no extra cost to count."))
    worse = extra.units.value > 0
    units = extra.units if worse else extra.units.scaled(-1)
    among = f"at {words.count(volume)} units per {counts.period}" if volume else "among the units inspected"
    span = _span(trend, extra)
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
    if results.origin and results.origin.kind == "mix":
        text += f" It comes from the mix by {results.origin.heading}, and not from how well the line runs."
    if others := other_losses(trend, volume or counts.inspected, extra):
        total = words.about(sum(other.units.value for other in others))
        when = f"{_span(trend, others[0])}, against {words.rate(others[0].baseline)}"
        rises = (
            f"another rise gave about {total} extra {when}"
            if len(others) == 1
            else f"{len(others)} other rises gave about {total} extra"
        )
        text += f" Counted apart, {rises}."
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
        TITLE,
        Verdict(text, "worse" if worse else "better", next_step, prompt),
        tuple(figures),
        (chart,),
        notes=notes,
    )


def _span(trend: Trend, extra: Extra) -> str:
    start, counts = trend.counts.name(extra.start), trend.counts
    return f"since {start}" if extra.stop == len(counts) else f"from {start} to {counts.name(extra.stop - 1)}"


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
