"""The report as a PowerPoint deck: a finding per slide, its title and text editable, its chart a picture.

Pictures are drawn by the user's browser, so a deck takes two steps: `figures`, then `of_report` with their PNGs.
"""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from qcanalysis.export import slide_parts as parts
from qcanalysis.present import frame, words
from qcanalysis.present.section import Chart, KeyFigure, Report, Section, Table, Verdict
from qcanalysis.present.tables import print_table

TABLE_ROWS = 10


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
    def has_text(self) -> bool:
        return bool(self.verdict or self.figures)


def figures(report: Report) -> list[frame.Figure]:
    return [
        frame.picture(slide.chart, parts.picture_box(slide.has_text).shape, titled=False, least_height=380)
        for slide in _plan(report)
        if slide.chart
    ]


def of_report(report: Report, pictures: Sequence[bytes]) -> bytes:
    deck = parts.new_deck()
    source = frame.describe(report.stamp)
    parts.add_cover(deck, "Quality report", [source, words.day(date.today())])
    if report.findings:
        parts.add_summary(deck, "What matters most", report.findings, source)
    waiting = iter(pictures)
    for slide in _plan(report):
        _add(deck, slide, next(waiting) if slide.chart else b"", source)
    output = io.BytesIO()
    deck.save(output)
    return output.getvalue()


def _plan(report: Report) -> Iterator[Slide]:
    for chapter in report.chapters:
        for section in chapter.sections:
            if not section.technical:
                yield from _slides(section, chapter.title)


def _slides(section: Section, chapter: str) -> Iterator[Slide]:
    """The first slide carries the verdict and key figures, beside the main chart if there is one."""
    subject = f"{chapter}: {section.title}"
    if section.charts or section.verdict or section.figures:
        main = section.charts[0] if section.charts else None
        title = main.finding if main else section.title
        yield Slide(title, subject, section.verdict, section.figures, main, notes=section.notes)
    for chart in section.charts[1:]:
        yield Slide(chart.finding, subject, chart=chart)
    for table in section.tables:
        if len(table.rows) and not table.listing:
            yield Slide(table.title, subject, table=table)


def _add(deck: Any, slide: Slide, picture: bytes, source: str) -> None:
    table = print_table(slide.table, TABLE_ROWS) if slide.table else None
    reading = slide.chart.reading if slide.chart else table.note if table else ""
    page = parts.add_slide(deck, slide.title, slide.subject if slide.chart else f"{slide.subject} · {source}", reading)
    if slide.has_text:
        parts.add_text(page, slide.verdict, slide.figures, beside_chart=bool(slide.chart))
    else:
        parts.drop_text(page)
    if slide.chart:
        parts.add_picture(page, picture, parts.picture_box(slide.has_text), slide.chart.finding)
    if table:
        parts.add_table(page, table)
    if slide.notes:
        page.notes_slide.notes_text_frame.text = "\n".join(slide.notes)
