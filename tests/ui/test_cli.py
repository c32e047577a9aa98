import json
import socket
import subprocess
import sys

import pytest

import qcanalysis
from qcanalysis.cli import main
from tests.browser import files


@pytest.fixture
def log(tmp_path):
    path = tmp_path / "log.csv"
    path.write_bytes(files.log())
    return path


def test_analyze_prints_what_the_python_call_returns(log, capsys):
    options = ["--column", "unit=serial", "--where", "line=East", "--max-attempts", "3", "--by", "line"]
    assert main(["analyze", str(log), *options]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert printed["retest"]["units"] == 1000
    assert printed == qcanalysis.analyze(log, where={"line": "East"}, max_attempts=3, by="line").to_dict()


def test_analyze_loads_no_web_or_sampling_library(log):
    script = "import sys, qcanalysis.cli as c; c.main(sys.argv[1:]); print(*sys.modules, file=sys.stderr)"
    run = subprocess.run([sys.executable, "-c", script, "analyze", log], capture_output=True, text=True, check=True)
    assert not {"streamlit", "plotly", "pymc"} & set(run.stderr.split())


def test_report_writes_the_findings(log, tmp_path):
    assert main(["report", str(log), "-o", str(tmp_path / "report.html")]) == 0
    assert "Cracked" in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["analyze", "absent.csv"], "absent.csv"),
        (["analyze", "log.csv", "--by", "plant"], "plant"),
        (["report", "log.csv", "-o", "absent/report.html"], "could not be saved"),
        (["report", "log.csv", "-o", "log.csv"], "overwrite"),
    ],
)
def test_bad_input_names_its_cause_and_exits_with_2(log, monkeypatch, capsys, arguments, cause):
    monkeypatch.chdir(log.parent)
    assert main(arguments) == 2
    assert cause in capsys.readouterr().err
    assert log.read_bytes() == files.log()


def test_a_busy_port_gets_a_clear_message(capsys):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        assert main(["--port", str(busy.getsockname()[1]), "--no-browser"]) == 2
    assert "is in use" in capsys.readouterr().err
