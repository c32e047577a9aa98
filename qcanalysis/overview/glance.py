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
from qcanalysis.present.section import Finding, KeyFigure, Tone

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
    if results is None:
        top = _first_text(standing_losses(None, analysis.retests, as_yield=False))
        return Glance("Standing losses only", "neutral", "A summary has no dates", None, (), top)
    basis, fresh = basis_of(results.inspections, settings), freshness(results.inspections, analysis.view, today)
    problems = agenda.open_problems(results, basis)
    state, tone = headline(results, problems, basis, fresh)
    findings = [each.finding for each in problems] or standing_losses(results, analysis.retests, basis.as_yield)
    return Glance(
        state=state,
        tone=tone,
        freshness=fresh.text,
        figure=replace(next(figures.key_figures(results, basis, fresh)), detail=basis.measure),
        trend=tuple(map(basis.value, results.trend.counts.rates[-TREND_PERIODS:].tolist())),
        top_problem=_first_text(findings),
    )


def _first_text(findings: list[Finding]) -> str:
    return findings[0].verdict.text if findings else ""
