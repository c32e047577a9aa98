import io
from datetime import datetime

import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from python_calamine import load_workbook

from qcanalysis.export import sheet_xml, workbook
from qcanalysis.present.section import Table
from tests.export import hostile


def opened(content):
    return openpyxl.load_workbook(io.BytesIO(content))


def data_rows(sheet):
    return list(sheet.iter_rows(min_row=workbook.HEADING_ROW + 1, values_only=True))


def test_numbers_and_dates_are_real_and_labels_are_as_typed():
    rows = data_rows(opened(workbook.of_tables([hostile.TABLE], hostile.STAMP)).active)
    assert [row[0] for row in rows] == hostile.LABELS
    assert rows[0][1:] == (1200, 0.055, datetime(2026, 2, 1))
    assert rows[2][2] is None


def test_the_rows_that_are_written_past_xlsxwriter_get_its_styles_and_keep_its_layout():
    sheet = opened(workbook.of_tables([hostile.TABLE], hostile.STAMP)).active
    assert (sheet["A1"].font.b, sheet["A1"].font.sz, sheet["A5"].font.b) == (True, 14, False)
    assert (sheet["A4"].fill.fill_type, sheet["A5"].fill.fill_type) == ("solid", None)
    assert [sheet[cell].number_format for cell in ("B5", "D5")] == ["#,##0", "d mmm yyyy"]
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("A5", "A4:D12")


def test_outer_spaces_are_kept():
    content = workbook.of_tables([Table("serials", "Serials", pd.DataFrame({"Serial": [" A1 "]}))], hostile.STAMP)
    assert load_workbook(io.BytesIO(content)).get_sheet_by_index(0, load_merged_cells=False).to_python()[-1] == [" A1 "]


def test_no_cell_is_a_formula_or_a_link():
    cells = [cell for sheet in opened(workbook.of_report(hostile.report())) for row in sheet.rows for cell in row]
    assert any(cell.value == hostile.FORMULA for cell in cells)
    assert not [cell for cell in cells if cell.data_type == "f" or cell.hyperlink]


def test_every_sheet_names_its_source_and_listings_are_whole():
    book = opened(workbook.of_report(hostile.report()))
    assert all(sheet["A2"].value.startswith(f"SAMPLE DATA · {hostile.IMAGE}.csv") for sheet in book)
    assert data_rows(book["Scrapped units"]) == [("000123",)] * 60


def test_a_list_too_long_for_one_sheet_goes_on_in_the_next(monkeypatch):
    monkeypatch.setattr(workbook, "SHEET_ROWS", 3)
    book = opened(workbook.of_tables([hostile.TABLE], hostile.STAMP))
    assert [row[0] for sheet in book for row in data_rows(sheet)] == hostile.LABELS


@settings(max_examples=25)
@given(st.lists(st.text(st.characters(exclude_categories=["Cs"])), min_size=1, max_size=3))
def test_any_titles_make_valid_distinct_sheets(titles):
    tables = [Table("t", title, pd.DataFrame({"n": [1]})) for title in titles * 2]
    assert len(opened(workbook.of_tables(tables, hostile.STAMP)).sheetnames) == len(tables)


def column_of(values, form=None):
    table = Table("t", "Title", pd.DataFrame({"Value": values}), {"Value": form} if form else {})
    return workbook.of_tables([table], hostile.STAMP)


@pytest.mark.parametrize(
    ("rates", "cells"),
    [
        (
            [0.055, 0.0025, 0.9997, 0],
            [(0.055, "#,##0.0%"), (0.0025, "#,##0.00%"), (0.9997, "#,##0.00%"), (0, "#,##0%")],
        ),
        ([0.000955, 0.0000012], [(955, '#,##0" ppm"'), (1.2, '#,##0.0" ppm"')]),
    ],
    ids=["per cent", "ppm"],
)
def test_a_rate_has_the_digits_and_the_unit_of_the_page(rates, cells):
    written = opened(column_of(rates, "rate")).active["A"][workbook.HEADING_ROW :]
    assert [(round(cell.value, 9), cell.number_format) for cell in written] == cells


def test_a_wrapped_row_is_as_high_as_its_lines():
    sheet = opened(column_of(["Short", "word " * 50, "one\ntwo"])).active
    short, long, broken = (sheet.row_dimensions[workbook.HEADING_ROW + row].height for row in (1, 2, 3))
    assert (short, broken) == (15, 30)
    assert long >= 15 * 250 / sheet.column_dimensions["A"].width


def test_control_characters_and_escapes_leave_a_workbook_that_two_readers_open():
    content = column_of(["Le\x1bak\uffff", "_x0041_", " a & b "])
    assert data_rows(opened(content).active)[0] == ("Le�ak�",)
    rows = load_workbook(io.BytesIO(content)).get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert rows[-3:] == [["Le�ak�"], ["_x0041_"], [" a & b "]]


def test_a_long_list_is_whole_across_blocks_and_keeps_its_gaps(monkeypatch):
    monkeypatch.setattr(sheet_xml, "BLOCK_ROWS", 2)
    values = ["a", "<b>", None, None, 5, "x" * 40_000, 0.5]
    assert [row[0] for row in data_rows(opened(column_of(values)).active)] == [*values[:5], "x" * 32_767, 0.5]


def test_an_empty_table_keeps_its_headings():
    assert opened(column_of([], "rate")).active.cell(workbook.HEADING_ROW, 1).value == "Value"
