from http.client import HTTPConnection

import pytest
from playwright.sync_api import expect

from tests.browser import files
from tests.browser.driving import Tab, serving
from tests.export.hostile import FORMULA, IMAGE, MARKDOWN

PAGES = ["Daily defects", "Retest summary", "Mode comparison", "Overview"]


def test_one_upload_feeds_every_page_with_charts_that_name_it(tab):
    tab.upload(("week12.csv", files.log()))
    tab.sees("Cracked")
    for page in PAGES:
        tab.go(page)
        expect(tab.charts.first).to_be_in_viewport()
        assert all("week12.csv" in chart for chart in tab.charts.all_text_contents())


def test_a_deep_link_as_a_new_servers_first_request_has_the_whole_frame(browser):
    with serving() as server, Tab(browser, f"{server.url}/daily_defects") as tab:
        tab.upload(("counts.csv", files.daily()))
        tab.sees("9 Feb")
        expect(tab.charts.first).to_be_visible()
        expect(tab.page.get_by_role("link", name="Mode comparison")).to_be_visible()
        expect(tab.page.get_by_test_id("stSidebar")).to_have_css("background-color", "rgb(246, 248, 250)")


def test_sessions_with_files_of_one_name_see_only_their_own(browser, server, tab):
    tab.upload(("line.csv", files.log(persistent="Warped")))
    tab.sees("Warped")
    with Tab(browser, server.url) as other:
        other.sees("What to upload")
        other.upload(("line.csv", files.log(persistent="Scorched")))
        other.sees("Scorched")
        tab.go("Retest summary")
        assert "Warped" not in other.page.content()
        assert "Scorched" not in tab.page.content()


def test_settings_stay_in_the_address_across_pages(browser, server):
    with Tab(browser, f"{server.url}/?only.line=West") as tab:
        tab.upload(("log.csv", files.log()))
        tab.sees("line: West")
        tab.go("Retest summary")
        assert tab.address()["only.line"] == ["West"]


def test_labels_show_as_typed_and_load_nothing(tab):
    tab.upload((f"{FORMULA} **a** <b>.csv", files.log(IMAGE, MARKDOWN, f"{MARKDOWN} :smile:", (FORMULA, IMAGE))))
    tab.sees(f"{FORMULA} **a** <b>.csv")
    tab.click("Filter by column")
    expect(tab.page.get_by_test_id("stPopoverBody")).to_contain_text(f"{MARKDOWN} :\u2060smile:")
    tab.page.keyboard.press("Escape")
    for page in ["Your data", *PAGES]:
        tab.go(page)
        for other in tab.main.get_by_role("tab").all()[1:]:
            other.click()
            tab.settle()
    tab.sees(IMAGE)
    assert not [url for url in tab.requests if "/leak" in url]


@pytest.mark.parametrize(
    ("headers", "status"), [({}, 200), ({"Host": "elsewhere.test"}, 400), ({"Origin": "http://elsewhere.test"}, 403)]
)
def test_only_its_own_name_and_pages_are_served(server, headers, status):
    connection = HTTPConnection("127.0.0.1", server.port)
    connection.request("GET", "/", headers=headers)
    assert connection.getresponse().status == status
    connection.close()


def test_it_listens_on_loopback_only(server):
    assert {link.laddr.ip for link in server.process.net_connections() if link.status == "LISTEN"} == {"127.0.0.1"}
