import os

import pytest

from tests.browser.driving import Tab, browsing, find_chromium, serving


@pytest.fixture(scope="package")
def browser():
    if not find_chromium():
        reason = "no Chromium on PATH; install it, or name a Chrome or Edge in the CHROMIUM variable"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    with browsing() as browser:
        yield browser


@pytest.fixture(scope="package")
def server():
    with serving() as server:
        yield server
        assert "Traceback" not in server.log.read_text()
        assert server.stop() == []


@pytest.fixture
def tab(browser, server):
    with Tab(browser, server.url) as tab:
        yield tab
        assert tab.outside_requests() == []
