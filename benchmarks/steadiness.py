"""Steadiness trials on loopback, with a real server and browser."""

import contextlib
import socket
import statistics
import subprocess
import time

from playwright.sync_api import expect

from benchmarks import inputs
from benchmarks.measuring import apart, heading, row, stopwatch
from tests.browser import files
from tests.browser.driving import COMMAND, Tab, browsing, end_survivors, serving


def ten_sessions(browser, folder):
    modes, times = [f"Fault{letter}" for letter in "ABCDEFGHIJ"], []
    with serving() as server, contextlib.ExitStack() as stack:
        tabs = [stack.enter_context(Tab(browser, f"{server.url}/retest_summary")) for _ in modes]
        with stopwatch(times):
            for tab, mode in zip(tabs, modes, strict=True):
                tab.upload(("log.csv", files.log(persistent=mode)))
            for tab, mode in zip(tabs, modes, strict=True):
                tab.sees(mode)
        for tab, mode in zip(tabs, modes, strict=True):
            assert [seen for seen in modes if seen in tab.page.content()] == [mode]
    return f"all ten saw only their own file, and finished within {times[0]:.1f} s"


def large_neighbour(browser, folder):
    (path,), alone, beside = apart(inputs.write_log, folder, 5_000_000), [], []
    with serving() as server, Tab(browser, server.url) as small, Tab(browser, server.url) as large:
        for number in range(6):
            timed_upload(small, f"alone{number}.csv", files.daily(after=20 + number), alone)
        large.upload(path)
        while not large.charts.count():
            timed_upload(small, f"beside{len(beside)}.csv", files.daily(after=30 + len(beside)), beside)
        before = large.main.inner_text()
        large.remove(path.name)
        large.click(f"Forget {path.name}")
        large.sees("What to upload")
        path.write_bytes(path.read_bytes().replace(b"RF low", b"Cracked", 1))
        large.upload(path)
        expect(large.charts.first).to_be_visible()
        large.go("Retest summary")
        large.sees("Cracked")
        assert "Cracked" not in before
    return (
        f"upload to verdict took {statistics.median(alone):.1f} s alone, and at worst {max(beside):.1f} s beside a "
        "5-million-row upload, in which one changed cell changed the result"
    )


def timed_upload(tab, name, content, times):
    with stopwatch(times):
        tab.upload((name, content))
        tab.page.wait_for_function(
            "name => document.querySelector('.js-plotly-plot')?.textContent.includes(name)", arg=name
        )
    tab.settle()  # the list moves up as the uploader empties
    tab.remove(name)
    tab.click(f"Forget {name}")
    tab.main.get_by_text("What to upload").wait_for()


def many_uploads(browser, folder):
    content, megabytes = inputs.write_log(folder, 30_000)[0].read_bytes(), {}
    with serving() as server, Tab(browser, server.url) as tab:
        for number in range(1, 201):
            timed_upload(tab, f"day{number}.csv", content.replace(b"RF low", b"Fault%d" % number), [])
            if number == 1 or number % 50 == 0:
                megabytes[number] = server.process.memory_info().rss // 2**20
    assert megabytes[200] < 1.1 * megabytes[100], megabytes
    return "server memory " + ", ".join(f"{size} MB after {number}" for number, size in megabytes.items())


def closed_tab(browser, folder):
    (path,) = inputs.write_log(folder, 500_000)
    with serving() as server:
        with Tab(browser, server.url) as tab:
            tab.sees("What to upload")
            slow = {"offline": False, "latency": 0, "downloadThroughput": -1, "uploadThroughput": 2**20}
            tab.context.new_cdp_session(tab.page).send("Network.emulateNetworkConditions", slow)
            with tab.page.expect_request(lambda request: request.method == "PUT"):
                tab.upload(path)
            tab.page.wait_for_timeout(2000)
        with Tab(browser, server.url) as tab:
            tab.upload(("next.csv", files.daily()))
            tab.sees("9 Feb")
    return "the next user got their verdict"


def started_sampler(tab, server):
    tab.upload(("log.csv", files.log()))
    tab.sees("Cracked")
    deadline = time.monotonic() + 60
    while not server.process.children() and time.monotonic() < deadline:
        time.sleep(0.2)
    time.sleep(2)
    assert server.process.children(), "no sampler started"
    return server.process.children(recursive=True)


def killed_sampler(browser, folder):
    with serving() as server, Tab(browser, f"{server.url}/retest_summary") as tab:
        for process in started_sampler(tab, server):
            process.kill()
        tab.go("Mode comparison")
        expect(tab.charts.first).to_be_visible()
    return "the pages went on"


def stray_processes(browser, folder):
    for ending in ("terminate", "kill"):
        with serving() as server, Tab(browser, f"{server.url}/retest_summary") as tab:
            family = [server.process, *started_sampler(tab, server)]
            getattr(server.process, ending)()
            assert end_survivors(family) == [], ending
    return "none, whether the server is stopped or killed during a fit"


def busy_port(browser, folder):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        command = [*COMMAND, str(busy.getsockname()[1])]
        run = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert run.returncode == 2
    return run.stderr.strip()


def steadiness(folder):
    heading("Trial", "Outcome")
    with browsing() as browser:
        for trial in (
            ten_sessions,
            large_neighbour,
            many_uploads,
            closed_tab,
            killed_sampler,
            stray_processes,
            busy_port,
        ):
            row(trial.__name__.replace("_", " ").capitalize(), trial(browser, folder))
