"""The latest day and week against the usual and the target. The sums are plain, and the words come from the verdict."""

from collections.abc import Iterator
from datetime import timedelta

import numpy as np
import pandas as pd

from qcanalysis.changes.counts import Counts, add_up
from qcanalysis.changes.naming import stretch, unusual
from qcanalysis.defects.models.recent import Sums, recent
from qcanalysis.defects.results import DefectResults
from qcanalysis.defects.usual import against_usual, usual_stage
from qcanalysis.overview.basis import Basis, operation_of
from qcanalysis.overview.freshness import Freshness
from qcanalysis.present import words
from qcanalysis.present.section import KeyFigure, Table

_REMARKS = {"worse": "Worse than usual", "better": "Better than usual", "neutral": "Normal variation"}


def latest_spans(counts: Counts, fresh: Freshness) -> dict[str, range]:
    """The periods of the latest day and weeks, or else the last two periods, each under its label."""
    found, last = recent(counts), len(counts) - 1
    if not found.day:
        names = {last: f"Latest {counts.period}", last - 1: f"{counts.period.capitalize()} before"}
        return {f"{name}, {_period_name(counts, at)}": range(at, at + 1) for at, name in names.items() if at >= 0}
    spans = {f"Latest day, {found.day.last:%a} {words.day(found.day.last, year=False)}": found.day}
    if found.week and found.week.first < found.day.first:
        spans[f"{'This' if fresh.is_this_week else 'Latest'} week, {found.week.first:%a}–{found.week.last:%a}"] = (
            found.week
        )
    if found.previous_week:
        spans["Week before"] = found.previous_week
    return {label: _periods(counts, total) for label, total in spans.items()}


def _period_name(counts: Counts, index: int) -> str:
    return counts.name(index).replace(f"{counts.period} ", "no. ")


def _periods(counts: Counts, total: Sums) -> range:
    return range(counts.index_from(total.first), counts.index_from(total.last + timedelta(1)))


def key_figures(results: DefectResults, basis: Basis, fresh: Freshness) -> Iterator[KeyFigure]:
    trend, counts = results.trend, results.trend.counts
    is_judged = trend.verdict != "too_little_data"
    for label, periods in latest_spans(counts, fresh).items():
        within = counts.take(np.array(periods))
        tally = basis.tally(int(within.defective.sum()), int(within.inspected.sum()))
        tone = against_usual(results, periods) if is_judged else "neutral"
        remark = _REMARKS[tone] * is_judged
        if basis.target is not None:
            remark = ", ".join(filter(None, [remark, "on target" if basis.meets(within.pooled) else "off target"]))
        yield KeyFigure(label, basis.show(within.pooled), tally, remark[:1].upper() + remark[1:], tone)
    if is_judged:
        stage = usual_stage(results.situation)
        periods = range(stage.start, stage.stop)
        without = f", without {unusual(counts, odd, named=False)}" if (odd := trend.left_out(periods)) else ""
        value, detail = basis.show(stage.level.value), stretch(counts, periods) + without
        yield KeyFigure(f"Usual {basis.measure}", value, detail, "Per operation" * basis.per_operation)
    if basis.target is not None:
        yield basis.target_figure()


def operations_table(results: DefectResults, fresh: Freshness) -> Table | None:
    """The first-pass yield at each operation, the lowest overall first."""
    inspections, counts = results.inspections, results.trend.counts
    if not (heading := operation_of(inspections)):
        return None
    column, period = inspections.labels(inspections.data.attributes[heading]), inspections.periods_of(counts)
    inspected, defective = (
        add_up(period * len(column.names) + column.codes, values, len(counts) * len(column.names)).reshape(
            len(counts), -1
        )
        for values in (inspections.inspected, inspections.defective)
    )
    spans = {label.split(",")[0]: periods for label, periods in latest_spans(counts, fresh).items()}
    spans["All"] = range(len(counts))
    rows = pd.DataFrame(
        {
            label: 1 - pd.Series(defective[periods].sum(axis=0)) / inspected[periods].sum(axis=0)
            for label, periods in spans.items()
        }
    )
    rows.insert(0, "Operation", column.names)
    rows = rows.dropna(subset="All").sort_values("All", kind="stable")
    return Table("operation-yields", "First-pass yield at each operation", rows, dict.fromkeys(spans, "rate"))
