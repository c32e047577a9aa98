"""What the user enters stays entered. Only a real browser holds the stale values that once undid it."""

from playwright.sync_api import expect

from tests.browser import files
from tests.browser.driving import Tab


def opened(browser, server, address, content):
    tab = Tab(browser, f"{server.url}/{address}")
    tab.upload(("line.csv", content))
    expect(tab.charts.first).to_be_visible()
    tab.settle()
    return tab


def add_note_and_exclude(tab, note, day):
    with tab.popover("Add a note"):
        tab.type("What happened", note)
    with tab.popover("Exclude days"):
        tab.pick("Days to leave out", day)


def test_notes_excluded_days_and_the_target_outlast_a_page_switch(browser, server):
    with opened(browser, server, "daily_defects", files.daily()) as tab:
        add_note_and_exclude(tab, "New ink", "12 Jan 2026")
        with tab.popover("Target"):
            tab.type("Target defect rate", "2,5")
        tab.go("Overview")
        tab.go("Daily defects")
        with tab.popover("Target") as body:
            expect(body.get_by_role("textbox").first).to_have_value("2.5")
        tab.main.get_by_role("tab").nth(1).click()
        add_note_and_exclude(tab, "New mould", "13 Jan 2026")
        address = tab.address()
        assert address["note"] == ["2026-03-01 New ink", "2026-03-01 New mould"]
        assert (address["exclude"], address["target"]) == (["2026-01-12", "2026-01-13"], ["2.5"])


def test_a_bookmarked_filter_shows_in_its_control_and_can_be_cleared(browser, server):
    with opened(browser, server, "?only.line=West", files.log()) as tab:
        with tab.popover("Filter by column") as body:
            expect(body).to_contain_text("West")
        tab.go("Daily defects")
        assert tab.address()["only.line"] == ["West"]
        tab.click("Clear filters")
        tab.settle()
        tab.go("Overview")
        with tab.popover("Filter by column") as body:
            expect(body).not_to_contain_text("West")
        assert "only.line" not in tab.address()


def test_a_target_typed_on_a_sample_leaves_the_users_own_alone(browser, server):
    with opened(browser, server, "daily_defects?target=3", files.daily()) as tab:
        tab.page.get_by_text("Samples and templates").click()
        tab.click("Golf balls")
        tab.sees("Sample data")
        tab.settle()
        with tab.popover("Target"):
            tab.type("Target defect rate", "9")
        tab.click("Back to")
        tab.sees("line.csv")
        tab.settle()
        tab.main.get_by_role("tab").nth(1).click()
        with tab.popover("Target") as body:
            expect(body.get_by_role("textbox").first).to_have_value("3")
        assert tab.address()["target"] == ["3"]


def test_leaving_the_page_straight_from_a_field_keeps_it_and_touches_nothing_else(browser, server):
    with opened(browser, server, "daily_defects?daily_tab=Cost&target=3", files.daily()) as tab:
        with tab.popover("Target"):
            pass
        before = tab.address()
        tab.page.get_by_role("textbox", name="Cost of one").fill("12,50")
        tab.go("Overview")
        assert tab.address() == before | {"price": ["12.5"]}
