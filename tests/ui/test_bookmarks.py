"""An address as the first release wrote it, with every key, still means the same."""

from datetime import date
from urllib.parse import parse_qs

import pytest

from qcanalysis.reading.source import ReadOptions
from qcanalysis.selection import Selection
from qcanalysis.settings.answers import read_options
from qcanalysis.settings.daily import daily_settings
from qcanalysis.settings.retest import retest_settings
from qcanalysis.settings.view import choices_in, view
from tests.browser import files
from tests.reading.reading_helpers import read
from tests.ui.test_pages import charts, control, start, text, upload, visit

BOOKMARK = parse_qs(
    "column=unit%3Aserial&column=result%233&pass=PASS&sample_size=100&day_first=True&rate_in_percent=False"
    "&sheet=March&encoding=utf-8&only.line=East&only.line=West&from=2026-03-03&to=2026-03-25&exclude=2026-03-10"
    "&exclude=2026-03-11&period=week&by=line&max_attempts=3&note=2026-03-05+New+ink&note=2026-03-12+New+mould"
    "&target=2.5&fix=2026-03-16&fix_at=7&made_per_hour=10&made_per_day=200&made_per_week=1000&made_per_month=4000"
    "&made_per_sample=50&made_per_batch=60&price=12.5&sim_before=2.0&sim_after=4.0&sim_size=150&sim_day=20"
    "&first=Contact&second=Cracked&drawn=Cracked&try_limit=2&mode_limit=1%3ACracked&unit_value=40.0&test_cost=3.0"
    "&test_minutes=2.0&hourly_cost=60.0&list=open&daily_tab=Control+chart&retest_tab=Units"
    "&comparison_tab=Retest+policy"
)
TABS = {
    "daily_defects": ("daily_tab", "Where", "Control chart", "Did the fix work?", "Cost", "Are we sampling enough?"),
    "retest_summary": ("retest_tab", "Failure modes", "Yield", "Attempt by attempt", "Stations", "Over time", "Units"),
    "mode_comparison": ("comparison_tab", "Head to head", "Retest policy", "Models side by side"),
}


def test_every_key_keeps_its_meaning():
    columns = (("unit", "serial"), ("result", 3))
    assert read_options(BOOKMARK) == ReadOptions(columns, ("PASS",), 100, True, "March", "utf-8", False)
    chosen = view(BOOKMARK, choices_in(read(files.log().decode())))
    excluded = date(2026, 3, 10), date(2026, 3, 11)
    assert chosen.selection == Selection((("line", ("East", "West")),), date(2026, 3, 3), date(2026, 3, 25), excluded)
    assert (chosen.period, chosen.by, chosen.max_attempts) == ("week", "line", 3)
    daily = daily_settings(BOOKMARK)
    assert daily.events == ((date(2026, 3, 5), "New ink"), (date(2026, 3, 12), "New mould"))
    assert (daily.target, daily.price) == (0.025, 12.5)
    assert {fix.when for fix in daily.fixes} == {date(2026, 3, 16), 7}
    retest = retest_settings(BOOKMARK)
    assert (retest.first, retest.second, retest.drawn) == ("Contact", "Cracked", ("Cracked",))
    assert (retest.limit, retest.limits, retest.unit_value, retest.prices.test) == (2, (("Cracked", 1),), 40, 5)


def test_every_page_opens_with_it_and_loses_no_key():
    app = upload(start(**BOOKMARK), log=files.log())
    for page in ("overview", *TABS):
        assert "line: East and West" in "".join(charts(visit(app, page)))
    assert set(app.query_params) == {*BOOKMARK, "files"}


def test_the_figures_of_the_simulator_and_the_cost_show_in_their_fields():
    simulated = {key: texts for key, texts in BOOKMARK.items() if key.startswith("sim_")}
    app = upload(start("daily_defects", daily_tab="Are we sampling enough?", **simulated), counts=files.daily())
    assert {"2", "4", "150", "20"} <= {field.value for field in app.text_input}
    app = upload(start("daily_defects", daily_tab="Cost", made_per_day="200", price="12.5"), counts=files.daily())
    assert {"200", "12.5"} <= {field.value for field in app.text_input}


@pytest.mark.parametrize("page", TABS)
def test_every_tab_keeps_its_name_and_opens_by_it(page):
    key, *names = TABS[page]
    app = start(page, sample="board_line", **{key: names[1]})
    assert {*names} <= {panel.label for panel in app.tabs}
    assert [panel.label for panel in app.tabs if len(panel.children)] == [names[1]]


def test_a_filter_that_the_file_cannot_take_is_named_and_can_be_removed():
    address = {"only.line": ["West", "South"], "only.plant": "Lund", "from": "2027-01-01"}
    app = upload(start(**address), log=files.log())
    assert "Not filtered by line: South (no row has that); plant: Lund (there is no such column); from 1 Jan" in text(
        app
    )
    control(app.button, "Remove these filters").click().run()
    assert set(app.query_params) == {"only.line", "files"}
    assert "Not filtered" not in text(app)


def test_an_address_with_too_much_leaves_its_controls_on_the_page():
    modes = [f"Mode {letter}" for letter in "ABCDEFGH"]
    summary = "mode,attempt,count\n" + "".join(f"{mode},1,90\n{mode},2,30\n{mode},3,9\n" for mode in modes)
    app = start("retest_summary", max_attempts="101", retest_tab="Attempt by attempt", drawn=modes[:7])
    upload(app, summary=summary.encode())
    assert charts(app)
    assert 0 < len(control(app.multiselect, "Modes to draw").value) < 7
    assert any("before scrap" in field.label for field in app.text_input)
