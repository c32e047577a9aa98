"""The technical sections: how the verdict was worked out, and the textbook view."""

import pandas as pd

from qcanalysis.changes.dating import SURE
from qcanalysis.changes.naming import on
from qcanalysis.changes.single_change import fit_single_change, objection
from qcanalysis.changes.trend import Trend
from qcanalysis.defects.charts.models import date_figure, rates_figure
from qcanalysis.drawing.axis import scoped
from qcanalysis.present import words
from qcanalysis.present.section import Chart, KeyFigure, Section, Stamp, Table

METHOD = (
    "Defect rate. Every way of cutting the series into stages, no cut included, is weighed by how well it explains the "
    "counts. The sum is exact, so the same file always gives the same answer. It allows for uneven samples, gaps, "
    "one-off periods, and scatter beyond sampling, also where that carries over from one period to the next. "
    f"A change is reported from a probability of {SURE:.0%}. "
    "A level is defective over inspected, without the unusual periods named beside it. "
    "Date ranges are 90% ranges; all others are 95%.",
)


def workings_section(trend: Trend, notes: tuple[str, ...] = METHOD) -> Section:
    if trend.posterior is None:
        return Section("workings", "The verdict's model", notes=notes, technical=True)
    posterior, scatter = trend.posterior, trend.scatter
    scale = "logit" if trend.counts.counted == "units" else "log"
    rows = {
        "Probability of no change at all": words.chance(posterior.no_change),
        "Expected number of changes": f"{posterior.rise.sum() + posterior.fall.sum():.2f}",
        "Probability of no scatter beyond sampling": words.chance(posterior.scatters[0]),
        f"Likeliest extra scatter (standard deviation, {scale} scale)": f"{scatter.spread:.3g}",
        "Likeliest correlation of that scatter between neighbours": f"{scatter.carry_over:g}",
    }
    table = Table("posterior", "The posterior in figures", pd.DataFrame(rows.items(), columns=["Quantity", "Value"]))
    return Section("workings", "The verdict's model", tables=(table,), notes=notes, technical=True)


def textbook_section(trend: Trend, stamp: Stamp) -> Section:
    title = "The textbook view: exactly one change"
    if reason := objection(trend):
        text = f"The textbook single-change model is not shown, because {reason}."
        return Section("textbook", title, notes=(text,), technical=True)
    model, counts, stamp = fit_single_change(trend), trend.counts, scoped(stamp, trend.counts)
    best = int(model.probability.argmax())
    before, after = words.rates(model.before.value, model.after.value, counted=counts.counted)
    figures = (
        KeyFigure("Likeliest date, t", counts.name(best), f"probability {words.chance(model.probability[best])}"),
        KeyFigure("Rate before, p1", before, words.rate_range(model.before, counts.counted)),
        KeyFigure("Rate after, p2", after, words.rate_range(model.after, counts.counted)),
        KeyFigure("Chance that p2 > p1", words.chance(model.p_worse), "if there was a change"),
    )
    when = f"If there was one change, it most likely came {on(counts, best)}"
    size = f"If there was one change, it went {words.move(model.before.value, model.after.value, counts.counted)}"
    charts = (
        Chart("textbook-date", when, date_figure(model, counts), stamp, "Posterior of t.", 210, half=True),
        Chart("textbook-rates", size, rates_figure(model, counts), stamp, "Posteriors of p1 and p2.", 210, half=True),
    )
    caveat = "This model takes a change for granted, so it names a date even where nothing changed."
    return Section("textbook", title, figures=figures, charts=charts, notes=(caveat,), technical=True)
