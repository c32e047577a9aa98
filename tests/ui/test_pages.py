"""The pages and their frame, run without a browser."""

import gc
import html
import re
import subprocess
import sys
import weakref
from datetime import date
from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from qcanalysis.reading import read
from qcanalysis.reading.stopping import checkpoint
from qcanalysis.samples.templates import TEMPLATES
from qcanalysis.ui.state import visits
from tests.browser import files

HERE = Path(__file__).parent
PAGES = ["overview", "daily_defects", "retest_summary", "mode_comparison", "data_check"]
NO_SAMPLE_SIZE = b"date,defective\n" + b"".join(b"2026-01-%d,%d\n" % (day, 4 + day % 3) for day in range(10, 31))


def start(page="overview", **address):
    app = AppTest.from_file(HERE / "app.py", default_timeout=90)
    app.query_params.update(address)
    return visit(app.run(), page)


def visit(app, page):
    return checked(app.switch_page(str(HERE.parents[1] / "pages" / f"{page}.py")).run())


def upload(app, **contents):
    return checked(app.file_uploader[0].set_value([(f"{n}.csv", c, "text/csv") for n, c in contents.items()]).run())


def click(app, label):
    return checked(next(button for button in app.button if label in button.label).click().run())


def control(widgets, label):
    return next(widget for widget in widgets if widget.label == label)


def checked(app):
    assert not app.exception
    return app


def text(app):
    bodies = [element.proto.body for element in app.main.get("html")]
    bodies += [element.value for element in (*app.header, *app.title, *app.warning)]
    return html.unescape(re.sub(r"<style>.*?</style>|<[^>]*>", "", " ".join(bodies), flags=re.S))


def charts(app):
    return [html.unescape(part.proto.body) for part in app.main.get("html") if "qc-chart" in part.proto.body]


@pytest.mark.parametrize("page", PAGES)
def test_before_an_upload_every_page_says_what_to_upload(page):
    app = start(page)
    assert "Test log" in text(app)
    assert not charts(app)


@pytest.mark.parametrize("page", PAGES[:4])
def test_a_sample_is_marked_on_the_page_and_inside_every_chart(page):
    app = start(page, sample="board_line")
    assert "Sample data, not your own" in text(app)
    assert charts(app)
    assert all("SAMPLE DATA" in chart and "simulated_board_line.csv" in chart for chart in charts(app))


def test_a_page_without_its_kind_of_data_says_what_it_needs():
    app = upload(start("retest_summary"), counts=files.daily())
    assert "needs a retest summary" in text(app)
    assert "9 Feb" in text(visit(app, "daily_defects"))


def test_an_upload_ends_the_sample_and_takes_none_of_its_settings():
    app = upload(start("daily_defects", sample="golf_balls", period="month", to="2026-01-20"), mine=files.daily())
    assert "9 Feb" in text(app)
    assert all("SAMPLE" not in chart and "mine.csv" in chart for chart in charts(app))
    assert set(app.query_params) == {"files"}


def test_a_file_that_joins_earlier_ones_says_so_and_can_be_shown_alone():
    app = upload(start("daily_defects"), yesterday=files.daily())
    upload(app, today=files.daily().replace(b"2026", b"2025"))
    assert "today.csv joined yesterday.csv" in text(app)
    click(app, "Show only the new file")
    assert all("today.csv" in chart and "yesterday.csv" not in chart for chart in charts(app))


@pytest.mark.parametrize("page", ["overview", "daily_defects", "weekly_review"])
def test_a_preset_is_compared_with_the_time_before_it(page):
    app = upload(start(page, dates="last_week"), counts=files.daily(after=40))
    assert "Too little" not in text(app)
    assert ("the week before" if page == "weekly_review" else "worse than the usual 2.5%") in text(app)


def test_a_failed_upload_hides_the_old_charts_and_loses_nothing():
    app = upload(start("daily_defects"), good=files.daily())
    upload(app, scan=b"%PDF-1.7\n\x00\x01")
    assert "scan.csv" in text(app)
    assert not charts(app)
    click(app, "Go on without scan")
    assert "9 Feb" in text(app)
    assert "scan.csv left out" in text(app)


def test_an_answer_is_kept_in_the_address_and_a_bookmark_asks_nothing():
    app = upload(start("daily_defects"), counts=NO_SAMPLE_SIZE)
    assert not charts(app)
    app.text_input(key="typed:reading").set_value("100")
    click(app, "Use this number")
    assert "5.0%" in text(app)
    tomorrow = upload(start("daily_defects", **app.query_params), next_day=NO_SAMPLE_SIZE + b"2026-01-31,5\n")
    assert charts(tomorrow)
    assert "sample size 100" in text(tomorrow)


@pytest.mark.parametrize("page", PAGES)
def test_every_page_counts_the_rows_set_aside(page):
    app = upload(start(page), counts=files.daily() + b"\n2026-03-02,200,broken")
    assert "1 row set aside" in [link.proto.label for link in app.main.get("page_link")]


def test_filters_survive_a_page_switch_and_never_read_the_file_again(monkeypatch):
    app = upload(start("daily_defects"), filtered=files.log())
    monkeypatch.setattr(read, "read_sources", lambda *_: pytest.fail("read again"))
    control(app.multiselect, "line").select("East").run()
    control(app.date_input, "From").set_value(date(2026, 3, 4)).run()
    visit(app, "retest_summary")
    assert charts(app)
    assert all("line: East" in chart and "4 Mar" in chart for chart in charts(app))
    assert set(app.query_params) == {"only.line", "from", "files"}


def test_nonsense_in_the_address_is_ignored():
    nonsense = {"period": "eon", "max_attempts": "-1", "from": "1999-01-01", "only.plant": "x", "column": "?"}
    assert "9 Feb" in text(upload(start("daily_defects", **nonsense), counts=files.daily()))


def test_one_changed_cell_under_the_same_name_changes_the_result():
    app = upload(start("daily_defects"), counts=files.daily())
    before = charts(app)
    upload(click(app, "Remove counts"), counts=files.daily().replace(b"2026-01-15,200,4", b"2026-01-15,200,9"))
    assert charts(app) != before


def test_two_files_of_one_name_are_told_apart_and_only_the_one_at_fault_is_offered():
    app = upload(upload(start("daily_defects"), data=files.daily()), data=b"%PDF-1.7\n\x00\x01")
    offered = [button.label.replace("\\", "") for button in app.main.button if "Go on" in button.label]
    assert offered == ["Go on without data (2).csv"]
    assert charts(click(app, "Go on without"))
    assert not charts(click(app, "Undo"))
    assert charts(click(app, "Remove data \\(2"))
    assert not charts(click(app, "Put back"))


def test_the_reading_stands_beside_the_answer():
    app = upload(start("daily_defects"), counts=files.daily())
    assert "615 defective of 12,000" in text(app)
    assert "Change the reading" in [link.proto.label for link in app.main.get("page_link")]


def test_an_unchanged_template_is_sample_data():
    app = upload(start("daily_defects"), mine=TEMPLATES["daily"])
    assert "Sample data, not your own" in text(app)
    assert all("SAMPLE DATA" in chart for chart in charts(app))


def test_excluding_every_day_is_no_dead_end():
    days = ["2026-03-02", "2026-03-03"]
    app = upload(start("daily_defects", exclude=days), counts=b"date,n,ng\n2026-03-02,9,1\n2026-03-03,9,2\n")
    assert "No rows are left" in text(app)
    assert charts(click(app, "Put the excluded days back"))


def test_a_date_preset_is_kept_by_name_and_gives_way_to_a_typed_date():
    app = upload(start("daily_defects"), counts=files.daily())
    checked(control(app.radio, "Dates").set_value("Last week: 16 Feb – 22 Feb 2026").run())
    assert "of 1,400 inspected" in text(app)
    assert set(app.query_params) == {"dates", "files"}
    checked(control(app.date_input, "From").set_value(date(2026, 2, 21)).run())
    assert "of 400 inspected" in text(app)
    assert set(app.query_params) == {"from", "to", "files"}


def test_a_refused_number_says_why_and_leaves_the_old_one():
    app = upload(start("daily_defects", daily_tab="Cost", price="3"), counts=files.daily())
    field = next(field for field in app.text_input if field.label.startswith("Cost of one"))
    assert "can be read two ways" in text(checked(field.set_value("1,250").run()))
    assert control(app.text_input, field.label).value == "3"
    assert checked(control(app.text_input, field.label).set_value("12,50").run()).query_params["price"] in (
        "12.5",
        ["12.5"],
    )


def test_removing_a_file_stops_the_work_on_it(monkeypatch):
    steps = []

    def read_slowly(sources, options):
        for step in range(3):
            checkpoint()
            steps.append(step)
            if step == 1:
                tray = visits.current().tray
                tray.use(tray.in_use()[0], False)  # as a click does, from the run that it starts

    monkeypatch.setattr(read, "read_sources", read_slowly)
    app = upload(start(), huge=files.daily())
    assert steps == [0, 1]
    assert "Drop a CSV" in text(checked(app.run()))


@pytest.mark.parametrize("clicks", [["Remove one", "Remove two", "Forget one", "Forget two"], ["Remove all"]])
def test_a_forgotten_file_leaves_memory(clicks):
    app = upload(upload(start(), one=files.log()), two=files.daily())
    held = [weakref.ref(file) for file in app.session_state["visit"].tray.files]
    for label in clicks:
        click(app, label)
    gc.collect()
    assert [file() for file in held] == [None, None]


def test_the_first_page_waits_for_no_numerical_library():
    script = "import sys, dashboard; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], cwd=HERE.parents[1], capture_output=True, text=True).stdout
    assert "qcanalysis.ui.shell" in loaded.split()
    assert not {"numpy", "scipy", "pandas", "pyarrow"} & {*loaded.split()}
