"""Where things go on a 16:9 slide, and how they look. Lengths are in points."""

import io
from collections.abc import Sequence
from typing import Any, NamedTuple

from pptx import Presentation
from pptx.dml.color import RGBColor
from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE, PP_ALIGN
from pptx.util import Pt

from qcanalysis.present import frame, theme, words
from qcanalysis.present.labels import fit_names
from qcanalysis.present.section import KeyFigure, Tone, Verdict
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


class Paragraph(NamedTuple):
    text: str
    size: float
    colour: str = theme.INK
    bold: bool = False
    space_before: float = 0
    indent: float = 0
    tag: "Paragraph | None" = None  # a word that stands in the indent, to the left of the text


SLIDE = Box(0, 0, 960, 540)
SUBJECT = Box(40, 18, 880, 18)
TITLE = Box(40, 38, 880, 54)
READING = Box(40, 94, 880, 30)
BODY = Box(40, 126, 880, 374)
BESIDE_CHART = Box(690, 126, 230, 374)
ABOVE_TABLE = Box(40, 94, 880, 66)
BELOW_TEXT = Box(40, 168, 880, 332)
FOOTER = Box(40, 503, 880, 25)
NUMBER = Box(928, 503, 24, 25)
WASH = "#F3F5F8"
BOLD_WIDTH = 1.08  # of bold text, against regular
LINE_SPACING = 1.2
SHRINKING = [percent / 100 for percent in range(100, 45, -5)]  # the scales at which text is tried until it fits
SMALLEST_IN_TABLE = 9
WIDEST_COLUMN, CELL_MARGINS = 20, 1.2  # in font sizes
TWO_LINE_HEADING = 0.65  # of its width on one line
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
    places = [(shape.left, shape.top, shape.width, shape.height) for shape in shapes]  # first, as layouts inherit them
    for shape, (left, top, width, height) in zip(shapes, places, strict=True):
        shape.left, shape.top, shape.width, shape.height = round(left * stretch), top, round(width * stretch), height
    properties = deck.core_properties
    properties.title, properties.last_modified_by, properties.comments = "Quality report", "", ""
    return deck


def add_divider(deck: Any, title: str, source: str) -> None:
    page = deck.slides.add_slide(deck.slide_layouts[COVER_LAYOUT])
    page.background.fill.solid()
    page.background.fill.fore_color.rgb = _colour(theme.ACCENT)
    fill(page.shapes.title, Box(70, 170, 820, 90), [Paragraph(title, 44, "#FFFFFF", bold=True)], MSO_ANCHOR.BOTTOM)
    fill(page.placeholders[1], Box(70, 275, 820, 150), [Paragraph(source, 20, theme.GRID)])


def add_slide(deck: Any, subject: str, title: str, footer: str) -> Any:
    page = deck.slides.add_slide(deck.slide_layouts[CONTENT_LAYOUT])
    fill(page.shapes.title, TITLE, [Paragraph(title, 21, theme.ACCENT, bold=True)])
    add_box(page, SUBJECT, [Paragraph(subject, 13, theme.SOFT_INK, bold=True)])
    add_box(page, FOOTER, [Paragraph(footer, 10, theme.SOFT_INK)], MSO_ANCHOR.BOTTOM)
    if len(deck.slides) > 1:
        add_box(page, NUMBER, [Paragraph(str(len(deck.slides)), 10, theme.SOFT_INK)], MSO_ANCHOR.BOTTOM)
    return page


def add_band(page: Any, box: Box) -> None:
    band = page.shapes.add_textbox(*box.lengths())
    band.fill.solid()
    band.fill.fore_color.rgb = _colour(WASH)
    band.text_frame.word_wrap, band.text_frame.auto_size = True, MSO_AUTO_SIZE.NONE


def add_text(page: Any, box: Box, verdict: Verdict | None, figures: Sequence[KeyFigure]) -> None:
    size = 20 if box == BODY else 15
    lines = _verdict_lines(verdict, size) if verdict else []
    for figure in figures:
        unbroken = figure.value.replace(" ", "\N{NO-BREAK SPACE}")
        lines.append(
            Paragraph(f"{figure.label}: {unbroken}", size + 1, theme.ACCENT, bold=True, space_before=size * 0.8)
        )
        if figure.detail:
            lines.append(Paragraph(figure.detail, size * 0.8, theme.SOFT_INK))
    fill(page.placeholders[1], box, lines)


def drop_text(page: Any) -> None:
    page.shapes.element.remove(page.placeholders[1].element)


def add_picture(page: Any, png: bytes, box: Box, description: str) -> None:
    picture = page.shapes.add_picture(io.BytesIO(png), *box.lengths())
    picture.element.nvPicPr.cNvPr.set("descr", words.printable(description))


def add_table(page: Any, box: Box, table: PrintedTable, largest: float = 15) -> None:
    """`largest` is the font size, if the table fits at it."""
    rows = [table.headings, *table.rows]
    needs = _column_ems(rows, heading_share=BOLD_WIDTH)
    if sum(needs) * largest > box.width:
        needs = _column_ems(rows, heading_share=TWO_LINE_HEADING)
    size = max(SMALLEST_IN_TABLE, min(largest, box.width / sum(needs)))
    height = min(2.3 * largest, box.height / len(rows))
    grid = page.shapes.add_table(len(rows), len(needs), *box._replace(height=height * len(rows)).lengths()).table
    for column, (heading, *texts) in enumerate(zip(*rows, strict=True)):
        width = box.width * needs[column] / sum(needs)
        grid.columns[column].width = Pt(width)
        if not table.numeric[column]:
            texts = _shortened(texts, width - 8, size, lines=2 if height > 2.1 * size else 1)
        for row, text in enumerate([heading, *texts]):
            _fill_cell(grid.cell(row, column), Paragraph(text, size), row, table.numeric[column])


def _shortened(texts: Sequence[str], width: float, size: float, lines: int) -> list[str]:
    """Those that fit are left for PowerPoint to wrap."""
    fitted = (" ".join(parts) for parts in fit_names(texts, width, size, lines=lines))
    return [cut if "…" in cut else text for text, cut in zip(texts, fitted, strict=True)]


def _fill_cell(cell: Any, line: Paragraph, row: int, numeric: bool) -> None:
    cell.vertical_anchor, cell.margin_top, cell.margin_bottom = MSO_ANCHOR.MIDDLE, 0, 0
    cell.margin_left, cell.margin_right = (Pt(2), Pt(6)) if numeric else (Pt(8), 0)
    cell.fill.solid()
    cell.fill.fore_color.rgb = _colour(theme.ACCENT if row == 0 else "#FFFFFF" if row % 2 else WASH)
    line = line._replace(colour="#FFFFFF", bold=True) if row == 0 else line
    _write(cell.text_frame.paragraphs[0], line, PP_ALIGN.RIGHT if numeric else PP_ALIGN.LEFT)


def _column_ems(rows: Sequence[Sequence[str]], heading_share: float) -> list[float]:
    """The width that each column needs, in font sizes. No word of a heading is broken."""
    needs = []
    for heading, *cells in zip(*rows, strict=True):
        widest = max(frame.ems(heading) * heading_share, *map(frame.ems, [*heading.split(), *cells]))
        needs.append(min(widest, WIDEST_COLUMN) + CELL_MARGINS)
    return needs


def tone_ink(tone: Tone) -> str:
    return theme.UNSURE_INK if tone == "unsure" else theme.TONE_COLOURS[tone]


def _verdict_lines(verdict: Verdict, size: float) -> list[Paragraph]:
    next_step = Paragraph(f"Next: {verdict.next_step}", size * 0.9, theme.SOFT_INK, space_before=6)
    lines = [Paragraph(verdict.text, size)] if verdict.text else []
    return [*lines, next_step] if verdict.next_step else lines


def add_box(page: Any, box: Box, lines: Sequence[Paragraph], anchor: MSO_ANCHOR = MSO_ANCHOR.TOP) -> None:
    fill(page.shapes.add_textbox(*box.lengths()), box, lines, anchor)


def fill(shape: Any, box: Box, lines: Sequence[Paragraph], anchor: MSO_ANCHOR = MSO_ANCHOR.TOP) -> None:
    """PowerPoint shrinks text to fit only once it is edited, so the sizes are fitted here."""
    shape.left, shape.top, shape.width, shape.height = box.lengths()
    text = shape.text_frame
    text.word_wrap, text.auto_size, text.vertical_anchor = True, MSO_AUTO_SIZE.NONE, anchor
    text.margin_left = text.margin_right = text.margin_top = text.margin_bottom = 0
    scale = next((scale for scale in SHRINKING if _height(lines, box, scale) <= box.height), SHRINKING[-1])
    for place, line in enumerate(lines):
        paragraph = text.add_paragraph() if place else text.paragraphs[0]
        _write(paragraph, line._replace(size=line.size * scale, space_before=line.space_before * scale), PP_ALIGN.LEFT)


def _height(paragraphs: Sequence[Paragraph], box: Box, scale: float) -> float:
    height = 0.0
    for each in paragraphs:
        size = each.size * scale
        lines = _count_lines(each.text, (box.width - each.indent) / (BOLD_WIDTH if each.bold else 1), size)
        height += each.space_before * scale + LINE_SPACING * size * lines
    return height


def _count_lines(text: str, width: float, size: float) -> int:
    """PowerPoint starts a new line for a word that is too long for one, before it breaks the word."""
    too_long = sum(frame.ems(word) * size > width for word in text.split()[1:])
    return len(frame.wrap(text, width, size, most=len(text))) + too_long


def _write(paragraph: Any, line: Paragraph, alignment: PP_ALIGN) -> None:
    paragraph.alignment, paragraph.space_before = alignment, Pt(line.space_before)
    # python-pptx has no call that turns a placeholder's bullets off.
    style = paragraph._p.get_or_add_pPr()
    style.attrib.update({"marL": str(Pt(line.indent)), "indent": str(-Pt(line.indent) if line.tag else 0)})
    style.append(style.makeelement(f"{{{style.nsmap['a']}}}buNone"))
    for part in (line.tag._replace(text=f"{line.tag.text}\t"), line) if line.tag else (line,):
        run, size = paragraph.add_run(), min(part.size, line.size)
        run.text, run.font.name = words.printable(part.text), FONT
        run.font.size, run.font.bold, run.font.color.rgb = Pt(round(size * 2) / 2), part.bold, _colour(part.colour)


def _colour(code: str) -> RGBColor:
    return RGBColor.from_string(code[1:])
