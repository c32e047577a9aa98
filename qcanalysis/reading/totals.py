"""What a reading of a file adds up to, in words."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from qcanalysis.reading.records import PASSED, AttemptLog, AttemptSummary, DailyCounts, Timeline
from qcanalysis.reading.roles.plan import OUTCOMES, Plan
from qcanalysis.reading.stages import find_stages
from qcanalysis.reading.vocabulary import VALUES, heading_words, meanings

Dataset = DailyCounts | AttemptLog | AttemptSummary


@dataclass(frozen=True)
class Totals:
    units: int
    failed: int
    tests: int


def add_up(data: Dataset) -> Totals:
    if isinstance(data, DailyCounts):
        return Totals(int(data.inspected.sum()), int(data.defective.sum()), int(data.inspected.sum()))
    if isinstance(data, AttemptLog):
        failed = np.count_nonzero(data.mode.codes[data.starts[:-1]] != PASSED)
        return Totals(len(data.starts) - 1, int(failed), len(data.mode.codes))
    first = data.count * (data.attempt == 1)
    return Totals(int(first.sum()), int(first[data.mode.codes != PASSED].sum()), int(data.count.sum()))


def describe_counts(inspected: float, defective: float) -> str:
    share = defective / inspected
    rate = f"{share:.1%}" if share >= 0.001 or not share else f"{share * 1e6:,.0f} ppm"
    return f"{defective:,.0f} defective of {inspected:,.0f} ({rate})"


def describe_totals(data: Dataset) -> str:
    """As in "159 defective of 10,349 (1.5%)" or "40 units, 8 failed first time"."""
    totals = add_up(data)
    if isinstance(data, DailyCounts):
        if data.counted == "units":
            return describe_counts(totals.units, totals.failed)
        share = totals.failed / totals.units
        return f"{_counted(totals.failed, 'defect')} in {_counted(totals.units, 'unit')} ({share:.3g} per unit)"
    if isinstance(data, AttemptSummary) and totals.units == totals.failed:
        return f"{_counted(totals.failed, 'unit')} failed first time"
    if isinstance(data, AttemptLog) and data.serials is None:
        return f"{_counted(totals.units, 'unit')}, {totals.failed:,} failed"
    by_operation = isinstance(data, AttemptLog) and data.operation and len(data.attributes[data.operation].names) > 1
    each = " (once for each operation)" if by_operation else ""
    return f"{_counted(totals.units, 'unit')}{each}, {totals.failed:,} failed first time"


def describe_reading(plans: Sequence[Plan], data: Dataset) -> str:
    """As in "Each row is one measurement: 40 units, 8 failed first time, 2–11 Mar"."""
    rows = f"Each row is {' or '.join(dict.fromkeys(map(_name_row, plans)))}"
    if any(plan.row == "output" for plan in plans):
        rows = "One table lists the defects, and another the units made"
    rows += "".join(dict.fromkeys(map(_explain_output, plans)))
    if isinstance(data, DailyCounts) and (stage := find_stages(data)):
        rows += f', and a unit is counted at each "{stage}" that it passes'
    span = f", {_span(data.time)}" if not isinstance(data, AttemptSummary) and data.time.kind == "dates" else ""
    return f"{rows}: {describe_totals(data)}{span}"


def _explain_output(plan: Plan) -> str:
    """Such a heading can mean either."""
    if "produced" in meanings(plan.roles.get("good", "")) and "good" not in meanings(plan.roles["good"]):
        return f', and "{plan.roles["good"]}" counts only the good units'
    if VALUES["output"] & {*heading_words(plan.roles.get("inspected", ""))}:
        return f', and "{plan.roles["inspected"]}" includes the defective'
    return ""


def _name_row(plan: Plan) -> str:
    if plan.row != "defect":
        return {"summary": "a count of results"}.get(plan.row, f"one {plan.row}")
    if not {*OUTCOMES} & {*plan.roles}:
        return "one defect found"
    by_type = "defect_type" in plan.roles and not {"good", "result"} & {*plan.roles}
    return "a count of one type of defect" if by_type else "a count of good or defective units"


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _span(time: Timeline) -> str:
    first, last = (np.datetime64(int(tick), "ms").item().date() for tick in (time.ticks.min(), time.ticks.max()))
    if first.year != last.year:
        return f"{first.day} {first:%b %Y} – {last.day} {last:%b %Y}"
    if first.month != last.month:
        return f"{first.day} {first:%b} – {last.day} {last:%b}"
    return f"{last.day} {last:%b}" if first == last else f"{first.day}–{last.day} {last:%b}"
