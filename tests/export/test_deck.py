import io
from dataclasses import replace

import pandas as pd
import pytest
from PIL import Image
from pptx import Presentation

from qcanalysis.export import deck
from qcanalysis.present.section import Report, Section, Table, Topic
from tests.export import hostile


def built(plan):
    png = io.BytesIO()
    Image.new("RGB", (16, 9)).save(png, "PNG")
    return Presentation(io.BytesIO(deck.build(plan, [png.getvalue()] * len(deck.figures(plan)))))


def titles(presentation):
    return [slide.shapes.title.text for slide in presentation.slides]


@pytest.fixture(scope="module")
def slides():
    return built(deck.plan(hostile.report(), appendix=True))


def test_the_story_comes_alone_unless_the_appendix_is_asked_for(slides):
    story = [f"{hostile.SCRIPT} rose.", f"{hostile.IMAGE} fails most"]
    assert titles(built(deck.plan(hostile.report()))) == story
    assert titles(slides) == [*story, "Appendix", "A second finding", hostile.TABLE.title, "The fit is close"]


def test_every_slide_names_its_source(slides):
    for slide in slides.slides:
        assert any(hostile.STAMP.describe() in shape.text for shape in slide.shapes if shape.has_text_frame)


def test_control_characters_are_replaced(slides):
    assert "Le�ak�" in slides.slides[0].placeholders[1].text


def test_a_briefing_without_lists_still_says_what_to_do_next():
    (briefing,) = hostile.report().briefings
    (slide,) = built([replace(briefing, lists=())]).slides
    text = slide.placeholders[1]
    assert text.text == briefing.lead.verdict.next_step
    assert all(shape.top >= text.top + text.height for shape in slide.shapes if shape.has_table)


def test_a_title_with_a_word_longer_than_a_line_shrinks_to_its_box():
    section = Section("modes", "Modes", charts=(hostile.chart(finding=f"The models disagree on {'X' * 90} and more"),))
    (slide,) = built(deck.plan(Report(hostile.STAMP, (), (Topic("Retests", section, hostile.STAMP),), (), ()))).slides
    title = slide.shapes.title
    assert 3 * 1.2 * title.text_frame.paragraphs[0].runs[0].font.size <= title.height  # it takes three lines


def test_a_chart_too_tall_to_read_gives_way_to_its_table():
    section = Section("modes", "Modes", charts=(hostile.chart(height=900),), tables=(hostile.TABLE,))
    (slide,) = deck.plan(Report(hostile.STAMP, (), (Topic("Retests", section, hostile.STAMP),), (), ()))
    assert (slide.chart, slide.table) == (None, hostile.TABLE)


def test_the_verdict_is_editable_text_beside_its_picture(slides):
    slide = slides.slides[1]
    assert slide.placeholders[1].text.startswith(f"{hostile.SCRIPT} rose.")
    assert sum(hasattr(shape, "image") for shape in slide.shapes) == 1


def test_tables_are_real_tables(slides):
    (table,) = [shape.table for shape in slides.slides[4].shapes if shape.has_table]
    assert [cell.text for cell in table.rows[1].cells] == [hostile.FORMULA, "1,200", "5.5%", "1 Feb 2026"]


def test_everything_is_on_a_wide_slide_and_no_placeholder_is_left_empty(slides):
    assert slides.slide_width * 9 == slides.slide_height * 16
    for slide in slides.slides:
        assert all(placeholder.text for placeholder in slide.placeholders)
        for shape in slide.shapes:
            assert shape.left + shape.width <= slides.slide_width
            assert shape.top + shape.height <= slides.slide_height


def test_long_names_in_a_table_keep_the_words_that_differ():
    names = [
        f"Transmit power out of range on radio A, {'with the cover on, ' * 20}at the {end} channel"
        for end in ("lowest", "highest")
    ]
    section = Section("modes", "Modes", tables=(Table("modes", "Modes", pd.DataFrame({"Mode": names})),))
    (slide,) = built(deck.plan(Report(hostile.STAMP, (), (Topic("Retests", section, hostile.STAMP),), (), ()))).slides
    (table,) = [shape.table for shape in slide.shapes if shape.has_table]
    low, high = (table.cell(row, 0).text for row in (1, 2))
    assert ("lowest" in low, "highest" in high, "…" in low) == (True, True, True)
