"""How many faulty units could have been retested until they passed, and which units those are."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from qcanalysis.present import theme, words
from qcanalysis.present.section import Chart, KeyFigure, Section, Stamp, Table, Verdict
from qcanalysis.reading.records import PASSED
from qcanalysis.retest import wording
from qcanalysis.retest.charts.outcomes import bars
from qcanalysis.retest.models import escapes
from qcanalysis.retest.models.histories import Histories
from qcanalysis.retest.models.lists import MARGIN, describe_passes
from qcanalysis.retest.results import RetestResults
from qcanalysis.retest.sections.units import list_formats
from qcanalysis.retest.wording import percent

TITLE = "Escapes"
FAILURES = ("Failed once", "Failed twice", "Failed 3 times or more")
NARROW = 0.05  # a pass this near its limit, as a share of the tolerance, is pointed out
BANDS = {"Within 5%": NARROW, "5% to 10%": 0.1, "10% to 25%": 0.25, "Further in": np.inf}
MOST_FIRST_PASSES = 200_000  # evenly spread ones, which give their share to a tenth of a point

Rows = dict[str, NDArray[np.int64]]  # by mode, the units that passed untouched: a count for each of FAILURES

_UNTOUCHED = "failed and then passed with no known repair"
_BOUND = (
    "A log cannot tell a false failure from a faulty unit that passed by luck, so this is an upper bound and no "
    "estimate. It does not cover faults that the test never finds."
)
_ON_MARGINS = (
    "A margin is the distance to the nearer limit, as a share of the tolerance, or of the limit if there is only one."
)


def escape_sections(results: RetestResults, stamp: Stamp) -> tuple[Section, ...]:
    histories, stamp = results.histories, wording.scoped(results, stamp)
    rows = {mode.name: _lumped(mode.passes_by_failures) for mode in results.modes if mode.outcomes.passed_untouched}
    if not histories:
        return (_of_summary(results, rows, stamp),)
    later = escapes.after_later_failure(histories)
    if len(later.history):
        rows["(failed after a first pass)"] = _lumped(np.bincount(later.failures)[1:])
    section = _bound(results, _added_up(rows), 0, rows, stamp)
    return (_with_serials(section, histories, later, stamp) if rows else section,)


def _of_summary(results: RetestResults, rows: Rows, stamp: Stamp) -> Section:
    """The totals give the bound, since under each code a unit that changes code or leaves looks like a pass."""
    totals, unclear = _added_up(rows), results.outcomes.unclear
    if results.yields:
        totals, unclear = _lumped(results.yields.passes_by_failures), results.yields.outcomes.unclear
    section = _bound(results, totals, unclear, rows if (totals == _added_up(rows)).all() else {}, stamp)
    assert section.verdict
    prompt = "A log of single tests would give their serials." if totals.any() or unclear else ""
    return replace(section, verdict=replace(section.verdict, next_step="", prompt=prompt))


def _bound(results: RetestResults, totals: NDArray[np.int64], unclear: int, rows: Rows, stamp: Stamp) -> Section:
    """`totals` are the untouched passes, as in FAILURES. The `unclear` units may have passed that way too."""
    verdict = _verdict(totals, unclear)
    if not totals.any():
        return Section("escapes", TITLE, verdict)
    figures = (
        KeyFigure("Retested until they passed", f"{totals.sum():,}", _of_all_passes(results, totals.sum())),
        KeyFigure("Failed more than once", f"{totals[1:].sum():,}"),
    )
    tables = (_table(rows),) if rows else ()
    return Section("escapes", TITLE, verdict, figures, (_failures_chart(totals, stamp),), tables, (_BOUND,))


def _with_serials(section: Section, histories: Histories, later: escapes.UntouchedPasses, stamp: Stamp) -> Section:
    """Adds their list and, where the log has readings, how narrowly they passed."""
    first = escapes.after_first_failure(histories)
    serials = describe_passes(histories.log, [first, later])
    table = Table(
        "possible-escapes", "Possible escapes, most doubtful first", serials, list_formats(serials), listing=True
    )
    if MARGIN not in serials:
        return replace(section, tables=(*section.tables, table))
    margins = serials[MARGIN].dropna().to_numpy() / 100
    narrow, measured = f"{(margins <= NARROW).sum():,}", f"of {len(margins):,} that failed on a reading"
    return replace(
        section,
        figures=(*section.figures, KeyFigure(f"Passed within {NARROW:.0%} of the limit", narrow, measured)),
        charts=(*section.charts, _margins_chart(margins, _first_pass_margins(histories, first), stamp)),
        tables=(*section.tables, table),
        notes=(*section.notes, _ON_MARGINS),
    )


def _verdict(totals: NDArray[np.int64], unclear: int) -> Verdict:
    passed, repeatedly = int(totals.sum()), int(totals[1:].sum())
    if not passed + unclear:
        return Verdict("No unit is known to have failed and then passed untouched.")
    reason = f"that many {_UNTOUCHED}"
    if unclear:
        reason = f"{passed:,} {_UNTOUCHED}, and the counts do not show what became of {unclear:,} more"
    text = (
        f"At most {words.how_many(passed + unclear, 'faulty unit')} could have been retested until passing: {reason}."
    )
    step = f"To audit them, start with the {repeatedly:,} that failed more than once." if repeatedly else ""
    return Verdict(text, next_step=step)


def _of_all_passes(results: RetestResults, count: int) -> str:
    yields = results.yields
    return f"{words.rate(count / yields.ever_passed)} of the {yields.ever_passed:,} that passed" if yields else ""


def _added_up(rows: Rows) -> NDArray[np.int64]:
    return sum(rows.values(), np.zeros(len(FAILURES), np.int64))


def _lumped(by_failures: NDArray[np.int64]) -> NDArray[np.int64]:
    """From counts after one failure, two and so on, to a count for each of FAILURES."""
    kinds = np.minimum(np.arange(len(by_failures)), len(FAILURES) - 1)
    return np.bincount(kinds, by_failures, len(FAILURES)).astype(np.int64)


def _table(rows: Rows) -> Table:
    table = pd.DataFrame(list(rows.values()), columns=FAILURES)
    table = table.loc[:, table.any()].assign(**{"In all": table.sum(axis=1)})
    table.insert(0, "Mode", list(rows))
    return Table("escapes-by-mode", "Passed untouched, by mode", table.sort_values("In all", ascending=False))


def _failures_chart(totals: NDArray[np.int64], stamp: Stamp) -> Chart:
    rows = [(name, n, f"<b>{n:,}</b>", theme.NEUTRAL) for name, n in zip(FAILURES, totals.tolist(), strict=True)]
    figure, height = bars(rows[: np.flatnonzero(totals)[-1] + 1])
    finding = f"{words.how_many(totals.sum(), 'unit')} {_UNTOUCHED}"
    return Chart("possible-escapes", finding, figure, stamp, "By the failures before the pass", height, half=True)


def _first_pass_margins(histories: Histories, passes: escapes.UntouchedPasses) -> NDArray[np.float64]:
    """Of the units that passed first time, against the same limits as most of these passes."""
    log, rows = histories.log, histories.first_rows
    assert log.measurements
    measured = passes.pass_row[~np.isnan(escapes.pass_margins(log.measurements, passes.pass_row))]
    if not len(measured):
        return np.zeros(0)
    rows = rows[:: len(rows) // MOST_FIRST_PASSES + 1]
    by_limits = measured[np.lexsort([log.measurements.high[measured], log.measurements.low[measured]])]
    typical = by_limits[[len(by_limits) // 2]]
    alike = (log.mode.codes[rows] == PASSED) & escapes.same_limits(log.measurements, rows, typical)
    margins = escapes.margins(log.measurements, rows[alike])
    return margins[margins >= 0]


def _margins_chart(margins: NDArray[np.float64], usual: NDArray[np.float64], stamp: Stamp) -> Chart:
    counts = np.bincount(np.searchsorted(list(BANDS.values()), margins), minlength=len(BANDS)).tolist()
    rows = [
        (name, count, f"<b>{count:,}</b>", theme.WORSE if edge <= NARROW else theme.MUTED)
        for (name, edge), count in zip(BANDS.items(), counts, strict=True)
    ]
    figure, height = bars(rows)
    finding = (
        f"{percent(counts[0] / len(margins))} of those that failed on a reading passed within {NARROW:.0%} of the limit"
    )
    reading = f"Against {percent((usual <= NARROW).mean())} of the units that passed first time" if len(usual) else ""
    return Chart("pass-margins", finding, figure, stamp, reading, height, half=True)
