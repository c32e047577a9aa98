"""Where things go on a 16:9 slide, and how they look. Lengths are in points."""

import io
from collections.abc import Sequence
from typing import Any, NamedTuple

from pptx import Presentation
from pptx.dml.color import RGBColor
from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE, PP_ALIGN
from pptx.util import Pt

from qcanalysis.present import frame, theme
from qcanalysis.present.section import Finding, KeyFigure, Verdict
from qcanalysis.present.tables import PrintedTable


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float

    @property
    def shape(self) -> float:
        return self.width / self.height

    def lengths(self) -> list[int]:
        return [Pt(length) for length in self]


class Line(NamedTuple):
    text: str
    size: float
    colour: str = theme.INK
    bold: bool = False
    space_before: float = 0


SLIDE = Box(0, 0, 960, 540)
TITLE = Box(40, 18, 880, 64)
READING = Box(40, 84, 880, 34)
BODY = Box(40, 122, 880, 380)
BESIDE_CHART = Box(690, 122, 240, 380)
ABOVE_TABLE = Box(40, 92, 880, 84)
BELOW_TEXT = Box(40, 184, 880, 316)
FOOTER = Box(40, 508, 880, 22)
COVER_LAYOUT, CONTENT_LAYOUT = 0, 1
FONT = "Arial"  # every office suite has it, or one with the same widths


def picture_box(beside_text: bool) -> Box:
    return BODY._replace(width=630) if beside_text else BODY


def new_deck() -> Any:
    """python-pptx starts from a 4:3 template. Its layouts are widened, so that slides added by hand fit too."""
    deck: Any = Presentation()
    stretch = Pt(SLIDE.width) / deck.slide_width
    deck.slide_width, deck.slide_height = Pt(SLIDE.width), Pt(SLIDE.height)
    shapes = [shape for layout in (deck.slide_master, *deck.slide_layouts) for shape in layout.placeholders]
    for shape, (left, top, width, height) in [(s, (s.left, s.top, s.width, s.height)) for s in shapes]:
        shape.left, shape.top, shape.width, shape.height = round(left * stretch), top, round(width * stretch), height
    properties = deck.core_properties
    properties.title, properties.last_modified_by, properties.comments = "Quality report", "", ""
    return deck


def add_cover(deck: Any, title: str, details: Sequence[str]) -> None:
    page = deck.slides.add_slide(deck.slide_layouts[COVER_LAYOUT])
    page.background.fill.solid()
    page.background.fill.fore_color.rgb = _colour(theme.ACCENT)
    _fill(page.shapes.title, Box(70, 170, 820, 90), [Line(title, 44, "#FFFFFF", bold=True)], MSO_ANCHOR.BOTTOM)
    _fill(page.placeholders[1], Box(70, 275, 820, 150), [Line(text, 20, theme.GRID, False, 6) for text in details])


def add_slide(deck: Any, title: str, footer: str, reading: str = "") -> Any:
    page = deck.slides.add_slide(deck.slide_layouts[CONTENT_LAYOUT])
    _fill(page.shapes.title, TITLE, [Line(title, 26, theme.ACCENT, bold=True)], MSO_ANCHOR.BOTTOM)
    if reading:
        _text_box(page, READING, [Line(reading, 14, theme.SOFT_INK)])
    _text_box(page, FOOTER, [Line(f"{len(deck.slides)}   {footer}", 10, theme.SOFT_INK)])
    return page


def add_summary(deck: Any, title: str, findings: Sequence[Finding], footer: str) -> None:
    page = add_slide(deck, title, footer)
    drop_text(page)
    step = min(100, 405 / len(findings))
    for place, finding in enumerate(findings):
        top, figure, colour = 98 + place * step, finding.figure, _tone_ink(finding.verdict)
        lines = [Line(figure.value, 26, colour, bold=True), Line(figure.label, 12, theme.SOFT_INK)]
        _text_box(page, Box(40, top, 170, step - 8), lines)
        _text_box(page, Box(225, top + 4, 695, step - 10), _verdict_lines(finding.verdict, 17))


def add_text(page: Any, box: Box, verdict: Verdict | None, figures: Sequence[KeyFigure]) -> None:
    size = 22 if box == BODY else 16
    lines = _verdict_lines(verdict, size) if verdict else []
    for figure in figures:
        lines.append(Line(figure.value, size + 5, theme.ACCENT, bold=True, space_before=size * 0.6))
        lines.append(Line(", ".join(filter(None, [figure.label, figure.detail])), size * 0.8, theme.SOFT_INK))
    _fill(page.placeholders[1], box, lines)


def drop_text(page: Any) -> None:
    page.shapes.element.remove(page.placeholders[1].element)


def add_picture(page: Any, png: bytes, box: Box, description: str) -> None:
    picture = page.shapes.add_picture(io.BytesIO(png), *box.lengths())
    picture.element.nvPicPr.cNvPr.set("descr", "".join(filter(str.isprintable, description)))


def add_table(page: Any, box: Box, table: PrintedTable) -> None:
    rows = [table.headings, *table.rows]
    needs = [_column_ems(heading, cells) for heading, *cells in zip(*rows, strict=True)]
    size = max(9, min(15, box.width / sum(needs)))
    box = box._replace(height=34 * len(rows))
    grid = page.shapes.add_table(len(rows), len(needs), *box.lengths()).table
    for column, need in enumerate(needs):
        width = grid.columns[column].width = Pt(box.width * need / sum(needs))
        for row, texts in enumerate(rows):
            cell, text = grid.cell(row, column), frame.shorten(texts[column], width.pt - 10, size, lines=2)
            cell.vertical_anchor = MSO_ANCHOR.MIDDLE
            cell.fill.solid()
            cell.fill.fore_color.rgb = _colour(theme.ACCENT if row == 0 else "#FFFFFF" if row % 2 else "#F3F5F8")
            line = Line(text, size, "#FFFFFF" if row == 0 else theme.INK, bold=row == 0)
            _write(cell.text_frame.paragraphs[0], line, PP_ALIGN.RIGHT if table.numeric[column] else PP_ALIGN.LEFT)


def _column_ems(heading: str, cells: Sequence[str]) -> float:
    """A heading may take two lines, and so may a very long cell."""
    return min(max(frame.ems(heading) * 0.65, *map(frame.ems, [*heading.split(), *cells])), 20) + 2


def _tone_ink(verdict: Verdict) -> str:
    return theme.UNSURE_INK if verdict.tone == "unsure" else theme.TONE_COLOURS[verdict.tone]


def _verdict_lines(verdict: Verdict, size: float) -> list[Line]:
    next_step = Line(f"Next: {verdict.next_step}", size * 0.82, theme.SOFT_INK, space_before=4)
    return [Line(verdict.text, size, bold=True)] * bool(verdict.text) + [next_step] * bool(verdict.next_step)


def _text_box(page: Any, box: Box, lines: Sequence[Line]) -> None:
    _fill(page.shapes.add_textbox(*box.lengths()), box, lines)


def _fill(shape: Any, box: Box, lines: Sequence[Line], anchor: MSO_ANCHOR = MSO_ANCHOR.TOP) -> None:
    """PowerPoint shrinks text to fit only once it is edited, so the sizes are fitted here."""
    shape.left, shape.top, shape.width, shape.height = box.lengths()
    text = shape.text_frame
    text.word_wrap, text.auto_size, text.vertical_anchor = True, MSO_AUTO_SIZE.NONE, anchor
    text.margin_left = text.margin_right = text.margin_top = text.margin_bottom = 0
    scale = next((step / 20 for step in range(20, 10, -1) if _height(lines, box, step / 20) <= box.height), 0.5)
    for place, line in enumerate(lines):
        paragraph = text.add_paragraph() if place else text.paragraphs[0]
        _write(paragraph, line._replace(size=line.size * scale, space_before=line.space_before * scale), PP_ALIGN.LEFT)


def _height(lines: Sequence[Line], box: Box, scale: float) -> float:
    return scale * sum(
        line.space_before + 1.2 * line.size * len(frame.wrap(line.text, box.width, line.size * scale, most=99))
        for line in lines
    )


def _write(paragraph: Any, line: Line, alignment: PP_ALIGN) -> None:
    paragraph.alignment, paragraph.space_before = alignment, Pt(line.space_before)
    # python-pptx has no call that turns a placeholder's bullets off.
    style = paragraph._p.get_or_add_pPr()
    style.attrib.update({"marL": "0", "indent": "0"})
    style.append(style.makeelement(f"{{{style.nsmap['a']}}}buNone"))
    run = paragraph.add_run()
    run.text, run.font.name = line.text, FONT
    run.font.size, run.font.bold, run.font.color.rgb = Pt(round(line.size * 2) / 2), line.bold, _colour(line.colour)


def _colour(code: str) -> RGBColor:
    return RGBColor.from_string(code[1:])
