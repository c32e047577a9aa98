"""The two pages, run without a browser, and with a stand-in for the sampling process."""

import threading
from types import SimpleNamespace

import numpy as np
import pytest

from qcanalysis.retest.bayes.jobs import Posterior
from qcanalysis.retest.bayes.sampler import Sampler
from qcanalysis.ui.panels import fits
from tests.retest.builders import table_of, wait_for
from tests.ui.test_pages import charts, checked, click, start, text, upload, visit

SUMMARY = b"failure_mode,rank,count\nleak,1,90\nleak,2,85\nhum,1,70\nhum,2,6\n"


@pytest.fixture(autouse=True)
def sampler(monkeypatch):
    """Its jobs wait until the test sets `go`, and then get `reply`."""
    sampler = Sampler()
    sampler.go, sampler.reply = threading.Event(), None
    # For good: its thread outlives the test, and must never start a real process.
    sampler._worker = SimpleNamespace(ask=lambda job: sampler.go.wait() and sampler.reply(job))
    sampler.stop = lambda: None
    monkeypatch.setattr(fits, "_sampler", lambda: sampler)
    return sampler


@pytest.mark.parametrize(
    ("page", "address", "sentence"),
    [
        ("retest_summary", {"retest_tab": "Yield"}, "Where every unit ended up"),
        ("retest_summary", {"retest_tab": "Attempt by attempt"}, "later retests pass less often"),
        ("retest_summary", {"retest_tab": "Stations"}, "Service Tester 4"),
        ("retest_summary", {"retest_tab": "Over time"}, "RF power low"),
        ("retest_summary", {"retest_tab": "Repairs"}, "is the commonest repair"),
        ("retest_summary", {"retest_tab": "Escapes"}, "Passed within 5% of the limit"),
        ("retest_summary", {"retest_tab": "Units", "list": "open"}, "Open: failed recently"),
        ("retest_summary", {"retest_tab": "Stations", "station_mode": "Boot timeout"}, "No station stands out now"),
        ("retest_summary", {"max_attempts": "101"}, "retesting stops at 3 attempts"),
        ("retest_summary", {"max_attempts": "2"}, "As you set it. Left empty, it is 3 attempts"),
        ("mode_comparison", {"first": "Boot timeout", "second": "LED colour"}, "no clear difference"),
        ("mode_comparison", {"comparison_tab": "Models side by side"}, "Units change code"),
        (
            "mode_comparison",
            {"comparison_tab": "Retest policy", "test_cost": "3", "unit_value": "40"},
            "“Solder short”",
        ),
        ("mode_comparison", {"comparison_tab": "Retest policy", "mode_limit": "4:LED colour"}, "Forecast"),
    ],
)
def test_an_address_opens_its_tab_with_its_settings(page, address, sentence):
    assert sentence in text(start(page, sample="board_line", **address))


def test_a_limit_left_over_from_another_file_is_said_not_to_be_used():
    said = text(upload(start("retest_summary", max_attempts="5"), tests=SUMMARY))
    assert ("85 of 90 never passed" in said, "Your limit of 5 is not used" in said) == (True, True)


def test_more_modes_to_draw_than_there_is_room_for():
    rows = "".join(f"M{mode},{rank},{90 // rank}\n" for mode in range(8) for rank in (1, 2))
    app = start("retest_summary", retest_tab="Attempt by attempt", drawn=[f"M{mode}" for mode in range(7)])
    assert "6 of 8 modes" in text(upload(app, tests=f"failure_mode,rank,count\n{rows}".encode()))


def test_a_serial_is_looked_up():
    app = start("retest_summary", sample="board_line", retest_tab="Units")
    assert "Every test of SIM10000007" in text(checked(app.text_input[-1].set_value("SIM10000007").run()))
    assert "no serial “X1”" in text(checked(app.text_input[-1].set_value("X1").run()))


def test_a_second_scan_starts_from_an_empty_field():
    app = start("retest_summary", sample="board_line", retest_tab="Units")
    assert (
        checked(app.text_input(key="serial-field").set_value("SIM10000007").run()).text_input(key="serial-field").value
        == ""
    )


@pytest.mark.parametrize(("answer", "verdict"), [("Yes", "Needs repair"), ("No", "Usually clears")])
def test_the_question_on_repairs_is_asked_once(answer, verdict):
    log = table_of([["no part", "PASS"]] * 30, minutes=90).to_csv(index=False).encode()
    app = upload(start("retest_summary"), tests=log)
    assert "repaired before they are retested?" in text(app)
    said = text(click(app, answer))
    assert (verdict in said, "retested?" in said) == (True, False)


def with_workings_open(app):
    app.session_state["fold:retest-workings"] = True
    return checked(app.run())


def test_the_page_answers_at_once_and_the_fits_fill_in_or_are_withheld(sampler):
    app = with_workings_open(upload(start("retest_summary"), tests=SUMMARY))
    assert ("“leak” loses most units" in text(app), "R-hat" in text(app), len(app.get("progress"))) == (True, False, 1)
    sampler.reply = lambda job: (Posterior(np.linspace(0.8, 0.9, 50), 1.0, 900, 0), None)
    sampler.go.set()
    wait_for(lambda: not with_workings_open(app).get("progress"), seconds=30)
    assert "Withheld for failing the sampling checks: 3 fits" in text(app)


def test_a_sampler_that_keeps_crashing_leaves_the_pages_working(sampler):
    def crash(job):
        raise EOFError

    sampler.reply = crash
    sampler.go.set()
    app = upload(start("retest_summary"), tests=SUMMARY)
    wait_for(lambda: not with_workings_open(app).get("progress"), seconds=30)
    assert "The Bayesian fits stopped" in text(app)
    sampler.go.clear()
    app.session_state["fold:retest-workings"] = True
    assert with_workings_open(click(app, "Try the fits again")).get("progress")
    assert charts(visit(app, "mode_comparison"))
