"""Uploads outlast a reload, for their own browser alone."""

from urllib.request import urlopen

from playwright.sync_api import expect

from tests.browser import files
from tests.browser.driving import Tab, serving

DROP = """(text) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], "dropped.csv"));
    const page = document.querySelector("[data-testid=stMain]");
    page.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


def test_a_reload_keeps_the_files_and_a_copied_address_gives_nobody_them(browser, server, tab):
    tab.upload(("secret.csv", files.log(persistent="Warped")))
    tab.sees("Warped")
    tab.page.reload()
    tab.sees("Warped")
    with Tab(browser, tab.page.url) as other:
        other.sees("What to upload")
        other.settle()
        assert "secret" not in other.page.content()
    second = tab.context.new_page()
    second.goto(server.url)
    expect(second.get_by_test_id("stMain")).to_contain_text("What to upload")


def test_a_file_dropped_anywhere_is_taken_and_streamlit_keeps_no_copy(server, tab):
    tab.sees("What to upload")
    tab.settle()
    tab.page.evaluate(DROP, files.daily().decode())
    tab.sees("dropped.csv")
    with urlopen(f"{server.url}/_stcore/metrics") as metrics:
        assert b"UploadedFileManager" not in metrics.read()


def test_after_a_restart_the_open_tab_names_what_is_gone_and_loses_no_new_file(browser):
    with serving() as first, Tab(browser, f"{first.url}/daily_defects?target=3") as tab:
        tab.upload(("monday.csv", files.daily()))
        tab.sees("9 Feb")
        tab.settle()
        first.stop()
        with serving(port=first.port) as second:
            tab.sees("No longer here: monday.csv")
            tab.settle()  # until the page is drawn anew, it also holds the old uploader and the old results
            tab.upload(("tuesday.csv", files.daily()))
            tab.sees("9 Feb")
            expect(tab.main).not_to_contain_text("monday.csv")
            assert tab.address()["target"] == ["3"]
            assert "Traceback" not in second.log.read_text()
        expect(tab.page.locator("input[type=file]")).to_be_disabled()
        tab.page.evaluate(DROP, files.daily().decode())
        with serving(port=first.port):
            tab.sees("dropped.csv")
