"""The analysis of a defect rate, as the pages and `to_dict` see it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from qcanalysis.changes.counts import Counts
from qcanalysis.changes.inspections import Inspections
from qcanalysis.changes.single_change import fit_single_change, objection
from qcanalysis.changes.trend import Change, Trend, find_trend
from qcanalysis.defects.headline import finding, headline
from qcanalysis.defects.models.control import measure_sigma_z, set_limits
from qcanalysis.defects.models.hidden import HiddenRise, find_hidden_rise
from qcanalysis.defects.models.origin import Origin, find_origin
from qcanalysis.problems.problem import Problem
from qcanalysis.problems.search import find_problems


@dataclass(frozen=True, eq=False)
class DefectResults:
    inspections: Inspections
    trend: Trend
    origin: Origin | None
    hidden: HiddenRise | None
    problems: tuple[Problem, ...]
    natural: "DefectResults | None" = None  # by the file's own period, where the user chose another

    @property
    def telling_column(self) -> str | None:
        """The heading to break the results down by, unless the user chooses another."""
        found = self.clearest.hidden or self.clearest.origin
        return found.heading if found else None

    @property
    def clearest(self) -> "DefectResults":
        """What the verdict comes from, so that choosing a period cannot make a finding vanish."""
        return self.natural if self.natural and self.natural.news > self.news else self

    @property
    def finest(self) -> "DefectResults":
        """What a fix and the cost are judged on, since a fix or the end of the data can fall within a week."""
        return self.natural if self.natural and self.natural.news >= self.news else self

    @property
    def news(self) -> tuple[int, bool, bool]:
        return len(self.trend.changes), self.hidden is not None, self.trend.jump is not None

    @property
    def headline(self) -> str:
        clearest = self.clearest
        text = headline(clearest.trend, clearest.origin, clearest.hidden)
        if clearest is self:
            return text
        return f"{text} That is by {clearest.trend.counts.period}; by {self.trend.counts.period} it is less clear."

    @property
    def finding(self) -> str:
        clearest = self.clearest
        text = finding(clearest.trend, clearest.origin, clearest.hidden)
        if clearest is self:
            return text
        blur = f"{self.trend.counts.period}s drawn here blur this"
        return f"By {clearest.trend.counts.period}, {text[0].lower()}{text[1:]}; the {blur}"


def measure_defects(inspections: Inspections) -> DefectResults:
    trend = find_trend(inspections.count())
    origin = find_origin(inspections, trend)
    return DefectResults(
        inspections, trend, origin, find_hidden_rise(inspections, trend, origin), find_problems(inspections, trend)
    )


def defects_to_dict(results: DefectResults) -> dict[str, Any]:
    origin, hidden = results.origin, results.hidden
    return trend_to_dict(results.trend) | {
        "headline": results.headline,
        "origin": origin and {"kind": origin.kind, "column": origin.heading, "group": origin.name},
        "hidden_rise": hidden and {"column": hidden.heading, "group": hidden.name},
    }


def trend_to_dict(trend: Trend) -> dict[str, Any]:
    counts = trend.counts
    return {
        "periods": len(counts),
        "period": counts.period,
        "inspected": int(counts.inspected.sum()),
        "defective": int(counts.defective.sum()),
        "first": _iso_date(counts, 0),
        "last": _iso_date(counts, -1),
        "verdict": trend.verdict,
        "headline": headline(trend),
        "changes": [_change_to_dict(counts, change) for change in trend.changes],
        "one_off": _positions(trend.one_off),
        "origin": None,
        "hidden_rise": None,
        "control_chart": _control_chart(counts),
        "single_change": None if objection(trend) else _single_change(trend),
    }


def _iso_date(counts: Counts, index: int) -> str | None:
    return counts.when(index).date().isoformat() if counts.dated else None


def _positions(indices: tuple[int, ...]) -> list[int]:
    return [index + 1 for index in indices]


def _change_to_dict(counts: Counts, change: Change) -> dict[str, Any]:
    return {
        "position": change.index + 1,
        "earliest": change.earliest + 1,
        "latest": change.latest + 1,
        "date": _iso_date(counts, change.index),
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
        "beyond_p": _positions(set_limits(counts, centre).beyond),
        "beyond_laney": _positions(set_limits(counts, centre, sigma_z).beyond),
    }


def _single_change(trend: Trend) -> dict[str, Any]:
    model = fit_single_change(trend)
    return {
        "probability": model.probability.round(14).tolist(),
        "before": model.before.to_dict(),
        "after": model.after.to_dict(),
        "p_worse": model.p_worse,
    }
