"""The "Your data" page, and the questions that reading asks."""

import io

import openpyxl
import pytest

from qcanalysis.export.workbook import of_tables
from qcanalysis.present.section import Stamp
from qcanalysis.ui.panels.data_trust import rows_set_aside, trust_card
from tests.reading.reading_helpers import DAYS, month, read, workbook
from tests.ui.test_pages import checked, click, control, start, text, upload

CLEAN = month("date,inspected,defective", lambda d, y: f"{d},200,{y}")
CELLS = [line.split(",") for line in CLEAN.splitlines()]
READ = "Can I trust this?"


def choose(app, label, option):
    box = next(box for box in app.selectbox if box.label == label)
    return checked(box.set_value(option).run())


def shown(app, label):
    box = next(box for box in app.selectbox if box.label == label)
    return box.options[box.index]


def figures(content):
    return {figure.label: (figure.value, figure.detail) for figure in trust_card(read(content)).figures}


def test_the_card_counts_rows_and_tells_weekends_from_other_gaps():
    weekdays = month("date,n,defects", lambda d, y: f"{d},200,{y}" * (d.weekday() < 5)) + "Total,4400,120\n"
    card = figures(weekdays)
    assert [card[label][0] for label in ("Rows read", "Used", "Set aside")] == ["23", "22", "1"]
    assert card["Gaps"] == ("8 days", "all at weekends")
    shutdown = month("date,n,defects", lambda d, y: f"{d},200,{y}" * (d not in DAYS[2:5]))
    assert figures(shutdown)["Gaps"] == ("3 days", "longest 3 days, after 6 Jan")


@pytest.mark.parametrize(
    ("content", "verdict"),
    [
        (CLEAN, "Every row of data was used. There is enough data"),
        (CLEAN + "soon,200,1\n", "30 of 31 rows could be used."),
        ("".join(CLEAN.splitlines(True)[:4]), "at least 8 days, and the data cover 3"),
        (month("date,sn,result", lambda d, y: f"{d},U{d:%j},{'pass' if y else 'leak'}"), "No unit was tested twice"),
        ("mode,rank,count\nleak,1,6\nleak,2,1\n", "Only 6 units failed"),
    ],
)
def test_the_card_says_whether_there_is_enough_data(content, verdict):
    assert verdict in trust_card(read(content)).verdict.text


def test_the_card_says_when_one_file_takes_the_place_of_another():
    card = trust_card(read("mode,rank,count\nleak,1,6\n", "sn,result\nA,leak\nA,pass\n"))
    assert "not the summary" in card.notes[-1]


def test_rows_set_aside_download_as_text_and_never_as_formulas():
    tables = rows_set_aside(read(CLEAN + "=1+1,200,3\n")).tables
    row = list(openpyxl.load_workbook(io.BytesIO(of_tables(tables, Stamp(("line.csv",))))).active.rows)[-1]
    assert [cell.value for cell in row] == ["file1", 32, "No readable date or time", "=1+1 | 200 | 3"]
    assert row[-1].data_type == "s"


def test_the_preview_shows_markup_as_typed():
    app = upload(start("data_check"), counts=month("date,n,ng,<b>x</b>", lambda d, y: f"{d},200,{y},<img>").encode())
    assert "<b>x</b>" in text(app)
    assert "<img>" in text(app)
    assert any("white-space: nowrap" in html.proto.body for html in app.get("html") if "&lt;img" in html.proto.body)


def test_a_role_can_be_changed_and_the_change_forgotten():
    app = upload(start("data_check"), counts=month("date,n,ng,reworked", lambda d, y: f"{d},200,{y},0").encode())
    choose(app, "Defective units", "reworked")
    assert "With 0 defective units" in text(app)
    assert shown(click(app, "Forget my choices"), "Defective units") == "ng"


def test_swapped_columns_can_be_mended_after_reading_failed():
    app = upload(start("data_check"), counts=month("date,defective,inspected", lambda d, y: f"{d},200,{y}").encode())
    assert READ not in text(app)
    choose(choose(app, "Units inspected", "defective"), "Defective units", "inspected")
    assert "Every row of data was used" in text(app)


def test_the_encoding_and_the_sheet_can_be_changed():
    thai = month("date,n,ng,line", lambda d, y: f"{d},200,{y},สาย").encode("cp874")
    assert "สาย" in text(choose(upload(start("data_check"), counts=thai), "Encoding", "Thai"))
    app = upload(start("data_check"), book=workbook(All=CELLS, Few=[["day", "n", "ng"], *CELLS[1:4]]))
    assert shown(app, "Sheet") == "All, found"
    assert "the data cover 3" in text(choose(app, "Sheet", "Few"))


def test_each_of_two_files_keeps_its_own_answer():
    first, second = (month(header, lambda d, y: f"{d},200,{y}").encode() for header in ("date,n,foo", "date,n,bar"))
    assert READ in text(click(click(upload(start("data_check"), first=first, second=second), "foo"), "bar"))


def units(day):
    return "".join(f"U{n},ICT,pass\nU{n},FCT,pass\n" for n in range(day, day + 30))


QUESTIONS = {
    "Day first": lambda day: f"date,n,ng\n0{day}/03/2026,200,4\n".encode(),
    "7": lambda day: f"sn,result\nA{day},7\nB,7\nC,0\n".encode(),
    "South": lambda day: workbook(North=CELLS, South=CELLS[: 20 + day]),
    "counts the defective": lambda day: f"date,foo,bar\n2026-03-0{day},200,4\n".encode(),
    "Thai": lambda day: f"date,n,ng,line\n2026-03-0{day},200,4,สาย\n".encode("cp874"),
    "0\\.04": lambda day: f"date,n,defect rate\n2026-03-0{day},10000,0.04\n".encode(),
    "names the operation": lambda day: f"sn,station,result\n{units(day)}".encode(),
}


@pytest.mark.parametrize("answer", QUESTIONS)
def test_one_click_answers_a_question_and_the_bookmark_asks_no_more(answer):
    address = {"encoding": "utf-8"} if answer == "Thai" else {}
    app = upload(start("data_check", **address), today=QUESTIONS[answer](1))
    assert "One question" in text(app)
    assert READ in text(click(app, answer))
    assert READ in text(upload(start("data_check", **app.query_params), tomorrow=QUESTIONS[answer](2)))


def test_several_columns_can_name_a_unit_together():
    dies = [(wafer, x) for wafer in ("W1", "W2") for x in range(30)]
    rows = "".join(f"{wafer},{x},{'leak' if x < 3 else 'pass'}\n" for wafer, x in dies)
    app = upload(start("data_check", column=["result:verdict", "unit:"]), dies=f"disc,spot,verdict\n{rows}".encode())
    checked(control(app.multiselect, "Serial number").set_value(["disc", "spot"]).run())
    assert "unit:disc + spot" in app.query_params["column"]
    assert control(app.multiselect, "Serial number").value == ["disc", "spot"]
    assert "60 units" in text(app)


def test_what_is_counted_can_be_changed():
    app = choose(upload(start("data_check"), counts=CLEAN.encode()), "The counts are of", "Defects")
    assert "counted as defects" in text(app)
