"""Bytes to cells: encodings, quotes, uneven rows and the pieces of a large file."""

import csv
import io
from types import SimpleNamespace

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qcanalysis.reading import limits
from qcanalysis.reading.files import delimited, pieces
from qcanalysis.reading.files.pieces import Body, parse_body
from qcanalysis.reading.files.text import read_text
from qcanalysis.reading.stopping import stoppable
from qcanalysis.samples.templates import TEMPLATES
from tests.reading.reading_helpers import DAYS, TRUTH, by_day, histories, month, read, refusal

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


@pytest.mark.parametrize("footer", ["", "Total: 40 units\n"])
def test_a_log_in_many_pieces_is_the_same_log(monkeypatch, footer):
    content = TEMPLATES["log"] + footer.encode()
    whole = read(content)
    monkeypatch.setattr(pieces, "PIECE", len(content) // 7)
    monkeypatch.setattr(delimited, "_WORTH_PACKING", 0)
    packed = read(content)
    assert (histories(packed), packed.rows) == (histories(whole), whole.rows)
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
    [
        ("Date;Pièces contrôlées;Rebuts", "cp1252"),
        ("Día;Producción;Rechazos", "cp1252"),
        ("일자;검사수량;불량수량", "cp949"),
        ("日付;検査数;不良数", "cp932"),
    ],
)
def test_a_doubtful_encoding_is_read_rightly_or_offered_first(headings, encoding):
    content = month(headings, lambda d, y: f"{d};200;{y}").encode(encoding)
    try:
        records = read(content)
    except ValueError as error:
        records = read(content, **{error.question.option: error.question.choices[0][1]})
    assert (by_day(records), ";".join(records.files[0].headings)) == (TRUTH, headings)


def test_a_read_can_be_stopped_within_a_file(monkeypatch):
    monkeypatch.setattr(pieces, "PIECE", 100)
    turns = [None] * 3
    with pytest.raises(IndexError, match="pop from empty"), stoppable(turns.pop):
        read(TEMPLATES["log"])


def test_what_this_computer_cannot_hold_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "_ALWAYS_THERE", 0)
    monkeypatch.setattr(limits.psutil, "virtual_memory", lambda: SimpleNamespace(available=1000))
    assert "GB of memory" in str(refusal(TEMPLATES["log"].decode().encode("utf-16")))


@pytest.mark.parametrize("row", ["A1\0\0,Leak", "A1,\x1b[31mLeak\x1b[0m", "A1,Leak."])
def test_padding_colours_and_a_full_stop_split_no_unit_or_mode(row):
    passes = "".join(f"B{number},PASS\n" for number in range(30))
    assert histories(read(f"serial,result\nA1,Leak\n{row}\n{passes}"))[0] == "A1: Leak Leak"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le"])
def test_a_loggers_padding_at_the_end_is_ignored(encoding):
    content = month("date,inspected,defective", lambda d, y: f"{d},200,{y}").encode(encoding)
    assert by_day(read(content + bytes(4096))) == TRUTH
