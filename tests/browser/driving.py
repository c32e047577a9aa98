"""A real server and a real browser, for the browser tests and the benchmarks."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import psutil
from playwright.sync_api import expect, sync_playwright
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

COMMAND = (sys.executable, "-m", "qcanalysis", "--no-browser", "--port")
PATIENCE = int(os.environ.get("PATIENCE", 90))  # seconds; long enough for a busy machine
QUIET_CHROMIUM = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]

expect.set_options(timeout=PATIENCE * 1000)


def find_chromium():
    names = [os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome", "chrome", "msedge"]
    return next(filter(None, map(shutil.which, names)), None)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@dataclass(frozen=True)
class Server:
    port: int
    process: psutil.Popen
    log: Path

    @property
    def url(self):
        return f"http://localhost:{self.port}"

    def stop(self):
        """Ends it as a user would, and returns the processes that outlived it, which are then ended too."""
        if self.process.poll() is not None:
            return []
        family = [self.process, *self.process.children(recursive=True)]
        self.process.terminate()
        return end_survivors(family)


def end_survivors(processes, seconds=10):
    deadline = time.monotonic() + seconds
    while (alive := [process for process in processes if _is_alive(process)]) and time.monotonic() < deadline:
        time.sleep(0.1)
    for process in alive:
        process.kill()
    return alive


def _is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@contextmanager
def serving(command=COMMAND, port=None, home=None, **variables):
    """Runs `command PORT` from an empty folder, with no saved lines but those in `home`, and waits for it to listen."""
    port = port or free_port()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        log = Path(folder) / "server.log"
        with log.open("w") as output:
            env = os.environ | {"QCANALYSIS_HOME": str(home or Path(folder) / "home")} | variables
            process = psutil.Popen([*command, str(port)], cwd=folder, env=env, stdout=output, stderr=subprocess.STDOUT)
        server = Server(port, process, log)
        try:
            _wait_until_listening(server)
            yield server
        finally:
            server.stop()


def _wait_until_listening(server):
    deadline = time.monotonic() + PATIENCE
    while server.process.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", server.port)) == 0:
                return
        time.sleep(0.02)
    raise RuntimeError(f"The server did not start:\n{server.log.read_text()}")


@contextmanager
def browsing():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=QUIET_CHROMIUM)
        try:
            yield browser
        finally:
            browser.close()


class Runs:
    """Whether a run that the page asked for is still to begin. The page looks idle until a busy server gets to it."""

    def __init__(self, page):
        self.awaited = False
        page.on("websocket", self._listen)

    def _listen(self, socket):
        socket.on("framesent", self._sent)
        socket.on("framereceived", self._received)
        socket.on("close", lambda _: setattr(self, "awaited", False))

    def _sent(self, frame):
        message = BackMsg.FromString(frame)
        self.awaited |= message.HasField("rerun_script") and not message.rerun_script.is_auto_rerun

    def _received(self, frame):
        self.awaited = self.awaited and not ForwardMsg.FromString(frame).HasField("new_session")


class Tab:
    """One user at the dashboard, in a browser profile of their own."""

    def __init__(self, browser, url, width=1366, height=768):
        self.context = browser.new_context(
            viewport={"width": width, "height": height}, permissions=["clipboard-read", "clipboard-write"]
        )
        self.context.set_default_timeout(PATIENCE * 1000)
        self.requests = []
        self.context.on("request", lambda request: self.requests.append(request.url))
        self.page = self.context.new_page()
        self.runs = Runs(self.page)
        self.main = self.page.get_by_test_id("stMain")
        self.charts = self.main.locator(".qc-chart.qc-drawn")
        self.page.goto(url)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.context.close()

    def upload(self, *files):
        """Each file is a path, or a name with its bytes."""
        payloads = [
            {"name": file[0], "mimeType": "text/csv", "buffer": file[1]} if isinstance(file, tuple) else file
            for file in files
        ]
        field = self.page.locator("input[type=file]")
        field.set_input_files(payloads)

    def remove(self, name):
        self.page.get_by_role("button", name=f"Remove {name}").click()

    def go(self, title):
        self.page.get_by_test_id("stHeader").get_by_role("link", name=title).click()
        expect(self.page).to_have_title(title)
        self.settle()

    def click(self, name):
        self.page.get_by_role("button", name=name).first.click()

    @contextmanager
    def popover(self, name):
        """Opens it, gives its content, and closes it again."""
        self.click(name)
        body = self.page.get_by_test_id("stPopoverBody")
        expect(body).to_be_visible()
        yield body
        self.settle()
        self.page.mouse.click(self.page.viewport_size["width"] - 20, 30)
        expect(body).to_be_hidden()

    def type(self, label, text):
        field = self.page.get_by_role("textbox", name=label)
        field.fill(text)
        field.press("Enter")
        self.settle()

    def pick(self, label, option):
        field = self.page.get_by_role("combobox", name=label)
        field.click()
        field.press_sequentially(option)
        self.page.get_by_role("option", name=option, exact=True).click()
        self.settle()

    def address(self):
        self.settle()
        return parse_qs(urlsplit(self.page.evaluate("location.href")).query)

    def sees(self, text):
        expect(self.main).to_contain_text(text)

    def settle(self):
        """Waits until the script has been idle, and every chart in view drawn, for a moment."""
        deadline = time.monotonic() + PATIENCE
        self._wait_for_calm()
        while self.runs.awaited:
            assert time.monotonic() < deadline, "the server never began the run that the page asked for"
            self._wait_for_calm()

    def _wait_for_calm(self):
        self.page.evaluate("window.busyAt = performance.now()")
        self.page.wait_for_function(
            """() => {
                const idle = document.querySelector('[data-test-script-state="notRunning"]');
                const pending = document.querySelector('[data-testid="stSkeleton"]')
                    || [...document.querySelectorAll('.qc-chart:not(.qc-drawn)')].some((chart) => {
                        const { top, bottom } = chart.getBoundingClientRect();
                        return top < innerHeight && bottom > 0;
                    });
                if (!idle || pending) window.busyAt = performance.now();
                return performance.now() - window.busyAt > 400;
            }""",
            polling=50,
        )

    def download(self, button):
        """The name and the bytes of what a click on this button saves."""
        with self.page.expect_download() as saving:
            self.click(button)
        return saving.value.suggested_filename, Path(saving.value.path()).read_bytes()

    def outside_requests(self):
        places = [urlsplit(url) for url in self.requests]
        return [
            place.geturl() for place in places if place.scheme in ("http", "https") and place.hostname != "localhost"
        ]
