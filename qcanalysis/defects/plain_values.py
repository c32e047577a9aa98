"""The results as plain JSON values, for `to_dict()`."""

from datetime import date
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qcanalysis.changes.counts import Counts
from qcanalysis.changes.single_change import fit_single_change, objection
from qcanalysis.changes.trend import Change, Trend
from qcanalysis.defects import wording
from qcanalysis.defects.models.control import measure_sigma_z, set_limits
from qcanalysis.defects.models.recent import recent
from qcanalysis.defects.results import DefectResults
from qcanalysis.defects.situation import Situation
from qcanalysis.problems.problem import Problem


def defects_to_dict(results: DefectResults) -> dict[str, Any]:
    problems = [_problem(problem) for problem in results.problems]
    return situation_to_dict(results.situation, results.drawn) | {"problems": problems}


def situation_to_dict(situation: Situation, drawn: Counts) -> dict[str, Any]:
    """Positions number the periods of `drawn`."""
    trend, mix = situation.trend, situation.mix
    positions = drawn.holding(trend.counts) + 1
    return {
        "counts": drawn.counted,
        "periods": len(drawn),
        "period": drawn.period,
        "inspected": int(drawn.inspected.sum()),
        "defective": int(drawn.defective.sum()),
        "first": _iso_period(drawn, 0),
        "last": _iso_period(drawn, -1),
        "situation": situation.kind,
        "verdict": situation.verdict,
        "headline": wording.verdict(situation).text,
        "changes": [_change(trend.counts, change, positions) for change in trend.changes],
        "one_off": sorted(set(positions[list(trend.one_off)].tolist())),
        "mix": mix and {"column": mix.heading, "group": mix.name},
        "recent": recent(trend.counts).to_dict(),
        "control_chart": _control_chart(drawn),
        "single_change": None if objection(trend) else _single_change(trend, positions, len(drawn)),
    }


def _iso(day: date | None) -> str | None:
    return day.isoformat() if day else None


def _iso_period(counts: Counts, index: int) -> str | None:
    return _iso(counts.when(index).date() if counts.dated else None)


def _problem(problem: Problem) -> dict[str, Any]:
    return {
        "where": {heading: list(values) for heading, values in problem.where},
        "mode": problem.mode,
        "standing": bool(problem.standing),
        "open": bool(problem.open),
        "early": bool(problem.early),
        "since": _iso(problem.since),
        "until": _iso(problem.until),
        "rate": float(problem.rate),
        "usual": float(problem.usual),
        "extra": float(problem.extra),
    }


def _change(counts: Counts, change: Change, positions: NDArray[np.intp]) -> dict[str, Any]:
    return {
        "position": int(positions[change.index]),
        "earliest": int(positions[change.earliest]),
        "latest": int(positions[change.latest]),
        "date": _iso_period(counts, change.index),
        "gradual": change.gradual,
        "probability": change.probability,
        "before": change.before.to_dict(),
        "after": change.after.to_dict(),
    }


def _control_chart(counts: Counts) -> dict[str, Any]:
    centre = np.full(len(counts), counts.pooled)
    sigma_z = measure_sigma_z(counts, centre)
    return {
        "centre": counts.pooled,
        "sigma_z": sigma_z,
        "beyond_p": [index + 1 for index in set_limits(counts, centre).beyond],
        "beyond_laney": [index + 1 for index in set_limits(counts, centre, sigma_z).beyond],
    }


def _single_change(trend: Trend, positions: NDArray[np.intp], periods: int) -> dict[str, Any]:
    model = fit_single_change(trend)
    return {
        "probability": np.bincount(positions - 1, model.probability, periods).round(14).tolist(),
        "before": model.before.to_dict(),
        "after": model.after.to_dict(),
        "p_worse": model.p_worse,
    }
