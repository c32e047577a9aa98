"""A briefing on one slide: its figures across the top, its lists on the left, and its charts or table on the right."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from qcanalysis.export import slide_parts as parts
from qcanalysis.export.slide_parts import Box, Paragraph
from qcanalysis.present import frame, theme
from qcanalysis.present.section import Briefing, FindingList, KeyFigure
from qcanalysis.present.tables import print_table

BAND = Box(40, 94, 880, 80)
FIGURES = Box(52, 99, 868, 72)
BELOW = Box(40, 184, 880, 316)
NEXT_STEP = BELOW._replace(height=26)  # where there are no lists for it to follow
LISTS = BELOW._replace(width=450)
BESIDE = BELOW._replace(left=510, width=410)
TABLE_ROWS = 16
ROW_HEIGHT, TABLE_TITLE = 18, 20
LEAST_CHART_HEIGHT = 125
PIXELS = 1.15  # of a picture to a point, which makes a small chart's labels 10 points high
TAG_WIDTH = 98


def figures(briefing: Briefing) -> list[frame.Figure]:
    box = _chart_box(briefing)
    return [frame.inset(briefing.lead.charts[0], round(box.width * PIXELS), round(box.height * PIXELS))] if box else []


def add(deck: Any, briefing: Briefing, pictures: Iterator[bytes]) -> None:
    lead = briefing.lead
    assert lead.verdict
    subject = replace(briefing.stamp, filters=(), scope=lead.title).describe()
    footer = " · ".join(filter(None, [briefing.stamp.describe(), " ".join(lead.notes)]))
    page = parts.add_slide(deck, subject, lead.verdict.text, footer)
    _add_figures(page, lead.figures)
    text = [*_list_lines(briefing.lists)]
    if lead.verdict.next_step:
        text.append(Paragraph(lead.verdict.next_step, 14, bold=True, space_before=12 if text else 0))
    if text:
        parts.fill(page.placeholders[1], LISTS if briefing.lists else NEXT_STEP, text)
    else:
        parts.drop_text(page)
    if box := _chart_box(briefing):
        parts.add_picture(page, next(pictures), box, lead.charts[0].finding)
    if lead.tables:
        _add_table(page, briefing)


def _room(briefing: Briefing) -> Box:
    """For the chart and the table."""
    if briefing.lists:
        return BESIDE
    taken = NEXT_STEP.height if briefing.lead.verdict and briefing.lead.verdict.next_step else 0
    return BELOW._replace(top=BELOW.top + taken, height=BELOW.height - taken)


def _table_height(briefing: Briefing) -> float:
    tables = briefing.lead.tables
    return TABLE_TITLE + ROW_HEIGHT * (1 + min(len(tables[0].rows), TABLE_ROWS)) if tables else 0


def _chart_box(briefing: Briefing) -> Box | None:
    """For the first chart, if the table leaves room for it."""
    room = _room(briefing)
    height = room.height - _table_height(briefing) - 6
    return room._replace(height=height) if briefing.lead.charts and height >= LEAST_CHART_HEIGHT else None


def _add_table(page: Any, briefing: Briefing) -> None:
    room, table = _room(briefing), print_table(briefing.lead.tables[0], TABLE_ROWS)
    height = min(_table_height(briefing), room.height)
    top = room.top + (room.height - height if _chart_box(briefing) else 0)
    title = ". ".join(filter(None, [table.title, table.note]))
    parts.add_box(page, room._replace(top=top, height=TABLE_TITLE), [Paragraph(title, 12, bold=True)])
    parts.add_table(page, room._replace(top=top + TABLE_TITLE, height=height - TABLE_TITLE), table, largest=11)


def _add_figures(page: Any, key_figures: Sequence[KeyFigure]) -> None:
    parts.add_band(page, BAND)
    width = FIGURES.width / max(len(key_figures), 3)
    for place, figure in enumerate(key_figures):
        lines = [
            Paragraph(figure.label, 11, theme.SOFT_INK),
            Paragraph(figure.value, 24, bold=True),
            Paragraph(figure.detail, 11, theme.SOFT_INK),
            Paragraph(figure.remark, 11, parts.tone_ink(figure.tone), bold=True),
        ]
        box = FIGURES._replace(left=FIGURES.left + place * width, width=width - 8)
        parts.add_box(page, box, [line for line in lines if line.text])


def _list_lines(lists: Sequence[FindingList]) -> Iterator[Paragraph]:
    for place, listed in enumerate(lists):
        yield Paragraph(listed.title, 16, theme.ACCENT, bold=True, space_before=12 if place else 0)
        for finding in listed.findings:
            verdict = finding.verdict
            size = min(13, (TAG_WIDTH - 8) / frame.ems(finding.tag))
            tag = Paragraph(finding.tag, size, parts.tone_ink(verdict.tone), bold=True)
            yield Paragraph(verdict.text, 15, space_before=7, indent=TAG_WIDTH, tag=tag)
            if verdict.next_step:
                yield Paragraph(f"Next: {verdict.next_step}", 12, theme.SOFT_INK, indent=TAG_WIDTH)
