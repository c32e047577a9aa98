import io
from datetime import datetime

import openpyxl
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from qcanalysis.export import workbook
from qcanalysis.present.section import Table
from tests.export import hostile


def opened(content):
    return openpyxl.load_workbook(io.BytesIO(content))


def data_rows(sheet):
    return list(sheet.iter_rows(min_row=workbook.HEADING_ROW + 2, values_only=True))


def test_numbers_and_dates_are_real_and_labels_are_as_typed():
    rows = data_rows(opened(workbook.of_tables([hostile.TABLE])).active)
    assert [row[0] for row in rows] == hostile.LABELS
    assert rows[0][1:] == (1200, 0.055, datetime(2026, 2, 1))
    assert rows[2][2] is None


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
    book = opened(workbook.of_tables([hostile.TABLE]))
    assert [row[0] for sheet in book for row in data_rows(sheet)] == hostile.LABELS


@given(st.lists(st.text(st.characters(categories=["L", "N", "P", "S", "Zs"])), min_size=1, max_size=3))
def test_any_titles_make_valid_distinct_sheets(titles):
    tables = [Table("t", title, pd.DataFrame({"n": [1]})) for title in titles * 2]
    assert len(opened(workbook.of_tables(tables)).sheetnames) == len(tables)
