import io

import pytest
from PIL import Image
from pptx import Presentation

from qcanalysis.export import deck
from tests.export import hostile


@pytest.fixture(scope="module")
def slides():
    report, png = hostile.report(), io.BytesIO()
    Image.new("RGB", (16, 9)).save(png, "PNG")
    return Presentation(io.BytesIO(deck.of_report(report, [png.getvalue()] * len(deck.figures(report)))))


def test_a_finding_per_slide_without_diagnostics_or_listings(slides):
    assert [slide.shapes.title.text for slide in slides.slides] == [
        "Quality report",
        "What matters most",
        f"{hostile.IMAGE} fails most",
        "By mode",
        "Supporting detail",
        "A second finding",
    ]


def test_the_verdict_is_editable_text_beside_its_picture(slides):
    slide = slides.slides[2]
    assert slide.placeholders[1].text.startswith(f"{hostile.SCRIPT} rose.")
    assert sum(hasattr(shape, "image") for shape in slide.shapes) == 1


def test_tables_are_real_tables(slides):
    (table,) = [shape.table for shape in slides.slides[3].shapes if shape.has_table]
    assert [cell.text for cell in table.rows[1].cells] == [hostile.FORMULA, "1,200", "5.5%", "1 Feb 2026"]


def test_everything_is_on_a_wide_slide_and_no_placeholder_is_left_empty(slides):
    assert slides.slide_width * 9 == slides.slide_height * 16
    for slide in slides.slides:
        assert all(placeholder.text for placeholder in slide.placeholders)
        for shape in slide.shapes:
            assert shape.left + shape.width <= slides.slide_width
            assert shape.top + shape.height <= slides.slide_height
