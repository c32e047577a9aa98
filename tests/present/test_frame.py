import plotly.graph_objects as go
import pytest
from hypothesis import given
from hypothesis import strategies as st

from qcanalysis.present import frame, theme
from qcanalysis.present.tables import print_table
from tests.export import hostile


@given(st.text("aiW 焊ж", max_size=200), st.integers(60, 900))
def test_wrapping_keeps_every_letter(text, width):
    lines = frame.wrap(text, width, 16, most=999)
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")


def test_text_that_is_cut_says_so():
    assert frame.wrap("word " * 100, 200, 16, most=2)[-1].endswith("…")


def test_a_framed_chart_is_valid_and_carries_its_finding_and_source_as_text():
    layout = go.Figure(frame.framed(hostile.chart(), 1200)).layout
    assert '&lt;img src="/leak-html"&gt; fails most' in layout.title.text
    footer = layout.legend9.title.text
    assert all(part in footer for part in ("SAMPLE DATA", "&gt;.csv", "Line: &lt;/script&gt;", "1 Mar 2026"))


def test_framing_leaves_the_shared_chart_as_it_was():
    chart = hostile.chart()
    before = chart.figure.to_json()
    frame.picture(chart)
    assert chart.figure.to_json() == before


@pytest.mark.parametrize("height", [150, 300, 1000])
def test_pictures_are_sixteen_by_nine_and_never_squash_the_chart(height):
    layout = frame.picture(hostile.chart(height=height))["layout"]
    border = 2 * layout["meta"]["border"]
    assert (layout["width"] + border) * 9 == (layout["height"] + border) * 16
    assert layout["height"] > height


def test_a_picture_is_named_after_its_file_and_subject():
    assert (
        frame.picture_name(hostile.chart("defect_rate"))
        == "SAMPLE-img-src-leak-html-Line-script-script-window-broken-1-script-defect-rate.png"
    )


def test_cells_are_printed_by_their_format():
    printed = print_table(hostile.TABLE, 3)
    assert [row[1:] for row in printed.rows] == [
        ("1,200", "5.5%", "1 Feb 2026"),
        ("1,201", "0.0020%", "2 Feb 2026"),
        ("1,202", "–", "3 Feb 2026"),
    ]
    assert printed.note == "The first 3 of 8 rows."


def test_a_long_name_without_spaces_keeps_its_beginning():
    assert theme.plain("PCB-" + "7" * 60, 10, lines=1) == "PCB-77777…"
    assert theme.plain("7" * 60, 10, lines=2) == "7777777777<br>777777777…"
