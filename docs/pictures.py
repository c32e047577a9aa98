"""Redraws the manual's pictures from the samples: `python -m docs.pictures`."""

import io
import tempfile
from pathlib import Path

from PIL import Image

from tests.browser.driving import Tab, browsing, serving

FOLDER = Path(__file__).parent / "pictures"
PAGES = ("Overview", "Weekly review", "Daily defects", "Retest summary", "Mode comparison")


def save(name, png, width=1366):
    image = Image.open(io.BytesIO(png)).convert("RGB")
    image.thumbnail((width, 10 * width), Image.Resampling.LANCZOS)
    image.save(FOLDER / f"{name}.png", optimize=True)


def main():
    FOLDER.mkdir(exist_ok=True)
    with browsing() as browser, serving() as server, tempfile.TemporaryDirectory() as scratch:
        report = Path(scratch) / "report.html"
        with Tab(browser, f"{server.url}/?sample=board_line") as tab:
            for page in PAGES:
                tab.go(page)
                tab.page.mouse.move(1000, 20)
                save(page.lower().replace(" ", "-"), tab.page.screenshot())
            report.write_bytes(tab.download("Report (HTML)")[1])
        with Tab(browser, f"{server.url}/daily_defects?sample=golf_balls") as tab:
            tab.charts.first.wait_for()
            save("saved-chart", tab.download("Save PNG")[1], width=1200)
        with Tab(browser, report.as_uri(), 980, 1180) as tab:
            tab.page.locator(".main-svg").first.wait_for()
            save("report", tab.page.screenshot())


if __name__ == "__main__":
    main()
