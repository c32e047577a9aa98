"""The latest day and week against the usual and the target. The sums are plain, and the words come from the verdict."""

from collections.abc import Iterator
from datetime import timedelta

import numpy as np
import pandas as pd

from qcanalysis.changes.counts import Counts, add_up
from qcanalysis.changes.inspections import Inspections
from qcanalysis.changes.naming import stretch, unusual
from qcanalysis.defects.models.recent import Sums, recent
from qcanalysis.defects.results import DefectResults
from qcanalysis.defects.usual import against_usual, usual_stage
from qcanalysis.overview.basis import Basis, operation_of
from qcanalysis.overview.freshness import Freshness
from qcanalysis.present import words
from qcanalysis.present.section import KeyFigure, Table, Tone
from qcanalysis.problems.naming import name_slice

_REMARKS = {"worse": "Worse than usual", "better": "Better than usual", "neutral": "Normal variation"}


def latest_spans(counts: Counts, fresh: Freshness) -> dict[str, range]:
    """The periods of the latest day and weeks, or else the last two periods, each under its label."""
    found, last = recent(counts), len(counts) - 1
    if not found.day:
        names = {last: f"Latest {counts.period}", last - 1: f"{counts.period.capitalize()} before"}
        return {f"{name}, {_period_name(counts, at)}": range(at, at + 1) for at, name in names.items() if at >= 0}
    spans = {f"Latest day, {found.day.last:%a} {words.day(found.day.last, year=False)}": found.day}
    if found.week and found.week.first < found.day.first:
        week = "This week" if fresh.is_this_week else "Latest week"
        spans[f"{week}, {found.week.first:%a}–{found.week.last:%a}"] = found.week
    if found.previous_week:
        spans["Week before"] = found.previous_week
    return {label: _periods(counts, total) for label, total in spans.items()}


def _period_name(counts: Counts, index: int) -> str:
    return counts.name(index).replace(f"{counts.period} ", "no. ")


def _periods(counts: Counts, total: Sums) -> range:
    return range(counts.index_from(total.first), counts.index_from(total.last + timedelta(1)))


def key_figures(results: DefectResults, basis: Basis, fresh: Freshness) -> Iterator[KeyFigure]:
    for label, periods in latest_spans(results.trend.counts, fresh).items():
        yield _span_figure(results, basis, label, periods)
    if results.trend.verdict != "too_little_data":
        yield _usual_figure(results, basis)
    if basis.target is not None:
        yield basis.target_figure()


def _span_figure(results: DefectResults, basis: Basis, label: str, periods: range) -> KeyFigure:
    within, remarks = results.trend.counts.take(np.array(periods)), []
    tone: Tone = "neutral"
    if results.trend.verdict != "too_little_data":
        tone = against_usual(results, periods)
        remarks.append(_REMARKS[tone])
    if basis.target is not None:
        remarks.append("on target" if basis.meets(within.pooled) else "off target")
    tally = basis.tally(int(within.defective.sum()), int(within.inspected.sum()))
    if list(periods) == [len(results.trend.counts) - 1] and (part := _only_part_in(results.inspections)):
        tally += f", {part} only"
    return KeyFigure(label, basis.show(within.pooled), tally, ", ".join(remarks).capitalize(), tone)


def _only_part_in(inspections: Inspections) -> str:
    """Such as "shift Night", where the latest period has one value of a column and periods as a rule have several."""
    for breakdown in inspections.breakdowns:
        ran = breakdown.inspected > 0
        if len(ran) > 1 and ran[-1].sum() == 1 and np.mean(ran[:-1].sum(axis=1) > 1) > 0.5:
            return name_slice(((breakdown.heading, (breakdown.names[ran[-1].argmax()],)),))
    return ""


def _usual_figure(results: DefectResults, basis: Basis) -> KeyFigure:
    counts, stage = results.trend.counts, usual_stage(results.situation)
    detail, left_out = stretch(counts, stage.periods), results.trend.left_out(stage.periods)
    if left_out:
        detail += f", without {unusual(counts, left_out, named=False)}"
    remark = "Per operation" if basis.per_operation else ""
    return KeyFigure(f"Usual {basis.measure}", basis.show(stage.level.value), detail, remark)


def operations_table(results: DefectResults, fresh: Freshness) -> Table | None:
    """The first-pass yield at each operation, the lowest overall first."""
    inspections, counts = results.inspections, results.trend.counts
    heading = operation_of(inspections)
    if not heading:
        return None
    column = inspections.labels(inspections.data.attributes[heading])
    cells, shape = inspections.periods_of(counts) * len(column.names) + column.codes, (len(counts), len(column.names))
    inspected, defective = (
        pd.DataFrame(add_up(cells, values, shape[0] * shape[1]).reshape(shape))
        for values in (inspections.inspected, inspections.defective)
    )
    spans = {label.split(",")[0]: periods for label, periods in latest_spans(counts, fresh).items()}
    spans["All"] = range(len(counts))
    yields = {
        label: 1 - defective.iloc[periods].sum() / inspected.iloc[periods].sum() for label, periods in spans.items()
    }
    rows = pd.DataFrame({"Operation": column.names, **yields}).dropna(subset="All").sort_values("All", kind="stable")
    return Table("operation-yields", "First-pass yield at each operation", rows, dict.fromkeys(spans, "rate"))
