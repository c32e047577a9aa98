import subprocess
import sys
from contextlib import suppress
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qcanalysis.reading import limits
from qcanalysis.reading.errors import InputError
from qcanalysis.reading.files import delimited
from qcanalysis.reading.read import read_sources
from qcanalysis.reading.source import Source
from qcanalysis.samples.templates import TEMPLATES
from tests.reading.reading_helpers import month, read, refusal, workbook

HEADINGS = "date,time,month,year,sample,n,good,defects,rate,mode,result,id,attempt,count,operation,line,notes,1,2,"
CELLS = '2026-01-20,03/04/26,23:59,Jan,0,1,2,7,100,-1,1e99,0.5,5%,pass,FAIL,leak 1.5V,Error,Total,All,A1,n/a,²,",\0,,'
BOOK = workbook(Data=[line.split(",") for line in TEMPLATES["daily"].decode().splitlines()])


@st.composite
def tables(draw):
    headings = draw(st.lists(st.sampled_from(HEADINGS.split(",")), min_size=1, max_size=6))
    pools = [draw(st.lists(st.sampled_from(CELLS.split(",")), min_size=1, max_size=3)) for _ in headings]
    rows = draw(st.lists(st.tuples(*map(st.sampled_from, pools)), max_size=8))
    return "\n".join(",".join(row) for row in [headings, *rows]).encode()


@st.composite
def damaged(draw):
    content = draw(st.sampled_from([*TEMPLATES.values(), BOOK]))
    start = draw(st.integers(0, len(content)))
    return content[:start] + draw(st.binary(max_size=4)) + content[start + draw(st.integers(0, 60)) :]


@settings(max_examples=400)
@given(st.lists(st.binary() | tables() | damaged(), min_size=1, max_size=2), st.sampled_from([None, 100]))
def test_any_bytes_end_in_records_or_an_input_error(contents, sample_size):
    with suppress(InputError):
        records = read(*contents, sample_size=sample_size)
        assert 0 < records.rows.used <= records.rows.read
        if daily := records.daily:
            assert ((daily.inspected > 0) & (daily.defective >= 0) & (daily.defective <= daily.inspected)).all()
        if records.log and not (records.daily or records.summary):
            assert records.log.starts[-1] == len(records.log.mode.codes) == records.rows.used


@pytest.mark.parametrize("kind", TEMPLATES)
def test_each_template_is_read_as_its_kind(kind):
    records = read(TEMPLATES[kind])
    assert (list(records.names), records.rows.set_aside) == ([kind], {})


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"%PDF-1.7\n1 0 obj", "PDF"), (b"\x89PNG\r\n", "picture"), (b"PK\x03\x04junk", "ZIP"), (b" \n", "empty")],
)
def test_other_files_are_named_for_what_they_are(content, cause):
    assert cause in str(refusal(content))


@pytest.mark.parametrize(
    ("limit", "content"),
    [
        ("FILE_BYTES", TEMPLATES["log"]),
        ("ROWS", TEMPLATES["log"]),
        ("MODES", TEMPLATES["log"]),
        ("GROUPS", TEMPLATES["log"]),
        ("WORKBOOK_BYTES", BOOK),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_limit_is_enforced(monkeypatch, limit, content):
    monkeypatch.setattr(limits, limit, 1)
    assert "the limit is 1." in str(refusal(content))


def test_a_column_with_too_many_groups_is_no_filter_and_that_is_said(monkeypatch):
    monkeypatch.setattr(limits, "GROUPS", 1)
    records = read(TEMPLATES["daily"])
    assert not records.daily.attributes
    assert '"line" has over 1 different values' in records.remarks[0]


UNDER_A_CAP = """
import pathlib, resource, sys
from qcanalysis.reading.read import InputError, Source, read_sources
resource.setrlimit(resource.RLIMIT_DATA, (3 << 30, 3 << 30))
for path in pathlib.Path(sys.argv[1]).iterdir():
    try:
        read_sources([Source(path.name, path)])
    except InputError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap needs Linux")
def test_files_past_the_real_limits_are_refused_under_a_memory_cap(tmp_path):
    (tmp_path / "row.csv").write_bytes(b"id,result\n" + b"A,pass\n" * 200 + b"B" * 2 * limits.ROW_BYTES)
    (tmp_path / "wide.csv").write_bytes(b"a," * 3_000_000)
    (tmp_path / "long.csv").write_bytes(b"id,result\nA,pass\nB,pass\n" + b"\n" * (limits.ROWS + 1))
    with (tmp_path / "large.csv").open("wb") as large:
        large.truncate(limits.FILE_BYTES + 1)
    run = subprocess.run([sys.executable, "-c", UNDER_A_CAP, tmp_path], capture_output=True, text=True, timeout=60)
    assert run.stdout.count("the limit is") == 4, run.stdout + run.stderr


GOOD = month("date,inspected,defective", lambda d, y: f"{d},200,{y}")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (month("date,inspected,defective", lambda d, y: f"{d},#REF!,{y}"), '#REF! in the column "inspected"'),
        (month("Day,Tested,Failed", lambda d, y: f"#######,200,{y}"), "Widen that column"),
        (month("date,inspected,defective", lambda d, y: f"{d},{10**13},{y}"), "within the limit of 1,000,000,000,000"),
        (month("Day,Tested,Defect rate", lambda d, y: f"{d},200,"), 'The column "Defect rate" is empty'),
        ("Datum;Geprüft;Ausschuss\n", "no data rows"),
        (bytes(range(256)) * 4, "holds no table"),
        ("Dear all,\n\nhere is the export for this week.\nThe tester on line two was down.\n", "No table was found"),
        ("".join(f"setting {n},{n}\n" for n in range(150)) + GOOD, "No headings were found in the first 100 rows"),
    ],
    ids=[
        "broken formulas",
        "narrow column",
        "huge count",
        "empty column",
        "only headings",
        "binary",
        "prose",
        "late headings",
    ],
)
def test_an_error_names_its_cause_and_which_of_two_files_of_one_name(content, cause):
    sources = [Source("export.csv", each.encode() if isinstance(each, str) else each) for each in (GOOD, content)]
    with pytest.raises(InputError, match=cause) as caught:
        read_sources(sources)
    assert caught.value.source == 1


def test_a_file_with_only_the_usual_headings_is_mentioned():
    assert "file2 has headings but no data rows." in read(GOOD, "date,inspected,defective\n").remarks


def test_rows_that_memory_cannot_hold_are_refused_before_they_are_loaded(monkeypatch):
    monkeypatch.setattr(limits, "_ALWAYS_THERE", 0)
    monkeypatch.setattr(limits.psutil, "virtual_memory", lambda: SimpleNamespace(available=1000))
    monkeypatch.setattr(delimited, "parse_body", None)
    assert "rows of 3 columns needs about" in str(refusal(GOOD))
