"""Finding the separator, the headings and the direction of a table among its first rows."""

import pytest

from qcanalysis.reading.files.headings import read_top
from qcanalysis.reading.files.separators import find_separator
from qcanalysis.reading.files.sideways import lies_sideways
from tests.reading.reading_helpers import DAYS, DEFECTS, TRUTH, by_day, month, read

DATA = [[str(day), "200", str(count)] for day, count in zip(DAYS, DEFECTS, strict=True)]
DATES = [str(day) for day in DAYS[:7]]
TRACKER = [["Item", *DATES], ["Inspected", *["200"] * 7], ["Defective", *"3805127"]]


@pytest.mark.parametrize(
    ("lines", "separator"),
    [
        (["Line 1, March", *["1,5;900"] * 20], ";"),
        (["Report, March", "a|b", "1|2", "3|4"], "|"),
        (["Leak", "No contact", "Loose wire", "Dent", "Bad seal"], ","),
    ],
)
def test_the_separator_is_the_mark_that_cuts_most_evenly(lines, separator):
    assert find_separator(lines) == separator


def test_a_short_title_is_not_the_headings_of_a_table_that_has_none():
    top = read_top([["Acme", "Plant two"], *([*row, "1", "2"] for row in DATA)])
    assert (top.headings[0], top.start) == ("Column 1", 1)


def test_a_summary_under_the_data_does_not_take_the_place_of_their_headings():
    assert read_top([["Stichtag", "Inspected", "Rejects"], *DATA, [], ["Line", "Inspected", "Defective"]]).start == 1


def test_a_title_over_a_tracker_is_passed_over():
    assert lies_sideways([["Line 1", "March"], *TRACKER])


def test_a_table_with_a_few_dates_on_top_is_no_tracker():
    top = ["Period", *DATES[:3], "Plant", "North", "Line", "A"]
    assert not lies_sideways([top, ["Inspected", "Defective", "Line", "Shift"], ["200", "3", "A", "1"]])


def test_a_long_table_under_a_row_of_dates_is_no_tracker():
    assert not lies_sideways(
        [["Days", *DATES], ["Inspected", "Defective", "Line", "Shift"], *[["200", "3", "A", "1"]] * 40]
    )


def test_one_cell_of_many_lines_does_not_swamp_the_sample_of_a_small_file():
    note = '"' + "see the log, line 4, of today, again\n" * 2000 + '"'
    assert (
        by_day(read(month("date,inspected,defective,notes", lambda d, y: f"{d},200,{y},{note * (d == DAYS[25])}")))
        == TRUTH
    )
