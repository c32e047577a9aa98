"""The sections that answer "can I trust this?". They describe the files as read, whatever the filters."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from qcanalysis.changes.counts import FEWEST_PERIODS, Counts
from qcanalysis.changes.inspections import gather_inspections
from qcanalysis.datasets import defect_data, retest_data
from qcanalysis.present import words
from qcanalysis.present.section import KeyFigure, Section, Table, Tone, Verdict
from qcanalysis.reading.ledger import LISTED, NOT_DATA, OVERLAP, TOTAL
from qcanalysis.reading.records import PASSED, AttemptLog, Records, RowCount

FEWEST_FAILURES = 20  # with fewer, only a gross change in the rate, or difference between modes, can show
_NO_LOSS = {TOTAL, NOT_DATA, OVERLAP}


def trust_card(records: Records) -> Section:
    data, rows = defect_data(records), records.rows
    counts = gather_inspections(data, None).count() if data else None
    figures = [
        KeyFigure("Rows read", words.count(rows.read), words.how_many(len(records.files), "file")),
        KeyFigure("Used", words.count(rows.used), words.rate(rows.used / rows.read)),
        KeyFigure("Set aside", words.count(rows.read - rows.used), "listed below" if rows.set_aside else ""),
        *([_span(counts), _gaps(counts)] if counts else []),
    ]
    reasons = "; ".join(f"{reason} ({words.count(count)})" for reason, count in rows.set_aside.items())
    notes = (*([f"Set aside: {reasons}."] if reasons else []), *records.remarks, *_passed_over(records))
    verdict = _verdict(rows, list(_shortfalls(records, counts)))
    return Section("trust", "Can I trust this?", verdict, tuple(figures), notes=notes)


def rows_set_aside(records: Records) -> Section:
    rows = pd.DataFrame(
        [(row.file, row.number, row.reason, row.cells) for row in records.set_aside],
        columns=["File", "Row", "Reason", "What it holds"],
    )
    cut_short = len(rows) < records.rows.read - records.rows.used
    notes = (f"The list has the first {words.count(LISTED)} rows for each reason.",) if cut_short else ()
    return Section(
        "set_aside", "", tables=(Table("rows_set_aside", "Rows set aside", rows, listing=True),), notes=notes
    )


def _verdict(rows: RowCount, shortfalls: list[str]) -> Verdict:
    lost = rows.set_aside.keys() - _NO_LOSS
    if lost:
        account = f"{words.count(rows.used)} of {words.how_many(rows.read, 'row')} could be used."
    else:
        account = "Every row of data was used."
    enough = " ".join(shortfalls) or "There is enough data to analyse."
    step = "Look at the rows set aside, and check" if lost else "Check"
    tone: Tone = "unsure" if lost or shortfalls else "better"
    return Verdict(f"{account} {enough}", tone, f"{step} that each column below is read as you mean it.")


def _shortfalls(records: Records, counts: Counts | None) -> Iterator[str]:
    if counts and len(counts) < FEWEST_PERIODS:
        yield f"Finding a change takes at least {counts.length(FEWEST_PERIODS)}, and the data cover {len(counts)}."
    elif counts and counts.defective.sum() < FEWEST_FAILURES:
        yield f"With {words.found(counts.defective.sum(), counts.counted)}, only a large change would show."
    if not (data := retest_data(records)):
        return
    if isinstance(data, AttemptLog):
        retests = len(data.mode.codes) - (len(data.starts) - 1)
        failed = int(np.count_nonzero(data.mode.codes[data.starts[:-1]] != PASSED))
    else:
        retests = int(data.count[data.attempt > 1].sum())
        failed = int(data.count[(data.attempt == 1) & (data.mode.codes != PASSED)].sum())
    if not retests:
        yield "No unit was tested twice, so there are no retests to judge."
    elif failed < FEWEST_FAILURES:
        yield f"Only {words.how_many(failed, 'unit')} failed a first test, too few to judge most failure modes."


def _passed_over(records: Records) -> Iterator[str]:
    if records.daily and records.log:
        yield "The defect rate comes from the daily counts, not from the log."
    if records.summary and retest_data(records) is not records.summary:
        yield "The retest pages use the log, which tells more, and not the summary."


def _span(counts: Counts) -> KeyFigure:
    dates = words.day_range(counts.when(0), counts.last_day) if counts.dated else "no dates in the file"
    return KeyFigure("With data", counts.length(len(counts)), dates)


def _gaps(counts: Counts) -> KeyFigure:
    steps = np.diff(counts.slots) - 1
    if not steps.any():
        return KeyFigure("Gaps", "None")
    missing = np.setdiff1d(np.arange(counts.slots[0], counts.slots[-1]), counts.slots)
    if counts.period == "day" and not np.is_busday(missing.astype("datetime64[D]")).any():
        return KeyFigure("Gaps", counts.length(len(missing)), "all at weekends")
    longest = f"longest {counts.length(steps.max())}, after {counts.name(int(steps.argmax()))}"
    return KeyFigure("Gaps", counts.length(len(missing)), longest)
