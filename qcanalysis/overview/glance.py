"""A line in one row, for a page that lists several."""

from dataclasses import dataclass, replace
from datetime import date

from qcanalysis.analysis import Analysis
from qcanalysis.defects.settings import DailySettings
from qcanalysis.overview import agenda, figures
from qcanalysis.overview.basis import basis_of
from qcanalysis.overview.freshness import freshness
from qcanalysis.overview.losses import standing_losses
from qcanalysis.overview.state import headline
from qcanalysis.present.section import KeyFigure, Tone

TREND_PERIODS = 30


@dataclass(frozen=True)
class Glance:
    state: str
    tone: Tone
    freshness: str
    figure: KeyFigure | None  # the latest day, or other period, with the name of its basis as its detail
    trend: tuple[float, ...]  # the latest periods, on the same basis as `figure`
    top_problem: str  # a sentence; the largest standing loss where nothing is open


def glance(analysis: Analysis, settings: DailySettings, today: date) -> Glance:
    """It says what the overview says. `analysis.retests` may be left out where there are defects, which is quicker."""
    results = analysis.defects
    problems = agenda.open_problems(results) if results else []
    told = [each.finding for each in problems] or standing_losses(results, analysis.retests)
    top = told[0].verdict.text if told else ""
    if results is None:
        return Glance("Standing losses only", "neutral", "A summary has no dates", None, (), top)
    basis, fresh = basis_of(results.inspections, settings), freshness(results.inspections, analysis.view, today)
    trend = tuple(map(basis.value, results.trend.counts.rates[-TREND_PERIODS:].tolist()))
    return Glance(
        *headline(results, problems, basis, fresh),
        fresh.text,
        replace(next(figures.key_figures(results, basis, fresh)), detail=basis.measure),
        trend,
        top,
    )
