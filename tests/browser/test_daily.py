from datetime import date, timedelta

from playwright.sync_api import expect

from tests.browser.driving import Tab


def two_lines():
    """Line B is bad from 10 Feb to 11 Mar, and again from 1 Apr. It is too small to move the total."""
    rows = ["date,line,inspected,defective"]
    for day in range(105):
        when, bad = date(2026, 1, 1) + timedelta(day), 40 <= day < 70 or day >= 90
        rows += [f"{when},A,50000,{1500 + 90 * (day % 3)}", f"{when},B,100,{15 if bad else 3}"]
    return "lines.csv", "\n".join(rows).encode()


def add_fix(tab, digits, note):
    tab.main.get_by_test_id("stDateInput").get_by_role("spinbutton").first.click()
    tab.page.keyboard.type(digits)
    tab.page.keyboard.press("Escape")
    tab.page.get_by_label("What was done").fill(note)
    tab.click("Check this fix")
    tab.sees(note)
    tab.settle()


def test_fixes_and_costs_are_for_the_line_that_the_headline_names(browser, server):
    with Tab(browser, f"{server.url}/daily_defects?fix=2020-01-01&daily_tab=Did+the+fix+work%3F", height=1600) as tab:
        tab.upload(two_lines())
        tab.sees("Defects are up for line B, since 1 Apr")
        tab.sees("This fix cannot be judged here")
        tab.click("Remove this fix")
        expect(tab.main).not_to_contain_text("cannot be judged")
        add_fix(tab, "20260220", "New nozzle")
        tab.sees("no better since the fix: 15.0% against 15.0% before")
        add_fix(tab, "20260312", "New resin")
        tab.sees("back to the old level since the fix: from 15.0% to 3.0%")
        assert len(tab.address()["fix"]) == 2

        tab.main.get_by_role("tab", name="Cost").click()
        tab.sees("About 180 extra defective units from line B since 1 Apr")
        tab.type("Units made per day for line B", "1000")
        tab.sees("About 1,800 extra")
        tab.pick("Cost of", "All defects")
        expect(tab.page.get_by_role("textbox", name="Units made per day")).to_have_value("")
