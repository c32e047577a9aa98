from datetime import date

from hypothesis import given
from hypothesis import strategies as st

from qcanalysis.analysis import View, analyze, stamp_all, stamp_defects, stamp_retests
from qcanalysis.present.section import Stamp
from qcanalysis.selection import Selection

DAILY = b"date,shift,inspected,defective\n2026-03-02,Day,100,4\n2026-03-03,Night,100,6\n"
SUMMARY = b"mode,attempt,count\nLeak,1,40\nLeak,2,31\n"
NIGHTS = View(Selection((("shift", ("Night",)),), start=date(2026, 3, 3)))


def test_a_saved_line_stands_in_for_its_files():
    stamp = Stamp(("mon.csv", "tue.csv"), ("Shift: Night",), line="Line 2")
    assert stamp.describe() == "Line 2 · Shift: Night"
    assert stamp.file_name("report", "html") == "Line-2-Shift-Night-report.html"


def test_a_file_name_has_the_sample_mark_and_counts_the_other_files():
    stamp = Stamp(("mon.csv", "tue.csv", "wed.csv"), sample=True)
    assert stamp.file_name("slides", "pptx") == "SAMPLE-mon-and-2-more-slides.pptx"


@given(st.text(max_size=300), st.text(max_size=300), st.text(max_size=300))
def test_a_file_name_is_one_that_every_system_takes(line, chosen, subject):
    name = Stamp((), (chosen,), True, line=line).file_name(subject, "xlsx")
    assert len(name.encode()) < 255
    assert not set(name) & set('<>:"/\\|?*\0\n')


def test_dates_are_named_only_on_the_data_that_they_filtered():
    records = analyze([DAILY, SUMMARY]).records
    assert stamp_defects(records, NIGHTS).filters == ("shift: Night", "from 3 Mar 2026")
    assert stamp_retests(records, NIGHTS).filters == ()
    assert stamp_all(records, NIGHTS).filters == ("shift: Night (table 1 only)", "from 3 Mar 2026 (table 1 only)")
