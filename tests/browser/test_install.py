import subprocess
import sys
import zipfile
from pathlib import Path

from playwright.sync_api import expect

from tests.browser.driving import COMMAND, PATIENCE, Tab, serving

ROOT = Path(__file__).parents[2]


def test_the_wheel_serves_every_page_with_its_theme_away_from_the_checkout(browser, tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    start = f"import sys; sys.path.insert(0, {str(tmp_path / 'site')!r}); from qcanalysis.cli import main; main()"
    command = (sys.executable, "-c", start, "--no-browser", "--port")
    with serving(command) as server, Tab(browser, f"{server.url}/daily_defects?sample=golf_balls") as tab:
        expect(tab.charts.first).to_be_visible()
        expect(tab.page.get_by_test_id("stSidebar")).to_have_css("background-color", "rgb(246, 248, 250)")
        for page in ["Retest summary", "Mode comparison", "Your data", "Overview"]:
            tab.go(page)
        assert "Traceback" not in server.log.read_text()


def test_a_second_start_points_to_the_running_dashboard():
    with serving() as server:
        second = subprocess.run([*COMMAND, str(server.port)], capture_output=True, text=True, timeout=PATIENCE)
        assert (second.returncode, "already running" in second.stdout, server.url in second.stdout) == (0, True, True)
        assert "Streamlit" not in server.log.read_text()
