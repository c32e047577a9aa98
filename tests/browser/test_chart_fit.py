"""Text is measured where it is drawn: none may leave its chart, or be printed over the title or the source."""

import random
from datetime import datetime, timedelta

import pytest

from tests.browser.driving import Tab

MODES = [
    "WWW MMM wide letters in a very long failure mode at the final leak tester",
    "焊点虚焊 接触不良 功能测试失败",
    "Noise",
]
MISFITS = """(charts) => charts.flatMap((chart) => {
    const frame = chart.getBoundingClientRect();
    const texts = [...chart.querySelectorAll("text")]
        .filter((text) => text.textContent.trim() && text.checkVisibility() && !text.closest(".hoverlayer"))
        .map((text) => ({ text, box: text.getBoundingClientRect() }));
    const leaves = ({ box }) => box.left < frame.left - 1 || box.right > frame.right + 1
        || box.top < frame.top - 2 || box.bottom > frame.bottom + 2;
    const covers = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1
        && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 4;
    const fixed = texts.filter(({ text }) => text.matches(".gtitle, .legend9titletext"));
    return texts
        .filter((one) => leaves(one) || fixed.some((other) => other !== one && covers(one.box, other.box)))
        .map(({ text }) => `${chart.ariaLabel}: ${text.textContent}`);
})"""
DRAW_PICTURES = """async (buttons) => {
    for (const button of buttons) {
        const chart = button.closest('[class*="st-key-chart-"]').querySelector(".qc-chart");
        const layout = JSON.parse(button.dataset.layout);
        const picture = Object.assign(document.createElement("div"), { className: "picture" });
        picture.style = `position: fixed; top: 0; width: ${layout.width}px; height: ${layout.height}px`;
        picture.ariaLabel = chart.ariaLabel;
        await Plotly.newPlot(document.body.appendChild(picture), JSON.parse(chart.dataset.figure).data, layout);
    }
}"""


def long_worded_log():
    rng, rows = random.Random(1), ["time,serial,Production line at the northern plant,result"]
    for unit in range(6000):
        time, line = datetime(2026, 3, 2) + timedelta(minutes=10 * unit), ["WIDE MOULDING LINE WEST", "East"][unit % 2]
        mode = rng.choice(MODES) if rng.random() < (0.3 if unit > 4000 and unit % 2 == 0 else 0.08) else None
        results = [mode, mode, mode] if mode == MODES[0] else [mode, "PASS"] if mode else ["PASS"]
        rows += [f"{time + timedelta(minutes=at)},SN{unit},{line},{result}" for at, result in enumerate(results)]
    return "WWW export of the final test at the northern plant, March and April.csv", "\n".join(rows).encode()


def misfits(tab):
    """Of the page's charts, and of the pictures that they are saved as."""
    tab.main.locator(".qc-picture").evaluate_all(DRAW_PICTURES)
    found = tab.page.locator(".qc-drawn, .picture").evaluate_all(MISFITS)
    tab.page.locator(".picture").evaluate_all("pictures => pictures.forEach((picture) => picture.remove())")
    return found


@pytest.mark.parametrize("width", [1024, 1366])
def test_long_and_wide_words_fit_their_charts(browser, server, width):
    with Tab(browser, server.url, width, height=1500) as tab:
        tab.upload(long_worded_log())
        found = []
        for page in ("Daily defects", "Retest summary", "Mode comparison", "Overview"):
            tab.go(page)
            tab.charts.first.wait_for()
            found += misfits(tab)
        assert found == []


def test_a_title_that_is_too_wide_is_noticed(browser, server):
    with Tab(browser, f"{server.url}/daily_defects?sample=golf_balls") as tab:
        tab.charts.first.evaluate("chart => Plotly.relayout(chart, { 'title.font.size': 60 })")
        assert tab.charts.evaluate_all(MISFITS)
