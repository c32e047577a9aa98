"""The report as a PowerPoint deck: a finding per slide, its title and text editable, its chart a picture.

Pictures are drawn by the user's browser, so a deck takes two steps: `figures`, then `of_report` with their PNGs.
"""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

from qcanalysis.export import slide_parts as parts
from qcanalysis.present import frame, words
from qcanalysis.present.section import Chart, KeyFigure, Report, Section, Table, Verdict
from qcanalysis.present.tables import print_table

TABLE_ROWS = 8
MOST_CHARTS = 3
LEAST_CHART_HEIGHT = 200


@dataclass(frozen=True)
class Slide:
    title: str
    subject: str
    verdict: Verdict | None = None
    figures: tuple[KeyFigure, ...] = ()
    chart: Chart | None = None
    table: Table | None = None
    notes: tuple[str, ...] = ()

    @property
    def says(self) -> Verdict | None:
        """The verdict, less an opening sentence that is the title already."""
        if self.verdict is None:
            return None
        rest = replace(self.verdict, text=self.verdict.text.removeprefix(f"{self.title}.").strip())
        return rest if rest.text or rest.next_step else None

    @property
    def has_text(self) -> bool:
        return bool(self.says or self.figures)


def figures(report: Report) -> list[frame.Figure]:
    return [
        frame.picture(slide.chart, parts.picture_box(slide.has_text).shape, titled=False, least_height=380)
        for part in _plan(report)
        for slide in part
        if slide.chart
    ]


def of_report(report: Report, pictures: Sequence[bytes]) -> bytes:
    deck = parts.new_deck()
    source = report.stamp.describe()
    parts.add_cover(deck, "Quality report", [source, words.day(date.today())])
    if report.findings:
        parts.add_summary(deck, "What matters most", report.findings, source)
    waiting, (findings, details) = iter(pictures), _plan(report)
    for slide in findings + details:
        if details and slide is details[0]:
            parts.add_cover(deck, "Supporting detail", [source])
        _add(deck, slide, next(waiting) if slide.chart else b"", source)
    output = io.BytesIO()
    deck.save(output)
    return output.getvalue()


def _plan(report: Report) -> tuple[list[Slide], list[Slide]]:
    """A slide for each finding, and then those that only support one."""
    sections = [
        list(_slides(section, chapter.title))
        for chapter in report.chapters
        for section in chapter.sections
        if not section.technical
    ]
    return [slides[0] for slides in sections if slides], [slide for slides in sections for slide in slides[1:]]


def _slides(section: Section, chapter: str) -> Iterator[Slide]:
    """The first slide carries the verdict and key figures, with the main chart or else the main table."""
    subject, charts = f"{chapter}: {section.title}", section.charts
    table = next((table for table in section.tables if len(table.rows) and not table.listing), None)
    if not charts:
        if section.figures or table:  # a lone sentence that nothing was found is not worth a slide
            yield Slide(section.title, subject, section.verdict, section.figures, table=table, notes=section.notes)
        return
    yield Slide(charts[0].finding, subject, section.verdict, section.figures, charts[0], notes=section.notes)
    # A run of look-alike charts, one per line or mode, is better told by its table.
    if len(charts) <= MOST_CHARTS and all(chart.height >= LEAST_CHART_HEIGHT for chart in charts[1:]):
        yield from (Slide(chart.finding, subject, chart=chart) for chart in charts[1:])
    elif table:
        yield Slide(table.title, subject, table=table)


def _add(deck: Any, slide: Slide, picture: bytes, source: str) -> None:
    table = print_table(slide.table, TABLE_ROWS) if slide.table else None
    footer = [slide.subject] if slide.chart else [table.note.rstrip(".") if table else "", slide.subject, source]
    page = parts.add_slide(
        deck, slide.title, " · ".join(filter(None, footer)), slide.chart.reading if slide.chart else ""
    )
    if slide.has_text:
        box = parts.BESIDE_CHART if slide.chart else parts.ABOVE_TABLE if table else parts.BODY
        parts.add_text(page, box, slide.says, () if table else slide.figures)
    else:
        parts.drop_text(page)
    if slide.chart:
        parts.add_picture(page, picture, parts.picture_box(slide.has_text), slide.chart.finding)
    if table:
        parts.add_table(page, parts.BELOW_TEXT if slide.has_text else parts.BODY, table)
    if slide.notes:
        page.notes_slide.notes_text_frame.text = "\n".join(slide.notes)
