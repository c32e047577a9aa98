"""What only a browser shows of the retest pages: scanning serials, and answering the question on repairs."""

from playwright.sync_api import expect

from tests.retest.builders import table_of

LOG = table_of([["no part", "PASS"], ["leak", "PASS"]] * 30, minutes=90).to_csv(index=False).encode()


def test_scans_replace_one_another_and_an_answer_on_repairs_lasts(tab):
    tab.upload(("tests.csv", LOG))
    tab.sees("Each row is one test")
    tab.go("Retest summary")
    tab.page.get_by_role("tab", name="Units").click()
    field = tab.page.get_by_role("textbox", name="Look up a serial")
    field.click()
    for serial in ("U00003", "U00004", "U00004", "U00005"):
        tab.page.keyboard.type(f"{serial}\n")
        tab.sees(f"Every test of {serial}")
        expect(field).to_have_value("")
        tab.settle()
    tab.click("Some")
    tab.pick("Repaired before a retest", "no part")
    tab.page.get_by_role("combobox", name="Repaired before a retest").press("Tab")
    tab.click("Use these")
    tab.sees("“no part” takes most repairs")
    tab.page.reload()
    tab.sees("Repaired before retest: 1 mode")
    expect(tab.main).not_to_contain_text("retested?")
