import io
from dataclasses import replace

import openpyxl
import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect
from pptx import Presentation

from qcanalysis.export import document
from qcanalysis.present import frame
from qcanalysis.present.section import Section, Table, Topic
from tests.browser import files
from tests.browser.driving import Tab
from tests.export import hostile


@pytest.fixture(scope="module")
def loaded(browser, server):
    with Tab(browser, f"{server.url}/retest_summary?only.line=East") as tab:
        tab.upload(("week 12.csv", files.log(persistent=hostile.FORMULA)))
        expect(tab.charts.first).to_be_visible()
        tab.settle()
        yield tab
        assert tab.outside_requests() == []


def verdict(tab):
    return tab.main.locator(".qc-answer").first.inner_text()


def has_ink(png):
    return Image.open(io.BytesIO(png)).convert("L").getextrema()[0] < 100


def opened(browser, tmp_path, content):
    (tmp_path / "report.html").write_bytes(content)
    return Tab(browser, (tmp_path / "report.html").as_uri())


def test_a_chart_is_saved_as_a_sharp_wide_picture(loaded):
    name, png = loaded.download("Save PNG")
    assert name.startswith("week-12-")
    assert Image.open(io.BytesIO(png)).size == (2400, 1350)
    assert has_ink(png)


def test_a_chart_and_a_sentence_are_copied(loaded):
    loaded.page.bring_to_front()
    for button, pasted, expected in [
        ("[data-picture=copy]", "navigator.clipboard.read().then(items => items[0].types)", ["image/png"]),
        ("[data-copy-text]", "navigator.clipboard.readText()", verdict(loaded)),
    ]:
        loaded.main.locator(button).first.click()
        expect(loaded.main.locator(button).first).to_have_text("Copied")
        assert loaded.page.evaluate(pasted) == expected


def test_the_report_says_what_the_page_says_and_needs_no_network(loaded, browser, tmp_path):
    with opened(browser, tmp_path, loaded.download("Report (HTML)")[1]) as report:
        expect(report.page.locator("body")).to_contain_text(verdict(loaded))
        charts = report.page.locator(".chart").all_text_contents()
        assert len(charts) > 5
        assert all("week 12.csv" in chart and "line: East" in chart for chart in charts)
        assert len(report.requests) == 1


def test_labels_in_the_report_stay_text(browser, tmp_path):
    with opened(browser, tmp_path, document.of_report(hostile.report())) as report:
        assert report.page.locator("td:first-child").all_text_contents()[:8] == hostile.LABELS
        expect(report.page.locator("section .chart").first.locator(".xtick text")).to_have_text(hostile.LABELS)
        assert report.page.evaluate("window.broken") is None
        assert report.page.locator("img").count() == 0


def test_long_labels_leave_every_chart_of_the_report_a_plot(browser, tmp_path):
    with opened(browser, tmp_path, document.of_report(hostile.report())) as report:
        heights = report.page.locator(".chart").evaluate_all("charts => charts.map(one => one._fullLayout._size.h)")
        assert len(heights) == 4
        assert min(heights) >= frame.LEAST_PLOT_HEIGHT


def test_a_wide_table_with_long_names_stays_on_the_paper(browser, tmp_path):
    rows = pd.DataFrame({"Mode": ["X" * 90, hostile.CONTROL], **{f"Untouched {n}": [1234, 5] for n in range(9)}})
    topic = Topic("Retests", Section("modes", "Modes", tables=(Table("modes", "Modes", rows),)), hostile.STAMP)
    with opened(browser, tmp_path, document.of_report(replace(hostile.report(), detail=(topic,)))) as report:
        table = report.page.locator("article table")
        assert table.bounding_box()["width"] <= document.WIDTHS["full"]
        expect(table).to_contain_text("Le�ak�")


def test_the_deck_has_the_verdict_as_text_and_drawn_charts(loaded):
    slides = Presentation(io.BytesIO(loaded.download("Slides (PowerPoint)")[1])).slides
    assert len(slides) <= 6
    assert any(verdict(loaded) in placeholder.text for slide in slides for placeholder in slide.placeholders)
    pictures = [shape.image.blob for slide in slides for shape in slide.shapes if hasattr(shape, "image")]
    assert len(set(pictures)) > 3
    assert all(map(has_ink, pictures))


@pytest.mark.parametrize("button", ["Tables (Excel)", "Download"])
def test_workbooks_hold_real_numbers_and_no_formula(loaded, button):
    name, content = loaded.download(button)
    book = openpyxl.load_workbook(io.BytesIO(content))
    assert name.startswith("week-12-line-East-")
    assert all(sheet["A2"].value.startswith("week 12.csv · line: East") for sheet in book)
    cells = [cell for sheet in book for row in sheet.rows for cell in row]
    assert {hostile.FORMULA, 50} <= {cell.value for cell in cells}  # East made 50 of the units that never pass
    assert all(cell.data_type != "f" for cell in cells)


def test_a_yield_target_set_on_the_overview_is_on_the_slide_of_any_week(tab):
    tab.upload(("line 2.csv", files.daily()))
    tab.sees("Open problems")
    with tab.popover("Target"):
        tab.type("Target defect rate (%)", "4")
        tab.type("Or target yield (%)", "96,5")
    tab.sees("misses the target of 96.5%")
    assert "target" not in tab.address()
    assert tab.main.evaluate("main => main.scrollHeight <= main.clientHeight")
    tab.go("Weekly review")
    tab.pick("Which", "9 Feb – 15 Feb 2026")
    tab.sees("worse beyond chance")
    for _ in range(2):
        name, content = tab.download("Save the slide")
        tab.settle()
    (slide,) = Presentation(io.BytesIO(content)).slides
    assert (name, slide.shapes.title.text) == ("line-2-weekly-review-2026-02-09.pptx", verdict(tab))
    assert [has_ink(shape.image.blob) for shape in slide.shapes if hasattr(shape, "image")] == [True]


def test_filters_that_leave_no_rows_leave_nothing_to_export(browser, server):
    with Tab(browser, f"{server.url}/?sample=golf_balls&from=2026-02-02&to=2026-02-02&exclude=2026-02-02") as tab:
        expect(tab.page.get_by_test_id("stSidebar")).to_contain_text("Nothing to export")
        expect(tab.page.get_by_role("button", name="Report (HTML)")).to_have_count(0)
