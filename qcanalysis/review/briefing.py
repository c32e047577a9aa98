"""The review of a week or a month, on one screen and one slide."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date

import numpy as np
import pandas as pd

from qcanalysis.changes.counts import Counts
from qcanalysis.changes.inspections import Inspections
from qcanalysis.defects.models.recent import span_of
from qcanalysis.defects.results import DefectResults
from qcanalysis.defects.settings import DailySettings
from qcanalysis.drawing.axis import scoped
from qcanalysis.drawing.rate_plot import rate_plot
from qcanalysis.overview import charts
from qcanalysis.overview.agenda import name_line
from qcanalysis.overview.basis import Basis, basis_of, operation_of, varies
from qcanalysis.present import theme, words
from qcanalysis.present.section import Briefing, Chart, FindingList, KeyFigure, Section, Stamp, Table
from qcanalysis.present.tables import rate_format
from qcanalysis.review import wording
from qcanalysis.review.comparison import Totals, compare
from qcanalysis.review.history import gather_rows
from qcanalysis.review.movers import MOVERS, find_movers
from qcanalysis.review.part_mix import mark_mixes
from qcanalysis.review.spans import Length, lengths_offered, missing_days, usual_span
from qcanalysis.review.wording import Review

KEY = "review"
MOST_ROWS = 12  # of a column that is chosen unasked and names no product
FEWEST_EARLIER = 3  # spans, for their total to say more than the one before does
CHART_HEIGHT = 150
_PRODUCT = re.compile(r"produ[ckit]|prodott|mod[eè]l|part|^pn$|sku|item|arti[ck]|variant|family|品|型", re.IGNORECASE)


@dataclass(frozen=True)
class ReviewChoice:
    length: Length
    start: date
    heading: str | None  # the column that gets a row for each of its values


def usual_choice(results: DefectResults, length: Length | None = None) -> ReviewChoice | None:
    """None for a file without dates."""
    lengths = lengths_offered(results.trend.counts)
    if not lengths:
        return None
    length = length or lengths[0]
    return ReviewChoice(length, usual_span(results.inspections, length), _row_heading(results.inspections))


def _row_heading(inspections: Inspections) -> str | None:
    """The operation, else the product, else any column with few values."""
    columns = inspections.groupings
    few = [heading for heading, column in columns.items() if len(column.names) <= MOST_ROWS]
    headings = (each for each in (*filter(_PRODUCT.search, columns), *few) if varies(inspections, each))
    return operation_of(inspections) or next(headings, None)


def review_span(inspections: Inspections, length: Length, start: date) -> Review:
    """Against the last span before it that has data."""
    rows = gather_rows(inspections, length, start)
    comparison = mark_mixes(rows, compare(rows.history(), inspections.counts.sampling))
    is_partial = missing_days(inspections, length, start) > 0
    return Review(length, comparison, find_movers(rows, comparison), is_partial)


def review(results: DefectResults, stamp: Stamp, settings: DailySettings, choice: ReviewChoice) -> Briefing:
    basis = basis_of(results.inspections, settings)
    found = review_span(results.inspections, choice.length, choice.start)
    first, last = span_of(choice.start, choice.length)
    fixes = tuple(wording.fixes(results, stamp, settings, first, last))
    lead = Section(
        key=KEY,
        title=wording.title(found, results.trend.counts),
        verdict=wording.verdict(found, basis, results.trend, wording.still_open(results, basis, last)),
        figures=tuple(_figures(found, basis)),
        charts=(_chart(found, basis, stamp),) if found.has_earlier else (),
        tables=(_table(found, basis, choice.heading),) if choice.heading else (),
        notes=tuple(wording.notes(found, choice.heading, any_fix=bool(fixes))),
    )
    spells = [] if found.comparison.total.is_beyond_chance else wording.spells_over(results, basis, found)
    noted = spells + wording.events(results, settings, first, last)[len(spells) - wording.MOST_NOTES :]
    lists = (
        FindingList("Biggest movers", tuple(wording.movers(found, basis, name_line(results)))[:MOVERS]),
        FindingList("Fixes made", fixes),
        FindingList("Notes", tuple(noted)),
    )
    stamp = replace(stamp, scope=wording.span_name(choice.start, choice.length))
    return Briefing(lead, tuple(each for each in lists if each.findings), stamp)


def _this_span(found: Review) -> str:
    return f"this {found.length} so far" if found.is_partial else f"this {found.length}"


def _figures(found: Review, basis: Basis) -> Iterator[KeyFigure]:
    def figure(label: str, totals: Totals, value: str) -> KeyFigure:
        remark = "" if basis.target is None else "On target" if basis.meets(totals.rate) else "Off target"
        return KeyFigure(label[0].upper() + label[1:], value, basis.tally(totals.defective, totals.inspected), remark)

    history, total, (now, before) = found.comparison.history, found.comparison.total, wording.both_rates(found, basis)
    yield figure(_this_span(found), total.now, now)
    if found.has_earlier:
        yield figure(wording.earlier_span(found).removeprefix("in ").removeprefix("the "), total.before, before)
    earlier = len(history.starts) - 1
    if earlier >= FEWEST_EARLIER:
        days = history.span < earlier
        totals = Totals(int(history.inspected[days, 0].sum()), int(history.defective[days, 0].sum()))
        yield figure(f"The {words.how_many(earlier, found.length)} before", totals, basis.show(totals.rate))
    if basis.target is not None:
        yield basis.target_figure()


def _table(found: Review, basis: Basis, heading: str) -> Table:
    moves, now, before = found.comparison.of_column(heading), f"This {found.length}", "Before"
    columns: dict[str, list] = {
        "Units": [move.now.inspected for move in moves],
        now: [basis.value(move.now.rate) for move in moves],
    }
    if found.has_earlier:
        columns[before] = [basis.value(move.before.rate) for move in moves]
        columns["Change"] = [wording.CHANGES[move.judgement] if move.ran_in_both else "Not run then" for move in moves]
    if basis.target is not None:
        columns["Target"] = ["Met" if basis.meets(move.now.rate) else "Missed" for move in moves]
    rows = pd.DataFrame({"Name" if heading in columns else heading: [move.part.name for move in moves]} | columns)
    title = f"{basis.measure.capitalize()} by {heading}"
    return Table("review-rows", title, rows, dict.fromkeys({now, before} & set(columns), rate_format(basis.counted)))


def _chart(found: Review, basis: Basis, stamp: Stamp) -> Chart:
    length, total, counts = found.length, found.comparison.total, _by_span(found, basis)
    plot, rate = rate_plot(counts, total.now.rate, *charts.kept_on_axis(basis)), basis.show(total.now.rate)
    plot.add_points()
    colour = theme.TONE_COLOURS[wording.TONES[total.judgement]]
    figure = charts.finish(plot, basis, [charts.Mark(f"This {length} {rate}", total.now.rate, colour)])
    title = f"{basis.name.capitalize()} by {length}: {rate} {_this_span(found)}"
    return Chart(f"by-{length}", title, figure, scoped(stamp, counts), height=CHART_HEIGHT)


def _by_span(found: Review, basis: Basis) -> Counts:
    """The whole line's counts, whose slots number the weeks or months from 1970."""
    history = found.comparison.history
    starts = np.array(history.starts, "datetime64[D]")
    if found.length == "week":
        slots = (starts.astype(np.int64) + 3) // 7  # 1970 began on a Thursday, 3 days into its week
    else:
        slots = starts.astype("datetime64[M]").astype(np.int64)
    inspected, defective = (history.by_span(counts)[:, 0] for counts in (history.inspected, history.defective))
    return Counts(inspected, defective, slots, found.length, dated=True, counted=basis.counted)
