"""The dashboard in Chromium, each step timed from the click until all that is in view has been drawn."""

import contextlib
import sys
from statistics import median

from benchmarks import inputs
from benchmarks.measuring import apart, duration, heading, row, stopwatch
from tests.browser.driving import Tab, browsing, serving

MINIMAL_APP = """
import plotly.graph_objects as go
import streamlit as st

st.plotly_chart(go.Figure(go.Scatter(y=[1, 3, 2])))
"""
WATCH = """() => {
    window.watcher ??= new MutationObserver(() => (window.changedAt = performance.now()));
    window.watcher.observe(document.querySelector('[data-testid="stMain"]'), { childList: true, subtree: true });
    window.changedAt = window.startedAt = performance.now();
    window.onpointerdown = () => (window.startedAt = performance.now());
}"""
PAGES = ("Weekly review", "Daily defects", "Retest summary", "Mode comparison", "Your data", "Overview")
EXPORTS = ("Save PNG", "Report (HTML)", "Slides (PowerPoint)", "Tables (Excel)")


def launch(folder):
    (folder / "minimal.py").write_text(MINIMAL_APP)
    private = ["--server.address=127.0.0.1", "--server.headless=true", "--browser.gatherUsageStats=false"]
    minimal = (sys.executable, "-m", "streamlit", "run", str(folder / "minimal.py"), *private, "--server.port")
    ours, theirs = [], []
    with browsing() as browser:
        for _ in range(5):
            with _timed_from_launch(browser, ours) as tab:
                tab.main.get_by_text("What to upload").wait_for()
            with _timed_from_launch(browser, theirs, minimal) as tab:
                tab.page.locator(".main-svg").first.wait_for()
    heading("", "qcanalysis", "Minimal one-chart app", "Ratio")
    ours, theirs = median(ours), median(theirs)
    row("Launch to first page", duration(ours), duration(theirs), f"{ours / theirs:.2f}")


@contextlib.contextmanager
def _timed_from_launch(browser, times, *command):
    with contextlib.ExitStack() as stack, stopwatch(times):
        server = stack.enter_context(serving(*command))
        yield stack.enter_context(Tab(browser, server.url))


def pages(folder):
    cases = {
        "365 days": inputs.write_daily(folder, 365),
        "Log of 40,000 rows": apart(inputs.write_log, folder, 40_000),
        "Log of 5 million rows": apart(inputs.write_log, folder, 5_000_000),
    }
    with browsing() as browser:
        tours = [_tour(browser, paths) for paths in cases.values()]
    heading("In the browser", *cases)
    for step in tours[-1]:
        row(step, *(duration(tour[step]) if step in tour else "–" for tour in tours))


def _tour(browser, paths):
    """A first visit to everything, on a new server."""
    with serving() as server, Tab(browser, server.url) as tab:
        tab.sees("What to upload")
        tab.page.wait_for_timeout(4000)  # as long as it takes to find a file
        times = {"Upload to verdict": _timed(tab, lambda: tab.upload(*paths), until=tab.charts.first)}
        for page in PAGES:
            times[page] = _timed(tab, _link(tab, page).click)
            for other in tab.main.get_by_role("tab").all()[1:]:
                other.evaluate("tab => tab.scrollIntoView({ block: 'center' })")  # so that its first chart is in view
                tab.settle()
                times[f"{page}: {other.inner_text()}"] = _timed(tab, other.click)
        times["Daily defects again"] = _timed(tab, _link(tab, "Daily defects").click)
        times["Days to weeks"] = _timed(tab, tab.main.get_by_text("Week", exact=True).click)
        if tab.page.get_by_role("button", name="Filter by column").count():
            tab.click("Filter by column")
            tab.page.get_by_test_id("stPopoverBody").get_by_role("combobox").first.click()
            times["A filter"] = _timed(tab, tab.page.get_by_role("option").last.click)
            tab.main.locator(".qc-answer").first.click()
        for button in EXPORTS:
            with stopwatch(taken := []):
                tab.download(button)
            times[button] = taken[0]
    return times


def _link(tab, page):
    return tab.page.get_by_test_id("stHeader").get_by_role("link", name=page)


def _timed(tab, action, until=None):
    tab.page.evaluate(WATCH)
    action()
    if until:
        until.wait_for()
    tab.settle()
    tab.page.wait_for_function("performance.now() - window.changedAt > 600")
    return tab.page.evaluate("window.changedAt - window.startedAt") / 1000
