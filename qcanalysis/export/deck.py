"""PowerPoint decks: a finding per slide, its title and text editable, its chart a picture.

Pictures are drawn by the user's browser, so a deck takes two steps: `figures`, then `build` with their PNGs.
"""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from qcanalysis.export import briefing_slide
from qcanalysis.export import slide_parts as parts
from qcanalysis.present import frame, theme, words
from qcanalysis.present.section import Briefing, Chart, KeyFigure, Report, Stamp, Table, Topic, Verdict
from qcanalysis.present.tables import print_table

TABLE_ROWS = 10
MOST_CHARTS = 3
LEAST_CHART_HEIGHT = 200
TALLEST_CHART = 480  # in pixels on a page; a taller one would shrink its labels to under 10 points


@dataclass(frozen=True)
class Divider:
    title: str
    stamp: Stamp


@dataclass(frozen=True)
class Slide:
    title: str
    topic: Topic
    verdict: Verdict | None = None
    figures: tuple[KeyFigure, ...] = ()
    chart: Chart | None = None
    table: Table | None = None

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


Slides = Sequence[Briefing | Slide | Divider]


def plan(report: Report, appendix: bool = False) -> Slides:
    story: Slides = [*report.briefings, *(slide for topic in report.highlights for slide in _slides(topic))]
    if not appendix:
        return story
    detail = sorted(report.detail, key=lambda topic: topic.section.technical)
    return [*story, Divider("Appendix", report.stamp), *(slide for topic in detail for slide in _slides(topic))]


def figures(slides: Slides) -> list[frame.Figure]:
    found = []
    for slide in slides:
        if isinstance(slide, Briefing):
            found += briefing_slide.figures(slide)
        elif isinstance(slide, Slide) and slide.chart:
            shape = parts.picture_box(slide.has_text).shape
            found.append(frame.picture(slide.chart, shape, titled=False, least_height=380))
    return found


def build(slides: Slides, pictures: Sequence[bytes]) -> bytes:
    deck, waiting, output = parts.new_deck(), iter(pictures), io.BytesIO()
    for slide in slides:
        if isinstance(slide, Briefing):
            briefing_slide.add(deck, slide, waiting)
        elif isinstance(slide, Divider):
            parts.add_divider(deck, slide.title, slide.stamp.describe())
        else:
            _add(deck, slide, waiting)
    deck.save(output)
    return output.getvalue()


def _slides(topic: Topic) -> Iterator[Slide]:
    """The first slide carries the verdict and key figures, with the main chart or else the main table."""
    section = topic.section
    charts = [chart for chart in section.charts if chart.height <= TALLEST_CHART]
    table = next((table for table in section.tables if len(table.rows) and not table.listing), None)
    if not charts:
        if section.figures or table or section.charts:  # a lone sentence that nothing was found is not worth a slide
            title = table.title if table else section.charts[0].finding if section.charts else section.title
            yield Slide(title, topic, section.verdict, section.figures, table=table)
        return
    yield Slide(charts[0].finding, topic, section.verdict, section.figures, charts[0])
    # A run of look-alike charts, one per line or mode, is better told by its table.
    if len(charts) <= MOST_CHARTS and all(chart.height >= LEAST_CHART_HEIGHT for chart in charts[1:]):
        yield from (Slide(chart.finding, topic, chart=chart) for chart in charts[1:])
    elif table:
        yield Slide(table.title, topic, table=table)


def _add(deck: Any, slide: Slide, pictures: Iterator[bytes]) -> None:
    topic, table = slide.topic, print_table(slide.table, TABLE_ROWS) if slide.table else None
    footer = " · ".join(filter(None, [topic.stamp.describe(), table.note if table else ""]))
    page = parts.add_slide(deck, f"{topic.chapter}: {topic.section.title}", slide.title, footer)
    if slide.has_text:
        box = parts.BESIDE_CHART if slide.chart else parts.ABOVE_TABLE if table else parts.BODY
        parts.add_text(page, box, slide.says, () if table else slide.figures)
    else:
        parts.drop_text(page)
    if slide.chart:
        parts.add_picture(page, next(pictures), parts.picture_box(slide.has_text), slide.chart.finding)
    if slide.chart and slide.chart.reading:
        parts.add_box(page, parts.READING, [parts.Paragraph(slide.chart.reading, 13, theme.SOFT_INK)])
    if table:
        parts.add_table(page, parts.BELOW_TEXT if slide.has_text else parts.BODY, table, largest=14)
    if topic.section.notes:
        page.notes_slide.notes_text_frame.text = words.printable("\n".join(topic.section.notes))
