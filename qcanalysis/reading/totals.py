"""What a reading of a file adds up to, in words."""

from dataclasses import dataclass

import numpy as np

from qcanalysis.reading.records import PASSED, AttemptLog, AttemptSummary, DailyCounts, Timeline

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


def describe_totals(data: Dataset) -> str:
    """As in "159 defective of 10,349 (1.5%)" or "40 units, 8 failed first time"."""
    totals = add_up(data)
    if isinstance(data, DailyCounts):
        share = totals.failed / totals.units
        if data.counted == "defects":
            return f"{_counted(totals.failed, 'defect')} in {_counted(totals.units, 'unit')} ({share:.3g} per unit)"
        rate = f"{share:.1%}" if share >= 0.001 or not share else f"{share * 1e6:,.0f} ppm"
        return f"{totals.failed:,} defective of {totals.units:,} ({rate})"
    if isinstance(data, AttemptSummary) and totals.units == totals.failed:
        return f"{_counted(totals.failed, 'unit')} failed first time"
    if isinstance(data, AttemptLog) and data.serials is None:
        return f"{_counted(totals.units, 'unit')}, {totals.failed:,} failed"
    by_operation = isinstance(data, AttemptLog) and data.operation and len(data.attributes[data.operation].names) > 1
    each = " (once for each operation)" if by_operation else ""
    return f"{_counted(totals.units, 'unit')}{each}, {totals.failed:,} failed first time"


def describe_reading(row: str, data: Dataset) -> str:
    """`row` completes "Each row is ..."."""
    dated = not isinstance(data, AttemptSummary) and data.time.kind == "dates"
    span = "" if isinstance(data, AttemptSummary) or not dated else f", {_span(data.time)}"
    return f"Each row is {row}: {describe_totals(data)}{span}"


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _span(time: Timeline) -> str:
    first, last = (np.datetime64(int(tick), "ms").item().date() for tick in (time.ticks.min(), time.ticks.max()))
    if first.year != last.year:
        return f"{first.day} {first:%b %Y} – {last.day} {last:%b %Y}"
    if first.month != last.month:
        return f"{first.day} {first:%b} – {last.day} {last:%b}"
    return f"{first.day}–" * (first != last) + f"{last.day} {last:%b}"
