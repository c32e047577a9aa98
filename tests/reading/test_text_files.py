"""Bytes to cells: encodings, quotes, uneven rows and the pieces of a large file."""

import csv
import io
from types import SimpleNamespace

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qcanalysis.reading import limits, parallel
from qcanalysis.reading.files import delimited, pieces
from qcanalysis.reading.files.pieces import Body, parse_body
from qcanalysis.reading.files.text import read_text
from qcanalysis.reading.stopping import stoppable
from qcanalysis.samples.templates import TEMPLATES
from tests.reading.reading_helpers import DAYS, DEFECTS, TRUTH, by_day, histories, month, read, refusal, workbook

HEADINGS = ("a", "b", "c")
WRITTEN = [
    "",
    "x",
    "12",
    " ",
    'screen 5"',
    'a""b',
    '"q"',
    '""',
    '"a,b"',
    '"two\nlines"',
    '"say ""hi"""',
    '"x,\r\n"',
    "é",
]


@settings(max_examples=200)
@given(
    st.lists(st.lists(st.sampled_from(WRITTEN), max_size=5), min_size=1, max_size=12),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from([8, 30, 1000]),
)
def test_pieces_of_any_size_agree_with_the_standard_library(rows, line_end, size):
    text = "".join(",".join(row) + line_end for row in rows)
    body = Body(read_text(text.encode(), len(text.encode()), "utf-8"), 0, ",", HEADINGS, 2)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pieces, "PIECE", size)
        cells = parse_body(body, dict.fromkeys(HEADINGS, pa.string()))
    expected = [row + [""] * 3 for row in csv.reader(io.StringIO(text, newline=""))]
    overfull = [place for place, row in enumerate(expected) if "".join(row[3:]).strip()]
    found = [list(row.values()) for row in cells.columns.to_pylist()]
    assert list(cells.overfull) == overfull
    assert [row[: 3 - (place in overfull)] for place, row in enumerate(found)] == [
        row[: 3 - (place in overfull)] for place, row in enumerate(expected)
    ]


@pytest.mark.parametrize("odd", ["", "\n", "Total: 40 units\n", "0000-00-00 00:00:00,SN1,T1,PASS,\n", "a,b,c,d,e,f\n"])
@pytest.mark.parametrize("place", [300, 10_000])
def test_a_log_in_many_pieces_is_the_same_log(monkeypatch, odd, place):
    lines = TEMPLATES["log"].splitlines(keepends=True)
    content = b"".join([*lines[:place], odd.encode(), *lines[place:]])
    whole = read(content)
    monkeypatch.setattr(pieces, "PIECE", len(content) // 7)
    monkeypatch.setattr(delimited, "_WORTH_PACKING", 0)
    monkeypatch.setattr(parallel, "_WORTH_THREADS", 0)
    packed = read(content)
    assert (histories(packed), packed.set_aside) == (histories(whole), whole.set_aside)
    assert packed.log.time.ticks.tolist() == whole.log.time.ticks.tolist()


def test_separators_in_a_last_column_of_prose_stay_in_it():
    rows = "".join(f"U{n},{'FAIL,leak, at seal, left' if n % 5 == 0 else 'PASS'}\n" for n in range(20))
    assert read("serial,result,reason\n" + rows).log.mode.names == ("leak, at seal, left",)


@pytest.mark.parametrize("place", [0, 5, 29])
@pytest.mark.parametrize(
    "long", ["x" * 200_000, "a line, of text\n" * 20_000, "x" * 3_000_000], ids=["200k", "lines", "3M"]
)
def test_one_very_long_cell_among_cells_of_several_lines(place, long):
    notes = {DAYS[place]: long}
    content = month("date,inspected,defective,notes", lambda d, y: f'{d},200,{y},"{notes.get(d, "one|two")}"')
    assert by_day(read(content.replace("|", "\n"))) == TRUTH


@pytest.mark.parametrize("second", ["", '"', '"next"'], ids=["never closed", "ditto marks", "closed by another"])
def test_a_quote_that_swallows_rows_is_named(second):
    notes = {DAYS[3]: '"', DAYS[9]: second}
    content = month("date,inspected,defective,notes", lambda d, y: f"{d},200,{y},{notes.get(d, '')}")
    assert "Row 5 has a quote mark" in str(refusal(content))


@pytest.mark.parametrize(
    ("headings", "encoding"),
    [("Datum;Geprüft;Ausschuss", "cp1252"), ("Дата;Проверено;Брак", "cp1251"), ("日付;検査数;不良数", "cp932")],
)
def test_an_encoding_is_detected(headings, encoding):
    records = read(month(headings, lambda d, y: f"{d};200;{y}").encode(encoding))
    assert (by_day(records), ";".join(records.files[0].headings)) == (TRUTH, headings)


@pytest.mark.parametrize(
    ("headings", "encoding"),
    [
        ("Date;Pièces contrôlées;Rebuts", "cp1252"),
        ("Día;Producción;Rechazos", "cp1252"),
        ("일자;검사수량;불량수량", "cp949"),
    ],
)
def test_where_a_few_letters_fit_another_alphabet_the_right_one_is_offered_first(headings, encoding):
    content = month(headings, lambda d, y: f"{d};200;{y}").encode(encoding)
    question = refusal(content).question
    assert (question.option, question.choices[0][1]) == ("encoding", encoding)
    assert by_day(read(content, encoding=encoding)) == TRUTH


def test_a_garbled_heading_does_not_let_another_column_take_its_place():
    text = month("Date;Production;Pièces contrôlées;Rebuts", lambda d, y: f"{d};5000;200;{y}")
    assert refusal(text.encode("cp1252")).question.choices[0][1] == "cp1252"
    assert by_day(read(text.encode("cp1252"), encoding="cp1252")) == TRUTH
    assert refusal(text.encode("utf-8"), encoding="cp1252").question.choices[0][1] == "utf-8"


def test_a_read_can_be_stopped_within_a_file(monkeypatch):
    monkeypatch.setattr(pieces, "PIECE", 100)
    turns = [None] * 3
    with pytest.raises(IndexError, match="pop from empty"), stoppable(turns.pop):
        read(TEMPLATES["log"])


def test_what_this_computer_cannot_hold_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "_ALWAYS_THERE", 0)
    monkeypatch.setattr(limits.psutil, "virtual_memory", lambda: SimpleNamespace(available=1000))
    assert "GB of memory" in str(refusal(TEMPLATES["log"].decode().encode("utf-16")))


@pytest.mark.parametrize(
    "row", ["A1\0\0,Leak", "A1,\x1b[31mLeak\x1b[0m", "A1,Leak.", "\x02A1\x03,Leak\x03", "\ufeffA1\xa0,Le\u200bak"]
)
def test_padding_colours_and_a_full_stop_split_no_unit_or_mode(row):
    passes = "".join(f"B{number},PASS\n" for number in range(30))
    assert histories(read(f"serial,result\nA1,Leak\n{row}\n{passes}"))[0] == "A1: Leak Leak"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le"])
def test_a_loggers_padding_at_the_end_is_ignored(encoding):
    content = month("date,inspected,defective", lambda d, y: f"{d},200,{y}").encode(encoding)
    assert by_day(read(content + bytes(4096))) == TRUTH


CLEAN = month("date,inspected,defective", lambda d, y: f"{d},200,{y}")
TOP, *LINES = CLEAN.splitlines(keepends=True)
AS_SAVED = {
    "two exports joined, each with a byte order mark": "".join(
        ["\ufeff", TOP, *LINES[:15], "\ufeff", TOP, *LINES[15:]]
    ),
    "marks of writing direction": CLEAN.replace("2026-", "\u200e2026-\u200e").replace(",200", ",\u200e200"),
    "each line in one cell": "".join(f'"{line}"\n' for line in CLEAN.splitlines()),
    "each line in one cell of a workbook": workbook(Data=[[line] for line in CLEAN.replace(",", ";").splitlines()]),
    "a footer with a date of its own": CLEAN + "Printed 03/04/2026 10:15\n",
    "a total without a label, far below": CLEAN + "\n" * 20 + f",6000,{sum(DEFECTS)}\n",
    "the report's date and totals on top": f"2026-02-04,6000,{sum(DEFECTS)}\n\n" + CLEAN,
}


@pytest.mark.parametrize("form", AS_SAVED)
def test_a_file_as_it_was_saved_gives_the_clean_result(form):
    assert by_day(read(AS_SAVED[form])) == TRUTH


@pytest.mark.parametrize("top", ["", "Date,Inspected,Defective,Notes\n", "when,n,x\n"])
def test_data_above_the_headings_are_not_passed_over(top):
    content = "".join(
        [top, *LINES[:2], "date,inspected,defective,notes,line\n", *(f"{x[:-1]},,A\n" for x in LINES[2:])]
    )
    assert "look like data, but the headings stand below them" in str(refusal(content))


def test_data_above_the_headings_matter_only_on_the_sheet_that_is_read():
    rows = [line.split(",") for line in CLEAN.splitlines()]
    content = workbook(Data=rows, Sorted=[*rows[1:], rows[0], *rows[1:]])
    assert by_day(read(content, sheet="Data")) == TRUTH
    assert "Rows 1 to 30 look like data" in str(refusal(content, sheet="Sorted"))


@pytest.mark.parametrize("blank_lines", [1, 2, 3])
def test_blank_lines_between_the_rows_do_not_hide_the_dates(blank_lines):
    for units in range(100, 400, 25):
        rows = (f"2026-03-02 06:{unit // 60:02}:{unit % 60:02},U{unit},PASS" for unit in range(units))
        log = read("time,serial,result\n" + ("\n" * (blank_lines + 1)).join(rows)).log
        assert (log.time.kind, len(log.serials)) == ("dates", units)


@pytest.mark.parametrize(
    ("again", "changed"),
    [("date,inspected,good", True), ("date,defective,inspected", True), ("date,Tested,Rejects", False)],
)
def test_joined_exports_must_mean_the_same_by_their_columns(again, changed):
    content = "".join([TOP, *LINES[:25], f"{again}\n", *LINES[25:]])
    if changed:
        assert "Row 27 has headings again" in str(refusal(content))
    else:
        assert by_day(read(content)) == TRUTH
