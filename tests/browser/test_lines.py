"""Two mornings with a saved line, the server restarted between them."""

from playwright.sync_api import expect

from tests.browser import files
from tests.browser.driving import Tab, serving


def export(day):
    return f"date,inspected,defective\n2026-03-0{day},200,21\n".encode()


def test_a_morning_takes_one_drop_or_none_with_a_folder(browser, tmp_path):
    home, folder = tmp_path / "home", tmp_path / "exports"
    folder.mkdir()
    with serving(home=home) as server, Tab(browser, f"{server.url}/?target=4") as tab:
        tab.upload(("history.csv", files.daily()))
        tab.sees("history.csv")
        tab.click("Save as a line")
        tab.click("Rename")
        tab.type("New name", "Press **3**")
        tab.sees("Saved as “Press **3**”")
    with serving(home=home) as server, Tab(browser, server.url) as tab:
        expect(tab.charts.first).to_contain_text("Press **3**")
        expect(tab.charts.first).to_contain_text("Target 4")
        tab.upload(("monday.csv", export(2)))
        tab.sees("1 new day: 2 Mar 2026")
        tab.page.get_by_role("link", name="Files, folder and name").click()
        tab.click("Follow a folder")
        tab.type("Folder", str(folder))
        tab.sees(str(folder))  # leaving sooner would abandon the form
        tab.go("Overview")
        (folder / "tuesday.csv").write_bytes(export(3))
        tab.sees("1 new day: 3 Mar 2026")
        assert "Traceback" not in server.log.read_text()
