"""The review of a week or a month, on one screen and one slide."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date

import numpy as np
import pandas as pd

from qcanalysis.changes.counts import Counts
from qcanalysis.defects.models.recent import span_of
from qcanalysis.defects.results import DefectResults
from qcanalysis.defects.settings import DailySettings
from qcanalysis.drawing.axis import scoped
from qcanalysis.drawing.rate_plot import rate_plot
from qcanalysis.overview import charts
from qcanalysis.overview.basis import Basis, basis_of
from qcanalysis.present import theme, words
from qcanalysis.present.section import Briefing, Chart, FindingList, KeyFigure, Section, Stamp, Table
from qcanalysis.present.tables import rate_format
from qcanalysis.review import wording
from qcanalysis.review.comparison import Comparison, Tally, compare, lengths_offered, row_heading, usual_span
from qcanalysis.review.history import Length

KEY = "review"


@dataclass(frozen=True)
class ReviewChoice:
    length: Length
    start: date
    heading: str | None  # the column that gets a row for each of its values


def usual_choice(results: DefectResults, length: Length | None = None) -> ReviewChoice | None:
    """None for a file without dates."""
    if not (lengths := lengths_offered(results.trend.counts)):
        return None
    length = length or lengths[0]
    return ReviewChoice(length, usual_span(results.inspections, length), row_heading(results.inspections))


def review(results: DefectResults, stamp: Stamp, settings: DailySettings, choice: ReviewChoice) -> Briefing:
    basis, comparison = (
        basis_of(results.inspections, settings),
        compare(results.inspections, choice.length, choice.start),
    )
    first, last = span_of(choice.start, choice.length)
    fixes = tuple(wording.fixes(results, stamp, settings, first, last))
    lead = Section(
        KEY,
        wording.title(comparison, results.trend.counts),
        wording.verdict(comparison, basis, choice.heading, wording.still_open(results, last)),
        tuple(_figures(comparison, basis)),
        (_chart(comparison, basis, stamp),) if len(comparison.history.starts) > 1 else (),
        (_table(comparison, basis, choice.heading),) if choice.heading else (),
        tuple(wording.notes(comparison, any_fix=bool(fixes))),
    )
    lists = (
        FindingList("Biggest movers", tuple(wording.mover(move, basis) for move in comparison.movers())),
        FindingList("Fixes made", fixes),
        FindingList("Notes", tuple(wording.events(results, settings, first, last))),
    )
    stamp = replace(stamp, scope=wording.span_name(choice.start, choice.length))
    return Briefing(lead, tuple(each for each in lists if each.findings), stamp)


def _figures(comparison: Comparison, basis: Basis) -> Iterator[KeyFigure]:
    def figure(label: str, tally: Tally, value: str) -> KeyFigure:
        remark = "" if basis.target is None else "On target" if basis.meets(tally.rate) else "Off target"
        return KeyFigure(label, value, basis.tally(tally.defective, tally.inspected), remark)

    history, length, total = comparison.history, comparison.length, comparison.total
    now, before = wording.both_rates(comparison, basis)
    yield figure(f"This {length}" + " so far" * bool(comparison.covered), total.now, now)
    if total.before.inspected:
        label = wording.before(comparison).removeprefix("in ").removeprefix("the ")
        yield figure(label[0].upper() + label[1:], total.before, before)
    if (earlier := len(history.starts) - 1) > 2:
        inspected, defective = (int(history.by_span(n)[:-1, 0].sum()) for n in (history.inspected, history.defective))
        yield figure(
            f"The {words.counted(earlier, length)} before",
            Tally(inspected, defective),
            basis.show(defective / inspected),
        )
    if basis.target is not None:
        yield basis.target_figure()


def _table(comparison: Comparison, basis: Basis, heading: str) -> Table:
    moves, length = comparison.of_column(heading), comparison.length
    now, before = f"This {length}", "Before"
    rows = pd.DataFrame(
        {
            "Name": [move.part.name for move in moves],
            "Units": [move.now.inspected for move in moves],
            now: [basis.value(move.now.rate) for move in moves],
            before: [basis.value(move.before.rate) for move in moves],
            "Change": [
                wording.CHANGES[move.judgement] if move.before.inspected else "Not run before" for move in moves
            ],
        }
    )
    if basis.target is not None:
        rows["Target"] = ["Met" if basis.meets(move.now.rate) else "Missed" for move in moves]
    rows = rows if heading in rows else rows.rename(columns={"Name": heading})
    title = f"{basis.measure.capitalize()} by {heading}"
    return Table("review-rows", title, rows, dict.fromkeys([now, before], rate_format(basis.counted)))


def _chart(comparison: Comparison, basis: Basis, stamp: Stamp) -> Chart:
    history, length, total = comparison.history, comparison.length, comparison.total
    starts = np.array(history.starts, "datetime64[D]")
    slots = (starts.astype(np.int64) + 3) // 7 if length == "week" else starts.astype("datetime64[M]").astype(np.int64)
    inspected, defective = (history.by_span(n)[:, 0] for n in (history.inspected, history.defective))
    counts = Counts(inspected, defective, slots, length, dated=True, counted=basis.counted)
    plot = rate_plot(counts, total.now.rate, *charts.kept_on_axis(basis))
    plot.add_points()
    colour = theme.TONE_COLOURS[wording.TONES[total.judgement]]
    figure = charts.finish(plot, basis, [(f"This {length} {basis.show(total.now.rate)}", total.now.rate, colour)])
    title = f"{basis.name.capitalize()} by {length}: {basis.show(total.now.rate)} this {length}"
    title += " so far" * bool(comparison.covered)
    return Chart(f"by-{length}", title, figure, scoped(stamp, counts), height=150)
