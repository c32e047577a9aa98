import numpy as np
from playwright.sync_api import expect

from tests.problems.tables import MACHINES, SHIFTS, draw, grid


def plant_csv():
    """M3 has been bad on nights since 14 February, and M1 always."""
    table = grid(machine=MACHINES, shift=SHIFTS)
    struck = (table.day >= 40) & (table.machine == "M3") & (table["shift"] == "Night")
    table = draw(table, 0.03 * (1 + 2 * struck + (table.machine == "M1")))
    dates = np.datetime64("2026-01-05") + table.day.to_numpy()
    return table.assign(day=dates).rename(columns={"day": "date"}).to_csv(index=False).encode()


def test_a_suspect_opens_its_chart_and_filters_the_page(tab):
    tab.upload(("plant.csv", plant_csv()))
    tab.settle()
    tab.go("Daily defects")
    tab.sees("Machine M3, shift Night, since 14 Feb")
    expect(tab.main.locator(".st-key-chart-suspect-grid")).to_have_count(1)

    tab.main.get_by_test_id("stButtonGroup").get_by_text("Machine M1").click()
    expect(tab.main.locator(".st-key-chart-suspect-grid")).to_have_count(0)
    tab.page.reload()
    tab.click("Show only machine M1")
    tab.sees("No part of the line stands out from the rest.")
    assert tab.address()["only.machine"] == ["M1"]
