import io
import tracemalloc
import zipfile
from datetime import datetime, timedelta

import openpyxl
import pytest
import xlsxwriter

from qcanalysis.reading.files import workbook as workbooks
from qcanalysis.reading.files.markup import prepare
from qcanalysis.reading.stopping import stoppable
from tests.reading.reading_helpers import DAYS, DEFECTS, TRUTH, by_day, by_step, read, refusal, workbook

HEADINGS = ["Date", "Inspected", "Defective"]
ROWS = [[day, 200, count] for day, count in zip(DAYS, DEFECTS, strict=True)]
WEEKS = {f"Week {n + 10}": [HEADINGS, *ROWS[7 * n : 7 * n + 7]] for n in range(3)}


def edited(rows, change):
    book, content = openpyxl.load_workbook(io.BytesIO(workbook(Data=rows))), io.BytesIO()
    change(book.active)
    book.save(content)
    return content.getvalue()


def written(rows, result=lambda row: 0):
    """By a program that gives every formula a result, 0 unless it is told one."""
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"default_date_format": "yyyy-mm-dd"}) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            for column, cell in enumerate(row):
                sheet.write(number, column, cell, *([None, result(row)] if str(cell).startswith("=") else []))
    return content.getvalue()


def weeks(*numbers):
    return workbook(**{f"Week {n}": WEEKS[f"Week {n}"] for n in numbers})


def answer(error, label):
    return dict(error.question.choices)[label]


@pytest.mark.parametrize("place", ["Z1048576", "XFD1048576", "A1048576", "XFD3"])
def test_cost_follows_the_filled_cells(place):
    content = edited([HEADINGS, *ROWS], lambda sheet: sheet.__setitem__(place, 1))
    layout = prepare(content, ["Data"])[1]["Data"]
    assert len(layout.rows) * len(layout.columns) < 2000
    tracemalloc.start()
    records = read(content)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (by_day(records), records.rows.read) == (TRUTH, len(ROWS))
    assert peak < 10_000_000


def test_a_formatted_last_row_costs_nothing():
    def format_far(sheet):
        for column in range(1, 60):
            sheet.cell(1_048_576, column).number_format = "0.00"

    assert by_day(read(edited([HEADINGS, *ROWS], format_far))) == TRUTH


def test_rows_after_a_long_gap_are_read_and_keep_their_numbers():
    def move(sheet):
        sheet.move_range("A20:C31", rows=500_000)
        sheet["C500025"] = "many"

    records = read(edited([HEADINGS, *ROWS], move))
    assert (records.rows.used, [row.number for row in records.set_aside]) == (29, [500_025])


def test_a_binary_workbook_with_a_far_cell_is_refused():
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        extent = b"".join(n.to_bytes(4, "little") for n in (0, 1_048_575, 0, 16_383))
        archive.writestr("xl/worksheets/sheet1.bin", b"\x81\x01\x00\x94\x01\x10" + extent)
    assert "the limit is" in str(refusal(content.getvalue()))


@pytest.mark.parametrize("error", ["#REF!", "#N/A", "#DIV/0!", "#VALUE!"])
@pytest.mark.parametrize("broken", [10, 30])
def test_an_error_cell_is_no_count(error, broken):
    rows = [[day, 200, error if n < broken else count] for n, (day, _, count) in enumerate(ROWS)]
    assert f'{error} in the column "Defective"' in str(refusal(workbook(Data=[HEADINGS, *rows])))


@pytest.mark.parametrize("write", [written, lambda rows: workbook(Data=rows)], ids=["as 0", "as blank"])
def test_formulas_that_were_never_calculated(write):
    assert "Open the file in Excel and save it" in str(
        refusal(write([HEADINGS, *([d, n, f"={y}"] for d, n, y in ROWS)]))
    )
    assert by_day(read(write([[*HEADINGS, "Defect %"], *([*row, "=C2/B2"] for row in ROWS)]))) == TRUTH


def test_formulas_with_results_are_read():
    content = written([HEADINGS, *([d, n, f"={y}"] for d, n, y in ROWS)], lambda row: int(row[2][1:]))
    assert by_day(read(content)) == TRUTH


@pytest.mark.parametrize("lines", ["AB", (1, 2)])
def test_a_merged_label_covers_its_rows(lines):
    def merge(sheet):
        for top in range(2, 122, 2):
            sheet.merge_cells(f"B{top}:B{top + 1}")

    rows = [[day, line, shift, 50, 1] for day in DAYS for line in lines for shift in ("Early", "Late")]
    line = read(edited([["Date", "Line", "Shift", "Inspected", "Defective"], *rows], merge)).daily.attributes["Line"]
    assert [line.names[code] for code in line.codes] == [str(row[1]) for row in rows]


def test_a_merged_count_is_not_repeated():
    def merge(sheet):
        for top in range(2, 62, 2):
            sheet.merge_cells(f"A{top}:A{top + 1}")
            sheet.merge_cells(f"B{top}:B{top + 1}")

    rows = [row for d, n, y in ROWS for row in ([d, n, "Dent", y // 2], [d, n, "Burr", y - y // 2])]
    assert by_day(read(edited([["Date", "Inspected", "Defect type", "Defective"], *rows], merge))) == TRUTH


def test_hidden_rows_count_and_are_mentioned():
    records = read(edited([HEADINGS, *ROWS], lambda sheet: sheet.row_dimensions.group(5, 8, hidden=True)))
    assert by_day(records) == TRUTH
    assert any("hidden" in remark and remark.endswith(": 4.") for remark in records.remarks)


def test_a_short_sheet_with_another_column_is_offered():
    content = workbook(Old=[HEADINGS, *ROWS[:28]], New=[[*HEADINGS, "Notes"], *ROWS[28:]], Lists=[["Line"], ["A"]])
    assert [label for label, _ in refusal(content).question.choices] == ["Old", "New", "All of them"]
    records = read(content, sheet="*")
    assert by_day(records) == TRUTH
    assert any(remark.endswith("Not read: Lists.") for remark in records.remarks)


def test_a_remembered_sheet_does_not_hide_a_new_one():
    remembered = answer(refusal(weeks(10, 11)), "Week 11")
    assert min(by_day(read(weeks(10, 11), sheet=remembered))) == str(DAYS[7])
    again = refusal(weeks(10, 11, 12), sheet=remembered)
    assert [label for label, _ in again.question.choices] == ["Week 12", "Week 11", "All of them"]
    for label, first in (("Week 12", 14), ("Week 11", 7)):
        assert min(by_day(read(weeks(10, 11, 12), sheet=answer(again, label)))) == str(DAYS[first])


def test_a_sheet_asked_for_by_name_is_read_and_the_others_are_named():
    records = read(weeks(10, 11, 12), sheet="week 11")
    assert records.names["daily"] == ("file1 (Week 11)",)
    assert any(remark.endswith("Not read: Week 10, Week 12.") for remark in records.remarks)
    assert 'no sheet "Week 9"' in str(refusal(weeks(10), sheet="Week 9"))


def test_answers_about_two_workbooks_are_both_kept():
    books = [weeks(10, 11), workbook(North=WEEKS["Week 12"], South=WEEKS["Week 10"])]
    first = answer(refusal(*books), "Week 11")
    both = answer(refusal(*books, sheet=first), "North")
    assert read(*books, sheet=both).names["daily"] == ("file1 (Week 11)", "file2 (North)")


@pytest.mark.parametrize("name", ["{}", "W{}", "Day {}"])
def test_a_short_tracker_with_periods_across_the_top_is_no_retest_summary(name):
    rows = [["Item", *map(name.format, range(1, 8))], ["Input", *[200] * 7], ["Fail", *DEFECTS[:7]]]
    assert by_step(read(workbook(Tracker=rows))) == DEFECTS[:7]


def test_a_password_is_named_as_the_cause():
    locked = b"\xd0\xcf\x11\xe0" + bytes(600) + "EncryptedPackage".encode("utf-16-le")
    assert "protected by a password" in str(refusal(locked))


def test_a_far_cell_in_an_open_document_costs_nothing():
    cell = '<table:table-cell office:value-type="string" office:string-value="{}"/>'.format
    rows = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in [HEADINGS, *ROWS])
    gap = '<table:table-cell table:number-columns-repeated="40"/>'
    rows += f'<table:table-row table:number-rows-repeated="1000000">{gap}</table:table-row>'
    rows += f"<table:table-row>{gap}{cell('x')}</table:table-row>"
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="Data">{rows}</table:table>')
    assert by_day(read(content.getvalue())) == TRUTH


def test_a_read_can_be_stopped_within_a_sheet(monkeypatch):
    monkeypatch.setattr(workbooks, "_BETWEEN_CHECKPOINTS", 1)
    monkeypatch.setattr(workbooks, "sheet_of_rows", None)
    turns = [None] * 20
    with pytest.raises(KeyboardInterrupt), stoppable(lambda: turns.pop() if turns else _interrupt()):
        read(workbook(Data=[HEADINGS, *ROWS]))


def _interrupt():
    raise KeyboardInterrupt


def test_a_midnight_that_has_drifted_keeps_its_day():
    rows = [[datetime(day.year, day.month, day.day) - timedelta(milliseconds=3), n, y] for day, n, y in ROWS]
    assert by_day(read(workbook(Data=[HEADINGS, *rows]))) == TRUTH


def test_a_sheet_like_the_others_is_offered_though_its_dates_are_missing():
    content = workbook(Old=[HEADINGS, *ROWS[:28]], New=[HEADINGS, [None, 200, 3], [None, 200, 4]])
    assert [label for label, _ in refusal(content).question.choices] == ["Old", "New", "All of them"]
